//! Real websocket clients against a server in a process of its own, which is saving to disk.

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

use super::Pupil;
use super::drill::Score;
use crate::process::Server;
use crate::report::{Figure, Report, Target};
use client::{Client, Part};
use run::{Outcome, run};

/// Pure walkers keep within so many metres of the spawn point, so each has all the others in sight.
const WALKERS_RANGE: f32 = 12.0;
/// One in so many plays each of these parts. The auction has 40 seats.
const BIDDERS: (usize, usize) = (25, 40);
const ORDERERS: usize = 20;
const ONLOOKERS: usize = 5;
const NAP: Duration = Duration::from_millis(1);

#[derive(Clone)]
pub struct Plan {
    pub clients: usize,
    /// Copies of the class, which are dealt out to the clients in turn.
    pub dogs: usize,
    pub class: Arc<[Pupil]>,
    pub seconds: u64,
    pub are_walkers: bool,
    pub spread: Spread,
    /// Measures as soon as all are ready, as a test does.
    pub is_hurried: bool,
}

/// Where the clients keep to.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Lawn,
    OneSpot,
    /// In the picture of somebody who has just arrived.
    InFront,
}

impl Plan {
    fn part_of(&self, number: usize) -> Part {
        match number {
            _ if self.are_walkers => Part::Walker,
            _ if self.spread == Spread::InFront => Part::Trainer,
            _ if number % BIDDERS.0 == 1 && number / BIDDERS.0 < BIDDERS.1 && self.spread == Spread::Lawn => {
                Part::Bidder
            }
            _ if number % ORDERERS == 2 => Part::Orderer,
            _ => Part::Trainer,
        }
    }

    fn is_onlooker(&self, number: usize) -> bool {
        number.is_multiple_of(self.clients.div_ceil(ONLOOKERS))
    }
}

/// One thread, so that the clients can never take more than one core from the server. It naps when it is idle, or each
/// send would make the server pay for waking it, as no client on another machine does.
fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_all().on_thread_park(|| std::thread::sleep(NAP)).build()
}

/// With a peer's folder, its room is given walkers too.
pub fn measure(plan: &Plan, peer: Option<&Path>) -> anyhow::Result<Report> {
    ensure!(plan.dogs <= plan.clients * DOGS_PER_PERSON, "one client can have at most {DOGS_PER_PERSON} dogs");
    let wanted = (1 + u64::from(peer.is_some())) * plan.clients as u64 + 64;
    let files = rlimit::increase_nofile_limit(wanted)?;
    ensure!(files >= wanted, "the system allows only {files} open files, which is too few");
    let runtime = runtime()?;
    let peer_server = peer.map(peer::start).transpose()?;
    let data = tempfile::tempdir()?;
    let connections = (plan.clients + 1).to_string();
    let server = Server::courtyard(data.path(), &["--connections", &connections])?;
    // Both are measured in the same seconds, since a shared machine's speed drifts.
    let start = Barrier::new(1 + usize::from(peer_server.is_some()));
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

fn own_figures(plan: &Plan, outcome: &Outcome<Client>, rewards_stored: usize) -> Vec<Figure> {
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
    let least_even = if plan.are_walkers { Target::AtLeast(0.95) } else { Target::None };
    figures.extend(smoothness::figures(&smoothness::sightings(clients), least_even));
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
        let earlier: u32 = (0..plan.dogs).map(|dog| plan.class[dog % plan.clients % plan.class.len()].rewards()).sum();
        let reacted = sum(|it| it.tally.reactions).filter(|_| !clicks.is_empty()).map(|it| it / clicks.len() as f64);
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

/// Over the lives of all the dogs.
async fn rewards_stored(data: &Path) -> anyhow::Result<usize> {
    let mut database = SqliteConnectOptions::new().filename(data.join("world.db")).connect().await?;
    let select = "SELECT coalesce(sum(most), 0) FROM (SELECT max(rewards) AS most FROM trials GROUP BY dog_id)";
    Ok(sqlx::query_scalar::<_, u32>(select).fetch_one(&mut database).await? as usize)
}

/// What one of the server's histograms has counted between two readings.
struct Histogram {
    /// Each bound in seconds, and how many were no longer.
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

    /// The top of the bucket that it is in.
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
