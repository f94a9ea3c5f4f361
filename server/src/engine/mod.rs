//! The task that owns the world: it feeds it inputs, ticks it, and passes on what it returns.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use courtyard_protocol::{Envelope, Id, TICKS_PER_SECOND, ToClient, ToServer, encode_frame, name_key};
use courtyard_world::{PasswordCheck, SavedPerson, World};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};

use crate::accounts::{Account, Accounts};
use crate::store::Store;
use crate::{ServerError, Settings};

/// Requests that may wait for the engine. A full inbox slows the senders' reading.
pub(crate) const INBOX: usize = 1024;

pub(crate) enum Request {
    Arrive(Seat),
    Messages { person: Id, serial: u64, messages: Vec<Envelope<ToServer>> },
    Depart { person: Id, serial: u64 },
}

/// The engine's end of a connection.
pub(crate) struct Seat {
    pub account: Account,
    /// Tells this connection from an earlier one by the same person.
    pub serial: u64,
    pub frames: mpsc::Sender<Vec<u8>>,
    pub dismiss: oneshot::Sender<String>,
}

impl Seat {
    fn dismiss(self, reason: impl Into<String>) {
        self.dismiss.send(reason.into()).ok();
    }
}

struct Client {
    seat: Seat,
    waits_until: u64,
    /// The tick of the last frame sent. None until the welcome.
    shown: Option<u64>,
    /// Whether somebody has joined since then. Lockstep has no next tick to show that by.
    is_behind: bool,
}

pub(crate) struct Engine {
    world: World,
    store: Store,
    accounts: Arc<Accounts>,
    lockstep: bool,
    /// The keys of the hosts' names.
    hosts: Vec<String>,
    /// Whether anything has gone to the store since lockstep last waited for it.
    is_unflushed: bool,
    clients: BTreeMap<Id, Client>,
    /// People whose avatar and dogs are being read from the store.
    arriving: BTreeMap<Id, Seat>,
    loads: JoinSet<(Id, Result<SavedPerson, String>)>,
    /// Whether each password that was typed into a message is right, by person and ticket.
    verdicts: JoinSet<(Id, u64, bool)>,
}

impl Engine {
    pub fn new(world: World, store: Store, accounts: Arc<Accounts>, settings: &Settings) -> Self {
        let hosts = settings.hosts.iter().map(|name| name_key(name.trim())).collect();
        let (clients, arriving, loads, verdicts) = Default::default();
        Self {
            world,
            store,
            accounts,
            lockstep: settings.lockstep,
            hosts,
            is_unflushed: false,
            clients,
            arriving,
            loads,
            verdicts,
        }
    }

    /// Puts the agents that had orders open back to work.
    pub async fn resume_orders(&mut self) -> Result<(), ServerError> {
        for Account { id, name, .. } in self.store.busy_accounts().await?.into_iter().map(Account::from) {
            let saved = self.store.load_person(id).await;
            let resumed =
                saved.and_then(|saved| self.world.resume_orders(id, &name, saved).map_err(|it| it.to_string()));
            if let Err(cause) = resumed {
                tracing::error!(name, cause, "an agent's orders cannot go on, and are left as they are");
            }
        }
        Ok(())
    }

    pub async fn run(
        mut self,
        mut inbox: mpsc::Receiver<Request>,
        mut stop: oneshot::Receiver<()>,
    ) -> Result<(), ServerError> {
        let mut clock = interval(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
        let mut committed = self.store.committed();
        clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let everyone_waits = self.lockstep && self.everyone_waits();
            tokio::select! {
                _ = &mut stop => break,
                _ = clock.tick() => if self.lockstep { self.send_frames() } else { self.tick().await },
                Some(request) = inbox.recv() => self.handle(request),
                Some(Ok((person, loaded))) = self.loads.join_next() => self.admit(person, loaded),
                Some(Ok((person, ticket, is_right))) = self.verdicts.join_next() => self.world.verdict(person, ticket, is_right),
                Ok(()) = committed.changed() => {
                    self.world.committed(*committed.borrow_and_update());
                    self.send_frames();
                }
                () = tokio::task::consume_budget(), if everyone_waits => self.tick().await,
            }
        }
        while let Ok(request) = inbox.try_recv() {
            self.handle(request);
        }
        for person in self.clients.keys().copied().collect::<Vec<_>>() {
            self.remove(person, Some("the server is stopping"));
        }
        self.store.save(self.world.take_changes());
        self.store.close().await
    }

    fn everyone_waits(&self) -> bool {
        !self.clients.is_empty() && self.clients.values().all(|client| client.waits_until > self.world.now())
    }

    async fn tick(&mut self) {
        self.world.tick();
        self.check_passwords();
        if self.lockstep {
            let mut verdicts = std::mem::take(&mut self.verdicts).join_all().await;
            verdicts.sort_by_key(|(_, ticket, _)| *ticket);
            verdicts.into_iter().for_each(|(person, ticket, is_right)| self.world.verdict(person, ticket, is_right));
        }
        self.save();
        if self.lockstep && std::mem::take(&mut self.is_unflushed) {
            self.store.flush().await;
            self.world.committed(*self.store.committed().borrow());
        }
        self.world.take_faults().iter().for_each(|fault| tracing::warn!(fault, "a rule failed"));
        self.send_frames();
    }

    fn save(&mut self) {
        self.is_unflushed |= self.store.save(self.world.take_changes());
    }

    fn check_passwords(&mut self) {
        for PasswordCheck { person, ticket, password, .. } in self.world.take_password_checks() {
            let Some(client) = self.clients.get(&person) else { continue };
            let (accounts, name) = (self.accounts.clone(), client.seat.account.name.clone());
            self.verdicts
                .spawn(async move { (person, ticket, accounts.is_password_of(&name, password).await == Ok(true)) });
        }
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Arrive(seat) => self.arrive(seat),
            Request::Messages { person, serial, messages } => {
                let Some(client) = self.clients.get_mut(&person).filter(|client| client.seat.serial == serial) else {
                    return;
                };
                for Envelope { number, message } in messages {
                    match message {
                        ToServer::Intent(intent) => self.world.submit(person, number, intent),
                        ToServer::Wait { until } => client.waits_until = until,
                        ToServer::Ask { ticket, question } => self.world.ask(person, ticket, question),
                        _ => return self.remove(person, Some("malformed message: you are signed in already")),
                    }
                }
                if self.lockstep && self.world.owes_reply(person) {
                    self.send_frames();
                }
            }
            Request::Depart { person, serial } => {
                if self.clients.get(&person).is_some_and(|client| client.seat.serial == serial) {
                    self.remove(person, None);
                }
            }
        }
    }

    fn arrive(&mut self, seat: Seat) {
        const REPLACED: &str = "this account has signed in somewhere else";
        let person = seat.account.id;
        self.remove(person, Some(REPLACED));
        self.world.expect(person, true);
        if let Some(earlier) = self.arriving.insert(person, seat) {
            earlier.dismiss(REPLACED);
        } else {
            let store = self.store.clone();
            self.loads.spawn(async move { (person, store.load_person(person).await) });
        }
    }

    fn admit(&mut self, person: Id, loaded: Result<SavedPerson, String>) {
        self.world.expect(person, false);
        let Some(seat) = self.arriving.remove(&person).filter(|seat| !seat.frames.is_closed()) else { return };
        let Account { name, has_password, .. } = &seat.account;
        let (is_host, has_password) = (!has_password || self.hosts.contains(&name_key(name)), *has_password);
        let joined = |saved| {
            self.world
                .join(person, name, SavedPerson { is_host, has_password, ..saved })
                .map_err(|error| error.to_string())
        };
        match loaded.and_then(joined) {
            Ok(()) => {
                tracing::info!(name = seat.account.name, "joined");
                self.clients.insert(person, Client { seat, waits_until: 0, shown: None, is_behind: false });
                self.clients.values_mut().for_each(|client| client.is_behind = self.lockstep);
                self.save();
                self.send_frames();
            }
            Err(reason) => seat.dismiss(reason),
        }
    }

    fn remove(&mut self, person: Id, reason: Option<&str>) {
        let Some(client) = self.clients.remove(&person) else { return };
        tracing::info!(name = client.seat.account.name, "left");
        self.world.leave(person);
        self.save();
        if let Some(reason) = reason {
            client.seat.dismiss(reason);
        }
    }

    /// Builds a frame for each client who is behind or is owed a reply, and whose socket can take one.
    fn send_frames(&mut self) {
        let now = self.world.now();
        let mut lost = Vec::new();
        for (&person, client) in &mut self.clients {
            if (client.shown == Some(now) && !client.is_behind && !self.world.owes_reply(person))
                || !self.world.is_ready_for(person)
            {
                continue;
            }
            let Ok(room) = client.seat.frames.try_reserve() else { continue };
            let Some(mut frame) = self.world.frame_for(person) else {
                lost.push(person);
                continue;
            };
            client.is_behind = false;
            if client.shown.replace(now).is_none() {
                let name = client.seat.account.name.clone();
                frame.insert(0, ToClient::Welcome { you: person, name, lockstep: self.lockstep }.into());
            }
            room.send(encode_frame(&frame));
        }
        for person in lost {
            self.remove(person, Some("the client fell too far behind the world"));
        }
    }
}
