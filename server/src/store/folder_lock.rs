//! An exclusive lock on a world's folder, so that only one process runs the world at a time.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::Context;

use super::files::{CONTROL, LOCK};

/// An exclusive lock on a world's folder, released on drop.
pub(crate) struct FolderLock {
    _lock: File,
    #[cfg(target_os = "linux")]
    _name: std::os::unix::net::UnixDatagram,
}

/// Creates a folder if needed, and locks it. Returns `None` if another process holds the lock.
pub(crate) fn try_lock(folder: &Path) -> anyhow::Result<Option<FolderLock>> {
    fs::create_dir_all(folder).context("the folder cannot be made")?;
    #[cfg(target_os = "linux")]
    let _name = match lock_path(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => return Ok(None),
        claimed => claimed.context("the folder cannot be locked")?,
    };
    let _lock = File::create(folder.join(LOCK)).context("the folder cannot be written to")?;
    match _lock.try_lock() {
        Ok(()) => {
            // A control file left by a crash names a port that any other program may have taken since.
            fs::remove_file(folder.join(CONTROL)).ok();
            Ok(Some(FolderLock {
                _lock,
                #[cfg(target_os = "linux")]
                _name,
            }))
        }
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).context("world.lock cannot be locked"),
    }
}

/// Locks a world's folder by binding a Linux abstract socket that is named after its path, and is never read. Unlike
/// the lock file, this lock survives the deletion of the folder.
#[cfg(target_os = "linux")]
fn lock_path(folder: &Path) -> std::io::Result<std::os::unix::net::UnixDatagram> {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};

    // The root's identity is part of the name, because two containers may each have a folder at the same path.
    let root = fs::metadata("/")?;
    let name = format!("{} {} {:?}", root.dev(), root.ino(), folder.canonicalize()?);
    let name = [&b"courtyard "[..], &crate::accounts::secrets::hash(&name)].concat();
    UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(name)?)
}
