//! The action of fetching a box and stacking it: its controls, and its simulation.

use courtyard_imitation::behaviour::Aim;
use courtyard_protocol::walk::{AVATAR_RADIUS, distance_to_stretch};
use glam::{Vec2, Vec3Swizzles};

use crate::field::{Body, Control, Field, Piece};
use crate::games::pyramid::{HANDLING_SECONDS, REACH, is_filled, open_slots, slot_position};

/// How far in front of a slot of the pyramid a player stands to stack a box in it.
const STACKING_METRES: f32 = 0.7;
/// How far in front of a slot of the pyramid a player waits with a box, until the slots beneath it are filled.
const WAITING_METRES: f32 = 1.7;
/// How near to a box a builder goes to lift it.
const LIFTING_METRES: f32 = 0.68;
/// The time that an agent's planning charges for putting down the box in hand to fetch another. It is far above the
/// real time, so that the agent prefers to stack the box that it holds.
const DROPPING_SECONDS: f32 = 70.0;

/// Returns the controls for stacking a box of a colour in a slot. Returns `None` once the slot is filled, or if no such
/// box is free.
pub(crate) fn control(observed: &Field, slot: u8, colour: u8, pace: f32) -> Option<Control> {
    let me = observed.me();
    let using = Control { wish: Vec2::ZERO, uses: true };
    if me.frozen_seconds > 0.0 {
        return Some(Control::default());
    } else if is_filled(observed, slot) {
        return None;
    }
    let walking = |to: Vec2| Control::from(toward(observed, to) * pace.min(10.0 * to.distance(me.position)));
    let Some(held) = observed.held_by(me.id) else {
        let wanted = nearest_loose(observed, colour, me.position).map(|index| observed.pieces[index].position)?;
        let is_nearest =
            observed.pieces.iter().all(|it| it.position.distance(me.position) >= wanted.distance(me.position));
        return Some(if is_nearest && wanted.distance(me.position) < LIFTING_METRES { using } else { walking(wanted) });
    };
    if held.colour != colour {
        let is_clear =
            observed.clearance(held.position) > 0.4 && in_front_of(slot, REACH).y < me.position.y.min(held.position.y);
        // It is put down clear of the site and of other boxes, where the rim allows.
        return Some(if is_clear { using } else { walking(Vec2::new(4.5_f32.copysign(me.position.x), -1.6)) });
    }
    let is_open = open_slots(observed).any(|open| open == slot);
    let spot = in_front_of(slot, if is_open { STACKING_METRES } else { WAITING_METRES });
    Some(if is_open && spot.distance(me.position) < 0.12 { using } else { walking(spot) })
}

/// Simulates fetching a box of a colour and stacking it in a slot, by updating `observed` in one step. Returns the
/// seconds that it would take, or `None` if it cannot be done.
pub(crate) fn simulate(observed: &mut Field, slot: u8, colour: u8, pace: f32) -> Option<f32> {
    open_slots(observed).find(|open| *open == slot)?;
    let me = *observed.me();
    let held = observed.pieces.iter().position(|piece| piece.holder == Some(me.id) && piece.slot.is_none());
    let chosen =
        held.filter(|held| observed.pieces[*held].colour == colour).or(nearest_loose(observed, colour, me.position))?;
    let by = observed.pieces[chosen].position;
    let spot = in_front_of(slot, STACKING_METRES);
    let handling = if held.is_some_and(|held| held != chosen) { DROPPING_SECONDS } else { 2.0 * HANDLING_SECONDS };
    if let Some(held) = held {
        observed.pieces[held].holder = None;
    }
    observed.pieces[chosen].slot = Some(slot);
    observed.pieces[chosen].position = slot_position(slot).xz();
    observed.bodies[0].position = spot;
    Some((me.position.distance(by) + by.distance(spot)) / pace.max(0.1) + handling)
}

/// Predicts where other builders will stack the boxes that they carry, assuming that they want the same pyramid. Of two
/// who carry the same colour, the nearer to the site gets the better slot.
pub(crate) fn predict_partners(observed: &mut Field, aim: &Aim<u8, u8>) {
    let me = *observed.me();
    let my_colour = observed.held_by(me.id).filter(|piece| piece.slot.is_none()).map(|piece| piece.colour);
    for index in 0..observed.pieces.len() {
        let Piece { holder, slot: None, colour, .. } = observed.pieces[index] else { continue };
        let Some(other) = observed.others().iter().find(|it| Some(it.id) == holder) else { continue };
        let worth = |slot: &u8| aim.fitness([(*slot, colour)]);
        let mut slots = Vec::from_iter(open_slots(observed).filter(|slot| worth(slot) > 0.0));
        slots.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let lateness =
            |it: &Body| (slots.first().map(|slot| in_front_of(*slot, 0.0).distance(it.position).to_bits()), it.id);
        let is_second = my_colour == Some(colour) && lateness(&me) < lateness(other);
        let rank = if is_second { 1 } else { 0 };
        observed.pieces[index].slot = slots.get(rank).copied();
    }
}

/// Returns the point on the ground at a distance in front of a slot of the pyramid.
fn in_front_of(slot: u8, metres: f32) -> Vec2 {
    slot_position(slot).xz() + Vec2::Y * metres
}

/// Returns the index of the nearest box of a colour that is neither held nor stacked.
pub(crate) fn nearest_loose(observed: &Field, colour: u8, point: Vec2) -> Option<usize> {
    let is_loose = |piece: &Piece| piece.colour == colour && piece.holder.is_none() && piece.slot.is_none();
    let loose = observed.pieces.iter().enumerate().filter(|(_, piece)| is_loose(piece));
    loose.min_by_key(|(_, piece)| piece.position.distance(point).to_bits()).map(|(index, _)| index)
}

/// Returns the direction in which the observing player should walk to reach a point, turned just enough to avoid any
/// box or player close ahead. A box at the point itself is not avoided.
fn toward(observed: &Field, to: Vec2) -> Vec2 {
    let me = observed.me();
    let (straight, metres) = (to - me.position).normalize_and_length();
    let boxes =
        observed.pieces.iter().filter(|it| it.is_solid() && it.position != to).map(|it| (it.position, it.radius));
    // Somebody who idles on the very spot is nudged aside.
    let is_idling_there =
        |it: &Body| it.velocity == Vec2::ZERO && it.frozen_seconds <= 0.0 && it.position.distance(to) < 0.7;
    let bodies = observed.others().iter().filter(|it| !is_idling_there(it));
    let things = Vec::from_iter(boxes.chain(bodies.map(|it| (it.position, AVATAR_RADIUS - 0.05))));
    let is_free = |way: &Vec2| {
        things.iter().all(|(at, radius)| {
            let gap = distance_to_stretch(*at, me.position, me.position + *way * metres.min(1.0));
            gap >= (radius + AVATAR_RADIUS + 0.05).min(at.distance(me.position) - 0.001)
        })
    };
    // It keeps to the side that it has begun to pass on.
    let side = 1.0_f32.copysign(straight.perp_dot(me.facing));
    let turns = (0..8).flat_map(|step| [step, 1 - step.max(1)].map(|it| side * 0.25 * it as f32));
    turns.map(|turn| Vec2::from_angle(turn).rotate(straight)).find(is_free).unwrap_or(straight)
}

/// Returns the controls that move an idle builder out of the way of the others.
pub(crate) fn stand_aside(observed: &Field) -> Control {
    let here = observed.me().position;
    let is_in_the_way = here.y < in_front_of(0, WAITING_METRES).y && here.x.abs() < 2.0;
    let aside = Vec2::new(3.0_f32.copysign(here.x), here.y.max(-2.0));
    let speed = if is_in_the_way { 1.4 } else { 0.0 };
    (toward(observed, aside) * speed).into()
}
