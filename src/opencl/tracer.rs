//! Runs the built-in tracer on an OpenCL device.

use std::sync::Arc;
use std::time::Duration;

use super::api::{Argument, Context, Kernel, Landing, Memory, Program};
use crate::job::{
    Detail, Failure, Job, Launch, Math, Picture, Prepared, Probe, ProbeReport, Readout, Size, Step, View,
};
use crate::scene::{Bvh, Slots, World, srgb};

/// Each item of the `resolve` kernel takes this many pixels.
const RESOLVE_RUN: usize = 32;
const MOST_RESOLVE_ITEMS: usize = 64;
/// As in `shaders/intersect.cl`.
const STACK_DEPTH: usize = 64;

/// Each part is kept until a job needs a different one.
#[derive(Default)]
pub(super) struct Tracer {
    job: Option<(Job, Size)>,
    kernels: Option<Kernels>,
    /// Built only once a pixel is traced.
    probe: Option<Kernel>,
    world: Option<WorldBuffers>,
    film: Option<Film>,
    landing: Option<Landing>,
}

struct Kernels {
    source_fingerprint: u64,
    program: Program,
    trace: Kernel,
    resolve: Kernel,
}

struct WorldBuffers {
    world: Arc<World>,
    spheres: Memory,
    nodes: Memory,
    lights: Memory,
    giants: Memory,
    giant_count: u32,
    root: u32,
}

impl WorldBuffers {
    fn new(context: &Context, world: &Arc<World>) -> Result<Self, Failure> {
        let bvh = Bvh::build(&world.spheres, STACK_DEPTH, node_rows);
        Ok(Self {
            world: Arc::clone(world),
            spheres: context.upload(&world.spheres)?,
            nodes: context.upload(&bvh.nodes)?,
            lights: context.upload(&world.lights)?,
            giants: context.upload(&bvh.giants)?,
            giant_count: bvh.giants.len() as u32,
            root: bvh.root,
        })
    }
}

/// Laid out as `Node` in `shaders/types.cl`.
fn node_rows(Slots { planes, links }: Slots<4>) -> [[u32; 4]; 8] {
    let mut rows = [[0; 4]; 8];
    rows[..6].copy_from_slice(bytemuck::cast_slice(&planes));
    rows[6] = links;
    rows
}

struct Film {
    capacity: usize,
    sums: Memory,
    thresholds: Memory,
    pixels: Memory,
    means: Memory,
    ray_counts: Memory,
}

impl Film {
    fn new(context: &Context, capacity: usize) -> Result<Self, Failure> {
        Ok(Self {
            capacity,
            sums: context.empty_buffer(capacity * 16)?,
            thresholds: context.upload(&*srgb::THRESHOLDS)?,
            pixels: context.empty_buffer(capacity * 4)?,
            means: context.empty_buffer(capacity * 12)?,
            ray_counts: context.empty_buffer((capacity.div_ceil(RESOLVE_RUN) + MOST_RESOLVE_ITEMS) * 8)?,
        })
    }
}

fn build_options(job: &Job) -> String {
    let math = match job.settings.math {
        Math::Exact => "",
        Math::Fast => " -DRAYDIFF_FAST -cl-fast-relaxed-math",
    };
    format!("-cl-std=CL1.2{math} {}", job.settings.options).trim_end().to_owned()
}

fn prepared<T>(part: &Option<T>) -> Result<&T, Failure> {
    part.as_ref().ok_or_else(Failure::unprepared)
}

impl Tracer {
    pub(super) fn prepare(&mut self, context: &Context, job: &Job) -> Result<Prepared, Failure> {
        let earlier_tile = self.job.take().map(|(_, tile)| tile);
        let is_new_build = self.build(context, job)?;
        if self.world.as_ref().is_none_or(|uploaded| uploaded.world != job.world) {
            self.world = None;
            self.world = Some(WorldBuffers::new(context, &job.world)?);
        }
        let size = job.settings.size;
        if self.film.as_ref().is_none_or(|film| film.capacity < size.pixels()) {
            self.film = None;
            self.film = Some(Film::new(context, size.pixels())?);
        }
        if self.landing.is_none() {
            self.landing = Some(Landing::new(context)?);
        }
        let tile = self.work_group(context, job.settings.local)?;
        self.job = Some((job.clone(), tile));
        if is_new_build || earlier_tile != Some(tile) {
            // Some drivers compile at the first launch; this keeps that out of a launch's deadline.
            self.launch(context, &Launch { tiles: 0..1, samples: 0..0 })?;
        }
        let tiles = size.width.div_ceil(tile.width) * size.height.div_ceil(tile.height);
        let build = Some(prepared(&self.kernels)?.program.build.clone());
        Ok(Prepared { build, ..Prepared::for_tracer(job, tiles) })
    }

    /// Returns whether it had to.
    fn build(&mut self, context: &Context, job: &Job) -> Result<bool, Failure> {
        let (source, options) = (job.program.source(), build_options(job));
        let source_fingerprint = source.fingerprint();
        let is_current = |built: &Kernels| {
            built.source_fingerprint == source_fingerprint && built.program.build.options == options
        };
        if self.kernels.as_ref().is_some_and(is_current) {
            return Ok(false);
        }
        let program = Program::build(context, &source.text, &options)?;
        let (trace, resolve) = (program.kernel("trace")?, program.kernel("resolve")?);
        (self.kernels, self.probe) = (Some(Kernels { source_fingerprint, program, trace, resolve }), None);
        Ok(true)
    }

    fn work_group(&self, context: &Context, chosen: Option<Size>) -> Result<Size, Failure> {
        let limit =
            prepared(&self.kernels)?.trace.group_info(context, ocl::ffi::CL_KERNEL_WORK_GROUP_SIZE)?;
        let items = limit.number().unwrap_or(1);
        let [across, down, _] = context.limits.work_group_sides.unwrap_or([items; 3]);
        let fits = |tile: &Size| {
            tile.pixels() as u64 <= items && u64::from(tile.width) <= across && u64::from(tile.height) <= down
        };
        match chosen {
            Some(tile) if !fits(&tile) => Err(Failure::refused(format!(
                "a work-group of {tile} is over this device's limit for the tracer: {items} items, and {across}x{down} along the sides"
            ))),
            Some(tile) => Ok(tile),
            None => {
                let square = |side| Size { width: side, height: side };
                Ok([8, 4, 2].map(square).into_iter().find(fits).unwrap_or(square(1)))
            }
        }
    }

    /// Sets the view and the world, which both tracing kernels take first, and then `rest`.
    fn set_arguments<const N: usize>(&self, kernel: &Kernel, rest: [Argument<'_>; N]) -> Result<(), Failure> {
        let (view, world) = (View::of(&prepared(&self.job)?.0), prepared(&self.world)?);
        let mut arguments = vec![Argument::value(&view)];
        arguments.extend([&world.spheres, &world.nodes, &world.lights, &world.giants].map(Argument::Memory));
        arguments.extend([&world.giant_count, &world.root].map(Argument::value));
        arguments.extend(rest);
        kernel.set_all(&arguments)
    }

    pub(super) fn launch(
        &self,
        context: &Context,
        Launch { tiles, samples }: &Launch,
    ) -> Result<Duration, Failure> {
        let (kernel, film, (_, tile)) =
            (&prepared(&self.kernels)?.trace, prepared(&self.film)?, prepared(&self.job)?);
        let [first_tile, first_sample, end_sample] =
            [&tiles.start, &samples.start, &samples.end].map(Argument::value);
        self.set_arguments(kernel, [Argument::Memory(&film.sums), first_tile, first_sample, end_sample])?;
        let (width, height) = (tile.width as usize, tile.height as usize);
        context.run(kernel, &[tiles.len() * width, height], Some(&[width, height]))
    }

    pub(super) fn read(&self, context: &Context, samples: u32, detail: Detail) -> Result<Readout, Failure> {
        let (kernel, film) = (&prepared(&self.kernels)?.resolve, prepared(&self.film)?);
        let (job, tile) = prepared(&self.job)?;
        let size = job.settings.size;
        kernel.set_all(&[
            Argument::Memory(&film.sums),
            Argument::Memory(&film.thresholds),
            Argument::Memory(&film.pixels),
            Argument::Memory(&film.means),
            Argument::Memory(&film.ray_counts),
            Argument::value(&(size.pixels() as u32)),
            Argument::value(&(RESOLVE_RUN as u32)),
            Argument::value(&View::inverse_samples(samples)),
            Argument::value(&u32::from(detail == Detail::Full)),
        ])?;
        // A fixed work-group, because PoCL compiles the kernel anew for each one that it picks itself.
        let group = (tile.pixels() as u64)
            .min(context.limits.work_group_sides.map_or(1, |sides| sides[0]))
            .min(MOST_RESOLVE_ITEMS as u64) as usize;
        let runs = size.pixels().div_ceil(RESOLVE_RUN).next_multiple_of(group);
        let mut duration = context.run(kernel, &[runs], Some(&[group]))?;
        let landing = prepared(&self.landing)?;
        let pixels = landing.read(&film.pixels, size.pixels(), &mut duration)?;
        let mut picture = Picture::new(size, pixels);
        if detail == Detail::Full {
            picture.floats = landing.read(&film.means, size.pixels(), &mut duration)?;
        }
        let rays =
            landing.read(&film.ray_counts, runs, &mut duration)?.into_iter().fold(0, u64::wrapping_add);
        Ok(Readout { picture, rays, duration })
    }

    pub(super) fn probe(
        &mut self,
        context: &Context,
        Probe { pixel, samples }: &Probe,
    ) -> Result<ProbeReport, Failure> {
        let (job, _) = prepared(&self.job)?;
        if self.probe.is_none() {
            let options = format!("{} -DRAYDIFF_PROBE", build_options(job));
            self.probe =
                Some(Program::build(context, &job.program.source().text, &options)?.kernel("probe")?);
        }
        let kernel = prepared(&self.probe)?;
        let most_steps = job.settings.depth as usize + 1;
        let values = context.empty_buffer(samples.len() * 12)?;
        let steps = context.upload(&vec![Step::default(); most_steps])?;
        let [x, y, first_sample] = [&pixel[0], &pixel[1], &samples.start].map(Argument::value);
        self.set_arguments(
            kernel,
            [Argument::Memory(&values), Argument::Memory(&steps), x, y, first_sample],
        )?;
        let mut duration = context.run(kernel, &[samples.len()], Some(&[1]))?;
        let mut steps: Vec<Step> = context.read(&steps, most_steps, &mut duration)?;
        steps.truncate(
            steps.iter().position(|step| step.continues == 0.0).map_or(most_steps, |last| last + 1),
        );
        Ok(ProbeReport { values: context.read(&values, samples.len(), &mut duration)?, steps })
    }
}
