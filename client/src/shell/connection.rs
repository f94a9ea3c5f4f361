//! The task that owns the socket, and reconnects when it is lost. A stalled network holds up nothing else.

use std::time::Duration;

use courtyard_link::{Frame, LinkError, Socket};
use courtyard_protocol::{Envelope, ToServer};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

/// The most events that wait for the driver. Beyond that the socket is not read.
const MAX_WAITING_EVENTS: usize = 16;

/// The queue of messages for one connection. Each connection has a new one, so that no message crosses to the next.
pub(super) type Outbox = mpsc::UnboundedSender<Vec<Envelope<ToServer>>>;

/// What the socket's task tells the driver.
pub(super) enum SocketEvent {
    Frame(Frame),
    Interrupted(LinkError),
    Reconnected(Frame, Outbox),
    Failed(LinkError),
}

/// Starts the task. After a lost connection it tries to reconnect for `reconnect_time`.
pub(super) fn spawn(
    tasks: &mut JoinSet<()>,
    socket: Socket,
    reconnect_time: Duration,
) -> (Outbox, mpsc::Receiver<SocketEvent>) {
    let (outbox, outgoing) = mpsc::unbounded_channel();
    let (sender, events) = mpsc::channel(MAX_WAITING_EVENTS);
    tasks.spawn(Connection { socket, outgoing, events: sender }.run(reconnect_time));
    (outbox, events)
}

struct Connection {
    socket: Socket,
    outgoing: mpsc::UnboundedReceiver<Vec<Envelope<ToServer>>>,
    events: mpsc::Sender<SocketEvent>,
}

impl Connection {
    async fn run(mut self, reconnect_time: Duration) {
        loop {
            let error = self.exchange_until_lost().await;
            if error.may_pass() {
                self.report(SocketEvent::Interrupted(error.clone())).await;
            }
            match self.socket.rejoin(error, reconnect_time).await {
                Ok(first_frame) => {
                    let (outbox, outgoing) = mpsc::unbounded_channel();
                    self.outgoing = outgoing;
                    self.report(SocketEvent::Reconnected(first_frame, outbox)).await;
                }
                Err(error) => return self.report(SocketEvent::Failed(error)).await,
            }
        }
    }

    async fn exchange_until_lost(&mut self) -> LinkError {
        loop {
            tokio::select! {
                received = self.socket.receive() => match received {
                    Ok(frame) => self.report(SocketEvent::Frame(frame)).await,
                    Err(error) => return error,
                },
                Some(mut messages) = self.outgoing.recv() => {
                    // Whatever else is waiting shares the frame.
                    while let Ok(more) = self.outgoing.try_recv() {
                        messages.extend(more);
                    }
                    if let Err(error) = self.socket.send(messages).await {
                        return error;
                    }
                }
            }
        }
    }

    async fn report(&mut self, event: SocketEvent) {
        // It fails only once the window has left the world, which ends this task too.
        self.events.send(event).await.ok();
    }
}
