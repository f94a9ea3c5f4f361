//! The Courtyard server, which runs a world: sockets, accounts, the tick loop and the database.
//!
//! ```no_run
//! # async fn host() -> Result<(), courtyard_server::ServerError> {
//! let server = courtyard_server::Server::start(courtyard_server::Settings::new("my-world")).await?;
//! println!("{}", server.url());
//! server.run_until(async { tokio::signal::ctrl_c().await.unwrap() }).await
//! # }
//! ```
//!
//! For backups, exports and a host's commands, run `courtyard-server` on the same folder.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

mod accounts;
mod audit;
mod backup;
mod certificate;
mod check;
mod control;
mod denial;
mod endpoints;
mod engine;
mod export;
mod log;
mod metrics;
mod moderation;
mod rate_limit;
mod settings;
mod signal;
mod store;
mod web;
mod workers;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use courtyard_world::Garden;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, JoinSet};

use accounts::Accounts;
use certificate::Certificate;
use endpoints::Endpoints;
use engine::Engine;
use metrics::Metrics;
use moderation::Moderator;
pub use settings::{Registration, Settings};
use store::Store;

// For the command line and the window.
#[doc(hidden)]
pub use {
    audit::{Audit, audit},
    backup::{Restored, backup, backup_to, restore},
    check::{Checked, check},
    control::moderate,
    export::{Export, Format, archive, export, export_to},
    log::Log,
    settings::user_data_folder,
    signal::stop_signal,
    store::files::hand_back,
};

/// How long a stopping server waits for its clients to be told why their connections are closing.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);

/// Why a server could not start, or did not stop cleanly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The address could not be bound.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address that the server was asked to listen on, as it was given.
        address: String,
        /// Why the server could not listen on the address.
        cause: String,
    },
    /// What [`Settings::world`] names could not be read, or did not pass the checker.
    #[error("cannot use {name:?}:{}{cause}", if cause.contains('\n') { "\n" } else { " " })]
    Garden {
        /// The name or the path of the garden or rule file, as it was given in the settings.
        name: String,
        /// The failure to read the file, or the checker's findings.
        cause: String,
    },
    /// The rule files have been edited in a way that the stored world cannot follow.
    #[error("the rules have changed in a way that the world in {} cannot follow, and it is left as it was:\n{conflicts}\nTo try these rules in a new world, give it another --data folder.", folder.display())]
    Conflict {
        /// The world's folder.
        folder: PathBuf,
        /// A line for each conflict between the new rules and the stored world.
        conflicts: String,
    },
    /// The database could not be opened or written, or another server has it.
    #[error("cannot use the world in {}: {cause}", folder.display())]
    Store {
        /// The world's folder.
        folder: PathBuf,
        /// Why the database could not be used.
        cause: String,
    },
    /// The world's task panicked or was cancelled, for the given cause.
    #[error("the world stopped by a fault: {0}")]
    Stopped(String),
    /// A host's command was not carried out, for the given reason.
    #[error("{0}")]
    Refused(String),
}

/// A running world.
pub struct Server {
    address: SocketAddr,
    owner_key: String,
    /// The sender of the stop signal. Dropping it tells the engine to stop.
    stop: oneshot::Sender<()>,
    engine: JoinHandle<Result<(), ServerError>>,
    listeners: JoinSet<()>,
    /// A channel that closes when the last connection has ended. Nothing is ever sent on it.
    connections: mpsc::Receiver<()>,
    /// The file with the secret that lets this user's own clients register a host's name without an invitation. It is
    /// deleted on drop.
    _host_key: Option<tempfile::TempPath>,
}

impl Server {
    /// Opens the world, making or migrating its database, and starts to serve it.
    ///
    /// # Errors
    ///
    /// If the garden cannot be used, the address cannot be bound, or the database cannot be opened under these rules.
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
        // If this very world's server holds the port, say that, since choosing another port would not help.
        let in_use = || {
            store::files::check_holds_world(&settings.data).ok().and_then(|()| store::lock_folder(&settings.data).err())
        };
        let (listener, address) =
            endpoints::listen(&settings.listen).await.map_err(|error| in_use().unwrap_or(error))?;
        let settings = Arc::new(settings);
        let metrics = Arc::new(Metrics::new());
        let folder_lock = store::lock_folder(&settings.data)?;
        store::rescue::adopt(&settings.data).map_err(|error| store::failure(&settings.data, &error))?;
        let Certificate { fingerprint, config: tls } = Certificate::open(&settings.data)?;
        let store = Store::open_locked(&settings.data, folder_lock, metrics.clone()).await?;
        let staff = garden.institutions().iter().flat_map(|rules| rules.plan().scripts).collect();
        let accounts = Arc::new(Accounts::new(store.clone(), settings.clone(), staff));
        let (handle, inbox) = engine::Handle::new();
        let (endpoints, listeners) = Endpoints::new(settings.clone(), fingerprint, listener, address);
        let moderator = Arc::new(Moderator::new(store.clone(), accounts.clone(), endpoints, Some(handle.clone())));
        let starting = async {
            let engine = Engine::start(garden, store.clone(), accounts.clone(), settings.clone(), metrics.clone());
            Ok((engine.await?, control::open(&settings.data, moderator.clone(), handle.clone()).await?))
        };
        let (engine, control) = match starting.await {
            Ok(started) => started,
            Err(error) => return store.close(None).await.and(Err(error)),
        };

        let (stop, stopped) = oneshot::channel();
        let (_alive, connections) = mpsc::channel(1);
        let owner_key = accounts.owner_key().into();
        store::files::hand_back(&settings.data);
        let _host_key = accounts.publish_host_key(from_this_machine(address));
        let services =
            web::Services { settings, accounts, moderator, engine: handle, store, metrics, tls: tls.into(), _alive };
        let mut tasks = JoinSet::new();
        tasks.spawn(web::serve(services, listeners));
        tasks.spawn(control);
        let engine = tokio::spawn(engine.run(inbox, stopped));
        Ok(Self { address, owner_key, stop, engine, listeners: tasks, connections, _host_key })
    }

    /// Returns the address that the server is listening on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns the `ws://` URL by which programs on this machine reach the world.
    pub fn url(&self) -> String {
        format!("ws://{}", from_this_machine(self.address))
    }

    /// Returns the secret with which the program that started this server signs in without a password. It is new at
    /// each start.
    #[doc(hidden)]
    pub fn owner_key(&self) -> &str {
        &self.owner_key
    }

    /// Serves until `signal` resolves, then tells the clients, saves everything and returns.
    ///
    /// # Errors
    ///
    /// If the world stops by a fault, or cannot be saved.
    pub async fn run_until(mut self, signal: impl Future<Output = ()>) -> Result<(), ServerError> {
        let ended = tokio::select! {
            ended = &mut self.engine => ended,
            () = signal => {
                drop(self.stop);
                self.engine.await
            }
        };
        self.listeners.shutdown().await;
        tokio::time::timeout(GOODBYE_TIME, self.connections.recv()).await.ok();
        ended.map_err(|fault| ServerError::Stopped(fault.to_string()))?
    }
}

/// Turns a bound address into one that this machine can connect to, by replacing a wildcard with loopback.
fn from_this_machine(mut bound: SocketAddr) -> SocketAddr {
    if bound.ip().is_unspecified() {
        bound.set_ip(if bound.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    bound
}

/// Reads and checks what [`Settings::world`] names.
fn load_garden(name: &str) -> Result<Garden, ServerError> {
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

/// Locks a mutex, and ignores poisoning. The data behind this crate's mutexes stays usable after a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
