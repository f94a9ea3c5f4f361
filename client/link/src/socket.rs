use std::time::Duration;

use courtyard_protocol::limits::{CLIENT_FRAME_BYTES, SERVER_FRAME_BYTES};
use courtyard_protocol::{Envelope, FrameError, ToClient, ToServer, VERSION, decode_frame, encode_frame};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error as WebSocketError, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::Frame;

const CONNECT_TIME: Duration = Duration::from_secs(10);
const SIGN_IN_TIME: Duration = Duration::from_secs(30);
const GOODBYE_TIME: Duration = Duration::from_secs(2);

/// Who is joining.
#[derive(Clone)]
#[non_exhaustive]
pub enum Credentials {
    /// An unused name becomes an account.
    Password { name: String, password: String },
    /// For the window that started the server, which told it the key.
    Owner { name: String, key: String },
}

/// Why a connection failed or ended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error("cannot reach a Courtyard server at {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("the server closed the connection: {0}")]
    Closed(String),
    #[error("the connection to the server was lost: {0}")]
    Lost(String),
    #[error("the server sent something unreadable, so it may be another version: {0}")]
    Unreadable(#[from] FrameError),
}

/// A websocket to a server.
pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// Connects and signs in. Returns the socket, and the frame to start a [`crate::Link`] from.
    /// The `ws://` may be left off the address.
    pub async fn join(url: &str, credentials: Credentials) -> Result<(Self, Frame), LinkError> {
        let url = url.trim();
        let url = if url.contains("://") { url.to_owned() } else { format!("ws://{url}") };
        let unreachable = |cause: String| LinkError::Unreachable { url: url.clone(), cause };
        if !url.starts_with("ws://") {
            return Err(unreachable("the address must begin with ws://".into()));
        }
        let config = WebSocketConfig::default()
            .read_buffer_size(16 * 1024)
            .max_message_size(Some(SERVER_FRAME_BYTES))
            .max_frame_size(Some(SERVER_FRAME_BYTES));
        let (stream, _) = timeout(CONNECT_TIME, connect_async_with_config(&url, Some(config), true))
            .await
            .map_err(|_| unreachable(format!("no answer in {} s", CONNECT_TIME.as_secs())))?
            .map_err(|error| unreachable(cause_of(error)))?;

        let mut socket = Self(stream);
        let sign_in = match credentials {
            Credentials::Password { name, password } => ToServer::SignIn { name, password },
            Credentials::Owner { name, key } => ToServer::SignInAsOwner { name, key },
        };
        socket.send(vec![ToServer::Hello { version: VERSION }.into(), sign_in.into()]).await?;
        let first_frame = timeout(SIGN_IN_TIME, socket.receive())
            .await
            .map_err(|_| unreachable(format!("no answer to the sign-in in {} s", SIGN_IN_TIME.as_secs())))??;
        if !first_frame.iter().any(|envelope| matches!(envelope.message, ToClient::Welcome { .. })) {
            return Err(unreachable("what answered there sent no welcome".into()));
        }
        Ok((socket, first_frame))
    }

    /// Sends messages, in as few frames as the server's limit allows.
    pub async fn send(&mut self, envelopes: Vec<Envelope<ToServer>>) -> Result<(), LinkError> {
        let mut frames: Vec<Vec<u8>> = Vec::new();
        for envelope in envelopes {
            let bytes = encode_frame(&[envelope]);
            match frames.last_mut() {
                Some(frame) if frame.len() + bytes.len() <= CLIENT_FRAME_BYTES => frame.extend(bytes),
                _ => frames.push(bytes),
            }
        }
        for frame in frames {
            if let Err(error) = self.0.send(Message::binary(frame)).await {
                // The server may have said why before it hung up.
                return Err(timeout(GOODBYE_TIME, self.drain()).await.unwrap_or(LinkError::Lost(cause_of(error))));
            }
        }
        Ok(())
    }

    /// The next frame. Cancelling the call loses nothing.
    pub async fn receive(&mut self) -> Result<Frame, LinkError> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Binary(bytes))) => {
                    let frame: Frame = decode_frame(&bytes)?;
                    let closing = frame.iter().find_map(|envelope| match &envelope.message {
                        ToClient::Closing { reason } => Some(LinkError::Closed(reason.clone())),
                        _ => None,
                    });
                    return closing.map_or(Ok(frame), Err);
                }
                Some(Ok(Message::Close(Some(close)))) if !close.reason.is_empty() => {
                    return Err(LinkError::Closed(close.reason.to_string()));
                }
                Some(Ok(Message::Close(_))) | None => return Err(LinkError::Lost("it hung up".into())),
                Some(Ok(_)) => {}
                Some(Err(error)) => return Err(LinkError::Lost(cause_of(error))),
            }
        }
    }

    /// Says goodbye, and gives the server a moment to read all that was sent.
    pub async fn close(mut self) {
        let goodbye = async {
            if self.0.close(None).await.is_ok() {
                self.drain().await;
            }
        };
        timeout(GOODBYE_TIME, goodbye).await.ok();
    }

    async fn drain(&mut self) -> LinkError {
        loop {
            if let Err(end) = self.receive().await {
                return end;
            }
        }
    }
}

fn cause_of(error: WebSocketError) -> String {
    match error {
        WebSocketError::Io(error) => error.to_string(),
        WebSocketError::Http(response) => format!("a web server answered with {}", response.status()),
        WebSocketError::Protocol(
            tokio_tungstenite::tungstenite::error::ProtocolError::ResetWithoutClosingHandshake,
        ) => "the server stopped without a goodbye".into(),
        other => other.to_string(),
    }
}
