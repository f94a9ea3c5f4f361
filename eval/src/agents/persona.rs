//! Scripted people with walking habits, who steer with keys or a stick. They know only what their own client is shown.

use std::f32::consts::FRAC_PI_4;

use courtyard_link::View;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{Glance, Intent};
use glam::Vec2;
use rand::{Rng, RngExt};

use super::trace::Trace;
use crate::market::{Hall, PASSWORD};

const MAX_STEPS: usize = 1000;
/// The angle, in radians, between a held movement key's direction and the direction to the goal at which a scripted
/// person switches to another key.
const NOTICED_DRIFT: f32 = 0.65;

/// A scripted person's walking habits. All personas walk equally far and stand equally long, so total distance and time
/// cannot tell them apart.
#[derive(Clone, Copy)]
pub struct Persona {
    /// The side on which this persona passes the fountain and crosses a room: 1 is east, and -1 is west.
    pub side: f32,
    /// Whether this persona stops once by the fountain to look at it. If not, they stop briefly before each of three
    /// doors.
    pub likes_the_fountain: bool,
    /// Whether this persona steers with a keyboard, in only eight directions. If not, they steer freely with a
    /// joystick.
    pub has_keys: bool,
}

pub const PERSONAS: [Persona; 2] = [
    Persona { side: 1.0, likes_the_fountain: true, has_keys: false },
    Persona { side: -1.0, likes_the_fountain: false, has_keys: true },
];

/// Steers one person's avatar as a player would, a tick at a time, and records its pose at each tick.
pub struct Keys<'a> {
    pub hall: &'a mut Hall,
    pub person: usize,
    pub trace: Trace,
    has_keys: bool,
}

impl<'a> Keys<'a> {
    pub fn new(hall: &'a mut Hall, person: usize) -> Self {
        let mut trace = Trace::default();
        trace.note(hall, person);
        Self { hall, person, trace, has_keys: false }
    }

    pub fn view(&self) -> &View {
        self.hall.people[self.person].view()
    }

    /// Walks to a point, steering round any landmark just ahead.
    pub fn walk(&mut self, point: Vec2) {
        let mut held = None;
        for _ in 0..MAX_STEPS {
            let here = self.view().me.position;
            let map = &self.view().map;
            if here.distance(point) < if self.has_keys { 0.2 } else { 0.08 } {
                return;
            }
            let straight = (point - here).normalize();
            let is_free = |way: &Vec2| {
                let ahead = [0.3, 0.6, 0.9].map(|metres: f32| here + *way * metres.min(here.distance(point)));
                ahead.iter().all(|it| {
                    map.landmarks.iter().all(|mark| mark.position.distance(*it) > mark.radius + AVATAR_RADIUS)
                })
            };
            let ways = [0.0, 0.4, 0.8, -0.4, -0.8, 1.2, -1.2, 1.6].map(|turn| Vec2::from_angle(turn).rotate(straight));
            let mut keys = Vec::from_iter((0..8).map(|eighth| Vec2::from_angle(eighth as f32 * FRAC_PI_4)));
            keys.sort_by(|a, b| b.dot(straight).total_cmp(&a.dot(straight)));
            let kept = held.filter(|key: &Vec2| key.angle_to(straight).abs() < NOTICED_DRIFT);
            let ways = if self.has_keys { kept.into_iter().chain(keys).collect() } else { ways.to_vec() };
            let direction = *held.insert(ways.into_iter().find(is_free).unwrap_or(straight));
            self.press(Some(Intent::Step { direction, run: false }));
        }
    }

    /// Walks through the door to `place`, passing `aside` metres from the door's middle.
    pub fn enter(&mut self, place: &str, aside: f32) {
        let (centre, through) = self.door_to(place);
        let point = centre + through.perp() * aside;
        let before = self.view().me.place;
        self.walk(point - through);
        for _ in 0..30 {
            if self.view().me.place == before {
                self.press(Some(Intent::Step { direction: through, run: false }));
            }
        }
    }

    pub fn stand(&mut self, ticks: usize, glance: Glance) {
        self.hall.people[self.person].link.intend(Intent::Glance(glance));
        for _ in 0..ticks {
            self.press(None);
        }
        self.hall.people[self.person].link.intend(Intent::Glance(Glance::default()));
    }

    pub fn face(&mut self, heading: f32) {
        self.press(Some(Intent::Step { direction: walk::facing(heading), run: false }));
    }

    /// Returns the centre of the door to `place`, and the direction through it.
    pub fn door_to(&self, place: &str) -> (Vec2, Vec2) {
        let view = self.view();
        let way = view.ways().find(|way| way.from == view.me.place && view.place_name(way.to) == place);
        let door =
            way.unwrap_or_else(|| panic!("no door leads from {} to {place}", view.place_name(view.me.place))).door;
        (door.centre(), door.leads_from(view.me.place).expect("it leads from here").1)
    }

    /// Walks up to the receptionist, and sends the `Login` message.
    pub fn log_in(&mut self) {
        let view = self.view();
        let is_at_desk =
            |it: &&courtyard_link::Avatar| it.place == view.me.place && it.role.as_deref() == Some("receptionist");
        let desk = view.avatars.values().find(is_at_desk).map_or(view.me.position, |it| it.footing.position());
        self.walk(desk + (view.me.position - desk).clamp_length_max(1.5));
        self.stand(16, Glance::default());
        let client = &mut self.hall.people[self.person];
        client.command(&format!("Login({}, {PASSWORD})", client.name));
        self.stand(8, Glance::default());
    }

    fn press(&mut self, intent: Option<Intent>) {
        if let Some(intent) = intent {
            self.hall.people[self.person].link.intend(intent);
        }
        self.hall.tick();
        self.trace.note(self.hall, self.person);
    }
}

impl Persona {
    /// Walks a person from the garden to the Meeting room in this persona's style, with random variation. Returns their
    /// trace.
    pub fn go_to_meeting(self, hall: &mut Hall, person: usize, random: &mut impl Rng) -> Trace {
        let mut keys = Keys { has_keys: self.has_keys, ..Keys::new(hall, person) };
        let mut about = |most: f32| random.random_range(-most..most);
        keys.walk(Vec2::new(self.side * 4.0 + about(0.6), -4.0 + about(1.0)));
        if self.likes_the_fountain {
            keys.stand((45.0 + about(8.0)) as usize, Glance::new(self.side, -0.2));
        }
        keys.walk(Vec2::new(self.side * 1.6 + about(0.4), -12.0 + about(1.0)));
        for place in ["root", "rootToRegistration", "Registration", "toMeeting", "Meeting"] {
            let here = keys.view().me.position;
            let (door, _) = keys.door_to(place);
            if place == "rootToRegistration" {
                keys.walk(here.midpoint(door) + Vec2::X * (self.side * 1.3 + about(0.3)));
            } else if place == "toMeeting" {
                keys.log_in();
            }
            if !self.likes_the_fountain && ["root", "rootToRegistration", "toMeeting"].contains(&place) {
                keys.walk(door + (keys.view().me.position - door).clamp_length_max(2.5));
                keys.stand((15.0 + about(3.0)) as usize, Glance::new(0.0, 0.4));
            }
            keys.enter(place, about(0.4));
        }
        let inside = keys.view().me.position + walk::facing(keys.view().me.heading + about(0.4)) * (2.2 + about(0.4));
        keys.walk(inside);
        keys.stand(10, Glance::default());
        keys.trace
    }
}

/// Takes a person to a random spot on the lawn south of the fountain, facing a random way.
pub fn start_anew(hall: &mut Hall, person: usize, random: &mut impl Rng) {
    hall.one(person, "goto garden");
    let mut keys = Keys::new(hall, person);
    keys.stand(10, Glance::default());
    keys.walk(Vec2::new(random.random_range(-8.0..8.0), random.random_range(1.0..11.0)));
    keys.face(random.random_range(-3.1..3.1));
    keys.stand(10, Glance::default());
}
