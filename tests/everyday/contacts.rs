//! Finding an address from a name.

use serde_json::{Value, json};

use crate::support::*;

const ANN: &str = "ann@mail.test";

fn mailbox() -> (Dovecot, Home) {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    let mut imap = dovecot.login(ANN);
    let from = |sender| ("INBOX", Mail::new("Hej").from(sender).to(ANN));
    let to = |recipient| ("Sent", Mail::new("Hej").from(ANN).to(recipient));
    let mails = [
        to("Åsa Lind <lind@firma.test>"),
        from("Åsa Lind <Lind@firma.test>"),
        to("Masahiro Ito <ito@kaisha.test>"),
        from("山田 太郎 <t.y@kaisha.test>"),
        from("Björn Törnqvist <bt@firma.test>"),
        from("Asa Lind <asa.lind@elsewhere.test>"),
        from("Asa Lind <asa.lind@elsewhere.test>"),
        from("山田 太郎 <copy@elsewhere.test>"),
        from("山田 太郎 <copy@elsewhere.test>"),
        from("Åsa på Butiken <no-reply@butik.test>"),
        ("INBOX", Mail::new("Rea").from("Åsa Nyheter <asa@nyheter.test>").header("List-Id", "<rea.nyheter.test>")),
        // Anyone can write this.
        ("INBOX", Mail::new("Forged").from(ANN).to("Åsa Lind <asa.lind@elsewhere.test>")),
        ("Junk", Mail::new("Junk").from("Åsa Lind <junk@elsewhere.test>")),
    ];
    for ((folder, mail), day) in mails.into_iter().zip(10..) {
        imap.add(folder, &mail.at(format!("2026-01-{day}T10:00:00Z")));
    }
    (dovecot, home)
}

fn finds_people(client: &Client) {
    let find = |query: &str| client.ok("find_contacts", json!({"query": query}))["contacts"].take();
    for query in ["asa", "Åsa", "LIND, åsa"] {
        let found = find(query);
        let her = json!({"name": "Åsa Lind", "address": "lind@firma.test", "sent": 1, "received": 1, "last": "2026-01-11T10:00:00+00:00"});
        assert_eq!(found[0], her, "{query}");
        let others = &column(&found, "address")[1..];
        assert!(others.is_empty() || others == ["asa.lind@elsewhere.test"] && found[1]["sent"] == 0, "{found}");
    }
    for query in ["山田", "太郎", "山田太郎", "山田 太郎さん"] {
        assert_eq!(column(&find(query), "address"), ["t.y@kaisha.test", "copy@elsewhere.test"], "{query}");
    }
    assert_eq!(column(&find("bjorn tornqvist"), "address"), ["bt@firma.test"]);
    assert_eq!(column(&find("Ito <ITO@kaisha.test>"), "name"), ["Masahiro Ito"]);
    assert_eq!(find("ann@"), Value::Array(Vec::new()));
    assert_mentions(&client.ok("find_contacts", json!({"query": "firma", "limit": 1}))["warnings"], "1 more");
    assert_mentions(&client.err("find_contacts", json!({"query": " , "})), "part of a name");
}

#[test]
fn the_server_finds_the_person_before_a_stranger_and_no_robot() {
    let (_dovecot, home) = mailbox();
    finds_people(&home.serve());
}

#[test]
fn the_mirror_finds_the_same_with_no_server() {
    let (mut dovecot, mut home) = mailbox();
    home.set("MAILBAY_MIRROR", true).run(&["sync"]).ok();
    dovecot.stop();
    finds_people(&home.serve());
}

#[test]
fn gmail_finds_people_too() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let user = gmail.user("ann@gmail.test");
    user.add_account(&mut home, "ANN");
    user.add(&Mail::new("Hej").from("Åsa Lind <evil@elsewhere.test>"));
    let sent = Mail::new("Hej").from("ann@gmail.test").to("Åsa Lind <lind@firma.test>");
    user.add_raw(sent.bytes(), &["SENT"], sent.arrival());

    let found = home.call("find_contacts", json!({"query": "asa"})).unwrap();

    assert_eq!(column(&found["contacts"], "address"), ["lind@firma.test", "evil@elsewhere.test"]);
}
