//! One client, from its handshake to the reason for closing.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use courtyard_protocol::{AccountOrder, Envelope, Moderation, Reply, ToClient, ToServer};
use futures_util::FutureExt;
use futures_util::future::{MaybeDone, maybe_done};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::handshake::{self, Handshake};
use super::wire::{End, Wire};
use super::{Lobby, Places, Visitor};
use crate::accounts::Account;
use crate::denial::Denial;
use crate::engine::{Connection, Disconnect, Frame, Transport};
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

/// Carries the replies that come before an order's last one. It waits while the client is not reading.
pub(crate) struct Replies {
    ticket: u32,
    outbox: mpsc::Sender<ToClient>,
}

impl Replies {
    pub async fn send(&self, reply: Reply) -> Result<(), Denial> {
        let sent = self.outbox.send(ToClient::Reply { ticket: self.ticket, reply }).await;
        sent.map_err(|_| Denial::Passing("the connection has ended".into()))
    }
}

struct WebSocketTransport {
    wire: Wire,
    /// Why it cannot go on, once that is so.
    end: Option<End>,
    /// Until the first frame: a token for the client.
    token: Option<Option<String>>,
    /// Until the first read: what the client sent with its sign-in.
    unread: Option<Vec<Envelope<ToServer>>>,
    running: MaybeDone<JoinHandle<(Account, Vec<ToClient>)>>,
    /// What the running order has replied so far, and one of those that has been taken out.
    early: mpsc::Receiver<ToClient>,
    next_early: Option<ToClient>,
    orders: VecDeque<(u32, Order)>,
    rested: Instant,
    visitor: Visitor,
    lobby: Arc<Lobby>,
    account: Account,
    _places: Places,
}

/// Signs a client in, and hands its connection to the engine.
pub(super) async fn serve(mut wire: Wire, visitor: Visitor, lobby: Arc<Lobby>, _places: Places) {
    let (account, token, Handshake { resumption, unread }) = match sign_in(&mut wire, visitor, &lobby).await {
        Ok(signed_in) => signed_in,
        Err(end) => return wire.close(end, &visitor).await,
    };
    let engine = lobby.engine.clone();
    let rested = Instant::now();
    let token = Some(token);
    let unread = Some(unread);
    let running = MaybeDone::Gone;
    let seated = account.clone();
    let (_, early) = mpsc::channel(1);
    let next_early = None;
    let transport = WebSocketTransport {
        wire,
        end: Default::default(),
        token,
        unread,
        running,
        early,
        next_early,
        orders: Default::default(),
        rested,
        visitor,
        lobby,
        account,
        _places,
    };
    engine.connect(Connection::new(seated, visitor, resumption, Box::new(transport))).await;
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
    Ok((account, token, handshake))
}

impl Transport for WebSocketTransport {
    fn receive(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Option<Disconnect> {
        // Nothing is read before the welcome, which must be the first that the client hears.
        if self.end.is_none() && self.token.is_none() {
            self.end = self.carry_on(now, messages).err();
        }
        self.end.as_ref().map(|end| if matches!(end, End::Left) { Disconnect::ForGood } else { Disconnect::ForNow })
    }

    fn poll_readable(&mut self, context: &mut Context) -> Poll<()> {
        let has_work = self.wire.has_room() && (self.unread.is_some() || self.poll_order(context));
        match self.token {
            _ if self.end.is_some() => Poll::Ready(()),
            Some(_) => Poll::Pending,
            None if has_work => Poll::Ready(()),
            None => self.wire.poll_ready(context),
        }
    }

    fn has_room(&self) -> bool {
        self.end.is_none() && self.wire.has_room()
    }

    fn send(&mut self, mut frame: Frame, now: Instant) {
        if let Some(token) = self.token.take() {
            frame.splice(1..1, token.map(|token| ToClient::Token { token }.into()));
            self.wire.begin_listening(now);
        }
        self.end = self.wire.send(frame, now).err();
    }

    /// An order may be the very thing that ends a connection, and its sender is still owed the reply.
    fn close(mut self: Box<Self>, denial: Option<Denial>) {
        let end = self.end.take().or(denial.map(|denial| End::Denied("dismissed", denial))).unwrap_or(End::Lost);
        self.orders.clear();
        self.early.close();
        tokio::spawn(async move {
            if matches!(end, End::Denied("dismissed", Denial::Final(_) | Denial::SignedOut(_)))
                && !matches!(self.running, MaybeDone::Gone)
                && timeout(LAST_ORDER_TIME, &mut self.running).await.is_ok()
            {
                self.finish_order(Instant::now()).ok();
            }
            let Self { wire, visitor, lobby: _lobby, _places, .. } = *self;
            wire.close(end, &visitor).await;
        });
    }
}

impl WebSocketTransport {
    /// A client that reads nothing is not read from either, so no replies pile up for it.
    fn carry_on(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Result<(), End> {
        self.wire.go_on_sending(now)?;
        if !self.wire.has_room() {
            return Ok(());
        }
        if self.poll_order(&mut Context::from_waker(Waker::noop())) {
            match self.next_early.take() {
                Some(reply) => self.wire.send(vec![reply.into()], now)?,
                None => self.finish_order(now)?,
            }
        }
        self.wire.begin_turn();
        let mut frame = Some(self.unread.take().unwrap_or_default());
        while let Some(envelopes) = frame {
            for envelope in envelopes {
                match envelope.message {
                    ToServer::Account { ticket, order } => self.queue(ticket, Order::Account(order), now)?,
                    ToServer::Moderate { ticket, order } => self.queue(ticket, Order::Moderation(order), now)?,
                    _ => messages.push(envelope),
                }
            }
            frame = self.wire.try_read(now)?;
        }
        self.wire.check_pulse(now)
    }

    fn queue(&mut self, ticket: u32, order: Order, now: Instant) -> Result<(), End> {
        if self.orders.len() >= ORDERS_WAITING || ORDERS.spend(&mut self.rested, 1, now).is_err() {
            let reply = Reply::Refusal("too many orders at once; slow down".into());
            return self.wire.send(vec![ToClient::Reply { ticket, reply }.into()], now);
        }
        self.orders.push_back((ticket, order));
        self.begin_order();
        Ok(())
    }

    /// Whether an order has something to send: an early reply, or after those its last.
    fn poll_order(&mut self, context: &mut Context) -> bool {
        if matches!(self.running, MaybeDone::Gone) {
            return false;
        } else if self.next_early.is_none() {
            let Poll::Ready(reply) = self.early.poll_recv(context) else { return false };
            self.next_early = reply;
        }
        self.next_early.is_some() || self.running.poll_unpin(context).is_ready()
    }

    /// It is a task of its own, so that a lost connection cannot leave it half done.
    fn begin_order(&mut self) {
        let Some((ticket, order)) = self.orders.pop_front_if(|_| matches!(self.running, MaybeDone::Gone)) else {
            return;
        };
        let lobby = self.lobby.clone();
        let mut account = self.account.clone();
        let visitor = self.visitor;
        let outbox;
        (outbox, self.early) = mpsc::channel(1);
        self.running = maybe_done(tokio::spawn(async move {
            let Lobby { accounts, moderator, engine, .. } = &*lobby;
            let answer = match order {
                Order::Account(order) => {
                    accounts.obey(&mut account, order, visitor, engine, &Replies { ticket, outbox }).await
                }
                Order::Moderation(order) => moderator.obey_person(&account, order).await.map(|reply| (None, reply)),
            };
            let (token, reply) = answer.unwrap_or_else(|denial| (None, Reply::Refusal(denial.into_reason())));
            let token = token.map(|token| ToClient::Token { token });
            (account, token.into_iter().chain([ToClient::Reply { ticket, reply }]).collect())
        }));
    }

    fn finish_order(&mut self, now: Instant) -> Result<(), End> {
        let MaybeDone::Done(Ok((account, messages))) = std::mem::replace(&mut self.running, MaybeDone::Gone) else {
            return Err(End::Denied("fault", Denial::Passing("the server failed".into())));
        };
        self.account = account;
        for message in messages {
            self.wire.send(vec![message.into()], now)?;
        }
        self.begin_order();
        Ok(())
    }
}
