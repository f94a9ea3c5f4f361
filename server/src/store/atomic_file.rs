//! Atomic file writes: the data goes to a temporary file, which is renamed over the target once it is complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use courtyard_protocol::private;
use tempfile::TempPath;

use super::files::entries;

/// The suffix of a temporary file. The file is not hidden, because a `kill -9` leaves it behind for the host to find.
pub(super) const PARTIAL: &str = ".courtyard-partial";
/// The length of the random part of a temporary file's name, which keeps two runs from sharing a file.
const RANDOM_CHARS: usize = 6;

/// A temporary file that replaces its target on [`AtomicFile::commit`], and is deleted if dropped before that. Only
/// this user can read it.
pub(crate) struct AtomicFile {
    pub file: File,
    path: TempPath,
    target: PathBuf,
}

impl AtomicFile {
    /// Creates a temporary file beside `target`, and deletes any earlier temporary files for the same target. Another
    /// process that is still writing one of those will fail.
    pub fn create(target: &Path) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        let (folder, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let start = format!("{}.", name.display());
        let is_temporary = |name: &str| {
            let random = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(PARTIAL));
            random.is_some_and(|it| it.len() == RANDOM_CHARS)
        };
        for file in entries(folder) {
            if file.file_name().and_then(|it| it.to_str()).is_some_and(is_temporary) {
                fs::remove_file(file).ok();
            }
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

    /// Syncs the file and renames it over the target. Once this returns, not even a power cut undoes it.
    pub fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.path.persist(&self.target)?;
        sync_folder_of(&self.target)
    }
}

/// Syncs the folder that holds a file, so that a rename survives a power cut. Only Unix can do this, or needs to.
pub(super) fn sync_folder_of(file: &Path) -> io::Result<()> {
    if cfg!(unix)
        && let Some(folder) = file.parent()
    {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
