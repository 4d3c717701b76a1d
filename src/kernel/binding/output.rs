//! Guesses which buffer is the picture, and how to read it.

use super::{Argument, Binder, Contents, Output, Passing, habits, names};
use crate::files;
use crate::kernel::syntax::Access;
use crate::kernel::{Channel, Fill, Format, Order, Rows, Scalar};

const PICTURE_WORDS: &str =
    "pixel image img frame screen canvas picture rgb bitmap tex display fb color colour film";
const OUTPUT_WORDS: &str = "out dst dest res target accum sum";

pub(super) fn is_named_as_picture(name: &str) -> bool {
    names::mentions(name, PICTURE_WORDS)
}

pub(super) fn is_named_as_output(name: &str) -> bool {
    is_named_as_picture(name) || names::mentions(name, OUTPUT_WORDS)
}

impl Binder<'_> {
    fn choose_shown(&self, arguments: &[Argument]) -> Result<usize, String> {
        let buffers = || arguments.iter().enumerate().filter(|(_, argument)| argument.is_memory());
        if let Some(wanted) = &self.question.launch.output.buffer {
            let known: Vec<&str> = buffers().map(|(_, argument)| argument.parameter.name.as_str()).collect();
            let found =
                buffers().find(|(_, argument)| argument.parameter.name == *wanted).map(|(index, _)| index);
            return found.ok_or_else(|| {
                format!("the launch file shows an {}", files::unknown("buffer", wanted, &known))
            });
        }
        let promise = |(_, argument): &(usize, &Argument)| {
            let name = &argument.parameter.name;
            let is_aside =
                names::mentions(name, "seed rand rng debug depth normal accum sum") || argument.has_scene();
            let is_final = argument.channel.is_some() || !argument.layout.first_scalar().is_float();
            (
                argument.is_written,
                !is_aside,
                is_named_as_output(name),
                !argument.is_read,
                argument.channel.is_some() || is_named_as_picture(name),
                is_final,
            )
        };
        let best = buffers().filter(|(_, argument)| argument.parameter.is_writable).max_by_key(promise);
        best.map(|(index, _)| index).ok_or_else(|| {
            format!(
                "`{}` has no buffer or image that it can write, so there is nothing to show",
                self.question.entry
            )
        })
    }

    pub(super) fn output(&self, arguments: &mut [Argument]) -> Result<Output, String> {
        let (index, spec) = (self.choose_shown(arguments)?, &self.question.launch.output);
        let is_fed_back = self.feed_back(arguments, index);
        let shown = &mut arguments[index];
        let mut writes = self.accesses(&shown.parameter);
        writes.retain(|access| access.writes);
        let (scalar, is_image) = (shown.layout.first_scalar(), shown.parameter.passing == Passing::Image);
        let is_plain = shown.layout.lanes() == 1;
        let channels = spec.channels.unwrap_or(habits::stride(&writes)).min(if is_plain { 16 } else { 1 });
        let is_sized =
            self.question.launch.buffer(&shown.parameter.name).is_some_and(|spec| spec.count.is_some());
        if matches!(shown.contents, Contents::Filled(_))
            && shown.parameter.is_writable
            && !is_sized
            && !is_image
        {
            let as_declared = self.cells() * channels * shown.declared.bytes.max(shown.layout.bytes);
            shown.count = as_declared / shown.layout.bytes.max(1);
        }
        let name = &shown.parameter.name;
        let is_color = match (shown.layout.lanes() * channels, scalar) {
            (1, Scalar::Int | Scalar::Uint) => self.habits.packs_pixels(&writes) || is_named_as_picture(name),
            (1, Scalar::Uchar | Scalar::Char) => true,
            (lanes, _) => (3..=4).contains(&lanes),
        };
        let adds = |write: &Access<'_>| {
            write.node.operator() == "+=" || write.value.iter().any(|node| node.text() == name)
        };
        let is_unscaled = shown.channel.is_none_or(|channel| channel.suffix() != "f");
        let scales = |write: &Access<'_>| {
            write.value.iter().any(|node| {
                node.operands(&["*"])
                    .is_some_and(|sides| sides.iter().any(|side| side.constant() == Some(255.0)))
            })
        };
        let white = match scalar {
            _ if scalar.is_float() => {
                if is_color && !is_image && writes.iter().any(scales) {
                    255.0
                } else {
                    1.0
                }
            }
            _ if !is_unscaled || scalar == Scalar::Ushort => scalar.range()[1] as f32,
            _ => 255.0,
        };
        Ok(Output {
            argument: index,
            format: spec.format.unwrap_or(if is_color || spec.order.is_some() {
                Format::Color
            } else {
                Format::Field
            }),
            channels,
            order: spec.order.unwrap_or(Order::Rgba),
            rows: spec.rows.unwrap_or(Rows::Top),
            gamma: spec.gamma.unwrap_or(1.0),
            is_sum: spec.sum.unwrap_or_else(|| {
                scalar.is_float() && (is_fed_back || writes.iter().any(adds)) && !self.habits.averages()
            }),
            white: spec.white.unwrap_or(white),
            is_unscaled,
        })
    }

    /// A kernel that counts frames, reads one image and writes another is handed its last picture back.
    fn feed_back(&self, arguments: &mut [Argument], shown: usize) -> bool {
        let Some(guess) = arguments[shown].channel else { return false };
        let is_source = |argument: &Argument| {
            argument.channel.is_some() && !argument.parameter.is_writable && !argument.is_given
        };
        let source = arguments
            .iter()
            .position(is_source)
            .filter(|source| *source != shown && self.has_frame_counter());
        // Eight bits could not hold a sum.
        let is_widened = source.is_some() && guess == Channel::UnormInt8 && !arguments[shown].is_given;
        let channel =
            self.question.launch.output.channel.unwrap_or(if is_widened { Channel::Float } else { guess });
        arguments[shown].set_channel(channel);
        if let Some(source) = source {
            arguments[source].set_channel(channel);
            arguments[source].contents = Contents::Previous(shown);
            arguments[shown].contents = Contents::Filled(Fill::Zero);
        }
        source.is_some()
    }
}
