//! Pictures that are too large for a result.

use std::io::Cursor;

use base64::prelude::*;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::mail_with;
use crate::decoding::{Inbox, text, warns};

/// Noise, so that it packs badly, but for a red left edge and a clear right one.
fn large_picture(format: ImageFormat) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let picture = DynamicImage::from(RgbaImage::from_fn(2000, 800, |x, _| match x {
        ..100 => Rgba([255, 0, 0, 255]),
        1900.. => Rgba([0; 4]),
        _ => Rgba([random.u8(..), random.u8(..), random.u8(..), 255]),
    }));
    let mut bytes = Cursor::new(Vec::new());
    if format == ImageFormat::Jpeg { picture.to_rgb8().into() } else { picture }.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn shown(inbox: &Inbox, name: &str, media_type: &str, content: &[u8]) -> (Value, Option<DynamicImage>) {
    let mail = inbox.deliver(mail_with(name, media_type, content));
    let arguments = json!({"account_name": "ANN", "email_id": mail["id"], "attachment_id": "2"});
    let result = inbox.client.request("tools/call", json!({"name": "get_attachment", "arguments": arguments})).unwrap();
    let picture = result["content"][1]["data"].as_str().map(|data| BASE64_STANDARD.decode(data).unwrap());
    let description = serde_json::from_str(text(&result["content"][0], "text")).unwrap();
    (description, picture.map(|bytes| image::load_from_memory(&bytes).unwrap()))
}

#[test]
fn a_large_photo_is_shown_smaller_and_upright_and_is_still_saved() {
    let (inbox, jpeg) = (Inbox::new(), large_picture(ImageFormat::Jpeg));
    let turn_right = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let photo = [&jpeg[..2], turn_right, &jpeg[2..]].concat();

    let (description, picture) = shown(&inbox, "IMG_1.JPG", "image/jpeg", &photo);

    let picture = picture.unwrap().to_rgb8();
    assert!(picture.height() <= 1568 && picture.height() > 2 * picture.width(), "{description}");
    assert!(matches!(picture.get_pixel(50, 10).0, [240..=255, ..20, ..20]) && warns(&description, "smaller copy"));
    assert_eq!(std::fs::read(text(&description, "path")).unwrap(), photo);
}

#[test]
fn what_is_clear_becomes_white_and_a_damaged_picture_says_so() {
    let (inbox, png) = (Inbox::new(), large_picture(ImageFormat::Png));

    let picture = shown(&inbox, "plan.png", "application/octet-stream", &png).1.unwrap().to_rgb8();
    let (description, none) = shown(&inbox, "plan.png", "image/png", &png[..png.len() / 2]);

    assert!(matches!(picture.get_pixel(picture.width() - 10, 10).0, [250..=255, 250..=255, 250..=255]));
    assert!(none.is_none() && warns(&description, "damaged") && description["path"].is_string(), "{description}");
}
