use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::{Job, Mode, Size};
use crate::scene::Projection;

/// A job as the tracers take it. Laid out as `View` in `shaders/types.cl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    pub(crate) eye: [f32; 4],
    /// From the eye to the middle of the plane in focus.
    pub(crate) to_focus: [f32; 4],
    /// One pixel's steps on that plane.
    pub(crate) pixel_right: [f32; 4],
    pub(crate) pixel_down: [f32; 4],
    /// The lens's radii.
    pub(crate) lens_right: [f32; 4],
    pub(crate) lens_up: [f32; 4],
    pub(crate) horizon: [f32; 4],
    pub(crate) zenith: [f32; 4],
    pub(crate) width: u32,
    pub(crate) height: u32,
    mode: u32,
    pub(crate) depth: u32,
    pub(crate) seed: u32,
    pub(crate) is_orthographic: u32,
    /// 0 where the lens is a point.
    pub(crate) has_lens: u32,
    light_count: u32,
}

const _: () = assert!(size_of::<View>() == 160);

impl View {
    pub(crate) fn of(Job { world, settings, .. }: &Job) -> Self {
        let row = |vector: DVec3| vector.as_vec3().extend(0.0).to_array();
        let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
        let camera = &settings.camera;
        let axes = camera.axes();
        let pixel = camera.view_height() / f64::from(settings.size.height);
        Self {
            eye: padded(camera.from),
            to_focus: row(axes.forward * camera.focus_distance()),
            pixel_right: row(axes.right * pixel),
            pixel_down: row(axes.up * -pixel),
            lens_right: row(axes.right * f64::from(camera.aperture)),
            lens_up: row(axes.up * f64::from(camera.aperture)),
            horizon: padded(world.sky.horizon),
            zenith: padded(world.sky.zenith),
            width: settings.size.width,
            height: settings.size.height,
            mode: settings.mode as u32,
            depth: settings.depth,
            seed: settings.seed,
            is_orthographic: matches!(camera.projection, Projection::Orthographic(_)).into(),
            has_lens: (camera.aperture > 0.0).into(),
            light_count: world.lights.len() as u32,
        }
    }

    #[inline(always)]
    pub(crate) fn is(&self, mode: Mode) -> bool {
        self.mode == mode as u32
    }

    pub(crate) fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// A sum times this is the mean. The host divides, since devices round division differently.
    pub(crate) fn inverse_samples(samples: u32) -> f32 {
        1.0 / samples as f32
    }
}
