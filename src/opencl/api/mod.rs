//! Owned handles and checked calls over `ocl::ffi`.
//!
//! `ocl`'s higher layers panic on error codes they do not know, take a failed build with an empty
//! log for a success, and unwrap in `drop`. Misbehaving drivers are this program's subject, so
//! every status is checked here and reported with its call's name.

mod context;
mod landing;
mod objects;
mod platform;
mod program;
mod signature;

use std::ptr;

use bytemuck::Pod;
use num_traits::FromPrimitive;
use ocl::core::Status;
use ocl::ffi::{c_void, cl_int};

pub(super) use context::{Context, Memory};
pub(super) use landing::Landing;
pub(super) use objects::{Image, Sampler, set_oclgrind_option};
pub(super) use platform::{Device, platforms};
pub(super) use program::{Argument, Kernel, Program};
pub(super) use signature::as_written;

use crate::job::{Failure, Stage};

fn check(call: &str, status: cl_int) -> Result<(), Failure> {
    let name = match Status::from_i32(status) {
        Some(Status::CL_SUCCESS) => return Ok(()),
        Some(known) => format!("{known:?}"),
        None => "an error that OpenCL does not define".into(),
    };
    Err(Failure::new(Stage::Driver, format!("{call} returned {name} ({status})")))
}

/// Makes a call that returns a handle and writes its status through a pointer.
fn create(call: &str, make: impl FnOnce(*mut cl_int) -> *mut c_void) -> Result<*mut c_void, Failure> {
    let mut status = 0;
    let handle = make(&mut status);
    check(call, status)?;
    if handle.is_null() {
        return Err(Failure::new(Stage::Driver, format!("{call} returned success and no object")));
    }
    Ok(handle)
}

/// An object that is released when dropped.
struct Handle {
    raw: *mut c_void,
    release: unsafe extern "system" fn(*mut c_void) -> cl_int,
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this owns one reference to the object, and `release` is the call for its kind.
        if let Err(failure) = check("a release", unsafe { (self.release)(self.raw) }) {
            log::warn!("{failure}");
        }
    }
}

/// The answer of a `clGet…Info` call.
pub(super) struct Info(Vec<u8>);

impl Info {
    /// `get` takes a capacity, a buffer of that capacity, and where to put the answer's size.
    fn query(call: &str, get: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Result<Self, Failure> {
        const MAX_BYTES: usize = 256 << 20;
        let mut size = 0;
        check(call, get(0, ptr::null_mut(), &mut size))?;
        let mut bytes = vec![0u8; size.min(MAX_BYTES)];
        if size > 0 {
            check(call, get(bytes.len(), bytes.as_mut_ptr().cast(), ptr::null_mut()))?;
        }
        Ok(Self(bytes))
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').trim().to_owned()
    }

    /// An integer of whichever width the driver gave.
    pub(super) fn number(&self) -> Option<u64> {
        self.first::<u64>().or_else(|| self.first::<u32>().map(u64::from))
    }

    pub(super) fn first<T: Pod>(&self) -> Option<T> {
        self.0.get(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }
}
