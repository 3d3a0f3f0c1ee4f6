//! The mail that a person should know of, newest first, so that a page costs the same however much there is.

use mailbay_sdk::{Result, store};
use serde::{Deserialize, Serialize};

use super::Verdict;

/// Keys count the milliseconds down to this one, so that the newest sort first.
const LAST_MS: i64 = 999_999_999_999_999;
const BATCH: u32 = 200;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum List {
    Left,
    Escalated,
    /// Apart from the other mail that was left, which it would drown.
    Automated,
    Open,
    /// Its reply may yet be sent or rejected.
    Pending,
    /// It asked for something that the shop's files lack.
    Unanswered,
}

#[derive(Deserialize, Serialize)]
struct Place {
    fingerprint: String,
    from: String,
}

impl List {
    pub const ALL: [Self; 6] =
        [Self::Left, Self::Escalated, Self::Automated, Self::Open, Self::Pending, Self::Unanswered];

    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Escalated => "escalated",
            Self::Automated => "automated",
            Self::Open => "open",
            Self::Pending => "pending",
            Self::Unanswered => "unanswered",
        }
    }

    pub fn holds(self, verdict: &Verdict) -> bool {
        match self {
            Self::Left => verdict.left_because.is_some() && !verdict.automated,
            Self::Escalated => verdict.notice.is_some(),
            Self::Automated => verdict.left_because.is_some() && verdict.automated,
            Self::Open => !verdict.is_closed && verdict.case_reason().is_some(),
            Self::Pending => {
                verdict.reply_status.as_deref().is_some_and(|status| !matches!(status, "sent" | "rejected"))
            }
            Self::Unanswered => {
                verdict.is_unsorted() || !verdict.unanswered_questions.is_empty() || !verdict.not_found.is_empty()
            }
        }
    }

    /// Also gives where the next page starts, if there is one.
    pub fn page(self, after: Option<&str>, size: u32) -> Result<(Vec<Verdict>, Option<String>)> {
        let mut places = store::scan(&self.prefix(), after, size + 1)?;
        let has_more = places.len() > size as usize;
        places.truncate(size as usize);
        let mut verdicts = Vec::new();
        for (_, place) in &places {
            let Place { fingerprint, .. } = serde_json::from_slice(place)?;
            verdicts.extend(super::of(&fingerprint)?.filter(|verdict| self.holds(verdict)));
        }
        Ok((verdicts, places.pop().filter(|_| has_more).map(|(key, _)| key)))
    }

    /// All that arrived at this time or later.
    pub fn since(self, first_ms: i64) -> Result<Vec<Verdict>> {
        let (mut all, mut after) = (Vec::new(), None);
        loop {
            let (verdicts, next) = self.page(after.as_deref(), BATCH)?;
            let is_done = next.is_none() || verdicts.last().is_some_and(|verdict| verdict.received_ms < first_ms);
            all.extend(verdicts.into_iter().filter(|verdict| verdict.received_ms >= first_ms));
            if is_done {
                return Ok(all);
            }
            after = next;
        }
    }

    fn prefix(self) -> String {
        format!("list/{}/", self.name())
    }

    fn key(self, verdict: &Verdict) -> String {
        format!("{}{:015}/{}", self.prefix(), LAST_MS - verdict.received_ms, verdict.fingerprint)
    }
}

pub(super) fn follow(before: &Verdict, after: &Verdict) -> Result<()> {
    for list in List::ALL {
        match (list.holds(before), list.holds(after)) {
            (false, true) => {
                let place = Place { fingerprint: after.fingerprint.clone(), from: after.from.clone() };
                store::save(&list.key(after), &place, Some(&after.customer))?;
            }
            (true, false) => store::delete(&list.key(before))?,
            _ => {}
        }
    }
    Ok(())
}
