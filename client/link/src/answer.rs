//! The JSON that answers a command.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Event, Id, seconds};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::{Dog, Link, View};

const PLACE: &str = "garden";
const DRIVER: &str = "human";

/// What a person would see now, and what has happened since they last looked.
pub struct Answer<'a> {
    pub link: &'a Link,
    pub events: &'a [Event],
    pub with_map: bool,
}

/// The answer to a command that cannot be carried out.
pub fn failure(error: &str) -> Value {
    json!({"ok": false, "error": error})
}

impl Answer<'_> {
    pub fn to_json(&self) -> Value {
        let view = self.link.view();
        let mut avatars: Vec<_> = view.avatars.values().collect();
        avatars.sort_by_key(|avatar| &avatar.name);
        let avatars = avatars.into_iter().map(|avatar| {
            let pos = point(on_ground(avatar.footing.position()));
            json!({"name": avatar.name, "pos": pos, "place": PLACE, "driver": DRIVER})
        });
        let mut answer = json!({
            "ok": true,
            "time": seconds(self.link.now()),
            "me": {
                "name": view.my_name,
                "pos": point(on_ground(view.me.position)),
                "heading": rounded(view.me.heading),
                "place": PLACE,
                "moving": self.link.is_moving(),
                "driver": DRIVER,
                "dog": view.my_dog().map(|dog| &dog.name),
            },
            "avatars": Value::from_iter(avatars),
            "dogs": Value::from_iter(view.dogs.values().map(|each| dog(view, each))),
            "treats": Value::from_iter(view.treats.values().map(|&treat| json!({"pos": point(treat)}))),
            "events": Value::from_iter(self.events.iter().filter_map(|each| event(view, each))),
        });
        if self.with_map {
            answer["map"] = map(view);
        }
        answer
    }
}

fn dog(view: &View, dog: &Dog) -> Value {
    let (footing, stance) = (dog.motion.footing, dog.motion.stance);
    let transforms = view.rig.pose(stance).map(|pose| view.rig.transforms(&pose)).unwrap_or_default();
    let joint = |name: &str| {
        let transform = view.rig.joint(name).and_then(|index| transforms.get(index));
        footing.to_world(transform.map_or(Vec3::ZERO, |transform| transform.translation.into()))
    };
    let (left, right) = (joint("paw_front_left"), joint("paw_front_right"));
    json!({
        "name": dog.name,
        "owner": dog.owner,
        "pos": point(on_ground(footing.position())),
        "heading": rounded(footing.heading()),
        "nose": point(joint("nose")),
        "paw": point(if left.y >= right.y { left } else { right }),
        "posture": view.rig.posture(stance),
        "doing": dog.doing,
        "since": seconds(dog.since),
    })
}

fn event(view: &View, event: &Event) -> Option<Value> {
    let name = |dog: &Id| view.dogs.get(dog).map(|dog| &dog.name);
    Some(match event {
        Event::Refused { message, reason } => json!({"kind": "refused", "message": message, "reason": reason}),
        Event::Heard { dog, known } => json!({"kind": "heard", "dog": name(dog), "known": known}),
        Event::Hand { by, hand, dog } => {
            json!({"kind": hand.name(), "by": view.person(*by), "dog": dog.as_ref().and_then(name)})
        }
        Event::Sound { dog, sound } => json!({"kind": "sound", "dog": name(dog), "sound": sound}),
        Event::Shows { dog, feeling } => json!({"kind": "shows", "dog": name(dog), "feeling": feeling}),
        _ => return None,
    })
}

fn map(view: &View) -> Value {
    let flat = |point: Vec2| point.to_array().map(rounded);
    let places = view.map.places.iter().map(|place| json!({"name": place.name, "centre": flat(place.centre)}));
    let landmarks = view.map.landmarks.iter().map(
        |landmark| json!({"kind": landmark.kind, "pos": flat(landmark.position), "radius": rounded(landmark.radius)}),
    );
    json!({
        "spawn": flat(view.map.spawn),
        "size": flat(view.map.half_size * 2.0),
        "places": Value::from_iter(places),
        "doors": [],
        "landmarks": Value::from_iter(landmarks),
    })
}

fn point(point: Vec3) -> [f64; 3] {
    point.to_array().map(rounded)
}

/// To a thousandth. Adding zero turns -0 into 0.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0 + 0.0
}
