//! How like a question is to each answer, without a model.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::general::GENERAL;
use super::{Answer, Answers};
use crate::requests::cues::{Plain, WORDS};
use crate::requests::{Asked, Request};
use crate::strings;

/// About what one rare word in an answer's text gives a question of five words.
const MIN_SCORE: f32 = 0.22;
const TEXT_WEIGHT: f32 = 0.5;
/// Of the subject and the background.
const CONTEXT_WEIGHT: f32 = 0.4;
const TOPIC_WEIGHT: f32 = 1.5;
const GRAM_CHARS: usize = 4;

/// For each answer, its features and their weights. Most mail needs no guess, so it is made when one does.
type Weights = Vec<BTreeMap<String, f32>>;

#[derive(Default)]
pub struct Index(OnceCell<Weights>);

impl Answers {
    /// The answer with a heading that says the same as the request, in the same order.
    pub fn worded_as(&self, request: &Request) -> Option<&Answer> {
        let asked = Wording::of(&request.plain);
        let fits = |question: &String| Wording::of(&Plain::of(question)).says(&asked);
        let mut fitting = self.all.iter().filter(|answer| answer.questions.iter().any(fits));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// As [`Self::worded_as`], if nothing else in the mail could change what is meant.
    pub fn sure(&self, request: &Request, asked: &Asked) -> Option<&Answer> {
        let answer = self.worded_as(request).filter(|_| asked.background.is_empty())?;
        let requests = asked.requests.iter().chain([request]).map(|request| &request.text);
        let known = Plain::of(&requests.chain(&answer.questions).map(|text| format!("{text} ")).collect::<String>());
        let is_known = |word: &str| match word.starts_with(strings::is_unspaced) {
            true => known.words().any(|own| own.contains(word)),
            false => known.words().any(|own| singular(own) == singular(word)),
        };
        asked
            .subject
            .content()
            .words()
            .all(|word| is_known(word) || Plain::of(word).has(&WORDS.labels))
            .then_some(answer)
    }

    /// The likeliest answer, if any is plausible.
    pub fn guess(&self, request: &Request, asked: &Asked) -> Option<(&Answer, f32)> {
        let own = self.scores(&request.plain);
        let told = [&asked.subject].into_iter().chain(&asked.background).flat_map(Plain::words);
        let context = self.scores(&Plain::of(&told.collect::<Vec<_>>().join(" ")));
        let scores = own.iter().zip(context).map(|(own, context)| own + CONTEXT_WEIGHT * context);
        self.all.iter().zip(scores).max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, score)| score >= MIN_SCORE)
    }

    pub fn score(&self, text: &Plain, answer: &Answer) -> f32 {
        self.all.iter().zip(self.scores(text)).find(|(own, _)| *own == answer).map_or(0.0, |(_, score)| score)
    }

    fn scores(&self, text: &Plain) -> Vec<f32> {
        let weights = self.index.0.get_or_init(|| self.all.iter().map(weights).collect());
        let asked = features(text);
        let length = asked.values().sum::<f32>().max(1.0).sqrt();
        let mut scores = vec![0.0; weights.len()];
        for (feature, weight) in &asked {
            let holders = weights.iter().filter(|own| own.contains_key(feature)).count();
            let rarity = 1.0 / (holders.max(1) as f32).sqrt();
            for (score, own) in scores.iter_mut().zip(weights) {
                *score += own.get(feature).map_or(0.0, |place| place * weight * rarity / length);
            }
        }
        scores
    }
}

fn weights(answer: &Answer) -> BTreeMap<String, f32> {
    let placed = |text: &str, weight: f32| features(&Plain::of(text)).into_keys().map(move |key| (key, weight));
    placed(&answer.text, TEXT_WEIGHT).chain(placed(&answer.questions.join("\n"), 1.0)).collect()
}

/// Its topics, and the runs of letters in its words. Each word weighs about 1.
fn features(text: &Plain) -> BTreeMap<String, f32> {
    let topics = GENERAL.topics.iter().enumerate().filter(|(_, topic)| text.has(topic));
    let mut features: BTreeMap<_, _> = topics.map(|(number, _)| (format!("#{number}"), TOPIC_WEIGHT)).collect();
    for word in text.gist().words() {
        if word.starts_with(strings::is_unspaced) {
            let letters: Vec<char> = word.chars().collect();
            let is_kana = |letter: &char| matches!(letter, 'ぁ'..='ゖ');
            let pairs = letters.windows(2).filter(|pair| !pair.iter().all(is_kana));
            features.extend(pairs.map(|pair| (String::from_iter(pair), 0.4)));
            features
                .extend(letters.iter().filter(|&&letter| letter >= '\u{3400}').map(|kanji| (kanji.to_string(), 0.2)));
        } else {
            let letters: Vec<char> = format!(" {} ", singular(word)).chars().collect();
            let grams: BTreeSet<String> = letters.windows(GRAM_CHARS).map(String::from_iter).collect();
            let share = 1.0 / grams.len().max(1) as f32;
            features.extend(grams.into_iter().map(|gram| (gram, share)));
        }
    }
    features
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 3).unwrap_or(word)
}

struct Wording {
    content: String,
    /// "Can I buy" is not "Do you buy".
    is_customer_acting: Option<bool>,
}

impl Wording {
    fn of(text: &Plain) -> Self {
        let bare = text.without(&WORDS.filler);
        let actors = [(bare.position(&WORDS.customer), true), (bare.position(&WORDS.shop), false)];
        let first = actors.into_iter().filter(|(at, _)| at.is_some()).min();
        Self { content: text.content().words().map(singular).collect(), is_customer_acting: first.map(|(_, is)| is) }
    }

    fn says(&self, other: &Self) -> bool {
        let actors = self.is_customer_acting.zip(other.is_customer_acting);
        !self.content.is_empty() && self.content == other.content && actors.is_none_or(|(one, other)| one == other)
    }
}
