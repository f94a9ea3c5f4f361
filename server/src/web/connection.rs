//! One client, from its handshake to the reason for closing.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use courtyard_protocol::limits::HEARTBEAT_SECONDS;
use courtyard_protocol::{AccountOrder, Envelope, Moderation, Reply, ToClient, ToServer};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use super::handshake::{self, Handshake};
use super::wire::{End, Wire};
use super::{Lobby, Visitor};
use crate::accounts::Account;
use crate::denial::Denial;
use crate::engine::{Frame, Request, Seat};
use crate::throttle::Rate;

const SIGN_IN_TIME: Duration = Duration::from_secs(10);
/// With the wait for a turn at checking the password.
const CHECKING_TIME: Duration = Duration::from_secs(50);
const ORDERS: Rate = Rate::per_second(5, 100);
const ORDERS_WAITING: usize = 100;
const LAST_ORDER_TIME: Duration = Duration::from_secs(10);

/// These need the database or a hash, so each runs beside the connection, after the one before it.
enum Order {
    Account(AccountOrder),
    Moderation(Moderation),
}

/// A token for the client, and what it sent with its sign-in.
type Welcome = (Option<String>, Vec<Envelope<ToServer>>);

struct Connection {
    wire: Wire,
    visitor: Visitor,
    lobby: Arc<Lobby>,
    account: Account,
    serial: u64,
    orders: VecDeque<(u32, Order)>,
    running: Option<JoinHandle<(Account, Vec<ToClient>)>>,
    rested: std::time::Instant,
}

pub(super) async fn serve(mut wire: Wire, visitor: Visitor, lobby: Arc<Lobby>) {
    let (account, token, Handshake { resumption, unread }) = match Box::pin(sign_in(&mut wire, visitor, &lobby)).await {
        Ok(signed_in) => signed_in,
        Err(end) => return wire.close(end, &visitor).await,
    };
    let (seat, frames, dismissed) = Seat::new(account.clone(), visitor, resumption);
    let (serial, switchboard) = (seat.serial, lobby.switchboard.clone());
    // If the engine has stopped, it drops the seat, which counts as a dismissal.
    lobby.engine.send(Request::Arrive(seat)).await;
    let (orders, rested) = (VecDeque::new(), std::time::Instant::now());
    let connection = Connection { wire, visitor, lobby, account, serial, orders, running: None, rested };
    switchboard.spawn(connection.carry(frames, dismissed, (token, unread))).await.ok();
}

async fn sign_in(
    wire: &mut Wire,
    visitor: Visitor,
    lobby: &Lobby,
) -> Result<(Account, Option<String>, Handshake), End> {
    let late = |_| End::Denied("slow", Denial::Passing(format!("no sign-in within {} s", SIGN_IN_TIME.as_secs())));
    let (claim, handshake) = timeout(SIGN_IN_TIME, handshake::read(wire)).await.map_err(late)??;
    let checked = timeout(CHECKING_TIME, lobby.accounts.sign_in(claim, visitor)).await;
    let checked = checked.unwrap_or_else(|_| Err(Denial::Passing("too many people are signing in at once".into())));
    let (account, token) = checked.map_err(|denial| End::Denied("sign_in", denial))?;
    wire.begin_listening();
    Ok((account, token, handshake))
}

impl Connection {
    async fn carry(mut self, mut frames: mpsc::Receiver<Frame>, mut dismissed: oneshot::Receiver<Denial>, welcome: Welcome) {
        let period = Duration::from_secs(HEARTBEAT_SECONDS);
        let mut pulse = interval_at(Instant::now() + period, period);
        pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // Nothing is read before the welcome, since the world has nobody to give it to.
        let mut before_welcome = Some(welcome);
        let end = loop {
            let step = tokio::select! {
                biased;
                denial = &mut dismissed => Err(End::Denied("dismissed", denial.unwrap_or_else(|_| Denial::stopping()))),
                Some(frame) = frames.recv() => self.show(frame, before_welcome.take()).await,
                Some(done) = async { Some(self.running.as_mut()?.await) } => self.finish_order(done.ok()).await,
                read = self.wire.read(), if before_welcome.is_none() => match read {
                    Ok(messages) => self.pass_on(messages).await,
                    Err(end) => Err(end),
                },
                _ = pulse.tick() => self.wire.check_pulse().await,
            };
            if let Err(end) = step {
                break end;
            }
        };
        let (person, serial, for_good) = (self.account.id, self.serial, matches!(end, End::Left));
        self.lobby.engine.send(Request::Depart { person, serial, for_good }).await;
        Box::pin(self.close(end)).await;
    }

    async fn show(
        &mut self, mut frame: Frame, welcome: Option<Welcome>
    ) -> Result<(), End> {
        let Some((token, unread)) = welcome else { return self.wire.send(frame).await };
        frame.splice(1..1, token.map(|token| ToClient::Token { token }.into()));
        self.wire.send(frame).await?;
        self.pass_on(unread).await
    }

    async fn pass_on(&mut self, mut messages: Vec<Envelope<ToServer>>) -> Result<(), End> {
        let is_order =
            |it: &mut Envelope<_>| matches!(it.message, ToServer::Account { .. } | ToServer::Moderate { .. });
        let orders = Vec::from_iter(messages.extract_if(.., is_order).filter_map(|it| match it.message {
            ToServer::Account { ticket, order } => Some((ticket, Order::Account(order))),
            ToServer::Moderate { ticket, order } => Some((ticket, Order::Moderation(order))),
            _ => None,
        }));
        if !messages.is_empty() {
            self.lobby.engine.send(Request::Messages { person: self.account.id, serial: self.serial, messages }).await;
        }
        for (ticket, order) in orders {
            if self.orders.len() < ORDERS_WAITING && ORDERS.spend(&mut self.rested, 1, Instant::now().into()).is_ok() {
                self.orders.push_back((ticket, order));
            } else {
                let reply = Reply::Refusal("too many orders at once; slow down".into());
                self.wire.send(vec![ToClient::Reply { ticket, reply }.into()]).await?;
            }
        }
        self.begin_order();
        Ok(())
    }

    /// It is a task of its own, so that a lost connection cannot leave it half done.
    fn begin_order(&mut self) {
        let Some((ticket, order)) = self.orders.pop_front_if(|_| self.running.is_none()) else { return };
        let (lobby, mut account, visitor) = (self.lobby.clone(), self.account.clone(), self.visitor);
        self.running = Some(self.lobby.switchboard.office.spawn(async move {
            let answer = match order {
                Order::Account(order) => lobby.accounts.obey(&mut account, order, visitor, &lobby.engine).await,
                Order::Moderation(order) => {
                    lobby.moderator.obey_person(&account, order).await.map(|it| (None, vec![it]))
                }
            };
            let (token, replies) = answer.unwrap_or_else(|denial| (None, vec![Reply::Refusal(denial.into_reason())]));
            let replies = replies.into_iter().map(|reply| ToClient::Reply { ticket, reply });
            (account, token.map(|token| ToClient::Token { token }).into_iter().chain(replies).collect())
        }));
    }

    async fn finish_order(&mut self, done: Option<(Account, Vec<ToClient>)>) -> Result<(), End> {
        self.running = None;
        let (account, messages) = done.ok_or(End::Denied("fault", Denial::Passing("the server failed".into())))?;
        self.account = account;
        for message in messages {
            self.wire.send(vec![message.into()]).await?;
        }
        self.begin_order();
        Ok(())
    }

    /// An order may be the very thing that ends a connection, and its sender is still owed the reply.
    async fn close(mut self, end: End) {
        self.orders.clear();
        if let (End::Denied("dismissed", Denial::Final(_) | Denial::SignedOut(_)), Some(running)) =
            (&end, self.running.take())
        {
            timeout(LAST_ORDER_TIME, async { self.finish_order(running.await.ok()).await }).await.ok();
        }
        self.wire.close(end, &self.visitor).await;
    }
}
