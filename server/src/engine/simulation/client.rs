//! One simulated person, and the network between them and the engine.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Instant;

use courtyard_link::{Command, Frame, Link};
use courtyard_protocol::{Envelope, Event, Hand, Intent, ToClient, ToServer};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::accounts::Account;
use crate::denial::Denial;
use crate::engine::{Connection, Disconnect, Resumption, Transport};
use crate::lock;
use crate::web::ClientAddress;

pub(super) const PASSWORD: &str = "secret";

/// What a simulated person does in the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// Logs in to the fish market, and bids.
    Buyer,
    /// Orders their agent to buy fish.
    Sender,
    /// Adopts a dog, and clicks and treats it.
    Trainer,
    /// Records a game, and has their agent play it.
    Player,
    /// Has a perfect network, and counts the trainer's clicks.
    Onlooker,
}

/// The server's end of a simulated connection.
#[derive(Default)]
struct Pipe {
    arrived: Vec<Envelope<ToServer>>,
    frames: VecDeque<Frame>,
    is_cut: bool,
    /// Whether the engine can tell that the connection is cut.
    is_seen_cut: bool,
    is_closed: bool,
}

impl Transport for Arc<Mutex<Pipe>> {
    fn receive(&mut self, _: Instant, messages: &mut Vec<Envelope<ToServer>>) -> Option<Disconnect> {
        messages.append(&mut lock(self).arrived);
        lock(self).is_seen_cut.then_some(Disconnect::ForNow)
    }

    fn poll_readable(&mut self, _: &mut Context) -> Poll<()> {
        Poll::Pending
    }

    fn has_room(&self) -> bool {
        let pipe = lock(self);
        !pipe.is_cut || pipe.frames.len() < 2
    }

    fn send(&mut self, frame: Frame, _: Instant) {
        lock(self).frames.push_back(frame);
    }

    fn close(self: Box<Self>, _: Option<Denial>) {
        lock(&self).is_closed = true;
    }
}

/// A simulated connection, with the messages that are in flight.
struct Network {
    pipe: Arc<Mutex<Pipe>>,
    is_welcomed: bool,
    /// Messages in flight to the server, each with the tick at which it arrives.
    up: VecDeque<(u64, Vec<Envelope<ToServer>>)>,
    /// Frames in flight to the client, each with the tick at which it arrives.
    down: VecDeque<(u64, Frame)>,
    last_sent: Vec<Envelope<ToServer>>,
}

pub(super) struct Client {
    account: Account,
    part: Part,
    rng: ChaCha8Rng,
    link: Option<Link>,
    connection: Option<Network>,
    /// The tick at which the client will reconnect, after it has lost its connection.
    back_at: u64,
    session: Option<String>,
    last_event: u64,
    /// Whether the person is acting, and their network is delaying, repeating and dropping messages.
    has_faults: bool,
    /// Every message that the engine has sent to this client, with its tick.
    pub transcript: Vec<String>,
    pub clicks_made: u32,
    pub clicks_seen: u32,
    /// How many commands the client was told had been dropped with a lost connection.
    pub told_dropped: u32,
    /// How many clicks the client has sent again after reconnecting.
    pub resent: u32,
}

impl Client {
    pub fn new(account: Account, part: Part, rng: ChaCha8Rng) -> Self {
        Self {
            account,
            part,
            rng,
            link: Default::default(),
            connection: Default::default(),
            back_at: Default::default(),
            session: Default::default(),
            last_event: Default::default(),
            has_faults: Default::default(),
            transcript: Default::default(),
            clicks_made: Default::default(),
            clicks_seen: Default::default(),
            told_dropped: Default::default(),
            resent: Default::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.account.name
    }

    /// Runs the client for one tick, and delivers the messages that are due at the engine. Returns a new connection if
    /// it has just connected.
    pub fn tick(&mut self, now: u64, has_faults: bool) -> Option<Connection> {
        self.has_faults = has_faults && self.part != Part::Onlooker;
        if self.connection.take_if(|it| lock(&it.pipe).is_closed).is_some() {
            self.back_at = now + if self.has_faults { 10 } else { 0 };
        }
        if self.connection.is_none() {
            return (now >= self.back_at).then(|| self.connect());
        } else if self.has_faults && self.rng.random_ratio(1, 250) {
            self.lose_connection(now);
            return None;
        }
        while let Some((_, frame)) =
            self.connection.as_mut().and_then(|it| it.down.pop_front_if(|(due, _)| *due <= now))
        {
            self.receive(frame);
        }
        self.act();
        let delay = self.delay();
        let repeats = self.has_faults && self.rng.random_ratio(1, 10);
        let (connection, link) = self.connection.as_mut().filter(|it| it.is_welcomed).zip(self.link.as_mut())?;
        if repeats {
            connection.up.push_back((now + delay, connection.last_sent.clone()));
        }
        if let outgoing @ [_, ..] = &link.take_outgoing()[..] {
            connection.last_sent = outgoing.into();
            connection.up.push_back((now + delay, outgoing.into()));
        }
        let due = std::iter::from_fn(|| connection.up.pop_front_if(|(due, _)| *due <= now));
        lock(&connection.pipe).arrived.extend(due.flat_map(|(_, messages)| messages));
        None
    }

    /// Puts the frames that the engine has sent in flight, and returns their messages.
    pub fn pick_up(&mut self, now: u64) -> Frame {
        let mut sent = Vec::new();
        while let Some(frame) = self.connection.as_mut().and_then(|it| lock(&it.pipe).frames.pop_front()) {
            let is_lasting = |it: &&Envelope<_>| {
                !matches!(it.message, ToClient::Session { .. } | ToClient::Map(_) | ToClient::Rig(_))
            };
            self.transcript.extend(frame.iter().filter(is_lasting).map(|it| format!("{now} {:?}", it.message)));
            sent.extend(frame.clone());
            let due = now + self.delay();
            if let Some(it) = &mut self.connection {
                it.down.push_back((due, frame.clone()));
            }
        }
        sent
    }

    fn delay(&mut self) -> u64 {
        if self.has_faults && self.rng.random_ratio(1, 8) { self.rng.random_range(1..16) } else { 0 }
    }

    fn connect(&mut self) -> Connection {
        let resumption = self.session.clone().map(|session| Resumption { session, last_event: self.last_event });
        let client_address = ClientAddress::direct([127, 0, 0, 1].into(), true);
        let pipe = Arc::<Mutex<Pipe>>::default();
        self.connection = Some(Network {
            pipe: pipe.clone(),
            is_welcomed: false,
            up: VecDeque::new(),
            down: VecDeque::new(),
            last_sent: Vec::new(),
        });
        Connection::new(self.account.clone(), client_address, resumption, Box::new(pipe))
    }

    /// Cuts the connection, which loses all that is in flight. The server may not notice until the client reconnects.
    fn lose_connection(&mut self, now: u64) {
        let Some(lost) = self.connection.take_if(|it| it.is_welcomed) else { return };
        self.back_at = now + [1, 5, 30, 150].choose(&mut self.rng).unwrap();
        let pipe = &mut *lock(&lost.pipe);
        pipe.is_cut = true;
        pipe.is_seen_cut = self.rng.random_bool(0.5);
    }

    fn receive(&mut self, frame: Frame) {
        for Envelope { number, message } in &frame {
            match message {
                ToClient::Session { id, .. } => self.session = Some(id.clone()),
                ToClient::Event(_) => {
                    assert!(*number > self.last_event, "{} was told event {number} twice", self.account.name);
                    self.last_event = *number;
                }
                _ => {}
            }
        }
        let was_welcomed = self.connection.as_mut().is_some_and(|it| std::mem::replace(&mut it.is_welcomed, true));
        match &mut self.link {
            None => self.link = Some(Link::new(frame)),
            Some(link) if was_welcomed => link.receive(frame),
            Some(link) => {
                link.resume(frame);
                let again = link.take_outgoing();
                self.resent +=
                    again.iter().filter(|it| matches!(it.message, ToServer::Intent(Intent::Click { .. }))).count()
                        as u32;
                if let Some(it) = &mut self.connection {
                    it.up.push_back((0, again.clone()));
                }
            }
        }
        for event in self.link.iter_mut().flat_map(Link::take_events) {
            match event {
                Event::Hand { hand: Hand::Click, .. } => self.clicks_seen += 1,
                Event::Refused { reason, .. } if reason.starts_with("the connection was lost") => {
                    self.told_dropped +=
                        reason.rsplit('(').next().unwrap().trim_end_matches(')').parse::<u32>().unwrap();
                }
                _ => {}
            }
        }
    }

    fn act(&mut self) {
        let Some(link) = &mut self.link else { return };
        if !self.has_faults || !self.rng.random_ratio(1, 6) {
            return;
        }
        let view = link.view();
        let may_say = |message: &str| view.sayables.iter().any(|sayable| sayable.message == message);
        let login = format!("Login({}, {PASSWORD})", view.my_name);
        let is_in_game = view.game_of(view.my_id).is_some();
        let centre = view.game_of(view.my_id).map_or(view.me.position, |(arena, _)| arena.centre);
        let [x, z] = centre.to_array().map(|metres| metres + self.rng.random_range(-4.0..4.0));
        let stroll = format!("walk {x} {z}");
        let line = match self.part {
            _ if view.me.dog.is_none() && self.part != Part::Player => "adopt Rex",
            Part::Trainer => ["click", "click", "treat", "type sit", "pet"].choose(&mut self.rng).unwrap(),
            _ if link.is_driven() => return,
            Part::Player if view.takes.iter().any(|take| take.number > 0) => "Do:Play(Crowd)",
            Part::Player if is_in_game && self.rng.random_ratio(1, 25) => "record off",
            Part::Player if is_in_game => &stroll,
            _ if link.is_moving() => return,
            Part::Player => "record Crowd",
            Part::Sender => "Do:Buy(cod, 55)",
            Part::Buyer if may_say("Login") => &login,
            Part::Buyer if view.me.place == 0 => "goto Registration",
            Part::Buyer if view.place_name(view.me.place) != "Trade" => "goto Trade",
            _ => ["Bid()", "Pay()", "look", "look", "look", "look", "look", "feed"].choose(&mut self.rng).unwrap(),
        };
        let command = Command::parse(line, &view.sayables).unwrap();
        if link.obey(command).is_ok() && line == "click" {
            self.clicks_made += 1;
        }
    }
}
