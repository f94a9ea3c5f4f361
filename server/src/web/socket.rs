//! A TCP socket that never blocks, and that the runtime may or may not be watching.

use std::io::{self, ErrorKind, Read, Write};
use std::task::{Context, Poll};

use tokio::io::Interest;
use tokio::net::TcpStream;

/// What is read from one client at one time, so that a flood cannot hold up a tick.
const TURN_BYTES: usize = 256 * 1024;

pub(super) struct Socket {
    stream: Stream,
    /// What is left of this turn.
    allowance: usize,
    /// What has been read, and not yet counted against the client.
    uncounted: usize,
}

enum Stream {
    Watched(TcpStream),
    /// What arrives wakes nobody.
    Unwatched(std::net::TcpStream),
    Broken,
}

impl Socket {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream: Stream::Watched(stream), allowance: TURN_BYTES, uncounted: 0 }
    }

    pub fn set_watched(&mut self, is_watched: bool) {
        self.stream = match (std::mem::replace(&mut self.stream, Stream::Broken), is_watched) {
            (Stream::Watched(stream), false) => stream.into_std().map_or(Stream::Broken, Stream::Unwatched),
            (Stream::Unwatched(stream), true) => TcpStream::from_std(stream).map_or(Stream::Broken, Stream::Watched),
            (stream, _) => stream,
        };
    }

    pub fn begin_turn(&mut self) {
        self.allowance = TURN_BYTES;
    }

    /// The whole kilobytes that have been read since the last call.
    pub fn take_kilobytes(&mut self) -> u32 {
        let kilobytes = self.uncounted / 1000;
        self.uncounted %= 1000;
        kilobytes as u32
    }

    /// One that is not watched is always ready.
    pub fn poll_ready(&self, context: &mut Context, interest: Interest) -> Poll<()> {
        match &self.stream {
            Stream::Watched(stream) if interest.is_readable() => stream.poll_read_ready(context).map(drop),
            Stream::Watched(stream) => stream.poll_write_ready(context).map(drop),
            _ => Poll::Ready(()),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.stream {
            _ if self.allowance == 0 => return Err(ErrorKind::WouldBlock.into()),
            Stream::Watched(stream) => stream.try_read(buffer)?,
            Stream::Unwatched(stream) => stream.read(buffer)?,
            Stream::Broken => 0,
        };
        // A short read has taken all that there was, and asking again would cost another system call.
        self.allowance = if count < buffer.len() { 0 } else { self.allowance.saturating_sub(count) };
        self.uncounted += count;
        Ok(count)
    }
}

impl Write for Socket {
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
