//! The server that the window starts for itself.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use courtyard_server::{Server, ServerError, Settings};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

/// How the owner gets into a running world.
#[derive(Clone)]
pub struct Entrance {
    pub url: String,
    pub key: String,
    pub bound: SocketAddr,
}

struct Running {
    entrance: Entrance,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Result<(), ServerError>>,
}

#[derive(Clone)]
pub struct Host {
    settings: Settings,
    running: Arc<Mutex<Option<Running>>>,
}

impl Host {
    pub fn new(settings: Settings) -> Self {
        Self { settings, running: Arc::default() }
    }

    /// The folder of the world's database.
    pub fn data(&self) -> &Path {
        &self.settings.data
    }

    /// Starts the server, unless it is running. One that has failed gives its fault, once.
    pub async fn start(&self) -> Result<Entrance, ServerError> {
        let mut running = self.running.lock().await;
        if let Some(ended) = running.take_if(|running| running.task.is_finished()) {
            ended.finish().await?;
        }
        if let Some(running) = &*running {
            return Ok(running.entrance.clone());
        }
        // sqlx's migrations keep this future from being `Send`, so it gets a thread of its own.
        let settings = self.settings.clone();
        let starting = tokio::task::spawn_blocking(|| Handle::current().block_on(Server::start(settings)));
        let server = starting.await.map_err(|fault| ServerError::Stopped(fault.to_string()))??;
        let entrance = Entrance { url: server.url(), key: server.owner_key().into(), bound: server.address() };
        writeln!(std::io::stdout(), "{}", entrance.url).ok();
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(server.run_until(async { stopped.await.unwrap_or_default() }));
        *running = Some(Running { entrance: entrance.clone(), stop, task });
        Ok(entrance)
    }

    /// Returns once everything is saved.
    pub async fn stop(&self) -> Result<(), ServerError> {
        // The lock is kept, so that a second caller also waits for the save.
        let mut running = self.running.lock().await;
        match running.take() {
            Some(running) => running.finish().await,
            None => Ok(()),
        }
    }
}

impl Running {
    async fn finish(self) -> Result<(), ServerError> {
        drop(self.stop);
        self.task.await.map_err(|fault| ServerError::Stopped(fault.to_string()))?
    }
}

/// What to tell a friend.
pub struct Invitation {
    /// One for each network that this machine is on.
    pub commands: Vec<String>,
    pub reach: &'static str,
}

impl Invitation {
    const MOST_NETWORKS: usize = 3;

    pub fn to(bound: SocketAddr) -> Self {
        let ips = if bound.ip().is_unspecified() { own_addresses() } else { vec![bound.ip()] };
        let reach = if ips.iter().all(IpAddr::is_loopback) { "on this machine" } else { "on your network" };
        let command = |ip| format!("courtyard --connect ws://{}", SocketAddr::new(ip, bound.port()));
        Self { commands: ips.into_iter().take(Self::MOST_NETWORKS).map(command).collect(), reach }
    }
}

fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let outward = interfaces.filter(|it| it.ip().is_ipv4() && !it.is_loopback() && !it.is_link_local());
    let ips: Vec<IpAddr> = outward.map(|interface| interface.ip()).collect();
    if ips.is_empty() { vec![Ipv4Addr::LOCALHOST.into()] } else { ips }
}
