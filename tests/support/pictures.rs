//! Saved pictures, read by the formats' own libraries.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use exr::prelude::{self as openexr, AttributeValue, ReadChannels, ReadLayers, Text, Vec2, WritableImage};

#[derive(Clone, PartialEq)]
pub(crate) struct Png {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Png {
    pub(crate) fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]);
        Self { width: info.width as usize, height: info.height as usize, pixels: pixels.collect() }
    }

    pub(crate) fn write(&self, path: &Path) {
        let file = std::fs::File::create(path).unwrap();
        let mut encoder = png::Encoder::new(file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }
}

#[derive(Clone)]
pub(crate) struct Exr {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<[f32; 3]>,
    /// The header's text attributes.
    pub(crate) header: BTreeMap<String, String>,
}

impl Exr {
    pub(crate) fn read(path: &Path) -> Self {
        let layer = openexr::read()
            .no_deep_data()
            .largest_resolution_level()
            .rgb_channels(
                |size, _| vec![vec![[0.0; 3]; size.width()]; size.height()],
                |rows, Vec2(x, y), rgb: (f32, f32, f32)| rows[y][x] = rgb.into(),
            )
            .first_valid_layer()
            .all_attributes()
            .from_file(path)
            .unwrap()
            .layer_data;
        let header = layer.attributes.other.iter().filter_map(|(name, value)| match value {
            AttributeValue::Text(text) => {
                Some((name.to_string(), String::from_utf8_lossy(text.bytes()).into()))
            }
            _ => None,
        });
        let Vec2(width, height) = layer.size;
        Self { width, height, pixels: layer.channel_data.pixels.concat(), header: header.collect() }
    }

    pub(crate) fn write(&self, path: &Path) {
        let text = |text: &String| Text::from_slice_unchecked(text.as_bytes());
        let channels = openexr::SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(self.at(x, y)));
        let mut image = openexr::Image::from_channels((self.width, self.height), channels);
        let header = self.header.iter().map(|(name, value)| (text(name), AttributeValue::Text(text(value))));
        image.layer_data.attributes.other.extend(header);
        image.write().to_file(path).unwrap();
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> [f32; 3] {
        self.pixels[y * self.width + x]
    }

    pub(crate) fn at_mut(&mut self, x: usize, y: usize) -> &mut [f32; 3] {
        &mut self.pixels[y * self.width + x]
    }

    pub(crate) fn mean(&self) -> f64 {
        let values = self.pixels.as_flattened();
        values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64
    }

    pub(crate) fn has_same_bits(&self, other: &Self) -> bool {
        let bytes = |exr: &Self| bytemuck::cast_slice::<_, u8>(&exr.pixels).to_vec();
        self.width == other.width && bytes(self) == bytes(other)
    }

    /// One of raydiff's own attributes, which hold JSON.
    pub(crate) fn record(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.header[&format!("raydiff.{name}")]).unwrap()
    }
}
