//! The file or stream that an export is written to.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use courtyard_protocol::exported::{check_replaceable, start_of};

use crate::store::atomic_file::AtomicFile;
use crate::store::files;

pub(super) enum Destination {
    /// A temporary file, and the path that it will replace when it is complete.
    File(AtomicFile, PathBuf),
    /// A pipe or a device, which must be written to and never replaced.
    Stream(File),
}

impl Destination {
    pub fn new(path: &Path, data: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return File::options().write(true).open(path).map(Self::Stream);
        }
        // Resolve symbolic links, so that the link's target is replaced and the link itself stays.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if files::is_worlds_own(&path, data)? {
            return Err(io::Error::other("that is one of the world's own files"));
        }
        Ok(Self::File(AtomicFile::create(&path)?, path))
    }

    pub fn file(&mut self) -> &mut File {
        match self {
            Self::File(pending, _) => &mut pending.file,
            Self::Stream(file) => file,
        }
    }

    /// Renames the finished export's temporary file over its target. Fails if the target exists and does not look like
    /// the same kind of export. A stream needs no finishing.
    pub fn finish(self) -> io::Result<()> {
        let Self::File(pending, path) = self else { return Ok(()) };
        check_replaceable(&path, &start_of(pending.path())?)?;
        pending.commit()
    }
}
