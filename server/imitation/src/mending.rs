//! Taking a walk round whatever is in its way.

use glam::Vec2;

use crate::Walk;
use crate::path::Path;
use crate::walk::{Mark, Step};

/// A detour leaves the route this far before an obstacle, and rejoins it this far beyond.
const LEAD_METRES: f32 = 2.0;
const TAIL_METRES: f32 = 1.2;

/// The ground that one leg crosses.
pub trait Terrain {
    /// Whether a body can go straight from one point to the other. With both the same, whether it can stand there.
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool;

    /// The points to go straight between, of which the last is `to`. None if there is no way.
    fn way(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>>;

    /// A clear point that would do in place of a leg's end, or the end itself if that is clear.
    fn end_near(&self, end: Vec2) -> Option<Vec2>;
}

/// Ground with nothing on it.
pub struct Lawn;

impl Terrain for Lawn {
    fn is_clear(&self, _: Vec2, _: Vec2) -> bool {
        true
    }

    fn way(&self, _: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        Some(vec![to])
    }

    fn end_near(&self, end: Vec2) -> Option<Vec2> {
        Some(end)
    }
}

impl Walk {
    /// Lays each blocked stretch of the next so many metres along a clear way, in the rhythm that it had.
    /// Returns false if there is a stretch with no way round.
    pub fn mend(&mut self, from: Vec2, metres: f32, terrain: &impl Terrain) -> bool {
        let mut index = 0;
        let mut travelled = 0.0;
        while index < self.marks.len() && travelled < metres {
            let here = self.before(index, from);
            let next = self.marks[index].position;
            travelled += here.distance(next);
            if here == next || terrain.is_clear(here, next) {
                index += 1;
            } else if let Some(after) = self.go_round(index, from, terrain) {
                index = after;
            } else {
                return false;
            }
        }
        true
    }

    fn before(&self, index: usize, from: Vec2) -> Vec2 {
        index.checked_sub(1).map_or(from, |index| self.marks[index].position)
    }

    /// Returns the index of the first mark after the detour.
    fn go_round(&mut self, blocked: usize, from: Vec2, terrain: &impl Terrain) -> Option<usize> {
        let gap = |index: usize| self.before(index, from).distance(self.marks[index].position);
        let mut first = blocked;
        let mut lead = 0.0;
        while first > 0 && lead < LEAD_METRES {
            first -= 1;
            lead += gap(first);
        }
        let mut last = blocked;
        let mut tail = 0.0;
        while last + 1 < self.marks.len() && tail < TAIL_METRES {
            last += 1;
            tail = if terrain.is_clear(self.before(last, from), self.marks[last].position) {
                tail + gap(last)
            } else {
                0.0
            };
        }
        let start = self.before(first, from);
        let mut end = self.marks[last].position;
        if last + 1 == self.marks.len() {
            end = terrain.end_near(end)?;
        }
        let way = Path::new([start].into_iter().chain(terrain.way(start, end)?));
        self.passed = if first == 0 { from } else { self.passed };
        let rest = self.marks.split_off(last + 1);
        let stretch = Vec::from(self.marks.split_off(first));
        let detour = Self::laid_along(&stretch, start, &way);
        let facing = stretch[0].position - start;
        let detour = if self.is_keyed { detour.with_keys(facing.normalize_or(Vec2::Y), terrain) } else { detour };
        self.marks.extend(detour.marks);
        let after = self.marks.len();
        self.marks.extend(rest);
        Some(after)
    }

    /// Marks that lead on from `start`, moved onto a way. Each keeps its share of the length, and each corner gets one.
    pub(crate) fn laid_along(marks: &[Mark], start: Vec2, way: &Path) -> Self {
        let old = Path::new([start].into_iter().chain(marks.iter().map(|mark| mark.position)));
        let mut corners = way.metres.iter().zip(&way.points).skip(1).peekable();
        let mut laid = Vec::new();
        for (mark, metres) in marks.iter().zip(&old.metres[1..]) {
            let metres = way.length() * (metres / old.length().max(f32::EPSILON));
            while let Some((_, &position)) = corners.next_if(|(at, _)| **at < metres && !mark.is_pause()) {
                laid.push(Mark { position, manner: Step { jumps: false, ..mark.manner }, ..*mark });
            }
            laid.push(Mark { position: way.at(metres), ..*mark });
        }
        Self::new(way.at(0.0), laid)
    }
}
