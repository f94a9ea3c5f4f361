//! Choosing recordings for a leg, and blending them.

use std::f32::consts::PI;

use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use crate::path::{self, Path, Shape};
use crate::walk::Mark;
use crate::warping::Warp;
use crate::{Recording, Terrain, View, Walk};

/// How much a metre between a recording's start or end and the true one counts, beside the difference of views.
const COST_PER_METRE: f32 = 2.0;
/// A recording that costs this much more than the best has 1/e of its weight.
const COST_SCALE: f32 = 1.5;
/// One whose view and ends differ by less than this was made in the very same situation.
const SAME_SITUATION: f32 = 0.6;
const NEIGHBOURS: usize = 10;
/// Routes are blended only if they never part by more than this share of the way from start to end.
const SAME_ROUTE: f32 = 0.12;
/// The ground between two routes is tried this often, which nothing that a body must go round can slip through.
const RUNG_METRES: f32 = 0.35;
/// Taking a recording up at one of its stops, or anywhere else on its way, counts as missing its start by so much.
const AT_A_STOP_METRES: f32 = 1.0;
const ON_THE_WAY_METRES: f32 = 5.0;
/// So does each stop that is then still to come, since the later that somebody set off, the likelier it was for the end.
const STOP_AHEAD_METRES: f32 = 1.0;
/// A recording that ends this near to its start went somewhere and came back.
const ROUND_TRIP_METRES: f32 = 2.5;
const ENOUGH_FOR_VARIETY: usize = 3;
/// A share of the way from start to end.
const SWAY: f32 = 0.015;
const MOST_SWAY_METRES: f32 = 0.2;

/// Where a leg must go.
#[non_exhaustive]
pub struct Situation<'a> {
    /// Where the avatar stands.
    pub start: Vec2,
    /// What it sees from there. Recordings that began with a like view are preferred.
    pub view: &'a View,
    /// Whether the recordings may begin with wandering that was not yet the way to the end, as those out of doors do.
    pub skips_wandering: bool,
    /// Where a walk that follows this recording must end.
    pub end: &'a dyn Fn(&Recording) -> Vec2,
}

impl<'a> Situation<'a> {
    /// One that skips wandering.
    pub fn new(start: Vec2, view: &'a View, end: &'a dyn Fn(&Recording) -> Vec2) -> Self {
        Self { start, view, skips_wandering: true, end }
    }
}

/// A recording, from the sample at which it would be joined.
struct Candidate<'a> {
    recording: &'a Recording,
    times: u32,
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
    /// Fits the recordings that best match a situation, each given with how many walks it stands for.
    /// None if there are none, or the terrain leaves no way.
    pub fn imitating(
        recordings: &[(&Recording, u32)],
        situation: &Situation,
        terrain: &impl Terrain,
        random: &mut impl Rng,
    ) -> Option<Self> {
        let nearest = nearest(recordings, situation);
        let least = nearest.first()?.cost;
        let weights = Vec::from_iter(nearest.iter().map(|it| ((least - it.cost) / COST_SCALE).exp()));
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
        // With few walks to draw on, it would otherwise tread the very same line each time.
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

    /// How a recording begins, up to its first stop or so many ticks, as it would from `start`.
    #[doc(hidden)]
    pub fn beginning(recording: &Recording, start: Vec2, ticks: usize, terrain: &impl Terrain) -> Option<Self> {
        let shift = start - recording.samples[0].position;
        let marks = Mark::trace(&recording.samples).take(ticks).take_while(|mark| !mark.is_pause());
        let mut walk = Self::new(start, marks.map(|mark| Mark { position: mark.position + shift, ..mark }));
        (!walk.marks.is_empty() && walk.mend(start, f32::INFINITY, terrain)).then_some(walk)
    }
}

/// The best first. Each of a recording's views is a place to start from, and the recording costs what the best does.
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
        let outset = || {
            (0..samples.len()).max_by(|a, b| {
                let [a, b] = [a, b].map(|index| samples[*index].position.distance_squared(recording.end()));
                a.total_cmp(&b)
            })
        };
        // The way out is no part of the way back. It ends at the first stop, or else at the farthest point.
        let first =
            is_round_trip.then(outset).flatten().map_or(0, |far| views.get(1).map_or(far, |(at, _)| far.min(*at)));

        let ends = views.iter().skip(1).map(|(at, _)| *at).chain([samples.len() - 1]);
        let starts = views.iter().zip(ends).zip(differences.by_ref()).filter_map(|(((from, _), to), difference)| {
            let from = first.max(*from);
            let gap = |index: usize| {
                let penalty = if index > from { ON_THE_WAY_METRES } else { AT_A_STOP_METRES * f32::from(from > 0) };
                samples[index].position.distance(situation.start) + penalty
            };
            let joined = (from..to).min_by(|a, b| gap(*a).total_cmp(&gap(*b)))?;
            // Whoever walked away from the end and stopped may not yet have been making for it.
            let [before, after] = [joined, to].map(|index| samples[index].position.distance(recording.end()));
            let stops = views.iter().filter(|(at, _)| joined > 0 && *at > joined).count() as f32;
            let wandering = STOP_AHEAD_METRES * stops + (after - before).max(0.0) / 2.0;
            let metres = gap(joined) + missed + if situation.skips_wandering { wandering } else { 0.0 };
            // What was in view at a start says nothing for a point farther on.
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

fn most_typical(shapes: &[Shape], weights: &[f32]) -> usize {
    let oddness = |shape| shapes.iter().zip(weights).map(|(other, weight)| weight * path::mean_gap(shape, other)).sum();
    let oddnesses = Vec::<f32>::from_iter(shapes.iter().map(oddness));
    (0..shapes.len()).min_by(|a, b| oddnesses[*a].total_cmp(&oddnesses[*b])).unwrap_or_default()
}

/// The shape, bowed a little to one side.
fn swayed(shape: Shape, random: &mut impl Rng) -> Shape {
    let sway = ((shape[shape.len() - 1] - shape[0]).perp() * SWAY).clamp_length_max(MOST_SWAY_METRES)
        * random.random_range(-1.0..1.0);
    std::array::from_fn(|point| shape[point] + sway * (PI * point as f32 / (shape.len() - 1) as f32).sin())
}

/// Whether two shapes keep near each other, and pass everything on the same side.
fn are_alike(a: &Shape, b: &Shape, terrain: &impl Terrain) -> bool {
    let reach = SAME_ROUTE * a[0].distance(a[a.len() - 1]);
    let rungs = (Path::new(*a).length() / RUNG_METRES).ceil().max(1.0);
    let mut shares = (0..=rungs as usize).map(|rung| rung as f32 / rungs);
    path::gaps(a, b).all(|gap| gap <= reach)
        && shares.all(|it| terrain.is_clear(path::on_shape(a, it), path::on_shape(b, it)))
}
