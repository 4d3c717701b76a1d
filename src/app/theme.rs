//! Colours, type sizes and frames.

use egui::{Color32, Context, FontId, Frame, Margin, Style, TextStyle, ThemePreference, Ui, vec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Theme {
    #[default]
    System,
    Dark,
    Light,
}

pub(super) struct Palette {
    pub(super) accent: Color32,
    pub(super) good: Color32,
    pub(super) warning: Color32,
    pub(super) bad: Color32,
    /// One for each lane, told apart by colour-blind eyes too.
    pub(super) lanes: [Color32; 5],
    text: Color32,
    weak_text: Color32,
    panel: Color32,
    well: Color32,
    control: Color32,
    line: Color32,
    selection: Color32,
}

const fn hex(color: u32) -> Color32 {
    Color32::from_rgb((color >> 16) as u8, (color >> 8) as u8, color as u8)
}

const DARK: Palette = Palette {
    accent: hex(0x6cb2ff),
    good: hex(0x5fd38d),
    warning: hex(0xf2b84b),
    bad: hex(0xff7b72),
    lanes: [hex(0x56b4e9), hex(0xe69f00), hex(0xd98cc0), hex(0x3cc9a7), hex(0xb5b9c2)],
    text: hex(0xdde1e8),
    weak_text: hex(0x969dab),
    panel: hex(0x1c1f26),
    well: hex(0x101217),
    control: hex(0x2d323d),
    line: hex(0x343a46),
    selection: hex(0x27507f),
};

const LIGHT: Palette = Palette {
    accent: hex(0x0b62c4),
    good: hex(0x13753a),
    warning: hex(0x935f00),
    bad: hex(0xc22a24),
    lanes: [hex(0x0072b2), hex(0xc76a00), hex(0xa8458a), hex(0x00866a), hex(0x636a76)],
    text: hex(0x15181e),
    weak_text: hex(0x565d6b),
    panel: hex(0xf7f8fa),
    well: hex(0xe3e6ec),
    control: hex(0xdfe3ea),
    line: hex(0xc9ced8),
    selection: hex(0xbcd9fb),
};

impl Palette {
    pub(super) fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub(super) fn lane(&self, index: usize) -> Color32 {
        self.lanes[index % self.lanes.len()]
    }
}

impl Theme {
    pub(super) fn apply(self, ctx: &Context) {
        ctx.set_theme(match self {
            Self::System => ThemePreference::System,
            Self::Dark => ThemePreference::Dark,
            Self::Light => ThemePreference::Light,
        });
    }
}

pub(super) fn install(ctx: &Context, theme: Theme) {
    ctx.all_styles_mut(restyle);
    theme.apply(ctx);
}

fn restyle(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.5)),
        (TextStyle::Body, FontId::proportional(13.5)),
        (TextStyle::Button, FontId::proportional(13.5)),
        (TextStyle::Heading, FontId::proportional(15.5)),
        (TextStyle::Monospace, FontId::monospace(11.5)),
    ]);
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(7.0, 3.0);
    style.spacing.interact_size.y = 22.0;
    let visuals = &mut style.visuals;
    let palette = if visuals.dark_mode { &DARK } else { &LIGHT };
    (visuals.panel_fill, visuals.window_fill) = (palette.panel, palette.panel);
    visuals.extreme_bg_color = if visuals.dark_mode { palette.well } else { Color32::WHITE };
    visuals.faint_bg_color = palette.control.gamma_multiply(0.4);
    visuals.weak_text_color = Some(palette.weak_text);
    (visuals.warn_fg_color, visuals.error_fg_color, visuals.hyperlink_color) =
        (palette.warning, palette.bad, palette.accent);
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (palette.selection, palette.text);
    visuals.window_stroke.color = palette.line;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = palette.line;
    (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (palette.control, palette.control);
    (widgets.hovered.weak_bg_fill, widgets.open.weak_bg_fill) = (palette.line, palette.line);
    for state in [&mut widgets.noninteractive, &mut widgets.inactive, &mut widgets.hovered, &mut widgets.open]
    {
        (state.fg_stroke.color, state.corner_radius) = (palette.text, 4.into());
    }
}

pub(super) fn bar(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 5))
}

pub(super) fn side(ui: &Ui) -> Frame {
    bar(ui).inner_margin(Margin { left: 10, right: 0, top: 4, bottom: 0 })
}

pub(super) fn stage(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).well).inner_margin(6)
}

/// For what floats over a picture.
pub(super) fn card(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(9)
}

/// For code and logs.
pub(super) fn well(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).inner_margin(6)
}
