//! Eviction of recorded walks. When a learning graph is full, the two most similar walks between one pair of acts are
//! merged, so that the graph stays varied.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Graph, Kept, next_id};
use crate::Recording;
use crate::path::{self, Path};

const MAX_RECORDINGS_PER_ARC: usize = 12;
const MAX_RECORDINGS: usize = 400;
/// Maximum number of samples, one a tick, in all of a learning graph's recorded walks: about 80 minutes, and 1.5 MB.
const MAX_SAMPLES: usize = 100_000;
/// When two recorded walks are compared for merging, the metres added to the gap between their paths for each unit of
/// difference in what the person saw at the start.
const VIEW_METRES: f32 = 0.2;
/// When two recorded walks are compared for merging, the metres added to the gap between their paths for each second of
/// difference in duration.
const SECOND_METRES: f32 = 0.1;

/// Running totals of a graph's samples and of the recordings on each arc, for checking the limits without a scan.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct RecordingCounts {
    samples: usize,
    by_arc: BTreeMap<(u32, u32), usize>,
}

impl RecordingCounts {
    /// Adds a recorded walk to the totals, and returns how many recordings its arc of the graph now has.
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
    /// Adds a recording, and evicts older ones until the graph is within its limits.
    pub(super) fn add_recording(&mut self, kept: Kept) {
        let arc = kept.arc;
        let id = next_id(&self.memory.recordings);
        self.put_recording(id, kept);
        if self.counts.on(arc) > MAX_RECORDINGS_PER_ARC {
            self.merge_most_similar(arc);
        }
        while self.memory.recordings.len() > MAX_RECORDINGS || self.counts.samples > MAX_SAMPLES {
            match self.counts.by_arc.iter().max_by_key(|(_, count)| **count) {
                Some((&fullest, &count)) if count > 1 => self.merge_most_similar(fullest),
                _ => {
                    let oldest = self.memory.recordings.keys().next().copied().unwrap_or(id);
                    self.forget(oldest);
                }
            }
        }
    }

    pub(super) fn has_room_for(&self, arc: (u32, u32), recording: &Recording) -> bool {
        self.counts.on(arc) < MAX_RECORDINGS_PER_ARC
            && self.memory.recordings.len() < MAX_RECORDINGS
            && self.counts.samples + recording.samples.len() <= MAX_SAMPLES
    }

    /// Finds the two most similar recordings on an arc, deletes the older, and adds its count of walks to the newer.
    fn merge_most_similar(&mut self, arc: (u32, u32)) {
        let on_arc = self.memory.recordings.iter().filter(|(_, kept)| kept.arc == arc);
        let (ids, kept): (Vec<u32>, Vec<&Kept>) = on_arc.map(|(id, kept)| (*id, kept)).unzip();
        let shapes = Vec::from_iter(kept.iter().map(|it| Path::new(it.recording.points()).shape()));
        let views = Vec::from_iter(kept.iter().map(|it| &it.recording.views[0].1));
        let by_view = Vec::from_iter(views.iter().map(|view| view.differences(&views)));
        let distance = |(older, newer): (usize, usize)| {
            let ticks = kept[older].recording.samples.len().abs_diff(kept[newer].recording.samples.len());
            path::mean_gap(&shapes[older], &shapes[newer])
                + VIEW_METRES * by_view[older][newer]
                + SECOND_METRES * ticks as f32 / 20.0
        };
        let pairs = (0..ids.len()).flat_map(|newer| (0..newer).map(move |older| (older, newer)));
        let Some((older, newer)) = pairs.min_by(|a, b| distance(*a).total_cmp(&distance(*b))) else { return };
        let both = Kept { times: kept[older].times.saturating_add(kept[newer].times), ..kept[newer].clone() };
        self.forget(ids[older]);
        self.put_recording(ids[newer], both);
    }
}
