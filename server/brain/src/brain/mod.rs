//! One tick of a mind: perceive, assign credit, and choose what to do.

mod recall;

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::choice::Chooser;
use crate::clicker::Clicker;
use crate::credit::Knowledge;
use crate::hearing::{Word, among_rivals};
use crate::ledger::{Consequence, Ledger, Prompt};
use crate::percept::{Activation, CueId, Observation, PerceptTree};
use crate::tuple::{APPROACH, COWER, EAT, LOOK_FOR_FOOD, NUZZLE, Plan, Tuple, Tuples, Until, WAIT};
use crate::{Action, Activity, Feeling, Reaction, Situation, Stimulus, Trick};

const TREAT_WORTH: f32 = 1.0;
const PET_WORTH: f32 = 0.7;
/// A reward for a less reliable tuple is a surprise, and so is none for a more reliable one.
const SURPRISE_BELOW: f32 = 0.2;
const DISAPPOINTMENT_ABOVE: f32 = 0.7;

/// The pause between offers. It outlasts a slow click, so that no click could be meant for two tricks.
const PAUSE_SECONDS: std::ops::Range<f64> = 1.2..2.0;
/// No offer starts during a word or this soon after it, but talk delays one by no more than the patience.
const LISTENING_SECONDS: f64 = 0.6;
const PATIENCE_SECONDS: f64 = 2.5;
/// A word that begins this early in a trick may be the trainer naming it.
const NAMING_SECONDS: f64 = 1.2;

/// Misfits: up to the first is a sure match, and up to the second a near miss.
const SURE: f32 = 0.8;
const NEAR_MISS: f32 = 1.15;
/// The novelty that a cue needs for value to flow back through it.
const PROPAGATING_NOVELTY: f32 = 0.7;

/// A creature's mind. The same seed and the same inputs give the same life.
pub struct Brain {
    tricks: Vec<String>,
    knowledge: Knowledge,
    clicker: Clicker,
    ledger: Ledger,
    chooser: Chooser,
    random: ChaCha8Rng,
    now: f64,
    plan: Plan,
    since: f64,
    /// None until the first tick has told the time.
    next_offer: Option<f64>,
    listening_until: f64,
    /// The trick whose cue the last word nearly was.
    hunch: Option<Trick>,
    revision: u64,
    reactions: Vec<Reaction>,
}

impl Brain {
    /// An untrained brain that can offer these tricks.
    pub fn new(tricks: impl IntoIterator<Item = impl Into<String>>, seed: u64) -> Self {
        let tricks: Vec<String> = tricks.into_iter().map(Into::into).collect();
        Self {
            knowledge: Knowledge { percepts: PerceptTree::default(), tuples: Tuples::new(tricks.len()), next_id: 1 },
            clicker: Clicker::default(),
            ledger: Ledger::default(),
            chooser: Chooser::new(tricks.len()),
            random: ChaCha8Rng::seed_from_u64(seed),
            now: 0.0,
            plan: WAIT,
            since: 0.0,
            next_offer: None,
            listening_until: f64::MIN,
            hunch: None,
            revision: 0,
            reactions: Vec::new(),
            tricks,
        }
    }

    pub fn activity(&self) -> Activity {
        Activity { action: self.plan.what, target: self.plan.to, since: self.since }
    }

    /// The name of one of this brain's tricks.
    pub fn trick_name(&self, trick: Trick) -> &str {
        self.tricks.get(trick.0).map_or("", String::as_str)
    }

    /// Changes whenever [`Brain::memory`] may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Lives until `now`. Call it some 20 times a second.
    pub fn tick(
        &mut self,
        now: f64,
        situation: Situation,
        stimuli: impl IntoIterator<Item = Stimulus>,
    ) -> Vec<Reaction> {
        self.now = now;
        if self.next_offer.is_none() {
            self.start(WAIT, None);
        }
        for (present, observation) in
            [(situation.food, Observation::Food), (situation.trainer_away, Observation::TrainerAway)]
        {
            if present {
                self.perceive(observation, now);
            }
        }
        if situation.speech {
            self.listening_until = now + LISTENING_SECONDS;
        }

        let charge = self.clicker.charge;
        self.clicker.tick(now);
        stimuli.into_iter().for_each(|stimulus| self.respond(stimulus));
        self.revision += u64::from(self.clicker.charge != charge);

        while let Some(performance) = self.ledger.take_due(now, situation.speech) {
            let expected = self.knowledge.assign_credit(&performance, now);
            if performance.outcome.is_none() && expected > DISAPPOINTMENT_ABOVE {
                self.show(Feeling::Disappointed);
            }
            self.revision += 1;
        }
        self.carry_on(situation.finished);
        std::mem::take(&mut self.reactions)
    }

    /// Learns at once from rewards that it is still weighing. Call it before putting a brain away.
    pub fn settle(&mut self) {
        while let Some(performance) = self.ledger.take_marked() {
            self.knowledge.assign_credit(&performance, self.now);
            self.revision += 1;
        }
    }

    fn perceive(&mut self, observation: Observation, began: f64) -> (Activation, Vec<(CueId, f32)>) {
        let activation = Activation { began, noticed: self.now, observation };
        let misfits = self.knowledge.percepts.perceive(&activation);
        (activation, misfits)
    }

    fn respond(&mut self, stimulus: Stimulus) {
        match stimulus {
            Stimulus::Click { at } => {
                self.perceive(Observation::Click, at);
                if let Some(worth) = self.clicker.click(self.now) {
                    self.show(Feeling::Expectant);
                    self.mark(Consequence::Good(worth), at);
                    self.seek_food();
                }
            }
            Stimulus::Treat { at } => {
                if !self.clicker.treat() {
                    self.mark(Consequence::Good(TREAT_WORTH), at);
                }
                self.seek_food();
            }
            Stimulus::Pet { at } => {
                self.perceive(Observation::Touch, at);
                self.show(Feeling::Pleased);
                self.mark(Consequence::Good(PET_WORTH), at);
                self.start(NUZZLE, None);
            }
            Stimulus::Scold { at } => {
                self.perceive(Observation::Scolding, at);
                self.show(Feeling::Sorry);
                self.mark(Consequence::Bad, at);
                self.start(COWER, None);
            }
            Stimulus::Word { sound, second_guess, at } => {
                let words = [sound].into_iter().chain(second_guess).map(Word::new).filter(Word::is_distinct);
                let guesses = words.map(|word| Observation::Spoken(Arc::new(word))).collect();
                if let Some(observation) = self.knowledge.percepts.likeliest(guesses) {
                    self.hear(observation, at);
                }
            }
            Stimulus::TypedWord { word, at } => self.hear(Observation::Typed(word), at),
        }
    }

    fn show(&mut self, feeling: Feeling) {
        self.reactions.push(Reaction::Shows(feeling));
    }

    fn mark(&mut self, consequence: Consequence, at: f64) {
        let tuple = self.ledger.mark(consequence, at).and_then(|performance| {
            self.knowledge.tuples.get(performance.trick, performance.prompt.as_ref().map(|prompt| prompt.cue))
        });
        if consequence != Consequence::Bad && tuple.is_some_and(|tuple| tuple.reliability() < SURPRISE_BELOW) {
            self.show(Feeling::Surprised);
        }
    }

    fn seek_food(&mut self) {
        let plan = if self.applies(EAT) { EAT } else { LOOK_FOR_FOOD };
        if plan != EAT || self.plan != EAT {
            self.start(plan, None);
        }
    }

    /// A reliable cued tuple wins outright, and interrupts whatever is under way.
    fn hear(&mut self, observation: Observation, began: f64) {
        let (word, misfits) = self.perceive(observation, began);
        self.listening_until = self.now + LISTENING_SECONDS;
        let tuples = &self.knowledge.tuples;
        let with_tuples = misfits.iter().filter_map(|&(cue, misfit)| Some((cue, misfit, tuples.of_cue(cue)?)));
        let candidates = with_tuples.filter(|(_, _, tuple)| tuple.obedience() > 0.0);
        let rivals = |trick: Trick| candidates.clone().filter(move |rival| rival.2.trick != trick).map(|rival| rival.1);
        // Between two models of one word, the more reliable wins.
        let rank = |misfit: f32, tuple: &Tuple| misfit - 0.1 * tuple.reliability().min(0.5);
        let best = candidates
            .clone()
            .min_by(|a, b| rank(a.1, a.2).total_cmp(&rank(b.1, b.2)))
            .map(|(cue, misfit, tuple)| (cue, among_rivals(misfit, rivals(tuple.trick)), tuple))
            .filter(|(_, misfit, tuple)| *misfit <= NEAR_MISS && !self.is_naming_another(tuple.trick, began));
        self.hunch = best.filter(|(_, misfit, _)| *misfit > 1.0).map(|(_, _, tuple)| tuple.trick);

        let known = best.filter(|(_, misfit, _)| *misfit <= 1.0);
        self.reactions.push(Reaction::Heard { known: known.is_some() });
        let Some((cue, misfit, tuple)) = known else { return };
        let (trick, plan, value) = (tuple.trick, tuple.plan(), tuple.value());
        if self.random.random::<f32>() >= tuple.obedience() || self.has_answered(trick, &word) {
            return;
        }
        if self.knowledge.percepts.novelty(plan.when, self.now) >= PROPAGATING_NOVELTY {
            self.ledger.propagate(trick, value.max(0.0), began);
        }
        let interrupts = self.ledger.last().is_some_and(|last| last.trick != trick && last.ended.is_none());
        self.start(plan, Some(Prompt { cue, word, doubtful: interrupts && misfit > SURE }));
    }

    /// Whether the word came at the start of some other trick that is being taught and has no cue
    /// yet. It is then more likely a new word that sounds like an old one.
    fn is_naming_another(&self, cued: Trick, began: f64) -> bool {
        let tuples = &self.knowledge.tuples;
        self.ledger.last().is_some_and(|last| {
            let is_being_taught = tuples.get(last.trick, None).is_some_and(|tuple| {
                tuple.why.rewards.trials().len() >= 2
                    && tuple.why.rewards.since_last() <= 1
                    && tuple.reliability() > 0.3
            });
            last.trick != cued
                && (-0.1..NAMING_SECONDS).contains(&(began - last.began))
                && is_being_taught
                && !tuples.is_on_cue(last.trick)
        })
    }

    /// Whether a click has already closed the trick that the word went with.
    fn has_answered(&self, cued: Trick, word: &Activation) -> bool {
        self.ledger.last().is_some_and(|last| match last.outcome {
            Some((Consequence::Good(_), at)) => word.began < at || (last.trick == cued && last.attends_to(word)),
            _ => false,
        })
    }

    fn carry_on(&mut self, finished: bool) {
        let is_over = match self.plan.until {
            // `finished` was about the activity before any that this tick began.
            Until::Finished => finished && self.since < self.now,
            Until::Seconds(seconds) => self.now - self.since >= seconds || self.applies(EAT),
            Until::Whenever => true,
        };
        if !is_over {
            return;
        }
        if let Some(plan) = [EAT, APPROACH].into_iter().find(|&plan| self.applies(plan)) {
            self.start(plan, None);
        } else if self.plan != WAIT {
            self.start(WAIT, None);
        } else if self.next_offer.is_some_and(|due| self.now >= self.listening_until.clamp(due, due + PATIENCE_SECONDS))
        {
            let tuples = &self.knowledge.tuples;
            let offer = self.chooser.offer(tuples, self.hunch, &mut self.random);
            if let Some(plan) = offer.and_then(|trick| tuples.get(trick, None)).map(Tuple::plan) {
                self.start(plan, None);
            }
        }
    }

    fn applies(&self, plan: Plan) -> bool {
        self.knowledge.percepts.is_active(plan.when, self.now)
    }

    fn start(&mut self, plan: Plan, prompt: Option<Prompt>) {
        self.ledger.end(self.now);
        (self.plan, self.since) = (plan, self.now);
        self.next_offer = Some(self.now + self.random.random_range(PAUSE_SECONDS));
        if plan != WAIT {
            self.hunch = None;
        }
        if let Action::Trick(trick) = plan.what {
            self.ledger.begin(trick, prompt, self.now);
            self.chooser.note_performed(trick);
        }
    }
}
