//! Text as editors and spreadsheets save it.

use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::InputError;

pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, InputError> {
    decode(super::read(path, limit)?).map_err(|error| error.in_file(path))
}

/// Decodes UTF-8, UTF-16 or Windows-1252, and ends every line with `\n`.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, InputError> {
    let mut text = match utf16_flavour(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|not_utf8| {
            let bytes = not_utf8.as_bytes();
            WINDOWS_1252.decode(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)).0.into_owned()
        }),
    };
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    // DOS ends files with Ctrl-Z, and some hosts save a C string's terminator.
    text.truncate(text.trim_end_matches(['\x1A', '\0']).len());
    if text.contains('\r') {
        text = with_unix_line_ends(text);
    }
    match text.find('\0') {
        Some(offset) => {
            Err(InputError::at_line(line_at(&text, offset), "has a NUL byte; is this a text file?"))
        }
        None => Ok(text),
    }
}

/// In place, since the text may be most of the memory there is.
fn with_unix_line_ends(text: String) -> String {
    let mut bytes = text.into_bytes();
    let (mut read, mut written) = (0, 0);
    while read < bytes.len() {
        let (byte, length) = match bytes[read..] {
            // Windows line ends that were converted once more.
            [b'\r', b'\r', b'\n', ..] => (b'\n', 3),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\r', ..] => (b'\n', 1),
            _ => (bytes[read], 1),
        };
        bytes[written] = byte;
        (read, written) = (read + length, written + 1);
    }
    bytes.truncate(written);
    String::from_utf8(bytes).expect("only ASCII was changed")
}

/// Tells UTF-16 by its byte order mark, or by the zero halves of its first characters.
fn utf16_flavour(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

/// Escapes control characters, so that text from a file or a driver cannot command a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => safe.push(character),
            '\r' => {}
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let windows = "größe\r\n1\r\n";
        let units = || windows.encode_utf16();
        let saved: [Vec<u8>; 6] = [
            [b"\xEF\xBB\xBF", windows.as_bytes()].concat(),
            [0xFEFF].into_iter().chain(units()).flat_map(u16::to_le_bytes).collect(),
            [0xFEFF].into_iter().chain(units()).flat_map(u16::to_be_bytes).collect(),
            units().flat_map(u16::to_le_bytes).collect(),
            b"gr\xF6\xDFe\r1\r".to_vec(),
            "größe\r\r\n1\n\x1A".into(),
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).unwrap(), "größe\n1\n");
        }
    }

    #[test]
    fn escape_sequences_are_disarmed() {
        assert_eq!(printable("a\x1b[2J\tb\n"), "a\\u{1b}[2J\tb\n");
    }
}
