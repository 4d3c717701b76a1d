//! How the pictures are being looked at. All panes share it.

use std::sync::Arc;

use egui::{Context, Key};
use serde::{Deserialize, Serialize};

use super::background::Cached;
use super::measuring::{Measured, Measurements};
use super::session::Session;
use super::stage::Lens;
use crate::compare::{DifferenceKind, DifferenceView, PixelTrace};
use crate::job::{Failure, Job, Picture};
use crate::lineup::{LaneId, Pair};

pub(super) const FLIP_KEY: Key = Key::F;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum View {
    #[default]
    SideBySide,
    Wipe,
    Difference,
}

pub(super) struct Inspection {
    pub(super) view: View,
    pub(super) difference: DifferenceView,
    /// In 8-bit levels.
    pub(super) tolerance: Option<f32>,
    /// In stops.
    pub(super) exposure: f32,
    /// Where the wipe's edge is, as a fraction of the pane's width.
    pub(super) wipe: f32,
    pub(super) is_flipped: bool,
    pub(super) lens: Lens,
    /// The lane whose heat map is shown, and that the keys search.
    pub(super) picked: Option<LaneId>,
    pub(super) selected: Option<[u32; 2]>,
    /// A finding's pixels, to lay over this job's pictures.
    pub(super) highlight: Option<(Arc<Job>, Arc<Picture>)>,
    /// Of the selected pixel, while it differs.
    pub(super) trace: Option<Traced>,
    tracer: Cached<(Pair, [u32; 2]), Outcome>,
}

type Outcome = Arc<Result<PixelTrace, Failure>>;

#[derive(Clone)]
pub(super) struct Traced {
    pub(super) pixel: [u32; 2],
    pub(super) labels: [String; 2],
    /// `None` while the devices are being asked.
    pub(super) outcome: Option<Outcome>,
}

impl Inspection {
    pub(super) fn new(view: View) -> Self {
        Self {
            view,
            difference: DifferenceView { kind: DifferenceKind::Absolute, gain: 16.0 },
            tolerance: None,
            exposure: 0.0,
            wipe: 0.5,
            is_flipped: false,
            lens: Lens::default(),
            picked: None,
            selected: None,
            highlight: None,
            trace: None,
            tracer: Cached::default(),
        }
    }

    /// Whether the panes should show the frames that were compared, rather than their newest.
    pub(super) fn is_comparing(&self) -> bool {
        self.view != View::SideBySide || self.is_flipped || self.is_on_pixels()
    }

    pub(super) fn is_on_pixels(&self) -> bool {
        self.lens.is_zoomed() || self.selected.is_some()
    }

    pub(super) fn focus<'a>(&self, measurements: &'a Measurements) -> Option<(LaneId, &'a Arc<Measured>)> {
        measurements.in_focus(self.picked)
    }

    pub(super) fn let_go(&mut self) {
        (self.selected, self.highlight, self.lens) = (None, None, Lens::default());
    }

    pub(super) fn update(&mut self, ctx: &Context, session: &Session, measurements: &Measurements) {
        self.is_flipped = !ctx.egui_wants_keyboard_input() && ctx.input(|input| input.key_down(FLIP_KEY));
        self.selected = self.selected.filter(|pixel| session.settings.size.index_of(*pixel).is_some());
        self.trace = self.follow_selection(ctx, session, measurements);
    }

    fn follow_selection(
        &mut self,
        ctx: &Context,
        session: &Session,
        measurements: &Measurements,
    ) -> Option<Traced> {
        let (id, measured) = self.focus(measurements).filter(|_| session.document.kernel().is_none())?;
        let pixel = self.selected.filter(|pixel| measured.comparison.differs_at(*pixel))?;
        let (lane, reference, pair) = (session.lane(id), session.reference(), &measured.pair);
        let work = lane.tracing(reference, pair.clone(), pixel);
        let newest = self.tracer.follow(ctx, (pair.clone(), pixel), |_| Arc::new(work()));
        let fresh = newest.filter(|((traced, at), _)| *at == pixel && traced == pair);
        let labels = [reference, lane].map(|lane| lane.device.label());
        Some(Traced { pixel, labels, outcome: fresh.map(|(_, outcome)| Arc::clone(outcome)) })
    }
}
