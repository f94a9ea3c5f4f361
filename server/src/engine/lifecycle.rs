//! The world's life cycle: loading it from the store, stopping it with a shutdown checkpoint, and restoring a backup.

use std::sync::Arc;

use courtyard_world::{Garden, World};

use super::Engine;
use crate::accounts::{Account, Accounts};
use crate::denial::{Denial, Refusal};
use crate::metrics::Metrics;
use crate::store::decisions::Swapped;
use crate::store::{Store, StoredWorld, failure, files, staging};
use crate::{ServerError, Settings};

impl Engine {
    pub async fn start(
        garden: Garden,
        store: Store,
        accounts: Arc<Accounts>,
        settings: Arc<Settings>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, ServerError> {
        let world = start_world(garden, &store, &settings).await?;
        if settings.lockstep {
            store.skip_fsync();
        }
        Ok(Self {
            world,
            store,
            accounts,
            settings,
            metrics,
            is_unflushed: false,
            warned_at: None,
            clients: Default::default(),
            sessions: Default::default(),
            arriving: Default::default(),
            loads: Default::default(),
            imports: Default::default(),
            verdicts: Default::default(),
        })
    }

    /// Disconnects everybody, saves the whole world, and closes the store with a shutdown checkpoint: the transient
    /// state, such as agents' plans, from which the next start resumes exactly.
    pub(super) async fn stop(mut self) -> Result<(), ServerError> {
        self.remove_everybody(&Refusal::Stopping.into());
        self.world.collect_everything();
        self.save();
        if self.store.flush_with_retries().await.is_ok() {
            self.world.committed(*self.store.committed().borrow());
            self.save();
        }
        self.store.close(Some(self.world.shutdown_checkpoint())).await
    }

    /// Replaces the running world by the backup that waits in the staging folder.
    ///
    /// After an inner error, the old world runs on. After an outer error, there is no world to run.
    pub(super) async fn restore(&mut self) -> Result<Result<Swapped, ServerError>, ServerError> {
        let garden = self.world.garden().clone();
        if let Err(loss) = self.store.check_files() {
            return Ok(Err(loss));
        } else if let Err(unfit) = check_staged_backup(garden.clone(), &self.settings).await {
            return Ok(Err(unfit));
        }
        self.remove_everybody(&Refusal::Restoring.into());
        self.save();
        self.store.flush().await.ok();
        let swapped = match self.store.replace_by(&staging::folder(&self.settings.data)).await? {
            Ok(swapped) => swapped,
            Err(unchanged) => return Ok(Err(unchanged)),
        };
        self.sessions = Default::default();
        self.loads = Default::default();
        self.imports = Default::default();
        self.verdicts = Default::default();
        self.world = start_world(garden, &self.store, &self.settings).await?;
        tracing::warn!(replaced = %swapped.kept.display(), "restored from a backup");
        Ok(Ok(swapped))
    }
}

/// Fails if the backup that waits in the staging folder cannot run under this world's rule files.
async fn check_staged_backup(garden: Garden, settings: &Settings) -> Result<(), ServerError> {
    let staged = staging::folder(&settings.data);
    // An interrupted `restore` deletes its staged copy, and opening the store would then create an empty world.
    files::check_holds_world(&staged).map_err(|error| failure(&staged, &error))?;
    let store = Store::open(&staged, Arc::new(Metrics::new())).await?;
    let stored = store.load_world(settings.seed).await;
    store.close(None).await?;
    let StoredWorld { world, books, .. } = stored?;
    World::resume(garden, world, books).map(drop).map_err(|it| conflict(settings, it))
}

/// Loads the world from the store, and configures it for this machine and these settings.
async fn start_world(garden: Garden, store: &Store, settings: &Settings) -> Result<World, ServerError> {
    let mut world = load(garden, store, settings).await?;
    world.use_threads(std::thread::available_parallelism().map_or(1, usize::from));
    // In lockstep, clients must be told everything, so that every run gives the same answers.
    if !settings.lockstep {
        world.limit_bandwidth();
    }
    Ok(world)
}

/// Loads the world from the store. It resumes exactly if the transient state saved at the last clean shutdown still
/// fits. Otherwise it resumes from the stored rows alone, and the agents that have open orders are restarted.
async fn load(garden: Garden, store: &Store, settings: &Settings) -> Result<World, ServerError> {
    let StoredWorld { world, books, shutdown_checkpoint, missed, busy } = store.load_world(settings.seed).await?;
    if let Some(mut world) =
        shutdown_checkpoint.and_then(|it| World::resume_exactly(garden.clone(), world, books.clone(), &it))
    {
        world.restore_missed(missed);
        return Ok(world);
    }
    let mut world = World::resume(garden, world, books).map_err(|it| conflict(settings, it))?;
    world.restore_missed(missed);
    for account in busy.into_iter().map(Account::from) {
        let saved = store.load_person(&account).await.map_err(Denial::into_reason);
        let resumed =
            saved.and_then(|(_, it)| world.resume_orders(account.id, &account.name, it).map_err(|it| it.to_string()));
        if let Err(cause) = resumed {
            tracing::error!(name = account.name, cause, "an agent's orders cannot go on, and are left as they are");
        }
    }
    Ok(world)
}

fn conflict(settings: &Settings, conflicts: impl ToString) -> ServerError {
    ServerError::Conflict { folder: settings.data.clone(), conflicts: conflicts.to_string() }
}
