//! The CaptureTheFlag game: two teams, each with a flag at its end. A player who is tagged in the other half must go
//! home.

use courtyard_protocol::{PieceKind, Surface};
use glam::Vec2;

use crate::Random;
use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field, Piece};
use crate::rules::{GameRules, GameSpec, SideSpec};
use crate::script::{Avoidance, BotProfile, Style};

/// The position of the red team's base. The blue team's is opposite.
pub(crate) const HOME: Vec2 = Vec2::new(-8.0, 0.0);
const BASE_METRES: f32 = 1.0;
const TAG_METRES: f32 = 0.8;
const CAPTURE_POINTS: i32 = 3;

pub(super) struct CaptureTheFlag;

impl GameRules for CaptureTheFlag {
    fn spec(&self) -> &'static GameSpec {
        &GameSpec {
            name: "CaptureTheFlag",
            text: "Bring the other flag home for 3 points. Touch an intruder in your half for 1, and they must go home.",
            surface: Surface::Halves,
            radius: 10.0,
            sides: &[
                SideSpec { name: "red", house_name: "Red", min_players: 1, top_speed: 3.5, par: Some(9) },
                SideSpec { name: "blue", house_name: "Blue", min_players: 1, top_speed: 3.5, par: Some(9) },
            ],
            is_symmetric: true,
            passers_by: 0,
            round_seconds: 90,
            view_distance: 12.0,
            action_space: ActionSpace::Runs,
            segment_length: 3,
            tolerance: 4.0,
        }
    }

    fn lay_out(&self, field: &mut Field, _: &mut Random) {
        // The flags come first, so that a side's index is also that of its flag.
        for kind in [PieceKind::Flag, PieceKind::Base] {
            for colour in [0, 1] {
                field.pieces.push(Piece {
                    kind,
                    colour,
                    position: home(colour),
                    radius: BASE_METRES,
                    ..Piece::default()
                });
            }
        }
        for body in &mut field.bodies {
            body.is_out = is_intruding(body);
        }
    }

    fn referee(&self, field: &mut Field, _: f32) {
        for index in 0..field.bodies.len() {
            let body = field.bodies[index];
            let side = field.bodies[index].side.unwrap_or(0);
            let tags =
                |it: &&mut Body| it.side != body.side && !it.is_out && it.position.distance(body.position) < TAG_METRES;
            let mut is_tagged = false;
            if is_intruding(&body)
                && let Some(tagger) = field.bodies.iter_mut().find(tags)
            {
                tagger.score += 1;
                is_tagged = true;
            }

            let body = &mut field.bodies[index];
            let flag = &mut field.pieces[usize::from(1 - side)];
            let is_home = body.position.distance(home(side)) < BASE_METRES;
            body.is_out = (body.is_out || is_tagged) && !is_home;
            if flag.holder == Some(body.id) {
                if is_home {
                    body.score += CAPTURE_POINTS;
                }
                if is_home || is_tagged {
                    flag.holder = None;
                }
                flag.position = if flag.holder.is_some() { body.position } else { home(1 - side) };
            } else if flag.holder.is_none() {
                flag.position = home(1 - side);
                if !body.is_out && body.position.distance(flag.position) < BASE_METRES {
                    flag.holder = Some(body.id);
                }
            }
        }
    }

    /// Returns the vectors from which another player's velocity is predicted. They assume that the player keeps going,
    /// heads for the base that it must reach next, or chases or avoids the observer.
    fn features(&self, observed: &Field, other: &Body) -> Option<[Vec2; 4]> {
        let (toward, metres) = (observed.me().position - other.position).normalize_and_length();
        let is_hunting = is_intruding(observed.me()) && !is_intruding(other) && observed.held_by(other.id).is_none();
        let hunts = if is_hunting { 1.0 } else { 0.0 };
        let to_base = (target_base(observed, other) - other.position).normalize_or_zero();
        Some([other.velocity, toward * hunts, toward * 2.0 / metres.max(1.0), to_base])
    }

    fn fitness(&self, observed: &Field) -> f32 {
        let me = observed.me();
        let length = 2.0 * HOME.length();
        let lead: i32 = observed.bodies.iter().map(|it| if it.side == me.side { it.score } else { -it.score }).sum();
        // The lengths of the field that are still to be run after the target base, before a capture.
        let lengths_after = if me.is_out {
            2.0
        } else if observed.held_by(me.id).is_none() {
            1.0
        } else {
            0.0
        };
        let left = target_base(observed, me).distance(me.position) + lengths_after * length;
        2.2 * length * lead as f32 / CAPTURE_POINTS as f32 - left
    }

    fn script(&self, observed: &Field, profile: &BotProfile) -> Control {
        let me = observed.me();
        let mut target = target_base(observed, observed.me());
        let is_free = !me.is_out && !is_intruding(me) && observed.held_by(me.id).is_none();
        if let Some(intruder) = intruder(observed).filter(|it| is_free && it.position.distance(me.position) < 3.0) {
            return (intercepting(me, intruder) * 3.3).into();
        }
        // Each style keeps to one wing of the field.
        let wing = team_rotation(me.side).perp() * if profile.style == Style::Plain { 1.0 } else { -1.0 };
        target += wing * ((target.x - me.position.x).abs() - 3.0).clamp(0.0, 6.0 + profile.wander());
        let wish = (target - me.position).normalize_or_zero() * 3.3;
        let body_margin = if me.is_out || is_free { 0.0 } else { 1.8 };
        Avoidance { seconds: 1.0, rock_margin: 0.0, body_margin, has_momentum: false }.steer(observed, wish).into()
    }
}

/// Returns the rotation between the field's coordinates and a team's own: none for red, and half a turn for blue, so
/// that one take serves both teams. It is its own inverse.
pub(crate) fn team_rotation(side: Option<u8>) -> Vec2 {
    if side == Some(1) { Vec2::NEG_X } else { Vec2::X }
}

fn home(side: u8) -> Vec2 {
    team_rotation(Some(side)).rotate(HOME)
}

/// Returns whether a body is in the other team's half, and can be tagged.
fn is_intruding(body: &Body) -> bool {
    !body.is_out && body.position.dot(team_rotation(body.side)) > 0.0
}

/// Returns the base that a body must reach next: its own if it is tagged or has the flag, and otherwise the other
/// team's.
pub(crate) fn target_base(observed: &Field, body: &Body) -> Vec2 {
    let side = body.side.unwrap_or(0);
    home(if body.is_out || observed.held_by(body.id).is_some() { side } else { 1 - side })
}

/// Returns the nearest opponent who is in the observer's half.
pub(crate) fn intruder(observed: &Field) -> Option<&Body> {
    let intruders = observed.others().iter().filter(|it| it.side != observed.me().side && is_intruding(it));
    intruders.min_by_key(|it| it.position.distance_squared(observed.me().position).to_bits())
}

/// Returns the direction in which to run to intercept another body.
pub(crate) fn intercepting(me: &Body, other: &Body) -> Vec2 {
    let seconds = (other.position.distance(me.position) / 4.0).min(1.0);
    (other.position + other.velocity * seconds - me.position).normalize_or_zero()
}
