//! The thread that the world and its websockets share, which sleeps between ticks.
//!
//! Nothing that a client sends matters before the next tick. To wake for each message as it comes would cost several
//! times as much as reading it, so all are read together, just before the tick.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::net::TcpStream;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, yield_now};

use crate::lock;

const SOCKETS_AT_ONCE: usize = 4096;

pub(crate) struct Switchboard {
    runtime: Handle,
    /// The one that it was opened from, for work that cannot wait for a tick.
    pub office: Handle,
    /// Until then, the thread sleeps once it has nothing to do, whatever arrives.
    alarm: Arc<Mutex<Option<Instant>>>,
    /// Dropping it ends the thread.
    _stop: Option<oneshot::Sender<()>>,
}

impl Switchboard {
    /// In lockstep any message may let time pass, so there is no thread, and all runs where this is called.
    pub async fn open(lockstep: bool) -> io::Result<Self> {
        let (office, alarm) = (Handle::current(), Arc::<Mutex<Option<Instant>>>::default());
        if lockstep {
            return Ok(Self { runtime: office.clone(), office, alarm, _stop: None });
        }
        let (mut builder, set) = (Builder::new_current_thread(), alarm.clone());
        builder.enable_all().max_io_events_per_tick(SOCKETS_AT_ONCE).on_thread_park(move || {
            let alarm = lock(&set).take();
            alarm.into_iter().for_each(|alarm| std::thread::sleep(alarm.saturating_duration_since(Instant::now())));
        });
        let ((handed, handle), (stop, stopped)) = (oneshot::channel(), oneshot::channel());
        // A runtime may not be dropped inside another, so it is made where it will end.
        std::thread::Builder::new().name("world".into()).spawn(move || match builder.build() {
            Ok(runtime) => drop(handed.send(Ok(runtime.handle().clone())).map(|()| runtime.block_on(stopped))),
            Err(error) => drop(handed.send(Err(error))),
        })?;
        Ok(Self { runtime: handle.await.map_err(io::Error::other)??, office, alarm, _stop: Some(stop) })
    }

    /// From now on, what arrives on this socket is noticed only at a tick.
    pub fn adopt(&self, socket: TcpStream) -> io::Result<TcpStream> {
        let (socket, _entered) = (socket.into_std()?, self.runtime.enter());
        TcpStream::from_std(socket)
    }

    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.runtime.spawn(work)
    }

    /// Lets the frames go out, sleeps, and lets the connections read all that has come. It must run on the thread.
    pub async fn rest_until(&self, alarm: Instant) {
        // A yield ends when every other task has had its turn, and the sockets have been polled.
        yield_now().await;
        *lock(&self.alarm) = Some(alarm);
        tokio::time::sleep_until(alarm.into()).await;
        *lock(&self.alarm) = None;
        yield_now().await;
        yield_now().await;
    }
}
