//! One load-test client's websocket and timer. The same code drives Courtyard and the peer server that it is compared
//! with.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, bail};
use courtyard_protocol::TICKS_PER_SECOND;
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, MissedTickBehavior, interval_at};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND);

/// The progress of a load test, shared by all its clients.
#[derive(Default)]
pub(super) struct Progress {
    /// How many clients are ready for measuring to start: they have reached their positions and have their dogs, or
    /// have failed.
    pub ready: AtomicUsize,
    pub is_measuring: AtomicBool,
    pub is_over: AtomicBool,
}

/// A load-test client's behaviour. There is one implementation for Courtyard's protocol, and one for that of the server
/// that it is compared with.
pub(super) trait Actor: Send + 'static {
    fn receive(&mut self, message: &[u8], is_measuring: bool) -> anyhow::Result<()>;
    /// Advances the client by one tick, and returns the messages to send.
    fn tick(&mut self, is_measuring: bool) -> Vec<Vec<u8>>;
    fn is_ready(&self) -> bool;
}

pub(super) struct Connection(WebSocketStream<MaybeTlsStream<TcpStream>>);

/// What one connection received during the measured part of a load test.
#[derive(Default)]
pub(super) struct Traffic {
    /// The bytes received, including websocket headers.
    pub bytes: usize,
    pub gaps_ms: Vec<f32>,
    /// Why the connection ended early, if it did.
    pub fault: Option<String>,
}

impl Connection {
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let config = WebSocketConfig::default().read_buffer_size(8 * 1024);
        Ok(Self(connect_async_with_config(url, Some(config), true).await?.0))
    }

    pub async fn send(&mut self, message: Vec<u8>) -> anyhow::Result<()> {
        Ok(self.0.send(Message::binary(message)).await?)
    }

    pub async fn receive(&mut self) -> anyhow::Result<Bytes> {
        loop {
            match self.0.next().await.context("the server hung up")?? {
                Message::Binary(bytes) => return Ok(bytes),
                Message::Close(close) => bail!("the server closed the connection: {close:?}"),
                _ => {}
            }
        }
    }

    /// Runs a client on this connection until the load test is over. Each client's tick timer has a random phase, as
    /// real clients' timers do, so messages reach the server all through a tick.
    pub async fn play<A: Actor>(mut self, mut actor: A, progress: Arc<Progress>) -> (A, Traffic) {
        let mut timer = interval_at(Instant::now() + TICK.mul_f32(rand::random()), TICK);
        timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut traffic = Traffic::default();
        let mut heard = Instant::now();
        let mut was_ready = false;
        let playing = async {
            while !progress.is_over.load(Ordering::Relaxed) {
                let is_measuring = progress.is_measuring.load(Ordering::Relaxed);
                tokio::select! {
                    biased;
                    message = self.receive() => {
                        let message = message?;
                        let last = std::mem::replace(&mut heard, Instant::now());
                        if is_measuring {
                            traffic.bytes += message.len() + if message.len() < 126 { 2 } else { 4 };
                            traffic.gaps_ms.push((heard - last).as_secs_f32() * 1000.0);
                        }
                        actor.receive(&message, is_measuring)?;
                    }
                    _ = timer.tick() => {
                        for message in actor.tick(is_measuring) {
                            self.send(message).await?;
                        }
                    }
                }
                if !was_ready && actor.is_ready() {
                    was_ready = true;
                    progress.ready.fetch_add(1, Ordering::Relaxed);
                }
            }
            anyhow::Ok(())
        };
        let fault = playing.await.err().map(|error| format!("{error:#}"));
        // A client that has failed must not keep the others waiting.
        if !was_ready {
            progress.ready.fetch_add(1, Ordering::Relaxed);
        }
        (actor, Traffic { fault, ..traffic })
    }
}
