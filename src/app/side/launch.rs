//! Every guess about a user's kernel, each one editable.

use egui::{DragValue, Grid, RichText, Ui};

use super::argument;
use crate::app::action::Action;
use crate::app::sheets::Sheet;
use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::files::{name_of, printable};
use crate::job::Size;
use crate::kernel::{Format, LaunchFile, OutputSpec, Passing, Plan};

pub(super) fn show(ui: &mut Ui, shared: &mut Shared<'_>) {
    let Some(file) = shared.session.document.kernel().cloned() else { return };
    let (plan, mut launch) = (shared.session.plan(), file.kernel.launch.clone());
    let is_edited = shared.session.has_unsaved_launch();
    ui.horizontal(|ui| {
        Action::SaveLaunch.button(ui, "Save", shared.actions);
        Action::Toggle(Sheet::Values).button(ui, "Values", shared.actions);
        if ui
            .add_enabled(is_edited, egui::Button::new("Revert"))
            .on_hover_text("Go back to the launch file")
            .clicked()
        {
            launch = (*file.saved).clone();
            file.apply_changes(None, &mut shared.session.settings);
            shared.session.settings.options = launch.options.clone().unwrap_or_default();
            shared.actions.push(Action::Reload);
        }
        let note = if !is_edited {
            RichText::new(printable(&name_of(&file.launch_path()))).weak()
        } else {
            RichText::new("not saved").color(Palette::of(ui).warning)
        };
        ui.add(egui::Label::new(note.small()).truncate());
    });
    Grid::new("launch").num_columns(2).show(ui, |ui| {
        let width = (ui.clip_rect().width() - 110.0).max(80.0);
        job_rows(ui, shared, width);
        if let Some(plan) = &plan {
            output_rows(ui, plan, &mut launch, width);
        }
    });
    match &plan {
        Some(plan) => {
            widgets::hint(ui, plan.ranges());
            if !plan.uses_camera() && plan.arguments.iter().any(|argument| argument.has_scene()) {
                widgets::hint(ui, "It takes no camera, so the scene must suit the one written into it.");
            }
            plan.arguments.iter().for_each(|each| argument::show(ui, each, &mut launch));
        }
        None => {
            _ = widgets::hint(ui, "The arguments appear here once an OpenCL device has built the kernel.");
        }
    }
    if launch.kernel != file.kernel.launch.kernel && launch != *file.saved {
        // Another entry has other buffers, and may want another size.
        launch.output = OutputSpec::default();
        shared.actions.push(Action::Reload);
    }
    if launch != file.kernel.launch {
        shared.session.set_launch(launch);
    }
}

fn row(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui, &str)) {
    ui.weak(name);
    control(ui, name);
    ui.end_row();
}

fn job_rows(ui: &mut Ui, shared: &mut Shared<'_>, width: f32) {
    let is_size_free = shared.session.document.written_size().is_none();
    ui.spacing_mut().text_edit_width = width - 8.0;
    row(ui, "Options", |ui, _| crate::app::toolbar::build_options(ui, "Kernel options", shared));
    let session = &mut *shared.session;
    row(ui, "Size", |ui, _| {
        let tip = if is_size_free { "The picture's size" } else { "The kernel's source fixes this" };
        let typed = ui.add_enabled_ui(is_size_free, |ui| {
            widgets::parsed_field(ui, "Kernel size", tip, &session.settings.size.to_string(), str::parse)
        });
        if let Some(size) = typed.inner {
            (session.settings.size, session.fits_pane) = (size, false);
        }
    });
    row(ui, "Group", |ui, _| {
        let shown = session.settings.local.map_or("auto".into(), |local| local.to_string());
        let parse = |text: &str| {
            if ["", "auto"].contains(&text.trim()) { Ok(None) } else { Size::parse_group(text).map(Some) }
        };
        let typed = widgets::parsed_field(
            ui,
            "Kernel work-group",
            "The work-group, such as 8x8 or 64; or auto",
            &shown,
            parse,
        );
        session.settings.local = typed.unwrap_or(session.settings.local);
    });
}

fn output_rows(ui: &mut Ui, plan: &Plan, launch: &mut LaunchFile, width: f32) {
    let mut names =
        |label: &str, tip: &str, current: &str, choices: Vec<&String>, chosen: &mut Option<String>| {
            row(ui, label, |ui, label| {
                let list = widgets::dropdown(ui, label, current, width, |ui| {
                    let clicked = choices
                        .into_iter()
                        .filter(|name| ui.selectable_label(*name == current, printable(name)).clicked());
                    *chosen = clicked.cloned().collect::<Vec<_>>().pop().or(chosen.take());
                });
                list.on_hover_text(tip);
            });
        };
    names("Kernel", "The entry point", &plan.entry, plan.entries.iter().collect(), &mut launch.kernel);
    let buffers = plan
        .arguments
        .iter()
        .filter(|argument| argument.is_memory())
        .map(|argument| &argument.parameter.name);
    let mut buffer = None;
    names(
        "Show",
        "The buffer that the panes show",
        &plan.shown().parameter.name,
        buffers.collect(),
        &mut buffer,
    );
    let (output, spec) = (&plan.output, &mut launch.output);
    if buffer.as_ref().is_some_and(|buffer| *buffer != plan.shown().parameter.name) {
        *spec = OutputSpec { buffer, rows: spec.rows, channel: spec.channel, ..Default::default() };
    }
    row(ui, "As", |ui, _| {
        widgets::guess(
            ui,
            "Shown as",
            "Whether its numbers are colours",
            width,
            output.format,
            &mut spec.format,
        );
    });
    if let Some(channel) = plan.shown().channel.filter(|_| plan.shown().parameter.passing == Passing::Image) {
        row(ui, "Channel", |ui, name| {
            widgets::guess(
                ui,
                name,
                "The image's channel type, as your host creates it",
                width,
                channel,
                &mut spec.channel,
            );
        });
    }
    row(ui, "Row 0", |ui, name| {
        widgets::guess(ui, name, "Where the first row is shown", width, output.rows, &mut spec.rows);
    });
    if output.format == Format::Color {
        row(ui, "Order", |ui, _| {
            widgets::guess(
                ui,
                "Byte order",
                "The order of the channels in memory",
                width,
                output.order,
                &mut spec.order,
            );
        });
        row(ui, "Gamma", |ui, name| {
            ui.horizontal(|ui| {
                let (mut gamma, mut is_sum) =
                    (spec.gamma.unwrap_or(output.gamma), spec.sum.unwrap_or(output.is_sum));
                let drag = ui.add(
                    DragValue::new(&mut gamma).range(0.1..=10.0).speed(0.01).update_while_editing(false),
                );
                spec.gamma = drag
                    .accessible_name(name)
                    .on_hover_text("1 shows the numbers as they are")
                    .changed()
                    .then_some(gamma)
                    .or(spec.gamma);
                let sum =
                    ui.checkbox(&mut is_sum, "Holds a sum").on_hover_text("Divide by the number of launches");
                spec.sum = sum.changed().then_some(is_sum).or(spec.sum);
            });
        });
    }
    if plan.arguments.iter().any(|argument| argument.has_scene()) {
        row(ui, "Colours", |ui, name| {
            widgets::guess(
                ui,
                name,
                "How the spheres' colours are passed",
                width,
                plan.colors,
                &mut launch.colors,
            );
        });
    }
}
