//! The operators that place text.

use std::rc::Rc;

use hayro_font::kurbo::{Affine, Vec2};
use hayro_syntax::object::Object;

use crate::fonts::Font;
use crate::omissions::Omission;
use crate::sheet::{Pen, Sheet};

#[derive(Clone)]
pub struct State<'a> {
    pub transform: Affine,
    pub font: Result<Rc<Font<'a>>, Omission>,
    pub size: f64,
    line: Affine,
    position: Affine,
    character_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
    is_invisible: bool,
}

impl Default for State<'_> {
    fn default() -> Self {
        Self {
            transform: Affine::IDENTITY,
            font: Err(Omission::Damaged),
            size: 1.0,
            line: Affine::IDENTITY,
            position: Affine::IDENTITY,
            character_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            is_invisible: false,
        }
    }
}

impl State<'_> {
    /// Follows an operator whose operands are numbers.
    pub fn set(&mut self, operator: &[u8], numbers: &[f64]) {
        match (operator, numbers) {
            (b"cm", &[a, b, c, d, e, f]) => self.transform *= Affine::new([a, b, c, d, e, f]),
            (b"BT", _) => self.start_line(Affine::IDENTITY),
            (b"Tm", &[a, b, c, d, e, f]) => self.start_line(Affine::new([a, b, c, d, e, f])),
            (b"Td", &[x, y]) => self.start_line(self.line.pre_translate(Vec2::new(x, y))),
            (b"TD", &[_, y]) => {
                self.leading = -y;
                self.set(b"Td", numbers);
            }
            (b"T*" | b"'", _) => self.set(b"Td", &[0.0, -self.leading]),
            (b"\"", &[word, character]) => {
                (self.word_spacing, self.character_spacing) = (word, character);
                self.set(b"T*", &[]);
            }
            (b"Tf", &[size]) => self.size = size,
            (b"Tc", &[spacing]) => self.character_spacing = spacing,
            (b"Tw", &[spacing]) => self.word_spacing = spacing,
            (b"Tz", &[percent]) => self.stretch = percent / 100.0,
            (b"TL", &[leading]) => self.leading = leading,
            (b"Ts", &[rise]) => self.rise = rise,
            (b"Tr", &[mode]) => self.is_invisible = mode == 3.0,
            _ => {}
        }
    }

    fn start_line(&mut self, line: Affine) {
        (self.line, self.position) = (line, line);
    }

    /// Shows strings, and moves back by the numbers among them.
    pub fn show<'o>(&mut self, items: impl Iterator<Item = Object<'o>>, sheet: &mut Sheet) {
        let font = match &self.font {
            Ok(font) => font,
            Err(omission) => return sheet.omissions.extend([*omission]),
        };
        let to_page = self.transform * self.position;
        let [a, b, c, d, ..] = to_page.as_coeffs();
        let (axis, step, forward) = if font.is_vertical() {
            (Vec2::new(0.0, 1.0), Vec2::new(c, d), -1.0)
        } else {
            (Vec2::new(self.stretch, 0.0), Vec2::new(a, b) * self.stretch, 1.0)
        };
        let size = self.size.abs() * font.height * to_page.determinant().abs() / Vec2::new(a, b).length().max(1e-9);
        let pen = Pen::new(step * forward * self.size.signum(), size, self.is_invisible);
        let (origin, mut moved) = (to_page * Vec2::new(0.0, self.rise).to_point(), 0.0);
        for item in items {
            match item {
                Object::Number(number) => moved -= number.as_f64() / 1000.0 * self.size,
                Object::String(string) => font.spell(string.as_bytes(), |letter| {
                    let width = letter.advance * self.size;
                    sheet.add(&letter.text, origin + step * moved, width, &pen);
                    moved += width + self.character_spacing;
                    moved += if letter.takes_word_spacing { self.word_spacing } else { 0.0 };
                }),
                _ => {}
            }
        }
        self.position = self.position.pre_translate(axis * moved);
    }
}
