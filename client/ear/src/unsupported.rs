//! Names the formats that phones and chat programs record in and that no decoder here reads, and says how to convert
//! them.

use std::fmt;
use std::path::Path;

use symphonia::core::errors::Error as DecodeError;

/// How many bytes at the start of a file are searched for the name of its codec.
const HEADER_BYTES: usize = 8192;

/// An audio file format that no decoder in this crate can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnsupportedFormat {
    Opus,
    Amr,
    /// Any AAC but the low-complexity profile in mono or stereo.
    ComplexAac,
    WebM,
    WindowsMedia,
    CoreAudio,
    Other,
}

impl UnsupportedFormat {
    /// Returns the unsupported format that a file's headers declare, if any. Ask before decoding: the decoder searches
    /// an unknown file for anything like an MP3 frame, and may find one by chance.
    pub fn declared_by(file: &[u8]) -> Option<Self> {
        let header = &file[..file.len().min(HEADER_BYTES)];
        let holds = |name: &[u8]| header.windows(name.len()).any(|window| window == name);
        match file {
            [b'O', b'g', b'g', b'S', ..] if holds(b"OpusHead") => Some(Self::Opus),
            [0x1a, 0x45, 0xdf, 0xa3, ..] if holds(b"A_OPUS") => Some(Self::Opus),
            [0x1a, 0x45, 0xdf, 0xa3, ..] => Some(Self::WebM),
            [b'#', b'!', b'A', b'M', b'R', ..] => Some(Self::Amr),
            [0x30, 0x26, 0xb2, 0x75, ..] => Some(Self::WindowsMedia),
            [b'c', b'a', b'f', b'f', ..] => Some(Self::CoreAudio),
            [_, _, _, _, b'f', b't', b'y', b'p', ..] => Self::in_mp4(file),
            _ => None,
        }
    }

    /// Looks for an unsupported codec in an MP4 or 3GP file, which names each track's codec 12 bytes after the tag of
    /// its `stsd` box.
    fn in_mp4(file: &[u8]) -> Option<Self> {
        file.windows(20).filter(|window| window.starts_with(b"stsd")).find_map(|window| match &window[16..] {
            b"samr" | b"sawb" => Some(Self::Amr),
            b"Opus" => Some(Self::Opus),
            _ => None,
        })
    }

    /// Returns the unsupported format that a decoding error points to, or `None` if the error has another cause.
    pub fn from_error(error: &DecodeError) -> Option<Self> {
        match error {
            DecodeError::Unsupported(detail) if detail.starts_with("aac:") => Some(Self::ComplexAac),
            DecodeError::Unsupported(_) => Some(Self::Other),
            _ => None,
        }
    }

    /// The error message for a file in this format, with a command that makes a readable copy.
    pub fn advice(self, path: &Path) -> String {
        // Chat programs give Opus files all kinds of endings, and the copy must not replace the original.
        let is_wav = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
        let copy = path.with_extension(if is_wav { "converted.wav" } else { "wav" });
        format!("{self}; convert it with: ffmpeg -i \"{}\" -ac 1 \"{}\"", path.display(), copy.display())
    }
}

impl fmt::Display for UnsupportedFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Self::Opus => "Opus",
            Self::Amr => "AMR",
            Self::ComplexAac => "HE-AAC or another AAC than mono or stereo AAC-LC",
            Self::WebM => "WebM or Matroska",
            Self::WindowsMedia => "Windows Media",
            Self::CoreAudio => "Core Audio (CAF)",
            Self::Other => {
                return formatter.write_str("it is not WAV, AIFF, FLAC, Ogg Vorbis, MP3 or M4A (AAC or ALAC)");
            }
        };
        write!(formatter, "it is {name}, which is not supported")
    }
}
