//! The task that owns the world: it feeds it inputs, ticks it, and passes on what it returns.

mod admission;
mod lifetime;
mod sessions;
#[cfg(test)]
mod simulation;
mod traffic;
mod transport;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use courtyard_protocol::{Envelope, Id, TICKS_PER_SECOND, ToClient};
use courtyard_world::{PasswordCheck, World};
use tokio::sync::mpsc::error::SendError;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};

use crate::accounts::Accounts;
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::store::Store;
use crate::{ServerError, Settings};
pub(crate) use admission::Connection;
pub(crate) use sessions::Resumption;
use sessions::Sessions;
use traffic::{Held, readable};
pub(crate) use transport::{Disconnect, Frame, Transport};

/// Requests that may wait for the engine. A full inbox makes the senders wait.
const INBOX: usize = 1024;
/// How often people are told again that the server cannot save, since a notice soon fades.
const WARNING_TICKS: u64 = 30 * courtyard_protocol::TICKS_PER_SECOND;
const SAVES_AGAIN: &str = "The server is saving again, and nothing was lost";

pub(crate) enum Request {
    Arrive(Connection),
    Run(Box<dyn FnOnce(&mut Engine) + Send>),
    /// Replaces the world by the one that [`crate::backup`] has made ready.
    Restore(oneshot::Sender<Result<std::path::PathBuf, ServerError>>),
}

/// How other tasks reach the engine.
#[derive(Clone)]
pub(crate) struct Handle(mpsc::Sender<Request>);

impl Handle {
    pub fn new() -> (Self, mpsc::Receiver<Request>) {
        let (requests, inbox) = mpsc::channel(INBOX);
        (Self(requests), inbox)
    }

    pub async fn send(&self, request: Request) {
        self.0.send(request).await.ok();
    }

    pub async fn connect(&self, connection: Connection) {
        if let Err(SendError(Request::Arrive(connection))) = self.0.send(Request::Arrive(connection)).await {
            connection.dismiss(Denial::stopping());
        }
    }

    /// Does some work between two ticks.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> Result<T, Denial> {
        let (reply, answer) = oneshot::channel();
        self.send(Request::Run(Box::new(|engine| drop(reply.send(work(engine)))))).await;
        answer.await.map_err(|_| Denial::stopping())
    }
}

struct Client {
    connection: Connection,
    waits_until: u64,
    /// The tick of the last frame sent. None until the welcome.
    shown: Option<u64>,
    /// Whether something has happened since then. Lockstep has no next tick to show that by.
    is_behind: bool,
    /// What its first frame begins with.
    welcome: Vec<Envelope<ToClient>>,
    /// What waits while a file of theirs is being read. Their connection is not read from meanwhile.
    held: Option<Held>,
}

pub(crate) struct Engine {
    world: World,
    store: Store,
    accounts: Arc<Accounts>,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    /// Whether anything has gone to the store since lockstep last waited for it.
    is_unflushed: bool,
    /// The tick at which people were last told that the server cannot save. None while it can.
    warned_at: Option<u64>,
    clients: BTreeMap<Id, Client>,
    sessions: Sessions,
    /// People whose avatar and dogs are being read from the store.
    arriving: BTreeMap<Id, Connection>,
    loads: JoinSet<admission::Loaded>,
    imports: JoinSet<traffic::ReadFile>,
    /// Whether each password that was typed into a message is right, by person and ticket.
    verdicts: JoinSet<(Id, u64, Result<bool, String>)>,
}

impl Engine {
    pub async fn run(
        mut self,
        mut inbox: mpsc::Receiver<Request>,
        mut stop: oneshot::Receiver<()>,
    ) -> Result<(), ServerError> {
        let mut clock = interval(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
        let mut committed = self.store.committed();
        let lockstep = self.settings.lockstep;
        clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let everyone_waits = lockstep && self.everyone_waits();
            tokio::select! {
                _ = &mut stop => break,
                _ = clock.tick() => {
                    let began = Instant::now();
                    self.take_stock();
                    self.listen();
                    if !lockstep {
                        self.tick().await;
                        self.metrics.turn_seconds.observe(began.elapsed().as_secs_f64());
                    }
                }
                () = readable(&mut self.clients), if lockstep => self.listen(),
                Some(request) = inbox.recv() => self.handle(request).await?,
                Some(Ok(loaded)) = self.loads.join_next() => self.admit(loaded),
                Some(Ok(file)) = self.imports.join_next() => self.go_on_after(file),
                Some(Ok((person, ticket, is_right))) = self.verdicts.join_next() => self.world.verdict(person, ticket, is_right),
                Ok(()) = committed.changed() => self.world.committed(*committed.borrow_and_update()),
                () = tokio::task::consume_budget(), if everyone_waits => self.tick().await,
            }
            if lockstep {
                self.send_frames();
            }
        }
        inbox.close();
        while let Ok(request) = inbox.try_recv() {
            self.handle(request).await?;
        }
        self.listen();
        while let Some(Ok(file)) = self.imports.join_next().await {
            self.go_on_after(file);
        }
        self.stop().await
    }

    fn everyone_waits(&self) -> bool {
        !self.clients.is_empty() && self.clients.values().all(|client| client.waits_until > self.world.now())
    }

    fn take_stock(&mut self) {
        let metrics = &self.metrics;
        let (avatars, dogs) = self.world.census();
        metrics.beat();
        for (gauge, count) in
            [(&metrics.clients, self.clients.len()), (&metrics.avatars, avatars), (&metrics.dogs, dogs)]
        {
            gauge.set(count as i64);
        }
        self.warn_if_unsaved();
    }

    fn warn_if_unsaved(&mut self) {
        let now = self.world.now();
        match (self.store.trouble(), self.warned_at) {
            (Some(cause), warned_at) if warned_at.is_none_or(|then| now.abs_diff(then) >= WARNING_TICKS) => {
                self.warned_at = Some(now);
                self.announce(&format!("The server cannot save just now, so sales and doors must wait: {cause}"));
            }
            (None, Some(_)) => {
                self.warned_at = None;
                self.announce(SAVES_AGAIN);
            }
            _ => {}
        }
    }

    async fn tick(&mut self) {
        let began = Instant::now();
        self.world.tick();
        self.check_passwords();
        if self.settings.lockstep {
            let mut verdicts = std::mem::take(&mut self.verdicts).join_all().await;
            verdicts.sort_by_key(|(_, ticket, _)| *ticket);
            for (person, ticket, is_right) in verdicts {
                self.world.verdict(person, ticket, is_right);
            }
        }
        self.save();
        if self.settings.lockstep && std::mem::take(&mut self.is_unflushed) {
            self.store.flush().await.ok();
            self.world.committed(*self.store.committed().borrow());
        }
        for fault in &self.world.take_faults() {
            tracing::warn!(fault, "a rule failed");
        }
        let writing = self.send_frames();
        self.sessions.forget_old(self.world.now());
        self.metrics.ticks.inc();
        self.metrics.tick_seconds.observe(began.elapsed().saturating_sub(writing).as_secs_f64());
    }

    fn save(&mut self) {
        self.is_unflushed |= self.store.save(self.world.take_changes());
    }

    fn check_passwords(&mut self) {
        for PasswordCheck { person, ticket, password, .. } in self.world.take_password_checks() {
            let Some(Client { connection, .. }) = self.clients.get(&person) else { continue };
            let accounts = self.accounts.clone();
            let name = connection.account.name.clone();
            // The server's clock must not change a lockstep run. The world has a limit of its own.
            let from = (!self.settings.lockstep).then_some(connection.visitor.address);
            self.verdicts.spawn(async move {
                (person, ticket, accounts.is_password_of(&name, password, from).await.map_err(Denial::into_reason))
            });
        }
    }

    /// Fails only if the world can no longer run.
    async fn handle(&mut self, request: Request) -> Result<(), ServerError> {
        match request {
            Request::Arrive(connection) => self.arrive(connection),
            Request::Run(work) => work(self),
            Request::Restore(reply) => drop(reply.send(self.restore().await?)),
        }
        Ok(())
    }

    pub fn announce(&mut self, text: &str) {
        self.world.tell_everybody(text);
        self.show_at_once();
    }

    fn show_at_once(&mut self) {
        if self.settings.lockstep {
            for client in self.clients.values_mut() {
                client.is_behind = true;
            }
        }
    }
}
