//! The load test: real websocket clients against a server in its own process, which is saving to disk.

mod client;
mod connection;
mod peer;
mod run;
mod smoothness;
mod wander;
pub mod window;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use courtyard_protocol::limits::DOGS_PER_PERSON;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Barrier;

use super::TrainedDog;
use super::drill::Score;
use crate::process::Server;
use crate::report::{Figure, Report, Target};
use client::{Client, Role};
use run::{Outcome, run};

/// How far from the spawn point the load test's walking clients wander, in metres. It is small enough that each has all
/// the others in sight.
const WALKERS_RANGE: f32 = 12.0;
/// One load-test client in this many bids at the auction.
const CLIENTS_PER_BIDDER: usize = 25;
/// The most load-test clients that bid at the auction, which is its number of seats.
const MAX_BIDDERS: usize = 40;
/// One client in this many gives orders to their agent.
const CLIENTS_PER_ORDERER: usize = 20;
/// How many clients keep a full view, from which the smoothness of others' movement is measured.
const ONLOOKERS: usize = 5;
const NAP: Duration = Duration::from_millis(1);

/// The parameters of a load test.
#[derive(Clone)]
pub struct LoadPlan {
    pub clients: usize,
    /// How many dogs there are in all. They are copies of the trained dogs, dealt out to the clients in turn.
    pub dogs: usize,
    pub trained_dogs: Arc<[TrainedDog]>,
    pub seconds: u64,
    pub are_walkers: bool,
    pub spread: Spread,
    /// Whether to skip the warm-up, and measure as soon as all the clients are ready, as a test does.
    pub skips_warm_up: bool,
}

/// How the clients are spread over the world.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Lawn,
    OneSpot,
    /// The clients stand in the field of view of somebody who has just arrived at the spawn point.
    InFront,
}

impl LoadPlan {
    fn role_of(&self, number: usize) -> Role {
        match number {
            _ if self.are_walkers => Role::Walker,
            _ if self.spread == Spread::InFront => Role::Trainer,
            _ if number % CLIENTS_PER_BIDDER == 1
                && number / CLIENTS_PER_BIDDER < MAX_BIDDERS
                && self.spread == Spread::Lawn =>
            {
                Role::Bidder
            }
            _ if number % CLIENTS_PER_ORDERER == 2 => Role::Orderer,
            _ => Role::Trainer,
        }
    }

    fn is_onlooker(&self, number: usize) -> bool {
        number.is_multiple_of(self.clients.div_ceil(ONLOOKERS))
    }
}

/// Builds the Tokio runtime for the load test's clients. It has one thread, so that they can never take more than one
/// core from the server. It sleeps briefly when idle, in place of blocking on its sockets. Otherwise the server would
/// spend CPU time waking it at each send, a cost that remote clients do not cause.
fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_all().on_thread_park(|| std::thread::sleep(NAP)).build()
}

/// Runs the load test. If `peer` names the folder of the Colyseus server, that server is tested at the same time with
/// the same walking clients, and the two are compared.
pub fn measure(plan: &LoadPlan, peer: Option<&Path>) -> anyhow::Result<Report> {
    ensure!(plan.dogs <= plan.clients * DOGS_PER_PERSON, "one client can have at most {DOGS_PER_PERSON} dogs");
    let servers = if peer.is_some() { 2 } else { 1 };
    let wanted = servers * plan.clients as u64 + 64;
    let files = rlimit::increase_nofile_limit(wanted)?;
    ensure!(files >= wanted, "the system allows only {files} open files, which is too few");
    let runtime = runtime()?;
    let peer_server = peer.map(peer::start).transpose()?;
    let data = tempfile::tempdir()?;
    let connections = (plan.clients + 1).to_string();
    let server = Server::courtyard(data.path(), &["--connections", &connections])?;
    // Measure both servers in the same seconds, since a shared machine's speed drifts.
    let start = Barrier::new(servers as usize);
    let ours = run(&server, plan, |url, number| client::join(url, number, plan.clone()), start.wait());
    let theirs = async {
        let Some(server) = &peer_server else { return Ok(None) };
        let everybody = peer::Positions::default();
        let join = |url, number| peer::join(url, number, plan.is_onlooker(number), everybody.clone());
        run(server, plan, join, start.wait()).await.map(Some)
    };
    let (ours, theirs) = runtime.block_on(async { tokio::try_join!(ours, theirs) })?;
    drop((server, peer_server));
    let mut figures = own_figures(plan, &ours, runtime.block_on(rewards_stored(data.path()))?);

    if let Some(mut theirs) = theirs {
        let sightings = Vec::from_iter(theirs.actors.iter_mut().map(|it| std::mem::take(&mut it.sightings)));
        let all = theirs.figures(Target::None).into_iter().chain(smoothness::figures(&sightings, Target::None));
        figures.extend(all.map(|it| Figure { group: "colyseus", ..it }));
        let ratios = [
            ("cpu", ours.cpu.zip(theirs.cpu), 1.0 / 2.0),
            ("bytes", Some((ours.bytes_per_client_s(), theirs.bytes_per_client_s())), 1.0 / 2.0),
            ("memory", ours.megabytes.zip(theirs.megabytes), 0.333),
        ];
        figures.extend(ratios.map(|(name, both, most)| Figure {
            group: "ratio",
            ..Figure::one(name, both.map(|(ours, theirs)| ours / theirs), Target::AtMost(most))
        }));
    }
    Ok(Report(figures))
}

fn own_figures(plan: &LoadPlan, outcome: &Outcome<Client>, rewards_stored: usize) -> Vec<Figure> {
    let clients = &outcome.actors;
    let ticks = Histogram::between(&outcome.metrics, "tick_seconds");
    let turns = Histogram::between(&outcome.metrics, "turn_seconds");
    let sum = |count: fn(&Client) -> usize| Some(clients.iter().map(count).sum::<usize>() as f64);
    let clicks = Vec::from_iter(clients.iter().flat_map(|it| it.tally.clicks_ms.iter().copied()));
    let mut figures = outcome.figures(Target::AtMost(8000.0));
    figures.extend([
        Figure::one("ticks_per_s", Some(ticks.count / outcome.seconds), Target::AtLeast(19.5)),
        Figure::one("tick_mean_ms", Some(1000.0 * ticks.sum / ticks.count), Target::None).of(ticks.count as usize),
        Figure::one("tick_p99_ms", ticks.p99_ms(), Target::AtMost(25.0)).of(ticks.count as usize),
        Figure::one("with_sockets_mean_ms", Some(1000.0 * turns.sum / turns.count), Target::None),
        Figure::one("with_sockets_p99_ms", turns.p99_ms(), Target::AtMost(50.0)),
        Figure::one("commit_p99_ms", Histogram::between(&outcome.metrics, "commit_seconds").p99_ms(), Target::None),
    ]);
    let evenness_target = if plan.are_walkers { Target::AtLeast(0.95) } else { Target::None };
    figures.extend(smoothness::figures(&smoothness::sightings(clients), evenness_target));
    let dogs = Vec::from_iter(clients.iter().flat_map(|it| it.tally.dogs_in_view.iter().copied()));
    figures.push(Figure::mean("dogs_in_view", &dogs, Target::None));
    if !plan.are_walkers {
        figures.extend([
            Figure::quantile("click_median_ms", clicks.clone(), 0.5, Target::None),
            Figure::quantile("click_p99_ms", clicks.clone(), 0.99, Target::AtMost(120.0)),
        ]);
        let mut score = Score::default();
        for client in clients {
            score += client.score();
        }
        let earlier: u32 =
            (0..plan.dogs).map(|dog| plan.trained_dogs[dog % plan.clients % plan.trained_dogs.len()].rewards()).sum();
        let reacted =
            if clicks.is_empty() { None } else { sum(|it| it.tally.reactions).map(|it| it / clicks.len() as f64) };
        figures.extend(score.figures(rewards_stored.saturating_sub(earlier as usize)));
        figures.extend([
            Figure::one("clicks_with_a_reaction", reacted, Target::AtLeast(0.99)).of(clicks.len()),
            Figure::one("bids", sum(|it| it.tally.bids), Target::None),
            Figure::one("orders_given", sum(|it| it.tally.orders_given), Target::None),
            Figure::one("orders_done", sum(|it| it.tally.orders_done), Target::None),
        ]);
    }
    figures
}

/// Returns the total of all the dogs' lifetime rewards, as stored in the database.
async fn rewards_stored(data: &Path) -> anyhow::Result<usize> {
    let mut database = SqliteConnectOptions::new().filename(data.join("world.db")).connect().await?;
    let select = "SELECT coalesce(sum(most), 0) FROM (SELECT max(rewards) AS most FROM trials GROUP BY dog_id)";
    Ok(sqlx::query_scalar::<_, u32>(select).fetch_one(&mut database).await? as usize)
}

/// What one of the server's Prometheus histograms has counted between two readings.
struct Histogram {
    /// Each bucket's upper bound in seconds, and the cumulative count up to it.
    buckets: Vec<(f64, f64)>,
    sum: f64,
    count: f64,
}

impl Histogram {
    fn between([before, after]: &[String; 2], name: &str) -> Self {
        let prefix = format!("courtyard_{name}_");
        let lines = |text: &'_ str| {
            let parts = text.lines().filter_map(|line| line.strip_prefix(&prefix)?.split_once(' '));
            Vec::from_iter(parts.filter_map(|(key, value)| Some((key.to_owned(), value.parse::<f64>().ok()?))))
        };
        let growth = lines(before).into_iter().zip(lines(after)).map(|((key, then), (_, now))| (key, now - then));
        let growth = Vec::from_iter(growth);
        let total = |wanted: &str| growth.iter().find(|(key, _)| key == wanted).map_or(0.0, |(_, grown)| *grown);
        let buckets = growth.iter().filter_map(|(key, grown)| Some((key.split('"').nth(1)?.parse().ok()?, *grown)));
        Self { buckets: buckets.collect(), sum: total("sum"), count: total("count") }
    }

    /// Returns the upper bound of the bucket that holds the 99th percentile, in milliseconds.
    fn p99_ms(&self) -> Option<f64> {
        let bucket = self.buckets.iter().find(|(_, count)| *count > 0.0 && *count >= 0.99 * self.count)?;
        Some(1000.0 * bucket.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_counts_only_what_came_between_two_readings() {
        let reading = |quick: u32, all: u32| {
            let buckets = [("0.01", quick), ("0.025", all), ("+Inf", all)];
            let lines = buckets.map(|(bound, count)| format!("courtyard_t_bucket{{le=\"{bound}\"}} {count}\n"));
            format!("courtyard_t_sum 1.5\ncourtyard_t_count {all}\n{}", lines.concat())
        };
        let p99 = |quick| Histogram::between(&[reading(0, 50), reading(quick, 150)], "t").p99_ms();
        assert_eq!([p99(99), p99(98)], [Some(10.0), Some(25.0)]);
    }
}
