//! Finds the mail that a filter asks for, newest first.

use std::cmp::Ordering;

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::mails::{first_number, last_number};
use super::marks::{ATTACHMENTS, BULK, DRAFT, FLAGGED, UNREAD, UNSEARCHED, UNTHREADED};
use super::{Awaiting, Copies, Filter, Outcome, Person};
use crate::abi::Position;
use crate::decode::WholeAddress;
use crate::text::fold;

/// Matches are counted this far.
pub const MAX_TOTAL: usize = 1000;

/// Which of the matches to give.
#[derive(Clone)]
pub struct Window {
    /// None is every folder that a search covers.
    pub folder: Option<i64>,
    pub after: Option<Position>,
    pub limit: usize,
    pub is_counted: bool,
}

pub struct Hit {
    pub(super) mail: i64,
    pub id: String,
    pub arrival: i64,
    /// The higher, the more relevant.
    pub score: u32,
}

#[derive(Default)]
pub struct Hits {
    pub hits: Vec<Hit>,
    pub more: bool,
    /// One more than [`MAX_TOTAL`] at most.
    pub total: usize,
    pub warnings: Vec<String>,
}

/// A query over `mails m` and `heads h`, as it is put together.
#[derive(Default)]
pub(super) struct Plan {
    /// For the index: what must match, and what must not.
    wanted: Vec<String>,
    unwanted: Vec<String>,
    conditions: Vec<String>,
    values: Vec<Value>,
    pub(super) warnings: Vec<String>,
}

impl Copies<'_> {
    pub fn newest(&self, filter: &Filter, window: &Window) -> Outcome<Hits> {
        let (plan, order) = (self.plan(filter)?, self.order()?);
        let follows = |hit: &Hit| match &window.after {
            None => true,
            Some(Position { arrival, id: None }) => hit.arrival < *arrival,
            Some(Position { arrival, id: Some(id) }) => {
                hit.arrival.cmp(arrival).then_with(|| order(&hit.id, id)).is_lt()
            }
        };
        let (mut hits, mut total) = (Vec::<Hit>::new(), 0);
        let counts_now = window.is_counted && window.after.is_none();
        self.walk(&plan, filter, window.folder, window.after.as_ref().map(|after| after.arrival), |hit| {
            total += 1;
            // Numbers give the order only to the second, so the last second is taken whole.
            let is_full =
                hits.len() > window.limit && hits.last().is_some_and(|last| first_number(last.arrival) > hit.mail);
            hits.extend(Some(hit).filter(|hit| !is_full && follows(hit)));
            !is_full || (counts_now && total <= MAX_TOTAL)
        })?;
        if window.is_counted && !counts_now {
            total = 0;
            self.walk(&plan, filter, window.folder, None, |_| {
                total += 1;
                total <= MAX_TOTAL
            })?;
        }
        hits.sort_by(|a, b| b.arrival.cmp(&a.arrival).then_with(|| order(&b.id, &a.id)));
        let more = hits.len() > window.limit;
        hits.truncate(window.limit);
        Ok(Hits { hits, more, total: total.min(MAX_TOTAL + 1), warnings: plan.warnings })
    }

    /// How the provider compares the ids of one moment.
    pub fn order(&self) -> Outcome<fn(&str, &str) -> Ordering> {
        fn numbers(id: &str) -> impl Iterator<Item = (usize, &str)> {
            id.split('-').map(|digits| (digits.len(), digits))
        }
        let is_numeric = self.value("SELECT numeric_ids FROM about", [])?;
        Ok(if is_numeric { |a, b| numbers(a).cmp(numbers(b)) } else { str::cmp })
    }

    /// Gives the matches that arrived in the second of `until` or before, for as long as `take` wants more.
    pub(super) fn walk(
        &self,
        plan: &Plan,
        filter: &Filter,
        folder: Option<i64>,
        until: Option<i64>,
        mut take: impl FnMut(Hit) -> bool,
    ) -> Outcome<()> {
        self.walk_rows(plan, filter, (folder, until), "m.mail, m.id, m.arrival", |row| {
            Ok(take(Hit { mail: row.get(0)?, id: row.get(1)?, arrival: row.get(2)?, score: 0 }))
        })
    }

    /// The same, with any `columns` of `mails m` and `heads h`.
    pub(super) fn walk_rows(
        &self,
        plan: &Plan,
        filter: &Filter,
        (folder, until): (Option<i64>, Option<i64>),
        columns: &str,
        mut take: impl FnMut(&rusqlite::Row) -> Outcome<bool>,
    ) -> Outcome<()> {
        let (mut conditions, mut values) = (plan.conditions.clone(), plan.values.clone());
        let mut require = |condition: &str, value: Value| {
            conditions.push(condition.into());
            values.push(value);
        };
        let unwanted = (!plan.unwanted.is_empty()).then(|| plan.unwanted.join(" OR "));
        let (tables, number) = if !plan.wanted.is_empty() {
            let but = unwanted.map(|unwanted| format!(" NOT ({unwanted})")).unwrap_or_default();
            require("search MATCH ?", format!("({}){but}", plan.wanted.join(" AND ")).into());
            folder.inspect(|folder| {
                require("EXISTS (SELECT 1 FROM filed WHERE mail = m.mail AND folder = ?)", (*folder).into())
            });
            ("search CROSS JOIN mails m ON m.mail = search.rowid", "search.rowid")
        } else {
            unwanted.into_iter().for_each(|words| require("m.mail NOT IN (SELECT rowid FROM search(?))", words.into()));
            folder.inspect(|folder| {
                require(
                    if filter.is_unread { "f.is_unread AND f.folder = ?" } else { "f.folder = ?" },
                    (*folder).into(),
                )
            });
            if folder.is_some() {
                ("filed f CROSS JOIN mails m ON m.mail = f.mail", "f.mail")
            } else {
                ("mails m", "m.mail")
            }
        };
        let latest = until.into_iter().chain(filter.before).min();
        require(&format!("{number} <= ?"), latest.map_or(i64::MAX, last_number).into());
        require(&format!("{number} >= ?"), filter.since.map_or(i64::MIN, first_number).into());
        conditions.extend(folder.is_none().then(|| format!("m.marks & {UNSEARCHED} = 0")));
        // A left join that nothing uses is left out by SQLite.
        let query = format!(
            "SELECT {columns} FROM {tables} LEFT JOIN heads h ON h.mail = m.mail
             WHERE {} ORDER BY {number} DESC",
            conditions.join(" AND ")
        );
        let mut statement = self.0.prepare_cached(&query)?;
        let mut rows = statement.query(params_from_iter(values))?;
        while let Some(row) = rows.next()?
            && take(row)?
        {}
        Ok(())
    }

    pub(super) fn plan(&self, filter: &Filter) -> Outcome<Plan> {
        let mut plan = Plan::default();
        let mut expressions = |terms: &[String]| -> Outcome<Vec<String>> {
            terms.iter().filter_map(|term| self.expression(term, &mut plan.warnings).transpose()).collect()
        };
        let (all, any, none) =
            (expressions(&filter.all_of)?, expressions(&filter.any_of)?, expressions(&filter.none_of)?);
        if (all.is_empty() && !filter.all_of.is_empty()) || (any.is_empty() && !filter.any_of.is_empty()) {
            plan.require("0", []);
        }
        plan.wanted = all.into_iter().chain((!any.is_empty()).then(|| format!("({})", any.join(" OR ")))).collect();
        plan.unwanted = none;
        for (column, part) in [("subject", &filter.subject), ("files", &filter.filename)] {
            part.iter().try_for_each(|part| self.require_part(&mut plan, column, part))?;
        }
        for (column, addresses, person) in
            [("sender", "from_addresses", &filter.from), ("recipients", "to_addresses", &filter.to)]
        {
            match person {
                Some(Person::Part(part)) => self.require_part(&mut plan, column, part)?,
                Some(Person::Addresses(wanted)) => {
                    for address in wanted {
                        for term in address.search_terms() {
                            plan.wanted.extend(self.narrowing(column, &term)?);
                        }
                        plan.require(&format!("instr(h.{addresses}, ?)"), [listed(address)]);
                    }
                }
                None => {}
            }
        }
        match &filter.not_from {
            Some(Person::Part(part)) => plan.require("NOT instr(h.sender, ?)", [fold(part).into()]),
            Some(Person::Addresses(all)) => {
                all.iter().for_each(|one| plan.require("NOT instr(h.from_addresses, ?)", [listed(one)]))
            }
            None => {}
        }
        filter
            .domain
            .iter()
            .for_each(|domain| plan.require("instr(h.from_addresses, ?)", [format!("{domain}\n").into()]));
        filter.list.iter().for_each(|list| plan.require("h.list = ?", [list.clone().into()]));
        filter.since.inspect(|since| plan.require("m.arrival >= ?", [(*since).into()]));
        filter.before.inspect(|before| plan.require("m.arrival < ?", [(*before).into()]));
        let (unread, flagged) = (filter.is_unread.then_some(true), filter.is_flagged.then_some(true));
        for (bit, wanted) in
            [(UNREAD, unread), (FLAGGED, flagged), (ATTACHMENTS, filter.has_attachment), (BULK, filter.bulk)]
        {
            wanted.inspect(|is_set| plan.require(&format!("m.marks & {bit} = ?"), [(bit * i64::from(*is_set)).into()]));
        }
        filter.awaiting.iter().for_each(|(whom, own)| plan.require_awaiting(*whom, own));
        Ok(plan)
    }

    fn require_part(&self, plan: &mut Plan, column: &str, part: &str) -> Outcome<()> {
        plan.wanted.extend(self.narrowing(column, part)?);
        plan.require(&format!("instr(h.{column}, ?)"), [fold(part).into()]);
        Ok(())
    }
}

impl Plan {
    fn require<const N: usize>(&mut self, condition: &str, values: [Value; N]) {
        self.conditions.push(condition.into());
        self.values.extend(values);
    }

    /// The last mail of its thread, which is a person's to me, or mine to someone else.
    fn require_awaiting(&mut self, whom: Awaiting, own: &[WholeAddress]) {
        let own = Value::from(serde_json::Value::from_iter(own.iter().map(WholeAddress::spelling)).to_string());
        let any_own = |test: &str| format!("EXISTS (SELECT 1 FROM json_each(?) WHERE {test})");
        let is_mine = format!(
            "({} OR EXISTS (SELECT 1 FROM filed JOIN folders USING (folder) WHERE mail = m.mail AND role = 'sent'))",
            any_own("instr(h.from_addresses, char(10) || value || char(10))")
        );
        if whom == Awaiting::Me {
            let is_to_me = "instr(h.to_addresses, char(10) || value || char(10))
                            OR h.to_addresses GLOB '*' || char(10) || replace(value, '@', '+*@') || char(10) || '*'";
            self.require(
                &format!("m.marks & {BULK} = 0 AND NOT {is_mine} AND {}", any_own(is_to_me)),
                [own.clone(), own],
            );
        } else {
            let is_to_myself = any_own("h.to_addresses = char(10) || value || char(10)");
            self.require(&format!("m.marks & {BULK} = 0 AND {is_mine} AND NOT {is_to_myself}"), [own.clone(), own]);
        }
        let is_last = format!(
            "m.marks & {DRAFT} = 0 AND NOT EXISTS (SELECT 1 FROM mails later
             WHERE later.thread = m.thread AND later.mail > m.mail AND later.marks & {} = 0
             AND (SELECT links FROM heads WHERE mail = later.mail) != h.links)",
            DRAFT | UNTHREADED
        );
        self.require(&is_last, []);
    }
}

fn listed(address: &WholeAddress) -> Value {
    format!("\n{}\n", address.spelling()).into()
}
