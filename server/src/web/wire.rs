//! One websocket: binary or JSON frames, rate limiting of what the client sends, and the heartbeat.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::ErrorKind;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use courtyard_protocol::limits::{CLIENT_FRAME_BYTES, HEARTBEAT_SECONDS, SILENCE_SECONDS};
use courtyard_protocol::{
    Envelope, ToClient, ToServer, Unpacker, decode_frame, decode_json, encode_frame, encode_json,
};
use hyper::upgrade::{OnUpgrade, Parts};
use hyper_util::rt::TokioIo;
use tokio::io::Interest;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::server::TlsStream;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use super::socket::Socket;
use super::{ClientAddress, Services};
use crate::denial::{Denial, Refusal};
use crate::metrics::{CloseCause, Metrics};
use crate::rate_limit::Rate;

/// The largest websocket message that is read, in bytes. It is above the protocol's limit, so that an oversized frame
/// is read whole and its sender is sure to get the refusal.
const READ_BYTES: usize = 8 * CLIENT_FRAME_BYTES;
/// The size of a websocket's read buffer, in bytes. It is small because tungstenite zeroes all of it before each read.
const READ_BUFFER_BYTES: usize = 512;
/// The size of the fragments in which a large frame is sent, in bytes. Fragments save memory, because tungstenite's
/// write buffer never shrinks and every client's first frame is large.
const PART_BYTES: usize = 2048;
const SILENCE: Duration = Duration::from_secs(SILENCE_SECONDS);
const HEARTBEAT: Duration = Duration::from_secs(HEARTBEAT_SECONDS);
const GOODBYE_TIME: Duration = Duration::from_secs(1);
/// The websocket standard's limit on the length of the reason in a close frame, in bytes.
const CLOSE_REASON_BYTES: usize = 123;
/// The most messages that a client may send each second, on average. A person who walks, talks and lures at once sends
/// about 100 a second. Much larger bursts are allowed, for uploads.
const MESSAGES_A_SECOND: u32 = 1000;
const MESSAGES: Rate = Rate::per_second(MESSAGES_A_SECOND, 10_000);
const KILOBYTES_A_SECOND: u32 = 500;
const KILOBYTES: Rate = Rate::per_second(KILOBYTES_A_SECOND, 32_000);

/// Why a connection has ended.
pub(super) enum End {
    /// The client closed the websocket.
    Left,
    /// The socket failed, or closed without a goodbye.
    Lost,
    /// The server is closing the connection, with a label for the metrics and the reason for the client.
    Denied(CloseCause, Denial),
}

impl End {
    pub fn malformed(refusal: Refusal) -> Self {
        Self::Denied(CloseCause::Malformed, refusal.into())
    }
}

/// A non-blocking websocket that carries the protocol's frames.
pub(super) struct Wire {
    socket: WebSocket<Socket>,
    /// Outgoing messages that the socket has had no room for.
    waiting: VecDeque<Message>,
    /// When the socket became full, or `None` if it has room.
    blocked: Option<Instant>,
    metrics: Arc<Metrics>,
    /// Whether the connection uses JSON and not binary frames. The client's first frame decides.
    is_json: Option<bool>,
    /// The decoder that expands the binary protocol's compact motion updates into plain messages, for a JSON client.
    unpacker: Unpacker,
    /// Whether the world runs in real time, and not in lockstep. A lockstep world runs as fast as it can, so the rate
    /// limits on a client's traffic are not enforced.
    is_real_time: bool,
    /// When the token bucket that limits the client's messages will be full again.
    messages_full_at: Instant,
    /// When the token bucket that limits the kilobytes which the client sends will be full again.
    kilobytes_full_at: Instant,
    /// When the client last showed that it is alive.
    heard: Instant,
    pinged: Instant,
    /// When the server last serviced this connection. A long gap means that the server itself was paused.
    attended: Instant,
}

fn would_block(error: &Error) -> bool {
    matches!(error, Error::Io(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted))
}

impl Wire {
    /// Finishes an HTTP upgrade. Returns `None` if the client went away first.
    pub async fn open(upgrading: OnUpgrade, services: &Services) -> Option<Self> {
        let (socket, read_buf) = match upgrading.await.ok()?.downcast::<TokioIo<TcpStream>>() {
            Ok(Parts { io, read_buf, .. }) => (Socket::new(io.into_inner(), None), read_buf),
            Err(encrypted) => {
                let Parts { io, read_buf, .. } = encrypted.downcast::<TokioIo<TlsStream<TcpStream>>>().ok()?;
                let (stream, tls) = io.into_inner().into_inner();
                (Socket::new(stream, Some(tls)), read_buf)
            }
        };
        let max_size = Some(READ_BYTES);
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let config = config.write_buffer_size(0).max_message_size(max_size).max_frame_size(max_size);
        let now = Instant::now();
        Some(Self {
            socket: WebSocket::from_partially_read(socket, read_buf.into(), Role::Server, Some(config)),
            waiting: VecDeque::new(),
            blocked: None,
            metrics: services.metrics.clone(),
            is_json: None,
            unpacker: Unpacker::default(),
            is_real_time: !services.settings.lockstep,
            messages_full_at: now,
            kilobytes_full_at: now,
            heard: now,
            pinged: now,
            attended: now,
        })
    }

    /// Waits for the next frame, which may be empty.
    pub async fn read(&mut self) -> Result<Vec<Envelope<ToServer>>, End> {
        loop {
            tokio::task::consume_budget().await;
            self.begin_turn();
            match self.try_read(Instant::now())? {
                Some(messages) => return Ok(messages),
                None => poll_fn(|context| self.poll_ready(context)).await,
            }
        }
    }

    /// Polls for room to write if output is waiting, and otherwise for input.
    pub fn poll_ready(&self, context: &mut Context) -> Poll<()> {
        self.socket.get_ref().poll_ready(context, if self.has_room() { Interest::READABLE } else { Interest::WRITABLE })
    }

    pub fn begin_turn(&mut self) {
        self.socket.get_mut().begin_turn();
    }

    /// Reads one frame without blocking. Returns `None` if no whole frame has arrived, or the client has used up its
    /// allowance of bytes for this round of reading.
    pub fn try_read(&mut self, now: Instant) -> Result<Option<Vec<Envelope<ToServer>>>, End> {
        let (size, messages) = match self.socket.read() {
            Ok(Message::Binary(bytes)) => (bytes.len(), self.check_encoding(false).map(|()| decode_frame(&bytes))?),
            Ok(Message::Text(text)) => (text.len(), self.check_encoding(true).map(|()| decode_json(&text))?),
            Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => (0, Ok(Vec::new())),
            Ok(Message::Close(_)) => return Err(End::Left),
            Err(error) if would_block(&error) => return self.count(0, now).map(|()| None),
            Err(Error::Io(_) | Error::ConnectionClosed | Error::AlreadyClosed) => return Err(End::Lost),
            Err(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => return Err(End::Lost),
            Err(error) => return Err(End::malformed(Refusal::BadWebSocketMessage(error.into()))),
        };
        let messages = messages.map_err(|error| End::malformed(Refusal::BadFrame(error.to_string())))?;
        self.heard = now;
        self.metrics.received_bytes.inc_by(size as u64);
        self.count(messages.len().max(1) as u32, now)?;
        Ok(Some(messages))
    }

    /// Charges messages and bytes to the rate limits. Bytes are charged as they are read, since they may never form a
    /// message.
    fn count(&mut self, messages: u32, now: Instant) -> Result<(), End> {
        let kilobytes = self.socket.get_mut().take_kilobytes();
        let has_too_many_messages = MESSAGES.spend(&mut self.messages_full_at, messages, now).is_err();
        let has_too_many_bytes = KILOBYTES.spend(&mut self.kilobytes_full_at, kilobytes, now).is_err();
        if self.is_real_time && (has_too_many_messages || has_too_many_bytes) {
            let refusal = Refusal::Flood { messages: MESSAGES_A_SECOND, kilobytes: KILOBYTES_A_SECOND };
            return Err(End::Denied(CloseCause::Flood, refusal.into()));
        }
        Ok(())
    }

    /// Checks that a frame has the same encoding, JSON or binary, as the client's first.
    fn check_encoding(&mut self, is_json: bool) -> Result<(), End> {
        if *self.is_json.get_or_insert(is_json) == is_json {
            return Ok(());
        }
        Err(End::malformed(Refusal::MixedEncodings))
    }

    /// Whether the client has chosen the JSON form, by sending text.
    pub fn is_json(&self) -> bool {
        self.is_json == Some(true)
    }

    pub fn has_room(&self) -> bool {
        self.blocked.is_none()
    }

    /// Encodes and sends a frame. What does not fit in the socket is queued for [`Wire::flush`].
    pub fn send(&mut self, frame: Vec<Envelope<ToClient>>, now: Instant) -> Result<(), End> {
        let (mut kind, mut rest) = match self.is_json {
            Some(true) => (Data::Text, Bytes::from(encode_json(&self.unpacker.unpack(frame)))),
            _ => (Data::Binary, Bytes::from(encode_frame(&frame))),
        };
        self.metrics.sent_bytes.inc_by(rest.len() as u64);
        while rest.len() > PART_BYTES {
            let part = Frame::message(rest.split_to(PART_BYTES), OpCode::Data(kind), false);
            self.send_raw(Message::Frame(part), now)?;
            kind = Data::Continue;
        }
        self.send_raw(Message::Frame(Frame::message(rest, OpCode::Data(kind), true)), now)
    }

    fn send_raw(&mut self, message: Message, now: Instant) -> Result<(), End> {
        if !self.has_room() {
            self.waiting.push_back(message);
            return Ok(());
        }
        match self.socket.send(message) {
            // The library keeps what it could not write.
            Err(error) if would_block(&error) => self.blocked = Some(now),
            sent => sent.map_err(|_| End::Lost)?,
        }
        Ok(())
    }

    /// Writes queued output. Fails if the client has read nothing for too long.
    pub fn flush(&mut self, now: Instant) -> Result<(), End> {
        // The server's own pause, as on a laptop's sleep, is not held against the client.
        if now - std::mem::replace(&mut self.attended, now) > HEARTBEAT {
            self.heard = now;
            self.blocked = self.blocked.map(|_| now);
        }
        let Some(since) = self.blocked else { return Ok(()) };
        match self.socket.flush() {
            Ok(()) => {
                self.blocked = None;
                self.heard = now;
            }
            Err(error) if !would_block(&error) => return Err(End::Lost),
            Err(_) if now - since < SILENCE => {}
            Err(_) => {
                return Err(End::Denied(CloseCause::Unread, Refusal::NotReading.into()));
            }
        }
        while self.has_room()
            && let Some(message) = self.waiting.pop_front()
        {
            self.send_raw(message, now)?;
        }
        Ok(())
    }

    /// Prepares a connection whose person has just joined. In real time, the socket leaves tokio's reactor, since the
    /// engine polls it on each tick. The timers for pings and silence restart, so that the wait to join does not count
    /// as silence.
    pub fn begin_listening(&mut self, now: Instant) {
        self.heard = now;
        self.pinged = now;
        self.socket.get_mut().set_watched(!self.is_real_time);
    }

    /// Pings the client at intervals, and fails if it has sent nothing for too long.
    pub fn check_heartbeat(&mut self, now: Instant) -> Result<(), End> {
        if now - self.pinged < HEARTBEAT {
            return Ok(());
        } else if now - self.heard >= SILENCE {
            return Err(End::Denied(CloseCause::Silent, Refusal::Silent.into()));
        }
        self.pinged = now;
        self.send_raw(Message::Ping(Default::default()), now)
    }

    /// Refuses a connection. It waits briefly for the client's first frame, to learn whether to answer in JSON or
    /// binary.
    pub async fn refuse(mut self, denial: Denial, client_address: &ClientAddress) {
        timeout(GOODBYE_TIME, self.read()).await.ok();
        self.close(End::Denied(CloseCause::TooManyConnections, denial), client_address).await;
    }

    /// Sends the reason for closing, if there is one, and waits briefly for the client to close its side.
    pub async fn close(mut self, end: End, client_address: &ClientAddress) {
        self.socket.get_mut().set_watched(true);
        let goodbye = async {
            if let End::Denied(cause, denial) = end {
                let (code, message, reason) = match denial {
                    Denial::Final(it) => (CloseCode::Policy, ToClient::Closing { reason: it.clone() }, it),
                    Denial::SignedOut(it) => (CloseCode::Policy, ToClient::SignedOut { reason: it.clone() }, it),
                    Denial::Temporary(it) => (CloseCode::Again, ToClient::Interrupted { reason: it.clone() }, it),
                };
                tracing::info!(address = %client_address.ip, cause = cause.label(), reason, "closing a connection");
                self.metrics.refuse(cause);
                self.send(vec![message.into()], Instant::now())?;
                let reason = reason[..reason.floor_char_boundary(CLOSE_REASON_BYTES)].into();
                self.send_raw(Message::Close(Some(CloseFrame { code, reason })), Instant::now())?;
            }
            // Closing with bytes unread would reset the connection, and could destroy the reason.
            loop {
                self.flush(Instant::now())?;
                self.begin_turn();
                match self.has_room().then(|| self.socket.read()) {
                    Some(Ok(_)) => tokio::task::consume_budget().await,
                    Some(Err(error)) if !would_block(&error) => return Ok::<(), End>(()),
                    _ => poll_fn(|context| self.poll_ready(context)).await,
                }
            }
        };
        timeout(GOODBYE_TIME, goodbye).await.ok();
    }
}
