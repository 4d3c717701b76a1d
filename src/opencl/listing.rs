//! Asks the loaded driver what it offers.

use ocl::ffi::*;

use super::api::{self, Device};
use super::loader;
use crate::job::{DeviceInfo, DeviceKind, Failure, Limits, Listing, Stage};

enum Format {
    Text,
    Count(&'static str),
    Bytes,
    YesNo,
    Sides,
    FloatFeatures,
}

const FACTS: [(&str, cl_device_info, Format); 20] = [
    ("Device version", CL_DEVICE_VERSION, Format::Text),
    ("OpenCL C version", CL_DEVICE_OPENCL_C_VERSION, Format::Text),
    ("Profile", CL_DEVICE_PROFILE, Format::Text),
    ("Compute units", CL_DEVICE_MAX_COMPUTE_UNITS, Format::Count("")),
    ("Clock", CL_DEVICE_MAX_CLOCK_FREQUENCY, Format::Count(" MHz")),
    ("Address width", CL_DEVICE_ADDRESS_BITS, Format::Count(" bits")),
    ("Largest work-group", CL_DEVICE_MAX_WORK_GROUP_SIZE, Format::Count(" items")),
    ("Longest work-group sides", CL_DEVICE_MAX_WORK_ITEM_SIZES, Format::Sides),
    ("Global memory", CL_DEVICE_GLOBAL_MEM_SIZE, Format::Bytes),
    ("Largest allocation", CL_DEVICE_MAX_MEM_ALLOC_SIZE, Format::Bytes),
    ("Local memory", CL_DEVICE_LOCAL_MEM_SIZE, Format::Bytes),
    ("Constant memory", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Format::Bytes),
    ("Constant arguments", CL_DEVICE_MAX_CONSTANT_ARGS, Format::Count("")),
    ("Argument bytes", CL_DEVICE_MAX_PARAMETER_SIZE, Format::Bytes),
    ("Buffer alignment", CL_DEVICE_MEM_BASE_ADDR_ALIGN, Format::Count(" bits")),
    ("Images", CL_DEVICE_IMAGE_SUPPORT, Format::YesNo),
    ("Widest 2-D image", CL_DEVICE_IMAGE2D_MAX_WIDTH, Format::Count("")),
    ("Tallest 2-D image", CL_DEVICE_IMAGE2D_MAX_HEIGHT, Format::Count("")),
    ("Single precision", CL_DEVICE_SINGLE_FP_CONFIG, Format::FloatFeatures),
    ("Double precision", CL_DEVICE_DOUBLE_FP_CONFIG, Format::FloatFeatures),
];

/// `library` is the one driver that the loader was pointed at, if it was.
pub(crate) fn list(library: Option<&str>) -> Result<Listing, Failure> {
    let platforms = api::platforms()?;
    if let (true, Some(library)) = (platforms.is_empty(), library) {
        // The loader skips a driver that will not load without a word, so ask for the reason.
        let message = match loader::open(library).map(std::mem::forget) {
            Ok(()) => "loads, but offers no platform; is its hardware present?".into(),
            Err(cause) => format!("fails to load: {cause}"),
        };
        return Err(Failure::new(Stage::Driver, message));
    }
    let mut listing = Listing::default();
    for (platform_index, platform) in platforms.into_iter().enumerate() {
        let about_platform = |key| platform.info(key).map(|info| info.text()).unwrap_or_default();
        let platform_name = about_platform(CL_PLATFORM_NAME);
        let devices = platform.devices();
        match &devices {
            Ok(devices) if !devices.is_empty() => {}
            Ok(_) => listing.problems.push(format!("platform \"{platform_name}\" has no devices")),
            Err(failure) => listing.problems.push(format!("platform \"{platform_name}\": {failure}")),
        }
        for (device_index, device) in devices.into_iter().flatten().enumerate() {
            let text = |key| device.info(key).map(|info| info.text()).unwrap_or_default();
            listing.devices.push(DeviceInfo {
                platform_index,
                device_index,
                platform: platform_name.clone(),
                platform_vendor: about_platform(CL_PLATFORM_VENDOR),
                platform_version: about_platform(CL_PLATFORM_VERSION),
                name: text(CL_DEVICE_NAME),
                vendor: text(CL_DEVICE_VENDOR),
                kind: kind(device, &platform_name),
                driver_version: text(CL_DRIVER_VERSION),
                limits: limits(device),
                facts: FACTS
                    .iter()
                    .map(|(name, key, format)| ((*name).into(), fact(device, *key, format)))
                    .collect(),
                extensions: text(CL_DEVICE_EXTENSIONS).split_whitespace().map(str::to_owned).collect(),
            });
        }
    }
    Ok(listing)
}

fn number(device: Device, key: cl_device_info) -> Option<u64> {
    device.info(key).ok()?.number()
}

fn kind(device: Device, platform_name: &str) -> DeviceKind {
    let bits = number(device, CL_DEVICE_TYPE).unwrap_or(0);
    match bits {
        // It claims to be every kind at once.
        _ if platform_name == "Oclgrind" => DeviceKind::Simulator,
        _ if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ if bits & CL_DEVICE_TYPE_ACCELERATOR != 0 => DeviceKind::Accelerator,
        _ => DeviceKind::Cpu,
    }
}

pub(super) fn limits(device: Device) -> Limits {
    let limit = |key| number(device, key).filter(|limit| *limit > 0);
    let sides = device.info(CL_DEVICE_MAX_WORK_ITEM_SIZES).ok().and_then(|info| info.first::<[usize; 3]>());
    Limits {
        compute_units: limit(CL_DEVICE_MAX_COMPUTE_UNITS),
        work_group_items: limit(CL_DEVICE_MAX_WORK_GROUP_SIZE),
        work_group_sides: sides.map(|sides| sides.map(|side| side as u64)),
        allocation_bytes: limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        constant_bytes: limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
        local_bytes: limit(CL_DEVICE_LOCAL_MEM_SIZE),
        image_width: limit(CL_DEVICE_IMAGE2D_MAX_WIDTH),
        image_height: limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT),
        alignment_bytes: limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN).map(|bits| bits.div_ceil(8)),
    }
}

fn fact(device: Device, key: cl_device_info, format: &Format) -> String {
    let described = device.info(key).ok().and_then(|info| match format {
        Format::Text => Some(info.text()),
        Format::Count(unit) => info.number().map(|count| format!("{count}{unit}")),
        Format::Bytes => info.number().map(crate::words::bytes),
        Format::YesNo => info.number().map(|flag| if flag == 0 { "no" } else { "yes" }.into()),
        Format::Sides => info.first().map(|[x, y, z]: [usize; 3]| format!("{x} × {y} × {z}")),
        Format::FloatFeatures => info.number().map(float_features),
    });
    described.unwrap_or_else(|| "not reported".into())
}

fn float_features(bits: u64) -> String {
    let features = [
        (CL_FP_DENORM, "denormals"),
        (CL_FP_INF_NAN, "infinity and NaN"),
        (CL_FP_FMA, "fused multiply-add"),
        (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, "correctly rounded divide and root"),
    ];
    let present: Vec<&str> =
        features.iter().filter(|(bit, _)| bits & bit != 0).map(|(_, name)| *name).collect();
    if bits == 0 { "none".into() } else { present.join(", ") }
}
