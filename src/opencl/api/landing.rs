//! Reading pictures through memory that the driver provides, which a GPU can write to directly.

use std::ptr::{null, null_mut};
use std::time::Duration;

use bytemuck::Pod;
use ocl::ffi;
use rayon::prelude::*;

use super::context::timed;
use super::{Context, Handle, Memory, check, create};
use crate::job::Failure;
use crate::scene::pod_bytes;

/// Such memory cannot be swapped out, so larger pictures pass through it in pieces.
const CAPACITY: usize = 8 << 20;

pub(in crate::opencl) struct Landing {
    buffer: Handle,
    queue: ffi::cl_command_queue,
    /// The buffer stays mapped here for as long as it lives.
    mapped: *mut u8,
}

impl Landing {
    pub(in crate::opencl) fn new(context: &Context) -> Result<Self, Failure> {
        let (flags, access) = (ffi::CL_MEM_ALLOC_HOST_PTR, ffi::CL_MAP_READ | ffi::CL_MAP_WRITE);
        // SAFETY: no host memory is passed.
        let raw = create("clCreateBuffer", |status| unsafe {
            ffi::clCreateBuffer(context.raw, flags, CAPACITY, null_mut(), status)
        })?;
        let (buffer, queue) = (Handle { raw, release: ffi::clReleaseMemObject }, context.queue);
        // SAFETY: the call blocks, and maps no more than the buffer has.
        let mapped = create("clEnqueueMapBuffer", |status| unsafe {
            ffi::clEnqueueMapBuffer(
                queue,
                raw,
                ffi::CL_TRUE,
                access,
                0,
                CAPACITY,
                0,
                null(),
                null_mut(),
                status,
            )
        })?;
        Ok(Self { buffer, queue, mapped: mapped.cast() })
    }

    /// Reads a buffer's first `count` items, and adds the device's time for that to `spent`.
    pub(in crate::opencl) fn read<T: Pod + Send>(
        &self,
        source: &Memory,
        count: usize,
        spent: &mut Duration,
    ) -> Result<Vec<T>, Failure> {
        let mut items = Vec::with_capacity(count);
        while items.len() < count {
            let offset = size_of_val(items.as_slice());
            let bytes = (count - items.len()).min(CAPACITY / size_of::<T>()) * size_of::<T>();
            let (source, target) = (source.handle.raw, self.mapped.cast());
            // SAFETY: the read blocks, and the mapping has room for it.
            *spent += timed("clEnqueueReadBuffer", |event| unsafe {
                ffi::clEnqueueReadBuffer(
                    self.queue,
                    source,
                    ffi::CL_TRUE,
                    offset,
                    bytes,
                    target,
                    0,
                    null(),
                    event,
                )
            })?;
            // SAFETY: the driver has just written these bytes, and nothing else has the mapping.
            items.par_extend(pod_bytes::items_of::<T>(unsafe {
                std::slice::from_raw_parts(self.mapped, bytes)
            }));
        }
        Ok(items)
    }
}

impl Drop for Landing {
    fn drop(&mut self) {
        // SAFETY: this is the buffer's one mapping, and nothing borrows it any more.
        let status = unsafe {
            ffi::clEnqueueUnmapMemObject(
                self.queue,
                self.buffer.raw,
                self.mapped.cast(),
                0,
                null(),
                null_mut(),
            )
        };
        if let Err(failure) = check("clEnqueueUnmapMemObject", status) {
            log::warn!("{failure}");
        }
    }
}
