//! Magnification and position, linked across the panes.

use egui::{Pos2, Rect, Vec2, vec2};

use crate::job::Size;

/// In points for one pixel. At this size a pixel has room for its floats.
pub(super) const ROOMY: f32 = 88.0;
const LARGEST: f32 = 220.0;

#[derive(Clone, Copy, Debug)]
pub(in crate::app) struct Lens {
    /// 1 shows the whole picture.
    zoom: f32,
    /// The point in the middle of the pane, as fractions of the picture's sides.
    center: Vec2,
    /// A pixel's size in points at a zoom of 1, as last shown.
    whole_scale: f32,
}

/// Where a picture lies on the screen.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) rect: Rect,
    pub(super) size: Size,
}

fn sides(size: Size) -> Vec2 {
    vec2(size.width as f32, size.height as f32)
}

impl Default for Lens {
    fn default() -> Self {
        Self { zoom: 1.0, center: Vec2::splat(0.5), whole_scale: 1.0 }
    }
}

impl std::fmt::Display for Lens {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_zoomed() {
            write!(f, "{:.0}%", self.zoom * self.whole_scale * 100.0)
        } else {
            f.write_str("Fit")
        }
    }
}

impl Lens {
    pub(in crate::app) fn is_zoomed(&self) -> bool {
        self.zoom > 1.0
    }

    pub(in crate::app) fn magnify(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).min(LARGEST / self.whole_scale).max(1.0);
        if !self.is_zoomed() {
            self.center = Vec2::splat(0.5);
        }
    }

    /// Centres on `pixel`, close enough to read its values.
    pub(in crate::app) fn go_to(&mut self, [x, y]: [u32; 2], size: Size) {
        self.center = vec2(x as f32 + 0.5, y as f32 + 0.5) / sides(size);
        if !self.is_zoomed() {
            self.zoom = (ROOMY * 1.05 / self.whole_scale).max(1.0);
        }
    }

    /// Keeps the point under `pointer` where it is.
    pub(super) fn magnify_at(&mut self, factor: f32, pointer: Pos2, pane: Rect, placement: Placement) {
        let (before, offset) = (self.zoom, (pointer - pane.center()) / placement.rect.size());
        self.magnify(factor);
        self.move_center(offset * (1.0 - before / self.zoom));
    }

    pub(super) fn drag(&mut self, delta: Vec2, placement: Placement) {
        self.move_center(-delta / placement.rect.size());
    }

    fn move_center(&mut self, by: Vec2) {
        if self.is_zoomed() {
            self.center = (self.center + by).clamp(Vec2::ZERO, Vec2::splat(1.0));
        }
    }

    pub(super) fn place(&mut self, size: Size, pane: Rect, pixels_per_point: f32) -> Placement {
        let fitting = (pane.size() / sides(size)).min_elem().max(f32::MIN_POSITIVE);
        // A picture made to fit its pane is shown pixel for pixel, not stretched by a fraction of one.
        let is_exact = (1.0..1.01).contains(&(fitting * pixels_per_point));
        self.whole_scale = if is_exact { 1.0 / pixels_per_point } else { fitting };
        let extent = sides(size) * self.whole_scale * self.zoom;
        let corner = ((pane.center() - self.center * extent) * pixels_per_point).round() / pixels_per_point;
        Placement { rect: Rect::from_min_size(corner, extent), size }
    }
}

impl Placement {
    /// A pixel's size in points.
    pub(super) fn scale(self) -> f32 {
        self.rect.width() / self.size.width as f32
    }

    /// The pixel under `position`, or the nearest one.
    pub(super) fn nearest(self, position: Pos2) -> [u32; 2] {
        let at = (position - self.rect.min) / self.scale();
        [(at.x as u32).min(self.size.width - 1), (at.y as u32).min(self.size.height - 1)]
    }

    pub(super) fn cell(self, [x, y]: [u32; 2]) -> Rect {
        Rect::from_min_size(
            self.rect.min + vec2(x as f32, y as f32) * self.scale(),
            Vec2::splat(self.scale()),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magnifying_keeps_the_pixel_under_the_pointer() {
        let (size, pane) =
            (Size { width: 640, height: 360 }, Rect::from_min_size(Pos2::ZERO, vec2(640.0, 500.0)));
        let mut lens = Lens::default();
        let pointer = lens.place(size, pane, 1.0).cell([100, 200]).center();
        for _ in 0..12 {
            let placement = lens.place(size, pane, 1.0);
            assert_eq!(placement.nearest(pointer), [100, 200]);
            lens.magnify_at(1.5, pointer, pane, placement);
        }
        assert!(lens.place(size, pane, 1.0).scale() > ROOMY);
    }
}
