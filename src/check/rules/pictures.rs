//! What the output itself shows: alpha, NaN, pixels left alone, writes into the guard zones, and disagreement.

use super::Case;
use super::watched::STRAY_FIX;
use crate::check::trials::POISONS;
use crate::check::{Code, Evidence, Finding, Severity};
use crate::compare::{Comparison, Mark};
use crate::job::{Picture, Table};
use crate::kernel::{Format, Plan};
use crate::words::counted;

pub(super) fn not_a_number(message: impl Into<String>) -> Finding {
    let fix = "Look for a square root or a logarithm of a negative number, `acos` beyond 1, `pow` of a negative base, 0/0, or `normalize` of zero.";
    Finding::new(Code::NotANumber, Severity::Error, message, fix)
}

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let Some(plan) = case.plan else { return Vec::new() };
    let pictures = case.pictures();
    let mut findings = Vec::new();
    for (each, picture) in &pictures {
        let found = [alpha(case, plan, picture), nan(case, plan, each, picture), unwritten(case, plan, each)];
        findings.extend(
            found.into_iter().flatten().chain(overruns(case, each, picture)).map(|finding| finding.on(each)),
        );
    }
    findings.extend(pictures.iter().skip(1).filter_map(|other| disagreement(case, pictures[0], *other)));
    findings
}

/// The pixels whose row of the shown buffer passes `test`.
fn pixels_where(plan: &Plan, picture: &Picture, test: impl Fn(&Table, usize, &[u8]) -> bool) -> Vec<usize> {
    let Some(table) = picture.shown_table() else { return Vec::new() };
    let rows = table.rows().take(picture.size.pixels()).enumerate();
    rows.filter(|(index, row)| test(table, *index, row))
        .map(|(index, _)| plan.output.row_of(picture.size, index))
        .collect()
}

pub(super) fn differing_pixels(comparison: &Comparison) -> Vec<usize> {
    comparison
        .marks
        .iter()
        .enumerate()
        .filter(|(_, mark)| **mark != Mark::SAME)
        .map(|(index, _)| index)
        .collect()
}

fn alpha(case: &Case<'_>, plan: &Plan, picture: &Picture) -> Option<Finding> {
    let table = picture
        .shown_table()
        .filter(|table| table.columns.len() == 4 && plan.output.format == Format::Color && plan.draws())?;
    let [red, green, blue, alpha] = plan.output.order.positions().map(|position| &table.columns[position]);
    // An alpha of 1 in bytes is a float's 1.0 that was never scaled.
    let faintest = if alpha.scalar.is_float() { 0.0 } else { 1.0 };
    let is_hidden = |_: &Table, _, row: &[u8]| {
        alpha.value(row).abs() <= faintest
            && [red, green, blue].iter().any(|channel| channel.value(row) > 4.0 * faintest)
    };
    let hidden = pixels_where(plan, picture, is_hidden);
    let is_a_gradient = table
        .rows()
        .any(|row| alpha.value(row) > faintest && alpha.value(row) < f64::from(plan.output.white) * 0.9);
    (hidden.len() * 100 >= picture.size.pixels() && !is_a_gradient).then(|| {
        let message = format!(
            "{} have a colour but an alpha of 0, so whatever respects alpha shows nothing there.",
            counted(hidden.len() as u64, "pixel")
        );
        let fix =
            "Write an opaque alpha: 255 in bytes, 1.0f in floats. raydiff itself shows every picture opaque.";
        Finding::new(Code::AlphaZero, Severity::Warning, message, fix)
            .at(case.place_of_access(&table.name, true))
            .in_pixels(hidden)
    })
}

fn nan(case: &Case<'_>, plan: &Plan, each: &Evidence, picture: &Picture) -> Option<Finding> {
    let picture = each.trials.as_floats.as_ref().and_then(|trial| trial.as_ref().ok()).unwrap_or(picture);
    let has_nan =
        |table: &Table, _, row: &[u8]| table.columns.iter().any(|column| column.value(row).is_nan());
    let holds_floats = |table: &&Table| table.columns.iter().any(|column| column.scalar.is_float());
    let table = picture
        .tables
        .iter()
        .filter(holds_floats)
        .find(|table| table.rows().any(|row| has_nan(table, 0, row)))?;
    let count = table.rows().filter(|row| has_nan(table, 0, row)).count() as u64;
    let message = format!(
        "The kernel writes NaN into {} of `{}`, and each device shows that differently.",
        counted(count, "item"),
        table.name
    );
    Some(
        not_a_number(message)
            .at(case.place_of_access(&table.name, true))
            .in_pixels(pixels_where(plan, picture, has_nan)),
    )
}

fn unwritten(case: &Case<'_>, plan: &Plan, each: &Evidence) -> Option<Finding> {
    let [Some(Ok(first)), Some(Ok(second))] = &each.trials.poisoned else { return None };
    let (name, other) = (&plan.shown().parameter.name, second.shown_table()?);
    let poison_in = |row: &[u8], poison: u8| row.iter().all(|byte| *byte == poison);
    let untouched = pixels_where(plan, first, |_, index, row| {
        poison_in(row, POISONS[0]) && other.rows().nth(index).is_some_and(|row| poison_in(row, POISONS[1]))
    });
    let tainted = || {
        pixels_where(plan, first, |table, index, row| {
            other.rows().nth(index).is_some_and(|again| !table.are_alike(row, again))
        })
    };
    let accesses = case.entry.map(|entry| entry.accesses(name)).unwrap_or_default();
    let is_per_item = accesses.iter().any(|access| access.writes && access.is_for_each_item());
    let is_tally = accesses.iter().any(|access| access.node.is_atomic());
    let (message, fix, pixels) = match untouched.len() {
        // A reduction fills only the start of a buffer whose length was guessed.
        _ if is_tally || (!plan.draws() && !is_per_item) => return None,
        count if count == 0 || plan.shown().is_read => {
            let pixels = Some([tainted(), untouched].concat())
                .filter(|pixels| !pixels.is_empty() && each.is_repeatable())?;
            let message = format!(
                "{} of `{name}` depend on what it held before, which is zero on some drivers and anything on others.",
                counted(pixels.len() as u64, "pixel")
            );
            (
                message,
                "Store every channel with `=` before adding to it, or have the host clear the buffer and say so in the launch file with fill = \"zero\".",
                pixels,
            )
        }
        count => {
            let message = format!(
                "{} of `{name}` are never written, so they keep whatever each driver's memory held.",
                counted(count as u64, "pixel")
            );
            (
                message,
                "Write a background on every path through the kernel, and launch it over the whole picture.",
                untouched,
            )
        }
    };
    Some(
        Finding::new(Code::UnwrittenPixels, Severity::Error, message, fix)
            .at(case.place_of_access(name, true))
            .in_pixels(pixels),
    )
}

fn overruns(case: &Case<'_>, each: &Evidence, picture: &Picture) -> Option<Finding> {
    let with_other_guards = each.trials.other_guards.iter().flatten();
    let table = with_other_guards
        .chain([picture])
        .flat_map(|picture| &picture.tables)
        .find(|table| table.overrun != [0; 2])?;
    let (bytes, side) = if table.overrun[1] > 0 {
        (table.overrun[1], "past its end")
    } else {
        (table.overrun[0], "before its start")
    };
    let finding = Finding::new(
        Code::OutOfBoundsWrite,
        Severity::Error,
        format!("The kernel writes outside `{}`.", table.name),
        STRAY_FIX,
    );
    Some(finding.at(case.place_of_access(&table.name, true)).because(format!(
        "`{}` had {} changed {side}",
        table.name,
        counted(bytes as u64, "byte")
    )))
}

fn disagreement(
    case: &Case<'_>,
    (first, reference): (&Evidence, &Picture),
    (second, other): (&Evidence, &Picture),
) -> Option<Finding> {
    if first.launches != second.launches || reference.size != other.size {
        return None;
    }
    let (strict, lenient) =
        (Comparison::of(reference, other, None), Comparison::of(reference, other, Some(1.0)));
    let (comparison, finding) = match (strict.agrees(), lenient.agrees()) {
        (true, _) => return None,
        (false, true) => (
            strict,
            Finding::new(
                Code::DevicesDiffer,
                Severity::Note,
                "The devices differ by at most one 8-bit level, as their rounding may.",
                "Nothing, unless you need the same bits: then see docs/exactness.md.",
            ),
        ),
        (false, false) => {
            let fix = "If only scattered pixels differ, rounding has tipped a comparison: built-in functions and `a * b + c` round differently on each device. If whole regions do, look there for undefined behaviour.";
            (
                lenient,
                Finding::new(
                    Code::DevicesDiffer,
                    Severity::Warning,
                    "The devices' results differ by more than one 8-bit level.",
                    fix,
                ),
            )
        }
    };
    let summary =
        format!("{} against {}: {}", second.device.label(), first.device.label(), comparison.summary());
    let witness = case
        .evidence
        .iter()
        .find(|each| each.was_searched_for_unset && each.complaints.is_empty())
        .and_then(|each| each.picture.as_deref());
    let finding = match witness
        .map(|witness| [reference, other].map(|picture| Comparison::of(witness, picture, Some(1.0)).agrees()))
    {
        Some([agrees, other_agrees])
            if agrees != other_agrees && !first.is_simulated() && !second.is_simulated() =>
        {
            let [with, suspect] =
                if agrees { [first, second] } else { [second, first] }.map(|each| each.device.label());
            finding.because(format!("Oclgrind found no fault and agrees with {with}, so suspect {suspect}'s compiler or its rounding"))
        }
        _ => finding,
    };
    Some(finding.on(first).on(second).because(summary).in_pixels(differing_pixels(&comparison)))
}
