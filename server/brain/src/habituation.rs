//! The reflex that pricks the ears, and how it wears off for a sound that keeps meaning nothing.

use std::sync::Arc;

use crate::hearing::Phrase;

const MOST_SOUNDS: usize = 4;
/// The share of its interest that a sound keeps at each repeat, and how long it takes to get it back.
const KEPT: f32 = 0.65;
const RECOVERY_SECONDS: f64 = 240.0;
const EARS_FALL_SECONDS: f64 = 1.5;

#[derive(Clone, Copy, Default)]
struct Boredom {
    repeats: f32,
    as_of: f64,
}

impl Boredom {
    fn repeats(self, now: f64) -> f32 {
        self.repeats * ((self.as_of - now).min(0.0) / RECOVERY_SECONDS).exp() as f32
    }

    fn interest(self, now: f64) -> f32 {
        KEPT.powf(self.repeats(now))
    }

    fn repeat(&mut self, now: f64) -> f32 {
        let interest = self.interest(now);
        *self = Self { repeats: self.repeats(now) + 1.0, as_of: now };
        interest
    }
}

#[derive(Default)]
pub(crate) struct Habituation {
    /// Least lately heard first.
    sounds: Vec<(Arc<Phrase>, Boredom)>,
    bangs: Boredom,
    murmurs: Boredom,
    /// How far the ears were last pricked, and when.
    pricked: (f32, f64),
}

impl Habituation {
    /// Hears a word that is no cue. Returns its interest, from 0 to 1.
    pub fn hear(&mut self, word: &Arc<Phrase>, now: f64) -> f32 {
        let known = self.sounds.iter().rposition(|(sound, _)| word.resembles(sound));
        let (sound, mut boredom) = known.map_or((word.clone(), Boredom::default()), |index| self.sounds.remove(index));
        let interest = boredom.repeat(now);
        if self.sounds.len() == MOST_SOUNDS {
            self.sounds.remove(0);
        }
        self.sounds.push((sound, boredom));
        self.prick(interest, now);
        interest
    }

    pub fn hear_bang(&mut self, now: f64) {
        let interest = self.bangs.repeat(now);
        self.prick(interest, now);
    }

    /// Hears speech that is too faint or too jumbled to make out. Returns its interest, from 0 to 1.
    pub fn hear_murmur(&mut self, now: f64) -> f32 {
        self.murmurs.repeat(now)
    }

    /// A word has begun. Until it ends, it is taken to be the same as the last.
    pub fn listen(&mut self, now: f64) {
        let is_recent = |boredom: &Boredom| now - boredom.as_of < 30.0;
        let lately = self.sounds.last().map(|(_, boredom)| *boredom).into_iter().chain([self.bangs]).filter(is_recent);
        self.prick(lately.map(|boredom| boredom.interest(now)).fold(1.0, f32::min), now);
    }

    /// After a reward, any word may have meant something.
    pub fn reward(&mut self) {
        self.sounds.clear();
    }

    pub fn prick(&mut self, height: f32, now: f64) {
        self.pricked = (height.max(self.ears(now)), now);
    }

    /// From 0 to 1.
    pub fn ears(&self, now: f64) -> f32 {
        self.pricked.0 * (1.0 - (now - self.pricked.1) / EARS_FALL_SECONDS).clamp(0.0, 1.0) as f32
    }

    /// How many sounds it has lost most of its interest in.
    pub fn ignored(&self, now: f64) -> usize {
        let all = self.sounds.iter().map(|(_, boredom)| boredom).chain([&self.bangs]);
        all.filter(|boredom| boredom.interest(now) < 0.3).count()
    }
}
