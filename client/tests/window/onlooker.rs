//! A second client in the window's world, through which the tests observe it.

use std::time::Duration;

use courtyard_link::{Credentials, Dog, Link, Socket};
use courtyard_protocol::{Event, TICKS_PER_SECOND, Thing};
use glam::Vec3;
use tokio::runtime::Runtime;
use tokio::time::timeout;

const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct Onlooker {
    socket: Socket,
    link: Link,
    runtime: Runtime,
    /// All that has happened, each with its tick.
    pub events: Vec<(u64, Event)>,
    /// The tick at which each sit began.
    pub sits: Vec<u64>,
}

impl Onlooker {
    pub fn join(url: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let credentials = Credentials::Password { name: "onlooker".into(), password: "secret".into() };
        let (socket, first_frame) = runtime.block_on(Socket::join(url, credentials)).unwrap();
        Self { socket, link: Link::new(first_frame), runtime, events: Vec::new(), sits: Vec::new() }
    }

    pub fn now(&self) -> u64 {
        self.link.now()
    }

    pub fn obey(&mut self, line: &str) {
        self.link.obey(line.parse().unwrap()).unwrap();
        self.runtime.block_on(self.socket.send(self.link.take_outgoing())).unwrap();
    }

    /// Whether the onlooker and this person are both in the room.
    pub fn is_with(&self, person: &str, room: &str) -> bool {
        let view = self.link.view();
        view.place_name(view.me.place) == room
            && view.avatars.values().any(|it| it.name == person && it.place == view.me.place)
    }

    pub fn sees_an_agent_drive(&self) -> bool {
        self.link.view().avatars.keys().any(|id| self.link.view().bearing_of(*id).is_driven_by_agent)
    }

    pub fn dogs(&self) -> impl Iterator<Item = &Dog> {
        self.link.view().dogs.values()
    }

    pub fn is_doing(&self, action: &str) -> bool {
        self.dogs().any(|dog| dog.doing == action)
    }

    /// The position of the first thing of this kind that is in view.
    pub fn place_of(&self, thing: Thing) -> Option<Vec3> {
        self.link.view().things_of(thing).next().map(|(_, place)| place)
    }

    pub fn is_in_posture(&self, posture: &str) -> bool {
        self.dogs().any(|dog| self.link.view().rig.posture(dog.motion.stance) == Some(posture))
    }

    pub fn has_treats_lying(&self) -> bool {
        self.place_of(Thing::Treat).is_some()
    }

    /// The words heard after the first `skipped` events: when, and whether the dog knew each.
    pub fn words(&self, skipped: usize) -> impl Iterator<Item = (u64, bool)> {
        self.events[skipped..].iter().filter_map(|(tick, event)| match event {
            Event::Heard { known, .. } => Some((*tick, *known)),
            _ => None,
        })
    }

    /// Receives frames until a condition holds, for at most this much world time. Returns whether it came to hold.
    pub fn watch(&mut self, seconds: f32, mut is_so: impl FnMut(&Self) -> bool) -> bool {
        while self.next_frame(Duration::from_millis(5)) {}
        let end = self.now() + (seconds * TICKS_PER_SECOND as f32) as u64;
        while !is_so(self) {
            if self.now() >= end {
                return false;
            }
            assert!(self.next_frame(LONGEST_SILENCE), "the world has stopped");
        }
        true
    }

    pub fn pause(&mut self, seconds: f32) {
        self.watch(seconds, |_| false);
    }

    fn next_frame(&mut self, patience: Duration) -> bool {
        let Ok(frame) = self.runtime.block_on(async { timeout(patience, self.socket.receive()).await }) else {
            return false;
        };
        self.link.receive(frame.expect("the window's world stays open"));
        let now = self.now();
        self.events.extend(self.link.take_events().into_iter().map(|event| (now, event)));
        let sit = self.dogs().find(|dog| dog.doing == "sit").map(|dog| dog.since);
        self.sits.extend(sit.filter(|since| self.sits.last() != Some(since)));
        true
    }
}
