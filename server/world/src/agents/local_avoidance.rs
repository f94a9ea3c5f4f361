//! Local avoidance: an agent steps round people, dogs and things, as a person would. Avatars have no collisions to do it.

use std::collections::BTreeMap;

use courtyard_imitation::Walk;
use courtyard_protocol::walk::AVATAR_RADIUS;
use courtyard_protocol::{Id, Map, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::AgentView;
use super::ground::{Disc, Floor, Ground};
use crate::creatures::DOG_RADIUS;
use crate::ids::{DogId, PersonId};

/// The distance within which a walking agent notices people, dogs and things to avoid.
const NOTICED_METRES: f32 = 6.0;
/// The most obstacles that a walking agent avoids at once. It takes the nearest.
const MAX_NOTICED: usize = 12;
/// How much of the walk ahead is bent round obstacles.
const LOOKING_AHEAD_METRES: f32 = 3.0;
/// How far ahead an agent predicts its own path, and the paths of moving obstacles.
const PREDICTED_TICKS: usize = 30;
/// The gap in metres that an agent leaves between its avatar and an obstacle.
const ELBOW_ROOM: f32 = 0.15;
/// The share of its usual clearance from obstacles that an agent settles for when there is no way through at the full
/// clearance.
const CRUSH: f32 = 0.75;
const THING_RADIUS: f32 = 0.05;
/// An obstacle that moves less than this in a tick counts as standing.
const STANDING_METRES: f32 = 0.01;
/// The agent stops for somebody whom it would otherwise meet within this many ticks.
const GIVING_WAY_TICKS: usize = 7;
/// How often a walking agent checks for obstacles.
const LOOKING_TICKS: usize = 3;
/// The time that an agent may lose to waiting and detours before it pushes through a crowd.
const PATIENCE_TICKS: usize = 3 * TICKS_PER_SECOND as usize;
/// How long an agent that has run out of patience walks on without avoiding anybody.
const EDGING_TICKS: usize = TICKS_PER_SECOND as usize;
/// The further delay that an agent puts up with after pushing through a crowd, before it pushes again.
const PATIENCE_LEFT_TICKS: usize = 2 * LOOKING_TICKS;

/// Something that can move, and that an agent steps round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Obstacle {
    Person(PersonId),
    Dog(DogId),
    /// A dog that the agent's person owns. The agent does not avoid it while it moves, since the dog gives way.
    OwnDog(DogId),
    Thing(Thing, Id),
}

/// What an agent remembers of the obstacles round it, and of the time that they have cost it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct LocalAvoidance {
    /// Where each obstacle was when the agent last checked, from which its velocity is estimated.
    last_seen: BTreeMap<Obstacle, Vec2>,
    ticks_to_look: usize,
    is_waiting: bool,
    /// The ticks that waiting and detours have lately cost.
    ticks_lost: usize,
}

impl Obstacle {
    /// Returns the distance to keep between the avatar's centre and the obstacle's.
    fn clearance(self) -> f32 {
        let radius = match self {
            Self::Person(_) => AVATAR_RADIUS,
            Self::Dog(_) | Self::OwnDog(_) => DOG_RADIUS,
            Self::Thing(..) => THING_RADIUS,
        };
        radius + AVATAR_RADIUS + ELBOW_ROOM
    }
}

impl LocalAvoidance {
    /// Bends the walk round whatever is in its way. Returns whether to take a step in this tick.
    pub fn make_way(&mut self, view: &AgentView, floor: &Floor, walk: &mut Walk) -> bool {
        self.ticks_to_look = self.ticks_to_look.saturating_sub(1);
        if self.ticks_to_look > 0 {
            return !self.is_waiting;
        }
        let before = walk.ticks_left();
        self.is_waiting = !self.avoid(view.map(), floor, walk, view.avatar().position(), &obstacles_round(view));
        let waited = if self.is_waiting { LOOKING_TICKS } else { 0 };
        let lost = walk.ticks_left().saturating_sub(before) + waited;
        self.ticks_lost = if lost > 0 { self.ticks_lost + lost } else { self.ticks_lost.saturating_sub(LOOKING_TICKS) };
        self.ticks_to_look = LOOKING_TICKS;
        if self.ticks_lost >= PATIENCE_TICKS && self.is_waiting {
            *self = Self {
                ticks_to_look: EDGING_TICKS,
                ticks_lost: PATIENCE_TICKS - PATIENCE_LEFT_TICKS,
                ..Self::default()
            };
        }
        !self.is_waiting
    }

    /// Bends the walk round these obstacles, and returns whether there is a way on.
    fn avoid(&mut self, map: &Map, floor: &Floor, walk: &mut Walk, here: Vec2, obstacles: &[(Obstacle, Vec2)]) -> bool {
        let last_seen = std::mem::replace(&mut self.last_seen, obstacles.iter().copied().collect());
        let path = if obstacles.is_empty() { Vec::new() } else { walk.forecast(here, PREDICTED_TICKS) };
        let mut discs = Vec::new();
        let mut must_yield = false;
        for &(obstacle, position) in obstacles {
            let velocity =
                last_seen.get(&obstacle).map_or(Vec2::ZERO, |last| (position - *last) / LOOKING_TICKS as f32);
            let clearance = obstacle.clearance();
            let predicted = |tick: usize| position + velocity * (tick + 1) as f32;
            let gap = |tick: usize| path[tick].distance(predicted(tick));
            if velocity.length() < STANDING_METRES {
                discs.push(Disc { centre: position, radius: clearance });
            } else if !matches!(obstacle, Obstacle::OwnDog(_)) {
                // A meeting that is some way off is walked round. For one that is near, it stops if that helps.
                if let Some(meeting) = (0..path.len()).min_by(|a, b| gap(*a).total_cmp(&gap(*b)))
                    && gap(meeting) < clearance
                    && meeting >= GIVING_WAY_TICKS
                {
                    discs.push(Disc { centre: predicted(meeting), radius: clearance });
                }
                let soon = 0..GIVING_WAY_TICKS;
                let gap_walking = soon.clone().map(gap).fold(f32::INFINITY, f32::min);
                let gap_standing = soon.map(|tick| here.distance(predicted(tick))).fold(f32::INFINITY, f32::min);
                must_yield |= gap_walking < CRUSH * clearance && gap_standing > gap_walking + STANDING_METRES;
            }
        }
        let mut bend_round = |share: f32| {
            // A disc never covers the avatar, so that it can walk away from somebody who is too near already.
            let shrunk = |disc: &Disc| {
                let radius = (disc.radius * share).min(disc.centre.distance(here) - 0.01).max(0.0);
                Disc { radius, ..*disc }
            };
            let bodies = Vec::from_iter(discs.iter().map(shrunk));
            walk.mend(here, LOOKING_AHEAD_METRES, &Ground { map, floor, bodies: &bodies })
        };
        let has_patience = self.ticks_lost < PATIENCE_TICKS;
        !must_yield && has_patience && (bend_round(1.0) || bend_round(CRUSH))
    }
}

/// Returns the obstacles that an agent notices, with their positions, nearest first.
fn obstacles_round(view: &AgentView) -> Vec<(Obstacle, Vec2)> {
    let here = view.avatar().position();
    let now = view.now();
    // One more, since the person's own avatar is among the nearest.
    let most = MAX_NOTICED + 1;
    // A treat or a ball can lie some way from the dog or the person that it is found by.
    let may_matter = |position: Vec2| position.distance_squared(here) < (2.0 * NOTICED_METRES).powi(2);
    let is_visible = |owner: PersonId| view.avatars[owner].location().is_visible_from(view.avatar().location());

    let mut obstacles =
        Vec::from_iter(view.others(most, may_matter).map(|other| (Obstacle::Person(other.id), other.position)));
    for (id, dog) in view.dogs.near(here, most, may_matter).filter(|(_, dog)| is_visible(dog.owner())) {
        let obstacle = if dog.owner() == view.person { Obstacle::OwnDog(id) } else { Obstacle::Dog(id) };
        obstacles.push((obstacle, dog.position()));
        obstacles.extend(dog.treats().map(|treat| (Obstacle::Thing(treat.kind, treat.id), treat.spot)));
    }
    for (owner, _) in view.avatars.near(here, most, may_matter) {
        if let Some(ball) = view.dogs.props(owner).get(Thing::Ball)
            && ball.has_landed(now)
            && !ball.is_carried(now.saturating_sub(1))
            && is_visible(owner)
        {
            obstacles.push((Obstacle::Thing(Thing::Ball, owner.0), ball.position(now).xz()));
        }
    }

    obstacles.retain(|(_, position)| position.distance(here) < NOTICED_METRES);
    let nearer = |a: &(Obstacle, Vec2), b: &(Obstacle, Vec2)| a.1.distance(here).total_cmp(&b.1.distance(here));
    if obstacles.len() > MAX_NOTICED {
        obstacles.select_nth_unstable_by(MAX_NOTICED, nearer);
        obstacles.truncate(MAX_NOTICED);
    }
    obstacles.sort_by(nearer);
    obstacles
}
