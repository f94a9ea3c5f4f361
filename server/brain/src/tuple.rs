//! Action tuples: what to do, when, to what, for how long, and why.

use crate::clicker::PROMISE_SECONDS;
use crate::cue::CueId;
use crate::memory::Record;
use crate::percept::Percept;
use crate::{Action, Target, Trick};

/// A cue is always obeyed above the higher reliability, and never below the lower.
const OBEDIENCE: std::ops::Range<f32> = 0.1..0.18;
/// Scolding makes it hesitate, but never forget what a cue means.
const LEAST_DARING: f32 = 0.3;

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
    /// Until its percept is no longer active.
    Gone,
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
pub(crate) const FOLLOW: Plan = inborn(Action::Follow, Percept::Lure, Target::Lure, Until::Gone);
pub(crate) const CHASE: Plan = inborn(Action::Chase, Percept::Butterfly, Target::Butterfly, Until::Whenever);
pub(crate) const EXPLORE: Plan = inborn(Action::Explore, Percept::True, Target::Surroundings, Until::Whenever);
pub(crate) const REST: Plan = inborn(Action::Rest, Percept::True, Target::Home, Until::Whenever);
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
        let hope = self.why.rewards.estimate() + self.why.propagated;
        let daring = (1.4 - 1.4 * self.why.scolds.estimate()).clamp(LEAST_DARING, 1.0);
        daring * ((hope - OBEDIENCE.start) / (OBEDIENCE.end - OBEDIENCE.start)).clamp(0.0, 1.0)
    }
}

/// Every trick's tuples. A cue has one for its own trick, and may have more for chains that begin with that.
pub(crate) struct Tuples(pub Vec<Tuple>);

impl Tuples {
    pub fn get(&self, trick: Trick, cue: Option<CueId>) -> Option<&Tuple> {
        self.0.iter().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    pub fn get_mut(&mut self, trick: Trick, cue: Option<CueId>) -> Option<&mut Tuple> {
        self.0.iter_mut().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    /// The tuple that speaks for a cue: the most reliable of those that it sets off.
    pub fn of_cue(&self, cue: CueId) -> Option<&Tuple> {
        let rank = |tuple: &Tuple| f32::from(tuple.obedience() > 0.0) * 3.0 + tuple.reliability();
        self.0.iter().filter(|tuple| tuple.cue == Some(cue)).max_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    pub fn is_specialised(&self, cue: CueId) -> bool {
        self.0.iter().any(|tuple| tuple.cue == Some(cue) && tuple.specialised)
    }

    pub fn is_obeyed(&self, cue: CueId) -> bool {
        self.0.iter().any(|tuple| tuple.cue == Some(cue) && tuple.obedience() > 0.0)
    }

    pub fn is_on_cue(&self, trick: Trick) -> bool {
        self.0.iter().any(|tuple| tuple.trick == trick && tuple.obedience() > 0.0)
    }
}
