//! A fast predator that turns wide, and nimble prey that gathers berries. Boulders hide each from the other.

use glam::Vec2;

use crate::Random;
use crate::actions::Vocabulary;
use crate::field::{Body, Control, Field};
use crate::rules::{About, Rules, Side};
use crate::script::{BotProfile, Dodge};

const RADIUS: f32 = 9.0;
const PREDATOR: Option<u8> = Some(0);
const PREY: Option<u8> = Some(1);
const CATCH_METRES: f32 = 0.8;
const BERRY_METRES: f32 = 0.7;
const ACCELERATION: f32 = 5.0;
/// After a catch the predator stands still, and the prey is safe a little longer.
const GLOATING_SECONDS: f32 = 4.0;

pub(super) struct PredatorPrey;

impl Rules for PredatorPrey {
    fn about(&self) -> &'static About {
        &About {
            name: "PredatorPrey",
            text: "The predator gets a point for each catch. The prey gets one for each berry, and loses one when caught.",
            surface: "meadow",
            radius: RADIUS,
            sides: &[
                Side { name: "predator", house: "Fox", fewest: 1, top_speed: 3.4, par: Some(3) },
                Side { name: "prey", house: "Hare", fewest: 1, top_speed: 3.0, par: Some(6) },
            ],
            has_like_sides: false,
            passers_by: 0,
            round_seconds: 60,
            sight: 2.0 * RADIUS,
            vocabulary: Vocabulary::Strides { ticks: 4 },
            segment: 8,
            tolerance: 0.7,
        }
    }

    fn lay_out(&self, field: &mut Field, random: &mut Random) {
        field.strew_rocks(4, [0.7, 1.1], RADIUS - 3.0, random);
    }

    fn next_goal(&self, field: &Field, body: &Body, random: &mut Random) -> Option<Vec2> {
        (body.side == PREY).then(|| field.spot_away_from(body.position, 7.0, RADIUS - 1.5, random))
    }

    fn drive(&self, body: &mut Body, wish: Vec2, seconds: f32) {
        let is_heavy = body.side == PREDATOR;
        body.velocity = if is_heavy { body.velocity.move_towards(wish, ACCELERATION * seconds) } else { wish };
        body.facing = body.velocity.normalize_or(body.facing);
    }

    fn referee(&self, field: &mut Field, _: f32) {
        for index in 0..field.bodies.len() {
            let prey = field.bodies[index];
            let is_near = |it: &&mut Body| is_hunting(it) && it.position.distance(prey.position) < CATCH_METRES;
            if prey.side == PREY
                && prey.spared <= 0.0
                && let Some(predator) = field.bodies.iter_mut().find(is_near)
            {
                predator.score += 1;
                predator.held = GLOATING_SECONDS;
                field.bodies[index].fault(GLOATING_SECONDS + 0.5);
            }
            field.bodies[index].score_goal(BERRY_METRES);
        }
    }

    /// A predator that sees no prey goes to the middle to look.
    fn focus(&self, sight: &Field) -> Option<Vec2> {
        let quarry = || nearest(sight, PREY).map_or(Vec2::ZERO, |prey| prey.position);
        if sight.me().side == PREY { sight.me().goal } else { Some(quarry()) }
    }

    fn cues(&self, sight: &Field, other: &Body) -> Option<[Vec2; 4]> {
        let (toward, metres) = (sight.me().position - other.position).normalize_and_length();
        Some([other.velocity, toward, toward * 2.0 / metres.max(1.0), sight.me().velocity])
    }

    fn fitness(&self, sight: &Field) -> f32 {
        let me = sight.me();
        if me.side == PREDATOR {
            let gap = if me.held > 0.0 { 0.0 } else { self.focus(sight).map_or(0.0, |it| it.distance(me.position)) };
            return 5.0 * me.score as f32 - gap;
        }
        let gap = nearest(sight, PREDATOR).filter(|it| it.held < 1.0).map(|it| it.position.distance(me.position));
        let progress = me.goal.map_or(3.0, |goal| -goal.distance(me.position));
        progress - 8.0 * me.faults as f32 - 2.0 * gap.map_or(0.0, |gap| (1.8 - gap).max(0.0))
    }

    fn script(&self, sight: &Field, profile: &BotProfile) -> Control {
        let me = sight.me();
        let mut target = self.focus(sight).unwrap_or_default();
        if me.side == PREY {
            let wish = profile.curving(target - me.position, 2.9);
            return Dodge { seconds: 0.9, berth: 0.2, from_bodies: 1.5, has_way: false }.round(sight, wish).into();
        }
        if let Some(prey) = nearest(sight, PREY) {
            target += prey.velocity * (prey.position.distance(me.position) / 5.0).min(1.0);
        }
        let wish = profile.curving(target - me.position, 3.2);
        Dodge { seconds: 0.6, berth: 0.1, from_bodies: 0.0, has_way: false }.round(sight, wish).into()
    }
}

fn is_hunting(body: &Body) -> bool {
    body.side == PREDATOR && body.held <= 0.0
}

fn nearest(sight: &Field, side: Option<u8>) -> Option<&Body> {
    let on_side = sight.others().iter().filter(|it| it.side == side);
    on_side.min_by_key(|it| it.position.distance_squared(sight.me().position).to_bits())
}
