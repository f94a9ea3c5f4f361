//! A brain in a body: this tells the brain how things stand, and has the body do what it decides.

mod acting;
mod detour;
mod fetching;
mod heeling;
mod legs;
mod leisure;
mod path_playback;
mod talents;
#[cfg(test)]
mod tests;
mod trailing;

use std::collections::VecDeque;
use std::f32::consts::PI;

use courtyard_brain::{Action, Activity, Brain, Reaction, Situation, Stimulus};
use courtyard_protocol::walk::{self, facing};
use courtyard_protocol::{Centimetres, DogMotion, Event, Id, Map, Miss, Thing, name_key, seconds};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::avatars::ball::Ball;
use crate::creatures::attention::Attention;
use crate::creatures::treat::Treat;
use crate::space::reach;
use crate::space::steering;
use crate::{SavedAvatar, SavedDog, SavedWorld};
use acting::Program;
use heeling::Heeling;
pub(crate) use heeling::Leader;
pub(crate) use legs::RADIUS;
use legs::{Legs, MOUTH_REACH};
pub(crate) use talents::is_inborn;

/// Where a dog likes to stand, in metres before its trainer, and how far off it comes back from.
const STATION: f32 = 1.4;
const AWAY: f32 = 2.3;
/// The angle between one person's dogs.
const STATION_SPACING: f32 = 0.75;
/// Where a wall is in the way, it takes the first of these turns from its station that leaves room.
const STATION_SWERVES: [f32; 6] = [0.0, 0.8, -0.8, 1.6, -1.6, PI];
const NOTICES_BUTTERFLY: f32 = 7.0;
const MOST_TREATS: usize = 12;

/// What a dog needs to know of the world for one tick. The trainer is the one that it attends to.
pub(crate) struct Surroundings<'a> {
    pub map: &'a Map,
    pub now: u64,
    pub trainer: SavedAvatar,
    /// Its place among its trainer's dogs. The one that is addressed has 0.
    pub rank: usize,
    /// The trainer is in the middle of a word or a gesture.
    pub signalling: bool,
    pub lure: Option<Vec3>,
    pub hand: Option<Vec3>,
    pub ball: Option<&'a mut Ball>,
    pub butterfly: Vec3,
}

impl<'a> Surroundings<'a> {
    /// With a trainer who is doing nothing.
    pub fn quiet(map: &'a Map, now: u64, trainer: SavedAvatar, butterfly: Vec3) -> Self {
        Self { map, now, trainer, rank: 0, signalling: false, lure: None, hand: None, ball: None, butterfly }
    }
}

pub(crate) struct Dog {
    pub owner: Id,
    pub name: String,
    pub coat: u8,
    /// Who else may train it.
    pub trainers: Vec<String>,
    pub attention: Attention,
    pub legs: Legs,
    pub brain: Brain,
    pub stimuli: Vec<Stimulus>,
    pub treats: VecDeque<Treat>,
    /// Its position and heading, and its brain's revision, as they were last handed to the store.
    /// With none, its whole row is due.
    pub saved_footing: Option<(Vec2, f32)>,
    pub saved_revision: Option<u64>,
    random: ChaCha8Rng,
    activity: Activity,
    program: Program,
    heeling: Heeling,
    /// Whether heeling has kept it from its activity, which must then begin again.
    was_called_away: bool,
    gaze: Option<Vec3>,
    /// The side that the last sound came from, in radians to its left.
    sound_side: f32,
    finished: bool,
    has_swallowed: bool,
    resigned_until: u64,
}

impl Dog {
    pub fn new(id: Id, row: SavedDog, brain: Brain, world: SavedWorld) -> Self {
        let mut random = world.generator(id);
        let brain = brain.with_seed(random.random());
        Self {
            owner: row.owner,
            name: row.name,
            coat: row.coat,
            trainers: row.trainers,
            attention: Attention::new(row.owner),
            legs: Legs::new(row.position, row.heading, world.tick),
            saved_footing: None,
            saved_revision: None,
            activity: brain.activity(),
            brain,
            stimuli: Vec::new(),
            treats: VecDeque::new(),
            random,
            program: Program::None,
            heeling: Heeling::default(),
            was_called_away: false,
            gaze: None,
            sound_side: 0.0,
            finished: false,
            has_swallowed: false,
            resigned_until: 0,
        }
    }

    pub fn row(&self) -> SavedDog {
        SavedDog {
            owner: self.owner,
            name: self.name.clone(),
            coat: self.coat,
            position: self.legs.position,
            heading: self.legs.heading,
            trainers: self.trainers.clone(),
        }
    }

    pub fn motion(&self) -> DogMotion {
        let height = (self.brain.ears() * 255.0) as u8;
        DogMotion {
            footing: self.legs.footing(),
            stance: self.legs.stance(),
            gaze: self.gaze.map(Centimetres::new),
            ears: (height, if height == 0 { 0 } else { (self.sound_side.clamp(-1.0, 1.0) * 127.0) as i8 }),
            carrying: matches!(&self.program, Program::Fetching(fetching) if fetching.carrying.is_some()),
        }
    }

    pub fn may_be_trained_by(&self, id: Id, name: &str) -> bool {
        id == self.owner || self.trainers.iter().any(|trainer| name_key(trainer) == name_key(name))
    }

    pub fn is_at_leisure(&self) -> bool {
        matches!(self.activity.action, Action::Explore | Action::Chase | Action::Rest)
    }

    /// Whether it is repeating a path, which a push back would spoil.
    pub fn is_on_course(&self) -> bool {
        matches!(self.program, Program::PathPlayback(_))
    }

    /// Whether it is following a lure. Any nudge would then be learned as part of the path.
    pub fn is_led(&self) -> bool {
        matches!(self.program, Program::Trailing(_))
    }

    /// The trick that it has set about in this very tick.
    pub fn trick_begun(&self, now: u64) -> Option<&str> {
        let is_trick = matches!(self.program, Program::Clip(_) | Program::PathPlayback(_) | Program::Fetching(_));
        (is_trick && self.legs.since == now).then_some(&self.legs.doing)
    }

    pub fn is_sated(&self) -> bool {
        self.treats.len() >= MOST_TREATS
    }

    /// Turns its ears toward a sound that is not its trainer's.
    pub fn overhear(&mut self, source: Vec2) {
        self.sound_side = self.legs.angle_to(source);
        self.stimuli.push(Stimulus::Noise);
    }

    /// Lands a treat a step away, on the side that keeps the dog in front of its trainer.
    pub fn toss_treat(&mut self, (kind, id): (Thing, Id), map: &Map, trainer: SavedAvatar, now: u64) {
        let position = self.legs.position;
        let to_station = station(map, trainer, 0) - position;
        let across = (trainer.position - position).normalize_or(Vec2::Y).perp();
        let side = if self.random.random_bool(0.5) { across } else { -across };
        let way = if to_station.length() > 0.2 { to_station.normalize() } else { side };
        let spot = position + way * (MOUTH_REACH + self.random.random_range(0.25..0.4));
        let spot = walk::slide(map, |_| false, position, spot, RADIUS);
        let is_cut_off = reach::is_walled_off(map, trainer.position, spot);
        let spot = if is_cut_off { station(map, trainer, 0) } else { spot };
        self.treats.push_back(Treat { id, from: trainer.position, spot, tossed: now, kind });
    }

    pub fn tick(&mut self, id: Id, mut around: Surroundings) -> Vec<Event> {
        if around.signalling || self.stimuli.iter().any(|stimulus| !matches!(stimulus, Stimulus::Noise)) {
            self.sound_side = self.legs.angle_to(around.trainer.position);
        }
        let reactions = self.brain.tick(seconds(around.now), self.situation(&around), self.stimuli.drain(..));
        let mut events: Vec<Event> =
            reactions.into_iter().filter_map(|reaction| event(id, &self.brain, reaction)).collect();

        self.heel(around.map, around.now);
        let is_heeling = self.heeling.is_behind();
        let resumes = std::mem::replace(&mut self.was_called_away, is_heeling);
        let is_new = std::mem::replace(&mut self.activity, self.brain.activity()) != self.activity || resumes;
        if is_heeling {
            self.program = Program::None;
            self.finished = false;
            self.gaze = None;
        } else {
            if is_new {
                self.has_swallowed = false;
                self.begin_activity(&around);
            }
            self.finished = self.act(id, &mut around, is_new);
            self.gaze = self.gaze(&around);
        }
        if let Some(sound) = self.legs.advance(around.map, self.brain.temper()) {
            if sound == "crunch" && self.legs.clip() == "eat" && !std::mem::replace(&mut self.has_swallowed, true) {
                self.treats.pop_front();
            }
            events.push(Event::Sound { dog: id, sound: sound.into() });
        }
        events
    }

    fn situation(&self, around: &Surroundings) -> Situation {
        let place = self.legs.position;
        let heading = self.legs.heading;
        let trailing = if let Program::Trailing(trailing) = &self.program { Some(trailing) } else { None };
        let (shape, sets_off) = trailing.map_or((None, false), |trailing| (trailing.shape, trailing.sets_off));
        let mut situation = Situation::default();
        situation.finished = self.finished;
        situation.food = !self.treats.is_empty();
        situation.trainer_away = place.distance(around.trainer.position) > AWAY && around.now >= self.resigned_until;
        situation.speech = around.signalling;
        situation.lure = around.lure.is_some();
        situation.ball = around.ball.is_some();
        situation.butterfly = self.place() == 0 && place.distance(around.butterfly.xz()) < NOTICES_BUTTERFLY;
        let body = &mut situation.body;
        body.place = place;
        body.heading = heading;
        body.shape = shape;
        body.sets_off = sets_off;
        situation
    }
}

/// The brain of an untrained puppy. [`Dog::new`] gives it its seed.
pub(crate) fn puppy_brain() -> Brain {
    Brain::new(talents::all(), 0)
}

/// Where a dog of this rank stands: in front of its trainer, or round to one side.
pub(crate) fn station(map: &Map, trainer: SavedAvatar, rank: usize) -> Vec2 {
    let heading = trainer.heading + STATION_SPACING * steering::fanned(rank);
    let wanted = |swerve: f32| trainer.position + facing(heading + swerve) * STATION;
    let has_room = |swerve: &f32| !reach::is_walled_off(map, trainer.position, wanted(*swerve));
    let swerve = STATION_SWERVES.into_iter().find(has_room).unwrap_or(0.0);
    reach::resting_point(map, trainer.position, wanted(swerve), RADIUS)
}

fn event(dog: Id, brain: &Brain, reaction: Reaction) -> Option<Event> {
    match reaction {
        Reaction::Heard { known } => Some(Event::Heard { dog, known }),
        Reaction::Saw { known } => Some(Event::Saw { dog, known }),
        Reaction::Shows(feeling) => Some(Event::Shows { dog, feeling: feeling.name().into() }),
        Reaction::Missed(miss) => Some(Event::Missed { dog, why: described(miss, brain)? }),
        _ => None,
    }
}

/// A brain's miss as a client is told of it, with names, since a client knows no cue by its number.
fn described(miss: courtyard_brain::Miss, brain: &Brain) -> Option<Miss> {
    match miss {
        courtyard_brain::Miss::TooQuiet => Some(Miss::TooQuiet),
        courtyard_brain::Miss::Clipped => Some(Miss::Clipped),
        courtyard_brain::Miss::TalkBehind => Some(Miss::TalkBehind),
        courtyard_brain::Miss::Close { cue } => {
            let trick = brain.trick_name(brain.cue_trick(cue)?).into();
            Some(Miss::Close { cue, name: brain.cue_name(cue), trick })
        }
        _ => None,
    }
}
