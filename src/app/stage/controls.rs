//! What the mouse does over a picture.

use egui::{CursorIcon, PointerButton, Rect, Response, Sense, Ui};

use super::lens::Placement;
use crate::app::Shared;
use crate::app::inspection::View;
use crate::lineup::LaneId;

const RADIANS_PER_POINT: f64 = 0.006;
const WHEEL_RATE: f32 = 0.004;

/// Returns the pixel under the pointer.
pub(super) fn handle(
    ui: &Ui,
    shared: &mut Shared<'_>,
    pane: usize,
    id: LaneId,
    placement: Placement,
) -> Option<[u32; 2]> {
    let area = ui.max_rect();
    let response = ui.interact(area, ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
    name(&response, &format!("Picture {}", pane + 1));
    let (wheel, pinch) = match response.hovered() {
        true => ui.input(|input| ((input.smooth_scroll_delta().y * WHEEL_RATE).exp(), input.zoom_delta())),
        false => (1.0, 1.0),
    };
    let (inspection, drag) = (&mut *shared.inspection, response.drag_delta());
    let pointer = response.hover_pos();
    let has_camera = shared.session.document.kernel().is_none()
        || shared.session.plan().is_some_and(|plan| plan.uses_camera());
    if inspection.lens.is_zoomed() || !has_camera || pinch != 1.0 {
        inspection.lens.drag(drag, placement);
        inspection.lens.magnify_at(wheel * pinch, pointer.unwrap_or(area.center()), area, placement);
    } else if drag != egui::Vec2::ZERO || wheel != 1.0 {
        let camera = &mut shared.session.settings.camera;
        let [right, down] = [drag.x, drag.y].map(f64::from);
        if wheel != 1.0 {
            camera.zoom(wheel.sqrt().into());
        } else if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            camera.orbit(-right * RADIANS_PER_POINT, down * RADIANS_PER_POINT);
        } else {
            let height = f64::from(placement.rect.height());
            camera.pan(-right / height, down / height);
        }
        inspection.selected = None;
    }
    let pixel = pointer
        .filter(|at| placement.rect.contains(*at) && !response.dragged())
        .map(|at| placement.nearest(at));
    if response.clicked() {
        (inspection.selected, inspection.picked) = (pixel, Some(id));
    }
    if inspection.view == View::Wipe && id != shared.session.panes.reference() {
        let edge = area.left() + area.width() * inspection.wipe;
        let grip = Rect::from_x_y_ranges(edge - 8.0..=edge + 8.0, area.y_range());
        let grip = ui
            .interact(grip, ui.scope_id().with("wipe"), Sense::DRAG)
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        name(&grip, &format!("Wipe edge {}", pane + 1));
        if let Some(at) = grip.interact_pointer_pos() {
            inspection.wipe = ((at.x - area.left()) / area.width()).clamp(0.01, 0.99);
        }
    }
    pixel
}

fn name(response: &Response, name: &str) {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, name));
}
