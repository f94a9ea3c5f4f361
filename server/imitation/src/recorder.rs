//! Recording a person's walk between two acts.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::path::Path;
use crate::recording::{MAX_SAMPLES, MAX_VIEWS, STANDING_METRES, TELEPORT_METRES};
use crate::sample_buffer::{SampleBuffer, UNPACKED_SAMPLES};
use crate::{Recording, Sample, View};

/// Maximum length of a recorded pause: four seconds. Any more standing is idling, and is dropped.
const MAX_PAUSE_TICKS: usize = 80;
/// Minimum length of a pause that counts as a stop. When the person sets off after a stop, what they see is recorded.
const STOP_TICKS: usize = 4;
/// Maximum time between snapshots of what a walking person sees. A recording must begin at a snapshot, so these are the
/// points at which the start of an overlong walk can be cut off.
const VIEW_EVERY_TICKS: usize = 400;
/// How far back [`Recorder::catch_up`] looks for the false pause that was recorded while a step was delayed by the
/// network.
const MAX_DELAY_TICKS: usize = 12;
const _: () = assert!(MAX_DELAY_TICKS < UNPACKED_SAMPLES);
/// Minimum length of a walk that is worth keeping.
const MIN_LENGTH_METRES: f32 = 0.3;

/// Records a person's walk from one act to the next. It keeps the last two minutes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recorder {
    samples: SampleBuffer,
    /// What the person saw each time that they set off, with the index of the sample.
    views: Vec<(usize, View)>,
    /// The number of ticks for which the person has stood still.
    standing: usize,
}

impl Recorder {
    /// Adds a sample. Call it at every tick. Each time that the person sets off, `look` is called to get the view from
    /// the previous sample.
    pub fn watch(&mut self, sample: Sample, look: impl FnOnce(Sample) -> View) {
        let sample = sample.rounded();
        let last = self.samples.latest.last().copied();
        let Some(last) = last.filter(|last| last.position.distance(sample.position) <= TELEPORT_METRES) else {
            // This is the first sample, or the person has teleported.
            *self = Self { samples: SampleBuffer::of([sample]), ..Self::default() };
            return;
        };
        // An idler's latest sample is replaced at each tick, so only the one before it shows that they are creeping.
        let samples_back = if self.standing >= MAX_PAUSE_TICKS { 1 } else { 0 };
        let stood = self.samples.latest.iter().nth_back(samples_back);
        if stood.unwrap_or(&last).position.distance(sample.position) < STANDING_METRES {
            self.standing += 1;
            if self.standing > MAX_PAUSE_TICKS {
                self.samples.latest.pop();
            }
        } else {
            let index = self.samples.len() - 1;
            match self.views.last() {
                None => self.views.push((0, look(last))),
                Some((at, _)) if self.standing >= STOP_TICKS || index - at >= VIEW_EVERY_TICKS => {
                    self.views.push((index, look(last)));
                }
                Some(_) => {}
            }
            self.standing = 0;
        }
        self.samples.push(sample);
        self.keep_within_bounds();
    }

    #[doc(hidden)]
    pub fn latest(&self) -> Option<&Sample> {
        self.samples.latest.last()
    }

    /// Removes the latest tick of standing. Call it before a second sample in one tick: that step was delayed by the
    /// network, so the wait for it was not a real pause.
    #[doc(hidden)]
    pub fn catch_up(&mut self) {
        let packed = self.samples.len() - self.samples.latest.len();
        let latest = &mut self.samples.latest;
        let is_standing =
            |index: &usize| latest[*index].position.distance(latest[index - 1].position) < STANDING_METRES;
        let recent = latest.len().saturating_sub(MAX_DELAY_TICKS).max(1)..latest.len();
        let Some(waited) = recent.rev().find(is_standing) else { return };
        latest.remove(waited);
        let waited = packed + waited;
        for (at, _) in self.views.iter_mut().filter(|(at, _)| *at >= waited) {
            *at -= 1;
        }
        self.views.dedup_by_key(|(at, _)| *at);
    }

    /// Creates a recorder that appends to an existing recording, to continue a walk that [`Recorder::finish`] cut
    /// short.
    #[doc(hidden)]
    pub fn resuming(Recording { samples, views, .. }: Recording) -> Self {
        Self { samples: SampleBuffer::of(samples), views, standing: STOP_TICKS }
    }

    /// Ends the leg and returns its recording, or `None` if the person has hardly moved. The next leg begins at the
    /// same spot. `partner` is the position of whoever the person has just spoken to.
    pub fn finish(&mut self, partner: Option<Vec2>) -> Option<Recording> {
        let next = Self { samples: SampleBuffer::of(self.samples.latest.last().copied()), ..Self::default() };
        let Self { samples, views, .. } = std::mem::replace(self, next);
        let recording = Recording { samples: samples.into_samples(), views, partner };
        let has_moved = !recording.views.is_empty() && Path::new(recording.points()).length() >= MIN_LENGTH_METRES;
        has_moved.then_some(recording)
    }

    /// Keeps the recording within its limits. With too many views, it drops the one whose neighbours are closest in
    /// time. With too many samples, it drops all those before the second view.
    fn keep_within_bounds(&mut self) {
        if self.views.len() > MAX_VIEWS {
            let gap = |index: &usize| self.views[index + 1].0 - self.views[index - 1].0;
            let crowded = (1..self.views.len() - 1).min_by_key(gap).unwrap_or(1);
            self.views.remove(crowded);
        }
        if self.samples.len() > MAX_SAMPLES {
            self.views.remove(0);
            let cut = self.views.first().map_or(self.samples.len() - 1, |(at, _)| *at);
            self.samples.drop_first(cut);
            for (at, _) in &mut self.views {
                *at -= cut;
            }
        }
    }
}
