//! Counts the mail that a filter asks for, in groups.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::marks::UNREAD;
use super::{Copies, Filter, Outcome};

#[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Sender,
    Domain,
    List,
    Folder,
    Month,
}

#[derive(Clone, Copy)]
pub struct Tally {
    pub count: usize,
    pub unread: usize,
    pub newest: i64,
}

#[derive(Default)]
pub struct Counts {
    /// A mail is in every group whose key would find it, which may be none or several.
    pub groups: HashMap<String, Tally>,
    pub total: usize,
    pub warnings: Vec<String>,
}

impl Counts {
    pub fn add(&mut self, key: &str, more: Tally) {
        match self.groups.get_mut(key) {
            Some(Tally { count, unread, newest }) => {
                (*count, *unread, *newest) = (*count + more.count, *unread + more.unread, more.newest.max(*newest));
            }
            None => drop(self.groups.insert(key.into(), more)),
        }
    }
}

impl Copies<'_> {
    pub fn count(&self, filter: &Filter, folder: Option<i64>, grouping: Grouping) -> Outcome<Counts> {
        let only = folder.map(|folder| format!("AND folder = {folder}")).unwrap_or_default();
        let keys = match grouping {
            Grouping::Sender | Grouping::Domain => "h.from_addresses".into(),
            Grouping::List => "h.list".into(),
            Grouping::Month => "''".into(),
            Grouping::Folder => format!(
                "ifnull((SELECT group_concat(name, char(10)) FROM filed JOIN folders USING (folder)
                         WHERE filed.mail = m.mail {only}), '')"
            ),
        };
        let (plan, zone, mut counts) = (self.plan(filter)?, TimeZone::system(), Counts::default());
        let columns = format!("m.arrival, m.marks & {UNREAD} != 0, {keys}");
        self.walk_rows(&plan, filter, (folder, None), &columns, |row| {
            let (newest, is_unread, mut lines): (i64, bool, String) = row.try_into()?;
            if let Grouping::Month = grouping {
                let day = zone.to_datetime(Timestamp::from_millisecond(newest).unwrap_or(Timestamp::UNIX_EPOCH));
                lines = format!("{:04}-{:02}", day.year(), day.month());
            }
            let keys = lines.lines().filter_map(|line| match grouping {
                Grouping::Domain => line.rfind('@').map(|at| &line[at..]),
                _ => Some(line),
            });
            let mut keys: Vec<_> = keys.filter(|key| !["", "@"].contains(key)).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.into_iter().for_each(|key| counts.add(key, Tally { count: 1, unread: is_unread.into(), newest }));
            counts.total += 1;
            Ok(true)
        })?;
        Ok(Counts { warnings: plan.warnings, ..counts })
    }
}
