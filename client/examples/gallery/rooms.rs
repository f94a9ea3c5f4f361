//! Shots of the map's buildings: each from the garden, and each room and corridor from within.

use std::f32::consts::PI;

use courtyard::scene::{AvatarFigure, Camera, Light, Subject, View};
use courtyard_protocol::walk::{facing, heading_of, on_ground};
use courtyard_protocol::{Map, PlaceKind};
use glam::{Vec2, Vec3, vec2};

use crate::studio::Shot;

pub const SIZE: [u32; 2] = [800, 480];

/// Shots of each front door from the path, and of its building from the air.
pub fn outsides(map: &Map) -> Vec<Shot> {
    let front_doors = map.doors.iter().filter_map(|door| Some((door, -door.leads_from(0)?.1)));
    let shots = front_doors.flat_map(|(door, out)| {
        let spot = door.centre() + out * 4.0;
        let yaw = heading_of(out);
        [(0.4, 0.15, 6.0), (-0.6, 0.5, 34.0)].map(|(turn, pitch, distance)| Shot {
            caption: String::new(),
            view: visit(map, 0, spot, yaw + turn, pitch, distance),
        })
    });
    shots.collect()
}

pub fn insides(map: &Map) -> Vec<Shot> {
    let places = (0..).zip(&map.places).filter(|(_, place)| place.kind != PlaceKind::Garden);
    let shot = |index, name: &str, spot| Shot { caption: name.into(), view: visit(map, index, spot, 0.45, 0.45, 7.0) };
    places.map(|(index, place)| shot(index, &place.name, place.centre)).collect()
}

/// Shots of each room as the projector shows it.
pub fn watched(map: &Map) -> Vec<Shot> {
    let rooms = (0..).zip(&map.places).filter(|(_, place)| place.kind == PlaceKind::Room);
    let shots = rooms.filter_map(|(index, room)| {
        let camera = Camera::watching(map, index, SIZE[0] as f32 / SIZE[1] as f32, 0.0)?;
        let subject = Subject { place: index, person: None };
        Some(Shot {
            caption: room.name.clone(),
            view: View { camera, subject, ..visit(map, index, room.centre, 0.0, 0.0, 1.0) },
        })
    });
    shots.collect()
}

/// Builds a shot of a visitor who faces away from the camera, with a member of staff and doors in every state.
fn visit(map: &Map, place: u32, spot: Vec2, yaw: f32, pitch: f32, distance: f32) -> View {
    let target = on_ground(spot) + Vec3::Y;
    let eye = target + (on_ground(facing(yaw)) * pitch.cos() + Vec3::Y * pitch.sin()) * distance;
    let mut avatars = vec![AvatarFigure { id: 1, position: spot, heading: yaw + PI, ..AvatarFigure::default() }];
    if map.places[place as usize].kind == PlaceKind::Room {
        let position = spot + vec2(1.0, -2.0);
        avatars.push(AvatarFigure { id: place.into(), is_staff: true, position, ..AvatarFigure::default() });
    }
    let doors = map.doors.iter().zip([Light::Green, Light::Red, Light::Off].into_iter().cycle());
    let doors = doors.map(|(door, light)| match door.is_gate() {
        true if door.between[0] == place => Light::Green,
        true => Light::Off,
        false => light,
    });
    let subject = Subject { place, person: Some(spot) };
    View { camera: Camera { eye, target }, subject, doors: doors.collect(), avatars, ..View::default() }
}
