//! An account's mirror, when the account is added or removed.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use super::password::add;
use super::{Internet, env_file, words};
use crate::support::{Dovecot, Mail, PASSWORD, Security, column, eventually, home, tcp};

#[test]
fn a_mirror_is_turned_on_by_its_flag_and_goes_with_its_account() {
    let ((_internet, home), dovecot) = (Internet::with_home(), Dovecot::start());
    add(&home, &dovecot, "--mirror --no-mirror", PASSWORD).failed().says("cannot be used with");
    add(&home, &dovecot, "--mirror --set MIRROR_DAYS=soon", PASSWORD).failed().says("MIRROR_DAYS");
    add(&home, &dovecot, "--name unasked", PASSWORD).ok();
    add(&home, &dovecot, "--name without --no-mirror --user bob@mail.test", PASSWORD).ok();
    add(&home, &dovecot, "--name with --mirror", PASSWORD).ok().says("`mailbay sync`");
    let file = env_file(&home);
    let keys: Vec<_> = file.lines().filter(|line| line.contains("MIRROR")).collect();
    assert_eq!(keys, ["EMAIL_IMAP_WITHOUT_MIRROR=false", "EMAIL_IMAP_WITH_MIRROR=true"]);

    dovecot.login("ann@mail.test").add("INBOX", &Mail::new("Hello"));
    assert_eq!(column(&home.run(&words("sync --json")).ok().json()["accounts"], "state"), ["off", "current", "off"]);

    // It is the same mailbox under another name, so the mirror stays.
    home.run(&words("account remove unasked --yes")).ok();
    assert_eq!(home.run(&words("sync --status --json")).ok().json()["accounts"][0]["messages"], 1);
    home.run(&words("account remove with --yes")).ok();
    let left = fs::read_dir(home.path().join("mirror")).unwrap().flatten();
    assert_eq!(left.map(|file| file.metadata().unwrap().len()).sum::<u64>(), 0);
    assert!(!env_file(&home).contains("WITH_"));
}

#[test]
fn on_a_terminal_it_asks_and_yes_is_the_default() {
    let dovecot = Dovecot::start();
    for (key, saved) in [("\r", "MIRROR=true"), ("n", "MIRROR=false")] {
        let (_internet, home) = Internet::with_home();
        let line = format!(
            "'{}' account add ann@mail.test --sender-name Ann --host 127.0.0.1 --security none --port {} --smtp-port {}",
            home::binary().display(),
            dovecot.imap_port(Security::Plain),
            tcp::free_port(),
        );
        let screen = home.path().join("screen");
        let mut script = Command::new("script");
        script.args(["--quiet", "--return", "--flush", "--command", &line]).arg(&screen).current_dir(home.path());
        script.env_clear().env("MAILBAY_HOME", home.path()).env("TERM", "xterm").envs(home.settings());
        let mut terminal = script.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut keyboard = terminal.stdin.take().unwrap();

        for (prompt, typed) in [("assword", format!("{PASSWORD}\r")), ("not encrypted", key.into())] {
            eventually(|| fs::read_to_string(&screen).is_ok_and(|shown| shown.contains(prompt)));
            // A prompt drops what was typed before it has set the terminal up.
            std::thread::sleep(std::time::Duration::from_millis(500));
            keyboard.write_all(typed.as_bytes()).unwrap();
        }

        eventually(|| terminal.try_wait().unwrap().is_some());
        assert!(env_file(&home).contains(saved), "{}", fs::read_to_string(&screen).unwrap());
    }
}
