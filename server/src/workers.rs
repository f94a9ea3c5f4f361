//! A bounded pool for slow work that must not hold up the tick, such as hashing a password, parsing a file or waking a
//! dog.

use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

/// The most slow jobs, such as password hashes, that run at once on any machine, since each may use tens of megabytes.
const MAX_JOBS: usize = 4;

/// The permits for running slow jobs on worker threads. There is one fewer than there are cores, so that the tick keeps
/// a core, but at least one and at most [`MAX_JOBS`].
static WORKERS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Semaphore::new((cores - 1).clamp(1, MAX_JOBS))
});

/// The right to run one slow job, such as a password hash, on a worker thread. Permits are granted in the order in
/// which they were requested.
pub(crate) struct WorkerPermit(SemaphorePermit<'static>);

impl WorkerPermit {
    pub async fn acquire() -> Self {
        Self(WORKERS.acquire().await.expect("the semaphore is never closed"))
    }

    /// Runs `work` on a blocking thread. The job keeps the permit until it ends, even if the caller is cancelled. Fails
    /// only if `work` panics.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
        let Self(permit) = self;
        let job = move || {
            let result = work();
            drop(permit);
            result
        };
        Ok(tokio::task::spawn_blocking(job).await?)
    }
}

/// Waits for a permit, and then runs `work` on a blocking thread.
pub(crate) async fn run_on_worker<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    WorkerPermit::acquire().await.run(work).await
}
