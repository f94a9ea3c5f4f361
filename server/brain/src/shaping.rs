//! Shaping: a trick's size and hold are drawn at random for each performance, from distributions that move toward
//! what is rewarded.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// The greatest share of the way that a trick's mean size or hold moves toward that of a rewarded performance.
const TOWARD: f32 = 0.45;
/// The greatest share of the difference by which a trick's mean size or hold moves away from that of an unrewarded
/// performance.
const AWAY: f32 = 0.08;
/// The least and greatest width of the distribution of a trick's size or hold, as multiples of its inborn width.
/// Rewards narrow it, and unrewarded performances widen it.
const WIDTHS: (f32, f32) = (0.7, 1.5);
/// The share of its usual variation that a trick's size has when it is done on cue.
const CUED_WIDTH: f32 = 0.65;
const WIDTH_STEP: f32 = 0.05;
/// The value of a trick's hold parameter, from 0 to 1, at which its pose is held exactly as long as in its animation
/// clip.
const USUAL_HOLD: f32 = 0.2;
const HOLD_WIDTH: f32 = 0.08;
/// The scale, in seconds, of the exponential curve that turns a trick's hold parameter into the extra time for which
/// its pose is held.
const HOLD_SECONDS: f32 = 1.8;
/// The growth rate of the exponential curve that turns a trick's hold parameter into the extra time for which its pose
/// is held.
const HOLD_GROWTH: f32 = 2.8;
/// The shortest time for which a trick's pose is ever held. A click sooner than this says nothing about how long the
/// pose should be held.
const SHORTEST_HOLD_SECONDS: f64 = 1.3;

/// The chance that an untrained creature offers a trick beside a toy or the mat, if one is in view.
pub(crate) const USUAL_AIM: f32 = 0.15;
/// The highest that rewards can raise the chance of offering a trick beside a thing. A trick with that target takes over.
pub(crate) const MAX_AIM: f32 = 0.5;
const MIN_AIM: f32 = 0.05;

/// A bell-shaped distribution over the range from 0 to 1, from which one parameter of a trick is drawn.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    pub middle: f32,
    /// The distribution's width, as a multiple of the width that the trick was born with.
    pub width: f32,
}

/// The distributions from which a trick's style is drawn, as rewards have shaped them.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shaping {
    /// The distribution of the trick's size, such as the height of a paw.
    pub amount: Spread,
    /// The distribution of how long the trick's pose is held.
    pub hold: Spread,
    /// The chance that the trick is tried beside a toy or the mat, when it is offered with one in view. It is over a half
    /// only in a memory from before a trick could have a target of its own.
    pub aim: f32,
}

/// How one performance of a trick is done, as drawn from its `Shaping`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub amount: f32,
    pub hold: f32,
    /// Whether the trick is done beside a thing. None if there was no such choice to make.
    pub is_aimed: Option<bool>,
}

impl Style {
    /// How much longer than usual the pose is held.
    pub fn extra_seconds(self) -> f32 {
        HOLD_SECONDS * (HOLD_GROWTH * (self.hold - USUAL_HOLD)).exp_m1()
    }
}

impl Spread {
    fn draw(self, first_width: f32, random: &mut ChaCha8Rng) -> f32 {
        // Three uniform draws make a bell with no far tails, so that nothing is ever wildly out of character.
        let bell: f32 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
        (self.middle + bell * self.width * first_width).clamp(0.0, 1.0)
    }

    /// Moves the mean toward a draw and narrows the distribution, or with a negative `pull` does the opposite.
    fn follow(&mut self, drawn: f32, pull: f32) {
        self.middle = (self.middle + pull * (drawn - self.middle)).clamp(0.0, 1.0);
        self.width = (self.width - WIDTH_STEP.copysign(pull)).clamp(WIDTHS.0, WIDTHS.1);
    }
}

impl Shaping {
    pub(crate) fn new(amount: f32) -> Self {
        let spread = |middle| Spread { middle, width: 1.0 };
        Self { amount: spread(amount), hold: spread(USUAL_HOLD), aim: USUAL_AIM }
    }

    /// Draws the size and hold of one performance. Its size varies less on cue.
    pub(crate) fn draw(&self, amount_width: f32, is_cued: bool, random: &mut ChaCha8Rng) -> Style {
        let amount_width = if is_cued { CUED_WIDTH * amount_width } else { amount_width };
        Style {
            amount: self.amount.draw(amount_width, random),
            hold: self.hold.draw(HOLD_WIDTH, random),
            is_aimed: None,
        }
    }

    /// The most likely size and hold.
    pub(crate) fn usual(&self) -> Style {
        Style { amount: self.amount.middle, hold: self.hold.middle, is_aimed: None }
    }

    /// Learns from a performance in this `style` that lasted `seconds`, and whose chance of reward was `expected`. Only
    /// the unexpected teaches much: a trainer who rewards everything, or nothing, prefers nothing.
    pub(crate) fn learn(&mut self, style: Style, seconds: f64, rewarded: bool, expected: f32) {
        let expected = expected.clamp(0.0, 1.0);
        let pull = if rewarded { TOWARD * (2.0 - 2.0 * expected).min(1.0) } else { -AWAY * (2.0 * expected).min(1.0) };
        if pull == 0.0 {
            return;
        }
        self.amount.follow(style.amount, pull);
        if seconds >= SHORTEST_HOLD_SECONDS || !rewarded {
            self.hold.follow(style.hold, pull);
        }
        if let Some(is_aimed) = style.is_aimed {
            self.aim = (self.aim + pull * (f32::from(is_aimed) - self.aim)).clamp(MIN_AIM, MAX_AIM);
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        [self.amount.middle, self.hold.middle, self.aim].iter().all(|share| (0.0..=1.0).contains(share))
            && [self.amount.width, self.hold.width].iter().all(|width| (WIDTHS.0..=WIDTHS.1).contains(width))
    }
}
