mod company;
mod files;
mod luring;

use courtyard_protocol::limits::{DOGS_PER_PERSON, INTENTS_PER_TICK};
use courtyard_protocol::{
    Cepstrum, Event, Id, Intent, Miss, Question, Reply, TICK_SECONDS, Thing, ToClient, You, walk,
};
use courtyard_world::{Garden, SavedDog, SavedPerson, SavedWorld, World};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const ANN: Id = 1;
const BO: Id = 2;

fn garden() -> Garden {
    Garden::shipped("garden").unwrap()
}

/// Ann and Bo, who have adopted Rex and Fido.
fn world(seed: u64) -> World {
    let mut world = World::new(garden(), SavedWorld::new(seed));
    for (id, name, dog) in [(BO, "bo", "Fido"), (ANN, "ann", "Rex")] {
        world.join(id, name, SavedPerson::default()).unwrap();
        world.submit(id, 0, Intent::Adopt { name: dog.into() });
    }
    run(&mut world, 1);
    world
}

/// All that Ann is sent over some ticks.
fn run(world: &mut World, ticks: usize) -> Vec<ToClient> {
    let mut tick = |_| {
        world.tick();
        world.frame_for(BO);
        world.frame_for(ANN).unwrap()
    };
    (0..ticks).flat_map(&mut tick).map(|envelope| envelope.message).collect()
}

fn ann_does(world: &mut World, intents: impl IntoIterator<Item = Intent>, ticks: usize) -> Vec<ToClient> {
    for intent in intents {
        world.submit(ANN, 0, intent);
    }
    run(world, ticks)
}

fn path(messages: &[ToClient]) -> Vec<You> {
    messages
        .iter()
        .filter_map(|message| if let ToClient::You(you) = message { Some(you.clone()) } else { None })
        .collect()
}

fn refusals(messages: &[ToClient]) -> Vec<&str> {
    let reasons = messages.iter().map(|message| match message {
        ToClient::Event(Event::Refused { reason, .. }) => Some(reason.as_str()),
        _ => None,
    });
    reasons.flatten().collect()
}

fn doings(messages: &[ToClient], dog: Id) -> Vec<&str> {
    let actions = messages.iter().map(|message| match message {
        ToClient::DogDoes { id, action, .. } if *id == dog => Some(action.as_str()),
        _ => None,
    });
    actions.flatten().collect()
}

#[test]
fn the_seed_decides_the_run() {
    assert_eq!(run(&mut world(1), 600), run(&mut world(1), 600));
    assert_ne!(run(&mut world(1), 600), run(&mut world(2), 600));
}

#[test]
fn a_dog_goes_to_its_treat_and_eats_it() {
    let messages = ann_does(&mut world(1), [Intent::Treat { seen: 1 }], 40);
    let mut actions = doings(&messages, 1);
    actions.retain(|action| *action != "look_for_food");
    assert_eq!(actions[..2], ["walk", "eat"]);
    assert!(messages.contains(&ToClient::ThingGoes { kind: Thing::Treat, id: 1 }));
    assert!(!doings(&messages, 2).contains(&"eat"));
}

#[test]
fn one_persons_hands_and_words_leave_anothers_dog_as_it_was() {
    let mut busy = world(1);
    let lesson = |seen| [Intent::TypeWord { word: "sit".into(), seen }, Intent::Click { seen }, Intent::Scold { seen }];
    let with_lesson: Vec<ToClient> = (0..20).flat_map(|round| ann_does(&mut busy, lesson(round * 30), 30)).collect();
    assert_eq!(doings(&with_lesson, 2), doings(&run(&mut world(1), 600), 2));
    assert_eq!(
        refusals(&ann_does(&mut busy, [Intent::Address { dog: "fido".into(), owner: None }], 1)),
        ["Fido listens only to bo, who can let you in with: allow ann"]
    );
}

#[test]
fn a_straight_walk_stops_at_the_fountain_and_a_dog_follows_round_it() {
    let mut world = world(1);
    let beyond = Vec2::new(0.0, -9.0);
    ann_does(&mut world, [Intent::WalkTo { point: Vec2::new(0.0, 1.0) }], 100);
    let stopped = path(&ann_does(&mut world, [Intent::WalkTo { point: beyond }], 200)).pop().unwrap();
    assert!(!stopped.moving && (2.29..2.41).contains(&stopped.position.distance(Vec2::new(0.0, -4.0))), "{stopped:?}");

    for point in [Vec2::new(-4.0, 0.0), Vec2::new(-3.0, -8.0), beyond] {
        assert_eq!(path(&ann_does(&mut world, [Intent::WalkTo { point }], 200)).pop().unwrap().position, point);
    }
    let back = path(&ann_does(&mut world, [Intent::GoTo { place: "Garden".into() }], 300));
    assert!(back.iter().all(|you| walk::is_clear(garden().map(), you.position, walk::AVATAR_RADIUS)));
    assert_eq!(back.last().unwrap().position, garden().map().spawn);
    assert!(world.take_changes().dogs[&1].position.distance(garden().map().spawn) < 2.4);
}

#[test]
fn a_flood_of_steps_is_no_faster_than_running() {
    let mut world = world(1);
    let flood = vec![Intent::Step { direction: Vec2::new(1e30, 0.0), run: true }; 100];
    let steps: Vec<You> = (0..41).flat_map(|_| path(&ann_does(&mut world, flood.clone(), 1))).collect();
    let covered = steps[40].position.distance(steps[0].position);
    assert!((covered - 40.0 * walk::RUN_SPEED * TICK_SECONDS).abs() < 0.01, "{covered}");
}

#[test]
fn a_repeated_number_counts_once() {
    let mut world = world(1);
    for number in [5, 5, 4] {
        world.submit(ANN, number, Intent::Click { seen: 1 });
    }
    let messages = run(&mut world, 1);
    assert_eq!(messages.iter().filter(|message| matches!(message, ToClient::Event(Event::Hand { .. }))).count(), 1);
    assert!(messages.contains(&ToClient::Tick { tick: 2, applied: 5 }));
}

#[test]
fn every_limit_is_refused_with_its_reason() {
    let adoptions = (0..DOGS_PER_PERSON).map(|number| Intent::Adopt { name: format!("Pup {number}") });
    for (intents, reason) in [
        (adoptions.collect(), "at most 8 dogs"),
        (vec![Intent::Adopt { name: "REX".into() }], "already have"),
        (vec![Intent::Adopt { name: "x".repeat(33) }], "longer than"),
        (vec![Intent::Treat { seen: u64::MAX }; 13], "heap of treats"),
        (vec![Intent::Click { seen: 0 }; 41], "that fast"),
        (vec![Intent::TypeWord { word: "sit".into(), seen: 0 }; 9], "too many words"),
        (Vec::from_iter((0..33).map(|n| Intent::Allow { person: format!("p{n}"), allowed: true })), "at most 32"),
        (vec![Intent::Wear { avatar: "toaster".into() }], "person, fridge"),
        (vec![Intent::NameTrick { trick: "sit".into(), name: "park".into() }], "inborn"),
        (vec![Intent::ForgetTrick { trick: "fly".into() }], "no trick called fly"),
        (vec![Intent::ForgetCue { cue: 9 }], "no cue 9"),
        (vec![Intent::Stop; INTENTS_PER_TICK + 9], "in one tick"),
    ] {
        let messages = ann_does(&mut world(1), intents, 1);
        assert!(matches!(refusals(&messages)[..], [only] if only.contains(reason)), "{:?}", refusals(&messages));
    }
}

#[test]
fn a_leaver_takes_their_dog_and_their_last_intents_count() {
    let mut world = world(1);
    world.submit(BO, 0, Intent::Click { seen: 1 });
    world.submit(BO, 0, Intent::Treat { seen: 1 });
    world.leave(BO);
    assert_eq!(world.take_changes().memories[&2].clicker_charge, 0.25);
    let messages = run(&mut world, 1);
    assert!(messages.contains(&ToClient::AvatarLeaves { id: BO }) && messages.contains(&ToClient::DogLeaves { id: 2 }));
}

#[test]
fn words_of_any_cepstra_leave_a_dog_that_can_be_woken() {
    let mut world = world(1);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..150 {
        for person in [ANN, BO] {
            let range = [0, 300, i16::MAX][random.random_range(0..3)];
            let length = [0, 1, 30, 90, 300][random.random_range(0..5)];
            let mut cepstrum = || Cepstrum(std::array::from_fn(|_| random.random_range(-range..=range)));
            let noise = cepstrum();
            let cepstra = (0..length).map(|_| cepstrum()).collect();
            let seen = world.now();
            let noise = if random.random() { noise } else { Cepstrum::from_levels(&[-100.0; Cepstrum::BANDS]) };
            let word = [Intent::WordBegins { noise, seen }, Intent::WordContinues { cepstra }, Intent::WordEnds];
            word.into_iter().chain([Intent::Treat { seen }]).for_each(|intent| world.submit(person, 0, intent));
            run(&mut world, 1);
        }
        run(&mut world, 70);
    }
    world.leave(ANN);
    let mut changes = world.take_changes();
    let dog = changes.dogs.remove(&1).unwrap();
    let memory = changes.memories.remove(&1).unwrap();
    assert!(!memory.cues.is_empty());
    assert_eq!(
        world.join(ANN, "ann", SavedPerson { avatar: None, dogs: vec![(1, dog, memory)], ..SavedPerson::default() }),
        Ok(Vec::new())
    );
}

#[test]
fn several_dogs_come_to_places_of_their_own() {
    let mut world = world(1);
    let adoptions = ["Pip", "Nell"].map(|name| Intent::Adopt { name: name.into() });
    let point = Vec2::new(7.0, 10.0);
    ann_does(&mut world, adoptions.into_iter().chain([Intent::WalkTo { point }]), 300);
    let dogs = world.take_changes().dogs;
    let [rex, pip, nell] = [1, 3, 4].map(|id| dogs[&id].position);
    assert!([rex, pip, nell].iter().all(|dog| dog.distance(point) < 2.3));
    assert!(rex.distance(pip).min(pip.distance(nell)).min(nell.distance(rex)) > 0.7);
}
