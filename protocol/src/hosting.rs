//! What people may do to their own account, and a host to everybody's. No world time need pass for a reply.

use std::fmt;

use serde::{Deserialize, Serialize};

/// It may hold a password, so it must not be kept or shown.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum AccountOrder {
    /// Every token is revoked, and this connection is sent a new one.
    ChangePassword {
        old: String,
        new: String,
    },
    /// The same, with the password left as it is.
    SignOutElsewhere,
    /// Brings a [`crate::Reply::File`] for each part of each file, before its last reply.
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

/// Only a host may.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Moderation {
    List,
    /// One code that makes up to so many accounts. With a name, it makes only that one.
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
    /// The reply holds the new password.
    ResetPassword {
        person: String,
    },
    /// Revokes all of a person's tokens, and ends their visit.
    Revoke {
        person: String,
    },
    Announce {
        text: String,
    },
}

impl Moderation {
    /// An invitation is good for so many people and days, unless its host says otherwise.
    #[doc(hidden)]
    pub const USUAL_PEOPLE: u32 = 50;
    #[doc(hidden)]
    pub const USUAL_DAYS: u32 = 14;
}

/// A new invitation. The server keeps only a hash of its code, so it cannot be shown again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invitation {
    pub code: String,
    /// Each ends in `#` and the code. There is one for each network that the world is on.
    pub addresses: Vec<String>,
    /// Sentences on who can reach those addresses, and on whom the code admits.
    pub reach: String,
    pub terms: String,
    /// As in its [`InvitationLine`].
    pub number: u32,
}

impl fmt::Display for Invitation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.addresses.iter().try_for_each(|address| writeln!(out, "{address}"))?;
        write!(out, "{} {}", self.terms, self.reach)
    }
}

/// A world's accounts, with those who are here first, and its open invitations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roll {
    pub people: Vec<RollLine>,
    pub invitations: Vec<InvitationLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RollLine {
    pub name: String,
    pub is_here: bool,
    pub is_host: bool,
    pub is_muted: bool,
    pub is_banned: bool,
    /// The day of their latest sign-in, such as `2026-03-01`.
    pub last_seen: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InvitationLine {
    pub number: u32,
    /// The only name that it admits, if it is for one.
    pub name: Option<String>,
    pub places_left: u32,
    /// Such as `2026-03-01 09:30 UTC`.
    pub expires: String,
}

impl fmt::Display for RollLine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.last_seen {
            _ if self.is_here => write!(out, "{}: here", self.name)?,
            Some(day) => write!(out, "{}: last seen {day}", self.name)?,
            None => write!(out, "{}: away", self.name)?,
        }
        let marks = [(self.is_host, "host"), (self.is_muted, "muted"), (self.is_banned, "banned")];
        marks.into_iter().filter(|(holds, _)| *holds).try_for_each(|(_, mark)| write!(out, ", {mark}"))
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
