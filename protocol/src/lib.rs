//! What a Courtyard client and server agree on: the messages, their limits, and the rules that
//! both sides compute.
//!
//! Units are metres, seconds and radians, and Y is up. A body with heading `h` faces along
//! `(sin h, cos h)` in `(x, z)`. A [`glam::Vec2`] is a point on the ground: its `y` is the world's `z`.
//!
//! The messages have two forms. JSON is for other people's programs, and only ever grows. The binary form is private to
//! Courtyard's own programs, and may change in any release.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

mod agent;
mod barrier;
mod building;
mod cepstrum;
#[doc(hidden)]
pub mod exported;
mod frame;
mod game;
mod hosting;
mod institution;
mod json;
mod kinds;
pub mod limits;
mod map;
mod mind;
mod motion;
mod name;
#[doc(hidden)]
pub mod private;
mod rig;
#[doc(hidden)]
pub mod spreadsheet;
mod to_client;
mod to_server;
#[doc(hidden)]
pub mod trust;
pub mod walk;

pub use agent::{
    Agent, AgentOrder, Bearing, Glance, GoalForm, GraphNode, GraphRecording, LearningGraph, OpenOrder, OrderReport,
};
pub use building::{Area, Building, Door, Doors, PlaceKind, WALL_THICKNESS, Wall};
pub use cepstrum::Cepstrum;
pub use frame::{Envelope, FrameError, Message, decode_frame, encode_frame};
pub use game::{Arena, Future, GameOrder, Piece, PieceKind, Player, Round, TakeLine};
pub use hosting::{AccountOrder, Invitation, InvitationLine, Moderation, Roll, RollLine};
pub use institution::{
    Board, Desk, Field, FieldKind, Holding, HostOrder, InstitutionDesk, Owed, Passage, Sayable, SceneDesk, Setting,
    Standing,
};
pub use json::{decode_json, encode_json};
pub use kinds::{Feeling, HappeningKind, LandmarkKind, Surface, TrialOutcome, TrialPrompt, TrickKind};
pub use map::{Landmark, Map, Place};
pub use mind::{Gauge, Happening, MarkerLine, Mind, PerceptLine, Question, Record, Reply, Trial, TrickLine, TupleLine};
pub use motion::Unpacker;
pub use rig::{Joint, Pose, PoseNode, Rig, Stance};
pub use to_client::{Centimetres, DogMotion, Event, Footing, Hand, Id, Miss, Thing, ToClient, You};
pub use to_server::{Intent, JSON_VERSION, ToServer, VERSION};

// The rules for names, which the server, the link and the window must apply alike.
#[doc(hidden)]
pub use name::{NameError, clean_name, clean_text, name_key};

/// Collision and motion packing, which only the server's world needs.
#[doc(hidden)]
pub mod internal {
    pub use crate::barrier::Barrier;
    pub use crate::motion::{Bits, Body, Channels, Packer, ShortChange};
}

/// The avatars that a person can choose from. The first is a newcomer's.
#[doc(hidden)]
pub const AVATARS: [&str; 2] = ["person", "fridge"];

/// The number of different coat colourings that a puppy can be born with.
#[doc(hidden)]
pub const COATS: u8 = 8;

/// Ticks of world time in one second.
pub const TICKS_PER_SECOND: u64 = 20;

/// The length of one tick, in seconds.
pub const TICK_SECONDS: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// Converts a tick to world time in seconds.
pub fn seconds(tick: u64) -> f64 {
    tick as f64 / TICKS_PER_SECOND as f64
}
