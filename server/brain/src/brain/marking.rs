//! Rewards and scoldings: markers, treats, and finding the performance that each was meant for.

use std::sync::Arc;

use super::Brain;
use super::explain::Reason;
use crate::cue::CueId;
use crate::hearing::Match;
use crate::journal::{Credited, Entry, MarkKind};
use crate::ledger::{Consequence, Link, RELEASED_SECONDS, SLOWEST_REACTION};
use crate::marker::PROMISE_SECONDS;
use crate::percept::{Activation, Observation, Percept, Reading};
use crate::tuple::{EAT, LOOK_FOR_FOOD, WAIT};
use crate::{Action, Feeling, Reaction, Trick};

const TREAT_WORTH: f32 = 1.0;
/// The creature is surprised when a trick is rewarded, if its chance of a reward (less that of a scolding) was below
/// this.
const SURPRISE_BELOW: f32 = 0.2;
/// The share of the way to full happiness that one plain treat moves the creature's mood.
const TREAT_JOY: f32 = 0.1;
/// The longest that the credit for a treat waits for the trainer to finish speaking.
const MAX_TREAT_DELAY_SECONDS: f64 = 1.5;

/// How much nearer to a word, in multiples of the match threshold, one model must be than another to fit it clearly better.
const CLEARLY_BETTER: f32 = 0.1;

/// A treat whose credit has yet to be given.
#[derive(Clone, Copy)]
pub(super) struct TossedTreat {
    at: f64,
    /// Its worth in plain treats.
    worth: u32,
}

impl Brain {
    pub(super) fn hear_click(&mut self, at: f64) {
        self.record_mark(MarkKind::Click, Percept::Click, at);
        let worth = self.clicker.notice(self.now);
        self.habituation.prick(if worth.is_some() { 1.0 } else { 0.4 }, self.now);
        match worth {
            Some(worth) => self.expect_treat(worth, at),
            None => self.journal.credit(at, Credited::Nothing),
        }
    }

    /// Responds to a signal as a marker or a release cue, if it is one that has taken effect. Returns whether it was.
    pub(super) fn respond_as_marker(&mut self, reading: &Reading, began: f64) -> bool {
        let Some((id, found)) = self.marker_in(reading) else { return false };
        // A cue may share a phrase with the marker that follows it, as in "sit, yes".
        if let Observation::Spoken(phrase, trainer) = &reading.observation
            && let Some(before) = phrase.before(found.span.start)
        {
            let reading = self.knowledge.percepts.read(Observation::Spoken(Arc::new(before), trainer.clone()));
            let word = self.activation(reading.observation, began);
            let at = began + phrase.seconds_to(found.span.start);
            self.knowledge
                .percepts
                .perceive(&Activation { noticed: at.min(self.now - 0.01), ..word }, &reading.matches);
        }
        let mut word = self.activation(reading.observation.clone(), began);
        word.began = (began + word.seconds_to(&found)).min(self.now);
        self.knowledge.percepts.perceive(&word, &[(id, found)]);
        self.motives.engage();
        self.habituation.prick(1.0, self.now);

        let releases = self.knowledge.marker_mut(id).is_some_and(|marker| marker.releases());
        match word.observation {
            Observation::Bang(_) => {}
            Observation::Gesture(_) => self.reactions.push(Reaction::Saw { known: releases }),
            _ => self.reactions.push(Reaction::Heard { known: releases }),
        }
        let worth = self.knowledge.notice_marker(id, self.now);
        if releases {
            self.release(id, &word);
        }
        if let Some(worth) = worth {
            self.journal.note(Entry::Mark(MarkKind::Marker(id), Credited::Unsaid), word.began, Some(word.began));
            self.expect_treat(worth, word.began);
        }
        true
    }

    /// Returns the marker or release cue in a signal, unless a cue for a trick fits that stretch of it better.
    pub(super) fn marker_in(&self, reading: &Reading) -> Option<(CueId, Match)> {
        let matched = || reading.matches.iter().filter(|(_, found)| found.relative_distance <= 1.0);
        let has_effect = |id: &CueId| self.knowledge.markers().any(|(other, it)| other == *id && it.has_effect());
        let markers = matched().filter(|(id, _)| has_effect(id));
        let (id, found) = markers.min_by(|a, b| a.1.relative_distance.total_cmp(&b.1.relative_distance))?;
        let is_rival = |(cue, other): &(CueId, Match)| {
            let fits_better = other.overlaps(found) && other.relative_distance < found.relative_distance;
            let is_next_request = !other.overlaps(found) && other.span.start > found.span.start && !self.is_working();
            (fits_better || is_next_request) && self.knowledge.tuples.is_obeyed(*cue)
        };
        (!matched().any(is_rival)).then(|| (*id, found.clone()))
    }

    /// Removes the match of each marker that a cue for a trick fits clearly better, even a cue that is still being learned.
    /// The word then only sounds like the marker.
    pub(super) fn drop_outdone_markers(&self, reading: &mut Reading) {
        let is_marker = |id: &CueId| self.knowledge.markers().any(|(other, _)| other == *id);
        if !reading.matches.iter().any(|(id, _)| is_marker(id)) {
            return;
        }
        let cues = Vec::from_iter(reading.matches.iter().filter(|(id, _)| !is_marker(id)).map(|(_, it)| it.clone()));
        reading.matches.retain(|(id, found)| {
            let outdoes =
                |cue: &Match| cue.overlaps(found) && cue.relative_distance + CLEARLY_BETTER < found.relative_distance;
            !is_marker(id) || !cues.iter().any(outdoes)
        });
    }

    /// Whether a trick is under way, or has only just ended.
    fn is_working(&self) -> bool {
        self.ledger.index_at(self.now).is_some()
    }

    /// Notes each signal in a reading that may yet become a marker, so that it fades if nothing follows it.
    pub(super) fn notice_candidate_markers(&mut self, matches: &[(CueId, Match)]) {
        for (id, found) in matches {
            if found.relative_distance <= 1.0 && self.knowledge.marker_mut(*id).is_some_and(|it| !it.has_effect()) {
                self.knowledge.notice_marker(*id, self.now);
            }
        }
    }

    /// Ends the pose that the creature is holding, on a release cue.
    fn release(&mut self, cue: CueId, word: &Activation) {
        self.journal.note(Entry::Signal(word.observation.signal_kind(), Some(cue)), word.began, Some(word.noticed));
        if self.is_holding()
            && let Some(performance) = self.ledger.last_mut()
        {
            performance.was_released = true;
            self.start(WAIT, None);
            self.next_offer = Some(self.now + RELEASED_SECONDS);
            self.reason = Reason::Released(cue);
        }
    }

    /// Whether the creature is in a trick that it can keep up, such as a sit.
    pub(super) fn is_holding(&self) -> bool {
        matches!(self.activity.action, Action::Trick(trick) if self.knowledge.repertoire.holds(trick))
    }

    fn expect_treat(&mut self, worth: f32, at: f64) {
        self.show(Feeling::Expectant);
        self.mark(Consequence::Good(worth), at);
        self.seek_food();
    }

    /// Activates the percept of a click, a pet or a scolding, and adds it to the timeline.
    pub(super) fn record_mark(&mut self, kind: MarkKind, percept: Percept, at: f64) {
        self.notice(percept, at);
        self.journal.note(Entry::Mark(kind, Credited::Unsaid), at, Some(at));
    }

    /// Attaches a reward or a scolding to the performance that the trainer was watching at the time `at`.
    pub(super) fn mark(&mut self, consequence: Consequence, at: f64) {
        self.drop_deferred();
        let reached = self.outcome_reached(at);
        if self.ledger.index_at(at).is_none()
            && let Some((trick, since)) = reached
        {
            self.take_as_performed(trick, since);
        }
        let is_following = self.plan.what == Action::Follow;
        let Some(performance) = self.ledger.mark(consequence, at) else {
            return self.journal.credit(at, Credited::Nothing);
        };
        if is_following && performance.ended.is_none() {
            performance.taken = self.motor_memory.taken_by(at);
            performance.trick = performance.taken.as_ref().and_then(|taken| self.knowledge.repertoire.recognise(taken));
        }
        if let Some((trick, since)) = reached
            && performance.is_lured()
            && since >= performance.began
        {
            performance.taken = None;
            performance.trick = Some(trick);
        }
        let cue = performance.prompt.as_ref().map(|prompt| prompt.cue);
        let tuple = performance.trick.and_then(|trick| self.knowledge.tuples.get(trick, cue));
        if consequence != Consequence::Bad {
            self.habituation.reward();
            if tuple.is_some_and(|tuple| tuple.reliability() < SURPRISE_BELOW) {
                self.show(Feeling::Surprised);
            }
        }
    }

    /// Returns the trick whose outcome, such as being on the mat, had most lately come about at the time `at`, and when
    /// it did.
    fn outcome_reached(&self, at: f64) -> Option<(Trick, f64)> {
        let reached = self.knowledge.repertoire.skills.iter().filter_map(|skill| {
            let span = self.knowledge.percepts.latest_span(skill.talent()?.outcome?);
            (span.start..=span.end + SLOWEST_REACTION).contains(&at).then_some((skill.trick, span.start))
        });
        reached.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Enters a trick in the ledger that the creature did not choose, but whose outcome it has brought about, so that
    /// the trick can have the credit.
    fn take_as_performed(&mut self, trick: Trick, since: f64) {
        let Some(style) = self.knowledge.repertoire.get(trick).map(|skill| skill.shaping.usual()) else { return };
        let began = since.max(self.ledger.last().and_then(|last| last.ended).unwrap_or(since)).min(self.now);
        self.ledger.end(self.now);
        self.journal.end_trick(self.now);
        self.ledger.begin(Some(trick), None, self.context(), began);
        if let Some(performance) = self.ledger.last_mut() {
            performance.links.push(Link { trick, began, style });
            performance.was_unplanned = true;
        }
        self.ledger.end(self.now);
        self.journal.note(Entry::Trick(Some(trick)), began, Some(self.now));
    }

    pub(super) fn take_treat(&mut self, at: f64, worth: u32, is_speech_coming: bool) {
        self.credit_treat();
        self.journal.note(Entry::Mark(MarkKind::Treat, Credited::Unsaid), at, Some(at));
        self.motives.eat();
        self.motives.kernel.feel(TREAT_JOY * worth as f32, 0.0);
        self.tossed_treat = Some(TossedTreat { at, worth });
        // A word that is still being said may be a marker, which came first.
        if !is_speech_coming || self.clicker.is_pending() || self.plan.what == Action::Follow {
            self.credit_treat();
        }
        self.seek_food();
    }

    /// Gives the credit for a treat that was tossed during a word, once that word has been heard.
    pub(super) fn credit_treat_when_due(&mut self, is_speech_coming: bool) {
        if self.tossed_treat.is_some_and(|treat| !is_speech_coming || self.now >= treat.at + MAX_TREAT_DELAY_SECONDS) {
            self.credit_treat();
        }
    }

    /// Pairs the latest treat with the markers before it, and counts it as a reward unless one of them already has.
    pub(super) fn credit_treat(&mut self) {
        let Some(TossedTreat { at, worth }) = self.tossed_treat.take() else { return };
        let was_clicked = self.clicker.is_pending();
        let was_promised = self.clicker.has_promised() | self.knowledge.keep_promises();
        if was_clicked {
            self.clicker.pair_with_treat();
        }
        if !was_promised {
            self.mark(Consequence::Good(TREAT_WORTH), at);
        }
        // A marker blocks other signals from learning what it already foretells.
        if !was_promised && !was_clicked {
            let rewarded = self.ledger.last().filter(|last| last.outcome.is_some_and(|(_, marked)| marked == at));
            self.knowledge.pair_signals_with_treat(at, rewarded);
        }
        // The marker may have been credited already, before the treat showed how much it was worth.
        if worth > 1 && self.ledger.add_extra_treats(worth - 1, at - PROMISE_SECONDS) {
            self.knowledge.reward_again(worth - 1);
        }
        self.revision += 1;
    }

    fn seek_food(&mut self) {
        let plan = if self.sees(EAT.when) { EAT } else { LOOK_FOR_FOOD };
        if plan != EAT || self.plan != EAT {
            self.start(plan, None);
        }
    }
}
