//! The top bar: the menus, and what to draw.

use clap::ValueEnum;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, DragValue, Layout, PopupCloseBehavior, Ui};

use super::action::Action;
use super::remembered::Remembered;
use super::session::Session;
use super::widgets::{self, dropdown};
use super::{Shared, menus};
use crate::device::Device;
use crate::document::SceneSource;
use crate::job::{Settings, Size};
use crate::scene::BUILT_IN;

const SIZES: [[u32; 2]; 5] = [[320, 180], [640, 360], [800, 600], [1280, 720], [1920, 1080]];
const WORK_GROUPS: [[u32; 2]; 7] = [[1, 1], [4, 4], [8, 4], [8, 8], [16, 8], [16, 16], [64, 1]];

pub(super) fn show(ui: &mut Ui, shared: &mut Shared<'_>, remembered: &mut Remembered) {
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            egui::containers::menu::menu_style(ui.style_mut());
            ui.spacing_mut().button_padding.x = 5.0;
            menus::show(ui, shared, remembered);
        });
        ui.separator();
        scene(ui, shared);
        let session = &mut *shared.session;
        let is_kernel = session.document.kernel().is_some();
        ui.add_enabled_ui(
            !is_kernel || session.lanes().iter().any(|lane| lane.device == Device::Cpu),
            |ui| {
                setting(
                    ui,
                    "Mode",
                    "What the tracer, and so the CPU path, draws",
                    &mut session.settings.mode,
                );
            },
        );
        if !is_kernel {
            setting(
                ui,
                "Math",
                "Exact arithmetic, or each vendor's own fast kind",
                &mut session.settings.math,
            );
        }
        ui.add_enabled_ui(session.document.written_size().is_none(), |ui| size(ui, session));
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (more, _) = MenuButton::new("More").config(stays_open).ui(ui, |ui| more(ui, shared));
        more.on_hover_text("The sample limit, depth, seed, work-group and build options");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let export = ui.menu_button("Export", |ui| menus::export(ui, shared));
            export.response.on_hover_text("Save a screenshot or a capture, or copy a report");
            let text = if shared.session.is_paused { "Resume" } else { "Pause" };
            let pause = ui.add(egui::Button::new(text).selected(shared.session.is_paused));
            shared
                .actions
                .extend(pause.on_hover_text(Action::Pause.tip(ui)).clicked().then_some(Action::Pause));
        });
    });
}

fn scene(ui: &mut Ui, shared: &mut Shared<'_>) {
    let source = &shared.session.document.scene_source;
    ui.weak("Scene");
    let scenes = dropdown(ui, "Scene", &source.name(), 104.0, |ui| {
        for (name, _) in BUILT_IN {
            if ui.selectable_label(*source == SceneSource::BuiltIn(name), name).clicked() {
                shared.actions.push(Action::Open(name.into()));
            }
        }
        ui.separator();
        Action::ChooseFile.menu_item(ui, shared.actions);
    });
    let spheres = crate::words::counted(shared.session.document.scene.world.spheres.len() as u64, "sphere");
    scenes.on_hover_text(format!("The scene to draw. This one has {spheres}."));
}

fn setting<T: ValueEnum + Copy + PartialEq>(ui: &mut Ui, name: &str, tip: &str, value: &mut T) {
    let mut chosen = None;
    ui.weak(name);
    widgets::guess(ui, name, tip, 76.0, *value, &mut chosen);
    *value = chosen.unwrap_or(*value);
}

fn size(ui: &mut Ui, session: &mut Session) {
    let shown = if session.fits_pane { "fit".into() } else { session.settings.size.to_string() };
    ui.weak("Size");
    let sizes = dropdown(ui, "Size", &shown, 100.0, |ui| {
        ui.selectable_value(&mut session.fits_pane, true, "fit")
            .on_hover_text("One pixel for each of the pane's");
        for size in SIZES.map(|[width, height]| Size { width, height }) {
            if ui
                .selectable_label(!session.fits_pane && size == session.settings.size, size.to_string())
                .clicked()
            {
                (session.settings.size, session.fits_pane) = (size, false);
            }
        }
    });
    sizes.on_hover_text(format!(
        "The picture's size, now {}. More has a field for any other.",
        session.settings.size
    ));
}

fn more(ui: &mut Ui, shared: &mut Shared<'_>) {
    ui.spacing_mut().text_edit_width = 240.0;
    egui::Grid::new("more").num_columns(2).show(ui, |ui| {
        let session = &mut *shared.session;
        let settings = &mut session.settings;
        let numbers = [
            (
                "Sample limit",
                "Samples per pixel to stop at",
                &mut settings.samples,
                1..=Settings::MAX_SAMPLES,
            ),
            (
                "Depth",
                "A path's segments, the camera ray included",
                &mut settings.depth,
                1..=Settings::MAX_DEPTH,
            ),
            ("Seed", "Chooses the random numbers", &mut settings.seed, 0..=u32::MAX),
        ];
        for (name, tip, value, range) in numbers {
            ui.label(name);
            ui.add(DragValue::new(value).range(range).update_while_editing(false))
                .accessible_name(name)
                .on_hover_text(tip);
            ui.end_row();
        }
        ui.label("Fixed size");
        let shown = settings.size.to_string();
        if let Some(size) =
            widgets::parsed_field(ui, "Fixed size", "Any size, such as 1000x750", &shown, str::parse)
        {
            (settings.size, session.fits_pane) = (size, false);
        }
        ui.end_row();
        ui.label("Work-group");
        ui.horizontal_wrapped(|ui| {
            ui.set_max_width(250.0);
            let tip = "The shape of a work-group on OpenCL devices";
            ui.selectable_value(&mut settings.local, None, "auto").on_hover_text(tip);
            for group in WORK_GROUPS.map(|[width, height]| Size { width, height }) {
                ui.selectable_value(&mut settings.local, Some(group), group.to_string()).on_hover_text(tip);
            }
        });
        ui.end_row();
        ui.label("Build options");
        build_options(ui, "Build options", shared);
        ui.end_row();
    });
}

pub(super) fn build_options(ui: &mut Ui, name: &str, shared: &mut Shared<'_>) {
    let (options, tip) =
        (&mut shared.session.settings.options, "For the OpenCL compiler; Enter applies them");
    if let Some(typed) = widgets::parsed_field(ui, name, tip, options, |text| Ok(text.to_owned())) {
        *options = typed;
        // An `-I` changes which headers are read.
        shared.actions.push(Action::Reload);
    }
}
