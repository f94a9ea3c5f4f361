//! The binary form of a frame. This is the only module that names bincode.
//!
//! A frame is one websocket message. It holds any number of envelopes, each a little-endian `u32` length and then that
//! many bytes of bincode. That layout, and the bytes of `Hello` and `Closing`, are the same in every version, so that a
//! client of any version can be told to update.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::limits::{CLIENT_FRAME_BYTES, SERVER_FRAME_BYTES};
use crate::{Intent, ToClient, ToServer, VERSION};

/// A message with its sequence number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope<M> {
    /// Intents and events count up from 1 in each session. Other messages carry 0.
    #[serde(default)]
    pub number: u64,
    pub message: M,
}

impl<M> From<M> for Envelope<M> {
    fn from(message: M) -> Self {
        Self { number: 0, message }
    }
}

/// Why a frame was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    #[error("oversized message: {size} bytes, and the limit is {limit}")]
    Oversized { size: usize, limit: usize },
    #[error("malformed message: {0}")]
    Malformed(String),
    #[error("a message holds a number that is not finite")]
    NotFinite,
}

/// A message in either direction: [`ToServer`] or [`ToClient`].
pub trait Message: Serialize + DeserializeOwned + sealed::Checked {}
impl Message for ToServer {}
impl Message for ToClient {}

mod sealed {
    pub trait Checked {
        const FRAME_BYTES: usize;
        /// Whether this is the `Hello` of another version of the binary form.
        fn is_other_version(&self) -> bool {
            false
        }
        /// Checks the values in a message that has been decoded.
        fn check(&self) -> Result<(), super::FrameError>;
    }
}

impl sealed::Checked for ToServer {
    const FRAME_BYTES: usize = CLIENT_FRAME_BYTES;

    fn is_other_version(&self) -> bool {
        matches!(self, Self::Hello { version } if *version != VERSION)
    }

    fn check(&self) -> Result<(), FrameError> {
        let is_finite = match self {
            Self::Intent(
                Intent::Step { direction: point, .. }
                | Intent::WalkTo { point }
                | Intent::Throw { point: Some(point) }
                | Intent::Put { point: Some(point), .. },
            ) => point.is_finite(),
            Self::Intent(Intent::Lure { point } | Intent::Signal { point }) => point.is_finite(),
            _ => true,
        };
        if is_finite { Ok(()) } else { Err(FrameError::NotFinite) }
    }
}

impl sealed::Checked for ToClient {
    const FRAME_BYTES: usize = SERVER_FRAME_BYTES;

    fn check(&self) -> Result<(), FrameError> {
        let fault = match self {
            Self::You(you) if !(you.position.is_finite() && you.heading.is_finite()) => {
                return Err(FrameError::NotFinite);
            }
            Self::Reply { reply, .. } if !reply.is_finite() => return Err(FrameError::NotFinite),
            Self::Agent(agent) if !agent.path.iter().all(|point| point.is_finite()) => {
                return Err(FrameError::NotFinite);
            }
            Self::Map(map) => map.fault(),
            Self::Rig(rig) => rig.fault(),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(FrameError::Malformed(fault)))
    }
}

pub(crate) fn check_size<M: Message>(size: usize) -> Result<(), FrameError> {
    if size > M::FRAME_BYTES { Err(FrameError::Oversized { size, limit: M::FRAME_BYTES }) } else { Ok(()) }
}

/// Encodes one frame in the binary form.
pub fn encode_frame<M: Message>(envelopes: &[Envelope<M>]) -> Vec<u8> {
    let mut frame = Vec::with_capacity(64 * envelopes.len());
    for envelope in envelopes {
        let start = frame.len();
        frame.extend([0; 4]);
        let length = bincode::serde::encode_into_std_write(envelope, &mut frame, bincode::config::standard())
            .expect("every sendable message can be written to memory");
        frame[start..start + 4].copy_from_slice(&(length as u32).to_le_bytes());
    }
    frame
}

/// Decodes one frame in the binary form. It stops after a `Hello` of another version, since it could not read the rest.
///
/// # Errors
///
/// If the frame is too large or malformed, or holds a number that is not finite.
pub fn decode_frame<M: Message>(mut frame: &[u8]) -> Result<Vec<Envelope<M>>, FrameError> {
    check_size::<M>(frame.len())?;
    // Without a limit, bincode allocates whatever length a string claims to have.
    let config = bincode::config::standard().with_limit::<SERVER_FRAME_BYTES>();
    let mut envelopes = Vec::new();
    while !frame.is_empty() {
        let (bytes, rest) = frame
            .split_first_chunk()
            .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize))
            .ok_or_else(|| FrameError::Malformed("its length runs past the end of the frame".into()))?;
        frame = rest;
        let (envelope, read): (Envelope<M>, _) = bincode::serde::decode_from_slice(bytes, config)
            .map_err(|error| FrameError::Malformed(error.to_string()))?;

        if read < bytes.len() {
            return Err(FrameError::Malformed("bytes are left over after its last field".into()));
        }
        envelope.message.check()?;
        let is_last = envelope.message.is_other_version();
        envelopes.push(envelope);
        if is_last {
            break;
        }
    }
    Ok(envelopes)
}
