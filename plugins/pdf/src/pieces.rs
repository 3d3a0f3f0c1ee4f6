//! Joins glyphs into pieces: words that are drawn one after another on a line. Distances are in font sizes.

use crate::characters::is_unspaced;
use crate::sheet::{Glyph, Sheet};

pub const BETWEEN_CELLS: &str = "   ";

const WORD_GAP: f32 = 0.14;
/// Wider than the gap that programs put between Japanese and Latin letters.
const PLACED_GAP: f32 = 0.35;
const WIDEST_SPACE: f32 = 4.0;
/// A wider gap parts cells or columns.
pub const CELL_GAP: f32 = 0.9;
const MOST_LETTER_SPACING: f32 = 0.5;
/// The fewest Latin letters in a line of running text. A kanji or a kana counts as two.
const PROSE_LENGTH: usize = 18;

pub struct Piece {
    pub text: String,
    pub direction: i8,
    pub start: f32,
    pub end: f32,
    pub baseline: f32,
    pub size: f32,
    pub follows_space: bool,
}

impl Piece {
    pub fn append(&mut self, between: &str, next: &Self) {
        self.text.extend([between, &next.text]);
        self.end = next.end;
    }

    /// Whether it could be a line of running text, rather than a label or a figure.
    pub fn is_prose(&self) -> bool {
        let unspaced = self.text.chars().filter(|&character| is_unspaced(character)).count();
        let letters = self.text.chars().filter(|character| character.is_alphabetic()).count();
        letters + unspaced >= PROSE_LENGTH && (unspaced > 0 || self.text.split(' ').nth(2).is_some())
    }
}

/// In the order in which they are drawn.
pub fn pieces_of(mut sheet: Sheet) -> Vec<Piece> {
    let mut glyphs = std::mem::take(&mut sheet.glyphs);
    // Bold type is sometimes made by printing twice.
    glyphs.dedup_by(|next, glyph| {
        (next.start - glyph.start).abs() < (glyph.end - glyph.start) / 4.0
            && (next.baseline - glyph.baseline).abs() < glyph.size / 10.0
            && sheet.text_of(next) == sheet.text_of(glyph)
    });
    turn_stacks_down(&mut glyphs, &sheet);
    join_justified(glyphs.chunk_by(continues).map(|glyphs| join(glyphs, &sheet)).collect())
}

/// Whether a gap between two texts is a space.
pub fn is_space(before: &str, gap: f32, after: &str, is_typed: bool) -> bool {
    let is_beside_unspaced = || before.ends_with(is_unspaced) || after.starts_with(is_unspaced);
    if is_typed { gap > 0.02 } else { gap > WORD_GAP && (gap > PLACED_GAP || !is_beside_unspaced()) }
}

/// Joins the words of a justified line whose spaces are as wide as the gaps between cells. They are all alike.
fn join_justified(pieces: Vec<Piece>) -> Vec<Piece> {
    let space = |index: usize| {
        let [word, next] = pieces.get(index..)?.first_chunk()?;
        let gap = (next.start - word.end) / word.size;
        let are_words = next.follows_space && !word.text.contains(' ') && !next.text.contains(' ');
        (are_words && (0.0..WIDEST_SPACE).contains(&gap) && (next.baseline - word.baseline).abs() < 0.1).then_some(gap)
    };
    let are_alike = |index| space(index).zip(space(index + 1)).is_some_and(|(one, other)| (one - other).abs() < 0.15);
    let joins: Vec<bool> = (0..pieces.len()).map(|index| (index.saturating_sub(2)..index).any(are_alike)).collect();
    let mut joined: Vec<Piece> = Vec::with_capacity(pieces.len());
    for (piece, joins) in pieces.into_iter().zip(joins) {
        match joined.last_mut().filter(|_| joins) {
            Some(line) => line.append(" ", &piece),
            None => joined.push(piece),
        }
    }
    joined
}

/// Most programs write vertically by setting upright glyphs below one another.
fn turn_stacks_down(glyphs: &mut [Glyph], sheet: &Sheet) {
    let is_below = |glyph: &Glyph, next: &Glyph| {
        (0.45..1.15).contains(&((next.baseline - glyph.baseline) / glyph.size))
            && (next.start - glyph.start).abs() < glyph.size * 0.3
            && glyph.direction == next.direction
            && [glyph, next].iter().all(|glyph| sheet.text_of(glyph).starts_with(is_unspaced))
    };
    glyphs.chunk_by_mut(is_below).filter(|stack| stack.len() > 1).flatten().for_each(Glyph::turn_down);
}

fn gap(glyph: &Glyph, next: &Glyph) -> f32 {
    (next.start - glyph.end) / glyph.size.max(next.size)
}

fn continues(glyph: &Glyph, next: &Glyph) -> bool {
    glyph.direction == next.direction
        && (next.baseline - glyph.baseline).abs() < glyph.size.max(next.size) * 0.45
        && next.start > glyph.start - glyph.size / 2.0
        && gap(glyph, next) < CELL_GAP
}

/// The gap between all the letters of a spaced-out heading, or of Japanese that is spread to fill its line.
fn letter_spacing(glyphs: &[Glyph], sheet: &Sheet) -> f32 {
    let start_with = |count: usize, kind: fn(char) -> bool| {
        glyphs.get(..count).is_some_and(|first| first.iter().all(|glyph| sheet.text_of(glyph).starts_with(kind)))
    };
    let mut gaps: Vec<f32> = glyphs.windows(2).map(|pair| gap(&pair[0], &pair[1])).take(12).collect();
    gaps.sort_by(f32::total_cmp);
    let is_spaced = start_with(2, is_unspaced)
        || start_with(4, char::is_alphabetic) && (0.03..MOST_LETTER_SPACING).contains(&gaps[0]);
    if is_spaced { gaps[(gaps.len() - 1) / 2].max(0.0) } else { 0.0 }
}

fn join(glyphs: &[Glyph], sheet: &Sheet) -> Piece {
    let (first, spacing) = (&glyphs[0], letter_spacing(glyphs, sheet));
    let mut text = String::with_capacity(glyphs.len() * 5 / 4);
    text.push_str(sheet.text_of(first));
    let (mut end, mut largest) = (first.end, first);
    // Where spaces are typed, a clear gap without one before a figure lies between two tight cells.
    let has_typed_spaces = glyphs[1..].iter().any(|glyph| glyph.follows_space);
    for glyph in &glyphs[1..] {
        let gap = (glyph.start - end) / glyph.size - if glyph.follows_space { 0.0 } else { spacing };
        if is_space(&text, gap, sheet.text_of(glyph), glyph.follows_space) {
            let is_figure = sheet.text_of(glyph).starts_with(char::is_numeric);
            let parts_cells = is_figure && has_typed_spaces && !glyph.follows_space && gap > PLACED_GAP;
            text.push_str(if parts_cells { BETWEEN_CELLS } else { " " });
        }
        text.push_str(sheet.text_of(glyph));
        end = end.max(glyph.end);
        largest = if glyph.size > largest.size { glyph } else { largest };
    }
    let &Glyph { direction, start, follows_space, .. } = first;
    Piece { text, direction, start, end, baseline: largest.baseline, size: largest.size, follows_space }
}
