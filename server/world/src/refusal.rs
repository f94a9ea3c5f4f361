//! Every reason for which the world refuses a command, with its wording.

use courtyard_arena::{ArenaFull, TakeError, UnknownSide, UseError};
use courtyard_brain::EditError;
use courtyard_protocol::limits::{
    DOGS_PER_PERSON, INTENTS_PER_TICK, MESSAGE_BYTES, ORDERS_PER_PERSON, PUT_METRES, TAKE_MINUTES_PER_GAME,
    TAKES_PER_GAME, TRAINERS_PER_DOG, UPLOAD_BYTES, WORD_CEPSTRA,
};
use courtyard_protocol::{AVATARS, NameError};

/// A command that was not carried out, and why.
#[derive(Clone, Debug)]
pub(crate) struct Refused {
    /// The command's name, such as `adopt`, or an institutional message, such as `EnterScene(Trade)`.
    pub command: String,
    pub reason: Refusal,
}

/// Why a command was not carried out. Its `Display` is the text that the person reads.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    // Rate limits and sizes.
    #[error("more than {INTENTS_PER_TICK} commands in one tick; the rest were dropped")]
    TooManyCommands,
    #[error("too many files at once; wait a few seconds")]
    TooManyFiles,
    #[error("too many edits at once; wait a few seconds")]
    TooManyEdits,
    #[error("too many questions at once; wait for the replies")]
    TooManyQuestions,
    #[error("too many words at once; slow down")]
    TooManyWords,
    #[error("your hands cannot go that fast")]
    TooManyGestures,
    #[error("too many messages at once; slow down")]
    TooManyMessages,
    #[error("too many lines at once; slow down")]
    TooManyChatLines,
    #[error("too many passwords at once; wait a few seconds")]
    TooManyPasswords,
    #[error("too many orders at once; slow down")]
    TooManyHostOrders,
    #[error("that is too long for a phrase, which has at most {WORD_CEPSTRA} cepstra of 10 ms")]
    PhraseTooLong,
    #[error("a message is at most {MESSAGE_BYTES} bytes")]
    MessageTooLong,

    // Typed text and files.
    #[error("that {what} cannot be used: {cause}")]
    BadName { what: &'static str, cause: NameError },
    #[error("that cannot be sent: {0}")]
    BadChat(NameError),
    #[error("that file is too large: a {kind} is at most {UPLOAD_BYTES} bytes")]
    FileTooLarge { kind: &'static str },
    #[error("that file cannot be imported: {0}")]
    BadFile(String),

    // Avatars.
    #[error("you have not landed yet")]
    StillJumping,
    #[error("the avatars are: {}", AVATARS.join(", "))]
    NoSuchAvatar,
    #[error("the map has no such place")]
    NoSuchPlace,
    #[error("no doors lead there from here")]
    NoRoute,

    // Training a dog.
    #[error("you have no dog; get one with: adopt NAME")]
    NoDog,
    #[error("no dog here has that name")]
    NoSuchDog,
    #[error("{dog} listens only to {owner}, who can let you in with: allow {person}")]
    NotATrainer { dog: String, owner: String, person: String },
    #[error("{dog} is attending to {trainer}; wait for a pause, or call it with: dog {dog}")]
    DogIsBusy { dog: String, trainer: String },
    #[error("{dog} is out of reach; wait until it comes")]
    DogOutOfReach { dog: String },
    #[error("only the mat, a toy or a treat can be put down")]
    NotAProp,
    #[error("that is more than {PUT_METRES} m from you")]
    PutTooFar,
    #[error("that spot is in water, or not in the place that you are in")]
    PutElsewhere,
    #[error("{dog} has a heap of treats still to eat")]
    TooManyTreats { dog: String },
    #[error("you have none of that, or a dog does not eat it")]
    NoSuchFood,
    #[error("you have nothing that a dog eats; buy a fish first")]
    NoFood,

    // Owning a dog.
    #[error("only the owner of {dog} may do that")]
    NotTheOwner { dog: String },
    #[error("you already have a dog called {0}")]
    DogNameTaken(String),
    #[error("your dog {0} is set aside as damaged, and keeps its name; choose another")]
    DogNameSetAside(String),
    #[error("one person may have at most {DOGS_PER_PERSON} dogs")]
    TooManyDogs,
    #[error("you can always train your own dog")]
    OwnerIsAlwaysAllowed,
    #[error("a dog may have at most {TRAINERS_PER_DOG} other trainers")]
    TooManyTrainers,
    #[error("{person} was not allowed to train {dog}")]
    WasNotAllowed { person: String, dog: String },
    #[error("{name} already means something that {dog} does")]
    TrickNameTaken { name: String, dog: String },
    #[error("{dog} has no trick called {typed}; it has: {}", .tricks.join(", "))]
    NoSuchTrick { dog: String, typed: String, tricks: Vec<String> },
    #[error("{dog} has no cue {cue}; `mind` shows their numbers")]
    NoSuchCue { dog: String, cue: u32 },
    #[error("{dog}: {cause}")]
    BrainRefused { dog: String, cause: EditError },

    // Institutions.
    /// The rules' own refusal, in the words of the institution's runtime or of its rule file.
    #[error("{reason}")]
    Rules { reason: String, is_temporary: bool },
    #[error("the server cannot save just now, so its institutions are standing still")]
    StoreStalled,
    #[error("your visit has ended")]
    VisitEnded,
    /// The server could not check a password, for the reason that it gives.
    #[error("{0}")]
    PasswordUnchecked(String),
    #[error("that looks like {message}, which holds a password, so nobody was sent it")]
    WouldLeakPassword { message: String },
    #[error("that is an order for your agent, so put Do: before it")]
    MeantForAgent,
    #[error("a host has muted your chat")]
    Muted,
    #[error("there is no chat in {scene}")]
    NoChat { scene: String },
    #[error("only a host may do that; a server names its hosts with --host NAME")]
    NotAHost,
    #[error("{scene} has no instance {number}")]
    NoSuchInstance { scene: String, number: u32 },

    // Games.
    #[error("this world has no games")]
    NoGames,
    #[error("the games here are: {}", .games.join(", "))]
    NoSuchGame { games: Vec<String> },
    #[error("{0}")]
    ArenaFull(ArenaFull),
    #[error("{0}")]
    UnknownSide(UnknownSide),
    #[error("{0}")]
    CannotUse(UseError),
    #[error("you did not get as far as {game}")]
    DidNotReachGame { game: &'static str },
    #[error("you are not in a game")]
    NoGameToLeave,
    #[error("you are not in a game; join one with: play GAME")]
    NotPlaying,
    #[error("nothing is being recorded")]
    NotRecording,
    #[error(
        "{game} has room for no more than {TAKES_PER_GAME} takes or {TAKE_MINUTES_PER_GAME} minutes; \
         trim or delete a take first"
    )]
    TooManyTakes { game: &'static str },
    #[error("that {kind} was not kept, as {cause}")]
    TakeNotKept { kind: &'static str, cause: TakeError },
    #[error("you have no take {0}; `takes` lists them")]
    NoSuchTake(u32),
    #[error("take {number} was not trimmed, since then {cause}")]
    BadTrim { number: u32, cause: TakeError },

    // Agents.
    #[error("{ORDERS_PER_PERSON} orders are waiting already")]
    TooManyAgentOrders,
    #[error("you have no order {0}")]
    NoSuchOrder(u32),
    #[error("there is no recording {0}; `agent` lists them")]
    NoSuchRecording(u32),
}

impl Refusal {
    /// Pairs this reason with the name of the command that it refuses.
    pub fn of(self, command: &str) -> Refused {
        Refused { command: command.into(), reason: self }
    }

    /// Pairs this reason with an ellipsis in place of the command, for text that must not be repeated back since it may
    /// hold a password anywhere.
    pub fn of_hidden_text(self) -> Refused {
        self.of("…")
    }

    /// Whether a door or a message that was refused for this reason is worth trying again after a wait.
    pub fn is_temporary(&self) -> bool {
        match self {
            Self::Rules { is_temporary, .. } => *is_temporary,
            Self::StoreStalled
            | Self::VisitEnded
            | Self::TooManyMessages
            | Self::TooManyPasswords
            | Self::PasswordUnchecked(_) => true,
            _ => false,
        }
    }
}

impl From<courtyard_institution::Refusal> for Refusal {
    fn from(refusal: courtyard_institution::Refusal) -> Self {
        Self::Rules { reason: refusal.reason, is_temporary: refusal.may_pass }
    }
}

impl From<courtyard_institution::Refusal> for Refused {
    fn from(refusal: courtyard_institution::Refusal) -> Self {
        Self { command: refusal.message.clone(), reason: refusal.into() }
    }
}

/// Adds the name of the command to a result's refusal.
pub(crate) trait Named<T> {
    fn named(self, command: &str) -> Result<T, Refused>;
}

impl<T> Named<T> for Result<T, Refusal> {
    fn named(self, command: &str) -> Result<T, Refused> {
        self.map_err(|reason| reason.of(command))
    }
}

/// Tidies a name that somebody has typed. `what` is its kind as a refusal calls it, such as `label`.
pub(crate) fn clean_name(what: &'static str, typed: &str) -> Result<String, Refusal> {
    courtyard_protocol::clean_name(typed).map_err(|cause| Refusal::BadName { what, cause })
}
