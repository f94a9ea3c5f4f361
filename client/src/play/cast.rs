//! Gives the figures what the wire does not carry: strides, gestures and pricked ears.

use std::collections::BTreeMap;

use courtyard::scene::{AvatarFigure, DogFigure};
use courtyard_protocol::walk::{RUN_SPEED, heading_of, on_ground, turn_between};
use courtyard_protocol::{Hand, Id};
use glam::{FloatExt, Vec2, Vec3};

use super::easing;
use crate::visit::{Live, Moment};

const FACE_HEIGHT: f32 = 1.45;
/// A dog looks at its owner from this near, unless it is busy.
const GAZE_METRES: f32 = 5.0;

/// How the figures stood in the last frame.
#[derive(Default)]
pub struct Cast {
    avatars: BTreeMap<Id, AvatarFigure>,
    alertness: BTreeMap<Id, f32>,
}

impl Cast {
    pub fn figures(
        &mut self,
        live: &Live,
        moment: &Moment,
        me: Vec2,
        is_speaking: bool,
        seconds: f32,
    ) -> (Vec<DogFigure>, Vec<AvatarFigure>) {
        let view = live.link.view();
        let my_heading = live.stride.map_or(view.me.heading, |(way, _)| heading_of(way));
        let others = moment.avatars.iter().map(|it| (it.id, it.name.as_str(), it.position, it.heading));
        let people: Vec<_> = others.chain([(view.my_id, view.my_name.as_str(), me, my_heading)]).collect();

        let avatars = people.iter().map(|&(id, _, position, heading)| {
            let gesture = live.news.gestures.get(&id).and_then(|&(hand, began)| {
                let share = began.elapsed().as_secs_f32() / gesture_seconds(hand);
                (share < 1.0).then_some((hand, share))
            });
            let standing = AvatarFigure { id, position, heading, walked: 0.0, speed: 0.0, gesture };
            self.avatars.get(&id).map_or(standing.clone(), |last| stride(last, standing, seconds))
        });
        let avatars: Vec<AvatarFigure> = avatars.collect();

        let dogs = moment.dogs.iter().map(|dog| {
            let is_listening = (is_speaking && view.me.dog == Some(dog.id)) || live.news.heard.contains_key(&dog.id);
            let was = self.alertness.get(&dog.id).copied().unwrap_or_default();
            let alert = was.lerp(f32::from(is_listening), easing(if is_listening { 14.0 } else { 4.0 }, seconds));
            let owner = people.iter().find(|(_, name, ..)| *name == dog.owner).map(|&(_, _, position, _)| position);
            let is_free = matches!(dog.doing.as_str(), "stand" | "sit" | "down" | "walk" | "look_for_food");
            let watched = owner.filter(|owner| is_free && owner.distance(dog.position) < GAZE_METRES);
            let look_at = watched.map(|owner| on_ground(owner) + Vec3::Y * FACE_HEIGHT);
            DogFigure {
                id: dog.id,
                position: dog.position,
                heading: dog.heading,
                pose: dog.pose.clone(),
                look_at,
                alert,
            }
        });
        let dogs: Vec<DogFigure> = dogs.collect();

        self.avatars = avatars.iter().map(|avatar| (avatar.id, avatar.clone())).collect();
        self.alertness = dogs.iter().map(|dog| (dog.id, dog.alert)).collect();
        (dogs, avatars)
    }
}

/// The figure `next`, carrying on the walk and the turn of `last`.
fn stride(last: &AvatarFigure, next: AvatarFigure, seconds: f32) -> AvatarFigure {
    let metres = last.position.distance(next.position);
    let speed = (metres / seconds.max(0.001)).min(RUN_SPEED);
    AvatarFigure {
        heading: last.heading + turn_between(last.heading, next.heading) * easing(14.0, seconds),
        walked: last.walked + metres,
        speed: last.speed.lerp(speed, easing(12.0, seconds)),
        ..next
    }
}

fn gesture_seconds(hand: Hand) -> f32 {
    match hand {
        Hand::Click => 0.45,
        Hand::Treat => 0.7,
        Hand::Pet => 1.4,
        Hand::Scold => 1.0,
    }
}
