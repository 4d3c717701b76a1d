//! Guesses each argument from its name, its type and its use.

use super::layout::Leaf;
use super::{Argument, Binder, Contents, Field, Layout, Meaning, Parameter, Passing, Space, habits, names};
use crate::kernel::syntax::Access;
use crate::kernel::{BufferSpec, Channel, Fill, Given};

/// For a table of which nothing else is known. As `float4`s it still fits constant memory.
const TABLE_LENGTH: usize = 1024;
const COUNT_WORDS: &str = "n count size length len num total number";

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
                argument.count = self.local.as_ref().map_or(256, |local| local.iter().product())
                    * habits::stride(&accesses);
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

    fn sphere_count(&self) -> usize {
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
        let per_item = self.question.pixels().saturating_mul(habits::stride(accesses));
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
        } else if stands_alone || (is_camera(parameter) && !is_per_item) {
            (1, Contents::Fields(self.fields(parameter, layout, false)))
        } else if argument.is_written {
            let is_input_too = argument.is_read
                && !super::output::is_named_as_output(&parameter.name)
                && !self.has_frame_counter();
            let is_tally = accesses
                .iter()
                .any(|access| access.node.callee().is_some_and(|callee| callee.starts_with("atom")));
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

    fn names(&self) -> impl Iterator<Item = &str> {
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
    fn has_scene(&self) -> bool {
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

    /// The fields of a buffer that holds something for each sphere, if this is one.
    fn sphere_fields(&self, parameter: &Parameter, layout: &Layout) -> Option<Vec<Field>> {
        let fields = self.fields(parameter, layout, true);
        let has = |meanings: &[Meaning]| fields.iter().any(|field| meanings.contains(&field.meaning));
        let is_named_so =
            names::mentions(&format!("{} {}", parameter.name, parameter.type_name), "sphere ball");
        let is_whole = has(&[Meaning::Center, Meaning::X])
            && (is_named_so || has(&[Meaning::Radius, Meaning::RadiusSquared]));
        let is_part = self.has_scene() && fields.iter().any(|field| field.meaning.is_of_sphere());
        let is_something_else = names::mentions(
            &format!("{} {}", parameter.name, parameter.type_name),
            "light lamp cam plane tri box node mesh",
        );
        ((is_whole || (is_part && !has(&[Meaning::Center, Meaning::X])) || (is_part && !layout.is_struct()))
            && !is_something_else)
            .then_some(fields)
    }

    fn fields(&self, parameter: &Parameter, layout: &Layout, are_spheres: bool) -> Vec<Field> {
        let field = |leaf: &Leaf| match self.question.given(&parameter.key(leaf)) {
            Some(Given::Numbers(numbers)) => Field::fixed(numbers.clone()),
            Some(Given::Meaning(meaning)) => Field::of(*meaning),
            _ => {
                let path: Vec<&str> = [parameter.name.as_str()]
                    .into_iter()
                    .chain(leaf.path.split('.'))
                    .filter(|part| !part.is_empty())
                    .collect();
                let member = path
                    .iter()
                    .find(|part| names::mentions(part, "sphere"))
                    .and_then(|part| part.split(['[', ']']).nth(1)?.parse().ok());
                let is_sphere = member.is_some()
                    || (are_spheres && !layout.leaves.iter().any(|leaf| leaf.path.contains("].")));
                let guess = if is_sphere {
                    sphere_field(&path, leaf, layout)
                } else {
                    self.other_field(parameter, &path, leaf)
                };
                Field { sphere: member, ..guess }
            }
        };
        layout.leaves.iter().map(field).collect()
    }

    fn other_field(&self, parameter: &Parameter, path: &[&str], leaf: &Leaf) -> Field {
        let (name, component, is_vector) = subject(path, leaf);
        let is_in_camera = path.len() > 1 && is_camera(parameter)
            || path[..path.len() - 1].iter().any(|part| names::mentions(part, "cam"));
        let is_axis = leaf.lanes >= 3 && names::is_among(name, "u v w");
        let split =
            name.char_indices().last().filter(|_| !is_vector).and_then(|(at, _)| {
                Some((&name[..at], names::component(&name[at..]).filter(|axis| *axis < 3)?))
            });
        let whole =
            [names::of_camera(name, is_in_camera || is_axis), names::of_launch(name)].into_iter().flatten();
        let suits = |meaning: &Meaning| match meaning {
            Meaning::Fov => true,
            Meaning::Time => leaf.scalar.is_float() || name.len() > 2,
            Meaning::Width | Meaning::Height | Meaning::Depth if leaf.scalar.is_float() => {
                name.len() > 1 && *meaning != Meaning::Depth
            }
            _ => meaning.is_vector() == is_vector,
        };
        // `cam_x`, `cam_y` and `cam_z` are one vector.
        let part = split.and_then(|(stem, axis)| {
            Some((names::of_camera(stem, false).filter(|meaning| meaning.is_vector())?, axis))
        });
        match whole.into_iter().find(suits).map(|meaning| (meaning, component)).or(part) {
            Some((Meaning::Fov, _)) if !self.habits.converts_degrees() => Field::of(Meaning::FovRadians),
            Some((meaning, component)) => Field { component, ..Field::of(meaning) },
            None if leaf.lanes == 16 => {
                Field::fixed((0..16).map(|index| f64::from(index % 5 == 0)).collect())
            }
            None => Field::fixed(vec![names::usual_value(name, leaf.scalar.is_float()); leaf.lanes.min(16)]),
        }
    }

    fn obey(&self, spec: &BufferSpec, argument: &mut Argument) -> Result<(), String> {
        let name = &argument.parameter.name;
        if let Some((scalar, lanes)) = spec.item.filter(|_| argument.channel.is_none()) {
            let bytes = argument.bytes();
            argument.layout = Layout::of_number(scalar, lanes);
            argument.count = bytes.div_ceil(argument.layout.bytes);
        }
        let is_guess_void = matches!(argument.contents, Contents::Unbound(_))
            || (spec.item.is_some() && matches!(argument.contents, Contents::Fields(_)));
        let listed = spec.values.as_ref().map(|values| values.len().div_ceil(argument.layout.lanes().max(1)));
        if let Some(meanings) = &spec.fields {
            let (scalar, step) = (argument.layout.first_scalar(), argument.layout.first_scalar().bytes());
            let leaf = |index: usize| Leaf {
                path: format!("[{index}]"),
                offset: index * step,
                scalar,
                lanes: 1,
                is_material: false,
            };
            argument.layout =
                Layout { bytes: meanings.len() * step, leaves: (0..meanings.len()).map(leaf).collect() };
            (argument.count, argument.contents) =
                (self.sphere_count(), Contents::Fields(meanings.iter().copied().map(Field::of).collect()));
        } else if let Some(file) = &spec.file {
            if argument.channel.is_some() && file.bytes.len() != argument.bytes() {
                return Err(format!(
                    "{} has {} bytes, and the image `{name}` needs {}",
                    file.name,
                    file.bytes.len(),
                    argument.bytes()
                ));
            }
            if !file.bytes.len().is_multiple_of(argument.layout.bytes.max(1)) {
                argument.layout = Layout::of_number(crate::kernel::Scalar::Uchar, 1);
            }
            (argument.count, argument.contents) =
                (file.bytes.len() / argument.layout.bytes.max(1), Contents::Data);
        } else if let Some(count) = listed {
            (argument.count, argument.contents) = (count, Contents::Data);
        } else if argument.is_memory() && (spec.fill.is_some() || is_guess_void) {
            argument.contents = Contents::Filled(spec.fill.unwrap_or(Fill::Zero));
        }
        argument.count = if argument.channel.is_some() {
            self.question.pixels()
        } else {
            spec.count.unwrap_or(argument.count)
        };
        if argument.parameter.passing == Passing::Value && argument.bytes() != argument.declared.bytes {
            return Err(format!(
                "the launch file gives {} bytes for `{}`, which takes {}",
                argument.bytes(),
                argument.parameter,
                argument.declared.bytes
            ));
        }
        Ok(())
    }

    /// Gives `n`, `count` and `num_lights` the length of the buffer that they most likely speak of.
    pub(super) fn settle_counts(&self, arguments: &mut [Argument]) {
        for index in 0..arguments.len() {
            let argument = &arguments[index];
            let is_open = !argument.is_given && argument.has(Meaning::Number) && argument.layout.lanes() == 1;
            if let Some(field) = self
                .count_for(&argument.parameter.name, arguments)
                .filter(|_| is_open && !argument.layout.first_scalar().is_float())
            {
                arguments[index].contents = Contents::Fields(vec![field]);
            }
        }
    }

    fn count_for(&self, name: &str, arguments: &[Argument]) -> Option<Field> {
        let mut buffers = arguments.iter().filter(|argument| {
            matches!(argument.parameter.passing, Passing::Pointer(Space::Global | Space::Constant))
        });
        let length = |buffer: &Argument| match buffer.has_scene() {
            true => Field::of(Meaning::SphereCount),
            false => Field::fixed(vec![(buffer.bytes() / buffer.declared.bytes.max(1)) as f64]),
        };
        if !names::is_among(name, COUNT_WORDS) {
            let is_counted = |buffer: &&Argument| {
                let (plain, stem) = (names::plain(name), names::plain(&buffer.parameter.name));
                names::is_among(
                    &plain.replacen(&stem, "", 1).replacen(stem.trim_end_matches('s'), "", 1),
                    COUNT_WORDS,
                )
            };
            let is_side = self.global.len() > 1 && names::is_among(name, "m k dim");
            return buffers.find(is_counted).map(length).or(is_side.then(|| Field::of(Meaning::Width)));
        }
        let is_table = |buffer: &&Argument| {
            !buffer.is_written && !self.accesses(&buffer.parameter).iter().any(Access::is_per_item)
        };
        let table = buffers
            .filter(is_table)
            .filter(|buffer| buffer.count > 1)
            .max_by_key(|buffer| buffer.has_scene());
        match (table, self.global.len()) {
            (Some(table), dimensions) if table.has_scene() || dimensions > 1 => Some(length(table)),
            (_, 1) if !self.names().any(|name| names::of_launch(name) == Some(Meaning::Width)) => {
                Some(Field::of(Meaning::PixelCount))
            }
            (Some(table), _) => Some(length(table)),
            _ => (!self.names().any(|name| names::of_launch(name) == Some(Meaning::Width)))
                .then(|| Field::of(Meaning::Width)),
        }
    }
}

impl Argument {
    pub(super) fn set_channel(&mut self, channel: Channel) {
        (self.channel, self.layout) = (Some(channel), Layout::of_number(channel.scalar(), 4));
    }
}

fn is_camera(parameter: &Parameter) -> bool {
    names::mentions(&parameter.name, "cam") || names::mentions(&parameter.type_name, "cam")
}

fn unbound(parameter: &Parameter) -> String {
    let name = &parameter.name;
    format!(
        "the argument `{parameter}` cannot be guessed. Add a line such as this to the launch file, under [args]:\n\
         {name} = {{ file = \"{name}.bin\" }}  # the bytes that your host uploads; or {{ count = 16, fill = \"zero\" }}"
    )
}

/// The name that a leaf goes by, which of its numbers the leaf is, and whether that is a vector: `pos.y` is `pos`, 1.
fn subject<'a>(path: &[&'a str], leaf: &Leaf) -> (&'a str, usize, bool) {
    match path {
        [.., parent, last]
            if leaf.lanes == 1 && names::component(last).is_some() && !names::is_among(last, "w") =>
        {
            (parent, names::component(last).unwrap_or(0), true)
        }
        [.., last] => (last, 0, leaf.lanes > 1),
        [] => ("", 0, false),
    }
}

fn sphere_field(path: &[&str], leaf: &Leaf, layout: &Layout) -> Field {
    let last = path.last().copied().unwrap_or("");
    let (name, component, is_vector) = subject(path, leaf);
    let has_sibling = |list: &str| {
        layout.leaves.iter().flat_map(|other| other.path.split('.')).any(|part| names::is_among(part, list))
    };
    let has_named = |meaning| {
        layout
            .leaves
            .iter()
            .flat_map(|other| other.path.split('.'))
            .any(|part| part.len() > 1 && names::of_sphere(part) == Some(meaning))
    };
    let reds = layout.leaves.iter().filter(|other| other.path.rsplit('.').next() == Some("r")).count();
    let of_vector = names::of_sphere(name).filter(|meaning| is_vector && meaning.is_vector());
    let meaning = match (of_vector, names::of_sphere(last)) {
        _ if leaf.is_material => Meaning::Material,
        // Beside a `color`, `c` is the centre.
        (Some(Meaning::Color), _)
            if name == "c"
                && (has_named(Meaning::Color) || !has_sibling("p o pos position center centre")) =>
        {
            Meaning::Center
        }
        (Some(meaning), _) => meaning,
        (_, Some(Meaning::Radius)) if names::plain(last) == "r" && has_sibling("g") && reds == 1 => {
            Meaning::Red
        }
        (_, Some(Meaning::Material)) if leaf.scalar.is_float() => Meaning::Reflectivity,
        (_, Some(Meaning::Material)) if names::mentions(last, "id index") => Meaning::Zero,
        (_, Some(meaning)) => meaning,
        // A bare `float4` is a centre and a radius.
        _ if leaf.lanes == 4 && path.len() == 1 && names::mentions(last, "sphere ball") => Meaning::Center,
        _ if names::mentions(last, "shin exponent") => return Field::fixed(vec![32.0]),
        _ => Meaning::Zero,
    };
    Field { component: if of_vector.is_some() { component } else { 0 }, ..Field::of(meaning) }
}
