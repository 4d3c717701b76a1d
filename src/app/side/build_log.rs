//! One device's build: its options, its time, what the compiler said and what the kernel printed.

use std::sync::Arc;

use egui::{RichText, Ui};

use crate::app::background::{Cached, Same};
use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::device::Device;
use crate::files::{self, printable};
use crate::job::{Build, Program};
use crate::kernel::{Level, LogEntry, Place, read_log};
use crate::lineup::{Lane, LaneId};
use crate::words;

#[derive(Default)]
pub(super) struct BuildLog {
    picked: Option<LaneId>,
    is_raw: bool,
    entries: Cached<Same<Build>, Vec<LogEntry>>,
}

impl BuildLog {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &Shared<'_>) {
        let mut lanes = shared.session.lanes();
        lanes.retain(|lane| lane.device != Device::Cpu);
        let interest = |lane: &&&Lane| (Some(lane.id) != self.picked, lane.status().failure.is_none());
        let Some(shown) = lanes.iter().min_by_key(interest).copied() else {
            widgets::hint(ui, "The CPU path is built into raydiff. Choose an OpenCL device to see its log.");
            return;
        };
        ui.horizontal_wrapped(|ui| {
            for lane in &lanes {
                let label = printable(&lane.device.label());
                let tab = ui
                    .selectable_label(lane.id == shown.id, &label)
                    .accessible_name(format!("Log of {label}"));
                self.picked =
                    tab.on_hover_text("Show this device's log").clicked().then_some(lane.id).or(self.picked);
            }
            ui.checkbox(&mut self.is_raw, "Raw").on_hover_text("Show the log as the driver wrote it");
        });
        let status = shown.status();
        match &status.build {
            Some(build) => {
                let has_failed = status.failure.as_ref().is_some_and(|failure| failure.build.is_some());
                // A recording's lines are those of a source that is not at hand.
                let is_live = shown.device.info().is_some() && (status.has_begun || status.failure.is_some());
                self.build(ui, build, has_failed, Some(&shared.session.document.program).filter(|_| is_live));
            }
            None => {
                _ = widgets::hint(ui, if status.has_ended() { "Nothing was built." } else { "Building…" });
            }
        }
        for (title, text) in
            [("Kernel output", &status.output.printed), ("Driver messages", &status.output.complaints)]
        {
            if !text.trim().is_empty()
                && (self.is_raw || title == "Kernel output" || status.failure.is_some())
            {
                ui.weak(title);
                egui::ScrollArea::vertical()
                    .id_salt(title)
                    .max_height(160.0)
                    .show(ui, |ui| widgets::code(ui, text));
            }
        }
    }

    fn build(&mut self, ui: &mut Ui, build: &Arc<Build>, has_failed: bool, program: Option<&Arc<Program>>) {
        let outcome = if has_failed { "Failed after" } else { "Built in" };
        let options = if build.options.is_empty() { "no options" } else { &build.options };
        widgets::hint(ui, format!("{outcome} {} with {options}", words::duration(build.duration)));
        let Some(program) = program.filter(|_| !self.is_raw).cloned() else {
            return widgets::code(ui, if build.log.is_empty() { "(the log is empty)" } else { &build.log });
        };
        let newest = self
            .entries
            .follow(ui.ctx(), Same::of(build), move |build| read_log(&build.0.log, program.source()));
        match newest.map(|(_, entries)| entries.as_slice()) {
            Some([]) if has_failed => _ = ui.label("The driver gave no reason."),
            Some([]) => _ = ui.label("No errors or warnings."),
            entries => entries.into_iter().flatten().for_each(|entry| show_entry(ui, entry)),
        }
    }
}

pub(super) fn level_color(ui: &Ui, level: Level) -> egui::Color32 {
    match level {
        Level::Error => Palette::of(ui).bad,
        Level::Warning => Palette::of(ui).warning,
        Level::Note => ui.visuals().weak_text_color(),
    }
}

fn show_entry(ui: &mut Ui, LogEntry { level, message, place }: &LogEntry) {
    let color = level_color(ui, *level);
    ui.label(RichText::new(printable(&format!("{level}: {message}"))).color(color));
    place.iter().for_each(|place| show_place(ui, place));
}

pub(super) fn show_place(ui: &mut Ui, place: &Place) {
    widgets::code(ui, &format!("{}:{}\n{}", files::name_of(place.file.as_ref()), place.line, place.text));
}
