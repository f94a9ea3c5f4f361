//! Lures, hands and balls, wherever they are put.

use glam::Vec3;

use super::*;

#[test]
fn wild_hands_leave_a_dog_that_can_be_exported_and_imported() {
    let mut world = world(1);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut point = Vec3::ZERO;
    for _ in 0..4000 {
        let reach = [0.02, 0.3, 0.3, 3.0, 1e30][random.random_range(0..5)];
        point = point.clamp_length_max(8.0) + Vec3::from([(); 3].map(|()| random.random_range(-reach..reach)));
        let intent = match random.random_range(0..20) {
            0 => Intent::LowerHand,
            1 | 2 => Intent::Treat { seen: random.random() },
            3 => Intent::Throw { point: Some(Vec2::new(point.x, point.z)) },
            4..10 => Intent::Signal { point },
            _ => Intent::Lure { point },
        };
        ann_does(&mut world, [intent], random.random_range(1..12));
    }
    let file = files::export(&mut world);
    assert_eq!(refusals(&files::import(&mut world, file.as_bytes())), [""; 0]);
}

/// As a newcomer would see it, who goes again before the next tick.
fn motion_of_rex(world: &mut World) -> courtyard_protocol::DogMotion {
    world.join(9, "cy", SavedPerson::default()).unwrap();
    let frame = courtyard_protocol::Unpacker::default().unpack(world.frame_for(9).unwrap());
    world.leave(9);
    let moves =
        frame.into_iter().flat_map(|it| if let ToClient::DogsMove(moves) = it.message { moves } else { vec![] });
    moves.into_iter().find(|(id, _)| *id == 1).unwrap().1
}

#[test]
fn a_high_lure_brings_a_sit_from_any_distance_ahead() {
    let rig = courtyard_world::puppy_rig();
    for (ahead, height) in
        [0.1, 0.38, 0.45, 0.6, 0.8, 1.2].into_iter().flat_map(|it| [(it, 0.75), (it, 0.9), (it, 1.2)])
    {
        let mut world = world(1);
        let dog = world.take_changes().dogs[&1].clone();
        let point = walk::on_ground(dog.position + ahead * walk::facing(dog.heading)).with_y(height);
        ann_does(&mut world, [Intent::Lure { point }], 100);
        assert_eq!(rig.posture(motion_of_rex(&mut world).stance), Some("sit"), "{ahead} m ahead and {height} m up");
    }
}

#[test]
fn a_lured_circle_on_the_spot_is_credited_to_the_spin() {
    let mut world = world(1);
    world.submit(ANN, 0, Intent::WalkTo { point: Vec2::new(6.0, 9.0) });
    run(&mut world, 300);
    let dog = world.take_changes().dogs[&1].clone();
    for tick in 0..70 {
        let lure = dog.position + 0.45 * walk::facing(dog.heading + tick as f32 * 0.1);
        ann_does(&mut world, [Intent::Lure { point: walk::on_ground(lure).with_y(0.55) }], 1);
    }
    ann_does(&mut world, [Intent::Treat { seen: u64::MAX }, Intent::LowerHand], 20);
    let Reply::Mind(mind) = files::ask(&mut world, Question::Mind) else { panic!("Ann owns Rex") };
    assert_eq!(mind.timeline.last().unwrap().credited.as_ref().unwrap().0, "spin");
}

#[test]
fn a_trick_that_pays_beside_the_ball_comes_to_be_aimed_at_it() {
    let mut world = world(1);
    let spot = Vec2::new(4.0, 1.0);
    let mut beside = Vec::new();
    while beside.len() < 60 {
        assert!(world.now() < 60_000, "it sat only {} times", beside.len());
        if world.now() % 600 == 1 {
            world.submit(ANN, 0, Intent::Throw { point: Some(spot) });
        }
        let messages = run(&mut world, 1);
        if doings(&messages, 1) == ["sit"] {
            let is_away = motion_of_rex(&mut world).footing.position().distance(garden().map().spawn) > 2.5;
            beside.push(is_away);
            if is_away || beside.len() < 6 {
                world.submit(ANN, 0, Intent::Treat { seen: world.now() });
            }
        }
    }
    assert!(beside[45..].iter().filter(|is_away| **is_away).count() >= 12, "{beside:?}");
}
