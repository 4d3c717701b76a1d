//! Just enough drawing for a comparison sheet, with no window.

use ab_glyph::{Font, FontRef, ScaleFont, point};

use crate::job::{Picture, Size};

pub(super) type Color = [u8; 4];

pub(super) struct Canvas {
    pub(super) picture: Picture,
    font: FontRef<'static>,
}

impl Canvas {
    pub(super) fn new(size: Size, background: Color) -> Self {
        let font =
            FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the embedded font is valid");
        Self { picture: Picture::new(size, vec![background; size.pixels()]), font }
    }

    /// Fills a rectangle with the colours that `paint` gives for positions within it.
    pub(super) fn fill(&mut self, [left, top]: [u32; 2], size: Size, paint: impl Fn([u32; 2]) -> Color) {
        for [x, y] in (0..size.pixels()).map(|index| size.pixel_at(index)) {
            if let Some(index) = self.picture.size.index_of([left + x, top + y]) {
                self.picture.pixels[index] = paint([x, y]);
            }
        }
    }

    /// Draws a picture at `size`: in blocks where it grows, averaged where it shrinks.
    pub(super) fn picture(&mut self, corner: [u32; 2], size: Size, picture: &Picture) {
        self.fill(corner, size, |pixel| {
            let [columns, rows] = picture.size.under(pixel, size);
            let mut sums = [0; 4];
            for row in rows.clone() {
                for pixel in &picture.pixels[row * picture.size.width as usize..][columns.clone()] {
                    (0..4).for_each(|channel| sums[channel] += usize::from(pixel[channel]));
                }
            }
            sums.map(|sum| (sum / (columns.len() * rows.len())) as u8)
        });
    }

    /// Writes up to `max_lines` lines within `width`, breaking at spaces and ending a cut text in `…`.
    pub(super) fn text(
        &mut self,
        [left, top]: [u32; 2],
        width: u32,
        max_lines: usize,
        text: &str,
        height: f32,
        color: Color,
    ) {
        let font = self.font.as_scaled(height);
        let measure = |text: &str| text.chars().map(|c| font.h_advance(font.glyph_id(c))).sum::<f32>();
        let mut lines = vec![String::new()];
        for word in text.split_whitespace().take(500) {
            let (last, has_room_below) = (lines.len() - 1, lines.len() < max_lines);
            if !lines[last].is_empty()
                && has_room_below
                && measure(&format!("{}{word}", lines[last])) > width as f32
            {
                lines.push(String::new());
            }
            let last = lines.len() - 1;
            lines[last].extend(word.chars().take(200).chain([' ']));
        }
        for (row, line) in lines.iter().enumerate() {
            let mut pen = point(left as f32, top as f32 + font.ascent() + row as f32 * height * 1.25);
            let is_cut = measure(line.trim_end()) > width as f32;
            for character in line.chars() {
                let is_at_edge = is_cut && pen.x + 2.0 * measure("…") > (left + width) as f32;
                let id = font.glyph_id(if is_at_edge { '…' } else { character });
                if let Some(outline) = self.font.outline_glyph(id.with_scale_and_position(height, pen)) {
                    let corner = outline.px_bounds().min;
                    outline.draw(|x, y, cover| {
                        blend(&mut self.picture, [corner.x as u32 + x, corner.y as u32 + y], color, cover);
                    });
                }
                if is_at_edge {
                    break;
                }
                pen.x += font.h_advance(id);
            }
        }
    }
}

fn blend(picture: &mut Picture, at: [u32; 2], color: Color, cover: f32) {
    let Some(index) = picture.size.index_of(at) else { return };
    // Thin light strokes on a dark ground need more than their share.
    let cover = cover.clamp(0.0, 1.0).powf(0.65);
    let under = picture.pixels[index];
    picture.pixels[index] = std::array::from_fn(|c| {
        (f32::from(under[c]) * (1.0 - cover) + f32::from(color[c]) * cover + 0.5) as u8
    });
}
