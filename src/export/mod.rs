//! Results as files for people: PNG pictures, comparison sheets and Markdown reports.

mod canvas;
mod report;
mod sheet;

use std::path::Path;
use std::sync::Arc;

pub(crate) use report::trace_table;

use crate::capture::{Capture, Record};
use crate::check::Report;
use crate::compare::{Comparison, PixelTrace};
use crate::device::Device;
use crate::document::Document;
use crate::files::{self, SaveError};
use crate::job::{Build, Frame, Job, Mode, Picture, Settings, Timing};
use crate::lineup::{Lane, Pair, Status};
use crate::words;

/// Devices measured against one of them, frozen at one moment.
pub(crate) struct Results {
    pub(crate) document: Document,
    pub(crate) job: Arc<Job>,
    pub(crate) entries: Vec<Entry>,
    /// An index into `entries`.
    pub(crate) reference: usize,
    pub(crate) tolerance: Option<f32>,
    /// Those of the full check, where one has been run.
    pub(crate) findings: Option<Arc<Report>>,
    /// With the labels of its two devices.
    pub(crate) trace: Option<(PixelTrace, [String; 2])>,
}

pub(crate) struct Entry {
    pub(crate) device: Device,
    pub(crate) status: Status,
    pub(crate) pair: Option<Pair>,
    pub(crate) comparison: Option<Comparison>,
}

impl Results {
    /// Quick; `compared` does the slow part.
    pub(crate) fn gather(
        document: &Document,
        job: &Arc<Job>,
        lanes: &[&Lane],
        reference: usize,
        tolerance: Option<f32>,
    ) -> Self {
        let entry = |lane: &&Lane| Entry {
            device: lane.device.clone(),
            status: lane.status(),
            pair: lane.pair_with(lanes[reference]),
            comparison: None,
        };
        let entries = lanes.iter().map(entry).collect();
        Self {
            document: document.clone(),
            job: Arc::clone(job),
            entries,
            reference,
            tolerance,
            findings: None,
            trace: None,
        }
    }

    pub(crate) fn compared(mut self) -> Self {
        for entry in &mut self.entries {
            let compare =
                |pair: &Pair| Comparison::of(&pair.reference.picture, &pair.other.picture, self.tolerance);
            entry.comparison = entry.pair.as_ref().map(compare);
        }
        self
    }

    /// The entries but the reference.
    fn measured(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().enumerate().filter(|(index, _)| *index != self.reference).map(|(_, entry)| entry)
    }

    /// Whether every device drew, and none differs by more than the tolerance.
    pub(crate) fn all_agree(&self) -> bool {
        self.entries.iter().all(|entry| {
            entry.status.failure.is_none() && entry.comparison.as_ref().is_some_and(Comparison::agrees)
        })
    }

    pub(crate) fn verdict(&self) -> String {
        let reference = self.entries[self.reference].device.label();
        let labels = |test: &dyn Fn(&Entry) -> bool| {
            let labels: Vec<String> =
                self.entries.iter().filter(|entry| test(entry)).map(|entry| entry.device.label()).collect();
            Some(labels.join(", ")).filter(|labels| !labels.is_empty())
        };
        let differing =
            labels(&|entry| entry.comparison.as_ref().is_some_and(|comparison| !comparison.agrees()));
        let unmeasured = labels(&|entry| entry.status.failure.is_some() || entry.comparison.is_none());
        let is_tolerated =
            self.measured().flat_map(|entry| &entry.comparison).any(|c| c.totals.tolerated_pixels > 0);
        let complaints = [
            differing.map(|labels| format!("Different from {reference}: {labels}")),
            unmeasured.map(|labels| format!("Not compared: {labels}")),
        ];
        match complaints.into_iter().flatten().collect::<Vec<_>>().join(". ") {
            complaints if !complaints.is_empty() => complaints,
            _ if self.entries.len() == 1 => "Nothing to compare with".into(),
            _ if is_tolerated => format!("Within tolerance of {reference}"),
            _ => format!("Identical to {reference}"),
        }
    }

    /// What was drawn, on one line.
    pub(crate) fn caption(&self) -> String {
        let Settings { size, mode, math, depth, .. } = &self.job.settings;
        if self.document.kernel().is_some() {
            return format!("{}, {size}", self.document.name());
        }
        let depth = if *mode == Mode::Path { format!(", depth {depth}") } else { String::new() };
        format!("{}, {size}, {mode}{depth}, {math} maths", self.document.name())
    }

    /// A device's verdict, or why it has none.
    pub(crate) fn outcome(&self, index: usize) -> String {
        match &self.entries[index] {
            Entry { status: Status { failure: Some(failure), .. }, .. } => format!("failed: {failure}"),
            _ if index == self.reference => "reference".into(),
            Entry { comparison: Some(comparison), .. } => comparison.summary(),
            _ => "not compared: it and the reference have no sample count in common yet".into(),
        }
    }
}

impl Entry {
    /// The frame that was compared, or else the newest.
    pub(crate) fn frame(&self) -> Option<&Arc<Frame>> {
        self.pair.as_ref().map(|pair| &pair.other).or(self.status.frame.as_ref())
    }
}

/// `64 spp`, or for a user's kernel, `launch 64`
pub(crate) fn progress_of(frame: &Frame) -> String {
    match frame.job.program.kernel().is_some() && frame.timing.rays == 0 {
        true => format!("launch {}", frame.samples),
        false => format!("{} spp", frame.samples),
    }
}

/// `64 spp, 12.3 ms, 38.0 Mrays/s`
pub(crate) fn timing_line(frame: &Frame) -> String {
    let timing: &Timing = &frame.timing;
    let kernel = (!timing.kernel.is_zero()).then(|| words::duration(timing.kernel));
    let parts = [Some(progress_of(frame)), kernel, timing.rays_per_second().map(words::rays_per_second)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(crate) fn save_png(path: &Path, picture: &Picture) -> Result<(), SaveError> {
    let encode = || -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.size.width, picture.size.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let rgb: Vec<[u8; 3]> =
            picture.pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    };
    files::write(path, &encode().map_err(|cause| SaveError::new(path, cause))?)
}

pub(crate) fn save_capture(
    path: &Path,
    frame: &Frame,
    device: &Device,
    build: Option<&Build>,
    document: &Document,
) -> Result<(), SaveError> {
    let record = match device {
        Device::Capture(capture) if capture.record.is_some() => capture.record.clone(),
        _ => None,
    };
    let record = record
        .unwrap_or_else(|| Record::new(frame, device.origin(), document.subject(&frame.job), build.cloned()));
    Capture::save(path, &frame.picture, &record)
}
