//! Whole pixels: what the kernels in `shaders/tracer.cl` do.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::lanes::{Floats, MOST_LANES, Vector, counting, lanes_before};
use super::node::{Node, build_bvh};
use super::path::Path;
use super::random::Random;
use super::simd::Work;
use super::turns::CAPACITY;
use super::wave::Wave;
use crate::job::{Job, Probe, ProbeReport, View};
use crate::scene::{Bvh, World};

/// A job, ready to trace.
pub(super) struct Subject {
    pub(super) view: View,
    pub(super) world: Arc<World>,
    pub(super) bvh: Bvh<Node>,
}

impl Subject {
    /// Keeps the `earlier` one's BVH if it can.
    pub(super) fn of(job: &Job, earlier: Option<Self>) -> Self {
        let kept = earlier.filter(|earlier| earlier.world == job.world);
        let bvh = kept.map_or_else(|| build_bvh(&job.world), |earlier| earlier.bvh);
        Self { view: View::of(job), world: Arc::clone(&job.world), bvh }
    }
}

/// A pixel's light and rays so far.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sum {
    pub(super) light: [f32; 3],
    pub(super) rays: u32,
}

/// How many pixels it takes to fill a wave with this many samples of each.
pub(super) fn run_length(samples: usize) -> usize {
    (CAPACITY / samples.max(1).next_power_of_two()).max(MOST_LANES)
}

/// Adds `samples`, in order, to runs of at most `run_length` pixels.
pub(super) struct Trace<'a, Runs> {
    pub(super) subject: &'a Subject,
    pub(super) samples: Range<u32>,
    /// Each run's first pixel, and its sums.
    pub(super) runs: Runs,
}

impl<'a, Runs: Iterator<Item = (usize, &'a mut [Sum])>> Work for Trace<'_, Runs> {
    #[inline(always)]
    fn run<F: Floats>(self, token: F::Token) {
        let mut wave = Wave::<F>::new(token, self.subject);
        let samples_per_wave = CAPACITY / run_length(self.samples.len());
        for (first_pixel, sums) in self.runs {
            if self.samples.start == 0 {
                sums.fill(Sum::default());
            }
            for first_sample in self.samples.clone().step_by(samples_per_wave) {
                let samples = first_sample..self.samples.end.min(first_sample + samples_per_wave as u32);
                let pixels = first_pixel..first_pixel + sums.len();
                start_paths(token, &self.subject.view, pixels, samples.clone(), &mut wave.paths);
                wave.run();
                for values in wave.values.chunks(sums.len()).take(samples.len()) {
                    for (sum, value) in sums.iter_mut().zip(values) {
                        sum.light.iter_mut().zip(value.light).for_each(|(sum, value)| *sum += value);
                        sum.rays += value.rays;
                    }
                }
            }
        }
    }
}

/// The paths' slots run through the pixels of one sample, then through those of the next.
#[inline(always)]
fn start_paths<F: Floats>(
    token: F::Token,
    view: &View,
    pixels: Range<usize>,
    samples: Range<u32>,
    paths: &mut Vec<Path<F>>,
) {
    paths.clear();
    for first in pixels.clone().step_by(F::LANES) {
        let numbers: F::Words = counting(token, first);
        let is_used = lanes_before::<F::Words>(token, first, pixels.end);
        let x = F::from_whole(F::Words::from_fn(token, |lane| (first + lane) as u32 % view.width));
        let y = F::from_whole(F::Words::from_fn(token, |lane| (first + lane) as u32 / view.width));
        for (row, sample) in samples.clone().enumerate() {
            let slots = counting(token, row * pixels.len() + first - pixels.start);
            paths.push(Path::start(view, [x, y], Random::stream(view.seed, numbers, sample), slots, is_used));
        }
    }
}

pub(super) fn probe(subject: &Subject, Probe { pixel: [x, y], samples }: &Probe) -> ProbeReport {
    let pixel = *y as usize * subject.view.width as usize + *x as usize;
    let (mut wave, mut report) = (Wave::<f32>::new((), subject), ProbeReport::default());
    for sample in samples.clone() {
        start_paths((), &subject.view, pixel..pixel + 1, sample..sample + 1, &mut wave.paths);
        for segment in 1.. {
            if sample == samples.start {
                report.steps.push(wave.paths[0].step());
            }
            if !wave.paths[0].is_alive {
                break;
            }
            wave.find_hits();
            if wave.paths[0].is_alive {
                wave.bounce(segment);
            }
        }
        report.values.push(wave.paths[0].value());
    }
    report
}
