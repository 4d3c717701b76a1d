//! What a pane says over its picture, or instead of one.

use std::sync::Arc;

use egui::{Align2, RichText, Ui, UiBuilder, vec2};

use super::canvas::tag;
use crate::app::action::Action;
use crate::app::background::{Cached, Same};
use crate::app::theme::{self, Palette};
use crate::app::{Shared, widgets};
use crate::device::Device;
use crate::files::printable;
use crate::job::{Failure, Frame, Stage};
use crate::kernel::{Level, LogEntry, read_log};
use crate::lineup::LaneId;

pub(super) type FirstError = Cached<Same<Failure>, Option<LogEntry>>;

pub(super) fn show(
    ui: &mut Ui,
    shared: &mut Shared<'_>,
    id: LaneId,
    frame: Option<&Frame>,
    first_error: &mut FirstError,
) {
    let (lane, area) = (shared.session.lane(id), ui.max_rect());
    let status = lane.status();
    let is_old = frame.is_some_and(|frame| shared.session.is_old(frame));
    let caption = match (&lane.device, frame) {
        (Device::Capture(_), _) => Some(printable(&format!("Recording, not live: {}", lane.device.name()))),
        _ if status.failure.is_some() => frame.map(|_| "Old picture".into()),
        (_, None) if status.has_begun => Some("Drawing…".into()),
        (_, None) => Some("Building…".into()),
        _ => is_old.then(|| "Old picture; building…".into()),
    };
    if let Some(caption) = caption {
        tag(ui, area, if frame.is_some() { Align2::LEFT_BOTTOM } else { Align2::CENTER_CENTER }, &caption);
    }
    if let Some(failure) = &status.failure {
        let program = Arc::clone(&shared.session.document.program);
        let newest = first_error.follow(ui.ctx(), Same::of(failure), move |Same(failure)| {
            let entries = read_log(
                &failure.build.as_ref().filter(|_| failure.stage == Stage::Build)?.log,
                program.source(),
            );
            entries.into_iter().min_by_key(|entry| entry.level != Level::Error)
        });
        let error = newest.filter(|(of, _)| *of == Same::of(failure)).and_then(|(_, error)| error.as_ref());
        let room = area
            .shrink2(vec2(((area.width() - 460.0) / 2.0).max(10.0), (area.height() * 0.5 - 150.0).max(10.0)));
        ui.scope_builder(UiBuilder::new().max_rect(room.with_max_y(area.bottom() - 10.0)), |ui| {
            theme::card(ui).show(ui, |ui| explain(ui, shared, id, failure, error));
        });
    }
}

fn explain(ui: &mut Ui, shared: &mut Shared<'_>, id: LaneId, failure: &Failure, error: Option<&LogEntry>) {
    let device = shared.session.lane(id).device.clone();
    let headline = match (failure.stage, &device) {
        (_, Device::Capture(_)) => "Not compared",
        (Stage::Build, _) => "The build failed",
        (Stage::Crash, _) => "The driver crashed",
        (Stage::Timeout, _) => "The driver did not answer in time",
        (Stage::Refused, _) => "This cannot be started",
        (Stage::Driver | Stage::Loader, _) => "The driver reported an error",
    };
    ui.set_width(ui.available_width());
    ui.label(RichText::new(headline).heading().color(Palette::of(ui).bad));
    egui::ScrollArea::vertical().max_height((ui.available_height() - 34.0).max(30.0)).show(ui, |ui| {
        ui.label(printable(&crate::words::capitalised(&failure.message)));
        if let Some(error) = error {
            widgets::code(ui, &error.to_string());
        }
    });
    if let Device::Capture(capture) = &device {
        if ui
            .button("Match the recording")
            .on_hover_text("Have the live devices draw what it shows")
            .clicked()
        {
            shared.session.adopt(capture);
            if !capture.shows_scene(&shared.session.document.scene.world) {
                shared.actions.push(Action::Open(capture.address.clone().into()));
            }
        }
    } else if ui.button("Restart").on_hover_text("Try again on this device").clicked() {
        shared.session.lane(id).restart();
    }
}
