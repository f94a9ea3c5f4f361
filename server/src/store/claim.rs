//! Keeping other servers out of a world's folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::Context;

use super::files::{CONTROL, LOCK};

/// It keeps other servers out until it is dropped.
pub(crate) struct Claim {
    _lock: File,
    #[cfg(target_os = "linux")]
    _name: std::os::unix::net::UnixDatagram,
}

/// None if another server has the folder now.
pub(crate) fn claim(folder: &Path) -> anyhow::Result<Option<Claim>> {
    fs::create_dir_all(folder).context("the folder cannot be made")?;
    #[cfg(target_os = "linux")]
    let _name = match claim_name(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => return Ok(None),
        claimed => claimed.context("the folder cannot be locked")?,
    };
    let _lock = File::create(folder.join(LOCK)).context("the folder cannot be written to")?;
    match _lock.try_lock() {
        Ok(()) => {
            // After a crash it would name a port that anybody could have taken.
            fs::remove_file(folder.join(CONTROL)).ok();
            Ok(Some(Claim {
                _lock,
                #[cfg(target_os = "linux")]
                _name,
            }))
        }
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).context("world.lock cannot be locked"),
    }
}

/// A lock on the folder's name, which holds even if the folder is deleted. It is an abstract socket that is never read.
#[cfg(target_os = "linux")]
fn claim_name(folder: &Path) -> std::io::Result<std::os::unix::net::UnixDatagram> {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};

    // Two containers may each have a folder of one name, but not one root.
    let root = fs::metadata("/")?;
    let name = format!("{} {} {:?}", root.dev(), root.ino(), folder.canonicalize()?);
    let name = [&b"courtyard "[..], &crate::accounts::secrets::hash(&name)].concat();
    UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(name)?)
}
