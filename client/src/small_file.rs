//! Reads and writes the window's own small files in the data folder, such as its settings.

use std::io;
use std::path::Path;

const MAX_BYTES: u64 = 64 * 1024;

/// Reads a file, or returns `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // Opening a pipe could block for ever.
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.is_file() || file.len() > MAX_BYTES => Err(io::Error::other("it is not a small file")),
        _ => std::fs::read(path).map(Some),
    }
}

/// Replaces a file atomically, so that a crash leaves the old one or the new. Only its owner can read it.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    courtyard_link::files::replace_file(path, bytes)
}
