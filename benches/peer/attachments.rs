//! The text of a long PDF, beside pdftotext. The link has no delay, since pdftotext has the file at hand.

#[allow(dead_code)]
#[path = "../../tests/extracting/pdf/writer.rs"]
mod writer;

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use jiff::Timestamp;
use mail_builder::MessageBuilder;
use serde_json::json;

use crate::language::LATIN;
use crate::report::{Row, Table, Target};
use crate::support::{Dovecot, Home};
use crate::timing::{medians, timed};

const USER: &str = "reader@mail.test";
const LINES: usize = 55;
const LINE_LENGTH: usize = 80;
const LAST_LINE: &str = "Here the report ends";

pub fn measure(divisor: usize, table: &mut Table) {
    let [hundred, pdftotext] = times(100_usize.div_ceil(divisor));
    let [thousand, _] = times(1000_usize.div_ceil(divisor));
    table.add(
        Row::time("Read a PDF of 100 pages", &[hundred, pdftotext], Target::AtMostTimesPeer(3.0)).against("pdftotext"),
    );
    table.add(
        Row::time("Read a PDF of 1,000 pages", &[thousand, hundred], Target::AtMostTimesPeer(12.0))
            .against("100 pages"),
    );
}

/// mailbay's and pdftotext's.
fn times(pages: usize) -> [f64; 2] {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "READER", USER);
    let (client, mut imap) = (home.serve(), dovecot.login(USER));
    let path = home.path().join("report.pdf");
    write_report(pages, &path);
    let report = fs::read(&path).unwrap();
    medians(|run| {
        // mailbay remembers the text of a file that it has just read.
        let file = [&report, format!("% {run}\n").as_bytes()].concat();
        let mail = MessageBuilder::new().subject("Report").text_body("See the report.");
        let mail = mail.attachment("application/pdf", "report.pdf", file).write_to_vec().unwrap();
        imap.append("INBOX", &mail, "", Timestamp::now());
        let id = client.ok("list_emails", json!({"limit": 1}))["emails"][0]["id"].take();
        let read = |offset: usize| {
            let arguments = json!({"account_name": "READER", "email_id": id, "attachment_id": "2", "offset": offset, "max_chars": 20_000});
            client.ok("get_attachment", arguments)
        };

        let (ours, start) = timed(|| read(0));
        let (theirs, printed) = timed(|| Command::new("pdftotext").arg(&path).arg("-").output().unwrap());
        let printed = String::from_utf8(printed.stdout).unwrap();
        let words = |text: &str| text.split_whitespace().take(500).map(String::from).collect::<Vec<_>>();
        assert!(start["warnings"].is_null(), "{}", start["warnings"]);
        assert_eq!(words(start["text"].as_str().unwrap()), words(&printed));
        let end = read(printed.chars().count().saturating_sub(10_000));
        assert!(end["text"].as_str().unwrap().trim_end().ends_with(LAST_LINE));
        [ours, theirs]
    })
}

/// cairo writes it anew as office programs would: packed, and with its font embedded.
fn write_report(pages: usize, path: &Path) {
    let mut rng = Rng::with_seed(1);
    let mut line = || {
        let mut line = String::new();
        while line.len() < LINE_LENGTH {
            line += &format!("{} ", LATIN.draw(&mut rng));
        }
        line.chars().map(|letter| format!("\\{:03o}", u32::from(letter))).collect::<String>()
    };
    let mut contents: Vec<String> =
        (0..pages).map(|_| (0..LINES).map(|row| writer::show(50, 790 - 13 * row, &line())).collect()).collect();
    contents[pages - 1] += &writer::show(50, 790 - 13 * LINES, LAST_LINE);
    let contents: Vec<_> = contents.iter().map(|content| writer::stream("", content)).collect();
    let draft = path.with_extension("draft");
    fs::write(&draft, writer::document(writer::HELVETICA, &contents, &[])).unwrap();
    assert!(Command::new("pdftocairo").arg("-pdf").args([&draft, path]).status().unwrap().success());
}
