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
    /// The place that another person is in, and their role there. Until this comes, they are in the garden with no
    /// role.
    AvatarStands {
        id: Id,
        place: u32,
        role: Option<String>,
        /// Whether the avatar is driven by a script, as an institution's staff are, and not by a person.
        scripted: bool,
    },
    Standing(Standing),
    Board(Option<Board>),
    /// All the institutional messages that the receiver may send now.
    Sayables(Vec<Sayable>),
    /// The doors that have changed for the receiver, by their index in the map.
    Doors(Vec<(u32, [Passage; 2])>),
    /// The room that the receiver is watching as a host, if any. While they watch, they are sent the bodies in that
    /// room instead of those round their avatar.
    Watching(Option<u32>),
    /// The bearings of people, who may include the receiver. Until this comes, each looks ahead and drives their own
    /// avatar.
    Bearings(Vec<(Id, Bearing)>),
    Agent(Box<Agent>),
    /// The kinds of order that a person can give their agent in this world.
    Goals(Vec<GoalForm>),
    /// The state of an arena, by its index in the map. Until this comes, nobody is playing in it.
    Round {
        arena: u8,
        round: Round,
    },
    /// How many pieces, such as rocks and flags, an arena has, and those that have changed, each with its index.
    Pieces {
        arena: u8,
        count: u8,
        changed: Vec<(u8, Piece)>,
    },
    /// The moves that the receiver's agent considered for its latest choice in a game, worst first.
    Futures(Vec<Future>),
    /// The receiver's takes, and those that ship with the games.
    Takes(Vec<TakeLine>),
    /// The connection is about to close, for a reason that should pass. The client may reconnect by itself.
    Interrupted {
        reason: String,
    },
    /// A token that signs this person in without their password until it is revoked. It replaces any earlier one.
    Token {
        token: String,
    },
    /// The session's id, which comes with the welcome. If the server has resumed a session, `received` is the number of
    /// the last intent that reached it, and later ones may be sent again. Otherwise the server cannot tell which
    /// arrived, and no intent should be sent again.
    Session {
        id: String,
        received: Option<u64>,
    },
    /// The connection is about to close, for this reason, and the client's saved sign-in token is no longer valid.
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

/// Something small that moves. All but a treat, a delicacy and the butterfly have the id of the person whose they are.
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
    /// One of a person's goods, such as a fish, that has been tossed to a dog as a treat.
    Delicacy,
    /// A mat for a dog to go to.
    Mat,
    /// A toy bone. Like the other two toys, it stays in view while a dog carries it, at the dog's mouth.
    Bone,
    /// A rope toy.
    Rope,
    Frisbee,
    /// A treat that has been put on the ground, and is no reward. A dog can be taught to leave it.
    Bait,
}

impl Thing {
    /// The height in metres at which one of [`Self::PROPS`] is said to be while it lies on the ground.
    pub const RESTING_HEIGHT: f32 = 0.05;

    /// The things that a person can put on the ground, each with the word for it in the command `put`.
    pub const PROPS: [(Self, &str); 6] = [
        (Self::Mat, "mat"),
        (Self::Ball, "ball"),
        (Self::Bone, "bone"),
        (Self::Rope, "rope"),
        (Self::Frisbee, "frisbee"),
        (Self::Bait, "treat"),
    ];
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
    /// The person's current dog: the one that their clicks, treats, gestures and words go to.
    pub dog: Option<Id>,
    /// The place that the avatar is in, as an index into the map's places.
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
    /// The point that the dog is looking at, while its head is free to turn.
    pub gaze: Option<Centimetres>,
    /// How far the dog's ears are pricked, from 0 to 255, and which way they turn, from -127 for its right to 127 for
    /// its left.
    pub ears: (u8, i8),
    /// Whether the dog has the ball or a toy in its mouth.
    pub carrying: bool,
}

/// Something that happened within sight or hearing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// One of the receiver's intents could not be carried out. `message` names it as a typed command, and `reason` says
    /// why.
    Refused {
        message: String,
        reason: String,
    },
    /// A dog heard a word. `known` is whether it took the word for a cue.
    Heard {
        dog: Id,
        known: bool,
    },
    /// Somebody clicked, tossed a treat, petted or scolded.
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
    /// A dog showed a feeling: `expectant` (at a marker that predicts food), `surprised`, `disappointed`, `pleased`,
    /// `sorry` or `inspired` (at learning a new trick).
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
        /// The accepted message as a sentence, if the rule file gives one.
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
        /// Whether the receiver's agent played the round. If so, the report on its order gives the result too.
        by_agent: bool,
    },
    /// A dog did not recognise the receiver's spoken word as a cue, for this reason. Nobody else is told.
    Missed {
        dog: Id,
        why: Miss,
    },
    /// Sent instead of `Accepted` to a host who is watching a scene, for a message that was not public in that scene.
    /// The host's screen may be on a projector, so the client must keep this off it.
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

/// Why a dog did not recognise a spoken word as any of its cues.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Miss {
    /// The word hardly stood out from the background noise.
    TooQuiet,
    /// The word was so loud that the microphone distorted it.
    Clipped,
    /// Other talk in the background covered the word.
    TalkBehind,
    /// The word sounded close to one of the dog's cues, but not close enough.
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
    /// Returns the name of the typed command for this act, such as `click`.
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
