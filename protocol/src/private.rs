//! Files that only their owner can read.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// Creates a new file that only its owner can read.
pub fn create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).inspect(|_| disinherit(path))
}

/// On Windows, takes away the rights that a file has from its folder, and gives all to its owner.
/// A drive that keeps no rights, such as a memory stick, is left as it is.
pub fn disinherit(path: &Path) {
    const OWNER_HAS_ALL: &str = "*S-1-3-4:F";
    if cfg!(windows) {
        let mut icacls = Command::new("icacls");
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut icacls, CREATE_NO_WINDOW);
        }
        icacls.arg(path).args(["/inheritance:r", "/grant:r", OWNER_HAS_ALL]);
        icacls.stdout(Stdio::null()).stderr(Stdio::null()).status().ok();
    }
}
