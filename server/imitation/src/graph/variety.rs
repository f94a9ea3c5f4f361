//! Keeping few recordings, and varied ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Graph, Kept, next_id};
use crate::Recording;
use crate::path::{self, Path};

const MOST_ON_AN_ARC: usize = 12;
const MOST_RECORDINGS: usize = 400;
/// About 80 minutes, and 1.5 MB.
const MOST_SAMPLES: usize = 100_000;
/// How much a wholly different thing in view, and a second of duration, count beside a metre between two routes.
const VIEW_METRES: f32 = 0.2;
const SECOND_METRES: f32 = 0.1;

/// How much is kept, so that a new recording costs no look at the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Census {
    samples: usize,
    by_arc: BTreeMap<(u32, u32), usize>,
}

impl Census {
    /// Returns how many its arc now has.
    pub fn add(&mut self, kept: &Kept) -> usize {
        self.samples += kept.recording.samples.len();
        let count = self.by_arc.entry(kept.arc).or_default();
        *count += 1;
        *count
    }

    pub fn remove(&mut self, kept: &Kept) {
        self.samples = self.samples.saturating_sub(kept.recording.samples.len());
        self.by_arc.entry(kept.arc).and_modify(|count| *count = count.saturating_sub(1));
    }

    fn on(&self, arc: (u32, u32)) -> usize {
        self.by_arc.get(&arc).copied().unwrap_or_default()
    }
}

impl Graph {
    /// The new one always stays.
    pub(super) fn keep(&mut self, kept: Kept) {
        let arc = kept.arc;
        let id = next_id(&self.memory.recordings);
        self.put_recording(id, kept);
        if self.census.on(arc) > MOST_ON_AN_ARC {
            self.thin(arc);
        }
        while self.memory.recordings.len() > MOST_RECORDINGS || self.census.samples > MOST_SAMPLES {
            match self.census.by_arc.iter().max_by_key(|(_, count)| **count).filter(|(_, count)| **count > 1) {
                Some((&fullest, _)) => self.thin(fullest),
                None => _ = self.forget(self.memory.recordings.keys().next().copied().unwrap_or(id)),
            }
        }
    }

    pub(super) fn has_room_for(&self, arc: (u32, u32), recording: &Recording) -> bool {
        self.census.on(arc) < MOST_ON_AN_ARC
            && self.memory.recordings.len() < MOST_RECORDINGS
            && self.census.samples + recording.samples.len() <= MOST_SAMPLES
    }

    /// Of the two on an arc that are most alike, the newer stays and stands for both.
    fn thin(&mut self, arc: (u32, u32)) {
        let on_arc = self.memory.recordings.iter().filter(|(_, kept)| kept.arc == arc);
        let (ids, kept): (Vec<u32>, Vec<&Kept>) = on_arc.map(|(id, kept)| (*id, kept)).unzip();
        let shapes = Vec::from_iter(kept.iter().map(|it| Path::new(it.recording.points()).shape()));
        let views = Vec::from_iter(kept.iter().map(|it| &it.recording.views[0].1));
        let by_view = Vec::from_iter(views.iter().map(|view| view.differences(&views)));
        let unlikeness = |(older, newer): (usize, usize)| {
            let ticks = kept[older].recording.samples.len().abs_diff(kept[newer].recording.samples.len());
            path::mean_gap(&shapes[older], &shapes[newer])
                + VIEW_METRES * by_view[older][newer]
                + SECOND_METRES * ticks as f32 / 20.0
        };
        let pairs = (0..ids.len()).flat_map(|newer| (0..newer).map(move |older| (older, newer)));
        let Some((older, newer)) = pairs.min_by(|a, b| unlikeness(*a).total_cmp(&unlikeness(*b))) else { return };
        let both = Kept { times: kept[older].times.saturating_add(kept[newer].times), ..kept[newer].clone() };
        self.forget(ids[older]);
        self.put_recording(ids[newer], both);
    }
}
