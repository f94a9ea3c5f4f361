//! Watching a person between two acts.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::path::Path;
use crate::recording::{LEAP_METRES, MOST_SAMPLES, MOST_VIEWS, STANDING_METRES};
use crate::trail::{LOOSE_SAMPLES, Trail};
use crate::{Recording, Sample, View};

/// Standing is kept for four seconds. The rest is idling.
const LONGEST_PAUSE_TICKS: usize = 80;
/// Whoever moves after standing for so long has set off anew.
const STOP_TICKS: usize = 4;
/// A long walk is given views on the way, so that its beginning can be dropped.
const VIEW_EVERY_TICKS: usize = 400;
/// How late a step can come.
const LATEST_TICKS: usize = 12;
const _: () = assert!(LATEST_TICKS < LOOSE_SAMPLES);
const SHORTEST_METRES: f32 = 0.3;

/// The leg under way. It keeps the last two minutes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recorder {
    samples: Trail,
    views: Vec<(usize, View)>,
    standing: usize,
}

impl Recorder {
    /// Call it at every tick. `look` is asked for the view from an earlier sample, each time that the person sets off.
    pub fn watch(&mut self, sample: Sample, look: impl FnOnce(Sample) -> View) {
        let sample = sample.rounded();
        let last = self.samples.latest.last().copied();
        let Some(last) = last.filter(|last| last.position.distance(sample.position) <= LEAP_METRES) else {
            return *self = Self { samples: Trail::of([sample]), ..Self::default() };
        };
        // An idler's latest sample is replaced at each tick, so only the one before it shows that they are creeping.
        let stood = self.samples.latest.iter().nth_back(usize::from(self.standing >= LONGEST_PAUSE_TICKS));
        if stood.unwrap_or(&last).position.distance(sample.position) < STANDING_METRES {
            self.standing += 1;
            if self.standing > LONGEST_PAUSE_TICKS {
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

    /// Call it before a further sample in one tick. Such a step came late, so the wait for it was no pause.
    #[doc(hidden)]
    pub fn catch_up(&mut self) {
        let packed = self.samples.len() - self.samples.latest.len();
        let latest = &mut self.samples.latest;
        let is_standing =
            |index: &usize| latest[*index].position.distance(latest[index - 1].position) < STANDING_METRES;
        let recent = latest.len().saturating_sub(LATEST_TICKS).max(1)..latest.len();
        let Some(waited) = recent.rev().find(is_standing) else { return };
        latest.remove(waited);
        let waited = packed + waited;
        for (at, _) in self.views.iter_mut().filter(|(at, _)| *at >= waited) {
            *at -= 1;
        }
        self.views.dedup_by_key(|(at, _)| *at);
    }

    /// Carries on with a leg that [`Recorder::finish`] cut short.
    #[doc(hidden)]
    pub fn resuming(Recording { samples, views, .. }: Recording) -> Self {
        Self { samples: Trail::of(samples), views, standing: STOP_TICKS }
    }

    /// Ends the leg, and begins the next where it ended. None if the person has hardly moved.
    /// `partner` is where the one stands whom they have just spoken to.
    pub fn finish(&mut self, partner: Option<Vec2>) -> Option<Recording> {
        let next = Self { samples: Trail::of(self.samples.latest.last().copied()), ..Self::default() };
        let Self { samples, views, .. } = std::mem::replace(self, next);
        let recording = Recording { samples: samples.into_samples(), views, partner };
        (!recording.views.is_empty() && Path::new(recording.points()).length() >= SHORTEST_METRES).then_some(recording)
    }

    fn keep_within_bounds(&mut self) {
        if self.views.len() > MOST_VIEWS {
            let gap = |index: &usize| self.views[index + 1].0 - self.views[index - 1].0;
            let crowded = (1..self.views.len() - 1).min_by_key(gap).unwrap_or(1);
            self.views.remove(crowded);
        }
        if self.samples.len() > MOST_SAMPLES {
            self.views.remove(0);
            let cut = self.views.first().map_or(self.samples.len() - 1, |(at, _)| *at);
            self.samples.drop_first(cut);
            for (at, _) in &mut self.views {
                *at -= cut;
            }
        }
    }
}
