//! The operating system's signals that ask the server to stop.

/// Returns a future that resolves at Ctrl-C, when the terminal is closed, or when the system asks this process to end.
/// Call it inside a tokio runtime.
#[doc(hidden)]
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // A handler for hang-ups would undo `nohup`, which works by ignoring them.
    let mut hang_up = (!may_be_under_nohup()).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hang_up.as_mut()?.recv().await } => {}
        }
    })
}

/// Whether the process seems to run under `nohup`. Linux says whether hang-ups are ignored. Elsewhere the sign is that
/// neither output stream is a terminal.
#[cfg(unix)]
fn may_be_under_nohup() -> bool {
    use std::io::{IsTerminal, stderr, stdout};
    const HANG_UP_BIT: u128 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or(!stdout().is_terminal() && !stderr().is_terminal(), |signals| signals & HANG_UP_BIT != 0)
}

/// Returns a future that resolves at Ctrl-C, or when the console is closed. Call it inside a tokio runtime.
#[doc(hidden)]
#[cfg(windows)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
    let mut interrupt = ctrl_c()?;
    let mut close = ctrl_close()?;
    let mut shutdown = ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}
