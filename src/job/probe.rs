//! A close look at single samples of one pixel.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub(crate) const NO_SPHERE: u32 = u32::MAX;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Probe {
    pub(crate) pixel: [u32; 2],
    pub(crate) samples: Range<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ProbeReport {
    /// Each sample's light.
    pub(crate) values: Vec<[f32; 3]>,
    /// The first sample's path: its state at the camera, then after each segment.
    pub(crate) steps: Vec<Step>,
}

/// Laid out as `Step` in `shaders/tracer.cl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Step {
    pub(crate) point: [f32; 3],
    pub(crate) sphere: u32,
    pub(crate) normal: [f32; 3],
    pub(crate) distance: f32,
    pub(crate) direction: [f32; 3],
    /// 1 if another segment follows, else 0.
    pub(crate) continues: f32,
    pub(crate) throughput: [f32; 3],
    pub(crate) throughput_padding: f32,
    pub(crate) radiance: [f32; 3],
    pub(crate) radiance_padding: f32,
}

const _: () = assert!(size_of::<Step>() == 80);
