//! The CPU path: the tracer in Rust, on all cores. It shares no code with the shaders, and is exact
//! whatever the job's maths, which makes it the witness that devices are measured against.
//!
//! It traces many paths side by side in SIMD lanes, and one lane wide where there is no SIMD. All
//! under `tracer::Trace` is `#[inline(always)]`, so that it is compiled once for each instruction set.

mod camera;
mod intersect;
mod lanes;
mod light;
mod material;
mod math;
mod node;
mod path;
mod random;
mod search;
mod simd;
mod spheres;
#[cfg(test)]
mod tests;
mod tracer;
mod turns;
mod wave;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::job::{
    Detail, Failure, Job, Launch, Picture, Prepared, Probe, ProbeReport, Readout, Renderer, View,
};
use crate::scene::srgb;
use simd::Instructions;
use tracer::{Subject, Sum, Trace};

const TILE_PIXELS: usize = 64;

/// Apart from the global pool, so that comparing frames never queues behind tracing them.
static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("cpu path {index}"));
    builder.build().expect("the system can start threads")
});

pub(crate) fn thread_count() -> usize {
    POOL.current_num_threads()
}

static INSTRUCTIONS: LazyLock<Instructions> = LazyLock::new(Instructions::chosen);

/// Such as `AVX2`.
pub(crate) fn instruction_set() -> &'static str {
    INSTRUCTIONS.name()
}

pub(crate) struct CpuRenderer {
    instructions: Instructions,
    subject: Option<Subject>,
    sums: Vec<Sum>,
}

impl Default for CpuRenderer {
    fn default() -> Self {
        Self { instructions: *INSTRUCTIONS, subject: None, sums: Vec::new() }
    }
}

impl Renderer for CpuRenderer {
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure> {
        self.subject = Some(POOL.install(|| Subject::of(job, self.subject.take())));
        self.sums.resize(job.settings.size.pixels(), Sum::default());
        Ok(Prepared::for_tracer(job, job.settings.size.pixels().div_ceil(TILE_PIXELS) as u32))
    }

    fn launch(&mut self, Launch { tiles, samples }: &Launch) -> Result<Duration, Failure> {
        let subject = self.subject.as_ref().ok_or_else(Failure::unprepared)?;
        let started = Instant::now();
        let [first, end] =
            [tiles.start, tiles.end].map(|tile| self.sums.len().min(tile as usize * TILE_PIXELS));
        let length = tracer::run_length(samples.len());
        let queue = Mutex::new((first..).step_by(length).zip(self.sums[first..end].chunks_mut(length)));
        POOL.broadcast(|_| {
            let runs = std::iter::from_fn(|| queue.lock().next());
            self.instructions.run(Trace { subject, samples: samples.clone(), runs });
        });
        Ok(started.elapsed())
    }

    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        let view = self.subject.as_ref().ok_or_else(Failure::unprepared)?.view;
        let started = Instant::now();
        let mean = |sum: &Sum| sum.light.map(|light| light * View::inverse_samples(samples));
        Ok(POOL.install(|| {
            let mut picture =
                Picture::new(view.size(), self.sums.par_iter().map(mean).map(srgb::to_pixel).collect());
            if detail == Detail::Full {
                picture.floats = self.sums.par_iter().map(mean).collect();
            }
            let rays = self.sums.par_iter().map(|sum| u64::from(sum.rays)).sum();
            Readout { picture, rays, duration: started.elapsed() }
        }))
    }

    fn probe(&mut self, request: &Probe) -> Result<ProbeReport, Failure> {
        Ok(tracer::probe(self.subject.as_ref().ok_or_else(Failure::unprepared)?, request))
    }
}
