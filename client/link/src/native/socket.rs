//! [`Socket`], the websocket to a server, with sign-in and reconnection.

use std::io::Read;
use std::net::SocketAddr;
use std::time::Duration;

use courtyard_protocol::limits::{CLIENT_FRAME_BYTES, SERVER_FRAME_BYTES, SILENCE_SECONDS};
use courtyard_protocol::trust::HostKey;
use courtyard_protocol::{Envelope, ToClient, ToServer, decode_frame, encode_frame};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error as WebSocketError, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use super::tls;
use crate::{Address, AddressError, Credentials, Frame, LinkError, Session};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const SIGN_IN_TIME: Duration = Duration::from_secs(60);
const GOODBYE_TIME: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(SILENCE_SECONDS);
/// The first and the longest pause between attempts to reconnect. The pause doubles each time.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
/// The most bytes that are read from the file that holds a host's key.
const HOST_KEY_BYTES: u64 = 256;

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// A websocket to a server. It needs a tokio runtime.
pub struct Socket {
    stream: Stream,
    address: Address,
    session: Session,
    last_heard: Instant,
}

impl Socket {
    /// Connects and signs in. Returns the socket, and the frame to start a [`Link`](crate::Link) from.
    ///
    /// The address begins with `ws://`, which may be left out, or `wss://`. An invitation's ends in `#` and its code.
    /// If it has a `?pin=`, only the server with that certificate is believed.
    ///
    /// # Errors
    ///
    /// [`LinkError::Unreachable`] if there is no server at the address, [`LinkError::Closed`] or
    /// [`LinkError::SignedOut`] if it refuses the credentials, and otherwise as [`Socket::receive`].
    pub async fn join(url: &str, credentials: Credentials) -> Result<(Self, Frame), LinkError> {
        let typed = url.split('#').next().unwrap_or_default().trim();
        let address = url
            .parse()
            .map_err(|error: AddressError| LinkError::Unreachable { url: typed.into(), cause: error.to_string() })?;
        let stream = connect(&address).await?;
        let is_unauthenticated =
            matches!(stream.get_ref(), MaybeTlsStream::Plain(_)) && local_server(&stream).is_none();
        if is_unauthenticated && matches!(&credentials, Credentials::Token(token) if !token.is_empty()) {
            let reason = "nothing shows that this is the world which remembers you; sign in with your password";
            return Err(LinkError::Closed(reason.into()));
        }
        let mut socket = Self { stream, address, session: Session::new(credentials), last_heard: Instant::now() };
        let first_frame = socket.sign_in().await?;
        Ok((socket, first_frame))
    }

    /// Tries to reconnect for as long as `patience`. Give the frame to [`crate::Link::resume`].
    ///
    /// # Errors
    ///
    /// The given error at once, unless it [may pass](LinkError::may_pass). Otherwise the first error that will not
    /// pass, or the reason that the connection is still down when the time is up.
    pub async fn rejoin(&mut self, mut error: LinkError, patience: Duration) -> Result<Frame, LinkError> {
        let deadline = Instant::now() + patience;
        let mut pause = RETRY_PAUSES[0];
        let first = error.clone();
        while error.may_pass() {
            let trying = async {
                // A class that lost its server together must not come back in step.
                sleep(pause.mul_f32(rand::random_range(0.5..1.0))).await;
                self.stream = connect(&self.address).await?;
                self.sign_in().await
            };
            match timeout_at(deadline, trying).await {
                Ok(Ok(frame)) => return Ok(frame),
                Ok(Err(latest)) => error = latest,
                Err(_) => return Err(if matches!(error, LinkError::Unreachable { .. }) { first } else { error }),
            }
            pause = RETRY_PAUSES[1].min(2 * pause);
        }
        Err(error)
    }

    #[doc(hidden)]
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The token for [`Credentials::Token`], once the server has sent one. It signs this person in again without their
    /// password, so keep it as safe as one.
    pub fn token(&self) -> Option<&str> {
        self.session.token()
    }

    async fn sign_in(&mut self) -> Result<Frame, LinkError> {
        self.last_heard = Instant::now() + SIGN_IN_TIME - SILENCE;

        let code = self.address.code().map(String::from).or_else(|| host_key(local_server(&self.stream)?));
        self.send(self.session.sign_in_messages(code)).await?;
        let cause = match timeout(SIGN_IN_TIME, self.receive()).await {
            Ok(Ok(frame)) if frame.iter().any(|it| matches!(it.message, ToClient::Welcome { .. })) => return Ok(frame),
            Ok(Err(error)) => return Err(error),
            Ok(Ok(_)) => "what answered there sent no welcome".into(),
            Err(_) => format!("no answer to the sign-in in {} s", SIGN_IN_TIME.as_secs()),
        };
        Err(LinkError::Unreachable { url: self.address.to_string(), cause })
    }

    /// Sends messages, in as few frames as the server's limit allows.
    ///
    /// # Errors
    ///
    /// If the connection has ended. Give the error to [`Socket::rejoin`].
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
            let sent = timeout(SILENCE, self.stream.send(Message::binary(frame))).await.map_err(|_| silence_error())?;
            if let Err(error) = sent {
                // The server may have said why before it hung up.
                return Err(timeout(GOODBYE_TIME, self.drain()).await.unwrap_or(LinkError::Lost(cause_of(error))));
            }
        }
        Ok(())
    }

    /// The next frame. Cancelling the call loses nothing.
    ///
    /// # Errors
    ///
    /// If the server has closed the connection, has fallen silent, or has sent something unreadable. Give the error to
    /// [`Socket::rejoin`].
    pub async fn receive(&mut self) -> Result<Frame, LinkError> {
        loop {
            // The server pings even while a lockstep world stands still.
            let message =
                timeout_at(self.last_heard + SILENCE, self.stream.next()).await.map_err(|_| silence_error())?;
            self.last_heard = Instant::now();
            match message {
                Some(Ok(Message::Binary(bytes))) => {
                    let frame = decode_frame(&bytes)?;
                    self.session.observe(&frame)?;
                    return Ok(frame);
                }
                // The server's own reasons come as messages, so this is a proxy's.
                Some(Ok(Message::Close(Some(close)))) if !close.reason.is_empty() => {
                    return Err(LinkError::Lost(close.reason.to_string()));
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
            if self.stream.close(None).await.is_ok() {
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

async fn connect(address: &Address) -> Result<Stream, LinkError> {
    let unreachable = |cause: String| LinkError::Unreachable { url: address.to_string(), cause };
    let is_secure = address.to_string().starts_with("wss:");
    // It replaces the system's authorities, so without it every certificate would seem to be at fault.
    if is_secure
        && address.pin().is_none()
        && let Some(file) = std::env::var_os("SSL_CERT_FILE")
        && let Err(error) = std::fs::File::open(&file)
    {
        return Err(unreachable(format!("SSL_CERT_FILE names {}, which cannot be read: {error}", file.display())));
    }
    let config = WebSocketConfig::default()
        .read_buffer_size(16 * 1024)
        .max_message_size(Some(SERVER_FRAME_BYTES))
        .max_frame_size(Some(SERVER_FRAME_BYTES));
    let connector = if is_secure {
        let config = tls::config(address.pin()).map_err(|error| unreachable(error.to_string()))?;
        Connector::Rustls(config.into())
    } else {
        Connector::Plain
    };
    let connecting = connect_async_tls_with_config(address.to_string(), Some(config), true, Some(connector));
    let connected = timeout(CONNECT_TIME, connecting).await;
    let connected = connected.map_err(|_| unreachable(format!("no answer in {} s", CONNECT_TIME.as_secs())))?;
    connected.map(|(stream, _)| stream).map_err(|error| {
        let advice = advice_on(&error, is_secure);
        unreachable(cause_of(error) + advice)
    })
}

/// The server's address, if it is on this machine.
fn local_server(stream: &Stream) -> Option<SocketAddr> {
    let tcp = stream.get_ref().get_ref();
    let own = tcp.local_addr().ok()?;
    let server = tcp.peer_addr().ok()?;
    (server.ip().is_loopback() || server.ip() == own.ip()).then_some(server)
}

/// Reads the key that lets a host make their account. It can be read only if this user runs the server.
fn host_key(server: SocketAddr) -> Option<String> {
    let HostKey { file, prefix } = HostKey::of(server);
    let mut text = String::new();
    // Anybody can put something else under that name.
    if !file.symlink_metadata().ok()?.is_file() {
        return None;
    }
    std::fs::File::open(file).ok()?.take(HOST_KEY_BYTES).read_to_string(&mut text).ok()?;
    text.strip_prefix(&prefix).map(String::from)
}

/// Returns advice to append to a connection error whose own text suggests no remedy.
fn advice_on(error: &WebSocketError, is_secure: bool) -> &'static str {
    match (error, tls_error(error)) {
        (_, Some(rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer))) => {
            "; use the whole address of an invitation. If its host has an authority of their own, ask for their root.crt, \
             and name that file in SSL_CERT_FILE"
        }
        (WebSocketError::Http(response), _) if response.status() == StatusCode::UPGRADE_REQUIRED => {
            "; from another machine, use the whole wss:// address of an invitation"
        }
        (_, Some(rustls::Error::InvalidMessage(_))) => "; if it has no TLS, begin the address with ws://",
        (WebSocketError::Protocol(_) | WebSocketError::Http(_), _) if !is_secure && !is_full(error) => {
            "; if it is behind TLS, begin the address with wss://"
        }
        _ => "",
    }
}

fn is_full(error: &WebSocketError) -> bool {
    matches!(error, WebSocketError::Http(response) if response.body().as_deref() == Some(b"too many connections\n"))
}

fn silence_error() -> LinkError {
    LinkError::Lost(format!("it has not answered for {SILENCE_SECONDS} s"))
}

fn tls_error(error: &WebSocketError) -> Option<&rustls::Error> {
    match error {
        WebSocketError::Io(error) => error.get_ref()?.downcast_ref(),
        _ => None,
    }
}

fn cause_of(error: WebSocketError) -> String {
    match error {
        _ if tls_error(&error) == Some(&tls::NOT_PINNED.into()) => {
            "it is not the world that the address is for, so it was told nothing. Ask the host for a new address".into()
        }
        WebSocketError::Io(error) => error.to_string(),
        _ if is_full(&error) => "it has too many connections".into(),
        WebSocketError::Http(response) => format!("a web server answered with {}", response.status()),
        WebSocketError::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            "the server stopped without a goodbye".into()
        }
        other => other.to_string(),
    }
}
