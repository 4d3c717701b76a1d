//! Where OpenCL drivers are, by the loaders' own rules and a few more.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::files;

const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
const NVIDIA: &str = "libnvidia-opencl.so.1";
const OCLGRIND: &str = "liboclgrind-rt-icd.so";
const OCLGRIND_FOLDERS: [&str; 5] =
    ["/usr/lib/oclgrind", "/usr/lib64/oclgrind", "/usr/local/lib", "/usr/lib", "/usr/lib64"];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Driver {
    /// The `.icd` file or the library, for messages.
    pub(super) name: String,
    /// `Ok(None)` leaves the loader to find its own drivers; `Err` is why the `.icd` file is no use.
    pub(super) library: Result<Option<String>, String>,
    /// Only guessed at, so it is no news that it is not installed.
    pub(super) is_guess: bool,
}

impl Driver {
    fn library(library: &str, is_guess: bool) -> Self {
        Self { name: library.into(), library: Ok(Some(library.into())), is_guess }
    }

    fn registered_by(icd: &Path) -> Self {
        let library = files::read_text(icd, 1 << 20).map_err(|error| error.cause).and_then(|text| {
            let line = text.lines().map(str::trim).find(|line| !line.is_empty());
            line.map(|line| Some(line.to_owned())).ok_or_else(|| "names no library".into())
        });
        let name = match &library {
            Ok(Some(library)) => format!("{} ({library})", icd.display()),
            _ => icd.display().to_string(),
        };
        Self { name, library, is_guess: false }
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// How long a driver may take to list its devices.
pub(super) fn start_limit() -> Duration {
    let chosen = variable("RAYDIFF_DRIVER_TIMEOUT").and_then(|seconds| seconds.parse().ok());
    Duration::from_secs_f64(chosen.filter(|seconds| (0.001..=1e6).contains(seconds)).unwrap_or(10.0))
}

pub(super) fn find() -> Vec<Driver> {
    let vendors = variable("OCL_ICD_VENDORS");
    let default_folder = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or(SYSTEM_VENDORS.into()));
    let mut drivers = match &vendors {
        None => registered_in(&default_folder),
        Some(folder) if Path::new(folder).is_dir() => registered_in(Path::new(folder)),
        Some(icd) if icd.ends_with(".icd") => {
            let in_default_folder = Some(default_folder.join(icd)).filter(|path| path.is_file());
            vec![Driver::registered_by(&in_default_folder.unwrap_or(icd.into()))]
        }
        Some(library) => vec![Driver::library(library, false)],
    };
    let named = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let named = env::split_paths(&named).filter(|library| !library.as_os_str().is_empty());
    drivers.extend(named.map(|library| Driver::library(&library.to_string_lossy(), false)));
    if vendors.is_none() {
        if drivers.is_empty() {
            drivers.push(Driver { name: "the OpenCL loader".into(), library: Ok(None), is_guess: false });
        }
        drivers.extend(unregistered());
    }
    let mut distinct: Vec<Driver> = Vec::new();
    for driver in drivers {
        if driver.library.is_err() || distinct.iter().all(|known| known.library != driver.library) {
            distinct.push(driver);
        }
    }
    distinct
}

fn registered_in(folder: &Path) -> Vec<Driver> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut icds: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| files::extension_of(path) == "icd").collect();
    icds.sort();
    icds.iter().map(|icd| Driver::registered_by(icd)).collect()
}

/// Drivers that are often installed without the system's loader being told.
fn unregistered() -> Vec<Driver> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let conda =
        variable("CONDA_PREFIX").map(|prefix| registered_in(&Path::new(&prefix).join("etc/OpenCL/vendors")));
    let oclgrind =
        OCLGRIND_FOLDERS.iter().map(|folder| Path::new(folder).join(OCLGRIND)).find(|path| path.is_file());
    let oclgrind = oclgrind.map_or(OCLGRIND.into(), |path| path.to_string_lossy().into_owned());
    conda
        .into_iter()
        .flatten()
        .chain([NVIDIA, &oclgrind].map(|library| Driver::library(library, true)))
        .collect()
}
