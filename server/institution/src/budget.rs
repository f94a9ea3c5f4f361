//! Sharing out the time for rules, so that a costly institution slows itself and not the world.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{cost, limits};

/// After a budget has run out, its workers keep to their shares for so many ticks.
const STRAIN_TICKS: u64 = 20;

/// A leaky bucket of [operations](crate::cost), which some workers share: an institution's scenes, or its visitors.
///
/// While it is full, they all wait. Each then rests in proportion to what it last used, so that the first in line
/// cannot starve the others.
#[derive(Debug, Default)]
pub struct Budget {
    /// What has been used, and has yet to leak away. Threads share it.
    used: AtomicU64,
    tick: u64,
    strained_until: u64,
}

/// The tick of its budget until which a worker has used up its share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rest(u64);

impl Clone for Budget {
    fn clone(&self) -> Self {
        Self { used: self.used.load(Relaxed).into(), ..*self }
    }
}

impl Budget {
    /// Lets one tick pass.
    pub fn tick(&mut self) {
        self.tick += 1;
        if self.is_spent() {
            self.strained_until = self.tick + STRAIN_TICKS;
        }
        let used = self.used.get_mut();
        *used = used.saturating_sub(limits::COST_PER_TICK);
    }

    /// Whether all its workers must wait.
    pub fn is_spent(&self) -> bool {
        self.used.load(Relaxed) >= limits::COST
    }

    /// Whether one worker must wait, for having had more than its share.
    pub fn holds_back(&self, rest: Rest) -> bool {
        self.tick < self.strained_until.min(rest.0)
    }

    /// Counts a task of one of so many workers, and adds to that worker's rest.
    pub fn charge(&self, Cost(cost): Cost, rest: &mut Rest, workers: usize) {
        if cost > 0 {
            self.used.fetch_add(cost, Relaxed);
            rest.0 = rest.0.max(self.tick + cost * workers as u64 / limits::COST_PER_TICK);
        }
    }
}

/// What a task has used.
#[derive(Clone, Copy)]
pub struct Cost(u64);

impl Cost {
    /// Whether the task ran no rules.
    pub fn is_nothing(self) -> bool {
        self.0 == 0
    }

    /// Runs a task, whose expressions fail at the limit on cost.
    pub fn of<T>(task: impl FnOnce() -> T) -> (T, Self) {
        Self::of_one_in(1, task)
    }

    /// The same for one of several tasks that cannot wait, and so share that limit.
    pub fn of_one_in<T>(tasks: usize, task: impl FnOnce() -> T) -> (T, Self) {
        let (done, cost) = cost::metered(limits::COST / tasks.clamp(1, 100) as u64, task);
        (done, Self(cost))
    }
}
