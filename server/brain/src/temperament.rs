//! Temperaments: the inborn differences between creatures.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::kernel::Disposition;

/// A creature's nature. It sets its usual mood, its pace and its pastimes. Every temperament learns by the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Temperament {
    /// Calm and patient.
    #[default]
    Steady,
    /// Cheerful and excited, and quick to offer the next trick.
    Bouncy,
    /// Slow to offer a trick, and soon ready for a nap.
    Mellow,
    /// The first to give up on a dull lesson, and go exploring.
    Nosy,
    /// A little anxious, and much moved by praise and blame.
    Sensitive,
}

/// The parameters that a temperament sets.
pub(crate) struct Traits {
    pub disposition: Disposition,
    /// The range of the pause between tricks that are offered unasked. It is longer than a trainer's slowest reaction,
    /// so that no click could be meant for two tricks.
    pub pause_seconds: Range<f64>,
    /// How long the creature goes on with a lesson after its trainer last did anything.
    pub hope_seconds: f32,
}

impl Temperament {
    /// Every temperament, with the default first.
    pub const ALL: &[Self] = &[Self::Steady, Self::Bouncy, Self::Mellow, Self::Nosy, Self::Sensitive];

    /// The temperament's name in lower case, such as `bouncy`.
    pub fn name(self) -> &'static str {
        ["steady", "bouncy", "mellow", "nosy", "sensitive"][self as usize]
    }

    pub(crate) fn is_steady(&self) -> bool {
        *self == Self::Steady
    }

    pub(crate) fn traits(self) -> Traits {
        let (rise_seconds, [valence, arousal], sway, pause_seconds, hope_seconds) = match self {
            Self::Steady => ([600.0, 240.0, 1200.0], [0.1, 0.1], 1.0, 1.2..2.0, 240.0),
            Self::Bouncy => ([450.0, 200.0, 1500.0], [0.5, 0.6], 1.0, 1.2..1.5, 240.0),
            Self::Mellow => ([600.0, 600.0, 400.0], [0.2, -0.3], 0.6, 1.7..2.7, 240.0),
            Self::Nosy => ([900.0, 60.0, 1500.0], [0.2, 0.35], 1.0, 1.2..2.0, 120.0),
            Self::Sensitive => ([600.0, 400.0, 1200.0], [-0.2, 0.25], 1.7, 1.4..2.2, 240.0),
        };
        Traits { disposition: Disposition { rise_seconds, valence, arousal, sway }, pause_seconds, hope_seconds }
    }
}
