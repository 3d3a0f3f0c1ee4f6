//! One account's matches, from its mirror where that can give them.

use std::sync::Arc;

use tokio::time::Instant;

use super::criteria::{criteria, needs_mirror, with_mirror_advice};
use super::matches::{self, Match, Matches};
use super::sources::answer;
use super::summary::Summary;
use crate::abi::{Position, Query};
use crate::accounts::Account;
use crate::decode::WholeAddress;
use crate::error::Result;
use crate::mirror::{Answer, Ask, Mirror, Need, View, passage, unsearched_files};
use crate::store::mirror::{Copies, Filter, MAX_TOTAL, Outcome, Window};

/// A page of one account's mail.
#[derive(Clone, Default)]
pub struct Request {
    pub folder: Option<String>,
    pub filter: Filter,
    pub limit: u32,
    pub after: Option<Position>,
    pub kind: Purpose,
    pub is_fresh: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    List,
    Search,
    Ranking,
}

impl Request {
    pub async fn find(
        mut self,
        account: Arc<Account>,
        mirror: Option<Mirror>,
        deadline: Instant,
    ) -> Result<Answer<Matches>> {
        if mirror.is_some() {
            self.learn_own_addresses(&account, deadline).await?;
        }
        let (request, owner) = (self.clone(), account.clone());
        let read = move |copies: &Copies, view: &View| request.in_mirror(&owner, copies, view).map(Some);
        let mut found = answer(mirror, self.ask(deadline), read, |deadline| self.on_server(&account, deadline)).await?;
        if let Some(horizon) = found.value.horizon.take() {
            self.add_older(&account, &mut found.value, horizon, deadline).await;
        }
        Ok(found)
    }

    /// Only `awaiting` needs them.
    pub async fn learn_own_addresses(&mut self, account: &Account, deadline: Instant) -> Result<()> {
        if let Some((_, own)) = self.filter.awaiting.as_mut() {
            *own = account.own_addresses(deadline).await?.all().map(WholeAddress::new).collect();
        }
        Ok(())
    }

    pub fn ask(&self, deadline: Instant) -> Ask {
        let need = self.folder.clone().map_or(Need::Everything, Need::Folder);
        // A server searches words slowly and less well, and some filters not at all.
        let bears_gaps = !self.terms().is_empty() || self.kind == Purpose::Ranking || criteria(&self.filter).is_err();
        Ask { need, is_fresh: self.is_fresh, bears_gaps, deadline }
    }

    pub fn query(&self) -> Result<(Query, matches::People)> {
        if self.kind == Purpose::Ranking {
            return Err(needs_mirror("sort: relevance"));
        }
        let (criteria, people) = criteria(&self.filter)?;
        let Self { folder, limit, after, .. } = self.clone();
        Ok((Query { folder, criteria, limit, after, extras: Vec::new() }, people))
    }

    async fn on_server(&self, account: &Arc<Account>, deadline: Instant) -> Result<Matches> {
        let search = async {
            let (query, people) = self.query()?;
            matches::find(account, query, &people, deadline).await
        };
        search.await.map_err(|error| with_mirror_advice(account, error))
    }

    fn in_mirror(&self, account: &Account, copies: &Copies, view: &View) -> Outcome<Matches> {
        let filter = Filter { since: self.filter.since.max(view.horizon), ..self.filter.clone() };
        let (is_search, terms) = (self.kind != Purpose::List, self.terms());
        let window = Window {
            folder: view.folder,
            after: self.after.clone(),
            limit: self.limit as usize,
            is_counted: is_search,
        };
        let hits = if self.kind == Purpose::Ranking {
            copies.most_relevant(&filter, &window)
        } else {
            copies.newest(&filter, &window)
        }?;
        let (mut found, words) = (Vec::new(), [&filter.all_of[..], &filter.any_of].concat());
        for hit in &hits.hits {
            let row = copies.row(hit)?;
            let shown = match passage(&words, &row.gist, copies, hit)? {
                None => passage(self.filter.filename.as_slice(), &row.gist, copies, hit)?,
                shown => shown,
            };
            // Mail with several labels is shown under the one that was asked for.
            let folder = view.folder_name.as_ref().unwrap_or(&row.folder);
            let summary = Summary::new(account, (&hit.id, hit.arrival), folder, &row.marks, row.gist);
            let mut mail = Match { score: hit.score, ..Match::new(account, hit.arrival, summary) };
            let (text, file) =
                shown.map_or_else(|| (mail.summary.snippet.clone(), None), |shown| (shown.text, shown.file));
            (mail.summary.passage, mail.summary.matched_in) = (is_search.then_some(text), file);
            found.push(mail);
        }
        let horizon = view.horizon.filter(|horizon| self.filter.since.is_none_or(|since| since < *horizon));
        let left_out = if view.folder.is_none() { copies.progress()?.warning } else { None };
        let unsearched = if words.is_empty() { None } else { unsearched_files(copies, hits.total > 0)? };
        Ok(Matches {
            end: found
                .last()
                .filter(|_| hits.more)
                .map(|last| Position { arrival: last.arrival, id: Some(last.id.clone()) }),
            total: is_search.then_some((hits.total.min(MAX_TOTAL), hits.total > MAX_TOTAL || horizon.is_some())),
            near_words: if is_search && hits.total == 0 { copies.near_words(&terms)? } else { Vec::new() },
            horizon: horizon.filter(|_| !hits.more && !view.is_last_resort),
            warnings: hits.warnings.into_iter().chain(left_out).chain(unsearched).collect(),
            is_cut_short: false,
            found,
        })
    }

    /// Fills up a page with what is older than the mirror goes back.
    async fn add_older(mut self, account: &Arc<Account>, matches: &mut Matches, horizon: i64, deadline: Instant) {
        self.filter.before = Some(self.filter.before.map_or(horizon, |before| before.min(horizon)));
        self.limit = self.limit.saturating_sub(matches.found.len() as u32).max(1);
        match self.on_server(account, deadline).await {
            Ok(older) => {
                let is_whole = self.after.is_none() && older.end.is_none() && older.warnings.is_empty();
                matches.total = matches.total.map(|(total, _)| (total + older.found.len(), !is_whole));
                matches.found.extend(older.found);
                matches.warnings.extend(older.warnings);
                (matches.end, matches.is_cut_short) = (older.end, older.is_cut_short);
            }
            Err(error) => {
                matches.warnings.push(format!("Mail older than MIRROR_DAYS was not searched. {}", error.message))
            }
        }
    }

    fn terms(&self) -> Vec<String> {
        self.filter.all_of.iter().chain(&self.filter.any_of).chain(&self.filter.filename).cloned().collect()
    }
}
