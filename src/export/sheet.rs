//! The comparison sheet: the pictures side by side, with their heat maps and verdicts below.

use super::canvas::{Canvas, Color};
use super::{Results, timing_line};
use crate::compare::{HISTOGRAM_BINS, Mark};
use crate::job::Size;

const BACKGROUND: Color = [22, 23, 27, 255];
const WELL: Color = [32, 34, 40, 255];
const TEXT: Color = [236, 237, 240, 255];
const FAINT: Color = [160, 164, 174, 255];
const GOOD: Color = [110, 220, 150, 255];
const BAD: Color = [255, 140, 110, 255];

const MARGIN: u32 = 20;
const HEADER: u32 = 84;
const LABELS: u32 = 50;
const VERDICT: u32 = 62;
const LEAST_COLUMN: u32 = 380;
const LARGEST_PICTURE: Size = Size { width: 1280, height: 1280 };

impl Results {
    pub(crate) fn sheet(&self) -> crate::job::Picture {
        let size = self.job.settings.size;
        // Small pictures grow by a whole factor, so that their pixels stay square.
        let growth = LEAST_COLUMN.div_ceil(size.width).min(LARGEST_PICTURE.height / size.height).max(1);
        let cell =
            Size { width: size.width * growth, height: size.height * growth }.shrunk_to_fit(LARGEST_PICTURE);
        let column = cell.width.max(LEAST_COLUMN);
        let lower_height = cell.height.max(90);
        let width = MARGIN + self.entries.len() as u32 * (column + MARGIN);
        let height = HEADER + LABELS + cell.height + VERDICT + lower_height + MARGIN;
        let mut canvas = Canvas::new(Size { width, height }, BACKGROUND);
        let verdict_color = if self.all_agree() { GOOD } else { BAD };
        canvas.text([MARGIN, 16], width - 2 * MARGIN, 1, &self.verdict(), 27.0, verdict_color);
        canvas.text(
            [MARGIN, 50],
            width - 2 * MARGIN,
            1,
            &format!("raydiff: {}", self.caption()),
            16.0,
            FAINT,
        );

        for (index, entry) in self.entries.iter().enumerate() {
            let (left, mut top) = (MARGIN + index as u32 * (column + MARGIN), HEADER);
            canvas.text([left, top], column, 1, &entry.device.title(), 19.0, TEXT);
            let timing = entry.frame().map(|frame| format!("{}; ", timing_line(frame))).unwrap_or_default();
            canvas.text(
                [left, top + 24],
                column,
                1,
                &format!("{timing}driver {}", entry.device.origin().driver),
                15.0,
                FAINT,
            );
            top += LABELS;
            canvas.fill([left, top], cell, |_| WELL);
            if let Some(frame) = entry.frame() {
                canvas.picture([left, top], cell, &frame.picture);
            }
            top += cell.height + 12;
            let lower = [left, top + VERDICT - 12];
            match (&entry.status.failure, entry.pair.as_ref().zip(entry.comparison.as_ref())) {
                (None, _) if index == self.reference => {
                    canvas.text([left, top], column, 1, "reference", 19.0, TEXT);
                    draw_legend(&mut canvas, [left, top + 24]);
                }
                (None, Some((pair, comparison))) => {
                    let color = if comparison.agrees() { GOOD } else { BAD };
                    canvas.text([left, top], column, 1, &comparison.verdict(), 19.0, color);
                    let details = match comparison.details().join(", ") {
                        none if none.is_empty() && comparison.compares_floats => {
                            "every bit of every float".into()
                        }
                        none if none.is_empty() => "every 8-bit value".into(),
                        details => details,
                    };
                    canvas.text([left, top + 24], column, 1, &details, 15.0, FAINT);
                    canvas.picture(lower, cell, &comparison.heat_map(&pair.reference.picture, cell));
                }
                _ => canvas.text([left, top], column, 6, &self.outcome(index), 16.0, BAD),
            }
        }
        canvas.picture
    }
}

fn draw_legend(canvas: &mut Canvas, [left, top]: [u32; 2]) {
    const STEP: u32 = 36;
    canvas.text([left, top], LEAST_COLUMN, 1, "Heat maps: difference in 8-bit levels", 15.0, FAINT);
    let bins = HISTOGRAM_BINS.map(|(name, levels)| (name, Mark::of_levels(levels)));
    for (slot, (name, mark)) in (0..).zip(bins.into_iter().chain([("NaN", Mark::NOT_FINITE)])) {
        canvas.fill([left + slot * STEP, top + 26], Size { width: STEP - 2, height: 14 }, |_| mark.color());
        canvas.text([left + slot * STEP, top + 44], STEP, 1, name, 14.0, FAINT);
    }
}
