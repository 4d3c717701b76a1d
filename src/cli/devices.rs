use serde_json::json;

use super::{Error, Outcome, terminal};
use crate::device::{Catalog, Device};
use crate::words;

#[derive(clap::Args)]
pub(crate) struct Devices {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        let catalog = Catalog::discover();
        let devices = catalog.devices.iter().chain([&Device::Cpu]);
        if self.json {
            let describe = |device: &Device| {
                json!({
                    "id": device.id(),
                    "platform": device.platform(),
                    "name": device.name(),
                    "vendor": device.info().map(|info| &info.vendor),
                    "platform_vendor": device.info().map(|info| &info.platform_vendor),
                    "kind": device.kind(),
                    "driver_version": device.origin().driver,
                })
            };
            let devices: Vec<_> = devices.map(describe).collect();
            terminal::print_json(&json!({ "devices": devices, "problems": catalog.problems }))?;
        } else {
            let row = |device: &Device| {
                [device.id().into(), device.platform().into(), device.name().into(), device.origin().driver]
            };
            let header = ["ID", "PLATFORM", "DEVICE", "DRIVER"].map(String::from);
            terminal::print(&words::columns(
                &[header].into_iter().chain(devices.map(row)).collect::<Vec<_>>(),
            ))?;
            for problem in &catalog.problems {
                terminal::print(&format!("\nproblem: {}: {}", problem.driver, problem.message))?;
            }
        }
        Ok(Outcome::Fine)
    }
}
