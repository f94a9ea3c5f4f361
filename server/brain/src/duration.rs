//! How long an action tuple keeps up a trick that can be held: for a learned time, or until a release cue.

use serde::{Deserialize, Serialize};

/// The longest that any trick is held, even by a creature that is waiting for its release cue.
pub(crate) const LONGEST_SECONDS: f32 = 180.0;
/// How long an untrained creature holds a trick.
const USUAL_SECONDS: f32 = 1.8;
/// How many times as long as it last had to wait for its reward a creature is ready to wait the next time.
const MARGIN: f32 = 2.5;
/// The shortest wait for a reward that teaches anything. Any trainer takes nearly this long to react.
const SHORTEST_WAIT_SECONDS: f32 = 1.0;
/// The share of its learned time that a trick done unasked keeps at each performance. A cued one keeps it all, so that a
/// trainer can mix short stays with long ones.
const UNASKED_KEEPS: f32 = 0.85;
/// The share of the way to 1 that trust in a release cue moves when a trick is released and then rewarded.
const RELEASED_RATE: f32 = 0.35;
/// The share of its trust in a release cue that a tuple loses when it is rewarded with no release.
const UNRELEASED_RATE: f32 = 0.05;
/// The trust in a release cue from which the creature waits for it. Three releases reach it.
const AWAITS_RELEASE: f32 = 0.7;

/// What an action tuple has learned about how long its trick should last.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Duration {
    /// How long the creature is ready to hold the trick while it waits for its reward.
    pub seconds: f32,
    /// How surely the trick ends with a release cue, from 0 to 1.
    pub release: f32,
}

impl Duration {
    /// How much longer than usual the trick is held, or None if this tuple has learned nothing about that.
    pub(crate) fn extra_seconds(self) -> Option<f32> {
        let seconds = if self.awaits_release() { LONGEST_SECONDS } else { self.seconds };
        (seconds > USUAL_SECONDS).then_some(seconds - USUAL_SECONDS)
    }

    /// Learns from a reward that came after the trick had been held for `seconds`, and before the creature gave up.
    pub(crate) fn learn(&mut self, seconds: f32, was_released: bool) {
        if seconds < SHORTEST_WAIT_SECONDS {
            return;
        }
        self.seconds = self.seconds.max(MARGIN * seconds).min(LONGEST_SECONDS);
        if was_released {
            self.release += RELEASED_RATE * (1.0 - self.release);
        } else {
            self.release *= 1.0 - UNRELEASED_RATE;
        }
    }

    /// Shortens the time of a trick that has been done unasked.
    pub(crate) fn relax(&mut self) {
        *self = Self { seconds: UNASKED_KEEPS * self.seconds, release: 0.0 };
    }

    /// How long the trick lasts in words, or nothing if it lasts as long as usual.
    pub(crate) fn description(self) -> String {
        match self.extra_seconds() {
            _ if self.awaits_release() => "until released".into(),
            Some(extra) if extra >= 1.0 => format!("for up to {:.0} s", self.seconds),
            _ => String::new(),
        }
    }

    pub(crate) fn is_untrained(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn is_valid(self) -> bool {
        (0.0..=LONGEST_SECONDS).contains(&self.seconds) && (0.0..=1.0).contains(&self.release)
    }

    fn awaits_release(self) -> bool {
        self.release >= AWAITS_RELEASE
    }
}
