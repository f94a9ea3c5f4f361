//! Measures how the cost of each dog, client, recording and audit row changes when there are ten times as many.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use courtyard_imitation::{Act, Graph, Lawn, Recorder, Recording, Sample, Situation, View, Walk};
use courtyard_link::{Credentials, Link, Socket};
use courtyard_protocol::limits::DOGS_PER_PERSON;
use courtyard_protocol::{HostOrder, Intent, TICKS_PER_SECOND, ToServer, walk};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

use super::load::{self, LoadPlan, Spread};
use super::{TrainedDog, brains};
use crate::process::{Server, program};
use crate::report::{Figure, Report, Target};

pub const PARTS: [&str; 5] = ["dogs", "clients", "recordings", "audit_rows", "start"];
const SECONDS: u64 = 30;
/// The two numbers of recorded walks in a learning graph at which the cost per recording is compared. A graph keeps at
/// most 400.
const RECORDINGS: [usize; 2] = [40, 400];
const AUDIT_ROWS: [usize; 2] = [10_000, 100_000];
/// How many host orders are sent at once to fill the audit log, which is the most that the rate limit allows.
const BURST_ORDERS: usize = 40;
/// How long to wait between bursts of host orders, for the rate limit to refill.
const BURST_TICKS: u64 = 4 * TICKS_PER_SECOND;
const TIMED_ROWS: usize = 5000;
const STORED_DOGS: usize = 10_000;

/// Returns three figures: the cost per item among few, the cost among many, and their ratio.
fn growth(group: &'static str, counts: [usize; 2], [few, many]: [Option<f64>; 2]) -> [Figure; 3] {
    [
        Figure::one("few_us", few, Target::None).of(counts[0]),
        Figure::one("many_us", many, Target::None).of(counts[1]),
        Figure::one("growth", many.zip(few).map(|(many, few)| many / few), Target::AtMost(1.5)),
    ]
    .map(|figure| Figure { group, ..figure })
}

/// Runs the parts named in `only`, or all of them if it is empty.
pub fn measure(trained_dogs: &Arc<[TrainedDog]>, only: &[String]) -> anyhow::Result<Report> {
    let runtime = tokio::runtime::Runtime::new()?;
    let mut figures = Vec::new();
    for part in PARTS.into_iter().filter(|part| only.is_empty() || only.iter().any(|it| it == part)) {
        match part {
            "dogs" => {
                let cost = |dogs| brains::dogs(trained_dogs, dogs, SECONDS).map(|report| report.value("dog_tick_us"));
                figures.extend(growth("dog_tick", [100, 1000], [cost(100)?, cost(1000)?]));
            }
            "clients" => figures.extend(growth(
                "client_tick",
                [100, 1000],
                [client(trained_dogs, 100)?, client(trained_dogs, 1000)?],
            )),
            "recordings" => {
                let [few, many] = RECORDINGS.map(recordings);
                let groups = ["recording_learned", "recording_woken", "recording_weighed"].into_iter().enumerate();
                figures
                    .extend(groups.flat_map(|(it, group)| growth(group, RECORDINGS, [Some(few[it]), Some(many[it])])));
            }
            "audit_rows" => {
                let [few, many] = runtime.block_on(audit_rows())?;
                let groups = ["audit_row_written", "audit_row_replayed", "audit_row_exported"].into_iter().enumerate();
                figures.extend(groups.flat_map(|(it, group)| growth(group, AUDIT_ROWS, [few[it], many[it]])));
            }
            _ => figures.extend(runtime.block_on(start(&trained_dogs[0]))?),
        }
    }
    Ok(Report(figures))
}

/// Returns the server's CPU time per tick for one client and their dog, in microseconds.
fn client(trained_dogs: &Arc<[TrainedDog]>, clients: usize) -> anyhow::Result<Option<f64>> {
    let trained_dogs = trained_dogs.clone();
    let spread = Spread::Lawn;
    let plan = LoadPlan {
        clients,
        dogs: clients,
        trained_dogs,
        seconds: SECONDS,
        are_walkers: false,
        spread,
        skips_warm_up: false,
    };
    let cores = load::measure(&plan, None)?.value("server_cpu");
    Ok(cores.map(|cores| cores * 1e6 / (clients as f64 * TICKS_PER_SECOND as f64)))
}

/// Times `work` several times, each on a fresh copy of the input. Returns the best time divided by `count`, in
/// microseconds.
fn microseconds_each<I: Clone, T>(count: usize, input: &I, mut work: impl FnMut(I) -> T) -> f64 {
    let run = |_| {
        let input = input.clone();
        let began = Instant::now();
        let _made = black_box(work(input));
        began.elapsed().as_secs_f64() * 1e6 / count as f64
    };
    (0..9).map(run).fold(f64::INFINITY, f64::min)
}

/// Returns three costs per recorded walk, in microseconds, for a learning graph of `count` walks: adding it to the
/// graph, restoring the graph from its saved form, and considering it when choosing a walk to imitate.
fn recordings(count: usize) -> [f64; 3] {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut recording = |_| {
        let mut recorder = Recorder::default();
        let mut sample = Sample::default();
        for _ in 0..8 * TICKS_PER_SECOND {
            sample.heading += random.random_range(-0.1..0.1);
            sample.position += walk::stride(walk::facing(sample.heading), false);
            recorder.watch(sample, |_| View::new([("fountain".into(), random.random_range(1.0..20.0))], []));
        }
        recorder.finish(None)
    };
    let walks: Vec<Recording> = (0..count).filter_map(&mut recording).collect();
    // Fill in every name, as a world does. With AVX-512, glibc is ten times slower to compare empty strings.
    let door =
        |room| Act::new(format!("EnterScene(Room{room})"), "Hall", format!("Room{room}")).within("School", "Guest");
    let doors = Vec::from_iter((0..count).map(|number| [door(number / 10)]));
    let learn = |walks: Vec<Recording>| {
        let mut graph = Graph::default();
        for (door, walk) in doors.iter().zip(walks) {
            graph.move_to(None);
            graph.learn(door, door, "", Some(walk));
        }
        graph
    };
    let memory = learn(walks.clone()).memory().clone();
    let offered = Vec::from_iter(walks.iter().map(|walk| (walk, 1)));
    let view = View::default();
    let end = |_: &Recording| Vec2::Y * 14.0;
    let situation = Situation::new(Vec2::ZERO, &view, &end);
    [
        microseconds_each(count, &walks, learn),
        microseconds_each(count, &memory, Graph::restore),
        microseconds_each(count, &(), |()| Walk::imitating(&offered, &situation, &Lawn, &mut random)),
    ]
}

async fn join(server: &Server) -> anyhow::Result<(Socket, Link)> {
    let ann = Credentials::Password { name: "ann".into(), password: "secret".into() };
    let (socket, frame) = Socket::join(&server.url, ann).await?;
    Ok((socket, Link::new(frame)))
}

/// Sends the link's intents to a lockstep server, and lets `ticks` pass.
async fn wait(socket: &mut Socket, link: &mut Link, ticks: u64) -> anyhow::Result<()> {
    let until = link.now() + ticks;
    let mut outgoing = link.take_outgoing();
    outgoing.push(ToServer::Wait { until }.into());
    socket.send(outgoing).await?;
    while link.now() < until {
        link.receive(socket.receive().await?);
    }
    Ok(())
}

/// Returns three costs per audit row at each size of log, in microseconds: writing, replaying and exporting.
async fn audit_rows() -> anyhow::Result<[[Option<f64>; 3]; 2]> {
    let data = tempfile::tempdir()?;
    let server = Server::courtyard(data.path(), &["--lockstep", "--host", "ann"])?;
    let (mut socket, mut link) = join(&server).await?;
    let mut written = 0;
    let mut costs = [[None; 3]; 2];
    for (rows, costs) in AUDIT_ROWS.into_iter().zip(&mut costs) {
        let mut before = None;
        while written < rows {
            if written + TIMED_ROWS == rows {
                before = server.process.cpu_seconds();
            }
            for amount in written..written + BURST_ORDERS {
                link.intend(Intent::Host(HostOrder::Credit { person: None, amount: 1 + amount as i64 % 7 }));
            }
            wait(&mut socket, &mut link, BURST_TICKS).await?;
            written += BURST_ORDERS;
        }
        let writing =
            server.process.cpu_seconds().zip(before).map(|(after, before)| (after - before) / TIMED_ROWS as f64);
        let each = |task: &[&str]| command_seconds(data.path(), task).map(|seconds| Some(seconds / rows as f64));
        *costs = [writing, each(&["audit"])?, each(&["export", "log", "-"])?].map(|seconds| Some(seconds? * 1e6));
    }
    let rows = count(data.path(), "audit_log").await?;
    ensure!(rows >= AUDIT_ROWS[1], "the log has only {rows} rows");
    Ok(costs)
}

fn command_seconds(data: &Path, task: &[&str]) -> anyhow::Result<f64> {
    let began = Instant::now();
    let status =
        Command::new(program("courtyard-server")?).args(task).arg("--data").arg(data).stdout(Stdio::null()).status()?;
    ensure!(status.success(), "courtyard-server {} failed", task[0]);
    Ok(began.elapsed().as_secs_f64())
}

async fn count(data: &Path, table: &str) -> anyhow::Result<usize> {
    let mut database = SqliteConnectOptions::new().filename(data.join("world.db")).connect().await?;
    let select = sqlx::query_scalar::<_, u32>(AssertSqlSafe(format!("SELECT count(*) FROM {table}")));
    Ok(select.fetch_one(&mut database).await? as usize)
}

/// Measures the time from starting a server that stores thousands of trained dogs to the first frame of somebody who
/// owns eight.
async fn start(trained_dog: &TrainedDog) -> anyhow::Result<Vec<Figure>> {
    let data = tempfile::tempdir()?;
    let server = Server::courtyard(data.path(), &["--lockstep"])?;
    let (mut socket, mut link) = join(&server).await?;
    for _ in 0..DOGS_PER_PERSON {
        for intent in trained_dog.import("ann", "Rex") {
            link.intend(intent);
        }
        wait(&mut socket, &mut link, 1).await?;
    }
    drop(server);
    multiply(data.path(), STORED_DOGS / DOGS_PER_PERSON - 1).await?;

    let began = Instant::now();
    let server = Server::courtyard(data.path(), &[])?;
    let listening = began.elapsed().as_secs_f64();
    let (_socket, link) = join(&server).await?;
    let playing = began.elapsed().as_secs_f64();
    let stored = count(data.path(), "dogs").await?;
    ensure!(link.view().dogs.len() == DOGS_PER_PERSON, "the dogs did not wake");
    let megabytes = data.path().join("world.db").metadata()?.len() as f64 / 1e6;
    let figures = [
        Figure::one("listening_s", Some(listening), Target::AtMost(2.0)),
        Figure::one("first_frame_s", Some(playing), Target::AtMost(2.0)),
        Figure::one("database_mb", Some(megabytes), Target::None),
    ];
    Ok(figures.map(|figure| Figure { group: "start", ..figure.of(stored) }).into())
}

/// Fills a database with copies of its one account and that account's dogs.
async fn multiply(data: &Path, copies: usize) -> anyhow::Result<()> {
    let options = SqliteConnectOptions::new().filename(data.join("world.db"));
    let mut database = options.pragma("journal_mode", "OFF").pragma("synchronous", "OFF").connect().await?;
    for table in ["accounts", "dogs", "tricks", "cues", "examples", "tuples", "trials"] {
        let columns = sqlx::query_scalar::<_, String>("SELECT name FROM pragma_table_info(?) ORDER BY cid").bind(table);
        let values = columns.fetch_all(&mut database).await?.into_iter().map(|column| match (table, column.as_str()) {
            ("accounts", "name" | "name_key" | "likeness") => format!("{column} || copy"),
            ("accounts", "id") | (_, "owner_id") => format!("{column} + copy"),
            ("dogs", "id") | (_, "dog_id") => format!("{column} + copy * {DOGS_PER_PERSON}"),
            _ => column,
        });
        let insert = format!(
            "WITH RECURSIVE copies (copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < {copies}),
                  originals AS MATERIALIZED (SELECT * FROM {table})
             INSERT INTO {table} SELECT {} FROM copies CROSS JOIN originals",
            Vec::from_iter(values).join(", ")
        );
        sqlx::raw_sql(AssertSqlSafe(insert))
            .execute(&mut database)
            .await
            .with_context(|| format!("copying {table}"))?;
    }
    sqlx::raw_sql("UPDATE world SET next_dog_id = (SELECT max(id) + 1 FROM dogs)").execute(&mut database).await?;
    database.close().await?;
    // Sync now, or the server's first commit would wait for all these rows to reach the disk.
    Ok(std::fs::File::open(data.join("world.db"))?.sync_all()?)
}
