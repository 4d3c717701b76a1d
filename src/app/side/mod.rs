//! The side panel.

mod argument;
mod benchmark;
mod build_log;
mod differences;
mod findings;
mod histogram;
mod launch;
mod timing;

use egui::{CollapsingHeader, RichText, ScrollArea, Ui};

use super::theme::Palette;
use super::{Shared, widgets};
use crate::job::Stage;

#[derive(Default)]
pub(super) struct SidePanel {
    differences: differences::Differences,
    build_log: build_log::BuildLog,
    benchmark: benchmark::Benchmark,
    findings: findings::Findings,
}

impl SidePanel {
    pub(super) fn full_report(&self) -> Option<std::sync::Arc<crate::check::Report>> {
        self.findings.full_report()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        self.findings.forget_outdated(shared);
        scrolled(ui, |ui| {
            problems(ui, shared);
            // A build that failed is the first thing to read.
            let has_failed = shared
                .session
                .lanes()
                .iter()
                .any(|lane| lane.status().failure.is_some_and(|failure| failure.stage == Stage::Build));
            if has_failed {
                section(ui, "Build log", |ui| self.build_log.show(ui, shared));
            }
            if shared.session.document.kernel().is_some() {
                section(ui, "Findings", |ui| self.findings.show(ui, shared));
            }
            section(ui, "Differences", |ui| self.differences.show(ui, shared));
            if shared.session.document.kernel().is_some() && !has_room_for_launch(ui) {
                section(ui, "Launch", |ui| launch::show(ui, shared));
            }
            section(ui, "Timing", |ui| {
                ui.scope(|ui| timing::show(ui, shared));
                self.benchmark.show(ui, shared.session);
            });
            if !has_failed {
                section(ui, "Build log", |ui| self.build_log.show(ui, shared));
            }
        });
        shared.session.is_resting = self.benchmark.is_running() || self.findings.is_running();
    }
}

fn has_room_for_launch(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() >= 1400.0
}

/// In a wide window a kernel's launch has a panel of its own, which keeps the timing and the log in sight.
pub(super) fn launch_panel(ui: &mut Ui, shared: &mut Shared<'_>) {
    if shared.session.document.kernel().is_some() && has_room_for_launch(ui) {
        let panel = egui::Panel::left("launch")
            .frame(super::theme::side(ui))
            .size_range(270.0..=500.0)
            .default_size(290.0);
        panel.show(ui, |ui| scrolled(ui, |ui| section(ui, "Launch", |ui| launch::show(ui, shared))));
    }
}

fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 12.0);
        contents(ui);
    });
}

fn problems(ui: &mut Ui, shared: &Shared<'_>) {
    let problems = &shared.session.catalog.problems;
    if !problems.is_empty() {
        section(ui, "Drivers that do not work", |ui| {
            for problem in problems {
                ui.colored_label(Palette::of(ui).warning, crate::files::printable(&problem.driver));
                widgets::hint(ui, &problem.message);
            }
        });
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).heading().strong()).default_open(true);
    header.show_unindented(ui, contents).header_response.on_hover_text("Fold or unfold this section");
    ui.separator();
}
