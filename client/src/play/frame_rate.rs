//! Measures the frame rate, and lowers the render scale when frames come too slowly. `RUST_LOG=courtyard=debug` logs
//! the rate and the scale.

use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(1);
/// The render scales to choose from, as shares of the picture's width and height.
const SHARPNESS: [f32; 5] = [1.0, 0.84, 0.71, 0.6, 0.5];
/// The frames a second below which the render scale is lowered.
const TOO_FEW: f64 = 15.5;
/// The frames a second above which a lowered render scale is raised again.
const PLENTY: f64 = 18.5;

pub(super) struct FrameRate {
    may_soften: bool,
    /// When the present period of counting frames began, or `None` before the first frame.
    since: Option<Instant>,
    frames: u32,
    softness: usize,
}

impl FrameRate {
    pub fn new(may_soften: bool) -> Self {
        Self { may_soften, since: None, frames: 0, softness: 0 }
    }

    pub fn sharpness(&self) -> f32 {
        SHARPNESS[self.softness]
    }

    pub fn count(&mut self, now: Instant, dogs_in_view: impl FnOnce() -> usize) {
        let time = now - *self.since.get_or_insert(now);
        if time >= PERIOD {
            let frames_per_second = f64::from(self.frames) / time.as_secs_f64();
            tracing::debug!(frames_per_second, sharpness = self.sharpness(), dogs_in_view = dogs_in_view(), "drawing");
            if frames_per_second > PLENTY {
                self.softness = self.softness.saturating_sub(1);
            } else if frames_per_second < TOO_FEW && self.may_soften {
                self.softness = (self.softness + 1).min(SHARPNESS.len() - 1);
            }
            self.since = Some(now);
            self.frames = 0;
        }
        self.frames += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_as_sharp_as_the_frame_rate_allows() {
        let mut rate = FrameRate::new(true);
        let mut now = Instant::now();
        let mut settle = |full_picture_ms: f32| {
            for _ in 0..300 {
                now += Duration::from_secs_f32((20.0 + full_picture_ms * rate.sharpness().powi(2)) / 1000.0);
                rate.count(now, || 0);
            }
            rate.sharpness()
        };
        assert_eq!([10.0, 70.0, 500.0, 10.0].map(&mut settle), [1.0, 0.71, 0.5, 1.0]);
    }
}
