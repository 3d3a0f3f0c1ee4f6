//! Adding, mending and removing accounts with passwords, and what that does to the `.env` file.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{Internet, env_file, words};
use crate::support::{Cyrus, Dovecot, Home, Mail, Output, PASSWORD, Security, column, guests, tcp};

const BEFORE: &str = "\u{feff}# My settings\r\nexport OTHER_TOOL='a b' # keep\r\n\r\nMAILBAY_TIMEOUT=20";

pub fn add(home: &Home, dovecot: &Dovecot, more: &str, password: &str) -> Output {
    let (port, ca_file) = (dovecot.imap_port(Security::Tls), dovecot.ca_file());
    let line =
        format!("account add ann@mail.test --host 127.0.0.1 --port {port} --ca-file {} {more}", ca_file.display());
    let no_smtp = format!("--smtp-port {}", tcp::free_port());
    let line = if more.contains("--smtp-port") { line } else { format!("{line} {no_smtp}") };
    home.run_with_stdin(&words(&line), format!("{password}\n"))
}

#[test]
fn a_new_account_is_saved_encrypted_and_a_running_server_picks_it_up() {
    let ((internet, home), dovecot) = (Internet::with_home(), Dovecot::with().submission().start());
    dovecot.login("ann@mail.test").add("INBOX", &Mail::new("Hello"));
    let real_file = home.write("dotfiles/env", BEFORE);
    fs::set_permissions(&real_file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real_file, home.path().join(".env")).unwrap();
    let client = home.serve();
    client.err("list_emails", json!({}));

    let flags = format!(
        "--name my_work --password-stdin --smtp-port {} --set SENDER_NAME=O'Å$#",
        dovecot.smtp_port(Security::Tls)
    );
    let output = add(&home, &dovecot, &flags, PASSWORD).ok().says("Added MY_WORK");
    assert!(!output.text().contains("Warning") && dovecot.relay().envelopes().is_empty(), "{output:?}");
    let after = fs::read_to_string(&real_file).unwrap();
    assert!(after.starts_with(BEFORE) && after.contains("\r\nEMAIL_IMAP_MY_WORK_PASS_ENCRYPTED="), "{after}");
    assert!(!after.contains(PASSWORD) && !after.replace("\r\n", "").contains('\n'), "{after}");
    assert_eq!(real_file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(column(&client.ok("list_emails", json!({}))["emails"], "accountName"), ["MY_WORK"]);
    assert_eq!(internet.domains().lookups, 0);

    home.run(&["account", "list"]).ok().says("MY_WORK").says("ann@mail.test");
    home.run(&words("account remove my_work")).failed().says("--yes");
    home.run(&words("account remove my_work --yes")).ok();
    assert_eq!(env_file(&home).trim_end(), BEFORE);
    assert_eq!(client.err("list_emails", json!({}))["code"], -32003);
}

#[test]
fn a_failed_attempt_names_its_cause_and_changes_nothing() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    home.write(".env", BEFORE);
    add(&home, &dovecot, "", "wrong").failed().says("refused").says("Nothing was saved");
    add(&home, &dovecot, "", "").failed().says("no secret");
    add(&home, &dovecot, "", "two\nlines").failed().says("2 lines");
    add(&home, &dovecot, "--set PASS=x", PASSWORD).failed().says("--secret PASS");
    add(&home, &dovecot, "--set SMTP_PROT=1", PASSWORD).failed().says("Did you mean SMTP_PORT?");
    for name in ["all", "a-b", "work_smtp", "_"] {
        add(&home, &dovecot, &format!("--name {name}"), PASSWORD).failed().says("cannot name an account");
    }
    let run = |line: String| home.run_with_stdin(&words(&format!("account add {line}")), PASSWORD).failed();
    run(format!("ann@mail.test --host 127.0.0.1 --port {}", dovecot.imap_port(Security::Tls))).says("certificate");
    run(format!("ann@mail.test --host 127.0.0.1 --port {}", tcp::free_port())).says("Cannot connect");
    run("ann@mail.test --provider pigeon".into()).says("gmail, imap");
    run("ann.mail.test".into()).says("not a mail address");
    assert_eq!(env_file(&home), BEFORE);
}

#[test]
fn accounts_get_free_names_and_a_dead_smtp_server_is_a_warning() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    home.write(".env", "USE_GMAIL=false\n");
    add(&home, &dovecot, "", PASSWORD).ok().says("sending does not").says("Added MAIL ");
    add(&home, &dovecot, "", PASSWORD).failed().says("already the account MAIL");
    add(&home, &dovecot, "--user bob@mail.test", PASSWORD).ok().says("Added MAIL2 ");
    add(&home, &dovecot, "--name Mail", PASSWORD).failed().says("already");
    assert_eq!(column(&home.run(&words("account list --json")).json()["accounts"], "accountName"), ["MAIL", "MAIL2"]);
}

#[test]
fn a_named_env_file_is_created_for_its_owner_alone() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    add(&home, &dovecot, "--env-file new/mail.env", PASSWORD).ok();
    assert_eq!(home.path().join("new/mail.env").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    home.run(&words("--env-file new/mail.env doctor")).ok().says("account MAIL");
}

#[test]
fn login_replaces_an_unreadable_password_in_place() {
    let ((_internet, mut home), dovecot) = (Internet::with_home(), Dovecot::start());
    let (port, smtp) = (dovecot.imap_port(Security::Plain), tcp::free_port());
    let account = format!("HOST=127.0.0.1 PORT={port} SMTP_PORT={smtp} SECURITY=none PASS=pa$word USER=ann@mail.test");
    home.write(".env", words(&account).iter().map(|line| format!("EMAIL_IMAP_A_{line}\n")).collect::<String>());
    home.run_with_stdin(&words("account login a"), PASSWORD).ok();
    let file = env_file(&home);
    assert!(
        file.lines().nth(4).unwrap().starts_with("EMAIL_IMAP_A_PASS_ENCRYPTED=") && !file.contains("pa$"),
        "{file}"
    );
    home.call("test_connection", json!({"account_name": "A"})).unwrap();

    home.set("EMAIL_IMAP_A_PASS", "old");
    home.run_with_stdin(&words("account login a"), PASSWORD)
        .failed()
        .says("EMAIL_IMAP_A_PASS is set in the environment");
    home.run(&words("account remove a --yes")).failed().says("environment");
    home.run(&words("account login b")).failed().says("no account named");
    assert_eq!(env_file(&home), file);
}

#[test]
fn a_dropped_in_provider_is_set_up_from_its_manifest() {
    let ((internet, home), cyrus) = (Internet::with_home(), Cyrus::start());
    home.install_plugin(&guests::build("mailbay-jmap"), "jmap.wasm");
    let add = |more: &str| {
        home.run_with_stdin(&words(&format!("account add ann@mail.test --provider jmap {more}")), PASSWORD)
    };
    let url = format!("--set URL=http://127.0.0.1:{}", cyrus.http_port());
    add(&url).failed().says("mailbay plugin allow jmap");
    home.run(&words("plugin allow jmap --yes")).ok();
    add("").failed().says("--set URL=");
    add(&url).ok();
    home.call("list_emails", json!({"account_name": "MAIL"})).unwrap();
    assert_eq!(internet.domains().lookups, 0);
}

#[test]
fn a_sender_name_is_taken_and_the_next_step_is_told() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    add(&home, &dovecot, "--sender-name Åsa", &format!("\u{feff}{PASSWORD}")).ok().says("`mailbay client-config");
    assert!(env_file(&home).contains("EMAIL_IMAP_MAIL_SENDER_NAME=Åsa\n"));
    assert!(env_file(&home).contains("_MAIL_ALIASES=auto\n") && env_file(&home).contains("_MAIL_QUOTE_REPLIES=true\n"));
}

#[test]
fn a_failed_attempt_advises_flags_and_no_variables() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    for (flags, advice) in [
        (format!("--port {}", tcp::free_port()), "Check --host, --port and --security"),
        (format!("--port {}", dovecot.imap_port(Security::Tls)), "with --ca-file or --cert-sha256"),
        (format!("--port {}", dovecot.imap_port(Security::Plain)), "--security=starttls"),
        ("--smtp-security weak".into(), "--smtp-security cannot be used"),
    ] {
        let line = format!("account add ann@mail.test --host 127.0.0.1 {flags}");
        let output = home.run_with_stdin(&words(&line), PASSWORD).failed().says(advice);
        assert!(!output.text().contains("EMAIL_"), "{output:?}");
    }
}

#[test]
fn fastmails_other_origins_come_with_its_url_and_with_no_other() {
    let (_internet, home) = Internet::with_home();
    home.install_plugin(&guests::build("mailbay-jmap"), "jmap.wasm");
    home.run(&words("plugin allow jmap --yes")).ok();
    for (given, is_fastmail) in [
        ("ann@fastmail.com", true),
        ("ann@shop.test --set URL=https://api.fastmail.com", true),
        ("ann@fastmail.com --set URL=https://shop.test", false),
    ] {
        // With no secret to try, it stops once it has shown the servers.
        let output = home.run(&words(&format!("account add {given} --provider jmap"))).failed().says("no secret");
        assert_eq!(output.stdout.contains("https://*.fastmailusercontent.com"), is_fastmail, "{output:?}");
    }
}
