//! The File, View, Help and Export menus.

use egui::Ui;

use super::Shared;
use super::action::Action;
use super::inspection::View;
use super::remembered::Remembered;
use super::saving::{Destination, Export};
use super::sheets::Sheet;
use super::theme::Theme;
use crate::document::{Code, EXAMPLES};
use crate::files::{self, printable};

pub(super) fn show(ui: &mut Ui, shared: &mut Shared<'_>, remembered: &mut Remembered) {
    ui.menu_button("File", |ui| file(ui, shared, remembered));
    ui.menu_button("View", |ui| view(ui, shared, remembered));
    ui.menu_button("Examples", |ui| {
        for (file, title, what) in EXAMPLES {
            shared
                .actions
                .extend(ui.button(title).on_hover_text(what).clicked().then_some(Action::OpenExample(file)));
        }
        ui.separator();
        items(ui, shared, [Action::EditShaders]);
    });
    ui.menu_button("Help", |ui| {
        items(ui, shared, [Action::Toggle(Sheet::Keys), Action::sample()]);
        ui.separator();
        ui.weak(concat!("raydiff ", env!("CARGO_PKG_VERSION")));
    });
}

fn items<const N: usize>(ui: &mut Ui, shared: &mut Shared<'_>, actions: [Action; N]) {
    actions.into_iter().for_each(|action| action.menu_item(ui, shared.actions));
}

fn file(ui: &mut Ui, shared: &mut Shared<'_>, remembered: &Remembered) {
    items(ui, shared, [Action::ChooseFile]);
    ui.menu_button("Open recent", |ui| {
        if remembered.recent.is_empty() {
            ui.weak("Nothing yet");
        }
        for path in &remembered.recent {
            if ui.button(printable(&files::name_of(path.as_ref()))).on_hover_text(printable(path)).clicked() {
                shared.actions.push(Action::Open(path.into()));
            }
        }
    });
    items(ui, shared, [Action::sample(), Action::Reload]);
    if !matches!(shared.session.document.code, Code::BuiltIn) {
        items(ui, shared, [Action::UseBuiltInTracer]);
    }
    ui.separator();
    items(ui, shared, [Action::Save(Export::Scene, Destination::Ask), Action::CopyReport]);
    ui.separator();
    items(ui, shared, [Action::Quit]);
}

fn view(ui: &mut Ui, shared: &mut Shared<'_>, remembered: &mut Remembered) {
    items(ui, shared, [View::SideBySide, View::Wipe, View::Difference].map(Action::SetView));
    ui.separator();
    let [next, previous] = [false, true].map(|backwards| Action::NextPixel { backwards });
    items(
        ui,
        shared,
        [Action::WorstPixel, next, previous, Action::Magnify(2.0), Action::Magnify(0.5), Action::LetGo],
    );
    ui.separator();
    items(
        ui,
        shared,
        [Action::ResetCamera, Action::AddPane, Action::Toggle(Sheet::Devices), Action::Toggle(Sheet::Values)],
    );
    ui.separator();
    for (theme, label) in [(Theme::System, "Desktop's theme"), (Theme::Dark, "Dark"), (Theme::Light, "Light")]
    {
        if ui
            .radio_value(&mut remembered.theme, theme, label)
            .on_hover_text("Choose the window's colours")
            .changed()
        {
            theme.apply(ui.ctx());
        }
    }
}

pub(super) fn export(ui: &mut Ui, shared: &mut Shared<'_>) {
    items(ui, shared, [Export::Window, Export::Sheet].map(|export| Action::Save(export, Destination::Ask)));
    let kinds: [(fn(_) -> Export, _, _); 2] = [
        (Export::Picture, "picture", "Save this device's picture as a PNG"),
        (
            Export::Capture,
            "capture",
            "Save an EXR with the floats, the device and the settings, to compare on another machine",
        ),
    ];
    for (export, noun, tip) in kinds {
        ui.separator();
        for lane in shared.session.lanes() {
            if ui.button(format!("{} {noun}…", printable(&lane.device.label()))).on_hover_text(tip).clicked()
            {
                shared.actions.push(Action::Save(export(lane.id), Destination::Ask));
            }
        }
    }
    ui.separator();
    items(ui, shared, [Export::Window, Export::Sheet].map(|export| Action::Save(export, Destination::Usual)));
    items(ui, shared, [Action::CopyReport]);
}
