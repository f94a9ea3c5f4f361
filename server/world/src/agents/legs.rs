//! Making the walk to the next deed: from recordings if there are any, and otherwise from the map.

use courtyard_imitation::{Recording, Situation, Walk};
use courtyard_institution::internal::Opening;
use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::{WALK_SPEED, facing};
use courtyard_protocol::{Id, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::ground::{Floor, Ground};
use super::{Agent, first_act, is_spoken};
use crate::World;
use crate::institutions::index_of;
use crate::space::building;
use crate::space::navigation;

/// Whoever spoke from this near to a member of staff had walked up to them, and stands so far off if never shown.
const SPEAKING_METRES: f32 = 3.5;
const USUAL_SPEAKING_METRES: f32 = 1.6;
/// Nearer than this to a door, somebody is in the way.
const DOORWAY_METRES: f32 = 2.0;
/// How far from where a recording did, or with none from its middle, it may pass a door or stop.
const ASTRAY_METRES: f32 = 0.1;
const ASIDE_METRES: f32 = 0.4;
/// The latest so many recordings tell whether somebody walks with the keys.
const TELLING_RECORDINGS: usize = 16;
const GARDEN_TICKS: usize = 120 * TICKS_PER_SECOND as usize;
const SETTLING_TICKS: usize = 3 * TICKS_PER_SECOND as usize;
const SETTLING_METRES: [f32; 2] = [1.8, 2.6];

#[derive(Serialize, Deserialize)]
pub(super) struct Leg {
    pub floor: Floor,
    pub walk: Walk,
    /// Whether the person has never shown it.
    pub is_improvised: bool,
}

/// What a leg must allow for.
pub(super) struct Needs {
    /// It is the order's first, so the avatar may be anywhere.
    pub is_first: bool,
    /// It ends where the avatar will wait for long.
    pub is_to_post: bool,
    /// Whether the avatar has got stuck on it already, so that a recording is not to be trusted.
    pub is_retried: bool,
    /// A recording that takes longer is not followed.
    pub ticks: usize,
}

impl World {
    /// None if the ground leaves no way.
    pub(super) fn leg_to(
        &self,
        id: Id,
        agent: &Agent,
        opening: &Opening,
        needs: Needs,
        random: &mut impl Rng,
    ) -> Option<Leg> {
        let map = self.garden.map();
        let me = self.people.get(&id)?;
        let deed = &opening.deed;
        let start = me.avatar.position;
        let act = first_act(deed);
        let door = match &deed.to {
            _ if is_spoken(deed) => None,
            Some(to) => Some(navigation::door_between(map, me.place, index_of(map, &deed.institution, to)?)?),
            None => Some(navigation::door_between(map, me.place, 0)?),
        };
        let floor = Floor::new(map, me.place, door);
        let is_in_doorway = map.doors.iter().any(|door| Barrier::from(door).distance(start) < DOORWAY_METRES);
        let secrets = self.institutions.plan_at(map, me.place).map_or(&[][..], |plan| &plan.secret_messages);
        let is_formal = opening.saying.is_some() || secrets.contains(&act.message);
        let recordings = agent.graph.recordings_to(&act);
        let is_shown = agent.graph.node(&act).is_some_and(|node| node.taken > 0);
        let is_said_here = match needs.is_to_post {
            true => needs.is_first && !is_in_doorway,
            false => (needs.is_first && !is_formal) || (is_shown && recordings.is_empty()),
        };
        if door.is_none() && is_said_here {
            return Some(Leg { floor, walk: Walk::default(), is_improvised: false });
        }

        let ground = Ground { map, floor: &floor, bodies: &[] };
        let partner = self.partner_of(id).filter(|_| door.is_none());
        let before = |partner: Vec2, metres: f32| partner + (start - partner).clamp_length_max(metres);
        let moved_partner = |it: &Recording| {
            let (then, now) = it.partner().zip(partner)?;
            (then.distance(it.end()) < SPEAKING_METRES && then.distance(now) > 0.5)
                .then(|| before(now, then.distance(it.end())))
        };
        let mut about =
            |metres: f32| Vec2::new(random.random_range(-metres..metres), random.random_range(-metres..metres));
        let astray = about(ASTRAY_METRES);
        let aside = about(ASIDE_METRES);
        let end = |it: &Recording| {
            floor.threshold(it.end() + astray).unwrap_or_else(|| moved_partner(it).unwrap_or(it.end()) + astray)
        };
        let view = self.view_from(id, start, me.avatar.heading + me.glance.yaw());
        let mut situation = Situation::new(start, &view, &end);
        situation.skips_wandering = me.place == 0;
        let imitated = (!needs.is_retried).then(|| Walk::imitating(&recordings, &situation, &ground, random));
        let imitated = imitated.flatten().map(|walk| agent.steer(walk, me.avatar.heading, &ground, random));
        if let Some(mut walk) = imitated.filter(|walk| walk.ticks_left() <= needs.ticks) {
            partner
                .filter(|_| recordings.iter().all(|(it, _)| moved_partner(it).is_some()))
                .inspect(|it| walk.end_facing(*it));
            return Some(Leg { floor, walk, is_improvised: false });
        }

        let (end, faced) = match (door, partner.filter(|_| is_formal)) {
            (Some(door), _) => (floor.threshold(map.doors[door].centre() + aside)?, None),
            (None, Some(partner)) => (before(partner, USUAL_SPEAKING_METRES), Some(partner)),
            (None, None) => {
                let (spot, heading) = building::visitor_spot(map, me.place, &me.name)?;
                (spot, Some(spot + facing(heading)))
            }
        };
        let mut walk = match needs.is_retried {
            true => plain_walk([start, end], &ground, random)?,
            false => {
                let walk = improvise(agent, [start, end], &ground, needs.ticks, random)?;
                agent.steer(walk, me.avatar.heading, &ground, random)
            }
        };
        faced.inspect(|point| walk.end_facing(*point));
        Some(Leg { floor, walk, is_improvised: door.is_some() || is_formal })
    }

    /// To a point of the garden, for which the graph has no node.
    pub(super) fn garden_leg(
        &self,
        id: Id,
        agent: &Agent,
        end: Vec2,
        is_retried: bool,
        random: &mut impl Rng,
    ) -> Option<Leg> {
        let map = self.garden.map();
        let me = self.people.get(&id)?;
        let ends = [me.avatar.position, end];
        let floor = Floor::new(map, 0, None);
        let ground = Ground { map, floor: &floor, bodies: &[] };
        let walk = match is_retried {
            true => plain_walk(ends, &ground, random)?,
            false => {
                agent.steer(improvise(agent, ends, &ground, GARDEN_TICKS, random)?, me.avatar.heading, &ground, random)
            }
        };
        Some(Leg { floor, walk, is_improvised: true })
    }

    /// A few steps on from a door that was the goal, since nobody stops on a threshold.
    pub(super) fn settling_leg(&self, id: Id, agent: &Agent, random: &mut impl Rng) -> Option<Leg> {
        let map = self.garden.map();
        let me = self.people.get(&id)?;
        let start = me.avatar.position;
        let floor = Floor::new(map, me.place, None);
        let ground = Ground { map, floor: &floor, bodies: &[] };
        let doors = map
            .doors
            .iter()
            .filter_map(|door| Some((Barrier::from(door).distance(start), door.leads_from(me.place)?.1)));
        let inward = -doors.min_by(|a, b| a.0.total_cmp(&b.0))?.1;

        let usual = agent
            .graph
            .recordings_onward()
            .choose(random)
            .and_then(|it| Walk::beginning(it, start, SETTLING_TICKS, &ground));
        let ends_clear = |walk: &Walk| {
            let end = walk.forecast(start, 2 * SETTLING_TICKS).pop().unwrap_or(start);
            map.doors.iter().all(|door| Barrier::from(door).distance(end) > DOORWAY_METRES / 2.0)
        };
        // Where others are stopping too, each goes on to a spot of their own.
        let near = self
            .others(id, super::eyes::MOST_LOOKED_AT, |_| true)
            .filter(|it| it.place == me.place && it.position.distance(start) < 2.0 * DOORWAY_METRES);
        let own_spot = building::visitor_spot(map, me.place, &me.name).filter(|_| near.count() > 1);
        let walk = usual.filter(|walk| own_spot.is_none() && ends_clear(walk)).or_else(|| {
            let way = (inward + facing(me.avatar.heading)).normalize_or(inward);
            let end = start + way * random.random_range(SETTLING_METRES[0]..SETTLING_METRES[1]);
            let end = own_spot.map_or(end, |(spot, _)| spot);
            improvise(agent, [start, end], &ground, SETTLING_TICKS, random).map(Walk::without_pauses)
        })?;
        Some(Leg { walk: agent.steer(walk, me.avatar.heading, &ground, random), floor, is_improvised: false })
    }
}

impl Agent {
    /// With the keys, if the person does.
    fn steer(&self, walk: Walk, heading: f32, ground: &Ground, random: &mut impl Rng) -> Walk {
        let recordings = self.graph.own_recordings();
        let latest = &recordings[recordings.len().saturating_sub(TELLING_RECORDINGS)..];
        if Recording::are_keyed(latest) {
            walk.with_keys(facing(heading), ground).with_presses_varied(ground, random)
        } else {
            walk
        }
    }
}

/// At the person's pace, unless that would take more than so many ticks and a plain walk is quicker.
fn improvise(agent: &Agent, ends: [Vec2; 2], ground: &Ground, ticks: usize, random: &mut impl Rng) -> Option<Walk> {
    let own = Walk::improvising(&agent.graph.own_recordings(), WALK_SPEED * TICK_SECONDS, ends, ground, random)?;
    if own.ticks_left() <= ticks {
        return Some(own);
    }
    plain_walk(ends, ground, random).filter(|plain| plain.ticks_left() < own.ticks_left()).or(Some(own))
}

fn plain_walk(ends: [Vec2; 2], ground: &Ground, random: &mut impl Rng) -> Option<Walk> {
    Walk::improvising(&[], WALK_SPEED * TICK_SECONDS, ends, ground, random)
}
