//! Orders matches by where the words stand in them.
//!
//! BM25 would not do: its scores cannot be compared between accounts, and it would put a rare longer word
//! above the very word that was asked for.

use std::cmp::Reverse;

use rusqlite::params;

use super::search::MAX_TOTAL;
use super::terms::phrase;
use super::{Copies, Filter, Hits, Outcome, Window};
use crate::text::sought_words;

/// How many of the newest matches are weighed.
const MAX_RANKED: usize = 2000;
/// What a term adds by standing in each column. Quoted history and recipients add nothing.
const WEIGHTS: [(&str, u32); 4] = [("subject", 8), ("sender", 6), ("{body files}", 3), ("attached", 1)];
const WHOLE_WORD_WEIGHT: u32 = 2;

impl Copies<'_> {
    /// Among equals, the newest comes first. `window.after` leaves out what has arrived since the first page.
    pub fn most_relevant(&self, filter: &Filter, window: &Window) -> Outcome<Hits> {
        let (mut plan, mut hits) = (self.plan(filter)?, Vec::new());
        self.walk(&plan, filter, window.folder, window.after.as_ref().map(|after| after.arrival), |hit| {
            hits.push(hit);
            hits.len() <= MAX_RANKED
        })?;
        let cut =
            format!("Only the newest {MAX_RANKED} matches were ranked. Add a word or `before` to reach older ones.");
        plan.warnings.extend((hits.len() > MAX_RANKED).then_some(cut));
        hits.truncate(MAX_RANKED);
        let range = hits.last().zip(hits.first()).map_or((0, 0), |(oldest, newest)| (oldest.mail, newest.mail));
        for term in filter.all_of.iter().chain(&filter.any_of) {
            let Some(expression) = self.expression(term, &mut Vec::new())? else { continue };
            let places = WEIGHTS.map(|(column, weight)| (format!("{column} : {expression}"), weight));
            for (expression, weight) in places.into_iter().chain([(phrase(&sought_words(term)), WHOLE_WORD_WEIGHT)]) {
                let query = "SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC";
                for mail in self.column::<i64>(query, params![expression, range.0, range.1])? {
                    if let Ok(index) = hits.binary_search_by_key(&Reverse(mail), |hit| Reverse(hit.mail)) {
                        hits[index].score += weight;
                    }
                }
            }
        }
        hits.sort_by_key(|hit| Reverse((hit.score, hit.arrival)));
        let (total, more) = (hits.len().min(MAX_TOTAL + 1), hits.len() > window.limit);
        hits.truncate(window.limit);
        Ok(Hits { hits, more, total, warnings: plan.warnings })
    }
}
