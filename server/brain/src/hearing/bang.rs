//! Bangs: sounds too short to be words, such as a clicker's. They are compared by timbre and loudness.

use std::sync::Arc;

use super::matching::near_mean;
use super::{BANDS, Spectrum, Utterance, energy};

/// How many 10 ms frames after its loudest one belong to a bang. Later ones are mostly the room.
const RINGING_FRAMES: usize = 2;
/// The level of a band, in dB below the whole bang, under which differences do not count. Noise hides them.
const FLOOR_DB: f32 = 28.0;
/// The root mean square difference between two bangs' bands, in dB, within which they match.
const MATCH_THRESHOLD_DB: f32 = 4.0;
/// How many dB quieter than an example a bang may be and still match it. A neighbour's clicker is quieter still.
const MAX_QUIETER_DB: f32 = 9.0;
/// The most frames before a bang's loudest that are stored with it.
const LEAD_FRAMES: usize = 4;
pub(crate) const MAX_BANG_EXAMPLES: usize = 5;

/// One bang, cut down to the frames round its peak.
#[derive(Clone)]
pub(crate) struct Bang {
    pub sound: Arc<Utterance>,
    /// Each band's level, in dB below the whole bang.
    timbre: Spectrum,
    loudness_db: f32,
}

impl Bang {
    pub fn new(sound: &Utterance) -> Self {
        let (noise, frames) = sound.powers();
        let peak = (0..frames.len()).max_by(|&a, &b| energy(&frames[a]).total_cmp(&energy(&frames[b]))).unwrap_or(0);
        let end = frames.len().min(peak + 1 + RINGING_FRAMES);
        let body = &frames[peak.saturating_sub(1)..end];
        let above_noise = |band: usize| body.iter().map(|frame| (frame[band] - noise[band]).max(0.0)).sum();
        let powers: Spectrum = std::array::from_fn(above_noise);
        let total = energy(&powers).max(f32::MIN_POSITIVE);
        Self {
            sound: Arc::new(sound.part(peak.saturating_sub(LEAD_FRAMES) / 2 * 2..end)),
            timbre: powers.map(|power| (10.0 * (power / total).log10()).max(-FLOOR_DB)),
            loudness_db: 10.0 * total.log10(),
        }
    }

    fn relative_distance(&self, heard: &Self) -> f32 {
        let squares: f32 = self.timbre.iter().zip(heard.timbre).map(|(mine, theirs)| (mine - theirs).powi(2)).sum();
        let by_timbre = (squares / BANDS as f32).sqrt() / MATCH_THRESHOLD_DB;
        by_timbre.max((self.loudness_db - heard.loudness_db) / MAX_QUIETER_DB)
    }
}

/// The model of one kind of bang: its latest examples, each with its id.
#[derive(Default)]
pub(crate) struct BangModel(pub Vec<(u32, Bang)>);

impl BangModel {
    pub fn learn(&mut self, id: u32, bang: Bang) {
        if self.0.len() == MAX_BANG_EXAMPLES {
            self.0.remove(0);
        }
        self.0.push((id, bang));
    }

    /// A bang's distance from the model, divided by the match threshold. Up to 1 is a match.
    pub fn relative_distance(&self, heard: &Bang) -> f32 {
        near_mean(self.0.iter().map(|(_, example)| example.relative_distance(heard)).collect())
    }
}
