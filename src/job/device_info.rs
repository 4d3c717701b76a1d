use serde::{Deserialize, Serialize};

/// What one driver offers.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub(crate) devices: Vec<DeviceInfo>,
    /// Platforms that offer no device, and why.
    pub(crate) problems: Vec<String>,
}

/// An OpenCL device as its driver describes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeviceInfo {
    /// Its place among what the driver lists.
    pub(crate) platform_index: usize,
    pub(crate) device_index: usize,
    pub(crate) platform: String,
    pub(crate) platform_vendor: String,
    pub(crate) platform_version: String,
    pub(crate) name: String,
    pub(crate) vendor: String,
    pub(crate) kind: DeviceKind,
    pub(crate) driver_version: String,
    pub(crate) limits: Limits,
    /// Versions and limits in words, for the device sheet.
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) extensions: Vec<String>,
}

/// From the most to the least wanted in a pane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeviceKind {
    Gpu,
    Accelerator,
    #[default]
    Cpu,
    /// Oclgrind: thorough, and a thousand times slower.
    Simulator,
}

/// `None` where the driver would not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub(crate) compute_units: Option<u64>,
    pub(crate) work_group_items: Option<u64>,
    pub(crate) work_group_sides: Option<[u64; 3]>,
    pub(crate) allocation_bytes: Option<u64>,
    pub(crate) constant_bytes: Option<u64>,
    pub(crate) local_bytes: Option<u64>,
    pub(crate) image_width: Option<u64>,
    pub(crate) image_height: Option<u64>,
    /// What a buffer's address is promised to be a multiple of.
    pub(crate) alignment_bytes: Option<u64>,
}
