//! Files that are locked, broken or built to exhaust their reader.

use std::fs;

use super::assert_warns;
use super::packages::{docx, ods, ooxml, xlsx};
use crate::decoding::{Inbox, text};
use crate::extracting::sample;

#[test]
fn a_file_without_text_says_why() {
    let inbox = Inbox::new();
    for name in ["office-locked.docx", "office-locked.odt", "office-locked.xls"] {
        assert_warns(&inbox.extract_sample(name), &["locked with a password"]);
    }
    for name in ["office-picture.docx", "office-picture.odt"] {
        assert_warns(&inbox.extract_sample(name), &["only pictures"]);
    }
    for name in ["office-letter.docx", "office-prices.xls", "office-prices.ods", "office-slides.pptx"] {
        let bytes = fs::read(sample(name)).unwrap();
        assert_warns(&inbox.extract(name, &bytes[..bytes.len() / 2]), &["damaged"]);
    }
    assert_warns(&inbox.extract("a.docx", "Just words."), &["damaged"]);
    assert_warns(&inbox.extract("a.docx", docx("<w:p/>")), &["no text"]);
}

#[test]
fn the_start_of_a_broken_part_is_given() {
    let answer = Inbox::new().extract("a.docx", ooxml("<document><p><r><t>Start</t></r></p><p><r>", &[]));
    assert_eq!(text(&answer, "text").trim_end(), "Start");
    assert_warns(&answer, &["Only a part", "cut short"]);
}

#[test]
fn hostile_xml_is_refused() {
    let inbox = Inbox::new();
    let entities = r#"<!DOCTYPE document [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><document><t>&b;</t></document>"#;
    assert_warns(&inbox.extract("a.docx", ooxml(entities, &[])), &["entities"]);
    assert_warns(&inbox.extract("a.docx", docx(&"<w:tbl><w:tr><w:tc>".repeat(10_000))), &["nested more than 200"]);
    let mut bomb = crate::extracting::zip::Zip::default();
    bomb.add_bomb(&["content.xml"], 3 << 30);
    assert_warns(&inbox.extract("a.odt", bomb.finish()), &["more than 512 MiB"]);
}

#[test]
fn a_far_cell_costs_only_itself() {
    let rows = r#"<sheetData><row r="1"><c r="B1"><v>1</v></c></row>
        <row r="1048576"><c r="A1048576"><v>2</v></c><c r="XFD1048576"><v>3</v></c></row></sheetData>"#;
    let answer = Inbox::new().extract("a.xlsx", xlsx(rows, "", ""));
    assert_eq!(text(&answer, "text").trim_end(), "## S\n\t1\n2");
    assert_warns(&answer, &["1,000 empty columns"]);
}

#[test]
fn repeats_are_limited() {
    let inbox = Inbox::new();
    let rows = |columns, content| {
        format!(
            "<table:table-row table:number-rows-repeated='1000000'>\
            <table:table-cell table:number-columns-repeated='{columns}'>{content}</table:table-cell></table:table-row>"
        )
    };
    let answer = inbox.extract("a.ods", ods(&(rows(16_384, "") + &rows(2, "<text:p>x</text:p>"))));
    assert_eq!(text(&answer, "text").trim_end(), format!("## S{}", "\nx\tx".repeat(1000)));
    assert_warns(&answer, &["repeated more than"]);

    let long = format!("<text:p>{}</text:p>", "x".repeat(200_000));
    assert_warns(&inbox.extract("a.ods", ods(&rows(16_384, &long))), &["A row has more than 8 MiB"]);
}
