//! Small controls that several panels use.

use std::fmt::Display;

use clap::ValueEnum;
use egui::{Button, Color32, ComboBox, Label, Response, RichText, Sense, Ui, vec2};

use super::theme::{self, Palette};
use crate::compare::Comparison;
use crate::files::printable;
use crate::kernel::word_for;

pub(super) fn color([red, green, blue, _]: [u8; 4]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn dot(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(9.0, 14.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, color);
}

pub(super) fn close_button(ui: &mut Ui, name: &str) -> bool {
    ui.add(Button::new("×").frame_when_inactive(false)).accessible_name(name).on_hover_text(name).clicked()
}

/// A dropdown that is never wider than `width`. Screen readers and tests know it by `name`.
pub(super) fn dropdown(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    width: f32,
    choices: impl FnOnce(&mut Ui),
) -> Response {
    let add = |ui: &mut Ui| {
        ui.set_max_width(width);
        let dropdown =
            ComboBox::from_id_salt(name).selected_text(printable(shown)).width(width).height(480.0);
        let list = |ui: &mut Ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            choices(ui);
        };
        dropdown.truncate().show_ui(ui, list).response.accessible_name(name)
    };
    ui.scope(add).inner
}

/// A dropdown over a fixed set of values, each with a tip.
pub(super) fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    width: f32,
    choices: &[(T, impl Display, impl Display)],
) -> Response {
    let shown = choices.iter().find(|(choice, ..)| choice == value).map(|(_, label, _)| label.to_string());
    dropdown(ui, name, &shown.unwrap_or_default(), width, |ui| {
        for (choice, label, tip) in choices {
            ui.selectable_value(value, *choice, label.to_string()).on_hover_text(tip.to_string());
        }
    })
}

pub(super) fn verdict(ui: &Ui, comparison: &Comparison) -> RichText {
    let palette = Palette::of(ui);
    RichText::new(comparison.verdict()).color(if comparison.agrees() { palette.good } else { palette.bad })
}

/// Foreign text in a fixed-width font, cut where laying it out would stall the window.
pub(super) fn code(ui: &mut Ui, text: &str) {
    const MOST_BYTES: usize = 32 << 10;
    let end = text.floor_char_boundary(MOST_BYTES);
    theme::well(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(printable(text[..end].trim_end())).monospace()).wrap());
        if end < text.len()
            && ui.button("Copy all of it").on_hover_text("Only the start is shown here").clicked()
        {
            ui.ctx().copy_text(text.into());
        }
    });
}

/// A quiet line of explanation.
pub(super) fn hint(ui: &mut Ui, text: impl AsRef<str>) -> Response {
    ui.add(Label::new(RichText::new(printable(text.as_ref())).weak().small()).wrap())
}

pub(super) fn help_for(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .and_then(|value| value.get_help().map(ToString::to_string))
        .unwrap_or_else(|| word_for(value))
}

/// A dropdown over the values that a flag or a launch file takes. It shows `guess` until something is `chosen`.
pub(super) fn guess<T: ValueEnum + Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    width: f32,
    guess: T,
    chosen: &mut Option<T>,
) {
    let choices: Vec<_> =
        T::value_variants().iter().map(|value| (*value, word_for(value), help_for(value))).collect();
    let mut value = chosen.unwrap_or(guess);
    choice(ui, name, &mut value, width, &choices).on_hover_text(tip);
    if value != chosen.unwrap_or(guess) {
        *chosen = Some(value);
    }
}

/// A line of text that shows `value`, and gives a new one only when the user has finished typing something valid.
pub(super) fn parsed_field<T>(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    value: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Option<T> {
    let id = ui.make_persistent_id(name);
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| value.to_owned());
    let contents = |ui: &mut Ui| {
        let edit = egui::TextEdit::singleline(&mut draft)
            .font(egui::TextStyle::Monospace)
            .align(egui::Align2::LEFT_CENTER);
        let response = ui.add(edit).accessible_name(name).on_hover_text(tip);
        let parsed = parse(&draft);
        if let Err(cause) =
            parsed.as_ref().map(drop).or_else(|cause| if response.has_focus() { Ok(()) } else { Err(cause) })
        {
            ui.add(Label::new(RichText::new(printable(cause)).small().color(Palette::of(ui).bad)).wrap());
        }
        if response.has_focus() || parsed.is_err() {
            ui.data_mut(|data| data.insert_temp(id, draft.clone()));
        }
        parsed.ok().filter(|_| response.lost_focus() && draft != value)
    };
    ui.vertical(contents).inner
}

/// Sentences with `code` in them, set in its own font.
pub(super) fn prose(ui: &mut Ui, text: &str, color: Color32) {
    let mut job = egui::text::LayoutJob::default();
    for (index, part) in printable(text).split('`').enumerate() {
        let style = if index % 2 == 1 { egui::TextStyle::Monospace } else { egui::TextStyle::Body };
        let format = egui::TextFormat::simple(style.resolve(ui.style()), color);
        job.append(part, 0.0, egui::TextFormat { valign: egui::Align::Center, ..format });
    }
    ui.add(Label::new(job).wrap());
}
