//! Interest management: which bodies a client is shown, and how often.
//!
//! Those in sight are ranked by distance. The nearest are shown at every tick, twice as many at every second tick, and
//! so on. How many count as the nearest follows what the client's frames have lately cost.

use glam::Vec2;

use super::deltas::TIERS;
use super::snapshot::{Spot, SpotKind, WorldSnapshot};
use super::{WorkerScratch, WorldView};
use crate::ids::{DogId, Location, PersonId};
use crate::space::{VIEW_METRES, building_of};

/// The index for avatars in the arrays that have one entry for avatars and one for dogs. The butterfly counts as an
/// avatar.
const AVATARS: usize = 0;
/// The index for dogs in the arrays that have one entry for avatars and one for dogs. Each class has its own limits.
const DOGS: usize = 1;
/// The most avatars, and the most dogs, that one client is shown at once.
const MAX_IN_VIEW: [usize; 2] = [256, 64];
/// How many avatars, and how many dogs, in a client's full view may be replaced by nearer ones each time that the view
/// is chosen again.
const MAX_SWAPS: [usize; 2] = [10, 3];
/// What one avatar, and one dog, counts for against a client's budget of bodies that are updated at every tick.
const WEIGHTS: [f32; 2] = [1.0, 3.0];
/// How many avatars, and how many dogs, may enter a client's full view at once if they are much nearer than the
/// farthest in it: under half as far off, and [`URGENT_METRES`] nearer. That is how a view keeps up with somebody who
/// goes elsewhere.
const MAX_URGENT: [usize; 2] = [48, 24];
/// How much nearer than the farthest body in a client's view another must be to count toward [`MAX_URGENT`].
const URGENT_METRES: f32 = 3.0;
/// How many times nearer a body must be to displace one that is in view. Without it, bodies at the edge would flicker.
const HYSTERESIS: f32 = 1.2;
/// The penalty that is added to the distance of a body in another place than the viewer's, when bodies are ranked by
/// nearness.
const WALL_METRES: f32 = 10.0;

/// The target for the average bytes in each tick that one client is sent about bodies and their events.
const BUDGET_BYTES: f32 = 255.0;
/// A new client's budget for bodies that are updated at every tick, as a sum of their [`WEIGHTS`].
const FIRST_WEIGHT: f32 = 48.0;
/// The lower and upper limits of a client's budget for the fastest update tier. Each body in that tier uses its entry
/// in [`WEIGHTS`].
const WEIGHT_LIMITS: (f32, f32) = (4.0, 512.0);
/// How often a client's budget for bodies that are updated at every tick is adjusted to the size of its recent frames.
const ADJUSTMENT_TICKS: u64 = 16;

/// The person whose view it is, and where they look from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Viewpoint {
    pub person: PersonId,
    /// The dog that the viewing person is training, which they are shown at any distance.
    pub dog: Option<DogId>,
    pub position: Vec2,
    pub location: Location,
    pub building: Option<u32>,
}

/// A body that a client is to be shown, by its row in the snapshot, and how often: once in 2^`tier` ticks.
pub(super) struct ChosenBody {
    pub row: u32,
    pub tier: u8,
}

/// The bodies that a client is to be shown.
pub(super) struct Selection {
    /// The bodies, nearest first.
    pub bodies: Vec<ChosenBody>,
    pub own_row: Option<u32>,
    pub is_anything_left_out: bool,
    pub horizon: Horizon,
}

/// For avatars and for dogs, the distance in metres of the farthest one in a client's view when that was last chosen,
/// or `None` if the view had room for more.
#[derive(Clone, Copy, Default)]
pub(super) struct Horizon([Option<f32>; 2]);

/// How many bodies one client is shown at every tick. It is adjusted to keep their frames near [`BUDGET_BYTES`].
pub(super) struct UpdateBudget {
    weight: f32,
    /// The bytes sent to the client since its budget was last adjusted.
    bytes: usize,
    /// The ticks that have passed since the client's budget was last adjusted.
    ticks: u64,
}

impl Default for UpdateBudget {
    fn default() -> Self {
        Self { weight: FIRST_WEIGHT, bytes: 0, ticks: 0 }
    }
}

impl UpdateBudget {
    /// Counts a frame's bytes, and the ticks since the frame before it. Every [`ADJUSTMENT_TICKS`], it moves the budget
    /// toward what would meet [`BUDGET_BYTES`].
    pub fn spend(&mut self, bytes: usize, ticks: u64) {
        self.bytes += bytes;
        self.ticks += ticks;
        if self.ticks >= ADJUSTMENT_TICKS {
            let room = BUDGET_BYTES * self.ticks as f32 / self.bytes.max(1) as f32;
            // It rises gently, since each change of tier shows a little.
            let weight = (self.weight * room.sqrt().clamp(0.5, 1.1)).clamp(WEIGHT_LIMITS.0, WEIGHT_LIMITS.1);
            *self = Self { weight, bytes: 0, ticks: 0 };
        }
    }
}

/// A body's distance from the viewer, its row in the snapshot and whether it is a dog, packed into one number that
/// sorts by distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    fn new(metres: f32, row: u32, class: usize) -> Self {
        Self(u64::from(metres.to_bits()) << 32 | u64::from(row) << 1 | class as u64)
    }

    fn metres(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn row(self) -> u32 {
        self.0 as u32 >> 1
    }

    fn class(self) -> usize {
        self.0 as usize & 1
    }
}

impl SpotKind {
    /// Returns this kind of body's index in the arrays of limits: [`DOGS`] for a dog, and [`AVATARS`] for anything
    /// else.
    fn class(self) -> usize {
        if matches!(self, Self::Dog { .. }) { DOGS } else { AVATARS }
    }
}

impl Viewpoint {
    /// Returns a person's viewpoint: their avatar, or for a host who is watching a room, the middle of that room.
    pub fn of(person: PersonId, world: &WorldView) -> Self {
        let map = world.context.map();
        let avatar = &world.avatars[person];
        let (location, position) = match world.institutions.watched_by(person) {
            Some(room) => (room, map.places[room.place as usize].centre),
            None => (avatar.location(), avatar.position()),
        };
        Self {
            person,
            dog: world.dogs.addressed_id(person),
            position,
            location,
            building: building_of(map, location.place),
        }
    }

    /// Whether a body is the person's avatar, one of their dogs, or the dog that they address.
    fn is_own(&self, kind: SpotKind) -> bool {
        match kind {
            SpotKind::Dog { id, owner } => owner == self.person || Some(id) == self.dog,
            kind => kind == SpotKind::Avatar(self.person),
        }
    }

    /// Returns the distance by which a body is ranked, or None if it is out of sight.
    fn metres_to(&self, spot: &Spot) -> Option<f32> {
        let metres = spot.position.distance(self.position);
        let is_here = spot.location.place == self.location.place;
        let is_same_instance = spot.location.is_visible_from(self.location);
        let is_seen = match spot.kind {
            kind if self.is_own(kind) => return Some(0.0),
            SpotKind::Staff { building } => is_same_instance && building == self.building,
            _ => is_same_instance && metres <= VIEW_METRES,
        };
        is_seen.then_some(if is_here { metres } else { metres + WALL_METRES })
    }

    /// Selects the bodies that this viewer is shown, and how often each is updated. `scratch` must hold a slot number
    /// for the row of each body that is already in view. With no budget, all that is in sight is updated at every tick.
    pub fn choose(
        &self,
        snapshot: &WorldSnapshot,
        scratch: &WorkerScratch,
        Horizon(horizon): Horizon,
        budget: Option<&UpdateBudget>,
    ) -> Selection {
        let mut chosen =
            Selection { bodies: Vec::new(), own_row: None, is_anything_left_out: false, horizon: Horizon::default() };
        let mut ranks = Vec::with_capacity(snapshot.spots.len().min(512));
        let mut in_view = [0; 2];
        let mut newcomers = [(); 2].map(|()| Vec::new());
        let mut farthest = [0f32; 2];
        let horizon = horizon.map(|metres| metres.map_or(f32::INFINITY, |metres| metres / HYSTERESIS));
        for spot in &snapshot.spots {
            let class = spot.kind.class();
            let is_in_view = scratch[spot.row as usize].is_some();
            // In a crowd, this cheap test rules out most bodies.
            let is_beyond = spot.position.distance_squared(self.position) > horizon[class] * horizon[class];
            if is_beyond && !is_in_view && !self.is_own(spot.kind) {
                chosen.is_anything_left_out = true;
                continue;
            }
            if spot.kind == SpotKind::Avatar(self.person) {
                chosen.own_row = Some(spot.row);
                continue;
            }
            let Some(metres) = self.metres_to(spot) else { continue };
            if is_in_view || self.is_own(spot.kind) {
                in_view[class] += 1;
                farthest[class] = farthest[class].max(metres);
                ranks.push(Rank::new(metres, spot.row, class));
            } else {
                newcomers[class].push(Rank::new(HYSTERESIS * metres, spot.row, class));
            }
        }
        let mut room = if budget.is_some() { MAX_IN_VIEW } else { [usize::MAX / 2; 2] };
        for (class, mut newcomers) in newcomers.into_iter().enumerate() {
            let urgent_within = (farthest[class] / 2.0).min(farthest[class] - URGENT_METRES);
            let urgent = newcomers.iter().filter(|rank| rank.metres() < urgent_within).count();
            let admitted =
                room[class].saturating_sub(in_view[class]) + urgent.clamp(MAX_SWAPS[class], MAX_URGENT[class]);
            chosen.is_anything_left_out |= in_view[class] + newcomers.len() > room[class];
            if newcomers.len() > admitted {
                newcomers.select_nth_unstable(admitted);
            }
            ranks.extend(newcomers.into_iter().take(admitted));
        }
        ranks.sort_unstable();

        let budget = budget.map_or(f32::INFINITY, |budget| budget.weight);
        let mut nearer = 0.0;
        chosen.bodies.reserve(ranks.len());
        for rank in ranks {
            let Some(left) = room[rank.class()].checked_sub(1) else { continue };
            let is_own = rank.metres() == 0.0 && rank.class() == DOGS;
            let tier = if is_own { 0 } else { (1 + (nearer / budget) as u32).ilog2().min(TIERS as u32 - 1) };
            chosen.bodies.push(ChosenBody { row: rank.row(), tier: tier as u8 });
            chosen.horizon.0[rank.class()] = (left == 0).then_some(rank.metres());
            room[rank.class()] = left;
            nearer += WEIGHTS[rank.class()];
        }
        chosen
    }
}
