//! What a login makes of a server's refusals and oddities, and of a locked database.

use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::tcp::Listener;
use crate::support::{Direction, Dovecot, FakeGmail, Home, Security, assert_mentions};

/// An SMTP server that refuses every login in these words, and the lines that it has heard.
fn refusing_smtp(refusal: &'static str) -> (Listener, Arc<Mutex<Vec<String>>>) {
    let heard = Arc::<Mutex<Vec<String>>>::default();
    let log = heard.clone();
    let server = Listener::start(move |stream| {
        write!(&stream, "220 Ready\r\n").ok();
        for line in BufReader::new(&stream).lines().map_while(Result::ok) {
            let answer = if line.starts_with("EHLO") { "250-Hello\r\n250  AUTH PLAIN" } else { refusal };
            log.lock().unwrap().push(line);
            write!(&stream, "{answer}\r\n").ok();
        }
    });
    (server, heard)
}

#[test]
fn smtp_that_is_turned_off_is_not_blamed_on_the_password() {
    let dovecot = Dovecot::start();
    for (refusal, cause) in [
        ("535 5.7.139 Authentication unsuccessful, SmtpClientAuthentication is disabled", "Authenticated SMTP"),
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled.", "takes no passwords"),
        ("535 5.7.139 Authentication unsuccessful, the user credentials were incorrect.", "password is wrong"),
    ] {
        let ((server, heard), mut home) = (refusing_smtp(refusal), Home::new());
        dovecot.add_account(&mut home, "A", "ann@mail.test");
        home.set("EMAIL_IMAP_A_SMTP_PORT", server.port).set("EMAIL_IMAP_A_SMTP_SECURITY", "none");
        let mail = json!({"account_name": "A", "to": "bob@mail.test", "subject": "Hi", "text": "Hello"});
        let error = home.set("SEND_REAL_EMAILS", true).call("send_email", mail).unwrap_err();
        assert_mentions(&error, cause);
        assert_eq!(error.to_string().contains("password is wrong"), cause == "password is wrong");
        assert_eq!(heard.lock().unwrap()[0], "EHLO [127.0.0.1]");
    }
}

#[test]
fn an_imap_login_takes_odd_spacing_and_knows_exchanges_passing_trouble() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let proxy = dovecot.add_proxied_account(&mut home, "A", "ann@mail.test", Security::Plain);
    proxy.rewrite(Direction::ToClient, "H OK", "H  OK");
    home.call("test_connection", json!({"account_name": "A"})).unwrap();
    proxy.rewrite(Direction::ToClient, r"\[AUTHENTICATIONFAILED\]", "User is authenticated but not connected.");
    let error = home.set("EMAIL_IMAP_A_PASS", "other").call("test_connection", json!({"account_name": "A"}));
    assert_mentions(&error.unwrap_err(), "IMAP is turned on");
}

#[test]
fn mail_is_read_while_the_database_is_locked() {
    let (dovecot, gmail, mut home) = (Dovecot::start(), FakeGmail::start(), Home::new());
    dovecot.add_account(&mut home, "A", "ann@mail.test");
    gmail.user("ann@gmail.test").add_account(&mut home, "B");
    // Started before there is a database, it holds no lock of its own.
    let client = home.serve();
    home.call("send_email", json!({"account_name": "A", "to": "bob@mail.test", "subject": "Hi", "text": "x"})).unwrap();
    let database = rusqlite::Connection::open(home.path().join("mailbay.db")).unwrap();
    database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    for _ in 0..3 {
        assert_eq!(client.ok("list_emails", json!({})).get("errors"), None);
    }
    client.close_stdin();
    client.wait();
    // Once for each account, and not for each request.
    assert_eq!(client.log().matches("Refused logins are counted").count(), 2, "{}", client.log());
}
