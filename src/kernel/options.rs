//! Build options, word by word.

/// Splits at spaces outside double quotes, and joins `-D` and `-I` to a value that stands apart.
pub(crate) fn words(options: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_gap = |character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    };
    let mut words: Vec<String> = Vec::new();
    for word in options.split(is_gap).filter(|word| !word.is_empty()) {
        match words.last_mut() {
            Some(flag) if flag == "-D" || flag == "-I" => *flag += word,
            _ => words.push(word.into()),
        }
    }
    words
}

/// Each `-D`, as it would follow `#define`.
pub(super) fn definitions(options: &str) -> Vec<String> {
    let definition = |word: &String| {
        let (name, value) =
            word.strip_prefix("-D").map(|rest| rest.split_once('=').unwrap_or((rest, "1")))?;
        Some(format!("{name} {value}"))
    };
    words(options).iter().filter_map(definition).collect()
}

pub(crate) fn include_folders(options: &str) -> Vec<String> {
    words(options).iter().filter_map(|word| Some(word.strip_prefix("-I")?.replace('"', ""))).collect()
}

pub(crate) fn without(options: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    words(options).into_iter().filter(|word| !is_dropped(word)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_keep_their_values() {
        let options = r#"-D A -DB=2  -I "my headers" -Iinc -w"#;
        assert_eq!(definitions(options), ["A 1", "B 2"]);
        assert_eq!(include_folders(options), ["my headers", "inc"]);
        assert_eq!(without(options, |word| word.starts_with("-I")), "-DA -DB=2 -w");
    }
}
