//! Which lane each pane shows, and which is the reference.

use crate::device::Device;
use crate::lineup::{LaneId, Lineup};

/// A lane runs for as long as a pane shows it or it is the reference.
pub(super) struct Panes {
    shown: Vec<LaneId>,
    reference: LaneId,
}

impl Panes {
    pub(super) const MOST: usize = 4;

    pub(super) fn new(lineup: &mut Lineup, count: usize) -> Self {
        let reference = lineup.add(Device::Cpu);
        Self { shown: vec![reference; count.clamp(1, Self::MOST)], reference }
    }

    pub(super) fn shown(&self) -> &[LaneId] {
        &self.shown
    }

    pub(super) fn reference(&self) -> LaneId {
        self.reference
    }

    pub(super) fn lanes(&self) -> Vec<LaneId> {
        let mut lanes = self.shown.clone();
        lanes.dedup();
        lanes.extend(Some(self.reference).filter(|id| !self.shown.contains(id)));
        lanes
    }

    /// A `pane` one past the last adds one. Two panes on one device draw apart, which shows whether it repeats itself.
    pub(super) fn set(&mut self, lineup: &mut Lineup, pane: usize, device: Device) {
        if pane >= Self::MOST || self.shown.get(pane).is_some_and(|id| runs_on(lineup, *id, &device)) {
            return;
        }
        let is_unseen_reference =
            !self.shown.contains(&self.reference) && runs_on(lineup, self.reference, &device);
        let lane = if is_unseen_reference { self.reference } else { lineup.add(device) };
        match self.shown.get_mut(pane) {
            Some(shown) => *shown = lane,
            None => self.shown.push(lane),
        }
        self.stop_unused(lineup);
    }

    pub(super) fn show_only(&mut self, lineup: &mut Lineup, devices: &[Device]) {
        self.shown.clear();
        devices.iter().enumerate().for_each(|(pane, device)| self.set(lineup, pane, device.clone()));
    }

    pub(super) fn close(&mut self, lineup: &mut Lineup, pane: usize) {
        if self.shown.len() > 1 && pane < self.shown.len() {
            self.shown.remove(pane);
            self.stop_unused(lineup);
        }
    }

    pub(super) fn set_reference(&mut self, lineup: &mut Lineup, device: Device) {
        let running = self.lanes().into_iter().find(|id| runs_on(lineup, *id, &device));
        self.reference = running.unwrap_or_else(|| lineup.add(device));
        self.stop_unused(lineup);
    }

    fn stop_unused(&self, lineup: &mut Lineup) {
        lineup.keep_only(|id| id == self.reference || self.shown.contains(&id));
    }
}

fn runs_on(lineup: &Lineup, id: LaneId, device: &Device) -> bool {
    lineup.lane(id).is_some_and(|lane| lane.device == *device)
}
