//! Caps that end an exchange with a robot that bears no mark.

use std::collections::VecDeque;

use mailbay_sdk::{Result, host, store};
use serde::{Deserialize, Serialize};

use crate::enquiry::Enquiry;
use crate::strings;

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;
const THREAD_MEMORY: i64 = 30 * DAY;
/// How many mails a tally knows again, so that a retry or a second agent does not count one twice.
const REMEMBERED_MAILS: usize = 32;

/// Counts one more outgoing mail of this kind, or tells which cap forbids it.
pub fn exceeded(kind: &str, enquiry: &Enquiry) -> Result<Option<String>> {
    let limits = &enquiry.business.limits;
    let sender = format!("sender/{}", strings::digest(&[&enquiry.customer]));
    let thread = format!("thread/{}", enquiry.thread);
    // The hour comes last, so that mail which another cap stops does not use it up.
    let caps = [
        ("replies_per_thread", limits.replies_per_thread, THREAD_MEMORY, thread.as_str(), None),
        ("replies_per_sender_per_day", limits.replies_per_sender_per_day, DAY, &sender, Some(&*enquiry.customer)),
        ("replies_per_hour", limits.replies_per_hour, HOUR, "hour", None),
    ];
    let (minute, mail) = (host::now() / 60_000, strings::clip(&enquiry.fingerprint, 12));
    for (name, limit, window, scope, about) in caps {
        let admit = |tally: &mut Tally| tally.admit(mail, minute, window, limit);
        if !store::update(&format!("cap/{kind}/{scope}"), about, admit)? {
            return Ok(Some(format!("the cap {name} ({limit}) in business.toml is reached")));
        }
    }
    Ok(None)
}

/// Counts by the minute, so that its size does not grow with the cap.
#[derive(Default, Deserialize, Serialize)]
struct Tally {
    minutes: Vec<(i64, u32)>,
    mails: VecDeque<String>,
}

impl Tally {
    fn admit(&mut self, mail: &str, minute: i64, window: i64, limit: u32) -> bool {
        if self.mails.iter().any(|counted| counted == mail) {
            return true;
        }
        self.minutes.retain(|&(counted, _)| counted >= minute - window);
        if self.minutes.iter().map(|(_, count)| count).sum::<u32>() >= limit {
            return false;
        }
        match self.minutes.last_mut() {
            Some((last, count)) if *last == minute => *count += 1,
            _ => self.minutes.push((minute, 1)),
        }
        self.mails.push_front(mail.to_owned());
        self.mails.truncate(REMEMBERED_MAILS);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mail_counts_once_and_only_within_the_window() {
        let mut tally = Tally::default();
        let admitted = [("a", 0), ("a", 1), ("b", 30), ("c", 60), ("b", 60), ("c", 61), ("d", 62)]
            .map(|(mail, minute)| tally.admit(mail, minute, HOUR, 2));
        assert_eq!(admitted, [true, true, true, false, true, true, false]);
    }
}
