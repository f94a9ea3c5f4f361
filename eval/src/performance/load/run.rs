//! The course of one load test: signing the clients in, warming up, and sampling the server while they play.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::LoadPlan;
use super::connection::{Actor, Connection, Progress, Traffic};
use crate::process::{Server, cpu_seconds, http};
use crate::report::{Figure, Target};

const ARRIVING_AT_ONCE: usize = 4;
const LONGEST_GATHERING: Duration = Duration::from_secs(180);
/// How long to wait before measuring, so that rates, caches and just-in-time compilers settle.
const WARM_UP_TIME: Duration = Duration::from_secs(10);

/// The raw results of one load test.
pub(super) struct Outcome<A> {
    pub actors: Vec<A>,
    traffic: Vec<Traffic>,
    pub seconds: f64,
    /// The server's mean CPU use, in cores.
    pub cpu: Option<f64>,
    /// The mean CPU use of the process that runs the simulated clients, in cores.
    pub own_cpu: Option<f64>,
    /// The server's peak resident memory, sampled every second.
    pub megabytes: Option<f64>,
    /// The text of the server's `/metrics`, before and after measuring.
    pub metrics: [String; 2],
}

pub(super) async fn run<A: Actor, Joining>(
    server: &Server,
    plan: &LoadPlan,
    join: impl Fn(String, usize) -> Joining,
    start_barrier: impl Future,
) -> anyhow::Result<Outcome<A>>
where
    Joining: Future<Output = anyhow::Result<(Connection, A)>> + Send + 'static,
{
    let progress = Arc::new(Progress::default());
    let mut arriving = JoinSet::new();
    let mut playing = JoinSet::new();
    eprintln!("courtyard-eval: {} clients are signing in", plan.clients);
    let mut numbers = 0..plan.clients;
    loop {
        // The first client joins alone, or the peer would make a room for each of the first few.
        let room = if playing.is_empty() { 1 } else { ARRIVING_AT_ONCE - arriving.len() };
        for number in numbers.by_ref().take(room) {
            _ = arriving.spawn(join(server.url.clone(), number));
        }
        let Some(joined) = arriving.join_next().await else { break };
        let (connection, actor) = joined?.context("a client could not join")?;
        playing.spawn(connection.play(actor, progress.clone()));
    }
    eprintln!("courtyard-eval: they are going to their places, which can take 100 s");
    let gathering = Instant::now();
    while progress.ready.load(Ordering::Relaxed) < plan.clients {
        let late = plan.clients - progress.ready.load(Ordering::Relaxed);
        ensure!(gathering.elapsed() < LONGEST_GATHERING, "{late} clients never got their dog, or to their place");
        sleep(Duration::from_millis(200)).await;
    }
    sleep(if plan.skips_warm_up { Duration::ZERO } else { WARM_UP_TIME }).await;
    start_barrier.await;
    eprintln!("courtyard-eval: measuring for {} s", plan.seconds);

    let first_metrics = http(&server.url, "GET /metrics", "").await?;
    let began = Instant::now();
    let cpu_before = server.process.cpu_seconds();
    let own_cpu_before = cpu_seconds(std::process::id());
    let mut megabytes = server.process.megabytes();
    progress.is_measuring.store(true, Ordering::Relaxed);
    for _ in 0..plan.seconds {
        sleep(Duration::from_secs(1)).await;
        megabytes = megabytes.zip(server.process.megabytes()).map(|(peak, now)| peak.max(now));
    }
    progress.is_measuring.store(false, Ordering::Relaxed);
    let seconds = began.elapsed().as_secs_f64();
    let cores = |before: Option<f64>, after: Option<f64>| Some((after? - before?) / seconds);
    let cpu = cores(cpu_before, server.process.cpu_seconds());
    let own_cpu = cores(own_cpu_before, cpu_seconds(std::process::id()));
    let metrics = [first_metrics, http(&server.url, "GET /metrics", "").await?];
    // Give the last clicks time to be echoed.
    sleep(Duration::from_millis(1100)).await;
    progress.is_over.store(true, Ordering::Relaxed);

    let (actors, traffic) = playing.join_all().await.into_iter().unzip();
    Ok(Outcome { actors, traffic, seconds, cpu, own_cpu, megabytes, metrics })
}

impl<A> Outcome<A> {
    fn rates(&self) -> impl Iterator<Item = f64> {
        self.traffic.iter().map(|traffic| traffic.bytes as f64 / self.seconds)
    }

    pub fn bytes_per_client_s(&self) -> f64 {
        self.rates().sum::<f64>() / self.traffic.len() as f64
    }

    /// Returns the load-test figures that apply both to Courtyard and to the server that it is compared with: dropped
    /// clients, CPU, memory, bandwidth and gaps between frames.
    pub fn figures(&self, bytes_target: Target) -> Vec<Figure> {
        let faults = Vec::from_iter(self.traffic.iter().filter_map(|traffic| traffic.fault.as_ref()));
        if let Some(fault) = faults.first() {
            eprintln!("courtyard-eval: a client was dropped: {fault}");
        }
        let gaps = self.traffic.iter().flat_map(|traffic| &traffic.gaps_ms).map(|gap| f64::from(*gap));
        let clients = self.traffic.len();
        vec![
            Figure::one("dropped", Some(faults.len() as f64), Target::AtMost(0.0)).of(clients),
            Figure::one("server_cpu", self.cpu, Target::None),
            Figure::one("generator_cpu", self.own_cpu, Target::None),
            Figure::one("rss_mb", self.megabytes, Target::None),
            Figure::one("bytes_per_client_s", Some(self.bytes_per_client_s()), bytes_target).of(clients),
            Figure::quantile("most_bytes_to_a_client_s", self.rates().collect(), 1.0, bytes_target),
            Figure::quantile("frame_gap_p99_ms", gaps.collect(), 0.99, Target::None),
        ]
    }
}
