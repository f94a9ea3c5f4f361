//! The names of the files in a world's folder, and who owns them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use courtyard_protocol::private;
use tempfile::TempPath;

use super::{backups, staging};

pub(crate) const DATABASE: &str = "world.db";
pub(crate) const CONTROL: &str = "control.json";
pub(crate) const CERTIFICATE: &str = "certificate.pem";
pub(super) const LOCK: &str = "world.lock";
/// The files that SQLite keeps beside the database: the write-ahead log (WAL) and its index.
pub(super) const WAL_FILES: [&str; 2] = ["world.db-wal", "world.db-shm"];

/// Returns the path of a database's write-ahead log.
pub(super) fn wal_path(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Whether `path` is one of the files that the world in the folder `data` runs on.
pub(crate) fn is_worlds_own(path: &Path, data: &Path) -> std::io::Result<bool> {
    let is_named = [DATABASE, CONTROL, CERTIFICATE, LOCK].iter().chain(&WAL_FILES).any(|name| path.ends_with(name));
    Ok(is_named && path.parent().unwrap_or(path).canonicalize()? == data.canonicalize()?)
}

/// Writes a new file that only this user can read. It is deleted when the result is dropped.
pub(crate) fn write_secret(path: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    let mut file = private::create(path)?;
    let written = TempPath::try_from_path(path)?;
    file.write_all(bytes).map(|()| written)
}

/// Fails if a folder has no database, or if its database is out of date because the last shutdown could save only to a
/// rescue copy in `backups`.
pub(crate) fn check_holds_world(folder: &Path) -> anyhow::Result<()> {
    if let Some(rescued) = backups::pending_rescues(folder).first() {
        bail!("its last stop saved it in {}; start the server once, which goes on from there", rescued.display());
    }
    ensure!(
        folder.join(DATABASE).try_exists()?,
        "it holds no world.db; give the folder that the server's --data named, or start the server once"
    );
    Ok(())
}

/// Returns the paths in a folder, or none if it cannot be read.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Gives the world's files to the owner of its folder, if root has made them. The server could not open them otherwise.
#[doc(hidden)]
pub fn hand_back(folder: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, lchown};
        let Some(owner) = folder.metadata().ok().filter(|owner| owner.uid() != 0) else { return };
        let inner = [backups::folder(folder), staging::folder(folder)].into_iter().filter(|inner| !inner.is_symlink());
        let own = entries(folder).filter(|file| is_worlds_own(file, folder).unwrap_or(false));
        for path in own.chain(inner.flat_map(|inner| entries(&inner).chain([inner]))) {
            // Skip hard links, which could lead to any file on the disk.
            if path.symlink_metadata().is_ok_and(|it| it.uid() == 0 && (it.is_dir() || it.nlink() == 1)) {
                lchown(path, Some(owner.uid()), Some(owner.gid())).ok();
            }
        }
    }
}
