//! When a stream that has failed is opened again unasked. The microphone and the speakers follow the same rule.

use std::time::Duration;

use super::fault::Fault;

/// A stream that has worked for this long had a sound device, whatever ended it.
const PROVEN: Duration = Duration::from_secs(10);
const MOST_TRIES: u32 = 6;
/// Each try waits this much longer than the one before.
const PAUSE_STEP: Duration = Duration::from_millis(250);

/// A count of the tries since a stream last worked for long.
#[derive(Default)]
pub(super) struct Reopening {
    tries: u32,
}

impl Reopening {
    /// How long to wait before opening again, after a fault that ended a stream of this age. None is to give up.
    ///
    /// An invalidated stream is no broken device, however young: a Bluetooth headset changes its rate just after it is
    /// opened. It may then be missing for a moment, so once tries have begun, any fault brings another.
    pub fn pause_after(&mut self, fault: &Fault, age: Duration) -> Option<Duration> {
        if age > PROVEN {
            self.tries = 0;
        }
        let may_pass = age > PROVEN || *fault == Fault::Invalidated || self.tries > 0;
        if !may_pass || self.tries == MOST_TRIES {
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
        let mut reopening = Reopening::default();
        assert_eq!(reopening.pause_after(&Fault::Invalidated, YOUNG), Some(Duration::ZERO));
        assert_eq!(reopening.pause_after(&Fault::NoneFound, Duration::ZERO), Some(PAUSE_STEP));
    }

    #[test]
    fn a_device_that_never_works_is_given_up_and_one_that_keeps_working_never_is() {
        let mut reopening = Reopening::default();
        assert_eq!(reopening.pause_after(&Fault::Busy, Duration::ZERO), None);
        let tries = (0..100).map_while(|_| reopening.pause_after(&Fault::Invalidated, YOUNG));
        assert_eq!(tries.count(), MOST_TRIES as usize);
        assert!((0..100).all(|_| reopening.pause_after(&Fault::Stopped, PROVEN * 2) == Some(Duration::ZERO)));
    }
}
