use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const KEY: &str = "0123456789abcdef0123456789abcdef";
const IV: &str = "000102030405060708090a0b0c0d0e0f";

/// A mailbox behind a proxy, so that a test can see which password a stored form opens to.
struct Login {
    home: Home,
    proxy: Proxy,
    _dovecot: Dovecot,
}

impl Login {
    fn new() -> Self {
        let (dovecot, mut home) = (Dovecot::start(), Home::new());
        let proxy = dovecot.add_proxied_account(&mut home, "A", "ann@mail.test", Security::Plain);
        home.unset("EMAIL_IMAP_A_PASS");
        Self { home, proxy, _dovecot: dovecot }
    }

    fn with(&mut self, stored: &str) -> Result<Value, Value> {
        self.proxy.reset();
        self.home.set("EMAIL_IMAP_A_PASS_ENCRYPTED", stored).call("test_connection", json!({"account_name": "A"}))
    }

    fn presented(&self, password: &str) -> bool {
        let sent = self.proxy.transcript(Direction::ToServer);
        sent.contains(&format!("\"{password}\"\r\n"))
            || sent.contains(&BASE64_STANDARD.encode(format!("\0ann@mail.test\0{password}")))
    }
}

#[test]
fn both_cbc_variants_open() {
    let mut login = Login::new();
    for (key, password, ciphertexts) in [
        (KEY, "", ["c2d8451959ba06a0de13c3edac8bb971", "a0754250f167c1da9c770f95ec614256"]),
        (KEY, "abcdefghijklmno", ["af376ea923dd3cafb4765ceb6867ae8f", "fc75fc47848117241f40c3a9387dd354"]),
        (
            KEY,
            "abcdefghijklmnop",
            [
                "9843b2c21fb325f16ab298d92d9f81367dec883aee1f7c7b16d65b689e683490",
                "e37b7ce918ef02384f06681c4066a284d9a7fa5b59f76d84e4ae26d6ac4faa24",
            ],
        ),
        (
            KEY,
            "pässwörd-秘密🔑",
            [
                "b6e9e5bb23d21e59e3a2ed8019097fb0bf8a065f94f3a2d31affa7d14a159c11",
                "39fda3b4b34154501739bc324add92bbfcb08b4fe4dbe140b4067fedbeffa04b",
            ],
        ),
        ("短い鍵", "hunter2", ["8bcaf5c67fed0a4dc1b042196c020633", "dbbbfba3947a399946d08e475d3113dc"]),
    ] {
        login.home.set("EMAIL_ENCRYPTION_KEY", key);
        for ciphertext in ciphertexts {
            login.with(&format!("{IV}:{ciphertext}")).unwrap_err();
            assert!(login.presented(password), "{password}");
        }
    }
}

#[test]
fn what_encrypt_writes_opens_with_either_algorithm_and_with_a_key_of_its_own() {
    let mut login = Login::new();
    for (key, algorithm, start) in [("", "", "gcm1:"), (KEY, "aes-256-gcm", "gcm1:"), (KEY, "AES-256-CBC", "")] {
        login.home.set("EMAIL_ENCRYPTION_KEY", key).set("EMAIL_ENCRYPTION_ALGORITHM", algorithm);
        let encrypt = || login.home.run_with_stdin(&["encrypt"], format!("{PASSWORD}\n")).ok().stdout;
        let (stored, again) = (encrypt(), encrypt());
        assert!(stored.starts_with(start) && stored != again);
        assert_eq!(login.with(stored.trim()).unwrap()["status"], "connected");
    }
    assert!(login.home.path().join("encryption-key").exists());
}

#[test]
fn a_secret_that_does_not_open_is_never_guessed_at() {
    let mut login = Login::new();
    login.home.set("EMAIL_ENCRYPTION_KEY", "another key");
    let other_keys = login.home.run_with_stdin(&["encrypt"], PASSWORD).ok().stdout;
    login.home.set("EMAIL_ENCRYPTION_KEY", KEY);
    for (stored, cause) in [
        (other_keys.trim(), "the key is wrong"),
        (&format!("{IV}:8bcaf5c67fed0a4dc1b042196c020633"), "the key is wrong"),
        ("fe34c0df8f54ea127b969c493e2084ee:42d7be838ee75862f0da08c496932934", "two different secrets"),
        (PASSWORD, "not in an encrypted form"),
    ] {
        let error = login.with(stored).unwrap_err();
        assert_eq!(error["code"], -32001);
        assert!(error["message"].as_str().unwrap().contains(cause) && !error.to_string().contains(stored), "{error}");
        assert_eq!(login.proxy.traffic().connections, 0);
    }
}

#[test]
fn an_empty_key_file_is_named_and_encrypts_nothing() {
    let mut login = Login::new();
    let stored = login.home.run_with_stdin(&["encrypt"], PASSWORD).ok().stdout;
    login.home.write("encryption-key", " \n");
    let refused = login.home.run_with_stdin(&["encrypt"], PASSWORD).failed().says("encryption-key is empty");
    assert_eq!(refused.stdout, "");
    assert_mentions(&login.with(stored.trim()).unwrap_err(), "encryption-key is empty");
    // Release 1.0 wrote this with an empty key file.
    login.with("gcm1:P8CUf5mXWIJ8hKLA9CiY-oVXennVbWEdi087KdKiUsGIv8PKjpB92-TEuYQ1DfxjocDHTYLoA4J00pw").unwrap();
}

#[test]
fn the_secrets_of_one_file_open_with_one_derivation() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let mut file = String::new();
    for name in ["A", "B", "C"] {
        dovecot.add_account(&mut home, name, "ann@mail.test");
        let stored = home.unset(&format!("EMAIL_IMAP_{name}_PASS")).run_with_stdin(&["encrypt"], PASSWORD).ok().stdout;
        assert!(!file.contains(&stored));
        file += &format!("EMAIL_IMAP_{name}_PASS_ENCRYPTED={stored}");
        home.write(".env", &file);
    }
    let output = home.set("MAILBAY_LOG", "debug").run(&["call", "get_unread_count", "--json"]).ok();
    assert_eq!(column(&output.json()["accounts"], "accountName"), ["A", "B", "C"]);
    assert_eq!(output.stderr.matches("Deriving a key").count(), 1, "{}", output.stderr);
}

#[test]
fn what_powershell_pipes_is_read_or_its_encoding_is_named() {
    let mut login = Login::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{PASSWORD}\r\n");
    for piped in [marked.clone().into_bytes(), format!("\u{feff}{marked}").into_bytes(), utf16(&marked)] {
        let stored = login.home.run_with_stdin(&["encrypt"], piped).ok().stdout;
        login.with(stored.trim()).unwrap();
    }
    login.home.run_with_stdin(&["encrypt"], utf16(PASSWORD)).failed().says("UTF-16");
}
