//! Removing wrong turns from a walk. A person who once went the wrong way and came back would not do so every time.

use crate::Walk;
use crate::path::Path;
use crate::walk::Waypoint;

/// The range of lengths, out and back together, at which an excursion in a recorded walk can be removed as a wrong
/// turn.
const LENGTH_METRES: std::ops::Range<f32> = 1.5..14.0;
/// How near to its starting point an excursion must return to count as a wrong turn.
const RETURN_METRES: f32 = 0.5;
/// Maximum distance between the way out and the way back of an excursion that counts as a wrong turn. A wider loop is
/// taken to be deliberate.
const WIDTH_METRES: f32 = 0.9;
/// If a person stopped for at least this long during an out-and-back excursion, it was deliberate, and is not removed
/// as a wrong turn.
const PURPOSE_TICKS: usize = 20;

impl Walk {
    pub(crate) fn drop_wrong_turns(&mut self) {
        let waypoints = Vec::from(std::mem::take(&mut self.waypoints));
        let path = Path::new(waypoints.iter().map(|waypoint| waypoint.position));
        let mut kept = Vec::new();
        let mut index = 0;
        while index < waypoints.len() {
            kept.push(waypoints[index]);
            let ends =
                (index..waypoints.len()).take_while(|end| path.metres[*end] - path.metres[index] < LENGTH_METRES.end);
            let is_wrong_turn = |end: &usize| {
                let out = path.metres[index];
                let back = path.metres[*end];
                let widths = (1..8).map(|part| (back - out) * part as f32 / 16.0);
                LENGTH_METRES.contains(&(back - out))
                    && path.points[index].distance(path.points[*end]) < RETURN_METRES
                    && path.length() - back > LENGTH_METRES.start
                    && widths.into_iter().all(|it| path.at(out + it).distance(path.at(back - it)) < WIDTH_METRES)
                    && longest_stop(&waypoints[index..*end]) < PURPOSE_TICKS
            };
            index = ends.filter(is_wrong_turn).last().unwrap_or(index + 1);
        }
        *self = Self::new(self.passed, kept);
    }
}

fn longest_stop(waypoints: &[Waypoint]) -> usize {
    waypoints.split(|waypoint| !waypoint.is_pause()).map(<[Waypoint]>::len).max().unwrap_or(0)
}
