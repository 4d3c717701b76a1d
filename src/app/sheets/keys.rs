use egui::{Grid, RichText, ScrollArea, Ui};

use crate::app::action::commands;
use crate::app::theme::Palette;

const GESTURES: [(&str, &str); 7] = [
    ("Drag", "Orbit the camera; when magnified, move over the pixels"),
    ("Right-drag", "Pan the camera (Shift+drag does too)"),
    ("Wheel", "Zoom the camera; when magnified, magnify"),
    ("Ctrl+wheel", "Magnify, down to single pixels and their values"),
    ("Click", "Select a pixel, and trace it if it differs"),
    ("Hold F", "Show the reference in every pane"),
    ("Escape", "Close this sheet, or show the whole picture"),
];

pub(super) fn show(ui: &mut Ui) {
    let keys = commands()
        .into_iter()
        .filter_map(|command| Some((ui.ctx().format_shortcut(&command.keys?), command.tip)));
    let rows: Vec<_> =
        GESTURES.into_iter().map(|(gesture, what)| (gesture.to_owned(), what)).chain(keys).collect();
    ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        Grid::new("keys").striped(true).spacing([16.0, 4.0]).show(ui, |ui| {
            for (keys, what) in rows {
                ui.label(
                    RichText::new(keys.replace("Questionmark", "?"))
                        .monospace()
                        .color(Palette::of(ui).accent),
                );
                ui.label(what);
                ui.end_row();
            }
        });
    });
}
