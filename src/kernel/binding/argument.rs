//! Guesses each argument from its name, its type and its use.

use super::fields::{is_camera, is_light};
use super::{Argument, Binder, Contents, Layout, Meaning, Parameter, Passing, Space, habits, names};
use crate::kernel::syntax::Access;
use crate::kernel::{BufferSpec, Channel, Fill, Given};

/// For a table of which nothing else is known. As `float4`s it still fits constant memory.
pub(super) const TABLE_LENGTH: usize = 1024;

impl<'a> Binder<'a> {
    pub(super) fn accesses(&self, parameter: &Parameter) -> Vec<Access<'a>> {
        self.function.map(|function| function.accesses(&parameter.name)).unwrap_or_default()
    }

    pub(super) fn arguments(&self) -> Result<Vec<Argument>, String> {
        self.question.parameters.iter().map(|(parameter, layout)| self.argument(parameter, layout)).collect()
    }

    fn argument(&self, parameter: &Parameter, layout: &Layout) -> Result<Argument, String> {
        let (accesses, given) = (self.accesses(parameter), self.question.given(&parameter.name));
        let is_unreadable = self.function.is_none_or(|function| function.has_errors() && accesses.is_empty());
        let mut argument = Argument {
            parameter: parameter.clone(),
            layout: layout.clone(),
            declared: layout.clone(),
            count: 1,
            contents: Contents::Nothing,
            channel: None,
            is_read: accesses.iter().any(|access| access.reads),
            is_written: parameter.is_writable
                && (is_unreadable || accesses.iter().any(|access| access.writes)),
            is_given: given.is_some(),
        };
        let spec = self.question.launch.buffer(&parameter.name);
        match parameter.passing {
            Passing::Sampler => {}
            Passing::Image => self.image(&mut argument, &accesses, spec),
            Passing::Pointer(Space::Local) => {
                // Tiles often have a border, or a spare column.
                argument.count = self.local.as_ref().map_or(256, |local| local.iter().product())
                    * habits::stride(&accesses).max(2);
            }
            Passing::Pointer(_) if matches!(given, None | Some(Given::Buffer(_))) => {
                self.buffer(&mut argument, &accesses);
            }
            _ => {
                argument.contents = Contents::Fields(self.fields(parameter, layout, false));
                let is_array = parameter.passing != Passing::Value;
                argument.count = if is_array && argument.has_scene() { self.sphere_count() } else { 1 };
            }
        }
        match (spec, given) {
            (Some(spec), _) => self.obey(spec, &mut argument)?,
            (_, Some(Given::Numbers(numbers))) if layout.is_struct() || numbers.len() > layout.lanes() => {
                self.obey(
                    &BufferSpec { values: Some(numbers.clone()), ..BufferSpec::default() },
                    &mut argument,
                )?;
            }
            _ => {}
        }
        Ok(argument)
    }

    pub(super) fn sphere_count(&self) -> usize {
        super::shape::fixed_sphere_count(self.question.syntax).unwrap_or(self.question.sphere_count).max(1)
    }

    fn image(&self, argument: &mut Argument, accesses: &[Access<'_>], spec: Option<&BufferSpec>) {
        let uses = |ending: &str| {
            accesses.iter().any(|access| access.node.callee().is_some_and(|callee| callee.ends_with(ending)))
        };
        let guess = match (uses("imageui"), uses("imagei")) {
            (true, _) => Channel::UnsignedInt8,
            (_, true) => Channel::SignedInt32,
            _ => Channel::UnormInt8,
        };
        argument.set_channel(spec.and_then(|spec| spec.channel).unwrap_or(guess));
        argument.count = self.question.pixels();
        argument.contents = match argument.parameter.type_name.contains("image2d_t") {
            true => Contents::Filled(if argument.parameter.is_writable { Fill::Zero } else { Fill::Random }),
            false => Contents::Unbound(format!(
                "`{}` cannot be bound: of the images, raydiff makes only `image2d_t`",
                argument.parameter
            )),
        };
    }

    fn buffer(&self, argument: &mut Argument, accesses: &[Access<'_>]) {
        let (parameter, layout) = (&argument.parameter, &argument.layout);
        let is_per_item = accesses.iter().any(Access::is_per_item);
        let is_single = !accesses.is_empty() && accesses.iter().all(Access::is_of_first_item);
        let per_item = self.cells().saturating_mul(habits::stride(accesses));
        let stands_alone = !argument.is_written
            && (is_single || (accesses.is_empty() && names::of_launch(&parameter.name).is_some()));
        let spheres = self
            .sphere_fields(parameter, layout)
            .filter(|_| !(is_per_item && (argument.is_written || !self.has_scene())));
        let (count, contents) = if let Some(fields) =
            spheres.filter(|_| !argument.is_written || layout.is_struct())
        {
            (
                if fields.iter().any(|field| field.sphere.is_some()) { 1 } else { self.sphere_count() },
                Contents::Fields(fields),
            )
        } else if names::mentions(&parameter.name, "seed rand rng") && !stands_alone {
            // Kernels often take one for each sample, and reach past their own.
            let samples = self.samples_per_launch().max(2);
            let fill = if layout.first_scalar().is_float() { Fill::Random } else { Fill::Seeds };
            (per_item.saturating_mul(samples).saturating_add(TABLE_LENGTH), Contents::Filled(fill))
        } else if stands_alone || ((is_camera(parameter) || is_light(parameter, layout)) && !is_per_item) {
            (1, Contents::Fields(self.fields(parameter, layout, false)))
        } else if argument.is_written {
            let is_input_too = argument.is_read
                && !super::output::is_named_as_output(&parameter.name)
                && !self.has_frame_counter();
            let is_tally = accesses.iter().any(|access| access.node.is_atomic());
            (per_item, Contents::Filled(if is_input_too && !is_tally { Fill::Random } else { Fill::Zero }))
        } else if accesses.is_empty() {
            (
                self.question.pixels().min(if parameter.is_writable { usize::MAX } else { TABLE_LENGTH }),
                Contents::Filled(Fill::Zero),
            )
        } else if layout.is_struct()
            && !(is_per_item && layout.leaves.iter().all(|leaf| leaf.scalar.is_float()))
        {
            (1, Contents::Unbound(unbound(parameter)))
        } else {
            (if is_per_item { per_item } else { TABLE_LENGTH }, Contents::Filled(Fill::Random))
        };
        (argument.count, argument.contents) = (count, contents);
    }

    /// How many items a buffer with one for each work-item needs. A matrix that is told one side is square.
    pub(super) fn cells(&self) -> usize {
        let is_matrix =
            self.global.len() == 2 && self.names().any(|name| names::is_among(name, "n m k dim size"));
        let is_told_height = self.names().any(|name| names::of_launch(name) == Some(Meaning::Height));
        let side = self.question.size.into_iter().max().unwrap_or(1) as usize;
        if is_matrix && !is_told_height { side * side } else { self.question.pixels() }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.question.parameters.iter().map(|(parameter, _)| parameter.name.as_str())
    }

    pub(super) fn has_frame_counter(&self) -> bool {
        let fields = self
            .question
            .parameters
            .iter()
            .flat_map(|(_, layout)| &layout.leaves)
            .map(|leaf| leaf.path.as_str());
        let scalars = self
            .question
            .parameters
            .iter()
            .filter(|(parameter, layout)| parameter.passing != Passing::Image && layout.lanes() == 1);
        let is_named = scalars
            .map(|(parameter, _)| parameter.name.as_str())
            .chain(fields)
            .any(|name| names::of_launch(name) == Some(Meaning::Frame));
        is_named || self.question.launch.args.values().any(|given| *given == Given::Meaning(Meaning::Frame))
    }

    /// Whether any argument has a sphere's size, without which centres and colours are not a scene.
    pub(super) fn has_scene(&self) -> bool {
        let buffers = self
            .question
            .parameters
            .iter()
            .filter(|(parameter, _)| matches!(parameter.passing, Passing::Pointer(_)));
        buffers.into_iter().any(|(parameter, _)| {
            names::mentions(&format!("{} {}", parameter.name, parameter.type_name), "sphere ball radi")
        })
    }

    fn samples_per_launch(&self) -> usize {
        let value = |name: &str| match self.question.given(name) {
            Some(Given::Numbers(numbers)) => numbers.first().copied().unwrap_or(1.0),
            _ => names::usual_value(name, false),
        };
        self.names()
            .filter(|name| names::mentions(name, "sample spp") && names::of_launch(name).is_none())
            .map(value)
            .fold(1.0, f64::max) as usize
    }
}

impl Argument {
    pub(super) fn set_channel(&mut self, channel: Channel) {
        (self.channel, self.layout) = (Some(channel), Layout::of_number(channel.scalar(), 4));
    }
}

fn unbound(parameter: &Parameter) -> String {
    let name = &parameter.name;
    format!(
        "the argument `{parameter}` cannot be guessed. Add a line such as this to the launch file, under [args]:\n\
         {name} = {{ file = \"{name}.bin\" }}  # the bytes that your host uploads; or {{ count = 16, fill = \"zero\" }}"
    )
}
