//! The JSON with which the bot answers each command.

pub(crate) mod agent;
mod game;
mod institution;

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Event, Id, Mind, PlaceKind, Thing, seconds};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::{Dog, Link, Response, View, events};

/// The bot's answer to a command: the present view, the events since its last answer, and the command's response.
pub struct Answer<'a> {
    pub link: &'a Link,
    pub events: &'a [Event],
    pub response: &'a Response,
}

/// Returns the JSON answer to a command that cannot be carried out.
pub fn failure(error: &dyn std::fmt::Display) -> Value {
    json!({"ok": false, "error": error.to_string()})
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
        let things = Thing::PROPS.into_iter().flat_map(|(thing, kind)| {
            view.things_of(thing).map(move |(id, at)| json!({"kind": kind, "owner": view.person(id), "pos": point(at)}))
        });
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
                "orders": Value::from_iter(view.agent.orders.iter().map(agent::order)),
                "glance": glance(view.my_id),
                "credit": standing.credit,
                "institution": view.institution(view.me.place),
                "role": standing.role,
                "goods": Value::from_iter(standing.goods.iter().map(|holding| (holding.good.as_str(), holding.count))),
                "obligations": Value::from_iter(standing.obligations.iter().map(institution::obligation)),
                "dog": view.my_dog().map(|dog| &dog.name),
                "avatar": view.avatar_of(view.my_id),
                "lure": held(Thing::Lure, view.my_id),
                "hand": held(Thing::Hand, view.my_id),
            },
            "scene": view.board.as_ref().map(|board| institution::scene(view, board)),
            "game": game::game(view),
            "may_say": Value::from_iter(view.sayables.iter().map(institution::sayable)),
            "avatars": Value::from_iter(avatars),
            "dogs": Value::from_iter(view.dogs.values().map(|each| dog(view, each))),
            "treats": Value::from_iter(treats),
            "balls": Value::from_iter(balls),
            "things": Value::from_iter(things),
            "butterflies": Value::from_iter(butterflies),
            "events": Value::from_iter(self.events.iter().filter_map(|each| events::to_json(view, each))),
        });
        match self.response {
            Response::Ok | Response::View | Response::Record(_) | Response::Saved(_) => {}
            Response::Map => answer["map"] = map(view),
            Response::Takes => answer["takes"] = view.takes.iter().map(game::take).collect(),
            Response::Mind(it) => answer["mind"] = mind(it),
            Response::Graph(graph) => answer["agent"] = agent::agent(&view.agent, graph),
            Response::Desk(desk) => answer["desk"] = institution::desk(desk),
            Response::Roll(roll) => answer["roll"] = json!(roll),
            Response::Invitation(invitation) => answer["invitation"] = json!(invitation),
            Response::Done(sentence) => answer["done"] = json!(sentence),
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
        /// How far beyond a door its reported position lies, in metres, so that a walk to that position passes it.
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
        "arenas": Value::from_iter(view.map.arenas.iter().map(game::arena)),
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

fn flat(point: Vec2) -> [f64; 2] {
    point.to_array().map(rounded)
}

fn point(point: Vec3) -> [f64; 3] {
    point.to_array().map(rounded)
}

/// Rounds to a thousandth. Adding zero turns -0 into 0.
pub(crate) fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0 + 0.0
}
