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

/// Within this distance, a shut door says why.
const REASON_METRES: f32 = 4.5;
/// A door to a building is read from farther off than one inside it.
const LEGIBLE_METRES: f32 = 22.0;
const LEGIBLE_OUTDOORS_METRES: f32 = 45.0;
/// A sign hangs this far before its door, clear of the frame, or of the porch.
const PROUD: f32 = 0.3;
const PROUD_OUTDOORS: f32 = 1.3;
const MOST_PLAQUES: usize = 12;
const MOST_ONWARD: usize = 4;

#[derive(Debug)]
pub struct Plaque {
    /// An index into the map's doors.
    door: usize,
    spot: Vec2,
    light: Light,
    title: String,
    /// The corridor that lies between the door and the places in its title.
    by_way_of: Option<String>,
    reason: Option<String>,
}

/// How each door of the map stands for this person.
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
    let is_outdoors = view.me.place == 0;
    let (legible, proud) =
        if is_outdoors { (LEGIBLE_OUTDOORS_METRES, PROUD_OUTDOORS) } else { (LEGIBLE_METRES, PROUD) };
    let doors = view.map.doors.iter().zip(lights(view)).enumerate();
    let doors = doors.filter(|(_, (door, _))| door.centre().distance(me) < legible);
    let plaques = doors.filter(|_| view.watching.is_none()).filter_map(|(index, (door, light))| {
        let (beyond, way) = door.leads_from(view.me.place)?;
        let reason = match passage(view, index, door) {
            Some(Passage::Open) => None,
            Some(Passage::Shut(reason)) => Some(sentence(reason)),
            _ => Some("No way through from this side.".into()),
        };
        let name = title(view, beyond)?;
        let onward = onward(view, beyond).filter(|_| !is_outdoors && light != Light::Off);
        Some(Plaque {
            door: index,
            spot: door.centre() - way * proud,
            light,
            by_way_of: onward.is_some().then(|| format!("by {name}")),
            title: onward.unwrap_or(name),
            reason: reason.filter(|_| door.centre().distance(me) < REASON_METRES),
        })
    });
    let mut plaques: Vec<Plaque> = plaques.collect();
    plaques.sort_by(|a, b| a.spot.distance(me).total_cmp(&b.spot.distance(me)));
    plaques.truncate(MOST_PLAQUES);
    plaques
}

fn side_of(door: &Door, place: u32) -> Option<usize> {
    door.between.iter().position(|each| *each == place)
}

/// The way through a door from this person's own place, if it has one there.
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

/// The places, besides this person's own, that a corridor lets anybody into.
fn onward(view: &View, corridor: u32) -> Option<String> {
    view.map.places.get(corridor as usize).filter(|place| place.kind == PlaceKind::Corridor)?;
    let doors = view.map.doors.iter().zip(&view.doors.0).filter(|(door, _)| !door.is_gate());
    let exits = doors.filter_map(|(door, ways)| {
        let side = side_of(door, corridor).filter(|side| ways[*side] != Passage::NoWay)?;
        Some(door.between[1 - side]).filter(|beyond| *beyond != view.me.place)
    });
    let mut names: Vec<String> = exits.filter_map(|place| title(view, place)).collect();
    if names.len() > MOST_ONWARD {
        names.splice(MOST_ONWARD - 1.., ["…".into()]);
    }
    (!names.is_empty()).then(|| names.join(", "))
}
