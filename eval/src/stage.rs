//! Runs trainers' scripts against a world. Each script is a future that is polled once a tick.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use courtyard_link::{Command, Dispatcher, Link, Progress, View, files};
use courtyard_protocol::{Envelope, Id, ToClient, ToServer};
use courtyard_world::memory::Memory;
use courtyard_world::{Changes, Garden, SavedPerson, SavedWorld, World};

pub use crate::observation::Observation;
use crate::sound::{amplified, recording};
use crate::trainer::Trainer;
use crate::voices::VoiceClip;

/// A command that a trainer's script gives: a line as typed to the command-line bot, or a recording to play.
#[derive(Clone)]
pub enum ScriptCommand {
    Line(String),
    /// Plays a voice clip or other sound into the trainer's microphone once.
    Say(VoiceClip),
    /// Sets a recording as the continuous background noise in the trainer's microphone.
    Ambience(VoiceClip),
}

impl<Text: Into<String>> From<Text> for ScriptCommand {
    fn from(line: Text) -> Self {
        Self::Line(line.into())
    }
}

/// The state shared between one trainer's script and the world that it runs against: the script's pending commands, and
/// the trainer's latest observation.
#[derive(Default)]
pub struct Mailbox {
    pub commands: Vec<ScriptCommand>,
    pub observation: Observation,
}

/// A world that trainers' scripts can run against, either in this process or through command-line bots connected to a
/// server.
pub trait Stage {
    /// Carries out each trainer's commands, lets one tick pass, and returns what each then sees.
    fn tick(&mut self, commands: Vec<Vec<ScriptCommand>>) -> Vec<Observation>;
}

/// One trainer's running script. It lets a tick pass by returning `Pending` once.
pub type Script<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Runs scripts side by side until all have ended, and returns their results.
pub fn perform<T>(stage: &mut dyn Stage, parts: Vec<(Rc<RefCell<Mailbox>>, Script<T>)>) -> Vec<T> {
    let (mailboxes, mut scripts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let mut results: Vec<Option<T>> = scripts.iter().map(|_| None).collect();
    while results.iter().any(Option::is_none) {
        let commands = mailboxes.iter().map(|mailbox| std::mem::take(&mut mailbox.borrow_mut().commands)).collect();
        for (mailbox, observation) in mailboxes.iter().zip(stage.tick(commands)) {
            mailbox.borrow_mut().observation = observation;
        }
        for (script, result) in scripts.iter_mut().zip(&mut results).filter(|(_, result)| result.is_none()) {
            if let Poll::Ready(ended) = script.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                *result = Some(ended);
            }
        }
    }
    results.into_iter().flatten().collect()
}

/// Runs one trainer's script to its end.
pub fn act<T>(stage: &mut dyn Stage, trainer: &mut Trainer, script: impl AsyncFnOnce(&mut Trainer) -> T) -> T {
    let mailbox = trainer.mailbox.clone();
    let script: Script<T> = Box::pin(script(trainer));
    perform(stage, vec![(mailbox, script)]).remove(0)
}

/// A [`Stage`] that runs the real world and each trainer's client, including its audio processing, in this process with
/// no sockets.
pub struct InProcess {
    world: World,
    links: Vec<Link>,
    delay_ms: u32,
    /// Everything that the world has asked to have saved, which stands in for a database.
    saved: Changes,
    /// How much quieter each trainer's voice is in the other trainers' microphones, in dB. With `None`, trainers cannot
    /// be heard in each other's microphones.
    pub crosstalk: Option<f32>,
    /// The total real time spent in `World::tick`.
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

    /// Simulates a crash: drops the world, and starts another from what had been saved.
    pub fn restart(&mut self) {
        *self = self.restarted();
    }

    /// Returns a new world with new clients, started from what this world has saved. This one is left as it is.
    pub fn restarted(&self) -> Self {
        Self::start(self.saved.clone(), self.links.len(), self.delay_ms)
    }

    /// Returns the world as the client of trainer number `seat` knows it, which is all that their screen could show.
    pub fn view(&self, seat: usize) -> &View {
        self.links[seat].view()
    }

    /// Returns the first dog's memory, as it was last saved.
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

    fn obey(&mut self, seat: usize, command: ScriptCommand) {
        if let (ScriptCommand::Say(take), Some(decibels)) = (&command, self.crosstalk) {
            let faint = Command::Say(recording(&amplified(take.sound.samples(), -decibels)).into());
            for (_, link) in self.links.iter_mut().enumerate().filter(|(other, _)| *other != seat) {
                link.obey(faint.clone()).expect("few recordings play at once");
            }
        }
        let bot_command = match command {
            ScriptCommand::Line(line) => line.parse().expect("scripts give real commands"),
            ScriptCommand::Say(take) => Command::Say(take.sound),
            ScriptCommand::Ambience(take) => Command::Ambience(Some(take.sound)),
        };
        let seen = self.links[seat].view().tick;
        let mut dispatcher = Dispatcher::default();
        dispatcher.submit(&mut self.links[seat], (), bot_command, seen);
        while !dispatcher.is_waiting_for_time() {
            let mut progress = dispatcher.poll(&mut self.links[seat]);
            if progress.is_none() {
                self.deliver(seat);
                self.links[seat].receive(self.world.frame_for(seat as Id).expect("every frame is taken"));
                progress = dispatcher.poll(&mut self.links[seat]);
            }
            match progress.expect("the reply has come") {
                Progress::NeedsFile(id, job) => {
                    dispatcher.finish_file_job(&mut self.links[seat], id, files::run(job), seen);
                }
                Progress::Finished((), result) => {
                    result.expect("scripts give commands that can be carried out");
                    break;
                }
            }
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
    fn tick(&mut self, commands: Vec<Vec<ScriptCommand>>) -> Vec<Observation> {
        for (seat, commands) in commands.into_iter().enumerate() {
            for command in commands {
                self.obey(seat, command);
            }
        }
        for seat in 0..self.links.len() {
            self.deliver(seat);
        }
        let began = Instant::now();
        self.world.tick();
        self.time_in_ticks += began.elapsed();
        let mut changes = self.world.take_changes();
        // Lessons happen in the garden, so drop the institutions' changes as if they had been saved.
        changes.institutions = Default::default();
        self.saved.absorb(changes);
        self.world.committed(u64::MAX);
        let look = |(id, link): (Id, &mut Link)| {
            link.receive(self.world.frame_for(id).expect("every frame is taken"));
            Observation::through(link)
        };
        (0..).zip(&mut self.links).map(look).collect()
    }
}
