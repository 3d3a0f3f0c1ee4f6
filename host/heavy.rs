//! Work that keeps a core busy, such as decoding or composing a mail, runs here and not on the async workers.

use tokio::sync::Semaphore;

use crate::error::Result;

/// How much input may be worked on at once. Memory use is a multiple of it.
const BUDGET_BYTES: usize = 8 << 20;
/// Work on less than this never queues, so that ordinary mail does not wait behind a huge one.
const SMALL_BYTES: usize = 256 << 10;

/// Runs `work` on a thread of its own. `bytes` is the size of its input.
pub async fn run<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    static BUDGET: Semaphore = Semaphore::const_new(BUDGET_BYTES);
    let share = if bytes < SMALL_BYTES { None } else { BUDGET.acquire_many(bytes.min(BUDGET_BYTES) as u32).await.ok() };
    // The share goes with the work, which runs on even if its caller gives up.
    let task = tokio::task::spawn_blocking(move || {
        let _share = share;
        work()
    });
    Ok(task.await?)
}
