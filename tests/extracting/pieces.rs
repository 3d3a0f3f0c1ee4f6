//! What `get_attachment` gives and saves, with and without `offset` and `max_chars`.

use serde_json::json;

use crate::decoding::{Inbox, text, warns};

#[test]
fn a_document_is_still_saved_unless_a_piece_is_asked_for() {
    let inbox = Inbox::with_rogue();
    let content = "åäö請求".repeat(6000);
    let whole = format!("Version 1.0.0 read: {content}");
    let get = |arguments| inbox.attachment("a.rogue", "application/octet-stream", &content, arguments);

    let piece = get(json!({"offset": 20_000}));
    assert!(piece.get("path").is_none() && piece.get("nextOffset").is_none());
    assert!(!inbox.home.path().join("files").exists());
    let first = get(json!({}));

    assert_eq!(std::fs::read_to_string(text(&first, "path")).unwrap(), content);
    assert_eq!(first["nextOffset"], 20_000);
    assert_eq!(text(&first, "text").to_owned() + text(&piece, "text"), whole);
    assert_eq!(get(json!({"max_chars": 7}))["text"], "Version");
    assert!(get(json!({"save": true})).get("text").is_none());
    let both = get(json!({"save": true, "max_chars": 7}));
    assert_eq!((&both["text"], &both["path"]), (&json!("Version"), &first["path"]));
}

#[test]
fn a_small_text_file_comes_whole_and_a_large_one_in_pieces_that_fit() {
    let inbox = Inbox::new();
    let get = |content: &str, arguments| inbox.attachment("a.csv", "application/vnd.ms-excel", content, arguments);
    let (small, large) = ("a;b\n".repeat(10_000), "請求;\"書\"\n".repeat(100_000));

    let whole = get(&small, json!({}));
    assert_eq!((text(&whole, "text"), whole.get("path"), whole.get("nextOffset")), (small.as_str(), None, None));
    assert_eq!(get(&small, json!({"max_chars": 3}))["nextOffset"], 3);
    let saved = get(&large, json!({}));
    assert!(saved["path"].is_string() && saved["nextOffset"] == 20_000, "{}", saved["nextOffset"]);
    let most = get(&large, json!({"max_chars": 1_000_000}));
    assert_eq!(most["nextOffset"], text(&most, "text").chars().count());
}

#[test]
fn a_file_that_nothing_reads_says_so_when_its_text_is_asked_for() {
    let inbox = Inbox::new();

    let asked = inbox.extract("drawing.dwg", [0, 1, 2]);
    let saved = inbox.attachment("drawing.dwg", "application/octet-stream", [0, 1, 2], json!({}));

    assert!(warns(&asked, "No extractor reads") && asked.get("text").or(asked.get("path")).is_none(), "{asked}");
    assert!(saved["path"].is_string() && saved.get("warnings").is_none(), "{saved}");
}

#[test]
fn invisible_characters_are_dropped_and_no_text_is_never_silent() {
    let inbox = Inbox::with_rogue();

    let sly = inbox.extract("A.ROGUE", "pay\u{202e}\u{200b}\u{e0041}\u{1b}[2J now");
    let empty = inbox.extract("a.rogue", "nothing");

    assert_eq!(sly["text"], "Version 1.0.0 read: pay[2J now");
    assert!(warns(&sly, "Invisible"), "{sly}");
    assert!(warns(&empty, "holds no text") && empty.get("text").is_none(), "{empty}");
}
