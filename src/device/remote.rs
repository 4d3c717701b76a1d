//! A renderer that lives in a worker.

use std::sync::Arc;
use std::time::Duration;

use super::worker::{Leash, Worker};
use super::{OpenClDevice, drivers};
use crate::job::{
    Detail, DeviceKind, Failure, Job, Launch, Output, Prepared, Probe, ProbeReport, Readout, Renderer,
    Request, Stage,
};

const LAUNCH_LIMIT: Duration = Duration::from_secs(10);
const SIMULATED_LAUNCH_LIMIT: Duration = Duration::from_secs(120);
const LEAST_BUILD_LIMIT: Duration = Duration::from_secs(15);

pub(super) struct RemoteRenderer {
    worker: Worker,
    default_limit: Duration,
    /// What the worker holds.
    job: Option<Job>,
}

impl RemoteRenderer {
    pub(super) fn start(device: &OpenClDevice, leash: &Leash) -> Result<Self, Failure> {
        let mut worker = Worker::start(device.library.as_deref(), leash)?;
        let open = Request::Open {
            platform_index: device.info.platform_index,
            device_index: device.info.device_index,
        };
        worker.ask::<()>(&open, drivers::start_limit() * 2, "opening the device")?;
        let is_simulated = device.info.kind == DeviceKind::Simulator;
        Ok(Self {
            worker,
            default_limit: if is_simulated { SIMULATED_LAUNCH_LIMIT } else { LAUNCH_LIMIT },
            job: None,
        })
    }

    fn launch_limit(&self) -> Duration {
        self.job.as_ref().and_then(|job| job.settings.timeout).unwrap_or(self.default_limit)
    }

    /// For any request that may set a compiler going.
    fn build_limit(&self) -> Duration {
        (self.launch_limit() * 6).max(LEAST_BUILD_LIMIT)
    }
}

impl Renderer for RemoteRenderer {
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure> {
        let held = self.job.replace(job.clone());
        let world = held.as_ref().is_none_or(|held| held.world != job.world).then(|| Arc::clone(&job.world));
        let is_new_program = held.is_none_or(|held| !Arc::ptr_eq(&held.program, &job.program));
        let program = is_new_program.then(|| Arc::clone(&job.program));
        self.worker.clear_output();
        let request = Request::Prepare { world, program, settings: job.settings.clone() };
        self.worker.ask(&request, self.build_limit(), "building the kernel")
    }

    fn launch(&mut self, launch: &Launch) -> Result<Duration, Failure> {
        let outcome =
            self.worker.ask(&Request::Launch(launch.clone()), self.launch_limit(), "running the kernel");
        outcome.map_err(|failure| match failure.stage {
            Stage::Timeout => Failure::new(
                Stage::Timeout,
                format!("{failure}; if it is only slow, try a smaller --size or a longer --timeout"),
            ),
            _ => failure,
        })
    }

    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        let readout: Readout =
            self.worker.ask(&Request::Read { samples, detail }, self.build_limit(), "reading the picture")?;
        // A kernel on a CPU driver can write over its worker's memory without crashing it.
        if !readout.picture.is_whole()
            || self.job.as_ref().is_none_or(|job| job.settings.size != readout.picture.size)
        {
            return Err(Failure::new(Stage::Crash, "the driver's process sent a picture of the wrong size"));
        }
        Ok(readout)
    }

    fn probe(&mut self, request: &Probe) -> Result<ProbeReport, Failure> {
        self.worker.ask(&Request::Probe(request.clone()), self.build_limit(), "tracing a pixel")
    }

    fn check_pulse(&mut self) -> Result<(), Failure> {
        self.worker.ask(&Request::Ping, self.launch_limit(), "idle")
    }

    fn output(&mut self) -> Output {
        self.worker.output()
    }
}
