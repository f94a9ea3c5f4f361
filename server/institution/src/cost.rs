//! The cost of running rules, and the ceiling on what one task may cost.
//!
//! Cost is counted in operations and not in time, so that a run is the same on every machine. An operation is one part
//! of an expression, or one item that is read or copied. The count belongs to the thread, since a task is spread over
//! many calls that only borrow the society, and other threads may be looking at the same one.

use std::cell::Cell;

use crate::{Value, limits};

/// A record is also stored, and delivered to everybody.
pub(crate) const RECORD: u64 = 300;
/// A call that leaves the expression, such as to look up a variable.
pub(crate) const LOOKUP: u64 = 8;

thread_local! {
    /// All the operations of this thread so far.
    static SPENT: Cell<u64> = const { Cell::new(0) };
    /// The count past which the task under way fails.
    static CEILING: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// The task under way has passed its ceiling.
pub(crate) struct TooCostly;

impl From<TooCostly> for String {
    fn from(_: TooCostly) -> Self {
        format!("the rules take more than {} operations at once; shorten their lists, or use fewer loops", limits::COST)
    }
}

/// Counts work that cannot fail. If it passes the ceiling, the next expression does.
pub(crate) fn count(operations: u64) {
    SPENT.set(SPENT.get().wrapping_add(operations));
}

/// Counts work that is about to be done, unless the task has passed its ceiling.
pub(crate) fn spend(operations: u64) -> Result<(), TooCostly> {
    count(operations);
    if SPENT.get() > CEILING.get() { Err(TooCostly) } else { Ok(()) }
}

/// Runs a task, whose expressions fail once it has cost `most`, and returns its cost too.
/// A task inside another keeps to both ceilings.
pub(crate) fn metered<T>(most: u64, task: impl FnOnce() -> T) -> (T, u64) {
    /// Puts the outer task's ceiling back, even after a panic.
    struct Outer(u64);
    impl Drop for Outer {
        fn drop(&mut self) {
            CEILING.set(self.0);
        }
    }
    let before = SPENT.get();
    let outer = Outer(CEILING.get());
    CEILING.set(outer.0.min(before.saturating_add(most)));
    (task(), SPENT.get().wrapping_sub(before))
}

pub(crate) fn of_text(text: &str) -> u64 {
    3 + text.len() as u64 / 16
}

impl Value {
    /// What it costs to copy or to compare.
    pub(crate) fn cost(&self) -> u64 {
        match self {
            Self::Bool(_) | Self::Int(_) => 1,
            Self::Text(text) => of_text(text),
            Self::List(items) => 3 + items.iter().map(Self::cost).sum::<u64>(),
            Self::Map(entries) => 3 + entries.iter().map(|(key, item)| of_text(key) + item.cost()).sum::<u64>(),
        }
    }
}
