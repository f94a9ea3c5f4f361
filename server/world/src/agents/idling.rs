//! How an agent looks about while it waits on an errand. It copies glances from its person's recorded walks.

use courtyard_imitation::Graph;
use courtyard_protocol::{Glance, TICKS_PER_SECOND};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// The range of times for which a waiting agent's avatar looks straight ahead between glances.
const AHEAD_TICKS: std::ops::Range<u64> = 4 * TICKS_PER_SECOND..14 * TICKS_PER_SECOND;
/// The range of times for which a waiting agent's avatar holds a glance to one side.
const ASIDE_TICKS: std::ops::Range<u64> = TICKS_PER_SECOND..3 * TICKS_PER_SECOND;

/// The glance that a waiting agent's avatar is holding, and the tick at which that glance ends.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Idling {
    glance: Glance,
    until: u64,
}

impl Idling {
    /// Returns where a waiting avatar looks in this tick. It looks ahead and aside by turns, and copies each look aside
    /// from one of its person's recorded walks.
    pub fn glance(&mut self, graph: &Graph, now: u64, random: &mut impl Rng) -> Glance {
        if now >= self.until {
            let recordings = graph.own_recordings();
            let samples = recordings.choose(random).into_iter().flat_map(|it| it.samples());
            let glances = samples.map(|it| Glance::new(it.yaw, it.pitch)).filter(|it| *it != Glance::default());
            let candidate = glances.choose(random);
            let has_looked_ahead = self.until > 0 && self.glance == Glance::default();
            let aside = if has_looked_ahead { candidate } else { None };
            let ticks = random.random_range(if aside.is_some() { ASIDE_TICKS } else { AHEAD_TICKS });
            *self = Self { glance: aside.unwrap_or_default(), until: now + ticks };
        }
        self.glance
    }
}
