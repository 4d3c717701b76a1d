//! Rays from the camera. Only `path` mode spreads them over the pixel and the lens.

use super::intersect::Ray;
use super::lanes::Floats;
use super::math::{Vec3, fma, point_on_circle, root};
use super::random::Random;
use crate::job::{Mode, View};

#[inline(always)]
pub(super) fn camera_ray<F: Floats>(view: &View, [x, y]: [F; 2], random: &mut Random<F>) -> Ray<F> {
    let token = x.token();
    let (mut across, mut down, mut lens) = (x.spread(0.5), x.spread(0.5), Vec3::splat(x.spread(0.0)));
    if view.is(Mode::Path) {
        (across, down) = (random.fraction(), random.fraction());
        let (area, turn) = (random.fraction(), random.fraction());
        if view.has_lens != 0 {
            let ((right, up), radius) = (point_on_circle(turn), root(area));
            let upwards = Vec3::uniform(token, &view.lens_up) * (up * radius);
            lens = Vec3::uniform(token, &view.lens_right).scale_add(right * radius, upwards);
        }
    }
    // In pixels from the middle of the picture.
    across = across + fma(x.spread(view.width as f32), -0.5, x);
    down = down + fma(x.spread(view.height as f32), -0.5, y);
    let downwards = Vec3::uniform(token, &view.pixel_down) * down;
    let film = Vec3::uniform(token, &view.pixel_right).scale_add(across, downwards);

    let origin = Vec3::uniform(token, &view.eye) + lens;
    let direction = Vec3::uniform(token, &view.to_focus) - lens;
    if view.is_orthographic != 0 {
        Ray { origin: origin + film, direction: direction.unit() }
    } else {
        Ray { origin, direction: (direction + film).unit() }
    }
}
