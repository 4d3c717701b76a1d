//! Paints one pane's picture in the chosen view, with the pixels' values once there is room.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, StrokeKind, Ui, vec2};

use super::controls;
use super::lens::{Placement, ROOMY};
use crate::app::background::{Cached, Same};
use crate::app::inspection::View;
use crate::app::measuring::Measured;
use crate::app::screen::Screen;
use crate::app::{Shared, widgets};
use crate::compare::{DifferenceView, NOT_FINITE_COLOR};
use crate::files::printable;
use crate::job::{Frame, Picture};
use crate::lineup::LaneId;
use crate::words::float;

/// In points for one pixel: from here on, its 8-bit values fit.
const LEGIBLE: f32 = 38.0;

#[derive(Default)]
pub(super) struct Canvas {
    own: Screen,
    reference: Screen,
    highlight: Screen,
    pub(super) first_error: super::overlay::FirstError,
    difference: Cached<(Same<Measured>, DifferenceView), Arc<Picture>>,
}

impl Canvas {
    /// Returns the pixel under the pointer, and the frame that is shown.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared<'_>,
        pane: usize,
        id: LaneId,
    ) -> (Option<[u32; 2]>, Option<Arc<Frame>>) {
        let (area, painter) = (ui.max_rect(), ui.painter().clone());
        let measured = shared.measurements.of(id);
        let frame = shared.compared(id).filter(|_| shared.inspection.is_comparing());
        let frame = frame.or_else(|| shared.session.lane(id).status().frame);
        let size = match &frame {
            Some(frame) if frame.is_preview => frame.job.settings.size,
            Some(frame) => frame.picture.size,
            None => shared.session.settings.size,
        };
        let placement = shared.inspection.lens.place(size, area, ui.pixels_per_point());
        let hovered = controls::handle(ui, shared, pane, id, placement);
        let Some(frame) = frame else { return (None, None) };

        let (inspection, stops) = (&*shared.inspection, shared.inspection.exposure);
        let paint = |screen: &mut Screen, painter: &Painter, picture: &Arc<Picture>| {
            let shown = screen.paint(painter, picture, stops, placement.rect);
            // While an exposure is being worked out, what is shown is an earlier picture.
            if picture.size == shown.size {
                cells(painter, placement, &shown, measured, |index, is_roomy| {
                    values(picture, index, is_roomy)
                });
            }
        };
        let reference_name = printable(&shared.session.reference().device.label());
        match (measured, inspection.view) {
            (Some(measured), _) if inspection.is_flipped => {
                paint(&mut self.reference, &painter, &measured.pair.reference.picture);
                tag(ui, area, Align2::LEFT_TOP, &format!("Reference: {reference_name}"));
            }
            (Some(measured), View::Wipe) => {
                let (left, right) = area.split_left_right_at_fraction(inspection.wipe);
                paint(&mut self.reference, &painter.with_clip_rect(left), &measured.pair.reference.picture);
                paint(&mut self.own, &painter.with_clip_rect(right), &frame.picture);
                painter.vline(left.right(), area.y_range(), Stroke::new(1.5, Color32::WHITE));
                painter.circle(left.right_center(), 7.0, Color32::WHITE, Stroke::new(1.5, Color32::BLACK));
                tag(ui, area, Align2::LEFT_TOP, &reference_name);
                tag(ui, area, Align2::RIGHT_TOP, &printable(&shared.session.lane(id).device.label()));
            }
            (Some(measured), View::Difference) => {
                self.paint_difference(&painter, placement, measured, inspection.difference);
                tag(ui, area, Align2::LEFT_TOP, &format!("Difference from {reference_name}"));
            }
            _ => paint(&mut self.own, &painter, &frame.picture),
        }
        if let Some((_, mask)) = &inspection.highlight {
            self.highlight.paint(&painter, mask, 0.0, placement.rect);
        }
        if shared.session.is_old(&frame) {
            painter.rect_filled(area, 0.0, Color32::from_black_alpha(90));
        }
        if let Some(pixel) = inspection.selected {
            let cell = placement.cell(pixel);
            let outline = cell.expand((5.0 - cell.width() / 2.0).max(0.0));
            for (width, color) in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
                painter.rect_stroke(outline, 1.0, Stroke::new(width, color), StrokeKind::Middle);
            }
        }
        (hovered, Some(frame))
    }

    fn paint_difference(
        &mut self,
        painter: &Painter,
        placement: Placement,
        measured: &Arc<Measured>,
        view: DifferenceView,
    ) {
        let newest =
            self.difference.follow(painter.ctx(), (Same::of(measured), view), |(Same(measured), view)| {
                Arc::new(view.draw(
                    &measured.pair.reference.picture,
                    &measured.pair.other.picture,
                    &measured.comparison,
                ))
            });
        let is_fresh = |drawn: &Measured| drawn.pair.other.revision == measured.pair.other.revision;
        let Some(((Same(drawn), _), picture)) = newest.filter(|((drawn, _), _)| is_fresh(&drawn.0)) else {
            painter.rect_filled(placement.rect, 0.0, Color32::BLACK);
            return;
        };
        self.own.paint(painter, picture, 0.0, placement.rect);
        cells(painter, placement, picture, None, |index, is_roomy| {
            let [reference, other] = [&drawn.pair.reference.picture, &drawn.pair.other.picture];
            let gaps = view.kind.between(reference.linear(index), other.linear(index));
            let levels = |channel: usize| {
                i32::from(other.pixels[index][channel]) - i32::from(reference.pixels[index][channel])
            };
            [0, 1, 2].map(|channel| match gaps[channel] {
                0.0 => "0".into(),
                gap if is_roomy => format!("{gap:.3e}"),
                _ => format!("{:+}", levels(channel)),
            })
        });
    }
}

fn values(picture: &Picture, index: usize, is_roomy: bool) -> [String; 3] {
    [0, 1, 2].map(|channel| match picture.floats.get(index).map(|floats| floats[channel]) {
        Some(value) if is_roomy || !value.is_finite() => float(value),
        _ => picture.pixels[index][channel].to_string(),
    })
}

/// Paints each visible pixel with its values, and flags those that differ.
fn cells(
    painter: &Painter,
    placement: Placement,
    shown: &Picture,
    measured: Option<&Arc<Measured>>,
    texts: impl Fn(usize, bool) -> [String; 3],
) {
    if placement.scale() < LEGIBLE || shown.size != placement.size {
        return;
    }
    let [first, last] =
        [painter.clip_rect().min, painter.clip_rect().max].map(|corner| placement.nearest(corner));
    let is_roomy = placement.scale() >= ROOMY;
    let font =
        FontId::monospace((placement.scale() / if is_roomy { 9.2 } else { 4.4 }).clamp(9.0, 15.0).round());
    for pixel in (first[1]..=last[1]).flat_map(|y| (first[0]..=last[0]).map(move |x| [x, y])) {
        let (Some(index), cell) = (shown.size.index_of(pixel), placement.cell(pixel)) else { continue };
        let (fill, texts) = (widgets::color(shown.pixels[index]), texts(index, is_roomy));
        let ink = if fill.intensity() > 0.5 { Color32::BLACK } else { Color32::WHITE };
        painter.rect(cell, 0.0, fill, Stroke::new(0.5, ink.gamma_multiply(0.2)), StrokeKind::Inside);
        if texts.iter().any(|text| text.ends_with("NaN") || text.ends_with("inf")) {
            painter.rect_stroke(
                cell,
                0.0,
                Stroke::new(3.0, widgets::color(NOT_FINITE_COLOR)),
                StrokeKind::Inside,
            );
        } else if measured.is_some_and(|measured| measured.comparison.differs_at(pixel)) {
            painter.circle(
                cell.right_top() + vec2(-5.0, 5.0),
                2.5,
                Color32::from_rgb(255, 70, 70),
                Stroke::new(0.7, ink),
            );
        }
        let within = painter.with_clip_rect(cell);
        within.text(cell.center(), Align2::CENTER_CENTER, texts.join("\n"), font.clone(), ink);
    }
}

/// A caption in a corner of the picture.
pub(super) fn tag(ui: &Ui, area: Rect, corner: Align2, text: &str) {
    let galley =
        ui.painter().layout(text.into(), FontId::proportional(12.5), Color32::WHITE, area.width() - 30.0);
    let rect = corner.align_size_within_rect(galley.size(), area.shrink2(vec2(12.0, 9.0)));
    ui.painter().rect_filled(rect.expand2(vec2(6.0, 3.0)), 4.0, Color32::from_black_alpha(170));
    ui.painter().galley(rect.min, galley, Color32::WHITE);
    let response = ui.interact(rect, ui.scope_id().with(text), egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, text));
}
