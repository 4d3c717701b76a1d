use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Error, LazyCatalog, Outcome, Target, check_output, terminal};
use crate::compare::{Comparison, PixelTrace};
use crate::device::Device;
use crate::document::Opened;
use crate::export::{self, Entry, Results, timing_line, trace_table};
use crate::files;
use crate::lineup::Lane;
use crate::words::{self, milliseconds};

#[derive(clap::Args)]
pub(crate) struct Compare {
    /// Save a comparison sheet: the pictures, heat maps and verdicts
    #[arg(short, long, value_name = "SHEET.png")]
    output: Option<PathBuf>,
    /// Let pixels differ by this many 8-bit levels [default: any differing bit counts]
    #[arg(long, value_name = "LEVELS", value_parser = parse_tolerance)]
    tolerance: Option<f32>,
    /// Follow a pixel's first differing sample bounce by bounce; `worst` picks the pixel
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    trace: Option<Pixel>,
    /// Save a Markdown report for a forum post or a driver bug
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy)]
enum Pixel {
    Worst,
    At([u32; 2]),
}

fn parse_tolerance(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|levels| (0.0..=255.0).contains(levels))
        .ok_or_else(|| "write a number from 0 to 255".into())
}

fn parse_pixel(text: &str) -> Result<Pixel, String> {
    match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
        Some((Ok(x), Ok(y))) => Ok(Pixel::At([x, y])),
        _ if text.eq_ignore_ascii_case("worst") => Ok(Pixel::Worst),
        _ => Err("write a column and a row, such as 120,45, or `worst`".into()),
    }
}

impl Compare {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        self.output.iter().try_for_each(|path| check_output(path, &["png"]))?;
        self.report.iter().try_for_each(|path| check_output(path, &[]))?;
        let catalog = LazyCatalog::default();
        let (opened, named) = self.target.resolve_in(&catalog)?;
        let size = opened.settings.size;
        if let Some(Pixel::At([x, y])) = self.trace
            && size.index_of([x, y]).is_none()
        {
            return Err(Error::Other(format!("--trace: pixel {x},{y} is outside the picture of {size}")));
        }
        let devices = line_up(&opened, named, &catalog)?;
        let lineup = terminal::draw(opened.document.job(opened.settings), &devices);
        let lanes: Vec<&Lane> = lineup.lanes().iter().collect();
        // If the first device failed, the others can still be measured against each other.
        let reference = lanes.iter().position(|lane| lane.status().failure.is_none());
        let mut results =
            Results::gather(&opened.document, lineup.job(), &lanes, reference.unwrap_or(0), self.tolerance)
                .compared();
        results
            .entries
            .iter()
            .for_each(|entry| terminal::tell_output(&entry.device, &opened.document, &entry.status));
        results.trace = self.trace.and_then(|pixel| trace(pixel, &results, &lanes));

        if self.json {
            terminal::print_json(&to_json(&results))
        } else {
            terminal::print(&to_text(&results))
        }?;
        if let Some(path) = &self.output {
            export::save_png(path, &results.sheet())?;
            terminal::tell(&format!("saved {}", path.display()));
        }
        if let Some(path) = &self.report {
            files::write(path, results.report().as_bytes())?;
            terminal::tell(&format!("saved {}", path.display()));
        }
        match reference {
            None => Err(Error::Other("no device drew a picture".into())),
            Some(_) => Ok(if results.all_agree() { Outcome::Fine } else { Outcome::Differs }),
        }
    }
}

/// The devices to compare, the reference first.
fn line_up(opened: &Opened, named: Vec<Device>, catalog: &LazyCatalog) -> Result<Vec<Device>, Error> {
    let is_by_default = named.is_empty();
    let mut devices: Vec<Device> = opened.capture.iter().cloned().chain(named).collect();
    let is_kernel = opened.document.kernel().is_some();
    if is_by_default {
        catalog.tell_problems();
        devices.extend(Some(Device::Cpu).filter(|_| !is_kernel));
        devices.extend(Device::cpus_first(catalog.get()));
    } else if let [only] = devices.as_slice() {
        let partner = if is_kernel {
            Device::cpus_first(catalog.get()).into_iter().find(|device| device != only)
        } else {
            Some(Device::Cpu)
        };
        devices.splice(..0, partner.filter(|partner| partner != only));
    }
    match devices.as_slice() {
        [] => Err(Error::Other("a kernel needs an OpenCL device, and there is none".into())),
        [only] => Err(Error::Other(format!(
            "there is nothing to compare {} with; name a second --device",
            only.label()
        ))),
        _ => Ok(devices),
    }
}

/// Traces on the first device where the pixel differs, or else on the first that was measured.
fn trace(pixel: Pixel, results: &Results, lanes: &[&Lane]) -> Option<(PixelTrace, [String; 2])> {
    let candidates =
        results.entries.iter().zip(lanes).enumerate().filter(|(index, _)| *index != results.reference);
    let candidates = candidates.filter_map(|(_, (entry, lane))| {
        let (pair, comparison) = entry.pair.clone().zip(entry.comparison.as_ref())?;
        let pixel = match pixel {
            Pixel::At(pixel) => pixel,
            Pixel::Worst => comparison.worst_pixel()?,
        };
        Some((!comparison.differs_at(pixel), *lane, pair, pixel))
    });
    let Some((_, lane, pair, pixel)) = candidates.min_by_key(|(is_same, ..)| *is_same) else {
        terminal::tell("note: no pixel differs, so none was traced");
        return None;
    };
    let reference = lanes[results.reference];
    let trace = lane.tracing(reference, pair, pixel)()
        .inspect_err(|failure| terminal::tell(&format!("cannot trace: {failure}")));
    Some((trace.ok()?, [reference.device.label(), lane.device.label()]))
}

fn to_text(results: &Results) -> String {
    let row = |(index, entry): (usize, &Entry)| {
        let worst = entry.comparison.as_ref().and_then(Comparison::worst_pixel);
        let worst = worst.map(|[x, y]| format!(", worst at {x},{y}")).unwrap_or_default();
        [
            entry.device.title(),
            entry.frame().map(|frame| timing_line(frame)).unwrap_or_default(),
            results.outcome(index) + &worst,
        ]
    };
    let rows: Vec<_> = results.entries.iter().enumerate().map(row).collect();
    let trace = results.trace.as_ref().map(|(trace, labels)| {
        format!("\n\nPixel {},{}. {}", trace.pixel[0], trace.pixel[1], trace_table(trace, labels))
    });
    format!(
        "{}\n\n{}{}\n\n{}",
        results.caption(),
        words::columns(&rows),
        trace.unwrap_or_default(),
        results.verdict()
    )
}

fn to_json(results: &Results) -> Value {
    let describe = |entry: &Entry| {
        let comparison = entry.comparison.as_ref();
        let totals = comparison.map(|comparison| &comparison.totals);
        json!({
            "device": entry.device.name(),
            "platform": entry.device.platform(),
            "differing_pixels": totals.map(|totals| totals.differing_pixels),
            "differing_buffers": comparison.map(|comparison| &comparison.tables),
            "tolerated_pixels": totals.map(|totals| totals.tolerated_pixels),
            "max_difference": totals.map(|totals| totals.max_levels),
            "rms_difference": comparison.map(Comparison::rms_levels),
            "max_float_difference": totals.map(|totals| totals.max_float),
            "max_ulps": totals.map(|totals| totals.max_ulps),
            "nan_pixels": totals.map(|totals| totals.not_finite[1].nan),
            "infinite_pixels": totals.map(|totals| totals.not_finite[1].infinite),
            "worst_pixel": comparison.and_then(Comparison::worst_pixel),
            "spp": entry.frame().map(|frame| frame.samples),
            "kernel_ms": entry.frame().map(|frame| milliseconds(frame.timing.kernel)),
            "rays": entry.frame().map(|frame| frame.timing.rays),
            "build_log": entry.status.build.as_ref().map(|build| &build.log),
            "error": entry.status.failure.as_ref().map(|failure| &failure.message),
        })
    };
    json!({
        "identical": results.all_agree(),
        "verdict": results.verdict(),
        "reference": results.reference,
        "results": results.entries.iter().map(describe).collect::<Vec<_>>(),
        "trace": results.trace.as_ref().map(|(trace, labels)| trace_json(trace, labels)),
    })
}

fn trace_json(trace: &PixelTrace, labels: &[String; 2]) -> Value {
    let rows: Vec<Value> = (trace.rows.iter())
        .map(|row| json!({ "bounce": row.bounce, "name": row.name, "values": row.texts(), "differs": row.differs(), "ulps": row.ulps() }))
        .collect();
    json!({
        "pixel": trace.pixel,
        "devices": labels,
        "first_differing_sample": trace.first_differing_sample,
        "reproduced": trace.is_reproduced,
        "first_difference": trace.first_difference().map(|index| &rows[index]),
        "conclusion": trace.conclusion(),
        "path": rows,
    })
}
