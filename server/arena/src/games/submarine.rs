//! Steering a submarine, which turns and gathers way slowly, between rocks.

use courtyard_protocol::walk::AVATAR_RADIUS;
use glam::Vec2;

use crate::Random;
use crate::actions::Vocabulary;
use crate::field::{Body, Control, Field};
use crate::rules::{About, Rules, Side};
use crate::script::{BotProfile, Dodge};

const RADIUS: f32 = 8.0;
const SPARED_SECONDS: f32 = 2.0;
const BUOY_METRES: f32 = 0.9;
/// In radians a second, and metres a second squared.
const TURNING: f32 = 2.0;
const ACCELERATION: f32 = 2.0;
/// The rudder is hard over for a wish that is this far off the bow.
const FULL_RUDDER: f32 = 0.6;

pub(super) struct Submarine;

impl Rules for Submarine {
    fn about(&self) -> &'static About {
        &About {
            name: "Submarine",
            text: "Steer to your buoy for a point. Hitting a rock costs one.",
            surface: "water",
            radius: RADIUS,
            sides: &[Side { name: "pilot", house: "Rival", fewest: 2, top_speed: 2.2, par: Some(6) }],
            has_like_sides: true,
            passers_by: 0,
            round_seconds: 60,
            sight: 7.0,
            vocabulary: Vocabulary::Helm { ticks: 4 },
            segment: 20,
            tolerance: 1.0,
        }
    }

    fn lay_out(&self, field: &mut Field, random: &mut Random) {
        field.strew_rocks(11, [0.45, 0.9], RADIUS - 2.4, random);
    }

    fn next_goal(&self, field: &Field, body: &Body, random: &mut Random) -> Option<Vec2> {
        Some(field.spot_away_from(body.position, 8.0, RADIUS - 1.5, random))
    }

    fn drive(&self, body: &mut Body, wish: Vec2, seconds: f32) {
        let speed = body.velocity.length();
        let throttle = wish.length();
        if throttle > 0.0 {
            let astray = body.facing.perp_dot(wish).atan2(body.facing.dot(wish));
            let turn = (astray / FULL_RUDDER).clamp(-1.0, 1.0) * TURNING * seconds;
            body.facing = Vec2::from_angle(turn).rotate(body.facing).normalize();
        }
        body.velocity = body.facing * throttle.clamp(speed - ACCELERATION * seconds, speed + ACCELERATION * seconds);
    }

    fn referee(&self, field: &mut Field, _: f32) {
        for index in 0..field.bodies.len() {
            let is_aground = field.clearance(field.bodies[index].position) < AVATAR_RADIUS + 0.01;
            let body = &mut field.bodies[index];
            if is_aground {
                // One contact costs one point, however long it lasts.
                body.fault(SPARED_SECONDS);
                body.spared = body.spared.max(SPARED_SECONDS / 4.0);
            }
            body.score_goal(BUOY_METRES);
        }
    }

    fn fitness(&self, sight: &Field) -> f32 {
        let me = sight.me();
        // Once the buoy is reached the next is unknown, so that is worth little more than being beside it.
        let progress = me.goal.map_or(3.0, |goal| -goal.distance(me.position));
        progress - 8.0 * me.faults as f32 - 4.0 * (0.55 - sight.clearance(me.position)).max(0.0)
    }

    fn script(&self, sight: &Field, profile: &BotProfile) -> Control {
        let way = sight.me().goal.unwrap_or_default() - sight.me().position;
        // At full speed it would circle a buoy that is near and abeam.
        let is_abeam = way.normalize_or_zero().dot(sight.me().facing) < 0.5;
        let wish = profile.weaving(way, if is_abeam { 0.9 } else { 1.9 });
        Dodge { seconds: 1.3, berth: 0.35, from_bodies: 0.0, has_way: true }.round(sight, wish).into()
    }
}
