//! A person's props: their ball, toys, mat and bait, from when they are put out until they are back in the pocket.

use courtyard_brain::Target;
use courtyard_protocol::walk::{self, on_ground};
use courtyard_protocol::{Map, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::ids::PlaceId;
use crate::space::reach;

/// Each kind of thing that can be put out, with what it is to a dog.
const KINDS: [(Thing, Target); 6] = [
    (Thing::Ball, Target::Ball),
    (Thing::Bone, Target::Bone),
    (Thing::Rope, Target::Rope),
    (Thing::Frisbee, Target::Frisbee),
    (Thing::Mat, Target::Mat),
    (Thing::Bait, Target::Bait),
];
/// The distance in metres from the middle of the mat within which a dog is on it.
pub(super) const MAT_RADIUS: f32 = 0.6;
/// The distance in metres from the middle of the mat at which a dog that is going to it stops.
pub(super) const MAT_REACH: f32 = 0.25;

/// The least metres from any obstacle at which a prop comes to rest, so that a dog can reach it.
const ELBOW_ROOM: f32 = 0.35;
const LONGEST_THROW: f32 = 15.0;
const HAND_HEIGHT: f32 = 1.4;
/// The three arcs of a throw: the flight and two bounces. Each has its duration in ticks, the share of the whole
/// distance that is covered by its end, and its height in metres.
const HOPS: [(u64, f32, f32); 3] = [(16, 0.8, 1.0), (8, 0.95, 0.3), (4, 1.0, 0.07)];
/// How near to its owner a dog must drop a thrown ball for the owner to pick it up.
const PICK_UP_METRES: f32 = 1.6;
/// How long a ball that a dog has brought back lies before its owner picks it up.
const PICK_UP_TICKS: u64 = 20;
/// How long after it was last put out or carried a thrown ball or a bait goes back to its owner's pocket by itself.
const FORGOTTEN_TICKS: u64 = 120 * TICKS_PER_SECOND;

/// Returns what a kind of thing is to a dog. None unless it is a prop.
pub(crate) fn target_of(kind: Thing) -> Option<Target> {
    KINDS.into_iter().find(|(thing, _)| *thing == kind).map(|(_, target)| target)
}

pub(super) fn kind_of(target: Target) -> Option<Thing> {
    KINDS.into_iter().find(|(_, its)| *its == target).map(|(thing, _)| thing)
}

/// The props that one person has out. They have one of each kind.
#[derive(Default)]
pub(crate) struct Props(Vec<Prop>);

impl Props {
    pub fn iter(&self) -> impl Iterator<Item = &Prop> {
        self.0.iter()
    }

    pub fn get(&self, kind: Thing) -> Option<&Prop> {
        self.0.iter().find(|prop| prop.kind == kind)
    }

    pub(super) fn get_mut(&mut self, kind: Thing) -> Option<&mut Prop> {
        self.0.iter_mut().find(|prop| prop.kind == kind)
    }

    /// Puts a prop out, and takes back any of its kind that is out already.
    pub(super) fn insert(&mut self, prop: Prop) {
        self.remove(prop.kind);
        self.0.push(prop);
    }

    pub(super) fn remove(&mut self, kind: Thing) {
        self.0.retain(|prop| prop.kind != kind);
    }

    /// Puts back in the owner's pocket whatever has been brought back, left in another place, or forgotten.
    pub(super) fn collect(&mut self, map: &Map, place: PlaceId, owner: Vec2, now: u64) {
        self.0.retain(|prop| !prop.is_put_away(map, place, owner, now));
    }
}

pub(crate) struct Prop {
    pub kind: Thing,
    /// Where the prop was thrown from. None if it was put down.
    thrown_from: Option<Vec2>,
    /// Where the prop lies, or will once it has landed.
    pub(super) spot: Vec2,
    /// The tick at which the prop was thrown or put down.
    pub(super) since: u64,
    /// The last tick at which the prop was in a dog's mouth, and the height of that mouth.
    carried: Option<(u64, f32)>,
}

impl Prop {
    pub(super) fn thrown_ball(map: &Map, from: Vec2, toward: Vec2, now: u64) -> Self {
        let way = (toward - from).clamp(Vec2::splat(-1e6), Vec2::splat(1e6)).clamp_length_max(LONGEST_THROW);
        let spot = reach::resting_point(map, from, from + way, ELBOW_ROOM);
        Self { kind: Thing::Ball, thrown_from: Some(from), spot, since: now, carried: None }
    }

    pub(super) fn put_down(kind: Thing, map: &Map, point: Vec2, now: u64) -> Self {
        Self { kind, thrown_from: None, spot: walk::pushed_clear(map, point, ELBOW_ROOM), since: now, carried: None }
    }

    pub fn has_landed(&self, now: u64) -> bool {
        self.thrown_from.is_none() || now >= self.since + HOPS.iter().map(|(ticks, ..)| ticks).sum::<u64>()
    }

    pub(super) fn carry(&mut self, map: &Map, body: Vec2, mouth: Vec3, now: u64) {
        self.spot = reach::resting_point(map, body, mouth.xz(), ELBOW_ROOM);
        self.carried = Some((now, mouth.y));
    }

    pub fn is_carried(&self, now: u64) -> bool {
        self.carried.is_some_and(|(last, _)| last == now)
    }

    fn is_put_away(&self, map: &Map, place: PlaceId, owner: Vec2, now: u64) -> bool {
        let last_carried = self.carried.map(|(last, _)| last);
        let was_brought = |last: u64| self.spot.distance(owner) <= PICK_UP_METRES && now >= last + PICK_UP_TICKS;
        let is_forgotten = now >= last_carried.unwrap_or(self.since) + FORGOTTEN_TICKS;
        let is_transient = self.thrown_from.is_some() || self.kind == Thing::Bait;
        !map.is_within(place, self.spot) || (is_transient && (last_carried.is_some_and(was_brought) || is_forgotten))
    }

    pub fn position(&self, now: u64) -> Vec3 {
        if let Some((_, height)) = self.carried.filter(|_| self.is_carried(now)) {
            return on_ground(self.spot).with_y(height);
        }
        let Some(from) = self.thrown_from else { return on_ground(self.spot).with_y(Thing::RESTING_HEIGHT) };
        let mut ticks = now.saturating_sub(self.since);
        let mut start = 0.0;
        let mut height = HAND_HEIGHT;
        for (length, end, arc) in HOPS {
            if ticks < length {
                let share = ticks as f32 / length as f32;
                let lift = (1.0 - share) * (height + 4.0 * arc * share);
                return on_ground(from.lerp(self.spot, start + (end - start) * share))
                    .with_y(Thing::RESTING_HEIGHT + lift);
            }
            ticks -= length;
            start = end;
            height = 0.0;
        }
        on_ground(self.spot).with_y(Thing::RESTING_HEIGHT)
    }
}
