//! Learning which signals are markers, and which release a held pose.

use super::Knowledge;
use super::cues::RELATIVE_DISTANCE_IN_CONTEXT;
use crate::cue::{Cue, CueId, Role};
use crate::ledger::Performance;
use crate::marker::Marker;
use crate::percept::{Activation, Observation, Percept};

pub(crate) const MAX_MARKERS: usize = 6;
/// The kinds of signal that can become a marker.
const SIGNALS: [Percept; 4] = [Percept::Spoken, Percept::Typed, Percept::Gesture, Percept::Bang];
/// The longest time from the end of a signal to a treat, for the signal to start becoming a marker.
const PAIRING_SECONDS: f64 = 2.0;
/// How long after the start of a trick a new signal may begin and still be taken for its cue, when a treat follows with
/// no marker between. A later one is a reaction to the trick.
const CUEING_SECONDS: f64 = 0.4;

/// The least time by which a bang must come before a treat to be paired with it. The sound of the key that tosses the
/// treat comes later.
const MIN_BANG_LEAD_SECONDS: f64 = 0.15;

/// The most words in a row that one treat is paired with. Two allow for praise after the marker.
const MAX_PAIRED_WORDS: usize = 2;

impl Knowledge {
    /// The markers and release cues, with the signals that may become one.
    pub fn markers(&self) -> impl Iterator<Item = (CueId, &Marker)> {
        self.percepts.cues.iter().filter_map(|(id, cue)| Some((*id, cue.marker()?)))
    }

    pub fn marker_mut(&mut self, id: CueId) -> Option<&mut Marker> {
        match &mut self.percepts.cues.get_mut(&id)?.role {
            Role::Marker(marker) => Some(marker),
            _ => None,
        }
    }

    /// Weakens each marker whose treat is overdue, and forgets those that are spent. Returns whether any has changed.
    pub fn tick_markers(&mut self, now: f64) -> bool {
        let mut has_changed = false;
        for id in std::mem::take(&mut self.pending_markers) {
            let Some(marker) = self.marker_mut(id) else { continue };
            has_changed |= marker.tick(now);
            if marker.is_spent() {
                self.forget_cue(id);
            } else if marker.is_pending() {
                self.pending_markers.push(id);
            }
        }
        has_changed
    }

    /// Notes that a marker was given, and returns its worth as a reward, if it has any yet.
    pub fn notice_marker(&mut self, id: CueId, now: f64) -> Option<f32> {
        if !self.pending_markers.contains(&id) {
            self.pending_markers.push(id);
        }
        self.marker_mut(id)?.notice(now)
    }

    /// Strengthens each marker that had promised a treat, now that one has come. Returns whether there was any.
    pub fn keep_promises(&mut self) -> bool {
        let promised = Vec::from_iter(self.markers().filter(|(_, marker)| marker.has_promised()).map(|(id, _)| id));
        for &id in &promised {
            let latest = self.percepts.activations(Percept::Cue(id)).next_back().cloned();
            if let Some(word) = latest {
                self.refine(id, &word.observation);
            }
            if let Some(marker) = self.marker_mut(id) {
                marker.pair_with_treat();
            }
        }
        !promised.is_empty()
    }

    /// Pairs the last signals of each kind with a treat that nothing had announced, and that was tossed at the time `at`.
    /// `rewarded` is the performance that the treat rewarded, if any.
    pub fn pair_signals_with_treat(&mut self, at: f64, rewarded: Option<&Performance>) {
        let mut earliest_word = at;
        for kind in SIGNALS {
            // A bang counts only ahead of any word that was paired, since keys clatter as a trainer reaches for the treat.
            let before = if kind == Percept::Bang { earliest_word - MIN_BANG_LEAD_SECONDS } else { at };
            let most = if kind == Percept::Bang { 1 } else { MAX_PAIRED_WORDS };
            let latest =
                self.signals_before(kind, before).take(most).filter(|word| at - word.noticed <= PAIRING_SECONDS);
            for word in Vec::from_iter(latest.cloned()) {
                let has_other_use = rewarded.is_some_and(|it| self.may_be_cue(&word, it) || self.is_release(&word, it));
                if !has_other_use
                    && self.is_unclaimed(&word)
                    && let Some(marker) = self.marker_for(&word)
                {
                    let had_effect = marker.has_effect();
                    marker.pair_with_treat();
                    if marker.has_effect() && !had_effect {
                        self.forget_candidates_like_markers();
                    }
                    self.note_paired(&word);
                    earliest_word = earliest_word.min(word.began);
                }
            }
        }
    }

    /// Forgets each candidate cue that sounds like a marker. It was made when the marker happened to come just before a
    /// trick, and would otherwise compete for the same word.
    fn forget_candidates_like_markers(&mut self) {
        let cues = &self.percepts.cues;
        let is_like_marker = |candidate: &Cue| {
            let mut markers = cues.values().filter(|cue| cue.marker().is_some_and(Marker::has_effect));
            markers.any(|marker| marker.model.model_distance(&candidate.model) <= RELATIVE_DISTANCE_IN_CONTEXT)
        };
        let candidates = cues.iter().filter(|(id, cue)| cue.trick().is_some() && !self.tuples.is_specialised(**id));
        for id in Vec::from_iter(candidates.filter(|(_, cue)| is_like_marker(cue)).map(|(id, _)| *id)) {
            self.forget_cue(id);
        }
    }

    /// Whether a new signal came early enough to be the cue for a performance, and is not on its way to being a marker.
    fn may_be_cue(&self, word: &Activation, performance: &Performance) -> bool {
        !matches!(word.observation, Observation::Bang(_))
            && performance.attends_to(word)
            && word.began <= performance.began + CUEING_SECONDS
            && self.markers_matching(word).next().is_none()
    }

    fn note_paired(&mut self, word: &Activation) {
        if self.paired_signals.len() == 2 * SIGNALS.len() {
            self.paired_signals.remove(0);
        }
        self.paired_signals.push(word.noticed);
    }

    /// Strengthens the signal that came just before the reward for a held pose, as a release cue.
    pub(super) fn learn_release(&mut self, performance: &Performance) {
        let Some((_, at)) = performance.outcome.filter(|_| performance.is_rewarded()) else { return };
        for kind in [Percept::Spoken, Percept::Typed, Percept::Gesture] {
            // The reward may itself have been a word, which came after the release.
            let is_reward = |word: &Activation| self.markers_matching(word).any(|it| it.has_effect() && !it.releases());
            let last = self.signals_before(kind, at).find(|word| !is_reward(word)).cloned();
            if let Some(word) = last.filter(|word| self.is_unclaimed(word) && self.is_release(word, performance))
                && let Some(marker) = self.marker_for(&word)
            {
                marker.pair_with_release();
                self.note_paired(&word);
            }
        }
    }

    /// Whether a signal served as a marker or a release cue, and so cannot be learned as the cue for a trick.
    pub fn is_marker(&self, word: &Activation) -> bool {
        self.paired_signals.contains(&word.noticed) || self.markers_matching(word).any(Marker::has_effect)
    }

    /// The markers that a signal matched, including those that have no effect yet.
    pub(super) fn markers_matching(&self, word: &Activation) -> impl Iterator<Item = &Marker> {
        self.markers().filter(|(id, _)| self.percepts.was_activated_by(*id, word)).map(|(_, marker)| marker)
    }

    /// Whether a signal came as a release cue does: at the end of a held pose that had been asked for.
    fn is_release(&self, word: &Activation, performance: &Performance) -> bool {
        let is_earlier = |other: &Activation| other.noticed < word.began && performance.attends_to(other);
        let was_asked_for =
            performance.prompt.is_some() || self.percepts.activations(word.observation.leaf()).any(is_earlier);
        !matches!(word.observation, Observation::Bang(_))
            && performance.trick.is_some_and(|trick| self.repertoire.holds(trick))
            && was_asked_for
            && performance.ends_with(word)
    }

    /// The recent signals of a kind that began by the time `at`, the latest first.
    fn signals_before(&self, kind: Percept, at: f64) -> impl Iterator<Item = &Activation> {
        self.percepts.activations(kind).rev().filter(move |word| word.began <= at)
    }

    /// Whether a signal was no cue, and has not been paired already.
    fn is_unclaimed(&self, word: &Activation) -> bool {
        self.obeyed_cues_matching(word).next().is_none() && !self.paired_signals.contains(&word.noticed)
    }

    /// Adds a signal to the model of the marker that it resembles, or of a new one, and returns that marker.
    fn marker_for(&mut self, word: &Activation) -> Option<&mut Marker> {
        let distance = |(id, marker): (CueId, &Marker)| {
            let found = self.percepts.cues.get(&id)?.model.find(&word.observation)?;
            // A young model must not starve an established one of the same word.
            let head_start = if marker.is_established { 0.1 } else { 0.0 };
            let distance = found.sound_relative_distance;
            (distance <= RELATIVE_DISTANCE_IN_CONTEXT).then_some((id, distance - head_start))
        };
        let id = match self.markers().filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((id, _)) => id,
            None if word.observation.is_too_long_to_keep() => return None,
            None => self.seed_cue(Role::Marker(Marker::candidate()), &word.observation)?,
        };
        self.refine(id, &word.observation);
        self.marker_mut(id)
    }

    /// Forgets the weakest marker, if there is no room for another.
    pub(super) fn make_room_for_marker(&mut self) {
        let weakest = self.markers().min_by(|a, b| a.1.association.strength().total_cmp(&b.1.association.strength()));
        if let Some((id, _)) = weakest.filter(|_| self.markers().count() >= MAX_MARKERS) {
            self.forget_cue(id);
        }
    }
}
