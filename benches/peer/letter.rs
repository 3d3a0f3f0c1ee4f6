//! One invented mail. It follows from its seed, so that an answer can be checked without keeping any text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use jiff::Timestamp;

use crate::language::{JAPANESE, LATIN, PARTICLES};

const SUBJECT_WORDS: usize = 3;
const WORDS_A_LINE: usize = 10;

pub struct Letter {
    seed: u64,
    is_japanese: bool,
    /// The subject's, and then the body's.
    words: Vec<&'static str>,
}

/// What a mailbox says about a letter.
pub struct Cover<'a> {
    pub subject: &'a str,
    pub message_id: String,
    pub in_reply_to: Option<String>,
    pub date: Timestamp,
    /// Ends the text.
    pub last_word: Option<String>,
}

impl Letter {
    /// Of 150 words on average. Japanese has a particle after each word that is drawn.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let is_japanese = seed.is_multiple_of(3);
        let (language, count) =
            if is_japanese { (&*JAPANESE, rng.usize(25..125)) } else { (&*LATIN, rng.usize(50..250)) };
        Self { seed, is_japanese, words: (0..count).map(|_| language.draw(&mut rng)).collect() }
    }

    pub fn words(&self) -> &[&'static str] {
        &self.words
    }

    pub fn topic(&self) -> String {
        self.words[..SUBJECT_WORDS].join(if self.is_japanese { "の" } else { " " })
    }

    /// One in ten also has HTML, and one in ten a small attachment.
    pub fn bytes(&self, cover: &Cover) -> Vec<u8> {
        let sender = Rng::with_seed(self.seed).usize(..2000);
        let mut head = format!(
            "From: Customer {sender} <c{sender}@shop{}.test>\r\nTo: ann@mail.test\r\nSubject: {}\r\nDate: {}\r\n\
             Message-ID: <{}>\r\nMIME-Version: 1.0\r\n",
            sender % 300,
            encoded(cover.subject),
            cover.date.strftime("%a, %d %b %Y %H:%M:%S +0000"),
            cover.message_id,
        );
        if let Some(id) = &cover.in_reply_to {
            head += &format!("In-Reply-To: <{id}>\r\nReferences: <{id}>\r\n");
        }
        let text = self.text() + cover.last_word.as_deref().unwrap_or_default();
        let plain = text_part("plain", &text);
        let body = match self.seed % 10 {
            3 => multipart("alternative", &plain, &text_part("html", &format!("<p>{text}</p>"))),
            7 => multipart("mixed", &plain, &attachment()),
            _ => plain,
        };
        (head + &body).into_bytes()
    }

    fn text(&self) -> String {
        let mut text = String::with_capacity(2048);
        for line in self.words[SUBJECT_WORDS..].chunks(WORDS_A_LINE) {
            if self.is_japanese {
                for (index, word) in line.iter().enumerate() {
                    text += word;
                    text += PARTICLES[(usize::from(word.as_bytes()[2]) + index) % PARTICLES.len()];
                    text += if index % 4 == 3 { "、" } else { "" };
                }
                text += "。\r\n";
            } else {
                text += &line.join(" ");
                text += ".\r\n";
            }
        }
        text
    }
}

fn encoded(subject: &str) -> String {
    if subject.is_ascii() { subject.into() } else { format!("=?utf-8?B?{}?=", STANDARD.encode(subject)) }
}

fn text_part(kind: &str, text: &str) -> String {
    format!("Content-Type: text/{kind}; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n{text}\r\n")
}

fn attachment() -> String {
    let head = "Content-Type: application/pdf\r\nContent-Disposition: attachment; filename=order.pdf\r\n\
                Content-Transfer-Encoding: base64\r\n\r\n";
    head.to_owned() + &("nJyc".repeat(19) + "\r\n").repeat(18)
}

fn multipart(kind: &str, first: &str, second: &str) -> String {
    format!("Content-Type: multipart/{kind}; boundary=PART\r\n\r\n--PART\r\n{first}--PART\r\n{second}--PART--\r\n")
}
