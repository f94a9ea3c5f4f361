//! Synthesises every sound of the game. Each is short, because the ear holds words back while a sound could echo. Each
//! rises and falls sharply, because that is how the ear recognises the echo.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use courtyard_ear::{RATE, Recording};
use courtyard_protocol::Hand;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    Click,
    Treat,
    Pet,
    Scold,
    Bark,
    Crunch,
}

impl Sound {
    pub(super) const ALL: [Self; 6] = [Self::Click, Self::Treat, Self::Pet, Self::Scold, Self::Bark, Self::Crunch];

    pub fn of_hand(hand: Hand) -> Self {
        match hand {
            Hand::Click => Self::Click,
            Hand::Treat => Self::Treat,
            Hand::Pet => Self::Pet,
            Hand::Scold => Self::Scold,
        }
    }

    /// Looks up a dog's sound by the name that the server sends.
    pub fn of_dog(name: &str) -> Option<Self> {
        match name {
            "bark" => Some(Self::Bark),
            "crunch" => Some(Self::Crunch),
            _ => None,
        }
    }

    /// The caption shown in place of the sound, for somebody who cannot hear it.
    pub fn caption(self) -> &'static str {
        match self {
            Self::Click => "click!",
            Self::Treat => "rattle",
            Self::Pet => "pat pat",
            Self::Scold => "tut tut!",
            Self::Bark => "woof!",
            Self::Crunch => "crunch",
        }
    }

    pub(super) fn recording(self) -> &'static Recording {
        static MADE: LazyLock<[Recording; 6]> = LazyLock::new(|| Sound::ALL.map(Sound::make));
        &MADE[self as usize]
    }

    fn make(self) -> Recording {
        let mut random = ChaCha8Rng::seed_from_u64(self as u64);
        let mut hiss = move || random.random_range(-1.0..1.0f32);
        match self {
            // A steel tongue, pressed and let go.
            Self::Click => render(0.11, 0.7, |time| {
                let snap = |at: f32, hertz: f32| {
                    let ring = tone(time, hertz) + 0.6 * tone(time, 1.53 * hertz) + 0.3 * tone(time, 0.41 * hertz);
                    strike_envelope(time - at, 0.005) * ring
                };
                snap(0.0, 2500.0) + 0.7 * snap(0.06, 3000.0) + hiss() * strike_envelope(time, 0.002)
            }),
            // Biscuits in a tin.
            Self::Treat => render(0.19, 0.3, |time| {
                let knocks = [(0.0, 0.7, 1700.0), (0.03, 0.5, 2300.0), (0.085, 1.0, 1450.0), (0.125, 0.5, 2000.0)];
                let knock = |&(at, force, hertz): &(f32, f32, f32)| {
                    force * strike_envelope(time - at, 0.008) * (tone(time, hertz) + 0.8 * hiss())
                };
                knocks.iter().map(knock).sum()
            }),
            // Two soft rising notes.
            Self::Pet => render(0.24, 0.25, |time| {
                let note = |at: f32, hertz: f32| {
                    strike_envelope(time - at, 0.028) * (tone(time, hertz) + 0.25 * tone(time, 2.0 * hertz))
                };
                0.8 * note(0.0, 784.0) + note(0.09, 1047.0)
            }),
            // Two falling raps on wood.
            Self::Scold => render(0.24, 0.5, |time| {
                let rap = |at: f32, hertz: f32| {
                    let wood = tone(time, hertz) + 0.6 * tone(time, 2.76 * hertz) + 0.3 * tone(time, 5.4 * hertz);
                    strike_envelope(time - at, 0.02) * wood
                };
                rap(0.0, 294.0) + rap(0.11, 208.0)
            }),
            Self::Bark => {
                let mut turns = 0.0;
                render(0.15, 0.5, |time| {
                    let share = time / 0.15;
                    let pitch = 430.0 + 330.0 * (PI * share.powf(0.55)).sin() - 90.0 * share;
                    turns += pitch / RATE as f32;
                    let breath = (share / 0.08).min(1.0) * (1.0 - share).powf(1.5);
                    breath * (throat(turns, pitch, share) * (1.0 + 0.35 * hiss()) + 0.12 * hiss())
                })
            }
            Self::Crunch => {
                let mut dulled = 0.0;
                render(0.13, 0.2, |time| {
                    dulled += 0.45 * (hiss() - dulled);
                    dulled
                        * (strike_envelope(time, 0.01)
                            + 0.6 * strike_envelope(time - 0.025, 0.006)
                            + 0.8 * strike_envelope(time - 0.07, 0.01))
                })
            }
        }
    }
}

/// Makes a sound that lasts `seconds` from `wave`, a function of time. It scales the loudest sample to `peak`, and
/// fades out the last 10 ms.
fn render(seconds: f32, peak: f32, mut wave: impl FnMut(f32) -> f32) -> Recording {
    let times = (0..(seconds * RATE as f32) as u32).map(|sample| sample as f32 / RATE as f32);
    let mut samples: Vec<f32> = times.map(|time| wave(time) * ((seconds - time) / 0.01).min(1.0)).collect();
    let loudest = samples.iter().fold(f32::MIN_POSITIVE, |loudest, sample| sample.abs().max(loudest));
    for sample in &mut samples {
        *sample *= peak / loudest;
    }
    Recording::new(&samples, RATE).expect("the ear takes its own rate")
}

fn tone(time: f32, hertz: f32) -> f32 {
    (TAU * hertz * time).sin()
}

/// The amplitude envelope of something that was struck `since` seconds ago.
fn strike_envelope(since: f32, decay_seconds: f32) -> f32 {
    if since < 0.0 { 0.0 } else { (since / (0.1 * decay_seconds)).min(1.0) * (-since / decay_seconds).exp() }
}

/// Returns one sample of a bark's voice: the harmonics of `pitch`, in hertz, shaped by a small mouth's formants.
/// `turns` is the phase in cycles. `share` is the progress through the bark, from 0 to 1, over which the mouth closes.
fn throat(turns: f32, pitch: f32, share: f32) -> f32 {
    let formant = |hertz: f32, centre: f32, width: f32| 1.0 / (1.0 + ((hertz - centre) / width).powi(2));
    let harmonic = |number: f32| {
        let hertz = number * pitch;
        let strength = formant(hertz, 1250.0 - 500.0 * share, 380.0) + 0.4 * formant(hertz, 2500.0, 450.0);
        strength * (TAU * number * turns).sin()
    };
    (1..=9u8).map(f32::from).map(harmonic).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sounds_are_short_and_audible_and_do_not_clip() {
        for sound in Sound::ALL {
            let recording = sound.recording();
            let peak = recording.samples().iter().fold(0.0, |peak, sample| sample.abs().max(peak));
            assert!(recording.seconds() < 0.3 && (0.1..1.0).contains(&peak), "{sound:?}");
        }
    }
}
