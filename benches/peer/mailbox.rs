//! An inbox of invented mail: writes it straight into Maildir, and knows the right answers about it.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jiff::{SignedDuration, Timestamp};

use crate::language::{rare_japanese_word, rare_word};
use crate::letter::{Cover, Letter};
use crate::support::Mail;
use crate::timing::RUNS;

pub const SCAN_SUBJECT: &str = "Scanned drawings";
pub const SCAN_TEXT: &str = "The drawings for the boathouse are attached.";
pub const PAGE: usize = 20;
/// The number of the mail with a large attachment, in the first mailbox.
const SCAN: usize = 1;
/// How many mails of a mailbox hold each rare word.
const RARE_MAILS: usize = 5;
/// A Latin and a Japanese one for each run.
const RARE_WORDS: usize = 2 * (RUNS + 1);

/// Its mails are numbered from the oldest.
#[derive(Clone)]
pub struct Mailbox {
    pub name: String,
    pub user: String,
    /// How many mails are written. Those that a run delivers follow them.
    pub size: usize,
    index: usize,
    delivered: usize,
    written_at: Timestamp,
}

impl Mailbox {
    pub fn new(index: usize, size: usize, written_at: Timestamp) -> Self {
        Self {
            name: format!("BOX{index}"),
            user: format!("box{index}@mail.test"),
            size,
            index,
            delivered: 0,
            written_at,
        }
    }

    /// The same mail under another login.
    pub fn twin(&self, number: usize) -> Self {
        Self { name: format!("{}TWIN{number}", self.name), user: format!("twin{number}.{}", self.user), ..self.clone() }
    }

    /// Maildir keeps the arrival time as the file's, and the size and flags in its name.
    pub fn write(&self, folder: &Path) {
        let owner = fs::metadata(folder).unwrap();
        let write = |number| {
            let (raw, arrival) = (self.bytes(number), self.arrival(number));
            let (second, size, flags) = (arrival.as_second(), raw.len(), if self.is_unread(number) { "" } else { "S" });
            let mut file =
                File::create(folder.join(format!("{second}.M{number}.bench,S={size},W={size}:2,{flags}"))).unwrap();
            file.write_all(&raw).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(second.unsigned_abs())).unwrap();
            fchown(file, Some(owner.uid()), Some(owner.gid())).unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| (0..self.size / 2).for_each(write));
            (self.size / 2..self.size).for_each(write);
        });
    }

    /// The caller delivers it.
    pub fn next_mail(&mut self) -> Mail {
        self.delivered += 1;
        Mail::new(&self.subject(self.count() - 1)).at(self.arrival(self.count() - 1))
    }

    pub fn count(&self) -> usize {
        self.size + self.delivered
    }

    /// The subjects of the newest page.
    pub fn newest(&self) -> Vec<String> {
        newest_of(&[self])
    }

    /// The newest mail's minute and second, as INTERNALDATE gives them.
    pub fn newest_marker(&self) -> String {
        self.arrival(self.count() - 1).strftime(":%M:%S ").to_string()
    }

    pub fn unread(&self) -> usize {
        (0..self.count()).filter(|number| self.is_unread(*number)).count()
    }

    /// A word that one subject holds, and that subject.
    pub fn rare_subject(&self, run: usize) -> (String, String) {
        let number = self.size / 20 + run * self.size / 9;
        (self.reference(number), self.subject(number))
    }

    /// The written mails in which each term has a word that `fits` it, newest first.
    pub fn holding(&self, terms: &[&str], fits: fn(&str, &str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.size).rev().filter(move |number| {
            let letter = self.letter(*number);
            !self.is_scan(*number) && terms.iter().all(|term| letter.words().iter().any(|word| fits(word, term)))
        })
    }

    /// A word and the mails that hold it, newest first. They are spread over the whole mailbox.
    pub fn rare(&self, run: usize, is_japanese: bool) -> (String, Vec<usize>) {
        let word = 2 * run + usize::from(is_japanese);
        let numbers = (0..RARE_MAILS).rev().map(|part| part * (self.size / RARE_MAILS) + SCAN + 1 + word);
        (if is_japanese { rare_japanese_word(run) } else { rare_word(run) }, numbers.collect())
    }

    pub fn subject(&self, number: usize) -> String {
        if self.is_scan(number) {
            return SCAN_SUBJECT.into();
        }
        let topic = if number < self.size { self.letter(number).topic() } else { "New".into() };
        format!("{topic} {}", self.reference(number))
    }

    /// A mail every ten minutes. Each mailbox has a second of its own, so that a merged list has no ties.
    pub fn arrival(&self, number: usize) -> Timestamp {
        let age = self.size.saturating_sub(number).max(1) * 600 + self.index - (number + 1).saturating_sub(self.size);
        self.written_at - SignedDuration::from_secs(age as i64)
    }

    /// The first mail of its thread. Every fourth mail answers the one before it.
    pub fn thread(number: usize) -> usize {
        number - usize::from(number % 4 == 3)
    }

    fn bytes(&self, number: usize) -> Vec<u8> {
        let (subject, date) = (self.subject(number), self.arrival(number));
        if self.is_scan(number) {
            let mail = Mail::new(&subject).at(date).text(SCAN_TEXT);
            return mail.attach("scan.pdf", "application/pdf", vec![0x9c; 10_000_000]).bytes();
        }
        let id = |number| format!("{}@sender.test", self.reference(number));
        let in_reply_to = (Self::thread(number) != number).then(|| id(Self::thread(number)));
        let rare = (number % (self.size / RARE_MAILS)).checked_sub(SCAN + 1).filter(|word| *word < RARE_WORDS);
        let last_word = rare.map(|word| self.rare(word / 2, word % 2 == 1).0);
        self.letter(number).bytes(&Cover { subject: &subject, message_id: id(number), in_reply_to, date, last_word })
    }

    fn letter(&self, number: usize) -> Letter {
        Letter::new((self.index * 1_000_000 + number) as u64)
    }

    fn is_scan(&self, number: usize) -> bool {
        self.index == 0 && number == SCAN
    }

    fn is_unread(&self, number: usize) -> bool {
        number.is_multiple_of(7) || number >= self.size
    }

    fn reference(&self, number: usize) -> String {
        format!("BOX{}N{number:06}", self.index)
    }
}

pub fn newest_of(mailboxes: &[&Mailbox]) -> Vec<String> {
    let mut mails = Vec::new();
    for mailbox in mailboxes {
        mails.extend((0..mailbox.count()).rev().take(PAGE).map(|number| (mailbox, number)));
    }
    mails.sort_by_key(|(mailbox, number)| Reverse(mailbox.arrival(*number)));
    mails.iter().take(PAGE).map(|(mailbox, number)| mailbox.subject(*number)).collect()
}
