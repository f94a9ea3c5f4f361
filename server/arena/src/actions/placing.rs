//! Fetching a box and stacking it: how that is done, and how it is foreseen.

use courtyard_imitation::behaviour::Aim;
use courtyard_protocol::walk::{AVATAR_RADIUS, distance_to_stretch};
use glam::{Vec2, Vec3Swizzles};

use crate::field::{Body, Control, Field, Piece};
use crate::games::pyramid::{HANDLING_SECONDS, REACH, is_filled, open_slots, place_of};

/// A builder stands this far before a slot, and farther while it waits for the boxes under it.
const STACKING_METRES: f32 = 0.7;
const WAITING_METRES: f32 = 1.7;
const LIFTING_METRES: f32 = 0.68;
/// Far more than it takes, so that a builder uses the box in hand if it can.
const DROPPING_SECONDS: f32 = 70.0;

/// None once the slot is filled, or if no box of the colour is to be had.
pub(crate) fn control(sight: &Field, slot: u8, colour: u8, pace: f32) -> Option<Control> {
    let me = sight.me();
    let using = Control { wish: Vec2::ZERO, uses: true };
    if me.held > 0.0 {
        return Some(Control::default());
    } else if is_filled(sight, slot) {
        return None;
    }
    let walking = |to: Vec2| Control::from(toward(sight, to) * pace.min(10.0 * to.distance(me.position)));
    let Some(held) = sight.held_by(me.id) else {
        let wanted = nearest_loose(sight, colour, me.position).map(|index| sight.pieces[index].position)?;
        let is_nearest =
            sight.pieces.iter().all(|it| it.position.distance(me.position) >= wanted.distance(me.position));
        return Some(if is_nearest && wanted.distance(me.position) < LIFTING_METRES { using } else { walking(wanted) });
    };
    if held.colour != colour {
        let is_clear =
            sight.clearance(held.position) > 0.4 && before(slot, REACH).y < me.position.y.min(held.position.y);
        // It is put down clear of the site and of other boxes, where the rim allows.
        return Some(if is_clear { using } else { walking(Vec2::new(4.5_f32.copysign(me.position.x), -1.6)) });
    }
    let is_open = open_slots(sight).any(|open| open == slot);
    let spot = before(slot, if is_open { STACKING_METRES } else { WAITING_METRES });
    Some(if is_open && spot.distance(me.position) < 0.12 { using } else { walking(spot) })
}

/// Does at once what [`control`] would. Returns the seconds that it takes, or None if it cannot be done.
pub(crate) fn imagine(sight: &mut Field, slot: u8, colour: u8, pace: f32) -> Option<f32> {
    open_slots(sight).find(|open| *open == slot)?;
    let me = *sight.me();
    let held = sight.pieces.iter().position(|piece| piece.holder == Some(me.id) && piece.slot.is_none());
    let chosen =
        held.filter(|held| sight.pieces[*held].colour == colour).or(nearest_loose(sight, colour, me.position))?;
    let by = sight.pieces[chosen].position;
    let spot = before(slot, STACKING_METRES);
    let handling = if held.is_some_and(|held| held != chosen) { DROPPING_SECONDS } else { 2.0 * HANDLING_SECONDS };
    if let Some(held) = held {
        sight.pieces[held].holder = None;
    }
    (sight.pieces[chosen].slot, sight.pieces[chosen].position) = (Some(slot), place_of(slot).xz());
    sight.bodies[0].position = spot;
    Some((me.position.distance(by) + by.distance(spot)) / pace.max(0.1) + handling)
}

/// The known model of another builder: it wants the same pyramid, and takes its box to the best slot for it.
/// Of two who carry one colour, the nearer to the site goes first.
pub(crate) fn foresee_partners(sight: &mut Field, aim: &Aim<u8, u8>) {
    let me = *sight.me();
    let my_colour = sight.held_by(me.id).filter(|piece| piece.slot.is_none()).map(|piece| piece.colour);
    for index in 0..sight.pieces.len() {
        let Piece { holder, slot: None, colour, .. } = sight.pieces[index] else { continue };
        let Some(other) = sight.others().iter().find(|it| Some(it.id) == holder) else { continue };
        let worth = |slot: &u8| aim.fitness([(*slot, colour)]);
        let mut slots = Vec::from_iter(open_slots(sight).filter(|slot| worth(slot) > 0.0));
        slots.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let lateness =
            |it: &Body| (slots.first().map(|slot| before(*slot, 0.0).distance(it.position).to_bits()), it.id);
        let is_second = my_colour == Some(colour) && lateness(&me) < lateness(other);
        sight.pieces[index].slot = slots.get(usize::from(is_second)).copied();
    }
}

fn before(slot: u8, metres: f32) -> Vec2 {
    place_of(slot).xz() + Vec2::Y * metres
}

pub(crate) fn nearest_loose(sight: &Field, colour: u8, point: Vec2) -> Option<usize> {
    let is_loose = |piece: &Piece| piece.colour == colour && piece.holder.is_none() && piece.slot.is_none();
    let loose = sight.pieces.iter().enumerate().filter(|(_, piece)| is_loose(piece));
    loose.min_by_key(|(_, piece)| piece.position.distance(point).to_bits()).map(|(index, _)| index)
}

/// The direction to a point, turned as little as will pass whatever is just ahead. A box at the point is no obstacle.
fn toward(sight: &Field, to: Vec2) -> Vec2 {
    let me = sight.me();
    let (straight, metres) = (to - me.position).normalize_and_length();
    let boxes = sight.pieces.iter().filter(|it| it.is_solid() && it.position != to).map(|it| (it.position, it.radius));
    // Somebody who idles on the very spot is nudged aside.
    let is_idling_there = |it: &Body| it.velocity == Vec2::ZERO && it.held <= 0.0 && it.position.distance(to) < 0.7;
    let bodies = sight.others().iter().filter(|it| !is_idling_there(it));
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

/// With nothing to do, a builder leaves the front of the site to others.
pub(crate) fn stand_aside(sight: &Field) -> Control {
    let here = sight.me().position;
    let is_in_the_way = here.y < before(0, WAITING_METRES).y && here.x.abs() < 2.0;
    (toward(sight, Vec2::new(3.0_f32.copysign(here.x), here.y.max(-2.0))) * if is_in_the_way { 1.4 } else { 0.0 })
        .into()
}
