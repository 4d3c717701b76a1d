//! Numbers as spreadsheets write them in any country.

/// Reads the numbers of one file, and remembers their decimal mark to catch ambiguous ones.
#[derive(Default)]
pub(super) struct NumberReader {
    /// The file separates its cells with commas, so its decimal mark is probably the point.
    pub(super) comma_separated: bool,
    certain_mark: Option<char>,
    /// For the point and the comma, the first number such as `1,000` that was read as a fraction.
    doubtful: [Option<String>; 2],
}

impl NumberReader {
    pub(super) fn read(&mut self, written: &str) -> Result<f32, String> {
        // The common case, kept quick for files of millions of rows.
        if self.certain_mark == Some('.')
            && let Ok(number) = written.parse()
        {
            return Ok(number);
        }
        let mut plain: String = written
            .chars()
            .filter(|c| !matches!(c, '\'' | '’' | '\u{A0}' | '\u{202F}' | '\u{200B}'))
            .map(to_ascii)
            .collect();
        let not_a_number = || format!("`{}` is not a number", written.chars().take(40).collect::<String>());
        if let Some(position) = plain.rfind(['.', ',']) {
            let mark = if plain[position..].starts_with('.') { '.' } else { ',' };
            let (whole, fraction) = (&plain[..position], &plain[position + 1..]);
            let groups: Vec<&str> = whole.split(if mark == '.' { [',', ' '] } else { ['.', ' '] }).collect();
            if groups[1..].iter().any(|group| group.len() != 3) {
                return Err(not_a_number());
            }
            let digits = whole.trim_start_matches(['-', '+']);
            let may_be_thousands = groups.len() == 1
                && (1..=3).contains(&digits.len())
                && !digits.starts_with('0')
                && fraction.len() == 3
                && fraction.bytes().all(|byte| byte.is_ascii_digit());
            self.observe(mark, may_be_thousands.then_some(written))?;
            plain = format!("{}.{fraction}", groups.concat());
        }
        plain.parse().map_err(|_| not_a_number())
    }

    fn observe(&mut self, mark: char, doubtful: Option<&str>) -> Result<(), String> {
        let slot = |mark| usize::from(mark == ',');
        match doubtful {
            Some(written) => drop(self.doubtful[slot(mark)].get_or_insert_with(|| written.to_owned())),
            None => drop(self.certain_mark.get_or_insert(mark)),
        }
        let Some(decimal_mark) = self.certain_mark.or(self.comma_separated.then_some('.')) else {
            return Ok(());
        };
        match &self.doubtful[1 - slot(decimal_mark)] {
            Some(written) => Err(format!(
                "`{written}` could be a fraction or thousands in this file; save it without thousands separators"
            )),
            None => Ok(()),
        }
    }
}

fn to_ascii(character: char) -> char {
    match character {
        '−' | '–' => '-',
        // The full-width forms that East Asian keyboards type.
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(cells: &[&str]) -> Result<Vec<f32>, String> {
        let mut reader = NumberReader::default();
        cells.iter().map(|cell| reader.read(cell)).collect()
    }

    #[test]
    fn either_decimal_mark_is_read() {
        assert_eq!(read_all(&["1,125", "−0,5", "1.000,25", "2,5E-1"]), Ok(vec![1.125, -0.5, 1000.25, 0.25]));
        assert_eq!(read_all(&["1.125", ".5", "1,000.25", "+3"]), Ok(vec![1.125, 0.5, 1000.25, 3.0]));
        assert_eq!(read_all(&["－１．５"]), Ok(vec![-1.5]));
    }

    #[test]
    fn thousands_are_never_mistaken_for_a_fraction() {
        for cells in [["1.000", "0,5"], ["0,5", "1.000"], ["0.5", "1,000"]] {
            assert!(read_all(&cells).unwrap_err().contains("thousands"), "{cells:?}");
        }
        assert!(read_all(&["1,2.5"]).unwrap_err().contains("not a number"));
    }
}
