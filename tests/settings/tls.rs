use serde_json::{Value, json};

use crate::support::dovecot::add_imap_account;
use crate::support::*;

fn connect(home: &Home) -> Result<Value, Value> {
    home.call("test_connection", json!({"account_name": "A"}))
}

#[track_caller]
fn assert_refused(home: &Home, cause: &str) {
    let error = connect(home).unwrap_err();
    assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
}

#[test]
fn a_wrong_certificate_gets_no_password() {
    for (certs, trusted) in
        [(Certs::localhost(), false), (Certs::for_names(&["other.test"]), true), (Certs::expired(), true)]
    {
        let (dovecot, mut home) = (Dovecot::with().certs(certs).start(), Home::new());
        for security in [Security::Tls, Security::StartTls] {
            dovecot.add_account_over(&mut home, "A", "ann@mail.test", security);
            if !trusted {
                let stranger = home.write("stranger.pem", Certs::localhost().ca_pem);
                home.set("EMAIL_IMAP_A_CA_FILE", stranger.display());
            }
            assert_refused(&home, "is not trusted");
        }
        assert!(!dovecot.log().contains("ann@mail.test"));
    }
}

#[test]
fn a_pin_accepts_its_certificate_and_no_other() {
    let (dovecot, mut home) = (Dovecot::with().certs(Certs::for_names(&["other.test"])).start(), Home::new());
    dovecot.add_account(&mut home, "A", "ann@mail.test");
    home.set("EMAIL_IMAP_A_CERT_SHA256", Certs::localhost().sha256());
    assert_refused(&home, "not the pinned one");
    home.unset("EMAIL_IMAP_A_CA_FILE").set("EMAIL_IMAP_A_CERT_SHA256", dovecot.certs.sha256().to_uppercase());
    assert_eq!(connect(&home).unwrap()["status"], "connected");
}

#[test]
fn starttls_comes_before_the_password_or_there_is_no_login() {
    for (config, works) in [("", true), ("ssl = no", false)] {
        let (dovecot, mut home) = (Dovecot::with().config(config).start(), Home::new());
        let proxy = dovecot.add_proxied_account(&mut home, "A", "ann@mail.test", Security::StartTls);
        if works {
            connect(&home).unwrap();
        } else {
            assert_refused(&home, "will not start TLS");
        }
        let sent = proxy.transcript(Direction::ToServer);
        assert!(sent.starts_with("H STARTTLS\r\n") && !sent.contains("LOGIN") && !sent.contains(PASSWORD));
    }
}

#[test]
fn an_unencrypted_link_is_for_loopback_only() {
    let mut home = Home::new();
    add_imap_account(&mut home, "A", "ann@mail.test", 143, Security::Plain);
    home.set("EMAIL_IMAP_A_HOST", "mail.invalid");
    assert_refused(&home, "loopback only");
}
