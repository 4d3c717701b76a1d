//! Each pane against the reference, kept up to date in the background.

use std::collections::HashMap;
use std::sync::Arc;

use egui::Context;

use super::background::Cached;
use super::session::Session;
use crate::compare::Comparison;
use crate::lineup::{LaneId, Pair};

pub(super) struct Measured {
    pub(super) pair: Pair,
    pub(super) comparison: Comparison,
}

type Gauge = Cached<(Pair, Option<f32>), Arc<Measured>>;

#[derive(Default)]
pub(super) struct Measurements {
    /// By the reference and the measured lane.
    gauges: HashMap<[LaneId; 2], Gauge>,
    /// Those that are of the present job, in the panes' order.
    current: Vec<(LaneId, Arc<Measured>)>,
}

impl Measurements {
    pub(super) fn update(&mut self, ctx: &Context, session: &Session, tolerance: Option<f32>) {
        let reference = session.reference();
        let mut earlier = std::mem::take(&mut self.gauges);
        self.current.clear();
        for lane in session.lanes().into_iter().filter(|lane| lane.id != reference.id) {
            let key = [reference.id, lane.id];
            let gauge = self.gauges.entry(key).or_insert(earlier.remove(&key).unwrap_or_default());
            let Some(pair) = lane.pair_with(reference) else { continue };
            let revision = pair.other.revision;
            let newest = gauge.follow(ctx, (pair, tolerance), |(pair, tolerance)| {
                let comparison = Comparison::of(&pair.reference.picture, &pair.other.picture, tolerance);
                Arc::new(Measured { pair, comparison })
            });
            let fresh = newest.filter(|((pair, _), _)| pair.other.revision == revision);
            self.current.extend(fresh.map(|(_, measured)| (lane.id, Arc::clone(measured))));
        }
    }

    pub(super) fn of(&self, lane: LaneId) -> Option<&Arc<Measured>> {
        self.current.iter().find(|(id, _)| *id == lane).map(|(_, measured)| measured)
    }

    /// The one that the user picked, or else the first that differs, or else the first.
    pub(super) fn in_focus(&self, picked: Option<LaneId>) -> Option<(LaneId, &Arc<Measured>)> {
        let interest =
            |(id, measured): &&(LaneId, Arc<Measured>)| (Some(*id) != picked, measured.comparison.agrees());
        self.current.iter().min_by_key(interest).map(|(id, measured)| (*id, measured))
    }
}
