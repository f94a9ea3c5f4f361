use std::f32::consts::TAU;

use courtyard_protocol::AVATARS;
use courtyard_protocol::internal::Barrier;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::refusal::{Refusal, Refused};
use crate::space::building::tests::{SAMPLES, market_and_show, tangle};
use crate::space::navigation;

const TO_TRADE: [u32; 8] = [0, 1, 5, 2, 6, 3, 7, 4];

#[derive(Default)]
struct Keeper {
    /// Places that may not be entered.
    shut: Vec<u32>,
    may_open: bool,
    /// Whether `is_open` says the opposite of what `pass` does.
    lies: bool,
    asked: usize,
    passed: Vec<u32>,
    refused: usize,
    explained: usize,
}

impl Doorkeeper for Keeper {
    fn is_open(&mut self, _: u32, to: u32) -> bool {
        self.asked += 1;
        self.shut.contains(&to) == self.lies
    }

    fn pass(&mut self, _: u32, to: u32) -> Result<(), Refused> {
        if self.shut.contains(&to) {
            self.refused += 1;
            return Err(Refusal::Rules { reason: "it is full".into(), is_temporary: self.may_open }.of("Enter"));
        }
        self.passed.push(to);
        Ok(())
    }

    fn explain(&mut self, _: Refused) {
        self.explained += 1;
    }
}

fn ann(map: &Map) -> Avatar {
    Avatar::new(Placement { position: map.spawn, heading: 0.0 }, AVATARS[0], 0)
}

/// Returns how many seconds the walk took.
fn finish(person: &mut Avatar, map: &Map, keeper: &mut Keeper) -> f32 {
    let mut ticks = 0;
    while person.is_walking() {
        let from = person.position;
        person.advance(map, keeper);
        assert!(map.is_within(person.place(), person.position));
        assert!(keeper.lies || from.distance(person.position) < 2.0 * STRIDE);
        ticks += 1;
    }
    ticks as f32 * TICK_SECONDS
}

fn assert_walks(person: &mut Avatar, map: &Map, places: &[u32]) -> f32 {
    let mut keeper = Keeper::default();
    person.walk_route(map, places.to_vec(), "ann", None);
    let seconds = finish(person, map, &mut keeper);
    assert_eq!(keeper.passed, places[1..], "stopped at {}", person.position);
    let end = building::visitor_spot(map, person.place(), "ann").map_or(map.spawn, |(spot, _)| spot);
    assert_eq!(person.position, end, "{places:?}");
    seconds
}

fn put_in(person: &mut Avatar, map: &Map, place: PlaceId) {
    person.put_in(map, Location { place, instance: 1 }, "ann");
}

#[test]
fn every_door_of_every_building_is_walked_both_ways() {
    for (blueprint, map) in SAMPLES.iter() {
        let mut person = ann(map);
        let entrance = 1 + blueprint.entrance as u32;
        assert_walks(&mut person, map, &[0, entrance, 0]);
        for (corridor, place) in blueprint.corridors.iter().zip(1 + blueprint.rooms.len() as u32..) {
            put_in(&mut person, map, place);
            let visits = corridor.rooms.iter().flat_map(|room| [1 + *room as u32, place]);
            assert_walks(&mut person, map, &[place].into_iter().chain(visits).collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_farthest_room_of_the_market_is_a_short_walk() {
    let map = market_and_show();
    let mut person = ann(&map);
    let seconds = assert_walks(&mut person, &map, &TO_TRADE);
    assert!(seconds < 45.0, "{seconds}");
    let head = building::staff_spot(&map, 4, 0).0;
    assert!(walk::facing(person.heading).dot((head - person.position).normalize()) > 0.99);
    assert_walks(&mut person, &map, &navigation::route(&map, 4, 10).unwrap());
}

#[test]
fn a_route_starts_from_anywhere() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for map in [market_and_show(), tangle()] {
        for _ in 0..150 {
            let mut person = ann(&map);
            let position = map.half_size * Vec2::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0));
            if walk::is_clear(&map, position, AVATAR_RADIUS) {
                person.position = position;
                person.location.place = map.place_at(position);
                // This often ends against a wall, or in a corner.
                let direction = Vec2::from_angle(random.random_range(0.0..TAU));
                for _ in 0..40 {
                    person.step(&map, &mut Keeper::default(), direction, true);
                }
                let route = navigation::route(&map, person.place(), random.random_range(0..map.places.len() as u32));
                assert_walks(&mut person, &map, &route.unwrap());
            }
        }
    }
}

#[test]
fn a_shut_door_ends_a_walk_with_one_reason() {
    let map = market_and_show();
    for lies in [false, true] {
        let mut person = ann(&map);
        let mut keeper = Keeper { shut: vec![2], lies, ..Keeper::default() };
        person.walk_route(&map, TO_TRADE.to_vec(), "ann", None);
        assert!(finish(&mut person, &map, &mut keeper) < 30.0);
        assert_eq!((person.place(), keeper.refused, keeper.explained), (5, 1, 1));
        assert!(keeper.asked < 50);

        person.walk_to(navigation::doorstep(&map.doors[navigation::door_between(&map, 5, 2).unwrap()], 2));
        finish(&mut person, &map, &mut keeper);
        assert_eq!((person.place(), keeper.explained), (5, 2));
    }
}

#[test]
fn somebody_waits_a_minute_at_a_door_that_may_open() {
    let map = market_and_show();
    for opens in [false, true] {
        let mut person = ann(&map);
        let mut keeper = Keeper { shut: vec![1], may_open: true, ..Keeper::default() };
        person.walk_route(&map, vec![0, 1], "ann", None);
        for _ in 0..60 * TICKS_PER_SECOND {
            person.advance(&map, &mut keeper);
        }
        assert!(person.is_walking());
        keeper.shut.retain(|_| !opens);
        assert!(finish(&mut person, &map, &mut keeper) < 15.0);
        assert_eq!((person.place(), keeper.refused, keeper.explained), (u32::from(opens), 1, 1));
    }
}

#[test]
fn a_straight_walk_passes_an_open_door_and_stops_at_a_wall() {
    let map = market_and_show();
    let door = map.doors[navigation::door_between(&map, 0, 9).unwrap()];
    let mut person = ann(&map);
    let mut keeper = Keeper::default();
    person.position = navigation::doorstep(&door, 0);
    person.walk_to(door.centre() + door.through * 50.0);
    finish(&mut person, &map, &mut keeper);
    assert_eq!(keeper.passed, [9]);
    assert!(!map.is_within(9, person.position + door.through * 0.6));
}

#[test]
fn a_door_that_shuts_on_somebody_eases_them_out_on_their_own_side() {
    let map = market_and_show();
    let door = map.doors[navigation::door_between(&map, 0, 1).unwrap()];
    for (depth, place) in [(-0.01, 0), (0.0, 1), (0.3, 1)] {
        let mut person = ann(&map);
        let mut keeper = Keeper { shut: vec![0, 1], ..Keeper::default() };
        person.position = door.centre() + door.through * depth;
        person.location.place = place;
        for _ in 0..5 {
            let from = person.position;
            person.advance(&map, &mut keeper);
            assert!(from.distance(person.position) < 0.11 && map.is_within(place, person.position));
        }
        assert!(Barrier::from(&door).distance(person.position) > 0.39);
        assert_eq!(keeper.explained, 0);
    }
}

#[test]
fn no_steps_pass_a_wall_or_a_shut_door() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let map = tangle();
    let mut passes = 0;
    let places = map.places.len() as u32;
    for door in map.doors.iter().cycle().take(4 * map.doors.len()) {
        let mut person = ann(&map);
        let mut keeper = Keeper::default();
        person.location.place = door.between[random.random_range(0..2)];
        person.position = door.centre() + door.through * if person.place() == door.between[0] { -0.5 } else { 0.5 };
        let mut direction = Vec2::ZERO;
        for _ in 0..400 {
            let from = person.position;
            let place = person.place();
            let anywhere = Vec2::from_angle(random.random_range(0.0..TAU));
            match random.random_range(0..40) {
                0 => direction = anywhere * 1e30,
                1 => direction = Vec2::new(f32::NAN, 1.0),
                2 => direction = Vec2::new(f32::INFINITY, anywhere.y),
                3..6 => direction = door.centre() + anywhere * 0.5 - from,
                6..8 => direction = door.ends[random.random_range(0..2)] - from,
                8..12 => keeper.shut = (0..places).filter(|_| random.random()).collect(),
                _ => {}
            }
            person.step(&map, &mut keeper, direction, true);
            let to = person.position;
            assert!(
                map.is_within(person.place(), person.position) && walk::is_clear(&map, to, AVATAR_RADIUS),
                "{from} {to}"
            );
            assert!(from.distance(to) < 0.35 && person.heading.is_finite(), "{from} {to}");
            assert_eq!(keeper.passed.pop(), Some(person.place()).filter(|now| *now != place));
            assert!(person.place() == place || !keeper.shut.contains(&person.place()));
            passes += usize::from(person.place() != place);
        }
    }
    assert!(passes > 200, "{passes}");
}

#[test]
fn somebody_put_out_stands_before_the_building_that_they_were_in() {
    let map = market_and_show();
    let mut person = ann(&map);
    put_in(&mut person, &map, 0);
    assert_eq!(person.position, map.spawn);
    for (inside, entrance) in [(4, 1), (11, 9)] {
        put_in(&mut person, &map, inside);
        assert!(
            person.place() == inside && map.is_within(inside, person.position) && !map.is_within(0, person.position)
        );
        put_in(&mut person, &map, 0);
        let door = map.doors[navigation::door_between(&map, 0, entrance).unwrap()];
        assert!(
            person.place() == 0 && map.is_within(0, person.position) && person.position.distance(door.centre()) < 3.0
        );
    }
}
