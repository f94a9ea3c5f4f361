//! State space discovery: making and refining cue models from rewarded words and gestures, and deciding when a cue is
//! reliable enough to set off its trick.

use super::{Knowledge, count, is_reliable};
use crate::condition::{Condition, Scope};
use crate::cue::{Cue, CueId, CueModel, Role, Voice};
use crate::hearing::Match;
use crate::ledger::{Consequence, EARLY_IN_POSE_SECONDS, Performance, Predecessor};
use crate::memory::Rate;
use crate::percept::{Activation, BYSTANDER_DB, Observation, Percept};
use crate::tuple::Tuple;
use crate::{Circumstance, Trick};

/// The greatest distance, as a multiple of the match threshold, at which a word that came with a rewarded trick counts
/// as that trick's cue. It is above 1, because the reward is itself evidence.
pub(super) const RELATIVE_DISTANCE_IN_CONTEXT: f32 = 1.15;
/// The least expected reward that a trick must have, unasked or on some cue, before a new cue may start to set it off.
const MIN_VALUE: f32 = 0.15;
/// The least novelty (from 0 for always present to 1 for rare) that a candidate cue needs before it may start to set
/// off its trick.
const MIN_NOVELTY: f32 = 0.5;
/// The distance between two cues' models of one trainer's voice, as a multiple of the match threshold, within which
/// they are taken for the same word.
const SAME_WORD: f32 = 0.68;
/// The distance between two tricks' cue models, as a multiple of the match threshold, within which both are taken for
/// the dog's name. It is looser than `SAME_WORD`, since a mistake costs nothing: the trick has another cue.
const SAME_NAME: f32 = 1.1;
/// The number of unrewarded tries in a row that are put on a cue's record when its word is taught for another trick. It
/// is so many that the cue is no longer obeyed.
const SUSPENSION_MISSES: u32 = 400;
/// If a response was at least this likely to be rewarded and was not, the word that prompted it becomes a
/// counterexample of the cue.
const MIN_RELIABILITY_FOR_COUNTEREXAMPLE: f32 = 0.8;

pub(crate) const MAX_CUES: usize = 24;
pub(crate) const MAX_WATCHED_CUES: usize = 8;
/// The most word models in one brain, over all cues and voices.
pub(crate) const MAX_VOICES: usize = 40;

/// For each kind of signal, the most that one reward can teach as cues. Two words allow for the dog's name before a
/// cue.
const SIGNALS: [(Percept, usize); 4] =
    [(Percept::Spoken, 2), (Percept::Typed, 2), (Percept::Gesture, 1), (Percept::Throw, 1)];

const POSTURES: [Circumstance; 2] = [Circumstance::Sitting, Circumstance::Lying];

impl Knowledge {
    /// Returns the cues that accompanied a performance, beginning with any that set it off. If it was rewarded, their
    /// models are refined, and new ones may be made.
    pub(super) fn cues_in_context(&mut self, trick: Trick, performance: &Performance) -> Vec<CueId> {
        let mut active = Vec::new();
        if let Some(prompt) = performance.prompt.as_ref().filter(|it| self.percepts.cues.contains_key(&it.cue)) {
            if performance.is_rewarded() && !prompt.doubtful {
                self.refine(prompt.cue, &prompt.word.observation);
                self.learn_carriers(prompt.cue, &prompt.word.observation);
            }
            // A chain may be tried on its first link's cue.
            if self.tuples.get(trick, Some(prompt.cue)).is_none() {
                self.tuples.0.push(Tuple::new(trick, Some(prompt.cue)));
            }
            active.push(prompt.cue);
        }
        let found: Vec<CueId> = if performance.is_rewarded() {
            self.learn_from_signals(trick, performance)
        } else {
            let was_active =
                |&cue: &CueId| self.percepts.activations(Percept::Cue(cue)).any(|word| performance.attends_to(word));
            self.cues_of(trick).filter(was_active).collect()
        };
        for cue in found {
            if !active.contains(&cue) {
                active.push(cue);
            }
        }
        active
    }

    /// Learns from the signals that came with a rewarded trick, and returns their cues.
    fn learn_from_signals(&mut self, trick: Trick, performance: &Performance) -> Vec<CueId> {
        let mut signals = self.candidate_signals(trick, performance);
        self.drop_late_praise(trick, performance, &mut signals);
        let prompt = performance.prompt.as_ref().filter(|prompt| !prompt.doubtful);
        let last_word = signals.iter().chain(prompt.map(|it| &it.word)).max_by(|a, b| a.noticed.total_cmp(&b.noticed));
        if !prompt.is_some_and(|prompt| self.is_pair(prompt.cue))
            && let Some(word) = last_word.filter(|word| word.word_before.is_none() || !performance.goes_on_after(word))
            && let Some(pair) = self.discover_pair(trick, word)
        {
            return vec![pair];
        }
        signals.retain(|it| {
            performance.prompt.is_none() || performance.goes_on_after(it) || !self.dismiss_name(trick, it)
        });
        let mut cues = Vec::new();
        for signal in &signals {
            let first_new = self.next_id;
            for cue in self.discover_cues(trick, signal) {
                if performance.prompt.is_none() {
                    self.note_taught(cue, signal, cue >= first_new);
                }
                // A word that is said during a cued pose, such as "stay", means that pose only while it is held.
                let is_posture = |it: &Circumstance| signal.context.present.contains(*it);
                if cue >= first_new
                    && performance.prompt.is_some()
                    && performance.goes_on_after(signal)
                    && let Some(tuple) = self.tuples.get_mut(trick, Some(cue))
                {
                    let posture = POSTURES.into_iter().find(is_posture);
                    tuple.scope = Scope::new(Vec::from_iter(posture.map(Condition::Present)));
                }
                cues.push(cue);
            }
        }
        cues
    }

    pub(super) fn cues_of(&self, trick: Trick) -> impl Iterator<Item = CueId> {
        self.tuples.0.iter().filter(move |tuple| tuple.trick == trick).filter_map(|tuple| tuple.cue)
    }

    /// Returns the cues that this word matched, among those that the creature obeyed where it heard the word.
    pub fn obeyed_cues_matching(&self, word: &Activation) -> impl Iterator<Item = CueId> {
        let matched = self.percepts.cues.keys().copied().filter(|cue| self.percepts.was_activated_by(*cue, word));
        matched.filter(|cue| self.tuples.is_obeyed_in(*cue, word.context))
    }

    /// Whether a signal could be a new cue for the performance. If a known cue set the performance off, only an
    /// unrecognised signal can that came ahead of that cue, or early in a held pose that then went on.
    fn is_candidate(&self, word: &Activation, performance: &Performance) -> bool {
        let is_ahead = |known: &Activation| word.began < known.began || matches!(known.observation, Observation::Throw);
        let is_stay = performance.trick.is_some_and(|it| self.repertoire.holds(it))
            && !performance.prompt.as_ref().is_some_and(|prompt| self.is_stay_cue(prompt.cue))
            && word.began - performance.began < EARLY_IN_POSE_SECONDS
            && performance.goes_on_after(word);
        let is_extra =
            |known: &Activation| (is_ahead(known) || is_stay) && self.obeyed_cues_matching(word).next().is_none();
        performance.attends_to(word)
            && !self.is_marker(word)
            && performance.prompt.as_ref().is_none_or(|it| is_extra(&it.word))
    }

    /// Whether a word is praise: speech that began after the reward, and is not a late cue for the trick.
    fn is_praise(&self, word: &Activation, trick: Trick, performance: &Performance) -> bool {
        matches!(word.observation, Observation::Spoken(..))
            && performance.is_marked_before(word)
            && self.cues_contained_in(trick, &word.observation).is_empty()
    }

    /// Returns the signals that a reward could teach as cues: the few nearest to the performance's start, without
    /// praise or bystanders' talk.
    fn candidate_signals(&self, trick: Trick, performance: &Performance) -> Vec<Activation> {
        let gap = |word: &Activation| (word.began - performance.began).max(performance.began - word.noticed);
        let of_kind = |(kind, most): (Percept, usize)| {
            let heard = self.percepts.activations(kind);
            let mut words: Vec<&Activation> = heard.filter(|word| self.is_candidate(word, performance)).collect();
            let loudest = words.iter().map(|word| word.loudness()).fold(f32::MIN, f32::max);
            words.retain(|word| word.loudness() >= loudest - BYSTANDER_DB);
            words.retain(|word| !self.is_praise(word, trick, performance));
            words.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            words.into_iter().take(most).map(|word| performance.without_praise(word))
        };
        SIGNALS.into_iter().flat_map(of_kind).collect()
    }

    /// Learns from a signal that accompanied a rewarded trick: refines the trick's cues that it contains, or makes a
    /// new one. Returns those cues. The trick is the only label that a signal ever gets.
    fn discover_cues(&mut self, trick: Trick, word: &Activation) -> Vec<CueId> {
        let observation = &word.observation;
        self.narrow_tentative_cues(trick, observation);
        let mut cues = self.cues_contained_in(trick, observation);
        if cues.is_empty() && !matches!(observation, Observation::Spoken(phrase, _) if self.carriers.is_all_of(phrase))
        {
            cues.extend(self.seed_cue(Role::Cue(trick), observation));
        }
        let mistaken =
            Vec::from_iter(self.obeyed_cues_matching(word).filter(|it| self.tuples.get(trick, Some(*it)).is_none()));
        for mistaken in mistaken {
            self.refine_against(mistaken, observation, true);
        }
        for cue in &cues {
            self.refine(*cue, observation);
        }
        if let Some(&best) = cues.first() {
            self.learn_carriers(best, observation);
        }
        cues
    }

    /// Returns the trick's cues that a rewarded signal contains, the best first, with no two overlapping.
    pub(super) fn cues_contained_in(&self, trick: Trick, observation: &Observation) -> Vec<CueId> {
        let fit = |cue: CueId| {
            let found = self.percepts.cues.get(&cue)?.model.find(observation)?;
            // A young model must not starve an established one of the same word.
            let head_start = if self.tuples.get(trick, Some(cue))?.specialised { 0.1 } else { 0.0 };
            (found.sound_relative_distance <= RELATIVE_DISTANCE_IN_CONTEXT).then_some((
                found.sound_relative_distance - head_start,
                cue,
                found,
            ))
        };
        let mut best_first = Vec::from_iter(
            self.cues_of(trick)
                .filter(|cue| !self.is_pair(*cue) && !self.is_only_partly_in(*cue, observation))
                .filter_map(fit),
        );
        best_first.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut held: Vec<(CueId, Match)> = Vec::new();
        for (_, cue, found) in best_first {
            // The reward vouches for one cue only, so any other must match in its own right.
            if held.iter().all(|(_, other)| found.relative_distance <= 1.0 && !found.overlaps(other)) {
                held.push((cue, found));
            }
        }
        held.into_iter().map(|(cue, _)| cue).collect()
    }

    /// Adds a candidate cue with an empty model, and an action tuple that gathers statistics on it but cannot yet set
    /// off the trick. A marker gets no tuple. None if the observation is of a kind that cannot be a cue.
    pub(super) fn seed_cue(&mut self, role: Role, observation: &Observation) -> Option<CueId> {
        let model = CueModel::of(observation)?;
        let seed = Cue { role, model, label: None };
        match seed.trick() {
            Some(_) => self.make_room_for_cue(false, MAX_WATCHED_CUES),
            None => self.make_room_for_marker(),
        }
        if matches!(seed.model, CueModel::Spoken(_)) {
            self.make_room_for_voice();
        }
        let cue = self.new_id();
        self.tuples.0.extend(seed.trick().map(|trick| Tuple::new(trick, Some(cue))));
        self.percepts.cues.insert(cue, seed);
        Some(cue)
    }

    /// Adds a rewarded signal to a cue's model as an example.
    pub(super) fn refine(&mut self, cue: CueId, observation: &Observation) {
        let id = self.new_id();
        let has_room = self.percepts.voices() < MAX_VOICES;
        let Some(Cue { model, role, .. }) = self.percepts.cues.get_mut(&cue) else { return };
        match (observation, model.find(observation), model) {
            (Observation::Gesture(gesture), _, CueModel::Gesture(model)) => model.learn(id, (**gesture).clone()),
            (Observation::Bang(bang), _, CueModel::Bang(model)) => model.learn(id, (**bang).clone()),
            (Observation::Spoken(phrase, trainer), found, CueModel::Spoken(voices)) => {
                if has_room && voices.iter().all(|voice| voice.trainer != *trainer) {
                    voices.push(Voice::new(trainer.clone()));
                }
                if let Some(voice) = voices.iter_mut().find(|voice| voice.trainer == *trainer) {
                    voice.learn(id, phrase, found);
                    voice.is_tentative &= matches!(role, Role::Cue(_));
                }
            }
            _ => {}
        }
    }

    /// Adds a spoken word to a cue's model as a counterexample.
    fn refine_against(&mut self, cue: CueId, observation: &Observation, sure: bool) {
        let Observation::Spoken(word, trainer) = observation else { return };
        let id = self.new_id();
        if let Some(voice) = self.percepts.cues.get_mut(&cue).and_then(|cue| cue.model.voice_mut(trainer)) {
            voice.model.learn_against(id, word, sure);
        }
    }

    /// Makes a counterexample of the word that set off a performance, if that was scolded or missed an expected reward.
    /// The word may not have been the cue at all.
    pub(super) fn learn_counterexample(&mut self, performance: &Performance, expected: f32) {
        let Some(prompt) = &performance.prompt else { return };
        match performance.consequence() {
            Some(Consequence::Bad) => self.refine_against(prompt.cue, &prompt.word.observation, true),
            None if expected >= MIN_RELIABILITY_FOR_COUNTEREXAMPLE && !performance.led_on => {
                self.refine_against(prompt.cue, &prompt.word.observation, false);
            }
            _ => {}
        }
    }

    /// Updates the statistics of the trick's candidate cues, and lets any that has become reliable set the trick off
    /// from now on. `active` has the cues that came with the performance. `is_explained` means that an established cue
    /// has had the credit.
    pub(super) fn update_cue_statistics(
        &mut self,
        trick: Trick,
        active: &[CueId],
        is_explained: bool,
        consequence: Option<Consequence>,
        now: f64,
    ) {
        let rewarded = matches!(consequence, Some(Consequence::Good(_)));
        for watched in self.tuples.0.iter_mut().filter(|tuple| tuple.trick == trick && !tuple.specialised) {
            if watched.cue.is_some_and(|cue| active.contains(&cue)) {
                count(&mut watched.record, consequence);
            } else if rewarded && !is_explained {
                // Reliability is a correlation, so a reward with no cue at all counts against it too.
                watched.record.rewards.count(false);
            }
        }

        let is_valued = |it: &Tuple| it.trick == trick && it.specialised && it.value() >= MIN_VALUE;
        if !rewarded || !self.tuples.0.iter().any(is_valued) {
            return;
        }
        for &cue in active {
            let has_earned = |it: &Tuple| {
                let rewards = it.record.rewards.trials().len();
                !it.specialised && is_reliable(rewards, it.reliability()) && !self.may_be_praise(cue, rewards)
            };
            let latest = self.percepts.activations(Percept::Cue(cue)).next_back();
            let may_be_marker = latest.is_some_and(|word| self.markers_matching(word).next().is_some());
            if self.tuples.get(trick, Some(cue)).is_some_and(has_earned)
                && !may_be_marker
                && self.percepts.novelty(Percept::Cue(cue), now) >= MIN_NOVELTY
            {
                self.specialise(trick, cue, active);
            }
        }
    }

    /// Makes a cue set off its trick from now on.
    fn specialise(&mut self, trick: Trick, cue: CueId, active: &[CueId]) {
        let companions: Vec<CueId> = active.iter().copied().filter(|other| *other != cue).collect();
        let cue = self.merge_as_new_voice(trick, cue).unwrap_or(cue);
        if !self.tuples.is_specialised(cue) {
            self.make_room_for_cue(true, MAX_CUES);
        }
        if let Some(tuple) = self.tuples.get_mut(trick, Some(cue)) {
            tuple.specialised = true;
            tuple.record.rewards = Rate::new(&vec![1; tuple.record.rewards.trials().len()], 0);
        }
        self.suspend_same_word_cues(cue, &companions);
        self.compare_with_others(cue, |_| true);
    }

    /// Updates the record of which established cues this cue could be confused with. Only those that pass `is_wanted`
    /// are compared.
    pub fn compare_with_others(&mut self, cue: CueId, is_wanted: impl Fn(CueId) -> bool) {
        let others = self.percepts.cues.keys().copied().filter(|it| is_wanted(*it) && self.tuples.is_specialised(*it));
        self.percepts.compare(cue, others.collect::<Vec<_>>().into_iter());
    }

    /// Merges a new trainer's word into the trick's most similar cue, as one more voice, and returns that cue. Two
    /// voices differ too much for sound to show whether the word is the same.
    fn merge_as_new_voice(&mut self, trick: Trick, cue: CueId) -> Option<CueId> {
        if self.tuples.is_specialised(cue) || self.is_pair(cue) {
            return None;
        }
        let [new] = self.percepts.cues.get(&cue)?.model.voices() else {
            return None;
        };
        let model_distance = |other: CueId| {
            let voices = self.percepts.cues.get(&other)?.model.voices();
            let model_distance =
                voices.iter().map(|voice| voice.model.model_distance(&new.model)).fold(f32::INFINITY, f32::min);
            voices.iter().all(|voice| voice.trainer != new.trainer).then_some((other, model_distance))
        };
        let others = self
            .cues_of(trick)
            .filter(|other| self.tuples.is_specialised(*other) && !self.is_pair(*other))
            .filter_map(model_distance);
        let (same_word, _) = others.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let new_label = self.percepts.cues.get(&cue)?.label.clone();
        if let (Some(CueModel::Spoken(new)), Some(Cue { model: CueModel::Spoken(voices), label, .. })) =
            (self.forget_cue(cue), self.percepts.cues.get_mut(&same_word))
        {
            voices.extend(new);
            *label = label.take().or(new_label);
        }
        Some(same_word)
    }

    /// Stops the creature obeying other tricks' cues for the same word as `cue` until they are rewarded again, since
    /// one word cannot mean two tricks. `companions` are the cues heard along with it. If one of them belongs to this
    /// trick alone, the shared word is probably the dog's name, and `cue` is suspended too.
    pub(super) fn suspend_same_word_cues(&mut self, cue: CueId, companions: &[CueId]) {
        let is_telling = |other: &CueId| {
            self.tuples.of_cue(*other).is_some_and(|it| it.record.practice >= 2)
                && self.same_word_cues(*other, SAME_WORD).is_empty()
        };
        let mut suspended = self.same_word_cues(cue, SAME_WORD);
        if companions.iter().any(is_telling) {
            let has_other_word = |name: &CueId| self.has_other_word(*name);
            suspended.extend(self.same_word_cues(cue, SAME_NAME).into_iter().filter(has_other_word));
            if !suspended.is_empty() {
                suspended.push(cue);
            }
        }
        self.suspend(&suspended);
    }

    /// Stops the creature obeying these cues until they are rewarded again.
    pub(super) fn suspend(&mut self, cues: &[CueId]) {
        for old in self.tuples.0.iter_mut().filter(|tuple| tuple.cue.is_some_and(|it| cues.contains(&it))) {
            old.record.rewards = Rate::new(old.record.rewards.trials(), SUSPENSION_MISSES);
            old.record.propagated = 0.0;
        }
    }

    /// Weakens the previous trick's cue if it was said in one breath with the cue of this rewarded performance, and
    /// that trick has another spoken cue. The word is then probably the dog's name. Returns whether such a word set off
    /// the previous trick, whether or not there was a reward.
    pub(super) fn dismiss_preamble(&mut self, performance: &Performance) -> bool {
        let Some(Predecessor { trick, cue: Some(cue), in_one_breath: true, .. }) = performance.after else {
            return false;
        };
        let is_other_word = |other: CueId| {
            let is_spoken = self.percepts.cues.get(&other).is_some_and(|it| !it.model.voices().is_empty());
            other != cue && is_spoken && self.tuples.is_obeyed(other)
        };
        let is_preamble = performance.prompt.is_some() && self.cues_of(trick).any(is_other_word);
        if is_preamble
            && performance.is_rewarded()
            && let Some(tuple) = self.tuples.get_mut(trick, Some(cue))
        {
            tuple.record.rewards =
                Rate::new(tuple.record.rewards.trials(), tuple.record.rewards.since_last() + SUSPENSION_MISSES / 2);
        }
        is_preamble
    }

    /// Whether a cue applies only during a pose, as "stay" does.
    pub fn is_stay_cue(&self, cue: CueId) -> bool {
        let postures = POSTURES.map(Condition::Present);
        self.tuples.of_cue(cue).is_some_and(|tuple| tuple.scope.conditions.iter().any(|it| postures.contains(it)))
    }

    pub fn has_conditions(&self, cue: CueId) -> bool {
        self.tuples.of_cue(cue).is_some_and(|tuple| !tuple.scope.conditions.is_empty())
    }

    /// Whether the cue's trick also has some other cue that the creature obeys.
    fn has_other_word(&self, cue: CueId) -> bool {
        let trick = self.percepts.cues.get(&cue).and_then(Cue::trick);
        trick.is_some_and(|trick| self.cues_of(trick).any(|other| other != cue && self.tuples.is_obeyed(other)))
    }

    /// Returns the established cues of other tricks that seem to be the same word as `cue`, because their models are
    /// within `model_distance` of its model. Cues with conditions are left out, since a word may mean one thing here and
    /// another there.
    fn same_word_cues(&self, cue: CueId, model_distance: f32) -> Vec<CueId> {
        let Some(new) = self.percepts.cues.get(&cue) else { return Vec::new() };
        let is_same_word = |(id, old): &(&CueId, &Cue)| {
            old.trick() != new.trick()
                && !self.has_conditions(**id)
                && !self.has_conditions(cue)
                && !self.is_pair(**id)
                && !self.is_pair(cue)
                && self.tuples.is_specialised(**id)
                && old.model.model_distance(&new.model) <= model_distance
        };
        self.percepts.cues.iter().filter(is_same_word).map(|(id, _)| *id).collect()
    }
}
