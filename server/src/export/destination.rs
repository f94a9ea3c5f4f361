//! Where an export goes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use courtyard_protocol::exported::{check_replaceable, start_of};

use crate::store::files::{self, Draft};

pub(super) enum Destination {
    Draft(Draft, PathBuf),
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
        if files::is_worlds_own(&path, data)? {
            return Err(io::Error::other("that is one of the world's own files"));
        }
        Ok(Self::Draft(Draft::of(&path)?, path))
    }

    pub fn file(&mut self) -> &mut File {
        match self {
            Self::Draft(draft, _) => &mut draft.file,
            Self::Stream(file) => file,
        }
    }

    pub fn finish(self) -> io::Result<()> {
        let Self::Draft(draft, path) = self else { return Ok(()) };
        check_replaceable(&path, &start_of(draft.path())?)?;
        draft.finish()
    }
}
