//! The only code that calls OpenCL. It runs inside workers, never in the main process.

#[expect(unsafe_code)]
mod api;
mod listing;
#[expect(unsafe_code)]
mod loader;
mod tracer;
mod user;

use std::time::Duration;

pub(crate) use listing::list;

use crate::job::{
    Detail, Failure, Job, Launch, Prepared, Probe, ProbeReport, Program, Readout, Renderer, Stage,
};
use crate::kernel::Watch;
use api::Context;
use tracer::Tracer;
use user::UserKernel;

pub(crate) struct OpenClRenderer {
    indices: [usize; 2],
    context: Context,
    watch: Option<Watch>,
    tracer: Tracer,
    /// Present while the job is a user's kernel.
    user: Option<UserKernel>,
}

impl OpenClRenderer {
    pub(crate) fn open(platform_index: usize, device_index: usize) -> Result<Self, Failure> {
        let gone = || Failure::new(Stage::Driver, "the driver no longer lists this device");
        let platform = api::platforms()?.into_iter().nth(platform_index).ok_or_else(gone)?;
        let device = platform.devices()?.into_iter().nth(device_index).ok_or_else(gone)?;
        Ok(Self {
            indices: [platform_index, device_index],
            context: Context::new(platform, device, listing::limits(device))?,
            watch: None,
            tracer: Tracer::default(),
            user: None,
        })
    }

    /// Oclgrind reads its options when a context is made, so this starts afresh.
    fn watch(&mut self, watch: Watch) -> Result<(), Failure> {
        let switch = |is_on| if is_on { "1" } else { "0" };
        api::set_oclgrind_option("DATA_RACES", switch(!watch.is_for_uninitialised));
        api::set_oclgrind_option("UNINITIALIZED", switch(watch.is_for_uninitialised));
        api::set_oclgrind_option("QUICK", switch(watch.is_partial));
        api::set_oclgrind_option("MAX_ERRORS", "150");
        *self = Self { watch: Some(watch), ..Self::open(self.indices[0], self.indices[1])? };
        Ok(())
    }
}

impl Renderer for OpenClRenderer {
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure> {
        let Program::Kernel(kernel) = &*job.program else {
            self.user = None;
            return self.tracer.prepare(&self.context, job);
        };
        if let Some(watch) = kernel.conditions.watch.filter(|watch| self.watch != Some(*watch)) {
            self.watch(watch)?;
        }
        self.user.get_or_insert_default().prepare(&self.context, job, kernel)
    }

    fn launch(&mut self, launch: &Launch) -> Result<Duration, Failure> {
        match &mut self.user {
            Some(user) => user.launch(&self.context, launch),
            None => self.tracer.launch(&self.context, launch),
        }
    }

    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        match &self.user {
            Some(user) => user.read(&self.context, samples, detail),
            None => self.tracer.read(&self.context, samples, detail),
        }
    }

    fn probe(&mut self, request: &Probe) -> Result<ProbeReport, Failure> {
        self.tracer.probe(&self.context, request)
    }
}
