//! The JSON that answers a command.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Event, Id, Mind, PlaceKind, Thing, seconds};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::{Dog, Link, View, agent_json, game_json, institution_json, miss};

/// What a person would see now, and what has happened since they last looked.
#[doc(hidden)]
pub struct Answer<'a> {
    pub link: &'a Link,
    pub events: &'a [Event],
    pub extra: Extra,
}

/// What an answer holds besides the view.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extra {
    Nothing,
    Map,
    Mind,
    Desk,
    Agent,
    Takes,
    Roll,
    Invitation,
    Done,
}

/// The answer to a command that cannot be carried out.
#[doc(hidden)]
pub fn failure(error: &str) -> Value {
    json!({"ok": false, "error": error})
}

impl Answer<'_> {
    pub fn to_json(&self) -> Value {
        let view = self.link.view();
        let mut avatars: Vec<_> = view.avatars.iter().collect();
        avatars.sort_by_key(|(_, avatar)| &avatar.name);
        let held = |kind: Thing, id: Id| view.things.get(&(kind, id)).map(|&place| point(place));
        let driver = |is_driven: bool| if is_driven { "agent" } else { "human" };
        let glance = |id: Id| [view.bearing_of(id).glance.yaw(), view.bearing_of(id).glance.pitch()].map(rounded);
        let avatars = avatars.into_iter().map(|(&id, avatar)| {
            let pos = point(on_ground(avatar.footing.position()));
            json!({"name": avatar.name, "pos": pos, "place": view.place_name(avatar.place), "role": avatar.role,
                   "driver": if avatar.scripted { "script" } else { driver(view.bearing_of(id).is_driven_by_agent) },
                   "heading": rounded(avatar.footing.heading()), "glance": glance(id), "avatar": view.avatar_of(id),
                   "lure": held(Thing::Lure, id), "hand": held(Thing::Hand, id)})
        });
        let treats = [Thing::Treat, Thing::Delicacy].into_iter().flat_map(|kind| {
            view.things_of(kind).map(move |(_, at)| json!({"pos": point(at), "delicacy": kind == Thing::Delicacy}))
        });
        let butterflies = view.things_of(Thing::Butterfly).map(|(_, at)| json!({"pos": point(at)}));
        let standing = &view.standing;
        let balls = view.things_of(Thing::Ball).map(|(id, at)| json!({"owner": view.person(id), "pos": point(at)}));
        let mut answer = json!({
            "ok": true,
            "time": seconds(self.link.now()),
            "me": {
                "name": view.my_name,
                "pos": point(on_ground(view.me.position)),
                "heading": rounded(view.me.heading),
                "place": view.place_name(view.me.place),
                "moving": self.link.is_moving(),
                "driver": driver(self.link.is_driven()),
                "orders": Value::from_iter(view.agent.orders.iter().map(agent_json::order)),
                "glance": glance(view.my_id),
                "credit": standing.credit,
                "institution": view.institution(view.me.place),
                "role": standing.role,
                "goods": Value::from_iter(standing.goods.iter().map(|holding| (holding.good.as_str(), holding.count))),
                "obligations": Value::from_iter(standing.obligations.iter().map(institution_json::obligation)),
                "dog": view.my_dog().map(|dog| &dog.name),
                "avatar": view.avatar_of(view.my_id),
                "lure": held(Thing::Lure, view.my_id),
                "hand": held(Thing::Hand, view.my_id),
            },
            "scene": view.board.as_ref().map(|board| institution_json::scene(view, board)),
            "game": game_json::game(view),
            "may_say": Value::from_iter(view.sayables.iter().map(institution_json::sayable)),
            "avatars": Value::from_iter(avatars),
            "dogs": Value::from_iter(view.dogs.values().map(|each| dog(view, each))),
            "treats": Value::from_iter(treats),
            "balls": Value::from_iter(balls),
            "butterflies": Value::from_iter(butterflies),
            "events": Value::from_iter(self.events.iter().filter_map(|each| event(view, each))),
        });
        match self.extra {
            Extra::Nothing => {}
            Extra::Map => answer["map"] = map(view),
            Extra::Mind => answer["mind"] = view.mind.as_ref().map(mind).into(),
            Extra::Agent => answer["agent"] = view.graph.as_ref().map(|it| agent_json::agent(&view.agent, it)).into(),
            Extra::Takes => answer["takes"] = view.takes.iter().map(game_json::take).collect(),
            Extra::Roll => answer["roll"] = json!(view.roll),
            Extra::Invitation => answer["invitation"] = json!(view.invitation),
            Extra::Done => answer["done"] = json!(view.done),
            Extra::Desk => answer["desk"] = view.desk.as_ref().map(institution_json::desk).into(),
        }
        answer
    }
}

fn dog(view: &View, dog: &Dog) -> Value {
    let footing = dog.motion.footing;
    let stance = dog.motion.stance;
    let parts = view.parts_of(dog);
    json!({
        "name": dog.name,
        "owner": dog.owner,
        "coat": dog.coat,
        "pos": point(on_ground(footing.position())),
        "heading": rounded(footing.heading()),
        "nose": point(parts.nose),
        "paw": point(parts.paw),
        "posture": view.rig.posture(stance),
        "doing": dog.doing,
        "since": seconds(dog.since),
        "attends": dog.attends.and_then(|trainer| view.person(trainer)),
        "carrying": dog.motion.carrying,
        "ears": rounded(f32::from(dog.motion.ears.0) / 255.0),
        "tail": point(parts.tail),
    })
}

fn event(view: &View, event: &Event) -> Option<Value> {
    let name = |dog: &Id| view.dogs.get(dog).map(|dog| &dog.name);
    Some(match event {
        Event::Refused { message, reason } => json!({"kind": "refused", "message": message, "reason": reason}),
        Event::Heard { dog, known } => json!({"kind": "heard", "dog": name(dog), "known": known}),
        Event::Missed { dog, why } => miss::event(name(dog), why)?,
        Event::Hand { by, hand, dog } => {
            json!({"kind": hand.name(), "by": view.person(*by), "dog": dog.as_ref().and_then(name)})
        }
        Event::Sound { dog, sound } => json!({"kind": "sound", "dog": name(dog), "sound": sound}),
        Event::Shows { dog, feeling } => json!({"kind": "shows", "dog": name(dog), "feeling": feeling}),
        Event::Saw { dog, known } => json!({"kind": "saw", "dog": name(dog), "known": known}),
        Event::Jumped { by } => json!({"kind": "jump", "by": view.person(*by)}),
        Event::Thrown { by } => json!({"kind": "throw", "by": view.person(*by)}),
        Event::Accepted { by, message, text } | Event::Confided { by, message, text } => {
            json!({"kind": "accepted", "by": by, "message": message, "text": text})
        }
        Event::Notice { text } => json!({"kind": "notice", "text": text}),
        Event::Chat { by, text } => json!({"kind": "chat", "by": by, "text": text}),
        Event::OrderEnded(report) => agent_json::report(report),
        Event::Improvised { order, text } => json!({"kind": "improvised", "order": order, "text": text}),
        Event::RoundEnded { game, score, text, .. } => {
            json!({"kind": "round", "game": game, "score": score, "text": text})
        }
        _ => return None,
    })
}

fn map(view: &View) -> Value {
    let places = (0..).zip(&view.map.places).map(|(index, place)| {
        let kind = match place.kind {
            PlaceKind::Garden => "garden",
            PlaceKind::Room => "room",
            PlaceKind::Corridor => "corridor",
        };
        let floor = place.floor.iter().map(|area| json!({"min": flat(area.min), "max": flat(area.max)}));
        json!({"name": place.name, "centre": flat(place.centre), "kind": kind, "institution": view.institution(index),
               "floor": Value::from_iter(floor)})
    });
    let doors = view.ways().map(|way| {
        /// So that a walk to a door's position always passes it.
        const PAST_THE_SILL: f32 = 0.05;
        let onward = way.door.leads_from(way.from).map_or(Vec2::ZERO, |(_, onward)| onward);
        let mut door = json!({"from": view.place_name(way.from), "to": view.place_name(way.to),
                              "institution": view.institution(way.from).or(view.institution(way.to)),
                              "pos": flat(way.door.centre() + onward * PAST_THE_SILL), "open": way.shut.is_none()});
        if let Some(reason) = way.shut {
            door["reason"] = reason.into();
        }
        door
    });
    let landmarks = view.map.landmarks.iter().map(
        |landmark| json!({"kind": landmark.kind, "pos": flat(landmark.position), "radius": rounded(landmark.radius)}),
    );
    json!({
        "spawn": flat(view.map.spawn),
        "size": flat(view.map.half_size * 2.0),
        "places": Value::from_iter(places),
        "doors": Value::from_iter(doors),
        "landmarks": Value::from_iter(landmarks),
        "arenas": Value::from_iter(view.map.arenas.iter().map(game_json::arena)),
    })
}

fn mind(mind: &Mind) -> Value {
    fn round(value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => {
                *value = number.as_f64().map(|number| (number * 1000.0).round() / 1000.0 + 0.0).into();
            }
            Value::Array(values) => values.iter_mut().for_each(round),
            Value::Object(fields) => fields.values_mut().for_each(round),
            _ => {}
        }
    }
    let mut value = json!(mind);
    round(&mut value);
    value
}

pub(crate) fn flat(point: Vec2) -> [f64; 2] {
    point.to_array().map(rounded)
}

pub(crate) fn point(point: Vec3) -> [f64; 3] {
    point.to_array().map(rounded)
}

/// To a thousandth. Adding zero turns -0 into 0.
pub(crate) fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0 + 0.0
}
