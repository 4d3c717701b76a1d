//! A kernel's buffers as numbers, the devices side by side.

use std::sync::Arc;

use egui::{DragValue, RichText, ScrollArea, Ui};

use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::files::printable;
use crate::job::{Column, Frame, Table};

/// A scroll area counts in `f32` points, which run out long before a buffer's items do.
const PAGE: usize = 1000;
const MOST_COLUMNS: usize = 16;

#[derive(Default)]
pub(super) struct ValueSheet {
    buffer: Option<String>,
    first: usize,
    followed: Option<[u32; 2]>,
}

/// The reference's frame first, and the others' at the same launch.
fn frames(shared: &Shared<'_>) -> Vec<(String, Arc<Frame>)> {
    let mut lanes = shared.session.lanes();
    lanes.sort_by_key(|lane| lane.id != shared.session.panes.reference());
    let frame = |lane: &crate::lineup::Lane| {
        let frame = shared.compared(lane.id).or_else(|| lane.status().snapshot().cloned())?;
        (!frame.picture.tables.is_empty()).then(|| (printable(&lane.device.label()), frame))
    };
    lanes.into_iter().filter_map(frame).collect()
}

impl ValueSheet {
    pub(super) fn show(&mut self, ui: &mut Ui, shared: &Shared<'_>) {
        let frames = frames(shared);
        let Some((_, leading)) = frames.first() else {
            widgets::hint(
                ui,
                "Open a kernel, and the buffers that it can write are listed here once it has run.",
            );
            return;
        };
        let all = &leading.picture.tables;
        let Some(table) =
            all.iter().min_by_key(|table| (Some(&table.name) != self.buffer.as_ref(), !table.is_shown))
        else {
            return;
        };
        let same_table = |(label, frame): &'_ (String, Arc<Frame>)| {
            frame
                .picture
                .tables
                .iter()
                .position(|other| other.name == table.name)
                .map(|at| (label.clone(), Arc::clone(frame), at))
        };
        let found: Vec<_> = frames.iter().filter_map(same_table).collect();
        let tables: Vec<&Table> = found.iter().map(|(_, frame, at)| &frame.picture.tables[*at]).collect();
        let selected =
            std::mem::replace(&mut self.followed, shared.inspection.selected) != shared.inspection.selected;
        if let Some((index, plan)) = self
            .followed
            .and_then(|pixel| leading.picture.size.index_of(pixel))
            .zip(shared.session.plan())
            .filter(|_| selected)
        {
            self.first = plan.output.row_of(leading.picture.size, index);
        }
        let count = table.rows().len();
        let differs = |row: usize| {
            tables.iter().any(|other| {
                table.rows().nth(row).zip(other.rows().nth(row)).is_some_and(|(a, b)| !table.are_alike(a, b))
            })
        };
        ui.horizontal(|ui| {
            let list = widgets::dropdown(ui, "Buffer", &table.name, 150.0, |ui| {
                all.iter().for_each(|each| _ = ui.selectable_value(&mut self.buffer, Some(each.name.clone()), printable(&each.name)));
            });
            list.on_hover_text("Buffers that the kernel can write. For any other, choose it under Show in the Launch section.");
            ui.weak("From item");
            let first = DragValue::new(&mut self.first).range(0..=count.saturating_sub(1));
            ui.add(first).accessible_name("From item").on_hover_text("Clicking a pixel goes to its item too");
            ui.weak(format!("of {}", crate::words::grouped(count as u64)));
            if ui.button("Next differing item").on_hover_text("Go to the next item that differs from the first column").clicked() {
                self.first = (1..=count).map(|step| (self.first + step) % count).find(|row| differs(*row)).unwrap_or(self.first);
            }
        });
        let headings = found.iter().map(|(label, ..)| label.clone());
        let names = aligned(table, |column| column.name.clone());
        let width = table
            .columns
            .iter()
            .take(MOST_COLUMNS)
            .map(|column| column.scalar.bytes() * 3 + 2)
            .sum::<usize>()
            .max(16);
        let line = |first: String, cells: Vec<String>| {
            format!("{first:>9}  ") + &cells.iter().map(|cell| format!("{cell:width$}  ")).collect::<String>()
        };
        ScrollArea::horizontal().show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.label(RichText::new(line("item".into(), headings.collect())).monospace().strong());
            ui.label(
                RichText::new(printable(&line(String::new(), vec![names; tables.len()]))).monospace().weak(),
            );
            let (height, rows) = (
                ui.text_style_height(&egui::TextStyle::Monospace),
                PAGE.min(count.saturating_sub(self.first)),
            );
            ScrollArea::vertical().id_salt(self.first).auto_shrink(false).show_rows(
                ui,
                height,
                rows,
                |ui, visible| {
                    for row in visible.map(|offset| self.first + offset) {
                        let text = RichText::new(line(
                            row.to_string(),
                            tables.iter().map(|table| cells(table, row)).collect(),
                        ))
                        .monospace();
                        ui.label(if differs(row) { text.color(Palette::of(ui).bad) } else { text });
                    }
                },
            );
        });
    }
}

fn cells(table: &Table, row: usize) -> String {
    table
        .rows()
        .nth(row)
        .map(|row| aligned(table, |column| column.scalar.show(column.cell(row))))
        .unwrap_or_default()
}

fn aligned(table: &Table, text: impl Fn(&Column) -> String) -> String {
    let cell = |column: &Column| format!("{:1$} ", text(column), column.scalar.bytes() * 3 + 1);
    table.columns.iter().take(MOST_COLUMNS).map(cell).collect()
}
