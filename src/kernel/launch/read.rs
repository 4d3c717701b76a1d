use std::path::Path;

use clap::ValueEnum;

use super::{BufferSpec, DataFile, Given, LaunchFile, MAX_BUFFER_BYTES, OutputSpec, word_for};
use crate::files::{self, InputError, Table, Value};
use crate::kernel::Scalar;

const MAX_BYTES: u64 = 16 << 20;
const BUFFER_KEYS: [&str; 8] = ["type", "count", "fill", "range", "values", "file", "fields", "channel"];

impl LaunchFile {
    /// With no such file, everything is left to be guessed.
    pub(crate) fn load(path: &Path) -> Result<Self, InputError> {
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::parse(&files::read_text(path, MAX_BYTES)?, files::folder_of(path))
            .map_err(|error| error.in_file(path))
    }

    pub(in crate::kernel) fn parse(text: &str, folder: &Path) -> Result<Self, InputError> {
        Table::parse(text, |table| {
            let [kernel, options, size, local, global, scene, mode, colors, output, args] =
                table.fields([
                    "kernel", "options", "size", "local", "global", "scene", "mode", "colors", "output",
                    "args",
                ])?;
            let args = args.map(Value::table).transpose()?.into_iter().flat_map(Table::values);
            Ok(Self {
                kernel: kernel.map(string).transpose()?,
                options: options.map(string).transpose()?,
                size: size
                    .map(|size| sides(size, 2).map(|sides| [sides[0], *sides.get(1).unwrap_or(&1)]))
                    .transpose()?,
                local: local.map(|local| sides(local, 3)).transpose()?,
                global: global.map(|global| sides(global, 3)).transpose()?,
                scene: scene.map(string).transpose()?,
                mode: mode.map(string).transpose()?,
                colors: colors.map(word).transpose()?,
                output: output.map(output_spec).transpose()?.unwrap_or_default(),
                args: args
                    .map(|value| arguments(value.key.into(), value, folder))
                    .collect::<Result<Vec<_>, _>>()?
                    .into_iter()
                    .flatten()
                    .collect(),
            })
        })
    }
}

fn string(value: Value<'_>) -> Result<String, InputError> {
    value.text().map(String::from)
}

/// Takes `CL_UNORM_INT8` for `unorm_int8`, as host code spells it.
fn word<T: ValueEnum>(value: Value<'_>) -> Result<T, InputError> {
    let text = value.text()?.trim().to_lowercase();
    T::from_str(text.trim_start_matches("cl_"), true).map_err(|_| {
        let known: Vec<String> = T::value_variants().iter().map(word_for).collect();
        value.located(files::unknown(
            &format!("value for `{}`:", value.key),
            &text,
            &Vec::from_iter(known.iter().map(String::as_str)),
        ))
    })
}

fn numbers<T: std::str::FromStr>(value: Value<'_>) -> Result<Vec<T>, InputError> {
    if value.list().is_ok() { value.numbers() } else { Ok(vec![value.number()?]) }
}

/// Numbers are kept as doubles, so one that a double would change is refused rather than rounded.
fn exact_numbers(value: Value<'_>) -> Result<Vec<f64>, InputError> {
    let exact = |item: Value<'_>| match (item.number::<f64>()?, item.number::<i128>()) {
        (number, _) if number.is_nan() => Err(item.error("cannot be NaN here; pass its bytes from a `file`")),
        (number, Ok(whole)) if number as i128 != whole => Err(item
            .error("has more than 53 bits; pass it in halves, as { type = \"uint\", values = [LOW, HIGH] }")),
        (number, _) => Ok(number),
    };
    value.list().unwrap_or_else(|_| vec![value]).into_iter().map(exact).collect()
}

fn sides(value: Value<'_>, most: usize) -> Result<Vec<u32>, InputError> {
    let sides: Vec<u32> = numbers(value)?;
    let is_sound = (1..=most).contains(&sides.len()) && !sides.contains(&0);
    if is_sound {
        Ok(sides)
    } else {
        Err(value.error(format!("must be 1 to {most} numbers, none of them 0")))
    }
}

fn within<T: std::str::FromStr + PartialOrd + std::fmt::Display>(
    value: Value<'_>,
    low: T,
    high: T,
) -> Result<T, InputError> {
    let number: T = value.number()?;
    if low <= number && number <= high {
        Ok(number)
    } else {
        Err(value.error(format!("must lie between {low} and {high}")))
    }
}

fn output_spec(value: Value<'_>) -> Result<OutputSpec, InputError> {
    let [buffer, format, channel, channels, order, rows, gamma, holds, white] = value
        .table()?
        .fields(["buffer", "format", "channel", "channels", "order", "rows", "gamma", "holds", "white"])?;
    let is_sum = |holds: Value<'_>| match holds.text()? {
        text @ ("sum" | "mean") => Ok(text == "sum"),
        _ => Err(holds.error("must be \"sum\" or \"mean\"")),
    };
    Ok(OutputSpec {
        buffer: buffer.map(string).transpose()?,
        format: format.map(word).transpose()?,
        channel: channel.map(word).transpose()?,
        channels: channels.map(|channels| within(channels, 1, 16)).transpose()?,
        order: order.map(word).transpose()?,
        rows: rows.map(word).transpose()?,
        gamma: gamma.map(|gamma| within(gamma, 0.1, 10.0)).transpose()?,
        sum: holds.map(is_sum).transpose()?,
        white: white.map(|white| within(white, 1e-9, 1e12)).transpose()?,
    })
}

/// A table describes a buffer, or else gives a struct's fields one by one.
fn arguments(name: String, value: Value<'_>, folder: &Path) -> Result<Vec<(String, Given)>, InputError> {
    let is_buffer = |table: &Table<'_>| {
        !name.contains('.')
            && table.values().any(|entry| BUFFER_KEYS.iter().any(|key| key.eq_ignore_ascii_case(entry.key)))
    };
    let given = match value.table() {
        Ok(table) if is_buffer(&table) => Given::Buffer(buffer_spec(table, folder)?),
        Ok(table) => {
            let fields =
                table.values().map(|field| arguments(format!("{name}.{}", field.key), field, folder));
            return Ok(fields.collect::<Result<Vec<_>, _>>()?.concat());
        }
        Err(_) if value.text().is_ok() => Given::Meaning(word(value)?),
        Err(_) => Given::Numbers(exact_numbers(value)?),
    };
    Ok(vec![(name, given)])
}

fn buffer_spec(table: Table<'_>, folder: &Path) -> Result<BufferSpec, InputError> {
    let [item, count, fill, range, values, file, fields, channel] = table.fields(BUFFER_KEYS)?;
    if [fill, values, file, fields].iter().flatten().count() > 1 {
        return Err(table.error("a buffer takes only one of `fill`, `values`, `file` and `fields`"));
    }
    let item_type = |item: Value<'_>| {
        Scalar::named(&item.text()?.to_lowercase())
            .ok_or_else(|| item.error("must be an OpenCL type, such as \"float\" or \"uchar4\""))
    };
    let data_file = |file: Value<'_>| {
        let name = string(file)?;
        let bytes = files::read(&folder.join(&name), MAX_BUFFER_BYTES as u64)
            .map_err(|error| file.located(error.to_string()))?;
        Ok(DataFile::new(name, bytes))
    };
    Ok(BufferSpec {
        item: item.map(item_type).transpose()?,
        count: count.map(|count| within(count, 1, MAX_BUFFER_BYTES)).transpose()?,
        fill: fill.map(word).transpose()?,
        range: range.map(|range| exact_numbers(range).and_then(|_| range.array())).transpose()?,
        values: values.map(exact_numbers).transpose()?,
        file: file.map(data_file).transpose()?,
        fields: fields.map(|fields| fields.list()?.into_iter().map(word).collect()).transpose()?,
        channel: channel.map(word).transpose()?,
    })
}
