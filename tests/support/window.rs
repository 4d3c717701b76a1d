//! The real window, worked by mouse and keyboard. Widgets are found by their accessible names.

use serde::Deserialize;

use super::desktop::Desktop;
use super::{Finished, Png, Running, Sandbox, wait_for, wait_until};

pub(crate) const SETTINGS: &str = "../home/.config/raydiff/settings.toml";
const WIDGETS: &str = "../widgets.json";

pub(crate) struct Window<'a> {
    pub(crate) program: Running,
    pub(crate) desktop: Desktop,
    pub(crate) id: u32,
    sandbox: &'a Sandbox,
}

/// The last frame, as the window describes it.
#[derive(Default, Deserialize)]
pub(crate) struct Shown {
    pointer: Option<[i32; 2]>,
    is_pointer_down: bool,
    pub(crate) widgets: Vec<Widget>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Widget {
    pub(crate) label: String,
    pub(crate) value: Option<String>,
    role: String,
    /// Left, top, right and bottom.
    pub(crate) rect: [i32; 4],
    pub(crate) enabled: bool,
    focused: bool,
}

impl Widget {
    pub(crate) fn center(&self) -> [i32; 2] {
        [0, 1].map(|axis| (self.rect[axis] + self.rect[axis + 2]) / 2)
    }
}

impl Shown {
    pub(crate) fn has(&self, part: &str) -> bool {
        self.widgets.iter().any(|widget| widget.label.contains(part))
    }

    /// A control is preferred to a caption of the same name.
    pub(crate) fn find(&self, label: &str) -> Option<&Widget> {
        let named = self.widgets.iter().filter(|widget| widget.label == label && widget.enabled);
        named.min_by_key(|widget| widget.role == "Label")
    }
}

impl Sandbox {
    /// `None` if a tool is missing, which has then been reported.
    pub(crate) fn open_window(&self, arguments: &str) -> Option<Window<'_>> {
        let desktop = Desktop::start()?;
        if !self.path(SETTINGS).exists() {
            self.write(SETTINGS, "window = [1024, 640]");
        }
        _ = std::fs::remove_file(self.path(WIDGETS));
        let mut command = self.command(arguments);
        command.env("DISPLAY", &desktop.display).env("RAYDIFF_WIDGETS", self.path(WIDGETS));
        // With no session bus there is no portal, so the dialogs are zenity's.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("NO_AT_BRIDGE", "1");
        let program = Running::start(command.env("WINIT_X11_SCALE_FACTOR", "1"));
        let mut window = Window { program, id: 0, desktop, sandbox: self };
        window.widget("Platform 1");
        window.id = window.desktop.focus("raydiff");
        Some(window)
    }
}

impl Window<'_> {
    pub(crate) fn shown(&self) -> Shown {
        let listed = std::fs::read(self.sandbox.path(WIDGETS));
        listed.map(|json| serde_json::from_slice(&json).unwrap()).unwrap_or_default()
    }

    /// Waits for a frame in which `look` finds something.
    #[track_caller]
    pub(crate) fn wait<T>(&self, what: &str, mut look: impl FnMut(&Shown) -> Option<T>) -> T {
        wait_for(|| {
            assert!(super::is_running(self.program.id()), "raydiff ended before showing {what}");
            let shown = self.shown();
            let labels = || shown.widgets.iter().map(|widget| &widget.label).collect::<Vec<_>>();
            look(&shown).ok_or_else(|| format!("for {what}, among {:?}", labels()))
        })
    }

    /// Waits for a text that has `part`, and returns all of it.
    #[track_caller]
    pub(crate) fn expect(&self, part: &str) -> String {
        let has_part = |widget: &&Widget| widget.label.contains(part);
        self.wait(part, |shown| shown.widgets.iter().find(has_part).map(|widget| widget.label.clone()))
    }

    #[track_caller]
    pub(crate) fn expect_no(&self, part: &str) {
        self.wait(&format!("no more {part}"), |shown| (!shown.has(part)).then_some(()));
    }

    #[track_caller]
    pub(crate) fn widget(&self, label: &str) -> Widget {
        self.wait(label, |shown| shown.find(label).cloned())
    }

    #[track_caller]
    pub(crate) fn expect_value(&self, label: &str, value: &str) {
        let has_value =
            |shown: &Shown| Some(shown.find(label)?.value.as_deref()? == value).filter(|has| *has);
        self.wait(&format!("{label} = {value}"), has_value);
    }

    /// Returns once a frame has been drawn with the pointer there, and so with all earlier input.
    #[track_caller]
    pub(crate) fn point_at(&self, [x, y]: [i32; 2]) {
        self.desktop.xdotool(&format!("mousemove {x} {y}"));
        self.wait("the pointer", |shown| (shown.pointer == Some([x, y])).then_some(()));
    }

    /// Waits until all input so far has been acted on.
    #[track_caller]
    pub(crate) fn settle(&self) {
        let [x, y] = self.shown().pointer.unwrap_or([2, 2]);
        self.point_at([x + 1, y]);
        self.point_at([x, y]);
    }

    #[track_caller]
    pub(crate) fn click_at(&self, at: [i32; 2]) {
        self.point_at(at);
        self.desktop.xdotool("click 1");
        self.settle();
    }

    #[track_caller]
    pub(crate) fn click(&self, label: &str) {
        // A widget may move while the pointer is on its way.
        let at = wait_for(|| {
            let at = self.widget(label).center();
            self.point_at(at);
            if self.widget(label).center() == at { Ok(at) } else { Err(format!("{label} keeps moving")) }
        });
        self.click_at(at);
    }

    /// Picks from a menu or a dropdown.
    #[track_caller]
    pub(crate) fn choose(&self, list: &str, item: &str) {
        self.click(list);
        self.click(item);
    }

    #[track_caller]
    pub(crate) fn drag(&self, button: u8, from: [i32; 2], to: [i32; 2]) {
        self.point_at(from);
        self.desktop.xdotool(&format!("mousedown {button}"));
        self.wait("the button", |shown| shown.is_pointer_down.then_some(()));
        self.point_at([0, 1].map(|axis| (from[axis] + to[axis]) / 2));
        self.point_at(to);
        self.desktop.xdotool(&format!("mouseup {button}"));
        self.wait("the button's release", |shown| (!shown.is_pointer_down).then_some(()));
    }

    /// Keys by their X names, such as `ctrl+o` or `w Escape`.
    #[track_caller]
    pub(crate) fn press(&self, keys: &str) {
        for key in keys.split(' ') {
            self.desktop.xdotool(&format!("key {key}"));
            self.settle();
        }
    }

    /// Replaces what a field holds.
    #[track_caller]
    pub(crate) fn enter(&self, label: &str, text: &str) {
        self.click(label);
        self.wait("the field's cursor", |shown| {
            shown.widgets.iter().any(|widget| widget.focused).then_some(())
        });
        self.press("ctrl+a");
        self.desktop.type_text(text);
        self.press("Return");
    }

    /// Answers the file dialog that is about to appear with a file in the working folder.
    #[track_caller]
    pub(crate) fn answer_dialog(&self, name: &str, key_to_path_field: &str) {
        self.desktop.focus("zenity");
        let mut typed_at: Option<std::time::Instant> = None;
        wait_until("the dialog closes", || {
            // A dialog that is still starting loses keys, and its completion can garble a path.
            if typed_at.is_none_or(|typed| typed.elapsed().as_secs() >= 8) {
                self.desktop.xdotool(&format!("key {key_to_path_field} ctrl+a"));
                self.desktop.type_text(self.sandbox.path(name).to_str().unwrap());
                typed_at = Some(std::time::Instant::now());
            }
            // It ignores Return until it has looked the path up.
            self.desktop.xdotool("key Return");
            self.desktop.visible_window("zenity").is_err()
        });
        self.desktop.focus("raydiff");
    }

    /// Chooses an item that asks where to save, answers, and waits until it is saved.
    #[track_caller]
    pub(crate) fn save_as(&self, menu: &str, item: &str, name: &str) {
        self.click(menu);
        self.point_at(self.widget(item).center());
        self.desktop.xdotool("click 1");
        self.answer_dialog(name, "ctrl+a");
        self.expect(&format!("Saved {}", self.sandbox.path(name).display()));
    }

    /// What is on the screen where a widget is.
    #[track_caller]
    pub(crate) fn look_at(&self, label: &str) -> Png {
        self.desktop.look(self.widget(label).rect)
    }

    pub(crate) fn color_at(&self, [x, y]: [i32; 2]) -> [u8; 3] {
        self.desktop.look([x, y, x + 1, y + 1]).pixels[0]
    }

    /// Where the middle of a pixel is, in a picture of `size` that is fitted into a widget.
    #[track_caller]
    pub(crate) fn point_in(&self, label: &str, size: [i32; 2], pixel: [i32; 2]) -> [i32; 2] {
        let (rect, size) = (self.widget(label).rect.map(f64::from), size.map(f64::from));
        let scale = ((rect[2] - rect[0]) / size[0]).min((rect[3] - rect[1]) / size[1]);
        let from_middle = |axis: usize| (f64::from(pixel[axis]) + 0.5 - size[axis] / 2.0) * scale;
        [0, 1].map(|axis| ((rect[axis] + rect[axis + 2]) / 2.0 + from_middle(axis)) as i32)
    }

    #[track_caller]
    pub(crate) fn pixel(&self, pane: usize, size: [i32; 2], pixel: [i32; 2]) -> [i32; 2] {
        self.point_in(&format!("Picture {pane}"), size, pixel)
    }

    /// Presses the key for a report, and returns the clipboard.
    #[track_caller]
    pub(crate) fn copy_report(&self) -> String {
        self.desktop.empty_clipboard();
        self.press("c");
        wait_for(|| self.desktop.clipboard())
    }

    /// Waits until the screen has `color` at a point.
    #[track_caller]
    pub(crate) fn expect_color(&self, at: [i32; 2], color: [u8; 3]) {
        wait_for(|| match self.color_at(at) {
            seen if seen == color => Ok(()),
            seen => Err(format!("for {color:?} at {at:?}, which is {seen:?}")),
        });
    }

    /// Quits as a user would, which must leave nothing behind.
    #[track_caller]
    pub(crate) fn quit(mut self) -> Finished {
        self.desktop.xdotool("key ctrl+q");
        let ended = self.program.finish().expect_status(0);
        assert_eq!(self.sandbox.workers(), [0; 0]);
        assert_eq!(self.sandbox.list("../tmp"), [""; 0]);
        ended
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
            let path = format!("{}/{test}.png", env!("CARGO_TARGET_TMPDIR"));
            self.desktop.look([0, 0, 1920, 1080]).write(path.as_ref());
            eprintln!("the screen is saved as {path}");
        }
    }
}
