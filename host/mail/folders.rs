//! Takes a folder's name as results show it, which is without invisible characters.

use tokio::time::Instant;

use crate::abi::note;
use crate::accounts::Account;
use crate::error::{Kind, Result};

/// Runs `work` on the folder. If there is none of that name, then on the one that is shown under it.
pub async fn in_folder<T, F: Future<Output = Result<T>>>(
    account: &Account,
    folder: Option<String>,
    deadline: Instant,
    work: impl Fn(Option<String>) -> F,
) -> Result<T> {
    let (error, shown) = match (work(folder.clone()).await, folder) {
        (Err(error), Some(shown)) if error.kind == Kind::NotFound => (error, shown.to_lowercase()),
        (outcome, _) => return outcome,
    };
    let Ok(mut folders) = account.provider()?.folders(deadline).await else { return Err(error) };
    folders.retain(|folder| note(&folder.name).to_lowercase() == shown);
    match &folders[..] {
        [only] if only.name.to_lowercase() != shown => work(Some(only.name.clone())).await,
        _ => Err(error),
    }
}
