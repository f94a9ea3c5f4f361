//! Where scripted trainers perform: a world, and one seat in it for each of them.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use courtyard_link::{Command, Link, Outcome, View};
use courtyard_protocol::{Envelope, Id, ToClient, ToServer};
use courtyard_world::memory::Memory;
use courtyard_world::{Changes, Garden, SavedPerson, SavedWorld, World};

pub use crate::glimpse::Glimpse;
use crate::sound::{amplified, recording};
use crate::trainer::Trainer;
use crate::voices::Take;

/// A command of the bot's.
#[derive(Clone)]
pub enum Order {
    Line(String),
    Say(Take),
    Ambience(Take),
}

impl<Text: Into<String>> From<Text> for Order {
    fn from(line: Text) -> Self {
        Self::Line(line.into())
    }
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

/// Plays one script alone.
pub fn act<T>(stage: &mut dyn Stage, trainer: &mut Trainer, script: impl AsyncFnOnce(&mut Trainer) -> T) -> T {
    let seat = trainer.seat.clone();
    let script: Script<T> = Box::pin(script(trainer));
    perform(stage, vec![(seat, script)]).remove(0)
}

/// The real world, links and ears, joined with no socket.
pub struct InProcess {
    world: World,
    links: Vec<Link>,
    delay_ms: u32,
    /// All that the world has asked to have saved.
    saved: Changes,
    /// How far down each voice is in the others' microphones, in dB.
    pub crosstalk: Option<f32>,
    /// The real time that the world's own ticks have taken.
    pub time_in_ticks: Duration,
}

impl InProcess {
    pub fn new(seed: u64, trainers: usize, delay_ms: u32) -> Self {
        Self::in_world(SavedWorld::new(seed), trainers, delay_ms)
    }

    pub fn in_world(world: SavedWorld, trainers: usize, delay_ms: u32) -> Self {
        let mut saved = Changes::default();
        saved.world = Some(world);
        Self::start(saved, trainers, delay_ms)
    }

    /// Drops the world with no warning, and starts another from what had been saved.
    pub fn restart(&mut self) {
        *self = self.restarted();
    }

    /// Another world, started from what this one has saved.
    pub fn restarted(&self) -> Self {
        Self::start(self.saved.clone(), self.links.len(), self.delay_ms)
    }

    /// All that a seat's window would have to show.
    pub fn view(&self, seat: usize) -> &View {
        self.links[seat].view()
    }

    /// The first dog's, as it was last saved.
    pub fn memory(&self) -> Option<&Memory> {
        self.saved.memories.values().next()
    }

    fn start(saved: Changes, trainers: usize, delay_ms: u32) -> Self {
        let garden = Garden::shipped("garden").expect("it is shipped");
        let mut world = World::new(garden, saved.world.expect("a stage starts with one"));
        let join = |you: Id| {
            let name = format!("trainer {you}");
            let dogs = saved.dogs.iter().filter(|(_, dog)| dog.owner == you);
            let dogs = dogs.map(|(id, dog)| (*id, dog.clone(), saved.memories[id].clone())).collect();
            let person = SavedPerson { avatar: saved.avatars.get(&you).copied(), dogs, ..SavedPerson::default() };
            world.join(you, &name, person).expect("a world can wake what it saved");
            let mut frame = world.frame_for(you).expect("they have just joined");
            frame.insert(0, ToClient::Welcome { you, name, lockstep: true }.into());
            Link::with_delay(frame, delay_ms)
        };
        let links = (0..trainers as Id).map(join).collect();
        Self { world, links, delay_ms, saved, crosstalk: None, time_in_ticks: Duration::ZERO }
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
        let outcome = self.links[seat].obey(command).expect("scripts give commands that can be carried out");
        if let Outcome::Await(ticket, _) = outcome {
            self.deliver(seat);
            self.links[seat].receive(self.world.frame_for(seat as Id).expect("every frame is taken"));
            self.links[seat].collect(ticket).expect("the reply has come").expect("scripts ask what they may");
        }
    }

    fn deliver(&mut self, seat: usize) {
        for Envelope { number, message } in self.links[seat].take_outgoing() {
            match message {
                ToServer::Intent(intent) => self.world.submit(seat as Id, number, intent),
                ToServer::Ask { ticket, question } => self.world.ask(seat as Id, ticket, question),
                _ => {}
            }
        }
    }
}

impl Stage for InProcess {
    fn tick(&mut self, orders: Vec<Vec<Order>>) -> Vec<Glimpse> {
        for (seat, orders) in orders.into_iter().enumerate() {
            for order in orders {
                self.obey(seat, order);
            }
        }
        for seat in 0..self.links.len() {
            self.deliver(seat);
        }
        let began = Instant::now();
        self.world.tick();
        self.time_in_ticks += began.elapsed();
        let mut changes = self.world.take_changes();
        // Lessons happen in the garden, so the institutions' books are dropped as if they were saved.
        changes.institutions = Default::default();
        self.saved.absorb(changes);
        self.world.committed(u64::MAX);
        let look = |(id, link): (Id, &mut Link)| {
            link.receive(self.world.frame_for(id).expect("every frame is taken"));
            Glimpse::through(link)
        };
        (0..).zip(&mut self.links).map(look).collect()
    }
}
