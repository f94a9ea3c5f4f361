use serde::{Deserialize, Serialize};

/// A rate limit in world time: a token bucket.
#[derive(Serialize, Deserialize)]
pub(crate) struct Allowance {
    per_tick: f32,
    burst: f32,
    left: f32,
    as_of: u64,
}

impl Allowance {
    pub fn new(per_second: f32, burst: f32) -> Self {
        Self { per_tick: per_second * courtyard_protocol::TICK_SECONDS, burst, left: burst, as_of: 0 }
    }

    /// Uses one token, if there is one.
    pub fn spend(&mut self, now: u64) -> bool {
        self.left = (self.left + now.saturating_sub(self.as_of) as f32 * self.per_tick).min(self.burst);
        self.as_of = now;
        let allowed = self.left >= 0.999;
        self.left -= f32::from(allowed);
        allowed
    }
}
