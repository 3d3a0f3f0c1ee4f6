//! Work that keeps a core busy, such as decoding or composing a mail, runs here and not on the async workers.

use tokio::sync::Semaphore;

use crate::error::Result;

/// How much input each lane may work on at once. Memory use is a multiple of it.
const LANE_BYTES: usize = 8 << 20;
/// Work queues only behind work of its own size, so that ordinary mail does not wait for a huge one.
const SMALL_BYTES: usize = 256 << 10;
const LARGE_BYTES: usize = 2 << 20;

/// Runs `work` on a thread of its own. `bytes` is the size of its input.
pub async fn run<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    static LANES: [Semaphore; 3] = [const { Semaphore::const_new(LANE_BYTES) }; 3];
    let lane = match bytes {
        ..SMALL_BYTES => &LANES[0],
        SMALL_BYTES..LARGE_BYTES => &LANES[1],
        _ => &LANES[2],
    };
    let share = lane.acquire_many(bytes.clamp(SMALL_BYTES, LANE_BYTES) as u32).await.ok();
    // The share goes with the work, which runs on even if its caller gives up.
    let task = tokio::task::spawn_blocking(move || {
        let _share = share;
        work()
    });
    Ok(task.await?)
}
