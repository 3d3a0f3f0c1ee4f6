//! Scales large pictures down, to be shown.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader, Rgb, RgbImage};
use mailbay_sdk::extractor::{Extractor, File, Format, Output, damaged};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

/// Models scale a larger picture down themselves.
const LONGEST_SIDE: u32 = 1568;
/// What fits in an instance's memory beside the file and the copy: 60 million pixels in colour.
const MAX_DECODED_BYTES: u64 = 180 << 20;
const QUALITY: u8 = 80;

export_extractor!(Picture);

pub struct Picture;

impl Extractor for Picture {
    fn describe() -> Manifest {
        manifest!("picture")
    }

    fn formats() -> Vec<Format> {
        let types = ["image/gif", "image/jpeg", "image/jpg", "image/png", "image/webp"];
        vec![Format::new(&types, &["gif", "jpeg", "jpg", "png", "webp"]).picture()]
    }

    fn read(file: File, output: &mut Output) -> Result<()> {
        let (picture, orientation) = decode(&file.bytes)?;
        let mut side = LONGEST_SIDE.min(picture.width().max(picture.height()));
        loop {
            let mut small = picture.thumbnail(side, side);
            small.apply_orientation(orientation);
            let mut jpeg = Vec::new();
            JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&on_white(&small)).map_err(damaged)?;
            if jpeg.len() as u64 <= output.room_for_files() || side < 2 {
                let (width, height) = (small.width(), small.height());
                output.warn(format!("The picture is shown as a smaller copy, of {width} × {height} pixels."));
                return output.add_file("scaled.jpg", Some("image/jpeg"), &jpeg[..]).map_err(damaged);
            }
            side = side * 3 / 4;
        }
    }
}

/// A phone stores a photo as its sensor lay, and notes how to turn it.
fn decode(bytes: &[u8]) -> Result<(DynamicImage, Orientation)> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(damaged)?;
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        let (width, height) = decoder.dimensions();
        return Err(Error::unsupported(format!("With {width} × {height} pixels, it is over the limit of size.")));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((DynamicImage::from_decoder(decoder).map_err(damaged)?, orientation))
}

/// JPEG has no transparency, and black text on nothing would become black on black.
fn on_white(picture: &DynamicImage) -> RgbImage {
    let picture = picture.to_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    })
}
