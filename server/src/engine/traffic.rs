//! Between the clients' connections and the world: their messages in, and their frames out.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, Instant};

use courtyard_brain::internal::prefetch;
use courtyard_protocol::{Envelope, Id, ToServer};

use super::{Client, Engine, Parting};
use crate::denial::Denial;

/// Returns once some connection has anything to do.
pub(super) async fn stirred(clients: &mut BTreeMap<Id, Client>) {
    poll_fn(|context| {
        let is_stirred = clients.values_mut().any(|client| client.seat.line.poll_stirred(context).is_ready());
        if is_stirred { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// Each one's connection is fetched from memory during the turn of the one before.
fn in_turn<'a, T>(clients: impl Iterator<Item = (T, &'a mut Client)>) -> impl Iterator<Item = (T, &'a mut Client)> {
    let mut clients = clients.peekable();
    std::iter::from_fn(move || {
        let turn = clients.next()?;
        clients.peek().into_iter().for_each(|(_, next)| prefetch(&*next.seat.line));
        Some(turn)
    })
}

impl Engine {
    /// Takes in all that clients have sent.
    pub(super) fn listen(&mut self) {
        let (now, mut messages, mut gone) = (Instant::now(), Vec::new(), Vec::new());
        for (&person, client) in in_turn(self.clients.iter_mut()) {
            let (mut parting, mut denial) = (client.seat.line.receive(now, &mut messages), None);
            for Envelope { number, message } in messages.drain(..) {
                match message {
                    ToServer::Intent(intent) if self.sessions.is_new(person, number) => {
                        self.world.submit(person, number, intent)
                    }
                    ToServer::Intent(_) => {}
                    ToServer::Wait { until } => client.waits_until = until,
                    ToServer::Ask { ticket, question } => self.world.ask(person, ticket, question),
                    _ => {
                        (parting, denial) =
                            (Some(Parting::ForNow), Some("malformed message: you are signed in already"));
                        break;
                    }
                }
            }
            gone.extend(parting.map(|parting| (person, parting, denial)));
        }
        for (person, parting, denial) in gone {
            self.remove(person, denial.map(Denial::from));
            if parting == Parting::ForGood {
                self.sessions.end(person);
            }
        }
    }

    /// Builds a frame for each client who is behind or is owed a reply, and whose socket can take one. Later ticks fold
    /// into the next frame that fits. Returns the time that the sockets took.
    pub(super) fn send_frames(&mut self) -> Duration {
        let mut writing = Duration::ZERO;
        // A frame holds one reply, and lockstep has no next tick for the others.
        while self.send_a_frame_each(&mut writing) && self.settings.lockstep {}
        writing
    }

    /// Returns whether any was sent.
    fn send_a_frame_each(&mut self, writing: &mut Duration) -> bool {
        let (now, mut lost, mut has_sent) = (self.world.now(), Vec::new(), false);
        let due = in_turn(self.clients.iter_mut()).filter(|(person, client)| {
            (client.shown != Some(now)
                || client.is_behind
                || (self.settings.lockstep && self.world.owes_reply(**person)))
                && self.world.is_ready_for(**person)
                && client.seat.line.has_room()
        });
        let (people, clients): (Vec<Id>, Vec<&mut Client>) = due.map(|(person, client)| (*person, client)).unzip();
        let frames = self.world.frames_for(people).into_iter().zip(clients);
        for ((person, frame), client) in in_turn(frames.filter(|((_, it), _)| !it.as_ref().is_some_and(Vec::is_empty)))
        {
            let Some(mut frame) = frame else {
                lost.push(person);
                continue;
            };
            self.sessions.number_events(person, &mut frame);
            (client.shown, client.is_behind, has_sent) = (Some(now), false, true);
            frame.splice(..0, client.welcome.drain(..));
            let began = Instant::now();
            client.seat.line.send(frame, began);
            *writing += began.elapsed();
        }
        for person in lost {
            self.remove(person, Some(Denial::Passing("the client fell too far behind the world".into())));
        }
        has_sent
    }
}
