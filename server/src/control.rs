//! How the command line reaches a running server: a greeting, and a line of JSON each way, on a loopback port of its own.
//!
//! The port and a key are in a file that only the server's user can read. No proxy leads there, and no flood on the
//! public port can crowd it out.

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
use crate::denial::Denial;
use crate::engine::{Handle, Request};
use crate::metrics::Metrics;
use crate::moderation::Moderator;
use crate::reach::Reach;
use crate::store::{Store, failure, files};
use crate::{ServerError, Settings};

const REQUEST_BYTES: u64 = 16 * 1024;
const REQUEST_TIME: Duration = Duration::from_secs(2);
/// A command is sent only after this. Otherwise a paused server would carry it out long after it was given up.
const GREETING: u8 = b'\n';
const GREETING_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(300);
const AT_ONCE: usize = 16;
/// For a server that is starting or stopping, or another command that has the world open.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(100);
const UNREACHABLE: &str = "its server cannot be reached. If the folder was deleted or replaced while it ran, stop it \
                           first. Otherwise run this as the same user, on the same machine";
const SILENT: &str = "the server does not answer, so nothing was done; it may be paused, as by Ctrl-Z";

#[derive(Serialize, Deserialize)]
struct Door {
    address: SocketAddr,
    key: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Command {
    Moderate(Moderation),
    /// The reply names the file that keeps the replaced world.
    Restore,
}

/// A world that is running, or the claim on one that is not.
pub(crate) enum Found {
    Running(Caller),
    AtRest(files::Claim),
}

pub(crate) struct Caller(TcpStream, String);

/// Returns the task that serves the port.
pub(crate) async fn open(
    data: &Path,
    moderator: Arc<Moderator>,
    engine: Handle,
) -> Result<impl Future<Output = ()> + use<>, ServerError> {
    let key = secrets::key();
    let opening = async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let door = serde_json::to_vec(&Door { address: listener.local_addr()?, key: key.clone() })?;
        anyhow::Ok((listener, files::write_secret(&data.join(files::CONTROL), &door)?))
    };
    let (listener, plate) =
        opening.await.context("the host's commands cannot be set up").map_err(|it| failure(data, &it))?;
    Ok(async move {
        let _plate = plate;
        let mut calls = JoinSet::new();
        loop {
            while calls.try_join_next().is_some() || (calls.len() >= AT_ONCE && calls.join_next().await.is_some()) {}
            match listener.accept().await {
                Ok((stream, _)) => drop(calls.spawn(answer(stream, key.clone(), moderator.clone(), engine.clone()))),
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        }
    })
}

async fn answer(mut stream: TcpStream, key: String, moderator: Arc<Moderator>, engine: Handle) -> anyhow::Result<()> {
    stream.write_u8(GREETING).await?;
    let mut line = String::new();
    timeout(REQUEST_TIME, BufReader::new((&mut stream).take(REQUEST_BYTES)).read_line(&mut line)).await??;
    let reply = match serde_json::from_str::<(String, Command)>(&line) {
        Ok((given, _)) if !secrets::are_same(&given, &key) => Err("wrong key".into()),
        Ok((_, Command::Moderate(order))) => moderator.obey(None, order).await,
        Ok((_, Command::Restore)) => {
            let (reply, restored) = oneshot::channel();
            engine.send(Request::Restore(reply)).await;
            let kept =
                restored.await.map_err(|_| Denial::stopping()).and_then(|it| Ok(it.map_err(|it| it.to_string())?));
            kept.map(|kept| Reply::Done(kept.file_name().unwrap_or_default().to_string_lossy().into()))
        }
        Err(_) => Err("the server cannot read that command; it may be too long, or of another version".into()),
    };
    let reply = serde_json::to_vec(&reply.unwrap_or_else(|denial| Reply::Refusal(denial.into_reason())))?;
    Ok(timeout(ANSWER_TIME, stream.write_all(&reply)).await??)
}

pub(crate) async fn find(data: &Path) -> Result<Found, ServerError> {
    let call = async || {
        let Door { address, key } = serde_json::from_slice(&std::fs::read(data.join(files::CONTROL))?)?;
        anyhow::Ok(Caller(TcpStream::connect(address).await?, key))
    };
    let mut tries = 0;
    loop {
        if let Some(claim) = files::claim(data).map_err(|error| failure(data, &error))? {
            return Ok(Found::AtRest(claim));
        }
        tries += 1;
        match call().await.context(UNREACHABLE) {
            Ok(caller) => return Ok(Found::Running(caller)),
            Err(error) if tries == TRIES => return Err(failure(data, &error)),
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}

impl Caller {
    pub async fn ask(self, command: Command) -> Result<Reply, ServerError> {
        let Self(mut stream, key) = self;
        if timeout(GREETING_TIME, stream.read_u8()).await.is_err() {
            return Err(ServerError::Refused(SILENT.into()));
        }
        let asking = async {
            stream.write_all((serde_json::to_string(&(key, command))? + "\n").as_bytes()).await?;
            let mut reply = Vec::new();
            timeout(ANSWER_TIME, stream.read_to_end(&mut reply)).await??;
            anyhow::Ok(serde_json::from_slice(&reply)?)
        };
        match asking.await.unwrap_or_else(|error| Reply::Refusal(format!("the server gave no answer: {error}"))) {
            Reply::Refusal(reason) => Err(ServerError::Refused(reason)),
            reply => Ok(reply),
        }
    }
}

/// Carries out a host's command on the world in the folder `data`, whether or not it is running.
/// One that is running goes by its own settings, so `read_settings` is called only for one that is not.
#[doc(hidden)]
pub async fn moderate(
    data: &Path,
    order: Moderation,
    read_settings: impl FnOnce() -> Result<Settings, String>,
) -> Result<Reply, ServerError> {
    files::check_holds_world(data).map_err(|error| failure(data, &error))?;
    let claim = match find(data).await? {
        Found::Running(caller) => return caller.ask(Command::Moderate(order)).await,
        Found::AtRest(claim) => claim,
    };
    let settings = Arc::new(read_settings().map_err(ServerError::Refused)?);
    let reach = Reach::at_rest(settings.clone(), Certificate::open(data)?.fingerprint);
    let store = Store::open_claimed(data, claim, Arc::new(Metrics::new())).await?;
    let accounts = Arc::new(Accounts::new(store.clone(), settings, Vec::new()));
    let is_ban = matches!(order, Moderation::Ban { is_banned: true, .. });
    let reply = Moderator::new(store.clone(), accounts, reach, None).obey(None, order).await;
    if is_ban {
        // Their agent may be in it.
        store.load_world(None).await?;
    }
    store.close(None).await?;
    reply.map_err(|denial| ServerError::Refused(denial.into_reason()))
}
