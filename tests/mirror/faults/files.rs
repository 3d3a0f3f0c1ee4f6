//! A mirror's file that is damaged, is someone else's, or cannot be written.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{Office, is_current, subjects};
use crate::support::limits::{on_a_disk_of, set_room};
use crate::support::*;

const PAGE: usize = 4096;

#[test]
fn a_truncated_file_is_made_anew() {
    assert_recovery("damaged", |file| edit(file, |bytes| bytes.truncate(bytes.len() / 2 + 100)));
}

#[test]
fn a_garbled_file_is_made_anew() {
    assert_recovery("damaged", |file| edit(file, |bytes| bytes[PAGE..].fill(0xa5)));
}

#[test]
fn a_file_that_is_no_database_is_made_anew() {
    assert_recovery("damaged", |file| fs::write(file, "Dear diary\n".repeat(900)).unwrap());
}

#[test]
fn another_programs_database_is_made_anew() {
    assert_recovery("not this mailbox's", |file| {
        fs::remove_file(file).unwrap();
        rusqlite::Connection::open(file).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    });
}

#[test]
fn another_mailboxs_mirror_is_never_shown() {
    let mut bobs = Office::new();
    bobs.home.set("EMAIL_IMAP_ANN_USER", "bob@mail.test");
    bobs.dovecot.login("bob@mail.test").add("INBOX", &Mail::new("For Bob alone"));
    bobs.home.run(&["sync"]).ok();
    assert_recovery("not this mailbox's", |file| fs::write(file, whole(&bobs.file())).unwrap());
}

/// Damage to a single page shows only when that page is read, which may be in the middle of any call.
#[test]
fn damage_to_any_one_page_leaves_the_answers_right() {
    let office = Office::new();
    office.home.run(&["sync"]).ok();
    let (file, mut rng) = (office.file(), fastrand::Rng::with_seed(3));
    let sound = whole(&file);
    for _ in 0..6 {
        let page = rng.usize(1..sound.len() / PAGE);
        println!("page {page}");
        fs::remove_dir_all(file.parent().unwrap()).unwrap();
        fs::create_dir(file.parent().unwrap()).unwrap();
        fs::write(&file, [&sound[..page * PAGE], &[0xa5; PAGE], &sound[(page + 1) * PAGE..]].concat()).unwrap();
        office.assert_right_answers(&office.home.serve());
    }
}

#[test]
fn a_file_that_is_deleted_under_a_server_is_made_anew() {
    let mut office = Office::new();
    let client = office.serve();
    fs::remove_dir_all(office.home.path().join("mirror")).unwrap();
    office.deliver("INBOX", &Mail::new("Later"));
    eventually(|| office.status()["messages"] == 4 && is_current(&client));
    office.assert_right_answers(&client);
}

#[test]
fn with_no_room_for_a_mirror_the_server_answers() {
    let office = Office::new();
    // Unlike a full disk, the limit would also keep a plugin from loading, so it is set after that.
    office.link.stall_at(Direction::ToClient, "* OK");
    let client = Client::connect(on_a_disk_of("unlimited", &office.home, "serve"), Era::Handshake);
    eventually(|| office.link.is_stalled());
    set_room(&client, "0");
    office.link.resume();
    office.assert_right_answers(&client);
    assert!(!is_current(&client));
    Output::of(&mut on_a_disk_of("0", &office.home, "sync"), b"").failed().says("disk");
    Output::of(&mut on_a_disk_of("0", &office.home, "doctor"), b"").says("mirror cannot be used").says("disk has room");

    set_room(&client, "unlimited");
    eventually(|| is_current(&client));
    office.assert_right_answers(&client);
}

#[test]
fn a_disk_that_fills_up_hides_no_change() {
    let office = Office::new();
    let client = Client::connect(on_a_disk_of("unlimited", &office.home, "serve"), Era::Handshake);
    eventually(|| is_current(&client));
    let offer = client.ok("list_emails", json!({"limit": 1}))["emails"][0]["id"].take();
    set_room(&client, "0");

    client.ok("modify_emails", json!({"account_name": "ANN", "email_ids": [offer], "action": "mark_read"}));
    assert_eq!(subjects(&client, "list_emails", json!({"unread_only": true})), ["Question"]);
    office.deliver("INBOX", &Mail::new("Later"));
    assert_eq!(subjects(&client, "list_emails", json!({"limit": 1, "fresh": true})), ["Later"]);
    office.assert_right_answers(&client);

    set_room(&client, "unlimited");
    eventually(|| office.status()["messages"] == 4 && is_current(&client));
    office.assert_right_answers(&client);
}

/// Whoever meets the harm first, `doctor` or a server, `doctor` tells of it.
fn assert_recovery(cause: &str, harm: impl Fn(&Path)) {
    let office = Office::new();
    office.home.run(&["sync"]).ok();
    whole(&office.file());
    harm(&office.file());
    let client = office.home.serve();
    office.assert_right_answers(&client);
    eventually(|| is_current(&client));
    office.home.run(&["doctor"]).says(cause);
    assert_eq!(office.status()["messages"], 3);
    drop(client);

    whole(&office.file());
    harm(&office.file());
    office.home.run(&["doctor"]).says(cause);
}

/// Moves the log into the file, and gives its content.
fn whole(file: &Path) -> Vec<u8> {
    rusqlite::Connection::open(file).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    fs::read(file).unwrap()
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}
