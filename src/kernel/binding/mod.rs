//! Decides what to pass to a kernel, from its signature, its syntax tree and its launch file.

mod argument;
mod contents;
mod counts;
mod fields;
mod given;
mod habits;
mod layout;
mod meaning;
mod names;
mod output;
mod plan;
mod shape;

pub(crate) use contents::{Inputs, Moment};
pub(crate) use layout::{Layout, LayoutProbe};
pub(crate) use meaning::Meaning;
pub(crate) use plan::{Argument, Contents, Field, Motion, Output, Parameter, Passing, Plan, Space};
pub(crate) use shape::{Sizing, choose_entry, largest_divisor, supplied_macros};

use super::syntax::{Function, Syntax};
use super::{Colors, Given, LaunchFile};
use crate::files;
use habits::Habits;

/// All that is known about a launch before anything is guessed.
pub(crate) struct Question<'a> {
    pub(crate) syntax: &'a Syntax,
    pub(crate) launch: &'a LaunchFile,
    pub(crate) entry: &'a str,
    /// As the driver reports them, with layouts from the device's compiler.
    pub(crate) parameters: &'a [(Parameter, Layout)],
    pub(crate) size: [u32; 2],
    /// From a flag, the launch file or `reqd_work_group_size`.
    pub(crate) local: Option<Vec<usize>>,
    pub(crate) sphere_count: usize,
}

/// The question, and what has been worked out for all arguments alike.
struct Binder<'a> {
    question: &'a Question<'a>,
    /// `None` where the parser could not follow the source.
    function: Option<Function<'a>>,
    habits: Habits<'a>,
    global: Vec<usize>,
    local: Option<Vec<usize>>,
}

impl Question<'_> {
    /// An argument that cannot be bound is `Contents::Unbound`; only a launch that makes no sense at all is an error.
    pub(crate) fn answer(&self) -> Result<Plan, String> {
        let function = self.syntax.function(self.entry);
        let habits = Habits::of(function);
        let (global, local) = shape::ranges(self, &habits);
        let binder = Binder { question: self, function, habits, global, local };
        let mut arguments = binder.arguments()?;
        self.reject_strays(&arguments)?;
        let output = binder.output(&mut arguments)?;
        binder.settle_counts(&mut arguments);
        let motion = Motion::of(&arguments);
        let writes_integers = !arguments[output.argument].layout.first_scalar().is_float();
        let colors = self.launch.colors.unwrap_or(
            match binder.habits.takes_levels(writes_integers && output.is_unscaled) {
                true => Colors::Levels,
                false => Colors::Linear,
            },
        );
        Ok(Plan {
            entry: self.entry.into(),
            entries: Vec::new(),
            size: self.size,
            output: Output { is_sum: output.is_sum && motion == Motion::Accumulating, ..output },
            motion,
            colors,
            materials: names::material_numbers(self.syntax),
            first_frame: binder.first_frame(&arguments),
            sphere_limit: shape::fixed_sphere_count(self.syntax),
            is_local_guessed: self.local.is_none() && binder.local.is_some(),
            global: binder.global,
            local: binder.local,
            arguments,
            local_bytes: 0,
            group_limit: None,
        })
    }

    /// A misspelt name in `[args]` would otherwise be ignored in silence.
    fn reject_strays(&self, arguments: &[Argument]) -> Result<(), String> {
        let fields = arguments
            .iter()
            .flat_map(|argument| argument.layout.leaves.iter().map(|leaf| argument.parameter.key(leaf)));
        let mut known: Vec<String> =
            arguments.iter().map(|argument| argument.parameter.name.clone()).chain(fields).collect();
        known.dedup();
        // The launch file may serve several kernels of one source.
        let others =
            self.syntax.functions().into_iter().filter(|other| other.is_kernel() && other.name != self.entry);
        let elsewhere: Vec<&str> =
            others.flat_map(Function::parameters).map(|parameter| parameter.name).collect();
        let is_known = |key: &str| {
            known.iter().any(|name| {
                name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            })
        };
        let is_stray =
            |key: &&String| !is_known(key) && !elsewhere.contains(&key.split('.').next().unwrap_or(""));
        let Some(stray) = self.launch.args.keys().find(is_stray) else { return Ok(()) };
        let known: Vec<&str> = known.iter().take(60).map(String::as_str).collect();
        Err(format!("the launch file has an {}", files::unknown("argument", stray, &known)))
    }

    fn given(&self, key: &str) -> Option<&Given> {
        self.launch.args.get(key)
    }

    fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }
}

impl Binder<'_> {
    /// 1 where the kernel divides by its frame counter, or takes one from it.
    fn first_frame(&self, arguments: &[Argument]) -> u32 {
        let counters = arguments
            .iter()
            .flat_map(|argument| argument.fields().map(move |(leaf, field)| (argument, leaf, field)));
        let mut counters = counters.filter(|(_, _, field)| field.meaning == Meaning::Frame);
        let name = |argument: &Argument, leaf: &layout::Leaf| {
            argument.parameter.key(leaf).rsplit('.').next().unwrap_or("").to_owned()
        };
        counters.any(|(argument, leaf, _)| self.habits.counts_from_one(&name(argument, leaf))).into()
    }
}
