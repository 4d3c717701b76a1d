//! A virtual X display with no window manager, its mouse, keyboard and clipboard.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::{Png, Running, require, signal, wait_for};

pub(crate) struct Desktop {
    server: Child,
    pub(crate) display: String,
    x11: RustConnection,
}

impl Desktop {
    pub(crate) fn start() -> Option<Self> {
        for tool in ["Xvfb", "xdotool", "xclip", "zenity"] {
            let folders = std::env::var_os("PATH").unwrap_or_default();
            require(tool, std::env::split_paths(&folders).find(|folder| folder.join(tool).exists()))?;
        }
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        Some(Self { server, x11: x11rb::connect(Some(&display)).unwrap().0, display })
    }

    fn output_of(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let ended =
            Running::start(Command::new(program).args(arguments).env("DISPLAY", &self.display)).finish();
        if ended.status.success() { Ok(ended.stdout) } else { Err(ended.to_string()) }
    }

    #[track_caller]
    pub(crate) fn xdotool(&self, arguments: &str) {
        self.output_of("xdotool", &arguments.split_whitespace().collect::<Vec<_>>()).unwrap();
    }

    pub(crate) fn type_text(&self, text: &str) {
        self.output_of("xdotool", &["type", "--", text]).unwrap();
    }

    pub(crate) fn visible_window(&self, class: &str) -> Result<u32, String> {
        let found = self.output_of("xdotool", &["search", "--onlyvisible", "--class", class])?;
        Ok(found.lines().last().unwrap().parse().unwrap())
    }

    /// Waits for a window of `class`, and gives it the keyboard.
    pub(crate) fn focus(&self, class: &str) -> u32 {
        let window = wait_for(|| self.visible_window(class));
        self.xdotool(&format!("windowfocus --sync {window}"));
        window
    }

    pub(crate) fn clipboard(&self) -> Result<String, String> {
        self.output_of("xclip", &["-out", "-selection", "clipboard"])
    }

    pub(crate) fn empty_clipboard(&self) {
        let cleared = self.x11.set_selection_owner(x11rb::NONE, self.atom("CLIPBOARD"), x11rb::CURRENT_TIME);
        cleared.unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.x11.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// What is on the screen in a rectangle of left, top, right and bottom.
    pub(crate) fn look(&self, [left, top, right, bottom]: [i32; 4]) -> Png {
        let (root, width, height) = (self.x11.setup().roots[0].root, right - left, bottom - top);
        let image = self.x11.get_image(
            ImageFormat::Z_PIXMAP,
            root,
            left as i16,
            top as i16,
            width as u16,
            height as u16,
            !0,
        );
        let bytes = image.unwrap().reply().unwrap().data;
        let pixels = bytes.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        Png { width: width as usize, height: height as usize, pixels }
    }

    /// Plays a file manager's part in the XDND protocol.
    pub(crate) fn drop_file(&self, target: u32, path: &Path) {
        let x11 = &self.x11;
        let atom = |name: &str| self.atom(name);
        let (source, root) = (x11.generate_id().unwrap(), x11.setup().roots[0].root);
        x11.create_window(
            0,
            source,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &CreateWindowAux::new(),
        )
        .unwrap();
        x11.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let send = |name: &str, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, target, atom(name), data);
            x11.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        let version = 5 << 24;
        send("XdndEnter", [source, version, atom("text/uri-list"), 0, 0]);
        send("XdndPosition", [source, 0, 200 << 16 | 200, 0, atom("XdndActionCopy")]);
        let request = wait_for(|| match x11.poll_for_event().unwrap() {
            Some(Event::SelectionRequest(request)) => Ok(request),
            _ => Err("the window does not ask what is being dragged".into()),
        });
        let uri = format!("file://{}\r\n", path.display()).replace(' ', "%20");
        x11.change_property8(
            PropMode::REPLACE,
            request.requestor,
            request.property,
            request.target,
            uri.as_bytes(),
        )
        .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: request.target,
            property: request.property,
        };
        x11.send_event(false, target, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
    }

    pub(crate) fn property(&self, window: u32, name: &str) -> Vec<u8> {
        let name = self.atom(name);
        self.x11.get_property(false, window, name, AtomEnum::ANY, 0, 1 << 20).unwrap().reply().unwrap().value
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Asked rather than killed, it removes its socket.
        signal(self.server.id(), libc::SIGTERM);
        _ = self.server.wait();
    }
}
