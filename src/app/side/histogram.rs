//! How many pixels differ by how much. Its colours are the heat map's legend.

use egui::{Align2, FontId, Rect, Sense, Ui, pos2, vec2};

use crate::app::widgets;
use crate::compare::{HISTOGRAM_BINS, Mark};
use crate::words::counted;

const BARS_HEIGHT: f32 = 34.0;

pub(super) fn show(ui: &mut Ui, counts: &[u64; 9]) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), BARS_HEIGHT + 16.0), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Histogram"));
    // By the logarithm, or a few bad pixels would vanish beside many slight ones.
    let height = |count: u64| (count as f32).ln_1p();
    let tallest = counts.iter().copied().map(height).fold(1.0, f32::max);
    let (width, floor) = (rect.width() / counts.len() as f32, rect.top() + BARS_HEIGHT);
    let mut tip = String::from("Pixels by their difference in 8-bit levels, on a logarithmic scale");
    for (bin, (count, (name, levels))) in counts.iter().zip(HISTOGRAM_BINS).enumerate() {
        let left = rect.left() + bin as f32 * width;
        let top = floor - 2.0 - (BARS_HEIGHT - 2.0) * height(*count) / tallest;
        let bar = Rect::from_min_max(pos2(left + 1.0, top), pos2(left + width - 1.0, floor));
        ui.painter().rect_filled(bar, 1.0, widgets::color(Mark::of_levels(levels).color()));
        let ink = ui.visuals().weak_text_color();
        ui.painter().text(
            bar.center_bottom() + vec2(0.0, 2.0),
            Align2::CENTER_TOP,
            name,
            FontId::proportional(10.5),
            ink,
        );
        if *count > 0 {
            tip +=
                &format!("\n{}{name}: {}", if levels > 1 { "from " } else { "" }, counted(*count, "pixel"));
        }
    }
    response.on_hover_text(tip);
}
