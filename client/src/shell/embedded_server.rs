//! The server that the window starts for itself.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use courtyard_server::{Server, ServerError, Settings};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinHandle;

/// The address of a running world, and the key that signs its owner in.
#[derive(Clone)]
pub struct OwnerAccess {
    pub url: String,
    pub key: String,
}

struct Running {
    access: OwnerAccess,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Result<(), ServerError>>,
}

/// The server that runs inside the window's process. Clones share it.
#[derive(Clone)]
pub struct EmbeddedServer {
    settings: Settings,
    running: Arc<Mutex<Option<Running>>>,
}

impl EmbeddedServer {
    pub fn new(settings: Settings) -> Self {
        Self { settings, running: Arc::default() }
    }

    /// Returns the folder of the world's database.
    pub fn data(&self) -> &Path {
        &self.settings.data
    }

    /// Starts the server, unless it is running. If it has failed since the last call, returns that error instead.
    pub async fn start(&self) -> Result<OwnerAccess, ServerError> {
        let mut running = self.running.lock().await;
        if let Some(ended) = running.take_if(|running| running.task.is_finished()) {
            ended.finish().await?;
        }
        if let Some(running) = &*running {
            return Ok(running.access.clone());
        }
        let server = Server::start(self.settings.clone()).await?;
        let access = OwnerAccess { url: server.url(), key: server.owner_key().into() };
        writeln!(std::io::stdout(), "{}", access.url).ok();
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(server.run_until(async { stopped.await.unwrap_or_default() }));
        *running = Some(Running { access: access.clone(), stop, task });
        Ok(access)
    }

    /// Stops the server, and returns once everything is saved.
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
