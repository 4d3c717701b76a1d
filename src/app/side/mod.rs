//! The side panel.

mod build_log;
mod differences;
mod histogram;
mod timing;

use egui::{CollapsingHeader, RichText, ScrollArea, Ui};

use super::theme::Palette;
use super::{Shared, widgets};

#[derive(Default)]
pub(super) struct SidePanel {
    differences: differences::Differences,
    build_log: build_log::BuildLog,
}

impl SidePanel {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width() - 12.0);
            section(ui, "Differences", |ui| self.differences.show(ui, shared));
            section(ui, "Timing", |ui| timing::show(ui, shared));
            section(ui, "Build log", |ui| self.build_log.show(ui, shared));
            let problems = &shared.session.catalog.problems;
            if !problems.is_empty() {
                section(ui, "Drivers that do not work", |ui| {
                    for problem in problems {
                        ui.colored_label(Palette::of(ui).warning, crate::files::printable(&problem.driver));
                        widgets::hint(ui, &problem.message);
                    }
                });
            }
        });
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).heading().strong()).default_open(true);
    header.show_unindented(ui, contents).header_response.on_hover_text("Fold or unfold this section");
    ui.separator();
}
