//! The motivation system of the creature kernel, after the Sydney K9.0 paper: drives that compete, and a mood.
//!
//! Any creature can run on one. It says which drive is in charge, and the creature knows what to do about that.

use serde::{Deserialize, Serialize};

/// The bonus that keeps the dominant drive in charge until another is clearly stronger, or a creature would dither.
const HYSTERESIS: f32 = 0.25;
/// The time constant with which valence (how good the creature feels) returns to its resting level.
const VALENCE_SECONDS: f32 = 45.0;
/// The time constant with which arousal (how alert the creature is) returns to its resting level.
const AROUSAL_SECONDS: f32 = 15.0;
/// The valence at which most creatures' mood settles.
const USUAL_VALENCE: f32 = 0.1;
/// The arousal at which most creatures' mood settles while they are rested.
const RESTED_AROUSAL: f32 = 0.1;
/// The arousal at which an exhausted creature's mood settles.
const EXHAUSTED_AROUSAL: f32 = -0.5;

/// A need that rises with time, and competes with the others to decide what a creature does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Drive {
    /// The drive to work for treats.
    Hunger,
    /// The drive to explore and chase.
    Curiosity,
    /// The drive to go home and rest.
    Fatigue,
}

impl Drive {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Hunger, Self::Curiosity, Self::Fatigue];

    /// The drive's name in lower case, such as `hunger`.
    pub fn name(self) -> &'static str {
        ["hunger", "curiosity", "fatigue"][self as usize]
    }
}

/// A creature's present state of mind: its drives and its mood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Temper {
    /// The level of each drive from 0 to 1, in the order of [`Drive::ALL`].
    #[doc(hidden)]
    pub drives: [f32; 3],
    /// How good the creature feels, from -1 (miserable) to 1 (happy).
    pub valence: f32,
    /// How alert the creature is, from -1 (sleepy) to 1 (excited).
    pub arousal: f32,
}

impl Default for Temper {
    fn default() -> Self {
        Self { drives: [0.5, 0.2, 0.0], valence: USUAL_VALENCE, arousal: RESTED_AROUSAL }
    }
}

impl Temper {
    /// Each drive, with its level from 0 to 1.
    pub fn drives(&self) -> impl Iterator<Item = (Drive, f32)> + use<> {
        Drive::ALL.into_iter().zip(self.drives)
    }

    /// A word for the mood, such as `calm` or `joyful`.
    pub fn mood(&self) -> &'static str {
        match (self.valence, self.arousal) {
            (..-0.25, 0.3..) => "anxious",
            (..-0.25, _) => "dejected",
            (0.35.., 0.4..) => "joyful",
            (0.35.., _) => "happy",
            (_, 0.4..) => "excited",
            (_, ..-0.3) => "sleepy",
            _ => "calm",
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.drives.iter().all(|level| (0.0..=1.0).contains(level))
            && [self.valence, self.arousal].iter().all(|level| level.abs() <= 1.0)
    }
}

/// The fixed parameters of a creature's drives and mood.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Disposition {
    /// The time that each drive takes to rise from 0 to 1.
    pub rise_seconds: [f32; 3],
    /// The valence at which the mood settles.
    pub valence: f32,
    /// The arousal at which the mood settles while the creature is rested.
    pub arousal: f32,
    /// How far an event moves the mood, as a multiple of the usual amount.
    pub sway: f32,
}

impl Disposition {
    /// A disposition with the usual mood, whose drives (hunger, curiosity and fatigue) take these seconds to rise from
    /// 0 to 1.
    pub const fn even(rise_seconds: [f32; 3]) -> Self {
        Self { rise_seconds, valence: USUAL_VALENCE, arousal: RESTED_AROUSAL, sway: 1.0 }
    }
}

/// A creature's drives and mood, and the drive that is in charge.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    temper: Temper,
    disposition: Disposition,
    motive: Drive,
}

impl Kernel {
    pub fn new(temper: Temper, disposition: Disposition) -> Self {
        Self { temper, disposition, motive: Drive::Hunger }
    }

    pub fn temper(&self) -> Temper {
        self.temper
    }

    /// The drive that dominates at present, and so decides what the creature does.
    pub fn motive(&self) -> Drive {
        self.motive
    }

    /// Lets time pass. Each drive competes with its level, plus its incentive: what the world has to offer it now.
    pub fn tick(&mut self, seconds: f32, incentives: [f32; 3]) {
        for drive in Drive::ALL {
            self.press(drive, seconds / self.disposition.rise_seconds[drive as usize]);
        }
        let Temper { drives, valence, arousal } = &mut self.temper;
        let resting =
            self.disposition.arousal + (EXHAUSTED_AROUSAL - self.disposition.arousal) * drives[Drive::Fatigue as usize];
        *valence += (self.disposition.valence - *valence) * (seconds / VALENCE_SECONDS).min(1.0);
        *arousal += (resting - *arousal) * (seconds / AROUSAL_SECONDS).min(1.0);

        let strength = |drive: &Drive| {
            let bonus = if *drive == self.motive { HYSTERESIS } else { 0.0 };
            drives[*drive as usize] + incentives[*drive as usize] + bonus
        };
        self.motive = Drive::ALL.into_iter().max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(self.motive);
    }

    /// Raises a drive, or with a negative amount satisfies it.
    pub fn press(&mut self, drive: Drive, amount: f32) {
        let level = &mut self.temper.drives[drive as usize];
        *level = (*level + amount).clamp(0.0, 1.0);
    }

    /// Moves valence and arousal by these shares of the way to their limits: up if positive, and down if negative.
    pub fn feel(&mut self, valence: f32, arousal: f32) {
        for (level, share) in [(&mut self.temper.valence, valence), (&mut self.temper.arousal, arousal)] {
            *level =
                (*level + (self.disposition.sway * share.abs()).min(1.0) * (share.signum() - *level)).clamp(-1.0, 1.0);
        }
    }
}
