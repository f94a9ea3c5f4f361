//! One simulated person in a load test. Each decodes every frame, and keeps only what they act on.

use std::time::Instant;

use anyhow::bail;
use courtyard_link::{Frame, Link};
use courtyard_protocol::{
    AgentOrder, Envelope, Event, Hand, Id, Intent, Map, Sayable, TICKS_PER_SECOND, ToClient, ToServer, VERSION, You,
    decode_frame, encode_frame,
};
use glam::Vec2;
use rand::RngExt;

use super::connection::{Actor, Connection};
use super::wander::Wander;
use super::{LoadPlan, Spread, WALKERS_RANGE};
use crate::performance::brains::open_spot;
use crate::performance::drill::{Drill, Score};

const CROWD_RANGE: f32 = 1.5;
/// The direction on the ground in which a newly arrived person's camera looks. The window benchmark puts its trainers
/// in this direction from the spawn point, so that they are drawn.
const IN_FRONT: Vec2 = Vec2::new(-0.84, -0.54);
const IN_FRONT_METRES: std::ops::Range<f32> = 2.0..9.0;
const IN_FRONT_RANGE: f32 = 0.7;
const TRAINERS_RANGE: f32 = 3.0;
/// The range of lengths of a trainer's alternating spells of walking and standing.
const SPELL_TICKS: std::ops::Range<u64> = 2 * TICKS_PER_SECOND..6 * TICKS_PER_SECOND;
/// How long a simulated person tries to reach the spot that they are to wander around, before they count as having
/// arrived anyway.
const HOMING_TICKS: u64 = 30 * TICKS_PER_SECOND;
const ERRANDS: [&str; 2] = ["EnterScene(Meeting)", "ExitInstitution()"];
/// In the load test where everybody crowds into one spot, how long a person lets their agent follow an order before
/// they take over and walk back into the crowd.
const CROWD_ORDER_TICKS: u64 = 2 * TICKS_PER_SECOND;
const BID_CHANCE: f64 = 0.02;

/// What a client does during a load test.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Walks without a pause, and has no dog.
    Walker,
    /// Strolls about a spot of their own, and cues and rewards their dog if they have one.
    Trainer,
    /// Has their agent take them to the auction, and bids by hand.
    Bidder,
    /// Sends their agent into the building and out again.
    Orderer,
}

/// What one load-test client recorded during the measured part of the test.
#[derive(Default)]
pub(super) struct ClientCounts {
    /// The time in milliseconds from sending each click to receiving the server's event for it. It is infinite if the
    /// event never came.
    pub clicks_ms: Vec<f64>,
    pub reactions: usize,
    pub bids: usize,
    pub orders_given: usize,
    pub orders_done: usize,
    /// This person's own position at each tick.
    pub track: Vec<(u64, Vec2)>,
    /// For each tick, the positions at which this client was shown the other people. Only the few clients that keep a
    /// full view of the world record them.
    pub sightings: Vec<(u64, Vec<(Id, Vec2)>)>,
    pub dogs_in_view: Vec<f64>,
}

pub(super) struct Client {
    pub id: Id,
    name: String,
    role: Role,
    is_crowding: bool,
    you: You,
    wander: Wander,
    pub drill: Option<Drill>,
    /// A full view of the world, as the graphical client keeps. Only the few clients that measure the smoothness of
    /// other people's movement have one.
    link: Option<Link>,
    ticks: u64,
    last_number: u64,
    is_home: bool,
    /// Whether this person is now walking. A trainer alternates between spells of walking and of standing.
    is_walking: bool,
    /// The tick, by this client's own count, at which the person next switches between walking and standing.
    spell_ends: u64,
    /// The tick, by this client's own count, at which the person gave their agent the order that is still under way, if
    /// there is one.
    order: Option<u64>,
    orders: usize,
    /// The intents to send at the client's next tick.
    intents: Vec<Intent>,
    /// When the last click was sent, if the server's event for it has not yet come back.
    click: Option<Instant>,
    pub tally: ClientCounts,
}

fn frame_of(messages: impl IntoIterator<Item = ToServer>) -> Vec<u8> {
    encode_frame(&Vec::from_iter(messages.into_iter().map(Envelope::from)))
}

pub(super) async fn join(url: String, number: usize, plan: LoadPlan) -> anyhow::Result<(Connection, Client)> {
    let mut connection = Connection::open(&url).await?;
    let name = format!("trainer {number}");
    let sign_in = ToServer::SignIn { name: name.clone(), password: "secret".into() };
    connection.send(frame_of([ToServer::Hello { version: VERSION }, sign_in])).await?;
    let first: Frame = decode_frame(&connection.receive().await?)?;
    let mut client = Client::new(number, name, &plan, first)?;
    for dog in (number..plan.dogs).step_by(plan.clients) {
        let drill = client.drill.get_or_insert_with(|| Drill::new(plan.trained_dogs.clone(), number));
        for intent in drill.trained_dog().import(&client.name, &format!("Rex {dog}")) {
            connection.send(frame_of([ToServer::Intent(intent)])).await?;
        }
    }
    Ok((connection, client))
}

impl Client {
    fn new(number: usize, name: String, plan: &LoadPlan, first: Frame) -> anyhow::Result<Self> {
        let mut id = 0;
        let mut map = &Map::default();
        for envelope in &first {
            match &envelope.message {
                ToClient::Welcome { you, .. } => id = *you,
                ToClient::Map(it) => map = it,
                ToClient::Closing { reason } | ToClient::Interrupted { reason } => {
                    bail!("{name} was refused: {reason}")
                }
                _ => {}
            }
        }
        let role = plan.role_of(number);
        let mut wander = Wander::new(number, map.spawn, WALKERS_RANGE);
        if plan.spread == Spread::OneSpot {
            wander.range = CROWD_RANGE;
        } else if plan.spread == Spread::InFront {
            let is_in_front = |way: Vec2| IN_FRONT_METRES.contains(&way.length()) && way.angle_to(IN_FRONT).abs() < 0.4;
            let mut spots = std::iter::repeat_with(|| open_spot(map, &mut wander.random));
            wander.home = spots.find(|spot| is_in_front(*spot - map.spawn)).unwrap_or(map.spawn);
            wander.range = IN_FRONT_RANGE;
        } else if role != Role::Walker {
            wander.home = open_spot(map, &mut wander.random);
            wander.range = TRAINERS_RANGE;
        }
        Ok(Self {
            id,
            name,
            role,
            is_crowding: plan.spread == Spread::OneSpot,
            you: Default::default(),
            wander,
            drill: Default::default(),
            link: plan.is_onlooker(number).then(|| Link::new(first)),
            ticks: Default::default(),
            last_number: Default::default(),
            is_home: Default::default(),
            is_walking: false,
            spell_ends: 0,
            order: Default::default(),
            orders: Default::default(),
            intents: Default::default(),
            click: Default::default(),
            tally: Default::default(),
        })
    }

    pub fn score(&self) -> Score {
        self.drill.as_ref().map(|drill| drill.score).unwrap_or_default()
    }

    /// Records the pending click as lost, with infinite latency, if the server's event for it has not come back within
    /// a second.
    pub fn give_up_on_click(&mut self) {
        if self.click.take_if(|it| it.elapsed().as_secs() >= 1).is_some() {
            self.tally.clicks_ms.push(f64::INFINITY);
        }
    }

    fn walk(&mut self) {
        self.is_home |= self.you.position.distance(self.wander.home) < self.wander.range || self.ticks > HOMING_TICKS;
        if self.ticks >= self.spell_ends {
            self.is_walking = !self.is_walking;
            self.spell_ends = self.ticks + self.wander.random.random_range(SPELL_TICKS);
        }
        if self.is_walking || !self.is_home || self.role == Role::Walker {
            self.intents.push(Intent::Step { direction: self.wander.step(self.you.position), run: false });
        }
    }

    fn give_order(&mut self, goal: &str, is_measuring: bool) {
        self.intents.push(Intent::Agent(AgentOrder::Do { goal: goal.into() }));
        self.order = Some(self.ticks);
        self.orders += 1;
        if is_measuring {
            self.tally.orders_given += 1;
        }
    }

    fn trade(&mut self, sayables: &[Sayable]) {
        for Sayable { message, fields, .. } in sayables {
            let Some(price) = fields.first().and_then(|field| field.suggestion.as_ref()) else { continue };
            if message == "Pay" || (message == "Bid" && self.wander.random.random_bool(BID_CHANCE)) {
                self.intents.push(Intent::Say { text: format!("{message}({price})") });
            }
        }
    }

    fn hear(&mut self, event: &Event, is_measuring: bool) {
        match event {
            Event::Hand { by, hand: Hand::Click, .. } if *by == self.id => {
                if let Some(sent) = self.click.take() {
                    self.tally.clicks_ms.push(sent.elapsed().as_secs_f64() * 1000.0);
                }
            }
            Event::Accepted { by, message, .. } if is_measuring && *by == self.name && message.starts_with("Bid") => {
                self.tally.bids += 1;
            }
            Event::OrderEnded(report) => {
                let is_done = report.failure.is_none();
                if is_done && is_measuring {
                    self.tally.orders_done += 1;
                }
                if is_done && self.role == Role::Bidder {
                    self.is_home = true;
                }
                self.order = None;
            }
            _ => {}
        }
    }
}

impl Actor for Client {
    fn receive(&mut self, message: &[u8], is_measuring: bool) -> anyhow::Result<()> {
        let frame: Frame = decode_frame(message)?;
        if let Some(link) = &mut self.link {
            link.receive(frame.clone());
            link.take_events();
            let view = link.view();
            let tally = &mut self.tally;
            let people = view.avatars.iter().filter(|(_, avatar)| !avatar.scripted);
            if is_measuring {
                tally.sightings.push((view.tick, people.map(|(id, it)| (*id, it.footing.position())).collect()));
                tally.dogs_in_view.push(view.dogs.len() as f64);
            }
        }
        let frame = Vec::from_iter(frame.into_iter().map(|it| it.message));
        let clicks = self.tally.clicks_ms.len();
        for message in &frame {
            match message {
                ToClient::Closing { reason } | ToClient::Interrupted { reason } => bail!("it was put out: {reason}"),
                ToClient::You(you) => self.you = you.clone(),
                ToClient::Tick { tick, .. } if is_measuring => self.tally.track.push((*tick, self.you.position)),
                ToClient::Sayables(sayables) if self.role == Role::Bidder => self.trade(sayables),
                ToClient::Event(event) => self.hear(event, is_measuring),
                _ => {}
            }
        }
        let is_reaction =
            |it: &ToClient| matches!(it, ToClient::Event(Event::Shows { dog, .. }) if Some(*dog) == self.you.dog);
        if self.tally.clicks_ms.len() > clicks && frame.iter().any(is_reaction) {
            self.tally.reactions += 1;
        }
        if let Some(drill) = &mut self.drill {
            drill.see(&frame);
        }
        Ok(())
    }

    fn tick(&mut self, is_measuring: bool) -> Vec<Vec<u8>> {
        self.ticks += 1;
        match (self.role, self.order) {
            (Role::Walker | Role::Trainer, _) => self.walk(),
            (Role::Bidder, None) if !self.is_home => self.give_order("EnterScene(Trade)", is_measuring),
            (Role::Orderer, None) if !self.is_crowding => self.give_order(ERRANDS[self.orders % 2], is_measuring),
            (Role::Orderer, None) if self.you.position.distance(self.wander.home) < CROWD_RANGE => {
                self.give_order(ERRANDS[0], is_measuring);
            }
            (Role::Orderer, given)
                if self.is_crowding && given.is_none_or(|it| self.ticks > it + CROWD_ORDER_TICKS) =>
            {
                self.intents.push(Intent::Step { direction: self.wander.step(self.you.position), run: false });
            }
            _ => {}
        }
        if let Some(drill) = &mut self.drill {
            drill.tick(&mut self.intents);
        }
        self.give_up_on_click();
        if is_measuring && self.intents.iter().any(|intent| matches!(intent, Intent::Click { .. })) {
            self.click = Some(Instant::now());
        }
        let numbered = self.intents.drain(..).map(|intent| {
            self.last_number += 1;
            Envelope { number: self.last_number, message: ToServer::Intent(intent) }
        });
        let frame = encode_frame(&Vec::from_iter(numbered));
        if frame.is_empty() { Vec::new() } else { vec![frame] }
    }

    fn is_ready(&self) -> bool {
        (self.is_home || self.role == Role::Orderer || self.ticks > 3 * HOMING_TICKS)
            && (self.drill.is_none() || self.you.dog.is_some())
    }
}
