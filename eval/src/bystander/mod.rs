//! Measures how long an idle client (the bystander) waits between frames from the server, while another account does
//! the most costly things that the limits allow.

mod actions;
mod heavy_user;
mod largest;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use courtyard_link::Socket;
use tokio::runtime::Runtime;

use crate::process::Server;
use crate::report::{Figure, Report, Target};
use heavy_user::{HeavyUser, sign_in};

/// The target for a bystander's longest wait between frames. Frames are normally 50 ms apart.
const LONGEST_WAIT_MS: f64 = 150.0;
/// How long to keep timing the bystander's frames after each costly action, since some of its cost, such as the
/// database commit, comes later.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// Records the longest gap between two frames, until the connection ends.
async fn time_frames(mut socket: Socket, longest: Arc<Mutex<Duration>>) {
    let mut last = Instant::now();
    while socket.receive().await.is_ok() {
        let gap = std::mem::replace(&mut last, Instant::now()).elapsed();
        if let Ok(mut longest) = longest.lock() {
            *longest = gap.max(*longest);
        }
    }
}

/// Runs each costly action against a `courtyard-server` of its own, on loopback, and reports the bystander's longest
/// wait. A refused action is an error.
pub fn measure() -> anyhow::Result<Report> {
    let garden = tempfile::tempdir()?;
    let costly = tempfile::tempdir()?;
    let rules = costly.path().join("costly.toml");
    std::fs::write(&rules, largest::rule_file())?;
    let worlds = [
        (garden.path(), "garden", &actions::IN_THE_GARDEN[..]),
        (costly.path(), rules.to_str().context("the path is not Unicode text")?, &actions::UNDER_COSTLY_RULES),
    ];
    let mut figures = Vec::new();
    for (data, world, actions) in worlds {
        let server = Server::courtyard(data, &["--world", world])?;
        // The bystander has a separate runtime, so that the heavy user's work in this process does not delay it.
        let watching = Runtime::new()?;
        let acting = Runtime::new()?;
        let longest = Arc::<Mutex<Duration>>::default();
        let (socket, _) = watching.block_on(sign_in(&server.url, "bystander"))?;
        let bystander = watching.spawn(time_frames(socket, longest.clone()));
        let mut user = acting.block_on(HeavyUser::join(&server.url))?;
        for &(name, action) in actions {
            acting.block_on(action(&mut user)).with_context(|| format!("the action {name} was not done"))?;
            acting.block_on(user.wait(SETTLING_TIME))?;
            ensure!(!bystander.is_finished(), "the bystander lost their connection during {name}");
            let waited = longest.lock().ok().map(|mut it| std::mem::take(&mut *it).as_secs_f64() * 1000.0);
            eprintln!("courtyard-eval: {name} is done, with a longest wait of {:.0} ms", waited.unwrap_or_default());
            figures.push(Figure { group: "wait_ms", ..Figure::one(name, waited, Target::AtMost(LONGEST_WAIT_MS)) });
        }
    }
    Ok(Report(figures))
}
