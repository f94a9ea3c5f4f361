//! Removes the game's own sounds when they come back from the speakers.
//!
//! Frames are held while an echo could arrive. Then the played sound is slid along them, and if
//! its rise and fall are there, it is subtracted band by band. Comparing each band with its own
//! mean makes the test blind to how the speakers and the room colour the sound.

use std::collections::VecDeque;

use crate::spectrum::{BANDS, Frame, SILENCE, decibels};

/// The longest delay from playing a sound to hearing it, in frames. Wireless speakers need most of it.
const LONGEST_DELAY: usize = 35;
/// The most of one sound that is removed, and the most sounds awaited at once.
const LONGEST_SOUND: usize = 100;
const MOST_SOUNDS: usize = 8;

/// The likeness that shows an echo, when the last sound had one and when it had none.
const LIKENESS_ON_SPEAKERS: f32 = 0.6;
const LIKENESS_ON_HEADPHONES: f32 = 0.75;
/// What is left of an echo after each frame, in a room that rings for about half a second.
const RING: f32 = 0.76;
/// The fit is rough, so more than it is taken away.
const OVERSHOOT: f32 = 5.0;

struct Played {
    frames: Vec<Frame>,
    /// The index in `held` of the first frame heard after it was played.
    start: usize,
}

/// How the last echo came back.
struct Path {
    delay: usize,
    gains: Frame,
}

#[derive(Default)]
pub(crate) struct EchoFilter {
    awaited: Vec<Played>,
    /// Each frame as it was heard, and the echo found in it.
    held: VecDeque<(Frame, Frame)>,
    /// The echo in the last frame let out, which rings on into the next.
    ringing: Frame,
    noise: Frame,
    path: Option<Path>,
}

impl EchoFilter {
    pub fn expect(&mut self, mut frames: Vec<Frame>) {
        if self.awaited.len() < MOST_SOUNDS {
            frames.truncate(LONGEST_SOUND);
            self.awaited.push(Played { frames, start: self.held.len() });
        }
    }

    pub fn held(&self) -> usize {
        self.held.len()
    }

    pub fn push(&mut self, frame: Frame, noise: &Frame) {
        self.noise = *noise;
        self.held.push_back((frame, [0.0; BANDS]));
        let heard = self.held.len();
        let is_due = |played: &mut Played| heard >= played.start + played.frames.len() + LONGEST_DELAY;
        for played in self.awaited.extract_if(.., is_due).collect::<Vec<_>>() {
            self.mark_echo(&played);
        }
    }

    /// The next frame that no awaited echo can be in.
    pub fn pop(&mut self) -> Option<Frame> {
        if self.awaited.iter().any(|played| played.start == 0) {
            return None;
        }
        let (frame, echo) = self.held.pop_front()?;
        self.awaited.iter_mut().for_each(|played| played.start -= 1);
        Some(std::array::from_fn(|band| {
            let ringing = self.ringing[band] * RING;
            self.ringing[band] = echo[band].max(if ringing < SILENCE { 0.0 } else { ringing });
            (frame[band] - OVERSHOOT * self.ringing[band]).max(frame[band].min(self.noise[band]))
        }))
    }

    fn mark_echo(&mut self, played: &Played) {
        let heard: Vec<Frame> = self.held.range(played.start..).map(|(frame, _)| *frame).collect();
        let expected = rung(&played.frames);
        let at = |delay: usize| &heard[delay..delay + expected.len()];
        let likenesses: Vec<f32> = (0..=LONGEST_DELAY).map(|delay| likeness(&expected, at(delay))).collect();
        let best_of = |delays: std::ops::RangeInclusive<usize>| {
            delays.max_by(|&a, &b| likenesses[a].total_cmp(&likenesses[b])).unwrap_or(0)
        };

        let delay = best_of(0..=LONGEST_DELAY);
        let needed = if self.path.is_some() { LIKENESS_ON_SPEAKERS } else { LIKENESS_ON_HEADPHONES };
        self.path = if likenesses[delay] >= needed {
            Some(Path { delay, gains: gains(&played.frames, at(delay)) })
        } else {
            // Speech may cover the echo. It then comes as the last one did, if there is room for it.
            self.path.take().and_then(|last| {
                let delay = best_of(last.delay.saturating_sub(3)..=LONGEST_DELAY.min(last.delay + 3));
                let room = gains(&played.frames, at(delay));
                let fits = (0..BANDS).filter(|&band| room[band] > last.gains[band] / 10.0).count() > BANDS / 2;
                fits.then(|| Path { delay, gains: std::array::from_fn(|band| last.gains[band].min(room[band])) })
            })
        };

        let Some(Path { delay, gains }) = &self.path else { return };
        for (index, frame) in played.frames.iter().enumerate() {
            // The true delay falls between frames, so the neighbours are marked too.
            let centre = played.start + delay + index;
            for (_, echo) in self.held.iter_mut().take(centre + 2).skip(centre.saturating_sub(1)) {
                (0..BANDS).for_each(|band| echo[band] = echo[band].max(gains[band] * frame[band]));
            }
        }
    }
}

/// The sound as a modest room would return it.
fn rung(frames: &[Frame]) -> Vec<Frame> {
    let mut ringing = [0.0; BANDS];
    let ring = |frame: &Frame| {
        ringing = std::array::from_fn(|band| frame[band].max(ringing[band] * 0.5));
        ringing
    };
    frames.iter().map(ring).collect()
}

/// The correlation of two sounds' rise and fall, with each band weighed by how loud it was heard.
fn likeness(played: &[Frame], heard: &[Frame]) -> f32 {
    let contour = |frames: &[Frame], band: usize| {
        let peak = frames.iter().map(|frame| frame[band]).fold(SILENCE, f32::max);
        let levels: Vec<f32> = frames.iter().map(|frame| decibels(frame[band].max(peak / 300.0))).collect();
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        (peak, levels.into_iter().map(move |level| level - mean))
    };
    let (mut both, mut played_alone, mut heard_alone) = (0.0, f32::MIN_POSITIVE, f32::MIN_POSITIVE);
    for band in 0..BANDS {
        let ((_, played), (peak, heard)) = (contour(played, band), contour(heard, band));
        let weight = peak.sqrt();
        for (played, heard) in played.zip(heard) {
            both += weight * played * heard;
            played_alone += weight * played * played;
            heard_alone += weight * heard * heard;
        }
    }
    both / (played_alone.sqrt() * heard_alone.sqrt())
}

/// For each band, the power heard over the power played.
fn gains(played: &[Frame], heard: &[Frame]) -> Frame {
    let total = |frames: &[Frame], band: usize| frames.iter().map(|frame| frame[band]).sum::<f32>();
    std::array::from_fn(|band| total(heard, band) / total(played, band))
}
