//! Making a walk for a leg by choosing the recordings that were made in the most similar situations, and blending them.

use std::f32::consts::PI;

use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use crate::path::{self, Path, Shape};
use crate::walk::Waypoint;
use crate::warping::Warp;
use crate::{Recording, Terrain, View, Walk};

/// When recordings are ranked for imitation, the cost of each metre between a recording's ends and those of the walk to
/// be made. It is added to the difference in what was in view.
const COST_PER_METRE: f32 = 2.0;
/// How fast a recording's weight in a blend falls as it matches the situation less well: one whose cost is this much
/// above the best has 1/e of the best's weight.
const COST_SCALE: f32 = 1.5;
/// A recording counts as made in the agent's present situation if the difference in what is in view, plus the metres by
/// which its start and end are off, is less than this.
const SAME_SITUATION: f32 = 0.6;
/// How many of the recordings that best match a situation are considered for blending into a walk.
const NEIGHBOURS: usize = 10;
/// Maximum gap between two routes that may be blended, as a fraction of the distance from start to end.
const SAME_ROUTE: f32 = 0.12;
/// Spacing of the tests that no obstacle lies between two routes that are to be blended. No obstacle is small enough to
/// fit between two tests.
const TEST_SPACING_METRES: f32 = 0.35;
/// Penalty for imitating a recording from one of its stops instead of from its beginning. It is added to the metres
/// between the agent and the point at which it would join.
const AT_A_STOP_METRES: f32 = 1.0;
/// Penalty for imitating a recording from a point at which the person was in mid-walk. It is added to the metres
/// between the agent and that point.
const ON_THE_WAY_METRES: f32 = 5.0;
/// When a recording is imitated from part way through, the penalty in metres for each stop that is still ahead. The
/// later a person set off, the likelier they were heading for the walk's end.
const STOP_AHEAD_METRES: f32 = 1.0;
/// A recording that ends within this distance of its start is a round trip.
const ROUND_TRIP_METRES: f32 = 2.5;
/// If fewer recordings than this are blended into a walk, its path and pauses are varied at random, so that the agent
/// does not repeat itself exactly.
const ENOUGH_FOR_VARIETY: usize = 3;
/// Maximum sideways bow that is added at random to vary a walk, as a fraction of the distance from its start to its
/// end.
const SWAY: f32 = 0.015;
const MAX_SWAY_METRES: f32 = 0.2;

/// What an agent's next walk must match: where it starts, what the avatar sees there, and where it must end.
#[non_exhaustive]
pub struct Situation<'a> {
    /// The avatar's position.
    pub start: Vec2,
    /// What the avatar sees. Recordings that began with a similar view are preferred.
    pub view: &'a View,
    /// Whether to skip any aimless wandering at the start of a recording, as is common out of doors.
    pub skips_wandering: bool,
    /// Returns where the leg must end if it follows the given recording.
    pub end: &'a dyn Fn(&Recording) -> Vec2,
}

impl<'a> Situation<'a> {
    /// Describes a walk to be made from `start`. Any aimless wandering at the beginning of a recording will be skipped.
    pub fn new(start: Vec2, view: &'a View, end: &'a dyn Fn(&Recording) -> Vec2) -> Self {
        Self { start, view, skips_wandering: true, end }
    }
}

/// A recording that an agent could imitate for its next walk, with a cost for how badly it matches the situation.
struct Candidate<'a> {
    recording: &'a Recording,
    times: u32,
    /// The index of the recording's sample from which the agent would start to imitate it.
    joined: usize,
    cost: f32,
    is_same_situation: bool,
}

impl Candidate<'_> {
    fn warped(&self, start: Vec2, end: Vec2) -> Warp {
        Warp::new(&self.recording.samples[self.joined..], start, end)
    }
}

impl Walk {
    /// Makes a walk by blending the recordings that best match a situation. Each is given with how many walks it
    /// represents. Returns `None` if there are no recordings, or the terrain has no path.
    pub fn imitating(
        recordings: &[(&Recording, u32)],
        situation: &Situation,
        terrain: &impl Terrain,
        random: &mut impl Rng,
    ) -> Option<Self> {
        let nearest = nearest(recordings, situation);
        let min_cost = nearest.first()?.cost;
        let weights = Vec::from_iter(nearest.iter().map(|it| ((min_cost - it.cost) / COST_SCALE).exp()));
        let shapes_to = |end: Vec2| Vec::from_iter(nearest.iter().map(|it| it.warped(situation.start, end).shape()));

        // Where the person has gone several ways from this very situation, each is taken as often as they took it.
        let same = Vec::from_iter((0..nearest.len()).filter(|index| nearest[*index].is_same_situation));
        let shapes = shapes_to((situation.end)(nearest[0].recording));
        let drawn = same.choose_weighted(random, |index| nearest[*index].times.max(1) as f32).ok();
        let route = drawn.copied().unwrap_or_else(|| most_typical(&shapes, &weights));
        let alike = Vec::from_iter(
            (0..shapes.len()).filter(|it| *it == route || are_alike(&shapes[route], &shapes[*it], terrain)),
        );
        let weight = |index: &usize| weights[*index].max(f32::MIN_POSITIVE);

        // The route is a blend, and the rhythm is that of one walk along it.
        let leader = &nearest[*alike.choose_weighted(random, weight).ok()?];
        let end = (situation.end)(leader.recording);
        let shapes = shapes_to(end);
        let total = alike.iter().map(weight).sum::<f32>();
        let blend = std::array::from_fn(|point| alike.iter().map(|it| shapes[*it][point] * (weight(it) / total)).sum());
        // With few walks to draw on, the agent would otherwise follow the same line each time.
        let is_varied = alike.len() < ENOUGH_FOR_VARIETY;
        let mut walk =
            leader.warped(situation.start, end).toward(&if is_varied { swayed(blend, random) } else { blend });
        if is_varied {
            walk.vary_pauses(random);
        }
        if alike.len() == 1 && leader.times <= 1 {
            walk.drop_wrong_turns();
        }
        walk.mend(situation.start, f32::INFINITY, terrain).then_some(walk)
    }

    /// Makes a walk from the beginning of a recording, moved to `start`. It ends at the first stop, or after `ticks`.
    #[doc(hidden)]
    pub fn beginning(recording: &Recording, start: Vec2, ticks: usize, terrain: &impl Terrain) -> Option<Self> {
        let shift = start - recording.samples[0].position;
        let waypoints =
            Waypoint::from_samples(&recording.samples).take(ticks).take_while(|waypoint| !waypoint.is_pause());
        let mut walk =
            Self::new(start, waypoints.map(|waypoint| Waypoint { position: waypoint.position + shift, ..waypoint }));
        (!walk.waypoints.is_empty() && walk.mend(start, f32::INFINITY, terrain)).then_some(walk)
    }
}

/// Returns the recordings that match a situation best, with the best first. Each comes with the sample from which it is
/// best to start imitating it.
fn nearest<'a>(recordings: &[(&'a Recording, u32)], situation: &Situation) -> Vec<Candidate<'a>> {
    let views = Vec::from_iter(recordings.iter().flat_map(|(it, _)| it.views.iter().map(|(_, view)| view)));
    let differences = situation.view.differences(&views);
    let usual = differences.iter().sum::<f32>() / differences.len() as f32;
    let mut differences = differences.into_iter();
    let mut candidates = Vec::new();
    for &(recording, times) in recordings {
        let samples = &recording.samples;
        let views = &recording.views;
        let missed = recording.end().distance((situation.end)(recording));
        let is_round_trip =
            situation.skips_wandering && samples[0].position.distance(recording.end()) < ROUND_TRIP_METRES;
        let farthest_from_end = || {
            (0..samples.len()).max_by(|a, b| {
                let [a, b] = [a, b].map(|index| samples[*index].position.distance_squared(recording.end()));
                a.total_cmp(&b)
            })
        };
        // Skip the outward part of a round trip, which ends at the first stop or else at the farthest point.
        let mut first = 0;
        if is_round_trip && let Some(farthest) = farthest_from_end() {
            first = views.get(1).map_or(farthest, |(at, _)| farthest.min(*at));
        }

        let ends = views.iter().skip(1).map(|(at, _)| *at).chain([samples.len() - 1]);
        let starts = views.iter().zip(ends).zip(differences.by_ref()).filter_map(|(((from, _), to), difference)| {
            let from = first.max(*from);
            let gap = |index: usize| {
                let penalty = if index > from {
                    ON_THE_WAY_METRES
                } else if from > 0 {
                    AT_A_STOP_METRES
                } else {
                    0.0
                };
                samples[index].position.distance(situation.start) + penalty
            };
            let joined = (from..to).min_by(|a, b| gap(*a).total_cmp(&gap(*b)))?;
            // Whoever walked away from the end and stopped may not yet have been making for it.
            let [before, after] = [joined, to].map(|index| samples[index].position.distance(recording.end()));
            let stops = views.iter().filter(|(at, _)| joined > 0 && *at > joined).count() as f32;
            let wandering = STOP_AHEAD_METRES * stops + (after - before).max(0.0) / 2.0;
            let metres = gap(joined) + missed + if situation.skips_wandering { wandering } else { 0.0 };
            // A view describes only the sample at which it was taken, so a later joining point gets no credit for it.
            let difference = if joined > from { usual.max(difference) } else { difference };
            let is_same_situation =
                difference + samples[joined].position.distance(situation.start) + missed < SAME_SITUATION;
            Some(Candidate { recording, times, joined, cost: difference + COST_PER_METRE * metres, is_same_situation })
        });
        candidates.extend(starts.min_by(|a, b| a.cost.total_cmp(&b.cost)));
    }
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    candidates.truncate(NEIGHBOURS);
    candidates
}

/// Returns the index of the weighted medoid: the shape that is nearest to all the others.
fn most_typical(shapes: &[Shape], weights: &[f32]) -> usize {
    let total_gap =
        |shape| shapes.iter().zip(weights).map(|(other, weight)| weight * path::mean_gap(shape, other)).sum();
    let total_gaps = Vec::<f32>::from_iter(shapes.iter().map(total_gap));
    (0..shapes.len()).min_by(|a, b| total_gaps[*a].total_cmp(&total_gaps[*b])).unwrap_or_default()
}

/// Bows a path a little to one side, at random, and leaves its ends in place.
fn swayed(shape: Shape, random: &mut impl Rng) -> Shape {
    let sway = ((shape[shape.len() - 1] - shape[0]).perp() * SWAY).clamp_length_max(MAX_SWAY_METRES)
        * random.random_range(-1.0..1.0);
    std::array::from_fn(|point| shape[point] + sway * (PI * point as f32 / (shape.len() - 1) as f32).sin())
}

/// Returns whether two paths stay near each other and pass every obstacle on the same side, so that they can be
/// blended.
fn are_alike(a: &Shape, b: &Shape, terrain: &impl Terrain) -> bool {
    let reach = SAME_ROUTE * a[0].distance(a[a.len() - 1]);
    let tests = (Path::new(*a).length() / TEST_SPACING_METRES).ceil().max(1.0);
    let mut shares = (0..=tests as usize).map(|test| test as f32 / tests);
    path::gaps(a, b).all(|gap| gap <= reach)
        && shares.all(|it| terrain.is_clear(path::on_shape(a, it), path::on_shape(b, it)))
}
