//! Every device's value at one pixel.

use egui::{Align2, Area, Grid, Id, Rect, RichText, Sense, Ui, vec2};

use crate::app::theme::{self, Palette};
use crate::app::{Shared, widgets};
use crate::compare::{same_float, ulps};
use crate::files::printable;
use crate::job::Frame;
use crate::words::{counted, float};

pub(super) fn show(ui: &Ui, shared: &Shared<'_>, pixel: [u32; 2], pictures: Rect) {
    let Some(index) = shared.session.settings.size.index_of(pixel) else { return };
    let is_pointer_high = ui
        .input(|input| input.pointer.hover_pos())
        .is_some_and(|at| pictures.contains(at) && at.y < pictures.top() + 170.0);
    let corner = if is_pointer_high { Align2::CENTER_BOTTOM } else { Align2::CENTER_TOP };
    let area = Area::new(Id::unique("readout")).interactable(false).fade_in(false).pivot(corner);
    area.fixed_pos(corner.pos_in_rect(&pictures.shrink(30.0))).show(ui.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.spacing_mut().interact_size = vec2(0.0, 14.0);
        theme::card(ui).show(ui, |ui| {
            ui.label(RichText::new(format!("Pixel {}, {}", pixel[0], pixel[1])).small().weak());
            Grid::new("values").spacing([10.0, 2.0]).show(ui, |ui| rows(ui, shared, index));
        });
    });
}

fn rows(ui: &mut Ui, shared: &Shared<'_>, index: usize) {
    for lane in shared.session.lanes() {
        let pair = shared.measurements.of(lane.id).map(|measured| &measured.pair);
        let is_reference = lane.id == shared.session.panes.reference();
        let frame = shared.compared(lane.id).or_else(|| lane.status().frame);
        let is_current = |frame: &std::sync::Arc<Frame>| {
            frame.picture.size == shared.session.settings.size && !shared.session.is_old(frame)
        };
        let Some(frame) = frame.filter(is_current) else { continue };
        let [red, green, blue, _] = frame.picture.pixels[index];
        let (swatch, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
        let outline = ui.visuals().window_stroke;
        ui.painter().rect(
            swatch,
            2.0,
            widgets::color(frame.picture.pixels[index]),
            outline,
            egui::StrokeKind::Outside,
        );
        ui.small(printable(&lane.device.label()));
        ui.monospace(format!("{red:3} {green:3} {blue:3}"));
        let floats = frame
            .picture
            .floats
            .get(index)
            .map(|floats| floats.map(|value| format!("{:11}", float(value))).join(" "));
        ui.monospace(floats.unwrap_or_default());
        ui.label(RichText::new(crate::export::progress_of(&frame)).small().weak());
        ui.label(match pair.filter(|pair| pair.reference.picture.size == frame.picture.size) {
            Some(pair) => distance(ui, &pair.reference, &frame, index).small(),
            None => RichText::new(if is_reference { "reference" } else { "" }).small().weak(),
        });
        ui.end_row();
    }
}

fn distance(ui: &Ui, reference: &Frame, other: &Frame, index: usize) -> RichText {
    let [a, b] = [&reference.picture, &other.picture];
    let (gap, unit) = match a.floats.get(index).zip(b.floats.get(index)) {
        Some((a, b)) => {
            let mut differing = a.iter().zip(b).filter(|(a, b)| !same_float(**a, **b));
            (differing.try_fold(0, |most, (a, b)| Some(most.max(ulps(*a, *b)?))), "ULP")
        }
        None => (
            (0..3).map(|channel| a.pixels[index][channel].abs_diff(b.pixels[index][channel]).into()).max(),
            "level",
        ),
    };
    let text = RichText::new(gap.map_or("not finite".into(), |gap| counted(gap.into(), unit)));
    text.color(if gap == Some(0) { Palette::of(ui).good } else { Palette::of(ui).bad })
}
