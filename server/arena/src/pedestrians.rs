//! Real pedestrians, as a take for the crowd.

use std::collections::BTreeMap;

use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;

use crate::actions::Action;
use crate::field::rounded;
use crate::games::crowd::STRIDE_TICKS;
use crate::take::Deed;
use crate::{Game, Source, Take};

const FARTHEST_METRES: f64 = 10_000.0;
const SHORTEST_METRES: f32 = 3.0;
/// A file in which most go outside these speeds is not in metres, or not sampled every 0.4 s.
const SLOWEST_WALK: f32 = 0.3;
const FASTEST_WALK: f32 = 4.0;
/// Nearer than this to their end, the direction to it means little.
const ARRIVED_METRES: f32 = 0.7;

/// Reads a file of pedestrians. Returns each person's positions, in order of id and of frame.
///
/// A line has a frame, a person, x, any number and y. Comments are passed over, and so are headings above the first.
pub fn read_tracks(text: &str) -> Result<Vec<Vec<Vec2>>, String> {
    let mut people: BTreeMap<i64, BTreeMap<i64, Vec2>> = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let is_heading = people.is_empty() && line.starts_with(char::is_alphabetic);
        if line.is_empty() || line.starts_with(['#', '%']) || is_heading {
            continue;
        }
        let mut cells = line.split_whitespace().map(|cell| cell.parse::<f64>().ok());
        let [Some(frame), Some(person), Some(x), Some(_), Some(y)] = [(); 5].map(|()| cells.next().flatten()) else {
            return Err(format!(
                "line {number}: it must begin with five numbers between spaces: frame, person, x, any, y"
            ));
        };
        if ![x, y].iter().all(|it| it.abs() < FARTHEST_METRES) {
            return Err(format!("line {number}: the position is not in metres"));
        }
        people.entry(person as i64).or_default().insert(frame as i64, Vec2::new(x as f32, y as f32));
    }
    Ok(people.into_values().map(|track| track.into_values().collect()).collect())
}

impl Take {
    /// From tracks that are sampled every 0.4 s. Each person's goal is where they ended. If there are too many for one
    /// take, those who changed their pace or course most are kept, since they show how to give way.
    pub fn of_pedestrians(tracks: &[Vec<Vec2>]) -> Result<Self, String> {
        if tracks.is_empty() {
            return Err("it has no lines of numbers".into());
        }
        let walked = tracks
            .iter()
            .filter(|it| it.first().zip(it.last()).is_some_and(|(a, b)| a.distance(*b) >= SHORTEST_METRES));
        let mut runs = Vec::from_iter(walked.map(|track| strides(track)));
        let everybody = runs.len();
        runs.retain(|(wishes, _)| {
            let mut speeds = wishes.iter().map(|wish| wish.length());
            speeds.clone().sum::<f32>() > SLOWEST_WALK * wishes.len() as f32 && speeds.all(|speed| speed < FASTEST_WALK)
        });
        if runs.len() <= everybody / 2 {
            return Err(format!(
                "too few in it go {SHORTEST_METRES} m on foot; it must be in metres, with a sample every 0.4 s"
            ));
        }
        runs.sort_by_cached_key(|(wishes, _)| {
            let mean = wishes.iter().sum::<Vec2>() / wishes.len() as f32;
            std::cmp::Reverse(
                (wishes.iter().map(|wish| wish.distance_squared(mean)).sum::<f32>() / wishes.len() as f32).to_bits(),
            )
        });
        let mut room = Self::MOST_TICKS as usize / usize::from(STRIDE_TICKS);
        let kept = runs.into_iter().map(|(wishes, places)| {
            let deeds = wishes.into_iter().zip(places).map(|(wish, at)| Deed(Action::Stride(wish), STRIDE_TICKS, at));
            let run = Vec::from_iter(deeds.take(room));
            room -= run.len();
            run
        });
        Self::new(Game::Crowd, 0, Source::Imported, kept.collect())
    }
}

/// The wishes, and where each ended if the middle of the track is put at the arena's centre.
fn strides(track: &[Vec2]) -> (Vec<Vec2>, Vec<Vec2>) {
    let goal = track[track.len() - 1];
    let middle = track[track.len() / 2];
    let steps = track.windows(2).take_while(|pair| pair[0].distance(goal) > ARRIVED_METRES).map(|pair| {
        let frame = (goal - pair[0]).normalize() * Vec2::new(1.0, -1.0);
        let wish = frame.rotate(pair[1] - pair[0]) / (f32::from(STRIDE_TICKS) * TICK_SECONDS);
        (rounded(wish), rounded((pair[1] - middle).clamp_length_max(Game::Crowd.about().radius)))
    });
    steps.unzip()
}
