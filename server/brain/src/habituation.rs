//! Habituation: the reflex that pricks the ears, and how it wears off for a sound that keeps meaning nothing.

use std::sync::Arc;

use crate::hearing::Phrase;

const MAX_SOUNDS: usize = 4;
/// The factor by which the creature's interest in a meaningless sound falls at each repeat.
const INTEREST_DECAY: f32 = 0.65;
/// The time constant with which interest in a sound recovers.
const RECOVERY_SECONDS: f64 = 240.0;
const EARS_FALL_SECONDS: f64 = 1.5;

/// How often a sound has lately been heard, as a count that decays from the time `as_of`.
#[derive(Clone, Copy, Default)]
struct Exposure {
    repeats: f32,
    as_of: f64,
}

impl Exposure {
    fn repeats(self, now: f64) -> f32 {
        self.repeats * ((self.as_of - now).min(0.0) / RECOVERY_SECONDS).exp() as f32
    }

    fn interest(self, now: f64) -> f32 {
        INTEREST_DECAY.powf(self.repeats(now))
    }

    fn repeat(&mut self, now: f64) -> f32 {
        let interest = self.interest(now);
        *self = Self { repeats: self.repeats(now) + 1.0, as_of: now };
        interest
    }
}

#[derive(Default)]
pub(crate) struct Habituation {
    /// Recent words that were no cue, the least recently heard first.
    sounds: Vec<(Arc<Phrase>, Exposure)>,
    bangs: Exposure,
    murmurs: Exposure,
    /// How far the ears were last pricked, from 0 to 1, and the time of that.
    pricked: (f32, f64),
}

impl Habituation {
    /// Notes a word that matched no cue, and pricks the ears. Returns the creature's interest in it, which starts at 1
    /// and falls toward 0 with repeats.
    pub fn hear(&mut self, word: &Arc<Phrase>, now: f64) -> f32 {
        let known = self.sounds.iter().rposition(|(sound, _)| word.resembles(sound));
        let (sound, mut exposure) =
            known.map_or((word.clone(), Exposure::default()), |index| self.sounds.remove(index));
        let interest = exposure.repeat(now);
        if self.sounds.len() == MAX_SOUNDS {
            self.sounds.remove(0);
        }
        self.sounds.push((sound, exposure));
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

    /// Raises the ears as a word starts. The word is not identified yet, so they rise less if the creature has grown
    /// used to the latest word or to recent noises.
    pub fn listen(&mut self, now: f64) {
        let is_recent = |exposure: &Exposure| now - exposure.as_of < 30.0;
        let mut interest = 1f32;
        if let Some((_, last)) = self.sounds.last()
            && is_recent(last)
        {
            interest = interest.min(last.interest(now));
        }
        if is_recent(&self.bangs) {
            interest = interest.min(self.bangs.interest(now));
        }
        self.prick(interest, now);
    }

    /// Ends the habituation to words after a reward, since any of them may have meant something.
    pub fn reward(&mut self) {
        self.sounds.clear();
    }

    pub fn prick(&mut self, height: f32, now: f64) {
        self.pricked = (height.max(self.ears(now)), now);
    }

    /// How far the ears are pricked, from 0 to 1.
    pub fn ears(&self, now: f64) -> f32 {
        self.pricked.0 * (1.0 - (now - self.pricked.1) / EARS_FALL_SECONDS).clamp(0.0, 1.0) as f32
    }

    /// The number of sounds that the creature has lost most of its interest in.
    pub fn ignored(&self, now: f64) -> usize {
        let all = self.sounds.iter().map(|(_, exposure)| exposure).chain([&self.bangs]);
        all.filter(|exposure| exposure.interest(now) < 0.3).count()
    }
}
