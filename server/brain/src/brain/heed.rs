//! From a word, a gesture or a throw to the trick that it asks for.

use rand::RngExt;

use super::explain::Reason;
use super::{Brain, LISTENING_SECONDS};
use crate::choice::nerve;
use crate::cue::CueId;
use crate::hearing::among_rivals;
use crate::journal::Entry;
use crate::ledger::{Consequence, Prompt};
use crate::percept::{Activation, Observation, Reading, SURE};
use crate::tuple::Tuple;
use crate::{Action, Miss, Reaction, Trick};

/// A misfit up to this may yet be the cue.
const NEAR_MISS: f32 = 1.15;
/// A word that begins this early in a trick may be the trainer naming it. A click would show so within the second time.
const NAMING_SECONDS: f64 = 1.2;
const DEFERRING_SECONDS: f64 = 0.7;
/// A sound with less interest than this no longer holds up an offer.
const HABITUATED: f32 = 0.3;
/// The chance that it runs after a ball that has no meaning yet.
const PLAYFULNESS: f32 = 0.8;

/// A signal, and the tuple that it matched.
pub(super) struct Heeded {
    word: Activation,
    cue: CueId,
    trick: Trick,
    misfit: f32,
}

/// Why a signal that matched no cue was missed, if it was spoken and there is anything to tell.
fn why_missed(observation: &Observation, near_cue: Option<CueId>) -> Option<Miss> {
    match observation {
        Observation::Spoken(word, _) if word.sound().is_clipped() => Some(Miss::Clipped),
        Observation::Spoken(..) => near_cue.map(|cue| Miss::Close { cue }),
        _ => None,
    }
}

impl Brain {
    pub(super) fn heed(&mut self, observation: Observation, began: f64) {
        self.heed_reading(self.knowledge.percepts.read(observation), began);
    }

    /// A reliable cued tuple wins outright, and interrupts whatever is under way.
    pub(super) fn heed_reading(&mut self, Reading { observation, misfits }: Reading, began: f64) {
        let word = Activation { began, noticed: self.now, observation };
        self.knowledge.percepts.perceive(&word, &misfits);
        let best = self.best_match(&misfits).filter(|(.., misfit)| *misfit <= NEAR_MISS);
        let best = best.map(|(cue, trick, misfit)| Heeded { word: word.clone(), cue, trick, misfit });
        let is_naming = best.as_ref().is_some_and(|best| self.may_be_naming_another(best));
        self.hunch = best.as_ref().filter(|best| best.misfit > 1.0 && !is_naming).map(|best| best.trick);

        let near_cue = best.as_ref().filter(|best| best.misfit > 1.0).map(|best| best.cue);
        let known = best.filter(|best| best.misfit <= 1.0);
        let interest = match &word.observation {
            Observation::Spoken(sound, _) if known.is_none() => self.habituation.hear(sound, self.now),
            _ => 1.0,
        };
        self.habituation.prick(interest, self.now);
        self.listening_until = self.now + if interest > HABITUATED { LISTENING_SECONDS } else { 0.0 };

        self.drop_deferred();
        match known {
            Some(heeded) if !is_naming => self.obey(heeded),
            Some(heeded) if self.ledger.last().is_some_and(|last| last.outcome.is_none()) => {
                self.deferred = Some((heeded, self.now + DEFERRING_SECONDS));
            }
            Some(_) => self.acknowledge(&word, None),
            None => {
                self.acknowledge(&word, None);
                self.reactions.extend(why_missed(&word.observation, near_cue).map(Reaction::Missed));
            }
        }
        if matches!(word.observation, Observation::Throw) && self.activity.since < self.now {
            self.run_after_ball();
        }
    }

    /// No reward has come, so the word was the cue that it sounded like.
    pub(super) fn obey_deferred(&mut self) {
        let Some((_, due)) = &mut self.deferred else { return };
        if matches!(self.plan.what, Action::Trick(trick) if self.knowledge.repertoire.is_long(trick)) {
            *due = self.now + DEFERRING_SECONDS;
        }
        if let Some((heeded, _)) = self.deferred.take_if(|(_, due)| self.now >= *due) {
            self.obey(heeded);
        }
    }

    pub(super) fn drop_deferred(&mut self) {
        if let Some((heeded, _)) = self.deferred.take() {
            self.acknowledge(&heeded.word, None);
        }
    }

    fn best_match(&self, misfits: &[(CueId, f32)]) -> Option<(CueId, Trick, f32)> {
        let tuples = &self.knowledge.tuples;
        let with_tuples = misfits.iter().filter_map(|&(cue, misfit)| Some((cue, misfit, tuples.of_cue(cue)?)));
        let candidates = with_tuples.filter(|(_, _, tuple)| tuple.obedience() > 0.0);
        let rivals = |trick: Trick| candidates.clone().filter(move |rival| rival.2.trick != trick).map(|rival| rival.1);
        // Between two models of one word, the more reliable wins.
        let rank = |misfit: f32, tuple: &Tuple| misfit - 0.1 * tuple.reliability().min(0.5);
        let best = candidates.clone().min_by(|a, b| rank(a.1, a.2).total_cmp(&rank(b.1, b.2)));
        best.map(|(cue, misfit, tuple)| (cue, tuple.trick, among_rivals(misfit, rivals(tuple.trick))))
    }

    fn acknowledge(&mut self, word: &Activation, cue: Option<CueId>) {
        let known = cue.is_some();
        let (kind, reaction) = match word.observation {
            Observation::Gesture(_) => ("gesture", Some(Reaction::Saw { known })),
            Observation::Throw => ("throw", None),
            _ => ("word", Some(Reaction::Heard { known })),
        };
        self.reactions.extend(reaction);
        self.journal.note(Entry::Signal(kind, cue), word.began, Some(word.noticed));
    }

    fn obey(&mut self, Heeded { word, cue, trick, misfit }: Heeded) {
        self.acknowledge(&word, Some(cue));
        let Some(tuple) = self.knowledge.tuples.get(trick, Some(cue)) else { return };
        let reason = Reason::Cued { trick, cue, reliability: tuple.reliability() };
        if self.random.random::<f32>() >= tuple.obedience() || self.has_answered(trick, &word) {
            return;
        }
        let interrupts = self.ledger.last().is_some_and(|last| last.trick != Some(trick) && last.ended.is_none());
        let prompt = Prompt { cue, word, doubtful: interrupts && misfit > SURE };
        if self.carry_into_chain(trick, &prompt) {
            return;
        }
        let longer = self.longer_guess(trick, cue);
        self.start(Tuple::new(longer.unwrap_or(trick), Some(cue)).plan(), Some(prompt));
        self.reason = longer.map_or(reason, |chain| Reason::Guessed { chain, cue });
        if self.knowledge.is_novel(cue, self.now) {
            self.ledger.lead_on();
        }
    }

    /// A chain to try on its first link's cue: one that it has just begun, or one that pays when the link has not.
    fn longer_guess(&self, trick: Trick, cue: CueId) -> Option<Trick> {
        let (repertoire, tuples) = (&self.knowledge.repertoire, &self.knowledge.tuples);
        let has_just_begun = |chain: Trick| {
            self.plan.what == Action::Trick(chain) && self.ledger.last().is_some_and(|last| last.links.len() == 1)
        };
        let misses = |trick: Trick| tuples.get(trick, Some(cue)).map_or(0, |tuple| tuple.why.rewards.since_last());
        let is_promising = |general: &Tuple| match tuples.get(general.trick, Some(cue)) {
            Some(tried) => tried.why.practice > 0 && misses(general.trick) < misses(trick).max(1),
            None => misses(trick) > 0 && general.reliability() > 0.2,
        };
        let chains = tuples.0.iter().filter(|it| it.cue.is_none() && repertoire.begins_with(it.trick, trick));
        let chains = chains.filter(|it| has_just_begun(it.trick) || is_promising(it));
        chains.max_by(|a, b| a.reliability().total_cmp(&b.reliability())).map(|tuple| tuple.trick)
    }

    /// Whether the word came at the start of some other trick that is being taught. It may then be
    /// a new word that sounds like an old one, or an old one that is being moved.
    fn may_be_naming_another(&self, heeded: &Heeded) -> bool {
        let Some(last) = self.ledger.last().filter(|last| last.prompt.is_none()) else { return false };
        let (repertoire, tuples) = (&self.knowledge.repertoire, &self.knowledge.tuples);
        let is_other = |trick: Trick| !repertoire.links(trick).contains(&heeded.trick) && trick != heeded.trick;
        if matches!(heeded.word.observation, Observation::Throw) {
            return false;
        } else if self.plan.what == Action::Follow {
            return self
                .motor_memory
                .taken_by(self.now)
                .is_some_and(|it| repertoire.recognise(&it).is_some_and(is_other));
        }
        let is_being_taught = |tuple: &Tuple| {
            tuple.why.rewards.trials().len() >= 2 && tuple.why.rewards.since_last() <= 1 && tuple.reliability() > 0.3
        };
        let is_its_rest = |chain: Trick| repertoire.links(chain).ends_with(repertoire.links(heeded.trick));
        (-0.1..NAMING_SECONDS).contains(&(heeded.word.began - last.began))
            && last.trick.is_some_and(|trick| {
                is_other(trick)
                    && !is_its_rest(trick)
                    && !repertoire.begins_with(trick, heeded.trick)
                    && tuples.get(trick, None).is_some_and(is_being_taught)
            })
    }

    /// Whether a click has already closed the trick that the word went with.
    fn has_answered(&self, cued: Trick, word: &Activation) -> bool {
        self.ledger.last().is_some_and(|last| match last.outcome {
            Some((Consequence::Good(_), at)) => word.began < at || (last.trick == Some(cued) && last.attends_to(word)),
            _ => false,
        })
    }

    fn run_after_ball(&mut self) {
        let is_played = |tuple: &&Tuple| tuple.cue.is_none() && self.knowledge.repertoire.needs_ball(tuple.trick);
        let games = self.knowledge.tuples.0.iter().filter(is_played);
        let Some(game) = games.max_by(|a, b| a.value().total_cmp(&b.value())) else { return };
        let (trick, plan) = (game.trick, game.plan());
        if self.is_free() && self.random.random::<f32>() < nerve(game) * PLAYFULNESS.max(game.value()) {
            self.start(plan, None);
            self.reason = Reason::Ball(trick);
        }
    }
}
