//! Finds drivers; starts, watches and talks to the workers that run them.

mod catalog;
mod drivers;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
#[expect(unsafe_code)]
mod os;
mod output;
mod remote;
mod serve;
mod worker;

use std::sync::Arc;

pub(crate) use catalog::Catalog;
pub(crate) use serve::{WORKER_ARGUMENT, serve};
pub(crate) use worker::Leash;

use crate::capture::{Capture, Origin};
use crate::cpu::{self, CpuRenderer};
use crate::files;
use crate::job::{DeviceInfo, DeviceKind, Failure, Renderer};
use crate::words::counted;
use remote::RemoteRenderer;

/// Anything that can fill a pane.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Device {
    Cpu,
    OpenCl(Arc<OpenClDevice>),
    Capture(Arc<Capture>),
}

#[derive(Clone, Debug)]
pub(crate) struct OpenClDevice {
    /// `P:D`, counted across all drivers.
    id: String,
    /// `None` where the loader is left to find its own drivers.
    library: Option<String>,
    pub(crate) info: DeviceInfo,
}

/// Ids are left out: they shift while a slow driver is still being listed.
impl PartialEq for OpenClDevice {
    fn eq(&self, other: &Self) -> bool {
        self.library == other.library && self.info == other.info
    }
}

impl Device {
    pub(crate) const CPU_NAME: &str = "CPU path";

    /// What `--device` takes to choose this one.
    pub(crate) fn id(&self) -> &str {
        match self {
            Self::Cpu => "cpu",
            Self::OpenCl(device) => &device.id,
            Self::Capture(capture) => &capture.address,
        }
    }

    /// The like of `id` that also works on another machine, where the well-known vendors allow it.
    pub(crate) fn portable_id(&self) -> String {
        let label = self.label().to_lowercase();
        if ["nvidia", "amd", "intel", "pocl", "oclgrind"].contains(&label.as_str()) {
            label
        } else {
            self.id().into()
        }
    }

    pub(crate) fn info(&self) -> Option<&DeviceInfo> {
        match self {
            Self::OpenCl(device) => Some(&device.info),
            Self::Cpu | Self::Capture(_) => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<DeviceKind> {
        self.info().map(|info| info.kind)
    }

    /// As the driver gives it.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Cpu => Self::CPU_NAME,
            Self::OpenCl(device) => &device.info.name,
            Self::Capture(capture) => {
                capture.record.as_ref().map_or(&capture.address, |record| &record.origin.name)
            }
        }
    }

    pub(crate) fn platform(&self) -> &str {
        match self {
            Self::Cpu => "raydiff",
            Self::OpenCl(device) => &device.info.platform,
            Self::Capture(_) => "Recording",
        }
    }

    /// A word or two, such as `NVIDIA` or `PoCL`.
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Cpu => Self::CPU_NAME.into(),
            Self::OpenCl(device) => match device.info.device_index {
                0 => short_platform(&device.info.platform),
                index => format!("{} {}", short_platform(&device.info.platform), index + 1),
            },
            Self::Capture(capture) => match &capture.record {
                Some(record) if record.origin.name == Self::CPU_NAME => "CPU path recording".into(),
                Some(record) => format!("{} recording", short_platform(&record.origin.platform)),
                None => files::name_of(capture.address.as_ref()),
            },
        }
    }

    /// The label, and the name where that adds something.
    pub(crate) fn title(&self) -> String {
        match (self.label(), self.name()) {
            (label, name) if name.starts_with(&label) => name.to_owned(),
            (label, name) if label.starts_with(name) => label,
            (label, name) => format!("{label}: {name}"),
        }
    }

    pub(crate) fn origin(&self) -> Origin {
        let plain =
            Origin { name: self.name().into(), platform: self.platform().into(), ..Origin::default() };
        match self {
            Self::Cpu => {
                let threads = counted(cpu::thread_count() as u64, "thread");
                Origin { driver: format!("raydiff {}, {threads}", env!("CARGO_PKG_VERSION")), ..plain }
            }
            Self::OpenCl(device) => {
                let DeviceInfo { driver_version, platform_version, vendor, facts, extensions, .. } =
                    device.info.clone();
                let about = [("Vendor".into(), vendor), ("Platform version".into(), platform_version)];
                Origin {
                    driver: driver_version,
                    facts: about.into_iter().chain(facts).collect(),
                    extensions,
                    ..plain
                }
            }
            Self::Capture(capture) => capture.record.as_ref().map_or(plain, |record| record.origin.clone()),
        }
    }

    /// The real devices, in the order in which they suit as a kernel's reference.
    pub(crate) fn cpus_first(catalog: &Catalog) -> Vec<Self> {
        let mut devices: Vec<Self> = catalog.real_devices().cloned().collect();
        devices.sort_by_key(|device| device.kind() != Some(DeviceKind::Cpu));
        devices
    }

    /// Starts a renderer, which for OpenCL means a worker that `leash` can end.
    pub(crate) fn open(&self, leash: &Leash) -> Result<Box<dyn Renderer>, Failure> {
        match self {
            Self::Cpu => Ok(Box::new(CpuRenderer::default())),
            Self::OpenCl(device) => Ok(Box::new(RemoteRenderer::start(device, leash)?)),
            Self::Capture(_) => Err(Failure::refused("a recording cannot draw anything new")),
        }
    }
}

fn short_platform(name: &str) -> String {
    match name {
        "Portable Computing Language" => "PoCL".into(),
        _ if name.starts_with("Intel") && name.contains("Graphics") => "Intel GPU".into(),
        _ if name.starts_with("Intel") && name.contains("FPGA") => "Intel FPGA".into(),
        _ => name.split([' ', '(']).find(|word| !word.is_empty()).unwrap_or("OpenCL").into(),
    }
}
