//! Whether a mirror has all that a call needs, and has checked it lately enough.

use jiff::Timestamp;

use crate::os::now;
use crate::store::mirror::{Copies, Outcome, Place, Scope};

const SECOND: i64 = 1000;
const DAY: i64 = 24 * 60 * 60 * SECOND;

/// How old a check may be.
#[derive(Clone, Copy)]
pub struct Freshness {
    inbox: i64,
    others: i64,
    /// A check from before this does not count.
    changed_at: i64,
}

impl Freshness {
    /// What makes a mirror current.
    pub fn promised(changed_at: i64) -> Self {
        Self { inbox: 30 * SECOND, others: 300 * SECOND, changed_at }
    }

    /// When the follower checks again, which is well before that.
    pub fn kept(changed_at: i64) -> Self {
        Self { inbox: 10 * SECOND, others: 240 * SECOND, changed_at }
    }

    pub fn of_scope(self, scope: &Scope) -> bool {
        self.holds(scope.checked_at, if scope.has_inbox { self.inbox } else { self.others })
    }

    pub fn of_outline(self, outlined_at: Option<i64>) -> bool {
        self.holds(outlined_at, self.others)
    }

    /// A time in the future is from before the clock was put back, and so tells nothing.
    fn holds(self, checked_at: Option<i64>, most: i64) -> bool {
        checked_at.is_some_and(|at| at > self.changed_at && (0..=most).contains(&(now() - at)))
    }
}

/// The arrival of the oldest mail that is kept.
pub fn horizon(days: Option<u32>) -> Option<i64> {
    days.map(|days| now() - i64::from(days) * DAY)
}

#[derive(Clone)]
pub enum Need {
    /// By name or role.
    Folder(String),
    Mail(String),
    Everything,
}

/// What a read is told about the part of the mirror that it needs.
pub struct View {
    pub folder: Option<i64>,
    pub folder_name: Option<String>,
    /// Mail from before this is not kept.
    pub horizon: Option<i64>,
    /// Whether nothing better can be had.
    pub is_last_resort: bool,
}

impl View {
    /// Whether it may answer what depends on all mail, however old.
    pub fn is_whole_or_last_resort(&self) -> bool {
        self.horizon.is_none() || self.is_last_resort
    }
}

pub struct Coverage {
    pub view: View,
    pub scopes: Vec<Scope>,
    /// None unless every folder is needed.
    outlined_at: Option<Option<i64>>,
}

impl Coverage {
    /// None if the mirror does not know of what is needed.
    pub fn of(copies: &Copies, need: &Need) -> Outcome<Option<Self>> {
        let progress = copies.progress()?;
        let (folder, scope) = match need {
            Need::Folder(name) => find(copies.places()?, name)
                .map_or((None, None), |place| (Some((place.number, place.name)), place.scope)),
            Need::Mail(id) => (None, copies.scope_of(id)?),
            Need::Everything => (None, None),
        };
        let is_all = matches!(need, Need::Everything);
        if progress.outlined_at.is_none() || (scope.is_none() && !is_all) {
            return Ok(None);
        }
        let (folder, folder_name) = folder.unzip();
        let view = View { folder, folder_name, horizon: horizon(progress.days), is_last_resort: false };
        // A folder whose name is not known yet may be shown in any list.
        let needs_outline = is_all || progress.outlined_at == Some(0);
        Ok(Some(Self {
            view,
            scopes: copies.scopes(scope)?,
            outlined_at: needs_outline.then_some(progress.outlined_at),
        }))
    }

    pub fn needs_outline(&self) -> bool {
        self.outlined_at.is_some()
    }

    /// But for its gaps.
    pub fn is_current(&self, freshness: Freshness) -> bool {
        let is_current = |scope: &Scope| scope.trouble.is_some() || (freshness.of_scope(scope) && !scope.is_behind);
        self.outlined_at.is_none_or(|at| freshness.of_outline(at)) && self.scopes.iter().all(is_current)
    }

    pub fn is_filled(&self) -> bool {
        self.scopes.iter().all(|scope| scope.is_filled || scope.trouble.is_some())
    }

    /// Whether a folder or a mail could not be had from the server.
    pub fn has_gaps(&self) -> bool {
        self.scopes.iter().any(Scope::lacks_something)
    }

    /// When the server was last known to agree with all of it.
    pub fn as_of(&self) -> Option<Timestamp> {
        let oldest = self.scopes.iter().filter_map(|scope| scope.checked_at).min()?;
        Timestamp::from_second(oldest.div_euclid(SECOND)).ok()
    }
}

/// Only where no provider could mean another folder by that name.
fn find(places: Vec<Place>, wanted: &str) -> Option<Place> {
    let lower = wanted.trim().to_lowercase();
    let is_named =
        |place: &Place| std::iter::once(&place.name).chain(&place.aliases).any(|name| name.to_lowercase() == lower);
    let mut fitting = places.into_iter().filter(|place| place.role.as_deref() == Some(&lower) || is_named(place));
    fitting.next().filter(|_| fitting.next().is_none())
}
