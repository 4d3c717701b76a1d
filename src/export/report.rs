//! A Markdown report for a forum post or a driver bug.

use super::{Results, timing_line};
use crate::check::{Evidence, Report};
use crate::compare::PixelTrace;
use crate::files::printable;
use crate::job::Settings;
use crate::words;

impl Results {
    pub(crate) fn report(&self) -> String {
        let mut parts = vec![
            format!("## raydiff: {}", inline(&self.caption())),
            format!("**{}**", inline(&self.verdict())),
        ];
        let mut table = vec![
            "| Device | Platform | Driver | Timing | Result |".to_owned(),
            "|---|---|---|---|---|".into(),
        ];
        for (index, entry) in self.entries.iter().enumerate() {
            let origin = entry.device.origin();
            let timing = entry.frame().map(|frame| timing_line(frame)).unwrap_or_default();
            let cells = [entry.device.title(), origin.platform, origin.driver, timing, self.outcome(index)];
            table.push(format!("| {} |", cells.map(|cell| inline(&cell)).join(" | ")));
        }
        parts.push(table.join("\n"));
        let (version, system) =
            (env!("CARGO_PKG_VERSION"), [std::env::consts::OS, std::env::consts::ARCH].join(" "));
        parts.push(format!("To reproduce (raydiff {version} on {}):", inline(&system)));
        parts.push(block("sh", &self.command()));
        let lanes = self.entries.iter().filter(|entry| entry.device.info().is_some());
        let quick = || {
            Report::of(
                &self.job,
                &Vec::from_iter(
                    lanes.map(|entry| Evidence::of_lane(&self.job, &entry.device, &entry.status)),
                ),
            )
        };
        let findings = self.findings.as_deref().cloned().unwrap_or_else(quick);
        if !findings.findings.is_empty() {
            parts.extend(["### Findings".into(), block("text", &findings.to_string())]);
        }
        if let Some(plan) = self.entries.iter().find_map(|entry| entry.status.plan.as_ref()) {
            parts.extend(["### What raydiff passed".into(), block("text", &plan.to_string())]);
        }
        if let Some((trace, labels)) = &self.trace {
            parts.extend([
                format!("### Pixel {}, {}", trace.pixel[0], trace.pixel[1]),
                block("text", &trace_table(trace, labels)),
            ]);
        }
        for entry in &self.entries {
            let label = inline(&entry.device.label());
            if let Some(build) = &entry.status.build {
                let log = if build.log.is_empty() { "(the log is empty)" } else { &build.log };
                let text =
                    format!("options: {}\ntime: {}\n\n{log}", build.options, words::duration(build.duration));
                parts.extend([format!("### Build log: {label}"), block("text", &text)]);
            }
            let output = &entry.status.output;
            for (title, text) in [("Kernel output", &output.printed), ("Driver messages", &output.complaints)]
            {
                if !text.trim().is_empty() {
                    parts.extend([format!("### {title}: {label}"), block("text", text)]);
                }
            }
        }
        parts.join("\n\n") + "\n"
    }

    fn command(&self) -> String {
        let devices: Vec<_> =
            [&self.entries[self.reference]].into_iter().chain(self.measured()).map(|e| &e.device).collect();
        // In the window, the verdict may be of fewer samples than the limit.
        let compared = self.measured().filter_map(|entry| Some(entry.pair.as_ref()?.other.samples)).min();
        let settings =
            Settings { samples: compared.unwrap_or(self.job.settings.samples), ..self.job.settings.clone() };
        let trace =
            self.trace.as_ref().map(|(trace, _)| format!(" --trace {},{}", trace.pixel[0], trace.pixel[1]));
        self.document.compare_command(&settings, &devices, self.tolerance) + &trace.unwrap_or_default()
    }
}

/// A trace as plain text, with the first differing value marked.
pub(crate) fn trace_table(trace: &PixelTrace, labels: &[String; 2]) -> String {
    let mut rows = vec![["".into(), String::new(), labels[0].clone(), labels[1].clone(), String::new()]];
    let first = trace.first_difference();
    for (index, row) in trace.rows.iter().enumerate() {
        let starts_bounce = index == 0 || trace.rows[index - 1].bounce != row.bounce;
        let place = if starts_bounce { row.place().replace("the ", "") } else { String::new() };
        let remark = match row.differs() {
            true if first == Some(index) => "<< first difference",
            true => "differs",
            false => "",
        };
        let [ours, theirs] = row.texts();
        rows.push([place, row.name.into(), ours, theirs, remark.into()]);
    }
    [trace.conclusion()]
        .into_iter()
        .chain(trace.caveats(labels))
        .chain([String::new(), words::columns(&rows)])
        .collect::<Vec<_>>()
        .join("\n")
}

/// Text that no Markdown or HTML reader will take for anything else, on one line.
fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '\n' | '\t' => escaped.push(' '),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '!' | '$' | '@' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A code block, fenced by more backticks than its text ever has in a row.
fn block(language: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", printable(text).trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_stays_text() {
        assert_eq!(inline("<b>a|b</b>\n![x](y)"), r"&lt;b&gt;a\|b&lt;/b&gt; \!\[x\](y)");
        assert_eq!(block("text", "````\n# loose\n"), "`````text\n````\n# loose\n`````");
    }
}
