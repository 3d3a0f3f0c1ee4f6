//! Which rows hold each word, in one run of bytes that can be stored and used again without parsing.
//!
//! After four counts come the doubtful rows, where each word and its hits end, the hits, and the words. The words are
//! written backwards and sorted, so that those with the same ending lie together.

use std::collections::HashMap;
use std::ops::Range;

const COUNTS: usize = 4;

/// What a word is to a product's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It says what the thing is: the lock of `Bike lock`.
    Head,
    Modifier,
    /// It says what the thing is for: the bikes of `Lock for bikes`.
    Aside,
}

/// A row's place in the file, and a word's role in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit(u32);

impl Hit {
    pub fn row(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn is(self, role: Role) -> bool {
        self.0 & 3 == role as u32
    }
}

#[derive(Default)]
pub struct Builder(HashMap<String, Vec<u32>>);

impl Builder {
    pub fn add(&mut self, word: String, row: usize, role: Role) {
        self.0.entry(word).or_default().push((row as u32) << 2 | role as u32);
    }

    /// `doubtful` is in order.
    pub fn finish(self, products: usize, doubtful: &[usize]) -> Index {
        let mut words: Vec<_> = self.0.into_iter().map(|(word, hits)| (backwards(&word), hits)).collect();
        words.sort_unstable();
        let hits = words.iter().map(|(_, hits)| hits.len()).sum();
        let mut bytes = Vec::new();
        let mut put = |number: usize| bytes.extend((number as u32).to_le_bytes());
        [products, doubtful.len(), words.len(), hits].iter().chain(doubtful).for_each(|&number| put(number));
        let mut ends = [0, 0];
        for (word, hits) in &words {
            ends = [ends[0] + word.len(), ends[1] + hits.len()];
            ends.into_iter().for_each(&mut put);
        }
        words.iter().flat_map(|(_, hits)| hits).for_each(|&hit| put(hit as usize));
        bytes.extend(words.iter().flat_map(|(word, _)| word));
        Index(bytes)
    }
}

pub struct Index(pub Vec<u8>);

impl Index {
    pub fn products(&self) -> usize {
        self.number(0)
    }

    pub fn doubtful(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.number(1)).map(|at| self.number(COUNTS + at))
    }

    pub fn is_doubtful(&self, row: usize) -> bool {
        let at = first_where(self.number(1), |at| self.number(COUNTS + at) >= row);
        at < self.number(1) && self.number(COUNTS + at) == row
    }

    pub fn hits(&self, word: &str) -> impl Iterator<Item = Hit> + use<'_> {
        let word = backwards(word);
        let at = first_where(self.number(2), |at| self.word(at) >= &word[..]);
        (at < self.number(2) && self.word(at) == word).then(|| self.hits_at(at)).into_iter().flatten()
    }

    /// Those of the words that end so, after at least `min_start` further bytes.
    pub fn hits_of_compounds(&self, ending: &str, min_start: usize) -> Vec<Hit> {
        let ending = backwards(ending);
        let first = first_where(self.number(2), |at| self.word(at) >= &ending[..]);
        let words = (first..self.number(2)).take_while(|&at| self.word(at).starts_with(&ending));
        words.filter(|&at| self.word(at).len() >= ending.len() + min_start).flat_map(|at| self.hits_at(at)).collect()
    }

    fn hits_at(&self, at: usize) -> impl Iterator<Item = Hit> + use<'_> {
        let start = self.hits_start();
        self.span(at, 1).map(move |hit| Hit(self.number(start + hit) as u32))
    }

    fn word(&self, at: usize) -> &[u8] {
        let words = self.0.get(4 * (self.hits_start() + self.number(3))..).unwrap_or_default();
        words.get(self.span(at, 0)).unwrap_or_default()
    }

    fn hits_start(&self) -> usize {
        COUNTS + self.number(1) + 2 * self.number(2)
    }

    fn span(&self, at: usize, part: usize) -> Range<usize> {
        let end = |at: usize| self.number(COUNTS + self.number(1) + 2 * at + part);
        at.checked_sub(1).map_or(0, end)..end(at)
    }

    fn number(&self, at: usize) -> usize {
        self.0.get(4 * at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
    }
}

fn backwards(word: &str) -> Vec<u8> {
    word.bytes().rev().collect()
}

/// A binary search.
fn first_where(count: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
