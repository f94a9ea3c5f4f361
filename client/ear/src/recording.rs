//! Reads sound files into mono samples at the ear's rate.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

use crate::RATE;
use crate::resample::{RATES, Resampler};
use crate::unsupported::UnsupportedFormat;

const LONGEST_MINUTES: usize = 30;
const LARGEST_FILE_BYTES: u64 = 400_000_000;

/// Why a sound cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SoundError {
    /// A file could not be opened or decoded, or is too long.
    #[error("cannot read the sound file {}: {cause}", path.display())]
    File {
        /// The path of the file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// This sample rate is too low or too high.
    #[error("its sample rate is {0} Hz, and must be from {low} to {high} Hz", low = RATES.start(), high = RATES.end())]
    Rate(u32),
}

/// A whole mono sound at [`RATE`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording(Vec<f32>);

impl Recording {
    /// Reads a WAV, AIFF, FLAC, Ogg Vorbis, MP3 or M4A (AAC or ALAC) file, and mixes its channels to mono. The file may
    /// hold up to 400 MB and 30 minutes, or fewer minutes at a rate above 48 kHz.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened or decoded, or is too long. For another format, such as Opus, the message says how
    /// to convert it.
    pub fn read(path: &Path) -> Result<Self, SoundError> {
        let fail = |cause: String| SoundError::File { path: path.into(), cause };
        // Opening a pipe or a device could block for ever.
        let metadata = path.metadata().map_err(|error| fail(error.to_string()))?;
        if !metadata.is_file() {
            return Err(fail("it is not a file".into()));
        }
        if metadata.len() > LARGEST_FILE_BYTES {
            return Err(fail(format!("it is larger than {} MB", LARGEST_FILE_BYTES / 1_000_000)));
        }
        let bytes = std::fs::read(path).map_err(|error| fail(error.to_string()))?;
        if bytes.is_empty() {
            return Err(fail("it is empty".into()));
        }
        if let Some(format) = UnsupportedFormat::declared_by(&bytes) {
            return Err(fail(format.advice(path)));
        }
        let bytes = crate::wav::repaired(&bytes).unwrap_or(bytes);
        // The decoder's arithmetic trusts some header fields, and a damaged file must not end the program.
        let decoded = std::panic::catch_unwind(|| decode(bytes)).map_err(|_| fail("it is damaged".into()))?;
        let (samples, rate) = decoded.map_err(|error| fail(explain(&error, path)))?;
        Self::new(&samples, rate).map_err(|error| fail(error.to_string()))
    }

    /// Makes a recording from mono samples at `rate` hertz, by resampling them to [`RATE`].
    ///
    /// # Errors
    ///
    /// If the rate is too low or too high.
    pub fn new(samples: &[f32], rate: u32) -> Result<Self, SoundError> {
        Resampler::convert(samples, rate, RATE).map(Self)
    }

    /// The samples, from -1 to 1.
    pub fn samples(&self) -> &[f32] {
        &self.0
    }

    /// Returns the recording's samples, resampled to `rate` hertz.
    ///
    /// # Errors
    ///
    /// If the rate is too low or too high.
    pub fn at_rate(&self, rate: u32) -> Result<Vec<f32>, SoundError> {
        Resampler::convert(&self.0, RATE, rate)
    }

    /// The length of the sound, in seconds.
    pub fn seconds(&self) -> f64 {
        self.0.len() as f64 / f64::from(RATE)
    }
}

fn decode(bytes: Vec<u8>) -> Result<(Vec<f32>, u32), DecodeError> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut format =
        symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?;
    let no_sound = || DecodeError::DecodeError("it holds no sound");
    let track = format.default_track(TrackType::Audio).ok_or_else(no_sound)?;
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or_else(no_sound)?;
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
    let track_id = track.id;

    let mut mono = Vec::new();
    let mut interleaved = Vec::<f32>::new();
    let mut rate = 0;
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track_id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // What there is of a file that was cut short is still worth hearing.
            Err(DecodeError::IoError(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error),
        };
        let decoded = decoder.decode(&packet)?;
        rate = decoded.spec().rate();
        let channels = decoded.spec().channels().count().max(1);
        interleaved.resize(decoded.samples_interleaved(), 0.0);
        decoded.copy_to_slice_interleaved(&mut interleaved);
        mono.extend(interleaved.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32));
        if mono.len() > LONGEST_MINUTES * 60 * rate.min(48_000) as usize {
            return Err(DecodeError::LimitError("it is longer than 30 minutes at 48 kHz"));
        }
    }
    if mono.is_empty() { Err(no_sound()) } else { Ok((mono, rate)) }
}

fn explain(error: &DecodeError, path: &Path) -> String {
    // A recorder writes an M4A file's index last.
    if matches!(error, DecodeError::Unsupported(detail) if detail.contains("missing moov")) {
        return "it is cut short".into();
    }
    if let Some(format) = UnsupportedFormat::from_error(error) {
        return format.advice(path);
    }
    match error {
        DecodeError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => "it is cut short".into(),
        DecodeError::DecodeError(detail) | DecodeError::LimitError(detail) => (*detail).into(),
        other => other.to_string(),
    }
}
