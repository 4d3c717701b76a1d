//! Every device there is, and choosing among them.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;

use serde::Serialize;

use super::drivers::{self, Driver};
use super::worker::{Leash, Worker};
use super::{Device, OpenClDevice};
use crate::capture::Capture;
use crate::files::{self, InputError};
use crate::job::{DeviceInfo, DeviceKind, Failure, Listing, Request, Stage};

#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    /// The OpenCL devices, in the order of their ids.
    pub(crate) devices: Vec<Device>,
    pub(crate) problems: Vec<Problem>,
    /// Whether every driver has answered or been given up on.
    pub(crate) is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Problem {
    pub(crate) driver: String,
    pub(crate) message: String,
    #[serde(skip)]
    pub(crate) stage: Stage,
}

impl Catalog {
    pub(crate) fn discover() -> Self {
        Self::discover_reporting(|_| {})
    }

    /// Asks all drivers at once, each in its own worker, and reports the catalog as it grows.
    pub(crate) fn discover_reporting(mut report: impl FnMut(&Self)) -> Self {
        let drivers = drivers::find();
        let mut answers: Vec<Option<Result<Listing, Failure>>> = drivers.iter().map(|_| None).collect();
        let (sender, arrivals) = mpsc::channel();
        for (index, driver) in drivers.iter().cloned().enumerate() {
            let sender = sender.clone();
            thread::spawn(move || sender.send((index, list(&driver))));
        }
        drop(sender);
        for (index, answer) in arrivals {
            answers[index] = Some(answer);
            report(&Self::from_answers(&drivers, &answers));
        }
        Self::from_answers(&drivers, &answers)
    }

    fn from_answers(drivers: &[Driver], answers: &[Option<Result<Listing, Failure>>]) -> Self {
        let mut catalog = Self { is_complete: answers.iter().all(Option::is_some), ..Self::default() };
        let mut platforms: Vec<&[DeviceInfo]> = Vec::new();
        for (driver, answer) in drivers.iter().zip(answers) {
            match answer {
                None => {}
                Some(Err(failure)) if failure.stage == Stage::Loader => {
                    catalog.add_problem("OpenCL loader", &failure.message, failure.stage);
                }
                Some(Err(failure)) if driver.is_guess && is_absent(driver, failure) => {}
                Some(Err(failure)) => catalog.add_problem(&driver.name, &failure.message, failure.stage),
                Some(Ok(listing)) => {
                    listing
                        .problems
                        .iter()
                        .for_each(|message| catalog.add_problem(&driver.name, message, Stage::Driver));
                    for platform in listing.devices.chunk_by(|a, b| a.platform_index == b.platform_index) {
                        if !platforms.iter().any(|known| is_same_platform(known, platform)) {
                            catalog.add_platform(platforms.len(), driver, platform);
                            platforms.push(platform);
                        }
                    }
                }
            }
        }
        if catalog.is_complete && catalog.devices.is_empty() && catalog.problems.is_empty() {
            let message =
                "no OpenCL driver was found. Install your GPU's driver, or for the CPU, pocl-opencl-icd.";
            catalog.add_problem("OpenCL", message, Stage::Loader);
        }
        catalog
    }

    fn add_platform(&mut self, number: usize, driver: &Driver, devices: &[DeviceInfo]) {
        self.devices.extend(devices.iter().map(|info| {
            let (id, library) =
                (format!("{number}:{}", info.device_index), driver.library.clone().ok().flatten());
            Device::OpenCl(Arc::new(OpenClDevice { id, library, info: info.clone() }))
        }));
    }

    fn add_problem(&mut self, driver: &str, message: &str, stage: Stage) {
        let problem = Problem { driver: driver.into(), message: message.into(), stage };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// The devices fit for drawing whole pictures, which leaves out Oclgrind.
    pub(crate) fn real_devices(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(|device| device.kind() != Some(DeviceKind::Simulator))
    }

    /// The real devices, best first, with every platform's best before any platform's second.
    pub(crate) fn ranked(&self) -> Vec<Device> {
        let mut devices: Vec<Device> = self.real_devices().cloned().collect();
        devices.sort_by_key(rank);
        let mut vendors = Vec::new();
        let (firsts, rest): (Vec<Device>, Vec<Device>) = devices.into_iter().partition(|device| {
            let vendor = device.info().map(|info| info.platform_vendor.clone());
            let is_first = !vendors.contains(&vendor);
            vendors.push(vendor);
            is_first
        });
        [firsts, rest].concat()
    }

    /// Whether `choose` can answer without any driver having been asked.
    pub(crate) fn needs_no_driver(wanted: &str) -> bool {
        wanted.trim().eq_ignore_ascii_case("cpu") || files::extension_of(Path::new(wanted)) == "exr"
    }

    /// The device that a `--device` value means.
    pub(crate) fn choose(&self, wanted: &str) -> Result<Device, InputError> {
        if files::extension_of(Path::new(wanted)) == "exr" {
            return Capture::load(Path::new(wanted)).map(|capture| Device::Capture(Arc::new(capture)));
        }
        let part = wanted.trim().to_lowercase();
        let best = |test: &dyn Fn(&DeviceInfo) -> bool| {
            self.devices
                .iter()
                .filter(|device| device.info().is_some_and(test))
                .min_by_key(|device| rank(device))
        };
        let has_part = |text: &str| !part.is_empty() && text.to_lowercase().contains(&part);
        let found = match part.as_str() {
            "cpu" | "cpu path" => return Ok(Device::Cpu),
            "auto" => return Ok(self.ranked().into_iter().next().unwrap_or(Device::Cpu)),
            _ => (self.devices.iter().find(|device| device.id() == part))
                .or_else(|| best(&|info| has_part(&info.platform) || has_part(&info.platform_vendor)))
                .or_else(|| best(&|info| has_part(&info.name))),
        };
        found
            .cloned()
            .ok_or_else(|| InputError::new(format!("no device matches `{wanted}`. {}", self.choices())))
    }

    fn choices(&self) -> String {
        let devices = self
            .devices
            .iter()
            .map(|device| format!("\n  {}  {}: {}", device.id(), device.platform(), device.name()));
        let problems =
            self.problems.iter().map(|problem| format!("\n{}: {}", problem.driver, problem.message));
        format!("The choices are:\n  cpu  the CPU path{}", devices.chain(problems).collect::<String>())
    }
}

/// Lower is better. A maker's own driver usually beats a portable one on the same hardware.
fn rank(device: &Device) -> impl Ord + use<> {
    device.info().map(|info| {
        let is_portable = info.platform_vendor.to_lowercase().contains("pocl");
        let is_integrated = info.kind == DeviceKind::Gpu && info.platform.starts_with("Intel");
        (info.kind, is_portable, is_integrated, std::cmp::Reverse(info.limits.compute_units))
    })
}

fn list(driver: &Driver) -> Result<Listing, Failure> {
    let library = driver.library.clone().map_err(|cause| Failure::new(Stage::Driver, cause))?;
    let mut worker = Worker::start(library.as_deref(), &Leash::new(|| {}))?;
    worker.ask(&Request::List { library }, drivers::start_limit(), "listing its devices (clGetPlatformIDs)")
}

/// Whether the library itself is missing, rather than something that it needs.
fn is_absent(driver: &Driver, failure: &Failure) -> bool {
    failure.message.starts_with(&format!("fails to load: {}:", driver.name))
}

/// One driver is often reached by two names, such as an `.icd` file and `OCL_ICD_FILENAMES`.
fn is_same_platform(first: &[DeviceInfo], second: &[DeviceInfo]) -> bool {
    let identity = |info: &DeviceInfo| {
        [&info.platform, &info.platform_version, &info.name, &info.driver_version].map(String::clone)
    };
    first.iter().map(identity).eq(second.iter().map(identity))
}
