//! A pane's Platform and Device dropdowns.

use egui::{Align, Layout, Ui};

use crate::app::Shared;
use crate::app::action::Action;
use crate::app::theme::Palette;
use crate::app::widgets::{self, dropdown};
use crate::device::Device;
use crate::files::printable;

/// A narrower pane has its dropdowns on two rows.
const ONE_ROW_WIDTH: f32 = 620.0;
const LABEL_WIDTH: f32 = 56.0;
const BUTTON_WIDTH: f32 = 30.0;

pub(super) fn height(pane_width: f32) -> f32 {
    if pane_width < ONE_ROW_WIDTH { 61.0 } else { 34.0 }
}

pub(super) fn show(ui: &mut Ui, shared: &mut Shared<'_>, pane: usize) {
    if shared.session.is_awaiting_devices() {
        ui.horizontal(|ui| (ui.spinner(), ui.weak("Looking for OpenCL devices…")));
        return;
    }
    let current = shared.session.lane(shared.session.panes.shown()[pane]).device.clone();
    let (devices, mut chosen) = (shared.session.devices(), None);
    let is_one_row = ui.max_rect().height() < 40.0;
    let room = ui.available_width() - BUTTON_WIDTH;
    let width = if is_one_row { room / 2.0 } else { room } - LABEL_WIDTH - 2.0 * ui.spacing().item_spacing.x;
    let width = width.max(20.0);
    let mut device_row = |ui: &mut Ui| {
        if is_one_row {
            ui.add_space(10.0);
            ui.weak("Device");
        } else {
            label(ui, "Device");
        }
        let list = dropdown(ui, &format!("Device {}", pane + 1), current.name(), width, |ui| {
            for device in devices.iter().filter(|device| device.platform() == current.platform()) {
                let choice = ui.selectable_label(*device == current, printable(device.name()));
                chosen = choice
                    .on_hover_text(printable(&format!("--device {}", device.id())))
                    .clicked()
                    .then(|| device.clone())
                    .or(chosen.take());
            }
        });
        list.on_hover_text(printable(&format!("{}\n{}", current.name(), current.origin().driver)));
    };
    let platform = ui.horizontal(|ui| {
        let chosen = platform_row(ui, shared, pane, &current, width);
        if is_one_row {
            device_row(ui);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if shared.session.panes.shown().len() > 1
                && widgets::close_button(ui, &format!("Close pane {}", pane + 1))
            {
                shared.actions.push(Action::ClosePane(pane));
            }
        });
        chosen
    });
    if !is_one_row {
        ui.horizontal(device_row);
    }
    if let Some(device) = platform.inner.or(chosen) {
        shared.session.set_device(pane, device);
    }
}

fn label(ui: &mut Ui, text: &str) {
    let width = ui.weak(text).rect.width();
    ui.add_space((LABEL_WIDTH - width).max(0.0));
}

fn platform_name(device: &Device) -> String {
    match device {
        Device::Cpu => "raydiff (no OpenCL)".into(),
        _ => printable(device.platform()),
    }
}

/// Returns the first device of a newly chosen platform.
fn platform_row(
    ui: &mut Ui,
    shared: &Shared<'_>,
    pane: usize,
    current: &Device,
    width: f32,
) -> Option<Device> {
    let (mut platforms, catalog, mut chosen) = (shared.session.devices(), &shared.session.catalog, None);
    platforms.dedup_by(|a, b| a.platform() == b.platform());
    label(ui, "Platform");
    let list = dropdown(ui, &format!("Platform {}", pane + 1), &platform_name(current), width, |ui| {
        for device in platforms {
            let is_current = device.platform() == current.platform();
            if ui.selectable_label(is_current, platform_name(&device)).clicked() && !is_current {
                chosen = Some(device);
            }
        }
        for problem in &catalog.problems {
            let text =
                printable(&format!("{} does not work", crate::files::name_of(problem.driver.as_ref())));
            ui.colored_label(Palette::of(ui).warning, text).on_hover_text(printable(&problem.message));
        }
        if !catalog.is_complete {
            ui.weak("Still waiting for a driver…");
        }
    });
    list.on_hover_text("The OpenCL platform, which is a driver; or raydiff's own CPU path; or a recording");
    chosen
}
