//! The PredatorPrey game: a fast predator that turns wide chases nimble prey that gathers berries. Boulders block the
//! view.

use courtyard_protocol::Surface;
use glam::Vec2;

use crate::Random;
use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field};
use crate::rules::{GameRules, GameSpec, SideSpec};
use crate::script::{Avoidance, BotProfile};

const RADIUS: f32 = 9.0;
const PREDATOR: Option<u8> = Some(0);
const PREY: Option<u8> = Some(1);
const CATCH_METRES: f32 = 0.8;
const BERRY_METRES: f32 = 0.7;
const ACCELERATION: f32 = 5.0;
/// How long the predator must stand still after a catch. The prey is safe for a little longer.
const CATCH_PAUSE_SECONDS: f32 = 4.0;

pub(super) struct PredatorPrey;

impl GameRules for PredatorPrey {
    fn spec(&self) -> &'static GameSpec {
        &GameSpec {
            name: "PredatorPrey",
            text: "The predator gets a point for each catch. The prey gets one for each berry, and loses one when caught.",
            surface: Surface::Meadow,
            radius: RADIUS,
            sides: &[
                SideSpec { name: "predator", house_name: "Fox", min_players: 1, top_speed: 3.4, par: Some(3) },
                SideSpec { name: "prey", house_name: "Hare", min_players: 1, top_speed: 3.0, par: Some(6) },
            ],
            is_symmetric: false,
            passers_by: 0,
            round_seconds: 60,
            view_distance: 2.0 * RADIUS,
            action_space: ActionSpace::Strides { ticks: 4 },
            segment_length: 8,
            tolerance: 0.7,
        }
    }

    fn lay_out(&self, field: &mut Field, random: &mut Random) {
        field.scatter_rocks(4, [0.7, 1.1], RADIUS - 3.0, random);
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
                && prey.immune_seconds <= 0.0
                && let Some(predator) = field.bodies.iter_mut().find(is_near)
            {
                predator.score += 1;
                predator.frozen_seconds = CATCH_PAUSE_SECONDS;
                field.bodies[index].fault(CATCH_PAUSE_SECONDS + 0.5);
            }
            field.bodies[index].score_goal(BERRY_METRES);
        }
    }

    /// Returns the point that the observing player heads for: the prey's berry, or the predator's nearest prey. A
    /// predator that knows of no prey goes to the middle to look.
    fn focus(&self, observed: &Field) -> Option<Vec2> {
        let quarry = || nearest(observed, PREY).map_or(Vec2::ZERO, |prey| prey.position);
        if observed.me().side == PREY { observed.me().goal } else { Some(quarry()) }
    }

    fn features(&self, observed: &Field, other: &Body) -> Option<[Vec2; 4]> {
        let (toward, metres) = (observed.me().position - other.position).normalize_and_length();
        Some([other.velocity, toward, toward * 2.0 / metres.max(1.0), observed.me().velocity])
    }

    fn fitness(&self, observed: &Field) -> f32 {
        let me = observed.me();
        if me.side == PREDATOR {
            let gap = if me.frozen_seconds > 0.0 {
                0.0
            } else {
                self.focus(observed).map_or(0.0, |it| it.distance(me.position))
            };
            return 5.0 * me.score as f32 - gap;
        }
        let gap = nearest(observed, PREDATOR)
            .filter(|it| it.frozen_seconds < 1.0)
            .map(|it| it.position.distance(me.position));
        let progress = me.goal.map_or(3.0, |goal| -goal.distance(me.position));
        progress - 8.0 * me.faults as f32 - 2.0 * gap.map_or(0.0, |gap| (1.8 - gap).max(0.0))
    }

    fn script(&self, observed: &Field, profile: &BotProfile) -> Control {
        let me = observed.me();
        let mut target = self.focus(observed).unwrap_or_default();
        if me.side == PREY {
            let wish = profile.curving(target - me.position, 2.9);
            return Avoidance { seconds: 0.9, rock_margin: 0.2, body_margin: 1.5, has_momentum: false }
                .steer(observed, wish)
                .into();
        }
        if let Some(prey) = nearest(observed, PREY) {
            target += prey.velocity * (prey.position.distance(me.position) / 5.0).min(1.0);
        }
        let wish = profile.curving(target - me.position, 3.2);
        Avoidance { seconds: 0.6, rock_margin: 0.1, body_margin: 0.0, has_momentum: false }.steer(observed, wish).into()
    }
}

fn is_hunting(body: &Body) -> bool {
    body.side == PREDATOR && body.frozen_seconds <= 0.0
}

fn nearest(observed: &Field, side: Option<u8>) -> Option<&Body> {
    let on_side = observed.others().iter().filter(|it| it.side == side);
    on_side.min_by_key(|it| it.position.distance_squared(observed.me().position).to_bits())
}
