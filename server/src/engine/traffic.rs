//! Between the clients' connections and the world: their messages in, and their frames out.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, Instant};

use courtyard_brain::internal::prefetch;
use courtyard_protocol::{Envelope, Id, ToServer};
use courtyard_world::{Import, Upload};

use super::{Client, Connection, Disconnect, Engine};
use crate::denial::Denial;
use crate::workers::off_the_tick;

/// What a client sent after a file, and how its connection then ended. It waits, so that all is done in the order sent.
pub(super) struct Held {
    messages: Vec<Envelope<ToServer>>,
    disconnect: Option<Disconnect>,
    /// A later connection by the same person, which comes in once these messages have been passed on.
    pub successor: Option<Connection>,
}

/// A file that has been read, with the person and the serial of the connection that sent it.
pub(super) type ReadFile = (Id, u64, anyhow::Result<Import>);

/// Returns once some connection has anything to do.
pub(super) async fn readable(clients: &mut BTreeMap<Id, Client>) {
    poll_fn(|context| {
        let mut heeded = clients.values_mut().filter(|client| client.held.is_none());
        let is_readable = heeded.any(|client| client.connection.transport.poll_readable(context).is_ready());
        if is_readable { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// Each one's connection is fetched from memory during the turn of the one before.
fn in_turn<'a, T>(clients: impl Iterator<Item = (T, &'a mut Client)>) -> impl Iterator<Item = (T, &'a mut Client)> {
    let mut clients = clients.peekable();
    std::iter::from_fn(move || {
        let turn = clients.next()?;
        if let Some((_, next)) = clients.peek() {
            prefetch(&*next.connection.transport);
        }
        Some(turn)
    })
}

impl Engine {
    /// Takes in all that clients have sent.
    pub(super) fn listen(&mut self) {
        let now = Instant::now();
        let mut senders = Vec::new();
        for (&person, client) in in_turn(self.clients.iter_mut()).filter(|(_, client)| client.held.is_none()) {
            let mut messages = Vec::new();
            let disconnect = client.connection.transport.receive(now, &mut messages);
            if disconnect.is_some() || !messages.is_empty() {
                senders.push((person, messages, disconnect));
            }
        }
        for (person, messages, disconnect) in senders {
            self.take_messages(person, messages, disconnect);
        }
    }

    /// Passes on the file, and what its sender sent after it.
    pub(super) fn go_on_after(&mut self, (person, serial, import): ReadFile) {
        let client = self.clients.get_mut(&person).filter(|client| client.connection.serial == serial);
        let Some(Held { messages, disconnect, successor }) = client.and_then(|client| client.held.take()) else {
            return;
        };
        match import {
            Ok(import) => {
                self.world.submit_import(import);
                self.take_messages(person, messages, disconnect);
            }
            Err(fault) => self.remove(person, Some(fault.into())),
        }
        if let Some(connection) = successor {
            self.arrive(connection);
        }
    }

    fn take_messages(&mut self, person: Id, messages: Vec<Envelope<ToServer>>, disconnect: Option<Disconnect>) {
        let mut messages = messages.into_iter();
        while let Some(Envelope { number, message }) = messages.next() {
            match message {
                ToServer::Intent(intent) if self.sessions.is_new(person, number) => {
                    if let Some(upload) = self.world.submit_or_take_upload(person, number, intent) {
                        let held = Held { messages: messages.collect(), disconnect, successor: None };
                        return self.read_file(person, upload, held);
                    }
                }
                ToServer::Intent(_) => {}
                ToServer::Wait { until } => {
                    if let Some(client) = self.clients.get_mut(&person) {
                        client.waits_until = until;
                    }
                }
                ToServer::Ask { ticket, question } => self.world.ask(person, ticket, question),
                _ => return self.remove(person, Some("malformed message: you are signed in already".into())),
            }
        }
        if let Some(disconnect) = disconnect {
            self.remove(person, None);
            if disconnect == Disconnect::ForGood {
                self.sessions.end(person);
            }
        }
    }

    fn read_file(&mut self, person: Id, upload: Upload, held: Held) {
        let Some(client) = self.clients.get_mut(&person) else { return };
        client.held = Some(held);
        let serial = client.connection.serial;
        self.imports.spawn(async move { (person, serial, off_the_tick(|| upload.read()).await) });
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
        let now = self.world.now();
        let mut lost = Vec::new();
        let mut has_sent = false;
        let due = in_turn(self.clients.iter_mut()).filter(|(person, client)| {
            (client.shown != Some(now)
                || client.is_behind
                || (self.settings.lockstep && self.world.owes_reply(**person)))
                && self.world.is_ready_for(**person)
                && client.connection.transport.has_room()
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
            client.shown = Some(now);
            client.is_behind = false;
            has_sent = true;
            frame.splice(..0, client.welcome.drain(..));
            let began = Instant::now();
            client.connection.transport.send(frame, began);
            *writing += began.elapsed();
        }
        for person in lost {
            self.remove(person, Some(Denial::Passing("the client fell too far behind the world".into())));
        }
        has_sent
    }
}
