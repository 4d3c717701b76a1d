//! Windows that float over the panes.

mod devices;
mod keys;
mod trace;
mod values;

use egui::{Align2, Rect, Ui, Window, vec2};

use super::Shared;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sheet {
    Keys,
    Devices,
    Values,
}

#[derive(Default)]
pub(super) struct Sheets {
    open: Option<Sheet>,
    devices: devices::DeviceSheet,
    values: values::ValueSheet,
}

impl Sheets {
    pub(super) fn toggle(&mut self, sheet: Sheet) {
        self.open = Some(sheet).filter(|_| self.open != Some(sheet));
    }

    /// Returns whether one was open.
    pub(super) fn close_all(&mut self) -> bool {
        self.open.take().is_some()
    }

    pub(super) fn show(&mut self, ui: &Ui, shared: &mut Shared<'_>, stage: Rect) {
        if let Some(traced) = shared.inspection.trace.clone() {
            let mut is_open = true;
            let window = Window::new("Pixel trace").open(&mut is_open).pivot(Align2::CENTER_BOTTOM);
            let window = window
                .default_pos(stage.center_bottom() - vec2(0.0, 34.0))
                .default_width(stage.width().min(900.0) - 40.0);
            window.default_height(stage.height() * 0.28).show(ui.ctx(), |ui| trace::show(ui, &traced));
            shared.inspection.selected = shared.inspection.selected.filter(|_| is_open);
        }
        let Some(sheet) = self.open else { return };
        let (mut is_open, screen) = (true, ui.ctx().content_rect());
        let (title, size) = match sheet {
            Sheet::Keys => ("Keys and mouse", vec2(520.0, 640.0)),
            Sheet::Values => ("Buffer values", vec2(700.0, 420.0)),
            Sheet::Devices => ("Device sheet", vec2(900.0, 640.0)),
        };
        let size = size.min(screen.size() - vec2(80.0, 140.0));
        let window = Window::new(title).open(&mut is_open).collapsible(false).order(egui::Order::Foreground);
        window.default_size(size).default_pos(screen.center() - size / 2.0 - vec2(0.0, 20.0)).show(
            ui.ctx(),
            |ui| match sheet {
                Sheet::Keys => keys::show(ui),
                Sheet::Values => self.values.show(ui, shared),
                Sheet::Devices => self.devices.show(ui, shared),
            },
        );
        self.open = self.open.filter(|_| is_open);
    }
}
