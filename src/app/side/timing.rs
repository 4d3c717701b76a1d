//! Kernel and read-back times, now and over time.

use egui::{Grid, RichText, Ui};
use egui_plot::{Line, Plot, Points};

use crate::app::theme::Palette;
use crate::app::{Shared, widgets};
use crate::device::Device;
use crate::files::printable;
use crate::job::DeviceKind;
use crate::lineup::{Lane, TimingPoint};
use crate::words;

const PLOTTED_SECONDS: f64 = 60.0;

pub(super) fn show(ui: &mut Ui, shared: &mut Shared<'_>) {
    let lanes = shared.session.lanes();
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        Grid::new("timing").min_col_width(0.0).spacing([9.0, 2.0]).show(ui, |ui| table(ui, &lanes));
    });
    plot(ui, &lanes);
    let is_busy_on_cores = |lane: &&&Lane| {
        let uses_cores =
            lane.device == Device::Cpu || lane.device.kind().is_some_and(|kind| kind >= DeviceKind::Cpu);
        uses_cores && lane.status().failure.is_none()
    };
    if lanes.iter().filter(is_busy_on_cores).count() > 1 {
        widgets::hint(
            ui,
            "CPU devices share the cores here, and slow each other down. Benchmark times them one at a time.",
        );
    }
}

fn table(ui: &mut Ui, lanes: &[&Lane]) {
    let headings = [
        ("", ""),
        ("kernel", "The kernel's time for one sample of every pixel, by the device's own clock"),
        ("read-back", "Converting one picture to 8 bits and reading it"),
        ("rays/s", "Camera, bounce and shadow rays for each second of kernel time"),
    ];
    headings
        .into_iter()
        .for_each(|(heading, tip)| _ = ui.label(RichText::new(heading).small().weak()).on_hover_text(tip));
    ui.end_row();
    for (place, lane) in lanes.iter().enumerate() {
        ui.horizontal(|ui| {
            widgets::dot(ui, Palette::of(ui).lane(place));
            let label: String =
                printable(&lane.device.label()).replace("recording", "rec.").chars().take(14).collect();
            ui.small(label);
        });
        let frame = lane.status().frame.filter(|frame| !frame.is_preview && !frame.timing.kernel.is_zero());
        let cells = frame.map(|frame| {
            let rays = frame.timing.rays_per_second().map_or("–".into(), words::scaled);
            [
                words::duration(frame.timing.kernel / frame.samples),
                words::duration(frame.timing.read_back),
                rays,
            ]
        });
        cells
            .unwrap_or_else(|| ["–"; 3].map(String::from))
            .into_iter()
            .for_each(|cell| _ = ui.monospace(cell));
        ui.end_row();
    }
}

/// On a logarithmic scale, since a GPU and a CPU are often a thousandfold apart.
fn plot(ui: &mut Ui, lanes: &[&Lane]) {
    let histories: Vec<_> = lanes.iter().map(|lane| lane.status().history).collect();
    let now =
        histories.iter().filter_map(|history| history.back()).map(|point| point.seconds).fold(0.0, f64::max);
    let palette = Palette::of(ui);
    let plot = Plot::new("kernel time")
        .height(96.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_x(false)
        .show_y(false)
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(ui.visuals().window_stroke.color)
        .y_axis_min_width(44.0)
        .y_grid_spacer(|input| {
            let decades = input.bounds.0.ceil() as i32..=input.bounds.1.floor() as i32;
            decades.map(|decade| egui_plot::GridMark { value: decade.into(), step_size: 1.5 }).collect()
        })
        .y_axis_formatter(|mark, _| match mark.value as i32 {
            decade @ 3.. => format!("{} s", words::float(10f32.powi(decade - 3))),
            decade @ 0.. => format!("{} ms", words::float(10f32.powi(decade))),
            decade => format!("{} µs", words::float(10f32.powi(decade + 3))),
        });
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    let shown = plot.show(ui, |plot| {
        let mut range = [f64::INFINITY, f64::NEG_INFINITY];
        for (place, (lane, history)) in lanes.iter().zip(&histories).enumerate() {
            let point = |point: &TimingPoint| [point.seconds, point.kernel_ms_per_sample.max(1e-4).log10()];
            let points: Vec<[f64; 2]> =
                history.iter().filter(|point| point.seconds > now - PLOTTED_SECONDS).map(point).collect();
            range = points.iter().fold(range, |[low, high], [_, y]| [low.min(*y), high.max(*y)]);
            // A pause is a gap, not a slope.
            for stretch in points.chunk_by(|a, b| b[0] - a[0] < 2.0 + 4.0 * 10f64.powf(b[1] - 3.0)) {
                let (name, color) = (lane.device.label(), palette.lane(place));
                plot.line(Line::new(&name, stretch.to_vec()).color(color).width(1.3));
                plot.points(Points::new(name, stretch[stretch.len() - 1]).color(color).radius(2.2));
            }
        }
        let [low, high] = if range[0].is_finite() { range } else { [0.5; 2] };
        plot.set_plot_bounds_y(low.floor() - 0.2..=high.ceil() + 0.2);
        plot.set_plot_bounds_x((now - PLOTTED_SECONDS).max(0.0)..=now.max(1.0));
    });
    shown
        .response
        .accessible_name("Timing plot")
        .on_hover_text("Kernel time for one sample, over the last minute of drawing");
}
