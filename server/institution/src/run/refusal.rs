//! Why a change to the books can fail, what each person may be told about it, and the wording of every refusal.

use super::Step;
use crate::limits;
use crate::movement::PlaceKind;
use crate::value::ValueError;

/// The reason why an action was refused. A refused action changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Refusal {
    /// The message that was refused, such as `Bid(40)`, with any password hidden.
    pub message: String,
    /// The explanation for the person who tried the action.
    pub reason: String,
    /// Whether the same action may succeed later, so that waiting can be enough.
    pub may_pass: bool,
}

/// Why a change to the books failed, classified by what the caller can do about it and by who may be told.
#[derive(Debug)]
pub(crate) enum StepError {
    /// The rules forbid the action. Holds the reason to show.
    Refused(String),
    /// The rules forbid the action for now, and waiting may be enough. Holds the reason to show.
    NotYet(String),
    /// A room has no free seat. A person who is walking there gives up at its door, but an agent waits for a seat.
    Full(String),
    /// A person has too little credit or too few goods, or can hold or owe no more. Only that person and the host may
    /// be told the reason.
    Private { person: String, reason: String },
    /// A rule failed to run, so the rule file is at fault.
    Fault(String),
}

pub(crate) type StepResult<T = ()> = Result<T, StepError>;

/// Every reason for refusing an action or a typed text, with its wording. Converting one with `into` classifies it as a
/// [`StepError`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum Reason<'a> {
    // Names that match nothing.
    #[error("there is no institution called {0}")]
    NoInstitutionCalled(&'a str),
    #[error("there is no scene called {0}")]
    NoSceneCalled(&'a str),
    #[error("there is no such scene")]
    NoSuchScene,
    #[error("there is no such door")]
    NoSuchDoor,
    #[error("there is no such arc")]
    NoSuchArc,
    #[error("there is no such message")]
    NoSuchMessage,
    #[error("there is no such norm")]
    NoSuchNorm,
    #[error("there is no such obligation")]
    NoSuchObligation,
    #[error("there is no such setting")]
    NoSuchSetting,
    /// A typed name matches nothing. Holds the message from [`crate::name::unknown`].
    #[error("{0}")]
    UnknownName(String),
    #[error("say which: {}", .0.join(" or "))]
    AmbiguousName(Vec<&'a str>),
    #[error("no person can have that name")]
    UnusableName,

    // Doors.
    #[error("{0} is not here")]
    NotHere(&'a str),
    #[error("there is no way through from this side")]
    NoWayThrough,
    #[error("{place} is not open to the role {role}")]
    ClosedToRole { place: &'a str, role: &'a str },
    #[error("only those who came from {0} may go back to it")]
    DidNotComeFrom(&'a str),
    #[error("you have played {earlier} in this visit, which is incompatible with {role}")]
    IncompatibleRole { earlier: &'a str, role: &'a str },
    #[error("{scene} is full: it seats {max} in the role {role}")]
    SceneFull { scene: &'a str, max: usize, role: &'a str },
    #[error("{scene} is in the state {state}, and the role {role} may enter in: {}", .states.join(", "))]
    CannotEnterYet { scene: &'a str, state: &'a str, role: &'a str, states: &'a [String] },
    #[error("{scene} is in the state {state}, and the role {role} may leave in: {}", .states.join(", "))]
    CannotLeaveYet { scene: &'a str, state: &'a str, role: &'a str, states: &'a [String] },
    /// A person must wait in a transition for the rest of their group. Holds a count for each role in the group, such
    /// as `1 of 2 buyer`.
    #[error("the group is not complete: {}", .0.join(", "))]
    GroupIncomplete(Vec<String>),
    #[error("another group is going into {0}")]
    OtherGroupEntering(&'a str),

    // Messages.
    #[error("you are not in an institution; walk into its building first")]
    NotInInstitution,
    #[error("nothing can be said in a corridor; go on into a room")]
    InTransition,
    #[error("{message} cannot be said in {scene}")]
    NotSaidAnywhere { message: &'a str, scene: &'a str },
    #[error("{message} cannot be said in {scene}; it can in {other}")]
    WrongScene { message: &'a str, scene: &'a str, other: &'a str },
    #[error("only the role {} may say {message}", .roles.join(" or "))]
    WrongRole { message: &'a str, roles: &'a [String] },
    #[error("{scene} is in the state {state}, and {message} can be said in: {}", .states.join(", "))]
    WrongState { scene: &'a str, state: &'a str, message: &'a str, states: Vec<&'a str> },
    #[error("{0} is paused until the host opens it")]
    Paused(&'a str),
    #[error("{scene} needs {min} in the role {role}, and has {seated}")]
    TooFewPeople { scene: &'a str, min: usize, role: &'a str, seated: usize },
    #[error("no rule accepts it")]
    NoArcAccepts,
    #[error("that script is not there")]
    ScriptAbsent,
    /// A guard is false, and the rule file gives it no `else` text to explain that. Holds the guard's expression.
    #[error("the rule `{0}` does not hold")]
    GuardFailed(&'a str),
    /// A guard is false. Holds the explanation that the rule file gives in the guard's `else`.
    #[error("{0}")]
    GuardText(String),

    // Credit, goods and obligations.
    #[error("{person} does not have {amount} {what}")]
    NotEnough { person: &'a str, amount: i64, what: &'a str },
    #[error("{person} can hold no more {what}")]
    CannotHoldMore { person: &'a str, what: &'a str },
    #[error("{} has {} open obligations already", crate::name::shown(.person), limits::OBLIGATIONS)]
    TooManyObligations { person: &'a str },
    #[error("the books are full")]
    BooksFull,
    #[error("an open obligation bars {name}: {owed}; say {discharge} in {}", .scenes.join(" or "))]
    Barred { name: &'a str, owed: String, discharge: String, scenes: Vec<&'a str> },
    #[error("what you owe is {0}")]
    WrongDischarge(String),

    // A host's orders.
    #[error("{0} is paused already")]
    AlreadyPaused(&'a str),
    #[error("{0} is open already")]
    AlreadyOpen(&'a str),
    #[error("{setting} cannot be that: {cause}")]
    BadSetting { setting: &'a str, cause: ValueError },
    #[error("credit must be from 0 to {}", limits::NUMBER)]
    CreditOutOfRange,
    #[error("{0} has no staff role")]
    NoStaffRole(&'a str),

    // Typed messages, and orders to agents.
    #[error("walking through a door sends that; walk there, or use: goto PLACE, or Do: before it")]
    TypedMovement,
    #[error("write it as: {message}({}){choices}", .fields.join(", "))]
    MessageUsage { message: &'a str, fields: Vec<&'a str>, choices: String },
    #[error("{field}: {cause}")]
    BadValue { field: &'a str, cause: ValueError },
    /// The named field has an invalid value, in a message that also has a password field. The cause is left out, as it
    /// might quote the password.
    #[error("the {0} is not valid")]
    BadValueBesidePassword(&'a str),
    #[error("close the bracket: {0}(…)")]
    UnclosedBracket(&'a str),
    #[error("there is no goal called {typed:?}{advice}")]
    NoGoalCalled { typed: &'a str, advice: String },
    #[error("there is no {kind} called {typed:?}{advice}")]
    NoPlaceCalled { kind: PlaceKind, typed: String, advice: String },
    #[error("{slip}; write it as {form}, and if you like add quantity = N, budget = N or expiry = SECONDS")]
    ErrandUsage { slip: ErrandSlip<'a>, form: String },
    #[error("the {term} must be a whole number from 1 to {most}")]
    BadNumber { term: &'a str, most: i64 },
    #[error("the expiry must be a whole number from 1 to {most} seconds, or a time such as 10 min")]
    BadExpiry { most: i64 },
}

/// What is wrong with the arguments of an order for an errand.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ErrandSlip<'a> {
    #[error("it has a value that is not known")]
    UnknownValue,
    #[error("the {0} is given twice")]
    GivenTwice(&'a str),
    #[error("the {0} is missing")]
    Missing(&'a str),
}

impl From<Reason<'_>> for StepError {
    fn from(reason: Reason) -> Self {
        let text = reason.to_string();
        match reason {
            Reason::CannotEnterYet { .. }
            | Reason::CannotLeaveYet { .. }
            | Reason::GroupIncomplete(_)
            | Reason::OtherGroupEntering(_)
            | Reason::WrongState { .. }
            | Reason::Paused(_)
            | Reason::TooFewPeople { .. } => Self::NotYet(text),
            Reason::SceneFull { .. } => Self::Full(text),
            Reason::NotEnough { person, .. }
            | Reason::CannotHoldMore { person, .. }
            | Reason::TooManyObligations { person } => Self::Private { person: person.into(), reason: text },
            _ => Self::Refused(text),
        }
    }
}

impl StepError {
    /// Converts the error into a refusal of `message`, hiding whatever its sender may not be told.
    pub(super) fn into_refusal(self, message: String) -> Refusal {
        let may_pass = matches!(self, Self::NotYet(_));
        Refusal { message, reason: self.public_reason(), may_pass }
    }

    /// Returns an explanation of the error that anybody may be shown. It hides people's holdings and the details of a
    /// rule that failed.
    pub(super) fn public_reason(self) -> String {
        match self {
            Self::Private { .. } => "a payment or an obligation that it needs cannot be made".into(),
            // The cause of a fault may quote a variable that nobody is meant to see.
            Self::Fault(_) => "a rule failed, and the host has been told".into(),
            plain => plain.cause(),
        }
    }

    /// Returns the full explanation of the error, including private details that only the host may be shown.
    pub(super) fn cause(self) -> String {
        match self {
            Self::Refused(cause) | Self::NotYet(cause) | Self::Full(cause) | Self::Fault(cause) => cause,
            Self::Private { reason, .. } => reason,
        }
    }

    /// Turns a `Private` error, such as a lack of credit, into a `Refused` whose reason can be shown, if `step` was
    /// taken by the person whom it concerns or by a host.
    pub(super) fn revealed_to_actor(self, step: &Step) -> Self {
        match (self, step) {
            (Self::Private { person, reason }, Step::Say { person: own, .. } | Step::Use { person: own, .. })
                if person == *own =>
            {
                Self::Refused(reason)
            }
            (Self::Private { reason, .. }, Step::Host { .. }) => Self::Refused(reason),
            (error, _) => error,
        }
    }
}
