//! Why a sound device cannot be used, and what a person is told of it.

use cpal::ErrorKind;

/// The two ways in which Windows' `E_ACCESSDENIED` ends an error's text: as the `HRESULT`, or as the Win32 code within
/// it.
const WINDOWS_ACCESS_DENIED: [&str; 2] = ["(os error -2147024891)", "(os error 5)"];

/// The operating systems that differ in how they block a microphone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    MacOs,
    Windows,
    Other,
}

impl System {
    pub const THIS: Self = if cfg!(target_os = "macos") {
        Self::MacOs
    } else if cfg!(windows) {
        Self::Windows
    } else {
        Self::Other
    };

    /// Advice for a person whose microphone is blocked, or gives nothing but zeros.
    pub fn how_to_unblock(self) -> &'static str {
        match self {
            Self::MacOs => {
                "In System Settings, under Privacy & Security and then Microphone, allow Courtyard or the terminal \
                 that starts it, and start it again."
            }
            Self::Windows => {
                "In Settings, under Privacy & security and then Microphone, let desktop apps use it, and see that it \
                 is not muted."
            }
            Self::Other => {
                "In the system's sound settings, see that it is the right one, is allowed, and is not muted."
            }
        }
    }
}

/// Why an audio stream did not open, or has ended. The messages speak of the microphone, since a failure of the
/// speakers is never shown to the person.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("No microphone was found.")]
    NoneFound,
    #[error("No microphone was found. The only input is the sound of the speakers, which is not listened to.")]
    OnlyPlayback,
    #[error("The chosen one is unplugged.")]
    ChosenUnplugged,
    #[error("The microphone has stopped. It may have been unplugged.")]
    Stopped,
    /// The stream must be built again, as after its device has changed rate.
    #[error("The microphone keeps being interrupted.")]
    Invalidated,
    #[error("Another program is using the microphone.")]
    Busy,
    #[error("The system's privacy settings keep Courtyard from the microphone. {}", .0.how_to_unblock())]
    Blocked(System),
    #[error("The microphone does not work: {0}")]
    Other(String),
}

impl Fault {
    fn of(error: &cpal::Error, system: System) -> Self {
        let text = error.to_string();
        // cpal has no kind for the error by which Windows' privacy settings refuse.
        let is_denied = system == System::Windows && WINDOWS_ACCESS_DENIED.iter().any(|code| text.contains(code));
        match error.kind() {
            ErrorKind::PermissionDenied => Self::Blocked(system),
            ErrorKind::BackendError if is_denied => Self::Blocked(system),
            ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => Self::NoneFound,
            ErrorKind::StreamInvalidated => Self::Invalidated,
            ErrorKind::DeviceBusy => Self::Busy,
            _ => Self::Other(text),
        }
    }
}

impl From<cpal::Error> for Fault {
    fn from(error: cpal::Error) -> Self {
        Self::of(&error, System::THIS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refusing_access_is_the_privacy_settings_in_any_language() {
        let backend = |text: &'static str| cpal::Error::with_message(ErrorKind::BackendError, text);
        let denied = backend("Failed to initialize audio client: Zugriff verweigert (os error -2147024891)");
        assert_eq!(Fault::of(&denied, System::Windows), Fault::Blocked(System::Windows));
        assert!(Fault::Blocked(System::Windows).to_string().contains("let desktop apps use it"));
        assert!(matches!(Fault::of(&backend("Busy (os error 50)"), System::Windows), Fault::Other(_)));
        assert!(matches!(Fault::of(&backend("Input/output error (os error 5)"), System::Other), Fault::Other(_)));
    }
}
