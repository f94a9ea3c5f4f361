use super::*;

const SCREEN: egui::Rect = egui::Rect { min: egui::Pos2::ZERO, max: egui::pos2(800.0, 600.0) };

#[test]
fn keys_walk_the_way_they_point_on_screen() {
    let mut orbit = Orbit::new(&View::default());
    let camera = orbit.follow(Vec2::ZERO, None, false, 0.0);
    let on_screen = |way| camera.project(SCREEN, camera.target + on_ground(orbit.to_ground(way))).unwrap();
    assert!(on_screen(Vec2::X).x > SCREEN.center().x + 50.0);
    assert!(on_screen(Vec2::Y).y < SCREEN.center().y);
}

#[test]
fn the_eye_stays_above_the_ground() {
    let mut orbit = Orbit::new(&View::default());
    orbit.drag(egui::vec2(0.0, -1e6));
    orbit.zoom(1e6);
    assert!(orbit.follow(Vec2::ZERO, None, false, 0.1).eye.y > 0.5);
}

#[test]
fn the_eye_stays_out_of_trees() {
    let mut orbit = Orbit::new(&View::default());
    orbit.zoom(2.0);
    let eye = orbit.follow(Vec2::ZERO, None, false, 10.0).eye;
    let pine = Landmark { kind: "pine".into(), position: Vec2::new(eye.x, eye.z), radius: 0.5 };
    assert!(is_in_branches(&pine, eye));
    orbit.pines.push(pine.clone());
    assert!(!is_in_branches(&pine, orbit.follow(Vec2::ZERO, None, false, 10.0).eye));
}

#[test]
fn the_view_holds_still_while_the_dog_is_led_about() {
    let mut orbit = Orbit::new(&View::default());
    let mut lead = |turn: f32, seconds| {
        orbit.frame_lure(Some(facing(turn)));
        orbit.follow(Vec2::ZERO, Some((1.4 * facing(turn), true)), false, seconds).eye
    };
    let settled = lead(0.0, 10.0);
    assert!((1..60_u8).all(|step| lead(0.1 * f32::from(step), 0.1).distance(settled) < 0.001));
}

#[test]
fn a_working_dog_is_kept_in_view_with_its_trainer_and_a_circling_one_is_not_chased() {
    let mut orbit = Orbit::new(&View::default());
    let yaw = orbit.yaw;
    for step in 0..100_u8 {
        orbit.follow(Vec2::ZERO, Some((1.4 * facing(0.1 * f32::from(step)), true)), false, 0.1);
    }
    assert_eq!(orbit.yaw, yaw);
    for dog in [0.0, 1.5, 3.0, 4.5].map(|heading| 7.0 * facing(heading)) {
        let camera = orbit.follow(Vec2::ZERO, Some((dog, true)), false, 10.0);
        let is_in_view = |spot| camera.project(SCREEN, on_ground(spot)).is_some_and(|at| SCREEN.contains(at));
        assert!(is_in_view(dog) && is_in_view(Vec2::ZERO), "{dog}");
    }
}

#[test]
fn after_a_walk_the_trainer_does_not_hide_the_dog() {
    let mut orbit = Orbit::new(&View::default());
    let dog = 1.4 * orbit.to_ground(Vec2::Y);
    let mut camera = orbit.follow(Vec2::ZERO, Some((dog, true)), true, 0.1);
    for _ in 0..50 {
        camera = orbit.follow(Vec2::ZERO, Some((dog, true)), false, 0.1);
    }
    let across = |point| camera.project(SCREEN, on_ground(point)).unwrap().x;
    assert!((across(dog) - across(Vec2::ZERO)).abs() > 150.0);
}

#[test]
fn at_a_front_door_the_eye_rises_smoothly_to_look_over_the_walls() {
    let mut orbit = Orbit::new(&View::default());
    let mut eye = orbit.follow(Vec2::ZERO, None, false, 10.0).eye;
    orbit.set_indoors(true, None);
    for _ in 0..180 {
        let next = orbit.follow(Vec2::ZERO, None, false, 1.0 / 60.0).eye;
        assert!(next.distance(std::mem::replace(&mut eye, next)) < 0.2);
    }
    assert!(eye.y > 3.8);
}

#[test]
fn indoors_the_staff_come_into_view_unless_the_person_has_aimed_the_camera() {
    for is_aimed in [false, true] {
        let mut orbit = Orbit::new(&View::default());
        let staff = 6.0 * orbit.to_ground(Vec2::new(0.7, -0.7));
        orbit.set_indoors(true, Some(staff));
        orbit.drag(egui::vec2(f32::from(is_aimed), 0.0));
        let cameras = Vec::from_iter((0..50).map(|_| orbit.follow(Vec2::ZERO, None, false, 0.1)));
        let seen = cameras[49].project(SCREEN, on_ground(staff));
        assert_eq!(seen.is_some_and(|at| SCREEN.shrink(100.0).contains(at)), !is_aimed);
    }
}

#[test]
fn indoors_the_trainer_does_not_hide_the_dog_wherever_it_stands() {
    for dog in (-12..=12_i8).map(|step| 1.4 * facing(0.1 * f32::from(step))) {
        let mut orbit = Orbit::new(&View::default());
        orbit.set_indoors(true, Some(6.0 * facing(0.0)));
        let cameras = Vec::from_iter((0..80).map(|_| orbit.follow(Vec2::ZERO, Some((dog, true)), false, 0.1)));
        let aside = cameras[79].right().dot(on_ground(dog)).abs();
        assert!(aside > 0.55, "{dog}: {aside}");
    }
}

#[test]
fn a_long_steered_walk_is_followed_from_behind_and_a_short_one_is_not() {
    let mut orbit = Orbit::new(&View::default());
    let yaw = orbit.yaw;
    let way = orbit.to_ground(Vec2::X);
    for _ in 0..15 {
        orbit.trail(Some(heading_of(way)), 0.1);
    }
    assert_eq!(orbit.yaw, yaw);
    for _ in 0..60 {
        orbit.trail(Some(heading_of(way)), 0.1);
    }
    assert!(orbit.to_ground(Vec2::Y).dot(way) > 0.9);
}
