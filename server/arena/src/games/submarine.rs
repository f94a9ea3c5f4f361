//! The Submarine game: steering between rocks in a boat that turns and accelerates slowly.

use courtyard_protocol::Surface;
use courtyard_protocol::walk::AVATAR_RADIUS;
use glam::Vec2;

use crate::Random;
use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field};
use crate::rules::{GameRules, GameSpec, SideSpec};
use crate::script::{Avoidance, BotProfile};

const RADIUS: f32 = 8.0;
const IMMUNE_SECONDS: f32 = 2.0;
const BUOY_METRES: f32 = 0.9;
/// Maximum rate of turn, in radians a second.
const TURNING: f32 = 2.0;
/// Maximum change of speed, in metres a second squared.
const ACCELERATION: f32 = 2.0;
/// The angle, in radians, between the boat's facing and the requested velocity at which it turns at its full rate.
const FULL_RUDDER: f32 = 0.6;

pub(super) struct Submarine;

impl GameRules for Submarine {
    fn spec(&self) -> &'static GameSpec {
        &GameSpec {
            name: "Submarine",
            text: "Steer to your buoy for a point. Hitting a rock costs one.",
            surface: Surface::Water,
            radius: RADIUS,
            sides: &[SideSpec { name: "pilot", house_name: "Rival", min_players: 2, top_speed: 2.2, par: Some(6) }],
            is_symmetric: true,
            passers_by: 0,
            round_seconds: 60,
            view_distance: 7.0,
            action_space: ActionSpace::Helm { ticks: 4 },
            segment_length: 20,
            tolerance: 1.0,
        }
    }

    fn lay_out(&self, field: &mut Field, random: &mut Random) {
        field.scatter_rocks(11, [0.45, 0.9], RADIUS - 2.4, random);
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
                body.fault(IMMUNE_SECONDS);
                body.immune_seconds = body.immune_seconds.max(IMMUNE_SECONDS / 4.0);
            }
            body.score_goal(BUOY_METRES);
        }
    }

    fn fitness(&self, observed: &Field) -> f32 {
        let me = observed.me();
        // Once the buoy is reached the next is unknown, so that is worth little more than being beside it.
        let progress = me.goal.map_or(3.0, |goal| -goal.distance(me.position));
        progress - 8.0 * me.faults as f32 - 4.0 * (0.55 - observed.clearance(me.position)).max(0.0)
    }

    fn script(&self, observed: &Field, profile: &BotProfile) -> Control {
        let way = observed.me().goal.unwrap_or_default() - observed.me().position;
        // At full speed it would circle a buoy that is near and off to one side.
        let is_abeam = way.normalize_or_zero().dot(observed.me().facing) < 0.5;
        let wish = profile.weaving(way, if is_abeam { 0.9 } else { 1.9 });
        Avoidance { seconds: 1.3, rock_margin: 0.35, body_margin: 0.0, has_momentum: true }.steer(observed, wish).into()
    }
}
