//! The task that owns the world: it feeds it inputs, ticks it, and passes on what it returns.

mod admission;
mod lifetime;
mod sessions;
#[cfg(test)]
mod simulation;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use courtyard_protocol::{Envelope, Id, TICKS_PER_SECOND, ToClient, ToServer};
use courtyard_world::{PasswordCheck, World};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};

use crate::accounts::Accounts;
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::store::Store;
use crate::web::Switchboard;
use crate::{ServerError, Settings};
pub(crate) use admission::{Frame, Seat};
pub(crate) use sessions::Resumption;
use sessions::Sessions;

/// Requests that may wait for the engine. A full inbox slows the senders' reading.
const INBOX: usize = 4096;
const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND);
const ADMITTING_TIME: Duration = Duration::from_millis(10);
const CANNOT_SAVE: &str =
    "The server cannot save just now. The world goes on, and sales and doors are announced once it can";
const SAVES_AGAIN: &str = "The server is saving again, and nothing was lost";

type Inbox = mpsc::Receiver<Request>;

pub(crate) enum Request {
    Arrive(Seat),
    Messages {
        person: Id,
        serial: u64,
        messages: Vec<Envelope<ToServer>>,
    },
    /// Unless it is for good, the session waits for them.
    Depart {
        person: Id,
        serial: u64,
        for_good: bool,
    },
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
    seat: Seat,
    waits_until: u64,
    /// The tick of the last frame sent. None until the welcome.
    shown: Option<u64>,
    /// Whether something has happened since then. Lockstep has no next tick to show that by.
    is_behind: bool,
    /// What its first frame begins with.
    welcome: Vec<Envelope<ToClient>>,
}

pub(crate) struct Engine {
    world: World,
    store: Store,
    accounts: Arc<Accounts>,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    switchboard: Arc<Switchboard>,
    /// Whether anything has gone to the store since lockstep last waited for it.
    is_unflushed: bool,
    /// What people were last told of the store.
    is_saving: bool,
    clients: BTreeMap<Id, Client>,
    sessions: Sessions,
    /// People whose avatar and dogs are being read from the store.
    arriving: BTreeMap<Id, Seat>,
    loads: JoinSet<admission::Loaded>,
    /// Whether each password that was typed into a message is right, by person and ticket.
    verdicts: JoinSet<(Id, u64, Result<bool, String>)>,
}

impl Engine {
    /// It must be spawned on its switchboard.
    pub async fn run(mut self, mut inbox: Inbox, stop: oneshot::Receiver<()>) -> Result<(), ServerError> {
        if self.settings.lockstep {
            self.run_in_lockstep(&mut inbox, stop).await?;
        } else {
            self.run_in_real_time(&mut inbox, stop).await?;
        }
        inbox.close();
        while let Ok(request) = inbox.try_recv() {
            self.handle(request).await?;
        }
        self.stop().await
    }

    async fn run_in_real_time(&mut self, inbox: &mut Inbox, mut stop: oneshot::Receiver<()>) -> Result<(), ServerError> {
        let mut due = Instant::now();
        while stop.try_recv() == Err(oneshot::error::TryRecvError::Empty) {
            self.switchboard.rest_until(due).await;
            for _ in 0..inbox.len() {
                let Ok(request) = inbox.try_recv() else { break };
                self.handle(request).await?;
            }
            // When a whole class comes back at once, the rest wait for later ticks.
            let began = Instant::now();
            while let Some(loaded) = (began.elapsed() < ADMITTING_TIME).then(|| self.loads.try_join_next()).flatten() {
                loaded.into_iter().for_each(|loaded| self.admit(loaded));
            }
            while let Some(Ok((person, ticket, is_right))) = self.verdicts.try_join_next() {
                self.world.verdict(person, ticket, is_right);
            }
            self.take_stock();
            self.tick().await;
            // A tick that is late is made up for, and one that was missed altogether is not.
            due = (due + TICK).max(Instant::now() - TICK / 2);
        }
        Ok(())
    }

    async fn run_in_lockstep(&mut self, inbox: &mut Inbox, mut stop: oneshot::Receiver<()>) -> Result<(), ServerError> {
        let (mut clock, mut committed) = (interval(TICK), self.store.committed());
        clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let everyone_waits = self.everyone_waits();
            tokio::select! {
                _ = &mut stop => return Ok(()),
                _ = clock.tick() => self.take_stock(),
                Some(request) = inbox.recv() => {
                    self.handle(request).await?;
                    continue;
                }
                Some(Ok(loaded)) = self.loads.join_next() => self.admit(loaded),
                Ok(()) = committed.changed() => self.world.committed(*committed.borrow_and_update()),
                () = tokio::task::consume_budget(), if everyone_waits => {
                    self.tick().await;
                    continue;
                }
            }
            self.send_frames();
        }
    }

    fn everyone_waits(&self) -> bool {
        !self.clients.is_empty() && self.clients.values().all(|client| client.waits_until > self.world.now())
    }

    fn take_stock(&mut self) {
        let (metrics, (avatars, dogs)) = (&self.metrics, self.world.census());
        metrics.beat();
        for (gauge, count) in
            [(&metrics.clients, self.clients.len()), (&metrics.avatars, avatars), (&metrics.dogs, dogs)]
        {
            gauge.set(count as i64);
        }
        let is_saving = self.store.trouble().is_none();
        if std::mem::replace(&mut self.is_saving, is_saving) != is_saving {
            self.announce(if is_saving { SAVES_AGAIN } else { CANNOT_SAVE });
        }
    }

    async fn tick(&mut self) {
        let began = Instant::now();
        if !self.settings.lockstep {
            self.world.committed(*self.store.committed().borrow());
        }
        self.world.tick();
        self.check_passwords();
        if self.settings.lockstep {
            let mut verdicts = std::mem::take(&mut self.verdicts).join_all().await;
            verdicts.sort_by_key(|(_, ticket, _)| *ticket);
            verdicts.into_iter().for_each(|(person, ticket, is_right)| self.world.verdict(person, ticket, is_right));
        }
        self.save();
        if self.settings.lockstep && std::mem::take(&mut self.is_unflushed) {
            self.store.flush().await.ok();
            self.world.committed(*self.store.committed().borrow());
        }
        self.world.take_faults().iter().for_each(|fault| tracing::warn!(fault, "a rule failed"));
        self.send_frames();
        self.sessions.forget_old(self.world.now());
        self.metrics.ticks.inc();
        self.metrics.tick_seconds.observe(began.elapsed().as_secs_f64());
    }

    fn save(&mut self) {
        self.is_unflushed |= self.store.save(self.world.take_changes());
    }

    fn check_passwords(&mut self) {
        for PasswordCheck { person, ticket, password, .. } in self.world.take_password_checks() {
            let Some(Client { seat, .. }) = self.clients.get(&person) else { continue };
            let (accounts, name) = (self.accounts.clone(), seat.account.name.clone());
            // The server's clock must not change a lockstep run. The world has a limit of its own.
            let from = (!self.settings.lockstep).then_some(seat.visitor.address);
            let checking = async move {
                (person, ticket, accounts.is_password_of(&name, password, from).await.map_err(Denial::into_reason))
            };
            self.verdicts.spawn_on(checking, &self.switchboard.office);
        }
    }

    /// Fails only if the world can no longer run.
    async fn handle(&mut self, request: Request) -> Result<(), ServerError> {
        let is_current = |person, serial| self.clients.get(&person).is_some_and(|client| client.seat.serial == serial);
        match request {
            Request::Arrive(seat) => self.arrive(seat),
            Request::Messages { person, serial, messages } if is_current(person, serial) => {
                self.receive(person, messages)
            }
            Request::Depart { person, serial, for_good } if is_current(person, serial) => {
                self.remove(person, None);
                if for_good {
                    self.sessions.end(person);
                }
            }
            Request::Messages { .. } | Request::Depart { .. } => {}
            Request::Run(work) => work(self),
            Request::Restore(reply) => drop(reply.send(self.restore().await?)),
        }
        Ok(())
    }

    fn receive(&mut self, person: Id, messages: Vec<Envelope<ToServer>>) {
        for Envelope { number, message } in messages {
            match message {
                ToServer::Intent(intent) if self.sessions.is_new(person, number) => {
                    self.world.submit(person, number, intent)
                }
                ToServer::Intent(_) => {}
                ToServer::Wait { until } => drop(self.clients.entry(person).and_modify(|it| it.waits_until = until)),
                ToServer::Ask { ticket, question } => self.world.ask(person, ticket, question),
                _ => return self.remove(person, Some("malformed message: you are signed in already".into())),
            }
        }
        if self.settings.lockstep && self.world.owes_reply(person) {
            self.send_frames();
        }
    }

    pub fn announce(&mut self, text: &str) {
        self.world.tell_everybody(text);
        self.show_at_once();
    }

    fn show_at_once(&mut self) {
        if self.settings.lockstep {
            self.clients.values_mut().for_each(|client| client.is_behind = true);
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
            self.sessions.number_events(person, &mut frame);
            (client.shown, client.is_behind) = (Some(now), false);
            frame.splice(..0, client.welcome.drain(..));
            room.send(frame);
        }
        for person in lost {
            self.remove(person, Some(Denial::Passing("the client fell too far behind the world".into())));
        }
    }
}
