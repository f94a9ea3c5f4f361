//! A websocket to a server, and getting it back when it is lost.

use std::io::Read;
use std::net::SocketAddr;
use std::time::Duration;

use courtyard_protocol::limits::{CLIENT_FRAME_BYTES, SERVER_FRAME_BYTES, SILENCE_SECONDS};
use courtyard_protocol::trust::HostKey;
use courtyard_protocol::{Envelope, FrameError, ToClient, ToServer, VERSION, decode_frame, encode_frame};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error as WebSocketError, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use crate::{Address, Frame, tls};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const SIGN_IN_TIME: Duration = Duration::from_secs(60);
const GOODBYE_TIME: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(SILENCE_SECONDS);
/// The pause between tries doubles from the first to the last.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(3)];
/// More than a file with a host's key has.
const HOST_KEY_BYTES: u64 = 256;

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Who is joining.
#[derive(Clone)]
#[non_exhaustive]
pub enum Credentials {
    /// An unused name becomes an account, if registration is open or the address holds an invitation.
    Password {
        /// The account's.
        name: String,
        /// It travels in the clear unless the address is `wss://`.
        password: String,
    },
    /// For the window that started the server, which told it the key.
    #[doc(hidden)]
    Owner { name: String, key: String },
    /// What [`Socket::token`] gave on an earlier visit. It is sent to another machine only over `wss://`.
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
    /// Like `Closed`, for a reason that should pass.
    #[error("the server closed the connection: {0}")]
    Interrupted(String),
    /// Like `Closed`, and the token will never serve again.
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
    /// Whether it is worth trying [`Socket::rejoin`].
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Interrupted(_) | Self::Lost(_))
    }
}

/// A websocket to a server. It needs a tokio runtime.
pub struct Socket {
    stream: Stream,
    address: Address,
    /// A token takes the place of a password as soon as one comes.
    credentials: Credentials,
    session: Option<String>,
    last_event: u64,
    heard: Instant,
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
        let address = url.parse().map_err(|cause| LinkError::Unreachable { url: typed.into(), cause })?;
        let stream = connect(&address).await?;
        let is_exposed = matches!(stream.get_ref(), MaybeTlsStream::Plain(_)) && on_this_machine(&stream).is_none();
        if is_exposed && matches!(&credentials, Credentials::Token(token) if !token.is_empty()) {
            let reason = "nothing shows that this is the world which remembers you; sign in with your password";
            return Err(LinkError::Closed(reason.into()));
        }
        let mut socket = Self { stream, address, credentials, session: None, last_event: 0, heard: Instant::now() };
        let first_frame = socket.sign_in().await?;
        Ok((socket, first_frame))
    }

    /// Tries for so long to get back in, after an error that may pass. Give the frame to [`crate::Link::resume`].
    ///
    /// # Errors
    ///
    /// The given error at once, unless it [may pass](LinkError::may_pass). Otherwise any that will not pass, or once
    /// patience has run out, why the connection is still down.
    pub async fn rejoin(&mut self, mut error: LinkError, patience: Duration) -> Result<Frame, LinkError> {
        let deadline = Instant::now() + patience;
        let mut pause = PAUSES[0];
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
            pause = PAUSES[1].min(2 * pause);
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
        if let Credentials::Token(token) = &self.credentials { Some(token) } else { None }
    }

    async fn sign_in(&mut self) -> Result<Frame, LinkError> {
        self.heard = Instant::now() + SIGN_IN_TIME - SILENCE;
        let mut messages = vec![ToServer::Hello { version: VERSION }];
        messages.extend(self.session.clone().map(|session| ToServer::Resume { session, last_event: self.last_event }));
        let code = self.address.code().map(String::from).or_else(|| host_key(on_this_machine(&self.stream)?));
        messages.extend(code.map(|code| ToServer::Invited { code }));
        messages.push(match self.credentials.clone() {
            Credentials::Password { name, password } => ToServer::SignIn { name, password },
            Credentials::Owner { name, key } => ToServer::SignInAsOwner { name, key },
            Credentials::Token(token) => ToServer::SignInWithToken { token },
        });
        self.send(messages.into_iter().map(Envelope::from).collect()).await?;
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
            let sent = timeout(SILENCE, self.stream.send(Message::binary(frame))).await.map_err(|_| silent())?;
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
            let message = timeout_at(self.heard + SILENCE, self.stream.next()).await.map_err(|_| silent())?;
            self.heard = Instant::now();
            match message {
                Some(Ok(Message::Binary(bytes))) => return self.note(decode_frame(&bytes)?),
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

    fn note(&mut self, frame: Frame) -> Result<Frame, LinkError> {
        for Envelope { number, message } in &frame {
            match message {
                ToClient::Closing { reason } => return Err(LinkError::Closed(reason.clone())),
                ToClient::Interrupted { reason } => return Err(LinkError::Interrupted(reason.clone())),
                ToClient::SignedOut { reason } => return Err(LinkError::SignedOut(reason.clone())),
                ToClient::Token { token } => self.credentials = Credentials::Token(token.clone()),
                ToClient::Session { id, .. } => self.session = Some(id.clone()),
                ToClient::Event(_) => self.last_event = *number,
                _ => {}
            }
        }
        Ok(frame)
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
    let authorities = std::env::var_os("SSL_CERT_FILE").filter(|_| is_secure && address.pin().is_none());
    if let Some(file) = authorities
        && let Err(error) = std::fs::File::open(&file)
    {
        return Err(unreachable(format!("SSL_CERT_FILE names {}, which cannot be read: {error}", file.display())));
    }
    let config = WebSocketConfig::default()
        .read_buffer_size(16 * 1024)
        .max_message_size(Some(SERVER_FRAME_BYTES))
        .max_frame_size(Some(SERVER_FRAME_BYTES));
    let tls = is_secure.then(|| tls::config(address.pin())).transpose().map_err(|it| unreachable(it.to_string()))?;
    let connector = tls.map_or(Connector::Plain, |tls| Connector::Rustls(tls.into()));
    let connecting = connect_async_tls_with_config(address.to_string(), Some(config), true, Some(connector));
    let connected = timeout(CONNECT_TIME, connecting).await;
    let connected = connected.map_err(|_| unreachable(format!("no answer in {} s", CONNECT_TIME.as_secs())))?;
    connected.map(|(stream, _)| stream).map_err(|error| {
        let advice = advice_on(&error, is_secure);
        unreachable(cause_of(error) + advice)
    })
}

/// The server's address, if it is on this machine.
fn on_this_machine(stream: &Stream) -> Option<SocketAddr> {
    let tcp = stream.get_ref().get_ref();
    let own = tcp.local_addr().ok()?;
    let server = tcp.peer_addr().ok()?;
    (server.ip().is_loopback() || server.ip() == own.ip()).then_some(server)
}

/// What lets a host make their account, if this user runs the server.
fn host_key(server: SocketAddr) -> Option<String> {
    let HostKey { file, prefix } = HostKey::of(server);
    let mut text = String::new();
    // Anybody can put something else under that name.
    file.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    std::fs::File::open(file).ok()?.take(HOST_KEY_BYTES).read_to_string(&mut text).ok()?;
    text.strip_prefix(&prefix).map(String::from)
}

/// The next step, for the failures to connect whose own words give none.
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

fn silent() -> LinkError {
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
