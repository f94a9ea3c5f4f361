//! Applies the microphone's mode (open, push-to-talk or mute), which decides what speech may leave this machine.

use courtyard_ear::{Ear, Hearing, Recording, SoundError};
use serde::{Deserialize, Serialize};

/// How long the ear holds sound back after one of the game's own sounds has ended, while it awaits the echo.
const ECHO_HOLD_SECONDS: f64 = 0.4;

/// When the microphone listens: always, only while the talk key is held, or never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Open,
    PushToTalk,
    Mute,
}

impl Mode {
    /// Returns the microphone mode that the person chose, or else the default. The default is an open microphone only
    /// for somebody alone in their own world, and otherwise push-to-talk: in another's world their speech would go to
    /// that person's machine, and in company people talk to each other.
    pub fn in_force(chosen: Option<Self>, is_alone_at_home: bool) -> Self {
        chosen.unwrap_or(if is_alone_at_home { Self::Open } else { Self::PushToTalk })
    }
}

/// An ear that is gated by the microphone's [`Mode`]. It keeps time by counting the samples that it has heard.
pub(super) struct Listener {
    ear: Ear,
    rate: f64,
    now: f64,
    held_until: f64,
    open_until: f64,
    was_open: bool,
}

impl Listener {
    pub fn new(rate: u32) -> Result<Self, SoundError> {
        Ok(Self {
            ear: Ear::new(rate)?,
            rate: rate.into(),
            now: 0.0,
            held_until: 0.0,
            open_until: 0.0,
            was_open: false,
        })
    }

    pub fn hear(&mut self, samples: &[f32], mode: Mode, is_key_held: bool) -> Vec<Hearing> {
        let was_open = std::mem::replace(&mut self.was_open, mode == Mode::Open);
        if was_open && mode == Mode::PushToTalk && !is_key_held {
            // A phrase that is under way when a guest arrives must not run on to its end.
            self.open_until = 0.0;
            if self.is_in_word() {
                return self.forget().into_iter().collect();
            }
        }
        if mode == Mode::Mute {
            return self.forget().into_iter().collect();
        }
        if mode == Mode::Open || is_key_held {
            // A word said with the key down counts, even if the ear lets it out after the key is up.
            self.open_until = self.held_until.max(self.now) + f64::from(f32::EPSILON);
        }
        self.ear.set_listening(self.now < self.open_until);
        self.now += samples.len() as f64 / self.rate;
        self.ear.hear(samples)
    }

    pub fn expect_echo(&mut self, sound: &Recording, volume: f32) {
        self.held_until = self.held_until.max(self.now + sound.seconds() + ECHO_HOLD_SECONDS);
        self.ear.expect_echo(sound, volume);
    }

    /// Clears all the sound that the ear holds. Returns the event that abandons a word, if one was under way.
    pub fn forget(&mut self) -> Option<Hearing> {
        self.ear.reset()
    }

    pub fn is_in_word(&self) -> bool {
        self.ear.is_in_word()
    }
}

#[cfg(test)]
mod tests {
    use courtyard_ear::RATE;

    use super::*;
    use crate::audio::Sound;
    use crate::audio::microphone::Controls;

    static QUIET: [f32; RATE as usize] = [0.0; RATE as usize];

    fn hum() -> Vec<f32> {
        (0..RATE / 4).map(|n| 0.2 * (n as f32 * 0.09).sin()).collect()
    }

    fn settled() -> Listener {
        let mut listener = Listener::new(RATE).unwrap();
        listener.hear(&QUIET, Mode::PushToTalk, false);
        listener
    }

    fn stream(listener: &mut Listener, samples: &[f32], mode: Mode, is_key_held: bool) -> Vec<Hearing> {
        samples.chunks(640).flat_map(|chunk| listener.hear(chunk, mode, is_key_held)).collect()
    }

    #[test]
    fn the_microphone_is_open_only_when_alone_at_home_unless_a_mode_was_chosen() {
        assert_eq!(Mode::in_force(None, true), Mode::Open);
        assert_eq!(Mode::in_force(None, false), Mode::PushToTalk);
        assert_eq!(Mode::in_force(Some(Mode::Open), false), Mode::Open);
        assert_eq!(Mode::in_force(Some(Mode::Mute), true), Mode::Mute);
        assert_eq!(Controls::default().mode(), Mode::PushToTalk, "until it is known");
    }

    #[test]
    fn a_change_to_push_to_talk_calls_off_the_phrase_under_way() {
        let mut listener = settled();
        assert!(!stream(&mut listener, &hum(), Mode::Open, false).is_empty());
        assert_eq!(stream(&mut listener, &hum(), Mode::PushToTalk, false), [Hearing::Abandoned]);
        assert_eq!(stream(&mut listener, &QUIET, Mode::PushToTalk, false), []);
    }

    #[test]
    fn mute_calls_off_the_word_and_sends_nothing_then_or_later() {
        let mut listener = settled();
        assert!(!stream(&mut listener, &hum(), Mode::Open, false).is_empty());
        assert_eq!(stream(&mut listener, &hum(), Mode::Mute, true), [Hearing::Abandoned]);
        assert_eq!(stream(&mut listener, &QUIET, Mode::Open, false), []);
    }

    #[test]
    fn push_to_talk_hears_only_with_the_key_even_just_after_a_click() {
        for (is_key_held, after_click) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut listener = settled();
            if after_click {
                listener.expect_echo(Sound::Click.recording(), 1.0);
            }
            let mut heard = stream(&mut listener, &hum(), Mode::PushToTalk, is_key_held);
            heard.extend(stream(&mut listener, &QUIET, Mode::PushToTalk, false));
            assert_eq!(heard.last(), is_key_held.then_some(&Hearing::Ends), "after a click: {after_click}");
        }
    }

    #[test]
    fn a_click_during_a_bark_is_no_word() {
        for gap_ms in (0..200).step_by(40) {
            let mut room = QUIET.to_vec();
            for (sound, at_ms) in [(Sound::Bark, 80), (Sound::Click, 80 + gap_ms)] {
                for (sum, echo) in room[16 * at_ms..].iter_mut().zip(sound.recording().samples()) {
                    *sum += echo;
                }
            }
            let (before_click, after_click) = room.split_at(16 * gap_ms);
            let mut listener = settled();
            listener.expect_echo(Sound::Bark.recording(), 1.0);
            stream(&mut listener, before_click, Mode::Open, false);
            listener.expect_echo(Sound::Click.recording(), 1.0);
            assert!(!stream(&mut listener, after_click, Mode::Open, false).contains(&Hearing::Ends), "{gap_ms} ms");
        }
    }

    #[test]
    fn no_sound_of_the_game_comes_back_as_a_word() {
        for sound in Sound::ALL {
            for (delay_ms, gain) in [(20, 1.0), (135, 0.3), (300, 0.05)] {
                let mut listener = settled();
                listener.expect_echo(sound.recording(), 0.7);
                let mut room = QUIET[..16 * delay_ms].to_vec();
                room.extend(sound.recording().samples().iter().map(|sample| sample * gain).chain(QUIET));
                let heard = stream(&mut listener, &room, Mode::Open, false);
                assert!(!heard.contains(&Hearing::Ends), "{sound:?} after {delay_ms} ms");
            }
        }
    }
}
