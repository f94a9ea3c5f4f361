//! Importing the tracks of real pedestrians as a take for the Crowd game.

use std::collections::BTreeMap;

use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;

use crate::actions::Action;
use crate::field::rounded;
use crate::games::crowd::STRIDE_TICKS;
use crate::take::RecordedAction;
use crate::{Game, Source, Take, TakeError};

const MAX_COORDINATE_METRES: f64 = 10_000.0;
/// Minimum distance from the start of a track to its end. Shorter tracks are ignored.
pub(crate) const MIN_TRACK_METRES: f32 = 3.0;
/// Minimum mean speed of an imported pedestrian, in metres a second. Slower tracks are dropped. If half or more are too
/// slow or too fast, the file is refused as not in metres, or not sampled every 0.4 s.
const MIN_WALK_SPEED: f32 = 0.3;
const MAX_WALK_SPEED: f32 = 4.0;
/// An imported pedestrian's track is cut off at this distance from its last point, where the direction to that point
/// stops being meaningful.
const ARRIVED_METRES: f32 = 0.7;

/// Reads a file of pedestrians. Returns each person's positions, in order of id and of frame.
///
/// A line has a frame, a person, x, any number and y. Comments are skipped, and so are headings above the data.
pub fn read_tracks(text: &str) -> Result<Vec<Vec<Vec2>>, TakeError> {
    let mut people: BTreeMap<i64, BTreeMap<i64, Vec2>> = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let is_heading = people.is_empty() && line.starts_with(char::is_alphabetic);
        if line.is_empty() || line.starts_with(['#', '%']) || is_heading {
            continue;
        }
        let cells: Vec<f64> = line.split_whitespace().take(5).map_while(|cell| cell.parse().ok()).collect();
        let [frame, person, x, _, y] = cells[..] else {
            return Err(TakeError::MalformedLine { line: number });
        };
        if ![x, y].iter().all(|it| it.abs() < MAX_COORDINATE_METRES) {
            return Err(TakeError::PositionOutOfRange { line: number });
        }
        people.entry(person as i64).or_default().insert(frame as i64, Vec2::new(x as f32, y as f32));
    }
    Ok(people.into_values().map(|track| track.into_values().collect()).collect())
}

impl Take {
    /// Makes a take from tracks that are sampled every 0.4 s. Each person's goal is where their track ends. If there
    /// are too many for one take, those whose velocity varies most are kept, since they show how to give way.
    pub fn of_pedestrians(tracks: &[Vec<Vec2>]) -> Result<Self, TakeError> {
        if tracks.is_empty() {
            return Err(TakeError::NoTracks);
        }
        let walked = tracks
            .iter()
            .filter(|it| it.first().zip(it.last()).is_some_and(|(a, b)| a.distance(*b) >= MIN_TRACK_METRES));
        let mut runs = Vec::from_iter(walked.map(|track| strides(track)));
        let everybody = runs.len();
        runs.retain(|(wishes, _)| {
            let mut speeds = wishes.iter().map(|wish| wish.length());
            speeds.clone().sum::<f32>() > MIN_WALK_SPEED * wishes.len() as f32
                && speeds.all(|speed| speed < MAX_WALK_SPEED)
        });
        if runs.len() <= everybody / 2 {
            return Err(TakeError::TooFewWalkers);
        }
        runs.sort_by_cached_key(|(wishes, _)| {
            let mean = wishes.iter().sum::<Vec2>() / wishes.len() as f32;
            std::cmp::Reverse(
                (wishes.iter().map(|wish| wish.distance_squared(mean)).sum::<f32>() / wishes.len() as f32).to_bits(),
            )
        });
        let mut room = Self::MAX_TICKS as usize / usize::from(STRIDE_TICKS);
        let kept = runs.into_iter().map(|(wishes, places)| {
            let actions = wishes.into_iter().zip(places).map(|(wish, at)| RecordedAction {
                action: Action::Stride(wish),
                ticks: STRIDE_TICKS,
                end: at,
            });
            let run = Vec::from_iter(actions.take(room));
            room -= run.len();
            run
        });
        Self::new(Game::Crowd, 0, Source::Imported, kept.collect())
    }
}

/// Converts a pedestrian's track into the velocity of each 0.4 s step, with X toward the track's end, and the position
/// at which each step ends. The middle of the track is put at the arena's centre.
fn strides(track: &[Vec2]) -> (Vec<Vec2>, Vec<Vec2>) {
    let goal = track[track.len() - 1];
    let middle = track[track.len() / 2];
    let steps = track.windows(2).take_while(|pair| pair[0].distance(goal) > ARRIVED_METRES).map(|pair| {
        let frame = (goal - pair[0]).normalize() * Vec2::new(1.0, -1.0);
        let wish = frame.rotate(pair[1] - pair[0]) / (f32::from(STRIDE_TICKS) * TICK_SECONDS);
        (rounded(wish), rounded((pair[1] - middle).clamp_length_max(Game::Crowd.spec().radius)))
    });
    steps.unzip()
}
