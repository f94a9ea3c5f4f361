//! The `backups` folder, where the server keeps the copies that it makes by itself: before an upgrade, before a
//! restore, and as a rescue. Each is named `OCCASION-SECONDS.db`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use tempfile::TempPath;

use super::atomic_file::PARTIAL;
use super::files::entries;

/// The file name prefix of a rescued copy of the world: one that a stopping server made because it could not save in
/// its database.
pub(super) const RESCUED: &str = "rescued";
/// The file name prefix of the copy that is kept of a database when a restore or a rescued copy replaces it.
pub(super) const BEFORE_RESTORE: &str = "before-restore";

/// Returns the `backups` folder of the world in the folder `data`.
pub(crate) fn folder(data: &Path) -> PathBuf {
    data.join("backups")
}

/// Returns the database copies that the server has made by itself, before an upgrade or a restore or after a failed
/// save. The newest is first.
pub(super) fn automatic(data: &Path) -> Vec<PathBuf> {
    let is_upgrade =
        |occasion: &str| occasion.strip_prefix("before-version-").is_some_and(|it| it.parse::<u32>().is_ok());
    list(data, |occasion| matches!(occasion, BEFORE_RESTORE | RESCUED) || is_upgrade(occasion))
}

/// Returns the copies that a stopping server made when it could not save, and that have not yet replaced the world's
/// database. They are newer than that database. The newest is first.
pub(super) fn pending_rescues(data: &Path) -> Vec<PathBuf> {
    let mut rescued = list(data, |occasion| occasion == RESCUED);
    rescued.retain(|file| !adopted_marker(file).exists());
    rescued
}

/// Returns the path of the empty file which records that the emergency copy `rescued` has already replaced the world's
/// database. If that copy reappears, as from another disk, the marker stops it from rolling the world back.
pub(super) fn adopted_marker(rescued: &Path) -> PathBuf {
    rescued.with_extension("adopted")
}

/// Returns the files in `backups` that [`new_path`] named, and whose name prefix, such as `rescued`, passes
/// `is_wanted`. The newest is first. A host's own files are skipped.
fn list(data: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    /// The number at the end of a backup's name must be above this to count as a Unix time. That rules out dates in
    /// names that a host chose, such as 20270104.
    const FIRST_TIME: u64 = 1_000_000_000;
    let time_of = |file: &Path| {
        let (occasion, time) = file.file_name()?.to_str()?.strip_suffix(".db")?.rsplit_once('-')?;
        time.parse::<u64>().ok().filter(|time| *time > FIRST_TIME && is_wanted(occasion))
    };
    let mut files = Vec::from_iter(entries(&folder(data)).filter(|file| time_of(file).is_some()));
    files.sort_by_key(|file| std::cmp::Reverse(time_of(file)));
    files
}

/// Returns an unused path for a new copy of the database, `backups/OCCASION-SECONDS.db`, and creates that folder if
/// needed.
pub(super) fn new_path(data: &Path, occasion: &str) -> anyhow::Result<PathBuf> {
    let backups = folder(data);
    fs::create_dir_all(&backups).context("the folder for backups cannot be made")?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut names = (now..=u64::MAX).map(|time| backups.join(format!("{occasion}-{time}.db")));
    names.find(|name| !name.exists() && !adopted_marker(name).exists()).context("no name is free for a backup")
}

/// Returns a path in `backups` for a temporary copy of the database, which is deleted on drop. If the process is killed
/// first, the next start deletes the file.
pub(crate) fn temporary_path(data: &Path) -> std::io::Result<TempPath> {
    fs::create_dir_all(folder(data))?;
    TempPath::try_from_path(folder(data).join(format!("piped-{}{PARTIAL}", std::process::id())))
}

/// Deletes the unfinished database copies that an interrupted program has left in the `backups` folder.
pub(super) fn remove_partial_files(data: &Path) {
    for file in entries(&folder(data)) {
        if file.to_string_lossy().ends_with(PARTIAL) {
            fs::remove_file(file).ok();
        }
    }
}
