//! Recordings of walks, their validation, and their stored form.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::View;

/// Maximum number of samples in a recording: two minutes.
pub(crate) const MAX_SAMPLES: usize = 2400;
pub(crate) const MAX_VIEWS: usize = 12;
/// A move in one tick that is shorter than this counts as standing still.
pub(crate) const STANDING_METRES: f32 = 0.004;
/// A move in one tick that is longer than this is a teleport, and starts a new recording.
pub(crate) const TELEPORT_METRES: f32 = 1.5;
/// Maximum distance that an agent copies in one tick: a run of 4 m/s. A longer move is several delayed steps.
pub(crate) const MAX_STRIDE_METRES: f32 = 0.2;
/// Maximum distance between consecutive samples of a valid recording. It is a little above the teleport limit, since
/// removing the false pauses that network delay causes can widen a gap.
const MAX_GAP_METRES: f32 = TELEPORT_METRES + 0.1;
const MAX_COORDINATE_METRES: f32 = 1e5;

/// The version of the binary format in which a recording's samples are stored. It is written as the first byte.
const FORMAT_VERSION: u8 = 1;
pub(crate) const SAMPLE_BYTES: usize = 15;
const STEPS_PER_RADIAN: f32 = 10_000.0;

/// An avatar's position and pose at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// The position on the ground.
    pub position: Vec2,
    /// The direction in which the avatar faces, as an angle `h` along `(sin h, cos h)`.
    pub heading: f32,
    /// The angle by which the head is raised, in radians.
    pub pitch: f32,
    /// The angle by which the upper body is turned from the heading, in radians.
    pub yaw: f32,
    /// Whether a jump begins at this tick.
    pub jumps: bool,
}

impl Sample {
    /// Creates a sample of an avatar that looks straight ahead.
    pub fn new(position: Vec2, heading: f32) -> Self {
        Self { position, heading, ..Self::default() }
    }

    /// Rounds the sample to its stored precision, so that a recording is the same after a restart.
    pub(crate) fn rounded(self) -> Self {
        Self::from_bytes(&self.to_bytes())
    }

    pub(crate) fn to_bytes(self) -> [u8; SAMPLE_BYTES] {
        let angle = |radians: f32| (((radians + PI).rem_euclid(TAU) - PI) * STEPS_PER_RADIAN).round() as i16;
        let mut bytes = [u8::from(self.jumps); SAMPLE_BYTES];
        bytes[..8].copy_from_slice(self.position.to_array().map(f32::to_le_bytes).as_flattened());
        bytes[8..14]
            .copy_from_slice([self.heading, self.pitch, self.yaw].map(|it| angle(it).to_le_bytes()).as_flattened());
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8; SAMPLE_BYTES]) -> Self {
        let metres = |at: usize| f32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        // Rounding can take half a turn just past π, from where it would wrap round.
        let angle = |at: usize| f32::from(i16::from_le_bytes([bytes[at], bytes[at + 1]]).clamp(-31_415, 31_415));
        let [heading, pitch, yaw] = [8, 10, 12].map(|at| angle(at) / STEPS_PER_RADIAN);
        Self { position: Vec2::new(metres(0), metres(4)), heading, pitch, yaw, jumps: bytes[14] & 1 == 1 }
    }
}

/// One leg as a person walked it: samples 50 ms apart, and what was in view. It has at least two samples, and a view at
/// the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Recording {
    pub(crate) samples: Vec<Sample>,
    pub(crate) views: Vec<(usize, View)>,
    pub(crate) partner: Option<Vec2>,
}

/// A deserialised recording that has yet to be validated.
#[derive(Deserialize)]
struct Unchecked {
    samples: Vec<Sample>,
    views: Vec<(usize, View)>,
    partner: Option<Vec2>,
}

/// Why stored data is not a valid [`Recording`].
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    #[error("its samples are in an unknown layout")]
    UnknownLayout,
    #[error("its last sample is cut short")]
    Truncated,
    #[error("its views hold more than an eye could see")]
    InvalidView,
    #[error("it must have from 2 to {MAX_SAMPLES} samples")]
    SampleCount,
    #[error("it holds a position that is not on the ground")]
    InvalidPosition,
    #[error("it holds an angle of more than half a turn")]
    InvalidAngle,
    #[error("it leaps farther in one tick than anybody can")]
    Teleport,
    #[error("its views do not fit it")]
    MisplacedViews,
}

impl TryFrom<Unchecked> for Recording {
    /// The text that says why a deserialised recording is invalid, which serde puts in its own error.
    type Error = String;

    fn try_from(Unchecked { samples, views, partner }: Unchecked) -> Result<Self, String> {
        let recording = Self { samples, views, partner };
        recording.check().map_err(|cause| format!("a recording cannot be used: {cause}"))?;
        Ok(recording)
    }
}

impl Recording {
    /// Rebuilds a recording from its stored parts. `bytes` is what [`Recording::sample_bytes`] returned.
    #[doc(hidden)]
    pub fn restore(bytes: &[u8], views: Vec<(usize, View)>, partner: Option<Vec2>) -> Result<Self, RecordingError> {
        let Some((&FORMAT_VERSION, bytes)) = bytes.split_first() else {
            return Err(RecordingError::UnknownLayout);
        };
        let (samples, rest) = bytes.as_chunks();
        if !rest.is_empty() {
            return Err(RecordingError::Truncated);
        } else if !views.iter().all(|(_, view)| view.is_valid()) {
            return Err(RecordingError::InvalidView);
        }
        let recording = Self { samples: samples.iter().map(Sample::from_bytes).collect(), views, partner };
        recording.check()?;
        Ok(recording)
    }

    /// Checks that the recording is safe to imitate: its length, positions and angles are in range, it has no teleport,
    /// and its views are in order from the first sample.
    fn check(&self) -> Result<(), RecordingError> {
        let Self { samples, views, partner } = self;
        if !(2..=MAX_SAMPLES).contains(&samples.len()) {
            Err(RecordingError::SampleCount)
        } else if !self
            .points()
            .chain(*partner)
            .all(|point| point.abs().cmple(Vec2::splat(MAX_COORDINATE_METRES)).all())
        {
            Err(RecordingError::InvalidPosition)
        } else if !samples.iter().flat_map(|it| [it.heading, it.pitch, it.yaw]).all(|angle| angle.abs() <= PI) {
            Err(RecordingError::InvalidAngle)
        } else if samples.windows(2).any(|pair| pair[0].position.distance(pair[1].position) > MAX_GAP_METRES) {
            Err(RecordingError::Teleport)
        } else if views.len() > MAX_VIEWS
            || views.first().is_none_or(|(at, _)| *at != 0)
            || !views.is_sorted_by(|(a, _), (b, _)| a < b)
            || !views.iter().all(|(at, _)| *at < samples.len() - 1)
        {
            Err(RecordingError::MisplacedViews)
        } else {
            Ok(())
        }
    }

    /// Encodes the samples for storage: the byte 1, and then 15 bytes for each sample. Those are x and z as `f32`, the
    /// heading, pitch and yaw as `i16` in ten-thousandths of a radian, and a byte whose lowest bit is a jump, all
    /// little-endian.
    #[doc(hidden)]
    pub fn sample_bytes(&self) -> Vec<u8> {
        [FORMAT_VERSION].into_iter().chain(self.samples.iter().flat_map(|sample| sample.to_bytes())).collect()
    }

    /// Returns the samples, one for each tick.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Returns what was in view at the start and after each stop, each with the index of its sample.
    pub fn views(&self) -> &[(usize, View)] {
        &self.views
    }

    /// Returns the position of whoever the person spoke to at the end of the walk.
    pub fn partner(&self) -> Option<Vec2> {
        self.partner
    }

    /// Returns whether the walk covers more ground than anybody could run in its time.
    #[doc(hidden)]
    pub fn is_too_fast(&self) -> bool {
        crate::path::Path::new(self.points()).length()
            > 1.01 * MAX_STRIDE_METRES * self.samples.len() as f32 + TELEPORT_METRES
    }

    /// Returns the position at which the walk ends.
    pub fn end(&self) -> Vec2 {
        self.samples[self.samples.len() - 1].position
    }

    /// Returns a simplified path of at most `max_points` points, for drawing.
    pub fn outline(&self, max_points: usize) -> Vec<Vec2> {
        crate::path::Path::new(self.points()).outline(max_points)
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Vec2> {
        self.samples.iter().map(|sample| sample.position)
    }
}
