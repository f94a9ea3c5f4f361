//! Copying a whole database, checking a copy for damage, and swapping one database for another.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use sqlx::{Connection, SqliteConnection};

use super::atomic_file::{AtomicFile, sync_folder_of};
use super::files::{DATABASE, LOCK, WAL_FILES, is_worlds_own, wal_path};
use super::open::{read_only, world_identity};
use super::{backups, open};

/// SQL for SQLite's full check of a database, which stops at the first fault.
const FULL_CHECK: &str = "PRAGMA integrity_check(1)";
/// SQL for SQLite's quick check of a database for corruption. Unlike the full check, it does not compare the indexes
/// with their tables.
const QUICK_CHECK: &str = "PRAGMA quick_check(1)";

/// Fails if a backup to `file` would replace anything but an earlier backup of the world in the folder `data`.
/// A typing mistake must not cost the host a rule file, or another world.
pub(crate) async fn check_replaceable(file: &Path, data: &Path) -> anyhow::Result<()> {
    ensure!(file.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")), "end a backup's name in .db");
    let Ok(file) = file.canonicalize() else { return Ok(()) };
    // `copy` refuses the first two cases, with messages of its own.
    if is_worlds_own(&file, data)? || !file.is_file() || file.metadata()?.len() == 0 {
        return Ok(());
    }
    let is_a_world = file.ends_with(DATABASE) && file.with_file_name(LOCK).exists();
    let mut is_backup = false;
    if !is_a_world && let Ok(mut database) = read_only(&file).await {
        is_backup = open::version(&mut database).await.is_ok_and(|version| version > 0);
        database.close().await.ok();
    }
    ensure!(is_backup, "{} is there already, and is no backup; choose another name", file.display());
    if let (Some(world), Some(backup)) = (world_identity(&data.join(DATABASE)).await, world_identity(&file).await) {
        ensure!(world == backup, "{} is a backup of another world; choose another name", file.display());
    }
    Ok(())
}

/// Writes a consistent copy of a database to `file`. An existing file is replaced only once the copy has been checked.
pub(crate) async fn copy(database: &mut SqliteConnection, data: &Path, file: &Path) -> anyhow::Result<()> {
    match open::version(database).await? {
        0 => bail!("it is not a Courtyard world's database"),
        version => {
            ensure!(version <= open::latest_version(), "it is from a newer version of Courtyard; update this one")
        }
    }
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let unwritable = || format!("cannot write {}", file.display());
    ensure!(file.parent().is_none_or(Path::exists), "{}: its folder does not exist", unwritable());
    ensure!(!is_worlds_own(&file, data)?, "{} is one of the world's own files", file.display());
    ensure!(!file.exists() || file.is_file(), "{} is not a file", file.display());
    ensure!(!wal_path(&file).exists(), "{} is a database that is in use", file.display());
    let pending = AtomicFile::create(&file).with_context(unwritable)?;
    let name = pending.path().to_str().context("the path is not Unicode text")?;
    sqlx::query("VACUUM INTO ?").bind(name).execute(database).await.context("it cannot be copied")?;

    if let Some(damage) = find_damage(pending.path(), FULL_CHECK).await? {
        bail!("it is damaged: {damage}");
    }
    pending.commit().with_context(unwritable)
}

/// Runs [`FULL_CHECK`] or [`QUICK_CHECK`] on a database. Returns SQLite's description of the first fault, if any.
async fn find_damage(file: &Path, check: &'static str) -> sqlx::Result<Option<String>> {
    let mut database = read_only(file).await?;
    let verdict = sqlx::query_scalar::<_, String>(check).fetch_one(&mut database).await;
    let closed = database.close().await;
    let verdict = verdict?;
    if verdict != "ok" {
        return Ok(Some(verdict));
    }
    closed?;
    Ok(None)
}

/// Whether a database is known to be corrupt. One that merely cannot be read just now is not.
pub(super) async fn is_damaged(file: &Path) -> bool {
    /// SQLite's primary result codes `SQLITE_CORRUPT` and `SQLITE_NOTADB`.
    const DAMAGE_CODES: [i32; 2] = [11, 26];
    match find_damage(file, QUICK_CHECK).await {
        Ok(damage) => damage.is_some(),
        Err(error) => {
            let code = error.as_database_error().and_then(|it| it.code()?.parse::<i32>().ok());
            code.is_some_and(|code| DAMAGE_CODES.contains(&(code & 0xff)))
        }
    }
}

/// Replaces the database in `folder` by moving the file `other` over it. Neither may be open. The replaced database is
/// first copied byte for byte into `backups`, even if it is damaged. Returns the path of that copy.
pub(super) fn swap(folder: &Path, other: &Path) -> anyhow::Result<PathBuf> {
    let present = folder.join(DATABASE);
    let kept = backups::new_path(folder, backups::BEFORE_RESTORE)?;
    for (from, to) in [(present.clone(), kept.clone()), (wal_path(&present), wal_path(&kept))] {
        if from.exists() {
            let copied = AtomicFile::create(&to).and_then(|mut pending| {
                std::io::copy(&mut File::open(&from)?, &mut pending.file)?;
                pending.commit()
            });
            copied.context("the present database cannot be kept, so it is left as it is")?;
        }
    }
    remove_wal(folder)?;
    fs::rename(other, &present).context("the backup cannot be put in its place")?;
    sync_folder_of(&present).ok();
    Ok(kept)
}

/// Deletes a folder's write-ahead log and its index, so that SQLite cannot apply them to another database.
pub(crate) fn remove_wal(folder: &Path) -> anyhow::Result<()> {
    for name in WAL_FILES {
        let file = folder.join(name);
        if file.exists() {
            fs::remove_file(file).context("the old database's log cannot be removed")?;
        }
    }
    Ok(())
}
