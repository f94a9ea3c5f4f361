/// Resolves at Ctrl-C, when the terminal is closed, or when the system asks this process to end. Call it inside a tokio
/// runtime.
#[doc(hidden)]
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use std::io::{IsTerminal, stderr, stdout};
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Listening would undo `nohup`, which always takes both streams off the terminal.
    let is_on_terminal = stdout().is_terminal() || stderr().is_terminal();
    let mut hang_up = is_on_terminal.then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hang_up.as_mut()?.recv().await } => {}
        }
    })
}

/// Resolves at Ctrl-C, or when the console is closed. Call it inside a tokio runtime.
#[doc(hidden)]
#[cfg(windows)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut close, mut shutdown) = (ctrl_c()?, ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}
