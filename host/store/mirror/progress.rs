//! What a mirror follows, and how far it has come.

use rusqlite::{OptionalExtension, params};

use super::packing::{json, to_json};
use super::{Copies, Outcome};
use crate::abi::{Outline, note};

pub struct Progress {
    pub days: Option<u32>,
    pub outlined_at: Option<i64>,
    pub trouble: Option<String>,
    pub rebuilt: Option<String>,
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Scope {
    pub number: i64,
    pub key: String,
    pub step: i64,
    pub state: Option<String>,
    pub checked_at: Option<i64>,
    pub is_filled: bool,
    pub has_inbox: bool,
    /// Whether a new start is still going on.
    pub is_listing: bool,
    /// Whether it is being listed anew, or has mail that is yet to be fetched.
    pub is_behind: bool,
    /// Whether it has mail that could not be fetched.
    pub has_gaps: bool,
    pub trouble: Option<String>,
}

#[derive(Clone)]
pub struct Place {
    pub number: i64,
    pub name: String,
    pub role: Option<String>,
    pub aliases: Vec<String>,
    pub scope: Option<i64>,
}

impl Scope {
    /// Whether it, or a mail in it, could not be had from the server.
    pub fn lacks_something(&self) -> bool {
        self.has_gaps || self.trouble.is_some()
    }
}

impl Copies<'_> {
    pub fn progress(&self) -> Outcome<Progress> {
        self.0.prepare_cached("SELECT days, outlined_at, trouble, rebuilt, warning FROM about")?.query_row([], |row| {
            Ok(Progress {
                days: row.get(0)?,
                outlined_at: row.get(1)?,
                trouble: row.get(2)?,
                rebuilt: row.get(3)?,
                warning: row.get(4)?,
            })
        })
    }

    /// In the order of filling; or only the one with this number.
    pub fn scopes(&self, only: Option<i64>) -> Outcome<Vec<Scope>> {
        let query = "SELECT scope, key, step, state, checked_at, is_filled, trouble,
                scope IN (SELECT scope FROM folders WHERE role = 'inbox' AND scope NOTNULL),
                is_listing OR EXISTS (SELECT 1 FROM waiting w WHERE w.scope = s.scope AND failure IS NULL),
                EXISTS (SELECT 1 FROM waiting w WHERE w.scope = s.scope AND failure IS NOT NULL),
                is_listing
            FROM scopes s WHERE scope BETWEEN ifnull(?1, 0) AND ifnull(?1, 1 << 62) ORDER BY rank";
        self.rows(query, [only], |row| {
            Ok(Scope {
                number: row.get(0)?,
                key: row.get(1)?,
                step: row.get(2)?,
                state: row.get(3)?,
                checked_at: row.get(4)?,
                is_filled: row.get(5)?,
                trouble: row.get(6)?,
                has_inbox: row.get(7)?,
                is_behind: row.get(8)?,
                has_gaps: row.get(9)?,
                is_listing: row.get(10)?,
            })
        })
    }

    pub fn places(&self) -> Outcome<Vec<Place>> {
        self.rows(
            "SELECT folder, name, role, scope, aliases FROM folders WHERE rank NOTNULL ORDER BY rank",
            [],
            |row| {
                let (number, name, role, scope) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
                Ok(Place { number, name, role, scope, aliases: json(row, "aliases")? })
            },
        )
    }

    pub fn cursor(&self, scope: i64) -> Outcome<Option<Vec<u8>>> {
        self.value("SELECT cursor FROM cursors WHERE scope = ?", [scope]).optional()
    }

    /// How many mails it holds, and how many are yet to be fetched.
    pub fn counts(&self) -> Outcome<(u32, u32)> {
        let waiting = self.value("SELECT count(*) FROM waiting WHERE failure IS NULL", [])?;
        Ok((self.value("SELECT count(*) FROM mails", [])?, waiting))
    }

    /// Takes an outline that was asked for at `at`, unless a later one has been taken.
    pub fn take_outline(&self, outline: &Outline, at: i64, now: i64) -> Outcome<()> {
        if self.progress()?.outlined_at.is_some_and(|latest| (at + 1..=now).contains(&latest)) {
            return Ok(());
        }
        let warning = outline.extras.iter().find(|(name, _)| name == "warning").map(|(_, text)| note(text));
        self.execute(
            "UPDATE about SET outlined_at = ?, numeric_ids = ?, warning = ?",
            params![at, outline.numeric_ids, warning],
        )?;
        self.execute("UPDATE scopes SET rank = -1", [])?;
        for (scope, rank) in outline.scopes.iter().zip(0_i64..) {
            let add = "INSERT INTO scopes (key, rank) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rank = ?2";
            self.execute(add, params![scope.key, rank])?;
        }
        for gone in self.column::<i64>("SELECT scope FROM scopes WHERE rank = -1", [])? {
            self.drop_rounds_before(gone, i64::MAX)?;
            self.execute("DELETE FROM cursors WHERE scope = ?", [gone])?;
            self.execute("DELETE FROM scopes WHERE scope = ?", [gone])?;
        }
        self.execute("UPDATE folders SET rank = NULL, role = NULL, scope = NULL", [])?;
        for (place, rank) in outline.folders.iter().zip(0_i64..) {
            let add = "INSERT INTO folders (key, rank, name, role, aliases, scope)
                VALUES (?1, ?2, ?3, ?4, ?5, (SELECT scope FROM scopes WHERE key = ?6))
                ON CONFLICT DO UPDATE SET rank = ?2, name = ?3, role = ?4, aliases = ?5, scope = excluded.scope";
            let (name, role) = (note(&place.name), place.role.as_deref().map(note));
            self.execute(add, params![place.key, rank, name, role, to_json(&place.aliases)?, place.scope])?;
        }
        Ok(())
    }

    /// Notes that the scope was found unchanged at `at`, unless another process has taken it further meanwhile.
    pub fn confirm(&self, scope: &Scope, at: i64) -> Outcome<()> {
        let confirm =
            "UPDATE scopes SET checked_at = ?, trouble = NULL WHERE scope = ? AND step = ? AND NOT is_listing";
        self.execute(confirm, [at, scope.number, scope.step]).map(drop)
    }

    /// Of one scope, or of the whole account.
    pub fn note_trouble(&self, scope: Option<i64>, trouble: Option<&str>) -> Outcome<()> {
        match scope {
            Some(scope) => self.execute("UPDATE scopes SET trouble = ? WHERE scope = ?", params![trouble, scope]),
            None => self.execute("UPDATE about SET trouble = ?1 WHERE trouble IS NOT ?1", [trouble]),
        }
        .map(drop)
    }

    /// Drops mail from before `oldest`. Going further back than before lists every scope anew.
    pub fn keep(&self, days: Option<u32>, oldest: Option<i64>) -> Outcome<()> {
        let before = self.progress()?.days;
        if before.is_some_and(|before| days.is_none_or(|days| days > before)) {
            self.execute("DELETE FROM cursors", [])?;
            self.execute("UPDATE scopes SET step = step + 1, state = NULL, checked_at = NULL, is_filled = 0", [])?;
        }
        self.execute("UPDATE about SET days = ?1 WHERE days IS NOT ?1", [days])?;
        let Some(oldest) = oldest else { return Ok(()) };
        self.remove_mails(&self.column("SELECT mail FROM mails WHERE mail < ?", [super::mails::first_number(oldest)])?)
    }
}
