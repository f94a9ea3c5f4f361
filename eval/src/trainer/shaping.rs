//! The trainer's methods for shaping: rewarding only the better half of what the dog has lately offered.

use super::{PATIENCE_OFFERS, Trainer};

/// How many of a trick's recent performances give the median score that the next must reach to be rewarded.
const RECENT: usize = 5;

impl Trainer {
    /// Watches the paw-shake trick that has just begun, for a second. Returns the greatest height that the paw reached,
    /// in metres.
    pub async fn paw_height(&mut self) -> f64 {
        let mut highest = 0.0f32;
        self.observe(1.0, |dog| highest = highest.max(dog.paw.y)).await;
        highest.into()
    }

    /// Watches the trick that has just begun until it ends. Returns how long it lasted, in seconds.
    pub async fn duration(&mut self) -> f64 {
        let began = self.look().since;
        self.watch_walk().await;
        self.now() - began
    }

    /// Measures and rewards the next `count` performances of a trick. Returns the measurements.
    pub async fn sample(
        &mut self,
        trick: &str,
        count: usize,
        measure: impl AsyncFn(&mut Self) -> f64,
    ) -> Option<Vec<f64>> {
        let mut samples = Vec::new();
        while samples.len() < count {
            self.await_trick(trick).await?;
            samples.push(measure(self).await);
            self.judge(true).await;
        }
        Some(samples)
    }

    /// Rewards a trick whenever it scores at least the median of its last few performances, until `rewards` have been
    /// given.
    pub async fn shape(&mut self, trick: &str, rewards: usize, score: impl AsyncFn(&mut Self) -> f64) -> Option<()> {
        let mut scores: Vec<f64> = Vec::new();
        let mut given = 0;
        while given < rewards {
            if scores.len() >= PATIENCE_OFFERS {
                return None;
            }
            self.await_trick(trick).await?;
            let score = score(self).await;
            let mut recent = scores[scores.len().saturating_sub(RECENT)..].to_vec();
            recent.sort_by(f64::total_cmp);
            scores.push(score);
            let clicks = self.approves(recent.get(recent.len() / 2).is_none_or(|median| score >= *median));
            if clicks {
                self.react_late().await;
                self.click_and_treat().await;
                given += 1;
            }
        }
        Some(())
    }
}
