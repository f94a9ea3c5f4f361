//! The window's own files in the data folder.

use std::io;
use std::path::Path;

const MOST_BYTES: u64 = 64 * 1024;

/// None if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // Opening a pipe could block for ever.
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.is_file() || file.len() > MOST_BYTES => Err(io::Error::other("it is not a small file")),
        _ => std::fs::read(path).map(Some),
    }
}

/// A crash leaves the old file or the new, and only its owner can read it.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    courtyard_link::replace_file(path, bytes)
}
