//! The percept tree: general percepts near the root, learned cues at the leaves.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::circumstance::{Circumstance, Circumstances, Context};
use crate::cue::{Cue, CueId, CueModel, Role};
use crate::gesture::Gesture;
use crate::hearing::{Bang, LONGEST_CUE, Match, Phrase};
use crate::journal::SignalKind;

/// How long a percept remembers its activations.
const MEMORY_SECONDS: f64 = 12.0;
/// The most activations that one percept remembers.
const MEMORY_LENGTH: usize = 16;
/// How long each activation counts as lasting, when novelty is measured.
const ACTIVATION_SECONDS: f64 = 0.6;
/// The time constant of the moving average of how much of the time a percept is active. A percept's novelty is 1 minus
/// that average.
const FAMILIARITY_SECONDS: f64 = 60.0;
/// The distance from a cue, as a multiple of its match threshold, within which a word or gesture counts as certainly
/// that cue.
pub(crate) const SURE_MATCH: f32 = 0.8;
/// How many dB below another phrase heard with it a phrase must be, to be taken for a bystander's.
pub(crate) const BYSTANDER_DB: f32 = 8.0;
/// The distance between two cues' models, as a multiple of the match threshold, within which the trainer is warned that
/// they are alike. A good share of one cue's words or gestures would then match the other.
const ALIKE: f32 = 1.15;

/// A node of the percept tree: something that a creature can notice. `True` is the root, and is always active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Percept {
    True,
    Sound,
    Click,
    Scolding,
    Spoken,
    Bang,
    Typed,
    Touch,
    Sight,
    Food,
    Lure,
    Gesture,
    Throw,
    /// Something that lasts, such as a thing in view.
    Present(Circumstance),
    /// A learned cue or marker. It is a child of `Spoken`, `Bang`, `Typed`, `Gesture` or `Throw`.
    Cue(CueId),
}

/// One piece of raw sense data.
#[derive(Clone)]
pub(crate) enum Observation {
    /// An event with no data of its own, such as a click, given as the inborn percept that it activates.
    Plain(Percept),
    /// A spoken phrase, and the name of the trainer who said it.
    Spoken(Arc<Phrase>, Arc<str>),
    Typed(String),
    Gesture(Arc<Gesture>),
    Throw,
    Bang(Arc<Bang>),
}

const INBORN: [Percept; 13] = {
    use Percept::*;
    [True, Sound, Click, Scolding, Spoken, Bang, Typed, Touch, Sight, Food, Lure, Gesture, Throw]
};

impl Percept {
    fn inborn_index(self) -> Option<usize> {
        INBORN.iter().position(|inborn| *inborn == self)
    }

    pub fn inborn_children(self) -> &'static [Self] {
        match self {
            Self::True => &[Self::Sound, Self::Typed, Self::Touch, Self::Sight],
            Self::Sound => &[Self::Click, Self::Scolding, Self::Spoken, Self::Bang],
            Self::Sight => &[Self::Food, Self::Lure, Self::Gesture, Self::Throw],
            _ => &[],
        }
    }

    fn recognises(self, observation: &Observation) -> bool {
        self == observation.leaf() || self.inborn_children().contains(&observation.leaf())
    }
}

impl Observation {
    /// The deepest inborn percept that recognises this observation.
    pub fn leaf(&self) -> Percept {
        match self {
            Self::Plain(percept) => *percept,
            Self::Spoken(..) => Percept::Spoken,
            Self::Typed(_) => Percept::Typed,
            Self::Gesture(_) => Percept::Gesture,
            Self::Throw => Percept::Throw,
            Self::Bang(_) => Percept::Bang,
        }
    }

    pub fn signal_kind(&self) -> SignalKind {
        match self {
            Self::Gesture(_) => SignalKind::Gesture,
            Self::Throw => SignalKind::Throw,
            _ => SignalKind::Word,
        }
    }

    /// Whether this is speech that is longer than any cue.
    pub fn is_too_long_to_keep(&self) -> bool {
        matches!(self, Self::Spoken(phrase, _) if phrase.core().len() > LONGEST_CUE)
    }

    /// Splits a signal of two words into those words. None for any other signal.
    pub fn halves(&self) -> Option<[Self; 2]> {
        match self {
            Self::Spoken(phrase, trainer) => Some(phrase.halves()?.map(|word| Self::Spoken(word, trainer.clone()))),
            Self::Typed(words) => words.split_once(' ').map(|(a, b)| [a, b].map(|word| Self::Typed(word.into()))),
            _ => None,
        }
    }
}

/// An observation, and how well each cue of its kind fits it.
pub(crate) struct Reading {
    pub observation: Observation,
    pub matches: Vec<(CueId, Match)>,
}

impl Reading {
    fn least_relative_distance(&self) -> f32 {
        self.matches.iter().map(|(_, found)| found.relative_distance).fold(f32::INFINITY, f32::min)
    }
}

/// One moment at which a percept was active.
#[derive(Clone)]
pub(crate) struct Activation {
    pub began: f64,
    /// The time of the tick that reported the activation.
    pub noticed: f64,
    pub observation: Observation,
    /// The creature's circumstances when it noticed the signal.
    pub context: Context,
    /// The word of the same kind that came just before this one, if any, and when that began.
    pub word_before: Option<(Observation, f64)>,
    /// Whether the signal came soon after a reward and before the next trick, as praise does.
    pub follows_reward: bool,
}

impl Activation {
    /// Returns this word joined to the one just before it, or by itself if there was none.
    pub fn with_word_before(&self) -> Observation {
        match (&self.word_before, &self.observation) {
            (Some((Observation::Typed(first), _)), Observation::Typed(second)) => {
                Observation::Typed(format!("{first} {second}"))
            }
            (Some((Observation::Spoken(first, _), _)), Observation::Spoken(second, trainer)) => {
                Observation::Spoken(first.followed_by(second).map_or_else(|| second.clone(), Arc::new), trainer.clone())
            }
            _ => self.observation.clone(),
        }
    }

    /// The signal's level, in dB below full scale. A signal that is no sound counts as the loudest.
    pub fn loudness(&self) -> f32 {
        if let Observation::Spoken(phrase, _) = &self.observation { phrase.loudness() } else { 0.0 }
    }

    /// The time from the signal's start to a cue that was found in it.
    pub fn seconds_to(&self, found: &Match) -> f64 {
        if let Observation::Spoken(phrase, _) = &self.observation { phrase.seconds_to(found.span.start) } else { 0.0 }
    }
}

/// When a percept was last active, and its familiarity at that moment: the share of recent time for which it had been
/// active.
#[derive(Clone, Copy)]
struct Trace {
    noticed: f64,
    familiarity: f64,
}

impl Default for Trace {
    fn default() -> Self {
        Self { noticed: f64::NEG_INFINITY, familiarity: 0.0 }
    }
}

impl Trace {
    fn familiarity(self, now: f64) -> f64 {
        self.familiarity * ((self.noticed - now) / FAMILIARITY_SECONDS).exp()
    }

    fn renew(&mut self, now: f64) {
        *self = Self {
            noticed: now,
            familiarity: (self.familiarity(now) + ACTIVATION_SECONDS / FAMILIARITY_SECONDS).min(1.0),
        };
    }
}

/// The latest span of time for which a circumstance held, and its familiarity when that span began.
#[derive(Clone, Copy)]
struct Spell {
    began: f64,
    /// When the circumstance stopped holding. It is infinite while it still holds.
    ended: f64,
    familiarity: f64,
}

impl Default for Spell {
    fn default() -> Self {
        Self { began: f64::MIN, ended: f64::MIN, familiarity: 0.0 }
    }
}

impl Spell {
    fn familiarity(self, now: f64) -> f64 {
        let end = self.ended.min(now);
        let at_end = 1.0 - (1.0 - self.familiarity) * ((self.began - end) / FAMILIARITY_SECONDS).exp();
        at_end * ((end - now) / FAMILIARITY_SECONDS).exp()
    }
}

#[derive(Default)]
pub(crate) struct PerceptTree {
    /// The circumstances that hold now.
    present: Circumstances,
    spells: [Spell; Circumstance::ALL.len()],
    pub cues: BTreeMap<CueId, Cue>,
    /// Pairs of cues that could be mistaken for each other, the lower id first.
    pub alike: BTreeSet<(CueId, CueId)>,

    /// The activity of each inborn percept. Several are updated at every tick, so they are stored inline.
    inborn_traces: [Trace; INBORN.len()],
    cue_traces: BTreeMap<CueId, Trace>,
    /// The recent activations of each cue and each kind of signal.
    memories: BTreeMap<Percept, VecDeque<Activation>>,
}

impl PerceptTree {
    pub fn present(&self) -> Circumstances {
        self.present
    }

    /// Takes in the circumstances that hold now, and returns those that have just begun to.
    pub fn perceive_circumstances(&mut self, present: Circumstances, now: f64) -> Circumstances {
        let begun = present.difference(self.present);
        for circumstance in begun.iter() {
            let spell = &mut self.spells[circumstance as usize];
            *spell = Spell { began: now, ended: f64::INFINITY, familiarity: spell.familiarity(now) };
        }
        for circumstance in self.present.difference(present).iter() {
            self.spells[circumstance as usize].ended = now;
        }
        self.present = present;
        begun
    }

    /// The latest span of time for which a circumstance held. It has no end while the circumstance still holds.
    pub fn latest_span(&self, circumstance: Circumstance) -> Range<f64> {
        let spell = self.spells[circumstance as usize];
        spell.began..spell.ended
    }

    /// Whether a signal matched a cue or a marker.
    pub fn was_activated_by(&self, cue: CueId, word: &Activation) -> bool {
        self.activations(Percept::Cue(cue)).any(|it| it.noticed == word.noticed)
    }

    /// Matches an observation against each cue and marker of its own kind, except the pairs. The other cues never see
    /// it, which spares the costly word models.
    pub fn read(&self, observation: Observation) -> Reading {
        let cues = self.cues.iter().filter(|(_, cue)| cue.model.parent() == observation.leaf());
        let cues = cues.filter(|(_, cue)| !matches!(cue.role, Role::Pair(_)));
        let matches = cues.filter_map(|(&id, cue)| Some((id, cue.model.find(&observation)?))).collect();
        Reading { observation, matches }
    }

    /// Matches several versions of one sound, such as with and without a neighbour's voice, against the cues. Returns
    /// the first that clearly matches a cue, or else the one that fits some cue best.
    pub fn best_reading(&self, guesses: impl Iterator<Item = Observation>) -> Option<Reading> {
        let mut best: Option<Reading> = None;
        for reading in guesses.map(|guess| self.read(guess)) {
            if reading.least_relative_distance() <= SURE_MATCH {
                return Some(reading);
            }
            let is_no_better = |best: &Reading| best.least_relative_distance() <= reading.least_relative_distance();
            if !best.as_ref().is_some_and(is_no_better) {
                best = Some(reading);
            }
        }
        best
    }

    /// Passes sense data down the tree, to the cues that match it.
    pub fn perceive(&mut self, activation: &Activation, matches: &[(CueId, Match)]) {
        self.descend(Percept::True, activation);
        for (cue, _) in matches.iter().filter(|(_, found)| found.relative_distance <= 1.0) {
            self.activate(*cue, activation);
        }

        // Only signals are remembered, since nothing else has data that a reward could teach.
        if !matches!(activation.observation, Observation::Plain(_)) {
            self.remember(activation.observation.leaf(), activation);
        }
    }

    /// Notes that a signal has matched a cue.
    pub fn activate(&mut self, cue: CueId, activation: &Activation) {
        self.cue_traces.entry(cue).or_default().renew(activation.noticed);
        self.remember(Percept::Cue(cue), activation);
    }

    fn descend(&mut self, percept: Percept, activation: &Activation) {
        if let Some(index) = percept.inborn_index() {
            self.inborn_traces[index].renew(activation.noticed);
        }
        for &child in percept.inborn_children().iter().filter(|child| child.recognises(&activation.observation)) {
            self.descend(child, activation);
        }
    }

    fn remember(&mut self, percept: Percept, activation: &Activation) {
        let memory = self.memories.entry(percept).or_default();
        while memory.len() >= MEMORY_LENGTH
            || memory.front().is_some_and(|it| activation.noticed - it.noticed > MEMORY_SECONDS)
        {
            memory.pop_front();
        }
        memory.push_back(activation.clone());
    }

    /// Forgets the latest signal of a kind, which has turned out to be the start of a longer one.
    pub fn remove_last(&mut self, kind: Percept) {
        if let Some(memory) = self.memories.get_mut(&kind) {
            memory.pop_back();
        }
    }

    /// The recent words, gestures or throws that activated this percept, oldest first. The percept is a cue, or a kind
    /// of signal.
    pub fn activations(&self, percept: Percept) -> impl DoubleEndedIterator<Item = &Activation> {
        self.memories.get(&percept).into_iter().flatten()
    }

    fn trace(&self, percept: Percept) -> Trace {
        match percept {
            Percept::Cue(cue) => self.cue_traces.get(&cue).copied(),
            inborn => inborn.inborn_index().map(|index| self.inborn_traces[index]),
        }
        .unwrap_or_default()
    }

    pub fn last_active(&self, percept: Percept) -> Option<f64> {
        match percept {
            Percept::Present(circumstance) => Some(self.latest_span(circumstance).end),
            _ => Some(self.trace(percept).noticed).filter(|noticed| noticed.is_finite()),
        }
    }

    pub fn is_active(&self, percept: Percept, now: f64) -> bool {
        match percept {
            Percept::True => true,
            Percept::Present(circumstance) => self.present.contains(circumstance),
            _ => self.trace(percept).noticed == now,
        }
    }

    /// How rare a percept is: 1 if it is seldom active, and 0 if it always is.
    pub fn novelty(&self, percept: Percept, now: f64) -> f32 {
        match percept {
            Percept::True => 0.0,
            Percept::Present(circumstance) => 1.0 - self.spells[circumstance as usize].familiarity(now) as f32,
            _ => 1.0 - self.trace(percept).familiarity(now) as f32,
        }
    }

    /// Records which of the `others` a cue could be mistaken for. Comparing models is costly, so the result is kept in
    /// `alike`.
    pub fn compare(&mut self, cue: CueId, others: impl Iterator<Item = CueId>) {
        for other in others.filter(|other| *other != cue) {
            let pair = (cue.min(other), cue.max(other));
            let (Some(older), Some(newer)) = (self.cues.get(&pair.0), self.cues.get(&pair.1)) else { continue };
            if older.trick() != newer.trick() && older.model.model_distance(&newer.model) <= ALIKE {
                self.alike.insert(pair);
            } else {
                self.alike.remove(&pair);
            }
        }
    }

    /// The number of word models, over all cues and voices.
    pub fn voices(&self) -> usize {
        self.cues.values().map(|cue| cue.model.voices().len()).sum()
    }

    pub fn forget(&mut self, cue: CueId) -> Option<CueModel> {
        self.memories.remove(&Percept::Cue(cue));
        self.cue_traces.remove(&cue);

        self.alike.retain(|&(a, b)| a != cue && b != cue);
        self.cues.remove(&cue).map(|cue| cue.model)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn perceive(tree: &mut PerceptTree, time: f64, observation: Observation) -> Vec<(CueId, f32)> {
        let Reading { observation, matches } = tree.read(observation);
        tree.perceive(
            &Activation {
                began: time,
                noticed: time,
                observation,
                context: Context::default(),
                word_before: None,
                follows_reward: false,
            },
            &matches,
        );
        matches.into_iter().map(|(cue, found)| (cue, found.relative_distance)).collect()
    }

    #[test]
    fn only_the_active_branch_is_consulted() {
        let mut tree = PerceptTree::default();
        let cue = |model| Cue { role: Role::Cue(crate::Trick(0)), model, label: None };
        tree.cues.extend([(1, cue(CueModel::Typed("sit".into()))), (2, cue(CueModel::Spoken(Vec::new())))]);
        assert_eq!(perceive(&mut tree, 1.0, Observation::Plain(Percept::Click)), []);
        assert!(tree.is_active(Percept::Sound, 1.0) && !tree.is_active(Percept::Spoken, 1.0));
        assert_eq!(perceive(&mut tree, 2.0, Observation::Typed("sit".into())), [(1, 0.0)]);
        assert!(tree.is_active(Percept::Cue(1), 2.0) && !tree.is_active(Percept::Sound, 2.0));
    }

    #[test]
    fn a_percept_that_is_always_active_is_not_novel_and_its_memory_is_short() {
        let mut tree = PerceptTree::default();
        for time in 0..200 {
            _ = perceive(&mut tree, f64::from(time) / 2.0, Observation::Throw);
        }
        assert!(tree.novelty(Percept::Throw, 100.0) < 0.1);
        assert!(tree.novelty(Percept::Throw, 400.0) > 0.9);
        assert_eq!(tree.activations(Percept::Throw).count(), MEMORY_LENGTH);
    }
}
