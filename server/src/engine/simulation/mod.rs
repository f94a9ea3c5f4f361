//! Deterministic simulation tests: the real engine, store and clients, with network and disk faults drawn from a seed.
//!
//! Set `COURTYARD_SEEDS=100..200` to run other seeds.

mod client;
mod invariants;

use std::collections::BTreeMap;
use std::sync::Arc;

use courtyard_world::Garden;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, SqliteConnection};
use tempfile::TempDir;

use super::Engine;
use crate::Settings;
use crate::accounts::{Accounts, Passwords};
use crate::denial::Refusal;
use crate::metrics::Metrics;
use crate::store::{Store, accounts};
use client::{Client, PASSWORD, Part};
use invariants::InvariantChecker;

const CAST: [(&str, Part); 6] = [
    ("ann", Part::Buyer),
    ("bo", Part::Buyer),
    ("cy", Part::Sender),
    ("di", Part::Trainer),
    ("ed", Part::Player),
    ("flo", Part::Onlooker),
];
const FAIL: &str = "CREATE TRIGGER full BEFORE UPDATE ON world BEGIN SELECT raise(ABORT, 'the disk is full'); END";

/// A guard that prints the seed if the test panics.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The simulation failed. Run it again with COURTYARD_SEEDS={}..{}", self.0, self.0 + 1);
        }
    }
}

fn seeds(usual: u64) -> impl Iterator<Item = u64> {
    let asked = std::env::var("COURTYARD_SEEDS").unwrap_or(format!("0..{usual}"));
    let (from, to) = asked.split_once("..").expect("write COURTYARD_SEEDS as FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

struct Simulation {
    seed: Seed,
    folder: TempDir,
    engine: Engine,
    other_connection: SqliteConnection,
    clients: Vec<Client>,
    invariants: InvariantChecker,
    rng: ChaCha8Rng,
    /// The tick at which commits work again.
    failing_until: Option<u64>,
    failures: u32,
}

async fn start_engine(folder: &TempDir, seed: u64) -> Engine {
    let settings = Arc::new(Settings { seed: Some(seed), lockstep: true, ..Settings::new(folder.path()) });
    let metrics = Arc::new(Metrics::new());
    let store = Store::open(folder.path(), metrics.clone()).await.unwrap();
    let accounts = Arc::new(Accounts::new(store.clone(), settings.clone(), Vec::new()));
    Engine::start(Garden::shipped("garden").unwrap(), store, accounts, settings, metrics).await.unwrap()
}

impl Simulation {
    async fn start(seed: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let engine = start_engine(&folder, seed).await;
        let hash = Passwords::new().hash(PASSWORD.into()).await.unwrap();
        let mut other_connection =
            SqliteConnectOptions::new().filename(folder.path().join("world.db")).connect().await.unwrap();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut clients = Vec::new();
        for (name, part) in CAST {
            let (row, _) = accounts::add(&mut other_connection, name, Some(hash.clone())).await.unwrap();
            clients.push(Client::new(row.into(), part, ChaCha8Rng::from_rng(&mut rng)));
        }
        let invariants = InvariantChecker::default();
        Self {
            seed: Seed(seed),
            folder,
            engine,
            other_connection,
            clients,
            invariants,
            rng,
            failing_until: None,
            failures: 0,
        }
    }

    async fn run(&mut self, ticks: u64, has_faults: bool) {
        for _ in 0..ticks {
            self.inject_disk_faults(has_faults).await;
            for client in &mut self.clients {
                if let Some(connection) = client.tick(self.engine.world.now(), has_faults) {
                    self.engine.arrive(connection);
                }
                self.engine.read_clients();
                while let Some(loaded) = self.engine.loads.join_next().await {
                    self.engine.admit(loaded.unwrap());
                    self.engine.send_frames();
                }
            }
            self.engine.update_health();
            self.engine.tick().await;
            let now = self.engine.world.now();
            let shown = self.clients.iter_mut().map(|client| (client.name().to_owned(), client.pick_up(now)));
            self.invariants.check(&mut self.other_connection, shown.collect()).await;
        }
    }

    /// Starts or ends a random spell in which every commit fails.
    async fn inject_disk_faults(&mut self, has_faults: bool) {
        let now = self.engine.world.now();
        if self.failing_until.take_if(|until| now >= *until || !has_faults).is_some() {
            self.sql("DROP TRIGGER full").await;
            self.engine.store.flush().await.unwrap();
            self.engine.is_unflushed = true;
        } else if self.failing_until.is_none() && has_faults && self.rng.random_ratio(1, 300) {
            self.engine.store.flush().await.unwrap();
            self.sql(FAIL).await;
            self.failing_until = Some(now + self.rng.random_range(1..100));
            self.failures += 1;
        }
    }

    async fn sql(&mut self, sql: &'static str) {
        sqlx::raw_sql(sql).execute(&mut self.other_connection).await.unwrap();
    }

    /// Disconnects everybody. With `restart`, it also stops the server, runs that SQL on the database and starts it
    /// again. Without, it only ends the sessions, to give a run that a restart can be compared with.
    async fn interrupt(mut self, restart: Option<&'static str>) -> Self {
        self.inject_disk_faults(false).await;
        self.engine.update_health();
        if let Some(meddling) = restart {
            self.engine.stop().await.unwrap();
            sqlx::raw_sql(meddling).execute(&mut self.other_connection).await.unwrap();
            self.engine = start_engine(&self.folder, self.seed.0).await;
        } else {
            self.engine.remove_everybody(&Refusal::Stopping.into());
            self.engine.sessions = Default::default();
            self.engine.store.flush().await.unwrap();
            self.engine.world.committed(*self.engine.store.committed().borrow());
        }
        self
    }

    /// Stops the engine, and returns every row of every table and every message that each client was sent.
    async fn outcome(mut self) -> BTreeMap<String, Vec<String>> {
        self.inject_disk_faults(false).await;
        self.engine.stop().await.unwrap();
        assert_eq!(crate::audit(self.folder.path()).await.unwrap().differences, [""; 0]);
        let tables = "SELECT t.name, group_concat('quote(\"' || c.name || '\")', ' || '' '' || ')
                      FROM sqlite_schema t, pragma_table_info(t.name) c
                      WHERE t.type IN ('table', 'view') AND t.name NOT IN ('accounts', '_sqlx_migrations', 'audit_runs')
                            AND c.name NOT IN ('saved_utc', 'identity')
                      GROUP BY t.name";
        let mut outcome = BTreeMap::from_iter(
            self.clients.iter().map(|it| (format!("sent to {}", it.name()), it.transcript.clone())),
        );
        for (table, row) in
            sqlx::query_as::<_, (String, String)>(tables).fetch_all(&mut self.other_connection).await.unwrap()
        {
            let rows = sqlx::query_scalar(AssertSqlSafe(format!("SELECT {row} FROM {table} ORDER BY 1")));
            outcome.insert(table, rows.fetch_all(&mut self.other_connection).await.unwrap());
        }
        outcome
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_rules_and_the_books_hold_on_every_tick_whatever_the_network_and_the_disk_do() {
    let mut sales = 0;
    let mut failures = 0;
    let mut resent = 0;
    let mut has_played = false;
    for seed in seeds(3) {
        let mut simulation = Simulation::start(seed).await;
        simulation.run(3000, true).await;
        simulation.run(200, false).await;
        let [.., trainer, player, onlooker] = &simulation.clients[..] else { unreachable!() };
        has_played |= player.transcript.iter().any(|message| message.contains("Futures(["));
        let made = trainer.clicks_made;
        let seen = onlooker.clicks_seen;
        assert!(
            seen <= made && seen + trainer.told_dropped >= made,
            "{seen} clicks of {made}, less {}",
            trainer.told_dropped
        );
        sales += simulation.invariants.sales;
        failures += simulation.failures;
        resent += trainer.resent;
        simulation.outcome().await;
    }
    assert!(
        sales > 0 && failures > 0 && resent > 0 && has_played,
        "too little was tried: {sales}, {failures}, {resent}"
    );
}

/// Runs a seed once with no restart, and once with a restart for each SQL statement in `meddlings`. Returns, for each
/// restart, the first difference in each table and transcript.
async fn differences(seed: u64, stop_at: u64, meddlings: &[&'static str]) -> Vec<Vec<String>> {
    let run = async |restart| {
        let mut simulation = Simulation::start(seed).await;
        simulation.run(stop_at, true).await;
        let mut simulation = simulation.interrupt(restart).await;
        simulation.run(400, true).await;
        simulation.outcome().await
    };
    let unstopped = run(None).await;
    let mut found = Vec::new();
    for meddling in meddlings {
        let restarted = run(Some(meddling)).await;
        let differing = unstopped.iter().filter(|(part, rows)| restarted[*part] != **rows).map(|(part, rows)| {
            let (a, b) = rows.iter().zip(&restarted[part]).find(|(a, b)| a != b).unzip();
            format!("{part}: {:.600} and {:.600}", a.map_or("", |it| it), b.map_or("", |it| it))
        });
        found.push(differing.collect());
    }
    found
}

#[tokio::test(flavor = "multi_thread")]
async fn a_clean_restart_gives_the_same_world_as_never_stopping() {
    for seed in seeds(3) {
        let _seed = Seed(seed);
        let stop_at = 250 + seed * 617 % 1600;
        assert_eq!(differences(seed, stop_at, &["SELECT 1"]).await, [[""; 0]]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn that_check_catches_a_field_that_was_left_unsaved() {
    let unsaved = ["UPDATE dogs SET hunger = 0", "UPDATE avatars SET heading = 0", "DELETE FROM interlude"];
    for (meddling, differences) in unsaved.iter().zip(differences(0, 250, &unsaved).await) {
        assert!(!differences.is_empty(), "{meddling} went unnoticed");
    }
}
