//! Where scripted trainers perform: a world, and one seat in it for each of them.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use courtyard_link::{Command, Link};
use courtyard_protocol::{Envelope, Event, Id, ToClient, ToServer, seconds};
use courtyard_world::{Garden, SavedPerson, SavedWorld, World};

use crate::sound::{amplified, recording};
use crate::voices::Take;

/// A command of the bot's.
#[derive(Clone)]
pub enum Order {
    Line(&'static str),
    Say(Take),
    Ambience(Take),
}

/// All that a trainer is shown: these fields of the bot's answer, for their own dog.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glimpse {
    pub time: f64,
    pub doing: String,
    pub since: f64,
    /// `known`, from each `heard` event of this tick.
    pub heard: Vec<bool>,
}

#[derive(Default)]
pub struct Seat {
    pub orders: Vec<Order>,
    pub glimpse: Glimpse,
}

pub trait Stage {
    /// Carries out each seat's orders, lets one tick pass, and returns what each then sees.
    fn tick(&mut self, orders: Vec<Vec<Order>>) -> Vec<Glimpse>;
}

/// One trainer's part. It lets a tick pass by being pending once.
pub type Script<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Plays the scripts side by side until all have ended.
pub fn perform<T>(stage: &mut dyn Stage, parts: Vec<(Rc<RefCell<Seat>>, Script<T>)>) -> Vec<T> {
    let (seats, mut scripts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let mut results: Vec<Option<T>> = scripts.iter().map(|_| None).collect();
    while results.iter().any(Option::is_none) {
        let orders = seats.iter().map(|seat| std::mem::take(&mut seat.borrow_mut().orders)).collect();
        for (seat, glimpse) in seats.iter().zip(stage.tick(orders)) {
            seat.borrow_mut().glimpse = glimpse;
        }
        for (script, result) in scripts.iter_mut().zip(&mut results).filter(|(_, result)| result.is_none()) {
            if let Poll::Ready(ended) = script.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                *result = Some(ended);
            }
        }
    }
    results.into_iter().flatten().collect()
}

/// The real world, links and ears, joined with no socket.
pub struct InProcess {
    world: World,
    links: Vec<Link>,
    /// How far down each voice is in the others' microphones, in dB.
    pub crosstalk: Option<f32>,
}

impl InProcess {
    pub fn new(seed: u64, trainers: usize, delay_ms: u32) -> Self {
        let mut world = World::new(Garden::shipped("garden").expect("it is shipped"), SavedWorld::new(seed));
        let join = |you: Id| {
            let name = format!("trainer {you}");
            world.join(you, &name, SavedPerson::default()).expect("a newcomer has no dog to be damaged");
            let mut frame = world.frame_for(you).expect("they have just joined");
            frame.insert(0, ToClient::Welcome { you, name, lockstep: true }.into());
            Link::new(frame, delay_ms)
        };
        let links = (0..trainers as Id).map(join).collect();
        Self { world, links, crosstalk: None }
    }

    fn obey(&mut self, seat: usize, order: Order) {
        if let (Order::Say(take), Some(decibels)) = (&order, self.crosstalk) {
            let faint = Command::Say(recording(&amplified(take.sound.samples(), -decibels)).into());
            for (_, link) in self.links.iter_mut().enumerate().filter(|(other, _)| *other != seat) {
                link.obey(faint.clone()).expect("few recordings play at once");
            }
        }
        let command = match order {
            Order::Line(line) => line.parse().expect("scripts give real commands"),
            Order::Say(take) => Command::Say(take.sound),
            Order::Ambience(take) => Command::Ambience(Some(take.sound)),
        };
        self.links[seat].obey(command).expect("scripts give commands that can be carried out");
    }
}

impl Stage for InProcess {
    fn tick(&mut self, orders: Vec<Vec<Order>>) -> Vec<Glimpse> {
        for (seat, orders) in orders.into_iter().enumerate() {
            orders.into_iter().for_each(|order| self.obey(seat, order));
        }
        for (id, link) in (0..).zip(&mut self.links) {
            for Envelope { number, message } in link.take_outgoing() {
                if let ToServer::Intent(intent) = message {
                    self.world.submit(id, number, intent);
                }
            }
        }
        self.world.tick();
        let look = |(id, link): (Id, &mut Link)| {
            link.receive(self.world.frame_for(id).expect("every frame is taken"));
            let mine = link.view().me.dog;
            let heard = link.take_events().into_iter().filter_map(|event| match event {
                Event::Heard { dog, known } if Some(dog) == mine => Some(known),
                _ => None,
            });
            let (doing, since) =
                link.view().my_dog().map(|dog| (dog.doing.clone(), seconds(dog.since))).unwrap_or_default();
            Glimpse { time: seconds(link.now()), doing, since, heard: heard.collect() }
        };
        (0..).zip(&mut self.links).map(look).collect()
    }
}
