//! Non-blocking logging to standard error. A paused terminal or an unread pipe must never stall the server.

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

/// The capacity of the queue of lines to write. Lines beyond it are dropped, and counted.
const WAITING_LINES: usize = 4096;
/// The period over which repeats of a log line are counted, so that excess ones can be suppressed.
const PERIOD: Duration = Duration::from_secs(10);
/// The most times that the same log line is written in one counting period. Further repeats are only counted.
const REPEATS_WRITTEN: usize = 3;
/// The most distinct log lines whose repeats are counted in one period. Any other line is written every time.
const COUNTED_LINES: usize = 1000;
/// How long a program that is ending waits for its last log lines to be written.
const FLUSH_TIME: Duration = Duration::from_secs(1);

/// A request to the thread that writes the log.
enum Job {
    Write(Vec<u8>),
    /// A request to signal, by dropping the sender, that every earlier line has been written.
    Flush(mpsc::Sender<()>),
}

/// Counts of the log lines that were repeated, or dropped because the queue was full, since the last summary of them.
#[derive(Default)]
struct RepeatCount {
    /// How many times each distinct line has been logged since repeats were last summarised.
    lines: Mutex<BTreeMap<String, usize>>,
    dropped: AtomicUsize,
}

/// A handle to the logging thread. Install it in a `tracing` subscriber twice: as the writer, and as a layer that
/// suppresses repeated lines.
#[doc(hidden)]
#[derive(Clone)]
pub struct Log {
    jobs: SyncSender<Job>,
    tally: Arc<RepeatCount>,
}

impl Log {
    /// Starts the thread that writes to standard error.
    pub fn start() -> Self {
        let (jobs, inbox) = mpsc::sync_channel(WAITING_LINES);
        let tally = Arc::<RepeatCount>::default();
        let log = Self { jobs, tally: tally.clone() };
        std::thread::spawn(move || write_jobs(&inbox, &tally));
        log
    }

    /// Waits up to a second for everything that has been logged to be written.
    pub fn flush_briefly(&self) {
        self.tally.summarise();
        let (done, flushed) = mpsc::channel();
        if self.jobs.try_send(Job::Flush(done)).is_ok() {
            flushed.recv_timeout(FLUSH_TIME).ok();
        }
    }
}

fn write_jobs(inbox: &Receiver<Job>, tally: &RepeatCount) {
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

impl RepeatCount {
    /// Logs how many lines were suppressed or dropped, and begins a new period.
    fn summarise(&self) {
        let lines = std::mem::take(&mut *lock(&self.lines));
        for (line, count) in lines.into_iter().filter(|(_, count)| *count > REPEATS_WRITTEN) {
            tracing::warn!(more_times = count - REPEATS_WRITTEN, line = line.trim(), "a line was repeated");
        }
        let lines = self.dropped.swap(0, Ordering::Relaxed);
        if lines > 0 {
            tracing::warn!(lines, "some lines were dropped, since nobody was reading the log");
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

/// Queues bytes for the logging thread. Each write must consist of whole lines, since any write may be dropped.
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
