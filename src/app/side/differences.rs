//! Each pane's verdict against the reference, and where one of them differs.

use std::sync::Arc;

use egui::{Align, DragValue, Layout, Rect, RichText, Sense, Ui, vec2};

use super::histogram;
use crate::app::action::Action;
use crate::app::background::{Cached, Same};
use crate::app::measuring::Measured;
use crate::app::screen::Screen;
use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::export::progress_of;
use crate::files::printable;
use crate::job::{DeviceKind, Picture, Size};
use crate::lineup::LaneId;

/// As a share of the window's height.
const MAP_HEIGHT: f32 = 0.17;

#[derive(Default)]
pub(super) struct Differences {
    heat_map: Cached<(Same<Measured>, Size), Arc<Picture>>,
    screen: Screen,
}

impl Differences {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        ui.horizontal(|ui| reference(ui, shared));
        let reference = shared.session.reference();
        if let Some(failure) = reference.status().failure {
            ui.colored_label(Palette::of(ui).bad, printable(&format!("The reference failed: {failure}")));
            if ui.button("Restart the reference").on_hover_text("Try again on that device").clicked() {
                reference.restart();
            }
        }
        let lanes = shared.session.panes.lanes().into_iter().enumerate();
        let measured: Vec<_> = lanes.filter(|(_, id)| *id != shared.session.panes.reference()).collect();
        if measured.is_empty() {
            widgets::hint(
                ui,
                "Only the reference is drawing. Add a pane, or choose another device, to compare.",
            );
        } else {
            measured.into_iter().for_each(|(place, id)| verdict(ui, shared, place, id));
            self.heat_map(ui, shared);
            ui.horizontal(|ui| searches(ui, shared));
            let totals =
                shared.inspection.focus(shared.measurements).map(|(_, measured)| &measured.comparison.totals);
            if let Some(totals) = totals.filter(|totals| totals.histogram != [0; 9]) {
                histogram::show(ui, &totals.histogram);
            }
        }
        let session = &shared.session;
        let has_gpu = session.catalog.devices.iter().any(|device| device.kind() == Some(DeviceKind::Gpu));
        if session.recordings.is_empty()
            && session.document.kernel().is_none()
            && !(has_gpu && session.catalog.real_devices().count() > 1)
        {
            Action::sample().button(ui, Action::sample().command().label, shared.actions);
        }
    }

    fn heat_map(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        let (frame, response) = ui.allocate_exact_size(
            vec2(ui.available_width(), (ui.ctx().content_rect().height() * MAP_HEIGHT).round()),
            Sense::CLICK,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Heat map"));
        ui.painter().rect_filled(frame, 4.0, egui::Color32::from_rgb(12, 12, 16));
        let Some((id, measured)) = shared.inspection.focus(shared.measurements) else { return };
        let (size, room) = (measured.comparison.size, frame.size() * ui.pixels_per_point());
        let wanted = size.fitted(Size { width: (room.x as u32).max(1), height: (room.y as u32).max(1) });
        let newest =
            self.heat_map.follow(ui.ctx(), (Same::of(measured), wanted), |(Same(measured), size)| {
                Arc::new(measured.comparison.heat_map(&measured.pair.reference.picture, size))
            });
        let revision = measured.pair.other.revision;
        let Some((_, map)) = newest.filter(|((drawn, _), _)| drawn.0.pair.other.revision == revision) else {
            return;
        };
        let extent = vec2(map.size.width as f32, map.size.height as f32) / ui.pixels_per_point();
        let rect = Rect::from_min_size((frame.center() - extent / 2.0).round(), extent);
        self.screen.paint(&ui.painter_at(frame), map, 0.0, rect);
        if let Some(at) =
            response.interact_pointer_pos().filter(|at| response.clicked() && rect.contains(*at))
        {
            let at = (at - rect.min) / extent * vec2(size.width as f32, size.height as f32);
            let reach = (8.0 * size.width as f32 / extent.x).ceil() as u32;
            let clicked = [(at.x as u32).min(size.width - 1), (at.y as u32).min(size.height - 1)];
            let pixel = nearest_difference(measured, clicked, reach).unwrap_or(clicked);
            shared.inspection.selected = Some(pixel);
            shared.inspection.lens.go_to(pixel, size);
        }
        let label = printable(&shared.session.lane(id).device.label());
        response.on_hover_text(format!("Where {label} differs: blue is slight, yellow is large, rings mark lone pixels. Click to go there."));
    }
}

/// The map is smaller than the picture, so a click is taken to mean the differing pixel near it.
fn nearest_difference(measured: &Measured, [x, y]: [u32; 2], reach: u32) -> Option<[u32; 2]> {
    let around = |center: u32| center.saturating_sub(reach.min(200))..=center + reach.min(200);
    let pixels = around(y).flat_map(|y| around(x).map(move |x| [x, y]));
    pixels
        .filter(|pixel| measured.comparison.differs_at(*pixel))
        .min_by_key(|at| at[0].abs_diff(x).pow(2) + at[1].abs_diff(y).pow(2))
}

fn reference(ui: &mut Ui, shared: &mut Shared<'_>) {
    let current = shared.session.reference().device.clone();
    ui.weak("Reference");
    let list = widgets::dropdown(ui, "Reference", &current.title(), ui.available_width(), |ui| {
        for device in shared.session.devices() {
            if ui.selectable_label(device == current, printable(&device.title())).clicked() {
                shared.session.set_reference(device);
            }
        }
    });
    list.on_hover_text(
        "Every pane is measured against this device, at the same sample count. It needs no pane of its own.",
    );
}

fn verdict(ui: &mut Ui, shared: &mut Shared<'_>, place: usize, id: LaneId) {
    let (lane, measured) = (shared.session.lane(id), shared.measurements.of(id));
    let label = printable(&lane.device.label());
    let slower = if lane.status().snapshot().is_some() { shared.session.reference() } else { lane };
    ui.horizontal(|ui| {
        widgets::dot(ui, Palette::of(ui).lane(place));
        let is_in_focus = shared.inspection.focus(shared.measurements).is_some_and(|(focus, _)| focus == id);
        let name = ui.selectable_label(is_in_focus, &label).accessible_name(format!("Heat map of {label}"));
        if name.on_hover_text("Show this device's heat map").clicked() {
            shared.inspection.picked = Some(id);
        }
        let (text, samples) = match measured {
            Some(measured) => (
                widgets::verdict(ui, &measured.comparison),
                format!(" at {}", progress_of(&measured.pair.other)),
            ),
            None if lane.status().failure.is_some() => {
                (RichText::new("not compared").color(Palette::of(ui).warning), String::new())
            }
            None => (
                RichText::new(format!("waiting for {}", printable(&slower.device.label()))).weak(),
                String::new(),
            ),
        };
        let spoken = format!("{label}: {}{samples}", text.text());
        ui.label(text).accessible_name(spoken);
        ui.add(egui::Label::new(RichText::new(samples.trim()).weak().small()).truncate());
    });
    let details = measured.map(|measured| measured.comparison.details().join(", ")).unwrap_or_default();
    if !details.is_empty() {
        widgets::hint(ui, details).on_hover_text(
            "The share of pixels that differ, and the largest and the RMS difference in 8-bit levels",
        );
    }
}

fn searches(ui: &mut Ui, shared: &mut Shared<'_>) {
    let differs = shared
        .inspection
        .focus(shared.measurements)
        .is_some_and(|(_, measured)| !measured.comparison.agrees());
    ui.add_enabled_ui(differs, |ui| {
        Action::WorstPixel.button(ui, "Worst", shared.actions);
        Action::NextPixel { backwards: false }.button(ui, "Next", shared.actions);
    });
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let tolerance = &mut shared.inspection.tolerance;
        let (mut is_on, mut levels) = (tolerance.is_some(), tolerance.unwrap_or(1.0));
        let amount = DragValue::new(&mut levels).range(0.0..=255.0).speed(0.1).fixed_decimals(0);
        ui.add_enabled(is_on, amount).accessible_name("Tolerated levels").on_hover_text("In 8-bit levels");
        ui.checkbox(&mut is_on, "Tolerance")
            .on_hover_text("Let small differences pass. Without it, any differing bit counts.");
        *tolerance = is_on.then_some(levels);
    });
}
