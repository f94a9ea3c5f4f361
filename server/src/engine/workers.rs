//! Slow work that must not hold up the tick, such as reading a file or waking a brain.

use std::sync::LazyLock;

use tokio::sync::Semaphore;

/// A permit for each job that may run at once. There is one fewer than there are cores, so as not to crowd out the tick.
static WORKERS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Semaphore::new((cores - 1).max(1))
});

/// Runs the work on another thread, when its turn comes. It fails only if the work panics.
pub(super) async fn off_the_tick<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    let turn = WORKERS.acquire().await?;
    let working = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    Ok(working.await?)
}
