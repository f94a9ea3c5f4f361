//! Logs how fast the window draws, for `RUST_LOG=courtyard=debug`.

use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct FrameRate {
    /// When the count began.
    since: Option<Instant>,
    frames: u32,
}

impl FrameRate {
    pub fn count(&mut self, now: Instant, dogs_in_view: impl FnOnce() -> usize) {
        let time = now - *self.since.get_or_insert(now);
        if time >= PERIOD {
            let frames_per_second = f64::from(self.frames) / time.as_secs_f64();
            tracing::debug!(frames_per_second, dogs_in_view = dogs_in_view(), "drawing");
            *self = Self { since: Some(now), frames: 0 };
        }
        self.frames += 1;
    }
}
