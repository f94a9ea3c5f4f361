//! Rate limiting for rule evaluation, so that a costly institution slows only itself and not the world.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{cost, limits};

/// Number of ticks, after a budget of rule evaluation runs out, during which each scene or visitor that shares the
/// budget is held to its fair share.
const STRAIN_TICKS: u64 = 20;

/// A leaky bucket of operations, shared by several workers: an institution's scenes, or its visitors.
///
/// While the bucket is full, every worker waits. Each then rests in proportion to what it last used, so that the first
/// in line cannot starve the others.
#[derive(Debug, Default)]
pub struct Budget {
    /// The level of the leaky bucket: operations of rule evaluation that have been charged and have not yet leaked
    /// away. Atomic, because threads share the budget.
    used: AtomicU64,
    tick: u64,
    /// The tick until which each worker (a scene or a visitor) must wait out its [`Rest`] between tasks. Rests are
    /// enforced only for a while after the budget runs out.
    strained_until: u64,
}

/// The cooldown of one worker (a scene or a visitor): the tick until which it has used up its share of a [`Budget`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Rest(u64);

impl Clone for Budget {
    fn clone(&self) -> Self {
        Self { used: self.used.load(Relaxed).into(), ..*self }
    }
}

impl Budget {
    /// Advances the budget by one tick, and leaks one tick's allowance of operations.
    pub fn tick(&mut self) {
        self.tick += 1;
        if self.is_spent() {
            self.strained_until = self.tick + STRAIN_TICKS;
        }
        let used = self.used.get_mut();
        *used = used.saturating_sub(limits::COST_PER_TICK);
    }

    /// Returns whether the budget's operations are used up for now, so that everything that shares it must wait.
    pub fn is_spent(&self) -> bool {
        self.used.load(Relaxed) >= limits::COST
    }

    /// Returns whether the worker (a scene or a visitor) with the cooldown `rest` must wait, because the budget ran out
    /// recently and this worker has had more than its share.
    pub fn holds_back(&self, rest: Rest) -> bool {
        self.tick < self.strained_until.min(rest.0)
    }

    /// Charges a task's cost to the budget, and extends `rest`, the cooldown of the scene or visitor that ran the task,
    /// in proportion. `workers` is how many share the budget.
    pub fn charge(&self, Cost(cost): Cost, rest: &mut Rest, workers: usize) {
        if cost > 0 {
            self.used.fetch_add(cost, Relaxed);
            rest.0 = rest.0.max(self.tick + cost * workers as u64 / limits::COST_PER_TICK);
        }
    }
}

/// The number of operations of rule evaluation that a task used.
#[derive(Clone, Copy)]
pub struct Cost(u64);

impl Cost {
    /// Returns whether the task evaluated no rules at all.
    pub fn is_nothing(self) -> bool {
        self.0 == 0
    }

    /// Runs a task, and returns its result and the operations that it used. Rule expressions inside the task fail once
    /// it has used more than `limits::COST`.
    pub fn of<T>(task: impl FnOnce() -> T) -> (T, Self) {
        Self::of_one_in(1, task)
    }

    /// Runs one of `tasks` tasks that must all run now, and returns its result and the operations that it used. Its
    /// limit is an equal share of `limits::COST`, but at least a hundredth.
    pub fn of_one_in<T>(tasks: usize, task: impl FnOnce() -> T) -> (T, Self) {
        let (done, cost) = cost::metered(limits::COST / tasks.clamp(1, 100) as u64, task);
        (done, Self(cost))
    }
}
