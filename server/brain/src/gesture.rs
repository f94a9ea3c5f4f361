//! Telling gestures apart by the way that the hand goes, whatever their size, pace and place.

use glam::Vec3;

use crate::curve;

pub(crate) const POINTS: usize = 20;
const SLACK_POINTS: usize = 3;
/// A hand that moves less than this, in metres, has made no gesture.
const LEAST_LENGTH: f32 = 0.2;
/// Smaller moves than this share of a gesture's size are tremor.
const TREMOR: f32 = 0.35;
/// The gap within which two gestures are the same, as a share of their size.
const REACH: f32 = 0.45;
pub(crate) const MOST_EXAMPLES: usize = 6;
const FOUNDERS: usize = 3;

/// Evenly spaced points round the origin, at a mean square distance of 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gesture(pub Vec<Vec3>);

impl Gesture {
    pub fn new(hand: &[Vec3]) -> Option<Self> {
        let least_step = TREMOR * size(hand);
        let mut steady = vec![*hand.first()?];
        for point in hand.windows(3).map(curve::centre).chain(hand.last().copied()) {
            if point.distance(steady[steady.len() - 1]) >= least_step {
                steady.push(point);
            }
        }
        if !(LEAST_LENGTH..f32::INFINITY).contains(&curve::length(&steady)) {
            return None;
        }
        let points = curve::resampled(&steady, POINTS);
        let centre = curve::centre(&points);
        let size = size(&points);
        size.is_normal().then(|| Self(points.iter().map(|point| (*point - centre) / size).collect()))
    }
}

fn size(points: &[Vec3]) -> f32 {
    let centre = curve::centre(points);
    (points.iter().map(|point| point.distance_squared(centre)).sum::<f32>() / points.len().max(1) as f32).sqrt()
}

/// A few examples of one gesture, each with its id.
#[derive(Default)]
pub(crate) struct GestureModel(pub Vec<(u32, Gesture)>);

impl GestureModel {
    /// By the nearest two examples, so that one stray example lets no stranger in. Up to 1 is a match.
    pub fn relative_distance(&self, gesture: &Gesture) -> f32 {
        let mut gaps: Vec<f32> =
            self.0.iter().map(|(_, known)| curve::gap(&known.0, &gesture.0, SLACK_POINTS)).collect();
        gaps.sort_by(f32::total_cmp);
        gaps.truncate(2);
        if gaps.is_empty() { f32::INFINITY } else { gaps.iter().sum::<f32>() / gaps.len() as f32 / REACH }
    }

    pub fn learn(&mut self, id: u32, gesture: Gesture) {
        if self.0.len() >= MOST_EXAMPLES {
            self.0.remove(FOUNDERS);
        }
        self.0.push((id, gesture));
    }
}
