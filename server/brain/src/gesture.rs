//! Gesture recognition: matches the path of a hand, whatever its size, speed and position.

use glam::Vec3;

use crate::curve;

/// The number of points to which every gesture is resampled.
pub(crate) const POINTS: usize = 20;
/// How many points one gesture may run ahead of another when they are aligned.
const SLACK_POINTS: usize = 3;
/// The least distance that a hand must move to make a gesture, in metres.
const MIN_LENGTH: f32 = 0.2;
/// The share of a gesture's size below which a movement is ignored as tremor.
const TREMOR: f32 = 0.35;
/// The distance within which two gestures match, as a share of their size.
const MATCH_THRESHOLD: f32 = 0.45;
pub(crate) const MAX_EXAMPLES: usize = 6;
/// How many of a gesture's earliest examples are kept for good, when a new example must replace an old one.
const PROTECTED_EXAMPLES: usize = 3;

/// A normalised gesture: evenly spaced points centred on the origin, at a mean square distance of 1.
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
        if !(MIN_LENGTH..f32::INFINITY).contains(&curve::length(&steady)) {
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
    /// The mean distance of a gesture to the nearest two examples, divided by the match threshold, so that up to 1 is a
    /// match. Using two keeps one stray example from admitting a wrong gesture.
    pub fn relative_distance(&self, gesture: &Gesture) -> f32 {
        let mut gaps: Vec<f32> =
            self.0.iter().map(|(_, known)| curve::gap(&known.0, &gesture.0, SLACK_POINTS)).collect();
        gaps.sort_by(f32::total_cmp);
        gaps.truncate(2);
        if gaps.is_empty() { f32::INFINITY } else { gaps.iter().sum::<f32>() / gaps.len() as f32 / MATCH_THRESHOLD }
    }

    pub fn learn(&mut self, id: u32, gesture: Gesture) {
        if self.0.len() >= MAX_EXAMPLES {
            self.0.remove(PROTECTED_EXAMPLES);
        }
        self.0.push((id, gesture));
    }
}
