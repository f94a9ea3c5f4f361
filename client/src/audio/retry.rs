//! The retry policy for an audio stream that has failed. The microphone and the speakers share it.

use std::time::Duration;

use super::fault::Fault;

/// How long an audio stream must run for its device to count as working. A stream that fails after that long is always
/// reopened, with a fresh count of tries.
const PROVEN_AGE: Duration = Duration::from_secs(10);
const MAX_TRIES: u32 = 6;
/// How much longer each retry waits than the one before.
const PAUSE_STEP: Duration = Duration::from_millis(250);

/// The retry state of one stream: the number of tries since it last worked for long.
#[derive(Default)]
pub(super) struct RetryPolicy {
    tries: u32,
}

impl RetryPolicy {
    /// Returns how long to wait before reopening an audio stream that `fault` ended after it had run for `age`, or
    /// `None` to give up.
    ///
    /// An invalidated stream is retried however briefly it ran, since a Bluetooth headset changes its rate just after
    /// it is opened. The headset may then be missing for a moment, so once tries have begun, any fault brings another.
    pub fn pause_after(&mut self, fault: &Fault, age: Duration) -> Option<Duration> {
        if age > PROVEN_AGE {
            self.tries = 0;
        }
        let may_pass = age > PROVEN_AGE || *fault == Fault::Invalidated || self.tries > 0;
        if !may_pass || self.tries == MAX_TRIES {
            self.tries = 0;
            return None;
        }
        let pause = PAUSE_STEP * self.tries;
        self.tries += 1;
        Some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const YOUNG: Duration = Duration::from_millis(300);

    #[test]
    fn a_headset_that_changes_rate_and_is_missing_for_a_moment_is_opened_again() {
        let mut reopening = RetryPolicy::default();
        assert_eq!(reopening.pause_after(&Fault::Invalidated, YOUNG), Some(Duration::ZERO));
        assert_eq!(reopening.pause_after(&Fault::NoneFound, Duration::ZERO), Some(PAUSE_STEP));
    }

    #[test]
    fn a_device_that_never_works_is_given_up_and_one_that_keeps_working_never_is() {
        let mut reopening = RetryPolicy::default();
        assert_eq!(reopening.pause_after(&Fault::Busy, Duration::ZERO), None);
        let tries = (0..100).map_while(|_| reopening.pause_after(&Fault::Invalidated, YOUNG));
        assert_eq!(tries.count(), MAX_TRIES as usize);
        assert!((0..100).all(|_| reopening.pause_after(&Fault::Stopped, PROVEN_AGE * 2) == Some(Duration::ZERO)));
    }
}
