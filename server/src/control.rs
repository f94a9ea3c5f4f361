//! The control port, by which the command line reaches a running server. The server sends a greeting, and then each
//! side sends one line of JSON.
//!
//! The port listens on loopback. Its address and a key are in a file that only the server's user can read. No proxy
//! leads there, and no flood on the public port can crowd it out.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use courtyard_protocol::{Moderation, Reply};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::accounts::{Accounts, secrets};
use crate::certificate::Certificate;
use crate::denial::{Denial, Refusal};
use crate::endpoints::Endpoints;
use crate::engine::{Handle, Request};
use crate::metrics::Metrics;
use crate::moderation::Moderator;
use crate::store::decisions::Swapped;
use crate::store::folder_lock::{self, FolderLock};
use crate::store::{Store, backups, failure, files};
use crate::{ServerError, Settings};

const REQUEST_BYTES: u64 = 16 * 1024;
const REQUEST_TIME: Duration = Duration::from_secs(2);
/// The byte that the server sends first on a control connection. The command line sends its command only after
/// receiving it, or else a paused server could carry the command out long after the command line gave up.
const GREETING: u8 = b'\n';
const GREETING_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(300);
/// The most connections from the command line that the control port serves at once.
const MAX_CONNECTIONS: usize = 16;
/// How many times the command line tries to lock a world's folder or reach its server. A first try can fail because the
/// server is starting or stopping, or another command has the world open.
const MAX_TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(100);
const UNREACHABLE: &str = "its server cannot be reached. If the folder was deleted or replaced while it ran, stop it \
                           first. Otherwise run this as the same user, on the same machine";
const SILENT: &str = "the server does not answer, so nothing was done; it may be paused, as by Ctrl-Z";
const UNEXPECTED: &str = "the server's reply is of an unknown kind";

/// The contents of `control.json`, which tells the command line a running server's control address and secret key.
#[derive(Serialize, Deserialize)]
struct ControlFile {
    address: SocketAddr,
    key: String,
}

/// A request from the command line.
#[derive(Serialize, Deserialize)]
enum Command {
    Moderate(Moderation),
    /// Replaces the running world by the backup that the command line has put in the staging folder.
    Restore,
}

/// The server's answer to a [`Command`].
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Response {
    /// The outcome of a restore. `kept_name` is the file in `backups` that holds the replaced world.
    Restored { kept_name: String, kept_accounts: bool },
    /// The outcome of a moderation command, or the refusal of any command.
    Reply(Reply),
}

/// A way to act on a world: through its server if it is running, and otherwise directly, under the folder's lock.
pub(crate) enum WorldAccess {
    Running(ControlClient),
    Stopped(FolderLock),
}

/// The command line's connection to a control port, good for one command.
pub(crate) struct ControlClient {
    stream: TcpStream,
    key: String,
}

/// Binds the loopback port on which the server takes the command line's requests, and writes its address and key to
/// `control.json`. Returns a future that serves the port. Dropping the future deletes the file.
pub(crate) async fn open(
    data: &Path,
    moderator: Arc<Moderator>,
    engine: Handle,
) -> Result<impl Future<Output = ()> + use<>, ServerError> {
    let key = secrets::key();
    let opening = async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let contents = serde_json::to_vec(&ControlFile { address: listener.local_addr()?, key: key.clone() })?;
        anyhow::Ok((listener, files::write_secret(&data.join(files::CONTROL), &contents)?))
    };
    let (listener, file_guard) =
        opening.await.context("the host's commands cannot be set up").map_err(|it| failure(data, &it))?;
    Ok(async move {
        // Move the file's guard into the future.
        let _file_guard = file_guard;
        let mut calls = JoinSet::new();
        loop {
            while calls.try_join_next().is_some() {}
            if calls.len() >= MAX_CONNECTIONS {
                calls.join_next().await;
            }
            match listener.accept().await {
                Ok((stream, _)) => {
                    calls.spawn(answer(stream, key.clone(), moderator.clone(), engine.clone()));
                }
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        }
    })
}

/// Serves one control connection: greets it, reads its command, and writes the response.
async fn answer(mut stream: TcpStream, key: String, moderator: Arc<Moderator>, engine: Handle) -> anyhow::Result<()> {
    stream.write_u8(GREETING).await?;
    let mut line = String::new();
    timeout(REQUEST_TIME, BufReader::new((&mut stream).take(REQUEST_BYTES)).read_line(&mut line)).await??;
    let outcome = match serde_json::from_str::<(String, Command)>(&line) {
        Ok((given, _)) if !secrets::are_same(&given, &key) => Err(Refusal::WrongControlKey.into()),
        Ok((_, Command::Moderate(order))) => moderator.execute(None, order).await.map(Response::Reply),
        Ok((_, Command::Restore)) => restore(&engine).await,
        Err(_) => Err(Refusal::UnreadableCommand.into()),
    };
    let response = outcome.unwrap_or_else(|denial| Response::Reply(Reply::Refusal(denial.into_reason())));
    let response = serde_json::to_vec(&response)?;
    Ok(timeout(ANSWER_TIME, stream.write_all(&response)).await??)
}

/// Asks the engine to replace the running world by the backup in the staging folder, and waits for the outcome.
async fn restore(engine: &Handle) -> Result<Response, Denial> {
    let (reply, restored) = oneshot::channel();
    engine.send(Request::Restore(reply)).await;
    let restored = restored.await.map_err(|_| Refusal::Stopping)?;
    let Swapped { kept, kept_accounts } = restored.map_err(Refusal::Server)?;
    Ok(Response::Restored { kept_name: kept.file_name().unwrap_or_default().to_string_lossy().into(), kept_accounts })
}

/// Locks the world in the folder `data`, or connects to its server if that has the lock.
pub(crate) async fn find(data: &Path) -> Result<WorldAccess, ServerError> {
    let call = async || {
        let ControlFile { address, key } = serde_json::from_slice(&std::fs::read(data.join(files::CONTROL))?)?;
        anyhow::Ok(ControlClient { stream: TcpStream::connect(address).await?, key })
    };
    let mut tries = 0;
    loop {
        if let Some(lock) = folder_lock::try_lock(data).map_err(|error| failure(data, &error))? {
            return Ok(WorldAccess::Stopped(lock));
        }
        tries += 1;
        match call().await.context(UNREACHABLE) {
            Ok(client) => return Ok(WorldAccess::Running(client)),
            Err(error) if tries == MAX_TRIES => return Err(failure(data, &error)),
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}

impl ControlClient {
    async fn moderate(self, order: Moderation) -> Result<Reply, ServerError> {
        match self.ask(Command::Moderate(order)).await? {
            Response::Reply(reply) => Ok(reply),
            Response::Restored { .. } => Err(ServerError::Refused(UNEXPECTED.into())),
        }
    }

    /// Asks the server of the world in the folder `data` to replace that world by the backup in the staging folder.
    pub async fn restore(self, data: &Path) -> Result<Swapped, ServerError> {
        match self.ask(Command::Restore).await? {
            Response::Restored { kept_name, kept_accounts } => {
                Ok(Swapped { kept: backups::folder(data).join(kept_name), kept_accounts })
            }
            Response::Reply(_) => Err(ServerError::Refused(UNEXPECTED.into())),
        }
    }

    /// Sends a command, and waits for the response. A refusal becomes an error.
    async fn ask(self, command: Command) -> Result<Response, ServerError> {
        let Self { mut stream, key } = self;
        if timeout(GREETING_TIME, stream.read_u8()).await.is_err() {
            return Err(ServerError::Refused(SILENT.into()));
        }
        let asking = async {
            stream.write_all((serde_json::to_string(&(key, command))? + "\n").as_bytes()).await?;
            let mut reply = Vec::new();
            timeout(ANSWER_TIME, stream.read_to_end(&mut reply)).await??;
            anyhow::Ok(serde_json::from_slice(&reply)?)
        };
        match asking.await {
            Ok(Response::Reply(Reply::Refusal(reason))) => Err(ServerError::Refused(reason)),
            Ok(response) => Ok(response),
            Err(error) => Err(ServerError::Refused(format!("the server gave no answer: {error}"))),
        }
    }
}

/// Carries out a host's command on the world in the folder `data`, whether or not it is running. A running server uses
/// its own settings, so `read_settings` is called only if the world is stopped.
#[doc(hidden)]
pub async fn moderate(
    data: &Path,
    order: Moderation,
    read_settings: impl FnOnce() -> Result<Settings, String>,
) -> Result<Reply, ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let lock = match find(data).await? {
        WorldAccess::Running(client) => return client.moderate(order).await,
        WorldAccess::Stopped(lock) => lock,
    };
    let settings = Arc::new(read_settings().map_err(ServerError::Refused)?);
    let endpoints = Endpoints::of_stopped_world(settings.clone(), Certificate::open(data)?.fingerprint);
    let store = Store::open_locked(data, lock, Arc::new(Metrics::new())).await?;
    let accounts = Arc::new(Accounts::new(store.clone(), settings, Vec::new()));
    let is_ban = matches!(order, Moderation::Ban { is_banned: true, .. });
    let reply = Moderator::new(store.clone(), accounts, endpoints, None).execute(None, order).await;
    if is_ban {
        // Loading discards the shutdown checkpoint, which may hold the banned person's agent.
        store.load_world(None).await?;
    }
    store.close(None).await?;
    reply.map_err(|denial| ServerError::Refused(denial.into_reason()))
}
