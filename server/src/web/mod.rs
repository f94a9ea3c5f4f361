//! The public port. It accepts sockets, with or without TLS, and serves `/healthz`, `/metrics` and websockets.

mod client_address;
mod connection;
mod handshake;
mod limits;
mod socket;
mod wire;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Extension, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tungstenite::handshake::server::create_response_with_body;

use crate::Settings;
use crate::accounts::Accounts;
use crate::metrics::{CloseCause, Metrics};
use crate::moderation::Moderator;
use crate::store::Store;
pub(crate) use client_address::ClientAddress;
pub(crate) use connection::Replies;
use limits::{ConnectionCounter, Slot};

/// How long a socket has from connecting until its HTTP request is answered.
const REQUEST_TIME: Duration = Duration::from_secs(10);
const REQUEST_BYTES: usize = 16 * 1024;
/// How many sockets are accepted beyond the limits on connections, in all and from one address, so that a client can be
/// told why it is refused, and a health check gets through.
pub(crate) const SPARE_SOCKETS: usize = 64;
/// The most websockets from one address that may be open only to be told that they are refused.
const REFUSED_PER_ADDRESS: usize = 4;
/// How long the engine's loop may go without its timer firing before `/healthz` reports a failure.
const STALL_TIME: Duration = Duration::from_secs(3);
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// The first byte of a TLS connection: the type of a handshake record.
const TLS_HANDSHAKE: u8 = 22;
const NEEDS_TLS: &str = "from another machine, this world takes only the wss:// address of an invitation; \
    a proxy must be in trust_proxies";
const TOO_MANY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\ncontent-length: 21\r\nconnection: close\r\n\r\ntoo many connections\n";

/// The parts of the server that every connection uses.
pub(crate) struct Services {
    pub settings: Arc<Settings>,
    pub accounts: Arc<Accounts>,
    pub moderator: Arc<Moderator>,
    pub engine: crate::engine::Handle,
    pub store: Store,
    pub metrics: Arc<Metrics>,
    pub tls: TlsAcceptor,
    /// A channel's sender on which nothing is sent. It is dropped when the last connection ends, which tells a stopping
    /// server that it need wait no longer.
    pub _alive: mpsc::Sender<()>,
}

/// The state of the HTTP handlers.
#[derive(Clone)]
struct Web {
    services: Arc<Services>,
    /// The count of admitted websockets, by the client's own address behind any proxy.
    websockets: ConnectionCounter,
    /// The count of websockets that are open only to be told that the server is full.
    refused: ConnectionCounter,
}

/// The remote end of one TCP socket, which may be a client or a proxy.
struct Peer {
    address: SocketAddr,
    /// Whether the socket came in by a port that only this machine can reach.
    is_by_loopback: bool,
    /// Whether a password is safe on the socket: it has TLS, or comes from this machine or from a trusted proxy.
    is_private: bool,
    _slot: Slot,
}

/// A connection's slots in the count of sockets and in the count of websockets. Dropping them frees both.
type Slots = (Arc<Peer>, Slot);

/// Accepts connections on every listener that arrives through the channel.
pub(crate) async fn serve(services: Services, mut listeners: mpsc::Receiver<TcpListener>) {
    let sockets = ConnectionCounter::new(services.metrics.sockets.clone());
    let websockets = ConnectionCounter::new(Default::default());
    let web = Web { services: Arc::new(services), websockets, refused: ConnectionCounter::new(Default::default()) };
    let routes = Router::new().route("/healthz", get(health)).route("/metrics", get(metrics));
    let routes = routes.fallback(upgrade).with_state(web.clone());
    let mut accepting = JoinSet::new();
    while let Some(listener) = listeners.recv().await {
        accepting.spawn(accept(listener, web.services.clone(), sockets.clone(), routes.clone()));
    }
    accepting.join_all().await;
}

async fn accept(listener: TcpListener, services: Arc<Services>, sockets: ConnectionCounter, routes: Router) {
    let is_by_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
    let settings = &services.settings;
    let mut requests = JoinSet::new();
    loop {
        let (mut stream, address) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        while requests.try_join_next().is_some() {}
        let direct = ClientAddress::direct(address.ip(), is_by_loopback);
        // A proxy carries many clients, so the limit for one address does not apply to its sockets.
        let own =
            if client_address::is_proxy(address.ip(), settings) { None } else { direct.max_connections(settings) };
        let spare = |limit: usize| limit.saturating_add(SPARE_SOCKETS);
        match sockets.acquire(direct.ip, spare(settings.connections), own.map(spare)) {
            Ok(_slot) => {
                let is_own = stream.local_addr().is_ok_and(|own| own.ip() == address.ip());
                let is_private = is_own || client_address::is_proxy(address.ip(), settings);
                let peer = Peer { address, is_by_loopback, is_private, _slot };
                requests.spawn(timeout(REQUEST_TIME, serve_socket(stream, peer, services.tls.clone(), routes.clone())));
            }
            Err(_) => {
                services.metrics.refuse(CloseCause::TooManyConnections);
                timeout(ACCEPT_PAUSE, stream.write_all(TOO_MANY)).await.ok();
            }
        }
    }
}

/// Serves a new socket as TLS or as plain HTTP, which its first byte tells apart.
async fn serve_socket(stream: TcpStream, peer: Peer, tls: TlsAcceptor, routes: Router) -> std::io::Result<()> {
    stream.set_nodelay(true).ok();
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [TLS_HANDSHAKE] {
        answer(tls.accept(stream).await?, Peer { is_private: true, ..peer }, routes).await;
    } else {
        answer(stream, peer, routes).await;
    }
    Ok(())
}

/// Serves HTTP on a stream, until one request has been answered or upgraded to a websocket.
async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, peer: Peer, routes: Router) {
    let peer = Arc::new(peer);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(peer.clone());
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).max_buf_size(REQUEST_BYTES);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok();
}

/// Builds a response that closes the connection. The socket has a deadline, so a client must not reuse it.
fn plain(status: StatusCode, kind: &'static str, text: String) -> Response {
    (status, [(header::CONNECTION, "close"), (header::CONTENT_TYPE, kind)], text).into_response()
}

/// Builds a response that holds one line of plain text.
fn line(status: StatusCode, text: &str) -> Response {
    plain(status, "text/plain; charset=utf-8", format!("{text}\n"))
}

async fn health(State(Web { services, .. }): State<Web>) -> Response {
    let stalled = services.metrics.since_beat();
    match services.store.save_error() {
        _ if stalled > STALL_TIME => {
            line(StatusCode::SERVICE_UNAVAILABLE, &format!("the world has not ticked for {} s", stalled.as_secs()))
        }
        Some(save_error) => line(StatusCode::SERVICE_UNAVAILABLE, &format!("the world cannot be saved: {save_error}")),
        None => line(StatusCode::OK, "ok"),
    }
}

async fn metrics(State(Web { services, .. }): State<Web>) -> Response {
    plain(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", services.metrics.text())
}

/// Upgrades a request to a websocket, if its encryption, its origin and the limits allow. Any path is accepted, so that
/// a proxy need not strip its prefix.
async fn upgrade(
    State(Web { services, websockets, refused }): State<Web>,
    Extension(peer): Extension<Arc<Peer>>,
    request: Request,
) -> Response {
    let Ok(response) = create_response_with_body(&request, Body::empty) else {
        // A load balancer asks for `/` to see whether a server is there.
        let is_plain_visit = request.uri().path() == "/" && !request.headers().contains_key(header::UPGRADE);
        let status = if is_plain_visit { StatusCode::OK } else { StatusCode::BAD_REQUEST };
        return line(status, "This is a Courtyard world. Join it with: courtyard --connect ADDRESS");
    };
    if !peer.is_private {
        services.metrics.refuse(CloseCause::Unencrypted);
        return line(StatusCode::UPGRADE_REQUIRED, NEEDS_TLS);
    }
    let client_address =
        ClientAddress::of(peer.address.ip(), peer.is_by_loopback, request.headers(), &services.settings);
    if !client_address.is_origin_allowed(request.headers(), &services.settings) {
        services.metrics.refuse(CloseCause::Origin);
        return line(
            StatusCode::FORBIDDEN,
            "pages from that origin may not connect; the host can add it to allow_origins",
        );
    }
    let slot = websockets.acquire(
        client_address.ip,
        services.settings.connections,
        client_address.max_connections(&services.settings),
    );
    // Limit the refused websockets too. Behind a proxy, nothing else keeps one address from using every spare socket.
    let spare = match slot {
        Ok(_) => Ok(None),
        Err(_) => refused.acquire(client_address.ip, SPARE_SOCKETS / 2, Some(REFUSED_PER_ADDRESS)).map(Some),
    };
    let Ok(spare) = spare else {
        services.metrics.refuse(CloseCause::TooManyConnections);
        return line(StatusCode::SERVICE_UNAVAILABLE, "too many connections");
    };
    let upgrading = hyper::upgrade::on(request);
    tokio::spawn(async move {
        let Some(wire) = wire::Wire::open(upgrading, &services).await else { return };
        let _spare = spare;
        match slot {
            Ok(slot) => connection::serve(wire, client_address, services, (peer, slot)).await,
            Err(refusal) => wire.refuse(refusal.into(), &client_address).await,
        }
    });
    response
}
