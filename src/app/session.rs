//! What is being drawn, and on which devices.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;

use super::panes::Panes;
use super::remembered::{DeviceName, Remembered};
use crate::capture::Capture;
use crate::device::{Catalog, Device};
use crate::document::{self, Code, Document, Opened};
use crate::job::{Frame, Settings};
use crate::kernel::{LaunchFile, Plan};
use crate::lineup::{Lane, LaneId, Lineup, Pace};

const SAMPLE_LIMIT: u32 = 1024;
/// How long a slow driver may keep the others out of the panes.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Session {
    pub(super) document: Document,
    pub(super) settings: Settings,
    pub(super) fits_pane: bool,
    pub(super) is_paused: bool,
    /// While a benchmark or a check needs the devices to itself.
    pub(super) is_resting: bool,
    /// Whether the reference is still to be chosen to suit the document.
    owes_reference: bool,
    pub(super) catalog: Arc<Catalog>,
    /// The captures opened so far.
    pub(super) recordings: Vec<Device>,
    pub(super) lineup: Lineup,
    pub(super) panes: Panes,
    /// Until the drivers have answered, the CPU path stands in for these.
    awaited: Option<Awaited>,
}

struct Awaited {
    since: Instant,
    panes: Vec<DeviceName>,
    reference: Option<DeviceName>,
}

impl Session {
    pub(super) fn new(ctx: &Context, opened: Opened, named: Vec<Device>, remembered: &Remembered) -> Self {
        let Opened { document, mut settings, capture, has_fixed_size, has_fixed_samples } = opened;
        if !has_fixed_samples {
            settings.samples = SAMPLE_LIMIT;
        }
        let ctx = ctx.clone();
        let mut lineup =
            Lineup::new(document.job(settings.clone()), Pace::Live, move || ctx.request_repaint());
        let mut panes = Panes::new(&mut lineup, if named.is_empty() { remembered.pane_count() } else { 1 });
        let awaited = named.is_empty().then(|| Awaited {
            since: Instant::now(),
            panes: remembered.panes.clone(),
            reference: remembered.reference.clone(),
        });
        let devices: Vec<Device> = capture.into_iter().chain(named).collect();
        if awaited.is_none() {
            panes.show_only(&mut lineup, &devices);
        }
        Self {
            fits_pane: !has_fixed_size && document.kernel().is_none(),
            document,
            settings,
            is_resting: false,
            // Whoever names the CPU path beside a kernel wants it as the reference.
            owes_reference: !devices.contains(&Device::Cpu),
            is_paused: false,
            catalog: Arc::default(),
            recordings: devices.into_iter().filter(|device| matches!(device, Device::Capture(_))).collect(),
            lineup,
            panes,
            awaited,
        }
    }

    pub(super) fn is_awaiting_devices(&self) -> bool {
        self.awaited.is_some()
    }

    /// Fills the panes once the drivers have answered. Returns what the user should hear about that.
    pub(super) fn place_awaited_devices(&mut self, ctx: &Context) -> Vec<String> {
        let is_due = |awaited: &mut Awaited| {
            ctx.request_repaint_after(PATIENCE / 4);
            self.catalog.is_complete
                || (awaited.since.elapsed() > PATIENCE && !self.catalog.devices.is_empty())
        };
        let Some(awaited) = self.awaited.take_if(is_due) else { return Vec::new() };
        let find =
            |name: &DeviceName| self.devices().into_iter().find(|device| DeviceName::of(device) == *name);
        let gone = awaited.panes.iter().filter(|name| find(name).is_none());
        let remarks = gone
            .map(|name| format!("{} is no longer here, so another device has its pane.", name.name))
            .collect();
        let mut devices: Vec<Device> = awaited.panes.iter().filter_map(find).collect();
        let reference = awaited.reference.as_ref().and_then(find);
        let count = if awaited.panes.is_empty() { 2 } else { awaited.panes.len() };
        for device in self.catalog.ranked().into_iter().chain([Device::Cpu]) {
            if devices.len() < count && !devices.contains(&device) {
                devices.push(device);
            }
        }
        devices.truncate(Panes::MOST - self.recordings.len().min(Panes::MOST));
        devices.extend(self.recordings.iter().cloned());
        self.panes.show_only(&mut self.lineup, &devices);
        if let Some(device) = reference.filter(|_| self.document.kernel().is_none()) {
            self.owes_reference = false;
            self.set_reference(device);
        }
        remarks
    }

    /// Everything that a pane can show.
    pub(super) fn devices(&self) -> Vec<Device> {
        [&self.catalog.devices[..], &[Device::Cpu], &self.recordings].concat()
    }

    pub(super) fn lane(&self, id: LaneId) -> &Lane {
        self.lineup.lane(id).expect("the panes keep their lanes alive")
    }

    pub(super) fn reference(&self) -> &Lane {
        self.lane(self.panes.reference())
    }

    /// The panes' lanes, then the reference if it has no pane; each once.
    pub(super) fn lanes(&self) -> Vec<&Lane> {
        self.panes.lanes().into_iter().map(|id| self.lane(id)).collect()
    }

    pub(super) fn set_device(&mut self, pane: usize, device: Device) {
        self.panes.set(&mut self.lineup, pane, device);
    }

    pub(super) fn set_reference(&mut self, device: Device) {
        self.panes.set_reference(&mut self.lineup, device);
    }

    /// Adds a pane on the best device that has none yet.
    pub(super) fn add_pane(&mut self) {
        let shown: Vec<Device> = self.panes.shown().iter().map(|id| self.lane(*id).device.clone()).collect();
        let unused = self.catalog.ranked().into_iter().find(|device| !shown.contains(device));
        self.set_device(shown.len(), unused.unwrap_or(Device::Cpu));
    }

    /// Gives a capture a pane, and has the live devices draw what it shows.
    pub(super) fn show_recording(&mut self, capture: Arc<Capture>) {
        self.adopt(&capture);
        let device = Device::Capture(capture);
        self.recordings.retain(|known| known.id() != device.id());
        let shown = self.panes.shown();
        let own = shown.iter().position(|id| self.lane(*id).device.id() == device.id());
        self.set_device(own.unwrap_or(shown.len().min(Panes::MOST - 1)), device.clone());
        self.recordings.push(device);
    }

    pub(super) fn adopt(&mut self, capture: &Capture) {
        let camera = self.settings.camera;
        document::adopt(capture, &mut self.settings);
        if !capture.shows_scene(&self.document.scene.world) {
            self.settings.camera = camera;
        }
        self.fits_pane = false;
    }

    /// The camera stays where the user put it, unless the scene brings another.
    pub(super) fn set_document(&mut self, document: Document) {
        if document.scene.camera != self.document.scene.camera
            || document.scene_source != self.document.scene_source
        {
            self.settings.camera = document.scene.camera;
        }
        let earlier = self.document.kernel();
        let is_same_code = earlier.map(|file| &file.path) == document.kernel().map(|file| &file.path);
        if !is_same_code {
            let Settings { camera, samples, seed, timeout, .. } = self.settings;
            self.settings = Settings { camera, samples, seed, timeout, ..Settings::new(camera) };
            (self.fits_pane, self.owes_reference) = (document.kernel().is_none(), true);
        }
        if let Some(file) = document.kernel() {
            file.apply_changes(earlier.filter(|_| is_same_code), &mut self.settings);
        }
        self.document = document;
    }

    /// From a lane that is running it, or else from one that refused to.
    pub(super) fn plan(&self) -> Option<Arc<Plan>> {
        let statuses = self.lanes().into_iter().map(Lane::status).filter(|status| status.plan.is_some());
        statuses
            .min_by_key(|status| (!status.has_begun, status.failure.is_none()))
            .and_then(|status| status.plan)
    }

    pub(super) fn has_unsaved_launch(&self) -> bool {
        self.document.kernel().is_some_and(|file| file.launch_with(&self.settings) != *file.saved)
    }

    pub(super) fn set_launch(&mut self, launch: LaunchFile) {
        let edited = self
            .document
            .kernel()
            .map(|file| self.document.with_code(Code::Kernel(file.with_launch(launch))));
        self.document = edited.and_then(Result::ok).unwrap_or_else(|| self.document.clone());
    }

    /// The CPU path cannot run a user's kernel, so a CPU driver stands in, unless the kernel draws what a built-in mode does.
    fn suit_reference(&mut self) {
        let needs_driver = self.document.kernel().is_some_and(|file| file.kernel.launch.mode.is_none());
        let Some(driver) = Device::cpus_first(&self.catalog).into_iter().next().filter(|_| needs_driver)
        else {
            return self.set_reference(Device::Cpu);
        };
        let on_cpu_path: Vec<usize> = (0..self.panes.shown().len())
            .filter(|pane| self.lane(self.panes.shown()[*pane]).device == Device::Cpu)
            .collect();
        for pane in on_cpu_path.into_iter().rev() {
            match self.panes.shown().len() {
                1 => self.set_device(pane, driver.clone()),
                _ => self.panes.close(&mut self.lineup, pane),
            }
        }
        self.set_reference(driver);
    }

    /// Whether a frame shows something that has been changed since, other than by moving the camera.
    pub(super) fn is_old(&self, frame: &Frame) -> bool {
        !frame.job.has_same_subject(self.lineup.job())
    }

    pub(super) fn send_orders(&mut self, wants_floats: bool) {
        if self.awaited.is_none()
            && (self.catalog.is_complete || self.document.kernel().is_none())
            && std::mem::take(&mut self.owes_reference)
        {
            self.suit_reference();
        }
        if let Some(size) = self.document.written_size() {
            (self.settings.size, self.fits_pane) = (size, false);
        }
        self.lineup.set_job(self.document.job(self.settings.clone()));
        self.lineup.set_controls(self.is_paused || self.is_resting, wants_floats);
    }
}
