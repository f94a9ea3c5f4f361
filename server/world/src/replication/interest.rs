//! Interest management: which bodies a client is shown, and how often.
//!
//! Those in sight are ranked by distance. The nearest are shown at every tick, twice as many at every second tick, and
//! so on. How many count as the nearest follows what the client's frames have lately cost.

use courtyard_protocol::Id;
use glam::Vec2;

use super::deltas::PACES;
use super::snapshot::{Kind, Spot, WorldSnapshot};
use super::{VIEW_METRES, WorkerScratch};

/// For avatars and for dogs: how many are in view, how many of those give way to nearer ones at one choice, and what
/// one counts for in the ranking.
const MOST_IN_VIEW: [usize; 2] = [256, 64];
const MOST_SWAPS: [usize; 2] = [10, 3];
const WEIGHTS: [f32; 2] = [1.0, 3.0];
/// More may come in at once if they are under half as far off as the farthest in view, and so much nearer. That is how a
/// view keeps up with somebody who goes elsewhere.
const MOST_URGENT: [usize; 2] = [48, 24];
const URGENT_METRES: f32 = 3.0;
/// A newcomer must be this many times nearer to displace a body, which spares comings and goings.
const INCUMBENCY: f32 = 1.2;
/// Whoever is behind a wall ranks as so much farther off.
const WALL_METRES: f32 = 10.0;

/// What bodies and their doings may cost in a tick.
const BUDGET_BYTES: f32 = 255.0;
/// The weight that is shown at every tick: at first, at least and at most.
const FIRST_WEIGHT: f32 = 48.0;
const WEIGHT_LIMITS: (f32, f32) = (4.0, 512.0);
const ADJUSTMENT_TICKS: u64 = 16;

/// Whose view it is, and from where.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Eye {
    pub person: Id,
    pub dog: Option<Id>,
    pub position: Vec2,
    pub place: u32,
    pub instance: u32,
    pub building: Option<u32>,
}

pub(super) struct Choice {
    pub row: u32,
    /// The logarithm of its pace.
    pub slowness: u8,
}

pub(super) struct Chosen {
    /// The nearest first.
    pub bodies: Vec<Choice>,
    pub own_row: Option<u32>,
    pub is_anything_left_out: bool,
    pub horizon: Horizon,
}

/// For avatars and for dogs, the rank beyond which there was no room at the last choice.
#[derive(Clone, Copy, Default)]
pub(super) struct Horizon([Option<f32>; 2]);

/// How many bodies one client is shown at every tick. It is adjusted to keep their frames near [`BUDGET_BYTES`].
pub(super) struct UpdateBudget {
    weight: f32,
    /// The bytes sent, and the ticks passed, since the last adjustment.
    bytes: usize,
    ticks: u64,
}

impl Default for UpdateBudget {
    fn default() -> Self {
        Self { weight: FIRST_WEIGHT, bytes: 0, ticks: 0 }
    }
}

impl UpdateBudget {
    pub fn spend(&mut self, bytes: usize, ticks: u64) {
        self.bytes += bytes;
        self.ticks += ticks;
        if self.ticks >= ADJUSTMENT_TICKS {
            let room = BUDGET_BYTES * self.ticks as f32 / self.bytes.max(1) as f32;
            // It rises gently, since each change of pace shows a little.
            let weight = (self.weight * room.sqrt().clamp(0.5, 1.1)).clamp(WEIGHT_LIMITS.0, WEIGHT_LIMITS.1);
            *self = Self { weight, bytes: 0, ticks: 0 };
        }
    }
}

/// A distance and a row, which sort as one number.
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

impl Kind {
    /// An index into the lists for avatars and for dogs.
    fn class(self) -> usize {
        matches!(self, Self::Dog { .. }).into()
    }
}

impl Eye {
    fn is_own(&self, kind: Kind) -> bool {
        match kind {
            Kind::Dog { id, owner } => owner == self.person || Some(id) == self.dog,
            kind => kind == Kind::Avatar(self.person),
        }
    }

    /// How far off it ranks. None if it is out of sight.
    fn metres_to(&self, spot: &Spot) -> Option<f32> {
        let metres = spot.position.distance(self.position);
        let is_here = spot.place == self.place;
        let is_manifest = spot.instance == if is_here { self.instance } else { 1 };
        let is_seen = match spot.kind {
            kind if self.is_own(kind) => return Some(0.0),
            Kind::Staff { building } => is_manifest && building == self.building,
            _ => is_manifest && metres <= VIEW_METRES,
        };
        is_seen.then_some(if is_here { metres } else { metres + WALL_METRES })
    }

    /// The rows that are in view already must be marked. With no budget, nothing is spared.
    pub fn choose(
        &self,
        snapshot: &WorldSnapshot,
        marks: &WorkerScratch,
        Horizon(horizon): Horizon,
        budget: Option<&UpdateBudget>,
    ) -> Chosen {
        let mut chosen =
            Chosen { bodies: Vec::new(), own_row: None, is_anything_left_out: false, horizon: Horizon::default() };
        let mut ranks = Vec::with_capacity(snapshot.spots.len().min(512));
        let mut held = [0; 2];
        let mut strangers = [(); 2].map(|()| Vec::new());
        let mut farthest = [0f32; 2];
        let horizon = horizon.map(|metres| metres.map_or(f32::INFINITY, |metres| metres / INCUMBENCY));
        for spot in &snapshot.spots {
            let class = spot.kind.class();
            let is_held = marks[spot.row as usize].is_some();
            // In a crowd this rules out most, and is all that they cost.
            let is_beyond = spot.position.distance_squared(self.position) > horizon[class] * horizon[class];
            if is_beyond && !is_held && !self.is_own(spot.kind) {
                chosen.is_anything_left_out = true;
                continue;
            }
            if spot.kind == Kind::Avatar(self.person) {
                chosen.own_row = Some(spot.row);
                continue;
            }
            let Some(metres) = self.metres_to(spot) else { continue };
            if is_held || self.is_own(spot.kind) {
                held[class] += 1;
                farthest[class] = farthest[class].max(metres);
                ranks.push(Rank::new(metres, spot.row, class));
            } else {
                strangers[class].push(Rank::new(INCUMBENCY * metres, spot.row, class));
            }
        }
        let mut room = if budget.is_some() { MOST_IN_VIEW } else { [usize::MAX / 2; 2] };
        for (class, mut strangers) in strangers.into_iter().enumerate() {
            let urgent_within = (farthest[class] / 2.0).min(farthest[class] - URGENT_METRES);
            let urgent = strangers.iter().filter(|rank| rank.metres() < urgent_within).count();
            let welcome = room[class].saturating_sub(held[class]) + urgent.clamp(MOST_SWAPS[class], MOST_URGENT[class]);
            chosen.is_anything_left_out |= held[class] + strangers.len() > room[class];
            if strangers.len() > welcome {
                strangers.select_nth_unstable(welcome);
            }
            ranks.extend(strangers.into_iter().take(welcome));
        }
        ranks.sort_unstable();

        let budget = budget.map_or(f32::INFINITY, |budget| budget.weight);
        let mut nearer = 0.0;
        chosen.bodies.reserve(ranks.len());
        for rank in ranks {
            let Some(left) = room[rank.class()].checked_sub(1) else { continue };
            let is_own = rank.metres() == 0.0 && rank.class() == 1;
            let slowness = if is_own { 0 } else { (1 + (nearer / budget) as u32).ilog2().min(PACES as u32 - 1) };
            chosen.bodies.push(Choice { row: rank.row(), slowness: slowness as u8 });
            chosen.horizon.0[rank.class()] = (left == 0).then_some(rank.metres());
            room[rank.class()] = left;
            nearer += WEIGHTS[rank.class()];
        }
        chosen
    }
}
