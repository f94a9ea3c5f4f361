//! [`ClientState`], which is all that a window shows of the client.

use courtyard_protocol::{Invitation, Roll};
use web_time::Instant;

use super::{Activity, Console, History, OwnPosition};
use crate::{LinkError, Response, View};

/// Everything that a window shows. Only the [`Client`](super::Client) changes it, and a window may draw from a copy.
#[derive(Clone)]
pub struct ClientState {
    pub connection: Connection,
    /// The views of the last few ticks, between which the picture is interpolated.
    pub history: History,
    /// Where to draw this person, ahead of the server.
    pub own_position: OwnPosition,
    pub activity: Activity,
    pub console: Console,
    /// The latest list of accounts that a host has asked for.
    pub roll: Option<Roll>,
    /// The latest invitation that a host has made, until a list shows that it is no longer open.
    pub invitation: Option<Invitation>,
    /// The latest sign-in token that has come since the first frame, as one does after a change of password.
    pub new_token: Option<String>,
    /// How many times the connection has been lost and restored.
    pub reconnections: u32,
    /// How many clicks, treats, pets and scolds the addressed dog has had. While it stands still, no backup is due.
    pub training_events: u64,
}

/// The state of the connection to the server.
#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    Online,
    Reconnecting { cause: LinkError, since: Instant },
    Ended(Ending),
}

/// Why a client's stay in a world has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The person chose to leave.
    Left,
    /// The world came back with another map or skeleton. The window must join again, and build a new scene.
    WorldChanged,
    Failed(LinkError),
}

impl ClientState {
    pub(super) fn new(view: &View, now: Instant) -> Self {
        Self {
            connection: Connection::Online,
            history: History::new(view, now),
            own_position: OwnPosition::new(view.me.position, now),
            activity: Activity::default(),
            console: Console::default(),
            roll: None,
            invitation: None,
            new_token: None,
            reconnections: 0,
            training_events: 0,
        }
    }

    /// Returns the world as the latest frame left it.
    pub fn view(&self) -> &View {
        self.history.newest()
    }

    pub fn is_online(&self) -> bool {
        self.connection == Connection::Online
    }

    /// Returns why the stay has ended, or `None` while it goes on.
    pub fn ending(&self) -> Option<&Ending> {
        if let Connection::Ended(ending) = &self.connection { Some(ending) } else { None }
    }

    /// Keeps a list of accounts or an invitation, whether a card or the console asked for it.
    pub(super) fn remember(&mut self, response: &Response) {
        match response {
            Response::Roll(roll) => {
                self.invitation.take_if(|made| roll.invitations.iter().all(|open| open.number != made.number));
                self.roll = Some(roll.clone());
            }
            Response::Invitation(invitation) => self.invitation = Some(invitation.clone()),
            _ => {}
        }
    }
}
