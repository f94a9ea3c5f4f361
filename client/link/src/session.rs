//! Signing in and resuming a session, independent of the socket that carries the messages.

use courtyard_protocol::{Envelope, FrameError, ToClient, ToServer, VERSION};

use crate::Frame;

/// A person's proof of identity, with which they sign in.
#[derive(Clone)]
#[non_exhaustive]
pub enum Credentials {
    /// A name and password. An unused name becomes an account, if registration is open or the address holds an
    /// invitation.
    Password {
        /// The account's name.
        name: String,
        /// The password. It travels in the clear unless the address is `wss://`.
        password: String,
    },
    /// The owner's key, which an embedded server gives to the window that started it.
    #[doc(hidden)]
    Owner { name: String, key: String },
    /// What [`Socket::token`](crate::Socket::token) gave on an earlier visit. It is sent to another machine only over `wss://`.
    Token(String),
}

/// Why a connection failed or ended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The address makes no sense, or no Courtyard server answered there.
    #[error("cannot reach a Courtyard server at {url}: {cause}")]
    Unreachable {
        /// The address, without any invitation code.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// The server refused the sign-in or ended the visit, for this reason.
    #[error("the server closed the connection: {0}")]
    Closed(String),
    /// The server closed the connection for a temporary reason, so reconnecting may work.
    #[error("the server closed the connection: {0}")]
    Interrupted(String),
    /// The server closed the connection and revoked the token.
    #[error("the server closed the connection: {0}")]
    SignedOut(String),
    /// The connection broke or fell silent.
    #[error("the connection to the server was lost: {0}")]
    Lost(String),
    /// A frame could not be decoded.
    #[error("the server sent something unreadable, so it may be another version: {0}")]
    Unreadable(#[from] FrameError),
}

impl LinkError {
    /// Whether it is worth trying [`Socket::rejoin`](crate::Socket::rejoin).
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Interrupted(_) | Self::Lost(_))
    }
}

/// What a client must remember to sign in again after a lost connection, and miss no event.
#[doc(hidden)]
pub struct Session {
    /// The person's proof of identity. A token replaces a password as soon as the server sends one.
    credentials: Credentials,
    id: Option<String>,
    /// The number of the last event received, after which the server resends.
    last_event: u64,
}

impl Session {
    pub fn new(credentials: Credentials) -> Self {
        Self { credentials, id: None, last_event: 0 }
    }

    pub fn token(&self) -> Option<&str> {
        if let Credentials::Token(token) = &self.credentials { Some(token) } else { None }
    }

    /// Returns the messages that open a connection. `code` is an invitation code or a host's key.
    pub fn sign_in_messages(&self, code: Option<String>) -> Vec<Envelope<ToServer>> {
        let mut messages = vec![ToServer::Hello { version: VERSION }];
        if let Some(id) = &self.id {
            messages.push(ToServer::Resume { session: id.clone(), last_event: self.last_event });
        }
        if let Some(code) = code {
            messages.push(ToServer::Invited { code });
        }
        messages.push(match self.credentials.clone() {
            Credentials::Password { name, password } => ToServer::SignIn { name, password },
            Credentials::Owner { name, key } => ToServer::SignInAsOwner { name, key },
            Credentials::Token(token) => ToServer::SignInWithToken { token },
        });
        messages.into_iter().map(Envelope::from).collect()
    }

    /// Updates the session from a frame. Returns an error if the frame says that the server is closing the connection.
    pub fn observe(&mut self, frame: &Frame) -> Result<(), LinkError> {
        for Envelope { number, message } in frame {
            match message {
                ToClient::Closing { reason } => return Err(LinkError::Closed(reason.clone())),
                ToClient::Interrupted { reason } => return Err(LinkError::Interrupted(reason.clone())),
                ToClient::SignedOut { reason } => return Err(LinkError::SignedOut(reason.clone())),
                ToClient::Token { token } => self.credentials = Credentials::Token(token.clone()),
                ToClient::Session { id, .. } => self.id = Some(id.clone()),
                ToClient::Event(_) => self.last_event = *number,
                _ => {}
            }
        }
        Ok(())
    }
}
