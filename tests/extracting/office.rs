//! Documents, sheets and slides. In every file, what must not be shown has the word `SECRET`.

mod bad_files;
mod other_writers;
mod packages;

use std::fs;

use serde_json::{Value, json};

use super::sample;
use crate::decoding::{Inbox, text, warns};

#[track_caller]
fn assert_warns(answer: &Value, all: &[&str]) {
    for words in all {
        assert!(warns(answer, words), "no {words:?} in {}", answer["warnings"]);
    }
}

#[test]
fn a_letter_reads_the_same_in_both_formats() {
    let inbox = Inbox::new();
    let expected = "Order & terms\nWe deliver on Friday.[1]\nRäksmörgås är gott.\n請求書をお送りします。\n\
        1. Bake\na) Rye\nb) Wheat\n2. Pack\n- Keep cool\nVara\t\tPris\nKanelbulle med socker\t\t25 kr\n\
        In a box\nKind regards\nMaja\n\n## Notes\n[1] Före klockan tolv.\n\n\
        ## Header\nEkbackens Bageri AB\n\n## Footer\nBankgiro 123-4567";
    for name in ["office-letter.docx", "office-letter.odt"] {
        let answer = inbox.extract_sample(name);
        assert_eq!(text(&answer, "text").trim_end(), expected, "{name}");
        assert_warns(&answer, &["hidden", "tracked changes", "comments"]);
    }
}

#[test]
fn sheets_come_as_rows_without_what_is_hidden() {
    let inbox = Inbox::new();
    let start = "## Prislista\nVårens priser\nItem\tNote\tPrice\tWith tax\nBlåbärssylt\t\t40\t50\n\
        抹茶\ttwo lines\t19.9\t24.875\n\n## 書式\n";
    let end = format!("## Long\n{}{}\tend", "a".repeat(9000), "語".repeat(5000));
    for name in ["office-prices.xlsx", "office-prices.xls", "office-prices.ods"] {
        let answer = inbox.extract_sample(name);
        let shown = text(&answer, "text").trim_end();
        assert!(shown.starts_with(start) && shown.ends_with(&end), "{name}: {shown}");
        assert!(!shown.contains("SECRET"), "{name}: {shown}");
        assert_warns(&answer, &["Sheets that are hidden", "Rows that are hidden", "Columns that are hidden"]);
        assert_warns(&answer, &["hidden by their format", "comments"]);
    }
}

#[test]
fn values_are_as_the_sheet_shows_them() {
    let inbox = Inbox::new();
    let expected = "date\t2026-03-09\nenglish\t9 Mar 2026\nsvenska\tmåndag 9 mars 2026\n日付\t2026年3月9日\n\
        和暦\t令和8年3月9日\n曜日\t3/9(月)\nmoment\t2026-03-09 14:05\ntime\t2:05:09 PM\nhours\t37:30\nshare\t25.6%\n\
        thousands\t1,234,567.89\nkronor\t-1,250.50 kr\n円\t¥128,000\nloss\t(42)\naccounts\t$1,999.90\nzeros\t00042\n\
        郵便\t060-0042\nhalf\t1.01\nfraction\t1 1/2\nscience\t1.23E+04\nnoise\t0.3\nbarcode\t7350000000016\n\
        truth\tTRUE\nerror\t#DIV/0!\njoined\tRäksmörgås\n宛名\t山田 様\nnumber\ntext";
    for name in ["office-prices.xlsx", "office-prices.xls", "office-prices.ods"] {
        let answer = inbox.extract_sample(name);
        let sheet = text(&answer, "text").split("\n\n").find_map(|sheet| sheet.strip_prefix("## 書式\n"));
        assert_eq!(sheet, Some(expected), "{name}");
    }
}

#[test]
fn formulas_without_values_give_a_warning() {
    let answer = Inbox::new().extract_sample("office-openpyxl.xlsx");
    let shown = text(&answer, "text");
    assert!(shown.contains("\nBlåbärssylt\t\t40\n") && shown.contains("\naccounts\t$1,999.90\n"), "{shown}");
    assert!(!shown.contains("SECRET"), "{shown}");
    assert_warns(&answer, &["no stored value"]);
}

#[test]
fn slides_come_with_tables_and_notes() {
    let answer = Inbox::new().extract_sample("office-slides.pptx");
    let expected = "## Slide 1\nVårens nyheter\n春の新商品\n\n## Notes for slide 1\nSpeak slowly.\n\n\
        ## Slide 3\nItem\tSold\nRye bread\t310";
    assert_eq!(text(&answer, "text").trim_end(), expected);
    assert_warns(&answer, &["Slides that are hidden"]);
}

#[test]
fn the_content_tells_the_format() {
    let inbox = Inbox::new();
    let read = |name| fs::read(sample(name)).unwrap();
    let word = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    for (answer, words) in [
        (inbox.extract("prices.xls", read("office-prices.xlsx")), "Blåbärssylt"),
        (inbox.extract("prices.xlsx", read("office-prices.xls")), "Blåbärssylt"),
        (inbox.attachment("letter", word, read("office-letter.docx"), json!({})), "Räksmörgås"),
        (inbox.extract("export.xls", "Item\tPrice\nRye\t40\n"), "Rye\t40"),
        (inbox.extract("export.xls", "<html><table><tr><td>Rye &amp; oats</td></tr></table></html>"), "Rye & oats"),
    ] {
        assert!(text(&answer, "text").contains(words), "{answer}");
    }
}
