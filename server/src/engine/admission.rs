//! Adding signed-in people to the world, and removing them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use courtyard_protocol::{Id, ToClient};
use courtyard_world::Arrival;

use super::{Client, Engine, Resumption, Transport};
use crate::accounts::Account;
use crate::denial::{Denial, Refusal};
use crate::store::accounts::AccountRow;
use crate::web::ClientAddress;
use crate::workers::run_on_worker;

/// The result of loading a joining person from the store, with their id and the serial number of their connection.
pub(super) type Loaded = (Id, u64, Result<(AccountRow, Arrival), Denial>);

/// A signed-in connection, as the engine holds it.
pub(crate) struct Connection {
    pub account: Account,
    pub client_address: ClientAddress,
    /// A unique number that tells this connection from an earlier one by the same person.
    pub(super) serial: u64,
    /// The session that the client asks to resume, if it is reconnecting.
    resumption: Option<Resumption>,
    pub(super) transport: Box<dyn Transport>,
}

impl Connection {
    pub fn new(
        account: Account,
        client_address: ClientAddress,
        resumption: Option<Resumption>,
        transport: Box<dyn Transport>,
    ) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self { account, client_address, serial: SERIALS.fetch_add(1, Ordering::Relaxed), resumption, transport }
    }

    /// Closes the connection, and tells the client why.
    pub(super) fn dismiss(self, denial: Denial) {
        self.transport.close(Some(denial));
    }
}

impl Engine {
    /// Takes over a new connection, replacing any earlier one by the same person, and starts to load their avatar and
    /// dogs. [`Engine::admit`] follows when those are loaded.
    pub(super) fn arrive(&mut self, connection: Connection) {
        let person = connection.account.id;
        if connection.resumption.as_ref().is_some_and(|it| self.sessions.is_superseded(person, it)) {
            return connection.dismiss(Refusal::Replaced.into());
        }
        if let Some(held) = self.clients.get_mut(&person).and_then(|client| client.held.as_mut()) {
            if let Some(earlier) = held.successor.replace(connection) {
                earlier.dismiss(Refusal::Replaced.into());
            }
            return;
        }
        self.remove(person, Some(Refusal::Replaced.into()));
        self.world.set_joining(person, true);
        let store = self.store.clone();
        let account = connection.account.clone();
        let serial = connection.serial;
        self.arriving.insert(person, connection);
        let loading = async move {
            let (row, saved) = store.load_arrival(&account).await?;
            let mut arrival = Arrival::asleep(saved);
            // Wake one dog in each job, so that other people's sign-ins can run in between.
            while !arrival.is_ready() {
                arrival = run_on_worker(|| arrival.waking_one()).await?;
            }
            Ok((row, arrival))
        };
        self.loads.spawn(async move { (person, serial, loading.await) });
    }

    /// Adds a loaded person to the world, unless their connection has been replaced or closed meanwhile.
    pub(super) fn admit(&mut self, (person, serial, loaded): Loaded) {
        let is_awaited = self.arriving.get(&person).is_some_and(|connection| connection.serial == serial);
        if !is_awaited {
            return;
        }
        let Some(mut connection) = self.arriving.remove(&person) else { return };
        self.world.set_joining(person, false);
        let name = connection.account.name.clone();
        let is_host = connection.account.is_host(&self.settings);
        let joined = loaded.and_then(|(row, mut arrival)| {
            arrival.person.is_host = is_host;
            arrival.person.has_password = connection.account.has_password;
            arrival.person.is_muted = row.is_muted;
            self.world.join(person, &name, arrival).map_err(|error| Refusal::CannotJoin(error).into())
        });
        match joined {
            Ok(damage) => {
                for notice in &damage {
                    tracing::error!(name, notice, "something is set aside");
                }
            }
            Err(denial) => return connection.dismiss(denial),
        }
        tracing::info!(name, address = %connection.client_address.ip, "joined");
        self.metrics.sign_ins.inc();
        let mut welcome = self.sessions.begin(person, connection.resumption.take());
        welcome.insert(0, ToClient::Welcome { you: person, name, lockstep: self.settings.lockstep }.into());
        let client = Client { connection, waits_until: 0, shown: None, is_behind: false, welcome, held: None };
        self.clients.insert(person, client);
        self.show_at_once();
        self.save();
    }

    /// Closes a person's connection, even if they are still joining. Their agent stays in the world while it has an
    /// open order.
    pub fn remove(&mut self, person: Id, denial: Option<Denial>) {
        let connection = match self.clients.remove(&person) {
            Some(client) => {
                tracing::info!(name = client.connection.account.name, "left");
                let untold = self.world.leave(person);
                self.sessions.disconnect(person, &untold, self.world.now());
                self.save();
                if let Some(successor) = client.held.and_then(|held| held.successor) {
                    successor.transport.close(denial.clone());
                }
                Some(client.connection)
            }
            None => self.arriving.remove(&person),
        };
        self.world.set_joining(person, false);
        if let Some(connection) = connection {
            connection.transport.close(denial);
        }
    }

    pub(super) fn remove_everybody(&mut self, denial: &Denial) {
        for person in Vec::from_iter(self.clients.keys().chain(self.arriving.keys()).copied()) {
            self.remove(person, Some(denial.clone()));
        }
    }

    /// Removes a person and their agent, and ends their session. Returns whether either was in the world.
    pub fn expel(&mut self, person: Id, denial: Denial) -> bool {
        let was_here = self.world.kick(person, denial.reason());
        self.remove(person, Some(denial));
        self.sessions.end(person);
        self.save();
        self.show_at_once();
        was_here
    }

    /// Removes a deleted account's person and agent from the world, and makes every dog forget that person's voice.
    pub fn erase(&mut self, person: Id, name: &str) {
        self.expel(person, Refusal::OwnAccountDeleted.into());
        self.world.forget_account(name);
        self.save();
    }

    pub fn mute(&mut self, person: Id, is_muted: bool) {
        // A person who is still joining may have been loaded before the change, so make them reconnect.
        if self.arriving.contains_key(&person) {
            self.remove(person, Some(Refusal::AccountChanged.into()));
        }
        self.world.mute(person, is_muted);
        self.show_at_once();
    }

    pub fn online_people(&self) -> BTreeSet<Id> {
        self.clients.keys().copied().collect()
    }
}
