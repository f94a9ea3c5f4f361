//! Starting a world from its store, stopping it, and replacing it by a backup.

use std::path::PathBuf;
use std::sync::Arc;

use courtyard_world::{Garden, World};

use super::Engine;
use crate::accounts::{Account, Accounts};
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::store::{Store, Stored, failure, files};
use crate::{ServerError, Settings};

impl Engine {
    pub async fn start(
        garden: Garden,
        store: Store,
        accounts: Arc<Accounts>,
        settings: Arc<Settings>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, ServerError> {
        let world = wake(garden, &store, &settings).await?;
        if settings.lockstep {
            store.hurry();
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

    pub(super) async fn stop(mut self) -> Result<(), ServerError> {
        self.remove_everybody(&Denial::stopping());
        self.world.note_everything();
        self.save();
        if self.store.flush_patiently().await.is_ok() {
            self.world.committed(*self.store.committed().borrow());
            self.save();
        }
        self.store.close(Some(self.world.shutdown_checkpoint())).await
    }

    /// Returns where the world that was replaced is kept. The outer error leaves no world to run.
    pub(super) async fn restore(&mut self) -> Result<Result<PathBuf, ServerError>, ServerError> {
        let garden = self.world.garden().clone();
        if let Err(loss) = self.store.check_files() {
            return Ok(Err(loss));
        } else if let Err(unfit) = try_out(garden.clone(), &self.settings).await {
            return Ok(Err(unfit));
        }
        self.remove_everybody(&Denial::Passing("the host is restoring the world from a backup".into()));
        self.save();
        self.store.flush().await.ok();
        let kept = match self.store.replace_by(&files::ready_folder(&self.settings.data)).await? {
            Ok(kept) => kept,
            Err(unchanged) => return Ok(Err(unchanged)),
        };
        (self.sessions, self.loads, self.imports, self.verdicts) = Default::default();
        self.world = wake(garden, &self.store, &self.settings).await?;
        tracing::warn!(replaced = %kept.display(), "restored from a backup");
        Ok(Ok(kept))
    }
}

/// Whether the backup that is ready can run under this world's rules.
async fn try_out(garden: Garden, settings: &Settings) -> Result<(), ServerError> {
    let ready = files::ready_folder(&settings.data);
    // An interrupted `restore` takes its copy away, and opening would make an empty world in its place.
    files::check_holds_world(&ready).map_err(|error| failure(&ready, &error))?;
    let store = Store::open(&ready, Arc::new(Metrics::new())).await?;
    let stored = store.load_world(settings.seed).await;
    store.close(None).await?;
    let Stored { world, books, .. } = stored?;
    World::resume(garden, world, books).map(drop).map_err(|it| conflict(settings, it))
}

async fn wake(garden: Garden, store: &Store, settings: &Settings) -> Result<World, ServerError> {
    let mut world = load(garden, store, settings).await?;
    world.use_threads(std::thread::available_parallelism().map_or(1, usize::from));
    // In lockstep, every answer must be whole, and the same in every run.
    if !settings.lockstep {
        world.limit_bandwidth();
    }
    Ok(world)
}

async fn load(garden: Garden, store: &Store, settings: &Settings) -> Result<World, ServerError> {
    let Stored { world, books, shutdown_checkpoint, missed, busy } = store.load_world(settings.seed).await?;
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
