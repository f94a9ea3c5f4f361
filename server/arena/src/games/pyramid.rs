//! The Pyramid game: stacking coloured boxes like bricks. The rules define no correct shape, and an agent learns one
//! from its person.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{PieceKind, Surface};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::seq::SliceRandom;

use crate::actions::{ActionSpace, placing};
use crate::field::{Control, Field, Piece, random_point};
use crate::rules::{GameRules, GameSpec, SideSpec};
use crate::script::{BotProfile, Style};
use crate::{Random, UseError};

pub(crate) const COLOURS: u8 = 4;
/// The positions in which a box can be stacked, each as its level and its index in that level's row.
pub(crate) const SLOTS: [(u8, u8); 14] =
    [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (1, 1), (1, 2), (1, 3), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1)];
/// How far a builder can reach to lift or stack a box, in metres.
pub(crate) const REACH: f32 = 1.1;
/// How long a builder stands still to lift a box or put it down.
pub(crate) const HANDLING_SECONDS: f32 = 0.7;
const BOXES_OF_A_COLOUR: u8 = 6;
const BOX_METRES: f32 = 0.44;
const SPACING: f32 = 0.5;
const SITE_Z: f32 = -3.0;
const CARRYING_HEIGHT: f32 = 0.75;
/// The two pyramids that scripted demonstrators build, each as a list of slots and colours.
pub(crate) const BLUEPRINTS: [&[(u8, u8)]; 2] = [
    &[(0, 0), (1, 0), (2, 0), (3, 0), (5, 1), (6, 1), (7, 1), (9, 3), (10, 3), (12, 2)],
    &[(1, 1), (2, 2), (3, 3), (4, 1), (6, 2), (7, 0), (8, 2), (10, 0), (11, 3), (13, 1)],
];

pub(super) struct Pyramid;

impl GameRules for Pyramid {
    fn spec(&self) -> &'static GameSpec {
        &GameSpec {
            name: "Pyramid",
            text: "Carry boxes to the marks, and stack them in any shape and colours. Your agent learns to build the same.",
            surface: Surface::Sand,
            radius: 6.0,
            sides: &[SideSpec { name: "builder", house_name: "Helper", min_players: 2, top_speed: 2.5, par: None }],
            is_symmetric: true,
            passers_by: 0,
            round_seconds: 300,
            view_distance: 12.0,
            action_space: ActionSpace::Placings,
            segment_length: 3,
            tolerance: 0.3,
        }
    }

    fn lay_out(&self, field: &mut Field, random: &mut Random) {
        let grid = (-4..=4).flat_map(|x| (0..5).map(move |z| Vec2::new(x as f32, z as f32 - 0.6) * 1.4));
        let mut spots = Vec::from_iter(grid.filter(|spot| spot.length() < 5.0));
        spots.shuffle(random);
        for (number, spot) in (0..COLOURS * BOXES_OF_A_COLOUR).zip(spots) {
            let position = spot + random_point(0.08, random);
            let radius = BOX_METRES / 2.0;
            let colour = number % COLOURS;
            field.pieces.push(Piece { kind: PieceKind::Box, position, radius, colour, ..Piece::default() });
        }
    }

    fn use_hands(&self, field: &mut Field, index: usize) -> Result<(), UseError> {
        let body = field.bodies[index];
        let within_reach = |point: Vec2| Some(point.distance(body.position)).filter(|it| *it < REACH).map(f32::to_bits);
        if let Some(held) = field.pieces.iter().position(|piece| piece.holder == Some(body.id)) {
            let slots = open_slots(field).filter_map(|slot| Some((within_reach(slot_position(slot).xz())?, slot)));
            let slot = slots.min().map(|(_, slot)| slot);
            let piece = field.pieces[held];
            if slot.is_none() && (field.clearance(piece.position) < piece.radius || piece.position.y < SITE_Z + 0.6) {
                return Err(UseError::NoRoom);
            }
            field.pieces[held] = Piece { slot, holder: slot.and(piece.holder), ..piece };
        } else {
            let liftable = field.pieces.iter().enumerate().filter(|(_, piece)| is_liftable(field, piece));
            let nearest = liftable.filter_map(|(index, piece)| Some((within_reach(piece.position)?, index))).min();
            let (_, nearest) = nearest.ok_or(UseError::NothingInReach)?;
            let piece = &mut field.pieces[nearest];
            piece.holder = Some(body.id);
            piece.slot = None;
            field.bodies[index].facing = (piece.position - body.position).normalize_or(body.facing);
        }
        field.bodies[index].frozen_seconds = HANDLING_SECONDS;
        Ok(())
    }

    /// Scores the stacked boxes, and moves each box toward where it belongs, so that lifting and stacking are animated.
    fn referee(&self, field: &mut Field, seconds: f32) {
        let stacked = stacked_boxes(field).count() as i32;
        for body in &mut field.bodies {
            body.score = stacked;
        }
        for piece in &mut field.pieces {
            let holder = field.bodies.iter_mut().find(|body| Some(body.id) == piece.holder);
            let (target, speed) = match (piece.slot, holder) {
                (Some(slot), holder) => {
                    if let Some(it) = holder {
                        it.facing = (slot_position(slot).xz() - it.position).normalize_or(it.facing);
                    }
                    (slot_position(slot), 1.8)
                }
                (None, Some(body)) => {
                    let hands = on_ground(body.position + body.facing * 0.5).with_y(CARRYING_HEIGHT);
                    (hands, if body.frozen_seconds > 0.0 { 1.4 } else { 8.0 })
                }
                (None, None) => (on_ground(piece.position), 1.8),
            };
            let place = on_ground(piece.position).with_y(piece.height).move_towards(target, speed * seconds);
            piece.position = place.xz();
            piece.height = place.y;
            if piece.slot.is_some() && place == target {
                piece.holder = None;
            }
        }
    }

    /// Always returns 0, since the Pyramid game's rules prefer no shape. Agents score a pyramid by what their person
    /// demonstrated, in `Repertoire::aim`.
    fn fitness(&self, _: &Field) -> f32 {
        0.0
    }

    /// Returns the controls with which a scripted player stacks the next box of its blueprint. The `Plain` style lays
    /// whole rows, and `Fancy` builds upward as soon as it can.
    fn script(&self, observed: &Field, profile: &BotProfile) -> Control {
        let open =
            BLUEPRINTS[profile.blueprint].iter().filter(|(slot, _)| open_slots(observed).any(|open| open == *slot));
        let level = |slot: u8| i32::from(SLOTS[usize::from(slot)].0);
        let next =
            open.min_by_key(|(slot, _)| if profile.style == Style::Plain { level(*slot) } else { -level(*slot) });
        next.and_then(|&(slot, colour)| placing::control(observed, slot, colour, 2.0)).unwrap_or_default()
    }
}

/// Returns the centre of the underside of a box in a slot.
pub(crate) fn slot_position(slot: u8) -> Vec3 {
    let [level, index] = <[u8; 2]>::from(SLOTS[usize::from(slot)]).map(f32::from);
    Vec3::new((index + level / 2.0 - 2.0) * SPACING, level * BOX_METRES, SITE_Z)
}

/// Returns the two slots of the pyramid that are directly beneath a slot, or none if it is on the ground.
pub(crate) fn supports(slot: u8) -> impl Iterator<Item = u8> {
    let (level, index) = SLOTS[usize::from(slot)];
    let is_under = move |(under, at): (u8, u8)| under + 1 == level && (at == index || at == index + 1);
    (0..).zip(SLOTS).filter(move |(_, it)| is_under(*it)).map(|(slot, _)| slot)
}

/// Returns the slot and the colour of each stacked box.
pub(crate) fn stacked_boxes(field: &Field) -> impl Iterator<Item = (u8, u8)> {
    field.pieces.iter().filter_map(|piece| Some((piece.slot?, piece.colour)))
}

pub(crate) fn is_filled(field: &Field, slot: u8) -> bool {
    field.pieces.iter().any(|piece| piece.slot == Some(slot))
}

/// Returns the slots of the pyramid in which a box can be stacked now: those that are empty, with every slot directly
/// beneath filled.
pub(crate) fn open_slots(field: &Field) -> impl Iterator<Item = u8> {
    (0..SLOTS.len() as u8).filter(|slot| !is_filled(field, *slot) && supports(*slot).all(|it| is_filled(field, it)))
}

fn is_liftable(field: &Field, piece: &Piece) -> bool {
    let is_under = |slot: u8| stacked_boxes(field).any(|(above, _)| supports(above).any(|it| it == slot));
    piece.holder.is_none() && !piece.slot.is_some_and(is_under)
}
