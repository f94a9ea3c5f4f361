//! Dogs indoors.

use std::f32::consts::TAU;

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{AVATARS, Intent, TICKS_PER_SECOND};
use rand::SeedableRng;

use super::*;
use crate::avatars::doorkeeper::{Barred, Doorkeeper};
use crate::space::building::tests::{market_and_show, tangle};
use crate::space::navigation;
use crate::world::person::Person;
use crate::{Garden, SavedPerson, World};

const ANN: Id = 1;
const BO: Id = 2;

struct OpenHouse;

impl Doorkeeper for OpenHouse {
    fn is_open(&mut self, _: u32, _: u32) -> bool {
        true
    }

    fn pass(&mut self, _: u32, _: u32) -> Result<(), Barred> {
        Ok(())
    }
}

/// Ann and her dog, where every door is open.
struct Outing {
    map: Map,
    ann: Person,
    dog: Dog,
    now: u64,
    /// Each place that the dog has entered.
    visited: Vec<u32>,
}

impl Outing {
    fn new(map: Map, seed: u64) -> Self {
        let ann =
            Person::new("ann", SavedAvatar { position: map.spawn, heading: 0.0, dog: Some(1), wears: AVATARS[0] }, 0);
        let dog = Dog::new(1, rex(station(&map, ann.avatar, 0)), puppy_brain(), SavedWorld::new(seed));
        Self { map, ann, dog, now: 0, visited: Vec::new() }
    }

    /// Returns how far the dog moved.
    fn tick(&mut self) -> f32 {
        let map = &self.map;
        let from = self.dog.legs.position;
        let place = self.dog.place();
        self.now += 1;
        self.ann.advance(map, &mut OpenHouse);
        self.dog.keep_to(map, self.ann.as_leader(ANN), self.ann.as_leader(ANN));
        // The butterfly is always near, and mostly beyond a wall.
        self.dog.tick(1, Surroundings::quiet(map, self.now, self.ann.avatar, on_ground(from + Vec2::X * 6.0)));
        let to = self.dog.legs.position;
        assert!(map.is_within(self.dog.place(), to) && walk::is_clear(map, to, RADIUS), "{from} {to}");
        self.visited.extend(Some(self.dog.place()).filter(|now| *now != place));
        from.distance(to)
    }

    /// At a `pace` of 2, Ann goes as fast as running.
    fn lead(&mut self, places: &[u32], pace: usize) {
        self.visited.clear();
        self.ann.walk_route(&self.map, places.to_vec(), None);
        while self.ann.you().moving || self.dog.place() != self.ann.place {
            for _ in 1..pace {
                self.ann.advance(&self.map, &mut OpenHouse);
            }
            assert!(self.tick() < 0.3, "it was put beside her on the way along {places:?}");
        }
        assert_eq!(self.visited, places[1..]);
    }
}

fn rex(position: Vec2) -> SavedDog {
    SavedDog { owner: ANN, name: "Rex".into(), coat: 0, position, heading: 0.0, trainers: vec!["bo".into()] }
}

#[test]
fn a_dog_follows_through_the_same_doors_at_a_walk_and_at_a_run() {
    for pace in [1, 2] {
        let mut outing = Outing::new(market_and_show(), pace as u64);
        outing.lead(&[0, 1, 5, 2, 6, 3, 7, 4], pace);
        outing.lead(&[4, 7, 3, 8, 1, 0, 9, 11, 10], pace);

        let mut outing = Outing::new(tangle(), 1);
        let mut random = ChaCha8Rng::seed_from_u64(pace as u64);
        for _ in 0..40 {
            let goal = random.random_range(0..outing.map.places.len() as u32);
            outing.lead(&navigation::route(&outing.map, outing.ann.place, goal).unwrap(), pace);
        }
    }
}

#[test]
fn a_dog_left_alone_indoors_stays_there_and_does_not_press_at_walls() {
    for (seed, place) in [(1, 10), (2, 8), (3, 4)] {
        let mut outing = Outing::new(market_and_show(), seed);
        outing.ann.put_in(&outing.map, place);
        let mut pressing = 0;
        let mut doings = std::collections::BTreeSet::new();
        for _ in 0..20 * 60 * TICKS_PER_SECOND {
            let moved = outing.tick();
            let legs = &outing.dog.legs;
            let is_at_wall = !walk::is_clear(&outing.map, legs.position + facing(legs.heading) * 0.05, RADIUS);
            pressing =
                if is_at_wall && moved < 0.02 && matches!(legs.clip(), "walk" | "run") { pressing + 1 } else { 0 };
            assert!(pressing < 2 * TICKS_PER_SECOND, "at {}", legs.position);
            doings.insert(legs.doing.to_string());
        }
        assert_eq!(outing.visited, [place]);
        assert!(doings.contains("sniff") && doings.contains("rest") && !doings.contains("chase"), "{doings:?}");
    }
}

#[test]
fn stations_treats_and_balls_stay_on_the_trainers_side_of_walls() {
    let mut outing = Outing::new(tangle(), 1);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..500 {
        let Outing { map, ann, dog, .. } = &mut outing;
        ann.put_in(map, random.random_range(0..map.places.len() as u32));
        let way = Vec2::from_angle(random.random_range(0.0..TAU));
        for _ in 0..random.random_range(0..40) {
            ann.step(map, &mut OpenHouse, way, true);
        }
        dog.toss_treat((Thing::Treat, 1), map, ann.avatar, 0);
        let ball = Ball::thrown(map, ann.avatar.position, ann.avatar.position + way * 15.0, 0);
        for spot in [station(map, ann.avatar, 0), dog.treats.pop_back().unwrap().spot, ball.spot] {
            assert!(map.is_within(ann.place, spot), "{spot} from {}", ann.avatar.position);
        }
        outing.tick();
    }
}

/// The shipped world, with Ann in the first building's entrance, and Rex.
fn indoors() -> World {
    let mut world = World::new(Garden::shipped("garden").unwrap(), SavedWorld::new(1));
    world.join(ANN, "ann", SavedPerson::default()).unwrap();
    let entrance = world.garden.map().buildings[0].name.clone();
    act(&mut world, ANN, [Intent::Adopt { name: "Rex".into() }, Intent::GoTo { place: entrance }], 30);
    assert!(world.people[&ANN].place != 0 && world.dogs[&1].place() == world.people[&ANN].place);
    world
}

fn act(world: &mut World, id: Id, intents: impl IntoIterator<Item = Intent>, seconds: u64) {
    for intent in intents {
        world.submit(id, 0, intent);
    }
    for _ in 0..seconds * TICKS_PER_SECOND {
        world.tick();
    }
}

#[test]
fn a_lure_stays_in_the_room_and_the_butterfly_out_of_it() {
    let mut world = indoors();
    act(&mut world, ANN, [Intent::Lure { point: Vec3::new(60.0, 0.5, -25.0) }], 5);
    let map = world.garden.map().clone();
    let place = world.people[&ANN].place;
    assert!(map.is_within(place, world.people[&ANN].hand.holding(Thing::Lure).unwrap().xz()));

    // A dog just beyond the building draws her straight at it.
    let behind = map.buildings[0].bounds.centre().with_y(map.buildings[0].bounds.min.y - 2.0);
    let mut nearest = f32::INFINITY;
    for _ in 0..600 * TICKS_PER_SECOND {
        world.butterfly.tick(&map, [behind].into_iter());
        let position = world.butterfly.position().xz();
        nearest = nearest.min(map.buildings[0].bounds.nearest(position).distance(position));
    }
    assert!((0.2..2.0).contains(&nearest), "{nearest}");
}

#[test]
fn a_guest_cannot_call_a_dog_through_walls_but_can_lead_it_through_doors() {
    let mut world = indoors();
    let room = world.people[&ANN].place;
    world.join(BO, "bo", SavedPerson::default()).unwrap();
    act(&mut world, ANN, [Intent::Allow { person: "bo".into(), allowed: true }], 1);
    let call = || Intent::Address { dog: "Rex".into(), owner: None };
    act(&mut world, BO, [call()], 5);
    assert_eq!(world.dogs[&1].place(), room);

    let entrance = world.garden.map().buildings[0].name.clone();
    act(&mut world, BO, [Intent::GoTo { place: entrance }], 30);
    act(&mut world, BO, [call(), Intent::GoTo { place: "garden".into() }], 30);
    assert_eq!(world.dogs[&1].place(), 0);
    world.leave(BO);
    world.tick();
    assert!(world.dogs[&1].place() == room && world.garden.map().is_within(room, world.dogs[&1].legs.position));
}

#[test]
fn positions_saved_in_a_wall_or_a_room_are_mended_at_joining() {
    let garden = Garden::shipped("garden").unwrap();
    let map = garden.map();
    let memory = puppy_brain().memory();
    for position in [map.walls[0].ends[0], map.places[2].centre] {
        let mut world = World::new(garden.clone(), SavedWorld::new(1));
        let avatar = Some(SavedAvatar { position, heading: 0.0, dog: Some(1), wears: AVATARS[0] });
        let dogs = vec![(1, rex(position), memory.clone())];
        world.join(ANN, "ann", SavedPerson { avatar, dogs, ..SavedPerson::default() }).unwrap();
        for position in [world.people[&ANN].avatar.position, world.dogs[&1].legs.position] {
            assert!(map.is_within(0, position) && walk::is_clear(map, position, RADIUS), "{position}");
        }
    }
}
