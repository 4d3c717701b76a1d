//! Runs a user's kernel: builds it, binds it, launches it and reads its buffers.

mod build;
mod storage;

use std::sync::Arc;
use std::time::Duration;

use super::api::{self, Context};
use crate::job::{Detail, Failure, Job, Launch, Prepared, Readout, Stage, Table, exceeded_limits};
use crate::kernel::{Contents, Inputs, Kernel, Moment, Plan, Question};
use build::Built;
use storage::Storage;

#[derive(Default)]
pub(super) struct UserKernel {
    built: Option<Built>,
    bound: Option<Bound>,
}

struct Bound {
    job: Job,
    kernel: Arc<Kernel>,
    plan: Arc<Plan>,
    storage: Vec<Storage>,
}

impl UserKernel {
    pub(super) fn prepare(
        &mut self,
        context: &Context,
        job: &Job,
        kernel: &Arc<Kernel>,
    ) -> Result<Prepared, Failure> {
        self.bound = None;
        let built = Built::renew(self.built.take(), context, job, kernel)?;
        let built = self.built.insert(built);
        let build = built.build.clone();
        let with_build = |failure: Failure| Failure { build: Some(Box::new(build.clone())), ..failure };
        let plan = Arc::new(plan(built, job, kernel).map_err(|why| with_build(Failure::refused(why)))?);
        let with_plan = |failure: Failure| Failure { plan: Some(Arc::clone(&plan)), ..with_build(failure) };
        let fatal = exceeded_limits(&plan, &context.limits.for_kernel(&plan))
            .into_iter()
            .find(|excess| excess.stops_launch());
        if let Some(why) = plan.complaint().map(String::from).or(fatal.map(|excess| excess.to_string())) {
            return Err(with_plan(Failure::refused(why)));
        }
        let mut bound = Bound {
            job: job.clone(),
            kernel: Arc::clone(kernel),
            plan: Arc::clone(&plan),
            storage: Vec::new(),
        };
        let storage = (0..plan.arguments.len()).map(|index| bound.store(context, index, Moment(0)));
        bound.storage = storage.collect::<Result<_, _>>().map_err(with_plan)?;
        self.bound = Some(bound);
        Ok(Prepared { tiles: 1, motion: plan.motion, build: Some(build), plan: Some(plan) })
    }

    pub(super) fn launch(&mut self, context: &Context, launch: &Launch) -> Result<Duration, Failure> {
        let (built, bound) = self.built.as_ref().zip(self.bound.as_mut()).ok_or_else(Failure::unprepared)?;
        launch.samples.clone().map(|sample| bound.launch(context, &built.kernel, Moment(sample))).sum()
    }

    pub(super) fn read(&self, context: &Context, launches: u32, detail: Detail) -> Result<Readout, Failure> {
        let Bound { job, plan, storage, .. } = self.bound.as_ref().ok_or_else(Failure::unprepared)?;
        let (mut tables, mut duration) = (Vec::new(), Duration::ZERO);
        for (index, (argument, storage)) in plan.arguments.iter().zip(storage).enumerate() {
            let output = Some(&plan.output).filter(|output| output.argument == index);
            if output.is_some() || (detail == Detail::Full && argument.parameter.is_writable) {
                let (bytes, overrun) = storage.read(context, &mut duration)?;
                tables.push(Table { overrun, ..Table::of(argument, bytes, output) });
            }
        }
        let shown = tables.iter().find(|table| table.is_shown).ok_or_else(Failure::unprepared)?;
        let mut picture = shown.picture(&plan.output, job.settings.size, launches);
        match detail {
            Detail::Full => picture.tables = tables,
            Detail::Display => picture.floats = Vec::new(),
        }
        Ok(Readout { picture, rays: 0, duration })
    }
}

fn plan(built: &Built, job: &Job, kernel: &Kernel) -> Result<Plan, String> {
    let settings = &job.settings;
    let mut local = settings.local.map(|local| vec![local.width as usize, local.height as usize]);
    // The settings have no third side.
    local
        .iter_mut()
        .zip(kernel.launch.local.iter().flatten().nth(2))
        .for_each(|(local, depth)| local.push(*depth as usize));
    let question = Question {
        syntax: &built.syntax,
        launch: &kernel.launch,
        entry: &built.entry,
        parameters: &built.parameters,
        size: [settings.size.width, settings.size.height],
        local: local.or(built.required_group.clone()),
        sphere_count: job.world.spheres.len(),
    };
    let mut plan = question.answer()?;
    (plan.entries, plan.local_bytes, plan.group_limit) =
        (built.entries.clone(), built.local_bytes, built.group_limit);
    Ok(plan)
}

impl Bound {
    fn store(&self, context: &Context, index: usize, moment: Moment) -> Result<Storage, Failure> {
        let (settings, argument) = (&self.job.settings, &self.plan.arguments[index]);
        let inputs = Inputs {
            plan: &self.plan,
            launch: &self.kernel.launch,
            world: &self.job.world,
            camera: &settings.camera,
            depth: settings.depth,
            seed: settings.seed,
        };
        let mut bytes = inputs.bytes(argument, moment);
        if index == self.plan.output.argument && self.kernel.conditions.poison != 0 {
            bytes.fill(self.kernel.conditions.poison);
        }
        Storage::new(context, &self.plan, argument, bytes, self.kernel.conditions)
    }

    fn launch(
        &mut self,
        context: &Context,
        kernel: &api::Kernel,
        moment: Moment,
    ) -> Result<Duration, Failure> {
        let plan = Arc::clone(&self.plan);
        for (index, argument) in plan.arguments.iter().enumerate().filter(|_| moment.0 > 0) {
            match argument.contents {
                Contents::Previous(output) => self.storage.swap(index, output),
                _ if argument.changes() => self.storage[index] = self.store(context, index, moment)?,
                _ => {}
            }
        }
        for (index, (argument, storage)) in (0..).zip(plan.arguments.iter().zip(&self.storage)) {
            let named = |failure: Failure| {
                Failure::new(Stage::Driver, format!("{failure}, which is `{}`", argument.parameter))
            };
            kernel.set(index, &storage.argument()).map_err(named)?;
        }
        context.run(kernel, &plan.global, plan.local.as_deref())
    }
}
