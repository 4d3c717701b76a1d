//! The live view without a display: all that happens before a frame is handed to the window.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::median;
use super::track::{Halt, PATIENCE, Track};
use crate::compare::Comparison;
use crate::device::Device;
use crate::job::{Job, Picture, Settings};
use crate::lineup::Pace;

const COMPARISONS: usize = 21;
const MOVING_TIME: Duration = Duration::from_secs(2);
const STILL_TIME: Duration = Duration::from_secs(5);
/// As often as a fast mouse reports.
const MOVE_INTERVAL: Duration = Duration::from_millis(1);
const RADIANS_PER_SECOND: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LiveRates {
    /// While the camera moves: frames of the full size, and smaller previews.
    pub(crate) frames_per_second: f64,
    pub(crate) previews_per_second: f64,
    /// From the moment that the camera stops, by the wall clock.
    pub(crate) still_paths_per_second: f64,
    /// Comparing a frame with its copy, and with one of another seed; each with a heat map of full size.
    pub(crate) comparing: [Duration; 2],
}

pub(super) fn measure(
    job: &Job,
    device: &Device,
    stop: &AtomicBool,
    tell: &mut dyn FnMut(&str),
) -> Result<LiveRates, Halt> {
    let with_samples =
        |samples| Job { settings: Settings { samples, ..job.settings.clone() }, ..job.clone() };
    tell("live view, warming up");
    let mut track = Track::new(with_samples(2), Pace::Live, device, stop);
    let picture = Arc::clone(&track.last_frame()?.picture);
    let mut reseeded = with_samples(2);
    reseeded.settings.seed ^= 1;
    track.lineup.set_job(reseeded);
    let comparing = [&Picture::clone(&picture), &*track.last_frame()?.picture]
        .map(|other| time_comparing(&picture, other));
    // Launches start small again whenever more than the camera changes.
    track.lineup.set_job(with_samples(2));
    let settled = track.last_frame()?.revision;
    let endless = with_samples(Settings::MAX_SAMPLES);
    tell("live view, moving camera");
    let [frames_per_second, previews_per_second] = frames_while_moving(&mut track, &endless, settled)?;
    tell("live view, still camera");
    let still_paths_per_second = paths_while_still(&mut track, endless)?;
    Ok(LiveRates { frames_per_second, previews_per_second, still_paths_per_second, comparing })
}

fn time_comparing(reference: &Picture, other: &Picture) -> Duration {
    let mut times = [(); COMPARISONS].map(|()| {
        let started = Instant::now();
        black_box(Comparison::of(reference, other, None).heat_map(reference, reference.size));
        started.elapsed()
    });
    times.sort();
    median(&times)
}

fn frames_while_moving(track: &mut Track<'_>, job: &Job, mut seen_revision: u64) -> Result<[f64; 2], Halt> {
    let (started, mut counts) = (Instant::now(), [0u32; 2]);
    while started.elapsed() < MOVING_TIME {
        let mut moved = job.clone();
        moved
            .settings
            .camera
            .orbit(RADIANS_PER_SECOND * (MOVE_INTERVAL + started.elapsed()).as_secs_f64(), 0.0);
        track.lineup.set_job(moved);
        if let Some(frame) = track.next_status(MOVE_INTERVAL)?.frame
            && frame.revision > seen_revision
        {
            seen_revision = frame.revision;
            counts[usize::from(frame.is_preview)] += 1;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    Ok(counts.map(|count| f64::from(count) / seconds))
}

/// Counts only samples that have been shown.
fn paths_while_still(track: &mut Track<'_>, job: Job) -> Result<f64, Halt> {
    let (started, mut shown_samples) = (Instant::now(), 0);
    track.lineup.set_job(job.clone());
    loop {
        let status = track.next_status(PATIENCE)?;
        let frame = status.frame.as_ref().filter(|frame| !frame.is_preview && *frame.job == job);
        let samples = frame.map_or(0, |frame| frame.samples);
        if status.is_finished || (samples > shown_samples && started.elapsed() >= STILL_TIME) {
            let paths = job.settings.size.pixels() as f64 * f64::from(samples);
            return Ok(paths / started.elapsed().as_secs_f64());
        }
        shown_samples = samples;
    }
}
