//! A picture as a texture.

use std::sync::Arc;

use egui::{ColorImage, Context, Painter, Rect, TextureFilter, TextureHandle, TextureOptions, pos2};

use super::background::{Cached, Same};
use crate::job::{Picture, Size};

#[derive(Default)]
pub(super) struct Screen {
    uploaded: Option<(Same<Picture>, TextureHandle)>,
    exposed: Cached<(Same<Picture>, f32), Arc<Picture>>,
}

impl Screen {
    /// Paints `picture`, brightened by `stops`, over `rect`. Returns the pixels that it painted.
    pub(super) fn paint(
        &mut self,
        painter: &Painter,
        picture: &Arc<Picture>,
        stops: f32,
        rect: Rect,
    ) -> Arc<Picture> {
        let ctx = painter.ctx();
        let expose = |(picture, stops): (Same<Picture>, f32)| Arc::new(picture.0.exposed(stops));
        let exposed = match stops {
            0.0 => {
                self.exposed = Cached::default();
                None
            }
            _ => self.exposed.follow(ctx, (Same::of(picture), stops), expose),
        };
        let shown = Same::of(exposed.map_or(picture, |(_, exposed)| exposed));
        let options = TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };
        let texture = match self.uploaded.take() {
            Some((uploaded, texture)) if uploaded == shown => texture,
            Some((_, mut texture)) => {
                texture.set(image(ctx, &shown.0), options);
                texture
            }
            None => ctx.load_texture("picture", image(ctx, &shown.0), options),
        };
        painter.image(
            texture.id(),
            rect,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            egui::Color32::WHITE,
        );
        self.uploaded = Some((shown.clone(), texture));
        shown.0
    }
}

/// A picture too large for a texture is thinned out. Close up, pixels are painted one by one anyway.
fn image(ctx: &Context, picture: &Picture) -> ColorImage {
    let limit = ctx.input(|input| input.max_texture_side) as u32;
    let size = Size { width: picture.size.width.min(limit), height: picture.size.height.min(limit) };
    let resolution = [size.width as usize, size.height as usize];
    if size == picture.size {
        return ColorImage::new(resolution, bytemuck::pod_collect_to_vec(&picture.pixels));
    }
    let sample = |index| {
        let [columns, rows] = picture.size.under(size.pixel_at(index), size);
        super::widgets::color(picture.pixels[rows.start * picture.size.width as usize + columns.start])
    };
    ColorImage::new(resolution, (0..size.pixels()).map(sample).collect())
}
