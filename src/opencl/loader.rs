//! Opens the OpenCL loader at run time, and defines the functions that `ocl::ffi` links against.

use std::sync::OnceLock;

use libloading::Library;
use ocl::ffi::*;

use crate::job::{Failure, Stage};

/// Names another loader library than the system's.
const LOADER_VARIABLE: &str = "RAYDIFF_OPENCL_LOADER";

const SYSTEM_LOADER: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };

const ADVICE: &str = if cfg!(windows) {
    "It comes with your graphics driver."
} else {
    "On Debian or Ubuntu, install ocl-icd-libopencl1 and a driver such as pocl-opencl-icd."
};

pub(super) fn loader() -> Result<&'static Library, Failure> {
    static LOADER: OnceLock<Result<Library, String>> = OnceLock::new();
    let name = || std::env::var(LOADER_VARIABLE).unwrap_or_else(|_| SYSTEM_LOADER.into());
    LOADER.get_or_init(|| open(&name())).as_ref().map_err(|cause| {
        Failure::new(Stage::Loader, format!("no OpenCL loader is installed ({cause}). {ADVICE}"))
    })
}

pub(super) fn open(name: &str) -> Result<Library, String> {
    // SAFETY: a library's initialisers may do anything, which is why this runs only in a worker.
    unsafe { Library::new(name) }.map_err(|error| error.to_string())
}

macro_rules! forward_to_loader {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $result {
            type Function = unsafe extern "system" fn($($type),*) -> $result;
            const _: Function = ocl::ffi::$name;
            static FUNCTION: OnceLock<Function> = OnceLock::new();
            let function = FUNCTION.get_or_init(|| {
                let loader = loader().expect("`api::platforms` has found the loader");
                // SAFETY: the constant above proves that this is the function's type.
                *unsafe { loader.get(stringify!($name).as_bytes()) }.expect("the loader has all of OpenCL 1.2")
            });
            // SAFETY: the caller keeps the function's own contract.
            unsafe { function($($argument),*) }
        }
    )*};
}

forward_to_loader! {
    clGetPlatformIDs(num_entries: cl_uint, platforms: *mut cl_platform_id,
        num_platforms: *mut cl_uint) -> cl_int;
    clGetPlatformInfo(platform: cl_platform_id, param_name: cl_platform_info, param_value_size: size_t,
        param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clGetDeviceIDs(platform: cl_platform_id, device_type: cl_device_type, num_entries: cl_uint,
        devices: *mut cl_device_id, num_devices: *mut cl_uint) -> cl_int;
    clGetDeviceInfo(device: cl_device_id, param_name: cl_device_info, param_value_size: size_t,
        param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clCreateContext(properties: *const cl_context_properties, num_devices: cl_uint,
        devices: *const cl_device_id, pfn_notify: Option<extern "C" fn(*const c_char, *const c_void, size_t,
        *mut c_void)>, user_data: *mut c_void, errcode_ret: *mut cl_int) -> cl_context;
    clCreateCommandQueue(context: cl_context, device: cl_device_id, properties: cl_command_queue_properties,
        errcode_ret: *mut cl_int) -> cl_command_queue;
    clCreateBuffer(context: cl_context, flags: cl_mem_flags, size: size_t, host_ptr: *mut c_void,
        errcode_ret: *mut cl_int) -> cl_mem;
    clCreateSubBuffer(buffer: cl_mem, flags: cl_mem_flags, buffer_create_type: cl_buffer_create_type,
        buffer_create_info: *const c_void, errcode_ret: *mut cl_int) -> cl_mem;
    clCreateImage(context: cl_context, flags: cl_mem_flags, image_format: *const cl_image_format,
        image_desc: *const cl_image_desc, host_ptr: *mut c_void, errcode_ret: *mut cl_int) -> cl_mem;
    clCreateSampler(context: cl_context, normalize_coords: cl_bool, addressing_mode: cl_addressing_mode,
        filter_mode: cl_filter_mode, errcode_ret: *mut cl_int) -> cl_sampler;
    clReleaseSampler(sampler: cl_sampler) -> cl_int;
    clReleaseMemObject(memobj: cl_mem) -> cl_int;
    clCreateProgramWithSource(context: cl_context, count: cl_uint, strings: *const *const c_char,
        lengths: *const size_t, errcode_ret: *mut cl_int) -> cl_program;
    clBuildProgram(program: cl_program, num_devices: cl_uint, device_list: *const cl_device_id,
        options: *const c_char, pfn_notify: Option<extern "C" fn(cl_program, *mut c_void)>,
        user_data: *mut c_void) -> cl_int;
    clGetProgramBuildInfo(program: cl_program, device: cl_device_id, param_name: cl_program_build_info,
        param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clGetProgramInfo(program: cl_program, param_name: cl_program_info, param_value_size: size_t,
        param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clReleaseProgram(program: cl_program) -> cl_int;
    clCreateKernel(program: cl_program, kernel_name: *const c_char, errcode_ret: *mut cl_int) -> cl_kernel;
    clSetKernelArg(kernel: cl_kernel, arg_index: cl_uint, arg_size: size_t,
        arg_value: *const c_void) -> cl_int;
    clGetKernelInfo(kernel: cl_kernel, param_name: cl_kernel_info, param_value_size: size_t,
        param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clGetKernelArgInfo(kernel: cl_kernel, arg_indx: cl_uint, param_name: cl_kernel_arg_info,
        param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clGetKernelWorkGroupInfo(kernel: cl_kernel, device: cl_device_id, param_name: cl_kernel_work_group_info,
        param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clReleaseKernel(kernel: cl_kernel) -> cl_int;
    clEnqueueNDRangeKernel(command_queue: cl_command_queue, kernel: cl_kernel, work_dim: cl_uint,
        global_work_offset: *const size_t, global_work_dims: *const size_t, local_work_dims: *const size_t,
        num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
    clEnqueueReadBuffer(command_queue: cl_command_queue, buffer: cl_mem, blocking_read: cl_bool,
        offset: size_t, cb: size_t, ptr: *mut c_void, num_events_in_wait_list: cl_uint,
        event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
    clEnqueueReadImage(command_queue: cl_command_queue, image: cl_mem, blocking_read: cl_bool,
        origin: *const size_t, region: *const size_t, row_pitch: size_t, slc_pitch: size_t,
        ptr: *mut c_void, num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
        event: *mut cl_event) -> cl_int;
    clEnqueueMapBuffer(command_queue: cl_command_queue, buffer: cl_mem, blocking_map: cl_bool,
        map_flags: cl_map_flags, offset: size_t, size: size_t, num_events_in_wait_list: cl_uint,
        event_wait_list: *const cl_event, event: *mut cl_event, errorcode_ret: *mut cl_int) -> *mut c_void;
    clEnqueueUnmapMemObject(command_queue: cl_command_queue, memobj: cl_mem, mapped_ptr: *mut c_void,
        num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event, event: *mut cl_event) -> cl_int;
    clWaitForEvents(num_events: cl_uint, event_list: *const cl_event) -> cl_int;
    clGetEventProfilingInfo(event: cl_event, param_name: cl_profiling_info, param_value_size: size_t,
        param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int;
    clReleaseEvent(event: cl_event) -> cl_int;
}
