//! Random mail, and searches that find some of it.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::Mail;

const WORDS: [&str; 10] =
    ["faktura", "leverans", "takstolar", "Björk", "offert", "請求書", "納期", "見積もり", "boathouse", "45x145"];
const PEOPLE: [&str; 4] =
    ["Bob Berg <bob@mail.test>", "Åsa Öst <asa@bygg.test>", "山田 太郎 <taro@shop.test>", "cy@mail.test"];
/// Few, so that many mails share their second of arrival.
const MOMENTS: i64 = 20;

#[derive(Default)]
pub struct Post {
    /// Each with its subject.
    written: Vec<(Mail, String)>,
}

impl Post {
    /// It may well have arrived before earlier ones, and its Date header says something else again.
    pub fn next(&mut self, rng: &mut Rng) -> Mail {
        let original = rng.choice(&self.written).filter(|_| rng.u8(..3) == 0);
        let subject = match original {
            Some((_, subject)) => format!("Re: {}", subject.trim_start_matches("Re: ")),
            None => format!("{} {}", words(rng, 2), self.written.len()),
        };
        let mut mail = Mail::new(&subject).from(pick(rng, &PEOPLE)).to(pick(rng, &PEOPLE));
        mail = mail.at(moment(rng)).arrived(moment(rng));
        mail.message_id = format!("{}@post.test", self.written.len());
        if let Some((original, _)) = original {
            mail = mail.replying_to(original);
        }
        let text = words(rng, 4);
        mail = match rng.u8(..8) {
            0 => mail.html(&format!("<p>{text}</p><p><b>{}</b></p>", words(rng, 1))),
            1 => mail.text(&text).html(&format!("<p>{text}</p>")),
            2 => mail.text(&text).attach("ritning.pdf", "application/pdf", vec![7; pick(rng, &[900, 300_000])]),
            3 => mail.text(&format!("{text}\n\n> {}", words(rng, 2))).header("Cc", "dee@mail.test"),
            4 => mail.text(&format!("{text}\n").repeat(12)),
            _ => mail.text(&text),
        };
        if rng.bool() {
            mail = mail.seen();
        }
        self.written.push((mail.clone(), subject));
        mail
    }
}

pub fn searches(rng: &mut Rng) -> Vec<Value> {
    let mut searches = vec![
        json!({"from": pick(rng, &["bob@mail.test", "asa@bygg.test", "taro@shop.test"])}),
        json!({"from": pick(rng, &["berg", "Åsa", "山田"])}),
        json!({"to": pick(rng, &["cy@mail.test", "taro@shop.test"]), "unread_only": true}),
        json!({"subject": words(rng, 1)}),
        json!({"has_attachment": true}),
        json!({"unread_only": true}),
        json!({"since": moment(rng).to_string()}),
        json!({"before": moment(rng).to_string(), "folder": "inbox"}),
        json!({"from": "test", "folder": "trash"}),
        json!({"query": words(rng, 1)}),
        json!({"query": words(rng, 2)}),
        json!({"query": words(rng, 1), "folder": "inbox", "unread_only": true}),
    ];
    searches.iter_mut().for_each(|search| search["limit"] = json!(rng.usize(3..12)));
    searches
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn words(rng: &mut Rng, count: usize) -> String {
    (0..count).map(|_| pick(rng, &WORDS)).collect::<Vec<_>>().join(" ")
}

fn moment(rng: &mut Rng) -> Timestamp {
    let start: Timestamp = "2025-03-01T09:00:00Z".parse().unwrap();
    start + SignedDuration::from_hours(7 * rng.i64(..).rem_euclid(MOMENTS))
}
