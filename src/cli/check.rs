use std::sync::atomic::AtomicBool;

use serde_json::{Value, json};

use super::{Error, LazyCatalog, Outcome, Target, terminal};
use crate::check::{Finding, Report};
use crate::device::Device;
use crate::document::Opened;
use crate::job::Size;
use crate::kernel::Sizing;

#[derive(clap::Args)]
pub(crate) struct Check {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

/// Where nothing decides the size, a small one lets Oclgrind watch the whole launch.
fn small_size(opened: &Opened) -> Option<Size> {
    let size = match opened.document.kernel().filter(|_| !opened.has_fixed_size)?.sizing {
        Sizing::Free => Size { width: 96, height: 64 },
        Sizing::Square => Size { width: 64, height: 64 },
        Sizing::Written(_) | Sizing::Given(_) => return None,
    };
    let divides = |size: Size, local: Size| {
        size.width.is_multiple_of(local.width) && size.height.is_multiple_of(local.height)
    };
    opened
        .settings
        .local
        .is_none_or(|local| divides(size, local) && divides(opened.settings.size, local))
        .then_some(size)
}

impl Check {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        let catalog = LazyCatalog::default();
        let (mut opened, named) = self.target.resolve_in(&catalog)?;
        if opened.document.kernel().is_none() {
            return Err(Error::Other("`check` takes a kernel: raydiff check KERNEL.cl".into()));
        }
        if let Some(unfit) = named.iter().find(|device| device.info().is_none()) {
            return Err(Error::Other(format!(
                "{} cannot run a kernel; name OpenCL devices, or none to use all",
                unfit.label()
            )));
        }
        let devices = if named.is_empty() { &catalog.get().devices } else { &named };
        if devices.is_empty() {
            catalog.tell_problems();
            return Err(Error::Other("there is no OpenCL device to check on".into()));
        }
        opened.settings.size = small_size(&opened).unwrap_or(opened.settings.size);
        let job = opened.document.job(opened.settings);
        let spinner = terminal::Activity::start();
        let mut report = Report::investigate(&job, devices, &AtomicBool::new(false), &|device, activity| {
            spinner.tell(device, activity);
        });
        drop(spinner);
        if named.is_empty() {
            report.add_broken_drivers(catalog.get());
        }
        if self.json {
            terminal::print_json(&to_json(&report, devices, job.settings.size))?;
        } else {
            let labels: Vec<String> = devices.iter().map(Device::label).collect();
            terminal::print(&format!(
                "{report}{} in {} at {}, on {}.",
                report.tally(),
                opened.document.name(),
                job.settings.size,
                labels.join(", ")
            ))?;
        }
        Ok(if report.is_clean() { Outcome::Fine } else { Outcome::Differs })
    }
}

fn to_json(report: &Report, devices: &[Device], size: Size) -> Value {
    let name = |label: &String| {
        devices
            .iter()
            .find(|device| device.label() == *label)
            .map_or(label.clone(), |device| device.name().into())
    };
    let describe = |finding: &Finding| {
        json!({
            "code": finding.code,
            "severity": finding.severity.to_string(),
            "message": finding.message,
            "fix": finding.fix,
            "devices": finding.devices.iter().map(name).collect::<Vec<_>>(),
            "labels": finding.devices,
            "file": finding.place.as_ref().map(|place| &place.file),
            "line": finding.place.as_ref().map(|place| place.line),
            "evidence": finding.evidence,
            "pixels": finding.pixels.len(),
            "first_pixel": finding.pixels.iter().min().map(|index| size.pixel_at(*index)),
        })
    };
    json!({
        "findings": report.findings.iter().map(describe).collect::<Vec<_>>(),
        "not_run": report.not_run,
        "devices": devices.iter().map(Device::name).collect::<Vec<_>>(),
        "size": [size.width, size.height],
    })
}
