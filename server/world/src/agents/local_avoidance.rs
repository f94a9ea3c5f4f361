//! Local avoidance: an agent steps round people, dogs and things, as a person would. Avatars have no collisions to do it.

use std::collections::BTreeMap;

use courtyard_imitation::Walk;
use courtyard_protocol::walk::AVATAR_RADIUS;
use courtyard_protocol::{Id, Map, TICKS_PER_SECOND, Thing};
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::ground::{Disc, Floor, Ground};
use crate::World;
use crate::creatures::dog;

const NOTICED_METRES: f32 = 6.0;
const MOST_NOTICED: usize = 12;
const LOOKING_AHEAD_METRES: f32 = 3.0;
const FORESEEN_TICKS: usize = 30;
/// Room that is left beside a body, and the share of the whole berth that is kept in a crush.
const ELBOW_ROOM: f32 = 0.15;
const CRUSH: f32 = 0.75;
const THING_RADIUS: f32 = 0.05;
/// Whoever moves less in a tick is standing.
const STANDING_METRES: f32 = 0.01;
/// It stops for somebody whom it would otherwise meet within so many ticks.
const GIVING_WAY_TICKS: usize = 7;
const LOOKING_TICKS: usize = 3;
/// Once a crowd has cost it so many ticks, it edges through for a while, and has little patience left after that.
const PATIENCE_TICKS: usize = 3 * TICKS_PER_SECOND as usize;
const EDGING_TICKS: usize = TICKS_PER_SECOND as usize;
const PATIENCE_LEFT_TICKS: usize = 2 * LOOKING_TICKS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Body {
    Person(Id),
    Dog(Id),
    /// It gives way to its owner while it runs beside them.
    OwnDog(Id),
    Thing(Thing, Id),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct LocalAvoidance {
    /// Where each body was at the last look.
    last: BTreeMap<Body, Vec2>,
    ticks_to_look: usize,
    is_waiting: bool,
    /// What waiting and detours have lately cost.
    ticks_lost: usize,
}

impl World {
    /// The nearest first.
    pub(super) fn bodies_round(&self, id: Id) -> Vec<(Body, Vec2)> {
        let (Some(me), now) = (self.people.get(&id), self.state.tick) else { return Vec::new() };
        let is_manifest =
            |owner: &Id| self.people.get(owner).is_some_and(|it| it.is_manifest_from(me.place, me.instance));
        let distance = |(_, at): &(Body, Vec2)| at.distance(me.avatar.position);
        let is_near = |body: &(Body, Vec2)| distance(body) < NOTICED_METRES;
        let here = me.avatar.position;
        let most = MOST_NOTICED + 1;
        let may_matter = |at: Vec2| at.distance_squared(here) < (2.0 * NOTICED_METRES).powi(2);
        let people = self.others(id, most, may_matter).map(|it| (Body::Person(it.id), it.position));
        let mut bodies = Vec::from_iter(people.filter(is_near));
        let mut add = |owner: Id, body| bodies.extend(Some(body).filter(|it| is_near(it) && is_manifest(&owner)));
        for (&it, dog) in self.dog_index.near(&self.dogs, here, most, |it| may_matter(it.position)) {
            add(dog.owner, (if dog.owner == id { Body::OwnDog(it) } else { Body::Dog(it) }, dog.legs.position));
            for it in &dog.treats {
                add(dog.owner, (Body::Thing(it.kind, it.id), it.spot));
            }
        }
        for (&owner, person) in self.people_index.near(&self.people, here, most, |it| may_matter(it.position)) {
            let ball =
                person.ball.iter().filter(|ball| ball.has_landed(now) && !ball.is_carried(now.saturating_sub(1)));
            for ball in ball {
                add(owner, (Body::Thing(Thing::Ball, owner), ball.position(now).xz()));
            }
        }
        if bodies.len() > MOST_NOTICED {
            bodies.select_nth_unstable_by(MOST_NOTICED, |a, b| distance(a).total_cmp(&distance(b)));
            bodies.truncate(MOST_NOTICED);
        }
        bodies.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        bodies
    }
}

impl Body {
    fn berth(self) -> f32 {
        let own = match self {
            Self::Person(_) => AVATAR_RADIUS,
            Self::Dog(_) | Self::OwnDog(_) => dog::RADIUS,
            Self::Thing(..) => THING_RADIUS,
        };
        own + AVATAR_RADIUS + ELBOW_ROOM
    }
}

impl LocalAvoidance {
    /// Bends the walk round whatever is in its way. Returns whether to take a step in this tick.
    pub fn make_way(&mut self, world: &World, id: Id, floor: &Floor, walk: &mut Walk, here: Vec2) -> bool {
        self.ticks_to_look = self.ticks_to_look.saturating_sub(1);
        if self.ticks_to_look > 0 {
            return !self.is_waiting;
        }
        let before = walk.ticks_left();
        self.is_waiting = !self.look(world.garden.map(), floor, walk, here, &world.bodies_round(id));
        let lost = walk.ticks_left().saturating_sub(before) + LOOKING_TICKS * usize::from(self.is_waiting);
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

    /// Returns whether there is a way on.
    fn look(&mut self, map: &Map, floor: &Floor, walk: &mut Walk, here: Vec2, bodies: &[(Body, Vec2)]) -> bool {
        let last = std::mem::replace(&mut self.last, bodies.iter().copied().collect());
        let forecast = if bodies.is_empty() { Vec::new() } else { walk.forecast(here, FORESEEN_TICKS) };
        let mut discs = Vec::new();
        let mut must_yield = false;
        for &(body, position) in bodies {
            let velocity = last.get(&body).map_or(Vec2::ZERO, |last| (position - *last) / LOOKING_TICKS as f32);
            let berth = body.berth();
            let at = |tick: usize| position + velocity * (tick + 1) as f32;
            let gap = |tick: &usize| forecast[*tick].distance(at(*tick));
            if velocity.length() < STANDING_METRES {
                discs.push(Disc { centre: position, radius: berth });
            } else if !matches!(body, Body::OwnDog(_)) {
                let meeting = (0..forecast.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|it| gap(it) < berth);
                discs.extend(
                    meeting.filter(|it| *it >= GIVING_WAY_TICKS).map(|it| Disc { centre: at(it), radius: berth }),
                );
                let walking = (0..GIVING_WAY_TICKS).map(|tick| gap(&tick)).fold(f32::INFINITY, f32::min);
                let standing = (0..GIVING_WAY_TICKS).map(|tick| here.distance(at(tick))).fold(f32::INFINITY, f32::min);
                must_yield |= walking < CRUSH * berth && standing > walking + STANDING_METRES;
            }
        }
        let mut mend = |share: f32| {
            // Whoever is too near already can still be walked away from.
            let shrunk =
                |it: &Disc| Disc { radius: (it.radius * share).min(it.centre.distance(here) - 0.01).max(0.0), ..*it };
            walk.mend(
                here,
                LOOKING_AHEAD_METRES,
                &Ground { map, floor, bodies: &Vec::from_iter(discs.iter().map(shrunk)) },
            )
        };
        // Detours that are worth no more of its time are not looked for.
        let is_impatient = self.ticks_lost >= PATIENCE_TICKS;
        !must_yield && !is_impatient && (mend(1.0) || mend(CRUSH))
    }
}
