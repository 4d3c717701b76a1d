//! Puts what the launch file says about a buffer in place of the guess.

use super::layout::Leaf;
use super::{Argument, Binder, Contents, Field, Layout, Passing};
use crate::kernel::{BufferSpec, Fill};

impl Binder<'_> {
    pub(super) fn obey(&self, spec: &BufferSpec, argument: &mut Argument) -> Result<(), String> {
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
            if argument.channel.is_some() && file.bytes().len() != argument.bytes() {
                return Err(format!(
                    "{} has {} bytes, and the image `{name}` needs {}",
                    file.name,
                    file.bytes().len(),
                    argument.bytes()
                ));
            }
            if !file.bytes().len().is_multiple_of(argument.layout.bytes.max(1)) {
                argument.layout = Layout::of_number(crate::kernel::Scalar::Uchar, 1);
            }
            (argument.count, argument.contents) =
                (file.bytes().len() / argument.layout.bytes.max(1), Contents::Data);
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
}
