//! One argument of a user's kernel: what it is given, and the controls to give it something else.

use clap::ValueEnum;
use egui::{CollapsingHeader, DragValue, Label, RichText, Ui};

use crate::app::theme::Palette;
use crate::app::widgets;
use crate::files::printable;
use crate::kernel::{
    Argument, BufferSpec, Contents, Field, Fill, Given, LaunchFile, MAX_BUFFER_BYTES, Meaning, Passing,
    Scalar, word_for,
};
use crate::words::counted;

const MOST_FIELDS: usize = 80;

pub(super) fn show(ui: &mut Ui, argument: &Argument, launch: &mut LaunchFile) {
    let name = &argument.parameter.name;
    ui.push_id(name, |ui| {
        ui.add_space(2.0);
        let origin = if launch.args.contains_key(name) { "You set this" } else { "raydiff guessed this" };
        let declaration = RichText::new(printable(&argument.parameter.to_string()))
            .monospace()
            .color(Palette::of(ui).accent);
        let is_simple = !argument.layout.is_struct() && argument.count == 1;
        ui.horizontal_wrapped(|ui| {
            ui.add(Label::new(declaration).wrap()).on_hover_text(origin);
            for (leaf, guess) in argument.fields().filter(|_| is_simple) {
                field(ui, name, guess, (leaf.scalar, leaf.lanes), launch);
            }
        });
        match &argument.contents {
            Contents::Fields(_) if is_simple => {}
            Contents::Fields(_) => structure(ui, argument, launch),
            Contents::Filled(_) | Contents::Nothing | Contents::Unbound(_)
                if matches!(argument.parameter.passing, Passing::Pointer(_)) =>
            {
                buffer(ui, argument, launch);
            }
            _ => _ = widgets::hint(ui, argument.summary()),
        }
        if let Contents::Unbound(why) = &argument.contents {
            ui.label(RichText::new(printable(why)).small().color(Palette::of(ui).bad));
        }
    });
}

fn structure(ui: &mut Ui, argument: &Argument, launch: &mut LaunchFile) {
    let header =
        CollapsingHeader::new(RichText::new(argument.summary()).small()).id_salt("fields").show(ui, |ui| {
            for (index, (leaf, guess)) in argument.fields().enumerate().take(MOST_FIELDS) {
                ui.horizontal_wrapped(|ui| {
                    ui.monospace(printable(&format!("+{:<3}{leaf}", leaf.offset)))
                        .on_hover_text("Its offset in bytes, by the device's compiler");
                    field(ui, &argument.parameter.key(leaf), guess, (leaf.scalar, leaf.lanes), launch);
                });
                let padding = argument.layout.padding_after(index);
                if padding > 0 {
                    let text = format!("+{:<3}{} of padding", leaf.end(), counted(padding as u64, "byte"));
                    ui.label(RichText::new(text).monospace().color(Palette::of(ui).warning));
                }
            }
        });
    header.header_response.on_hover_text("Show each field's offset and meaning");
}

/// A choice of what the field stands for, and drag values if that is a number of the user's own.
fn field(ui: &mut Ui, key: &str, guess: &Field, (scalar, lanes): (Scalar, usize), launch: &mut LaunchFile) {
    let (shown, mut numbers) = match launch.args.get(key) {
        Some(Given::Numbers(numbers)) => (Meaning::Number, numbers.clone()),
        Some(Given::Meaning(meaning)) => (*meaning, Vec::new()),
        _ => (guess.meaning, guess.numbers.clone()),
    };
    numbers.resize(lanes.min(16), if let [only] = numbers[..] { only } else { 1.0 });
    let text = if shown == Meaning::Number {
        "number".into()
    } else if shown == guess.meaning {
        guess.to_string()
    } else {
        word_for(&shown)
    };
    let mut given = None;
    let list = widgets::dropdown(
        ui,
        &format!("Meaning of {key}"),
        &text,
        if shown == Meaning::Number { 80.0 } else { 116.0 },
        |ui| {
            for meaning in Meaning::value_variants() {
                if ui
                    .selectable_label(*meaning == shown, word_for(meaning))
                    .on_hover_text(widgets::help_for(meaning))
                    .clicked()
                {
                    given = Some(if *meaning == Meaning::Number {
                        Given::Numbers(numbers.clone())
                    } else {
                        Given::Meaning(*meaning)
                    });
                }
            }
        },
    );
    list.on_hover_text(widgets::help_for(&shown));
    for lane in (0..numbers.len()).filter(|_| shown == Meaning::Number) {
        let [low, high] = scalar.range();
        let drag = DragValue::new(&mut numbers[lane])
            .range(low..=high)
            .clamp_existing_to_range(false)
            .update_while_editing(false);
        let drag = if scalar.is_float() {
            drag.speed(0.005).max_decimals(6)
        } else {
            drag.speed(0.2).max_decimals(0)
        };
        if ui.add(drag).accessible_name(key).on_hover_text("Drag, or click and type").changed() {
            given = Some(Given::Numbers(
                numbers
                    .iter()
                    .map(|number| if scalar.is_float() { *number } else { number.round() })
                    .collect(),
            ));
        }
    }
    launch.args.extend(given.map(|given| (key.to_owned(), given)));
}

fn buffer(ui: &mut Ui, argument: &Argument, launch: &mut LaunchFile) {
    let name = &argument.parameter.name;
    let before = launch.buffer(name).cloned().unwrap_or_default();
    let (mut count, mut fill) = (before.count.unwrap_or(argument.count), before.fill);
    let is_resized = ui.horizontal(|ui| {
        let drag = DragValue::new(&mut count)
            .range(1..=MAX_BUFFER_BYTES / argument.layout.bytes.max(1))
            .update_while_editing(false);
        let is_resized = ui
            .add(drag.clamp_existing_to_range(false))
            .accessible_name(format!("Length of {name}"))
            .on_hover_text("How many items it has")
            .changed();
        ui.label(RichText::new(format!("× {} B", argument.layout.bytes)).small().weak());
        if argument.is_memory() {
            let guess = if let Contents::Filled(fill) = argument.contents { fill } else { Fill::Zero };
            widgets::guess(
                ui,
                &format!("Fill of {name}"),
                "What it holds before the first launch",
                84.0,
                guess,
                &mut fill,
            );
        }
        is_resized
    });
    if is_resized.inner || fill != before.fill {
        let count = is_resized.inner.then_some(count).or(before.count);
        launch.args.insert(name.clone(), Given::Buffer(BufferSpec { count, fill, ..before }));
    }
}
