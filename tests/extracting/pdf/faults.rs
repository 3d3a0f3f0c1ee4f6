//! Files that cannot be read, or only in part.

use serde_json::Value;

use super::writer::{HELVETICA, document, from_objects, show, stream};
use super::{WRITERS, sample};
use crate::decoding::{Inbox, text, warns};

#[track_caller]
fn assert_reading(answer: &Value, expected: &str, warning: &str) {
    assert_eq!(answer["text"].as_str().unwrap_or_default().trim_end(), expected, "{answer:#}");
    assert!(warns(answer, warning), "{answer:#}");
}

fn page(text: &str) -> Vec<u8> {
    stream("", show(50, 700, text))
}

/// A zero, and then "repeat the last 258 bytes" until there is a gigabyte.
fn bomb() -> Vec<u8> {
    let bits = "110".to_owned() + "00110000" + &"1100010100000".repeat(9);
    let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1);
    let bytes: Vec<u8> = bits.as_bytes().chunks(8).map(pack).collect();
    stream("/Filter/FlateDecode", [&[0x78, 0x9c], &bytes[..2], &bytes[2..15].repeat(530_000)].concat())
}

#[test]
fn a_password_a_scan_and_a_blank_file_are_named() {
    let inbox = Inbox::new();
    assert_reading(&inbox.extract_sample("password.pdf"), "", "locked with a password");
    assert_reading(&inbox.extract_sample("scan.pdf"), "", "is a scan");
    assert_reading(&inbox.extract("a.pdf", document("", &[stream("", "")], &[])), "", "have no text");
    let mixed = inbox.extract_sample("partly-scanned.pdf");
    assert!(
        text(&mixed, "text").contains("Trädgårdsstol") && warns(&mixed, "on pages 2-3, 5 is not read"),
        "{mixed:#}"
    );
}

#[test]
fn a_file_that_is_cut_short_or_no_pdf_says_so() {
    let inbox = Inbox::new();
    assert_reading(&inbox.extract("a.pdf", b"\x89PNG\r\n\x1a\n\0\0"), "", "not a PDF");
    for name in WRITERS {
        let bytes = std::fs::read(sample(name)).unwrap();
        for length in [20, bytes.len() / 2, bytes.len() - 30] {
            let answer = inbox.extract(name, &bytes[..length]);
            assert!(warns(&answer, "cut short"), "{name} at {length}: {answer:#}");
        }
    }
}

#[test]
fn damaged_pages_are_named() {
    let pages = [page("One"), stream("/Filter/FlateDecode", "not packed"), stream("", "BT (unclosed"), page("Four")];
    let answer = Inbox::new().extract("a.pdf", document(HELVETICA, &pages, &[]));
    assert_reading(&answer, "One\n\nFour", "pages 2-3 is damaged");
}

#[test]
fn glyphs_without_characters_are_not_guessed() {
    let fonts = HELVETICA.replace("/Font<<", "/Font<</G<</Subtype/Type0/Encoding/Identity-H/DescendantFonts[<<>>]>>");
    let (inbox, unknown) = (Inbox::new(), "BT/G 10 Tf 50 600 Td<00410042>Tj ET ");
    let read = |content: &str| inbox.extract("a.pdf", document(&fonts, &[stream("", content)], &[]));
    assert_reading(&read(unknown), "", "fonts do not say which characters");
    assert_reading(&read(&(show(50, 700, "Known") + unknown)), "Known\n\u{fffd}\u{fffd}", "A font on page 1");
}

#[test]
fn a_bomb_costs_only_its_page() {
    let inbox = Inbox::new();
    let answer = inbox.extract("a.pdf", document(HELVETICA, &[page("One"), bomb(), page("Three")], &[]));
    assert_reading(&answer, "One\n\nThree", "page 2 is over the limit of size");

    let font = HELVETICA.replace("/Encoding", "/ToUnicode 3 0 R/Encoding");
    let answer = inbox.extract("a.pdf", document(&font, &vec![page("Text"); 50], &[bomb()]));
    assert_reading(&answer, "", "pages 1-3 is over the limit of size");
}

#[test]
fn loops_end() {
    let inbox = Inbox::new();
    let tree = "<</Type/Pages/Count 2/Kids[2 0 R 3 0 R]>>".into();
    let leaf = format!("<</Type/Page/Contents 4 0 R/Resources<<{HELVETICA}>>>>").into();
    assert_reading(&inbox.extract("a.pdf", from_objects([tree, leaf, page("One")])), "One", "pages cannot be found");

    let resources = format!("{HELVETICA}/XObject<</X 3 0 R>>");
    let form = stream("/Subtype/Form", show(50, 700, "Once") + "/X Do/X Do");
    let answer = inbox.extract("a.pdf", document(&resources, &[stream("", "/X Do")], &[form]));
    assert_reading(&answer, "Once", "page 1 is damaged");

    // Each form draws the next ten times.
    let drawing = |next| stream(&format!("/Subtype/Form/Resources<</XObject<</X {next} 0 R>>>>"), "/X Do ".repeat(10));
    let last = stream(&format!("/Subtype/Form/Resources<<{HELVETICA}>>"), show(50, 700, "Often"));
    let forms: Vec<_> = (4..16).map(drawing).chain([last]).collect();
    let answer = inbox.extract("a.pdf", document(&resources, &[stream("", "/X Do")], &forms));
    assert_reading(&answer, "Often", "page 1 is over the limit of size");
}
