//! Opens audio streams in a device's own rate, sample format and channel count, and converts their samples to and from
//! mono `f32`.

use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, Device, Error, ErrorKind, FromSample, Sample, SampleFormat, SizedSample, Stream, StreamConfig,
    SupportedBufferSize, SupportedStreamConfig,
};

const OPENING_TIME: Option<Duration> = Some(Duration::from_secs(5));
/// The length of the capture buffer to ask a device for, in milliseconds. Left to itself, a sound server may buffer two
/// seconds.
pub(super) const CAPTURE_BUFFER_MS: u32 = 40;
const PLAYBACK_BUFFER_MS: u32 = 25;
/// The least captured sound, in milliseconds, that is passed on in one piece. Some devices deliver half a millisecond
/// at a time, which would flood the microphone's queue.
const MIN_PIECE_MS: u32 = 10;

/// Calls a function that is generic over the sample type, with the type that matches a run-time `SampleFormat`. An
/// unknown format gives an error.
macro_rules! in_format {
    ($format:expr, $build:ident $arguments:tt) => {
        in_format!($format, $build $arguments, I8 i8, I16 i16, I24 cpal::I24, I32 i32, I64 i64, F32 f32, F64 f64,
            U8 u8, U16 u16, U24 cpal::U24, U32 u32, U64 u64)
    };
    ($format:expr, $build:ident $arguments:tt, $($name:ident $sample:ty),+) => {
        match $format {
            $(SampleFormat::$name => $build::<$sample> $arguments,)+
            other => Err(Error::with_message(ErrorKind::UnsupportedConfig, format!("its samples are {other}"))),
        }
    };
}

/// Returns the best audio host available now, for use on this thread.
pub fn best_host() -> cpal::Host {
    // With no sound card, ALSA would fill the terminal with its own account of that.
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok();
    cpal::default_host()
}

/// Returns the cpal audio host on which to reopen a device. It keeps `host` if that is a PulseAudio server that still
/// answers, since cpal never closes such a connection and a server allows only a few. Otherwise it returns the best
/// host available now.
pub fn host_for_reopening(host: cpal::Host) -> cpal::Host {
    if is_pulse_audio(&host) && host.devices().is_ok() { host } else { best_host() }
}

fn is_pulse_audio(host: &cpal::Host) -> bool {
    host.id().name() == "PulseAudio"
}

/// Starts capturing from a device, and passes mono samples to `on_samples`. `on_fault` is called if the stream cannot
/// go on.
pub fn capture(
    device: &Device,
    native: &SupportedStreamConfig,
    on_samples: impl FnMut(Vec<f32>) + Clone + Send + 'static,
    on_fault: impl FnMut(Error) + Clone + Send + 'static,
) -> Result<Stream, Error> {
    fn build<T: SizedSample>(
        device: &Device,
        config: StreamConfig,
        mut on_samples: impl FnMut(Vec<f32>) + Send + 'static,
        on_fault: impl FnMut(Error) + Send + 'static,
    ) -> Result<Stream, Error>
    where
        f32: FromSample<T>,
    {
        let channels = usize::from(config.channels);
        let least = (config.sample_rate / 1000 * MIN_PIECE_MS) as usize;
        let mut piece = Vec::new();
        let read = move |data: &[T], _: &_| {
            piece.extend(mono(data, channels));
            if piece.len() >= least {
                on_samples(std::mem::take(&mut piece));
            }
        };
        device.build_input_stream(config, read, only_fatal(on_fault), OPENING_TIME)
    }
    start(native, CAPTURE_BUFFER_MS, |config| {
        in_format!(native.sample_format(), build(device, config, on_samples.clone(), on_fault.clone()))
    })
}

/// Starts playing on a device. `fill` adds mono sound to a buffer of silence.
pub fn play(
    device: &Device,
    native: &SupportedStreamConfig,
    fill: impl FnMut(&mut [f32]) + Clone + Send + 'static,
    on_fault: impl FnMut(Error) + Clone + Send + 'static,
) -> Result<Stream, Error> {
    fn build<T: SizedSample + FromSample<f32>>(
        device: &Device,
        config: StreamConfig,
        mut fill: impl FnMut(&mut [f32]) + Send + 'static,
        on_fault: impl FnMut(Error) + Send + 'static,
    ) -> Result<Stream, Error> {
        let channels = usize::from(config.channels).max(1);
        let mut mix = Vec::new();
        let write = move |data: &mut [T], _: &_| {
            mix.clear();
            mix.resize(data.len() / channels, 0.0);
            fill(&mut mix);
            spread(&mix, data, channels);
        };
        device.build_output_stream(config, write, only_fatal(on_fault), OPENING_TIME)
    }
    start(native, PLAYBACK_BUFFER_MS, |config| {
        in_format!(native.sample_format(), build(device, config, fill.clone(), on_fault.clone()))
    })
}

/// Builds and starts an audio stream with a buffer of about `buffer_ms` milliseconds, or with the device's default
/// buffer if that is refused.
fn start(
    native: &SupportedStreamConfig,
    buffer_ms: u32,
    build: impl Fn(StreamConfig) -> Result<Stream, Error>,
) -> Result<Stream, Error> {
    let wanted = native.sample_rate() / 1000 * buffer_ms;
    let frames = match *native.buffer_size() {
        SupportedBufferSize::Range { min, max } => wanted.max(min).min(max),
        SupportedBufferSize::Unknown => wanted,
    };
    let short = StreamConfig { buffer_size: BufferSize::Fixed(frames), ..native.config() };
    let stream = build(short).or_else(|_| build(native.config()))?;
    stream.play()?;
    Ok(stream)
}

/// Wraps an error callback so that it skips the errors that a stream survives.
fn only_fatal(mut on_fault: impl FnMut(Error)) -> impl FnMut(Error) {
    move |error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            on_fault(error);
        }
    }
}

pub(super) fn mono<T: SizedSample>(interleaved: &[T], channels: usize) -> impl Iterator<Item = f32>
where
    f32: FromSample<T>,
{
    let value = |&sample: &T| match f32::from_sample(sample) {
        // 24 bits come in a word of 32, and cpal does not extend their sign where the driver has not.
        value if T::FORMAT == SampleFormat::I24 && value >= 1.0 => value - 2.0,
        value => value,
    };
    let mean = move |frame: &[T]| frame.iter().map(value).sum::<f32>() / frame.len() as f32;
    interleaved.chunks(channels.max(1)).map(mean)
}

fn spread<T: Sample + FromSample<f32>>(mix: &[f32], interleaved: &mut [T], channels: usize) {
    for (frame, sample) in interleaved.chunks_mut(channels).zip(mix) {
        // At exactly 1, the 24-bit formats would wrap round.
        frame.fill(T::from_sample(sample.clamp(-0.999, 0.999)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_format_and_channel_count_becomes_mono() {
        assert_eq!(Vec::from_iter(mono(&[16_384i16, 0, i16::MIN, i16::MIN], 2)), [0.25, -1.0]);
        assert_eq!(Vec::from_iter(mono(&[128u8, 192, 0], 1)), [0.0, 0.5, -1.0]);
        assert_eq!(Vec::from_iter(mono(&[cpal::I24::new(1 << 22).unwrap(); 6], 6)), [0.5]);
        assert_eq!(Vec::from_iter(mono(&[0.5f64], 0)), [0.5]);
    }

    #[test]
    fn a_negative_24_bit_sample_is_negative_with_or_without_its_sign_extended() {
        let samples = [0x00c0_0000, -0x0040_0000, 0x00ff_ffff].map(cpal::I24::new_unchecked);
        assert_eq!(Vec::from_iter(mono(&samples, 1)), [-0.5, -0.5, -1.0 / 8_388_608.0]);
    }

    #[test]
    fn the_mix_reaches_every_channel_without_wrapping() {
        let mut output = [0u16; 4];
        spread(&[0.0, 3.0], &mut output, 2);
        assert_eq!(output[..2], [32_768; 2]);
        assert!(output[2] > 65_000 && output[2] == output[3]);
    }
}
