//! Several people and one dog.

use super::*;

const CLICK_AND_TREAT: [Intent; 2] = [Intent::Click { seen: u64::MAX }, Intent::Treat { seen: u64::MAX }];

/// Ann may train Fido, and has called it.
fn shared() -> World {
    let mut world = world(1);
    world.submit(BO, 0, Intent::Allow { person: "ANN".into(), allowed: true });
    run(&mut world, 1);
    let messages = ann_does(&mut world, [Intent::Address { dog: "Fido".into(), owner: None }], 1);
    assert!(messages.contains(&ToClient::DogAttends { id: 2, trainer: Some(ANN) }));
    world
}

fn charge(world: &mut World) -> Option<f32> {
    Some(world.take_changes().memories.get(&2)?.clicker_charge)
}

#[test]
fn others_see_a_jump_and_nobody_jumps_from_the_air() {
    let mut world = world(1);
    let mut is_seen = |pause: usize| {
        run(&mut world, pause);
        world.submit(BO, 0, Intent::Jump);
        run(&mut world, 1).contains(&ToClient::Event(Event::Jumped { by: BO }))
    };
    assert_eq!([is_seen(0), is_seen(5), is_seen(10)], [true, false, true]);
}

#[test]
fn only_the_attended_trainers_clicks_count() {
    let mut world = shared();
    run(&mut world, 60);
    for intent in CLICK_AND_TREAT {
        world.submit(BO, 0, intent);
    }
    run(&mut world, 1);
    assert_eq!(charge(&mut world), Some(0.0));
    ann_does(&mut world, CLICK_AND_TREAT, 1);
    assert_eq!(charge(&mut world), Some(0.25));
}

#[test]
fn a_word_takes_the_dogs_attention_only_in_a_pause() {
    let mut world = shared();
    let mut is_taken = |pause: usize| {
        run(&mut world, pause);
        world.submit(BO, 0, Intent::TypeWord { word: "here".into(), seen: u64::MAX });
        run(&mut world, 1).contains(&ToClient::DogAttends { id: 2, trainer: Some(BO) })
    };
    assert_eq!([is_taken(5), is_taken(40)], [false, true]);
}

#[test]
fn an_owner_tells_apart_two_dogs_of_one_name() {
    let mut world = shared();
    ann_does(&mut world, [Intent::Adopt { name: "Fido".into() }], 1);
    for (owner, dog) in [(Some("Bo".into()), 2), (None, 3)] {
        let messages = ann_does(&mut world, [Intent::Address { dog: "fido".into(), owner }], 1);
        assert_eq!(path(&messages)[0].dog, Some(dog));
    }
}

#[test]
fn a_guest_trains_but_does_not_own() {
    let mut world = shared();
    let owners = [Intent::ForgetTrick { trick: "sit".into() }, Intent::Allow { person: "cy".into(), allowed: true }];
    assert_eq!(refusals(&ann_does(&mut world, owners, 1)), ["only the owner of Fido may do that"; 2]);
    assert!(matches!(files::ask(&mut world, Question::Export), Reply::Refusal(_)));
    assert!(matches!(files::ask(&mut world, Question::Mind), Reply::Mind(mind) if mind.dog == 2));
}

#[test]
fn a_guest_goes_back_to_their_own_dog_when_the_welcome_ends() {
    let endings: [fn(&mut World); 2] = [
        |world| drop(world.leave(BO)),
        |world| world.submit(BO, 0, Intent::Allow { person: "ann".into(), allowed: false }),
    ];
    for end in endings {
        let mut world = shared();
        end(&mut world);
        assert_eq!(path(&run(&mut world, 1)).pop().unwrap().dog, Some(1));
    }
}

#[test]
fn only_the_speaker_is_told_why_a_word_was_missed() {
    let mut world = world(1);
    let sound = |index: i16| {
        Cepstrum::from_levels(&std::array::from_fn(|band| -20.0 - 3.0 * (band as f32 - f32::from(index) / 2.0).abs()))
    };
    let word = [
        Intent::WordBegins { noise: Cepstrum::from_levels(&[-90.0; 26]), seen: u64::MAX },
        Intent::WordContinues { cepstra: (0..40).map(sound).collect() },
        Intent::WordClipped,
        Intent::WordEnds,
    ];
    for intent in word {
        world.submit(ANN, 0, intent);
    }
    world.tick();
    let [ann, bo] = [ANN, BO].map(|id| Vec::from_iter(world.frame_for(id).unwrap().into_iter().map(|it| it.message)));
    let heard = ToClient::Event(Event::Heard { dog: 1, known: false });
    let missed = ToClient::Event(Event::Missed { dog: 1, why: Miss::Clipped });
    assert!(ann.contains(&heard) && ann.contains(&missed), "{ann:?}");
    assert!(bo.contains(&heard) && !bo.contains(&missed), "{bo:?}");
}

#[test]
fn a_person_is_told_whenever_they_are_left_alone_or_joined() {
    let told = |world: &mut World| {
        let messages = run(world, 2).into_iter();
        Vec::from_iter(messages.filter(|message| matches!(message, ToClient::Alone(_))))
    };
    let mut world = World::new(garden(), SavedWorld::new(1));
    world.join(ANN, "ann", SavedPerson::default()).unwrap();
    assert_eq!(told(&mut world), [ToClient::Alone(true)]);
    world.join(BO, "bo", SavedPerson::default()).unwrap();
    assert_eq!(told(&mut world), [ToClient::Alone(false)]);
    assert_eq!(told(&mut world), []);
    world.leave(BO);
    assert_eq!(told(&mut world), [ToClient::Alone(true)]);
}
