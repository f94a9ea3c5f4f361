//! Bringing clients in, and watching a server while they play.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Plan;
use super::connection::{Actor, Connection, Progress, Traffic};
use crate::process::{Server, cpu_seconds, http};
use crate::report::{Figure, Target};

const ARRIVING_AT_ONCE: usize = 4;
const LONGEST_GATHERING: Duration = Duration::from_secs(180);
/// Rates, caches and compilers get so long to settle.
const WARMING: Duration = Duration::from_secs(10);

pub(super) struct Outcome<A> {
    pub actors: Vec<A>,
    traffic: Vec<Traffic>,
    pub seconds: f64,
    /// In cores.
    pub cpu: Option<f64>,
    pub own_cpu: Option<f64>,
    /// The most at any second.
    pub megabytes: Option<f64>,
    /// The server's `/metrics`, before and after.
    pub metrics: [String; 2],
}

pub(super) async fn run<A: Actor, Joining>(
    server: &Server,
    plan: &Plan,
    join: impl Fn(String, usize) -> Joining,
    starting_gun: impl Future,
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
        // The first comes alone, or the peer would make a room for each of the first few.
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
    sleep(if plan.is_hurried { Duration::ZERO } else { WARMING }).await;
    starting_gun.await;
    eprintln!("courtyard-eval: measuring for {} s", plan.seconds);

    let clocks = || [server.process.cpu_seconds(), cpu_seconds(std::process::id())];
    let first_metrics = http(&server.url, "GET /metrics", "").await?;
    let began = Instant::now();
    let before = clocks();
    let mut megabytes = server.process.megabytes();
    progress.is_measuring.store(true, Ordering::Relaxed);
    for _ in 0..plan.seconds {
        sleep(Duration::from_secs(1)).await;
        megabytes = megabytes.zip(server.process.megabytes()).map(|(most, now)| most.max(now));
    }
    progress.is_measuring.store(false, Ordering::Relaxed);
    let seconds = began.elapsed().as_secs_f64();
    let after = clocks();
    let metrics = [first_metrics, http(&server.url, "GET /metrics", "").await?];
    // The last clicks get time to be seen.
    sleep(Duration::from_millis(1100)).await;
    progress.is_over.store(true, Ordering::Relaxed);

    let (actors, traffic) = playing.join_all().await.into_iter().unzip();
    let [cpu, own_cpu] = [0, 1].map(|process| Some((after[process]? - before[process]?) / seconds));
    Ok(Outcome { actors, traffic, seconds, cpu, own_cpu, megabytes, metrics })
}

impl<A> Outcome<A> {
    fn rates(&self) -> impl Iterator<Item = f64> {
        self.traffic.iter().map(|traffic| traffic.bytes as f64 / self.seconds)
    }

    pub fn bytes_per_client_s(&self) -> f64 {
        self.rates().sum::<f64>() / self.traffic.len() as f64
    }

    /// Those that any server has.
    pub fn figures(&self, most_bytes: Target) -> Vec<Figure> {
        let faults = Vec::from_iter(self.traffic.iter().filter_map(|traffic| traffic.fault.as_ref()));
        faults.first().inspect(|fault| eprintln!("courtyard-eval: a client was dropped: {fault}"));
        let gaps = self.traffic.iter().flat_map(|traffic| &traffic.gaps_ms).map(|gap| f64::from(*gap));
        let clients = self.traffic.len();
        vec![
            Figure::one("dropped", Some(faults.len() as f64), Target::AtMost(0.0)).of(clients),
            Figure::one("server_cpu", self.cpu, Target::None),
            Figure::one("generator_cpu", self.own_cpu, Target::None),
            Figure::one("rss_mb", self.megabytes, Target::None),
            Figure::one("bytes_per_client_s", Some(self.bytes_per_client_s()), most_bytes).of(clients),
            Figure::quantile("most_bytes_to_a_client_s", self.rates().collect(), 1.0, most_bytes),
            Figure::quantile("frame_gap_p99_ms", gaps.collect(), 0.99, Target::None),
        ]
    }
}
