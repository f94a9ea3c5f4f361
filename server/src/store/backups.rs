//! The `backups` folder, where the server keeps the copies that it makes by itself: before an upgrade, before a
//! restore, and as a rescue. Each is named `OCCASION-SECONDS.db`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use tempfile::TempPath;

use super::atomic_file::PARTIAL;
use super::files::entries;

/// The occasion in the name of a copy that a stopping server made, because it could not save in its database.
pub(super) const RESCUED: &str = "rescued";
/// The occasion in the name of the copy that keeps a replaced database.
pub(super) const BEFORE_RESTORE: &str = "before-restore";

/// Returns the `backups` folder of the world in the folder `data`.
pub(crate) fn folder(data: &Path) -> PathBuf {
    data.join("backups")
}

/// Returns the copies that the server has made by itself, the newest first.
pub(super) fn automatic(data: &Path) -> Vec<PathBuf> {
    let is_upgrade =
        |occasion: &str| occasion.strip_prefix("before-version-").is_some_and(|it| it.parse::<u32>().is_ok());
    list(data, |occasion| matches!(occasion, BEFORE_RESTORE | RESCUED) || is_upgrade(occasion))
}

/// Returns the rescued copies that have not been adopted, the newest first. They are newer than the world's database.
pub(super) fn pending_rescues(data: &Path) -> Vec<PathBuf> {
    let mut rescued = list(data, |occasion| occasion == RESCUED);
    rescued.retain(|file| !adopted_marker(file).exists());
    rescued
}

/// Returns the path of the empty file which marks a rescued copy as adopted. If that copy reappears, as from another
/// disk, the marker stops it from rolling the world back.
pub(super) fn adopted_marker(rescued: &Path) -> PathBuf {
    rescued.with_extension("adopted")
}

/// Returns the files that [`new_path`] named for the wanted occasions, the newest first. A host's own files are skipped.
fn list(data: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    /// The lowest number that counts as a Unix time. It rules out a host's own dates, such as 20270104.
    const FIRST_TIME: u64 = 1_000_000_000;
    let time_of = |file: &Path| {
        let (occasion, time) = file.file_name()?.to_str()?.strip_suffix(".db")?.rsplit_once('-')?;
        time.parse::<u64>().ok().filter(|time| *time > FIRST_TIME && is_wanted(occasion))
    };
    let mut files = Vec::from_iter(entries(&folder(data)).filter(|file| time_of(file).is_some()));
    files.sort_by_key(|file| std::cmp::Reverse(time_of(file)));
    files
}

/// Returns an unused path for a new copy, and creates the `backups` folder if needed.
pub(super) fn new_path(data: &Path, occasion: &str) -> anyhow::Result<PathBuf> {
    let backups = folder(data);
    fs::create_dir_all(&backups).context("the folder for backups cannot be made")?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut names = (now..=u64::MAX).map(|time| backups.join(format!("{occasion}-{time}.db")));
    names.find(|name| !name.exists() && !adopted_marker(name).exists()).context("no name is free for a backup")
}

/// Returns a path for a temporary copy, which is deleted on drop. If a kill leaves it behind, the next start deletes it.
pub(crate) fn temporary_path(data: &Path) -> std::io::Result<TempPath> {
    fs::create_dir_all(folder(data))?;
    TempPath::try_from_path(folder(data).join(format!("piped-{}{PARTIAL}", std::process::id())))
}

/// Deletes the unfinished copies that an interrupted program has left.
pub(super) fn remove_partial_files(data: &Path) {
    for file in entries(&folder(data)) {
        if file.to_string_lossy().ends_with(PARTIAL) {
            fs::remove_file(file).ok();
        }
    }
}
