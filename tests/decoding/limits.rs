use super::{Inbox, multipart, part, text, warns};

fn nested(levels: usize) -> String {
    let wrap = |inner, level| multipart(&format!("x{level}-"), &[part("text/plain", &format!("[{level}]")), inner]);
    (0..levels).rev().fold(part("text/plain", "Core"), wrap)
}

#[test]
fn mime_is_read_to_its_limits_and_no_further() {
    let inbox = Inbox::new();
    let within = inbox.read(format!("Subject: Deep\n{}", nested(32)));
    assert!(text(&within, "body").ends_with("Core") && within["warnings"].is_null(), "{within}");

    let too_deep = inbox.read(nested(90));
    assert!(text(&too_deep, "body").ends_with("[31]") && warns(&too_deep, "deeper than 32"), "{too_deep}");

    let too_many = inbox.read(multipart("mixed", &vec!["\nx".to_owned(); 2100]));
    assert!(text(&too_many, "body").starts_with('x') && warns(&too_many, "more than 2000 parts"), "{too_many}");
}

#[test]
fn html_is_read_to_its_limits_and_no_further() {
    let inbox = Inbox::new();
    for tag in ["<div>", "<blockquote>", "<b>", "<ul><li>", "<table><tr><td>"] {
        let within = inbox.read_html(&format!("{}Core", tag.repeat(if tag.len() > 12 { 120 } else { 250 })));
        assert!(text(&within, "body").ends_with("Core") && within["warnings"].is_null(), "{tag}: {within}");

        let past = inbox.read_html(&format!("<p>Start</p>{}Core", format!("{tag}\n").repeat(20_000)));
        assert!(past["body"] == "Start" && warns(&past, "deeper than 512"), "{tag}: {}", past["body"]);
    }
    let attributes: String = (0..2000).map(|number| format!("a{number}\n")).collect();
    assert!(warns(&inbox.read_html(&format!("<p {attributes}>Text")), "500 attributes"));

    let reopened = format!("<p><a href='https://shop.test/{}'>{}", "a".repeat(9000), "<p>x".repeat(9000));
    assert!(warns(&inbox.read_html(&reopened), "16 times its size"));

    let style = format!("<style>{}</style>Text", ["@media all {", "(", ":not("].map(|open| open.repeat(9000)).concat());
    assert_eq!(inbox.read_html(&style)["body"], "Text");
}
