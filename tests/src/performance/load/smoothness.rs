//! What onlookers were shown of the others, against where those really were.

use std::collections::HashMap;

use courtyard_protocol::Id;
use courtyard_protocol::walk::{WALK_SPEED, stride};
use glam::Vec2;

use super::client::Client;
use crate::report::{Figure, Target};

/// A stride that is shown within this share of its true length looks even.
const EVEN_WITHIN: f32 = 0.5;
const NEAR_METRES: f32 = 1.5 * WALK_SPEED;

pub(super) fn figures(clients: &[Client], least_even: Target) -> Vec<Figure> {
    let tracks: HashMap<Id, &[(u64, Vec2)]> = clients.iter().map(|it| (it.id, &it.tally.track[..])).collect();
    let truly = |id: Id, tick: u64| {
        let track = tracks.get(&id)?;
        track.binary_search_by_key(&tick, |(tick, _)| *tick).ok().map(|index| track[index].1)
    };
    let (mut even, mut behind, mut near_behind) = (Vec::new(), Vec::new(), Vec::new());
    for onlooker in clients {
        for [(then, before), (now, after)] in onlooker.tally.sightings.array_windows() {
            let step = stride(Vec2::X, false).x * (now - then) as f32;
            for &(id, shown) in after {
                let (Some(true_before), Some(true_now)) = (truly(id, *then), truly(id, *now)) else { continue };
                let Ok(index) = before.binary_search_by_key(&id, |(id, _)| *id) else { continue };
                if (true_before.distance(true_now) - step).abs() < 0.1 * step {
                    even.push((before[index].1.distance(shown) - step).abs() <= EVEN_WITHIN * step);
                    behind.push(f64::from(shown.distance(true_now)));
                    let is_near = truly(onlooker.id, *now).is_some_and(|eye| eye.distance(true_now) < NEAR_METRES);
                    near_behind.extend(behind.last().filter(|_| is_near));
                }
            }
        }
    }
    let people = clients.iter().flat_map(|it| &it.tally.sightings).map(|(_, seen)| seen.len() as f64);
    let dogs = clients.iter().flat_map(|it| it.tally.dogs_in_view.iter().copied());
    vec![
        Figure::mean("people_in_view", &Vec::from_iter(people), Target::None),
        Figure::mean("dogs_in_view", &Vec::from_iter(dogs), Target::None),
        Figure::share("even_strides", even, least_even),
        Figure::mean("metres_behind", &behind, Target::None),
        Figure::mean("metres_behind_when_near", &near_behind, Target::None),
    ]
}
