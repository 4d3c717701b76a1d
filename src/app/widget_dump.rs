//! Lets a test find widgets by name: with `RAYDIFF_WIDGETS=FILE`, that file always lists them as JSON.

use std::path::PathBuf;

use egui::{Context, FullOutput};
use serde_json::{Value, json};

struct WidgetDump {
    path: PathBuf,
    written: String,
}

pub(super) fn install(ctx: &Context) {
    if let Some(path) = std::env::var_os("RAYDIFF_WIDGETS") {
        ctx.enable_accesskit();
        ctx.add_plugin(WidgetDump { path: path.into(), written: String::new() });
    }
}

impl egui::Plugin for WidgetDump {
    fn debug_name(&self) -> &'static str {
        "widget dump"
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        let Some(tree) = &output.platform_output.accesskit_update else { return };
        let scale = f64::from(output.pixels_per_point);
        let describe = |(id, node): &(_, egui::accesskit::Node)| {
            let is_repeat = node.role() == egui::accesskit::Role::TextRun;
            let (label, bounds) = (node.label().or(node.value()).filter(|_| !is_repeat)?, node.bounds()?);
            let rect = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|edge| (edge * scale).round() as i64);
            Some(json!({
                "label": label,
                "value": node.value(),
                "role": format!("{:?}", node.role()),
                "rect": rect,
                "enabled": !node.is_disabled(),
                "focused": *id == tree.focus,
            }))
        };
        let mut widgets: Vec<Value> = tree.nodes.iter().filter_map(describe).collect();
        widgets.sort_by_key(|widget| [1, 0].map(|edge| widget["rect"][edge].as_i64()));
        // The pointer tells a test that its input has been drawn.
        let (at, is_down) = ctx.input(|input| (input.pointer.latest_pos(), input.pointer.any_down()));
        let at = at.map(|at| [at.x, at.y].map(|along| (f64::from(along) * scale).round() as i64));
        let text = json!({ "pointer": at, "is_pointer_down": is_down, "widgets": widgets }).to_string();
        if text != self.written {
            let draft = self.path.with_extension("draft");
            let written = std::fs::write(&draft, &text).and_then(|()| std::fs::rename(draft, &self.path));
            written.unwrap_or_else(|error| log::warn!("cannot list the widgets: {error}"));
            self.written = text;
        }
    }
}
