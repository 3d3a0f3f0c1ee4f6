//! Accounts on the desk, with every look-up sent to stand-ins on loopback.

mod guards;

use serde_json::{Value, json};

use crate::account::Internet;
use crate::support::browser::Desk;
use crate::support::gmail::{CLIENT_ID, CLIENT_SECRET, Consent, TOKEN_MARK};
use crate::support::{Dovecot, FakeGmail, Home, Mail, PASSWORD, Security, column};

fn read(home: &Home, file: &str) -> String {
    std::fs::read_to_string(home.path().join(file)).unwrap_or_default()
}

fn logging_home() -> (Internet, Home) {
    let (internet, mut home) = Internet::with_home();
    let log = home.path().join("log");
    home.set("MAILBAY_LOG", "debug").set("MAILBAY_LOG_FILE", log.display());
    (internet, home)
}

#[test]
fn a_first_account_is_found_added_mirrored_mended_and_removed() {
    let ((internet, home), dovecot) = (logging_home(), Dovecot::with().submission().start());
    dovecot.login("ann@mail.test").add("INBOX", &Mail::new("Hello"));
    let (imap, smtp) = (dovecot.imap_port(Security::Tls), dovecot.smtp_port(Security::Tls));
    let server = |tag, kind, port| {
        format!(
            "<{tag} type=\"{kind}\"><hostname>127.0.0.1</hostname><port>{port}</port><socketType>SSL</socketType>\
             <username>shop@mail.test</username></{tag}>"
        )
    };
    let servers = server("incomingServer", "imap", imap) + &server("outgoingServer", "smtp", smtp);
    internet.publish_autoconfig(
        "shop.test",
        format!("<clientConfig><emailProvider>{servers}</emailProvider></clientConfig>"),
    );

    let given = json!({"imap": imap, "smtp": smtp, "caFile": dovecot.ca_file(), "password": PASSWORD});
    Desk::start(&home).play_with("accounts-password", given, |request| match request.as_str().unwrap() {
        "settings" => json!(read(&home, ".env")),
        "server log" => json!(dovecot.log()),
        "subjects" => {
            json!(column(&home.call("list_emails", json!({"account_name": "MAIL"})).unwrap()["emails"], "subject"))
        }
        "spoil the password" => {
            let file = read(&home, ".env");
            let kept: Vec<_> = file.lines().filter(|line| !line.contains("_MAIL_PASS_")).collect();
            json!(home.write(".env", kept.join("\n") + "\nEMAIL_IMAP_MAIL_PASS=outdated-password\n"))
        }
        other => panic!("{other}"),
    });

    assert_eq!(read(&home, ".env").trim(), "");
    let mirrors = std::fs::read_dir(home.path().join("mirror")).unwrap();
    assert!(mirrors.flatten().all(|file| file.metadata().unwrap().len() == 0), "a mirror is left");
    let log = read(&home, "log");
    assert!(log.contains("Logging in") && !log.contains(PASSWORD) && !log.contains("outdated-password"), "{log}");
}

#[test]
fn gmail_is_added_and_renewed_in_a_tab_of_its_own() {
    let ((_internet, home), gmail) = (logging_home(), FakeGmail::start());
    let file = json!({"installed": {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}});
    let given = json!({"url": gmail.url(), "file": file, "secrets": [CLIENT_SECRET, TOKEN_MARK]});

    Desk::start(&home).play_with("accounts-sign-in", given, |request| {
        match request.as_str().unwrap() {
            "settings" => return json!(read(&home, ".env")),
            "consent as bob" => gmail.set_consent(Consent::GrantAs("bob@gmail.test".into())),
            "consent" => gmail.set_consent(Consent::Grant),
            "revoke" => gmail.user("ann@gmail.test").revoke(),
            other => panic!("{other}"),
        }
        Value::Null
    });

    home.call("test_connection", json!({"account_name": "GMAIL"})).unwrap();
    let kept = read(&home, "log") + &read(&home, ".env");
    assert!(!kept.contains(TOKEN_MARK) && !kept.contains(CLIENT_SECRET), "{kept}");
}

#[test]
fn the_demo_says_that_its_account_is_fixed() {
    let home = Home::demo();
    let desk = Desk::start(&home);
    desk.play("accounts-demo", Value::Null);
    guards::Api(desk.address.clone()).refuses("/DEMO/remove", json!({}), "demo's account is fixed");
}
