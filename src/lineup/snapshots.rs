use std::sync::Arc;

use crate::job::Frame;

const MAX_BYTES: usize = 192 << 20;
const LEAST_KEPT: usize = 3;

/// Full frames of one job at powers of two, kept so that a slower device has something to meet.
#[derive(Clone, Default)]
pub(super) struct Snapshots(Vec<Arc<Frame>>);

impl Snapshots {
    pub(super) fn add(&mut self, frame: Arc<Frame>) {
        // A count between powers of two is only worth keeping while it is the last.
        self.0.retain(|kept| kept.samples.is_power_of_two() && kept.samples != frame.samples);
        self.0.push(frame);
        while self.0.len() > LEAST_KEPT
            && self.0.iter().map(|kept| kept.picture.byte_count()).sum::<usize>() > MAX_BYTES
        {
            // Odd powers go first, then every other even one: all lanes thin out alike, and evenly.
            let earlier = self.0[..self.0.len() - 1].iter().enumerate();
            let spare = earlier.min_by_key(|(_, kept)| kept.samples.ilog2().trailing_zeros());
            self.0.remove(spare.map_or(0, |(index, _)| index));
        }
    }

    pub(super) fn newest(&self) -> Option<&Arc<Frame>> {
        self.0.last()
    }

    /// The two frames with the most samples that both lanes have.
    pub(super) fn newest_shared<'a>(&'a self, other: &'a Self) -> Option<[&'a Arc<Frame>; 2]> {
        self.0
            .iter()
            .rev()
            .find_map(|ours| Some([ours, other.0.iter().find(|theirs| theirs.samples == ours.samples)?]))
    }
}
