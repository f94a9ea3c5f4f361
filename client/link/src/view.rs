//! [`View`], the client's copy of the world, and how each message from the server changes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_protocol::{
    AVATARS, Agent, Arena, Bearing, Board, Desk, DogMotion, Door, Doors, Footing, Future, GoalForm, Id, LearningGraph,
    Map, Mind, Passage, Piece, Player, Pose, Record, Rig, Round, Sayable, Stance, Standing, TakeLine, Thing, ToClient,
    You,
};
use glam::Vec3;

use crate::smoothing::MoveSmoother;

/// The client's copy of the part of the world that this person can see.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// The tick that this view shows.
    pub tick: u64,
    /// Whether time passes only while every client waits.
    pub lockstep: bool,
    /// The id of this person's avatar.
    pub my_id: Id,
    /// The name of their account.
    pub my_name: String,
    /// Where they stand, as the server has it. [`Link::predicted_position`](crate::Link::predicted_position) runs ahead
    /// of it.
    pub me: You,
    /// The part of the world that does not move.
    pub map: Map,
    /// The dogs' skeleton and poses, which [`Dog::pose`] takes.
    pub rig: Arc<Rig>,
    /// Other people.
    pub avatars: BTreeMap<Id, Avatar>,
    /// The dogs in view, whoever owns them.
    pub dogs: BTreeMap<Id, Dog>,
    /// Where each treat, ball or other small thing is.
    pub things: BTreeMap<(Thing, Id), Vec3>,
    /// This person's role, credit, goods and obligations.
    pub standing: Standing,
    /// The public state of the scene that they are in or are watching.
    pub board: Option<Board>,
    /// The messages that they may send now.
    pub sayables: Vec<Sayable>,
    /// Which of the map's doors are open to them, in each direction. [`View::ways`] is easier to read.
    pub doors: Doors,
    /// The room that this host is watching.
    pub watching: Option<u32>,
    /// Whether the server has said that nobody else is connected to the world, in sight or not.
    pub is_alone: bool,
    /// The state of their agent: its orders, plan and reports.
    pub agent: Agent,
    /// The kinds of order that their agent can be given.
    pub goals: Vec<GoalForm>,
    /// The game in each of the map's arenas, in the same order.
    pub games: Vec<Game>,
    /// The candidate paths that this person's agent compared for its latest move in a game, worst first.
    pub futures: Vec<Future>,
    /// Their demonstrations of the games, and those that ship with each.
    pub takes: Vec<TakeLine>,
    /// The latest mind that [`Link::ask`](crate::Link::ask) has brought.
    pub mind: Option<Mind>,
    /// The latest record of a dog's performances that was asked for.
    pub record: Option<Record>,
    /// The latest host's desk that was asked for.
    pub desk: Option<Desk>,
    /// The latest learning graph that was asked for.
    pub graph: Option<LearningGraph>,
    bearings: BTreeMap<Id, Bearing>,
    worn: BTreeMap<Id, String>,
}

/// Another person in view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Avatar {
    /// Their display name.
    pub name: String,
    /// Their position and heading, smoothed if the server sends them only every few ticks.
    pub footing: Footing,
    /// The place that they are in, as an index into the map's places.
    pub place: u32,
    /// Their role in an institution. None in the garden.
    pub role: Option<String>,
    /// Whether a script drives the avatar: it is an institution's staff, or a game's built-in player.
    pub scripted: bool,
    smoother: MoveSmoother,
}

impl Avatar {
    /// Whether it is an institution's scripted member of staff.
    pub fn is_staff(&self) -> bool {
        self.scripted && self.place != 0
    }
}

/// A dog in view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dog {
    /// The dog's name.
    pub name: String,
    /// The name of its owner.
    pub owner: String,
    /// A number that stays with it for life, by which to choose its colours.
    pub coat: u8,
    /// Where to draw it, and where it is looking.
    pub motion: DogMotion,
    /// The action under way, such as the name of a trick.
    pub doing: String,
    /// The tick at which that began.
    pub since: u64,
    /// The trainer that it is attending to.
    pub attends: Option<Id>,
    smoother: MoveSmoother,
    /// Its stance before the latest update.
    last_stance: Option<Stance>,
}

impl Dog {
    /// The pose to draw. For a dog that is far off in a crowd, it lies between its last two stances.
    ///
    /// None if its stance is not one of this rig's.
    pub fn pose(&self, rig: &Rig) -> Option<Pose> {
        let pose = rig.pose(self.motion.stance)?;
        let share = self.smoother.progress();
        if share < 1.0
            && let Some(last) = self.last_stance.and_then(|stance| rig.pose(stance))
        {
            return Some(last.blend(&pose, share));
        }
        Some(pose)
    }

    fn move_to(&mut self, motion: DogMotion) {
        self.last_stance = Some(if self.last_stance.is_some() { self.motion.stance } else { motion.stance });
        self.motion = DogMotion { footing: self.smoother.aim(self.motion.footing, motion.footing), ..motion };
    }
}

/// What is going on in one arena.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Game {
    /// The players and their scores.
    pub round: Round,
    /// The rocks, flags and boxes.
    pub pieces: Vec<Piece>,
}

impl Game {
    /// The player with this avatar, if they are in the round.
    pub fn player(&self, id: Id) -> Option<&Player> {
        self.round.players.iter().find(|player| player.id == id)
    }
}

/// Where some parts of a dog are in the world.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DogParts {
    pub nose: Vec3,
    /// The higher front paw.
    pub paw: Vec3,
    pub tail: Vec3,
}

/// A door, in one direction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Way<'a> {
    /// The place before the door, as an index into the map's places.
    pub from: u32,
    /// The place beyond the door, as an index into the map's places.
    pub to: u32,
    /// The door itself, with its position.
    pub door: &'a Door,
    /// Why this person cannot pass, if they cannot.
    pub shut: Option<&'a str>,
}

impl View {
    #[doc(hidden)]
    pub fn parts_of(&self, dog: &Dog) -> DogParts {
        let transforms = self.rig.pose(dog.motion.stance).map(|pose| self.rig.transforms(&pose)).unwrap_or_default();
        let [nose, left, right, tail] = ["nose", "paw_front_left", "paw_front_right", "tail_tip"].map(|name| {
            let transform = self.rig.joint(name).and_then(|index| transforms.get(index));
            dog.motion.footing.to_world(transform.map_or(Vec3::ZERO, |transform| transform.translation.into()))
        });
        DogParts { nose, paw: if left.y >= right.y { left } else { right }, tail }
    }

    /// The dog that this person's hands and voice address.
    pub fn my_dog(&self) -> Option<&Dog> {
        self.dogs.get(&self.me.dog?)
    }

    /// The name of this or another person in view.
    pub fn person(&self, id: Id) -> Option<&str> {
        if id == self.my_id { Some(&self.my_name) } else { self.avatars.get(&id).map(|avatar| avatar.name.as_str()) }
    }

    /// The avatar that this or another person has chosen, such as `person` or `fridge`.
    pub fn avatar_of(&self, id: Id) -> &str {
        self.worn.get(&id).map_or(AVATARS[0], String::as_str)
    }

    /// Where this or another person is looking, and who drives their avatar.
    pub fn bearing_of(&self, id: Id) -> Bearing {
        self.bearings.get(&id).copied().unwrap_or_default()
    }

    /// The name of one of the map's places.
    pub fn place_name(&self, place: u32) -> &str {
        self.map.places.get(place as usize).map_or("garden", |place| &place.name)
    }

    /// The name of the building that a place is in.
    pub fn institution(&self, place: u32) -> Option<&str> {
        let building = self.map.places.get(place as usize)?.building?;
        self.map.buildings.get(building as usize).map(|building| building.name.as_str())
    }

    /// A name that no other place has, such as `DogShow.Ring`.
    pub fn full_name(&self, place: u32) -> String {
        let name = self.place_name(place);
        self.institution(place).map_or(name.into(), |institution| format!("{institution}.{name}"))
    }

    /// Each way through a door that somebody could take.
    pub fn ways(&self) -> impl Iterator<Item = Way<'_>> {
        let doors = self.map.doors.iter().zip(&self.doors.0).filter(|(door, _)| !door.is_gate());
        doors.flat_map(|(door, passages)| {
            [0, 1].into_iter().filter_map(move |side| {
                let shut = match &passages[side] {
                    Passage::NoWay => return None,
                    Passage::Open => None,
                    Passage::Shut(reason) => Some(reason.as_str()),
                };
                Some(Way { from: door.between[side], to: door.between[1 - side], door, shut })
            })
        })
    }

    /// Each of the map's arenas, with what is going on in it.
    pub fn arenas(&self) -> impl Iterator<Item = (&Arena, &Game)> {
        self.map.arenas.iter().zip(&self.games)
    }

    /// The game that this or another person is playing.
    pub fn game_of(&self, id: Id) -> Option<(&Arena, &Game)> {
        self.arenas().find(|(_, game)| game.player(id).is_some())
    }

    /// The game that this person is playing, or else one that they are standing at.
    pub fn game_at_hand(&self) -> Option<(&Arena, &Game)> {
        const BESIDE_METRES: f32 = 1.7;
        let is_at = |arena: &Arena| arena.centre.distance(self.me.position) < arena.radius + BESIDE_METRES;
        self.game_of(self.my_id).or_else(|| self.arenas().find(|(arena, _)| is_at(arena)))
    }

    /// Where each thing of one kind is.
    pub fn things_of(&self, kind: Thing) -> impl Iterator<Item = (Id, Vec3)> {
        self.things.range((kind, Id::MIN)..=(kind, Id::MAX)).map(|(&(_, id), &place)| (id, place))
    }

    fn advance_to(&mut self, tick: u64) {
        let ticks = tick.saturating_sub(self.tick) as f32;
        self.tick = tick;
        for avatar in self.avatars.values_mut() {
            if let Some(footing) = avatar.smoother.advance(ticks) {
                avatar.footing = footing;
            }
        }
        for dog in self.dogs.values_mut() {
            if let Some(footing) = dog.smoother.advance(ticks) {
                dog.motion.footing = footing;
            }
        }
    }

    pub(crate) fn apply(&mut self, message: ToClient) {
        match message {
            ToClient::Welcome { you, name, lockstep } => {
                self.my_id = you;
                self.my_name = name;
                self.lockstep = lockstep;
            }
            ToClient::Map(map) => {
                self.games = vec![Game::default(); map.arenas.len()];
                self.doors = Doors(vec![Default::default(); map.doors.len()]);
                self.map = map;
            }
            ToClient::Rig(rig) => self.rig = rig,
            ToClient::Tick { tick, .. } => self.advance_to(tick),
            ToClient::Paces { avatars, dogs } => {
                for (id, pace) in avatars {
                    if let Some(avatar) = self.avatars.get_mut(&id) {
                        avatar.smoother.pace = pace;
                    }
                }
                for (id, pace) in dogs {
                    if let Some(dog) = self.dogs.get_mut(&id) {
                        dog.smoother.pace = pace;
                    }
                }
            }
            ToClient::You(you) => self.me = you,
            ToClient::AvatarEnters { id, name } => {
                self.avatars.insert(id, Avatar { name, ..Avatar::default() });
            }
            ToClient::AvatarsMove(moves) => {
                for (id, footing) in moves {
                    if let Some(avatar) = self.avatars.get_mut(&id) {
                        avatar.footing = avatar.smoother.aim(avatar.footing, footing);
                    }
                }
            }
            ToClient::AvatarLeaves { id } => {
                self.avatars.remove(&id);
                self.worn.remove(&id);
                self.bearings.remove(&id);
            }
            ToClient::AvatarWears { id, avatar } => {
                self.worn.insert(id, avatar);
            }
            ToClient::DogEnters { id, name, owner, coat } => {
                self.dogs.insert(id, Dog { name, owner, coat, ..Dog::default() });
            }
            ToClient::DogsMove(moves) => {
                for (id, motion) in moves {
                    if let Some(dog) = self.dogs.get_mut(&id) {
                        dog.move_to(motion);
                    }
                }
            }
            ToClient::DogDoes { id, action, since } => {
                if let Some(dog) = self.dogs.get_mut(&id) {
                    dog.doing = action;
                    dog.since = since;
                }
            }
            ToClient::DogLeaves { id } => {
                self.dogs.remove(&id);
            }
            ToClient::DogAttends { id, trainer } => {
                if let Some(dog) = self.dogs.get_mut(&id) {
                    dog.attends = trainer;
                }
            }
            ToClient::ThingAt { kind, id, place } => {
                self.things.insert((kind, id), place.point());
            }
            ToClient::ThingGoes { kind, id } => {
                self.things.remove(&(kind, id));
            }
            ToClient::AvatarStands { id, place, role, scripted } => {
                if let Some(avatar) = self.avatars.get_mut(&id) {
                    avatar.place = place;
                    avatar.role = role;
                    avatar.scripted = scripted;
                }
            }
            ToClient::Standing(standing) => self.standing = standing,
            ToClient::Board(board) => self.board = board,
            ToClient::Sayables(sayables) => self.sayables = sayables,
            ToClient::Doors(changes) => {
                for (door, ways) in changes {
                    if let Some(known) = self.doors.0.get_mut(door as usize) {
                        known.clone_from(&ways);
                    }
                }
            }
            ToClient::Alone(is_alone) => self.is_alone = is_alone,
            ToClient::Watching(place) => self.watching = place,
            ToClient::Bearings(bearings) => self.bearings.extend(bearings),
            ToClient::Agent(agent) => self.agent = *agent,
            ToClient::Goals(goals) => self.goals = goals,
            ToClient::Round { arena, round } => {
                if let Some(game) = self.games.get_mut(usize::from(arena)) {
                    game.round = round;
                }
            }
            ToClient::Pieces { arena, count, changed } => {
                let Some(Game { pieces, .. }) = self.games.get_mut(usize::from(arena)) else { return };
                pieces.resize(count.into(), Piece::default());
                for (index, piece) in changed {
                    if let Some(known) = pieces.get_mut(usize::from(index)) {
                        *known = piece;
                    }
                }
            }
            ToClient::Futures(futures) => self.futures = futures,
            ToClient::Takes(takes) => self.takes = takes,
            _ => {}
        }
    }
}
