//! The engine's network I/O: passing clients' messages to the world, and sending the world's frames to them.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, Instant};

use courtyard_protocol::{Envelope, Id, ToServer};
use courtyard_world::{Import, Upload};

use super::{Client, Connection, Disconnect, Engine};
use crate::denial::Refusal;
use crate::workers::run_on_worker;

/// The messages that a client sent after uploading a file, and any disconnection that followed. They wait until the
/// file has been parsed, so that everything happens in the order sent.
pub(super) struct HeldInput {
    messages: Vec<Envelope<ToServer>>,
    disconnect: Option<Disconnect>,
    /// A newer connection by the person who uploaded the file. It joins the world once the held-back messages have been
    /// handled.
    pub successor: Option<Connection>,
}

/// The result of parsing an upload, with the id of its sender and the serial number of their connection.
pub(super) type ParsedUpload = (Id, u64, anyhow::Result<Import>);

/// Waits until some client's connection has input to read, or pending output that can now be written.
pub(super) async fn readable(clients: &mut BTreeMap<Id, Client>) {
    poll_fn(|context| {
        let mut heeded = clients.values_mut().filter(|client| client.held.is_none());
        let is_readable = heeded.any(|client| client.connection.transport.poll_readable(context).is_ready());
        if is_readable { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl Engine {
    /// Reads every client's connection, and passes the messages to the world.
    pub(super) fn read_clients(&mut self) {
        let now = Instant::now();
        let mut senders = Vec::new();
        for (&person, client) in self.clients.iter_mut().filter(|(_, client)| client.held.is_none()) {
            let mut messages = Vec::new();
            let disconnect = client.connection.transport.receive(now, &mut messages);
            if disconnect.is_some() || !messages.is_empty() {
                senders.push((person, messages, disconnect));
            }
        }
        for (person, messages, disconnect) in senders {
            self.handle_messages(person, messages, disconnect);
        }
    }

    /// Gives the world an uploaded file that has been parsed, and then the messages that its sender sent after it,
    /// which were held back meanwhile.
    pub(super) fn finish_import(&mut self, (person, serial, import): ParsedUpload) {
        let client = self.clients.get_mut(&person).filter(|client| client.connection.serial == serial);
        let Some(HeldInput { messages, disconnect, successor }) = client.and_then(|client| client.held.take()) else {
            return;
        };
        match import {
            Ok(import) => {
                self.world.submit_import(import);
                self.handle_messages(person, messages, disconnect);
            }
            Err(fault) => self.remove(person, Some(fault.into())),
        }
        if let Some(connection) = successor {
            self.arrive(connection);
        }
    }

    /// Passes one client's messages to the world in order. If one uploads a file, those after it are held back until
    /// the file has been parsed.
    fn handle_messages(&mut self, person: Id, messages: Vec<Envelope<ToServer>>, disconnect: Option<Disconnect>) {
        let mut messages = messages.into_iter();
        while let Some(Envelope { number, message }) = messages.next() {
            match message {
                ToServer::Intent(intent) if self.sessions.is_new(person, number) => {
                    if let Some(upload) = self.world.submit_or_take_upload(person, number, intent) {
                        let held = HeldInput { messages: messages.collect(), disconnect, successor: None };
                        return self.parse_upload(person, upload, held);
                    }
                }
                ToServer::Intent(_) => {}
                ToServer::Wait { until } => {
                    if let Some(client) = self.clients.get_mut(&person) {
                        client.waits_until = until;
                    }
                }
                ToServer::Ask { ticket, question } => self.world.ask(person, ticket, question),
                _ => return self.remove(person, Some(Refusal::SignedInAlready.into())),
            }
        }
        if let Some(disconnect) = disconnect {
            self.remove(person, None);
            if disconnect == Disconnect::ForGood {
                self.sessions.end(person);
            }
        }
    }

    /// Starts to parse an upload on a worker thread.
    fn parse_upload(&mut self, person: Id, upload: Upload, held: HeldInput) {
        let Some(client) = self.clients.get_mut(&person) else { return };
        client.held = Some(held);
        let serial = client.connection.serial;
        self.imports.spawn(async move { (person, serial, run_on_worker(|| upload.read()).await) });
    }

    /// Sends a frame to each client who has not seen the world's latest state or is owed a reply, and whose socket has
    /// room. A skipped client's next frame covers the ticks that it missed. Returns the time spent writing to sockets.
    pub(super) fn send_frames(&mut self) -> Duration {
        let mut writing = Duration::ZERO;
        // A frame holds at most one reply, and in lockstep there may be no next tick to send the others.
        while self.send_a_frame_each(&mut writing) && self.settings.lockstep {}
        writing
    }

    /// Sends one frame to each client who is due one, and adds the time spent writing to sockets to `writing`. Returns
    /// whether any frame was sent.
    fn send_a_frame_each(&mut self, writing: &mut Duration) -> bool {
        let now = self.world.now();
        let mut lost = Vec::new();
        let mut has_sent = false;
        let due = self.clients.iter_mut().filter(|(person, client)| {
            (client.shown != Some(now)
                || client.is_behind
                || (self.settings.lockstep && self.world.owes_reply(**person)))
                && self.world.is_ready_for(**person)
                && client.connection.transport.has_room()
        });
        let (people, clients): (Vec<Id>, Vec<&mut Client>) = due.map(|(person, client)| (*person, client)).unzip();
        let frames = self.world.frames_for(people).into_iter().zip(clients);
        for ((person, frame), client) in frames.filter(|((_, it), _)| !it.as_ref().is_some_and(Vec::is_empty)) {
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
            self.remove(person, Some(Refusal::FellBehind.into()));
        }
        has_sent
    }
}
