//! The server and its invented mail, written straight into Maildir.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jiff::{SignedDuration, Timestamp};

use crate::support::{Dovecot, Home, Mail, Proxy, Security};

/// Places in [`World::mailboxes`]. The small ones follow.
pub const LARGE: usize = 0;
pub const HUGE: usize = 1;
pub const SCAN_SUBJECT: &str = "Scanned drawings";
pub const SCAN_TEXT: &str = "The drawings for the boathouse are attached.";
const ROUND_TRIP: Duration = Duration::from_millis(50);
const PAGE: usize = 20;
const TOPICS: [&str; 5] = ["Order", "Beställning", "ご注文", "Invoice", "Delivery"];

pub struct World {
    pub dovecot: Dovecot,
    /// In front of the TLS port.
    pub proxy: Proxy,
    pub mailboxes: Vec<Mailbox>,
}

pub struct Mailbox {
    pub name: String,
    pub user: String,
    /// Oldest first.
    mails: Vec<Stored>,
}

struct Stored {
    subject: String,
    arrival: Timestamp,
    is_unread: bool,
}

impl World {
    pub fn build() -> Self {
        eprintln!("Writing and indexing the mailboxes");
        let dovecot = Dovecot::start();
        let proxy = Proxy::to(dovecot.imap_port(Security::Tls));
        proxy.delay(ROUND_TRIP / 2);
        let sizes = [10_000, 100_000].into_iter().chain([1000; 10]).chain([30; 90]);
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap();
        let mailboxes = sizes.enumerate().map(|(index, size)| Mailbox::fill(&dovecot, index, size, now)).collect();
        Self { dovecot, proxy, mailboxes }
    }

    pub fn twelve(&self) -> Vec<&Mailbox> {
        self.mailboxes[..12].iter().collect()
    }

    pub fn small(&self, count: usize) -> Vec<&Mailbox> {
        self.mailboxes[HUGE + 1..][..count].iter().collect()
    }

    pub fn mailbay_home(&self, mut home: Home, accounts: &[&Mailbox]) -> Home {
        for Mailbox { name, user, .. } in accounts {
            self.dovecot.add_account(&mut home, name, user);
            home.set(format!("EMAIL_IMAP_{name}_PORT"), self.proxy.port());
        }
        home
    }

    pub fn deliver(&mut self, index: usize) {
        let mailbox = &mut self.mailboxes[index];
        let subject = mailbox.subject(mailbox.mails.len());
        let arrival = mailbox.mails.last().unwrap().arrival + SignedDuration::from_secs(1);
        self.dovecot.login(&mailbox.user).add("INBOX", &Mail::new(&subject).at(arrival));
        mailbox.mails.push(Stored { subject, arrival, is_unread: true });
    }
}

impl Mailbox {
    /// A mail every ten minutes. Each mailbox has a second of its own, so that a merged list has no ties.
    fn fill(dovecot: &Dovecot, index: usize, size: usize, now: Timestamp) -> Self {
        let mut mailbox =
            Self { name: format!("BOX{index}"), user: format!("box{index}@mail.test"), mails: Vec::new() };
        let mut imap = dovecot.login(&mailbox.user);
        imap.command("STATUS INBOX (MESSAGES)");
        let folder = dovecot.path().join("home").join(&mailbox.user).join("Maildir/cur");
        for number in 0..size {
            let arrival = now - SignedDuration::from_secs(((size - number) * 600 + index) as i64);
            let is_scan = index == LARGE && number == 100;
            let subject = if is_scan { SCAN_SUBJECT.into() } else { mailbox.subject(number) };
            let mail = Mail::new(&subject).at(arrival);
            let mail = match number % 10 {
                _ if is_scan => mail.text(SCAN_TEXT).attach("scan.pdf", "application/pdf", vec![0x9c; 10_000_000]),
                3 => mail.text(&text(number)).html(&format!("<p>{}</p>", text(number))),
                7 => mail.text(&text(number)).attach("order.pdf", "application/pdf", vec![0x9c; 1000]),
                _ => mail.text(&text(number)),
            };
            let stored = Stored { subject, arrival, is_unread: number % 7 == 0 };
            stored.write(&folder, number, &mail.bytes());
            mailbox.mails.push(stored);
        }
        // A server in use has its index built. Nobody should be timed building it.
        imap.command("SELECT INBOX");
        imap.command("CHECK");
        imap.command("UID SORT RETURN (COUNT) (ARRIVAL) US-ASCII ALL");
        mailbox
    }

    /// The subjects of the newest page.
    pub fn newest(&self) -> Vec<String> {
        newest_of(&[self])
    }

    /// The newest mail's minute and second, as INTERNALDATE gives them.
    pub fn newest_marker(&self) -> String {
        self.mails.last().unwrap().arrival.strftime(":%M:%S ").to_string()
    }

    pub fn unread(&self) -> usize {
        self.mails.iter().filter(|mail| mail.is_unread).count()
    }

    /// A word that one subject holds, and that subject.
    pub fn rare_subject(&self, run: usize) -> (String, String) {
        let number = 500 + run * 1111;
        (self.reference(number), self.subject(number))
    }

    fn subject(&self, number: usize) -> String {
        format!("{} {}", TOPICS[number % TOPICS.len()], self.reference(number))
    }

    fn reference(&self, number: usize) -> String {
        format!("{}N{number:06}", self.name)
    }
}

pub fn newest_of(mailboxes: &[&Mailbox]) -> Vec<String> {
    let mut mails: Vec<&Stored> = mailboxes.iter().flat_map(|mailbox| mailbox.mails.iter().rev().take(PAGE)).collect();
    mails.sort_by_key(|mail| std::cmp::Reverse(mail.arrival));
    mails.iter().take(PAGE).map(|mail| mail.subject.clone()).collect()
}

impl Stored {
    /// Maildir keeps the arrival time as the file's, and the size and flags in its name.
    fn write(&self, folder: &Path, number: usize, raw: &[u8]) {
        let (second, size, flags) = (self.arrival.as_second(), raw.len(), if self.is_unread { "" } else { "S" });
        let path = folder.join(format!("{second}.M{number}.bench,S={size},W={size}:2,{flags}"));
        let mut file = File::create(&path).unwrap();
        file.write_all(raw).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(second.unsigned_abs())).unwrap();
        let owner = fs::metadata(folder).unwrap();
        chown(path, Some(owner.uid()), Some(owner.gid())).unwrap();
    }
}

fn text(number: usize) -> String {
    format!("Could you confirm the price and the delivery date for lot {number}? We need it by Friday.\r\n").repeat(8)
}
