//! Dogs, lures and the butterfly indoors, where a test must see more than frames show.

use courtyard_protocol::{AVATARS, Id, Intent, TICKS_PER_SECOND, Thing, walk};
use glam::{Vec3, Vec3Swizzles};

use super::*;
use crate::creatures::{DOG_RADIUS, Dog};
use crate::saved::{SavedAvatar, SavedDog, SavedPerson};

const ANN: Id = 1;
const BO: Id = 2;

fn rex(world: &World) -> &Dog {
    world.dogs.addressed(PersonId(ANN)).unwrap()
}

/// The shipped world, with Ann in the first building's entrance, and Rex.
fn indoors() -> World {
    let mut world = World::new(Garden::shipped("garden").unwrap(), SavedWorld::new(1));
    world.join(ANN, "ann", SavedPerson::default()).unwrap();
    let entrance = world.garden().map().buildings[0].name.clone();
    act(&mut world, ANN, [Intent::Adopt { name: "Rex".into() }, Intent::GoTo { place: entrance }], 30);
    assert!(world.avatars[PersonId(ANN)].place() != 0 && rex(&world).place() == world.avatars[PersonId(ANN)].place());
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
    let map = world.garden().map().clone();
    let place = world.avatars[PersonId(ANN)].place();
    assert!(map.is_within(place, world.avatars[PersonId(ANN)].hand().holding(Thing::Lure).unwrap().xz()));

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
    let room = world.avatars[PersonId(ANN)].place();
    world.join(BO, "bo", SavedPerson::default()).unwrap();
    act(&mut world, ANN, [Intent::Allow { person: "bo".into(), allowed: true }], 1);
    let call = || Intent::Address { dog: "Rex".into(), owner: None };
    act(&mut world, BO, [call()], 5);
    assert_eq!(rex(&world).place(), room);

    let entrance = world.garden().map().buildings[0].name.clone();
    act(&mut world, BO, [Intent::GoTo { place: entrance }], 30);
    act(&mut world, BO, [call(), Intent::GoTo { place: "garden".into() }], 30);
    assert_eq!(rex(&world).place(), 0);
    world.leave(BO);
    world.tick();
    assert!(rex(&world).place() == room && world.garden().map().is_within(room, rex(&world).position()));
}

#[test]
fn positions_saved_in_a_wall_or_a_room_are_mended_at_joining() {
    let garden = Garden::shipped("garden").unwrap();
    let map = garden.map();
    let memory = indoors().take_changes().memories[&1].clone();
    for position in [map.walls[0].ends[0], map.places[2].centre] {
        let mut world = World::new(garden.clone(), SavedWorld::new(1));
        let avatar = Some(SavedAvatar { position, heading: 0.0, dog: Some(1), wears: AVATARS[0] });
        let dogs =
            vec![(1, SavedDog { owner: ANN, name: "Rex".into(), position, ..SavedDog::default() }, memory.clone())];
        world.join(ANN, "ann", SavedPerson { avatar, dogs, ..SavedPerson::default() }).unwrap();
        for position in [world.avatars[PersonId(ANN)].position(), rex(&world).position()] {
            assert!(map.is_within(0, position) && walk::is_clear(map, position, DOG_RADIUS), "{position}");
        }
    }
}

#[test]
fn a_checkpoint_that_was_taken_with_somebody_connected_resumes_without_them() {
    let garden = Garden::shipped("garden").unwrap();
    let mut world = World::new(garden.clone(), SavedWorld::new(1));
    world.join(ANN, "ann", SavedPerson::default()).unwrap();
    act(&mut world, ANN, [Intent::Adopt { name: "Rex".into() }], 1);
    let books = world.institutions.society().books();
    let mut resumed = World::resume_exactly(garden, world.to_saved(), books, &world.shutdown_checkpoint()).unwrap();
    assert_eq!(resumed.census(), (1, 0));
    resumed.tick();
    assert_eq!(resumed.census(), (0, 0));
}

#[test]
fn resuming_the_orders_of_somebody_who_is_here_changes_nothing() {
    let mut world = indoors();
    world.resume_orders(ANN, "ann", SavedPerson::default()).unwrap();
    act(&mut world, ANN, [], 1);
    assert_eq!(world.census(), (1, 1));
    assert!(world.frame_for(ANN).is_some());
}
