//! Crossing a square among passers-by, who give way to nobody.

use glam::Vec2;
use rand::RngExt;

use crate::Random;
use crate::actions::Vocabulary;
use crate::field::{Body, Control, Field};
use crate::rules::{About, Rules, Side};
use crate::script::{BotProfile, Dodge};

const RADIUS: f32 = 7.0;
const MARK_METRES: f32 = 0.7;
const BUMP_METRES: f32 = 0.6;
/// As often as the public sets of pedestrians are sampled.
pub(crate) const STRIDE_TICKS: u16 = 8;

pub(super) struct Crowd;

impl Rules for Crowd {
    fn about(&self) -> &'static About {
        &About {
            name: "Crowd",
            text: "Cross to your mark for a point. Bumping into somebody costs one.",
            surface: "paving",
            radius: RADIUS,
            sides: &[Side { name: "walker", house: "Walker", fewest: 1, top_speed: 2.0, par: Some(4) }],
            has_like_sides: true,
            passers_by: 12,
            round_seconds: 60,
            sight: 5.0,
            vocabulary: Vocabulary::Strides { ticks: STRIDE_TICKS },
            segment: 6,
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

    fn fitness(&self, sight: &Field) -> f32 {
        let me = sight.me();
        let crush: f32 = sight.others().iter().map(|it| (0.95 - it.position.distance(me.position)).max(0.0)).sum();
        me.goal.map_or(1.0, |goal| -goal.distance(me.position)) - 6.0 * me.faults as f32 - 4.0 * crush
    }

    fn script(&self, sight: &Field, profile: &BotProfile) -> Control {
        let wish = profile.weaving(sight.me().goal.unwrap_or_default() - sight.me().position, 1.7);
        Dodge { seconds: 1.6, berth: 0.0, from_bodies: 0.9, has_way: false }.round(sight, wish).into()
    }
}
