//! The bottom bar: how to look at the pictures.

use egui::{Align, DragValue, Layout, Rect, Sense, Ui, vec2};

use super::Shared;
use super::action::Action;
use super::inspection::View;
use super::panes::Panes;
use super::widgets::{self, choice};
use crate::compare::{DifferenceKind, DifferenceView, NOT_FINITE_COLOR};

const KINDS: [(DifferenceKind, &str, &str); 3] = [
    (DifferenceKind::Absolute, "absolute", "The size of the difference, in linear light"),
    (
        DifferenceKind::Signed,
        "signed",
        "Blue where the device is darker than the reference, orange where brighter",
    ),
    (DifferenceKind::Relative, "relative", "The difference as a share of the reference"),
];

pub(super) fn show(ui: &mut Ui, Shared { session, inspection, actions, .. }: &mut Shared<'_>) {
    ui.horizontal(|ui| {
        for view in [View::SideBySide, View::Wipe, View::Difference] {
            let action = Action::SetView(view);
            ui.selectable_value(&mut inspection.view, view, action.command().label)
                .on_hover_text(action.tip(ui));
        }
        ui.separator();
        if inspection.view == View::Difference {
            difference(ui, &mut inspection.difference);
        } else {
            ui.weak("Exposure");
            let stops =
                DragValue::new(&mut inspection.exposure).range(-16.0..=16.0).speed(0.02).fixed_decimals(1);
            let tip = "Brightens what is shown, in stops. What is compared stays as it is.";
            ui.add(stops).accessible_name("Exposure").on_hover_text(tip);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let can_add = session.panes.shown().len() < Panes::MOST && !session.is_awaiting_devices();
            ui.add_enabled_ui(can_add, |ui| Action::AddPane.button(ui, "Add pane", actions));
            ui.separator();
            Action::Magnify(2.0).button(ui, "+", actions);
            Action::LetGo.button(ui, &inspection.lens.to_string(), actions);
            Action::Magnify(0.5).button(ui, "–", actions);
            if ui.available_width() > 400.0 {
                ui.add_space(8.0);
                ui.weak(match inspection.lens.is_zoomed() {
                    true => "Drag to move, wheel to magnify, Esc for the whole picture",
                    false => "Hold F for the reference, Ctrl+wheel for pixels, ? for all keys",
                });
            }
        });
    });
}

fn difference(ui: &mut Ui, view: &mut DifferenceView) {
    choice(ui, "Kind of difference", &mut view.kind, 84.0, &KINDS)
        .on_hover_text("How the difference is measured");
    ui.weak("Gain");
    let speed = view.gain * 0.03;
    let gain = DragValue::new(&mut view.gain).range(1.0..=1e8).speed(speed).max_decimals(0).prefix("×");
    ui.add(gain).accessible_name("Gain").on_hover_text("The scale ends at a difference of one over this");
    let low = if view.kind == DifferenceKind::Signed { -1.0 } else { 0.0 };
    let end =
        |fraction: f32| if fraction == 0.0 { "0".into() } else { format!("{:.1e}", fraction / view.gain) };
    ui.small(end(low));
    swatch(ui, 90, |fraction| view.kind.color(low + fraction * (1.0 - low)));
    ui.small(end(1.0));
    swatch(ui, 10, |_| NOT_FINITE_COLOR);
    ui.small("NaN").on_hover_text("NaN or infinity on one side only. Black pixels agree.");
}

fn swatch(ui: &mut Ui, width: u16, color_at: impl Fn(f32) -> [u8; 4]) {
    let (rect, _) = ui.allocate_exact_size(vec2(width.into(), 10.0), Sense::hover());
    for x in (0..width).map(f32::from) {
        let rest = Rect::from_min_max(rect.min + vec2(x, 0.0), rect.max);
        ui.painter().rect_filled(rest, 0.0, widgets::color(color_at(x / rect.width())));
    }
}
