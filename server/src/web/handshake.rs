//! Reads the messages that open a connection: the protocol's version, any invitation or session to resume, and the
//! credentials.

use std::collections::VecDeque;

use courtyard_protocol::{Envelope, JSON_VERSION, ToServer, VERSION};

use super::wire::{End, Wire};
use crate::accounts::Credentials;
use crate::denial::Refusal;
use crate::engine::Resumption;
use crate::metrics::CloseCause;

/// The longest session id that a client may ask to resume, in bytes.
const SESSION_BYTES: usize = 64;

/// What a client's opening messages held besides its credentials.
pub(super) struct Handshake {
    pub resumption: Option<Resumption>,
    /// The messages that followed the sign-in in the same frame.
    pub unread: Vec<Envelope<ToServer>>,
}

pub(super) async fn read(wire: &mut Wire) -> Result<(Credentials, Handshake), End> {
    let mut unread = VecDeque::new();
    match next(wire, &mut unread).await? {
        ToServer::Hello { version: VERSION } => {}
        ToServer::Hello { version: JSON_VERSION } if wire.is_json() => {}
        ToServer::Hello { version } => {
            let server = if wire.is_json() { JSON_VERSION } else { VERSION };
            return Err(End::Denied(CloseCause::Version, Refusal::VersionMismatch { server, client: version }.into()));
        }
        _ => return Err(End::malformed(Refusal::ExpectedHello)),
    }
    let mut code = None;
    let mut resumption = None;
    let credentials = loop {
        match next(wire, &mut unread).await? {
            ToServer::Invited { code: given } => code = Some(given),
            ToServer::Resume { session, last_event } if session.len() <= SESSION_BYTES => {
                resumption = Some(Resumption { session, last_event });
            }
            ToServer::Resume { .. } => return Err(End::malformed(Refusal::BadSessionId)),
            ToServer::SignIn { name, password } => break Credentials::Password { name, password, code },
            ToServer::SignInAsOwner { name, key } => break Credentials::Owner { name, key },
            ToServer::SignInWithToken { token } => break Credentials::Token(token),
            _ => return Err(End::malformed(Refusal::ExpectedSignIn)),
        }
    };
    Ok((credentials, Handshake { resumption, unread: unread.into() }))
}

async fn next(wire: &mut Wire, unread: &mut VecDeque<Envelope<ToServer>>) -> Result<ToServer, End> {
    loop {
        match unread.pop_front() {
            Some(envelope) => return Ok(envelope.message),
            None => unread.extend(wire.read().await?),
        }
    }
}
