//! Slow work that must not hold up the tick, such as hashing a password, reading a file or waking a brain.

use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

/// A job may take tens of megabytes.
const MOST_AT_ONCE: usize = 4;

/// A permit for each job that may run at once. There is one fewer than there are cores, so as not to crowd out the tick.
static WORKERS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Semaphore::new((cores - 1).clamp(1, MOST_AT_ONCE))
});

/// The right to run one job. They are given out in the order asked for.
pub(crate) struct Turn(SemaphorePermit<'static>);

impl Turn {
    pub async fn wait() -> Self {
        Self(WORKERS.acquire().await.expect("the semaphore is never closed"))
    }

    /// The turn goes with the work, which runs on even if its asker has gone. It fails only if the work panics.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
        let Self(permit) = self;
        Ok(tokio::task::spawn_blocking(move || (work(), drop(permit)).0).await?)
    }
}

/// Runs the work on another thread, when its turn comes.
pub(crate) async fn off_the_tick<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    Turn::wait().await.run(work).await
}
