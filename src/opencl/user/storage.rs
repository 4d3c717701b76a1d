//! One argument, on the device.

use std::time::Duration;

use crate::job::Failure;
use crate::kernel::{Argument, Conditions, Passing, Plan, Space};
use crate::opencl::api::{self, Context, Image, Memory, Sampler};

/// A multiple of every device's alignment.
const GUARD_UNIT: usize = 16 << 10;
const MOST_GUARD: usize = 4 << 20;

pub(super) enum Storage {
    Value(Vec<u8>),
    Local(usize),
    Sampler(Sampler),
    Image(Image),
    Bare(Memory),
    /// `part` is what the kernel gets. A slip of a few rows lands in the rest of `whole`, where it is seen and harms nothing.
    Guarded {
        part: Memory,
        whole: Memory,
        start: usize,
        guard: u8,
    },
}

impl Storage {
    pub(super) fn new(
        context: &Context,
        plan: &Plan,
        argument: &Argument,
        bytes: Vec<u8>,
        conditions: Conditions,
    ) -> Result<Self, Failure> {
        Ok(match (argument.parameter.passing, argument.channel) {
            (_, Some(channel)) => {
                Self::Image(context.image(plan.size.map(|side| side as usize), channel, &bytes)?)
            }
            (Passing::Sampler, _) => Self::Sampler(context.sampler()?),
            (Passing::Pointer(Space::Local), _) => Self::Local(bytes.len()),
            (Passing::Pointer(_), _) if conditions.watch.is_some() || argument.changes() => {
                Self::Bare(context.upload(&bytes)?)
            }
            (Passing::Pointer(_), _) => {
                let rows = 8 * plan.size[0] as usize * argument.declared.bytes;
                let zone = rows.max(bytes.len()).next_multiple_of(GUARD_UNIT).clamp(GUARD_UNIT, MOST_GUARD);
                let shift = context.limits.alignment_bytes.filter(|_| conditions.is_shifted).unwrap_or(0);
                let (start, guard) = (zone + shift as usize, conditions.guard);
                let mut padded = vec![guard; start + bytes.len() + zone];
                padded[start..start + bytes.len()].copy_from_slice(&bytes);
                let whole = context.upload(&padded)?;
                Self::Guarded { part: whole.part(start, bytes.len())?, whole, start, guard }
            }
            _ => Self::Value(bytes),
        })
    }

    pub(super) fn argument(&self) -> api::Argument<'_> {
        match self {
            Self::Value(bytes) => api::Argument::Value(bytes),
            Self::Local(bytes) => api::Argument::Local(*bytes),
            Self::Sampler(sampler) => api::Argument::Sampler(sampler),
            Self::Image(Image { memory, .. }) | Self::Bare(memory) | Self::Guarded { part: memory, .. } => {
                api::Argument::Memory(memory)
            }
        }
    }

    /// Its bytes, and how many have changed in the guard zones before and after it.
    pub(super) fn read(
        &self,
        context: &Context,
        spent: &mut Duration,
    ) -> Result<(Vec<u8>, [usize; 2]), Failure> {
        match self {
            Self::Image(image) => Ok((context.read_image(image, spent)?, [0; 2])),
            Self::Bare(memory) => Ok((context.read(memory, memory.bytes, spent)?, [0; 2])),
            Self::Guarded { part, whole, start, guard } => {
                let all: Vec<u8> = context.read(whole, whole.bytes, spent)?;
                let end = start + part.bytes;
                let overrun = [&all[..*start], &all[end..]]
                    .map(|zone| zone.iter().filter(|byte| *byte != guard).count());
                Ok((all[*start..end].to_vec(), overrun))
            }
            Self::Value(_) | Self::Local(_) | Self::Sampler(_) => Ok(Default::default()),
        }
    }
}
