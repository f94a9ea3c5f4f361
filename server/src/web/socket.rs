//! A non-blocking TCP socket with optional TLS. It can be taken out of tokio's reactor, so that incoming data wakes no
//! task while the engine is polling it on every tick anyway.

use std::io::{self, ErrorKind, Read, Write};
use std::task::{Context, Poll};

use rustls::ServerConnection;
use tokio::io::Interest;
use tokio::net::TcpStream;

/// The most bytes that are read from one client each time that the engine polls it (a turn), so that a flood cannot
/// hold up a tick.
const TURN_BYTES: usize = 256 * 1024;

pub(super) struct Socket {
    tcp: Tcp,
    tls: Option<Box<ServerConnection>>,
}

struct Tcp {
    stream: Stream,
    /// How many more bytes may be read from this socket before the engine must move on to other work. Each turn of
    /// reading renews it.
    allowance: usize,
    /// Bytes that have been read, but not yet charged to the client's rate limit.
    uncounted: usize,
}

enum Stream {
    /// A socket that is registered with tokio's reactor, and so can wake a task.
    Watched(TcpStream),
    /// A socket that is not registered with the reactor, and must be polled.
    Unwatched(std::net::TcpStream),
    /// A socket that was lost because registering it with tokio's reactor, or deregistering it, failed.
    Broken,
}

impl Socket {
    pub fn new(stream: TcpStream, tls: Option<ServerConnection>) -> Self {
        Self {
            tcp: Tcp { stream: Stream::Watched(stream), allowance: TURN_BYTES, uncounted: 0 },
            tls: tls.map(Box::new),
        }
    }

    /// Registers the socket with tokio's reactor, or deregisters it.
    pub fn set_watched(&mut self, is_watched: bool) {
        self.tcp.stream = match (std::mem::replace(&mut self.tcp.stream, Stream::Broken), is_watched) {
            (Stream::Watched(stream), false) => stream.into_std().map_or(Stream::Broken, Stream::Unwatched),
            (Stream::Unwatched(stream), true) => TcpStream::from_std(stream).map_or(Stream::Broken, Stream::Watched),
            (stream, _) => stream,
        };
    }

    /// Starts a new round of reading from this socket, in which up to [`TURN_BYTES`] may be read.
    pub fn begin_turn(&mut self) {
        self.tcp.allowance = TURN_BYTES;
    }

    /// Returns the number of whole kilobytes that have been read since the last call.
    pub fn take_kilobytes(&mut self) -> u32 {
        let kilobytes = self.tcp.uncounted / 1000;
        self.tcp.uncounted %= 1000;
        kilobytes as u32
    }

    /// Polls for readiness to read or to write. A socket that is not registered with the reactor is always ready.
    pub fn poll_ready(&self, context: &mut Context, interest: Interest) -> Poll<()> {
        match &self.tcp.stream {
            Stream::Watched(stream) if interest.is_readable() => stream.poll_read_ready(context).map(drop),
            Stream::Watched(stream) => stream.poll_write_ready(context).map(drop),
            _ => Poll::Ready(()),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.tcp.read(buffer) };
        loop {
            match tls.reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => return read,
            }
            tls.read_tls(&mut self.tcp)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

impl Write for Socket {
    /// Writes bytes, once all earlier ones have left. With TLS, they are buffered until the next write or flush.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.flush()?;
        match &mut self.tls {
            Some(tls) => tls.writer().write(bytes),
            None => self.tcp.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|tls| tls.wants_write()) {
            if tls.write_tls(&mut self.tcp)? == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
        }
        Ok(())
    }
}

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.stream {
            _ if self.allowance == 0 => return Err(ErrorKind::WouldBlock.into()),
            Stream::Watched(stream) => stream.try_read(buffer)?,
            Stream::Unwatched(stream) => stream.read(buffer)?,
            Stream::Broken => 0,
        };
        // A short read has drained the socket, so end the turn and save a system call.
        self.allowance = if count < buffer.len() { 0 } else { self.allowance.saturating_sub(count) };
        self.uncounted += count;
        Ok(count)
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.stream {
            Stream::Watched(stream) => stream.try_write(bytes),
            Stream::Unwatched(stream) => stream.write(bytes),
            Stream::Broken => Err(ErrorKind::BrokenPipe.into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
