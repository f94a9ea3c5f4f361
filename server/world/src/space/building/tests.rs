use std::sync::LazyLock;

use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use courtyard_protocol::{Area, PlaceKind};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::Garden;

fn blueprint(seats: &[usize], corridors: impl IntoIterator<Item = Vec<usize>>) -> Blueprint {
    let rooms = seats.iter().map(|&seats| RoomPlan { seats, ..RoomPlan::default() });
    let corridors = corridors.into_iter().map(|rooms| CorridorPlan { rooms, waiting: 30, ..CorridorPlan::default() });
    Blueprint { rooms: rooms.collect(), corridors: corridors.collect(), ..Blueprint::default() }
}

fn market() -> Blueprint {
    blueprint(&[60, 60, 60, 40], [vec![0, 1], vec![1, 2], vec![2, 3], vec![2, 0]])
}

fn show() -> Blueprint {
    blueprint(&[30, 12], [vec![0, 1]])
}

/// Each of so many rooms has a corridor to each other. From five on, some must cross.
fn complete(rooms: usize) -> Blueprint {
    blueprint(&vec![10; rooms], (0..rooms).flat_map(|a| (0..a).map(move |b| vec![a, b])))
}

fn random(seed: u64, rooms: usize, corridors: usize, widest: usize) -> Blueprint {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let seats: Vec<usize> = (0..rooms).map(|_| 1000f32.powf(random.random()) as usize).collect();
    let joined = (0..corridors).map(|_| {
        let count = random.random_range(1..=widest.min(rooms));
        sample(&mut random, rooms, count).into_vec()
    });
    let mut blueprint = blueprint(&seats, joined);
    for corridor in &mut blueprint.corridors {
        corridor.waiting = random.random_range(0..100);
    }
    Blueprint { entrance: random.random_range(0..rooms), ..blueprint }
}

fn garden_with(blueprints: &[Blueprint]) -> Map {
    let Map { spawn, places, mut landmarks, .. } = Garden::shipped("garden").unwrap().map().clone();
    landmarks.retain(|it| it.kind != "pond");
    let mut map = Map { half_size: Vec2::splat(18.0), spawn, places: places[..1].into(), landmarks, ..Map::default() };
    for blueprint in blueprints {
        raise(&mut map, blueprint).unwrap();
    }
    map
}

/// The market's rooms are places 1 to 4 and its corridors 5 to 8. The show's are 9 and 10, and 11.
pub(crate) fn market_and_show() -> Map {
    garden_with(&[market(), show()])
}

pub(crate) fn tangle() -> Map {
    garden_with(&[complete(6)])
}

/// Structures of every size, each alone in the garden.
pub(crate) static SAMPLES: LazyLock<Vec<(Blueprint, Map)>> = LazyLock::new(|| {
    let extremes = [
        blueprint(&[0], []),
        blueprint(&[usize::MAX], vec![vec![0]; 64]),
        blueprint(&[5, 5], vec![vec![0, 1]; 64]),
        blueprint(&[1000; 32], [(0..32).collect()]),
        blueprint(&[20; 32], (1..32).map(|room| vec![0, room])),
        complete(5),
        complete(11),
        random(100, 30, 64, 3),
        random(101, 30, 64, 5),
    ];
    let usual = (1..=30).map(|rooms| random(rooms as u64, rooms, 1 + rooms * (1 + rooms % 3) / 2, 3));
    extremes.into_iter().chain(usual).map(|blueprint| (blueprint.clone(), garden_with(&[blueprint]))).collect()
});

#[test]
fn there_is_one_door_for_each_room_of_a_corridor_and_one_front_door() {
    for (blueprint, map) in SAMPLES.iter() {
        let mut wanted = vec![[0, 1 + blueprint.entrance]];
        for (index, corridor) in blueprint.corridors.iter().enumerate() {
            wanted.extend(corridor.rooms.iter().map(|room| [1 + room, 1 + blueprint.rooms.len() + index]));
        }
        let doors = map.doors.iter().filter(|door| !door.is_gate()).map(|door| door.between.map(|it| it as usize));
        let mut found: Vec<_> = doors.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        wanted.sort();
        found.sort();
        assert_eq!(found, wanted);
        for door in &map.doors {
            assert!(map.is_within(door.between[0], door.centre() - door.through));
            assert!(map.is_within(door.between[1], door.centre() + door.through));
        }
        assert_eq!(map.fault(), None);
    }
}

#[test]
fn floors_overlap_only_at_crossings_with_four_gates() {
    let mut crossings = 0;
    for (_, map) in SAMPLES.iter() {
        let floors =
            map.places.iter().zip(0..).flat_map(|(place, index)| place.floor.iter().map(move |it| (index, *it)));
        let floors: Vec<(u32, Area)> = floors.collect();
        for (count, &(a, first)) in floors.iter().enumerate() {
            for &(b, second) in floors[..count].iter().filter(|(_, second)| second.grown(-0.01).touches(first)) {
                let shared = Area { min: first.min.max(second.min), max: first.max.min(second.max) };
                assert_eq!(shared.max - shared.min, Vec2::splat(plan::CELL));
                let gates = map.doors.iter().filter(|door| shared.contains(door.centre()));
                let mut gates: Vec<[u32; 2]> = gates.map(|door| door.between).collect();
                gates.sort();
                assert_eq!(gates, [[b; 2], [b; 2], [a; 2], [a; 2]]);
                assert!(a != b && [a, b].iter().all(|it| map.places[*it as usize].kind == PlaceKind::Corridor));
                crossings += 1;
            }
        }
    }
    assert!(crossings > 100);
}

#[test]
fn a_simple_structure_gives_a_compact_building_beyond_the_fountain() {
    let map = market_and_show();
    assert_eq!(map, market_and_show());
    let [market, show] = [0, 1].map(|index| map.buildings[index].bounds);
    assert!(market.max.y < -16.0 && (market.max - market.min).max_element() <= 30.0, "{market:?}");
    assert!(show.max.y > 0.0 && show.nearest(map.spawn).distance(map.spawn) < 20.0, "{show:?}");
    assert!(!map.doors.iter().any(|door| door.is_gate()));
}

#[test]
fn eight_buildings_stand_apart_and_face_the_spawn_point() {
    let mut map =
        garden_with(&[market(), show(), complete(6), market(), random(1, 20, 25, 3), show(), show(), market()]);
    for (count, building) in map.buildings.iter().enumerate() {
        let grounds = building.bounds.grown(2.0);
        assert!(grounds.min.abs().max(grounds.max.abs()).cmplt(map.half_size).all());
        assert!(map.buildings[..count].iter().all(|other| !other.bounds.touches(grounds)));
        assert!(map.landmarks.iter().all(|it| !grounds.grown(it.radius).contains(it.position)));
    }
    let front_doors = map.doors.iter().filter_map(|door| Some((door.centre(), door.leads_from(0)?.1)));
    assert_eq!(front_doors.filter(|(centre, inward)| (centre - map.spawn).dot(*inward) > 0.0).count(), 8);
    assert!(raise(&mut map, &show()).unwrap_err().contains("at most 8"));
}

#[test]
fn what_cannot_be_built_is_refused_and_changes_nothing() {
    let mut map = garden_with(&[]);
    for corner in [-1.0, 1.0] {
        let position = Vec2::splat(corner * (WORLD_HALF_WIDTH - 5.0));
        map.landmarks.push(courtyard_protocol::Landmark { kind: "rock".into(), position, radius: 1.0 });
    }
    for (blueprint, cause) in [
        (blueprint(&[], []), "entrance"),
        (blueprint(&[1; 33], []), "at most 32 rooms"),
        (blueprint(&[1; 32], vec![(0..32).collect(); 64]), "doors"),
        (blueprint(&[1], [vec![]]), "one or more"),
        (blueprint(&[1], [vec![1]]), "one or more"),
        (blueprint(&[1, 1], [vec![1, 0, 1]]), "each once"),
        (market(), "no space"),
    ] {
        let mut tried = map.clone();
        assert!(raise(&mut tried, &blueprint).unwrap_err().contains(cause), "{cause}");
        assert_eq!(tried, map);
    }
}

#[test]
fn staff_and_visitors_stand_clear_and_apart() {
    for (blueprint, map) in SAMPLES.iter() {
        for place in 1..map.places.len() as u32 {
            let visitors = ["s1", "s2", "s3"].map(|name| visitor_spot(map, place, name).unwrap().0);
            let staff =
                (0..4).filter(|_| place as usize <= blueprint.rooms.len()).map(|it| staff_spot(map, place, it).0);
            for spot in staff.chain(visitors) {
                assert!(map.is_within(place, spot) && walk::is_clear(map, spot, AVATAR_RADIUS));
            }
        }
    }
    let map = market_and_show();
    let visitors = (0..4).map(|number| visitor_spot(&map, 4, &format!("student{number}")).unwrap().0);
    let spots: Vec<Vec2> = (0..6).map(|index| staff_spot(&map, 4, index).0).chain(visitors).collect();
    for (count, spot) in spots.iter().enumerate() {
        assert!(spots[..count].iter().all(|other| other.distance(*spot) > 0.5), "{spots:?}");
        assert!(map.doors.iter().all(|door| door.centre().distance(*spot) > 1.9));
    }
}
