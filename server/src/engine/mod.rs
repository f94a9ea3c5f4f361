//! The engine: the task that owns the world. It feeds the world clients' input, ticks it, sends out frames, and hands
//! changes to the store.

mod admission;
mod lifecycle;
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
use crate::denial::{Denial, Refusal};
use crate::metrics::Metrics;
use crate::store::Store;
use crate::store::decisions::Swapped;
use crate::{ServerError, Settings};
pub(crate) use admission::Connection;
pub(crate) use sessions::Resumption;
use sessions::Sessions;
use traffic::{HeldInput, readable};
pub(crate) use transport::{Disconnect, Frame, Transport};

/// The capacity of the engine's queue of requests. Senders wait while it is full.
const INBOX: usize = 1024;
/// The number of ticks between repeats of the warning that the server cannot save. It is repeated because a notice soon
/// fades from people's screens.
const WARNING_TICKS: u64 = 30 * courtyard_protocol::TICKS_PER_SECOND;
const SAVES_AGAIN: &str = "The server is saving again, and nothing was lost";

/// A message to the engine from another task.
pub(crate) enum Request {
    /// Adds a client that has signed in.
    Arrive(Connection),
    /// Runs a closure between two ticks.
    Run(Box<dyn FnOnce(&mut Engine) + Send>),
    /// Replaces the world by the backup that [`crate::restore`] has put in the staging folder.
    Restore(oneshot::Sender<Result<Swapped, ServerError>>),
}

/// A cloneable handle through which other tasks send requests to the engine.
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

    /// Hands a signed-in connection to the engine, or closes it if the engine has stopped.
    pub async fn connect(&self, connection: Connection) {
        if let Err(SendError(Request::Arrive(connection))) = self.0.send(Request::Arrive(connection)).await {
            connection.dismiss(Refusal::Stopping.into());
        }
    }

    /// Runs `work` on the engine between two ticks, and returns its result.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> Result<T, Denial> {
        let (reply, answer) = oneshot::channel();
        let run = |engine: &mut Engine| {
            reply.send(work(engine)).ok();
        };
        self.send(Request::Run(Box::new(run))).await;
        answer.await.map_err(|_| Refusal::Stopping.into())
    }
}

/// The engine's state for one person who is in the world and connected.
struct Client {
    connection: Connection,
    /// In lockstep, the tick that the client has asked the world to run to.
    waits_until: u64,
    /// The tick of the last frame that was sent, or `None` before the first.
    shown: Option<u64>,
    /// Whether the world has changed between ticks since this client's last frame. In lockstep no tick may follow, so
    /// the client is then sent an extra frame.
    is_behind: bool,
    /// The messages that go at the start of the client's first frame.
    welcome: Vec<Envelope<ToClient>>,
    /// Input that is held back while a file that the client uploaded is parsed. Its connection is not read meanwhile.
    held: Option<HeldInput>,
}

/// The world, its connected clients, and the background jobs that it is waiting for.
pub(crate) struct Engine {
    world: World,
    store: Store,
    accounts: Arc<Accounts>,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    /// Whether changes have been handed to the store since the engine last waited for a commit. In lockstep, a tick
    /// waits for them to be committed.
    is_unflushed: bool,
    /// The tick at which people were last warned that the server cannot save, or `None` while it can.
    warned_at: Option<u64>,
    clients: BTreeMap<Id, Client>,
    sessions: Sessions,
    /// The connections of people whose avatar and dogs are still being loaded.
    arriving: BTreeMap<Id, Connection>,
    /// Background jobs that load joining people's avatars, dogs and agents from the store.
    loads: JoinSet<admission::Loaded>,
    /// Jobs that parse uploaded files.
    imports: JoinSet<traffic::ParsedUpload>,
    /// Background jobs that check passwords which people have typed as part of a message in an institution.
    verdicts: JoinSet<PasswordVerdict>,
}

/// The answer to one of the world's [`PasswordCheck`]s.
struct PasswordVerdict {
    person: Id,
    ticket: u64,
    /// Whether the password is right, or why it could not be checked.
    is_right: Result<bool, Denial>,
}

impl Engine {
    /// Runs the tick loop until `stop` resolves, then finishes the waiting work and saves the world.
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
                    self.update_health();
                    self.read_clients();
                    if !lockstep {
                        self.tick().await;
                        self.metrics.turn_seconds.observe(began.elapsed().as_secs_f64());
                    }
                }
                () = readable(&mut self.clients), if lockstep => self.read_clients(),
                Some(request) = inbox.recv() => self.handle(request).await?,
                Some(Ok(loaded)) = self.loads.join_next() => self.admit(loaded),
                Some(Ok(file)) = self.imports.join_next() => self.finish_import(file),
                Some(Ok(verdict)) = self.verdicts.join_next() => self.deliver_verdict(verdict),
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
        self.read_clients();
        while let Some(Ok(file)) = self.imports.join_next().await {
            self.finish_import(file);
        }
        self.stop().await
    }

    /// Whether every client is waiting for a later tick, which is when time passes in lockstep.
    fn everyone_waits(&self) -> bool {
        !self.clients.is_empty() && self.clients.values().all(|client| client.waits_until > self.world.now())
    }

    /// Records for `/healthz` that the engine is alive, updates the metrics' counts of clients, avatars and dogs, and
    /// warns people if saving has failed.
    fn update_health(&mut self) {
        let metrics = &self.metrics;
        let (avatars, dogs) = self.world.census();
        metrics.beat();
        metrics.clients.set(self.clients.len() as i64);
        metrics.avatars.set(avatars as i64);
        metrics.dogs.set(dogs as i64);
        self.warn_if_unsaved();
    }

    fn warn_if_unsaved(&mut self) {
        let now = self.world.now();
        match (self.store.save_error(), self.warned_at) {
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

    /// Ticks the world, saves its changes and sends the frames. In lockstep, it also waits for password checks and for
    /// the commit, so that runs repeat exactly.
    async fn tick(&mut self) {
        let began = Instant::now();
        self.world.tick();
        self.check_passwords();
        if self.settings.lockstep {
            let mut verdicts = std::mem::take(&mut self.verdicts).join_all().await;
            verdicts.sort_by_key(|verdict| verdict.ticket);
            for verdict in verdicts {
                self.deliver_verdict(verdict);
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
        if self.store.save(self.world.take_changes()) {
            self.is_unflushed = true;
        }
    }

    /// Starts a job for each password that the world has asked to have checked.
    fn check_passwords(&mut self) {
        for PasswordCheck { person, ticket, password, .. } in self.world.take_password_checks() {
            let Some(Client { connection, .. }) = self.clients.get(&person) else { continue };
            let accounts = self.accounts.clone();
            let name = connection.account.name.clone();
            // Skip the rate limits in lockstep, where real time must not affect the run. The world has a limit of its
            // own.
            let from = (!self.settings.lockstep).then_some(connection.client_address.ip);
            self.verdicts.spawn(async move {
                let is_right = accounts.is_password_of(&name, password, from).await;
                PasswordVerdict { person, ticket, is_right }
            });
        }
    }

    fn deliver_verdict(&mut self, verdict: PasswordVerdict) {
        self.world.finish_password_check(verdict.person, verdict.ticket, verdict.is_right.map_err(Denial::into_reason));
    }

    /// Handles one request. Fails only if the world can no longer run.
    async fn handle(&mut self, request: Request) -> Result<(), ServerError> {
        match request {
            Request::Arrive(connection) => self.arrive(connection),
            Request::Run(work) => work(self),
            Request::Restore(reply) => {
                reply.send(self.restore().await?).ok();
            }
        }
        Ok(())
    }

    pub fn announce(&mut self, text: &str) {
        self.world.tell_everybody(text);
        self.show_at_once();
    }

    /// Makes a change that happened between ticks visible in lockstep, by marking every client as due a frame.
    fn show_at_once(&mut self) {
        if self.settings.lockstep {
            for client in self.clients.values_mut() {
                client.is_behind = true;
            }
        }
    }
}
