//! The staging folder, where a backup is checked and migrated before it replaces a world's database.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::folder_lock::{FolderLock, try_lock};

/// Returns the folder in which a backup is checked and migrated before it replaces the world in the folder `data`.
pub(crate) fn folder(data: &Path) -> PathBuf {
    data.join("restoring")
}

/// A guard for exclusive use of the staging folder, where a restore prepares its backup. The folder is removed on drop.
/// The `archive` command takes the guard too, so that it cannot run during a restore.
pub(crate) struct StagingGuard {
    data: PathBuf,
    /// The staging folder's lock, until a store that is opened in that folder takes it over.
    pub lock: Option<FolderLock>,
}

impl StagingGuard {
    pub fn acquire(data: &Path) -> anyhow::Result<Self> {
        let lock = try_lock(&folder(data))?.context("another restore or archive is under way")?;
        Ok(Self { data: data.into(), lock: Some(lock) })
    }
}

impl Drop for StagingGuard {
    fn drop(&mut self) {
        self.lock = None;
        remove_if_abandoned(&self.data);
    }
}

/// Deletes the folder in which a restore prepares its backup, unless some process has it locked.
pub(super) fn remove_if_abandoned(data: &Path) {
    let staging = folder(data);
    if staging.exists() && try_lock(&staging).is_ok_and(|lock| lock.is_some()) {
        std::fs::remove_dir_all(staging).ok();
    }
}
