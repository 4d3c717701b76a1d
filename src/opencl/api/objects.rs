//! What only users' kernels need: parts of buffers, images and samplers.

use std::ptr::{self, null, null_mut};
use std::time::Duration;

use ocl::ffi;

use super::context::timed;
use super::{Context, Handle, Memory, create};
use crate::job::Failure;
use crate::kernel::Channel;

pub(in crate::opencl) struct Sampler(pub(super) Handle);

pub(in crate::opencl) struct Image {
    pub(in crate::opencl) memory: Memory,
    size: [usize; 2],
}

fn channel_type(channel: Channel) -> u32 {
    match channel {
        Channel::UnormInt8 => ffi::CL_UNORM_INT8,
        Channel::UnormInt16 => ffi::CL_UNORM_INT16,
        Channel::SnormInt8 => ffi::CL_SNORM_INT8,
        Channel::SnormInt16 => ffi::CL_SNORM_INT16,
        Channel::HalfFloat => ffi::CL_HALF_FLOAT,
        Channel::Float => ffi::CL_FLOAT,
        Channel::UnsignedInt8 => ffi::CL_UNSIGNED_INT8,
        Channel::UnsignedInt16 => ffi::CL_UNSIGNED_INT16,
        Channel::UnsignedInt32 => ffi::CL_UNSIGNED_INT32,
        Channel::SignedInt8 => ffi::CL_SIGNED_INT8,
        Channel::SignedInt16 => ffi::CL_SIGNED_INT16,
        Channel::SignedInt32 => ffi::CL_SIGNED_INT32,
    }
}

impl Memory {
    pub(in crate::opencl) fn part(&self, origin: usize, bytes: usize) -> Result<Self, Failure> {
        let region = ffi::cl_buffer_region { origin, size: bytes.max(1) };
        // SAFETY: a region is what this kind of sub-buffer is described by.
        let raw = create("clCreateSubBuffer", |status| unsafe {
            let kind = ffi::CL_BUFFER_CREATE_TYPE_REGION;
            ffi::clCreateSubBuffer(
                self.handle.raw,
                ffi::CL_MEM_READ_WRITE,
                kind,
                ptr::from_ref(&region).cast(),
                status,
            )
        })?;
        Ok(Self { handle: Handle { raw, release: ffi::clReleaseMemObject }, bytes })
    }
}

impl Context {
    pub(in crate::opencl) fn image(
        &self,
        size: [usize; 2],
        channel: Channel,
        pixels: &[u8],
    ) -> Result<Image, Failure> {
        assert_eq!(pixels.len(), size[0] * size[1] * 4 * channel.scalar().bytes());
        let format = ffi::cl_image_format {
            image_channel_order: ffi::CL_RGBA,
            image_channel_data_type: channel_type(channel),
        };
        let description = ffi::cl_image_desc {
            image_type: ffi::CL_MEM_OBJECT_IMAGE2D,
            image_width: size[0],
            image_height: size[1],
            image_depth: 1,
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        let flags = ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_COPY_HOST_PTR;
        // SAFETY: `pixels` is as long as the image, and the driver only copies it.
        let raw = create("clCreateImage", |status| unsafe {
            ffi::clCreateImage(
                self.raw,
                flags,
                &format,
                &description,
                pixels.as_ptr().cast_mut().cast(),
                status,
            )
        })?;
        Ok(Image {
            memory: Memory { handle: Handle { raw, release: ffi::clReleaseMemObject }, bytes: pixels.len() },
            size,
        })
    }

    pub(in crate::opencl) fn read_image(
        &self,
        image: &Image,
        spent: &mut Duration,
    ) -> Result<Vec<u8>, Failure> {
        let mut pixels = vec![0; image.memory.bytes];
        let (origin, region, target) =
            ([0; 3], [image.size[0], image.size[1], 1], pixels.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `pixels` has room for the whole image.
        *spent += timed("clEnqueueReadImage", |event| unsafe {
            let raw = image.memory.handle.raw;
            ffi::clEnqueueReadImage(
                self.queue,
                raw,
                ffi::CL_TRUE,
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                target,
                0,
                null(),
                event,
            )
        })?;
        Ok(pixels)
    }

    pub(in crate::opencl) fn sampler(&self) -> Result<Sampler, Failure> {
        // SAFETY: the context is alive.
        let raw = create("clCreateSampler", |status| unsafe {
            ffi::clCreateSampler(
                self.raw,
                ffi::CL_FALSE,
                ffi::CL_ADDRESS_CLAMP_TO_EDGE,
                ffi::CL_FILTER_NEAREST,
                status,
            )
        })?;
        Ok(Sampler(Handle { raw, release: ffi::clReleaseSampler }))
    }
}

/// Switches on one of Oclgrind's checks, for contexts made from now on.
pub(in crate::opencl) fn set_oclgrind_option(name: &str, value: &str) {
    // SAFETY: a worker's other threads only read its socket or sleep, and never the environment.
    unsafe { std::env::set_var(format!("OCLGRIND_{name}"), value) }
}
