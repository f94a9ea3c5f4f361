//! Requests about accounts: a person's own, and for a host, everybody's. A reply needs no tick.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A person's request about their own account. It may hold a password, so it must not be kept or shown.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum AccountOrder {
    /// Changes the password. All of the account's sign-in tokens are revoked, and this connection is sent a new one.
    ChangePassword {
        old: String,
        new: String,
    },
    /// Revokes all of the account's sign-in tokens, and sends this connection a new one.
    SignOutElsewhere,
    /// Asks for all that the world holds on the person. A [`crate::Reply::File`] comes for each part of each file,
    /// before the last reply.
    Export,
    Delete {
        password: String,
    },
}

impl fmt::Debug for AccountOrder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::ChangePassword { .. } => "ChangePassword",
            Self::SignOutElsewhere => "SignOutElsewhere",
            Self::Export => "Export",
            Self::Delete { .. } => "Delete",
        })
    }
}

/// A host's request about other people's accounts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Moderation {
    List,
    /// Makes an invitation code that can register up to `people` accounts within `days` days. With a `name`, it can
    /// register only that name.
    Invite {
        people: u32,
        days: u32,
        name: Option<String>,
    },
    /// Withdraws an invitation, or with no number all of them.
    Uninvite {
        number: Option<u32>,
    },
    Kick {
        person: String,
    },
    Mute {
        person: String,
        is_muted: bool,
    },
    Ban {
        person: String,
        is_banned: bool,
    },
    /// Gives a person a new random password, which the reply holds.
    ResetPassword {
        person: String,
    },
    /// Revokes all of a person's sign-in tokens, and disconnects them.
    Revoke {
        person: String,
    },
    Announce {
        text: String,
    },
}

impl Moderation {
    /// How many people an invitation admits, unless its host says otherwise.
    #[doc(hidden)]
    pub const USUAL_PEOPLE: u32 = 50;
    /// How many days an invitation lasts, unless its host says otherwise.
    #[doc(hidden)]
    pub const USUAL_DAYS: u32 = 14;
}

/// A new invitation. The server keeps only a hash of its code, so it cannot be shown again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invitation {
    pub code: String,
    /// The links to send, one for each network that the world is on. Each ends in `#` and the code.
    pub addresses: Vec<String>,
    /// A sentence for the host on who can reach the invitation's addresses.
    pub reach: String,
    /// A sentence for the host on whom the invitation's code admits.
    pub terms: String,
    /// The invitation's number, as in its [`InvitationLine`].
    pub number: u32,
}

impl fmt::Display for Invitation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.addresses.iter().try_for_each(|address| writeln!(out, "{address}"))?;
        write!(out, "{} {}", self.terms, self.reach)
    }
}

/// The list that a host is shown of a world's accounts, connected people first, and of its open invitations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roll {
    pub people: Vec<RollLine>,
    pub invitations: Vec<InvitationLine>,
}

/// One account in a [`Roll`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RollLine {
    pub name: String,
    pub is_here: bool,
    pub is_host: bool,
    pub is_muted: bool,
    pub is_banned: bool,
    /// The day of the account's latest sign-in, such as `2026-03-01`.
    pub last_seen: Option<String>,
}

/// One open invitation in a [`Roll`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InvitationLine {
    pub number: u32,
    /// The only account name that the invitation admits, if it was made for one person.
    pub name: Option<String>,
    pub places_left: u32,
    /// When the invitation expires, such as `2026-03-01 09:30 UTC`.
    pub expires: String,
}

impl fmt::Display for RollLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.last_seen {
            _ if self.is_here => write!(out, "{}: here", self.name)?,
            Some(day) => write!(out, "{}: last seen {day}", self.name)?,
            None => write!(out, "{}: away", self.name)?,
        }
        if self.is_host {
            out.write_str(", host")?;
        }
        if self.is_muted {
            out.write_str(", muted")?;
        }
        if self.is_banned {
            out.write_str(", banned")?;
        }
        Ok(())
    }
}

impl fmt::Display for InvitationLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let whom = self.name.clone().unwrap_or_else(|| format!("{} more", self.places_left));
        write!(out, "Invitation {}: admits {whom} until {}", self.number, self.expires)
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let here = self.people.iter().filter(|person| person.is_here).count();
        write!(out, "Accounts: {}. Here now: {here}.", self.people.len())?;
        self.people.iter().try_for_each(|person| write!(out, "\n{person}"))?;
        self.invitations.iter().try_for_each(|invitation| write!(out, "\n{invitation}"))
    }
}
