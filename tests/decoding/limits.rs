use serde_json::json;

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

#[test]
fn many_paragraphs_take_little_memory() {
    let inbox = Inbox::with_timeout(600);
    let peak_megabytes = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", inbox.client.pid())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() >> 10
    };
    let summary = inbox.deliver(part("text/html", &format!("{}\n", "<p>x".repeat(200)).repeat(400)));
    std::fs::write(format!("/proc/{}/clear_refs", inbox.client.pid()), "5").ok();
    let before = peak_megabytes();
    let mail = inbox.ask("get_email_detail", &summary, json!({"max_chars": 1_000_000}));
    assert_eq!(text(&mail, "body").matches('x').count(), 80_000);
    assert!(peak_megabytes() < before + 90, "from {before} to {} MB", peak_megabytes());
}

#[test]
fn long_fields_are_cut_and_it_shows() {
    let inbox = Inbox::new();
    let people: Vec<_> = (0..5000).map(|number| format!("p{number}@mail.test")).collect();
    let (subject, name) = ("word\n ".repeat(20_000), "Bo\n ".repeat(5000));
    inbox.store(format!("Subject: {subject}end\nFrom: {name}<bo@mail.test>\nTo: {}\n\nHello", people.join(",\n ")));

    let page = inbox.client.ok("list_emails", json!({}));
    let thread = inbox.ask("get_thread", &page["emails"][0], json!({}));
    let detail = inbox.ask("get_email_detail", &page["emails"][0], json!({}));
    for (result, mail, most) in
        [(&page, &page["emails"][0], 7000), (&thread, &thread["emails"][0], 7000), (&detail, &detail, 170_000)]
    {
        assert!(result.to_string().len() < most, "{} bytes", result.to_string().len());
        assert!(text(mail, "subject").ends_with('…') && text(mail, "from").ends_with("… <bo@mail.test>"));
        assert_eq!(mail["to"][0], "p0@mail.test");
        assert!(warns(result, "cut short: subject, from, to"), "{}", result["warnings"]);
    }
}

#[test]
fn a_page_of_mail_with_huge_subjects_is_still_a_page() {
    let inbox = Inbox::new();
    let subject = format!("{}\n ", "word".repeat(200)).repeat(1125);
    (0..75).for_each(|_| inbox.store(format!("From: bo@mail.test\nSubject: {subject}end\n\nHello")));
    let page = inbox.client.ok("list_emails", json!({"limit": 100}));
    assert_eq!(page["emails"].as_array().unwrap().len(), 75);
    assert!(warns(&page, "cut short: subject") && page.to_string().len() < 150_000);
}
