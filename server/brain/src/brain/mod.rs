//! One tick of a mind: perceive, assign credit, and choose what to do.

mod action_selection;
mod cue_response;
mod edit;
mod explain;
mod inspect;
mod listen;
mod marking;
mod recall;
mod respond;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::chain::Gap;
use crate::circumstance::{Circumstance, Circumstances, Context};
use crate::credit::Knowledge;
use crate::habituation::Habituation;
use crate::hearing::Tone;
use crate::journal::{Credited, Journal, Outcome, Prompting};
use crate::kernel::{Disposition, Temper};
use crate::ledger::{Consequence, Ledger, Performance};
use crate::marker::{Association, Marker};
use crate::motion::{MotorMemory, Path};
use crate::motives::Motives;
use crate::percept::{Activation, Observation, Percept};
use crate::repertoire::{Form, Repertoire};
use crate::stimulus_control::StimulusControl;
use crate::tuple::{EAT, LOOK_FOR_FOOD, NUZZLE, TupleSpec, WAIT};
use crate::{Action, Activity, Feeling, Reaction, Situation, Stimulus, Talent, Target, Temperament, Trick};
use cue_response::RecognisedCue;
pub use edit::EditError;
use explain::Reason;
use marking::TossedTreat;

/// The creature is disappointed when a trick goes unrewarded, if its chance of a reward (less that of a scolding) was
/// above this.
const DISAPPOINTMENT_ABOVE: f32 = 0.7;
/// How long after speech the creature waits before it offers a trick.
const LISTENING_SECONDS: f64 = 0.6;
/// The longest time from the end of one word to the start of the next, for the two to be heard as a pair.
const PAIR_SECONDS: f64 = 2.0;
/// The most time that one tick counts for. A longer gap between ticks is sleep, in which no drive rises.
const LONGEST_TICK_SECONDS: f64 = 1.0;

/// A creature's mind. The same seed and the same inputs give the same life.
pub struct Brain {
    knowledge: Knowledge,
    clicker: Marker,
    stimulus_control: StimulusControl,
    ledger: Ledger,
    motives: Motives,
    habituation: Habituation,
    motor_memory: MotorMemory,
    journal: Journal,
    random: ChaCha8Rng,
    now: f64,
    /// The total seconds that the creature has been awake.
    age: f64,
    /// The name of the trainer that the creature is attending to.
    trainer: Arc<str>,
    /// Each trainer's usual tone of voice.
    tones: BTreeMap<Arc<str>, Tone>,
    plan: TupleSpec,
    activity: Activity,
    reason: Reason,
    /// The time at which the next trick is offered unasked. None before the first tick.
    next_offer: Option<f64>,
    /// The time until which the creature offers no trick unasked, because somebody is speaking or has just spoken.
    listening_until: f64,
    /// The trick whose cue the last word nearly matched. The creature is more likely to offer it next.
    near_miss: Option<Trick>,
    /// A cue whose response is put off, and the time at which to obey it. A reward before then shows that the word
    /// meant something else.
    deferred: Option<(RecognisedCue, f64)>,
    tossed_treat: Option<TossedTreat>,
    /// The circumstances that have come about, and that the creature has yet to react to.
    opportunities: Circumstances,
    position: Vec2,
    /// When the trainer last did anything. None if they have not since the creature woke.
    last_engaged: Option<f64>,
    revision: u64,
    reactions: Vec<Reaction>,
}

impl Brain {
    /// Creates an untrained brain that can offer these tricks, each given as a name or a [`Talent`].
    pub fn new(tricks: impl IntoIterator<Item = impl Into<Talent>>, seed: u64) -> Self {
        Self {
            knowledge: Knowledge::new(Repertoire::new(tricks.into_iter().map(Into::into).collect())),
            clicker: Marker::established(Association::default()),
            stimulus_control: StimulusControl::default(),
            ledger: Ledger::default(),
            motives: Motives::new(Temper::default(), Temperament::Steady),
            habituation: Habituation::default(),
            motor_memory: MotorMemory::default(),
            journal: Journal::default(),
            random: ChaCha8Rng::seed_from_u64(seed),
            now: 0.0,
            age: 0.0,
            trainer: Arc::default(),
            tones: BTreeMap::new(),
            plan: WAIT,
            activity: Activity::new(Action::Wait, Target::Trainer, 0.0),
            reason: Reason::Awake,
            next_offer: None,
            listening_until: f64::MIN,
            near_miss: None,
            deferred: None,
            tossed_treat: None,
            opportunities: Circumstances::default(),
            position: Vec2::ZERO,
            last_engaged: None,
            revision: 0,
            reactions: Vec::new(),
        }
    }

    /// Gives a new brain a temperament, and that temperament's usual mood. Recalling a [`Memory`](crate::Memory)
    /// replaces both.
    pub fn with_temperament(self, temperament: Temperament) -> Self {
        let Disposition { valence, arousal, .. } = temperament.traits().disposition;
        Self { motives: Motives::new(Temper { valence, arousal, ..Temper::default() }, temperament), ..self }
    }

    /// Restarts the brain's random choices from another seed.
    #[doc(hidden)]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed), ..self }
    }

    /// The temperament that the creature was born with.
    pub fn temperament(&self) -> Temperament {
        self.motives.temperament
    }

    /// What the body should be doing. It changes in [`Brain::tick`], and when the trick under way is forgotten.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// The creature's present drives and mood.
    pub fn temper(&self) -> Temper {
        self.motives.kernel.temper()
    }

    /// How far a sound has pricked the creature's ears, from 0 to 1.
    pub fn ears(&self) -> f32 {
        self.habituation.ears(self.now)
    }

    /// The name of one of this brain's tricks. It is empty for one that has been forgotten.
    pub fn trick_name(&self, trick: Trick) -> &str {
        self.knowledge.repertoire.name(trick)
    }

    /// The path to take for a trick that was learned by luring.
    pub fn trick_path(&self, trick: Trick) -> Option<&Path> {
        if let Form::Lured(path) = &self.knowledge.repertoire.get(trick)?.form { Some(path) } else { None }
    }

    /// Sets the trainer from whom the following stimuli come. Each trainer's voice has word models of its own.
    pub fn attend_to(&mut self, trainer: &str) {
        if *self.trainer != *trainer {
            self.trainer = trainer.into();
        }
    }

    /// A counter that changes whenever [`Brain::memory`] has something new to save.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Advances the brain to `now`, in seconds, and returns the reactions that an onlooker could notice. Call it some
    /// 20 times a second, with all that has happened since the last call.
    pub fn tick(
        &mut self,
        now: f64,
        situation: Situation,
        stimuli: impl IntoIterator<Item = Stimulus>,
    ) -> Vec<Reaction> {
        let is_first_tick = self.next_offer.is_none();
        let seconds = if is_first_tick { 0.0 } else { (now - self.now).clamp(0.0, LONGEST_TICK_SECONDS) };
        self.now = now;
        self.age += seconds;
        if is_first_tick {
            self.start(WAIT, None);
        }
        self.perceive_situation(&situation);

        let clicker = self.clicker.association;
        let motive = self.motives.kernel.motive();
        self.clicker.tick(now);
        let has_marker_faded = self.knowledge.tick_markers(now);
        for stimulus in stimuli {
            self.respond(stimulus, situation.speech);
        }
        self.credit_treat_when_due(situation.speech);
        self.motives.tick(seconds as f32, self.plan.what, &situation);
        if self.clicker.association != clicker || has_marker_faded || self.motives.kernel.motive() != motive {
            self.revision += 1;
        }

        while let Some(performance) = self.ledger.take_due(now, situation.speech) {
            self.learn_from(performance);
        }
        self.obey_deferred(situation.speech);
        self.select_action(situation.finished);
        std::mem::take(&mut self.reactions)
    }

    /// Assigns credit at once for the rewards and scoldings that are still pending. Call it before saving a brain for
    /// the last time.
    pub fn settle(&mut self) {
        self.credit_treat();
        while let Some(performance) = self.ledger.take_marked() {
            self.learn_from(performance);
        }
        self.revision += 1;
    }

    /// Activates the percepts for what is present, and records the body's motion while it follows a lure.
    fn perceive_situation(&mut self, situation: &Situation) {
        let &Situation { food, trainer_away, lure, ball, butterfly, .. } = situation;
        for (percept, is_present) in [(Percept::Food, food), (Percept::Lure, lure)] {
            if is_present {
                self.notice(percept, self.now);
            }
        }
        let mut flagged = Circumstances::default();
        flagged.set(Circumstance::TrainerAway, trainer_away);
        flagged.set(Circumstance::Ball, ball);
        flagged.set(Circumstance::Butterfly, butterfly);
        let present = situation.circumstances.union(flagged);
        let begun = self.knowledge.percepts.perceive_circumstances(present, self.now);
        self.opportunities = self.opportunities.union(begun).intersection(present);
        if situation.body.place.is_finite() {
            self.position = situation.body.place;
        }
        if lure || begun.iter().any(Circumstance::is_trainers_thing) {
            self.engage();
        }
        if self.plan.what == Action::Follow {
            self.motor_memory.record(self.now, situation.body);
        }
        if situation.speech {
            self.listening_until = self.now + LISTENING_SECONDS;
            self.habituation.listen(self.now);
        }
    }

    fn notice(&mut self, percept: Percept, began: f64) {
        let activation = self.activation(Observation::Plain(percept), began);
        self.knowledge.percepts.perceive(&activation, &[]);
    }

    fn context(&self) -> Context {
        Context { present: self.knowledge.percepts.present(), position: self.position }
    }

    /// Describes something that the creature has just noticed, and that began at the time `began`.
    fn activation(&self, observation: Observation, began: f64) -> Activation {
        let is_word = matches!(observation, Observation::Spoken(..) | Observation::Typed(_));
        let last = if is_word { self.knowledge.percepts.activations(observation.leaf()).next_back() } else { None };
        let word_before = last
            .filter(|last| began - last.noticed <= PAIR_SECONDS && !self.ledger.has_reward_within(last.began..began))
            .filter(|last| !self.is_praise_before(last, began))
            .filter(|last| last.observation.halves().is_none() && observation.halves().is_none())
            .map(|last| (last.observation.clone(), last.began));
        Activation {
            began,
            noticed: self.now,
            observation,
            context: self.context(),
            word_before,
            follows_reward: is_word && self.follows_reward(began),
        }
    }

    /// Whether the word `last` was praise for one trick, and the word that began at the time `next` belongs to another.
    fn is_praise_before(&self, last: &Activation, next: f64) -> bool {
        last.follows_reward && self.ledger.last().is_some_and(|it| (last.began..next).contains(&it.began))
    }

    /// Whether a word that began at this time came during a reward or soon after it, and before the next trick.
    fn follows_reward(&self, began: f64) -> bool {
        let is_taking_reward = [EAT, LOOK_FOR_FOOD, NUZZLE].contains(&self.plan) && began >= self.activity.since;
        is_taking_reward || self.ledger.follows_reward(began)
    }

    fn sees(&self, percept: Percept) -> bool {
        self.knowledge.percepts.is_active(percept, self.now)
    }

    /// Runs credit assignment for a finished performance, records the result, and shows any feeling about it.
    fn learn_from(&mut self, performance: Performance) {
        let outcome = performance.outcome;
        let led_on = performance.led_on;
        let began = performance.began;
        let prompting = match performance.prompt {
            _ if performance.is_lured() => Prompting::Lured,
            Some(_) => Prompting::Cued,
            None => Prompting::Unasked,
        };
        let follows_offer = performance.after.is_some_and(|before| before.cue.is_none() && before.gap == Gap::Nothing);
        let has_path = performance.taken.is_some();
        let credit = self.knowledge.assign_credit(performance, self.now, &mut self.random);
        self.revision += 1;

        if let Some((consequence, at)) = outcome {
            let credited = match credit.to {
                Some((trick, began)) => Credited::To(Some(trick), began),
                None if has_path => Credited::To(None, began),
                None => Credited::Nothing,
            };
            self.journal.credit(at, credited);
            if consequence != Consequence::Bad && credited != Credited::Nothing {
                match prompting {
                    Prompting::Cued => self.stimulus_control.count_cued_reward(follows_offer),
                    _ => self.stimulus_control.count_uncued_reward(),
                }
            }
        }
        if let Some(skill) = credit.to.and_then(|(trick, _)| self.knowledge.repertoire.get(trick)) {
            let outcome = match outcome {
                Some((Consequence::Good(_), _)) => Outcome::Rewarded,
                Some((Consequence::Bad, _)) => Outcome::Scolded,
                None => Outcome::Unrewarded,
            };
            self.journal.count(self.age, skill.key.clone(), prompting, outcome);
        }
        if credit.discovery.is_some() {
            self.show(Feeling::Inspired);
        } else if outcome.is_none() && !led_on && credit.expected > DISAPPOINTMENT_ABOVE {
            self.show(Feeling::Disappointed);
        }
    }

    fn show(&mut self, feeling: Feeling) {
        let (valence, arousal) = match feeling {
            Feeling::Expectant => (0.04, 0.1),
            Feeling::Surprised => (0.1, 0.25),
            Feeling::Disappointed => (-0.12, -0.05),
            Feeling::Pleased => (0.3, -0.05),
            Feeling::Sorry => (-0.5, 0.2),
            Feeling::Inspired => (0.3, 0.3),
        };
        self.motives.kernel.feel(valence, arousal);
        self.reactions.push(Reaction::Shows(feeling));
    }
}
