//! The panes' devices in columns, with their differences marked.

use std::collections::BTreeSet;

use egui::{Grid, Label, RichText, ScrollArea, Ui};

use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::capture::Origin;
use crate::files::printable;

#[derive(Default)]
pub(super) struct DeviceSheet {
    only_differences: bool,
}

type Row = (String, Vec<String>);

fn rows(origins: &[Origin]) -> Vec<Row> {
    let row =
        |name: &str, read: &dyn Fn(&Origin) -> String| (name.to_owned(), origins.iter().map(read).collect());
    let mut rows: Vec<Row> = vec![
        row("Device", &|o| o.name.clone()),
        row("Platform", &|o| o.platform.clone()),
        row("Driver", &|o| o.driver.clone()),
    ];
    for (name, _) in origins.iter().flat_map(|origin| &origin.facts) {
        let fact = |origin: &Origin| {
            origin.facts.iter().find(|fact| fact.0 == *name).map_or("–".into(), |fact| fact.1.clone())
        };
        if rows.iter().all(|(known, _)| known != name) {
            rows.push(row(name, &fact));
        }
    }
    for name in origins.iter().flat_map(|origin| &origin.extensions).collect::<BTreeSet<_>>() {
        rows.push(row(name, &|origin| if origin.extensions.contains(name) { "yes" } else { "no" }.into()));
    }
    rows
}

impl DeviceSheet {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &Shared<'_>) {
        let described =
            shared.session.lanes().into_iter().map(|lane| (lane.device.label(), lane.device.origin()));
        let (labels, origins): (Vec<String>, Vec<Origin>) =
            described.filter(|(_, origin)| !origin.facts.is_empty()).unzip();
        if origins.is_empty() {
            widgets::hint(ui, "No pane is on an OpenCL device. Choose one from a pane's Platform list.");
            return;
        }
        ui.checkbox(&mut self.only_differences, "Only what differs")
            .on_hover_text("Hide the rows on which all devices agree");
        let width = ((ui.available_width() - 290.0) / origins.len() as f32 - 14.0).max(110.0);
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            Grid::new("devices").striped(true).spacing([14.0, 4.0]).show(ui, |ui| {
                ui.label("");
                labels.iter().for_each(|label| _ = ui.strong(printable(label)));
                ui.end_row();
                for (name, values) in rows(&origins) {
                    let differs = values.iter().any(|value| *value != values[0]);
                    if differs || !self.only_differences {
                        row(ui, &name, &values, differs, width);
                    }
                }
            });
        });
    }
}

fn row(ui: &mut Ui, name: &str, values: &[String], differs: bool, width: f32) {
    let (mark, color) =
        if differs { ("Δ ", Palette::of(ui).warning) } else { ("", ui.visuals().weak_text_color()) };
    let mut cell = |text: RichText, width: f32| {
        ui.vertical(|ui| {
            ui.set_width(width);
            ui.add(Label::new(text).wrap());
        });
    };
    cell(RichText::new(printable(&format!("{mark}{name}"))).color(color), 270.0);
    values.iter().for_each(|value| cell(printable(value).into(), width));
    ui.end_row();
}
