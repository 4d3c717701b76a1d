//! How a kernel is launched: every guess, as data that the user can be shown.

use serde::{Deserialize, Serialize};

use super::layout::Leaf;
use super::{Layout, Meaning};
use crate::kernel::{Channel, Colors, Fill, Format, Order, Rows, word_for};
use crate::words::{self, counted};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) entry: String,
    /// All the source's kernels.
    pub(crate) entries: Vec<String>,
    pub(crate) size: [u32; 2],
    pub(crate) global: Vec<usize>,
    /// `None` leaves it to the driver.
    pub(crate) local: Option<Vec<usize>>,
    pub(super) is_local_guessed: bool,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) output: Output,
    pub(crate) motion: Motion,
    pub(crate) colors: Colors,
    /// The kernel's numbers for diffuse, metal, glass and a lamp.
    pub(super) materials: [i64; 4],
    pub(crate) first_frame: u32,
    /// How many spheres the source insists on.
    pub(super) sphere_limit: Option<usize>,
    /// By the driver: the local memory that the kernel itself declares, and its largest work-group.
    pub(crate) local_bytes: u64,
    pub(crate) group_limit: Option<u64>,
}

/// What a second launch does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    Still,
    /// Each launch builds on the one before.
    Accumulating,
    /// Each launch draws a later moment from nothing.
    Animated,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// Without its `*`.
    pub(crate) type_name: String,
    pub(crate) passing: Passing,
    /// Whether its qualifiers let the kernel write to it.
    pub(crate) is_writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Passing {
    Value,
    Pointer(Space),
    Image,
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Space {
    Global,
    Constant,
    Local,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Argument {
    pub(crate) parameter: Parameter,
    /// Of one item. The launch file's `type` replaces the argument's own.
    pub(crate) layout: Layout,
    /// Of the argument's own type.
    pub(crate) declared: Layout,
    pub(crate) count: usize,
    pub(crate) contents: Contents,
    /// For images.
    pub(crate) channel: Option<Channel>,
    pub(crate) is_read: bool,
    pub(crate) is_written: bool,
    /// Whether the launch file has a line for it.
    pub(crate) is_given: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Contents {
    /// One field for each leaf of the layout. Item `i` describes sphere `i`.
    Fields(Vec<Field>),
    Filled(Fill),
    /// The launch file's `values` or `file`.
    Data,
    /// An image that holds what this argument, another image, received last time.
    Previous(usize),
    /// Local memory and samplers.
    Nothing,
    /// With why, and what to add to the launch file.
    Unbound(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) meaning: Meaning,
    /// Which of the meaning's numbers the leaf starts at.
    pub(crate) component: usize,
    /// For a sphere that is part of a larger struct.
    pub(crate) sphere: Option<usize>,
    /// For `Meaning::Number`.
    pub(crate) numbers: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Output {
    /// An index into the arguments.
    pub(crate) argument: usize,
    pub(crate) format: Format,
    /// How many items make a pixel.
    pub(crate) channels: usize,
    pub(crate) order: Order,
    pub(crate) rows: Rows,
    pub(crate) gamma: f32,
    pub(crate) is_sum: bool,
    pub(crate) white: f32,
    /// Whether numbers are stored as the kernel gives them, as they are not by `write_imagef`.
    pub(super) is_unscaled: bool,
}

impl Motion {
    pub(super) fn of(arguments: &[Argument]) -> Self {
        let has = |meaning| arguments.iter().any(|argument| argument.has(meaning));
        let is_seeds = |argument: &Argument| argument.contents == Contents::Filled(Fill::Seeds);
        let keeps = |argument: &&Argument| {
            (argument.is_read && argument.is_written) || matches!(argument.contents, Contents::Previous(_))
        };
        let has_memory =
            arguments.iter().filter(keeps).any(|argument| argument.is_memory() && !is_seeds(argument));
        let has_fresh_seeds =
            has(Meaning::Seed) || arguments.iter().any(|argument| is_seeds(argument) && argument.is_written);
        let has_state = arguments.iter().any(|argument| argument.is_memory() && keeps(&argument));
        match has(Meaning::Frame) || has(Meaning::Time) {
            true if has_state => Self::Accumulating,
            true => Self::Animated,
            false if has_memory && has_fresh_seeds && arguments.iter().any(Argument::has_scene) => {
                Self::Accumulating
            }
            _ => Self::Still,
        }
    }
}

impl Parameter {
    /// What the launch file calls one of its leaves.
    pub(crate) fn key(&self, leaf: &Leaf) -> String {
        if leaf.path.is_empty() { self.name.clone() } else { format!("{}.{}", self.name, leaf.path) }
    }
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.passing {
            Passing::Pointer(space) => {
                write!(f, "{} {} *{}", format!("{space:?}").to_lowercase(), self.type_name, self.name)
            }
            _ => write!(f, "{} {}", self.type_name, self.name),
        }
    }
}

impl Field {
    pub(super) fn of(meaning: Meaning) -> Self {
        Self { meaning, component: 0, sphere: None, numbers: Vec::new() }
    }

    pub(super) fn fixed(numbers: Vec<f64>) -> Self {
        Self { numbers, ..Self::of(Meaning::Number) }
    }
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.meaning {
            Meaning::Number => crate::kernel::Given::Numbers(self.numbers.clone()).fmt(f),
            meaning if self.component > 0 => write!(f, "{}[{}]", word_for(&meaning), self.component),
            meaning => f.write_str(&word_for(&meaning)),
        }
    }
}

impl Argument {
    pub(crate) fn bytes(&self) -> usize {
        self.layout.bytes.saturating_mul(self.count)
    }

    /// Whether it is a buffer or an image.
    pub(crate) fn is_memory(&self) -> bool {
        matches!(self.parameter.passing, Passing::Image | Passing::Pointer(Space::Global | Space::Constant))
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&Leaf, &Field)> {
        self.layout.leaves.iter().zip(if let Contents::Fields(fields) = &self.contents {
            &fields[..]
        } else {
            &[]
        })
    }

    pub(crate) fn has(&self, meaning: Meaning) -> bool {
        self.fields().any(|(_, field)| field.meaning == meaning)
    }

    pub(crate) fn has_scene(&self) -> bool {
        self.fields().any(|(_, field)| field.meaning.is_of_sphere())
    }

    /// Whether it must be passed anew for each launch.
    pub(crate) fn changes(&self) -> bool {
        [Meaning::Frame, Meaning::Time, Meaning::Seed].into_iter().any(|meaning| self.has(meaning))
    }

    /// What is passed, in a few words.
    pub(crate) fn summary(&self) -> String {
        let amount = match self.channel {
            Some(channel) => format!("CL_RGBA, {}", channel.constant()),
            None => format!(
                "{} of {}",
                counted(self.count as u64, "item"),
                words::bytes(self.layout.bytes as u64)
            ),
        };
        match &self.contents {
            Contents::Fields(fields) if self.count == 1 && fields.len() == 1 => fields[0].to_string(),
            Contents::Fields(_) if self.layout.lanes() == 4 && self.has(Meaning::Center) => {
                format!("{amount}, each sphere's center and radius")
            }
            Contents::Fields(fields) if fields.len() == 1 => format!("{amount}, each sphere's {}", fields[0]),
            Contents::Fields(_) if self.has_scene() => format!("{amount}, the scene's spheres"),
            Contents::Nothing if self.parameter.passing == Passing::Sampler => {
                "nearest, clamped to the edge, in pixels".into()
            }
            Contents::Fields(_) | Contents::Nothing => amount,
            Contents::Filled(fill) => format!("{amount}, fill {}", word_for(fill)),
            Contents::Data => format!("{amount}, from the launch file"),
            Contents::Previous(_) => format!("{amount}, the previous frame"),
            Contents::Unbound(_) => "not bound".into(),
        }
    }
}

impl Plan {
    pub(crate) fn shown(&self) -> &Argument {
        &self.arguments[self.output.argument]
    }

    /// Whether it makes a picture, rather than numbers that raydiff lays out as one.
    pub(crate) fn draws(&self) -> bool {
        self.global.len() > 1
            || self.shown().channel.is_some()
            || self.arguments.iter().any(|argument| argument.has(Meaning::Width))
            || super::output::is_named_as_picture(&self.shown().parameter.name)
    }

    /// The pixel of the work-item with this global id, if there is one item to a pixel.
    pub(crate) fn pixel_of(&self, [x, y]: [usize; 2]) -> Option<usize> {
        let [width, height] = self.size.map(|side| side as usize);
        let [x, y] = if self.global.len() == 1 { [x % width, x / width] } else { [x, y] };
        (x < width && y < height)
            .then(|| x + width * if self.output.rows == Rows::Top { y } else { height - 1 - y })
    }

    pub(crate) fn uses_camera(&self) -> bool {
        self.arguments.iter().flat_map(Argument::fields).any(|(_, field)| field.meaning.is_of_camera())
    }

    /// The guesses that rest on little, and that could make a correct kernel misbehave.
    pub(crate) fn weak_guesses(&self) -> Vec<String> {
        let describe = |argument: &Argument| match &argument.contents {
            Contents::Fields(fields) if fields.len() == 1 && fields[0].meaning == Meaning::Number => {
                Some(format!("{} = {}", argument.parameter.name, fields[0]))
            }
            Contents::Filled(Fill::Random) | Contents::Nothing
                if matches!(argument.parameter.passing, Passing::Pointer(_)) =>
            {
                Some(format!("{} for {}", counted(argument.count as u64, "item"), argument.parameter.name))
            }
            _ => None,
        };
        let group = self
            .local
            .iter()
            .filter(|_| self.is_local_guessed)
            .map(|local| format!("a work-group of {}", words::sides(local)));
        group
            .chain(self.arguments.iter().filter(|argument| !argument.is_given).filter_map(describe))
            .collect()
    }

    /// Why the first argument that could not be bound was not.
    pub(crate) fn complaint(&self) -> Option<&str> {
        self.arguments.iter().find_map(|argument| {
            if let Contents::Unbound(why) = &argument.contents { Some(why.as_str()) } else { None }
        })
    }

    /// The ranges, as in `64x48 in groups of 8x8`.
    pub(crate) fn ranges(&self) -> String {
        let groups = self
            .local
            .as_deref()
            .map_or("that the driver chooses".into(), |local| format!("of {}", words::sides(local)));
        format!("{} items in groups {groups}", words::sides(&self.global))
    }
}

/// Everything that raydiff passes, for the user to hold against their own host code.
impl std::fmt::Display for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut rows = Vec::new();
        for argument in &self.arguments {
            rows.push([format!("  {}", argument.parameter), argument.summary()]);
            let fields = argument.fields().filter(|(leaf, _)| !leaf.path.is_empty()).take(40);
            rows.extend(
                fields.map(|(leaf, field)| [format!("      +{:<3} {leaf}", leaf.offset), field.to_string()]),
            );
        }
        let Output { format, order, rows: first_row, .. } = &self.output;
        let is_grey =
            self.shown().layout.lanes() * self.output.channels * self.shown().layout.first_scalar().bytes()
                == 1;
        let order = if *format == Format::Color && !is_grey {
            format!(", {}", word_for(order))
        } else {
            String::new()
        };
        writeln!(f, "{}: {}\n{}", self.entry, self.ranges(), words::columns(&rows))?;
        write!(
            f,
            "shown: {} as a {}{order}, row 0 at the {}",
            self.shown().parameter.name,
            if *format == Format::Color { "picture" } else { "field" },
            word_for(first_row)
        )
    }
}
