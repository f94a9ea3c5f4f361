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
pub(crate) const MOST_HELD_FRAMES: usize = LONGEST_SOUND + LONGEST_DELAY;

/// The likeness that shows an echo, when the last sound had one and when it had none.
const LIKENESS_ON_SPEAKERS: f32 = 0.6;
const LIKENESS_ON_HEADPHONES: f32 = 0.75;
/// How far a delay strays from the last, in frames, as a sound waits for the device's next buffer.
const JITTER: usize = 4;
/// A played sound's frames begin with silence, which an immediate echo has no time to show.
const LEAD: usize = 3;
/// What is left of an echo after each frame, in a room that rings for about two thirds of a second.
const RING: f32 = 0.82;
/// The same, for each kind of room that an echo is looked for in.
const ROOMS: [f32; 3] = [0.0, 0.5, 0.75];
/// The fit is rough, so more than it is taken away.
const OVERSHOOT: f32 = 5.0;

struct Played {
    frames: Vec<Frame>,
    /// The same frames, with any other sounds that were playing meanwhile.
    mixed: Vec<Frame>,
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
            let start = self.held.len();
            let mut mixed = frames.clone();
            for earlier in &mut self.awaited {
                let head_start = start - earlier.start;
                add(earlier.mixed.iter_mut().skip(head_start), &frames);
                add(mixed.iter_mut(), earlier.frames.get(head_start..).unwrap_or_default());
            }
            self.awaited.push(Played { frames, mixed, start });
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
        for played in &mut self.awaited {
            played.start -= 1;
        }
        Some(std::array::from_fn(|band| {
            let ringing = self.ringing[band] * RING;
            self.ringing[band] = echo[band].max(if ringing < SILENCE { 0.0 } else { ringing });
            (frame[band] - OVERSHOOT * self.ringing[band]).max(frame[band].min(self.noise[band]))
        }))
    }

    fn mark_echo(&mut self, played: &Played) {
        let since = self.held.range(played.start..).map(|(frame, _)| *frame);
        let heard: Vec<Frame> = [self.noise; LEAD].into_iter().chain(since).collect();
        let at = |delay: usize| &heard[delay..delay + played.frames.len()];
        let rooms = ROOMS.map(|ring| rung(&played.mixed, ring));
        let in_best_room = |delay| rooms.iter().map(|expected| likeness(expected, at(delay))).fold(0.0, f32::max);
        let likenesses: Vec<f32> = (0..=LONGEST_DELAY + LEAD).map(in_best_room).collect();
        let best_near = |delay: usize| {
            let near = delay.saturating_sub(JITTER)..likenesses.len().min(delay + JITTER + 1);
            near.max_by(|&a, &b| likenesses[a].total_cmp(&likenesses[b])).unwrap_or(delay)
        };
        let found = |delay: usize| Path { delay, gains: gains(&played.frames, at(delay)) };

        // A like sound may be echoing too, so the usual delay is trusted first, and then the earliest good one.
        let last = self.path.take();
        let usual = last.as_ref().map(|last| best_near(last.delay));
        let best = likenesses.iter().copied().fold(0.0, f32::max);
        let needed = if last.is_some() { LIKENESS_ON_SPEAKERS } else { LIKENESS_ON_HEADPHONES };
        let earliest = likenesses.iter().position(|&likeness| likeness >= needed.max(0.9 * best)).map(best_near);
        self.path = match (usual.filter(|&delay| likenesses[delay] >= needed), earliest) {
            (Some(delay), _) => Some(found(delay)),
            (None, Some(delay)) if likenesses[delay] >= LIKENESS_ON_HEADPHONES => Some(found(delay)),
            // Speech may cover the echo. It then comes as the last one did, if there is room for it.
            _ => last.zip(usual).and_then(|(last, delay)| {
                let room = found(delay).gains;
                let fits = (0..BANDS).filter(|&band| room[band] > last.gains[band] / 10.0).count() > BANDS / 2;
                fits.then(|| Path { delay, gains: std::array::from_fn(|band| last.gains[band].min(room[band])) })
            }),
        };

        let Some(Path { delay, gains }) = &self.path else { return };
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

/// The sound as a room would return it, if it keeps this share from frame to frame.
fn rung(frames: &[Frame], share: f32) -> Vec<Frame> {
    let mut ringing = [0.0; BANDS];
    let ring = |frame: &Frame| {
        ringing = std::array::from_fn(|band| frame[band].max(ringing[band] * share));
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

/// For each band, the power heard over the power played.
fn gains(played: &[Frame], heard: &[Frame]) -> Frame {
    let total = |frames: &[Frame], band: usize| frames.iter().map(|frame| frame[band]).sum::<f32>();
    std::array::from_fn(|band| total(heard, band) / total(played, band))
}
