use encoding_rs::{EUC_JP, EUC_KR, ISO_2022_JP, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

use super::{Inbox, base64, part, text};
use crate::support::Dovecot;

const JAPANESE: &str = "いつもお世話になっております。見積書をお送りします。";
const SWEDISH: &str = "Hej då, här är vår räkning för förra månaden.";

fn entity(parameters: &str, content: &[u8]) -> Vec<u8> {
    [part(&format!("text/plain{parameters}"), "").as_bytes(), content].concat()
}

#[test]
fn labelled_text_is_decoded() {
    let inbox = Inbox::new();
    for (label, encoding, words) in [
        ("Shift_JIS", SHIFT_JIS, JAPANESE),
        ("cp932", SHIFT_JIS, "①髙橋㈱"),
        ("ISO-2022-JP", ISO_2022_JP, "①②③と㈱"),
        ("ks_c_5601-1987", EUC_KR, "안녕하세요"),
        ("iso-8859-1", WINDOWS_1252, "“Räkning” på 5 €"),
        ("windows-1251", WINDOWS_1251, "Привет"),
    ] {
        let mail = inbox.read_both_ways(entity(&format!("; charset={label}"), &encoding.encode(words).0));
        assert_eq!(mail["body"], words, "{label}");
    }
    assert_eq!(inbox.read_both_ways(entity("; charset=utf-7", b"R+AOQ-kning"))["body"], "Räkning");
}

#[test]
fn half_width_kana_is_read_in_each_of_the_ways_that_windows_writes_it() {
    let inbox = Inbox::new();
    for kana in [&b"\x1b(I123\x1b(B"[..], b"\x0e123\x0f", b"\xb1\xb2\xb3"] {
        let content = [b"\x1b$B-!\x1b(B", kana, b"!"].concat();
        assert_eq!(inbox.read_both_ways(entity("; charset=iso-2022-jp", &content))["body"], "①ｱｲｳ!");
    }
}

#[test]
fn text_without_a_true_label_is_detected_in_the_body_and_the_snippet() {
    for inbox in [Inbox::new(), Inbox::on(Dovecot::with().poor().start())] {
        for (parameters, encoding, words) in [
            ("", ISO_2022_JP, JAPANESE),
            ("", SHIFT_JIS, JAPANESE),
            ("; charset=us-ascii", EUC_JP, JAPANESE),
            ("; charset=unknown-8bit", WINDOWS_1252, SWEDISH),
            ("", UTF_8, SWEDISH),
        ] {
            let entity = entity(parameters, &encoding.encode(words).0);
            assert_eq!(inbox.read_both_ways(&entity)["body"], words, "{}", encoding.name());
            assert_eq!(inbox.deliver(&entity)["snippet"], words, "{}", encoding.name());
        }
    }
}

#[test]
fn html_may_name_its_own_charset() {
    let html = b"Content-Type: text/html\n\n<meta charset=\"iso-8859-2\"><p>\xb3</p>";
    assert_eq!(Inbox::new().read_both_ways(html)["body"], "ł");
}

#[test]
fn damaged_transfer_encodings_lose_no_text() {
    let inbox = Inbox::new();
    let read = |encoding: &str, content: &str| {
        inbox.read_both_ways(format!(
            "Content-Transfer-Encoding: {encoding}\n{}",
            part("text/plain; charset=utf-8", content)
        ))
    };
    assert_eq!(read("Quoted-Printable", "r=C3=\n=A4tt: 1+1 = 2, ?a=zz")["body"], "rätt: 1+1 = 2, ?a=zz");
    assert_eq!(read("base64", &format!("{}\n\n-- \nThe list's footer", base64("Hej då")))["body"], "Hej då");
}

#[test]
fn flowed_lines_are_joined() {
    let inbox = Inbox::new();
    assert_eq!(inbox.read_both_ways(entity("; format=flowed", b"one \ntwo\n> a \n> b"))["body"], "one two\n> a b");
    assert_eq!(inbox.read_both_ways(entity("; format=flowed; delsp=yes", "日本 \n語".as_bytes()))["body"], "日本語");
}

#[test]
fn a_snippet_cut_from_a_long_text_is_whole_characters() {
    let inbox = Inbox::on(Dovecot::with().poor().start());
    let encoded = base64(JAPANESE.repeat(500));
    let mail =
        inbox.deliver(format!("Content-Transfer-Encoding: base64\n{}", part("text/plain; charset=utf-8", &encoded)));
    let snippet = text(&mail, "snippet");
    assert!((50..=160).contains(&snippet.chars().count()) && JAPANESE.repeat(9).starts_with(snippet), "{snippet}");
}
