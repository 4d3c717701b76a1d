//! Messages that float over the pictures, so that their coming and going resizes nothing.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Color32, Id, Order, Rect, Ui, vec2};

use super::theme::{self, Palette};
use super::widgets;
use crate::files::{InputError, printable};

const LIFETIME: Duration = Duration::from_secs(8);
const MOST: usize = 4;

#[derive(Default)]
pub(super) struct Notices(Vec<Notice>);

struct Notice {
    text: String,
    /// A warning has none: it stays until it is dismissed.
    expiry: Option<Instant>,
}

impl Notices {
    pub(super) fn tell(&mut self, text: impl AsRef<str>) {
        self.add(text.as_ref(), Some(Instant::now() + LIFETIME));
    }

    pub(super) fn warn(&mut self, text: impl AsRef<str>) {
        self.add(text.as_ref(), None);
    }

    fn add(&mut self, text: &str, expiry: Option<Instant>) {
        let text = printable(text);
        self.0.retain(|notice| notice.text != text);
        self.0.push(Notice { text, expiry });
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    pub(super) fn show(&mut self, ui: &Ui, stage: Rect, problem: Option<&InputError>) {
        self.0.retain(|notice| notice.expiry.is_none_or(|expiry| expiry > Instant::now()));
        if let Some(expiry) = self.0.iter().filter_map(|notice| notice.expiry).min() {
            ui.ctx().request_repaint_after(expiry.saturating_duration_since(Instant::now()));
        }
        if self.0.is_empty() && problem.is_none() {
            return;
        }
        let (palette, width) = (Palette::of(ui), (stage.width() - 100.0).clamp(100.0, 520.0));
        let area = Area::new(Id::unique("notices")).order(Order::Foreground).pivot(Align2::CENTER_BOTTOM);
        area.fixed_pos(stage.center_bottom() - vec2(0.0, 44.0)).show(ui.ctx(), |ui| {
            if let Some(problem) = problem {
                let text = printable(&format!("{problem}\nThe last good version is still shown."));
                card(ui, palette.bad, width, &text, false);
            }
            self.0.retain(|notice| {
                !card(
                    ui,
                    if notice.expiry.is_some() { palette.accent } else { palette.warning },
                    width,
                    &notice.text,
                    true,
                )
            });
        });
    }
}

/// Returns whether it was dismissed.
fn card(ui: &mut Ui, color: Color32, width: f32, text: &str, can_be_dismissed: bool) -> bool {
    let contents = |ui: &mut Ui| {
        ui.vertical(|ui| {
            ui.set_width(width);
            ui.add(egui::Label::new(text).wrap());
        });
        can_be_dismissed && widgets::close_button(ui, "Dismiss")
    };
    theme::card(ui).stroke((1.0, color)).show(ui, |ui| ui.horizontal_top(contents).inner).inner
}
