//! A build log as entries at the user's own lines, whichever driver wrote it.

use super::{Place, Source};

/// Starts of lines that a driver writes whatever the kernel says.
const ROUTINE: [&str; 13] = [
    "remark:",
    "Compilation started",
    "Compilation done",
    "Compilation failed",
    "Linking started",
    "Linking done",
    "Device build started",
    "Device build done",
    "Options used by backend",
    "Done.",
    "Build Log",
    "In file included from",
    "Reload Program Binary",
];
const ROUTINE_PARTS: [&str; 6] = [
    " vectorized",
    "overriding noinline attribute",
    " generated.",
    "failed to build the program",
    "too many errors emitted",
    "Cannot vectorize",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LogEntry {
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["error", "warning", "note"][*self as usize])
    }
}

impl std::fmt::Display for LogEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { level, message, place } = self;
        match place {
            Some(place) => write!(f, "{place}: {level}: {message}\n    {}", place.text),
            None => write!(f, "{level}: {message}"),
        }
    }
}

/// What `log` says about `source`, without repeats, quoted code or routine chatter.
pub(crate) fn read_log(log: &str, source: &Source) -> Vec<LogEntry> {
    const MAX_ENTRIES: usize = 200;
    let lines: Vec<&str> = log.lines().collect();
    let points = |index: usize| lines.get(index).is_some_and(|line| is_pointer(line));
    let mut entries = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_suggestion = index > 0 && points(index - 1) && line.starts_with([' ', '\t']);
        let is_quotation = points(index) || points(index + 1) || is_suggestion;
        let line = line.trim();
        let is_routine = ROUTINE.iter().any(|start| line.starts_with(start))
            || ROUTINE_PARTS.iter().any(|part| line.contains(part));
        if is_quotation || is_routine || line.is_empty() {
            continue;
        }
        entries.extend(entry(line, source).filter(|entry| !entries.contains(entry)));
        if entries.len() == MAX_ENTRIES {
            break;
        }
    }
    entries
}

/// The line of `^` and `~` under quoted code.
fn is_pointer(line: &str) -> bool {
    line.contains('^') && line.chars().all(|character| " \t^~|".contains(character))
}

fn entry(line: &str, source: &Source) -> Option<LogEntry> {
    let marks = [
        ("fatal error: ", Level::Error),
        ("error: ", Level::Error),
        ("warning: ", Level::Warning),
        ("note: ", Level::Note),
    ];
    let first = marks.iter().filter_map(|(mark, level)| Some((line.find(mark)?, mark.len(), *level))).min();
    let Some((start, length, level)) = first else {
        return Some(LogEntry { level: Level::Note, message: line.into(), place: None });
    };
    let (before, after) = (&line[..start], &line[start + length..]);
    // PoCL puts the place after the level; the others put it before.
    let (location, message) = match after.split_once(": ") {
        Some((location, message)) if before.is_empty() && locate(location).is_some() => (location, message),
        _ => (before.trim_end_matches([':', ' ']), after),
    };
    let located = locate(location);
    let is_own =
        |file: &str| !file.ends_with(".h") && !file.contains("built-in") && !file.contains("command");
    let place = located.filter(|(file, _)| is_own(file)).and_then(|(_, line)| source.place(line));
    // A note about the driver's own headers lists overloads by the hundred.
    (level != Level::Note || place.is_some() || located.is_none()).then(|| LogEntry {
        level,
        message: message.replace("'_cl_", "'"),
        place,
    })
}

/// Splits `file:line:column`.
fn locate(location: &str) -> Option<(&str, u32)> {
    let location = location.split(" <Spelling").next()?;
    let (rest, column) = location.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    column.parse::<u32>().ok()?;
    Some((file, line.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_drivers_log_reads_alike() {
        let source =
            Source::embedded(&[("main.cl", "#include \"a.h\"\n"), ("a.h", "\nfloat error = max(x, 0.0);\n")]);
        let quoted = "float error = max(x, 0.0);\n              ^~~";
        let pocl =
            "error: /tmp/t.cl:3:15 <Spelling=_builtin_renames.h:138:24>: call to '_cl_max' is ambiguous";
        let logs = [
            format!("{pocl}\n{pocl}\nDevice cpu failed to build the program"),
            format!(
                "Compilation started\n1:3:15: error: call to 'max' is ambiguous\n{quoted}\nCompilation failed"
            ),
            format!(
                "<kernel>:3:15: error: call to 'max' is ambiguous\n{quoted}\ncl_kernel.h:9:5: note: candidate"
            ),
            format!("input.cl:3:15: error: call to 'max' is ambiguous\n{quoted}\n1 error generated."),
        ];
        for log in logs {
            let shown: Vec<String> = read_log(&log, &source).iter().map(LogEntry::to_string).collect();
            assert_eq!(shown, ["a.h:2: error: call to 'max' is ambiguous\n    float error = max(x, 0.0);"]);
        }
    }
}
