//! A file that takes the place of an earlier one only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::files::private;

/// Added to the name of a file that is being written. It is in plain sight, since a `kill -9` leaves it behind.
pub(super) const PARTIAL: &str = "partial";

/// Only this user can read it. It is deleted if it is dropped.
pub(crate) struct Draft {
    pub file: File,
    path: TempPath,
    target: PathBuf,
}

impl Draft {
    /// It replaces any that an interrupted run has left.
    pub fn of(target: &Path) -> io::Result<Self> {
        let (target, path) = (std::path::absolute(target)?, target.with_added_extension(PARTIAL));
        fs::remove_file(&path).ok();
        let file = private().create_new(true).open(&path)?;
        Ok(Self { file, path: TempPath::try_from_path(path)?, target })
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
