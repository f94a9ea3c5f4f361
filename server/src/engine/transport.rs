//! The engine's interface to a connection, which is a websocket in the server and a simulated pipe in tests.

use std::task::{Context, Poll};
use std::time::Instant;

use courtyard_protocol::{Envelope, ToClient, ToServer};

use crate::denial::Denial;

/// The messages that are sent to a client together.
pub(crate) type Frame = Vec<Envelope<ToClient>>;

/// A non-blocking connection, which the engine reads before each tick and writes after it.
///
/// The engine polls connections because no input matters before the next tick. A task for each client, woken by each
/// message, would cost several times as much.
pub(crate) trait Transport: Send {
    /// Appends the messages that have arrived, and continues any unfinished send. Returns how the connection ended, if
    /// it has.
    fn receive(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Option<Disconnect>;

    /// Polls for work that [`Transport::receive`] could do, such as input to read or a send to continue. Only lockstep
    /// needs this, since it has no timed ticks.
    fn poll_readable(&mut self, context: &mut Context) -> Poll<()>;

    /// Whether everything sent so far has been written out, so that another frame may be sent.
    fn has_room(&self) -> bool;

    fn send(&mut self, frame: Frame, now: Instant);

    /// Closes the connection, and gives the client the reason if there is one.
    fn close(self: Box<Self>, denial: Option<Denial>);
}

/// How a connection ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Disconnect {
    /// The client closed the connection deliberately, so its session ends too.
    ForGood,
    /// The connection was lost or cut off, so the client's session is kept for a reconnection.
    ForNow,
}
