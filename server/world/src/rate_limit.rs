//! Rate limiting of what a person does, in world time.

use serde::{Deserialize, Serialize};

/// A token bucket: a rate limit that allows a burst, and then refills at a steady rate.
#[derive(Serialize, Deserialize)]
pub(crate) struct TokenBucket {
    per_tick: f32,
    burst: f32,
    left: f32,
    as_of: u64,
}

impl TokenBucket {
    pub fn new(per_second: f32, burst: f32) -> Self {
        Self { per_tick: per_second * courtyard_protocol::TICK_SECONDS, burst, left: burst, as_of: 0 }
    }

    /// Takes one token if there is one, and returns whether there was.
    pub fn spend(&mut self, now: u64) -> bool {
        self.left = (self.left + now.saturating_sub(self.as_of) as f32 * self.per_tick).min(self.burst);
        self.as_of = now;
        // A little under 1, since the refills add up with rounding.
        let is_allowed = self.left >= 0.999;
        if is_allowed {
            self.left -= 1.0;
        }
        is_allowed
    }
}
