//! Two teams, each with a flag at its end. Whoever is touched in the other team's half must go home.

use courtyard_protocol::PieceKind;
use glam::Vec2;

use crate::Random;
use crate::actions::Vocabulary;
use crate::field::{Body, Control, Field, Piece};
use crate::rules::{About, Rules, Side};
use crate::script::{BotProfile, Dodge, Style};

/// Red's. Blue's is opposite.
pub(crate) const HOME: Vec2 = Vec2::new(-8.0, 0.0);
const BASE_METRES: f32 = 1.0;
const TAG_METRES: f32 = 0.8;
const CAPTURE_POINTS: i32 = 3;

pub(super) struct CaptureTheFlag;

impl Rules for CaptureTheFlag {
    fn about(&self) -> &'static About {
        &About {
            name: "CaptureTheFlag",
            text: "Bring the other flag home for 3 points. Touch an intruder in your half for 1, and they must go home.",
            surface: "halves",
            radius: 10.0,
            sides: &[
                Side { name: "red", house: "Red", fewest: 1, top_speed: 3.5, par: Some(9) },
                Side { name: "blue", house: "Blue", fewest: 1, top_speed: 3.5, par: Some(9) },
            ],
            has_like_sides: true,
            passers_by: 0,
            round_seconds: 90,
            sight: 12.0,
            vocabulary: Vocabulary::Runs,
            segment: 3,
            tolerance: 4.0,
        }
    }

    fn lay_out(&self, field: &mut Field, _: &mut Random) {
        for (kind, colour) in [PieceKind::Flag, PieceKind::Base].into_iter().flat_map(|kind| [(kind, 0), (kind, 1)]) {
            field.pieces.push(Piece { kind, colour, position: home(colour), radius: BASE_METRES, ..Piece::default() });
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
            let tagger = field.bodies.iter_mut().find(tags).filter(|_| is_intruding(&body));
            let is_tagged = tagger.map(|tagger| tagger.score += 1).is_some();

            let body = &mut field.bodies[index];
            let flag = &mut field.pieces[usize::from(1 - side)];
            let is_home = body.position.distance(home(side)) < BASE_METRES;
            body.is_out = (body.is_out || is_tagged) && !is_home;
            if flag.holder == Some(body.id) {
                body.score += CAPTURE_POINTS * i32::from(is_home);
                flag.holder = flag.holder.filter(|_| !is_home && !is_tagged);
                flag.position = if flag.holder.is_some() { body.position } else { home(1 - side) };
            } else if flag.holder.is_none() {
                flag.position = home(1 - side);
                flag.holder =
                    Some(body.id).filter(|_| !body.is_out && body.position.distance(flag.position) < BASE_METRES);
            }
        }
    }

    /// An opponent is drawn to whichever base it needs, and to an intruder.
    fn cues(&self, sight: &Field, other: &Body) -> Option<[Vec2; 4]> {
        let (toward, metres) = (sight.me().position - other.position).normalize_and_length();
        let hunts = f32::from(is_intruding(sight.me()) && !is_intruding(other) && sight.held_by(other.id).is_none());
        let errand = (errand(sight, other) - other.position).normalize_or_zero();
        Some([other.velocity, toward * hunts, toward * 2.0 / metres.max(1.0), errand])
    }

    fn fitness(&self, sight: &Field) -> f32 {
        let me = sight.me();
        let length = 2.0 * HOME.length();
        let lead: i32 = sight.bodies.iter().map(|it| if it.side == me.side { it.score } else { -it.score }).sum();
        let lengths_after = if me.is_out { 2.0 } else { f32::from(sight.held_by(me.id).is_none()) };
        let left = errand(sight, me).distance(me.position) + lengths_after * length;
        2.2 * length * lead as f32 / CAPTURE_POINTS as f32 - left
    }

    fn script(&self, sight: &Field, profile: &BotProfile) -> Control {
        let me = sight.me();
        let mut target = errand(sight, sight.me());
        let is_free = !me.is_out && !is_intruding(me) && sight.held_by(me.id).is_none();
        if let Some(intruder) = intruder(sight).filter(|it| is_free && it.position.distance(me.position) < 3.0) {
            return (intercepting(me, intruder) * 3.3).into();
        }
        // Each style keeps to one wing of the field.
        let wing = facing_the_enemy(me.side).perp() * if profile.style == Style::Plain { 1.0 } else { -1.0 };
        target += wing * ((target.x - me.position.x).abs() - 3.0).clamp(0.0, 6.0 + profile.wander());
        let wish = (target - me.position).normalize_or_zero() * 3.3;
        let from_bodies = if me.is_out || is_free { 0.0 } else { 1.8 };
        Dodge { seconds: 1.0, berth: 0.0, from_bodies, has_way: false }.round(sight, wish).into()
    }
}

/// Rotating by it turns a point between the field's frame and a team's own, in which every team is red.
pub(crate) fn facing_the_enemy(side: Option<u8>) -> Vec2 {
    if side == Some(1) { Vec2::NEG_X } else { Vec2::X }
}

fn home(side: u8) -> Vec2 {
    facing_the_enemy(Some(side)).rotate(HOME)
}

fn is_intruding(body: &Body) -> bool {
    !body.is_out && body.position.dot(facing_the_enemy(body.side)) > 0.0
}

/// The base that a body needs next.
pub(crate) fn errand(sight: &Field, body: &Body) -> Vec2 {
    let side = body.side.unwrap_or(0);
    home(if body.is_out || sight.held_by(body.id).is_some() { side } else { 1 - side })
}

/// The nearest.
pub(crate) fn intruder(sight: &Field) -> Option<&Body> {
    let intruders = sight.others().iter().filter(|it| it.side != sight.me().side && is_intruding(it));
    intruders.min_by_key(|it| it.position.distance_squared(sight.me().position).to_bits())
}

pub(crate) fn intercepting(me: &Body, other: &Body) -> Vec2 {
    let seconds = (other.position.distance(me.position) / 4.0).min(1.0);
    (other.position + other.velocity * seconds - me.position).normalize_or_zero()
}
