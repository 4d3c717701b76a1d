//! Rays from the camera. Only `path` mode spreads them over the pixel and the lens.

use super::intersect::Ray;
use super::math::{Vec3, fma, point_on_circle, root};
use super::random::Random;
use crate::job::{Mode, View};

#[inline(always)]
pub(super) fn camera_ray(view: &View, [x, y]: [u32; 2], random: &mut Random) -> Ray {
    let (mut across, mut down, mut lens) = (0.5, 0.5, Vec3::ZERO);
    if view.is(Mode::Path) {
        (across, down) = (random.fraction(), random.fraction());
        let radius = root(random.fraction());
        let (right, up) = point_on_circle(random.fraction());
        lens =
            Vec3::from(view.lens_right).scale_add(right * radius, Vec3::from(view.lens_up) * (up * radius));
    }
    // In pixels from the middle of the picture.
    across += fma(view.width as f32, -0.5, x as f32);
    down += fma(view.height as f32, -0.5, y as f32);
    let film = Vec3::from(view.pixel_right).scale_add(across, Vec3::from(view.pixel_down) * down);

    let (origin, direction) = (Vec3::from(view.eye) + lens, Vec3::from(view.to_focus) - lens);
    if view.is_orthographic != 0 {
        Ray { origin: origin + film, direction: direction.unit() }
    } else {
        Ray { origin, direction: (direction + film).unit() }
    }
}
