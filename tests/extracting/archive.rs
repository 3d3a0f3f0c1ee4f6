//! ZIP files and `winmail.dat`.

use std::fs;

use serde_json::json;

use super::zip::Zip;
use super::{mail_with, sample};
use crate::decoding::{Inbox, text, warns};
use crate::support::column;

const MIB: u32 = 1 << 20;

#[test]
fn a_zip_gives_each_file_under_its_name() {
    let inbox = Inbox::new();
    let mac = inbox.extract_sample("archive-mac.zip");
    assert_eq!(text(&mac, "text").trim(), "## Order/Beställning.csv\nRegel 45x145;36\n\n## Order/注文.txt\n合板を20枚");
    assert!(warns(&mac, "ritning.dwg") && !warns(&mac, "DS_Store") && !warns(&mac, "MACOSX"), "{mac}");
    for (name, expected) in [
        ("archive-japanese.zip", "## 注文書/価格表.txt\n合板を20枚"),
        ("archive-swedish.zip", "## Förslag.txt\nTrall på altanen"),
    ] {
        let read = inbox.extract_sample(name);
        assert_eq!((text(&read, "text").trim(), read.get("warnings")), (expected, None));
    }
}

#[test]
fn a_locked_cut_or_empty_zip_says_so() {
    let inbox = Inbox::new();
    let locked = inbox.extract_sample("archive-locked.zip");
    assert!(warns(&locked, "password") && warns(&locked, "請求書.txt") && locked.get("text").is_none(), "{locked}");

    let mixed = inbox.extract_sample("archive-mixed.zip");
    assert_eq!(text(&mixed, "text").trim(), "## open.txt\nFor all to read");
    assert!(["password", "secret.txt", "method", "packed.txt"].iter().all(|words| warns(&mixed, words)), "{mixed}");

    let whole = fs::read(sample("archive-mac.zip")).unwrap();
    assert!(warns(&inbox.extract("cut.zip", &whole[..whole.len() / 2]), "damaged"));
    assert!(warns(&inbox.extract("empty.zip", [&b"PK\x05\x06"[..], &[0; 18]].concat()), "no files"));
}

#[test]
fn a_bomb_costs_only_itself() {
    let inbox = Inbox::new();
    let names: Vec<String> = (0..500).map(|number| format!("bomb{number}.txt")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    for (groups, shared, claimed_size, cause) in
        [(4, 1, 258 * MIB + 259, "limit of size"), (3, 1, 10, "damaged"), (1, 500, 40 * MIB, "damaged")]
    {
        let mut zip = Zip::default();
        names.chunks(shared).take(groups).for_each(|names| zip.add_bomb(names, claimed_size));
        zip.add("order.txt", "Ten boards");
        let read = inbox.extract("bomb.zip", zip.finish());
        assert_eq!(text(&read, "text").trim(), "## order.txt\nTen boards");
        assert!(warns(&read, cause) && warns(&read, "bomb1.txt"), "{read}");
    }
}

#[test]
fn of_a_hundred_thousand_files_the_first_are_read() {
    let mut zip = Zip::default();
    (0..100_000).for_each(|number| zip.add(&format!("{number}.txt"), "Hej"));
    let read = Inbox::new().extract("many.zip", zip.finish());
    assert_eq!(text(&read, "text").matches("Hej").count(), 200);
    assert!(text(&read, "text").starts_with("## 0.txt") && warns(&read, "100000 files"), "{read}");
}

#[test]
fn the_files_in_winmail_dat_are_the_mails_attachments() {
    let inbox = Inbox::new();
    let unicode = [
        ("Beställning till förskolan.csv", "text/csv", "Trall lärk 28x120;110"),
        ("Leverans", "application/ms-tnef", "Leverans på fredag."),
        ("body.html", "text/html", "Här är beställningen."),
    ];
    let japanese = [("注文書の一覧表.txt", "text/plain", "合板を20枚"), ("地図.txt", "text/plain", "駅の北口")];
    for (name, label, files) in [
        ("archive-unicode.tnef", "application/ms-tnef", &unicode[..]),
        ("archive-japanese.tnef", "application/octet-stream", &japanese[..]),
    ] {
        let mail = inbox.read(mail_with("winmail.dat", label, fs::read(sample(name)).unwrap()));
        assert_eq!(column(&mail["attachments"], "filename").len(), files.len() + 1);
        assert!(!warns(&mail, "damaged"), "{mail}");
        for (number, (name, media_type, words)) in (1..).zip(files) {
            let (listed, id) = (&mail["attachments"][number], format!("2/{number}"));
            assert_eq!(
                ["attachmentId", "filename", "mimeType"].map(|field| text(listed, field)),
                [id.as_str(), name, media_type]
            );
            let read = inbox.ask("get_attachment", &mail, json!({"attachment_id": id, "max_chars": 100}));
            assert_eq!(text(&read, "text").replace('*', "").trim(), *words);
        }
    }
}

#[test]
fn winmail_dat_gives_its_body_and_what_comes_before_a_cut() {
    let inbox = Inbox::new();
    let mut bytes = fs::read(sample("archive-japanese.tnef")).unwrap();
    let read = inbox.extract("winmail.dat", &bytes);
    assert!(text(&read, "text").starts_with("注文書を送ります。\nHälsningar 田中\n"), "{read}");
    assert!(!text(&read, "text").contains("unseen") && warns(&read, "Hidden"), "{read}");

    let cut = inbox.extract("winmail.dat", &bytes[..bytes.len() - 5]);
    assert!(text(&cut, "text").contains("合板を20枚") && warns(&cut, "cut short") && warns(&cut, "地図.txt"), "{cut}");

    let last_letter = bytes.len() - 3;
    bytes[last_letter] = b'!';
    assert!(warns(&inbox.extract("winmail.dat", bytes), "damaged"));
}
