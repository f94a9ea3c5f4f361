//! Measures how smooth and how late other people's movement looks in a load test, by comparing the positions that a few
//! clients (the onlookers) were shown with the true ones.

use std::collections::HashMap;

use courtyard_protocol::Id;
use courtyard_protocol::walk::{WALK_SPEED, stride};
use glam::Vec2;

use super::client::Client;
use crate::report::{Figure, Target};

/// How far a walker's displayed movement between two frames may differ from the true distance, as a share of that
/// distance, and still count as smooth.
const EVEN_WITHIN: f32 = 0.5;
const NEAR_METRES: f32 = 1.5 * WALK_SPEED;

/// The people that one observing client was shown in one frame of a load test.
pub(super) struct Sighting {
    pub tick: u64,
    /// The onlooker's own position, if it is known.
    pub eye: Option<Vec2>,
    /// The people in view, sorted by id.
    pub people: Vec<Seen>,
}

/// One person as an observing client saw them in one frame: where they were shown, and where they really were if that
/// is known.
pub(super) struct Seen {
    pub id: Id,
    pub shown: Vec2,
    pub truly: Option<Vec2>,
}

/// Returns, for each Courtyard client, where it was shown other people in each frame, and where they really were. A
/// person's true position is the one that their own client was sent.
pub(super) fn sightings(clients: &[Client]) -> Vec<Vec<Sighting>> {
    let tracks: HashMap<Id, &[(u64, Vec2)]> = clients.iter().map(|it| (it.id, &it.tally.track[..])).collect();
    let truly = |id: Id, tick: u64| {
        let track = tracks.get(&id)?;
        track.binary_search_by_key(&tick, |(tick, _)| *tick).ok().map(|index| track[index].1)
    };
    let of_onlooker = |onlooker: &Client| {
        Vec::from_iter(onlooker.tally.sightings.iter().map(|&(tick, ref people)| Sighting {
            tick,
            eye: truly(onlooker.id, tick),
            people: people.iter().map(|&(id, shown)| Seen { id, shown, truly: truly(id, tick) }).collect(),
        }))
    };
    clients.iter().map(of_onlooker).collect()
}

pub(super) fn figures(onlookers: &[Vec<Sighting>], evenness_target: Target) -> Vec<Figure> {
    let mut even = Vec::new();
    let mut behind = Vec::new();
    let mut near_behind = Vec::new();
    for [earlier, later] in onlookers.iter().flat_map(|sightings| sightings.array_windows()) {
        let step = stride(Vec2::X, false).x * (later.tick - earlier.tick) as f32;
        for now in &later.people {
            let Ok(index) = earlier.people.binary_search_by_key(&now.id, |it| it.id) else { continue };
            let before = &earlier.people[index];
            let (Some(true_before), Some(true_now)) = (before.truly, now.truly) else { continue };
            if (true_before.distance(true_now) - step).abs() < 0.1 * step {
                even.push((before.shown.distance(now.shown) - step).abs() <= EVEN_WITHIN * step);
                behind.push(f64::from(now.shown.distance(true_now)));
                let is_near = later.eye.is_some_and(|eye| eye.distance(true_now) < NEAR_METRES);
                if is_near {
                    near_behind.extend(behind.last());
                }
            }
        }
    }
    let people = onlookers.iter().flatten().map(|sighting| sighting.people.len() as f64);
    vec![
        Figure::mean("people_in_view", &Vec::from_iter(people), Target::None),
        Figure::share("even_strides", even, evenness_target),
        Figure::mean("metres_behind", &behind, Target::None),
        Figure::mean("metres_behind_when_near", &near_behind, Target::None),
    ]
}
