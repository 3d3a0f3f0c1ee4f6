//! PDF files from several writers. `scripts/samples/pdf.sh` makes them.

mod drawing;
mod faults;
mod writer;

use std::process::Command;

use serde_json::Value;

use super::sample;
use crate::decoding::{Inbox, text};

const WRITERS: [&str; 5] = ["libreoffice.pdf", "chromium.pdf", "ghostscript.pdf", "cairo.pdf", "reportlab.pdf"];
const SOURCE: &str = include_str!("../../scripts/samples/pdf/terms.html");

/// The text, which must have come with no warning.
#[track_caller]
fn whole(answer: &Value) -> &str {
    assert!(answer["warnings"].is_null(), "{answer:#}");
    text(answer, "text").trim_end()
}

fn elements<'a>(html: &'a str, tag: &str) -> Vec<&'a str> {
    let pattern = regex::Regex::new(&format!("<{tag}>(.*?)</{tag}>")).unwrap();
    pattern.captures_iter(html).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// A run of Japanese counts as one word.
fn words_of(text: &str) -> Vec<&str> {
    regex::Regex::new(r"[!-\xff]+|[^\x00-\xff]+").unwrap().find_iter(text).map(|word| word.as_str()).collect()
}

/// Latin lines end at a space, and Japanese ones anywhere.
fn unwrapped(text: &str) -> String {
    regex::Regex::new(r"([^\x00-\xff])\n").unwrap().replace_all(text, "$1").replace('\n', " ")
}

#[test]
fn every_writer_gives_columns_in_order_and_rows_on_one_line() {
    let inbox = Inbox::new();
    for name in WRITERS {
        let answer = inbox.extract_sample(name);
        let pages: Vec<_> = whole(&answer).split("\n\n").collect();
        assert_eq!(pages.len(), 4, "{name}: {pages:#?}");
        for (page, source) in pages.iter().zip(SOURCE.split("</section>")) {
            let rows: Vec<_> = elements(source, "tr").iter().map(|row| elements(row, "td").join("   ")).collect();
            let expected = [elements(source, "h1"), elements(source, "p")].concat().join("\n");
            let prose = page.strip_suffix(&rows.join("\n")).unwrap_or_else(|| panic!("{name}: {page}"));
            assert_eq!(unwrapped(prose.trim_end()), unwrapped(&expected), "{name}");
        }
    }
}

#[test]
fn the_text_has_the_words_that_pdftotext_finds() {
    let inbox = Inbox::new();
    for name in WRITERS.into_iter().chain(["rotated.pdf", "no-editing-aes256.pdf", "form.pdf"]) {
        // pdftotext reads the vertical writing of page 4 across its lines.
        let theirs = Command::new("pdftotext").args(["-l", "3"]).arg(sample(name)).arg("-").output().unwrap();
        let (theirs, answer) = (String::from_utf8(theirs.stdout).unwrap(), inbox.extract_sample(name));
        let (words, mut ours) = (words_of(&theirs), words_of(whole(&answer)));
        let mut take = |word| ours.iter().position(|&ours| ours == word).map(|place| ours.swap_remove(place));
        let missing: Vec<_> = words.iter().filter(|&&word| take(word).is_none()).collect();
        assert!(!words.is_empty() && missing.len() * 100 <= words.len() * 2, "{name} lacks {missing:?}");
    }
}

#[test]
fn turning_a_page_or_locking_it_against_editing_changes_nothing() {
    let inbox = Inbox::new();
    let plain = inbox.extract_sample("reportlab.pdf");
    for name in ["rotated.pdf", "no-editing-rc4.pdf", "no-editing-aes128.pdf", "no-editing-aes256.pdf"] {
        assert_eq!(whole(&inbox.extract_sample(name)), whole(&plain), "{name}");
    }
}

#[test]
fn a_filled_in_field_stands_beside_its_label() {
    assert_eq!(whole(&Inbox::new().extract_sample("form.pdf")), "Customer   Maja Lindqvist\nOrder number   A-20417");
}
