//! Dogs indoors.

use std::f32::consts::TAU;

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{AVATARS, TICKS_PER_SECOND};
use rand::SeedableRng;

use super::*;
use crate::avatars::{Avatar, Doorkeeper};
use crate::ids::Location;
use crate::refusal::Refused;
use crate::space::building::tests::{market_and_show, tangle};
use crate::space::navigation;

const ANN: PersonId = PersonId(1);

struct OpenHouse;

impl Doorkeeper for OpenHouse {
    fn is_open(&mut self, _: u32, _: u32) -> bool {
        true
    }

    fn pass(&mut self, _: u32, _: u32) -> Result<(), Refused> {
        Ok(())
    }

    fn explain(&mut self, refused: Refused) {
        unreachable!("{refused:?}");
    }
}

/// Ann and her dog, where every door is open.
struct Outing {
    map: Map,
    ann: Avatar,
    dog: Dog,
    now: u64,
    /// Each place that the dog has entered.
    visited: Vec<u32>,
}

impl Outing {
    fn new(map: Map, seed: u64) -> Self {
        let ann = Avatar::new(Placement { position: map.spawn, heading: 0.0 }, AVATARS[0], 0);
        let dog = Dog::new(rex(station(&map, ann.placement(), 0)), puppy_brain(), ChaCha8Rng::seed_from_u64(seed), 0);
        Self { map, ann, dog, now: 0, visited: Vec::new() }
    }

    /// Returns how far the dog moved.
    fn tick(&mut self) -> f32 {
        let map = &self.map;
        let from = self.dog.body.position;
        let place = self.dog.place();
        self.now += 1;
        self.ann.advance(map, &mut OpenHouse);
        self.dog.keep_to(map, Leader::new(ANN, &self.ann), Leader::new(ANN, &self.ann));
        // The butterfly is always near, and mostly beyond a wall.
        self.dog
            .tick(DogId(1), Surroundings::quiet(map, self.now, self.ann.placement(), on_ground(from + Vec2::X * 6.0)));
        let to = self.dog.body.position;
        assert!(map.is_within(self.dog.place(), to) && walk::is_clear(map, to, RADIUS), "{from} {to}");
        self.visited.extend(Some(self.dog.place()).filter(|now| *now != place));
        from.distance(to)
    }

    /// At a `pace` of 2, Ann goes as fast as running.
    fn lead(&mut self, places: &[u32], pace: usize) {
        self.visited.clear();
        self.ann.walk_route(&self.map, places.to_vec(), "ann", None);
        while self.ann.is_walking() || self.dog.place() != self.ann.place() {
            for _ in 1..pace {
                self.ann.advance(&self.map, &mut OpenHouse);
            }
            assert!(self.tick() < 0.3, "it was put beside her on the way along {places:?}");
        }
        assert_eq!(self.visited, places[1..]);
    }
}

fn rex(position: Vec2) -> SavedDog {
    SavedDog { owner: ANN.0, name: "Rex".into(), coat: 0, position, heading: 0.0, trainers: vec!["bo".into()] }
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
            outing.lead(&navigation::route(&outing.map, outing.ann.place(), goal).unwrap(), pace);
        }
    }
}

#[test]
fn a_dog_left_alone_indoors_stays_there_and_does_not_press_at_walls() {
    for (seed, place) in [(1, 10), (2, 8), (3, 4)] {
        let mut outing = Outing::new(market_and_show(), seed);
        outing.ann.put_in(&outing.map, Location { place, instance: 1 }, "ann");
        let mut pressing = 0;
        let mut actions = std::collections::BTreeSet::new();
        for _ in 0..20 * 60 * TICKS_PER_SECOND {
            let moved = outing.tick();
            let body = &outing.dog.body;
            let is_at_wall = !walk::is_clear(&outing.map, body.position + facing(body.heading) * 0.05, RADIUS);
            pressing =
                if is_at_wall && moved < 0.02 && matches!(body.clip(), "walk" | "run") { pressing + 1 } else { 0 };
            assert!(pressing < 2 * TICKS_PER_SECOND, "at {}", body.position);
            actions.insert(body.action.to_string());
        }
        assert_eq!(outing.visited, [place]);
        assert!(actions.contains("sniff") && actions.contains("rest") && !actions.contains("chase"), "{actions:?}");
    }
}

#[test]
fn stations_treats_and_balls_stay_on_the_trainers_side_of_walls() {
    let mut outing = Outing::new(tangle(), 1);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..500 {
        let Outing { map, ann, dog, .. } = &mut outing;
        ann.put_in(map, Location { place: random.random_range(0..map.places.len() as u32), instance: 1 }, "ann");
        let way = Vec2::from_angle(random.random_range(0.0..TAU));
        for _ in 0..random.random_range(0..40) {
            ann.step(map, &mut OpenHouse, way, true);
        }
        dog.toss_treat(Thing::Treat, 1, map, ann.placement(), 0);
        let ball = Prop::thrown_ball(map, ann.position(), ann.position() + way * 15.0, 0);
        for spot in [station(map, ann.placement(), 0), dog.treats.pop_back().unwrap().spot, ball.spot] {
            assert!(map.is_within(ann.place(), spot), "{spot} from {}", ann.position());
        }
        outing.tick();
    }
}
