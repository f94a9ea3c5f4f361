//! Tests of the floor plan and the cutaway view.

use courtyard_protocol::walk::{AVATAR_RADIUS, facing, on_ground};
use courtyard_protocol::{Area, Building, Door, Place, PlaceKind, Wall};
use glam::{Vec2, vec2};

use super::*;
use crate::scene::{Camera, Subject};

const HALL: u32 = 1;
const CORRIDOR: u32 = 2;

/// A hall with a front door to the south, and a narrow corridor that leaves it to the north and turns east.
fn house() -> Map {
    let area = |[left, top, right, bottom]: [f32; 4]| Area { min: vec2(left, top), max: vec2(right, bottom) };
    let place = |kind, floor: &[[f32; 4]]| Place {
        kind,
        building: Some(0),
        floor: floor.iter().copied().map(area).collect(),
        ..Place::default()
    };
    let outlines = [
        vec![[-1.0, 0.0], [-4.0, 0.0], [-4.0, -8.0], [-1.0, -8.0]],
        vec![[1.0, 0.0], [4.0, 0.0], [4.0, -8.0], [1.0, -8.0]],
        vec![[-1.2, -8.0], [-1.2, -14.4], [9.0, -14.4], [9.0, -12.0], [1.2, -12.0], [1.2, -8.0]],
    ];
    let walls =
        outlines.iter().flat_map(|line| line.windows(2).map(|ends| Wall { ends: [ends[0].into(), ends[1].into()] }));
    let door = |between, z| Door { ends: [vec2(-1.0, z), vec2(1.0, z)], between, through: Vec2::NEG_Y };
    Map {
        places: vec![
            Place::default(),
            place(PlaceKind::Room, &[[-4.0, -8.0, 4.0, 0.0]]),
            place(PlaceKind::Corridor, &[[-1.2, -14.4, 1.2, -8.0], [1.2, -14.4, 9.0, -12.0]]),
        ],
        buildings: vec![Building::default()],
        walls: walls.collect(),
        doors: vec![door([0, HALL], 0.0), door([HALL, CORRIDOR], -8.0)],
        ..Map::default()
    }
}

fn view(place: u32, person: Vec2, eye: Vec3) -> View {
    let camera = Camera { eye, target: on_ground(person) + Vec3::Y };
    View { camera, subject: Subject { place, person: Some(person) }, ..View::default() }
}

fn settled(view: &View) -> Buildings {
    let mut buildings = Buildings::new(&house());
    buildings.follow(view);
    buildings
}

#[test]
fn a_wall_is_divided_where_its_neighbours_change() {
    let map = house();
    let north_east = plan::walls(&map, &plan::floors(&map))
        .into_iter()
        .filter(|run| run.ends.iter().all(|end| end.y == -8.0 && end.x > 0.0));
    let mut sides = Vec::from_iter(north_east.map(|run| run.sides));
    sides.sort();
    assert_eq!(sides, [[0, HALL], [CORRIDOR, HALL]]);
}

#[test]
fn from_no_side_is_a_person_hidden_or_the_eye_in_a_wall() {
    let mut buildings = Buildings::new(&house());
    let close = AVATAR_RADIUS + WALL_THICKNESS / 2.0;
    let spots = [
        (0, vec2(3.0, close)),
        (0, vec2(2.5, -10.0)),
        (HALL, vec2(0.0, -0.01)),
        (HALL, vec2(4.0 - close, close - 8.0)),
        (CORRIDOR, vec2(close - 1.2, -10.0)),
        (CORRIDOR, vec2(5.0, -13.2)),
    ];
    for (place, spot) in spots {
        for yaw in (0..24_u8).map(|step| 0.2618 * f32::from(step)) {
            for (back, height) in [(1.6, 0.8), (3.3, 1.3), (7.0, 4.0), (14.0, 2.0), (2.0, 12.0)] {
                let eye = on_ground(spot + facing(yaw) * back).with_y(height);
                buildings.follow(&view(place, spot, eye));
                let is_hidden = |height| buildings.hides(eye, on_ground(spot).with_y(height));
                assert!(!is_hidden(0.6) && !is_hidden(1.5), "{spot} from {eye}");
            }
        }
    }
}

#[test]
fn far_walls_stand_and_hide_what_is_behind_them() {
    let eye = vec3(1.0, 4.0, 4.0);
    let inside = settled(&view(HALL, vec2(0.0, -3.0), eye));
    assert!(!inside.hides(eye, vec3(-3.0, 1.0, -1.0)), "the room is open to the eye");
    assert!(inside.hides(eye, vec3(5.0, 1.8, -13.0)), "the corridor is not");

    let eye = vec3(0.0, 1.5, 9.0);
    let mut garden = view(0, vec2(0.0, 5.0), eye);
    assert!(settled(&garden).hides(eye, vec3(0.0, 1.8, -2.0)), "behind a shut door");
    garden.doors = vec![Light::Green];
    assert!(!settled(&garden).hides(eye, vec3(0.0, 1.8, -2.0)), "through an open one");
    assert!(settled(&garden).hides(eye, vec3(3.0, 1.8, -2.0)));
}

#[test]
fn a_roof_goes_by_degrees_and_takes_the_shade_with_it() {
    let outside = view(0, vec2(0.0, 5.0), vec3(0.0, 1.5, 9.0));
    let mut buildings = settled(&outside);
    let draw_list = |buildings: &Buildings, view: &View| buildings.draw_list(view, view.camera.world_to_clip(1.5));
    assert!(!draw_list(&buildings, &outside).casters.is_empty());
    let roofs = |buildings: &Buildings| {
        buildings.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Roof)).map(|roof| roof.standing).sum::<f32>()
    };
    let inside = |seconds| View { seconds, ..view(HALL, vec2(0.0, -1.0), vec3(0.0, 1.5, 3.0)) };
    buildings.follow(&inside(0.1));
    assert!((1.0..3.9).contains(&roofs(&buildings)));
    buildings.follow(&inside(0.5));
    assert_eq!(roofs(&buildings), 0.0);
    assert!(draw_list(&buildings, &inside(0.5)).casters.is_empty());
}

#[test]
fn a_gate_is_a_wall_until_it_is_open() {
    let mut map = house();
    map.doors.push(Door { ends: [vec2(4.0, -14.4), vec2(4.0, -12.0)], between: [CORRIDOR; 2], through: Vec2::X });
    let mut buildings = Buildings::new(&map);
    let mut view = view(CORRIDOR, vec2(0.5, -13.2), vec3(-0.5, 2.0, -13.2));
    for light in [Light::Off, Light::Green] {
        view.doors = vec![light; 3];
        buildings.follow(&view);
        assert_eq!(buildings.hides(view.camera.eye, vec3(6.0, 1.0, -13.2)), light == Light::Off);
    }
}

#[test]
fn a_senseless_map_is_drawn_as_far_as_it_can_be() {
    let mut map = house();
    for end in [Vec2::NAN, Vec2::splat(1e30), Vec2::ZERO, vec2(300.0, 299.0)] {
        map.walls.push(Wall { ends: [Vec2::ZERO, end] });
        map.doors.push(Door { ends: [Vec2::ZERO, end], between: [u32::MAX, 77], through: end });
        map.places.push(Place { building: Some(9), floor: vec![Area { min: -end, max: end }], ..Place::default() });
    }
    let mut buildings = Buildings::new(&map);
    let view = view(u32::MAX, Vec2::ZERO, vec3(0.0, 4.0, 6.0));
    buildings.follow(&view);
    let moving = buildings.draw_list(&view, view.camera.world_to_clip(1.5)).moving;
    assert!(!moving.vertices.is_empty() && buildings.facets.vertices.len() < 200_000);
    assert!(buildings.facets.vertices.iter().chain(&moving.vertices).all(|vertex| vertex.position.is_finite()));
}
