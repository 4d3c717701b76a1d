//! Whole pixels: what the kernels in `shaders/tracer.cl` do.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::math::Vec3;
use super::path::Path;
use crate::job::{Probe, ProbeReport, View};
use crate::scene::World;

/// A pixel's light and rays so far.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sum {
    pub(super) light: [f32; 3],
    pub(super) rays: u32,
}

/// Adds `samples`, in order, to a run of pixels that starts at `first_pixel`.
pub(super) fn trace(view: &View, world: &World, first_pixel: u32, sums: &mut [Sum], samples: Range<u32>) {
    // Without the instruction, `mul_add` is a slow library call with the same result.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_fma(view: &View, world: &World, first_pixel: u32, sums: &mut [Sum], samples: Range<u32>) {
            trace_run(view, world, first_pixel, sums, samples);
        }
        #[expect(unsafe_code)]
        // SAFETY: the processor has just been found to have these features.
        return unsafe { with_fma(view, world, first_pixel, sums, samples) };
    }
    trace_run(view, world, first_pixel, sums, samples);
}

#[inline(always)]
fn trace_run(view: &View, world: &World, first_pixel: u32, sums: &mut [Sum], samples: Range<u32>) {
    for (pixel, sum) in (first_pixel..).zip(sums) {
        if samples.start == 0 {
            *sum = Sum::default();
        }
        for sample in samples.clone() {
            let mut path = Path::start(view, [pixel % view.width, pixel / view.width], sample);
            while path.extend(view, world) {}
            sum.light = (Vec3::from(sum.light) + path.value()).to_array();
            sum.rays += path.rays;
        }
    }
}

pub(super) fn probe(view: &View, world: &World, request: &Probe) -> ProbeReport {
    let mut report = ProbeReport::default();
    for sample in request.samples.clone() {
        let mut path = Path::start(view, request.pixel, sample);
        let mut continues = true;
        loop {
            if sample == request.samples.start {
                report.steps.push(path.step(continues));
            }
            if !continues {
                break;
            }
            continues = path.extend(view, world);
        }
        report.values.push(path.value().to_array());
    }
    report
}
