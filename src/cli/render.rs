use std::path::PathBuf;

use serde_json::json;

use super::{Error, LazyCatalog, Outcome, Target, check_output, terminal};
use crate::device::Device;
use crate::export::{self, timing_line};
use crate::files;
use crate::words::milliseconds;

#[derive(clap::Args)]
pub(crate) struct Render {
    /// Where to save the picture: a .png, or an .exr capture with its floats and settings
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

impl Render {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        check_output(&self.output, &["png", "exr"])?;
        if self.target.devices.len() > 1 {
            return Err(Error::Other("`render` takes one --device; `compare` takes several".into()));
        }
        let catalog = LazyCatalog::default();
        let (opened, named) = self.target.resolve_in(&catalog)?;
        // A capture alone is converted. With a device, it is drawn again there.
        let device = match (named.into_iter().next(), opened.capture) {
            (Some(device), Some(Device::Capture(capture))) => {
                let mismatch = capture.subject_mismatch(&opened.document.job(opened.settings.clone()));
                mismatch.map_or(Ok(device), |why| Err(Error::Other(why)))?
            }
            (Some(device), _) | (None, Some(device)) => device,
            (None, None) => catalog.choose("auto")?,
        };
        if device == Device::Cpu && opened.document.kernel().is_some() {
            return Err(Error::Other(
                "the CPU path cannot run a kernel; it needs an OpenCL device, as `raydiff devices` lists"
                    .into(),
            ));
        }
        let lineup = terminal::draw(opened.document.job(opened.settings), std::slice::from_ref(&device));
        let status = lineup.lanes()[0].status();
        terminal::tell_output(&device, &opened.document, &status);
        let frame = match (&status.failure, status.snapshot()) {
            (None, Some(frame)) => frame,
            (failure, _) => {
                let cause = failure.as_ref().map_or("it drew nothing", |failure| &failure.message);
                return Err(Error::Other(format!("{}: {cause}", device.title())));
            }
        };
        match files::extension_of(&self.output).as_str() {
            "exr" => {
                export::save_capture(
                    &self.output,
                    frame,
                    &device,
                    status.build.as_deref(),
                    &opened.document,
                )?;
            }
            _ => export::save_png(&self.output, &frame.picture)?,
        }
        if self.json {
            let build = status.build.as_deref().cloned().unwrap_or_default();
            terminal::print_json(&json!({
                "device": device.name(),
                "platform": device.platform(),
                "width": frame.picture.size.width,
                "height": frame.picture.size.height,
                "spp": frame.samples,
                "kernel_ms": milliseconds(frame.timing.kernel),
                "read_back_ms": milliseconds(frame.timing.read_back),
                "rays": frame.timing.rays,
                "build_ms": milliseconds(build.duration),
                "build_options": build.options,
                "build_log": build.log,
                "launch": status.plan.as_ref().map(ToString::to_string),
                "output": self.output.to_string_lossy(),
            }))?;
        } else {
            terminal::print(&format!(
                "{}{}: {}\nsaved {}",
                status.plan.as_ref().map(|plan| format!("{plan}\n")).unwrap_or_default(),
                device.title(),
                timing_line(frame),
                self.output.display()
            ))?;
        }
        Ok(Outcome::Fine)
    }
}
