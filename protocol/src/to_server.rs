//! The messages that a client sends. `Hello` must stay the first kind, since every version must be able to read it.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{AccountOrder, AgentOrder, Cepstrum, GameOrder, Glance, HostOrder, Moderation, Question, Thing};

/// The version of the binary form. It rises with every change to that form, and both sides must have the same.
pub const VERSION: u32 = 3;

/// The version of the JSON form. It stays the same as kinds and optional fields are added.
pub const JSON_VERSION: u32 = 1;

/// What a client sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToServer {
    /// The first message. It gives [`crate::VERSION`], or in JSON, [`crate::JSON_VERSION`].
    Hello {
        version: u32,
    },
    /// Signs in, which ends the handshake. An unused name becomes an account, if registration is open or `Invited` came
    /// first.
    SignIn {
        name: String,
        password: String,
    },
    /// Signs in as the world's owner. It is for the window that started the server, and so knows its key.
    SignInAsOwner {
        name: String,
        key: String,
    },
    Intent(Intent),
    /// Lets a lockstep world run up to this tick. Other worlds ignore it.
    Wait {
        until: u64,
    },
    /// Asks a question. The reply carries the same ticket.
    Ask {
        ticket: u32,
        question: Question,
    },
    /// Gives an invitation's code. Somebody who has no account yet sends it before `SignIn`.
    Invited {
        code: String,
    },
    /// Signs in without a password, with a token from an earlier [`crate::ToClient::Token`].
    SignInWithToken {
        token: String,
    },
    /// Asks, before signing in, to resume a session whose connection was lost. The server sends again the events
    /// numbered after `last_event`.
    Resume {
        session: String,
        last_event: u64,
    },
    Account {
        ticket: u32,
        order: AccountOrder,
    },
    Moderate {
        ticket: u32,
        order: Moderation,
    },
}

/// Something that a person tries to do. Where an intent has a `seen` field, that is the tick that was on their screen
/// when they acted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// Calls a dog, and makes it the one that the person's clicks, treats and words go to. `owner` picks among dogs
    /// that share a name.
    Address {
        dog: String,
        owner: Option<String>,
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
    /// Says a word to the dog by typing it, for people who have no microphone.
    TypeWord {
        word: String,
        seen: u64,
    },
    /// The microphone has picked up the start of a sound, whose cepstra follow in `WordContinues`. `noise` is the
    /// background noise.
    WordBegins {
        noise: Cepstrum,
        seen: u64,
    },
    WordContinues {
        cepstra: Vec<Cepstrum>,
    },
    WordEnds,
    /// Ends the sound under way as not being a word: it was a bang, or talk that went on too long.
    WordAbandoned,
    /// The middle pitch of the word under way, sent just before its end if it has one.
    WordPitch {
        hertz: u16,
    },
    /// Holds the lure at a point of the world.
    Lure {
        point: Vec3,
    },
    /// Holds an empty hand at a point of the world. The way that it moves is a gesture.
    Signal {
        point: Vec3,
    },
    /// Puts the lure away, or lowers the empty hand.
    LowerHand,
    /// Throws the ball toward `point`, or some way ahead if that is `None`.
    Throw {
        point: Option<Vec2>,
    },
    /// Chooses an avatar: `person` or `fridge`.
    Wear {
        avatar: String,
    },
    /// Gives another person permission to train the sender's current dog, or withdraws it.
    Allow {
        person: String,
        allowed: bool,
    },
    /// Names one of the tricks that the sender's current dog has learned.
    NameTrick {
        trick: String,
        name: String,
    },
    ForgetTrick {
        trick: String,
    },
    ForgetCue {
        cue: u32,
    },
    /// The next part of a file that is to be imported. One that is `first` drops any parts before it.
    ImportPart {
        first: bool,
        bytes: Vec<u8>,
    },
    /// Makes a new dog from the dog file that was uploaded with `ImportPart`. It gets `name`, or else the name in the
    /// file.
    Import {
        name: Option<String>,
    },
    /// An institutional message as a person would type it, such as `Bid(40)`. A value may be in double
    /// quotes, with `\` before each `"` and `\` in it. It may hold a password, so it must not be kept or shown.
    Say {
        text: String,
    },
    /// Sends a line of chat to the people in the same room, or in the garden to those in sight.
    Chat {
        text: String,
    },
    /// Tosses one of the person's goods to the dog as a treat. If `good` is `None`, it is the first of their goods that
    /// a dog eats.
    Feed {
        good: Option<String>,
        seen: u64,
    },
    Host(HostOrder),
    /// Makes the avatar hop. The hop gets it over no obstacle, and does not interrupt a walk.
    Jump,
    /// Turns the avatar's head and upper body, which stay so until the next `Glance`. It is ignored while the agent
    /// drives.
    Glance(Glance),
    Agent(AgentOrder),
    Game(GameOrder),
    /// Gives a spoken cue or gesture of the sender's current dog a label for people to read. `None` removes the label.
    LabelCue {
        cue: u32,
        label: Option<String>,
    },
    /// The word under way overloaded the microphone. It is sent just before the word's end.
    WordClipped,
    /// The pitch in hertz of the word being spoken, at every second cepstrum, or 0 where it has no pitch. It is sent
    /// just before the word's end.
    WordIntonation {
        hertz: Vec<u16>,
    },
    /// Puts one of [`Thing::PROPS`] on the ground at `point`, or a little way ahead if that is `None`.
    Put {
        thing: Thing,
        point: Option<Vec2>,
    },
    /// Takes one of [`Thing::PROPS`] back.
    PutAway {
        thing: Thing,
    },
}
