//! Results go to standard output; progress and remarks go to standard error.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::Error;
use crate::device::Device;
use crate::document::Document;
use crate::files::printable;
use crate::job::{Job, Stage};
use crate::kernel::{Level, LogEntry, read_log};
use crate::lineup::{Lineup, Status};

/// How often progress is written where it cannot be redrawn in place.
const PLAIN_INTERVAL: Duration = Duration::from_secs(3);

/// A reader that has gone away, as `head` does, is no error.
fn write_result(text: &str) -> Result<(), Error> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Other(format!("cannot print the result: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print(text: &str) -> Result<(), Error> {
    write_result(&printable(text))
}

pub(super) fn print_json(document: &serde_json::Value) -> Result<(), Error> {
    write_result(&format!("{document:#}"))
}

pub(super) fn tell(text: &str) {
    // With standard error gone, there is nowhere left to say so.
    _ = writeln!(io::stderr(), "{}", printable(text.trim_end()));
}

/// Draws `job` on all `devices` at once, showing how far each is.
pub(super) fn draw(job: Job, devices: &[Device]) -> Lineup {
    let all = MultiProgress::new();
    let style = ProgressStyle::with_template("{prefix:>16} {wide_bar} {percent:>3}% {msg:8} {elapsed:>4}");
    let style = style.expect("the template is valid");
    let bar = |device: &Device| {
        ProgressBar::new(1000).with_style(style.clone()).with_prefix(printable(&device.label()))
    };
    let bars: Vec<ProgressBar> = devices.iter().map(|device| all.add(bar(device))).collect();
    let mut last_line = Instant::now();
    let lineup = Lineup::run(job, devices, |lineup| {
        let mut line = Vec::new();
        for (lane, bar) in lineup.lanes().iter().zip(&bars) {
            let status = lane.status();
            bar.set_position((status.progress * 1000.0) as u64);
            bar.set_message(if status.failure.is_some() {
                "failed"
            } else if status.has_begun {
                ""
            } else {
                "building"
            });
            line.push(format!("{} {:.0}%", lane.device.label(), status.progress * 100.0));
        }
        if !io::stderr().is_terminal() && last_line.elapsed() >= PLAIN_INTERVAL {
            tell(&format!("drawing: {}", line.join(", ")));
            last_line = Instant::now();
        }
    });
    bars.iter().for_each(ProgressBar::finish_and_clear);
    lineup
}

/// Passes on what the compiler found, and what the kernel printed.
pub(super) fn tell_output(device: &Device, document: &Document, status: &Status) {
    let build = status.build.as_ref().filter(|_| device.info().is_some());
    let mut entries = build.map(|build| read_log(&build.log, document.program.source())).unwrap_or_default();
    entries.retain(|entry| entry.level != Level::Note || status.failure.is_some());
    let log = entries.iter().map(LogEntry::to_string).collect::<Vec<_>>().join("\n");
    let is_from_running = status
        .failure
        .as_ref()
        .is_some_and(|failure| matches!(failure.stage, Stage::Crash | Stage::Timeout | Stage::Driver));
    let passed =
        status.plan.as_ref().filter(|_| is_from_running).map(ToString::to_string).unwrap_or_default();
    for table in status
        .snapshot()
        .iter()
        .flat_map(|frame| &frame.picture.tables)
        .filter(|table| table.overrun != [0; 2])
    {
        tell(&format!(
            "warning: {}: the kernel wrote outside `{}`; `raydiff check` says more",
            device.label(),
            table.name
        ));
    }
    for (what, text) in
        [("build log", &log), ("was passed", &passed), ("kernel output", &status.output.printed)]
    {
        if !text.trim().is_empty() {
            tell(&format!("{} {what}:\n{text}", device.label()));
        }
    }
}

/// What long work is busy with, until this is dropped.
pub(super) struct Activity {
    spinner: ProgressBar,
    last_line: parking_lot::Mutex<Instant>,
}

impl Activity {
    pub(super) fn start() -> Self {
        let spinner = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(120));
        Self { spinner, last_line: Instant::now().into() }
    }

    pub(super) fn tell(&self, device: &Device, activity: &str) {
        let (text, mut last_line) = (format!("{}: {activity}", device.label()), self.last_line.lock());
        self.spinner.set_message(printable(&text));
        if !io::stderr().is_terminal() && last_line.elapsed() >= PLAIN_INTERVAL {
            tell(&text);
            *last_line = Instant::now();
        }
    }
}
