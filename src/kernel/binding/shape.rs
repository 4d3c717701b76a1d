//! Which kernel to launch, at what size, and over which ranges.

use super::habits::Habits;
use super::{Meaning, Question, names};
use crate::files;
use crate::kernel::LaunchFile;
use crate::kernel::syntax::{Function, Syntax};

/// Suits every work-group that is a power of two, and kernels that take their picture to be square.
const SQUARE: [u32; 2] = [512, 512];

/// What a kernel's source and launch file say about its picture's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sizing {
    /// The source's own figures: any other size would not fit its indices.
    Written([u32; 2]),
    Given([u32; 2]),
    /// Any square will do.
    Square,
    Free,
}

/// The kernel that the launch file names, or else the likeliest to draw.
pub(crate) fn choose_entry<'a>(
    syntax: &Syntax,
    launch: &LaunchFile,
    entries: &[&'a str],
) -> Result<&'a str, String> {
    if let Some(wanted) = launch.kernel.as_deref().filter(|_| !entries.is_empty()) {
        let found = entries.iter().find(|entry| **entry == wanted);
        return found
            .copied()
            .ok_or_else(|| format!("the launch file has an {}", files::unknown("kernel", wanted, entries)));
    }
    let promise = |entry: &&&str| {
        let is_chore = names::mentions(entry, "init clear reset seed setup copy fill");
        let is_main = names::mentions(entry, "render trace draw main radiance shade");
        (!is_chore, is_main, syntax.function(entry).map_or(0, |function| function.code().len()))
    };
    entries.iter().max_by_key(promise).copied().ok_or_else(|| "the source has no `__kernel` function".into())
}

fn named_number(syntax: &Syntax, meaning: Meaning) -> Option<f64> {
    let candidates = syntax
        .named_numbers()
        .filter(|(name, value)| *value >= 1.0 && names::of_launch(name) == Some(meaning));
    // `COLS` may count a checkerboard's squares; `WIDTH` is the picture's.
    let is_plain = |name: &str| {
        meaning == Meaning::SphereCount || names::mentions(name, "width height res") || name.len() == 1
    };
    candidates
        .filter(|(name, value)| {
            is_plain(name)
                && !names::mentions(name, "tex")
                && !names::plain(name).starts_with('k')
                && (name.len() > 1 || *value >= 32.0)
        })
        .max_by_key(|(name, _)| name.len())
        .map(|(_, value)| value)
}

pub(super) fn fixed_sphere_count(syntax: &Syntax) -> Option<usize> {
    named_number(syntax, Meaning::SphereCount).map(|count| count as usize)
}

/// `-D` options for the size and the sphere count, where the source uses a name for one and leaves it undefined.
pub(crate) fn supplied_macros(syntax: &Syntax, [width, height]: [u32; 2], sphere_count: usize) -> String {
    let define = |name: &str| {
        let value = match names::of_launch(name).filter(|_| !name.contains(char::is_lowercase))? {
            Meaning::Width => width as usize,
            Meaning::Height => height as usize,
            Meaning::SphereCount => sphere_count,
            _ => return None,
        };
        Some(format!(" -D{name}={value}"))
    };
    syntax.undefined_names().into_iter().filter_map(define).collect()
}

impl Sizing {
    pub(crate) fn of(syntax: &Syntax, launch: &LaunchFile) -> Self {
        let function = choose_entry(syntax, launch, &syntax.kernel_names())
            .ok()
            .and_then(|entry| syntax.function(entry));
        let habits = Habits::of(function);
        let parameters = function.map(Function::parameters).unwrap_or_default();
        let is_told = |meaning| {
            let names = parameters.iter().map(|parameter| parameter.name).chain(syntax.undefined_names());
            names.into_iter().any(|name| names::of_launch(name) == Some(meaning))
        };
        let named = named_number(syntax, Meaning::Width)
            .zip(named_number(syntax, Meaning::Height))
            .map(<[f64; 2]>::from);
        let whole = |sides: [f64; 2]| sides.map(|side| side as u32);
        let written = || habits.written_size().filter(|_| !habits.asks_its_size()).map(whole);
        match (named.map(whole), launch.size, launch.global.as_deref()) {
            (Some(size), ..) if !is_told(Meaning::Width) && !habits.asks_its_size() => Self::Written(size),
            (_, Some(size), _) => Self::Given(size),
            (_, _, Some(&[items])) => Self::Given(squarest(items)),
            (_, _, Some(&[width, height, ..])) => Self::Given([width, height]),
            (Some(size), ..) => Self::Given(size),
            _ if is_told(Meaning::Height) && !habits.uses_groups() => Self::Free,
            _ if is_told(Meaning::Width) => Self::Square,
            _ => written().map_or(Self::Square, Self::Given),
        }
    }

    pub(crate) fn size(self) -> Option<[u32; 2]> {
        match self {
            Self::Written(size) | Self::Given(size) => Some(size),
            Self::Square => Some(SQUARE),
            Self::Free => None,
        }
    }
}

/// The largest number up to `most` that divides `length`.
pub(crate) fn largest_divisor(length: usize, most: usize) -> usize {
    (1..=most).rev().find(|part| length.is_multiple_of(*part)).unwrap_or(1)
}

/// The least narrow picture of exactly this many pixels.
fn squarest(items: u32) -> [u32; 2] {
    let height = largest_divisor(items as usize, items.isqrt() as usize) as u32;
    [items / height, height]
}

/// The global range is never rounded up to the work-group: most kernels have no guard against that.
pub(super) fn ranges(question: &Question<'_>, habits: &Habits<'_>) -> (Vec<usize>, Option<Vec<usize>>) {
    let [width, height] = question.size.map(|side| side as usize);
    let global = match (&question.launch.global, habits.dimensions()) {
        (Some(given), _) => given.iter().map(|side| *side as usize).collect(),
        (None, 1) => vec![width * height],
        (None, dimensions) => [width, height, 1][..dimensions].to_vec(),
    };
    let guess = || {
        // A tile with a border is a little larger than its group; a very short array is no tile.
        let items: usize = habits
            .local_array_length()
            .filter(|length| *length >= 16)
            .map_or(64, |length| 1 << length.ilog2().min(8));
        let side = habits.group_side(question.syntax);
        let items = side.map_or(items, |side| side.pow(global.len().min(2) as u32));
        let across = if global.len() == 1 { items } else { side.unwrap_or(1 << items.ilog2().div_ceil(2)) };
        let dividing = |(wanted, side): (usize, &usize)| largest_divisor(*side, wanted);
        [across, items / across, 1].into_iter().zip(&global).map(dividing).collect()
    };
    let local = match question.local.clone() {
        Some(local) if global.len() == 1 => Some(vec![local.into_iter().fold(1, usize::saturating_mul)]),
        Some(local) => Some(local.into_iter().chain([1; 2]).take(global.len()).collect()),
        None => habits.uses_groups().then(guess),
    };
    (global, local)
}
