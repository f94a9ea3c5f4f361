//! The messages that a server sends. `Closing` must stay the first kind, since every version must be able to read it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    Agent, Bearing, Board, Future, GoalForm, Map, OrderReport, Passage, Piece, Reply, Rig, Round, Sayable, Stance,
    Standing, TakeLine,
};

/// The id of a person, a dog or a thing. Each of the three has its own series.
pub type Id = u64;

/// What a server sends. State is sent when it changes: absence means unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToClient {
    /// The connection is about to close, for this reason.
    Closing {
        reason: String,
    },
    Welcome {
        you: Id,
        name: String,
        lockstep: bool,
    },
    Map(Map),
    /// The dogs' skeleton and pose graph.
    Rig(Arc<Rig>),
    /// The end of a frame of state. `applied` is the number of the last intent that the state reflects.
    Tick {
        tick: u64,
        applied: u64,
    },
    You(You),
    AvatarEnters {
        id: Id,
        name: String,
    },
    AvatarsMove(Vec<(Id, Footing)>),
    AvatarLeaves {
        id: Id,
    },
    DogEnters {
        id: Id,
        name: String,
        owner: String,
        /// A number that stays with the dog for life, by which a client chooses its colours.
        coat: u8,
    },
    DogsMove(Vec<(Id, DogMotion)>),
    DogDoes {
        id: Id,
        action: String,
        since: u64,
    },
    DogLeaves {
        id: Id,
    },
    /// A thing's position. The first such message brings the thing into view.
    ThingAt {
        kind: Thing,
        id: Id,
        place: Centimetres,
    },
    ThingGoes {
        kind: Thing,
        id: Id,
    },
    Event(Event),
    /// A person, who may be the receiver, has chosen an avatar. Until this comes, it is `person`.
    AvatarWears {
        id: Id,
        avatar: String,
    },
    /// The one trainer that a dog is attending to. With none, it is about its own business.
    DogAttends {
        id: Id,
        trainer: Option<Id>,
    },
    Reply {
        ticket: u32,
        reply: Reply,
    },
    /// Where another person is, and as what. Until this comes, they are in the garden with no role.
    AvatarStands {
        id: Id,
        place: u32,
        role: Option<String>,
        /// Whether it is a member of staff whom a rule file drives.
        scripted: bool,
    },
    Standing(Standing),
    Board(Option<Board>),
    /// All that the receiver may say now.
    Sayables(Vec<Sayable>),
    /// The doors that have changed for the receiver, by their index in the map.
    Doors(Vec<(u32, [Passage; 2])>),
    /// The room that a host is watching. What is in sight is then what is in that room.
    Watching(Option<u32>),
    /// The bearings of people, who may include the receiver. Until this comes, each looks ahead and drives their own
    /// avatar.
    Bearings(Vec<(Id, Bearing)>),
    Agent(Box<Agent>),
    /// The orders that can be given in this world.
    Goals(Vec<GoalForm>),
    /// The state of an arena, by its index in the map. Until this comes, nobody is playing in it.
    Round {
        arena: u8,
        round: Round,
    },
    /// How many pieces an arena has, and those that have changed.
    Pieces {
        arena: u8,
        count: u8,
        changed: Vec<(u8, Piece)>,
    },
    /// The moves that the receiver's agent considered for its latest choice in a game, worst first.
    Futures(Vec<Future>),
    /// The receiver's takes, and those that ship with the games.
    Takes(Vec<TakeLine>),
    /// Like `Closing`, but the cause should pass, and the client may try again by itself.
    Interrupted {
        reason: String,
    },
    /// A token that signs this person in without their password until it is revoked. It replaces any earlier one.
    Token {
        token: String,
    },
    /// The session's id, which comes with the welcome. If the server has resumed a session, `received` is the number of
    /// the last intent that reached it, and later ones may be sent again. Otherwise it cannot tell, and none should be.
    Session {
        id: String,
        received: Option<u64>,
    },
    /// Like `Closing`, and the token that the client keeps will never serve again.
    SignedOut {
        reason: String,
    },
    /// How many ticks now pass between one move and the next, for bodies that are far off in a crowd. Until this comes,
    /// it is 1. A client that takes that long over each move shows smooth motion.
    Paces {
        avatars: Vec<(Id, u8)>,
        dogs: Vec<(Id, u8)>,
    },
    /// The packed form of `Paces`, `AvatarsMove`, `DogsMove`, `Bearings` and `ThingAt`, which an [`crate::Unpacker`]
    /// gives back. A client that speaks JSON is sent those instead.
    Motion(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Whether the receiver is the only person connected to the world, in sight or not. Until this comes, they are not.
    Alone(bool),
}

/// Something small that moves. A ball, a lure or a hand has the id of the person whose it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Thing {
    Treat,
    /// A ball. It is out of view while a dog is carrying it.
    Ball,
    Lure,
    /// An empty hand that is raised to make a gesture.
    Hand,
    Butterfly,
    /// A treat that was somebody's goods, such as a fish.
    Delicacy,
}

/// A point of the world, to the centimetre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Centimetres(pub(crate) [i16; 3]);

impl Centimetres {
    pub fn new(point: Vec3) -> Self {
        Self((point * 100.0).round().as_i16vec3().to_array())
    }

    pub fn point(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) / 100.0
    }
}

/// The receiver's own avatar, unquantised so that prediction can start from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct You {
    pub position: Vec2,
    pub heading: f32,
    /// Whether a walk is under way.
    pub moving: bool,
    /// The dog that hands and voice address.
    pub dog: Option<Id>,
    /// The place that it is in, as an index into the map's places.
    pub place: u32,
}

/// Where a body stands, to the centimetre, and where it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footing {
    pub(crate) centimetres: [i16; 2],
    pub(crate) turn: i16,
}

impl Footing {
    const STEPS_PER_TURN: f32 = 4096.0;

    pub fn new(position: Vec2, heading: f32) -> Self {
        Self {
            centimetres: position.to_array().map(|metres| (metres * 100.0).round() as i16),
            turn: (crate::walk::turn_between(0.0, heading) / TAU * Self::STEPS_PER_TURN).round() as i16,
        }
    }

    pub fn position(self) -> Vec2 {
        Vec2::from(self.centimetres.map(f32::from)) / 100.0
    }

    /// Returns the heading, from -π to π.
    pub fn heading(self) -> f32 {
        f32::from(self.turn) * TAU / Self::STEPS_PER_TURN
    }

    /// Turns a point on the body, which faces +Z, into a point of the world.
    pub fn to_world(self, on_body: Vec3) -> Vec3 {
        glam::Quat::from_rotation_y(self.heading()) * on_body + crate::walk::on_ground(self.position())
    }
}

/// All of a dog that changes from tick to tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DogMotion {
    pub footing: Footing,
    pub stance: Stance,
    /// What its gaze follows, while its head is free to turn.
    pub gaze: Option<Centimetres>,
    /// How far its ears are pricked, from 0 to 255, and toward which side: 127 is its left.
    pub ears: (u8, i8),
    /// Whether it has a ball in its mouth.
    pub carrying: bool,
}

/// Something that happened within sight or hearing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// The receiver's own intent, written as a command, could not be carried out.
    Refused {
        message: String,
        reason: String,
    },
    /// A dog heard a word. `known` is whether it took the word for a cue.
    Heard {
        dog: Id,
        known: bool,
    },
    /// Somebody used their hands.
    Hand {
        by: Id,
        hand: Hand,
        dog: Option<Id>,
    },
    /// A dog made a sound: `bark` or `crunch`.
    Sound {
        dog: Id,
        sound: String,
    },
    /// A dog showed a feeling: `expectant` (at a charged click), `surprised`, `disappointed`,
    /// `pleased`, `sorry` or `inspired` (at a new trick).
    Shows {
        dog: Id,
        feeling: String,
    },
    /// A dog saw a gesture. `known` is whether it took it for a cue.
    Saw {
        dog: Id,
        known: bool,
    },
    Thrown {
        by: Id,
    },
    /// An institution accepted a message from or to the receiver, such as `EnterScene(Meeting)`.
    Accepted {
        by: String,
        /// The message, with any password hidden.
        message: String,
        /// The same as a sentence, if the rule file gives one.
        text: String,
    },
    /// An institution tells the receiver something, such as a fine or a sanction.
    Notice {
        text: String,
    },
    Chat {
        by: String,
        text: String,
    },
    /// Somebody has begun a jump, which lasts for [`crate::walk::JUMP_SECONDS`].
    Jumped {
        by: Id,
    },
    /// One of the receiver's orders is done, or has failed.
    OrderEnded(OrderReport),
    /// The receiver's agent sets off on a leg that it was never shown.
    Improvised {
        order: String,
        text: String,
    },
    /// A round has ended in which the receiver was playing.
    RoundEnded {
        game: String,
        score: i32,
        text: String,
        /// Whether their agent played it. Its report then tells of it too.
        by_agent: bool,
    },
    /// Why a dog took the receiver's own word for no cue. Nobody else is told.
    Missed {
        dog: Id,
        why: Miss,
    },
    /// In place of `Accepted`, for a host who is watching a scene: a message that was not said to all in that scene. It
    /// must stay off the projector.
    Confided {
        by: String,
        message: String,
        text: String,
    },
}

impl Event {
    /// Whether the event matters only as it happens, like a bark or a click. It is then not resent after a reconnection.
    #[doc(hidden)]
    pub fn is_momentary(&self) -> bool {
        match self {
            Self::Heard { .. }
            | Self::Hand { .. }
            | Self::Sound { .. }
            | Self::Shows { .. }
            | Self::Saw { .. }
            | Self::Thrown { .. }
            | Self::Jumped { .. } => true,
            Self::Refused { .. }
            | Self::Accepted { .. }
            | Self::Notice { .. }
            | Self::Chat { .. }
            | Self::OrderEnded(_)
            | Self::Improvised { .. }
            | Self::RoundEnded { .. }
            | Self::Missed { .. }
            | Self::Confided { .. } => false,
        }
    }
}

/// Why a spoken word was taken for no cue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Miss {
    /// It hardly stood out from the background.
    TooQuiet,
    /// It was so loud that the microphone distorted it.
    Clipped,
    /// Other talk covered it.
    TalkBehind,
    /// It was close to a cue, but not close enough.
    Close {
        /// The cue's number.
        cue: u32,
        /// The cue's name as the dog's mind shows it, such as `word 1`.
        name: String,
        /// The trick that the cue asks for.
        trick: String,
    },
}

/// What a trainer's hands can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hand {
    Click,
    Treat,
    Pet,
    Scold,
}

impl Hand {
    /// Returns the name of the command that does it.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Click => "click",
            Self::Treat => "treat",
            Self::Pet => "pet",
            Self::Scold => "scold",
        }
    }
}
