//! Notes how a change is undone before it is made, and undoes it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::Service;
use super::changing::{Progress, with_warnings};
use super::folders::in_folder;
use crate::accounts::Account;
use crate::error::{Error, Kind, Result};
use crate::os::now;
use crate::store::UndoRecord;

/// The provider's note for each mail that it could tell of. None is for one that will not change.
pub type WaysBack = HashMap<String, Option<String>>;

pub async fn ways_back(
    account: &Account,
    ids: &[String],
    action: &str,
    folder: Option<&str>,
    deadline: Instant,
) -> Result<WaysBack> {
    let ask = |folder: Option<String>| async move {
        account.provider()?.ways_back(ids, action, folder.as_deref(), deadline).await
    };
    let notes = in_folder(account, folder.map(Into::into), deadline, ask).await?;
    Ok(ids.iter().zip(notes).filter_map(|(id, note)| Some((id.clone(), note.ok()?))).collect())
}

impl Service {
    /// Adds `undoId` to the result, or else gives a warning.
    pub(super) async fn offer_undo(
        &self,
        account: &Account,
        ways_back: Result<WaysBack>,
        progress: &Progress,
        result: &mut Value,
    ) -> Option<String> {
        let record = async {
            let ways_back = ways_back?;
            let mut record = UndoRecord { mailbox: account.key.as_str().into(), ..UndoRecord::default() };
            for (id, new_id) in &progress.changed {
                match ways_back.get(id) {
                    Some(Some(note)) => {
                        record.changed.entry(note.clone()).or_default().push(new_id.as_ref().unwrap_or(id).clone())
                    }
                    Some(None) => {}
                    None => record.unnoted += 1,
                }
            }
            for (id, _) in &progress.uncertain {
                if let Some(Some(note)) = ways_back.get(id) {
                    record.uncertain.entry(note.clone()).or_default().push(id.clone());
                }
            }
            let unnoted = record.unnoted;
            Ok::<_, Error>((self.outbox.store().undo_records().add(record).await?, unnoted))
        };
        match record.await {
            Ok((id, unnoted)) => {
                result["undoId"] = json!(id);
                unnoted_warning(unnoted)
            }
            Err(error) => Some(format!("This change cannot be undone. {}", error.message)),
        }
    }

    pub(super) async fn undo(&self, account_name: Option<&str>, id: String) -> Result<Value> {
        let accounts = match account_name {
            Some(name) => vec![self.accounts.named(name)?],
            None => self.accounts.iter().cloned().collect(),
        };
        let (records, time_left) = (self.outbox.store().undo_records(), self.deadline.duration_since(Instant::now()));
        let mailboxes = accounts.iter().map(|account| account.key.as_str().into()).collect();
        let record = records.take(id.clone(), mailboxes, now() + time_left.as_millis() as i64).await?;
        let found =
            record.and_then(|record| Some((accounts.iter().find(|it| it.key.as_str() == record.mailbox)?, record)));
        let (account, record) = found.ok_or_else(|| {
            Error::new(Kind::NotFound, "This account has no such change to undo. One can be undone once, for a week.")
                .suggest("Check `account_name`, or change the mail back with `matching`.")
        })?;

        let (mut progress, deadline) = (Progress::default(), self.deadline_for_batches());
        for (note, ids) in &record.changed {
            progress.change(account, ids, "restore", Some(note), deadline).await;
        }
        // Putting back one that never changed does no harm, but must not be counted.
        let count = progress.changed.len();
        for (note, ids) in &record.uncertain {
            progress.change(account, ids, "restore", Some(note), deadline).await;
        }
        let (mut result, mut warnings) = progress.report(account, "Repeat this call to put back the rest.");
        result["count"] = json!(count);
        warnings.extend(unnoted_warning(record.unnoted));

        let left: HashSet<_> = progress.uncertain.iter().map(|(id, _)| id).chain(&progress.untried).collect();
        let rest = |mut groups: BTreeMap<String, Vec<String>>| {
            groups.values_mut().for_each(|ids| ids.retain(|id| left.contains(id)));
            groups
        };
        let rest =
            UndoRecord { changed: rest(record.changed), uncertain: rest(record.uncertain), taken_until: 0, ..record };
        if let Err(error) = records.leave(id, progress.is_cut_short().then_some(rest)).await {
            warnings.push(format!("It is not on record that this was undone. {}", error.message));
        }
        Ok(with_warnings(result, warnings))
    }
}

fn unnoted_warning(count: usize) -> Option<String> {
    (count > 0).then(|| format!("{count} of the mails cannot be put back: the server did not tell how they were."))
}
