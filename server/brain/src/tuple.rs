//! Action tuples: what to do, when, to what, for how long, and why.

use crate::clicker::PROMISE_SECONDS;
use crate::memory::Record;
use crate::percept::{CueId, Percept};
use crate::{Action, Target, Trick};

/// A cue is always obeyed above the higher reliability, and never below the lower.
const OBEDIENCE: std::ops::Range<f32> = 0.1..0.18;

/// The first four parts of a tuple. The fifth is a [`Record`], or for a reflex its rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub what: Action,
    pub when: Percept,
    pub to: Target,
    pub until: Until,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Until {
    Finished,
    Seconds(f64),
    /// Until there is anything else to do.
    Whenever,
}

const fn inborn(what: Action, when: Percept, to: Target, until: Until) -> Plan {
    Plan { what, when, to, until }
}

pub(crate) const COWER: Plan = inborn(Action::Cower, Percept::Scolding, Target::Trainer, Until::Finished);
pub(crate) const NUZZLE: Plan = inborn(Action::Nuzzle, Percept::Touch, Target::Trainer, Until::Finished);
pub(crate) const EAT: Plan = inborn(Action::Eat, Percept::Food, Target::Food, Until::Finished);
pub(crate) const LOOK_FOR_FOOD: Plan =
    inborn(Action::LookForFood, Percept::Click, Target::Trainer, Until::Seconds(PROMISE_SECONDS));
pub(crate) const APPROACH: Plan = inborn(Action::Approach, Percept::TrainerAway, Target::Trainer, Until::Finished);
pub(crate) const WAIT: Plan = inborn(Action::Wait, Percept::True, Target::Trainer, Until::Whenever);

/// A trick in one context, with what has come of it.
pub(crate) struct Tuple {
    pub trick: Trick,
    /// None for the trick's most general tuple, whose percept is `True`.
    pub cue: Option<CueId>,
    /// Until then, this is only the general tuple's statistics on the cue.
    pub specialised: bool,
    pub why: Record,
}

impl Tuple {
    pub fn new(trick: Trick, cue: Option<CueId>) -> Self {
        Self { trick, cue, specialised: cue.is_none(), why: Record::default() }
    }

    pub fn plan(&self) -> Plan {
        inborn(
            Action::Trick(self.trick),
            self.cue.map_or(Percept::True, Percept::Cue),
            Target::Trainer,
            Until::Finished,
        )
    }

    /// The chance of a reward, less the chance of a scolding.
    pub fn reliability(&self) -> f32 {
        self.why.rewards.estimate() - self.why.scolds.estimate()
    }

    pub fn value(&self) -> f32 {
        self.why.rewards.estimate() * self.why.worth + self.why.propagated - self.why.scolds.estimate()
    }

    /// The chance that its cue sets it off.
    pub fn obedience(&self) -> f32 {
        if self.cue.is_none() || !self.specialised {
            return 0.0;
        }
        ((self.reliability() - OBEDIENCE.start) / (OBEDIENCE.end - OBEDIENCE.start)).clamp(0.0, 1.0)
    }
}

/// Every trick's tuples. The general ones come first, in the order of the tricks.
pub(crate) struct Tuples(pub Vec<Tuple>);

impl Tuples {
    pub fn new(tricks: usize) -> Self {
        Self((0..tricks).map(|trick| Tuple::new(Trick(trick), None)).collect())
    }

    pub fn general(&self) -> impl Iterator<Item = &Tuple> + Clone {
        self.0.iter().take_while(|tuple| tuple.cue.is_none())
    }

    pub fn get(&self, trick: Trick, cue: Option<CueId>) -> Option<&Tuple> {
        self.0.iter().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    pub fn get_mut(&mut self, trick: Trick, cue: Option<CueId>) -> Option<&mut Tuple> {
        self.0.iter_mut().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    pub fn of_cue(&self, cue: CueId) -> Option<&Tuple> {
        self.0.iter().find(|tuple| tuple.cue == Some(cue))
    }

    pub fn is_on_cue(&self, trick: Trick) -> bool {
        self.0.iter().any(|tuple| tuple.trick == trick && tuple.obedience() > 0.0)
    }
}
