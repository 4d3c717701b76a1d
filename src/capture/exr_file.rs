//! Pictures and text attributes to and from OpenEXR.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::*;

use super::record::Attributes;
use crate::job::{Picture, Size};

pub(super) fn encode(picture: &Picture, attributes: &Attributes) -> Result<Vec<u8>> {
    let (width, height) = (picture.size.width as usize, picture.size.height as usize);
    let mut header =
        LayerAttributes { software_name: Some(Text::from("raydiff")), ..LayerAttributes::default() };
    for (name, value) in attributes {
        let text = |text: &str| Text::from_slice_unchecked(text.as_bytes());
        header.other.insert(text(name), AttributeValue::Text(text(value)));
    }
    let channels = SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(picture.linear(y * width + x)));
    let encoding = Encoding {
        compression: Compression::ZIP16,
        blocks: Blocks::ScanLines,
        line_order: LineOrder::Increasing,
    };
    let mut bytes = Vec::new();
    Image::from_layer(Layer::new((width, height), header, encoding, channels))
        .write()
        .to_buffered(Cursor::new(&mut bytes))?;
    Ok(bytes)
}

pub(super) fn decode(bytes: &[u8]) -> std::result::Result<(Picture, Attributes), String> {
    let unreadable = |error: Error| format!("is not a readable OpenEXR file with R, G and B: {error}");
    // The header alone first, so that a false size is refused before anything is allocated for it.
    for header in MetaData::read_from_buffered(bytes, false).map_err(unreadable)?.headers {
        Size::checked(header.layer_size.width() as u64, header.layer_size.height() as u64)?;
    }
    let image = read()
        .no_deep_data()
        .largest_resolution_level()
        .rgb_channels(
            |size, _| (size.width(), vec![[0.0; 3]; size.area()]),
            |(width, floats), Vec2(x, y), rgb: (f32, f32, f32)| floats[y * *width + x] = rgb.into(),
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(unreadable)?;
    let layer = image.layer_data;
    let lossy = |text: &Text| String::from_utf8_lossy(text.as_slice()).into_owned();
    let attributes = layer.attributes.other.iter().chain(&image.attributes.other).filter_map(
        |(name, value)| match value {
            AttributeValue::Text(text) => Some((lossy(name), lossy(text))),
            _ => None,
        },
    );
    let size = Size::checked(layer.size.width() as u64, layer.size.height() as u64)?;
    Ok((Picture::from_floats(size, layer.channel_data.pixels.1), attributes.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::damage::try_damaged;

    #[test]
    fn a_damaged_file_gives_an_error_or_a_whole_picture() {
        let floats = (0..60u8).map(|index| [index.into(), -0.0, f32::MIN_POSITIVE / 2.0]).collect();
        let picture = Picture::from_floats(Size { width: 3, height: 20 }, floats);
        let attributes = Attributes::from([("raydiff.device".into(), "größe".into())]);
        let bytes = encode(&picture, &attributes).unwrap();
        assert_eq!(decode(&bytes), Ok((picture, attributes)));
        try_damaged(&bytes, |bytes| {
            assert!(decode(&bytes).ok().is_none_or(|(picture, _)| picture.is_whole()));
        });
    }
}
