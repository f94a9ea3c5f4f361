//! Letting people in, and putting them out.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use courtyard_protocol::{Id, ToClient};
use courtyard_world::Arrival;

use super::{Client, Engine, Resumption, Transport};
use crate::accounts::Account;
use crate::denial::Denial;
use crate::store::accounts::AccountRow;
use crate::web::Visitor;
use crate::workers::off_the_tick;

const REPLACED: &str = "this account has signed in somewhere else";

/// With the serial of the connection that it was read for.
pub(super) type Loaded = (Id, u64, Result<(AccountRow, Arrival), Denial>);

/// The engine's end of a connection.
pub(crate) struct Connection {
    pub account: Account,
    pub visitor: Visitor,
    /// Tells this connection from an earlier one by the same person.
    pub(super) serial: u64,
    resumption: Option<Resumption>,
    pub(super) transport: Box<dyn Transport>,
}

impl Connection {
    pub fn new(
        account: Account,
        visitor: Visitor,
        resumption: Option<Resumption>,
        transport: Box<dyn Transport>,
    ) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self { account, visitor, serial: SERIALS.fetch_add(1, Ordering::Relaxed), resumption, transport }
    }

    pub(super) fn dismiss(self, denial: Denial) {
        self.transport.close(Some(denial));
    }
}

impl Engine {
    pub(super) fn arrive(&mut self, connection: Connection) {
        let person = connection.account.id;
        if connection.resumption.as_ref().is_some_and(|it| self.sessions.is_superseded(person, it)) {
            return connection.dismiss(REPLACED.into());
        }
        if let Some(held) = self.clients.get_mut(&person).and_then(|client| client.held.as_mut()) {
            if let Some(earlier) = held.successor.replace(connection) {
                earlier.dismiss(REPLACED.into());
            }
            return;
        }
        self.remove(person, Some(REPLACED.into()));
        self.world.expect(person, true);
        let store = self.store.clone();
        let account = connection.account.clone();
        let serial = connection.serial;
        self.arriving.insert(person, connection);
        let loading = async move {
            let (row, saved) = store.load_arrival(&account).await?;
            let mut arrival = Arrival::asleep(saved);
            // One at a time, so that others can sign in between.
            while !arrival.is_ready() {
                arrival = off_the_tick(|| arrival.waking_one()).await?;
            }
            Ok((row, arrival))
        };
        self.loads.spawn(async move { (person, serial, loading.await) });
    }

    pub(super) fn admit(&mut self, (person, serial, loaded): Loaded) {
        let is_awaited = self.arriving.get(&person).is_some_and(|connection| connection.serial == serial);
        let Some(mut connection) = is_awaited.then(|| self.arriving.remove(&person)).flatten() else { return };
        self.world.expect(person, false);
        let name = connection.account.name.clone();
        let is_host = connection.account.is_host(&self.settings);
        let joined = loaded.and_then(|(row, mut arrival)| {
            arrival.person.is_host = is_host;
            arrival.person.has_password = connection.account.has_password;
            arrival.person.is_muted = row.is_muted;
            self.world.join(person, &name, arrival).map_err(|error| error.to_string().into())
        });
        match joined {
            Ok(damage) => damage.iter().for_each(|notice| tracing::error!(name, notice, "something is set aside")),
            Err(denial) => return connection.dismiss(denial),
        }
        tracing::info!(name, address = %connection.visitor.address, "joined");
        self.metrics.sign_ins.inc();
        let mut welcome = self.sessions.begin(person, connection.resumption.take());
        welcome.insert(0, ToClient::Welcome { you: person, name, lockstep: self.settings.lockstep }.into());
        let client = Client { connection, waits_until: 0, shown: None, is_behind: false, welcome, held: None };
        self.clients.insert(person, client);
        self.show_at_once();
        self.save();
    }

    /// Ends a person's connection, or their arrival. Their agent stays on any errand.
    pub fn remove(&mut self, person: Id, denial: Option<Denial>) {
        let connection = match self.clients.remove(&person) {
            Some(client) => {
                tracing::info!(name = client.connection.account.name, "left");
                let untold = self.world.leave(person);
                self.sessions.part(person, &untold, self.world.now());
                self.save();
                if let Some(successor) = client.held.and_then(|held| held.successor) {
                    successor.transport.close(denial.clone());
                }
                Some(client.connection)
            }
            None => self.arriving.remove(&person),
        };
        self.world.expect(person, false);
        if let Some(connection) = connection {
            connection.transport.close(denial);
        }
    }

    pub(super) fn remove_everybody(&mut self, denial: &Denial) {
        for person in Vec::from_iter(self.clients.keys().chain(self.arriving.keys()).copied()) {
            self.remove(person, Some(denial.clone()));
        }
    }

    /// Their agent goes too. Returns whether either was here.
    pub fn turn_out(&mut self, person: Id, denial: Denial) -> bool {
        let was_here = self.world.turn_out(person, denial.reason());
        self.remove(person, Some(denial));
        self.sessions.end(person);
        self.save();
        self.show_at_once();
        was_here
    }

    pub fn erase(&mut self, person: Id, name: &str, reason: &str) {
        self.turn_out(person, Denial::SignedOut(reason.into()));
        self.world.forget(name);
        self.save();
    }

    pub fn mute(&mut self, person: Id, is_muted: bool) {
        // Their row may have been read before the change.
        if self.arriving.contains_key(&person) {
            self.remove(person, Some(Denial::Passing("your account has just changed".into())));
        }
        self.world.mute(person, is_muted);
        self.show_at_once();
    }

    pub fn who_is_here(&self) -> BTreeSet<Id> {
        self.clients.keys().copied().collect()
    }
}
