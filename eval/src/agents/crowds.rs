//! Measures agents on hard orders: from random starts, among crowds, at full rooms, and in gardens that have changed
//! since the routes were demonstrated.

use std::f32::consts::TAU;

use courtyard_link::Command;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{AVATARS, Id, Intent, LandmarkKind, Map, TICKS_PER_SECOND};
use courtyard_world::{Garden, SavedAvatar};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;

use super::pathfinder::ReachableArea;
use super::persona::{PERSONAS, start_anew};
use super::trace::order_while;
use crate::market::{Hall, PASSWORD};
use crate::report::{Figure, Target};

const ORDERS_IN_A_WORLD: usize = 20;
const CROWD: usize = 24;
const SEATS: usize = 2;
const GOALS: [&str; 8] = ["Meeting", "Meeting", "Meeting", "Trade", "Trade", "Registration", "root", "Ring"];
/// The distance between two avatars' centres below which they count as brushing against each other.
const BRUSHING_METRES: f32 = 0.5;

/// The result of one order that was given to an agent among a crowd.
struct Outcome {
    /// Whether the goal could be reached at all.
    is_possible: bool,
    is_done: bool,
    has_ended: bool,
    /// Whether a person could have made every step of the agent's: none was faster than a run, ended inside an obstacle
    /// or crossed a wall.
    is_lawful: bool,
    has_waited: bool,
    has_brushed: bool,
    /// For each step, whether the avatar faced the way it moved.
    steps_forward: Vec<bool>,
}

pub fn measure(orders: usize, seed: u64) -> Vec<Figure> {
    let worlds = (0..orders.div_ceil(ORDERS_IN_A_WORLD)).into_par_iter();
    let outcomes = worlds.flat_map_iter(|world| {
        let mut trial = CrowdScenario::new(seed * 1000 + world as u64);
        (world * ORDERS_IN_A_WORLD..orders).take(ORDERS_IN_A_WORLD).map(move |number| trial.run(number))
    });
    let outcomes: Vec<Outcome> = outcomes.collect();
    let all = || outcomes.iter();
    let possible = || outcomes.iter().filter(|it| it.is_possible);
    vec![
        Figure::share("possible", all().map(|it| it.is_possible), Target::None),
        Figure::share("possible_done", possible().map(|it| it.is_done), Target::AtLeast(0.99)),
        Figure::share("waited_at_a_full_room", possible().map(|it| it.has_waited), Target::None),
        Figure::share("ended", all().map(|it| it.has_ended), Target::AtLeast(1.0)),
        Figure::share("every_step_lawful", all().map(|it| it.is_lawful), Target::AtLeast(1.0)),
        Figure::share("steps_forward", all().flat_map(|it| it.steps_forward.iter().copied()), Target::AtLeast(0.999)),
        Figure::share("brushed_somebody_standing", all().map(|it| it.has_brushed), Target::AtMost(0.1)),
    ]
}

/// A test world in which a series of orders is given to agents. Its garden has a crowd, and obstacles that were added
/// after the routes were demonstrated.
struct CrowdScenario {
    hall: Hall,
    map: Map,
    reach: ReachableArea,
    random: ChaCha8Rng,
    /// The exported learning graph, with the routes that were demonstrated before the garden changed.
    graph_file: Vec<u8>,
    crowd: Vec<Id>,
    /// The people who fill the Meeting room's seats.
    sitters: Vec<Id>,
}

impl CrowdScenario {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut before = Hall::new(garden(""), seed);
        let ann = before.join("ann", 0);
        for _ in 0..seed % 5 {
            start_anew(&mut before, ann, &mut random);
            PERSONAS[seed as usize % 2].go_to_meeting(&mut before, ann, &mut random);
        }
        let garden = garden(&obstacles(&mut random));
        let map = garden.map().clone();
        let mut hall = Hall::new(garden, seed);
        let mut extra = |name: String, position: Vec2| hall.add_extra(&name, standing_at(position, 0.0));
        let crowd = Vec::from_iter((0..CROWD).map(|it| extra(format!("extra {it}"), spot(&map, &mut random))));
        let sitters = Vec::from_iter((0..SEATS).map(|it| extra(format!("sitter {it}"), Vec2::new(it as f32, -17.0))));
        for &id in crowd.iter().step_by(3) {
            hall.world.submit(id, 0, Intent::Adopt { name: "Rex".into() });
        }
        for id in &sitters {
            hall.world.submit(*id, 0, Intent::GoTo { place: "Registration".into() });
        }
        hall.wait(30.0);
        for (index, id) in sitters.iter().enumerate() {
            hall.world.submit(*id, 0, Intent::Say { text: format!("Login(sitter {index}, {PASSWORD})") });
        }
        let reach = ReachableArea::flood_from(&map, map.places[1].centre);
        let graph_file = before.graph_file_of(ann).into_bytes();
        Self { hall, map, reach, random, graph_file, crowd, sitters }
    }

    fn run(&mut self, number: usize) -> Outcome {
        let Self { hall, map, random, crowd, sitters, .. } = self;
        let start = spot(map, random);
        let ann = hall.join_at(&format!("ann {number}"), Some(standing_at(start, random.random_range(0.0..TAU))), 0);
        hall.people[ann].link.obey(Command::ImportGraph(self.graph_file.clone())).expect("it is a file");
        hall.people[ann].command("adopt Rex");
        if random.random_bool(0.3) {
            hall.one(
                ann,
                &format!(
                    "goto {}",
                    ["root", "rootToRegistration", "Registration", "Lobby"].choose(random).expect("some")
                ),
            );
        }
        // Choose how long the Meeting room stays full. Trade lies beyond it, and so is blocked too.
        let full_seconds = *[0, 0, 0, 0, 0, 0, 45, 70, 100, 1000].choose(random).expect("some");
        let send = |hall: &mut Hall, place: &str| {
            for id in sitters.iter() {
                hall.world.submit(*id, 0, Intent::GoTo { place: place.into() });
            }
        };
        send(hall, if full_seconds > 0 { "Meeting" } else { "Registration" });
        hall.wait(15.0);

        let goal = *GOALS.choose(random).expect("some");
        let began = hall.world.now();
        let mut has_waited = false;
        let mut has_brushed = false;
        let mut last_seen = Vec::new();
        let start = hall.people[ann].view().me.position;
        let (trace, report) = order_while(hall, ann, &format!("EnterScene({goal})"), |hall| {
            if hall.world.now() - began == full_seconds * TICKS_PER_SECOND {
                send(hall, "Registration");
            }
            let view = hall.people[ann].view();
            let seen = Vec::from_iter(view.avatars.values().map(|it| it.footing.position()).chain([view.me.position]));
            let is_brushed = |it: &Vec2| {
                last_seen.contains(it) && it.distance(view.me.position) < BRUSHING_METRES.min(it.distance(start))
            };
            has_brushed |= !last_seen.contains(&view.me.position) && seen.iter().any(is_brushed);
            has_waited |= view.agent.doing.contains("is full");
            last_seen = seen;
            let path = view.agent.path.clone();
            let id = *crowd.choose(random).expect("some");
            if random.random_bool(0.1) {
                hall.world.submit(id, 0, random_action(map, &path, random));
            }
        });
        hall.world.leave(ann as Id);
        let is_there = hall.people[ann].place() == goal;
        Outcome {
            is_possible: self.reach.contains(start) && (full_seconds < 1000 || !["Meeting", "Trade"].contains(&goal)),
            is_done: is_there && report.as_ref().is_some_and(|it| it.failure.is_none()),
            has_ended: report.is_some(),
            is_lawful: trace.is_possible(map),
            steps_forward: trace.steps_forward().collect(),
            has_waited,
            has_brushed,
        }
    }
}

/// Returns a random intent for somebody in the crowd. Often it is to stand, or to throw a ball, on `path`, the route of
/// the agent under test.
fn random_action(map: &Map, path: &[Vec2], random: &mut impl Rng) -> Intent {
    let legs = Vec::from_iter(path.windows(2));
    let on_path = legs.choose(random).map(|pair| pair[0].lerp(pair[1], random.random())).unwrap_or(map.spawn);
    match random.random_range(0..10) {
        0..=3 => Intent::WalkTo { point: on_path },
        4 | 5 => Intent::Throw { point: Some(on_path) },
        6 => Intent::WalkTo { point: spot(map, random) },
        _ => Intent::GoTo {
            place: ["garden", "root", "rootToRegistration", "Registration", "Lobby"]
                .choose(random)
                .expect("some")
                .to_string(),
        },
    }
}

/// Builds the shipped world with extra `landmarks` (as TOML) and no pond. Its Meeting room has only [`SEATS`] seats,
/// and no seat is reserved for somebody who disconnects.
fn garden(landmarks: &str) -> Garden {
    let rules = Garden::shipped_rules("SimpleInstitution").expect("it ships");
    let meeting = "The auction is in Trade.\"\nroles.guest = { max = ";
    assert!(rules.contains(meeting), "the shipped Meeting room has changed");
    let rules = format!("grace = 0\n{}", rules.replace(&format!("{meeting}200"), &format!("{meeting}{SEATS}")));
    let planted = Garden::shipped("garden").expect("it ships").map().landmarks.clone();
    let planted = String::from_iter(
        planted
            .iter()
            .filter(|it| it.kind() != Some(LandmarkKind::Pond))
            .map(|it| entry(&it.kind, it.position, it.radius)),
    );
    let file = format!(
        "size = [36, 36]\nspawn = [0, 4]\ninstitutions = [\"market.toml\", \"DogShow\"]\nlandmarks = [{planted}{landmarks}]"
    );
    let read =
        |path: &std::path::Path| Ok(if path.ends_with("market.toml") { &rules } else { &file }.clone().into_bytes());
    Garden::load("changed.toml", read).expect("the garden is sound")
}

/// Returns random landmarks as TOML: rocks, two hedges, and a ring of shrubs that sometimes has no gap.
fn obstacles(random: &mut impl Rng) -> String {
    let mut anywhere = |reach: f32| Vec2::new(random.random_range(-reach..reach), random.random_range(-reach..reach));
    let mut spots = Vec::from_iter((0..14).map(|_| ("rock", anywhere(13.0))));
    for _ in 0..2 {
        let middle = anywhere(9.0);
        let along = anywhere(1.0).normalize_or(Vec2::X);
        spots.extend((-3..=3).map(|it| ("shrub", middle + along * 1.1 * it as f32)));
    }
    let pen = anywhere(10.0);
    let gap = if anywhere(1.0).x > 0.0 { 2 } else { 0 };
    spots.extend((gap..16).map(|it| ("shrub", pen + Vec2::from_angle(TAU * it as f32 / 16.0) * 3.0)));
    spots.retain(|(_, at)| at.distance(Vec2::new(0.0, 4.0)) > 1.0);
    spots.into_iter().map(|(kind, at)| entry(kind, at, 0.6)).collect()
}

fn entry(kind: &str, at: Vec2, radius: f32) -> String {
    format!("{{ kind = \"{kind}\", at = [{:.2}, {:.2}], radius = {radius:.2} }},\n", at.x, at.y)
}

/// Returns a random outdoor point where an avatar can stand, usually on the lawn.
fn spot(map: &Map, random: &mut impl Rng) -> Vec2 {
    loop {
        let reach = if random.random_bool(0.8) { Vec2::splat(17.0) } else { map.half_size };
        let point = reach * Vec2::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0));
        if map.place_at(point) == 0 && walk::is_clear(map, point, AVATAR_RADIUS) {
            return point;
        }
    }
}

fn standing_at(position: Vec2, heading: f32) -> SavedAvatar {
    SavedAvatar { position, heading, dog: None, wears: AVATARS[0] }
}
