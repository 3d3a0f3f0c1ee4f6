//! The part of a long text that a call asks for.

use crate::error::{Error, Result};
use crate::text::first_chars;

pub const DEFAULT_CHARS: usize = 20_000;
const MAX_CHARS: usize = 1_000_000;

/// In characters.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: usize,
    pub length: usize,
}

impl Piece {
    pub fn new(offset: Option<usize>, max_chars: Option<usize>) -> Result<Self> {
        let length = max_chars.unwrap_or(DEFAULT_CHARS);
        if !(1..=MAX_CHARS).contains(&length) {
            return Err(Error::invalid(format!("`max_chars` must be from 1 to {MAX_CHARS}.")));
        }
        Ok(Self { offset: offset.unwrap_or(0), length })
    }

    /// With the next piece's offset, if more follows.
    pub fn of(self, text: &str) -> (String, Option<usize>) {
        let rest = text.strip_prefix(first_chars(text, self.offset)).unwrap_or_default();
        let piece = first_chars(rest, self.length);
        (piece.into(), (piece.len() < rest.len()).then(|| self.offset + self.length))
    }
}

/// And whether more follows.
pub fn start_of(text: &str, length: usize) -> (String, bool) {
    let (start, next_offset) = Piece { offset: 0, length }.of(text);
    (start, next_offset.is_some())
}
