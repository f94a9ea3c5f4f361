//! Saving at a Windows logoff or shutdown. Windows tells only windows of those, and winit does not pass it on.

/// Has `save` called when the session ends. Windows ends the program once it has returned.
/// Call it after the window has opened, or the screen's scaling would be chosen here and not by winit.
#[cfg(windows)]
pub fn watch(save: impl Fn() + Send + 'static) {
    use winsafe::co;
    use winsafe::gui::{WindowMain, WindowMainOpts};
    use winsafe::prelude::*;

    std::thread::spawn(move || {
        let hidden = WindowMain::new(WindowMainOpts { style: co::WS::OVERLAPPED, ..Default::default() });
        hidden.on().wm_end_session(move |message| {
            if message.is_session_being_ended {
                save();
            }
            Ok(())
        });
        if let Err(error) = hidden.run_main(Some(co::SW::HIDE)) {
            tracing::warn!(%error, "cannot watch for a logoff");
        }
    });
}

/// Elsewhere a logoff sends a signal, or closes the window.
#[cfg(not(windows))]
pub fn watch(_: impl Fn() + Send + 'static) {}
