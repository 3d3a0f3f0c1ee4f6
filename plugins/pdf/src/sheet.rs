//! What is drawn on one page.

use std::collections::BTreeSet;
use std::ops::Range;

use hayro_font::kurbo::{Affine, Point, Rect, Vec2};

use crate::characters::UNKNOWN;
use crate::omissions::Omission;

const MOST_GLYPHS: usize = 500_000;
const MOST_TEXT_BYTES: usize = 8 << 20;
/// A scanner's stamp or a page number, on a page that a picture fills.
const MOST_GLYPHS_ON_SCAN: usize = 60;
/// So many shapes and no text may be letters drawn as outlines.
const SHAPES_OF_A_PICTURE: usize = 100;
/// Directions are rounded to this many degrees.
const TURN: f64 = 15.0;

#[derive(Default)]
pub struct Sheet {
    pub glyphs: Vec<Glyph>,
    /// The text of all the glyphs.
    pub text: String,
    pub omissions: BTreeSet<Omission>,
    pub picture_area: f64,
    pub shapes: usize,
    bounds: Rect,
    follows_space: bool,
}

/// Measured as if the page were turned so that it runs to the right, with `baseline` growing down the page.
pub struct Glyph {
    pub text: Range<usize>,
    pub direction: i8,
    pub start: f32,
    pub end: f32,
    pub baseline: f32,
    pub size: f32,
    pub follows_space: bool,
    is_invisible: bool,
}

/// How the glyphs of one string lie on the page.
pub struct Pen {
    direction: i8,
    along: Vec2,
    /// From text space to the page, along the direction of writing.
    scale: f64,
    size: f32,
    is_invisible: bool,
}

impl Pen {
    pub fn new(forward: Vec2, size: f64, is_invisible: bool) -> Self {
        let turns = (forward.atan2().to_degrees() / TURN).round();
        let direction = turns.rem_euclid(360.0 / TURN) as i8;
        let along = Vec2::from_angle((turns * TURN).to_radians());
        Self { direction, along, scale: forward.length(), size: size.max(0.01) as f32, is_invisible }
    }
}

impl Glyph {
    /// Makes an upright glyph a part of a line that runs a quarter turn clockwise from its own.
    pub fn turn_down(&mut self) {
        let turns = (360.0 / TURN) as i8;
        self.direction = (self.direction + turns / 4 * 3) % turns;
        (self.start, self.end, self.baseline) = (self.baseline - self.size, self.baseline, -self.start);
    }
}

impl Sheet {
    pub fn new(bounds: Rect) -> Self {
        Self { bounds, ..Self::default() }
    }

    pub fn add(&mut self, text: &str, origin: Point, width: f64, pen: &Pen) {
        let margin = f64::from(pen.size);
        if text.bytes().all(|byte| byte == b' ') {
            self.follows_space |= !text.is_empty();
        } else if self.glyphs.len() >= MOST_GLYPHS || self.text.len() >= MOST_TEXT_BYTES {
            self.omissions.insert(Omission::Oversized);
        } else if !self.bounds.inflate(margin, margin).contains(origin) {
            self.omissions.insert(Omission::Hidden);
        } else {
            let start = origin.to_vec2().dot(pen.along);
            self.glyphs.push(Glyph {
                text: self.text.len()..self.text.len() + text.len(),
                direction: pen.direction,
                start: start as f32,
                end: (start + width.abs() * pen.scale) as f32,
                baseline: origin.to_vec2().cross(pen.along) as f32,
                size: pen.size,
                follows_space: std::mem::take(&mut self.follows_space),
                is_invisible: pen.is_invisible,
            });
            self.text.push_str(text);
        }
    }

    pub fn add_picture(&mut self, transform: Affine) {
        self.picture_area += transform.determinant().abs();
    }

    /// Puts one glyph with this text in the place of those from `first` on.
    pub fn replace(&mut self, first: usize, text: &str) {
        let Some([glyph, rest @ ..]) = self.glyphs.get_mut(first..) else { return };
        let on_its_line = rest.iter().filter(|other| (other.baseline - glyph.baseline).abs() < glyph.size / 2.0);
        glyph.end = on_its_line.map(|other| other.end).fold(glyph.end, f32::max);
        glyph.follows_space |= text.starts_with(' ');
        self.follows_space |= text.ends_with(' ');
        let text = text.trim();
        self.text.truncate(glyph.text.start);
        self.text.push_str(text);
        glyph.text.end = self.text.len();
        self.glyphs.truncate(first + usize::from(!text.is_empty()));
    }

    pub fn text_of(&self, glyph: &Glyph) -> &str {
        &self.text[glyph.text.clone()]
    }

    pub fn has_text(&self) -> bool {
        self.glyphs.iter().any(|glyph| self.text_of(glyph).chars().any(|character| character != UNKNOWN))
    }

    pub fn is_full(&self) -> bool {
        self.omissions.contains(&Omission::Oversized)
    }

    /// Drops hidden text, and tells all that is left out.
    pub fn finish(&mut self) -> BTreeSet<Omission> {
        let is_pictured = self.picture_area > self.bounds.area() / 2.0;
        let invisible = self.glyphs.iter().filter(|glyph| glyph.is_invisible).count();
        // Over a large picture, or on its own, invisible text is what a scanner has recognised.
        if !is_pictured && (1..self.glyphs.len()).contains(&invisible) {
            self.glyphs.retain(|glyph| !glyph.is_invisible);
            self.omissions.insert(Omission::Hidden);
        }
        let is_scan = match self.glyphs.len() {
            0 => self.picture_area > 0.0 || self.shapes >= SHAPES_OF_A_PICTURE,
            count => is_pictured && invisible == 0 && count <= MOST_GLYPHS_ON_SCAN,
        };
        self.omissions.extend(is_scan.then_some(Omission::Scan));
        self.omissions.extend(self.text.contains(UNKNOWN).then_some(Omission::UnknownCharacters));
        std::mem::take(&mut self.omissions)
    }
}
