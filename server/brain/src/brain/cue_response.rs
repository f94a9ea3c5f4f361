//! Responding to cues: from a word, a gesture or a throw to the trick that it asks for.

use rand::RngExt;

use super::explain::Reason;
use super::{Brain, LISTENING_SECONDS};

use crate::cue::CueId;
use crate::hearing::Match;
use crate::journal::Entry;
use crate::ledger::{Consequence, EARLY_IN_POSE_SECONDS, Prompt};
use crate::percept::{Activation, BYSTANDER_DB, Observation, Percept, Reading, SURE_MATCH};
use crate::tuple::Tuple;
use crate::{Action, Reaction, Trick};

/// The greatest distance from a cue, as a multiple of its match threshold, at which a word or gesture that did not
/// match counts as a near miss.
pub(super) const NEAR_MISS: f32 = 1.2;
/// The time from the start of an unasked trick within which a word that sounds like another trick's cue may instead be
/// the trainer teaching a word for this trick.
const NAMING_SECONDS: f64 = 1.2;
/// How long the creature puts off obeying a cue that may instead be a word being taught for the trick under way. A
/// reward within this time shows that it was being taught.
const DEFERRING_SECONDS: f64 = 0.7;
/// How much longer the creature waits to obey a cue that it has put off, if another word has begun. The first word may
/// have been only the dog's name.
const NEXT_WORD_SECONDS: f64 = 1.2;
/// The time within which a repeat of a cue counts as the same request.
const REPEAT_SECONDS: f64 = 1.0;
/// The interest in a sound, from 0 to 1, at or below which the creature is used to it, and no longer pauses to listen
/// before it offers a trick.
const HABITUATED: f32 = 0.3;
/// How long the creature puts off obeying a word that may be only the first of a pair.
const SECOND_WORD_SECONDS: f64 = 1.5;
/// How much a cue whose conditions hold is preferred to one with none, and that to one whose conditions fail, in
/// multiples of the match threshold.
const CONDITION_BONUS: f32 = 0.5;

/// How many times the usual match threshold a word may be from a cue that the creature expects just then.
const EXPECTED_MATCH: f32 = 1.25;
/// How many times the usual match threshold a word may be from a release cue during a stay. It is small, since praise
/// must not end the stay.
const EXPECTED_RELEASE: f32 = 1.1;
/// The least extra time, in seconds, for which a pose must be held to be a stay, which a repeated cue does not restart.
const MIN_STAY_SECONDS: f32 = 3.0;

/// A signal that has been recognised as a cue, and the trick that it asks for.
pub(super) struct RecognisedCue {
    word: Activation,
    cue: CueId,
    trick: Trick,
    relative_distance: f32,
    /// Every cue found in the word or gesture, in the order said, each with its seconds from the signal's start. It
    /// includes the cue that is to be obeyed.
    in_order: Vec<(CueId, f64)>,
}

/// A cue that a signal might contain, and how well it matches.
struct Candidate {
    cue: CueId,
    trick: Trick,
    found: Match,
    /// The score that decides between cues that match the same stretch of a signal. The lowest wins.
    rank: f32,
}

/// Returns the cues that a signal contains, in the order said. Where matches overlap, only the best is kept.
fn matched_cues(candidates: &[Candidate]) -> Vec<&Candidate> {
    let matched = || candidates.iter().filter(|it| it.found.relative_distance <= 1.0);
    let mut best_first = Vec::from_iter(matched().filter(|part| !matched().any(|it| it.found.contains(&part.found))));
    best_first.sort_by(|a, b| a.rank.total_cmp(&b.rank));
    let mut words: Vec<&Candidate> = Vec::new();
    for candidate in best_first {
        if !words.iter().any(|word| word.found.overlaps(&candidate.found)) {
            words.push(candidate);
        }
    }
    words.sort_by_key(|word| word.found.span.start);
    words
}

impl Brain {
    /// Matches a signal against the known cues, and responds to it.
    pub(super) fn respond_to_signal(&mut self, observation: Observation, began: f64) {
        self.respond_to_reading(self.knowledge.percepts.read(observation), began);
    }

    /// Responds to a signal that has been matched against the cues. A reliable cue wins outright, and interrupts
    /// whatever is under way.
    pub(super) fn respond_to_reading(&mut self, mut reading: Reading, began: f64) {
        self.favour_expected(&mut reading);
        self.drop_outdone_markers(&mut reading);
        if self.respond_as_marker(&reading, began) {
            return;
        }
        let Reading { observation, matches } = reading;
        let word = self.activation(observation, began);
        self.knowledge.percepts.perceive(&word, &matches);
        self.knowledge.note_heard(&word);
        self.notice_candidate_markers(&matches);
        // A pair is more specific than either of its words, so it wins over them.
        let (word, matches) = self.as_pair(&word).unwrap_or((word, matches));
        let candidates = self.candidates(matches);
        let in_order = matched_cues(&candidates);
        // The last word is the one that stands, as in "sit, no, down", unless it is much less sure.
        let nearest = candidates.iter().min_by(|a, b| a.found.relative_distance.total_cmp(&b.found.relative_distance));
        let surest =
            in_order.iter().copied().min_by(|a, b| a.found.relative_distance.total_cmp(&b.found.relative_distance));
        let chosen = in_order.iter().copied().rfind(|it| it.found.relative_distance <= SURE_MATCH).or(surest);
        let best =
            chosen.or(nearest).filter(|best| best.found.relative_distance <= NEAR_MISS).map(|best| RecognisedCue {
                word: word.clone(),
                cue: best.cue,
                trick: best.trick,
                relative_distance: best.found.relative_distance,
                in_order: in_order.iter().map(|it| (it.cue, word.seconds_to(&it.found))).collect(),
            });
        let is_naming = best.as_ref().is_some_and(|best| self.may_be_naming_another(best));
        self.near_miss = best.as_ref().filter(|best| best.relative_distance > 1.0 && !is_naming).map(|best| best.trick);

        let known = best.filter(|best| best.relative_distance <= 1.0);
        let interest = match &word.observation {
            Observation::Spoken(sound, _) if known.is_none() => self.habituation.hear(sound, self.now),
            _ => 1.0,
        };
        self.habituation.prick(interest, self.now);
        self.listening_until = self.now + if interest > HABITUATED { LISTENING_SECONDS } else { 0.0 };

        let is_behind = |(waiting, _): &(RecognisedCue, f64)| word.loudness() < waiting.word.loudness() - BYSTANDER_DB;
        if known.is_some() || !self.deferred.as_ref().is_some_and(is_behind) {
            self.drop_deferred();
        }
        match known {
            Some(recognised) if self.may_begin_pair(&recognised) => {
                self.deferred = Some((recognised, self.now + SECOND_WORD_SECONDS));
            }
            Some(recognised) if !is_naming => self.obey(recognised),
            Some(recognised) if self.ledger.last().is_some_and(|last| last.outcome.is_none()) => {
                self.deferred = Some((recognised, self.now + DEFERRING_SECONDS));
            }
            Some(_) => self.acknowledge(&word, &[]),
            None => {
                self.acknowledge(&word, &[]);
                if let Observation::Spoken(phrase, _) = &word.observation {
                    self.explain_miss(phrase, nearest.map(|nearest| (nearest.cue, &nearest.found)));
                }
            }
        }
    }

    /// Makes the words that belong in the pose which the creature is holding match more easily: a cue to stay in it, and
    /// later its release cue. By then, the pose's own cue matches less easily.
    fn favour_expected(&self, reading: &mut Reading) {
        let Action::Trick(trick) = self.plan.what else { return };
        if self.activity.cued_at.is_none() || !self.is_holding() {
            return;
        }
        let is_early = self.now - self.activity.since < EARLY_IN_POSE_SECONDS;
        for (cue, found) in &mut reading.matches {
            let tuple = self.knowledge.tuples.get(trick, Some(*cue));
            let is_stay = tuple.is_some() && self.knowledge.is_stay_cue(*cue);
            let is_release = self.knowledge.markers().any(|(id, marker)| id == *cue && marker.releases());
            if is_stay && is_early {
                found.relative_distance /= EXPECTED_MATCH;
            } else if is_release && !is_early {
                found.relative_distance /= EXPECTED_RELEASE;
            } else if tuple.is_some() && !is_stay && !is_early {
                found.relative_distance *= EXPECTED_MATCH;
            }
        }
    }

    /// Matches a word, with any word just before it, against the pairs. If a pair that the creature obeys fits, returns
    /// both words as one signal, with that match.
    fn as_pair(&mut self, word: &Activation) -> Option<(Activation, Vec<(CueId, Match)>)> {
        if !self.knowledge.percepts.cues.keys().any(|cue| self.knowledge.is_pair(*cue)) {
            return None;
        }
        let observation = word.with_word_before();
        observation.halves()?;
        let (cue, found) = self.knowledge.match_pairs(&observation).into_iter().next()?;
        if found.relative_distance > 1.0 {
            return None;
        }
        let began = word.word_before.as_ref().map_or(word.began, |(_, began)| *began);
        let both = Activation { began, observation, word_before: None, ..word.clone() };
        self.knowledge.percepts.activate(cue, &both);
        self.knowledge.tuples.is_obeyed(cue).then(|| (both, vec![(cue, found)]))
    }

    /// Whether a recognised word may be only the first of a pair that the creature obeys.
    fn may_begin_pair(&self, recognised: &RecognisedCue) -> bool {
        let mut pairs = self.knowledge.percepts.cues.iter().filter(|(id, _)| self.knowledge.is_pair(**id));
        !self.knowledge.is_pair(recognised.cue)
            && recognised.word.word_before.is_none()
            && pairs.any(|(id, pair)| {
                self.knowledge.tuples.is_obeyed(*id) && pair.model.may_begin_with(&recognised.word.observation)
            })
    }

    /// Obeys a cue that was put off in case the trainer was teaching the word for the trick under way, once the wait is
    /// over. No reward has come and the trainer has said no more, so the word was a cue after all.
    pub(super) fn obey_deferred(&mut self, is_speech_coming: bool) {
        let Some((_, due)) = &mut self.deferred else { return };
        if matches!(self.plan.what, Action::Trick(trick) if self.knowledge.repertoire.is_long(trick)) {
            *due = self.now + DEFERRING_SECONDS;
        }
        let patience = if is_speech_coming { NEXT_WORD_SECONDS } else { 0.0 };
        if let Some((recognised, _)) = self.deferred.take_if(|(_, due)| self.now >= *due + patience) {
            self.obey(recognised);
        }
    }

    pub(super) fn drop_deferred(&mut self) {
        if let Some((recognised, _)) = self.deferred.take() {
            self.acknowledge(&recognised.word, &[]);
        }
    }

    /// Keeps the matches of the cues that the creature obeys, and ranks them.
    fn candidates(&self, matches: Vec<(CueId, Match)>) -> Vec<Candidate> {
        let candidate = |(cue, found): (CueId, Match)| {
            let tuple = self.knowledge.tuples.of_cue(cue).filter(|tuple| tuple.obedience() > 0.0)?;
            let fit = match tuple.scope.covers(self.context()) {
                _ if tuple.scope.conditions.is_empty() => 0.0,
                true => CONDITION_BONUS,
                // A cue that means nothing here is not worth breaking off another cue's trick for.
                false if self.activity.cued_at.is_some() => return None,
                false => -CONDITION_BONUS,
            };
            // Between two models of one word, the more specific wins, or else the more reliable.
            let rank =
                found.relative_distance + found.tone_relative_distance() - fit - 0.1 * tuple.reliability().min(0.5);
            Some(Candidate { cue, trick: tuple.trick, found, rank })
        };
        matches.into_iter().filter_map(candidate).collect()
    }

    /// Shows that a signal was heard or seen, and adds it to the timeline. `cues` has each cue found in it, with its
    /// seconds from the start.
    fn acknowledge(&mut self, word: &Activation, cues: &[(CueId, f64)]) {
        let known = !cues.is_empty();
        let kind = word.observation.signal_kind();
        match word.observation {
            Observation::Gesture(_) => self.reactions.push(Reaction::Saw { known }),
            Observation::Throw => {}
            _ => self.reactions.push(Reaction::Heard { known }),
        }
        if !known {
            self.journal.note(Entry::Signal(kind, None), word.began, Some(word.noticed));
        }
        let starts = Vec::from_iter(cues.iter().map(|(_, seconds)| (word.began + seconds).min(word.noticed)));
        for (index, (cue, _)) in cues.iter().enumerate() {
            let ended = starts.get(index + 1).copied().unwrap_or(word.noticed);
            self.journal.note(Entry::Signal(kind, Some(*cue)), starts[index], Some(ended));
        }
    }

    /// Starts the cued trick, unless the creature disobeys by chance, or has already answered this request.
    fn obey(&mut self, RecognisedCue { word, cue, trick, relative_distance, in_order }: RecognisedCue) {
        self.acknowledge(&word, &in_order);
        self.stimulus_control.hear_cue(self.now);
        let Some(tuple) = self.knowledge.tuples.get(trick, Some(cue)) else { return };
        let reason = Reason::Cued { trick, cue, reliability: tuple.reliability() };
        if !tuple.scope.covers(word.context) {
            self.reason = Reason::OutOfScope { trick, cue };
        }
        if self.random.random::<f32>() >= tuple.obedience_in(word.context)
            || self.has_answered(trick, &word)
            || self.is_repeat(cue, &word)
            || self.is_staying(trick, cue)
        {
            return;
        }
        let interrupts = self.ledger.last().is_some_and(|last| last.trick != Some(trick) && last.ended.is_none());
        let prompt = Prompt { cue, word, doubtful: interrupts && relative_distance > SURE_MATCH };
        if self.continue_as_chain(trick, &prompt) {
            return;
        }
        let longer = self.chain_to_try(trick, cue);
        self.start(Tuple::new(longer.unwrap_or(trick), Some(cue)).plan(), Some(prompt));
        self.reason = longer.map_or(reason, |chain| Reason::Guessed { chain, cue });
        if self.knowledge.is_novel(cue, self.now) {
            self.ledger.lead_on();
        }
    }

    /// Returns a chain that begins with the cued `trick`, to perform in place of that trick alone. It is a chain that
    /// the creature has just begun, or one that is rewarded when the trick alone has not been.
    fn chain_to_try(&self, trick: Trick, cue: CueId) -> Option<Trick> {
        let repertoire = &self.knowledge.repertoire;
        let tuples = &self.knowledge.tuples;
        let has_just_begun = |chain: Trick| {
            self.plan.what == Action::Trick(chain) && self.ledger.last().is_some_and(|last| last.links.len() == 1)
        };
        let misses = |trick: Trick| tuples.get(trick, Some(cue)).map_or(0, |tuple| tuple.record.rewards.since_last());
        let is_promising = |general: &Tuple| match tuples.get(general.trick, Some(cue)) {
            Some(tried) => tried.record.practice > 0 && misses(general.trick) < misses(trick).max(1),
            None => misses(trick) > 0 && general.reliability() > 0.2,
        };
        let chains = tuples.0.iter().filter(|it| it.cue.is_none() && repertoire.begins_with(it.trick, trick));
        let chains = chains.filter(|it| has_just_begun(it.trick) || is_promising(it));
        chains.max_by(|a, b| a.reliability().total_cmp(&b.reliability())).map(|tuple| tuple.trick)
    }

    /// Whether a recognised cue came at the start of a different trick that is being taught. It may then be a new word
    /// that sounds like an old cue, or an old cue that is being moved to that trick.
    fn may_be_naming_another(&self, recognised: &RecognisedCue) -> bool {
        let Some(last) = self.ledger.last().filter(|last| last.prompt.is_none()) else { return false };
        let repertoire = &self.knowledge.repertoire;
        let tuples = &self.knowledge.tuples;
        let is_other = |trick: Trick| !repertoire.links(trick).contains(&recognised.trick) && trick != recognised.trick;
        if matches!(recognised.word.observation, Observation::Throw) {
            return false;
        } else if self.plan.what == Action::Follow {
            return self
                .motor_memory
                .taken_by(self.now)
                .is_some_and(|it| repertoire.recognise(&it).is_some_and(is_other));
        }
        let is_being_taught = |tuple: &Tuple| {
            tuple.record.rewards.trials().len() >= 2
                && tuple.record.rewards.since_last() <= 1
                && tuple.reliability() > 0.3
        };
        let is_its_rest = |chain: Trick| repertoire.links(chain).ends_with(repertoire.links(recognised.trick));
        (-0.1..NAMING_SECONDS).contains(&(recognised.word.began - last.began))
            && last.trick.is_some_and(|trick| {
                is_other(trick)
                    && !is_its_rest(trick)
                    && !repertoire.begins_with(trick, recognised.trick)
                    && tuples.get(trick, None).is_some_and(is_being_taught)
            })
    }

    /// Whether the word belongs to a trick that has already been rewarded, and so needs no response.
    fn has_answered(&self, cued: Trick, word: &Activation) -> bool {
        self.ledger.last().is_some_and(|last| match last.outcome {
            Some((Consequence::Good(_), at)) => word.began < at || (last.trick == Some(cued) && last.attends_to(word)),
            _ => false,
        })
    }

    /// Whether the creature is already keeping a trick up on cue, so that a further cue for it changes nothing. Only a cue
    /// to stay takes over from the cue for the pose.
    fn is_staying(&self, trick: Trick, cue: CueId) -> bool {
        let Percept::Cue(first) = self.plan.when else { return false };
        let takes_over = self.knowledge.is_stay_cue(cue) && !self.knowledge.is_stay_cue(first);
        self.plan.what == Action::Trick(trick) && self.activity.extra_seconds >= MIN_STAY_SECONDS && !takes_over
    }

    /// Whether a word only repeats the cue that the creature is obeying, as in "sit, sit, sit".
    fn is_repeat(&self, cue: CueId, word: &Activation) -> bool {
        let under_way = self.ledger.last().filter(|last| last.ended.is_none());
        let is_obeying = under_way.and_then(|last| last.prompt.as_ref()).is_some_and(|prompt| prompt.cue == cue);
        let previous = self.knowledge.percepts.activations(Percept::Cue(cue)).rfind(|it| it.noticed < word.noticed);
        matches!(word.observation, Observation::Spoken(..))
            && is_obeying
            && previous.is_some_and(|previous| word.began - previous.noticed <= REPEAT_SECONDS)
    }
}
