//! Echo suppression: removes the game's own sounds when they come back from the speakers.
//!
//! The microphone's frames are held back while an echo could arrive. Then the played sound is slid along them, and if
//! its rise and fall are found, it is subtracted band by band. Comparing each band with its own mean makes the test
//! blind to how the speakers and the room colour the sound.

use std::collections::VecDeque;

use crate::spectrum::{BANDS, Frame, SILENCE, decibels};

/// The longest delay from playing a sound to hearing it, in frames. Wireless speakers need most of it.
const LONGEST_DELAY: usize = 35;
/// The greatest length of a played sound, in 10 ms frames, whose echo is removed. Any more of the sound is ignored.
const LONGEST_SOUND: usize = 100;
/// The most played sounds whose echoes are awaited at once.
const MAX_SOUNDS: usize = 8;
pub(crate) const MAX_HELD_FRAMES: usize = LONGEST_SOUND + LONGEST_DELAY;

/// The least correlation between a played sound and the microphone's input that counts as an echo, when the previous
/// sound did echo, which suggests loudspeakers.
const CORRELATION_ON_SPEAKERS: f32 = 0.6;
/// The least correlation between a played sound and the microphone's input that counts as an echo, when the previous
/// sound did not echo, which suggests headphones. An echo at a new delay must also reach it.
const CORRELATION_ON_HEADPHONES: f32 = 0.75;
/// How many 10 ms frames an echo's delay may differ from the previous echo's. The delay varies because a sound waits
/// for the output device's next buffer.
const JITTER: usize = 4;
/// The number of silent frames at the start of each analysed game sound. As many frames of background noise are put
/// before the microphone's frames, so that an echo with no delay can still be lined up with the sound.
const LEAD: usize = 3;
/// The share of an echo's power that is left after each frame, in a room that reverberates for about two thirds of a
/// second.
const REVERB_DECAY: f32 = 0.82;
/// The reverberation of each simulated room that is tried when matching an echo, as the share of power left after each
/// 10 ms frame.
const ROOM_DECAYS: [f32; 3] = [0.0, 0.5, 0.75];
/// The multiple of an echo's estimated power that is subtracted from the microphone's frames. It is well above 1
/// because the estimate is rough.
const OVER_SUBTRACTION: f32 = 5.0;

/// A sound that the game has played, whose echo is awaited.
struct PlayedSound {
    frames: Vec<Frame>,
    /// The sound's frames, mixed with any other sounds that were playing meanwhile.
    mixed: Vec<Frame>,
    /// The index in `EchoFilter::held` of the first frame heard after the sound was played.
    start: usize,
}

/// The echo path from the speakers to the microphone: its delay in frames, and its gain in each band.
struct EchoPath {
    delay: usize,
    gains: Frame,
}

#[derive(Default)]
pub(crate) struct EchoFilter {
    awaited: Vec<PlayedSound>,
    /// The microphone's frames that are held back while an echo could arrive, each paired with the band powers of the
    /// echo found in it.
    held: VecDeque<(Frame, Frame)>,
    /// The band powers of the echo in the last frame released. They decay into the next frame, as a room's
    /// reverberation does.
    ringing: Frame,
    noise: Frame,
    path: Option<EchoPath>,
}

impl EchoFilter {
    pub fn expect(&mut self, mut frames: Vec<Frame>) {
        if self.awaited.len() < MAX_SOUNDS {
            frames.truncate(LONGEST_SOUND);
            let start = self.held.len();
            let mut mixed = frames.clone();
            for earlier in &mut self.awaited {
                let head_start = start - earlier.start;
                add(earlier.mixed.iter_mut().skip(head_start), &frames);
                add(mixed.iter_mut(), earlier.frames.get(head_start..).unwrap_or_default());
            }
            self.awaited.push(PlayedSound { frames, mixed, start });
        }
    }

    pub fn held(&self) -> usize {
        self.held.len()
    }

    pub fn push(&mut self, frame: Frame, noise: &Frame) {
        self.noise = *noise;
        self.held.push_back((frame, [0.0; BANDS]));
        let heard = self.held.len();
        let is_due = |played: &mut PlayedSound| heard >= played.start + played.frames.len() + LONGEST_DELAY;
        for played in self.awaited.extract_if(.., is_due).collect::<Vec<_>>() {
            self.mark_echo(&played);
        }
    }

    /// Releases the next frame with its echo removed, unless an awaited echo could still be in it.
    pub fn pop(&mut self) -> Option<Frame> {
        if self.awaited.iter().any(|played| played.start == 0) {
            return None;
        }
        let (frame, echo) = self.held.pop_front()?;
        for played in &mut self.awaited {
            played.start -= 1;
        }
        Some(std::array::from_fn(|band| {
            let ringing = self.ringing[band] * REVERB_DECAY;
            self.ringing[band] = echo[band].max(if ringing < SILENCE { 0.0 } else { ringing });
            (frame[band] - OVER_SUBTRACTION * self.ringing[band]).max(frame[band].min(self.noise[band]))
        }))
    }

    /// Looks for a played sound's echo in the microphone frames that are held back, and stores its estimated power with
    /// each frame, to be subtracted on release.
    fn mark_echo(&mut self, played: &PlayedSound) {
        let since = self.held.range(played.start..).map(|(frame, _)| *frame);
        let heard: Vec<Frame> = [self.noise; LEAD].into_iter().chain(since).collect();
        let at = |delay: usize| &heard[delay..delay + played.frames.len()];
        let rooms = ROOM_DECAYS.map(|ring| with_reverb(&played.mixed, ring));
        let in_best_room = |delay| rooms.iter().map(|expected| correlation(expected, at(delay))).fold(0.0, f32::max);
        let correlations: Vec<f32> = (0..=LONGEST_DELAY + LEAD).map(in_best_room).collect();
        let best_near = |delay: usize| {
            let near = delay.saturating_sub(JITTER)..correlations.len().min(delay + JITTER + 1);
            near.max_by(|&a, &b| correlations[a].total_cmp(&correlations[b])).unwrap_or(delay)
        };
        let found = |delay: usize| EchoPath { delay, gains: gains(&played.frames, at(delay)) };

        // A similar sound may be echoing too, so the usual delay is trusted first, and then the earliest good one.
        let last = self.path.take();
        let usual = last.as_ref().map(|last| best_near(last.delay));
        let best = correlations.iter().copied().fold(0.0, f32::max);
        let needed = if last.is_some() { CORRELATION_ON_SPEAKERS } else { CORRELATION_ON_HEADPHONES };
        let earliest =
            correlations.iter().position(|&correlation| correlation >= needed.max(0.9 * best)).map(best_near);
        self.path = match (usual.filter(|&delay| correlations[delay] >= needed), earliest) {
            (Some(delay), _) => Some(found(delay)),
            (None, Some(delay)) if correlations[delay] >= CORRELATION_ON_HEADPHONES => Some(found(delay)),
            // Speech may cover the echo. It is then assumed to come as the last one did, if what was heard is loud
            // enough to hold it.
            _ => last.zip(usual).and_then(|(last, delay)| {
                let room = found(delay).gains;
                let fits = (0..BANDS).filter(|&band| room[band] > last.gains[band] / 10.0).count() > BANDS / 2;
                fits.then(|| EchoPath { delay, gains: std::array::from_fn(|band| last.gains[band].min(room[band])) })
            }),
        };

        let Some(EchoPath { delay, gains }) = &self.path else { return };
        for (index, frame) in played.frames.iter().enumerate() {
            // The true delay falls between frames, so the neighbours are marked too.
            let centre = (played.start + delay + index).saturating_sub(LEAD);
            for (_, echo) in self.held.iter_mut().take(centre + 2).skip(centre.saturating_sub(1)) {
                for band in 0..BANDS {
                    echo[band] = echo[band].max(gains[band] * frame[band]);
                }
            }
        }
    }
}

fn add<'a>(sums: impl Iterator<Item = &'a mut Frame>, frames: &[Frame]) {
    for (sum, frame) in sums.zip(frames) {
        for band in 0..BANDS {
            sum[band] += frame[band];
        }
    }
}

/// Adds reverberation to a sound, for a room that keeps this share of the power from frame to frame.
fn with_reverb(frames: &[Frame], share: f32) -> Vec<Frame> {
    let mut ringing = [0.0; BANDS];
    let ring = |frame: &Frame| {
        ringing = std::array::from_fn(|band| frame[band].max(ringing[band] * share));
        ringing
    };
    frames.iter().map(ring).collect()
}

/// Returns the correlation, from -1 to 1, between the rise and fall of a played sound and of what the microphone heard.
/// Each mel band is weighted by how loud it was heard.
fn correlation(played: &[Frame], heard: &[Frame]) -> f32 {
    let contour = |frames: &[Frame], band: usize| {
        let peak = frames.iter().map(|frame| frame[band]).fold(SILENCE, f32::max);
        let levels: Vec<f32> = frames.iter().map(|frame| decibels(frame[band].max(peak / 300.0))).collect();
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        (peak, levels.into_iter().map(move |level| level - mean))
    };
    let mut both = 0.0;
    let mut played_alone = f32::MIN_POSITIVE;
    let mut heard_alone = f32::MIN_POSITIVE;
    for band in 0..BANDS {
        let (_, played) = contour(played, band);
        let (peak, heard) = contour(heard, band);
        let weight = peak.sqrt();
        for (played, heard) in played.zip(heard) {
            both += weight * played * heard;
            played_alone += weight * played * played;
            heard_alone += weight * heard * heard;
        }
    }
    both / (played_alone.sqrt() * heard_alone.sqrt())
}

/// Returns the echo's gain in each mel band: the total power that the microphone heard, divided by the total power that
/// was played.
fn gains(played: &[Frame], heard: &[Frame]) -> Frame {
    let total = |frames: &[Frame], band: usize| frames.iter().map(|frame| frame[band]).sum::<f32>();
    std::array::from_fn(|band| total(heard, band) / total(played, band))
}
