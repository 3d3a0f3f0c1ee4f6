use serde_json::json;

use crate::support::*;

fn account_lines(dovecot: &Dovecot, name: &str, password: &str) -> String {
    let port = dovecot.imap_port(Security::Plain);
    let keys = [
        ("HOST", "127.0.0.1"),
        ("PORT", &port.to_string()),
        ("SECURITY", "none"),
        ("USER", "ann@mail.test"),
        ("PASS", password),
        ("SMTP_PORT", &tcp::free_port().to_string()),
    ];
    keys.map(|(key, value)| format!("EMAIL_IMAP_{name}_{key}={value}\n")).concat()
}

fn statuses(home: &Home) -> Vec<String> {
    let accounts = home.call("list_accounts", json!({})).unwrap();
    let (names, statuses) = (column(&accounts["accounts"], "accountName"), column(&accounts["accounts"], "status"));
    names.iter().zip(statuses).map(|(name, status)| format!("{name} {status}")).collect()
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let (dovecot, home) = (Dovecot::start(), Home::new());
    let lines = account_lines(&dovecot, "my_Work", &format!("\"{PASSWORD}\"")).replace('\n', "  # note\r\n\r\nexport ");
    let text = format!("\u{feff}# Mail\r\n{lines}MAILBAY_READ_ONLY = Yes\r\nMAILBAY_TIMEOUT=\r\n");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        home.write(".env", bytes);
        assert_eq!(statuses(&home), ["MY_WORK connected"]);
        assert!(!home.serve().tool_names().contains(&"send_email".into()));
    }
}

#[test]
fn a_doubtful_line_breaks_only_its_account_and_is_never_quoted() {
    let (dovecot, home) = (Dovecot::start(), Home::new());
    for password in ["pa$word1", "abcd efgh", "#hidden1", "'unclosed1"] {
        home.write(".env", account_lines(&dovecot, "BAD", password) + &account_lines(&dovecot, "GOOD", PASSWORD));
        assert_eq!(statuses(&home), ["BAD misconfigured", "GOOD connected"]);
        let report = home.run(&["doctor"]).failed().says("EMAIL_IMAP_BAD_PASS (line 5 of").says("single quotes");
        assert!(!report.text().contains(&password[3..]));
    }
}

#[test]
fn a_guard_that_cannot_be_read_stops_the_start() {
    let home = Home::new();
    home.write(".env", "\nMAILBAY_READ_ONLY=maybe\n");
    home.run(&["call", "list_emails"]).failed().says("MAILBAY_READ_ONLY (line 2 of").says("true or false");
    home.write(".env", "MAILBAY_READ_ONLY: true\n");
    home.run(&["call", "list_emails"]).failed().says("MAILBAY_READ_ONLY (line 1 of").says("NAME=value");
}

#[test]
fn a_misspelt_name_gets_the_nearest_known_one() {
    let mut home = Home::new();
    home.set("EMAIL_IMAP_MY_WORK_PASSWORD", "x").set("EMAIL_IMAP_MY_WORK_SMTP_HSOT", "x").set("MAILBAY_READONLY", 1);
    let report = home.run(&["doctor"]).says("Did you mean EMAIL_IMAP_MY_WORK_PASS?");
    report.says("Did you mean EMAIL_IMAP_MY_WORK_SMTP_HOST?").says("Did you mean MAILBAY_READ_ONLY?");
}

#[test]
fn a_slip_that_reads_as_something_else_gets_a_warning() {
    let mut home = Home::new();
    home.set("EMAIL_IMAP_WORK_HOST", "localhost").set("EMAIL_IMAP_WORK_SMPT_HOST", "localhost");
    home.set("EMAIL_IMAP_WORK_2_HOST", "localhost").set("MAILBAY_ALLOWED_RECIPIENTS", "a.test, @b.test, *@c.test");
    let report = home.run(&["doctor"]).says("Did you mean WORK_SMTP_…?").says("as *@a.test").says("as *@b.test").text();
    assert!(!report.contains("WORK_2 is read") && !report.contains("c.test"), "{report}");
}

#[test]
fn a_path_may_start_at_the_home_folder() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "A", "ann@mail.test");
    let ca_file = home.write("person/ca.pem", std::fs::read(dovecot.ca_file()).unwrap());
    home.set("HOME", ca_file.parent().unwrap().display());
    home.set("EMAIL_IMAP_A_CA_FILE", "~/ca.pem").set("MAILBAY_LOG_FILE", "~/mail.log");
    assert_eq!(statuses(&home), ["A connected"]);
    assert!(ca_file.with_file_name("mail.log").exists());
}

#[test]
fn the_environment_wins_and_keeps_a_folders_file_away_from_its_secrets() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let file = home.write("project/.env", account_lines(&dovecot, "A", "wrong"));
    let in_project =
        |home: &Home, arguments: &[&str]| Output::of(home.command(arguments).current_dir(file.parent().unwrap()), b"");
    in_project(&home, &["doctor"]).says("refused the login");

    home.set("EMAIL_IMAP_A_PASS", PASSWORD);
    in_project(&home, &["doctor"]).failed().says("--env-file").says("EMAIL_IMAP_A_HOST is not set");
    in_project(&home, &["doctor", "--env-file", ".env"]).ok().says("account A: imap connected");
}

#[test]
fn a_running_server_follows_the_file() {
    let (dovecot, home) = (Dovecot::start(), Home::new());
    let first = account_lines(&dovecot, "A", PASSWORD);
    home.write(".env", &first);
    let client = home.serve();
    client.ok("list_emails", json!({}));
    home.write(".env", first + &account_lines(&dovecot, "B", PASSWORD));
    client.notification("notifications/tools/list_changed");
    let accounts = client.ok("list_accounts", json!({}));
    assert_eq!(column(&accounts["accounts"], "accountName"), ["A", "B"]);
    assert_eq!(accounts["accounts"][0]["stats"]["calls"], 1);
}

#[test]
fn account_names_are_unique_and_never_all() {
    let mut home = Home::new();
    home.set("EMAIL_DEMO_ALL_ADDRESS", "a@a.test")
        .set("EMAIL_DEMO_TWICE_ADDRESS", "a@a.test")
        .set("EMAIL_IMAP_TWICE_USER", "a");
    home.set("EMAIL_DEMO_FINE_ADDRESS", "a@a.test");
    assert_eq!(statuses(&home), ["ALL misconfigured", "FINE connected", "TWICE misconfigured"]);
}

#[test]
fn state_is_for_its_owner_alone_and_the_demos_is_apart() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::demo();
    home.call("send_email", json!({"account_name": "demo", "to": "a@a.test", "text": "Hej"})).unwrap();
    assert!(!home.path().join("mailbay.db").exists());
    for path in ["demo", "demo/mailbay.db", "demo/config/triage/business.toml"] {
        assert_eq!(home.path().join(path).metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}

#[test]
fn only_a_folders_file_that_holds_our_settings_is_edited() {
    let home = Home::new();
    let (theirs, ours) = ("EMAIL_HOST=smtp.a.test\nGEMINI_API_KEY=k\n", "MAILBAY_TIMEOUT=5\n");
    for (folder, content) in [("ours", ours), ("theirs", theirs)] {
        let file = home.write(&format!("{folder}/.env"), content);
        let mut add = home.command(&["account", "add", "a@a.test", "--provider", "demo", "--name", "A"]);
        Output::of(add.current_dir(file.parent().unwrap()), b"").ok();
        assert_eq!(std::fs::read_to_string(file).unwrap() == content, content == theirs);
        assert_eq!(home.path().join(".env").exists(), content == theirs);
    }
}
