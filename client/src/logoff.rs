//! Saves the world at a Windows logoff or shutdown. Windows announces those only by a message to each window, which
//! winit does not pass on.

/// Arranges for `save` to run when the Windows session ends, after which Windows ends the program. Call it after the
/// main window has opened, or the hidden window that it creates would set the program's screen scaling before winit
/// can.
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

/// Does nothing, since only Windows needs to watch for a logoff. On other systems a logoff sends a signal, or closes
/// the window.
#[cfg(not(windows))]
pub fn watch(_: impl Fn() + Send + 'static) {}
