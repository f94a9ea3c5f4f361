//! One client's websocket: signing it in, and then serving as its [`Transport`] for the engine.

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
use super::{ClientAddress, Services, Slots};
use crate::accounts::Account;
use crate::denial::{Denial, Refusal};
use crate::engine::{Connection, Disconnect, Frame, Transport};
use crate::metrics::CloseCause;
use crate::rate_limit::Rate;

/// How long a new connection has to send its credentials.
const SIGN_IN_TIME: Duration = Duration::from_secs(10);
/// How long checking a client's credentials may take, including the wait for a free thread to hash its password.
const CHECKING_TIME: Duration = Duration::from_secs(50);
/// The rate limit on one connection's account and moderation requests.
const REQUEST_RATE: Rate = Rate::per_second(5, 100);
/// The most account and moderation requests that one connection may have queued.
const MAX_QUEUED: usize = 100;
/// How long a closing connection waits for its running account or moderation request, in order to send the reply.
const LAST_REQUEST_TIME: Duration = Duration::from_secs(10);

/// A request that needs the database or a password hash, and so runs in a task outside the tick. A connection's
/// requests run one at a time, in order.
enum Request {
    Account(AccountOrder),
    Moderation(Moderation),
}

/// A channel for the replies that a request sends before its final one, such as the parts of an export. Sending waits
/// while the client is not reading.
pub(crate) struct Replies {
    ticket: u32,
    outbox: mpsc::Sender<ToClient>,
}

impl Replies {
    pub async fn send(&self, reply: Reply) -> Result<(), Denial> {
        let sent = self.outbox.send(ToClient::Reply { ticket: self.ticket, reply }).await;
        sent.map_err(|_| Refusal::ConnectionEnded.into())
    }
}

/// A signed-in websocket. It passes most messages to the engine, and runs account and moderation requests itself.
struct WebSocketTransport {
    wire: Wire,
    /// Why the connection has ended, once it has.
    end: Option<End>,
    /// Whether the first frame, which holds the welcome, has been sent.
    is_welcomed: bool,
    /// A new sign-in token to include in the first frame.
    token: Option<String>,
    /// Messages that came in the same frame as the sign-in. They wait here until the engine first reads the connection.
    unread: Option<Vec<Envelope<ToServer>>>,
    /// The task that runs the current account or moderation request. It returns the updated account and the final
    /// replies.
    running: MaybeDone<JoinHandle<(Account, Vec<ToClient>)>>,
    /// The channel of replies that the running request sends before its final one, such as the parts of a data export.
    interim: mpsc::Receiver<ToClient>,
    /// A reply that precedes the running request's final one, such as a part of a data export. It has been taken from
    /// the request's channel, and is still to be sent.
    next_interim: Option<ToClient>,
    /// The account and moderation requests that wait to run, each with the client's ticket number, which its replies
    /// will carry.
    requests: VecDeque<(u32, Request)>,
    /// When the token bucket that limits this connection's account and moderation requests will be full again.
    full_at: Instant,
    client_address: ClientAddress,
    services: Arc<Services>,
    account: Account,
    _slots: Slots,
}

/// Signs a client in, and hands its connection to the engine.
pub(super) async fn serve(mut wire: Wire, client_address: ClientAddress, services: Arc<Services>, _slots: Slots) {
    let (account, token, Handshake { resumption, unread }) = match sign_in(&mut wire, client_address, &services).await {
        Ok(signed_in) => signed_in,
        Err(end) => return wire.close(end, &client_address).await,
    };
    let engine = services.engine.clone();
    let transport = WebSocketTransport {
        wire,
        end: None,
        is_welcomed: false,
        token,
        unread: Some(unread),
        running: MaybeDone::Gone,
        // A closed channel stands in until the first request.
        interim: mpsc::channel(1).1,
        next_interim: None,
        requests: VecDeque::new(),
        full_at: Instant::now(),
        client_address,
        services,
        account: account.clone(),
        _slots,
    };
    engine.connect(Connection::new(account, client_address, resumption, Box::new(transport))).await;
}

async fn sign_in(
    wire: &mut Wire,
    client_address: ClientAddress,
    services: &Services,
) -> Result<(Account, Option<String>, Handshake), End> {
    let late = |_| End::Denied(CloseCause::SlowSignIn, Refusal::NoSignIn { seconds: SIGN_IN_TIME.as_secs() }.into());
    let (credentials, handshake) = timeout(SIGN_IN_TIME, handshake::read(wire)).await.map_err(late)??;
    let checked = timeout(CHECKING_TIME, services.accounts.sign_in(credentials, client_address)).await;
    let checked = checked.unwrap_or_else(|_| Err(Refusal::SignInsBackedUp.into()));
    let (account, token) = checked.map_err(|denial| End::Denied(CloseCause::SignInRefused, denial))?;
    Ok((account, token, handshake))
}

impl Transport for WebSocketTransport {
    fn receive(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Option<Disconnect> {
        // Read nothing before the welcome is sent, because no reply may come before it.
        if self.end.is_none() && self.is_welcomed {
            self.end = self.exchange(now, messages).err();
        }
        self.end.as_ref().map(|end| if matches!(end, End::Left) { Disconnect::ForGood } else { Disconnect::ForNow })
    }

    fn poll_readable(&mut self, context: &mut Context) -> Poll<()> {
        let has_work = self.wire.has_room() && (self.unread.is_some() || self.poll_request(context));
        if self.end.is_some() {
            Poll::Ready(())
        } else if !self.is_welcomed {
            Poll::Pending
        } else if has_work {
            Poll::Ready(())
        } else {
            self.wire.poll_ready(context)
        }
    }

    fn has_room(&self) -> bool {
        self.end.is_none() && self.wire.has_room()
    }

    fn send(&mut self, mut frame: Frame, now: Instant) {
        if !self.is_welcomed {
            self.is_welcomed = true;
            if let Some(token) = self.token.take() {
                frame.insert(1, ToClient::Token { token }.into());
            }
            self.wire.begin_listening(now);
        }
        self.end = self.wire.send(frame, now).err();
    }

    /// Closes the websocket in a task of its own. A running request, such as deleting the account, may be the very
    /// cause of the closing, so its reply is sent first.
    fn close(mut self: Box<Self>, denial: Option<Denial>) {
        let is_dismissed_for_good =
            self.end.is_none() && matches!(denial, Some(Denial::Final(_) | Denial::SignedOut(_)));
        let end =
            self.end.take().or(denial.map(|denial| End::Denied(CloseCause::Dismissed, denial))).unwrap_or(End::Lost);
        self.requests.clear();
        self.interim.close();
        tokio::spawn(async move {
            if is_dismissed_for_good
                && !matches!(self.running, MaybeDone::Gone)
                && timeout(LAST_REQUEST_TIME, &mut self.running).await.is_ok()
            {
                self.finish_request(Instant::now()).ok();
            }
            let Self { wire, client_address, services: _services, _slots, .. } = *self;
            wire.close(end, &client_address).await;
        });
    }
}

impl WebSocketTransport {
    /// Writes pending output, reads the client's new messages, and checks that the client is still alive. Messages for
    /// the engine are appended to `messages`. Nothing is read from a client whose socket is full, so no replies pile up
    /// for it.
    fn exchange(&mut self, now: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Result<(), End> {
        self.wire.flush(now)?;
        if !self.wire.has_room() {
            return Ok(());
        }
        if self.poll_request(&mut Context::from_waker(Waker::noop())) {
            match self.next_interim.take() {
                Some(reply) => self.wire.send(vec![reply.into()], now)?,
                None => self.finish_request(now)?,
            }
        }
        self.wire.begin_turn();
        let mut frame = Some(self.unread.take().unwrap_or_default());
        while let Some(envelopes) = frame {
            for envelope in envelopes {
                match envelope.message {
                    ToServer::Account { ticket, order } => self.queue(ticket, Request::Account(order), now)?,
                    ToServer::Moderate { ticket, order } => self.queue(ticket, Request::Moderation(order), now)?,
                    _ => messages.push(envelope),
                }
            }
            frame = self.wire.try_read(now)?;
        }
        self.wire.check_heartbeat(now)
    }

    /// Queues an account or moderation request, or refuses it if the client has sent too many.
    fn queue(&mut self, ticket: u32, order: Request, now: Instant) -> Result<(), End> {
        if self.requests.len() >= MAX_QUEUED || REQUEST_RATE.spend(&mut self.full_at, 1, now).is_err() {
            let reply = Reply::Refusal(Refusal::TooManyOrders.to_string());
            return self.wire.send(vec![ToClient::Reply { ticket, reply }.into()], now);
        }
        self.requests.push_back((ticket, order));
        self.begin_request();
        Ok(())
    }

    /// Whether the running account or moderation request has a reply ready to send: an interim one, such as a part of
    /// an export, or after those its final one.
    fn poll_request(&mut self, context: &mut Context) -> bool {
        if matches!(self.running, MaybeDone::Gone) {
            return false;
        } else if self.next_interim.is_none() {
            let Poll::Ready(reply) = self.interim.poll_recv(context) else { return false };
            self.next_interim = reply;
        }
        self.next_interim.is_some() || self.running.poll_unpin(context).is_ready()
    }

    /// Starts the next queued account or moderation request, unless one is running. It gets a task of its own, so that
    /// a lost connection cannot leave it half done.
    fn begin_request(&mut self) {
        if !matches!(self.running, MaybeDone::Gone) {
            return;
        }
        let Some((ticket, order)) = self.requests.pop_front() else { return };
        let services = self.services.clone();
        let mut account = self.account.clone();
        let client_address = self.client_address;
        let (outbox, interim) = mpsc::channel(1);
        self.interim = interim;
        self.running = maybe_done(tokio::spawn(async move {
            let Services { accounts, moderator, engine, .. } = &*services;
            let answer = match order {
                Request::Account(order) => {
                    accounts.execute(&mut account, order, client_address, engine, &Replies { ticket, outbox }).await
                }
                Request::Moderation(order) => {
                    moderator.execute_as_host(&account, order).await.map(|reply| (None, reply))
                }
            };
            let (token, reply) = answer.unwrap_or_else(|denial| (None, Reply::Refusal(denial.into_reason())));
            let token = token.map(|token| ToClient::Token { token });
            (account, token.into_iter().chain([ToClient::Reply { ticket, reply }]).collect())
        }));
    }

    /// Sends the final replies of the request that has just finished, and starts the next.
    fn finish_request(&mut self, now: Instant) -> Result<(), End> {
        let MaybeDone::Done(Ok((account, messages))) = std::mem::replace(&mut self.running, MaybeDone::Gone) else {
            return Err(End::Denied(CloseCause::Fault, Refusal::Panicked.into()));
        };
        self.account = account;
        for message in messages {
            self.wire.send(vec![message.into()], now)?;
        }
        self.begin_request();
        Ok(())
    }
}
