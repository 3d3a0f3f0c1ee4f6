//! What ships with the plugin for `answers.md`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::requests::cues::Cues;

pub static GENERAL: LazyLock<General> = LazyLock::new(read);

#[derive(Deserialize)]
pub struct General {
    pub topics: Vec<Cues>,
    pub replies: BTreeMap<String, Sentences>,
}

#[derive(Deserialize)]
pub struct Sentences {
    pub greeting: String,
    pub rest: String,
    pub order: String,
    pub change: String,
}

fn read() -> General {
    toml::from_str(include_str!("../../general/answers.toml")).expect("the shipped words are valid")
}
