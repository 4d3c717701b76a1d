//! Figures as people read them.

use std::time::Duration;

/// Three significant digits, and never an exponent.
pub(crate) fn short(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) };
    format!("{value:.*}", decimals as usize)
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

pub(crate) fn duration(duration: Duration) -> String {
    match milliseconds(duration) {
        ms if ms < 1000.0 => format!("{} ms", short(ms)),
        ms => format!("{} s", short(ms / 1000.0)),
    }
}

/// `2.50 M`, to be followed by a unit.
pub(crate) fn scaled(value: f64) -> String {
    let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) = prefixes.into_iter().find(|(scale, _)| value >= *scale).unwrap_or((1.0, ""));
    format!("{} {prefix}", short(value / scale))
}

pub(crate) fn rays_per_second(rate: f64) -> String {
    format!("{}rays/s", scaled(rate))
}

pub(crate) fn bytes(count: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| count >> shift > 0) {
        Some((shift, unit)) if count.trailing_zeros() >= shift => format!("{} {unit}", count >> shift),
        Some((shift, unit)) => format!("{} {unit}", short(count as f64 / (1u64 << shift) as f64)),
        None => counted(count, "byte"),
    }
}

/// `1,234,567`
pub(crate) fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// `1 pixel`, `2 pixels`
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Starts a sentence with a capital, unless it starts with a name such as `clFinish`.
pub(crate) fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    let is_plain_word = text
        .split(' ')
        .next()
        .is_some_and(|word| !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_lowercase()));
    if is_plain_word {
        text[..1].make_ascii_uppercase();
    }
    text
}

/// `64x48`
pub(crate) fn sides(lengths: &[usize]) -> String {
    lengths.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}

/// The shortest text that reads back as the same float.
pub(crate) fn float(value: f32) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// Rows of cells, lined up for a fixed-width font.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        // Formatting panics on a width beyond 16 bits.
        let padded = row.iter().zip(widths).map(|(cell, width)| format!("{cell:0$}  ", width.min(200)));
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well() {
        assert_eq!([0.0, 0.01234, 1.5, 987.6, 12345.0].map(short), ["0", "0.012", "1.50", "988", "12345"]);
        assert_eq!([1, 65536, 163_840, 1_500_000].map(bytes), ["1 byte", "64 KiB", "160 KiB", "1.43 MiB"]);
        assert_eq!(counted(1_002_003, "pixel"), "1,002,003 pixels");
        assert_eq!(rays_per_second(1.1e10), "11.0 Grays/s");
        assert_eq!([100.0, 0.1, 1e12].map(float), ["100", "0.1", "1000000000000"]);
    }
}
