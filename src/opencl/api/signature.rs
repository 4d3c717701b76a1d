//! What a built program says about its kernels.

use ocl::ffi;

use super::{Info, Kernel, Program};
use crate::job::Failure;
use crate::kernel::{Parameter, Passing, Space};

/// PoCL renames whatever shares a name with a built-in function, such as an argument called `length`.
pub(in crate::opencl) fn as_written(name: &str) -> &str {
    name.strip_prefix("_cl_").unwrap_or(name)
}

impl Program {
    pub(in crate::opencl) fn kernel_names(&self) -> Result<Vec<String>, Failure> {
        // SAFETY: the program is built, and `query` passes a buffer of the stated capacity.
        let names = Info::query("clGetProgramInfo", |capacity, value, size| unsafe {
            ffi::clGetProgramInfo(self.handle.raw, ffi::CL_PROGRAM_KERNEL_NAMES, capacity, value, size)
        })?;
        Ok(names.text().split(';').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect())
    }
}

impl Kernel {
    /// The program must have been built with `-cl-kernel-arg-info`.
    pub(in crate::opencl) fn parameters(&self) -> Result<Vec<Parameter>, Failure> {
        // SAFETY: the kernel is alive, and `query` passes a buffer of the stated capacity.
        let count = Info::query("clGetKernelInfo", |capacity, value, size| unsafe {
            ffi::clGetKernelInfo(self.0.raw, ffi::CL_KERNEL_NUM_ARGS, capacity, value, size)
        })?;
        (0..count.number().unwrap_or(0) as u32).map(|index| self.parameter(index)).collect()
    }

    fn parameter(&self, index: u32) -> Result<Parameter, Failure> {
        let info = |key| {
            // SAFETY: as in `parameters`.
            Info::query("clGetKernelArgInfo", |capacity, value, size| unsafe {
                ffi::clGetKernelArgInfo(self.0.raw, index, key, capacity, value, size)
            })
        };
        let number = |key| info(key).map(|info| info.number().unwrap_or(0));
        let spelling = info(ffi::CL_KERNEL_ARG_TYPE_NAME)?.text();
        let is_qualifier = |word: &&str| {
            ["const", "volatile", "restrict", "read_only", "write_only", "read_write"]
                .contains(&word.trim_start_matches('_'))
        };
        let type_name = spelling
            .replace('*', " ")
            .split_whitespace()
            .filter(|word| !is_qualifier(word))
            .collect::<Vec<_>>()
            .join(" ");
        let access = number(ffi::CL_KERNEL_ARG_ACCESS_QUALIFIER)? as u32;
        let passing = match number(ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER)? as u32 {
            _ if type_name.starts_with("image") && type_name.ends_with("_t") => Passing::Image,
            _ if type_name == "sampler_t" => Passing::Sampler,
            ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL => Passing::Pointer(Space::Global),
            ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => Passing::Pointer(Space::Constant),
            ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => Passing::Pointer(Space::Local),
            _ => Passing::Value,
        };
        let is_writable = match passing {
            Passing::Image => {
                [ffi::CL_KERNEL_ARG_ACCESS_WRITE_ONLY, ffi::CL_KERNEL_ARG_ACCESS_READ_WRITE].contains(&access)
            }
            Passing::Pointer(Space::Global) => {
                number(ffi::CL_KERNEL_ARG_TYPE_QUALIFIER)? & ffi::CL_KERNEL_ARG_TYPE_CONST == 0
            }
            _ => false,
        };
        Ok(Parameter {
            name: as_written(&info(ffi::CL_KERNEL_ARG_NAME)?.text()).into(),
            type_name,
            passing,
            is_writable,
        })
    }
}
