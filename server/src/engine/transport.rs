//! What the engine needs of a connection.

use std::task::{Context, Poll};
use std::time::Instant;

use courtyard_protocol::{Envelope, ToClient, ToServer};

use crate::denial::Denial;

pub(crate) type Frame = Vec<Envelope<ToClient>>;

/// Nothing that a client sends matters before the next tick, so the engine itself reads and writes, and never waits.
/// A task for each client, woken by each message, would cost several times as much.
pub(crate) trait Transport: Send {
    /// Adds what has come, and goes on with any sending. Returns how the connection has ended, if it has.
    fn receive(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Option<Disconnect>;

    /// Ready when there is something for [`Transport::receive`] to do. It is only for lockstep, which has no next tick to wait for.
    fn poll_readable(&mut self, context: &mut Context) -> Poll<()>;

    /// Whether all that was sent has left.
    fn has_room(&self) -> bool;

    fn send(&mut self, frame: Frame, now: Instant);

    /// With the reason, unless it has ended by itself.
    fn close(self: Box<Self>, denial: Option<Denial>);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Disconnect {
    /// The client said goodbye.
    ForGood,
    /// Their session waits for them.
    ForNow,
}
