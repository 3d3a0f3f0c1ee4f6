//! Two invented vocabularies, whose words are as unevenly used as those of a real language.

use std::collections::HashSet;
use std::sync::LazyLock;

use fastrand::Rng;

/// In Latin letters, with compounds as in Swedish or German.
pub static LATIN: LazyLock<Language> = LazyLock::new(|| Language::invent(150_000, latin_word));
pub static JAPANESE: LazyLock<Language> = LazyLock::new(|| Language::invent(30_000, japanese_word));

pub const PARTICLES: [&str; 10] = ["の", "を", "は", "に", "が", "で", "と", "から", "します", "について"];

pub struct Language {
    /// The most used comes first.
    pub words: Vec<String>,
}

impl Language {
    fn invent(size: usize, simple_word: fn(&mut Rng, usize) -> String) -> Self {
        let (mut rng, mut known) = (Rng::with_seed(size as u64), HashSet::with_capacity(size));
        let mut words: Vec<String> = Vec::with_capacity(size);
        while words.len() < size {
            let rank = words.len();
            let word = if rank > 1000 && rank.is_multiple_of(5) {
                [zipf(&mut rng, rank), zipf(&mut rng, rank)].map(|part| &words[part][..]).concat()
            } else {
                simple_word(&mut rng, rank)
            };
            if known.insert(word.clone()) {
                words.push(word);
            }
        }
        Self { words }
    }

    pub fn draw(&self, rng: &mut Rng) -> &str {
        &self.words[zipf(rng, self.words.len())]
    }
}

/// The `run`th of the words that about a third of all mail holds.
pub fn common_word(run: usize) -> &'static str {
    plain_word(12, run)
}

/// The `run`th of the words that about one mail in forty holds.
pub fn middling_word(run: usize) -> &'static str {
    plain_word(350, run)
}

/// In no vocabulary, so it occurs only where it is put.
pub fn rare_word(run: usize) -> String {
    format!("{}qu{}", plain_word(300, run), latin_word(&mut Rng::with_seed(run as u64), 100))
}

/// A new compound of two words that are both in wide use.
pub fn rare_japanese_word(run: usize) -> String {
    let pairs_of_kanji = JAPANESE.words[200..].iter().filter(|word| word.chars().count() == 2).skip(run * 2);
    pairs_of_kanji.take(2).map(String::as_str).collect()
}

fn plain_word(from_rank: usize, run: usize) -> &'static str {
    LATIN.words[from_rank..].iter().filter(|word| word.is_ascii() && word.len() >= 5).nth(run).unwrap()
}

/// Below `count`, and as likely as its inverse.
fn zipf(rng: &mut Rng, count: usize) -> usize {
    (count as f64).powf(rng.f64()) as usize - 1
}

fn latin_word(rng: &mut Rng, rank: usize) -> String {
    const STARTS: [&str; 20] =
        ["b", "d", "f", "g", "h", "j", "k", "l", "m", "n", "p", "r", "s", "t", "v", "br", "fl", "kr", "sk", "st"];
    const VOWELS: [&str; 14] = ["a", "a", "a", "e", "e", "e", "i", "i", "o", "o", "u", "y", "å", "ö"];
    const ENDS: [&str; 10] = ["", "", "", "", "l", "n", "r", "s", "t", "ng"];
    let syllables = match rank {
        0..12 => 1,
        12..2000 => 2,
        _ => rng.usize(2..=4),
    };
    let mut word = String::new();
    for _ in 0..syllables {
        word.extend([&STARTS[..], &VOWELS, &ENDS].map(|sounds| sounds[rng.usize(..sounds.len())]));
    }
    word
}

/// Mostly two of 2,500 kanji, and otherwise a loanword in katakana.
fn japanese_word(rng: &mut Rng, _rank: usize) -> String {
    if rng.usize(..5) == 0 {
        return (0..rng.usize(3..=6)).map(|_| rng.char('ア'..='ロ')).collect();
    }
    (0..2).map(|_| char::from_u32(0x4e00 + 7 * zipf(rng, 2500) as u32).unwrap()).collect()
}
