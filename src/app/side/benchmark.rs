//! Times the devices one at a time, while the panes rest.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{Rect, Sense, Ui, vec2};
use parking_lot::Mutex;

use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::app::widgets;
use crate::bench::{self, DeviceResult};
use crate::device::Device;
use crate::files::printable;
use crate::job::{Math, Settings};
use crate::words;

const MOST_SAMPLES: u32 = 8;

#[derive(Default)]
pub(super) struct Benchmark {
    board: Arc<Mutex<Board>>,
    stop: Arc<AtomicBool>,
    caption: String,
    is_exact: bool,
}

#[derive(Default)]
struct Board {
    results: Vec<DeviceResult>,
    /// `None` once it has ended.
    activity: Option<String>,
}

impl Benchmark {
    pub(super) fn is_running(&self) -> bool {
        // The thread lets go of the board however it ends.
        Arc::strong_count(&self.board) > 1 && self.board.lock().activity.is_some()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &Session) {
        let activity = self.board.lock().activity.clone();
        ui.horizontal(|ui| match activity {
            Some(activity) => {
                self.stop.fetch_or(
                    ui.button("Stop").on_hover_text("End the benchmark").clicked(),
                    Ordering::Relaxed,
                );
                widgets::hint(ui, activity);
            }
            None if ui
                .button("Benchmark")
                .on_hover_text("Time each device alone, after a warm-up")
                .clicked() =>
            {
                self.start(ui.ctx(), session);
            }
            None => _ = widgets::hint(ui, &self.caption),
        });
        let board = self.board.lock();
        let fastest = board
            .results
            .iter()
            .flat_map(|result| &result.measured)
            .map(|measured| measured.paths_per_second())
            .fold(0.0, f64::max);
        board.results.iter().for_each(|result| self.bar(ui, result, fastest));
    }

    fn start(&mut self, ctx: &egui::Context, session: &Session) {
        let settings =
            Settings { samples: session.settings.samples.min(MOST_SAMPLES), ..session.settings.clone() };
        *self = Self {
            caption: format!("Medians for {} spp at {}", settings.samples, settings.size),
            is_exact: settings.math == Math::Exact,
            ..Self::default()
        };
        let job = session.document.job(settings);
        let mut devices: Vec<Device> = session.lanes().into_iter().map(|lane| lane.device.clone()).collect();
        devices.retain(|device| {
            device.info().is_some() || (*device == Device::Cpu && bench::runs_on_cpu_path(&job))
        });
        self.board.lock().activity = Some("Starting…".into());
        let (board, stop, ctx) = (Arc::clone(&self.board), Arc::clone(&self.stop), ctx.clone());
        std::thread::spawn(move || {
            let results = bench::run(&job, &devices, bench::Plan::default(), &stop, |progress| {
                let activity = Some(format!("{}: {}", progress.device.label(), progress.activity));
                *board.lock() = Board { results: progress.results.to_vec(), activity };
                ctx.request_repaint();
            });
            *board.lock() = Board { results, activity: None };
            ctx.request_repaint();
        });
    }

    fn bar(&self, ui: &mut Ui, result: &DeviceResult, fastest: f64) {
        let (label, palette) = (printable(&result.device.label()), Palette::of(ui));
        let measured = match &result.measured {
            Ok(measured) => measured,
            Err(failure) => {
                ui.colored_label(palette.bad, printable(&format!("{label} failed: {failure}")));
                return;
            }
        };
        let rate = measured
            .rays_per_second()
            .map(|rate| format!(", {}", words::rays_per_second(rate)))
            .unwrap_or_default();
        let [least, most] = measured.spread().map(words::duration);
        ui.small(format!("{label}: {}{rate}", words::duration(measured.median())))
            .on_hover_text(format!("From {least} to {most} in {} runs", measured.runs()));
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 7.0), Sense::hover());
        let length = (rect.width() * (measured.paths_per_second() / fastest) as f32).max(2.0);
        ui.painter().rect_filled(
            Rect::from_min_size(rect.min, vec2(length, rect.height())),
            2.0,
            palette.accent,
        );
        if let Some(count) = measured.differing_pixels.filter(|count| *count > 0 && self.is_exact) {
            ui.colored_label(
                palette.bad,
                format!("Its picture is wrong in {}", words::counted(count, "pixel")),
            );
        }
    }
}
