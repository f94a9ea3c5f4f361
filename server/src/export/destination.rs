//! A file that takes the place of an earlier one only when it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::store::files;

pub(super) enum Destination {
    Draft(NamedTempFile, PathBuf),
    /// A pipe or a device, which must be written to and never replaced.
    Stream(File),
}

impl Destination {
    pub fn new(path: &Path, data: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return File::options().write(true).open(path).map(Self::Stream);
        }
        // A link keeps pointing at the export.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if files::is_worlds_own(&path, data)? {
            return Err(io::Error::other("that is one of the world's own files"));
        }
        // Made as any new file is, and not private as a temporary one would be.
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(earlier) = path.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(Self::Draft(draft, path))
    }

    pub fn file(&mut self) -> &mut File {
        match self {
            Self::Draft(draft, _) => draft.as_file_mut(),
            Self::Stream(file) => file,
        }
    }

    pub fn finish(self) -> io::Result<()> {
        let Self::Draft(draft, path) = self else { return Ok(()) };
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failed| failed.error)
    }
}
