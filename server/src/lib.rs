//! The shell round a Courtyard world: sockets, accounts, the tick loop and the store.
//!
//! ```no_run
//! # async fn host() -> Result<(), courtyard_server::ServerError> {
//! let server = courtyard_server::Server::start(courtyard_server::Settings::new("my-world")).await?;
//! println!("{}", server.url());
//! server.run_until(async { tokio::signal::ctrl_c().await.unwrap() }).await
//! # }
//! ```

mod accounts;
mod audit;
mod check;
mod connection;
mod engine;
mod export;
mod signal;
mod store;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use courtyard_world::{Garden, World};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use accounts::Accounts;
pub use audit::{Audit, audit};
pub use check::{Checked, check};
use engine::Engine;
pub use export::{Export, Format, export, export_to};
pub use signal::stop_signal;
use store::Store;

/// How long clients get to read why the server stopped.
const GOODBYE_TIME: Duration = Duration::from_millis(500);

/// How to run a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder that holds `world.db`. It is made if need be.
    pub data: PathBuf,
    /// A host and port. Port 0 takes any free one.
    pub listen: String,
    /// The name of a shipped garden or institution, or the path of a garden file or a rule file.
    pub world: String,
    /// The accounts that may give a host's orders, besides the owner of a window's own world.
    pub hosts: Vec<String>,
    /// Replaces the world's seed, which is otherwise random when it is new.
    pub seed: Option<u64>,
    /// Time passes only while every client waits, and then as fast as it can.
    pub lockstep: bool,
}

impl Settings {
    /// The shipped garden in real time, on a free loopback port.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            listen: "127.0.0.1:0".into(),
            world: "garden".into(),
            hosts: Vec::new(),
            seed: None,
            lockstep: false,
        }
    }
}

/// Where this user's worlds and settings are kept, if the system has such a folder.
pub fn user_data_folder() -> Option<PathBuf> {
    directories::ProjectDirs::from("", "", "Courtyard").map(|folders| folders.data_dir().to_owned())
}

/// Why a server could not start, or did not stop cleanly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: String, cause: String },
    #[error("cannot use {name:?}:{}{cause}", if cause.contains('\n') { "\n" } else { " " })]
    Garden { name: String, cause: String },
    #[error("the rules have changed in a way that the world in {} cannot follow, and it is left as it was:\n{conflicts}\nTo try these rules in a new world, give it another --data folder.", folder.display())]
    Conflict { folder: PathBuf, conflicts: String },
    #[error("cannot use the world in {}: {cause}", folder.display())]
    Store { folder: PathBuf, cause: String },
    #[error("the world stopped by a fault: {0}")]
    Stopped(String),
}

/// A running world.
pub struct Server {
    address: SocketAddr,
    owner_key: String,
    stop: oneshot::Sender<()>,
    engine: JoinHandle<Result<(), ServerError>>,
    web: JoinHandle<()>,
    /// Closes when the last connection has ended.
    connections: mpsc::Receiver<()>,
}

impl Server {
    /// Opens the world, making or migrating its database, and starts to serve it.
    pub async fn start(settings: Settings) -> Result<Self, ServerError> {
        let garden = load_garden(&settings.world)?;
        for (index, rules) in garden.institutions().iter().enumerate() {
            for finding in rules.warnings().findings() {
                tracing::warn!(
                    file = garden.source_of(index),
                    line = finding.line,
                    fix = finding.fix,
                    "{}",
                    finding.text
                );
            }
        }
        let (listener, address) = listen(&settings.listen).await?;
        let (store, saved) = Store::open(&settings.data, settings.seed).await?;
        if settings.lockstep {
            store.hurry();
        }
        let world = match World::resume(garden, saved, store.load_books().await?) {
            Ok(world) => world,
            Err(conflicts) => {
                store.close().await?;
                return Err(ServerError::Conflict { folder: settings.data, conflicts: conflicts.to_string() });
            }
        };
        let owner_key = format!("{:032x}", rand::random::<u128>());

        let (requests, inbox) = mpsc::channel(engine::INBOX);
        let (stop, stopped) = oneshot::channel();
        let (alive, connections) = mpsc::channel(1);
        let accounts = Arc::new(Accounts::new(store.clone(), owner_key.clone()));
        let mut engine = Engine::new(world, store, accounts.clone(), &settings);
        engine.resume_orders().await?;
        let routes = connection::routes(Arc::new(connection::Shared { accounts, requests, _alive: alive }));
        let listener = listener.tap_io(|stream| {
            if let Err(error) = stream.set_nodelay(true) {
                tracing::warn!(%error, "cannot turn off Nagle's algorithm");
            }
        });
        Ok(Self {
            address,
            owner_key,
            stop,
            engine: tokio::spawn(engine.run(inbox, stopped)),
            web: tokio::spawn(async move {
                if let Err(error) = axum::serve(listener, routes).await {
                    tracing::error!(%error, "no longer accepting connections");
                }
            }),
            connections,
        })
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The `ws://` address by which this machine reaches the world.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        format!("ws://{address}")
    }

    /// Admits the program that started this server without a password. It is new at each start.
    pub fn owner_key(&self) -> &str {
        &self.owner_key
    }

    /// Serves until `signal` resolves, then tells the clients, saves everything and returns.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let ended = tokio::select! {
            ended = &mut self.engine => ended,
            () = signal => {
                drop(self.stop);
                self.engine.await
            }
        };
        self.web.abort();
        tokio::time::timeout(GOODBYE_TIME, self.connections.recv()).await.ok();
        ended.map_err(|fault| ServerError::Stopped(fault.to_string()))?
    }
}

/// Reads and checks what [`Settings::world`] names.
pub fn load_garden(name: &str) -> Result<Garden, ServerError> {
    let read = |path: &Path| {
        let unreadable = |error| format!("{error}; give a garden file, a rule file, or the shipped \"garden\"");
        let metadata = std::fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("it is not a file".into());
        } else if metadata.len() > Garden::FILE_BYTES {
            return Err(format!("it must be a file of at most {} bytes", Garden::FILE_BYTES));
        }
        std::fs::read(path).map_err(unreadable)
    };
    Garden::load(name, read).map_err(|error| ServerError::Garden { name: name.into(), cause: error.to_string() })
}

async fn listen(address: &str) -> Result<(TcpListener, SocketAddr), ServerError> {
    let fail = |error: std::io::Error| {
        let cause = match error.kind() {
            std::io::ErrorKind::AddrInUse => "that port is already in use; choose another with --listen".into(),
            std::io::ErrorKind::InvalidInput => format!("{error}; write it as HOST:PORT, such as 127.0.0.1:7878"),
            _ => error.to_string(),
        };
        ServerError::Listen { address: address.into(), cause }
    };
    let listener = TcpListener::bind(address).await.map_err(fail)?;
    let bound = listener.local_addr().map_err(fail)?;
    Ok((listener, bound))
}
