//! One dog: a brain in a body. In each tick it tells the brain how things stand, and has the body do what the brain
//! decides.

mod acting;
mod awareness;
mod body;
mod detour;
mod fetching;
mod leisure;
mod lure_following;
mod obedience;
mod path_playback;
mod scavenging;
mod talents;
#[cfg(test)]
mod tests;
mod trailing;

use std::collections::VecDeque;
use std::f32::consts::PI;

use courtyard_brain::{Action, Activity, Brain, Reaction, Situation, Stimulus, Target};
use courtyard_protocol::walk::{self, facing};
use courtyard_protocol::{Centimetres, DogMotion, Event, Id, Map, Miss, Thing, name_key, seconds};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::attention::Attention;
use super::props::{Prop, Props};
use super::treat::Treat;
use crate::avatars::Placement;
use crate::ids::{DogId, GARDEN, PersonId};
use crate::saved::{Changes, SavedDog};
use crate::space::reach;
use crate::space::steering;
use acting::Program;
use awareness::Awareness;
pub(crate) use body::RADIUS;
use body::{Body, MOUTH_REACH};
pub(super) use talents::is_inborn;
pub(super) use trailing::Leader;
use trailing::Trailing;

/// The metres in front of its trainer at which a dog likes to stand. That spot is called its station.
const STATION: f32 = 1.4;
/// The metres from its trainer beyond which a dog notices that they are away.
const AWAY: f32 = 2.3;
/// The angle in radians, round a trainer, between the spots where their dogs stand.
const STATION_SPACING: f32 = 0.75;
/// The angles in radians by which a dog's standing spot is turned round its trainer when a wall is in the way. The
/// first that leaves room is taken.
const STATION_SWERVES: [f32; 6] = [0.0, 0.8, -0.8, 1.6, -1.6, PI];
/// The distance in metres within which a dog notices the butterfly.
const NOTICES_BUTTERFLY: f32 = 7.0;
/// The most treats that may lie uneaten for one dog.
const MAX_TREATS: usize = 12;
/// The name of the sound that a dog's animation clip makes when it barks.
pub(super) const BARK: &str = "bark";
/// The name of the sound that a dog's animation clip makes when it eats a treat.
const CRUNCH: &str = "crunch";

/// What a dog needs to know of the world for one tick. The trainer is the one that it attends to.
pub(super) struct Surroundings<'a> {
    pub map: &'a Map,
    pub now: u64,
    pub trainer: Placement,
    /// The dog's index among its trainer's dogs, which decides where round the trainer it stands. The dog that is being
    /// trained has 0, and stands straight ahead.
    pub rank: usize,
    /// Whether the trainer is in the middle of a word or a gesture.
    pub signalling: bool,
    pub lure: Option<Vec3>,
    pub hand: Option<Vec3>,
    /// The trainer's props, if this is the dog that they are training.
    pub props: Option<&'a mut Props>,
    pub butterfly: Vec3,
}

impl<'a> Surroundings<'a> {
    /// Returns surroundings in which the trainer is doing nothing.
    pub fn quiet(map: &'a Map, now: u64, trainer: Placement, butterfly: Vec3) -> Self {
        Self { map, now, trainer, rank: 0, signalling: false, lure: None, hand: None, props: None, butterfly }
    }

    fn prop(&self, kind: Thing) -> Option<&Prop> {
        self.props.as_ref()?.get(kind)
    }
}

/// A dog that is awake.
pub(crate) struct Dog {
    pub(super) owner: PersonId,
    pub(super) name: String,
    pub(super) coat: u8,
    /// The names of the people besides its owner who may train the dog, sorted.
    pub(super) trainers: Vec<String>,
    pub(super) attention: Attention,
    pub(super) body: Body,
    pub(super) brain: Brain,
    pub(super) stimuli: Vec<Stimulus>,
    treats: VecDeque<Treat>,
    /// Where the dog stood when its [`SavedDog`] row was last handed to the store. `None` means that the row is due to
    /// be saved.
    saved_placement: Option<Placement>,
    /// The revision number of the dog's brain when its memory was last handed to the store.
    saved_revision: Option<u64>,
    random: ChaCha8Rng,
    activity: Activity,
    program: Program,
    awareness: Awareness,
    trailing: Trailing,
    /// Whether the dog was hurrying after its trainer in the last tick. If so, the activity that this interrupted must
    /// begin again.
    was_trailing: bool,
    gaze: Option<Vec3>,
    /// The direction of the last sound, in radians to the dog's left.
    sound_side: f32,
    /// Whether the body has completed the brain's activity.
    finished: bool,
    has_swallowed: bool,
    /// The tick until which the dog, having got stuck, makes no further attempt to reach its trainer.
    resigned_until: u64,
}

impl Dog {
    pub(super) fn new(row: SavedDog, brain: Brain, mut random: ChaCha8Rng, now: u64) -> Self {
        let brain = brain.with_seed(random.random());
        Self {
            owner: PersonId(row.owner),
            name: row.name,
            coat: row.coat,
            trainers: row.trainers,
            attention: Attention::new(PersonId(row.owner)),
            body: Body::new(row.position, row.heading, now),
            saved_placement: None,
            saved_revision: None,
            activity: brain.activity(),
            brain,
            stimuli: Vec::new(),
            treats: VecDeque::new(),
            random,
            program: Program::None,
            awareness: Awareness::default(),
            trailing: Trailing::default(),
            was_trailing: false,
            gaze: None,
            sound_side: 0.0,
            finished: false,
            has_swallowed: false,
            resigned_until: 0,
        }
    }

    pub fn owner(&self) -> PersonId {
        self.owner
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn coat(&self) -> u8 {
        self.coat
    }

    /// Returns the trainer whom the dog attends to, or would attend to if it were not exploring, chasing or resting.
    pub fn trainer(&self) -> PersonId {
        self.attention.trainer
    }

    pub fn body(&self) -> &Body {
        &self.body
    }

    pub fn position(&self) -> Vec2 {
        self.body.position
    }

    /// Returns the treats that the dog has yet to eat, oldest first.
    pub fn treats(&self) -> impl Iterator<Item = &Treat> {
        self.treats.iter()
    }

    /// Queues a stimulus for the next tick of the dog's brain.
    pub fn perceive(&mut self, stimulus: Stimulus) {
        self.stimuli.push(stimulus);
    }

    /// Forgets a deleted account's voice, and its permission to train this dog.
    pub(super) fn forget_account(&mut self, name: &str) {
        let before = self.trainers.len();
        self.trainers.retain(|trainer| name_key(trainer) != name_key(name));
        if self.trainers.len() < before {
            self.mark_row_unsaved();
        }
        self.brain.forget_voice(name);
    }

    /// Makes the next [`Self::collect_changes`] save the dog's row, even if it has not moved.
    pub(super) fn mark_row_unsaved(&mut self) {
        self.saved_placement = None;
    }

    /// Adds the dog's saved row and its memory to `changes`, as far as they have changed, and returns whether either
    /// has. A move counts as a change only if `with_position` is set.
    pub(super) fn collect_changes(&mut self, DogId(id): DogId, with_position: bool, changes: &mut Changes) -> bool {
        let placement = Placement { position: self.body.position, heading: self.body.heading };
        let is_row_due = self.saved_placement.is_none_or(|saved| with_position && saved != placement);
        if is_row_due {
            self.saved_placement = Some(placement);
            changes.dogs.insert(id, self.row());
        }
        let has_learned = self.saved_revision != Some(self.brain.revision());
        if has_learned {
            self.saved_revision = Some(self.brain.revision());
            changes.memories.insert(id, self.brain.memory());
        }
        is_row_due || has_learned
    }

    fn row(&self) -> SavedDog {
        SavedDog {
            owner: self.owner.0,
            name: self.name.clone(),
            coat: self.coat,
            position: self.body.position,
            heading: self.body.heading,
            trainers: self.trainers.clone(),
        }
    }

    /// Returns the dog's pose and position, in the form that clients are sent.
    pub fn motion(&self) -> DogMotion {
        let height = (self.brain.ears() * 255.0) as u8;
        DogMotion {
            footing: self.body.footing(),
            stance: self.body.stance(),
            gaze: self.gaze.map(Centimetres::new),
            ears: (height, if height == 0 { 0 } else { (self.sound_side.clamp(-1.0, 1.0) * 127.0) as i8 }),
            carrying: matches!(&self.program, Program::Fetching(fetching) if fetching.carrying.is_some()),
        }
    }

    pub(super) fn may_be_trained_by(&self, id: PersonId, name: &str) -> bool {
        id == self.owner || self.trainers.iter().any(|trainer| name_key(trainer) == name_key(name))
    }

    pub fn is_at_leisure(&self) -> bool {
        matches!(self.activity.action, Action::Explore | Action::Chase | Action::Rest)
    }

    /// Whether the dog is performing a path that it learned from a lure, which a push backward would spoil.
    pub(super) fn is_repeating_path(&self) -> bool {
        matches!(self.program, Program::PathPlayback(_))
    }

    /// Whether the dog is following a lure. Any nudge would then be learned as part of the path.
    pub(super) fn is_following_lure(&self) -> bool {
        matches!(self.program, Program::LureFollowing(_))
    }

    /// Returns the name of the trick that the dog began in this tick, if any.
    pub fn trick_begun(&self, now: u64) -> Option<&str> {
        let is_trick = matches!(
            self.program,
            Program::Clip(_) | Program::PathPlayback(_) | Program::Fetching(_) | Program::Obedience(_)
        );
        (is_trick && self.body.since == now).then_some(&self.body.action)
    }

    /// Returns the world time in seconds at which the dog noticed the cue that it is answering, if it is answering one.
    pub fn cued_at(&self) -> Option<f64> {
        self.activity.cued_at
    }

    pub fn has_too_many_treats(&self) -> bool {
        self.treats.len() >= MAX_TREATS
    }

    /// Turns the dog's ears toward a sound that is not a word from its trainer, such as a bang or a bark.
    pub(super) fn overhear(&mut self, source: Vec2, noise: Stimulus) {
        self.sound_side = self.body.angle_to(source);
        self.stimuli.push(noise);
    }

    /// Tosses the dog a treat, which lands a step away on the side that keeps the dog in front of its trainer.
    pub(super) fn toss_treat(&mut self, kind: Thing, id: Id, map: &Map, trainer: Placement, now: u64) {
        let position = self.body.position;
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

    /// Ticks the brain and then the body, and returns the events that people can see or hear.
    pub(super) fn tick(&mut self, DogId(id): DogId, mut around: Surroundings) -> Vec<Event> {
        if around.signalling || self.stimuli.iter().any(|stimulus| !matches!(stimulus, Stimulus::Noise)) {
            self.sound_side = self.body.angle_to(around.trainer.position);
        }
        let situation = self.situation(&around);
        let reactions = self.brain.tick(seconds(around.now), situation, self.stimuli.drain(..));
        let mut events: Vec<Event> =
            reactions.into_iter().filter_map(|reaction| event(id, &self.brain, reaction)).collect();

        self.trail(around.map, around.now);
        let is_trailing = self.trailing.is_behind();
        let is_new = self.activity != self.brain.activity() || self.was_trailing;
        self.activity = self.brain.activity();
        self.was_trailing = is_trailing;
        if is_trailing {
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
        if let Some(sound) = self.body.advance(around.map, self.brain.temper()) {
            if sound == CRUNCH && self.body.clip() == "eat" && !self.has_swallowed {
                self.has_swallowed = true;
                match (self.activity.target, &mut around.props) {
                    (Target::Bait, Some(props)) => props.remove(Thing::Bait),
                    _ => _ = self.treats.pop_front(),
                }
            }
            events.push(Event::Sound { dog: id, sound: sound.into() });
        }
        events
    }

    fn situation(&mut self, around: &Surroundings) -> Situation {
        let position = self.body.position;
        let heading = self.body.heading;
        let following = if let Program::LureFollowing(following) = &self.program { Some(following) } else { None };
        let (shape, sets_off) = following.map_or((None, false), |following| (following.shape, following.sets_off));
        let mut situation = Situation::default();
        situation.finished = self.finished;
        situation.food = !self.treats.is_empty();
        situation.trainer_away = position.distance(around.trainer.position) > AWAY && around.now >= self.resigned_until;
        situation.speech = around.signalling;
        situation.lure = around.lure.is_some();
        situation.circumstances = self.awareness.update(&self.body, self.activity.action, around);
        situation.butterfly = self.place() == GARDEN && position.distance(around.butterfly.xz()) < NOTICES_BUTTERFLY;
        let body = &mut situation.body;
        body.place = position;
        body.heading = heading;
        body.shape = shape;
        body.sets_off = sets_off;
        situation
    }
}

/// Returns the brain of an untrained puppy. [`Dog::new`] later gives it its random seed.
pub(super) fn puppy_brain() -> Brain {
    Brain::new(talents::all(), 0)
}

/// Returns the spot where a dog stands to attend to its trainer. A dog of rank 0 stands straight in front, and higher
/// ranks fan out to either side.
pub(super) fn station(map: &Map, trainer: Placement, rank: usize) -> Vec2 {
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
        Reaction::Missed(miss) => Some(Event::Missed { dog, why: described_miss(miss, brain)? }),
        _ => None,
    }
}

/// Converts a brain's reason for a missed cue to the protocol's. It adds names, since a client knows no cue by its
/// number.
fn described_miss(miss: courtyard_brain::Miss, brain: &Brain) -> Option<Miss> {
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
