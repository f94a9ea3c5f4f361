//! Detects whether an X11 window is off the screen, as on another workspace. The windowing library reports only a
//! window that is minimised or covered.

#[cfg(target_os = "linux")]
mod platform {
    use eframe::wgpu::rwh::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{ConnectionExt, MapState};
    use x11rb::rust_connection::RustConnection;

    #[derive(Default)]
    pub struct Visibility {
        /// The connection to the X server. It is `None` until first needed, and `Some(None)` if there is no X server.
        server: Option<Option<RustConnection>>,
    }

    impl Visibility {
        pub fn is_unmapped(&mut self, frame: &eframe::Frame) -> bool {
            let window = match frame.window_handle().map(|handle| handle.as_raw()) {
                Ok(RawWindowHandle::Xlib(handle)) => handle.window as u32,
                Ok(RawWindowHandle::Xcb(handle)) => handle.window.get(),
                _ => return false,
            };
            let server = self.server.get_or_insert_with(|| x11rb::connect(None).ok().map(|(server, _)| server));
            let attributes = server.as_ref().and_then(|server| server.get_window_attributes(window).ok()?.reply().ok());
            attributes.is_some_and(|attributes| attributes.map_state != MapState::VIEWABLE)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    #[derive(Default)]
    pub struct Visibility {}

    impl Visibility {
        pub fn is_unmapped(&mut self, _: &eframe::Frame) -> bool {
            false
        }
    }
}

pub use platform::Visibility;
