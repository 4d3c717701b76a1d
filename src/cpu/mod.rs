//! The CPU path: the tracer in Rust, on all cores. It shares no code with the shaders, and is exact
//! whatever the job's maths, which makes it the witness that devices are measured against.
//!
//! Everything under `tracer::trace` is `#[inline(always)]`, so that it is compiled once more with
//! the processor's fused multiply-add.

mod camera;
mod intersect;
mod light;
mod material;
mod math;
mod path;
mod random;
mod tracer;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::job::{
    Detail, Failure, Job, Launch, Picture, Prepared, Probe, ProbeReport, Readout, Renderer, View,
};
use crate::scene::{World, srgb};
use tracer::Sum;

const TILE_PIXELS: usize = 64;

/// Apart from the global pool, so that comparing frames never queues behind tracing them.
static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("cpu path {index}"));
    builder.build().expect("the system can start threads")
});

pub(crate) fn thread_count() -> usize {
    POOL.current_num_threads()
}

#[derive(Default)]
pub(crate) struct CpuRenderer {
    subject: Option<(View, Arc<World>)>,
    sums: Vec<Sum>,
}

impl Renderer for CpuRenderer {
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure> {
        self.subject = Some((View::of(job), Arc::clone(&job.world)));
        self.sums.resize(job.settings.size.pixels(), Sum::default());
        Ok(Prepared::for_tracer(job, job.settings.size.pixels().div_ceil(TILE_PIXELS) as u32))
    }

    fn launch(&mut self, launch: &Launch) -> Result<Duration, Failure> {
        let (view, world) = self.subject.as_ref().ok_or_else(Failure::unprepared)?;
        let started = Instant::now();
        POOL.install(|| {
            let tiles = self.sums.par_chunks_mut(TILE_PIXELS).enumerate();
            let chosen = tiles.skip(launch.tiles.start as usize).take(launch.tiles.len());
            chosen.with_max_len(4).for_each(|(tile, sums)| {
                tracer::trace(view, world, (tile * TILE_PIXELS) as u32, sums, launch.samples.clone());
            });
        });
        Ok(started.elapsed())
    }

    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        let (view, _) = self.subject.as_ref().ok_or_else(Failure::unprepared)?;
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
        let (view, world) = self.subject.as_ref().ok_or_else(Failure::unprepared)?;
        Ok(tracer::probe(view, world, request))
    }
}
