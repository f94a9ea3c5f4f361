//! Measures how other people's latency and the server's resources fare under one client that never reads, one that
//! floods, and thousands that join and vanish.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;
use courtyard_link::{Credentials, Link, Socket};
use courtyard_protocol::limits::SILENCE_SECONDS;
use courtyard_protocol::{Envelope, Event, Hand, Intent, Question, ToServer};
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::process::Server;
use crate::report::{Figure, Report, Target};

const TRAINERS: usize = 5;
const CALM_TIME: Duration = Duration::from_secs(15);
/// One in this many of the clients that join and vanish leaves its connection open and silent, as a pulled cable does.
/// The rest close theirs.
const SILENT_SHARE: usize = 20;
const ARRIVING_AT_ONCE: usize = 4;
/// The target for the 99th percentile of a click's latency. A click waits for the next tick, so 50 ms is the best
/// possible.
const SLOWEST_MS: f64 = 120.0;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Calm,
    Siege,
    /// The attack has stopped, and the server is given time to drop the silent connections.
    Draining,
    Over,
}

/// Returns a server's resident megabytes, and its number of open files.
fn usage_of(server: &Server) -> Option<[f64; 2]> {
    Some([server.process.megabytes()?, server.process.open_files()?])
}

async fn join(url: &str, name: &str) -> anyhow::Result<(Socket, Link)> {
    let (socket, frame) =
        Socket::join(url, Credentials::Password { name: name.into(), password: "secret".into() }).await?;
    Ok((socket, Link::new(frame)))
}

/// Joins as a well-behaved trainer, and sends clicks until the test is over. Returns each click's round-trip time in
/// milliseconds, in two lists: before the abusive clients start, and while they run.
async fn train(url: String, number: usize, phases: watch::Receiver<Phase>) -> anyhow::Result<[Vec<f64>; 2]> {
    let (mut socket, mut link) = join(&url, &format!("trainer {number}")).await?;
    let mut delays = [Vec::new(), Vec::new()];
    link.intend(Intent::Adopt { name: "Rex".into() });
    loop {
        let phase = *phases.borrow();
        if phase == Phase::Over {
            return Ok(delays);
        }
        let me = link.view().my_id;
        let began = Instant::now();
        link.use_hand(Hand::Click, link.now());
        socket.send(link.take_outgoing()).await?;
        while !link.take_events().iter().any(|event| matches!(event, Event::Hand { by, .. } if *by == me)) {
            link.receive(socket.receive().await?);
        }
        if let Some(it) = delays.get_mut(phase as usize) {
            it.push(began.elapsed().as_secs_f64() * 1000.0);
        }
        // Pause for a random time, so that the next click falls at any point of a tick.
        let mut pause = std::pin::pin!(sleep(Duration::from_micros(rand::random_range(150_000..200_000))));
        loop {
            tokio::select! {
                () = &mut pause => break,
                frame = socket.receive() => link.receive(frame?),
            }
        }
    }
}

/// Sends the same frame again and again, reads nothing, and reconnects whenever it is cut off.
async fn abuse(url: String, name: &str, frame: Vec<Envelope<ToServer>>, pause: Duration, cut_off: Arc<AtomicUsize>) {
    while let Ok((mut socket, mut link)) = join(&url, name).await {
        link.intend(Intent::Adopt { name: "Rex".into() });
        socket.send(link.take_outgoing()).await.ok();
        while socket.send(frame.clone()).await.is_ok() {
            sleep(pause).await;
        }
        cut_off.fetch_add(1, Ordering::Relaxed);
    }
}

async fn visit(url: String, number: usize) -> anyhow::Result<Option<Socket>> {
    let (mut socket, mut link) = join(&url, &format!("visitor {number}")).await?;
    link.intend(Intent::Adopt { name: "Rex".into() });
    socket.send(link.take_outgoing()).await?;
    Ok(number.is_multiple_of(SILENT_SHARE).then_some(socket))
}

/// Runs a client that never reads, a client that floods, and `visitors` clients that join and vanish. Returns the
/// server's megabytes and open files after each quarter of the visitors and once the silent connections have timed out,
/// and how often each of the two abusive clients was cut off.
async fn besiege(
    url: &str,
    visitors: usize,
    server: &Server,
    at_the_end: impl FnOnce(),
) -> anyhow::Result<(Vec<Option<[f64; 2]>>, [usize; 2])> {
    let mut abusers = JoinSet::new();
    let cut_off = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let ask = ToServer::Ask { ticket: 1, question: Question::Mind };
    abusers.spawn(abuse(url.into(), "deaf", vec![ask.into(); 20], Duration::from_millis(50), cut_off[0].clone()));
    let flood = vec![ToServer::Intent(Intent::Chat { text: "hello".into() }).into(); 2000];
    abusers.spawn(abuse(url.into(), "flooder", flood, Duration::ZERO, cut_off[1].clone()));
    let mut arriving = JoinSet::new();
    let mut left_open = Vec::new();
    let mut usage = Vec::new();
    for number in 1..=visitors {
        arriving.spawn(visit(url.into(), number));
        if arriving.len() == ARRIVING_AT_ONCE {
            left_open.extend(arriving.join_next().await.context("one is arriving")???);
        }
        if number.is_multiple_of(visitors / 4) {
            usage.push(usage_of(server));
        }
    }
    abusers.shutdown().await;
    at_the_end();
    sleep(Duration::from_secs(SILENCE_SECONDS + 10)).await;
    usage.truncate(4);
    usage.push(usage_of(server));
    Ok((usage, cut_off.map(|count| count.load(Ordering::Relaxed))))
}

/// Starts a `courtyard-server` on loopback, and measures its latency, memory and open files under two abusive clients
/// and `visitors` clients that join and vanish.
pub fn measure(visitors: usize) -> anyhow::Result<Report> {
    let data = tempfile::tempdir()?;
    let server = Server::courtyard(data.path(), &[])?;
    let url = &server.url;

    // The trainers have a separate runtime, so that the abusive clients' work in this process does not delay them.
    let watching = Runtime::new()?;
    let abusing = Runtime::new()?;
    let (phase, phases) = watch::channel(Phase::Calm);
    let trainers =
        Vec::from_iter((0..TRAINERS).map(|number| watching.spawn(train(url.clone(), number, phases.clone()))));
    std::thread::sleep(CALM_TIME);
    let before = usage_of(&server);
    phase.send_replace(Phase::Siege);
    let (usage, [deaf, flooder]) = abusing.block_on(async {
        let besieged = besiege(url, visitors, &server, || phase.send_modify(|it| *it = Phase::Draining)).await;
        phase.send_replace(Phase::Over);
        besieged
    })?;
    let mut delays = [Vec::new(), Vec::new()];
    for trainer in trainers {
        let own = watching.block_on(trainer)?.context("a trainer lost their connection")?;
        for (all, own) in delays.iter_mut().zip(own) {
            all.extend(own);
        }
    }

    let [megabytes, files] = [0, 1].map(|part| Vec::from_iter(usage.iter().map(|it| it.map(|it| it[part]))));
    let growth = |from: Option<f64>, to: Option<f64>| Some(to? - from?);
    Ok(Report(vec![
        Figure::quantile("calm_median_ms", delays[0].clone(), 0.5, Target::None),
        Figure::quantile("calm_p99_ms", delays[0].clone(), 0.99, Target::None),
        Figure::quantile("siege_median_ms", delays[1].clone(), 0.5, Target::None),
        Figure::quantile("siege_p99_ms", delays[1].clone(), 0.99, Target::AtMost(SLOWEST_MS)),
        Figure::one("deaf_cut_off", Some(deaf as f64), Target::AtLeast(1.0)),
        Figure::one("flooder_cut_off", Some(flooder as f64), Target::AtLeast(1.0)),
        Figure::one("mb_before", before.map(|it| it[0]), Target::None),
        Figure::one("mb_at_a_quarter", megabytes[0], Target::None),
        Figure::one("mb_at_half", megabytes[1], Target::None),
        Figure::one("mb_at_three_quarters", megabytes[2], Target::None),
        Figure::one("mb_at_the_end", megabytes[3], Target::None),
        Figure::one("files_before", before.map(|it| it[1]), Target::None),
        Figure::one("files_at_half", files[1], Target::None),
        Figure::one("files_at_the_end", files[3], Target::None),
        Figure::one("files_left_over", growth(before.map(|it| it[1]), files[4]), Target::AtMost(0.0)),
    ]))
}
