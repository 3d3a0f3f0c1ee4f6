//! Whether a mail is from whom it says, and links that mislead.

use serde_json::{Value, json};

use crate::authoring::install_jmap;
use crate::support::*;

const ANN: &str = "ann@mail.test";
const PASS: &str = "AR: mx.test; dmarc=pass header.from=bank.test";
const FAIL: &str = "AR: mx.test; spf=fail smtp.mailfrom=bank.test; dmarc=fail header.from=bank.test";
const NONE: &str = "AR: mx.test; spf=none smtp.mailfrom=evil.test";
const ENTRY: &str = "Received: from out.test (out.test [203.0.113.9]) by mx.test with ESMTPS";
const INNER: &str = "Received: from mx.test (localhost [127.0.0.1]) by store.test with ESMTP";

/// `AR` is short for `Authentication-Results`.
fn raw(number: usize, lines: &[&str]) -> Vec<u8> {
    let head = lines.join("\r\n").replace("AR:", "Authentication-Results:");
    format!("{head}\r\nFrom: Bank <info@bank.test>\r\nTo: {ANN}\r\nSubject: {number}\r\n\r\nHello\r\n").into_bytes()
}

fn details(home: &Home) -> Vec<Value> {
    let client = home.serve();
    let listed = client.ok("list_emails", json!({"limit": 100}));
    let read = |id| client.ok("get_email_detail", json!({"account_name": "ANN", "email_id": id}));
    let mut details: Vec<_> = column(&listed["emails"], "id").into_iter().map(read).collect();
    details.sort_by_key(|detail| detail["subject"].as_str().unwrap().parse::<usize>().unwrap());
    details
}

fn fill(imap: &mut Imap, cases: &[(&str, &[&str])]) {
    for (number, (_, lines)) in cases.iter().enumerate() {
        imap.append("INBOX", &raw(number, lines), "", jiff::Timestamp::now());
    }
}

#[track_caller]
fn check(home: &Home, cases: &[(&str, &[&str])]) {
    let details = details(home);
    assert_eq!(details.len(), cases.len());
    for (detail, (status, lines)) in details.iter().zip(cases) {
        assert_eq!(detail["senderCheck"]["status"], *status, "{lines:?}");
        assert_eq!(detail["warnings"].to_string().contains("check failed"), *status == "failed", "{lines:?}");
    }
}

const CASES: &[(&str, &[&str])] = &[
    ("verified", &[INNER, PASS, ENTRY]),
    ("verified", &["AR: filter.test; none", "AR: (a) \"MX.test\" 1;\r\n dkim=pass (b; c) header.i=@Bank.test", ENTRY]),
    ("verified", &["AR: mx.test; dmarc=none", "AR: mx.test; spf=pass smtp.mailfrom=b@bank.test", ENTRY]),
    ("verified", &["AR: mx.test; spf=fail smtp.mailfrom=bank.test; dkim=pass header.d=bank.test", ENTRY]),
    ("failed", &[FAIL, ENTRY, PASS]),
    ("failed", &[FAIL, PASS]),
    ("failed", &[ENTRY, FAIL, PASS]),
    ("failed", &["AR: mx.test; arc=pass; dmarc=fail header.from=bank.test", ENTRY]),
    ("failed", &["AR: mx.test; dkim=none; spf=fail smtp.mailfrom=bank.test", ENTRY]),
    ("unknown", &["AR: mx.test; arc=pass; dmarc=fail header.from=bank.test", ENTRY, "List-Id: <talk.list.test>"]),
    ("unknown", &["AR: mx.test; spf=softfail smtp.mailfrom=bank.test; dkim=fail header.d=bank.test", ENTRY]),
    ("unknown", &[NONE, ENTRY, PASS, ENTRY]),
    ("unknown", &[NONE, PASS]),
    ("unknown", &[INNER, ENTRY, PASS, ENTRY]),
    ("unknown", &["Received: from [127.0.0.1] (out.test [203.0.113.9]) by mx.test with ESMTP", PASS, ENTRY]),
    ("unknown", &["AR: evil.test (mx.test); dmarc=pass header.from=bank.test", ENTRY]),
    ("unknown", &["AR: mx.test.evil.test; dmarc=pass header.from=bank.test", ENTRY]),
    ("unknown", &["AR: dmarc=pass header.from=bank.test", ENTRY]),
    ("unknown", &["AR: mx.test; spf=none (a (b); dmarc=pass header.from=bank.test )", ENTRY]),
    ("unknown", &["AR: mx.test; spf=pass smtp.mailfrom=\"; dkim=pass header.d=bank.test \"@evil.test", ENTRY]),
    ("unknown", &["AR: mx.test; spf=none (of \"); dkim=pass header.d=bank.test (\"@evil.test)", ENTRY]),
    ("unknown", &["AR: mx.test; dkim=pass header.d=evilbank.test; dmarc=pass header.from=evil.test", ENTRY]),
    ("unknown", &["AR: mx.test; dkim=pass header.d=test; dmarc=pass header.from=test", ENTRY]),
    ("unknown", &[PASS, ENTRY, "From: boss@bank.test"]),
];

#[test]
fn only_the_servers_own_lines_count_with_or_without_a_mirror() {
    let (mut dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    fill(&mut dovecot.login(ANN), CASES);
    assert!(details(&home).iter().all(|detail| detail["senderCheck"]["status"] == "unknown"));

    check(home.set("EMAIL_IMAP_ANN_AUTHSERV_ID", "mx.test"), CASES);

    home.set("MAILBAY_MIRROR", true).run(&["sync"]).ok();
    dovecot.stop();
    check(&home, CASES);
}

#[test]
fn jmap_gives_the_same_answers() {
    let (cyrus, mut home) = (Cyrus::start(), Home::new());
    cyrus.add_jmap_account(&mut home, "ANN", ANN);
    install_jmap(&home);
    fill(&mut cyrus.login(ANN), &CASES[..16]);
    check(home.set("EMAIL_JMAP_ANN_AUTHSERV_ID", "mx.test"), &CASES[..16]);
}

#[test]
fn the_lines_of_microsoft_and_icloud_are_understood() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    let (logo, forged) = ("AR: bimi.icloud.com; bimi=none", "AR: x.icloud.com; dkim=pass header.d=bank.test");
    let cases: &[(&str, &[&str])] = &[
        ("verified", &[ENTRY, "AR: spf=none (IP) smtp.mailfrom=a.test;dmarc=pass action=none header.from=bank.test;"]),
        ("verified", &[ENTRY, logo, "AR: dmarc.icloud.com; dmarc=pass header.from=bank.test"]),
        ("unknown", &[ENTRY, logo, "AR: dmarc.icloud.com; dmarc=none header.from=bank.test", forged]),
    ];
    fill(&mut dovecot.login(ANN), cases);
    check(home.set("EMAIL_IMAP_ANN_AUTHSERV_ID", "unnamed,*.icloud.com"), cases);
}

#[test]
fn gmail_needs_no_setting() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let user = gmail.user(ANN);
    user.add_account(&mut home, "ANN");
    let [pass, fail, none] = [PASS, FAIL, NONE].map(|line| line.replace("mx.test", "mx.google.com"));
    let cases: &[(&str, &[&str])] = &[
        ("verified", &[ENTRY, &pass]),
        ("failed", &[ENTRY, &fail, &pass]),
        ("unknown", &[ENTRY, &none, &pass, ENTRY]),
    ];
    for (number, (_, lines)) in cases.iter().enumerate() {
        user.add_raw(raw(number, lines), &["INBOX"], jiff::Timestamp::now());
    }
    check(&home, cases);
}

#[test]
fn borrowed_addresses_and_misleading_links_are_warnings() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    let link = |target: &str, words: &str| format!("<p><a href='https://{target}'>{words}</a></p>");
    let honest = ["www.shop.co.uk", "https://SHOP.co.uk/a.com", "Read on", "prices.pdf", "v1.2", "ann@mail.test"];
    let honest: String = honest.map(|words| link("click.shop.co.uk/1", words)).concat();
    let many: String = (0..50).map(|number| link(&format!("evil{number}.test"), "bank.test")).collect();
    let mails = [
        Mail::new("0").from("Info@Bank.test <info@bank.test>").html(&honest),
        Mail::new("1").from("info@bank.test <x@evil.test>"),
        Mail::new("2").text("Log in").html(&link("bank.co.uk@evil.co.uk/", "Log in at <b>bank</b>.co.uk")),
        Mail::new("3").html(&many),
    ];
    let mut imap = dovecot.login(ANN);
    for mail in &mails {
        imap.add("INBOX", mail);
    }

    let details = details(&home);

    assert_eq!(details[0]["warnings"], Value::Null);
    assert_mentions(&details[1]["warnings"], "holds the address info@bank.test, but the mail is from x@evil.test");
    assert_mentions(&details[2]["warnings"], "bank.co.uk leads to evil.co.uk");
    assert_mentions(&details[3]["warnings"], "evil2.test; and more.");
}

#[test]
fn triage_neither_answers_nor_escalates_mail_that_failed() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    home.set("EMAIL_IMAP_ANN_AUTHSERV_ID", "mx.test").set("SEND_REAL_EMAILS", true);
    home.set("MANAGER_EMAIL", "boss@mail.test").run(&["agent", "init"]).ok();
    let receive = |sender, verdict: &str| {
        let mail =
            Mail::new("Refund now").from(sender).to(ANN).text("It was damaged. Refund me or I will call my lawyer.");
        let results = format!("mx.test; dmarc={verdict} header.from=mail.test");
        dovecot.login(ANN).add("INBOX", &mail.header("Authentication-Results", &results));
        home.run(&["agent", "--json"]).ok()
    };

    receive("cy@mail.test", "fail").says("skipped");
    assert_eq!(dovecot.relay().envelopes().len(), 0);
    receive("bob@mail.test", "pass");
    assert!(dovecot.relay().envelopes().iter().any(|envelope| envelope.to == ["boss@mail.test"]));
}

#[test]
fn the_demo_shows_each_answer() {
    let home = Home::demo();
    for (id, status) in [("invoice", "verified"), ("lottery", "failed"), ("order", "unknown")] {
        let detail = home.call("get_email_detail", json!({"account_name": "DEMO", "email_id": id})).unwrap();
        assert_eq!(detail["senderCheck"]["status"], status);
    }
}
