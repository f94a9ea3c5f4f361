//! One websocket: its frames in either form, their rate, and its heartbeat.

use std::sync::Arc;
use std::time::{Duration, Instant};

use courtyard_protocol::limits::{CLIENT_FRAME_BYTES, SILENCE_SECONDS};
use courtyard_protocol::{Envelope, ToClient, ToServer, Unpacker, decode_frame, decode_json, encode_frame, encode_json};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::{OnUpgrade, Parts};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Error, Message};

use super::{Lobby, Visitor};
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::throttle::Rate;

/// A frame up to this size is read whole, so that its refusal is sure to reach the sender.
const READ_BYTES: usize = 8 * CLIENT_FRAME_BYTES;
const READ_BUFFER_BYTES: usize = 1024;
/// A larger frame is sent in parts, since the library's buffer never shrinks, and everybody's first frame is large.
const PART_BYTES: usize = 4096;
const SILENCE: Duration = Duration::from_secs(SILENCE_SECONDS);
const GOODBYE_TIME: Duration = Duration::from_secs(1);
/// The websocket standard's limit on a closing reason.
const CLOSE_REASON_BYTES: usize = 123;
/// A window that walks, talks and lures at once sends about 100 messages a second. The bursts allow for files.
const MESSAGES_A_SECOND: u32 = 1000;
const MESSAGES: Rate = Rate::per_second(MESSAGES_A_SECOND, 10_000);
const KILOBYTES_A_SECOND: u32 = 500;
const KILOBYTES: Rate = Rate::per_second(KILOBYTES_A_SECOND, 32_000);

pub(super) enum End {
    /// The client said goodbye.
    Left,
    Lost,
    /// With a word for the metrics.
    Denied(&'static str, Denial),
}

impl End {
    pub fn malformed(reason: impl Into<String>) -> Self {
        Self::Denied("malformed", Denial::Final(reason.into()))
    }
}

pub(super) struct Wire {
    socket: WebSocketStream<TcpStream>,
    metrics: Arc<Metrics>,
    /// The client's first frame decides.
    is_json: Option<bool>,
    /// JSON has motion spelled out.
    unpacker: Unpacker,
    /// In lockstep, time goes as fast as it can, and only the world's own limits apply.
    is_paced: bool,
    /// For messages and for kilobytes.
    rested: [Instant; 2],
    heard: Instant,
}

impl Wire {
    /// None if the client went away before the switch to a websocket.
    pub async fn open(upgrading: OnUpgrade, lobby: &Lobby) -> Option<Self> {
        let Parts { io, read_buf, .. } = upgrading.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
        let (most, config) = (Some(READ_BYTES), WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES));
        let config = Some(config.max_message_size(most).max_frame_size(most));
        let stream = lobby.switchboard.adopt(io.into_inner()).ok()?;
        let socket = WebSocketStream::from_partially_read(stream, read_buf.to_vec(), Role::Server, config).await;
        let (now, metrics, is_paced) = (Instant::now(), lobby.metrics.clone(), !lobby.settings.lockstep);
        Some(Self { socket, metrics, is_json: None, unpacker: Unpacker::default(), is_paced, rested: [now; 2], heard: now })
    }

    /// The next frame, which may be empty. Cancelling the call loses nothing.
    pub async fn read(&mut self) -> Result<Vec<Envelope<ToServer>>, End> {
        let (size, messages) = match self.socket.next().await {
            Some(Ok(Message::Binary(bytes))) => (bytes.len(), self.speaks_json(false).map(|()| decode_frame(&bytes))?),
            Some(Ok(Message::Text(text))) => (text.len(), self.speaks_json(true).map(|()| decode_json(&text))?),
            Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => (0, Ok(Vec::new())),
            Some(Ok(Message::Close(_))) => return Err(End::Left),
            Some(Err(Error::Io(_) | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake))) | None => {
                return Err(End::Lost);
            }
            Some(Err(error)) => return Err(End::malformed(format!("malformed or oversized message: {error}"))),
        };
        let messages = messages.map_err(|error| End::malformed(error.to_string()))?;
        self.heard = Instant::now();
        self.metrics.received_bytes.inc_by(size as u64);
        let [for_messages, for_bytes] = &mut self.rested;
        let counted = MESSAGES.spend(for_messages, messages.len().max(1) as u32, self.heard);
        if counted.and(KILOBYTES.spend(for_bytes, (size / 1000) as u32, self.heard)).is_err() && self.is_paced {
            let most = format!("{MESSAGES_A_SECOND} messages and {KILOBYTES_A_SECOND} KB a second");
            return Err(End::Denied("flood", format!("too many messages: a client may send {most}").into()));
        }
        Ok(messages)
    }

    fn speaks_json(&mut self, is_json: bool) -> Result<(), End> {
        if *self.is_json.get_or_insert(is_json) == is_json {
            return Ok(());
        }
        Err(End::malformed("malformed message: frames must be all binary or all text, like the first"))
    }

    pub async fn send(&mut self, frame: Vec<Envelope<ToClient>>) -> Result<(), End> {
        let (mut kind, mut rest) = match self.is_json {
            Some(true) => (Data::Text, Bytes::from(encode_json(&self.unpacker.unpack(frame)))),
            _ => (Data::Binary, Bytes::from(encode_frame(&frame))),
        };
        self.metrics.sent_bytes.inc_by(rest.len() as u64);
        loop {
            let part = if rest.len() > PART_BYTES { rest.split_to(PART_BYTES) } else { std::mem::take(&mut rest) };
            self.send_raw(Message::Frame(Frame::message(part, OpCode::Data(kind), rest.is_empty()))).await?;
            if rest.is_empty() {
                return Ok(());
            }
            kind = Data::Continue;
        }
    }

    /// The time that the server took over a sign-in is not held against the client.
    pub fn begin_listening(&mut self) {
        self.heard = Instant::now();
    }

    /// Gives up on a client that has sent nothing for too long, and otherwise asks it to.
    pub async fn check_pulse(&mut self) -> Result<(), End> {
        if self.heard.elapsed() >= SILENCE {
            return Err(End::Denied(
                "silent",
                Denial::Passing(format!("the client was silent for {SILENCE_SECONDS} s")),
            ));
        }
        self.send_raw(Message::Ping(Default::default())).await
    }

    async fn send_raw(&mut self, message: Message) -> Result<(), End> {
        let unread = || Denial::Passing(format!("the client read nothing for {SILENCE_SECONDS} s"));
        let sent = timeout(SILENCE, self.socket.send(message)).await;
        sent.map_err(|_| End::Denied("unread", unread()))?.map_err(|_| End::Lost)
    }

    /// Its first frame shows the form in which to tell it why.
    pub async fn turn_away(mut self, denial: Denial, visitor: &Visitor) {
        timeout(GOODBYE_TIME, self.read()).await.ok();
        self.close(End::Denied("connections", denial), visitor).await;
    }

    pub async fn close(mut self, end: End, visitor: &Visitor) {
        let goodbye = async {
            if let End::Denied(cause, denial) = end {
                let (code, message, reason) = match denial {
                    Denial::Final(it) => (CloseCode::Policy, ToClient::Closing { reason: it.clone() }, it),
                    Denial::SignedOut(it) => (CloseCode::Policy, ToClient::SignedOut { reason: it.clone() }, it),
                    Denial::Passing(it) => (CloseCode::Again, ToClient::Interrupted { reason: it.clone() }, it),
                };
                tracing::info!(address = %visitor.address, cause, reason, "closing a connection");
                self.metrics.refuse(cause);
                self.send(vec![message.into()]).await?;
                let reason = reason[..reason.floor_char_boundary(CLOSE_REASON_BYTES)].into();
                self.send_raw(Message::Close(Some(CloseFrame { code, reason }))).await?;
            }
            // Closing with bytes unread would reset the connection, and could destroy the reason.
            while let Some(Ok(_)) = self.socket.next().await {
                tokio::task::consume_budget().await;
            }
            Ok::<(), End>(())
        };
        timeout(GOODBYE_TIME, goodbye).await.ok();
    }
}
