//! One client's websocket and clock, which are the same for Courtyard and for the peer.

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

/// How far a run has got.
#[derive(Default)]
pub(super) struct Progress {
    /// How many clients are where they should be, with their dogs.
    pub ready: AtomicUsize,
    pub is_measuring: AtomicBool,
    pub is_over: AtomicBool,
}

/// What a client says and makes of what it hears.
pub(super) trait Actor: Send + 'static {
    fn receive(&mut self, message: &[u8], is_measuring: bool) -> anyhow::Result<()>;
    /// The messages of one tick.
    fn beat(&mut self, is_measuring: bool) -> Vec<Vec<u8>>;
    fn is_ready(&self) -> bool;
}

pub(super) struct Connection(WebSocketStream<MaybeTlsStream<TcpStream>>);

/// What came while the run was measuring.
#[derive(Default)]
pub(super) struct Traffic {
    /// With the websocket's own headers.
    pub bytes: usize,
    pub gaps_ms: Vec<f32>,
    /// Why it ended early.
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

    /// Each client has a beat of its own, as windows do, so messages reach the server all through a tick.
    pub async fn play<A: Actor>(mut self, mut actor: A, progress: Arc<Progress>) -> (A, Traffic) {
        let mut beat = interval_at(Instant::now() + TICK.mul_f32(rand::random()), TICK);
        beat.set_missed_tick_behavior(MissedTickBehavior::Skip);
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
                                    _ = beat.tick() => {
                                        for message in actor.beat(is_measuring) {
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
        progress.ready.fetch_add(usize::from(!was_ready), Ordering::Relaxed);
        (actor, Traffic { fault, ..traffic })
    }
}
