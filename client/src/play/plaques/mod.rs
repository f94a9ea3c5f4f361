//! The signs over doors: what each leads to, and why it is shut.

mod paint;
#[cfg(test)]
mod tests;

use courtyard::institution::spaced;
use courtyard::scene::Light;
use courtyard::theme::sentence;
use courtyard_link::View;
use courtyard_protocol::{Door, Passage, PlaceKind};
use glam::Vec2;

pub use paint::paint;

/// The distance within which a shut door's sign says why it is shut.
const REASON_METRES: f32 = 4.5;
/// The distance within which a door's sign is shown indoors.
const LEGIBLE_METRES: f32 = 22.0;
/// The distance within which a door's sign is shown outdoors.
const LEGIBLE_OUTDOORS_METRES: f32 = 45.0;
/// How far a sign hangs in front of its door indoors, in metres, to clear the frame.
const PROUD: f32 = 0.3;
/// How far a sign hangs in front of its door outdoors, in metres, to clear the porch.
const PROUD_OUTDOORS: f32 = 1.3;
const MAX_PLAQUES: usize = 12;
const MAX_ONWARD: usize = 4;

#[derive(Debug)]
pub struct Plaque {
    /// The door that this sign is over, as an index into the map's doors.
    door: usize,
    spot: Vec2,
    light: Light,
    title: String,
    /// The line "by NAME", if the door opens on a corridor and the sign's title lists the places beyond that corridor.
    by_way_of: Option<String>,
    reason: Option<String>,
}

/// Returns the lamp of each of the map's doors, which shows whether this person can pass.
pub fn lights(view: &View) -> Vec<Light> {
    let light = |(index, door): (usize, &Door)| match passage(view, index, door) {
        _ if view.doors.is_open(&view.map, index, view.me.place) => Light::Green,
        Some(Passage::Shut(_)) => Light::Red,
        _ => Light::Off,
    };
    view.map.doors.iter().enumerate().map(light).collect()
}

/// The signs of the doors that lead out of this person's own place, nearest first.
pub fn gather(view: &View, me: Vec2) -> Vec<Plaque> {
    if view.watching.is_some() {
        return Vec::new();
    }
    let is_outdoors = view.me.place == 0;
    let (legible, proud) =
        if is_outdoors { (LEGIBLE_OUTDOORS_METRES, PROUD_OUTDOORS) } else { (LEGIBLE_METRES, PROUD) };
    let doors = view.map.doors.iter().zip(lights(view)).enumerate();
    let doors = doors.filter(|(_, (door, _))| door.centre().distance(me) < legible);
    let plaques = doors.filter_map(|(index, (door, light))| {
        let (beyond, way) = door.leads_from(view.me.place)?;
        let reason = match passage(view, index, door) {
            Some(Passage::Open) => None,
            Some(Passage::Shut(reason)) => Some(sentence(reason)),
            _ => Some("No way through from this side.".into()),
        };
        let name = title(view, beyond)?;
        let onward = if is_outdoors || light == Light::Off { None } else { onward(view, beyond) };
        Some(Plaque {
            door: index,
            spot: door.centre() - way * proud,
            light,
            by_way_of: onward.is_some().then(|| format!("by {name}")),
            title: onward.unwrap_or(name),
            reason: if door.centre().distance(me) < REASON_METRES { reason } else { None },
        })
    });
    let mut plaques: Vec<Plaque> = plaques.collect();
    plaques.sort_by(|a, b| a.spot.distance(me).total_cmp(&b.spot.distance(me)));
    plaques.truncate(MAX_PLAQUES);
    plaques
}

fn side_of(door: &Door, place: u32) -> Option<usize> {
    door.between.iter().position(|each| *each == place)
}

/// Returns whether this person can pass a door, with the reason if it is shut, or `None` if the door does not lead from
/// their present place.
fn passage<'a>(view: &'a View, index: usize, door: &Door) -> Option<&'a Passage> {
    Some(&view.doors.0.get(index)?[side_of(door, view.me.place)?])
}

fn title(view: &View, place: u32) -> Option<String> {
    let place = view.map.places.get(place as usize)?;
    let building = place.building.and_then(|index| view.map.buildings.get(index as usize));
    Some(match building {
        Some(building) if view.me.place == 0 => spaced(&building.name),
        _ if place.kind == PlaceKind::Garden => "Garden".into(),
        _ => place.name.clone(),
    })
}

/// Returns the names of the places that a corridor leads into, other than this person's own.
fn onward(view: &View, corridor: u32) -> Option<String> {
    view.map.places.get(corridor as usize).filter(|place| place.kind == PlaceKind::Corridor)?;
    let doors = view.map.doors.iter().zip(&view.doors.0).filter(|(door, _)| !door.is_gate());
    let exits = doors.filter_map(|(door, ways)| {
        let side = side_of(door, corridor).filter(|side| ways[*side] != Passage::NoWay)?;
        Some(door.between[1 - side]).filter(|beyond| *beyond != view.me.place)
    });
    let mut names: Vec<String> = exits.filter_map(|place| title(view, place)).collect();
    if names.len() > MAX_ONWARD {
        names.splice(MAX_ONWARD - 1.., ["…".into()]);
    }
    (!names.is_empty()).then(|| names.join(", "))
}
