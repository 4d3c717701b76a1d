use std::ptr::{null, null_mut};
use std::time::Duration;

use bytemuck::Pod;
use ocl::ffi::{self, cl_event, cl_int};

use super::platform::{Device, Platform};
use super::{Handle, Info, Kernel, check, create};
use crate::job::{Failure, Limits};

/// One device's context and profiling queue. They last as long as the worker, and are never released.
pub(in crate::opencl) struct Context {
    pub(super) raw: ffi::cl_context,
    pub(super) queue: ffi::cl_command_queue,
    pub(super) device: Device,
    pub(in crate::opencl) limits: Limits,
}

/// A buffer or an image.
pub(in crate::opencl) struct Memory {
    pub(super) handle: Handle,
    pub(in crate::opencl) bytes: usize,
}

impl Context {
    pub(in crate::opencl) fn new(
        platform: Platform,
        device: Device,
        limits: Limits,
    ) -> Result<Self, Failure> {
        let properties = [ffi::CL_CONTEXT_PLATFORM as isize, platform.0 as isize, 0];
        // SAFETY: the properties end in 0, and one device is passed as one is stated.
        let raw = create("clCreateContext", |status| unsafe {
            ffi::clCreateContext(properties.as_ptr(), 1, &device.0, None, null_mut(), status)
        })?;
        // SAFETY: the context was just made for this device.
        let queue = create("clCreateCommandQueue", |status| unsafe {
            ffi::clCreateCommandQueue(raw, device.0, ffi::CL_QUEUE_PROFILING_ENABLE, status)
        })?;
        Ok(Self { raw, queue, device, limits })
    }

    pub(in crate::opencl) fn empty_buffer(&self, bytes: usize) -> Result<Memory, Failure> {
        self.buffer(bytes, None)
    }

    pub(in crate::opencl) fn upload<T: Pod>(&self, items: &[T]) -> Result<Memory, Failure> {
        self.buffer(size_of_val(items), Some(bytemuck::cast_slice(items)).filter(|bytes| !bytes.is_empty()))
    }

    fn buffer(&self, bytes: usize, contents: Option<&[u8]>) -> Result<Memory, Failure> {
        // Some drivers accept a buffer over their limit and fail later.
        if let Some(limit) = self.limits.allocation_bytes.filter(|limit| bytes as u64 > *limit) {
            return Err(Failure::refused(format!(
                "a buffer of {bytes} bytes is over this device's limit of {limit}"
            )));
        }
        let flags = ffi::CL_MEM_READ_WRITE | contents.map_or(0, |_| ffi::CL_MEM_COPY_HOST_PTR);
        let host = contents.map_or(null(), <[u8]>::as_ptr);
        // SAFETY: `host` is null or has `bytes` bytes, which the driver only copies. OpenCL has no
        // empty buffers, hence the least size of one.
        let raw = create("clCreateBuffer", |status| unsafe {
            ffi::clCreateBuffer(self.raw, flags, bytes.max(1), host.cast_mut().cast(), status)
        })?;
        Ok(Memory { handle: Handle { raw, release: ffi::clReleaseMemObject }, bytes })
    }

    /// Reads a buffer's first `count` items, and adds the time that took to `spent`.
    pub(in crate::opencl) fn read<T: Pod>(
        &self,
        buffer: &Memory,
        count: usize,
        spent: &mut Duration,
    ) -> Result<Vec<T>, Failure> {
        let mut items: Vec<T> = bytemuck::zeroed_vec(count);
        let (bytes, target) = (size_of_val(items.as_slice()), items.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `items` has room for all of it.
        *spent += timed("clEnqueueReadBuffer", |event| unsafe {
            ffi::clEnqueueReadBuffer(
                self.queue,
                buffer.handle.raw,
                ffi::CL_TRUE,
                0,
                bytes,
                target,
                0,
                null(),
                event,
            )
        })?;
        Ok(items)
    }

    /// Runs a kernel to its end. With no `local`, the driver chooses the work-group.
    pub(in crate::opencl) fn run(
        &self,
        kernel: &Kernel,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Duration, Failure> {
        assert!(local.is_none_or(|local| local.len() == global.len()));
        let (dimensions, local) = (global.len() as u32, local.map_or(null(), <[usize]>::as_ptr));
        // SAFETY: both sizes have `dimensions` entries. What the kernel does cannot be vouched
        // for, which is why this runs only in a worker.
        timed("clEnqueueNDRangeKernel", |event| unsafe {
            ffi::clEnqueueNDRangeKernel(
                self.queue,
                kernel.0.raw,
                dimensions,
                null(),
                global.as_ptr(),
                local,
                0,
                null(),
                event,
            )
        })
    }
}

/// Enqueues a command, waits for it, and returns its time by the device's clock.
pub(super) fn timed(call: &str, enqueue: impl FnOnce(*mut cl_event) -> cl_int) -> Result<Duration, Failure> {
    let mut raw = null_mut();
    check(call, enqueue(&mut raw))?;
    let event = Handle { raw, release: ffi::clReleaseEvent };
    // SAFETY: one event is passed, as one is stated.
    check("clWaitForEvents", unsafe { ffi::clWaitForEvents(1, &event.raw) })?;
    let nanoseconds = |key| {
        // SAFETY: the event is alive, and `query` passes a buffer of the stated capacity.
        let get = |capacity, value, size| unsafe {
            ffi::clGetEventProfilingInfo(event.raw, key, capacity, value, size)
        };
        Info::query("clGetEventProfilingInfo", get).map(|info| info.number().unwrap_or(0))
    };
    let (start, end) =
        (nanoseconds(ffi::CL_PROFILING_COMMAND_START)?, nanoseconds(ffi::CL_PROFILING_COMMAND_END)?);
    Ok(Duration::from_nanos(end.saturating_sub(start)))
}
