//! Attaches to the terminal that started the program. On Windows, a program with a window has none until it asks.

/// Attaches to the parent's terminal, if there is one, so that `doctor`, `--help` and the log can write to it.
pub fn attach() {
    #[cfg(windows)]
    winsafe::AttachConsole(winsafe::PidParent::Parent).ok();
}

/// Shows a fatal error in a box, if the program was started by its icon and so has nowhere to write.
#[cfg(windows)]
pub fn alert_if_missing(cause: &str) {
    use std::os::windows::io::AsRawHandle;

    use winsafe::prelude::Handle;
    if std::io::stderr().as_raw_handle().is_null() {
        winsafe::HWND::NULL.MessageBox(cause, "Courtyard", winsafe::co::MB::ICONERROR).ok();
    }
}

/// Does nothing, since only Windows needs a message box for a fatal error. On other systems a program always has a
/// standard error.
#[cfg(not(windows))]
pub fn alert_if_missing(_: &str) {}
