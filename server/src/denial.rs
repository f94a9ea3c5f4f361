//! Why a request is refused or a connection is closed, and the words in which the client is told.

use std::time::Duration;

use courtyard_protocol::limits::{PASSWORD_BYTES, SILENCE_SECONDS};

use crate::ServerError;
use crate::moderation::{MAX_DAYS, MAX_INVITATIONS, MAX_INVITED};
use crate::store::SaveError;

/// A reason for the server to refuse a request or end a connection. `Display` gives the sentence for the client.
///
/// A `Duration` is how long a rate limit makes the client wait. A `String` is an account's name, unless its variant
/// says otherwise.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    // Temporary: the client may try again by itself.
    #[error("the server is stopping")]
    Stopping,
    #[error("the host is restoring the world from a backup")]
    Restoring,
    #[error("the server cannot save just now: {0}")]
    CannotSave(SaveError),
    /// A query failed, for the given cause.
    #[error("the server's database failed: {0}")]
    DatabaseFailed(String),
    #[error("the server failed")]
    Panicked,
    #[error("the server is full: it takes {0} connections")]
    ServerFull(usize),
    #[error("too many connections from your address: the server takes {0} from each")]
    AddressFull(usize),
    #[error("too many sign-ins from your address; {}", try_again(.0))]
    TooManySignIns(Duration),
    #[error("too many people are signing in at once")]
    SignInsBackedUp,
    #[error("no sign-in within {seconds} s")]
    NoSignIn { seconds: u64 },
    #[error("your account has just changed")]
    AccountChanged,
    #[error("the client fell too far behind the world")]
    FellBehind,
    #[error("the connection has ended")]
    ConnectionEnded,
    #[error("the client read nothing for {} s", SILENCE_SECONDS)]
    NotReading,
    #[error("the client was silent for {} s", SILENCE_SECONDS)]
    Silent,

    // The client has broken the protocol.
    #[error(
        "version mismatch: the server speaks protocol {} and the client {client}; update the {}",
        .server, if .client < .server { "client" } else { "server" }
    )]
    VersionMismatch { server: u32, client: u32 },
    #[error("the first message must be Hello")]
    ExpectedHello,
    #[error("after Hello, a client must sign in")]
    ExpectedSignIn,
    #[error("malformed message: that is no session's id")]
    BadSessionId,
    #[error("malformed message: frames must be all binary or all text, like the first")]
    MixedEncodings,
    #[error("malformed or oversized message: {0}")]
    BadWebSocketMessage(Box<tungstenite::Error>),
    /// A frame could not be decoded, for the given cause.
    #[error("{0}")]
    BadFrame(String),
    #[error("too many messages: a client may send {messages} messages and {kilobytes} KB a second")]
    Flood { messages: u32, kilobytes: u32 },

    // The client's token no longer works.
    #[error("that sign-in has expired or been revoked; sign in with your password")]
    Revoked,
    #[error("a host has signed you out; sign in with your password")]
    SignedOutByHost,
    #[error("a host has reset your password")]
    PasswordReset,
    #[error("your account has been deleted")]
    OwnAccountDeleted,

    // Signing in.
    #[error("wrong password for {0}; if that is not you, choose another name")]
    WrongPasswordFor(String),
    #[error("too many wrong passwords; {}", try_again(.0))]
    TooManyGuesses(Duration),
    #[error("a password must have from 1 to {} bytes", PASSWORD_BYTES)]
    PasswordLength,
    /// A password could not be hashed, for the given cause.
    #[error("the server could not check the password: {0}")]
    HashingFailed(String),
    #[error("wrong owner's key; sign in with a password")]
    WrongOwnerKey,
    #[error("{0} is banned from this world")]
    Banned(String),
    #[error("the account {0} has been deleted, and its name cannot be used again")]
    Deleted(String),
    #[error("malformed message: you are signed in already")]
    SignedInAlready,
    #[error("this account has signed in somewhere else")]
    Replaced,
    #[error(transparent)]
    CannotJoin(courtyard_world::JoinError),

    // Names.
    /// A name is not valid, for the given cause.
    #[error("that name cannot be used: {0}")]
    BadName(String),
    #[error("{0} stands for everybody in a host's commands; choose another name")]
    ReservedName(String),
    #[error("{name} looks too much like {other}; choose another name")]
    LookAlike { name: String, other: String },
    #[error("{0} is one of this world's staff; choose another name")]
    NameIsStaffs(String),
    #[error("{0} owns this world and has no password; choose another name")]
    NameIsOwners(String),
    #[error("{0} is a guest's account with a password; choose another name")]
    NameIsGuests(String),

    // Registering.
    #[error("there is no account called {0}, and this world takes no new ones")]
    RegistrationClosed(String),
    #[error("there is no account called {0}, and a new one needs an invitation; ask the host")]
    NeedsInvitation(String),
    #[error("{0} is a host's name, and needs its own invitation: courtyard-server invite --name NAME")]
    HostNeedsInvitation(String),
    #[error("that invitation is mistyped, used up, withdrawn or expired; ask the host for another")]
    UnknownInvitation,
    #[error("that invitation is for {0}")]
    InvitationIsFor(String),
    #[error("the last place on that invitation has just been taken; ask the host for another")]
    InvitationJustFilled,
    #[error("too many new accounts from your address; {}", try_again(.0))]
    TooManyNewAccounts(Duration),

    // Requests about one's own account.
    #[error("wrong password, so nothing has changed")]
    WrongPassword,
    #[error("you own this world, so you have no password, and your account goes only with its folder")]
    OwnerHasNoPassword,
    #[error("too many exports at once; {}", try_again(.0))]
    TooManyExports(Duration),
    #[error("too many orders at once; slow down")]
    TooManyOrders,

    // What a host has done to the person who is told.
    #[error("a host has sent you out of the world")]
    Kicked,
    #[error("a host has banned you from this world")]
    BannedByHost,

    // A host's commands.
    #[error("only a host may do that; a server names its hosts with --host NAME")]
    NotAHost,
    #[error("there is no account called {0}; `list` shows them")]
    NoSuchAccount(String),
    #[error("{0} is not here")]
    NotHere(String),
    #[error("{0} owns this world")]
    TargetIsOwner(String),
    #[error("{0} is a host, so only the server's command line may do that")]
    TargetIsHost(String),
    /// An announcement's text is not valid, for the given cause.
    #[error("that cannot be announced: {0}")]
    BadAnnouncement(String),
    #[error("the world is not running, so nobody would hear it")]
    NobodyToHear,
    #[error("invitation {0} is not open; `list` shows them")]
    InvitationNotOpen(u32),
    #[error("an invitation is for 1 to {} people, and 1 to {} days", MAX_INVITED, MAX_DAYS)]
    InvitationOutOfRange,
    #[error("registration is closed, so an invitation would admit nobody")]
    InvitingWhileClosed,
    #[error("only the server's command line may invite a host")]
    InvitingAHost,
    #[error("{} invitations are open already; withdraw some", MAX_INVITATIONS)]
    TooManyInvitations,
    #[error("the name {0} is taken, so it needs no invitation")]
    InvitedNameTaken(String),
    #[error("wrong key")]
    WrongControlKey,
    #[error("the server cannot read that command; it may be too long, or of another version")]
    UnreadableCommand,
    #[error(transparent)]
    Server(ServerError),
}

fn try_again(wait: &Duration) -> String {
    format!("try again in {} s", wait.as_secs() + 1)
}

/// A refusal as a client receives it: the sentence, and what the client may do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Denial {
    /// The client should not try again by itself.
    Final(String),
    /// The cause should pass, so the client may try again by itself.
    Temporary(String),
    /// The client's token no longer works, so it should not try again without a password.
    SignedOut(String),
}

impl Denial {
    pub fn reason(&self) -> &str {
        let (Self::Final(reason) | Self::Temporary(reason) | Self::SignedOut(reason)) = self;
        reason
    }

    pub fn into_reason(self) -> String {
        self.reason().into()
    }
}

impl From<Refusal> for Denial {
    fn from(refusal: Refusal) -> Self {
        use Refusal::*;
        let reason = refusal.to_string();
        match refusal {
            Stopping
            | Restoring
            | CannotSave(_)
            | DatabaseFailed(_)
            | Panicked
            | ServerFull(_)
            | AddressFull(_)
            | TooManySignIns(_)
            | SignInsBackedUp
            | NoSignIn { .. }
            | AccountChanged
            | FellBehind
            | ConnectionEnded
            | NotReading
            | Silent => Self::Temporary(reason),
            Revoked | SignedOutByHost | PasswordReset | OwnAccountDeleted => Self::SignedOut(reason),
            _ => Self::Final(reason),
        }
    }
}

impl From<anyhow::Error> for Denial {
    fn from(error: anyhow::Error) -> Self {
        let cause = crate::store::describe(&error);
        tracing::error!(cause, "the database failed a request");
        Refusal::DatabaseFailed(cause).into()
    }
}

impl From<sqlx::Error> for Denial {
    fn from(error: sqlx::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}
