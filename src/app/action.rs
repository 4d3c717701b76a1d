//! What menus, buttons and keys ask for.

use std::path::PathBuf;

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::App;
use super::inspection::View;
use super::saving::{Destination, Export};
use super::sheets::Sheet;
use crate::capture::Capture;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    ChooseFile,
    /// A file, or a built-in scene's name.
    Open(PathBuf),
    OpenDropped(Vec<PathBuf>),
    Reload,
    /// By its file's name.
    OpenExample(&'static str),
    EditShaders,
    UseBuiltInTracer,
    SaveLaunch,
    Save(Export, Destination),
    CopyReport,
    Quit,
    SetView(View),
    Pause,
    ResetCamera,
    AddPane,
    ClosePane(usize),
    Magnify(f32),
    LetGo,
    WorstPixel,
    NextPixel {
        backwards: bool,
    },
    Toggle(Sheet),
}

/// An action as menus and the sheet of keys present it.
pub(super) struct Command {
    pub(super) label: &'static str,
    pub(super) tip: &'static str,
    pub(super) keys: Option<KeyboardShortcut>,
    pub(super) action: Action,
}

const fn key(key: Key) -> Option<KeyboardShortcut> {
    with(Modifiers::NONE, key)
}

const fn with(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(modifiers, key))
}

/// A key with Shift comes before the same key without, which would match too.
#[rustfmt::skip]
pub(super) fn commands() -> Vec<Command> {
    use Destination::{Ask, Usual};
    let (control, shift) = (Modifiers::COMMAND, Modifiers::SHIFT);
    let table = [
        ("Worst pixel", "Go to the pixel that differs most", key(Key::W), Action::WorstPixel),
        ("Previous difference", "Go to the differing pixel before this one", with(shift, Key::N), Action::NextPixel { backwards: true }),
        ("Next difference", "Go to the next differing pixel", key(Key::N), Action::NextPixel { backwards: false }),
        ("Magnify", "Look closer at the pixels", key(Key::Plus), Action::Magnify(2.0)),
        ("Step back", "Look at the pixels from further away", key(Key::Minus), Action::Magnify(0.5)),
        ("Whole picture", "Show the whole picture, and let go of the selected pixel", key(Key::Num0), Action::LetGo),
        ("Side by side", "Show each device's picture", key(Key::Num1), Action::SetView(View::SideBySide)),
        ("Wipe", "Show the reference left of an edge that you drag", key(Key::Num2), Action::SetView(View::Wipe)),
        ("Difference", "Show only the difference from the reference", key(Key::Num3), Action::SetView(View::Difference)),
        ("Pause", "Stop adding samples, or go on", key(Key::Space), Action::Pause),
        ("Reset camera", "Put the camera back where the scene has it", key(Key::R), Action::ResetCamera),
        ("Add pane", "Draw on one more device, up to four", key(Key::A), Action::AddPane),
        ("Device sheet", "Compare the devices' versions, limits and extensions", key(Key::D), Action::Toggle(Sheet::Devices)),
        ("Keys", "List the keys and what the mouse does", key(Key::Questionmark), Action::Toggle(Sheet::Keys)),
        ("Open…", "Open a scene, a kernel or a capture", with(control, Key::O), Action::ChooseFile),
        ("Compare with a recorded NVIDIA GPU", "Add a pane with a picture that was recorded on a real one", None, Action::sample()),
        ("Reload", "Read the open files again", key(Key::F5), Action::Reload),
        ("Edit the tracer's shaders", "Copy them to a folder, and run them from there whenever you save one", None, Action::EditShaders),
        ("Back to the built-in tracer", "Close the kernel or the copied shaders, and keep the scene", None, Action::UseBuiltInTracer),
        ("Save launch file", "Write the launch beside the kernel, as NAME.launch.toml", with(control, Key::L), Action::SaveLaunch),
        ("Buffer values", "Read a kernel's buffers as numbers, the devices side by side", key(Key::V), Action::Toggle(Sheet::Values)),
        ("Save scene…", "Save the scene as TOML, with the camera where it is now", with(control, Key::S), Action::Save(Export::Scene, Ask)),
        ("Window…", "Save the whole window as a PNG", with(control, Key::E), Action::Save(Export::Window, Ask)),
        ("Comparison sheet…", "Save the pictures side by side, with timings, heat maps and verdicts", None, Action::Save(Export::Sheet, Ask)),
        ("Sheet, without asking", "Save a comparison sheet straight to your pictures folder", with(shift, Key::F12), Action::Save(Export::Sheet, Usual)),
        ("Window, without asking", "Save the window straight to your pictures folder", key(Key::F12), Action::Save(Export::Window, Usual)),
        ("Copy report", "Copy Markdown for a forum post or a driver bug", key(Key::C), Action::CopyReport),
        ("Quit", "Close raydiff", with(control, Key::Q), Action::Quit),
    ];
    table.into_iter().map(|(label, tip, keys, action)| Command { label, tip, keys, action }).collect()
}

impl Action {
    pub(super) fn sample() -> Self {
        Self::Open(Capture::SAMPLE.into())
    }

    /// From the keys pressed and the files dropped since the last frame.
    pub(super) fn from_input(ctx: &Context) -> Vec<Self> {
        let is_typing = ctx.egui_wants_keyboard_input();
        let is_menu_open = egui::Popup::is_any_open(ctx);
        ctx.input_mut(|input| {
            let dropped: Vec<PathBuf> =
                input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect();
            let mut actions = Vec::from_iter((!dropped.is_empty()).then_some(Self::OpenDropped(dropped)));
            for Command { keys, action, .. } in commands() {
                let is_free = |keys: &KeyboardShortcut| {
                    !is_typing || keys.modifiers.command || keys.logical_key == Key::F12
                };
                actions
                    .extend(keys.filter(is_free).filter(|keys| input.consume_shortcut(keys)).map(|_| action));
            }
            if !is_typing && !is_menu_open {
                actions.extend(input.key_pressed(Key::Escape).then_some(Self::LetGo));
                actions.extend(input.consume_key(Modifiers::NONE, Key::Equals).then_some(Self::Magnify(2.0)));
            }
            actions
        })
    }

    pub(super) fn command(&self) -> Command {
        commands()
            .into_iter()
            .find(|command| command.action == *self)
            .expect("only listed actions get buttons")
    }

    /// What it does, and its key.
    pub(super) fn tip(&self, ui: &Ui) -> String {
        let Command { tip, keys, .. } = self.command();
        keys.map_or(tip.into(), |keys| format!("{tip} ({})", ui.ctx().format_shortcut(&keys)))
    }

    pub(super) fn menu_item(self, ui: &mut Ui, actions: &mut Vec<Self>) {
        let Command { label, tip, keys, .. } = self.command();
        let keys = keys.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        if ui.add(Button::new(label).shortcut_text(keys)).accessible_name(label).on_hover_text(tip).clicked()
        {
            actions.push(self);
        }
    }

    pub(super) fn button(self, ui: &mut Ui, text: &str, actions: &mut Vec<Self>) {
        if ui.button(text).accessible_name(self.command().label).on_hover_text(self.tip(ui)).clicked() {
            actions.push(self);
        }
    }
}

impl App {
    pub(super) fn perform(&mut self, ctx: &Context, action: Action) {
        let session = &mut self.session;
        match action {
            Action::ChooseFile => self.choose_file(),
            Action::Open(path) => self.open(vec![path]),
            Action::OpenDropped(paths) => self.open(paths),
            Action::Reload => self.reload(),
            Action::OpenExample(name) => self.open_example(name),
            Action::EditShaders => self.edit_shaders(),
            Action::UseBuiltInTracer => self.open_with(|current| {
                current.with_code(crate::document::Code::BuiltIn).map(super::opening::Loaded::from)
            }),
            Action::SaveLaunch => self.save_launch(),
            Action::Save(export, destination) => self.save(export, destination),
            Action::CopyReport => self.copy_report(ctx),
            Action::Quit => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
            Action::SetView(view) => self.inspection.view = view,
            Action::Pause => session.is_paused ^= true,
            Action::ResetCamera => session.settings.camera = session.document.scene.camera,
            Action::AddPane => session.add_pane(),
            Action::ClosePane(pane) => session.panes.close(&mut session.lineup, pane),
            Action::Magnify(factor) => self.inspection.lens.magnify(factor),
            Action::LetGo if self.sheets.close_all() => {}
            Action::LetGo => self.inspection.let_go(),
            Action::WorstPixel => self.go_to_difference(|comparison, _| comparison.worst_pixel()),
            Action::NextPixel { backwards } => {
                self.go_to_difference(|comparison, from| comparison.next_difference(from, backwards));
            }
            Action::Toggle(sheet) => self.sheets.toggle(sheet),
        }
    }

    fn go_to_difference(
        &mut self,
        find: impl Fn(&crate::compare::Comparison, Option<[u32; 2]>) -> Option<[u32; 2]>,
    ) {
        let inspection = &mut self.inspection;
        let Some((_, measured)) = inspection.focus(&self.measurements) else {
            return self.notices.tell("Nothing has been compared yet.");
        };
        match find(&measured.comparison, inspection.selected) {
            Some(pixel) => {
                inspection.selected = Some(pixel);
                inspection.lens.go_to(pixel, measured.comparison.size);
            }
            None => self.notices.tell("No pixel differs."),
        }
    }
}
