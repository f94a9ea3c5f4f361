//! Finds spoken words in a stream of sound samples. A microphone and a file take the same path: resample to 16 kHz,
//! measure 26 mel bands every 10 ms, remove the game's own sounds, and find where phrases begin and end.
//!
//! ```
//! use courtyard_ear::{Ear, Hearing};
//!
//! let mut ear = Ear::new(48_000)?;
//! let hum: Vec<f32> = (0..24_000).map(|n| 0.2 * (n as f32 * 0.03).sin()).collect();
//! let mut heard = ear.hear(&[0.0; 24_000]);
//! heard.extend(ear.hear(&hum));
//! heard.extend(ear.hear(&[0.0; 24_000]));
//! assert!(matches!(heard[..], [Hearing::Begins { .. }, .., Hearing::Ends]));
//! # Ok::<(), courtyard_ear::SoundError>(())
//! ```
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

mod clipping;
mod echo;
mod endpoints;
mod floor;
mod phrase;
mod pitch;
mod recording;
mod resample;
mod spectrum;
mod talk;
mod unsupported;
mod wav;

use courtyard_protocol::{Cepstrum, Intent, TICK_SECONDS};

use clipping::ClippingMeter;
use echo::EchoFilter;
use endpoints::EndpointDetector;
use pitch::PitchTracker;
pub use recording::{Recording, SoundError};
use resample::Resampler;
use spectrum::Analyser;

/// The sample rate that the ear works at. Sound at this rate needs no resampling.
pub const RATE: u32 = 16_000;

/// Computes the power in each mel band, every 10 ms, of samples at [`RATE`]. The dog's encoder is trained on these.
#[doc(hidden)]
pub fn band_powers(samples: &[f32]) -> Vec<[f32; Cepstrum::BANDS]> {
    Analyser::new().push(samples)
}

/// An event that the ear reports as it hears a word, or a phrase of up to 6 s: its beginning, its sound, its pitch or
/// its end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hearing {
    /// A sound that may be a word has begun.
    Begins {
        /// The background noise that the sound is heard over.
        noise: Cepstrum,
        /// How long before the latest sample the sound began.
        seconds_ago: f32,
    },
    /// The next part of the word that is being heard, as one cepstrum for every 10 ms.
    Continues(Vec<Cepstrum>),
    /// The word's pitch contour: the pitch in hertz for every 20 ms (every second cepstrum) since the sound began, or 0
    /// where there is none. It tells the tones of a tonal language apart, and comes just before [`Hearing::Pitch`].
    Intonation(Vec<u16>),
    /// The median pitch of the word, sent just before it ends. A whisper or a whistle has none.
    Pitch {
        /// The pitch, in hertz.
        hertz: f32,
    },
    /// The word was so loud that a noticeable share of its samples were at full scale. It comes just before
    /// [`Hearing::Ends`].
    Clipped,
    /// The sound that began with [`Hearing::Begins`] was a word, and is over.
    Ends,
    /// The sound that began with [`Hearing::Begins`] is no word: it was a bang, steady noise or long talk, or
    /// the ear was reset.
    Abandoned,
}

impl Hearing {
    /// Converts this event to the intent that reports it to a server. `seen` is the world tick that the person's screen
    /// now shows, from which a word's beginning is dated.
    #[doc(hidden)]
    pub fn into_intent(self, seen: u64) -> Intent {
        match self {
            Self::Begins { noise, seconds_ago } => {
                Intent::WordBegins { noise, seen: seen.saturating_sub((seconds_ago / TICK_SECONDS).round() as u64) }
            }
            Self::Continues(cepstra) => Intent::WordContinues { cepstra },
            Self::Intonation(hertz) => Intent::WordIntonation { hertz },
            Self::Pitch { hertz } => Intent::WordPitch { hertz: hertz.round() as u16 },
            Self::Clipped => Intent::WordClipped,
            Self::Ends => Intent::WordEnds,
            Self::Abandoned => Intent::WordAbandoned,
        }
    }
}

/// Finds words in one stream of mono samples.
pub struct Ear {
    resampler: Resampler,
    analyser: Analyser,
    echo: EchoFilter,
    endpoints: EndpointDetector,
    pitch: PitchTracker,
    clipping: ClippingMeter,
}

impl Ear {
    /// Creates an ear for samples at this rate.
    ///
    /// # Errors
    ///
    /// If the rate is too low or too high.
    pub fn new(rate: u32) -> Result<Self, SoundError> {
        Ok(Self {
            resampler: Resampler::new(rate, RATE)?,
            analyser: Analyser::new(),
            echo: EchoFilter::default(),
            endpoints: EndpointDetector::default(),
            pitch: PitchTracker::default(),
            clipping: ClippingMeter::new(rate),
        })
    }

    /// Listens to the next samples, from -1 to 1, and returns the events that they bring. The same words are heard
    /// however the stream is split among calls.
    pub fn hear(&mut self, samples: &[f32]) -> Vec<Hearing> {
        let mut heard = Vec::new();
        self.clipping.push(samples);
        let samples = self.resampler.push(samples);
        self.pitch.push(&samples);
        for frame in self.analyser.push(&samples) {
            self.echo.push(frame, self.endpoints.noise());
            while let Some(frame) = self.echo.pop() {
                self.pitch.count_frame();
                let first_new = heard.len();
                self.endpoints.push(frame, self.echo.held(), &self.pitch, &mut heard);
                self.clipping.follow_frame(&mut heard, first_new);
            }
        }
        heard
    }

    /// Tells the ear that the speakers are about to play `sound` at `volume`, so that its echo is removed and not taken
    /// for a word.
    pub fn expect_echo(&mut self, sound: &Recording, volume: f32) {
        let samples: Vec<f32> = sound.samples().iter().map(|sample| sample * volume).collect();
        self.echo.expect(Analyser::new().frames_with_margins(&samples));
    }

    /// Sets whether new words may begin. While the ear is not listening it still follows the noise. A word that has
    /// begun runs to its end, since people let go of a push-to-talk key early.
    pub fn set_listening(&mut self, listening: bool) {
        self.endpoints.set_listening(listening);
    }

    /// Forgets all the sound heard so far, including the background noise. Returns [`Hearing::Abandoned`] if a word was
    /// under way.
    pub fn reset(&mut self) -> Option<Hearing> {
        self.resampler.reset();
        self.analyser = Analyser::new();
        self.echo = EchoFilter::default();
        self.pitch = PitchTracker::default();
        self.clipping.reset();
        self.endpoints.reset()
    }

    /// Whether a word is under way.
    pub fn is_in_word(&self) -> bool {
        self.endpoints.is_in_word()
    }
}
