//! The port: accepting sockets, and the three things that can be asked for on one.

mod census;
mod connection;
mod handshake;
mod socket;
mod visitor;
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
use crate::denial::Denial;
use crate::metrics::Metrics;
use crate::moderation::Moderator;
use crate::store::Store;
use census::{Census, Counted};
pub(crate) use connection::Replies;
pub(crate) use visitor::Visitor;

/// From connecting to the end of a request and its answer.
const REQUEST_TIME: Duration = Duration::from_secs(10);
const REQUEST_BYTES: usize = 16 * 1024;
/// Sockets beyond each limit, so that a client can be told why it is refused, and a health check gets through.
pub(crate) const SPARE_SOCKETS: usize = 64;
const TURNED_AWAY_FROM_EACH: usize = 4;
const STALL_TIME: Duration = Duration::from_secs(3);
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// The type of the record with which TLS begins.
const TLS_HANDSHAKE: u8 = 22;
const NEEDS_TLS: &str = "from another machine, this world takes only the wss:// address of an invitation; \
    a proxy must be in trust_proxies";
const TOO_MANY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\ncontent-length: 21\r\nconnection: close\r\n\r\ntoo many connections\n";

/// What every connection can reach.
pub(crate) struct Lobby {
    pub settings: Arc<Settings>,
    pub accounts: Arc<Accounts>,
    pub moderator: Arc<Moderator>,
    pub engine: crate::engine::Handle,
    pub store: Store,
    pub metrics: Arc<Metrics>,
    pub tls: TlsAcceptor,
    pub _alive: mpsc::Sender<()>,
}

#[derive(Clone)]
struct Web {
    lobby: Arc<Lobby>,
    /// Websockets, by the address of whoever is behind any proxy.
    seats: Census,
    /// Those that are only being told why they have no seat.
    turned_away: Census,
}

/// The other end of one socket.
struct Peer {
    address: SocketAddr,
    /// Whether it came in by a port that only this machine can reach.
    is_by_loopback: bool,
    /// Whether a password is safe on it: it has TLS, or comes from this machine or from a trusted proxy.
    is_private: bool,
    _counted: Counted,
}

/// A connection counts against both limits for as long as it holds these.
type Places = (Arc<Peer>, Counted);

/// Serves each listener that it is sent.
pub(crate) async fn serve(lobby: Lobby, mut listeners: mpsc::Receiver<TcpListener>) {
    let sockets = Census::new(lobby.metrics.sockets.clone());
    let seats = Census::new(Default::default());
    let web = Web { lobby: Arc::new(lobby), seats, turned_away: Census::new(Default::default()) };
    let routes = Router::new().route("/healthz", get(health)).route("/metrics", get(metrics));
    let routes = routes.fallback(upgrade).with_state(web.clone());
    let mut accepting = JoinSet::new();
    while let Some(listener) = listeners.recv().await {
        accepting.spawn(accept(listener, web.lobby.clone(), sockets.clone(), routes.clone()));
    }
    accepting.join_all().await;
}

async fn accept(listener: TcpListener, lobby: Arc<Lobby>, sockets: Census, routes: Router) {
    let is_by_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
    let settings = &lobby.settings;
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
        let direct = Visitor::direct(address.ip(), is_by_loopback);
        // A proxy speaks for many.
        let own = direct.most_connections(settings).filter(|_| !visitor::is_proxy(address.ip(), settings));
        let spare = |most: usize| most.saturating_add(SPARE_SOCKETS);
        match sockets.count(direct.address, spare(settings.connections), own.map(spare)) {
            Ok(_counted) => {
                let is_own = stream.local_addr().is_ok_and(|own| own.ip() == address.ip());
                let is_private = is_own || visitor::is_proxy(address.ip(), settings);
                let peer = Peer { address, is_by_loopback, is_private, _counted };
                requests.spawn(timeout(REQUEST_TIME, greet(stream, peer, lobby.tls.clone(), routes.clone())));
            }
            Err(_) => {
                lobby.metrics.refuse("connections");
                timeout(ACCEPT_PAUSE, stream.write_all(TOO_MANY)).await.ok();
            }
        }
    }
}

/// One port takes both TLS and plain HTTP, which the first byte tells apart.
async fn greet(stream: TcpStream, peer: Peer, tls: TlsAcceptor, routes: Router) -> std::io::Result<()> {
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

/// Ends when one request has been answered, or has become a websocket.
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

/// The socket has a deadline, so a client must not keep it for another request.
fn plain(status: StatusCode, kind: &'static str, text: String) -> Response {
    (status, [(header::CONNECTION, "close"), (header::CONTENT_TYPE, kind)], text).into_response()
}

fn line(status: StatusCode, text: &str) -> Response {
    plain(status, "text/plain; charset=utf-8", format!("{text}\n"))
}

async fn health(State(Web { lobby, .. }): State<Web>) -> Response {
    let stalled = lobby.metrics.since_beat();
    match lobby.store.trouble() {
        _ if stalled > STALL_TIME => {
            line(StatusCode::SERVICE_UNAVAILABLE, &format!("the world has not ticked for {} s", stalled.as_secs()))
        }
        Some(trouble) => line(StatusCode::SERVICE_UNAVAILABLE, &format!("the world cannot be saved: {trouble}")),
        None => line(StatusCode::OK, "ok"),
    }
}

async fn metrics(State(Web { lobby, .. }): State<Web>) -> Response {
    plain(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", lobby.metrics.text())
}

/// Any path will do, so that a proxy need not take its prefix off.
async fn upgrade(
    State(Web { lobby, seats, turned_away }): State<Web>,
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
        lobby.metrics.refuse("unencrypted");
        return line(StatusCode::UPGRADE_REQUIRED, NEEDS_TLS);
    }
    let visitor = Visitor::of(peer.address.ip(), peer.is_by_loopback, request.headers(), &lobby.settings);
    if !visitor.may_come_from(request.headers(), &lobby.settings) {
        lobby.metrics.refuse("origin");
        return line(
            StatusCode::FORBIDDEN,
            "pages from that origin may not connect; the host can add it to allow_origins",
        );
    }
    let seat = seats.count(visitor.address, lobby.settings.connections, visitor.most_connections(&lobby.settings));
    // Behind a proxy, only this keeps one address from filling every spare socket.
    let spare =
        seat.is_err().then(|| turned_away.count(visitor.address, SPARE_SOCKETS / 2, Some(TURNED_AWAY_FROM_EACH)));
    let Ok(spare) = spare.transpose() else {
        lobby.metrics.refuse("connections");
        return line(StatusCode::SERVICE_UNAVAILABLE, "too many connections");
    };
    let upgrading = hyper::upgrade::on(request);
    tokio::spawn(async move {
        let Some(wire) = wire::Wire::open(upgrading, &lobby).await else { return };
        let _spare = spare;
        match seat {
            Ok(seat) => connection::serve(wire, visitor, lobby, (peer, seat)).await,
            Err(reason) => wire.turn_away(Denial::Passing(reason), &visitor).await,
        }
    });
    response
}
