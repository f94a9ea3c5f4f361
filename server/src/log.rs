//! A log on standard error that never makes its writers wait. A terminal may be paused, and a pipe may go unread.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::Context;

use crate::lock;

/// The lines that may wait to be written. More are dropped, and counted.
const WAITING_LINES: usize = 4096;
/// Within one period a line is written so many times, and is then only counted. So many different ones are counted.
const PERIOD: Duration = Duration::from_secs(10);
const REPEATS_WRITTEN: usize = 3;
const COUNTED_LINES: usize = 1000;
/// How long a program that is ending waits for its last lines.
const FLUSH_TIME: Duration = Duration::from_secs(1);

enum Job {
    Write(Vec<u8>),
    /// The sender is dropped when all that came before is written.
    Flush(mpsc::Sender<()>),
}

#[derive(Default)]
struct Tally {
    /// How often each line has come in this period.
    lines: Mutex<BTreeMap<String, usize>>,
    dropped: AtomicUsize,
}

/// Give it to the subscriber both as its writer, and as a layer, which holds back repeats.
#[doc(hidden)]
#[derive(Clone)]
pub struct Log {
    jobs: SyncSender<Job>,
    tally: Arc<Tally>,
}

impl Log {
    /// Starts the thread that writes.
    pub fn start() -> Self {
        let (jobs, inbox) = mpsc::sync_channel(WAITING_LINES);
        let tally = Arc::<Tally>::default();
        let log = Self { jobs, tally: tally.clone() };
        std::thread::spawn(move || write_jobs(&inbox, &tally));
        log
    }

    /// Waits a moment for all that is logged to be written.
    pub fn flush_briefly(&self) {
        self.tally.summarise();
        let (done, flushed) = mpsc::channel();
        if self.jobs.try_send(Job::Flush(done)).is_ok() {
            flushed.recv_timeout(FLUSH_TIME).ok();
        }
    }
}

fn write_jobs(inbox: &Receiver<Job>, tally: &Tally) {
    let mut period_ends = Instant::now() + PERIOD;
    loop {
        match inbox.recv_timeout(period_ends.saturating_duration_since(Instant::now())) {
            Ok(Job::Write(line)) => drop(io::stderr().write_all(&line)),
            Ok(Job::Flush(done)) => drop(done),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if Instant::now() >= period_ends {
            tally.summarise();
            period_ends = Instant::now() + PERIOD;
        }
    }
}

impl Tally {
    /// Says what was left out, and begins a new period.
    fn summarise(&self) {
        let lines = std::mem::take(&mut *lock(&self.lines));
        for (line, count) in lines.into_iter().filter(|(_, count)| *count > REPEATS_WRITTEN) {
            tracing::warn!(more_times = count - REPEATS_WRITTEN, line = line.trim(), "a line was repeated");
        }
        match self.dropped.swap(0, Ordering::Relaxed) {
            0 => {}
            lines => tracing::warn!(lines, "some lines were dropped, since nobody was reading the log"),
        }
    }
}

impl<S: Subscriber> Layer<S> for Log {
    fn event_enabled(&self, event: &Event, _: Context<S>) -> bool {
        let mut line = String::new();
        event.record(&mut |field: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            write!(line, "{field}={value:?} ").ok();
        });
        let lines = &mut *lock(&self.tally.lines);
        if lines.len() == COUNTED_LINES && !lines.contains_key(&line) {
            return true;
        }
        let count = lines.entry(line).or_default();
        *count += 1;
        *count <= REPEATS_WRITTEN
    }
}

impl<'a> MakeWriter<'a> for Log {
    type Writer = &'a Self;

    fn make_writer(&'a self) -> &'a Self {
        self
    }
}

/// Each write must be whole lines.
impl Write for &Log {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        if self.jobs.try_send(Job::Write(lines.into())).is_err() {
            self.tally.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
