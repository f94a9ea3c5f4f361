//! A person's ball, from the throw until it is back in their pocket.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Map, TICKS_PER_SECOND};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::ids::PlaceId;
use crate::space::reach;

const RADIUS: f32 = 0.05;
/// The least metres from any obstacle at which a ball comes to rest, so that a dog can reach it.
const ELBOW_ROOM: f32 = 0.35;
const LONGEST_THROW: f32 = 15.0;
const HAND_HEIGHT: f32 = 1.4;
/// The three arcs of a throw: the flight and two bounces. Each has its duration in ticks, the share of the whole
/// distance that is covered by its end, and its height in metres.
const HOPS: [(u64, f32, f32); 3] = [(16, 0.8, 1.0), (8, 0.95, 0.3), (4, 1.0, 0.07)];
/// How near to its owner a dog must drop a ball for the owner to pick it up.
const PICK_UP_METRES: f32 = 1.6;
/// How long a ball that a dog has brought back lies before its owner picks it up.
const PICK_UP_TICKS: u64 = 20;
/// How long after it was last thrown or carried a ball goes back to its owner's pocket by itself.
const FORGOTTEN_TICKS: u64 = 120 * TICKS_PER_SECOND;

pub(crate) struct Ball {
    from: Vec2,
    /// Where the ball lies, or will once it has landed.
    pub(super) spot: Vec2,
    pub(super) thrown: u64,
    /// The last tick at which the ball was in a dog's mouth.
    carried: Option<u64>,
}

impl Ball {
    pub fn thrown(map: &Map, from: Vec2, toward: Vec2, now: u64) -> Self {
        let way = (toward - from).clamp(Vec2::splat(-1e6), Vec2::splat(1e6)).clamp_length_max(LONGEST_THROW);
        Self { from, spot: reach::resting_point(map, from, from + way, ELBOW_ROOM), thrown: now, carried: None }
    }

    pub fn has_landed(&self, now: u64) -> bool {
        now >= self.thrown + HOPS.iter().map(|(ticks, ..)| ticks).sum::<u64>()
    }

    pub fn carry(&mut self, map: &Map, body: Vec2, mouth: Vec3, now: u64) {
        self.spot = reach::resting_point(map, body, mouth.xz(), ELBOW_ROOM);
        self.carried = Some(now);
    }

    pub fn is_carried(&self, now: u64) -> bool {
        self.carried == Some(now)
    }

    /// Whether the ball goes back to its owner's pocket: because it was brought back, left in another place, or
    /// forgotten.
    pub fn is_put_away(&self, map: &Map, place: PlaceId, owner: Vec2, now: u64) -> bool {
        let was_brought = |last: u64| self.spot.distance(owner) <= PICK_UP_METRES && now >= last + PICK_UP_TICKS;
        !map.is_within(place, self.spot)
            || self.carried.is_some_and(was_brought)
            || now >= self.carried.unwrap_or(self.thrown) + FORGOTTEN_TICKS
    }

    pub fn position(&self, now: u64) -> Vec3 {
        let mut ticks = now.saturating_sub(self.thrown);
        let mut start = 0.0;
        let mut height = HAND_HEIGHT;
        for (length, end, arc) in HOPS {
            if ticks < length {
                let share = ticks as f32 / length as f32;
                let lift = (1.0 - share) * (height + 4.0 * arc * share);
                return on_ground(self.from.lerp(self.spot, start + (end - start) * share)).with_y(RADIUS + lift);
            }
            ticks -= length;
            start = end;
            height = 0.0;
        }
        on_ground(self.spot).with_y(RADIUS)
    }
}
