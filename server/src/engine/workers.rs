//! Slow work that must not hold up the tick, such as reading a file or waking a brain.

use std::sync::LazyLock;

use tokio::sync::Semaphore;

/// One core is left for the tick, however much work people ask for.
static WORKERS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Semaphore::new((cores - 1).max(1))
});

/// Runs it on another thread, when its turn comes. It fails only if the work panics.
pub(super) async fn off_the_tick<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    let turn = WORKERS.acquire().await?;
    let working = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    Ok(working.await?)
}
