//! What lies on top of a page: filled-in fields, stamps and typed notes.

use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream, String as Bytes};
use hayro_syntax::page::Page;

use crate::characters::{plain, text_string};
use crate::content::Reader;
use crate::sheet::Pen;

/// The flags `Hidden` and `NoView`.
const UNSEEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FIELD: u32 = 1 << 13;
const VALUE_SIZE: f64 = 10.0;

pub fn draw<'a>(page: &Page<'a>, reader: &mut Reader<'a>) {
    let Some(annotations) = page.raw().get::<Array>("Annots") else { return };
    for annotation in annotations.filter_iter::<Dict>() {
        let is_seen = annotation.get::<u32>("F").unwrap_or(0) & UNSEEN == 0;
        let Some(place) = rectangle(&annotation, "Rect").filter(|_| is_seen) else { continue };
        let drawn = reader.sheet.glyphs.len();
        if let Some(form) = appearance(&annotation) {
            reader.draw_appearance(&form, page.resources(), fitting(&form, place));
        }
        // Some programs leave it to the viewer to draw what they fill in.
        if reader.sheet.glyphs.len() == drawn
            && let Some(value) = value(&annotation)
        {
            let origin = Point::new(place.x0, place.center().y - VALUE_SIZE / 3.0);
            reader.sheet.add(value.trim(), origin, place.width(), &Pen::new(Vec2::new(1.0, 0.0), VALUE_SIZE, false));
        }
    }
}

fn rectangle(dict: &Dict, key: &str) -> Option<Rect> {
    dict.get::<[f64; 4]>(key).map(|[x0, y0, x1, y1]| Rect::new(x0, y0, x1, y1).abs())
}

fn appearance<'a>(annotation: &Dict<'a>) -> Option<Stream<'a>> {
    match annotation.get::<Dict>("AP")?.get::<Object>("N")? {
        Object::Dict(states) => states.get(annotation.get::<Name>("AS")?),
        other => other.into_stream(),
    }
}

fn fitting(form: &Stream, place: Rect) -> Affine {
    let matrix = form.dict().get("Matrix").map_or(Affine::IDENTITY, Affine::new);
    let own = rectangle(form.dict(), "BBox").filter(|own| own.area() > 0.0);
    let own = own.map_or(place.with_origin(Point::ZERO), |own| matrix.transform_rect_bbox(own));
    Affine::translate(-own.origin().to_vec2())
        .then_scale_non_uniform(place.width() / own.width(), place.height() / own.height())
        .then_translate(place.origin().to_vec2())
}

fn value(widget: &Dict) -> Option<String> {
    let field = if widget.contains_key("V") { widget.clone() } else { widget.get::<Dict>("Parent")? };
    let value = field.get::<Bytes>("V").filter(|_| field.get::<u32>("Ff").unwrap_or(0) & PASSWORD_FIELD == 0)?;
    Some(plain(&text_string(value.as_bytes())))
}
