//! A file that takes the place of an earlier one only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use courtyard_protocol::private;
use tempfile::TempPath;

use super::files::entries;

/// Ends the name of a file that is being written. It is in plain sight, since a `kill -9` leaves it behind.
pub(super) const PARTIAL: &str = ".courtyard-partial";
/// Between the target's name and that, so that no two runs share a draft.
const RANDOM_CHARS: usize = 6;

/// Only this user can read it. It is deleted if it is dropped.
pub(crate) struct Draft {
    pub file: File,
    path: TempPath,
    target: PathBuf,
}

impl Draft {
    /// It deletes any other draft of the same file. If that one is still being written, its run fails.
    pub fn of(target: &Path) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        let (folder, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let start = format!("{}.", name.display());
        let is_draft = |name: &str| {
            let random = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(PARTIAL));
            random.is_some_and(|it| it.len() == RANDOM_CHARS)
        };
        for earlier in entries(folder).filter(|it| it.file_name().and_then(|it| it.to_str()).is_some_and(is_draft)) {
            fs::remove_file(earlier).ok();
        }
        let made = tempfile::Builder::new()
            .prefix(&start)
            .rand_bytes(RANDOM_CHARS)
            .suffix(PARTIAL)
            .make_in(folder, private::create);
        let (file, path) = made?.into_parts();
        Ok(Self { file, path, target })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Once it returns, not even a power cut undoes it.
    pub fn finish(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.path.persist(&self.target)?;
        sync_folder_of(&self.target)
    }
}

/// Makes a new name last. Only Unix can, or needs to.
pub(super) fn sync_folder_of(file: &Path) -> io::Result<()> {
    file.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}
