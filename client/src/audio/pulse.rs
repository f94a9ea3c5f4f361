//! Lists and records the sources of a PulseAudio or PipeWire server, in its own protocol.
//!
//! cpal cannot do this safely. It does not say which sources are the speakers' monitors, and it lets the server move a
//! running stream, so that unplugging the microphone would silently put a person's calls and videos in its place.

use std::ffi::{CStr, CString};
use std::io::{self, BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::port_info::PortAvailable;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, AuthParams, AuthReply, Command, CommandReply, CreateRecordStreamReply, GetSourceInfo, Prop, Props,
    ProtocolError, PulseError, RecordStreamParams, SampleFormat, SampleSpec, SetClientNameReply, SourceInfo,
    SourceInfoList,
};

use super::device::{self, CAPTURE_BUFFER_MS};
use super::fault::{Fault, System};
use super::inputs::{InputDevice, InputKind};

/// The prefix that turns a PulseAudio source's name into the device id that the settings store.
const ID_PREFIX: &str = "pulseaudio:";
/// How long to wait for the sound server's answer before it counts as hung.
const ANSWER_TIME: Option<Duration> = Some(Duration::from_secs(5));
/// The channel number that marks a PulseAudio packet as holding a command, and not sound.
const COMMAND_CHANNEL: u32 = u32::MAX;
const LARGEST_PACKET_BYTES: u32 = 16 << 20;
const SAMPLE_BYTES: usize = size_of::<f32>();

/// A connection to the sound server, which closes when dropped.
pub(super) struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
    last_request: u32,
}

/// A running recording, which ends when this is dropped.
pub(super) struct RecordStream {
    pub rate: u32,
    socket: UnixStream,
    reader: Option<std::thread::JoinHandle<()>>,
}

impl Drop for RecordStream {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
        if let Some(reader) = self.reader.take() {
            reader.join().ok();
        }
    }
}

impl Connection {
    /// Connects to this user's sound server. Returns None if there is none.
    pub fn open() -> Result<Option<Self>, Fault> {
        let Some(socket) = pulseaudio::socket_path_from_env().and_then(|path| UnixStream::connect(path).ok()) else {
            return Ok(None);
        };
        socket.set_read_timeout(ANSWER_TIME)?;
        socket.set_write_timeout(ANSWER_TIME)?;
        let mut connection = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, last_request: 0 };

        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let auth = AuthParams { version: protocol::MAX_VERSION, supports_shm: false, supports_memfd: false, cookie };
        let reply: AuthReply = connection.ask(&Command::Auth(auth))?;
        connection.version = reply.version.min(protocol::MAX_VERSION);
        let mut props = Props::new();
        props.set(Prop::ApplicationName, c"Courtyard");
        connection.ask::<SetClientNameReply>(&Command::SetClientName(props))?;
        Ok(Some(connection))
    }

    pub fn sources(&mut self) -> Result<Vec<InputDevice>, Fault> {
        let default = match self.source(protocol::DEFAULT_SOURCE) {
            Ok(source) => Some(source.index),
            Err(ProtocolError::ServerError(PulseError::NoEntity)) => None,
            Err(error) => return Err(error.into()),
        };
        let sources: SourceInfoList = self.ask(&Command::GetSourceInfoList)?;
        let describe = |source: &SourceInfo| InputDevice {
            id: format!("{ID_PREFIX}{}", source.name.to_string_lossy()),
            name: source.description.as_ref().unwrap_or(&source.name).to_string_lossy().into(),
            kind: kind_of(source),
            is_default: Some(source.index) == default,
        };
        Ok(sources.iter().map(describe).collect())
    }

    /// Starts recording from `input`, and passes mono samples to `on_samples`. The stream is never moved to another
    /// source: if its own source goes, the server ends it and `on_fault` is called.
    pub fn record(
        mut self,
        input: &InputDevice,
        on_samples: impl FnMut(Vec<f32>) + Send + 'static,
        mut on_fault: impl FnMut(Fault) + Send + 'static,
    ) -> Result<RecordStream, Fault> {
        let name = input.id.strip_prefix(ID_PREFIX).and_then(|name| CString::new(name).ok()).ok_or(Fault::NoneFound)?;
        let source = self.source(&name)?;
        // The server converts from the device's own format, be it 24 bits or A-law.
        let sample_spec = SampleSpec { format: SampleFormat::Float32Le, ..source.sample_spec };
        let frame_bytes = u32::from(sample_spec.channels) * SAMPLE_BYTES as u32;
        let fragment_size = (sample_spec.sample_rate / 1000 * CAPTURE_BUFFER_MS).saturating_mul(frame_bytes);
        let mut props = Props::new();
        props.set(Prop::MediaName, c"Spoken cues");
        let stream: CreateRecordStreamReply = self.ask(&Command::CreateRecordStream(RecordStreamParams {
            source_index: Some(source.index),
            sample_spec,
            channel_map: source.channel_map,
            buffer_attr: BufferAttr { fragment_size, ..BufferAttr::default() },
            flags: StreamFlags { no_move: true, adjust_latency: true, ..StreamFlags::default() },
            props,
            ..RecordStreamParams::default()
        }))?;

        let socket = self.socket.get_ref().try_clone()?;
        // A virtual microphone may send nothing for as long as nobody speaks.
        socket.set_read_timeout(None)?;
        let channels = usize::from(stream.sample_spec.channels).max(1);
        let read = move || on_fault(self.read_samples(channels, on_samples).err().unwrap_or(Fault::Invalidated));
        let reader = std::thread::Builder::new().name("pulseaudio".into()).spawn(read)?;
        Ok(RecordStream { rate: stream.sample_spec.sample_rate, socket, reader: Some(reader) })
    }

    /// Reads recorded sound from the sound server, and passes it to `on_samples` as mono, until the server ends or
    /// moves the stream.
    fn read_samples(&mut self, channels: usize, mut on_samples: impl FnMut(Vec<f32>)) -> Result<(), Fault> {
        let mut bytes = Vec::new();
        loop {
            let descriptor = protocol::read_descriptor(&mut self.socket)?;
            if descriptor.length > LARGEST_PACKET_BYTES {
                return Err(Fault::Other("the sound server sent an oversized packet".into()));
            }
            let mut packet = vec![0; descriptor.length as usize];
            self.socket.read_exact(&mut packet)?;
            if descriptor.channel == COMMAND_CHANNEL {
                match Command::read_tag_prefixed(&mut &packet[..], self.version) {
                    // A server that moves the stream in spite of its flag must not be listened to either.
                    Ok((_, Command::RecordStreamKilled(_) | Command::RecordStreamMoved(_))) => return Ok(()),
                    _ => continue,
                }
            }
            bytes.append(&mut packet);
            let whole_frames = bytes.len() - bytes.len() % (channels * SAMPLE_BYTES);
            let samples = Vec::from_iter(bytes[..whole_frames].as_chunks().0.iter().copied().map(f32::from_le_bytes));
            bytes.drain(..whole_frames);
            on_samples(device::mono(&samples, channels).collect());
        }
    }

    fn source(&mut self, name: &CStr) -> Result<SourceInfo, ProtocolError> {
        self.ask(&Command::GetSourceInfo(GetSourceInfo { index: None, name: Some(name.into()) }))
    }

    fn ask<Reply: CommandReply>(&mut self, command: &Command) -> Result<Reply, ProtocolError> {
        self.last_request = self.last_request.wrapping_add(1);
        protocol::write_command_message(self.socket.get_mut(), self.last_request, command, self.version)?;
        let (_, reply) = protocol::read_reply_message(&mut self.socket, self.version)?;
        Ok(reply)
    }
}

fn kind_of(source: &SourceInfo) -> InputKind {
    let is_of_monitor_class = source.props.get(Prop::DeviceClass) == Some(b"monitor\0");
    let port = source.ports.get(source.active_port);
    if source.monitor_of_sink_index.is_some() || is_of_monitor_class {
        InputKind::Playback
    } else if port.is_some_and(|port| port.available == PortAvailable::No) {
        InputKind::EmptyJack
    } else {
        InputKind::Microphone
    }
}

impl From<ProtocolError> for Fault {
    fn from(error: ProtocolError) -> Self {
        match error {
            ProtocolError::ServerError(PulseError::AccessDenied) => Self::Blocked(System::THIS),
            ProtocolError::ServerError(PulseError::NoEntity) => Self::NoneFound,
            ProtocolError::ServerError(PulseError::Busy) => Self::Busy,
            ProtocolError::Io(error) => error.into(),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // The server has stopped, and may be starting again.
            io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe => {
                Self::Invalidated
            }
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                Self::Other("the sound server does not answer".into())
            }
            _ => Self::Other(error.to_string()),
        }
    }
}
