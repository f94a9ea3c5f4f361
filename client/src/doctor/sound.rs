//! Checks the microphone by listening for a word, and the speakers by opening them.

use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use courtyard_ear::Hearing;

use super::Finding;
use crate::audio::{self, Condition, InputDevice, Microphone, Mode, System};
use crate::settings::Settings;

const OPENING_TIME: Duration = Duration::from_secs(12);
const LISTENING_TIME: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(20);
/// The reading of the level meter, from 0 to 1, at which a word is clipping.
const CLIPPING: f32 = 0.99;
/// The reading of the microphone's level meter, from 0 to 1, below which a word is reported as too faint.
const FAINT: f32 = 0.35;

pub(super) fn microphone(settings: &Settings, ask_for_a_word: impl FnOnce()) -> Finding {
    let (sender, words) = sync_channel(1);
    let speak = move |hearing| {
        if hearing == Hearing::Ends {
            sender.try_send(()).ok();
        }
    };
    let microphone = Microphone::open(settings.microphone.clone(), Some(Mode::Open), speak);
    let began = Instant::now();
    let mut ask = Some(ask_for_a_word);
    let mut deadline = began + OPENING_TIME;
    let mut loudest = 0.0f32;
    let has_heard = loop {
        let has_heard = words.recv_timeout(POLL).is_ok();
        let status = microphone.status();
        loudest = loudest.max(status.level);
        if let Condition::Failed(cause) = status.condition {
            let others = Vec::from_iter(status.devices.iter().map(InputDevice::title)).join(", ");
            let choice = if settings.microphone.is_some() && !others.is_empty() {
                format!(" Under Sound in the window, choose among: {others}.")
            } else {
                " Plug one in, or look at the system's sound settings.".into()
            };
            return Finding::Fault(format!("{cause}{choice} Without one, typed words and gestures are the cues"));
        } else if status.condition == Condition::Working
            && let Some(ask) = ask.take()
        {
            ask();
            deadline = Instant::now() + LISTENING_TIME;
        } else if has_heard || Instant::now() > deadline {
            break has_heard;
        }
    };
    let status = microphone.status();
    match (has_heard, loudest) {
        _ if ask.is_some() => Finding::Fault("the sound system did not answer".into()),
        _ if status.is_playback => Finding::Note(
            "the chosen input is the speakers' sound, so calls and videos count as words; choose another under Sound"
                .into(),
        ),
        (false, _) if status.gives_only_zeros => only_zeros(System::THIS),
        (false, ..=0.0) => {
            Finding::Note("it opens, but gives only silence; it may be muted, or be the wrong one".into())
        }
        (false, _) => {
            Finding::Note("it opens, but no word stood out; speak nearer to it, or find a quieter room".into())
        }
        (true, CLIPPING..) => Finding::Note("a word was heard, but so loud that it clips; turn the input down".into()),
        (true, ..FAINT) => Finding::Note("a word was heard, but faintly; turn the input up".into()),
        _ if settings.mode == Some(Mode::Mute) => {
            Finding::Note("a word was heard, but the window is set to mute".into())
        }
        _ => Finding::Fine("a word was heard clearly".into()),
    }
}

/// The finding for a microphone whose every sample was zero. On macOS, that is how a blocked microphone opens.
fn only_zeros(system: System) -> Finding {
    let advice = system.how_to_unblock();
    match system {
        System::MacOs => {
            Finding::Fault(format!("it gives only silence, as it does when the privacy settings block it. {advice}"))
        }
        _ => Finding::Note(format!("it opens, but gives only silence. {advice}")),
    }
}

pub(super) fn speakers(settings: &Settings) -> Finding {
    match audio::try_speakers() {
        Ok(()) if settings.volume == 0 => Finding::Note("they open, but the window's volume is at 0".into()),
        Ok(()) => Finding::Fine("they open".into()),
        Err(error) => Finding::Note(format!("they do not open, so only the captions of sounds will show: {error:#}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_but_zeros_points_to_the_privacy_settings_where_they_can_be_the_cause() {
        assert!(matches!(only_zeros(System::MacOs), Finding::Fault(text) if text.contains("Privacy & Security")));
        assert!(matches!(only_zeros(System::Other), Finding::Note(text) if text.contains("muted")));
    }
}
