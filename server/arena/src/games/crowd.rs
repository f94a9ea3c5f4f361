//! The Crowd game: crossing a square among passers-by, who give way to nobody.

use courtyard_protocol::Surface;
use glam::Vec2;
use rand::RngExt;

use crate::Random;
use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field};
use crate::rules::{GameRules, GameSpec, SideSpec};
use crate::script::{Avoidance, BotProfile};

const RADIUS: f32 = 7.0;
const MARK_METRES: f32 = 0.7;
const BUMP_METRES: f32 = 0.6;
/// Duration of one recorded move in the Crowd game: 0.4 s, which is the sampling interval of the public data sets of
/// pedestrians.
pub(crate) const STRIDE_TICKS: u16 = 8;

pub(super) struct Crowd;

impl GameRules for Crowd {
    fn spec(&self) -> &'static GameSpec {
        &GameSpec {
            name: "Crowd",
            text: "Cross to your mark for a point. Bumping into somebody costs one.",
            surface: Surface::Paving,
            radius: RADIUS,
            sides: &[SideSpec { name: "walker", house_name: "Walker", min_players: 1, top_speed: 2.0, par: Some(4) }],
            is_symmetric: true,
            passers_by: 12,
            round_seconds: 60,
            view_distance: 5.0,
            action_space: ActionSpace::Strides { ticks: STRIDE_TICKS },
            segment_length: 6,
            tolerance: 0.4,
        }
    }

    fn next_goal(&self, _: &Field, body: &Body, random: &mut Random) -> Option<Vec2> {
        let spread = if body.side.is_some() { 0.7 } else { 1.5 };
        let across =
            Vec2::from_angle(random.random_range(-spread..spread)).rotate(-body.position.normalize_or(Vec2::X));
        // Passers-by turn at the very rim, so that none turns on somebody who is at their mark.
        Some(across * (RADIUS - if body.side.is_some() { 2.0 } else { 0.0 }))
    }

    fn referee(&self, field: &mut Field, _: f32) {
        for index in 0..field.bodies.len() {
            let body = field.bodies[index];
            let is_bumped = |it: &Body| it.id != body.id && it.position.distance(body.position) < BUMP_METRES;
            if body.side.is_some() && field.bodies.iter().any(is_bumped) {
                field.bodies[index].fault(1.5);
            }
            field.bodies[index].score_goal(MARK_METRES);
        }
    }

    fn fitness(&self, observed: &Field) -> f32 {
        let me = observed.me();
        let crush: f32 = observed.others().iter().map(|it| (0.95 - it.position.distance(me.position)).max(0.0)).sum();
        me.goal.map_or(1.0, |goal| -goal.distance(me.position)) - 6.0 * me.faults as f32 - 4.0 * crush
    }

    fn script(&self, observed: &Field, profile: &BotProfile) -> Control {
        let wish = profile.weaving(observed.me().goal.unwrap_or_default() - observed.me().position, 1.7);
        Avoidance { seconds: 1.6, rock_margin: 0.0, body_margin: 0.9, has_momentum: false }.steer(observed, wish).into()
    }
}
