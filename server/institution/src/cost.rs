//! Metering of rule evaluation, and the limit on what one task may cost.
//!
//! Cost is counted in operations and not in time, so that a run is the same on every machine. An operation is one node
//! of an expression, or one item that is read or copied. The counter is thread-local, because a task spans many calls
//! that only borrow the society, and other threads may be reading the same society.

use std::cell::Cell;

use crate::{Value, limits};

/// Cost, in operations of rule evaluation, of one audit record, which has to be stored and delivered to its addressees.
pub(crate) const RECORD: u64 = 300;
/// Cost, in operations of rule evaluation, of a call out of the interpreter, such as looking up a variable.
pub(crate) const LOOKUP: u64 = 8;

thread_local! {
    /// Total operations of rule evaluation counted on this thread so far.
    static SPENT: Cell<u64> = const { Cell::new(0) };
    /// The count of operations on this thread (`SPENT`) beyond which the current task's expressions fail.
    static CEILING: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Error for a task that has used more operations than its limit allows.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the rules take more than {} operations at once; shorten their lists, or use fewer loops", limits::COST)]
pub(crate) struct TooCostly;

/// Adds operations to this thread's count without checking the current task's limit. If the count passes the limit, the
/// next expression to be evaluated fails.
pub(crate) fn count(operations: u64) {
    SPENT.set(SPENT.get().wrapping_add(operations));
}

/// Adds the operations that are about to be done to this thread's count, and fails if the current task is then over its
/// limit.
pub(crate) fn spend(operations: u64) -> Result<(), TooCostly> {
    count(operations);
    if SPENT.get() > CEILING.get() { Err(TooCostly) } else { Ok(()) }
}

/// Runs a task whose expressions fail after `most` operations, and returns its result and its cost. A nested task is
/// bound by the outer task's limit too.
pub(crate) fn metered<T>(most: u64, task: impl FnOnce() -> T) -> (T, u64) {
    /// Guard that restores the enclosing task's limit on operations when it is dropped, even after a panic.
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
    /// Returns the number of operations that it takes to copy or compare this value.
    pub(crate) fn cost(&self) -> u64 {
        match self {
            Self::Bool(_) | Self::Int(_) => 1,
            Self::Text(text) => of_text(text),
            Self::List(items) => 3 + items.iter().map(Self::cost).sum::<u64>(),
            Self::Map(entries) => 3 + entries.iter().map(|(key, item)| of_text(key) + item.cost()).sum::<u64>(),
        }
    }
}
