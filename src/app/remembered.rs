//! What is kept from one run to the next. docs/window.md describes the file.

use std::path::{Path, PathBuf};

use egui::Context;
use serde::{Deserialize, Serialize};

use super::LEAST_WINDOW;
use super::background::Cached;
use super::inspection::{Inspection, View};
use super::session::Session;
use super::theme::Theme;
use crate::device::Device;
use crate::files;

const MOST_RECENT: usize = 10;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    format: u32,
    pub(super) theme: Theme,
    pub(super) view: View,
    window: [f32; 2],
    pub(super) side_panel: f32,
    pub(super) recent: Vec<String>,
    pub(super) reference: Option<DeviceName>,
    pub(super) panes: Vec<DeviceName>,
}

/// Unlike an id, this survives installing another driver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DeviceName {
    platform: String,
    pub(super) name: String,
    index: usize,
}

pub(super) struct Memory {
    pub(super) now: Remembered,
    path: Option<PathBuf>,
    written: Cached<Remembered, ()>,
}

impl Default for Remembered {
    fn default() -> Self {
        Self {
            format: 1,
            theme: Theme::default(),
            view: View::default(),
            window: [1440.0, 800.0],
            side_panel: 330.0,
            recent: Vec::new(),
            reference: None,
            panes: Vec::new(),
        }
    }
}

impl DeviceName {
    pub(super) fn of(device: &Device) -> Self {
        let index = device.info().map_or(0, |info| info.device_index);
        Self { platform: device.platform().into(), name: device.name().into(), index }
    }
}

/// `f32::clamp` would let NaN through.
fn sane(value: f32, low: f32, high: f32) -> f32 {
    value.max(low).min(high)
}

impl Remembered {
    pub(super) fn window_size(&self) -> [f32; 2] {
        [0, 1].map(|axis| sane(self.window[axis], LEAST_WINDOW[axis], 8192.0))
    }

    pub(super) fn side_width(&self) -> f32 {
        sane(self.side_panel, 0.0, self.window_size()[0] * 0.6)
    }

    pub(super) fn pane_count(&self) -> usize {
        if self.panes.is_empty() { 2 } else { self.panes.len() }
    }

    pub(super) fn add_recent(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().and_then(|path| path.to_str().map(String::from))
        else {
            return;
        };
        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }

    fn write(&self, path: &Path) {
        let text = toml::to_string(self).expect("settings are plain data");
        // If the folder cannot be made, the write says why.
        _ = std::fs::create_dir_all(files::folder_of(path));
        files::write(path, text.as_bytes()).unwrap_or_else(|error| log::info!("{error}"));
    }
}

impl Memory {
    /// Never fails: a damaged file is set aside, with a remark for the user.
    pub(super) fn load() -> (Self, Option<String>) {
        let path = dirs::config_dir().map(|folder| folder.join("raydiff").join("settings.toml"));
        let read = |path: &PathBuf| {
            let text = files::read_text(path, MAX_BYTES).map_err(|error| error.cause);
            text.and_then(|text| toml::from_str(&text).map_err(|error| error.message().to_owned())).map_err(
                |cause| {
                    let aside = path.with_extension("damaged.toml");
                    let kept = std::fs::rename(path, &aside)
                        .map(|()| format!(" The file is kept as {}.", aside.display()));
                    format!(
                        "The settings could not be read ({cause}), so the defaults apply.{}",
                        kept.unwrap_or_default()
                    )
                },
            )
        };
        let (now, complaint) = match path.as_ref().filter(|path| path.exists()).map(read).transpose() {
            Ok(found) => (found.unwrap_or_default(), None),
            Err(complaint) => (Remembered::default(), Some(complaint)),
        };
        (Self { now, path, written: Cached::default() }, complaint)
    }

    /// Notes how things stand, and writes that down if it is news.
    pub(super) fn keep(&mut self, ctx: &Context, session: &Session, inspection: &Inspection) {
        let name = |device: &Device| (!matches!(device, Device::Capture(_))).then(|| DeviceName::of(device));
        // With no driver at all, the CPU path is no choice of the user's.
        if !session.is_awaiting_devices() && !session.catalog.devices.is_empty() {
            self.now.panes =
                session.panes.shown().iter().filter_map(|id| name(&session.lane(*id).device)).collect();
            if session.document.kernel().is_none() {
                self.now.reference = name(&session.reference().device);
            }
        }
        self.now.view = inspection.view;
        self.now.window = (ctx.content_rect().size() * ctx.zoom_factor()).round().into();
        if let Some(path) = self.path.clone() {
            self.written.follow(ctx, self.now.clone(), move |now| now.write(&path));
        }
    }

    pub(super) fn save_now(&self) {
        self.path.iter().for_each(|path| self.now.write(path));
    }
}
