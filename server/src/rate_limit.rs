//! Rate limiting in real time, for sign-ins, password guesses and traffic. The world has its own limits, counted in
//! ticks.
//!
//! Each limit is a token bucket, stored as the one instant at which it will be full again (the generic cell rate
//! algorithm).

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

/// The most keys that a rate limiter tracks. Beyond that it refuses new keys, which bounds its memory.
const MAX_KEYS: usize = 100_000;
/// How often a rate limiter forgets the keys whose token buckets are full again, to free their memory.
const SWEEP_TIME: Duration = Duration::from_secs(30);

/// A rate limit: a bucket of `burst` tokens, which regains one token in each `interval`.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub burst: u32,
    pub interval: Duration,
}

impl Rate {
    pub const fn per_second(count: u32, burst: u32) -> Self {
        Self { burst, interval: Duration::from_nanos(1_000_000_000 / count as u64) }
    }

    pub const fn one_in(seconds: u64, burst: u32) -> Self {
        Self { burst, interval: Duration::from_secs(seconds) }
    }

    /// Takes `count` tokens from the bucket that will be full at `full_at`, or returns how long to wait for them.
    pub fn spend(self, full_at: &mut Instant, count: u32, now: Instant) -> Result<(), Duration> {
        let new_full_at = (*full_at).max(now) + self.interval * count;
        let wait = (new_full_at - now).saturating_sub(self.interval * self.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        *full_at = new_full_at;
        Ok(())
    }
}

/// Applies one rate limit separately to each key, such as an address or an account.
pub(crate) struct RateLimiter<Key> {
    rate: Rate,
    buckets: Mutex<Buckets<Key>>,
}

struct Buckets<Key> {
    /// When each key's token bucket will be full again. A missing key has a full bucket.
    full_at: HashMap<Key, Instant>,
    last_sweep: Instant,
}

impl<Key: Hash + Eq> RateLimiter<Key> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, buckets: Mutex::new(Buckets { full_at: HashMap::new(), last_sweep: Instant::now() }) }
    }

    /// Takes one token from a key's bucket, or returns how long to wait for it.
    pub fn spend(&self, key: Key, now: Instant) -> Result<(), Duration> {
        let Buckets { full_at, last_sweep } = &mut *lock(&self.buckets);
        if now > *last_sweep + SWEEP_TIME {
            full_at.retain(|_, full_at| *full_at > now);
            *last_sweep = now;
        }
        if full_at.len() >= MAX_KEYS && !full_at.contains_key(&key) {
            return Err(SWEEP_TIME);
        }
        self.rate.spend(full_at.entry(key).or_insert(now), 1, now)
    }

    /// Gives one token back to a key's bucket.
    pub fn refund(&self, key: &Key) {
        if let Some(full_at) = lock(&self.buckets).full_at.get_mut(key) {
            *full_at = full_at.checked_sub(self.rate.interval).unwrap_or(*full_at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_one_in_each_interval_and_keys_do_not_share() {
        let limiter = RateLimiter::new(Rate::one_in(10, 3));
        let start = Instant::now();
        let spend = |key, seconds| limiter.spend(key, start + Duration::from_secs(seconds)).map_err(|it| it.as_secs());
        assert_eq!([0; 4].map(|at| spend("a", at)), [Ok(()), Ok(()), Ok(()), Err(10)]);
        assert_eq!([spend("b", 0), spend("a", 9), spend("a", 10), spend("a", 10)], [Ok(()), Err(1), Ok(()), Err(10)]);
        limiter.refund(&"a");
        assert_eq!([spend("a", 10), spend("a", 10)], [Ok(()), Err(10)]);
        assert_eq!(spend("c", 100), Ok(()));
        assert_eq!(lock(&limiter.buckets).full_at.len(), 1);
    }
}
