//! Suggestions for misspelt words.

/// The known word that `word` most likely stands for, if any is close.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    known
        .iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), *candidate))
        .filter(|(edits, candidate)| *edits <= (candidate.len() + 1) / 3)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

/// Says that `word` is no known `kind`, with a suggestion or else the choices.
pub(crate) fn unknown(kind: &str, word: &str, known: &[&str]) -> String {
    let shown: String = word.chars().take(60).collect();
    match nearest(word, known) {
        Some(suggestion) => format!("unknown {kind} `{shown}`; did you mean `{suggestion}`?"),
        None => format!("unknown {kind} `{shown}`; the choices are {}", known.join(", ")),
    }
}
