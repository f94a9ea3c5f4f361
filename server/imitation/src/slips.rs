//! Leaving out a wrong turn. Whoever made one once would not make it every time.

use crate::Walk;
use crate::path::Path;
use crate::walk::Mark;

/// A wrong turn is from so short to so long, out and back, and ends this near to where it began.
const METRES: std::ops::Range<f32> = 1.5..14.0;
const RETURN_METRES: f32 = 0.5;
/// The way back keeps this near to the way out. A wider loop is a tour.
const WIDTH_METRES: f32 = 0.9;
/// Whoever stood for this long at the far end had gone there on purpose.
const PURPOSE_TICKS: usize = 20;

impl Walk {
    pub(crate) fn drop_wrong_turns(&mut self) {
        let marks = Vec::from(std::mem::take(&mut self.marks));
        let path = Path::new(marks.iter().map(|mark| mark.position));
        let mut kept = Vec::new();
        let mut index = 0;
        while index < marks.len() {
            kept.push(marks[index]);
            let ends = (index..marks.len()).take_while(|end| path.metres[*end] - path.metres[index] < METRES.end);
            let is_wrong_turn = |end: &usize| {
                let out = path.metres[index];
                let back = path.metres[*end];
                let widths = (1..8).map(|part| (back - out) * part as f32 / 16.0);
                METRES.contains(&(back - out))
                    && path.points[index].distance(path.points[*end]) < RETURN_METRES
                    && path.length() - back > METRES.start
                    && widths.into_iter().all(|it| path.at(out + it).distance(path.at(back - it)) < WIDTH_METRES)
                    && longest_stop(&marks[index..*end]) < PURPOSE_TICKS
            };
            index = ends.filter(is_wrong_turn).last().unwrap_or(index + 1);
        }
        *self = Self::new(self.passed, kept);
    }
}

fn longest_stop(marks: &[Mark]) -> usize {
    marks.split(|mark| !mark.is_pause()).map(<[Mark]>::len).max().unwrap_or(0)
}
