//! What is wrong with the open kernel. Cheap checks follow every build; the Check button runs the rest.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{CollapsingHeader, RichText, Ui};
use parking_lot::Mutex;

use super::build_log::{level_color, show_place};
use crate::app::background::{Cached, Same};
use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::check::{Evidence, Finding, Report, Severity};
use crate::files::printable;
use crate::job::{DeviceKind, Frame, Job, Picture, Size};
use crate::lineup::LaneId;

const HIGHLIGHT: [u8; 4] = [230, 0, 200, 230];

/// How far a lane has come with the job.
type Progress = (LaneId, bool, bool, Option<Same<Frame>>);

#[derive(Default)]
pub(super) struct Findings {
    quick: Cached<(Same<Job>, Vec<Progress>), Arc<Report>>,
    thorough: Option<Investigation>,
}

struct Investigation {
    job: Arc<Job>,
    state: Arc<Mutex<State>>,
    stop: Arc<AtomicBool>,
    thread: Option<std::thread::JoinHandle<()>>,
}

#[derive(Clone)]
enum State {
    Busy(String),
    Done(Arc<Report>),
}

impl Drop for Investigation {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Investigation {
    /// On the panes' devices, and on Oclgrind if it is installed.
    fn start(ctx: &egui::Context, session: &Session) -> Self {
        let state = Arc::new(Mutex::new(State::Busy("Starting…".into())));
        let mut started = Self {
            job: Arc::clone(session.lineup.job()),
            state: Arc::clone(&state),
            stop: Arc::default(),
            thread: None,
        };
        let (job, stop, ctx, catalog) =
            (Arc::clone(&started.job), Arc::clone(&started.stop), ctx.clone(), Arc::clone(&session.catalog));
        let mut devices = catalog.devices.clone();
        devices.retain(|device| {
            device.kind() == Some(DeviceKind::Simulator)
                || session.lanes().iter().any(|lane| lane.device == *device)
        });
        started.thread = Some(std::thread::spawn(move || {
            let set = |now| {
                *state.lock() = now;
                ctx.request_repaint();
            };
            let mut report = Report::investigate(&job, &devices, &stop, &|device, activity| {
                set(State::Busy(format!("{}: {activity}…", device.label())));
            });
            report.add_broken_drivers(&catalog);
            set(State::Done(Arc::new(report)));
        }));
        started
    }
}

impl Findings {
    pub(super) fn is_running(&self) -> bool {
        self.thorough.as_ref().is_some_and(|thorough| {
            thorough.thread.as_ref().is_some_and(|thread| !thread.is_finished())
                && self.full_report().is_none()
        })
    }

    pub(super) fn full_report(&self) -> Option<Arc<Report>> {
        if let State::Done(report) = &*self.thorough.as_ref()?.state.lock() {
            Some(Arc::clone(report))
        } else {
            None
        }
    }

    /// Drops a check of something that is no longer open.
    pub(super) fn forget_outdated(&mut self, shared: &mut Shared<'_>) {
        let job = shared.session.lineup.job();
        self.thorough.take_if(|thorough| {
            !thorough.job.has_same_subject(job) || thorough.job.settings.size != job.settings.size
        });
        shared.inspection.highlight.take_if(|(of, _)| !Arc::ptr_eq(of, job));
    }

    fn quick_report(&mut self, ui: &Ui, session: &Session) -> Option<Arc<Report>> {
        let lanes = session.lanes().into_iter().filter(|lane| lane.device.info().is_some());
        let seen: Vec<_> = lanes.map(|lane| (lane.id, lane.device.clone(), lane.status())).collect();
        let progress = seen.iter().map(|(id, _, status)| {
            (*id, status.has_begun, status.failure.is_some(), status.snapshot().map(Same::of))
        });
        let job = session.lineup.job();
        let newest =
            self.quick.follow(ui.ctx(), (Same::of(job), progress.collect()), move |(Same(job), _)| {
                Arc::new(Report::of(
                    &job,
                    &Vec::from_iter(
                        seen.iter().map(|(_, device, status)| Evidence::of_lane(&job, device, status)),
                    ),
                ))
            });
        newest
            .filter(|((Same(of), _), _)| of.program.source() == job.program.source())
            .map(|(_, report)| Arc::clone(report))
    }

    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared<'_>) {
        let state = self.thorough.as_ref().map(|thorough| thorough.state.lock().clone());
        let report = self.full_report().or_else(|| self.quick_report(ui, shared.session));
        ui.horizontal(|ui| {
            if let Some(State::Busy(activity)) = &state {
                self.thorough.take_if(|_| ui.button("Stop").accessible_name("Stop the check").on_hover_text("End the check").clicked());
                widgets::hint(ui, activity);
                return;
            }
            let tip = "Run the experiments too: poisoned output, guard zones, moved buffers, a second run, and Oclgrind";
            if ui.button("Check").on_hover_text(tip).clicked() {
                self.thorough = Some(Investigation::start(ui.ctx(), shared.session));
            }
            let scope = if state.is_some() { "after the full check" } else { "from the quick checks" };
            let tally = report.as_ref().map_or("Looking…".into(), |report| format!("{} {scope}", report.tally()));
            ui.add(egui::Label::new(tally).wrap());
        });
        let Some(report) = report else { return };
        report
            .findings
            .iter()
            .enumerate()
            .for_each(|(rank, finding)| show_finding(ui, shared, finding, rank == 0));
        for gap in &report.not_run {
            ui.label(RichText::new(printable(gap)).small().color(Palette::of(ui).warning));
        }
    }
}

fn show_finding(ui: &mut Ui, shared: &mut Shared<'_>, finding: &Finding, is_first: bool) {
    let title = RichText::new(format!("{}: {}", finding.severity, finding.code))
        .color(level_color(ui, finding.severity));
    let header = CollapsingHeader::new(title)
        .id_salt(finding.code.to_string())
        .default_open(is_first && finding.severity != Severity::Note)
        .show(ui, |ui| {
            widgets::prose(ui, &finding.message, ui.visuals().text_color());
            finding.place.iter().for_each(|place| show_place(ui, place));
            if !finding.devices.is_empty() {
                widgets::hint(ui, format!("On {}", finding.devices.join(", ")));
            }
            finding.evidence.iter().for_each(|evidence| _ = widgets::hint(ui, evidence));
            widgets::prose(ui, &format!("Fix: {}", finding.fix), Palette::of(ui).good);
            if !finding.pixels.is_empty() {
                let (job, highlight) = (shared.session.lineup.job(), &mut shared.inspection.highlight);
                let text = if highlight.is_some() { "Hide the pixels" } else { "Show the pixels" };
                if ui.button(text).on_hover_text("Mark them in every pane").clicked()
                    && highlight.take().is_none()
                {
                    *highlight = Some((Arc::clone(job), Arc::new(mask(job.settings.size, &finding.pixels))));
                }
            }
        });
    header.header_response.on_hover_text(printable(&finding.message));
}

fn mask(size: Size, marked: &[usize]) -> Picture {
    let mut pixels = vec![[0; 4]; size.pixels()];
    marked.iter().filter(|index| **index < size.pixels()).for_each(|index| pixels[*index] = HIGHLIGHT);
    Picture::new(size, pixels)
}
