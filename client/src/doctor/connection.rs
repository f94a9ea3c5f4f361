//! Checks that a world can be reached. It probes a given address without signing anybody in. With no address, it starts
//! and joins a temporary world, and leaves the person's own world untouched.

use std::time::Instant;

use courtyard_link::{Credentials, LinkError, Socket};
use courtyard_server::{Server, Settings};

use super::Finding;

pub(super) async fn examine(url: Option<&str>) -> Finding {
    match url {
        Some(url) => probe(url).await,
        None => match trial_world().await {
            Ok(()) => {
                Finding::Fine("a world starts here, and can be joined. To try somebody else's, add its address".into())
            }
            Err(error) => Finding::Fault(format!("a trial world could not be started and joined: {error}")),
        },
    }
}

/// Probes a server by signing in with an empty token. A server that rejects the token has shown that it is up, and
/// speaks this version of the protocol.
async fn probe(url: &str) -> Finding {
    let began = Instant::now();
    match Socket::join(url, Credentials::Token(String::new())).await {
        Ok(_) | Err(LinkError::SignedOut(_)) => Finding::Fine(format!(
            "a world answers there, in {} ms, and speaks this version",
            began.elapsed().as_millis()
        )),
        Err(error @ LinkError::Unreachable { .. }) => Finding::Fault(format!(
            "{error}. Check the address and its port, that its world is open, and that you are on a network that reaches it"
        )),
        Err(error) => Finding::Fault(error.to_string()),
    }
}

async fn trial_world() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let server = Server::start(Settings::new(folder.path())).await?;
    let url = server.url();
    let owner = Credentials::Owner { name: "doctor".into(), key: server.owner_key().into() };
    let mut joined = Ok(());
    server.run_until(async { joined = Socket::join(&url, owner).await.map(drop) }).await?;
    Ok(joined?)
}
