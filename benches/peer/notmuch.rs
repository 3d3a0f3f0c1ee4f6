//! Debian's notmuch, on the Maildir of the largest inbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::mailbox::{Mailbox, PAGE};
use crate::timing::timed;
use crate::world::{HUGE, World};

pub struct Notmuch {
    folder: PathBuf,
    /// How long `notmuch new` took.
    pub seconds: f64,
}

impl Notmuch {
    /// With the index that was made last.
    pub fn open(world: &World) -> Self {
        let folder = world.kept.join("notmuch");
        match fs::read_to_string(folder.join("seconds")) {
            Ok(seconds) => Self { folder, seconds: seconds.parse().unwrap() },
            Err(_) => Self::index_anew(world),
        }
    }

    pub fn index_anew(world: &World) -> Self {
        eprintln!("Running notmuch new");
        let (folder, mailbox) = (world.kept.join("notmuch"), &world.mailboxes[HUGE]);
        let index = folder.join("index");
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&index).unwrap();
        let places = format!("path={}\nmail_root={}", index.display(), world.maildir(mailbox).display());
        fs::write(folder.join("config"), format!("[database]\n{places}\n[new]\nignore=/dovecot/;subscriptions\n"))
            .unwrap();
        let seconds = timed(|| run(&folder, &["new", "--quiet"])).0 / 1e3;
        assert_eq!(run(&folder, &["count", "*"]).trim(), mailbox.size.to_string());
        fs::write(folder.join("seconds"), seconds.to_string()).unwrap();
        eprintln!("notmuch new took {seconds:.1} s");
        Self { folder, seconds }
    }

    pub fn index(&self) -> PathBuf {
        self.folder.join("index")
    }

    /// Times a search, which must give the threads of these mails. The quotes keep it from stemming.
    pub fn search(&self, mailbox: &Mailbox, words: &[String], mut hits: Vec<usize>) -> f64 {
        hits.dedup_by_key(|number| Mailbox::thread(*number));
        let expected = hits.iter().take(PAGE).map(|number| mailbox.arrival(*number).as_second());

        let query = words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" and ");
        let (time, printed) = timed(|| run(&self.folder, &["search", "--limit=20", "--format=json", &query]));
        let threads: Vec<Value> = serde_json::from_str(&printed).unwrap();
        let found: Vec<i64> = threads.iter().map(|thread| thread["timestamp"].as_i64().unwrap()).collect();
        assert_eq!(found, expected.collect::<Vec<_>>(), "notmuch on {query}");
        time
    }
}

fn run(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("/usr/bin/notmuch");
    command.env_clear().env("HOME", folder).env("NOTMUCH_CONFIG", folder.join("config")).args(arguments);
    let output = command.output().expect("notmuch is missing. Run: scripts/install-test-deps.sh --bench");
    assert!(output.status.success(), "notmuch failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
