//! The only code that calls OpenCL. It runs inside workers, never in the main process.

#[expect(unsafe_code)]
mod api;
mod listing;
#[expect(unsafe_code)]
mod loader;
mod tracer;

use std::time::Duration;

pub(crate) use listing::list;

use crate::job::{
    Detail, Failure, Job, Launch, Prepared, Probe, ProbeReport, Program, Readout, Renderer, Stage,
};
use api::Context;
use tracer::Tracer;

pub(crate) struct OpenClRenderer {
    context: Context,
    tracer: Tracer,
}

impl OpenClRenderer {
    pub(crate) fn open(platform_index: usize, device_index: usize) -> Result<Self, Failure> {
        let gone = || Failure::new(Stage::Driver, "the driver no longer lists this device");
        let platform = api::platforms()?.into_iter().nth(platform_index).ok_or_else(gone)?;
        let device = platform.devices()?.into_iter().nth(device_index).ok_or_else(gone)?;
        Ok(Self {
            context: Context::new(platform, device, listing::limits(device))?,
            tracer: Tracer::default(),
        })
    }
}

impl Renderer for OpenClRenderer {
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure> {
        match &*job.program {
            Program::Tracer(_) => self.tracer.prepare(&self.context, job),
        }
    }

    fn launch(&mut self, launch: &Launch) -> Result<Duration, Failure> {
        self.tracer.launch(&self.context, launch)
    }

    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        self.tracer.read(&self.context, samples, detail)
    }

    fn probe(&mut self, request: &Probe) -> Result<ProbeReport, Failure> {
        self.tracer.probe(&self.context, request)
    }
}
