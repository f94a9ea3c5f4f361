//! A person in a Courtyard world under load. Each decodes every frame, and keeps only what they act on.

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
use super::{Plan, Spread, WALKERS_RANGE};
use crate::performance::brains::open_spot;
use crate::performance::drill::{Drill, Score};

const CROWD_RANGE: f32 = 1.5;
/// The way that a newcomer's camera looks.
const IN_FRONT: Vec2 = Vec2::new(-0.84, -0.54);
const IN_FRONT_METRES: std::ops::Range<f32> = 2.0..9.0;
const IN_FRONT_RANGE: f32 = 0.7;
const TRAINERS_RANGE: f32 = 3.0;
/// A trainer walks for so long, and then stands for so long.
const SPELL_TICKS: std::ops::Range<u64> = 2 * TICKS_PER_SECOND..6 * TICKS_PER_SECOND;
/// Whoever has not got home by then stays where they are.
const HOMING_TICKS: u64 = 30 * TICKS_PER_SECOND;
const ERRANDS: [&str; 2] = ["EnterScene(Meeting)", "ExitInstitution()"];
/// In a crowd, a person takes over from their agent so soon, and walks back in.
const CROWD_ORDER_TICKS: u64 = 2 * TICKS_PER_SECOND;
const BID_CHANCE: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Walker,
    Trainer,
    /// Has their agent take them to the auction, and bids by hand.
    Bidder,
    /// Sends their agent into the building and out again.
    Orderer,
}

#[derive(Default)]
pub(super) struct Tally {
    /// One that was never seen is infinite.
    pub clicks_ms: Vec<f64>,
    pub reactions: usize,
    pub bids: usize,
    pub orders_given: usize,
    pub orders_done: usize,
    /// Where this person was at each tick, and if they are an onlooker, where they were shown each of the others.
    pub track: Vec<(u64, Vec2)>,
    pub sightings: Vec<(u64, Vec<(Id, Vec2)>)>,
    pub dogs_in_view: Vec<f64>,
}

pub(super) struct Client {
    pub id: Id,
    name: String,
    part: Part,
    is_crowding: bool,
    you: You,
    wander: Wander,
    pub drill: Option<Drill>,
    /// An onlooker keeps a whole view, as a window does.
    link: Option<Link>,
    beats: u64,
    last_number: u64,
    is_home: bool,
    /// Whether they are walking, and until when that lasts.
    spell: (bool, u64),
    order: Option<u64>,
    orders: usize,
    /// What they will send at their next beat.
    intents: Vec<Intent>,
    click: Option<Instant>,
    pub tally: Tally,
}

fn frame_of(messages: impl IntoIterator<Item = ToServer>) -> Vec<u8> {
    encode_frame(&Vec::from_iter(messages.into_iter().map(Envelope::from)))
}

pub(super) async fn join(url: String, number: usize, plan: Plan) -> anyhow::Result<(Connection, Client)> {
    let mut connection = Connection::open(&url).await?;
    let name = format!("trainer {number}");
    let sign_in = ToServer::SignIn { name: name.clone(), password: "secret".into() };
    connection.send(frame_of([ToServer::Hello { version: VERSION }, sign_in])).await?;
    let first: Frame = decode_frame(&connection.receive().await?)?;
    let mut client = Client::new(number, name, &plan, first)?;
    for dog in (number..plan.dogs).step_by(plan.clients) {
        let drill = client.drill.get_or_insert_with(|| Drill::new(plan.class.clone(), number));
        for intent in drill.pupil().import(&client.name, &format!("Rex {dog}")) {
            connection.send(frame_of([ToServer::Intent(intent)])).await?;
        }
    }
    Ok((connection, client))
}

impl Client {
    fn new(number: usize, name: String, plan: &Plan, first: Frame) -> anyhow::Result<Self> {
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
        let part = plan.part_of(number);
        let mut wander = Wander::new(number, map.spawn, WALKERS_RANGE);
        if plan.spread == Spread::OneSpot {
            wander.range = CROWD_RANGE;
        } else if plan.spread == Spread::InFront {
            let is_in_front = |way: Vec2| IN_FRONT_METRES.contains(&way.length()) && way.angle_to(IN_FRONT).abs() < 0.4;
            let mut spots = std::iter::repeat_with(|| open_spot(map, &mut wander.random));
            wander.home = spots.find(|spot| is_in_front(*spot - map.spawn)).unwrap_or(map.spawn);
            wander.range = IN_FRONT_RANGE;
        } else if part != Part::Walker {
            wander.home = open_spot(map, &mut wander.random);
            wander.range = TRAINERS_RANGE;
        }
        Ok(Self {
            id,
            name,
            part,
            is_crowding: plan.spread == Spread::OneSpot,
            you: Default::default(),
            wander,
            drill: Default::default(),
            link: plan.is_onlooker(number).then(|| Link::new(first)),
            beats: Default::default(),
            last_number: Default::default(),
            is_home: Default::default(),
            spell: Default::default(),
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

    /// A click that is still unseen after a second never will be.
    pub fn give_up_on_click(&mut self) {
        self.tally.clicks_ms.extend(self.click.take_if(|it| it.elapsed().as_secs() >= 1).map(|_| f64::INFINITY));
    }

    fn walk(&mut self) {
        self.is_home |= self.you.position.distance(self.wander.home) < self.wander.range || self.beats > HOMING_TICKS;
        if self.beats >= self.spell.1 {
            self.spell = (!self.spell.0, self.beats + self.wander.random.random_range(SPELL_TICKS));
        }
        if self.spell.0 || !self.is_home || self.part == Part::Walker {
            self.intents.push(Intent::Step { direction: self.wander.step(self.you.position), run: false });
        }
    }

    fn give_order(&mut self, goal: &str, is_measuring: bool) {
        self.intents.push(Intent::Agent(AgentOrder::Do { goal: goal.into() }));
        self.order = Some(self.beats);
        self.orders += 1;
        self.tally.orders_given += usize::from(is_measuring);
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
        let count = usize::from(is_measuring);
        match event {
            Event::Hand { by, hand: Hand::Click, .. } if *by == self.id => {
                self.tally.clicks_ms.extend(self.click.take().map(|sent| sent.elapsed().as_secs_f64() * 1000.0));
            }
            Event::Accepted { by, message, .. } if *by == self.name && message.starts_with("Bid") => {
                self.tally.bids += count;
            }
            Event::OrderEnded(report) => {
                self.tally.orders_done += if report.failure.is_none() { count } else { 0 };
                self.is_home |= self.part == Part::Bidder && report.failure.is_none();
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
            let sighting = || (view.tick, people.map(|(id, it)| (*id, it.footing.position())).collect());
            tally.sightings.extend(is_measuring.then(sighting));
            tally.dogs_in_view.extend(is_measuring.then_some(view.dogs.len() as f64));
        }
        let frame = Vec::from_iter(frame.into_iter().map(|it| it.message));
        let clicks = self.tally.clicks_ms.len();
        for message in &frame {
            match message {
                ToClient::Closing { reason } | ToClient::Interrupted { reason } => bail!("it was put out: {reason}"),
                ToClient::You(you) => self.you = you.clone(),
                ToClient::Tick { tick, .. } if is_measuring => self.tally.track.push((*tick, self.you.position)),
                ToClient::Sayables(sayables) if self.part == Part::Bidder => self.trade(sayables),
                ToClient::Event(event) => self.hear(event, is_measuring),
                _ => {}
            }
        }
        let is_reaction =
            |it: &ToClient| matches!(it, ToClient::Event(Event::Shows { dog, .. }) if Some(*dog) == self.you.dog);
        self.tally.reactions += usize::from(self.tally.clicks_ms.len() > clicks && frame.iter().any(is_reaction));
        if let Some(drill) = &mut self.drill {
            drill.see(&frame);
        }
        Ok(())
    }

    fn beat(&mut self, is_measuring: bool) -> Vec<Vec<u8>> {
        self.beats += 1;
        match (self.part, self.order) {
            (Part::Walker | Part::Trainer, _) => self.walk(),
            (Part::Bidder, None) if !self.is_home => self.give_order("EnterScene(Trade)", is_measuring),
            (Part::Orderer, None) if !self.is_crowding => self.give_order(ERRANDS[self.orders % 2], is_measuring),
            (Part::Orderer, None) if self.you.position.distance(self.wander.home) < CROWD_RANGE => {
                self.give_order(ERRANDS[0], is_measuring);
            }
            (Part::Orderer, given)
                if self.is_crowding && given.is_none_or(|it| self.beats > it + CROWD_ORDER_TICKS) =>
            {
                self.intents.push(Intent::Step { direction: self.wander.step(self.you.position), run: false });
            }
            _ => {}
        }
        if let Some(drill) = &mut self.drill {
            drill.beat(&mut self.intents);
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
        Vec::from_iter((!frame.is_empty()).then_some(frame))
    }

    fn is_ready(&self) -> bool {
        (self.is_home || self.part == Part::Orderer || self.beats > 3 * HOMING_TICKS)
            && (self.drill.is_none() || self.you.dog.is_some())
    }
}
