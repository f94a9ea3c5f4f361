//! The Prometheus metrics that `/metrics` serves, and the heartbeat that `/healthz` checks.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

use crate::lock;

/// The upper bounds of the buckets of the timing histograms, in seconds.
const SECONDS: [f64; 20] = [
    0.0005, 0.001, 0.0015, 0.0025, 0.0035, 0.005, 0.0075, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.0225, 0.025, 0.035,
    0.05, 0.1, 0.25, 0.5, 2.5,
];

/// Why a connection was refused or cut off, as the `refusals` metric and the log classify it.
#[derive(Clone, Copy)]
pub(crate) enum CloseCause {
    /// The server, or the client's address, is at its limit of connections.
    TooManyConnections,
    /// The client needs TLS, and did not use it.
    Unencrypted,
    /// The client is a web page whose origin is not allowed.
    Origin,
    /// The client speaks another version of the protocol.
    Version,
    /// The client sent something that the protocol does not allow.
    Malformed,
    /// The client did not send its credentials in time.
    SlowSignIn,
    /// The client's sign-in was refused.
    SignInRefused,
    /// The client broke the rate limit on messages or bytes.
    Flood,
    /// The client stopped reading.
    Unread,
    /// The client stopped sending, and answered no ping.
    Silent,
    /// The engine closed the connection, as for a kick or a shutdown.
    Dismissed,
    /// The task that ran one of the client's requests panicked.
    Fault,
}

impl CloseCause {
    /// Returns the value of the `cause` label.
    pub fn label(self) -> &'static str {
        match self {
            Self::TooManyConnections => "connections",
            Self::Unencrypted => "unencrypted",
            Self::Origin => "origin",
            Self::Version => "version",
            Self::Malformed => "malformed",
            Self::SlowSignIn => "slow",
            Self::SignInRefused => "sign_in",
            Self::Flood => "flood",
            Self::Unread => "unread",
            Self::Silent => "silent",
            Self::Dismissed => "dismissed",
            Self::Fault => "fault",
        }
    }
}

/// The server's counters, gauges and histograms. [`Metrics::new`] has the help text of each.
pub(crate) struct Metrics {
    registry: Registry,
    /// When the engine's timer last fired. It fires in lockstep too, even while no world time passes.
    beat: Mutex<Instant>,
    pub ticks: Counter,
    pub tick_seconds: Histogram,
    pub turn_seconds: Histogram,
    pub sockets: Gauge,
    pub clients: Gauge,
    pub avatars: Gauge,
    pub dogs: Gauge,
    pub received_bytes: Counter,
    pub sent_bytes: Counter,
    pub sign_ins: Counter,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    pub commit_seconds: Histogram,
    pub failed_commits: Counter,
    pub is_saving: Gauge,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("courtyard");
        let it = &mut registry;
        Self {
            beat: Mutex::new(Instant::now()),
            ticks: add(it, "ticks", "Ticks since the start", Counter::default()),
            tick_seconds: add(it, "tick_seconds", "The work of one tick, with its frames", Histogram::new(SECONDS)),
            turn_seconds: add(
                it,
                "turn_seconds",
                "The time of each tick with the reading and writing of the sockets",
                Histogram::new(SECONDS),
            ),
            sockets: add(it, "sockets", "Open connections", Gauge::default()),
            clients: add(it, "clients", "People who are signed in", Gauge::default()),
            avatars: add(it, "avatars", "The same, with agents whose people are away", Gauge::default()),
            dogs: add(it, "dogs", "Dogs that are awake", Gauge::default()),
            received_bytes: add(it, "received_bytes", "Of clients' frames", Counter::default()),
            sent_bytes: add(it, "sent_bytes", "Of frames to clients", Counter::default()),
            sign_ins: add(it, "sign_ins", "People let in", Counter::default()),
            refusals: add(it, "refusals", "Connections that were refused or cut off", Family::default()),
            commit_seconds: add(it, "commit_seconds", "One attempt to save", Histogram::new(SECONDS)),
            failed_commits: add(it, "failed_commits", "Attempts to save that failed", Counter::default()),
            is_saving: add(it, "saving", "1 unless the latest attempt to save failed", Gauge::default()),
            registry,
        }
    }

    /// Counts a connection that was refused or cut off.
    pub fn refuse(&self, cause: CloseCause) {
        self.refusals.get_or_create(&[("cause", cause.label())]).inc();
    }

    pub fn beat(&self) {
        *lock(&self.beat) = Instant::now();
    }

    pub fn since_beat(&self) -> Duration {
        lock(&self.beat).elapsed()
    }

    /// Returns the metrics in Prometheus's classic text format. The library writes OpenMetrics, which differs only in
    /// leaving `_total` off a counter's name in the `HELP` and `TYPE` lines.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode_registry(&mut text, &self.registry).ok();
        let counters = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
        counters.fold(text.clone(), |text, name| text.replace(&format!(" {name} "), &format!(" {name}_total ")))
    }
}
