//! Sizes launches to a device's speed.

use std::ops::Range;
use std::time::Duration;

use crate::job::Launch;

/// Short enough for a GPU that also drives the display, and for a camera move to be taken up soon.
const TARGET: Duration = Duration::from_millis(25);
/// In paths. Even Oclgrind manages this in a moment.
const FIRST_BUDGET: f64 = 256.0;
const MOST_GROWTH: f64 = 4.0;

pub(super) struct Pacer {
    /// How many paths fit in `TARGET`.
    budget: f64,
}

impl Default for Pacer {
    fn default() -> Self {
        Self { budget: FIRST_BUDGET }
    }
}

impl Pacer {
    /// Several samples of the whole picture where they fit, else one sample of the next tiles.
    pub(super) fn plan(&self, pixels: usize, tiles: Range<u32>, samples: Range<u32>) -> Launch {
        let passes = self.budget / pixels as f64;
        let sample_count = if tiles.start == 0 { (passes as u32).clamp(1, samples.len() as u32) } else { 1 };
        let tile_count = (passes * f64::from(tiles.end)) as u32;
        // A sliver left over would waste a launch.
        let end = tiles.start.saturating_add(tile_count.max(1));
        let end = if end.saturating_add(tile_count / 4) >= tiles.end { tiles.end } else { end };
        Launch { tiles: tiles.start..end, samples: samples.start..samples.start + sample_count }
    }

    pub(super) fn learn(&mut self, paths: f64, took: Duration) {
        let fitting = paths * TARGET.div_duration_f64(took).min(MOST_GROWTH);
        // A launch cut short by the end of the work says little, as its time is mostly overhead.
        self.budget = if took < TARGET { self.budget.max(fitting) } else { fitting.max(1.0) };
    }

    pub(super) fn time_for(&self, pixels: usize) -> Duration {
        TARGET.mul_f64(pixels as f64 / self.budget)
    }

    /// By how much to divide a picture's sides for it to appear at once.
    pub(super) fn preview_shrink(&self, pixels: usize) -> u32 {
        match pixels as f64 / self.budget {
            launches if launches <= 2.0 => 1,
            launches => launches.sqrt().ceil() as u32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_settle_near_the_target_on_any_device() {
        let (pixels, tiles) = (1 << 20, 1 << 14);
        for paths_per_second in [3e3, 2e6, 4e9] {
            let mut pacer = Pacer::default();
            let mut took = Duration::ZERO;
            for _ in 0..20 {
                let launch = pacer.plan(pixels, 0..tiles, 0..100_000);
                let paths = (launch.tiles.len() * 64 * launch.samples.len()) as f64;
                took = Duration::from_secs_f64(1e-4 + paths / paths_per_second);
                assert!(took < TARGET * 4, "{paths_per_second}: {took:?}");
                pacer.learn(paths, took);
            }
            assert!(took > TARGET / 2, "{paths_per_second}: {took:?}");
        }
    }
}
