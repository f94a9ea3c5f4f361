use courtyard_protocol::{Building, Doors, Place};
use glam::vec2;

use super::*;

/// The garden, a hall, a corridor and two rooms off it, of which only the first can be entered.
fn view_from(place: u32) -> View {
    let named = |name: &str, kind| Place { name: name.into(), kind, building: Some(0), ..Place::default() };
    let door = |between, z| Door { ends: [vec2(-1.0, z), vec2(1.0, z)], between, through: Vec2::NEG_Y };
    let mut view = View::default();
    view.me.place = place;
    view.map.buildings = vec![Building { name: "Market".into(), ..Building::default() }];
    view.map.places = vec![
        Place::default(),
        named("Hall", PlaceKind::Room),
        named("Passage", PlaceKind::Corridor),
        named("魚市場", PlaceKind::Room),
        named("Vault", PlaceKind::Room),
    ];
    view.map.doors = vec![door([0, 1], 0.0), door([1, 2], -8.0), door([2, 3], -14.0), door([2, 4], -16.0)];
    let shut = || Passage::Shut("log in first".into());
    view.doors = Doors(vec![
        [Passage::Open, Passage::Open],
        [shut(), Passage::Open],
        [shut(), Passage::NoWay],
        [Passage::NoWay, Passage::Open],
    ]);
    view
}

fn titles(view: &View, me: Vec2) -> Vec<String> {
    gather(view, me).into_iter().map(|plaque| plaque.title).collect()
}

#[test]
fn only_the_doors_of_my_own_place_have_signs_and_they_name_the_far_side() {
    assert_eq!(titles(&view_from(0), vec2(0.0, 9.0)), ["Market"]);
    assert_eq!(titles(&view_from(1), vec2(0.0, -7.0)), ["魚市場", "Garden"]);
    assert_eq!(titles(&view_from(2), vec2(0.0, -9.0)), ["Hall", "魚市場", "Vault"]);
    assert!(titles(&view_from(0), vec2(0.0, 90.0)).is_empty());
}

#[test]
fn a_shut_door_says_why_from_nearby() {
    let sign = |place, z, door| gather(&view_from(place), vec2(0.0, z)).into_iter().find(|it| it.door == door).unwrap();
    let near = sign(1, -7.0, 1);
    assert_eq!((near.light, near.reason.as_deref()), (Light::Red, Some("Log in first.")));
    assert_eq!(near.by_way_of.as_deref(), Some("by Passage"));
    assert!(near.spot.y > -8.0, "it hangs on my side");
    assert_eq!(sign(1, -1.0, 1).reason, None);
    assert_eq!((sign(2, -9.0, 1).light, sign(2, -9.0, 1).reason), (Light::Green, None));
    assert_eq!(sign(2, -15.0, 3).reason.unwrap(), "No way through from this side.");
}

#[test]
fn a_door_to_nowhere_has_no_sign() {
    let mut view = view_from(1);
    view.map.doors[1].between[1] = 99;
    view.doors.0.clear();
    assert_eq!(titles(&view, vec2(0.0, -7.0)), ["Garden"]);
}
