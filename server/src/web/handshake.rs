//! What a client says before it is let in.

use std::collections::VecDeque;

use courtyard_protocol::{Envelope, ToServer, VERSION};

use super::wire::{End, Wire};
use crate::accounts::Claim;
use crate::engine::Resumption;

const SESSION_BYTES: usize = 64;

pub(super) struct Handshake {
    pub resumption: Option<Resumption>,
    /// What came after it in the same frame.
    pub unread: Vec<Envelope<ToServer>>,
}

pub(super) async fn read(wire: &mut Wire) -> Result<(Claim, Handshake), End> {
    let mut unread = VecDeque::new();
    match next(wire, &mut unread).await? {
        ToServer::Hello { version: VERSION } => {}
        ToServer::Hello { version } => {
            let older = if version < VERSION { "client" } else { "server" };
            let versions = format!("the server speaks protocol {VERSION} and the client {version}");
            return Err(End::Denied("version", format!("version mismatch: {versions}; update the {older}").into()));
        }
        _ => return Err(End::malformed("the first message must be Hello")),
    }
    let mut code = None;
    let mut resumption = None;
    let claim = loop {
        match next(wire, &mut unread).await? {
            ToServer::Invited { code: given } => code = Some(given),
            ToServer::Resume { session, last_event } if session.len() <= SESSION_BYTES => {
                resumption = Some(Resumption { session, last_event });
            }
            ToServer::Resume { .. } => return Err(End::malformed("malformed message: that is no session's id")),
            ToServer::SignIn { name, password } => break Claim::Password { name, password, code },
            ToServer::SignInAsOwner { name, key } => break Claim::Owner { name, key },
            ToServer::SignInWithToken { token } => break Claim::Token(token),
            _ => return Err(End::malformed("after Hello, a client must sign in")),
        }
    };
    Ok((claim, Handshake { resumption, unread: unread.into() }))
}

async fn next(wire: &mut Wire, unread: &mut VecDeque<Envelope<ToServer>>) -> Result<ToServer, End> {
    loop {
        match unread.pop_front() {
            Some(envelope) => return Ok(envelope.message),
            None => unread.extend(wire.read().await?),
        }
    }
}
