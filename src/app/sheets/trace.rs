//! One pixel's first differing path, bounce by bounce on both devices.

use egui::{Grid, RichText, ScrollArea, Ui};

use crate::app::inspection::Traced;
use crate::app::theme::Palette;
use crate::compare::{PixelTrace, TraceRow};
use crate::files::printable;
use crate::words::counted;

pub(super) fn show(ui: &mut Ui, Traced { pixel: [x, y], labels, outcome }: &Traced) {
    match outcome.as_deref() {
        None => {
            _ = ui.horizontal(|ui| {
                (ui.spinner(), ui.label(format!("Asking both devices about pixel {x}, {y}…")))
            });
        }
        Some(Err(failure)) => {
            _ = ui.label(printable(&format!("Pixel {x}, {y} cannot be traced: {failure}.")));
        }
        Some(Ok(trace)) => {
            ui.label(format!("Pixel {x}, {y}. {}", trace.conclusion()));
            for caveat in trace.caveats(labels) {
                ui.label(RichText::new(printable(&caveat)).small().color(Palette::of(ui).warning));
            }
            ScrollArea::both()
                .id_salt(trace.pixel)
                .auto_shrink(false)
                .show(ui, |ui| table(ui, trace, labels));
        }
    }
}

fn table(ui: &mut Ui, trace: &PixelTrace, labels: &[String; 2]) {
    ui.spacing_mut().interact_size.y = 14.0;
    Grid::new("trace").striped(true).spacing([12.0, 2.0]).show(ui, |ui| {
        ["", "", &labels[0], &labels[1], ""]
            .into_iter()
            .for_each(|heading| _ = ui.strong(printable(heading)));
        ui.end_row();
        for (index, row) in trace.rows.iter().enumerate() {
            let starts_bounce = index == 0 || trace.rows[index - 1].bounce != row.bounce;
            ui.small(if starts_bounce { row.place().replace("the ", "") } else { String::new() });
            show_row(ui, row, trace.first_difference() == Some(index));
        }
    });
}

fn show_row(ui: &mut Ui, row: &TraceRow, is_first_difference: bool) {
    let styled = |text: RichText| match row.differs() {
        true if is_first_difference => {
            text.color(Palette::of(ui).bad).background_color(Palette::of(ui).bad.gamma_multiply(0.18))
        }
        true => text,
        false => text.weak(),
    };
    let gap = row.ulps().filter(|ulps| *ulps > 0).map(|ulps| counted(ulps.into(), "ULP"));
    let remark = if is_first_difference { "first".into() } else { gap.unwrap_or_default() };
    let [theirs, ours] = row.texts().map(|text| RichText::new(text).monospace());
    [RichText::new(row.name).small(), theirs, ours, RichText::new(remark).small()]
        .map(styled)
        .into_iter()
        .for_each(|cell| _ = ui.label(cell));
    ui.end_row();
}
