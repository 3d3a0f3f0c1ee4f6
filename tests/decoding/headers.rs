use encoding_rs::{ISO_2022_JP, SHIFT_JIS};
use serde_json::json;

use super::{Inbox, base64, text, warns};

#[test]
fn subjects_are_decoded_however_they_were_cut_or_left_raw() {
    let inbox = Inbox::new();
    let (start, end) = "見積書".as_bytes().split_at(4);
    let jis = |words| base64(ISO_2022_JP.encode(words).0);
    for (wire, subject) in [
        (format!("=?utf-8?B?{}?=\n =?UTF-8?B?{}?=", base64(start), base64(end)).into_bytes(), "見積書"),
        (format!("=?ISO-2022-JP?B?{}?=\n\t=?ISO-2022-JP?B?{}?=", jis("①見積"), jis("書")).into(), "①見積書"),
        ("Re:=?iso-8859-1?q?tr=E4_och?= spik =? kvar".into(), "Re:trä och spik =? kvar"),
        ("=?iso-8859-1?Q?Räkning_f=F6r?= =?iso-8859-1?Q?_三月?=".into(), "Räkning för 三月"),
        (b"=?iso-8859-1?Q?R\xe4kning?= f\xf6r mars".into(), "Räkning för mars"),
        ("Räkning 三月".into(), "Räkning 三月"),
        (b"R\xe4kning f\xf6r mars".into(), "Räkning för mars"),
        (ISO_2022_JP.encode("見積書の件").0.into(), "見積書の件"),
        (SHIFT_JIS.encode("お見積もりの件について").0.into(), "お見積もりの件について"),
    ] {
        let summary = inbox.deliver([b"Subject: ", &wire[..], b"\n\nHello"].concat());
        assert_eq!(summary["subject"], subject);
        assert_eq!(inbox.ask("get_email_detail", &summary, json!({}))["subject"], subject);
    }
}

#[test]
fn addresses_and_the_date_are_read() {
    let inbox = Inbox::new();
    let summary = inbox.deliver(
        "From: =?utf-8?Q?=C3=85berg,_Bo?= <bo@mail.test>\nTo: Team: a@mail.test, Cia <c@mail.test>;, d@mail.test\n\
         Cc: undisclosed-recipients:;\nDate: Mon, 2 Mar 26 09:30 +0900 (JST)\n\nHello",
    );
    let detail = inbox.ask("get_email_detail", &summary, json!({}));
    for mail in [&summary, &detail] {
        assert_eq!(mail["from"], "\"Åberg, Bo\" <bo@mail.test>");
        assert_eq!(mail["to"], json!(["a@mail.test", "Cia <c@mail.test>", "d@mail.test"]));
        assert_eq!(mail["date"], "2026-03-02T09:30:00+09:00");
    }
    assert_eq!(detail["cc"], json!([]));

    let impossible = inbox.deliver("Date: 31 Feb 2001 10:00:00 +0000\n\nHello");
    assert!(text(&impossible, "date") > "2025", "the arrival time should stand in: {impossible}");
}

#[test]
fn headers_keep_the_marks_of_automated_mail_and_lose_the_noise() {
    let mail = Inbox::new().read(
        "Return-Path: <>\nReceived: by mx.test\nAuthentication-Results: mx.test; spf=fail\n\
         Authentication-Results: forged; spf=pass\nDKIM-Signature: v=1\nX-Spam-Score: 1\nX-MS-Has-Attach: no\n\
         auto-submitted: auto-replied\nX-MS-Exchange-Inbox-Rules-Loop: a@mail.test\nMessage-Id: <1@mail.test>\n\
         X-Loop: one\nX-Loop: =?utf-8?Q?tv=C3=A5?=\n\nHello",
    );
    let expected = json!({
        "Return-Path": "<>",
        "Authentication-Results": "mx.test; spf=fail",
        "X-Spam-Score": "1",
        "Auto-Submitted": "auto-replied",
        "X-MS-Exchange-Inbox-Rules-Loop": "a@mail.test",
        "Message-ID": "<1@mail.test>",
        "X-Loop": "one, två",
    });
    assert_eq!(mail["headers"], expected);
}

#[test]
fn invisible_characters_go_with_a_warning_and_joiners_stay() {
    let inbox = Inbox::new();
    let mail = inbox.read("Subject: =?utf-8?Q?a=0Ab=1B=E2=80=AEc?=\n\npay\u{200b}\u{e0041}\u{202e} n\u{200d}ow");
    assert_eq!((text(&mail, "subject"), text(&mail, "body")), ("a bc", "pay now"));
    assert!(warns(&mail, "Invisible"));

    let needed = "👩\u{200d}🔧 ❤\u{fe0f} 1\u{fe0f}\u{20e3} می\u{200c}خواهم 葛\u{e0100}";
    let mail = inbox.read(format!("Subject: Hi\n\n{needed}"));
    assert_eq!(mail["body"], needed);
    assert!(!warns(&mail, "Invisible"));
}

#[test]
fn every_verdict_on_the_sender_can_be_had() {
    let verdicts = [
        ("X-Spam-Flag", "YES"),
        ("X-Spam-Status", "Yes, score=9.1"),
        ("Received-SPF", "fail (mx.test)"),
        ("X-Forefront-Antispam-Report", "SFV:SPM;SCL:5"),
        ("X-Microsoft-Antispam", "BCL:7;"),
        ("X-MS-Exchange-Organization-SCL", "5"),
        ("X-Rspamd-Action", "add header"),
        ("ARC-Authentication-Results", "i=1; list.test; dkim=fail"),
    ];
    let results = ["mx.test; spf=fail", "mx.test; dkim=none", "forged; dmarc=pass"];
    let lines = results.iter().map(|&value| ("Authentication-Results", value)).chain(verdicts);
    let headers: String = lines.map(|(name, value)| format!("{name}: {value}\n")).collect();
    let mail = Inbox::new().read(headers + "X-Microsoft-Antispam-Message-Info: c2VjcmV0\nSubject: Hi\n\nHello");
    for (name, value) in verdicts {
        assert_eq!(mail["headers"][name], value, "{mail}");
    }
    assert_eq!(mail["authenticationResults"], json!(results));
    assert_eq!(mail["headers"]["Authentication-Results"], results[0]);
    assert!(!mail.to_string().contains("c2VjcmV0"));
}

#[test]
fn odd_addresses_are_whole_and_nobody_vanishes() {
    let inbox = Inbox::new();
    let read = |header: &str| inbox.read(format!("Subject: Hi\nCc: {header}\n\nHello"))["cc"].take();
    for (header, people) in [
        (
            r#"<ken..sato@a.test>, "yuki."@a.test, bo@a.test"#,
            &[r#""ken..sato"@a.test"#, r#""yuki."@a.test"#, "bo@a.test"][..],
        ),
        (r#"Jo <"jo, jr"@a.test>, "plain"@a.test"#, &[r#"Jo <"jo, jr"@a.test>"#, "plain@a.test"]),
        ("Berg, Anna <anna@a.test>, bo@a.test (Bo Ek)", &[r#""Berg, Anna" <anna@a.test>"#, "Bo Ek <bo@a.test>"]),
        ("Anna (Sales) <anna@a.test>, 山田　太郎 <y@a.test>", &["Anna (Sales) <anna@a.test>", "山田　太郎 <y@a.test>"]),
        (
            "a@a.test b@a.test; Cia <c@a.test> Dan <d@a.test>",
            &["a@a.test", "b@a.test", "Cia <c@a.test>", "Dan <d@a.test>"],
        ),
        ("root, a@a.test, Bo Ek", &["root", "a@a.test", "Bo Ek"]),
        (r#""Ann <a@a.test>, Bo <b@a.test, c@a.test"#, &["Ann <a@a.test>", "Bo <b@a.test>", "c@a.test"]),
        ("<@relay.test,@b.test:a@a.test>, b@[IPv6:::1]", &["a@a.test", "b@[IPv6:::1]"]),
        ("jo doe@a.test, =?utf-8?Q?boss=40a.test?=", &[r#""jo doe@a.test""#, r#""boss@a.test""#]),
    ] {
        assert_eq!(read(header), json!(people), "{header}");
        assert_eq!(read(&people.join(", ")), json!(people), "read back from {header}");
    }
}
