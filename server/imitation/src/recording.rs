//! One leg, as a person walked it.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::View;

/// Two minutes.
pub(crate) const MOST_SAMPLES: usize = 2400;
pub(crate) const MOST_VIEWS: usize = 12;
/// A tick's move that is shorter than this is standing, and one that is longer than that is not walking.
pub(crate) const STANDING_METRES: f32 = 0.004;
pub(crate) const LEAP_METRES: f32 = 1.5;
/// A run of 4 m/s. A longer move in one tick is steps that arrived together, and is not copied.
pub(crate) const LONGEST_STRIDE: f32 = 0.2;
/// Taking out the waits for late steps widens a leap a little.
const WIDEST_GAP_METRES: f32 = LEAP_METRES + 0.1;
const FARTHEST_METRES: f32 = 1e5;

const LAYOUT: u8 = 1;
pub(crate) const SAMPLE_BYTES: usize = 15;
const STEPS_PER_RADIAN: f32 = 10_000.0;

/// An avatar at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// Where it stands.
    pub position: Vec2,
    /// It faces along `(sin, cos)` of this.
    pub heading: f32,
    /// How far the head is raised.
    pub pitch: f32,
    /// How far the upper body is turned from the heading.
    pub yaw: f32,
    /// Whether a jump begins.
    pub jumps: bool,
}

impl Sample {
    /// An avatar that looks straight ahead.
    pub fn new(position: Vec2, heading: f32) -> Self {
        Self { position, heading, ..Self::default() }
    }

    /// As it is stored, so that a recording is the same after a restart.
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

/// Samples 50 ms apart, keyed by what was in view. It has at least two samples, and a view at the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Recording {
    pub(crate) samples: Vec<Sample>,
    pub(crate) views: Vec<(usize, View)>,
    pub(crate) partner: Option<Vec2>,
}

#[derive(Deserialize)]
struct Unchecked {
    samples: Vec<Sample>,
    views: Vec<(usize, View)>,
    partner: Option<Vec2>,
}

impl TryFrom<Unchecked> for Recording {
    type Error = String;

    fn try_from(Unchecked { samples, views, partner }: Unchecked) -> Result<Self, String> {
        let recording = Self { samples, views, partner };
        recording.check().map(|()| recording).map_err(|cause| format!("a recording cannot be used: {cause}"))
    }
}

impl Recording {
    /// From the parts of one that was stored. An error says what is wrong with them.
    #[doc(hidden)]
    pub fn restore(bytes: &[u8], views: Vec<(usize, View)>, partner: Option<Vec2>) -> Result<Self, String> {
        let Some((&LAYOUT, bytes)) = bytes.split_first() else {
            return Err("its samples are in an unknown layout".into());
        };
        let (samples, rest) = bytes.as_chunks();
        if !rest.is_empty() {
            return Err("its last sample is cut short".into());
        } else if !views.iter().all(|(_, view)| view.is_sound()) {
            return Err("its views hold more than an eye could see".into());
        }
        let recording = Self { samples: samples.iter().map(Sample::from_bytes).collect(), views, partner };
        recording.check().map(|()| recording)
    }

    /// What walking it relies on.
    fn check(&self) -> Result<(), String> {
        let Self { samples, views, partner } = self;
        if !(2..=MOST_SAMPLES).contains(&samples.len()) {
            Err(format!("it must have from 2 to {MOST_SAMPLES} samples"))
        } else if !self.points().chain(*partner).all(|point| point.abs().cmple(Vec2::splat(FARTHEST_METRES)).all()) {
            Err("it holds a position that is not on the ground".into())
        } else if !samples.iter().flat_map(|it| [it.heading, it.pitch, it.yaw]).all(|angle| angle.abs() <= PI) {
            Err("it holds an angle of more than half a turn".into())
        } else if samples.windows(2).any(|pair| pair[0].position.distance(pair[1].position) > WIDEST_GAP_METRES) {
            Err("it leaps farther in one tick than anybody can".into())
        } else if views.len() > MOST_VIEWS
            || views.first().is_none_or(|(at, _)| *at != 0)
            || !views.is_sorted_by(|(a, _), (b, _)| a < b)
            || !views.iter().all(|(at, _)| *at < samples.len() - 1)
        {
            Err("its views do not fit it".into())
        } else {
            Ok(())
        }
    }

    /// The byte 1, and then 15 for each sample, little-endian: x and z as `f32`, the heading, pitch and yaw as `i16` in
    /// ten-thousandths of a radian, and a byte whose lowest bit is a jump.
    #[doc(hidden)]
    pub fn sample_bytes(&self) -> Vec<u8> {
        [LAYOUT].into_iter().chain(self.samples.iter().flat_map(|sample| sample.to_bytes())).collect()
    }

    /// One for each tick.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// What was in view when it began, and when the person set off again after a stop, by the sample's index.
    pub fn views(&self) -> &[(usize, View)] {
        &self.views
    }

    /// Where the one who was spoken to at its end stood.
    pub fn partner(&self) -> Option<Vec2> {
        self.partner
    }

    /// Whether it covers more ground than a run would in its time.
    #[doc(hidden)]
    pub fn is_too_fast(&self) -> bool {
        crate::path::Path::new(self.points()).length() > 1.01 * LONGEST_STRIDE * self.samples.len() as f32 + LEAP_METRES
    }

    /// Where it ends.
    pub fn end(&self) -> Vec2 {
        self.samples[self.samples.len() - 1].position
    }

    /// At most so many points that keep its shape, for drawing it.
    pub fn outline(&self, most: usize) -> Vec<Vec2> {
        crate::path::Path::new(self.points()).outline(most)
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Vec2> {
        self.samples.iter().map(|sample| sample.position)
    }
}
