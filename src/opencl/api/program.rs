use std::ffi::CString;
use std::ptr::{self, null_mut};
use std::time::Instant;

use ocl::ffi;

use super::{Context, Handle, Info, Memory, Sampler, check, create};
use crate::job::{Build, Failure, Stage};

const MAX_LOG_BYTES: usize = 1 << 20;

pub(in crate::opencl) struct Program {
    pub(super) handle: Handle,
    pub(in crate::opencl) build: Build,
}

pub(in crate::opencl) struct Kernel(pub(super) Handle);

pub(in crate::opencl) enum Argument<'a> {
    Value(&'a [u8]),
    Memory(&'a Memory),
    Sampler(&'a Sampler),
    /// This many bytes of local memory.
    Local(usize),
}

impl<'a> Argument<'a> {
    pub(in crate::opencl) fn value(value: &'a impl bytemuck::Pod) -> Self {
        Self::Value(bytemuck::bytes_of(value))
    }
}

fn c_string(what: &str, text: &str) -> Result<CString, Failure> {
    CString::new(text).map_err(|_| Failure::refused(format!("a NUL character cannot be part of {what}")))
}

impl Program {
    pub(in crate::opencl) fn build(context: &Context, source: &str, options: &str) -> Result<Self, Failure> {
        // PoCL's cache goes by the preprocessed text, and would answer an edit of a comment or a
        // `#warning` with the old log and its old line numbers.
        let stamp = xxhash_rust::xxh3::xxh3_64(source.as_bytes());
        let source = c_string("a kernel", &format!("{source}\ntypedef int raydiff_source_{stamp:x};\n"))?;
        let (c_options, device) = (c_string("build options", options)?, context.device.0);
        let started = Instant::now();
        // SAFETY: one NUL-terminated string is passed, as one is stated.
        let raw = create("clCreateProgramWithSource", |status| unsafe {
            ffi::clCreateProgramWithSource(context.raw, 1, &source.as_ptr(), ptr::null(), status)
        })?;
        let handle = Handle { raw, release: ffi::clReleaseProgram };
        // SAFETY: one device is passed, and with no callback the build ends before the call does.
        let status = unsafe { ffi::clBuildProgram(raw, 1, &device, c_options.as_ptr(), None, null_mut()) };
        let duration = started.elapsed();
        // SAFETY: the program is alive, and `query` passes a buffer of the stated capacity.
        let log = Info::query("clGetProgramBuildInfo", |capacity, value, size| unsafe {
            ffi::clGetProgramBuildInfo(raw, device, ffi::CL_PROGRAM_BUILD_LOG, capacity, value, size)
        });
        let mut log = log.map_or_else(|failure| format!("[no log: {failure}]"), |log| log.text());
        if log.len() > MAX_LOG_BYTES {
            log.truncate(log.floor_char_boundary(MAX_LOG_BYTES));
            log.push_str("\n[the log is cut at its limit of 1 MiB]");
        }
        let build = Build { options: options.to_owned(), log, duration };
        match check("clBuildProgram", status) {
            Ok(()) => Ok(Self { handle, build }),
            Err(failure) => Err(Failure { stage: Stage::Build, build: Some(Box::new(build)), ..failure }),
        }
    }

    pub(in crate::opencl) fn kernel(&self, name: &str) -> Result<Kernel, Failure> {
        let c_name = c_string("a kernel's name", name)?;
        // SAFETY: the program is built, and the name ends in NUL.
        let raw = create(&format!("clCreateKernel for `{name}`"), |status| unsafe {
            ffi::clCreateKernel(self.handle.raw, c_name.as_ptr(), status)
        })?;
        Ok(Kernel(Handle { raw, release: ffi::clReleaseKernel }))
    }
}

impl Kernel {
    pub(in crate::opencl) fn set_all(&self, arguments: &[Argument<'_>]) -> Result<(), Failure> {
        (0..).zip(arguments).try_for_each(|(index, argument)| self.set(index, argument))
    }

    pub(in crate::opencl) fn set(&self, index: u32, argument: &Argument<'_>) -> Result<(), Failure> {
        let (size, value) = match argument {
            Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Argument::Memory(memory) => (size_of::<ffi::cl_mem>(), ptr::from_ref(&memory.handle.raw).cast()),
            Argument::Sampler(sampler) => {
                (size_of::<ffi::cl_sampler>(), ptr::from_ref(&sampler.0.raw).cast())
            }
            Argument::Local(bytes) => (*bytes, ptr::null()),
        };
        // SAFETY: `value` is null or points at `size` bytes, which the driver copies.
        let status = unsafe { ffi::clSetKernelArg(self.0.raw, index, size, value) };
        check(&format!("clSetKernelArg for argument {index}"), status)
    }

    /// One of the `CL_KERNEL_…` figures that depend on the device.
    pub(in crate::opencl) fn group_info(&self, context: &Context, key: u32) -> Result<Info, Failure> {
        // SAFETY: the kernel is alive, and `query` passes a buffer of the stated capacity.
        Info::query("clGetKernelWorkGroupInfo", |capacity, value, size| unsafe {
            ffi::clGetKernelWorkGroupInfo(self.0.raw, context.device.0, key, capacity, value, size)
        })
    }
}
