//! The test servers do what other tests rely on. A fault that silently did nothing would let those pass.

use std::io::{BufRead, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Direction, Dovecot, Imap, Mail, PASSWORD, Proxy, Security, eventually, tcp};

#[test]
fn a_cut_after_the_final_dot_delivers_the_mail_and_loses_the_answer() {
    let dovecot = Dovecot::with().submission().start();
    dovecot.relay().refuse(&["nobody@mail.test"]);
    dovecot.relay().file_copies_in("Sent");
    let proxy = Proxy::to(dovecot.smtp_port(Security::Plain));
    proxy.cut_after(Direction::ToServer, "\r\n.\r\n");

    let mut smtp = BufReader::new(tcp::connect(proxy.port()).unwrap());
    let login = format!("AUTH PLAIN {}", BASE64_STANDARD.encode(format!("\0ann@mail.test\0{PASSWORD}")));
    let dialogue = [
        ("220 ", "EHLO tests"),
        ("250 ", &login),
        ("235 ", "MAIL FROM:<ann@mail.test>"),
        ("250 ", "RCPT TO:<nobody@mail.test>"),
        ("550 ", "RCPT TO:<bob@mail.test>"),
        ("250 ", "DATA"),
        ("354 ", "Subject: Hi\r\n\r\nHello\r\n."),
    ];
    for (expected, command) in dialogue {
        let answer = smtp.by_ref().lines().map(Result::unwrap).find(|line| &line[3..4] == " ").unwrap();
        assert!(answer.starts_with(expected), "before {command}: {answer}\n{}", dovecot.log());
        smtp.get_mut().write_all(format!("{command}\r\n").as_bytes()).unwrap();
    }

    assert_eq!(smtp.lines().map_while(Result::ok).next(), None);
    eventually(|| dovecot.relay().envelopes().len() == 1);
    assert_eq!(dovecot.login("bob@mail.test").subjects("INBOX"), ["Hi"]);
    assert_eq!(dovecot.login("ann@mail.test").subjects("Sent"), ["Hi"]);
}

#[test]
fn the_proxy_counts_round_trips_to_a_poor_server() {
    let dovecot = Dovecot::with().poor().start();
    let proxy = Proxy::to(dovecot.imap_port(Security::Plain));
    let mut ann = Imap::login(proxy.port(), "ann@mail.test");
    proxy.reset();

    ann.create("INBOX.請求書");
    ann.add("INBOX.請求書", &Mail::new("三月分").seen());

    assert_eq!(proxy.traffic().round_trips, 2);
    assert!(proxy.transcript(Direction::ToServer).contains("INBOX.&istsQmb4-"));
    let stored = ann.messages("INBOX.請求書");
    assert_eq!((stored[0].subject(), stored[0].has_flag("\\Seen")), ("三月分".into(), true));
}
