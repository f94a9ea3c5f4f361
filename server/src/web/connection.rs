//! One client's websocket, from the handshake to the reason for closing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use courtyard_protocol::limits::CLIENT_FRAME_BYTES;
use courtyard_protocol::{Envelope, ToClient, ToServer, VERSION, decode_frame, encode_frame};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::accounts::{Account, Accounts};
use crate::engine::{Request, Seat};

const SIGN_IN_TIME: Duration = Duration::from_secs(20);
const SEND_TIME: Duration = Duration::from_secs(30);
const GOODBYE_TIME: Duration = Duration::from_secs(1);
/// Frames that may wait for a slow socket. Later ticks fold into the next frame that fits.
const FRAMES_WAITING: usize = 2;
/// A frame up to this size is read whole, so that its refusal is sure to reach the sender.
const READ_BYTES: usize = 8 * CLIENT_FRAME_BYTES;
/// The websocket standard's limit on a closing reason.
const CLOSE_REASON_BYTES: usize = 123;

pub(crate) struct Shared {
    pub accounts: Arc<Accounts>,
    pub requests: mpsc::Sender<Request>,
    pub _alive: mpsc::Sender<()>,
}

pub(crate) fn routes(shared: Arc<Shared>) -> Router {
    Router::new().route("/", get(upgrade)).route("/healthz", get(health)).with_state(shared)
}

async fn health(State(shared): State<Arc<Shared>>) -> (StatusCode, &'static str) {
    if shared.requests.is_closed() { (StatusCode::SERVICE_UNAVAILABLE, "stopping\n") } else { (StatusCode::OK, "ok\n") }
}

async fn upgrade(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let limited = upgrade.read_buffer_size(4096).max_message_size(READ_BYTES).max_frame_size(READ_BYTES);
    limited.on_upgrade(move |socket| Connection { socket, shared, unread: Vec::new() }.serve())
}

enum End {
    /// The client went away.
    Gone,
    /// We are closing, for this reason.
    Closing(String),
}

impl From<String> for End {
    fn from(reason: String) -> Self {
        Self::Closing(reason)
    }
}

impl From<&str> for End {
    fn from(reason: &str) -> Self {
        Self::Closing(reason.into())
    }
}

struct Connection {
    socket: WebSocket,
    shared: Arc<Shared>,
    unread: Vec<Envelope<ToServer>>,
}

impl Connection {
    async fn serve(mut self) {
        let end = match timeout(SIGN_IN_TIME, self.sign_in()).await {
            Ok(Ok(account)) => self.play(account).await,
            Ok(Err(end)) => end,
            Err(_) => format!("no sign-in within {} s", SIGN_IN_TIME.as_secs()).into(),
        };
        timeout(GOODBYE_TIME, self.close(end)).await.ok();
    }

    async fn sign_in(&mut self) -> Result<Account, End> {
        match self.next_message().await? {
            ToServer::Hello { version: VERSION } => {}
            ToServer::Hello { version } => {
                let older = if version < VERSION { "client" } else { "server" };
                let versions = format!("the server speaks protocol {VERSION} and the client {version}");
                return Err(format!("version mismatch: {versions}; update the {older}").into());
            }
            _ => return Err("the first message must be Hello".into()),
        }
        Ok(match self.next_message().await? {
            ToServer::SignIn { name, password } => self.shared.accounts.sign_in(&name, password).await?,
            ToServer::SignInAsOwner { name, key } => self.shared.accounts.sign_in_as_owner(&name, &key).await?,
            _ => return Err("the second message must sign in".into()),
        })
    }

    async fn play(&mut self, account: Account) -> End {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let (person, serial) = (account.id, SERIALS.fetch_add(1, Ordering::Relaxed));
        let (frames, mut outgoing) = mpsc::channel(FRAMES_WAITING);
        let (dismiss, mut dismissed) = oneshot::channel();
        let requests = self.shared.requests.clone();
        // If the engine has stopped, it drops the seat, which ends the loop below.
        requests.send(Request::Arrive(Seat { account, serial, frames, dismiss })).await.ok();

        let mut welcomed = false;
        let end = loop {
            if welcomed && !self.unread.is_empty() {
                let messages = std::mem::take(&mut self.unread);
                requests.send(Request::Messages { person, serial, messages }).await.ok();
            }
            let step = tokio::select! {
                biased;
                reason = &mut dismissed => Err(reason.unwrap_or_else(|_| "the server is stopping".into()).into()),
                Some(frame) = outgoing.recv() => {
                    welcomed = true;
                    self.send(frame).await
                }
                read = self.read(), if welcomed => read,
            };
            if let Err(end) = step {
                break end;
            }
        };
        requests.send(Request::Depart { person, serial }).await.ok();
        end
    }

    async fn next_message(&mut self) -> Result<ToServer, End> {
        while self.unread.is_empty() {
            self.read().await?;
        }
        Ok(self.unread.remove(0).message)
    }

    async fn read(&mut self) -> Result<(), End> {
        match self.socket.recv().await {
            Some(Ok(Message::Binary(bytes))) => {
                self.unread = decode_frame(&bytes).map_err(|error| error.to_string())?
            }
            Some(Ok(Message::Text(_))) => return Err("malformed message: frames must be binary, not text".into()),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Close(_))) | None => return Err(End::Gone),
            Some(Err(error)) => return Err(format!("malformed or oversized message: {error}").into()),
        }
        Ok(())
    }

    async fn send(&mut self, frame: Vec<u8>) -> Result<(), End> {
        match timeout(SEND_TIME, self.socket.send(Message::binary(frame))).await {
            Ok(sent) => sent.map_err(|_| End::Gone),
            Err(_) => Err(format!("the client read nothing for {} s", SEND_TIME.as_secs()).into()),
        }
    }

    async fn close(&mut self, end: End) -> Result<(), axum::Error> {
        if let End::Closing(reason) = end {
            tracing::info!(reason, "closing a connection");
            let brief = reason[..reason.floor_char_boundary(CLOSE_REASON_BYTES)].into();
            self.socket.send(Message::binary(encode_frame(&[ToClient::Closing { reason }.into()]))).await?;
            self.socket.send(Message::Close(Some(CloseFrame { code: close_code::POLICY, reason: brief }))).await?;
        }
        // Closing with bytes unread would reset the connection, and could destroy the reason.
        while self.socket.recv().await.transpose()?.is_some() {}
        Ok(())
    }
}
