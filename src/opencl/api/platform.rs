use std::ptr;

use ocl::core::Status;
use ocl::ffi::{self, c_void, cl_int, cl_uint};

use super::{Info, check};
use crate::job::Failure;
use crate::opencl::loader::loader;

#[derive(Clone, Copy)]
pub(in crate::opencl) struct Platform(pub(super) ffi::cl_platform_id);

#[derive(Clone, Copy)]
pub(in crate::opencl) struct Device(pub(super) ffi::cl_device_id);

/// Every other call needs something from this one, so the loader is known to be there.
pub(in crate::opencl) fn platforms() -> Result<Vec<Platform>, Failure> {
    loader()?;
    // SAFETY: `list` passes a buffer of the capacity that it states.
    let get = |capacity, ids, count| unsafe { ffi::clGetPlatformIDs(capacity, ids, count) };
    Ok(list("clGetPlatformIDs", Status::CL_PLATFORM_NOT_FOUND_KHR, get)?.into_iter().map(Platform).collect())
}

fn list(
    call: &str,
    means_none: Status,
    get: impl Fn(cl_uint, *mut *mut c_void, *mut cl_uint) -> cl_int,
) -> Result<Vec<*mut c_void>, Failure> {
    let mut count = 0;
    let status = get(0, ptr::null_mut(), &mut count);
    if status == means_none as cl_int {
        return Ok(Vec::new());
    }
    check(call, status)?;
    let mut ids = vec![ptr::null_mut(); count.min(1024) as usize];
    if count > 0 {
        check(call, get(ids.len() as cl_uint, ids.as_mut_ptr(), ptr::null_mut()))?;
    }
    Ok(ids)
}

impl Platform {
    pub(in crate::opencl) fn info(self, key: ffi::cl_platform_info) -> Result<Info, Failure> {
        // SAFETY: the id came from the loader, and `query` passes a buffer of the stated capacity.
        Info::query("clGetPlatformInfo", |capacity, value, size| unsafe {
            ffi::clGetPlatformInfo(self.0, key, capacity, value, size)
        })
    }

    pub(in crate::opencl) fn devices(self) -> Result<Vec<Device>, Failure> {
        // SAFETY: as in `info`.
        let get = |capacity, ids, count| unsafe {
            ffi::clGetDeviceIDs(self.0, ffi::CL_DEVICE_TYPE_ALL, capacity, ids, count)
        };
        Ok(list("clGetDeviceIDs", Status::CL_DEVICE_NOT_FOUND, get)?.into_iter().map(Device).collect())
    }
}

impl Device {
    pub(in crate::opencl) fn info(self, key: ffi::cl_device_info) -> Result<Info, Failure> {
        // SAFETY: the id came from the driver, and `query` passes a buffer of the stated capacity.
        Info::query("clGetDeviceInfo", |capacity, value, size| unsafe {
            ffi::clGetDeviceInfo(self.0, key, capacity, value, size)
        })
    }
}
