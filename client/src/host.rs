//! The server that the window starts for itself.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use courtyard_server::{Server, ServerError, Settings};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

/// How the owner gets into a running world.
#[derive(Clone)]
pub struct Entrance {
    pub url: String,
    pub key: String,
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
        let server = Server::start(self.settings.clone()).await?;
        let entrance = Entrance { url: server.url(), key: server.owner_key().into() };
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
