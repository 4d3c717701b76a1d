use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::{Error, LazyCatalog, Outcome, Target, terminal};
use crate::bench::{self, DeviceResult, LiveRates, Measurement, Plan};
use crate::cpu;
use crate::device::Device;
use crate::files::printable;
use crate::job::{Failure, Job, Settings};
use crate::words::{self, counted, milliseconds, short};

#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Timed runs, after one to warm up [default: 3 to 25, as fit in 2 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
    /// Also time each OpenCL device with seven work-group shapes
    #[arg(long)]
    sweep: bool,
    /// Also time the live view, without a display: a moving camera, a still one, and comparing frames
    #[arg(long)]
    live: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

impl Bench {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        let catalog = LazyCatalog::default();
        let (opened, mut devices) = self.target.resolve_in(&catalog)?;
        let job = opened.document.job(opened.settings);
        if devices.is_empty() {
            catalog.tell_problems();
            devices.extend(bench::runs_on_cpu_path(&job).then_some(Device::Cpu));
            devices.extend(catalog.get().real_devices().cloned());
        }
        if devices.is_empty() {
            return Err(Error::Other("a kernel needs an OpenCL device, and there is none".into()));
        }
        let results = time(&job, &devices, Plan { runs: self.runs, sweep: self.sweep, live: self.live });
        for build in results.iter().filter_map(|result| result.measured.as_ref().err()?.build.as_ref()) {
            terminal::tell(&build.log);
        }
        if self.json {
            terminal::print_json(&to_json(&results))?;
        } else {
            terminal::print(&to_text(&opened.document.name(), &job, &results))?;
        }
        if results.iter().all(|result| result.measured.is_err()) {
            return Err(Error::Other("no device drew a picture".into()));
        }
        let is_sound = results.iter().all(|result| result.is_sound(job.settings.math));
        Ok(if is_sound { Outcome::Fine } else { Outcome::Differs })
    }
}

fn time(job: &Job, devices: &[Device], plan: Plan) -> Vec<DeviceResult> {
    let spinner = ProgressBar::new_spinner();
    spinner.enable_steady_tick(Duration::from_millis(250));
    let mut announced = 0;
    let results = bench::run(job, devices, plan, &AtomicBool::new(false), |progress| {
        spinner.set_message(printable(&format!("{}: {}", progress.device.label(), progress.activity)));
        if !io::stderr().is_terminal() && announced == progress.results.len() {
            terminal::tell(&format!("timing {}", progress.device.title()));
            announced += 1;
        }
    });
    spinner.finish_and_clear();
    results
}

fn to_text(name: &str, job: &Job, results: &[DeviceResult]) -> String {
    let Settings { depth, mode, math, .. } = &job.settings;
    let mut text = name.to_owned();
    if let Some(measured) = results.iter().find_map(|result| result.measured.as_ref().ok()) {
        text += &format!(", {}, {} spp", measured.size, measured.samples);
    }
    if bench::runs_on_cpu_path(job) {
        text += &format!(", depth {depth}, {mode} mode, {math} maths");
    }
    let heading = ["Device", "Median", "Spread", "Runs", "Mpaths/s", "Mrays/s", "Against the CPU path"];
    let mut rows = vec![heading.map(String::from)];
    let mut live_lines = String::new();
    for result in results {
        rows.push(row(title(&result.device), &result.measured));
        rows.extend(result.sweep.iter().map(|(local, measured)| row(format!("  --local {local}"), measured)));
        if let Some((live, measured)) = result.live.as_ref().zip(result.measured.as_ref().ok()) {
            let line = live
                .as_ref()
                .map_or_else(|failure| format!("  failed: {failure}"), |live| live_text(live, measured));
            live_lines += &format!("\n\nLive view on {}\n{line}", result.device.label());
        }
    }
    format!("{text}\n\n{}{live_lines}", words::columns(&rows))
}

fn title(device: &Device) -> String {
    match device {
        Device::Cpu => format!(
            "{}: {}, {}",
            device.title(),
            counted(cpu::thread_count() as u64, "thread"),
            cpu::instruction_set()
        ),
        _ => device.title(),
    }
}

fn row(title: String, measured: &Result<Measurement, Failure>) -> [String; 7] {
    match measured {
        Ok(measured) => [
            title,
            words::duration(measured.median()),
            measured.spread().map(words::duration).join(" to "),
            measured.runs().to_string(),
            short(measured.paths_per_second() / 1e6),
            measured.rays_per_second().map_or("-".into(), |rate| short(rate / 1e6)),
            match measured.differing_pixels {
                None => "not checked".into(),
                Some(0) => "identical".into(),
                Some(count) => format!("differs in {}", counted(count, "pixel")),
            },
        ],
        Err(failure) => {
            let mut cells = ["-"; 7].map(String::from);
            (cells[0], cells[6]) = (title, format!("failed: {failure}"));
            cells
        }
    }
}

fn live_text(live: &LiveRates, measured: &Measurement) -> String {
    let [frames, previews] = [live.frames_per_second, live.previews_per_second].map(short);
    let rate = short(live.still_paths_per_second / 1e6);
    let share = 100.0 * live.still_paths_per_second / measured.paths_per_second();
    let [alike, unlike] = live.comparing.map(words::duration);
    let rows = [
        ("  Moving camera", format!("{frames} full frames and {previews} previews a second")),
        ("  Still camera", format!("{rate} Mpaths/s, {share:.0}% of the rate above")),
        (
            "  Comparing frames",
            format!("{alike} if identical, {unlike} with another seed, heat map included"),
        ),
    ];
    words::columns(&rows.map(|(name, figures)| [name.into(), figures]))
}

fn to_json(results: &[DeviceResult]) -> Value {
    let describe = |result: &DeviceResult| {
        let names = json!({ "device": result.device.name(), "platform": result.device.platform() });
        let mut entry = with_figures(names, &result.measured);
        entry["sweep"] = (result.sweep.iter())
            .map(|(local, measured)| with_figures(json!({ "local": [local.width, local.height] }), measured))
            .collect();
        entry["live"] = match &result.live {
            None => Value::Null,
            Some(Err(failure)) => json!({ "error": failure.message }),
            Some(Ok(live)) => json!({
                "moving_frames_per_s": live.frames_per_second,
                "moving_previews_per_s": live.previews_per_second,
                "still_mpaths_per_s": live.still_paths_per_second / 1e6,
                "compare_identical_ms": milliseconds(live.comparing[0]),
                "compare_reseeded_ms": milliseconds(live.comparing[1]),
            }),
        };
        entry
    };
    json!({
        "cpu_path": { "threads": cpu::thread_count(), "simd": cpu::instruction_set() },
        "results": results.iter().map(describe).collect::<Value>(),
    })
}

fn with_figures(mut entry: Value, outcome: &Result<Measurement, Failure>) -> Value {
    let measured = outcome.as_ref().ok();
    entry["kernel_ms"] = json!(measured.map(|measured| milliseconds(measured.median())));
    entry["spread_ms"] = json!(measured.map(|measured| measured.spread().map(milliseconds)));
    entry["size"] = json!(measured.map(|measured| [measured.size.width, measured.size.height]));
    entry["spp"] = json!(measured.map(|measured| measured.samples));
    entry["runs"] = json!(measured.map_or(0, Measurement::runs));
    entry["mpaths_per_s"] = json!(measured.map(|measured| measured.paths_per_second() / 1e6));
    entry["mrays_per_s"] = json!(measured.and_then(Measurement::rays_per_second).map(|rate| rate / 1e6));
    entry["differing_pixels"] = json!(measured.and_then(|measured| measured.differing_pixels));
    entry["error"] = json!(outcome.as_ref().err().map(|failure| &failure.message));
    entry
}
