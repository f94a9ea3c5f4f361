//! What a scripted trainer can observe of their dog, read either from the command-line bot's JSON output or from an
//! in-process client's `Link`.

use courtyard_link::Link;
use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Event, Thing, seconds};
use glam::{Quat, Vec3};
use serde_json::Value;

/// What a scripted trainer sees at one tick: the time, their own position, and the state of the dog that they are
/// addressing. It holds only what the command-line bot also reports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub time: f64,
    pub me: Vec3,
    /// The name of the dog's current action.
    pub doing: String,
    /// The world time at which the dog's current action began, in seconds.
    pub since: f64,
    pub pos: Vec3,
    pub heading: f32,
    pub nose: Vec3,
    pub paw: Vec3,
    pub tail: Vec3,
    pub posture: String,
    pub carrying: bool,
    pub ears: f32,
    /// The headline on the board of the room that the trainer is in. It is empty outdoors.
    pub headline: String,
    pub credit: i64,
    /// Where the trainer is holding their empty hand, if it is raised.
    pub hand: Option<Vec3>,
    /// The things that lie in view, each with its name in the command `put`.
    pub things: Vec<(String, Vec3)>,
    /// For each word or gesture that the dog noticed in this tick, whether it knew it as a cue.
    pub heard: Vec<bool>,
}

impl Observation {
    /// Reads an observation from the JSON that the command-line bot prints in answer to a command.
    pub fn of(answer: &Value) -> Self {
        let name = &answer["me"]["dog"];
        let named = || answer["dogs"].as_array().into_iter().flatten().filter(|dog| dog["name"] == *name);
        let dog = named().find(|dog| dog["owner"] == answer["me"]["name"]).or(named().next()).unwrap_or(&Value::Null);
        let events = answer["events"].as_array().into_iter().flatten().filter(|event| event["dog"] == *name);
        let things = answer["things"].as_array().into_iter().flatten();
        let number = |value: &Value| value.as_f64().unwrap_or_default();
        let point = |value: &Value| Vec3::from([0, 1, 2].map(|axis| number(&value[axis]) as f32));
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            time: number(&answer["time"]),
            me: point(&answer["me"]["pos"]),
            doing: text(&dog["doing"]),
            since: number(&dog["since"]),
            pos: point(&dog["pos"]),
            heading: number(&dog["heading"]) as f32,
            nose: point(&dog["nose"]),
            paw: point(&dog["paw"]),
            tail: point(&dog["tail"]),
            posture: text(&dog["posture"]),
            carrying: dog["carrying"] == true,
            ears: number(&dog["ears"]) as f32,
            hand: Some(&answer["me"]["hand"]).filter(|hand| !hand.is_null()).map(point),
            things: things.map(|thing| (text(&thing["kind"]), point(&thing["pos"]))).collect(),
            headline: text(&answer["scene"]["headline"]),
            credit: answer["me"]["credit"].as_i64().unwrap_or_default(),
            heard: events.filter_map(|event| event["known"].as_bool()).collect(),
        }
    }

    /// Reads an observation straight from a client's `Link`, without the cost of making JSON. It consumes the link's
    /// pending events.
    pub(crate) fn through(link: &mut Link) -> Self {
        let events = link.take_events();
        let view = link.view();
        let heard = events.into_iter().filter_map(|event| match event {
            Event::Heard { dog, known } | Event::Saw { dog, known } if Some(dog) == view.me.dog => Some(known),
            _ => None,
        });
        let time = seconds(link.now());
        let me = on_ground(view.me.position);
        let Some(dog) = view.my_dog() else { return Self { time, me, ..Self::default() } };
        let motion = dog.motion;
        let parts = view.parts_of(dog);
        let things =
            Thing::PROPS.into_iter().flat_map(|(kind, name)| view.things_of(kind).map(|(_, at)| (name.into(), at)));
        Self {
            time,
            me,
            doing: dog.doing.clone(),
            since: seconds(dog.since),
            pos: on_ground(motion.footing.position()),
            heading: motion.footing.heading(),
            nose: parts.nose,
            paw: parts.paw,
            tail: parts.tail,
            posture: view.rig.posture(motion.stance).unwrap_or_default().into(),
            carrying: motion.carrying,
            ears: f32::from(motion.ears.0) / 255.0,
            hand: view.things.get(&(Thing::Hand, view.my_id)).copied(),
            things: things.collect(),
            headline: view.board.as_ref().map(|board| board.headline.clone()).unwrap_or_default(),
            credit: view.standing.credit,
            heard: heard.collect(),
        }
    }

    /// Where the thing of this name lies, if it is in view.
    pub fn thing(&self, name: &str) -> Option<Vec3> {
        self.things.iter().find(|(kind, _)| kind == name).map(|(_, place)| *place)
    }

    /// Converts a point from the dog's frame, in which it faces +Z, to the world's.
    pub fn to_world(&self, on_dog: Vec3) -> Vec3 {
        self.pos + Quat::from_rotation_y(self.heading) * on_dog
    }
}
