//! The motivation system of the creature kernel, after the Sydney K9.0 paper: drives that compete, and a mood.
//!
//! Any creature can run on one. It says which drive is in charge, and the creature knows what to do about that.

use serde::{Deserialize, Serialize};

/// The drive in charge stays so until another is this much stronger, or a creature would dither.
const PERSISTENCE: f32 = 0.25;
const VALENCE_SECONDS: f32 = 45.0;
const AROUSAL_SECONDS: f32 = 15.0;
/// Where valence and arousal settle in most creatures, and where arousal does in one that is spent.
const CONTENT: f32 = 0.1;
const RESTED: f32 = 0.1;
const SPENT: f32 = -0.5;

/// A need that rises with time, and competes with the others to decide what a creature does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Drive {
    /// It makes a creature work for treats.
    Hunger,
    /// It makes a creature explore and chase.
    Curiosity,
    /// It sends a creature home to rest.
    Fatigue,
}

impl Drive {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Hunger, Self::Curiosity, Self::Fatigue];

    /// In lower case, such as `hunger`.
    pub fn name(self) -> &'static str {
        ["hunger", "curiosity", "fatigue"][self as usize]
    }
}

/// How a creature is: its drives and its mood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Temper {
    /// From 0 to 1, in the order of [`Drive::ALL`].
    #[doc(hidden)]
    pub drives: [f32; 3],
    /// From -1 to 1: miserable to happy.
    pub valence: f32,
    /// From -1 to 1: sleepy to excited.
    pub arousal: f32,
}

impl Default for Temper {
    fn default() -> Self {
        Self { drives: [0.5, 0.2, 0.0], valence: CONTENT, arousal: RESTED }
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

    pub(crate) fn is_sound(&self) -> bool {
        self.drives.iter().all(|level| (0.0..=1.0).contains(level))
            && [self.valence, self.arousal].iter().all(|level| level.abs() <= 1.0)
    }
}

/// What is fixed about a creature's drives and mood.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Disposition {
    /// Each drive takes so long to rise from nothing to its height.
    pub rise_seconds: [f32; 3],
    /// Where its mood settles while it is rested.
    pub valence: f32,
    pub arousal: f32,
    /// How far an event moves its mood, against most creatures'.
    pub sway: f32,
}

impl Disposition {
    pub const fn even(rise_seconds: [f32; 3]) -> Self {
        Self { rise_seconds, valence: CONTENT, arousal: RESTED, sway: 1.0 }
    }
}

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

    /// The drive in charge.
    pub fn motive(&self) -> Drive {
        self.motive
    }

    /// Lets time pass. Each drive competes with its level, plus its incentive: what the world has to offer it now.
    pub fn tick(&mut self, seconds: f32, incentives: [f32; 3]) {
        for drive in Drive::ALL {
            self.press(drive, seconds / self.disposition.rise_seconds[drive as usize]);
        }
        let Temper { drives, valence, arousal } = &mut self.temper;
        let resting = self.disposition.arousal + (SPENT - self.disposition.arousal) * drives[Drive::Fatigue as usize];
        *valence += (self.disposition.valence - *valence) * (seconds / VALENCE_SECONDS).min(1.0);
        *arousal += (resting - *arousal) * (seconds / AROUSAL_SECONDS).min(1.0);

        let strength = |drive: &Drive| {
            drives[*drive as usize] + incentives[*drive as usize] + PERSISTENCE * f32::from(*drive == self.motive)
        };
        self.motive = Drive::ALL.into_iter().max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(self.motive);
    }

    /// Raises a drive, or with a negative amount satisfies it.
    pub fn press(&mut self, drive: Drive, amount: f32) {
        let level = &mut self.temper.drives[drive as usize];
        *level = (*level + amount).clamp(0.0, 1.0);
    }

    /// Moves valence and arousal by these shares of the way to either end.
    pub fn feel(&mut self, valence: f32, arousal: f32) {
        for (level, share) in [(&mut self.temper.valence, valence), (&mut self.temper.arousal, arousal)] {
            *level =
                (*level + (self.disposition.sway * share.abs()).min(1.0) * (share.signum() - *level)).clamp(-1.0, 1.0);
        }
    }
}
