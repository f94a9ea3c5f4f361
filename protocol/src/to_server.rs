//! A kind's position is its number on the wire, so new kinds go just above `Unknown`, and a
//! released kind never changes.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Cepstrum;

/// What a client sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToServer {
    /// The first message, with [`crate::VERSION`].
    Hello {
        version: u32,
    },
    /// The second message. An unused name becomes an account.
    SignIn {
        name: String,
        password: String,
    },
    /// In place of `SignIn`, for the window that started the server and so knows its key.
    SignInAsOwner {
        name: String,
        key: String,
    },
    Intent(Intent),
    /// Lets a lockstep world run up to this tick. Other worlds ignore it.
    Wait {
        until: u64,
    },
    /// A kind from a later version. It cannot be sent.
    #[doc(hidden)]
    #[serde(other, skip_serializing)]
    Unknown,
}

/// Something that a person tries to do. `seen` is the tick that was on their screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Intent {
    /// One tick's worth of walking, by [`crate::walk::step`].
    Step {
        direction: Vec2,
        run: bool,
    },
    /// Walks straight to the point, until something is in the way.
    WalkTo {
        point: Vec2,
    },
    /// Walks to a place on the map, round whatever is in the way.
    GoTo {
        place: String,
    },
    Stop,
    Adopt {
        name: String,
    },
    /// Chooses the dog that hands and voice address.
    Address {
        dog: String,
    },
    Click {
        seen: u64,
    },
    Treat {
        seen: u64,
    },
    Pet {
        seen: u64,
    },
    Scold {
        seen: u64,
    },
    /// A word for those with no microphone.
    TypeWord {
        word: String,
        seen: u64,
    },
    /// A sound has begun over this background. Its cepstra follow.
    WordBegins {
        noise: Cepstrum,
        seen: u64,
    },
    WordContinues {
        cepstra: Vec<Cepstrum>,
    },
    WordEnds,
    /// The sound was no word: a bang, or long talk.
    WordAbandoned,
    /// A kind from a later version. It cannot be sent.
    #[doc(hidden)]
    #[serde(other, skip_serializing)]
    Unknown,
}
