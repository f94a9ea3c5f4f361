//! Markers, or conditioned reinforcers: a signal becomes a reward when treats keep following it. The clicker is one, and
//! so may be a word, a whistle, a gesture or a bang.

use serde::{Deserialize, Serialize};

/// The time within which a treat must follow a marker to be paired with it.
pub const PROMISE_SECONDS: f64 = 3.0;
/// The time within which two clicks count as one.
const DEBOUNCE_SECONDS: f64 = 0.3;
/// The share of the way to 1 that a marker's charge (how surely it foretells a treat) moves when a treat follows it.
const ACQUISITION_RATE: f32 = 0.25;
/// The share of its charge (how surely it foretells a treat) that a marker loses when no treat follows it.
const EXTINCTION_RATE: f32 = 0.05;
/// The share of its strength that a signal which is not yet a marker loses when it foretells nothing. It is large, or a
/// ticking clock would become a marker.
const CANDIDATE_EXTINCTION_RATE: f32 = 0.3;
/// The strength below which a signal that is not yet a marker is forgotten.
const MIN_STRENGTH: f32 = 0.1;
/// A marker's charge (how surely it foretells a treat, from 0 to 1) from which it counts as a reward.
pub const CHARGED: f32 = 0.5;
/// A marker's charge (how surely it foretells a treat, from 0 to 1) from which it is worth as much as a treat.
pub const FULLY_CHARGED: f32 = 0.7;

/// What a signal has come to foretell, by the Rescorla-Wagner rule. Each strength is from 0 to 1, and takes effect from
/// a half.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Association {
    /// How surely the signal foretells a treat.
    pub charge: f32,
    /// How surely the signal means that a held pose is over, which makes it a release cue.
    pub release: f32,
}

impl Association {
    pub(crate) fn is_valid(self) -> bool {
        [self.charge, self.release].iter().all(|strength| (0.0..=1.0).contains(strength))
    }

    pub(crate) fn strength(self) -> f32 {
        self.charge.max(self.release)
    }
}

/// A marker's association, and whether it is waiting for a treat.
pub(crate) struct Marker {
    pub association: Association,
    /// Whether this is the clicker, or a signal whose association has ever taken effect. Only those are saved.
    pub is_established: bool,
    /// When the marker was last noticed, while it still awaits its treat.
    pending: Option<f64>,
}

impl Marker {
    pub fn established(association: Association) -> Self {
        Self { association, is_established: true, pending: None }
    }

    pub fn candidate() -> Self {
        Self { association: Association::default(), is_established: false, pending: None }
    }

    /// Notes that the marker was given. Returns its worth as a reward, where a treat is 1, or None if it does not yet
    /// foretell treats surely enough.
    pub fn notice(&mut self, now: f64) -> Option<f32> {
        if self.pending.is_some_and(|noticed| now - noticed > DEBOUNCE_SECONDS) {
            self.fade();
        }
        self.pending = Some(now);
        self.worth()
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether the marker has counted as a reward whose treat is still to come, so that the treat must not count again.
    pub fn has_promised(&self) -> bool {
        self.is_pending() && self.worth().is_some()
    }

    /// Strengthens the marker, because a treat has followed it.
    pub fn pair_with_treat(&mut self) {
        self.pending = None;
        self.association.charge += ACQUISITION_RATE * (1.0 - self.association.charge);
        self.is_established |= self.association.charge >= CHARGED;
    }

    /// Strengthens the signal as a release cue, because a held pose was rewarded just after it.
    pub fn pair_with_release(&mut self) {
        if !self.has_promised() {
            self.pending = None;
        }
        self.association.release += ACQUISITION_RATE * (1.0 - self.association.release);
        self.is_established |= self.releases();
    }

    pub fn releases(&self) -> bool {
        self.association.release >= CHARGED
    }

    /// Whether the signal does anything: it is a reward, or a release cue.
    pub fn has_effect(&self) -> bool {
        self.association.strength() >= CHARGED
    }

    /// What the signal does, in words for the percept tree.
    pub fn description(&self) -> &'static str {
        let Association { charge, release } = self.association;
        match (self.worth().is_some(), self.releases()) {
            (true, true) => "marks a reward, and releases a stay",
            (true, false) => "marks a reward",
            (false, true) => "releases a stay",
            (false, false) if release > charge => "may come to release a stay",
            (false, false) => "may come to mark a reward",
        }
    }

    /// Whether the signal has foretold nothing for so long that it is not worth keeping.
    pub fn is_spent(&self) -> bool {
        self.association.strength() < MIN_STRENGTH
    }

    /// Weakens the marker if its treat is overdue. Returns whether it did.
    pub fn tick(&mut self, now: f64) -> bool {
        let is_overdue = self.pending.take_if(|noticed| now - *noticed > PROMISE_SECONDS).is_some();
        if is_overdue {
            self.fade();
        }
        is_overdue
    }

    fn worth(&self) -> Option<f32> {
        let charge = self.association.charge;
        (charge >= CHARGED).then_some((charge / FULLY_CHARGED).min(1.0))
    }

    fn fade(&mut self) {
        if self.is_established {
            self.association.charge *= 1.0 - EXTINCTION_RATE;
        } else {
            self.association.charge *= 1.0 - CANDIDATE_EXTINCTION_RATE;
            self.association.release *= 1.0 - CANDIDATE_EXTINCTION_RATE;
        }
    }
}
