//! The panes.

mod canvas;
mod controls;
mod lens;
mod overlay;
mod picker;
mod readout;

use std::collections::HashMap;

use egui::{Align, Layout, Rect, RichText, Ui, UiBuilder, Vec2, vec2};

pub(super) use lens::Lens;

use super::Shared;
use super::theme::Palette;
use super::widgets;
use crate::export::{progress_of, timing_line};
use crate::job::Size;
use crate::lineup::LaneId;
use canvas::Canvas;

const GAP: f32 = 6.0;
const FOOTER: f32 = 24.0;

#[derive(Default)]
pub(super) struct Stage {
    canvases: HashMap<LaneId, Canvas>,
}

/// One pane's parts.
struct Frames {
    header: Rect,
    picture: Rect,
    footer: Rect,
}

impl Stage {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        let lanes = shared.session.panes.shown().to_vec();
        self.canvases.retain(|id, _| lanes.contains(id));
        let (area, size) = (ui.max_rect(), shared.session.settings.size);
        let aspect = if shared.session.fits_pane { 1.2 } else { size.width as f32 / size.height as f32 };
        let layout = arrange(area, lanes.len(), aspect);
        // A new size would move the pixels that are being looked at.
        if shared.session.fits_pane && !shared.inspection.is_on_pixels() {
            let pixels = (layout[0].picture.size() * ui.pixels_per_point()).floor();
            shared.session.settings.size = Size::checked(pixels.x as u64, pixels.y as u64).unwrap_or(size);
        }
        let mut hovered = None;
        for (pane, (id, frames)) in lanes.iter().zip(&layout).enumerate() {
            ui.painter().rect_filled(frames.header.union(frames.footer), 6.0, ui.visuals().panel_fill);
            let mut part =
                |name: &str, rect: Rect| ui.new_child(UiBuilder::new().id_salt((name, pane)).max_rect(rect));
            let mut picture = part("picture", frames.picture);
            picture.set_clip_rect(frames.picture);
            let canvas = self.canvases.entry(*id).or_default();
            let (pixel, frame) = canvas.show(&mut picture, shared, pane, *id);
            hovered = hovered.or(pixel);
            overlay::show(&mut picture, shared, *id, frame.as_deref(), &mut canvas.first_error);
            footer(&mut part("footer", frames.footer.shrink2(vec2(8.0, 0.0))), shared, *id, frame.as_deref());
            // Last, since it may replace the lane.
            picker::show(&mut part("header", frames.header.shrink2(vec2(8.0, 6.0))), shared, pane);
        }
        if let Some(pixel) = hovered.or(shared.inspection.selected) {
            readout::show(ui, shared, pixel, layout[0].picture.union(layout[lanes.len() - 1].picture));
        }
    }
}

/// The grid in which pictures of this shape come out largest. A row wins unless it is clearly worse.
fn arrange(area: Rect, count: usize, aspect: f32) -> Vec<Frames> {
    let grid = |columns: usize| {
        let cells = vec2(columns as f32, count.div_ceil(columns) as f32);
        let cell = ((area.size() + Vec2::splat(GAP)) / cells - Vec2::splat(GAP)).floor();
        let frames = |pane: usize| {
            let place = vec2((pane % columns) as f32, (pane / columns) as f32);
            let whole = Rect::from_min_size(area.min + place * (cell + Vec2::splat(GAP)), cell);
            let (header, rest) = whole.split_top_bottom_at_y(whole.top() + picker::height(cell.x));
            let (picture, footer) = rest.split_top_bottom_at_y(rest.bottom() - FOOTER);
            Frames { header, picture, footer }
        };
        (0..count).map(frames).collect::<Vec<_>>()
    };
    let merit = |columns: &usize| {
        let room = grid(*columns)[0].picture.size();
        (room.x.min(room.y * aspect) * if *columns == count && room.x > 260.0 { 1.3 } else { 1.0 }) as u32
    };
    grid((1..=count).max_by_key(merit).unwrap_or(1))
}

fn footer(ui: &mut Ui, shared: &Shared<'_>, id: LaneId, frame: Option<&crate::job::Frame>) {
    let (status, palette) = (shared.session.lane(id).status(), Palette::of(ui));
    if !status.has_ended() {
        let bar = ui.max_rect().expand2(vec2(8.0, 0.0));
        let done = Rect::from_min_size(bar.min, vec2(bar.width() * status.progress.min(1.0), 2.0));
        ui.painter().rect_filled(done, 0.0, palette.accent);
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        match shared.measurements.of(id) {
            Some(measured) => {
                let tip = format!("Against the reference, at {}", progress_of(&measured.pair.other));
                ui.label(widgets::verdict(ui, &measured.comparison)).on_hover_text(tip);
            }
            None if id == shared.session.panes.reference() => _ = ui.weak("reference"),
            None => {}
        }
        let text = frame.map(|frame| if frame.is_preview { "preview".into() } else { timing_line(frame) });
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let label = egui::Label::new(RichText::new(text.unwrap_or_default()).weak()).truncate();
            ui.add(label)
                .on_hover_text("Samples per pixel, the kernel's time for all of them, and rays a second");
        });
    });
}
