//! Rate limiting by the server's own clock.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

/// Beyond so many keys with something spent, a new one is refused.
const MOST_KEYS: usize = 100_000;
const SWEEP_TIME: Duration = Duration::from_secs(30);

/// So many at once, and then one more in each interval.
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

    /// `rested` is when all that has been spent will have come back. An error is how long to wait.
    pub fn spend(self, rested: &mut Instant, count: u32, now: Instant) -> Result<(), Duration> {
        let after = (*rested).max(now) + self.interval * count;
        match (after - now).checked_sub(self.interval * self.burst).filter(|wait| !wait.is_zero()) {
            Some(wait) => Err(wait),
            None => {
                *rested = after;
                Ok(())
            }
        }
    }
}

/// One rate for each key.
pub(crate) struct Throttle<Key> {
    rate: Rate,
    /// With when it was last swept.
    rested: Mutex<(HashMap<Key, Instant>, Instant)>,
}

impl<Key: Hash + Eq> Throttle<Key> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, rested: Mutex::new((HashMap::new(), Instant::now())) }
    }

    pub fn spend(&self, key: Key, now: Instant) -> Result<(), Duration> {
        let (rested, swept) = &mut *lock(&self.rested);
        if now > *swept + SWEEP_TIME {
            rested.retain(|_, rested| *rested > now);
            *swept = now;
        }
        if rested.len() >= MOST_KEYS && !rested.contains_key(&key) {
            return Err(SWEEP_TIME);
        }
        self.rate.spend(rested.entry(key).or_insert(now), 1, now)
    }

    pub fn refund(&self, key: &Key) {
        if let Some(rested) = lock(&self.rested).0.get_mut(key) {
            *rested = rested.checked_sub(self.rate.interval).unwrap_or(*rested);
        }
    }
}

pub(crate) fn try_again(wait: Duration) -> String {
    format!("try again in {} s", wait.as_secs() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_one_in_each_interval_and_keys_do_not_share() {
        let throttle = Throttle::new(Rate::one_in(10, 3));
        let start = Instant::now();
        let spend = |key, seconds| throttle.spend(key, start + Duration::from_secs(seconds)).map_err(|it| it.as_secs());
        assert_eq!([0; 4].map(|at| spend("a", at)), [Ok(()), Ok(()), Ok(()), Err(10)]);
        assert_eq!([spend("b", 0), spend("a", 9), spend("a", 10), spend("a", 10)], [Ok(()), Err(1), Ok(()), Err(10)]);
        throttle.refund(&"a");
        assert_eq!([spend("a", 10), spend("a", 10)], [Ok(()), Err(10)]);
        assert_eq!(spend("c", 100), Ok(()));
        assert_eq!(lock(&throttle.rested).0.len(), 1);
    }
}
