//! From a differing pixel to the first value that differs along one of its paths.

use super::{same_float, ulps};
use crate::job::{Failure, NO_SPHERE, Probe, ProbeReport, Step, View};
use crate::words::{counted, float};

/// Few enough for a short launch on any device.
const SAMPLES_PER_PROBE: u32 = 256;

/// Arrays of two hold the reference's, then the other device's.
#[derive(Clone, Debug)]
pub(crate) struct PixelTrace {
    pub(crate) pixel: [u32; 2],
    pub(crate) samples: u32,
    /// The first sample whose light differs, counted from 0.
    pub(crate) first_differing_sample: Option<u32>,
    /// Whether the traced samples add up to the pixel in the picture.
    pub(crate) is_reproduced: [bool; 2],
    /// The path of that sample, or else of sample 0.
    pub(crate) rows: Vec<TraceRow>,
}

/// One value along the path, in the order that they are computed.
#[derive(Clone, Debug)]
pub(crate) struct TraceRow {
    /// 0 is the camera.
    pub(crate) bounce: usize,
    pub(crate) name: &'static str,
    pub(crate) values: [Value; 2],
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// This device's path has no such value.
    Absent,
    Sphere(u32),
    Numbers(Vec<f32>),
}

impl PixelTrace {
    /// `probe` asks side 0 or 1; `drawn` is the pixel as each drew it with `samples` samples.
    pub(crate) fn follow(
        pixel: [u32; 2],
        samples: u32,
        drawn: [[f32; 3]; 2],
        probe: impl Fn(usize, Probe) -> Result<ProbeReport, Failure>,
    ) -> Result<Self, Failure> {
        let both = |range: std::ops::Range<u32>| -> Result<[ProbeReport; 2], Failure> {
            Ok([
                probe(0, Probe { pixel, samples: range.clone() })?,
                probe(1, Probe { pixel, samples: range })?,
            ])
        };
        let same = |a: &[f32; 3], b: &[f32; 3]| (0..3).all(|channel| same_float(a[channel], b[channel]));
        let mut sums = [[0f32; 3]; 2];
        let mut first_differing_sample = None;
        for start in (0..samples).step_by(SAMPLES_PER_PROBE as usize) {
            let reports = both(start..samples.min(start + SAMPLES_PER_PROBE))?;
            for (sum, report) in sums.iter_mut().zip(&reports) {
                report
                    .values
                    .iter()
                    .for_each(|value| (0..3).for_each(|channel| sum[channel] += value[channel]));
            }
            let differing = reports[0].values.iter().zip(&reports[1].values).position(|(a, b)| !same(a, b));
            first_differing_sample = first_differing_sample.or(differing.map(|offset| start + offset as u32));
        }
        let mean = |side: usize| sums[side].map(|sum| sum * View::inverse_samples(samples));
        let shown = first_differing_sample.unwrap_or(0);
        let rows = rows(both(shown..shown + 1)?.map(|report| report.steps));
        Ok(Self {
            pixel,
            samples,
            first_differing_sample,
            is_reproduced: [0, 1].map(|side| same(&mean(side), &drawn[side])),
            rows,
        })
    }

    /// An index into `rows`.
    pub(crate) fn first_difference(&self) -> Option<usize> {
        self.rows.iter().position(TraceRow::differs)
    }

    /// What was found, in a sentence or two.
    pub(crate) fn conclusion(&self) -> String {
        let row = self.first_difference().map(|index| &self.rows[index]);
        match (self.first_differing_sample, row) {
            (Some(sample), Some(row)) => {
                let gap = row
                    .ulps()
                    .map(|ulps| format!(", by {}", counted(ulps.into(), "ULP")))
                    .unwrap_or_default();
                format!(
                    "Sample {sample} is the first that differs. Its first differing value is the {} at {}{gap}.",
                    row.name,
                    row.place()
                )
            }
            (Some(sample), None) => {
                format!("Sample {sample} is the first that differs, but only in its final value.")
            }
            (None, _) => format!("No sample of this pixel differs, of {}. This is sample 0.", self.samples),
        }
    }

    /// A warning for each device whose tracing build gave another pixel than it drew.
    pub(crate) fn caveats(&self, labels: &[String; 2]) -> Vec<String> {
        let unfaithful = labels.iter().zip(self.is_reproduced).filter(|(_, is_reproduced)| !is_reproduced);
        let caveat = |(label, _)| {
            format!(
                "On {label}, the tracing build does not reproduce this pixel: its compiler treated the code \
                 differently there, so these values may not be the ones behind the picture."
            )
        };
        unfaithful.map(caveat).collect()
    }
}

fn rows(paths: [Vec<Step>; 2]) -> Vec<TraceRow> {
    type Field = (&'static str, fn(&Step) -> Option<Value>);
    fn numbers(present: bool, numbers: &[f32]) -> Option<Value> {
        present.then(|| Value::Numbers(numbers.to_vec()))
    }
    const CAMERA: [Field; 2] =
        [("origin", |s| numbers(true, &s.point)), ("direction", |s| numbers(true, &s.direction))];
    const BOUNCE: [Field; 6] = [
        ("sphere", |s| Some(Value::Sphere(s.sphere))),
        ("distance", |s| numbers(s.sphere != NO_SPHERE, &[s.distance])),
        ("normal", |s| numbers(s.sphere != NO_SPHERE, &s.normal)),
        ("new direction", |s| numbers(s.continues != 0.0, &s.direction)),
        ("throughput", |s| numbers(s.continues != 0.0, &s.throughput)),
        ("radiance", |s| numbers(true, &s.radiance)),
    ];
    let mut rows = Vec::new();
    for bounce in 0..paths[0].len().max(paths[1].len()) {
        for (name, read) in if bounce == 0 { &CAMERA[..] } else { &BOUNCE } {
            let values = paths.each_ref().map(|steps| steps.get(bounce).and_then(read));
            if values.iter().any(Option::is_some) {
                rows.push(TraceRow {
                    bounce,
                    name,
                    values: values.map(|value| value.unwrap_or(Value::Absent)),
                });
            }
        }
    }
    rows
}

impl TraceRow {
    pub(crate) fn differs(&self) -> bool {
        match &self.values {
            [Value::Sphere(a), Value::Sphere(b)] => a != b,
            [Value::Numbers(a), Value::Numbers(b)] => !a.iter().zip(b).all(|(a, b)| same_float(*a, *b)),
            _ => true,
        }
    }

    pub(crate) fn ulps(&self) -> Option<u32> {
        let [Value::Numbers(a), Value::Numbers(b)] = &self.values else { return None };
        a.iter().zip(b).try_fold(0, |most, (a, b)| Some(most.max(ulps(*a, *b)?)))
    }

    pub(crate) fn place(&self) -> String {
        if self.bounce == 0 { "the camera".into() } else { format!("bounce {}", self.bounce) }
    }

    pub(crate) fn texts(&self) -> [String; 2] {
        self.values.each_ref().map(|value| match value {
            Value::Absent => "-".into(),
            Value::Sphere(NO_SPHERE) => "sky".into(),
            Value::Sphere(index) => index.to_string(),
            Value::Numbers(numbers) => numbers.iter().copied().map(float).collect::<Vec<_>>().join(" "),
        })
    }
}
