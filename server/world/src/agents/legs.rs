//! Making a leg, which is the walk to the next deed: from the person's recordings if there are any, or else from the map.

use courtyard_imitation::{Graph, Recording, Situation, Walk};
use courtyard_institution::internal::Opening;
use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::{WALK_SPEED, facing};
use courtyard_protocol::{TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::ground::{Floor, Ground};
use super::perception::MAX_LOOKED_AT;
use super::{AgentView, first_act, is_spoken};
use crate::ids::GARDEN;
use crate::space::{building, navigation, place_named};

/// If a recorded walk ended with a message within this distance of a member of staff, the person is taken to have
/// walked up to that member.
const SPEAKING_METRES: f32 = 3.5;
/// How far from a member of staff an agent stands to speak, if its person has never demonstrated that walk.
const USUAL_SPEAKING_METRES: f32 = 1.6;
/// The distance from a door within which a standing avatar is in other people's way.
const DOORWAY_METRES: f32 = 2.0;
/// The largest random offset, along each axis, between the end of a recorded walk and the end of an agent's imitation
/// of it.
const ASTRAY_METRES: f32 = 0.1;
/// How far from a door's middle an improvised walk may pass.
const ASIDE_METRES: f32 = 0.4;
/// How many of a person's latest recorded walks are examined to decide whether they steer with the keyboard.
const RECENT_RECORDINGS: usize = 16;
/// The longest that an agent's walk across the garden may take at its person's usual pace. Beyond that, it takes a
/// plain walk if that is quicker.
const GARDEN_TICKS: usize = 120 * TICKS_PER_SECOND as usize;
/// The time allowed for the few steps that an agent takes into a room, after passing the door that was its goal.
const SETTLING_TICKS: usize = 3 * TICKS_PER_SECOND as usize;
/// The least and the most distance that an agent walks on into a room, after passing the door that was its goal.
const SETTLING_METRES: [f32; 2] = [1.8, 2.6];

/// A walk within one place.
#[derive(Serialize, Deserialize)]
pub(super) struct Leg {
    pub floor: Floor,
    pub walk: Walk,
    /// Whether the agent made this walk up, because its person has never demonstrated it.
    pub is_improvised: bool,
}

/// The circumstances that affect how a leg is planned.
pub(super) struct Needs {
    /// Whether this is the first leg of an order, so that the avatar may be starting from anywhere.
    pub is_first: bool,
    /// Whether the leg ends where the avatar will wait for a long time on an errand.
    pub is_to_waiting_spot: bool,
    /// Whether the avatar has already got stuck on this leg, so that a recorded walk should not be imitated again.
    pub is_retried: bool,
    /// The most ticks that the leg should take. A recorded walk that takes longer is not imitated.
    pub ticks: usize,
}

/// Makes the leg to a deed. Returns None if the ground leaves no way there.
pub(super) fn to_deed(
    view: &AgentView,
    graph: &Graph,
    opening: &Opening,
    needs: Needs,
    random: &mut impl Rng,
) -> Option<Leg> {
    let map = view.map();
    let avatar = view.avatar();
    let place = avatar.place();
    let start = avatar.position();
    let deed = &opening.deed;
    let act = first_act(deed);
    let door = match &deed.to {
        _ if is_spoken(deed) => None,
        Some(to) => Some(navigation::door_between(map, place, place_named(map, &deed.institution, to)?)?),
        None => Some(navigation::door_between(map, place, GARDEN)?),
    };
    let floor = Floor::new(map, place, door);
    let recordings = graph.recordings_to(&act);

    // A formal message is one that is said to the staff, such as a registration. Others may be said from anywhere.
    let secrets = view.institutions.plan_at(map, place).map_or(&[][..], |plan| &plan.secret_messages);
    let is_formal = opening.saying.is_some() || secrets.contains(&act.message);
    let is_said_here = if needs.is_to_waiting_spot {
        needs.is_first && map.doors.iter().all(|door| Barrier::from(door).distance(start) >= DOORWAY_METRES)
    } else {
        let was_shown_without_walk = graph.node(&act).is_some_and(|node| node.taken > 0) && recordings.is_empty();
        (needs.is_first && !is_formal) || was_shown_without_walk
    };
    if door.is_none() && is_said_here {
        return Some(Leg { floor, walk: Walk::default(), is_improvised: false });
    }

    let ground = Ground { map, floor: &floor, bodies: &[] };
    let partner = if door.is_none() { view.nearest_staff() } else { None };
    let before = |partner: Vec2, metres: f32| partner + (start - partner).clamp_length_max(metres);
    // Where a recording should end now, if it ended at a member of staff who has since moved.
    let moved_end = |recording: &Recording| {
        let (then, now) = recording.partner().zip(partner)?;
        let metres = then.distance(recording.end());
        (metres < SPEAKING_METRES && then.distance(now) > 0.5).then(|| before(now, metres))
    };
    let astray = random_offset(ASTRAY_METRES, random);
    let aside = random_offset(ASIDE_METRES, random);
    if !needs.is_retried {
        let end = |recording: &Recording| {
            let in_room = || moved_end(recording).unwrap_or(recording.end()) + astray;
            floor.threshold(recording.end() + astray).unwrap_or_else(in_room)
        };
        let seen = view.seen_from(start, avatar.heading() + avatar.glance().yaw());
        let mut situation = Situation::new(start, &seen, &end);
        situation.skips_wandering = place == GARDEN;
        if let Some(walk) = Walk::imitating(&recordings, &situation, &ground, random) {
            let mut walk = steer(graph, walk, avatar.heading(), &ground, random);
            if walk.ticks_left() <= needs.ticks {
                if let Some(partner) = partner
                    && recordings.iter().all(|(recording, _)| moved_end(recording).is_some())
                {
                    walk.end_facing(partner);
                }
                return Some(Leg { floor, walk, is_improvised: false });
            }
        }
    }

    let (end, faced) = match (door, partner) {
        (Some(door), _) => (floor.threshold(map.doors[door].centre() + aside)?, None),
        (None, Some(partner)) if is_formal => (before(partner, USUAL_SPEAKING_METRES), Some(partner)),
        (None, _) => {
            let (spot, heading) = building::visitor_spot(map, place, view.name())?;
            (spot, Some(spot + facing(heading)))
        }
    };
    let mut walk = if needs.is_retried {
        plain_walk([start, end], &ground, random)?
    } else {
        let walk = improvise(graph, [start, end], &ground, needs.ticks, random)?;
        steer(graph, walk, avatar.heading(), &ground, random)
    };
    if let Some(point) = faced {
        walk.end_facing(point);
    }
    Some(Leg { floor, walk, is_improvised: door.is_some() || is_formal })
}

/// Makes a leg to a point of the garden, for which the graph has no node.
pub(super) fn across_garden(
    view: &AgentView,
    graph: &Graph,
    end: Vec2,
    is_retried: bool,
    random: &mut impl Rng,
) -> Option<Leg> {
    let ends = [view.avatar().position(), end];
    let floor = Floor::new(view.map(), GARDEN, None);
    let ground = Ground { map: view.map(), floor: &floor, bodies: &[] };
    let walk = if is_retried {
        plain_walk(ends, &ground, random)?
    } else {
        let walk = improvise(graph, ends, &ground, GARDEN_TICKS, random)?;
        steer(graph, walk, view.avatar().heading(), &ground, random)
    };
    Some(Leg { floor, walk, is_improvised: true })
}

/// Makes a leg of a few steps on from a door that was the goal, since nobody stops on a threshold.
pub(super) fn into_room(view: &AgentView, graph: &Graph, random: &mut impl Rng) -> Option<Leg> {
    let map = view.map();
    let avatar = view.avatar();
    let place = avatar.place();
    let start = avatar.position();
    let floor = Floor::new(map, place, None);
    let ground = Ground { map, floor: &floor, bodies: &[] };
    let exits =
        map.doors.iter().filter_map(|door| Some((Barrier::from(door).distance(start), door.leads_from(place)?.1)));
    let (_, outward) = exits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let inward = -outward;

    let onward = graph.recordings_onward();
    let usual = onward.choose(random).and_then(|recording| Walk::beginning(recording, start, SETTLING_TICKS, &ground));
    let ends_clear = |walk: &Walk| {
        let end = walk.forecast(start, 2 * SETTLING_TICKS).pop().unwrap_or(start);
        map.doors.iter().all(|door| Barrier::from(door).distance(end) > DOORWAY_METRES / 2.0)
    };
    // Where others are stopping too, each goes on to a spot of their own.
    let others = view.others(MAX_LOOKED_AT, |_| true);
    let near = others.filter(|other| other.place == place && other.position.distance(start) < 2.0 * DOORWAY_METRES);
    let own_spot = if near.count() > 1 { building::visitor_spot(map, place, view.name()) } else { None };
    let walk = match usual {
        Some(walk) if own_spot.is_none() && ends_clear(&walk) => walk,
        _ => {
            let way = (inward + facing(avatar.heading())).normalize_or(inward);
            let ahead = start + way * random.random_range(SETTLING_METRES[0]..SETTLING_METRES[1]);
            let end = own_spot.map_or(ahead, |(spot, _)| spot);
            improvise(graph, [start, end], &ground, SETTLING_TICKS, random)?.without_pauses()
        }
    };
    Some(Leg { walk: steer(graph, walk, avatar.heading(), &ground, random), floor, is_improvised: false })
}

/// Reshapes a walk to look as if it were steered with the keyboard, if the person's recent recordings were. Otherwise
/// returns it unchanged.
fn steer(graph: &Graph, walk: Walk, heading: f32, ground: &Ground, random: &mut impl Rng) -> Walk {
    let recordings = graph.own_recordings();
    let recent = &recordings[recordings.len().saturating_sub(RECENT_RECORDINGS)..];
    if Recording::are_keyed(recent) {
        walk.with_keys(facing(heading), ground).with_presses_varied(ground, random)
    } else {
        walk
    }
}

/// Makes a new walk at the person's pace, unless that would take more than `ticks` and a plain walk is quicker.
fn improvise(graph: &Graph, ends: [Vec2; 2], ground: &Ground, ticks: usize, random: &mut impl Rng) -> Option<Walk> {
    let own = Walk::improvising(&graph.own_recordings(), WALK_SPEED * TICK_SECONDS, ends, ground, random)?;
    if own.ticks_left() <= ticks {
        return Some(own);
    }
    plain_walk(ends, ground, random).filter(|plain| plain.ticks_left() < own.ticks_left()).or(Some(own))
}

/// Makes a walk at the usual speed, with none of the person's habits.
fn plain_walk(ends: [Vec2; 2], ground: &Ground, random: &mut impl Rng) -> Option<Walk> {
    Walk::improvising(&[], WALK_SPEED * TICK_SECONDS, ends, ground, random)
}

fn random_offset(metres: f32, random: &mut impl Rng) -> Vec2 {
    Vec2::new(random.random_range(-metres..metres), random.random_range(-metres..metres))
}
