//! Action tuples: what to do, when, to what, for how long, and why.

use crate::circumstance::{Circumstance, Context};
use crate::condition::Scope;
use crate::cue::CueId;
use crate::marker::PROMISE_SECONDS;
use crate::memory::Record;
use crate::percept::Percept;
use crate::{Action, Target, Trick};

/// The range of the hope of a reward over which a cue goes from never being obeyed to always being obeyed.
const OBEDIENCE: std::ops::Range<f32> = 0.1..0.18;
/// The least factor to which scolding can reduce the chance that a cue is obeyed. Scolding makes a creature hesitate,
/// but never forget what a cue means.
const MIN_OBEDIENCE_SHARE: f32 = 0.3;

/// The first four parts of an action tuple: what to do, when, to what, and for how long. The fifth, why, is a
/// [`Record`], or for a reflex its fixed priority.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TupleSpec {
    pub what: Action,
    pub when: Percept,
    pub to: Target,
    pub until: Until,
}

/// When an action ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Until {
    Finished,
    Seconds(f64),
    /// The action lasts until the percept that set it off is no longer active.
    Gone,
    /// The action lasts until there is anything else to do.
    Whenever,
}

const fn inborn(what: Action, when: Percept, to: Target, until: Until) -> TupleSpec {
    TupleSpec { what, when, to, until }
}

pub(crate) const COWER: TupleSpec = inborn(Action::Cower, Percept::Scolding, Target::Trainer, Until::Finished);
pub(crate) const NUZZLE: TupleSpec = inborn(Action::Nuzzle, Percept::Touch, Target::Trainer, Until::Finished);
pub(crate) const EAT: TupleSpec = inborn(Action::Eat, Percept::Food, Target::Food, Until::Finished);
pub(crate) const SCAVENGE: TupleSpec =
    inborn(Action::Eat, Percept::Present(Circumstance::Bait), Target::Bait, Until::Finished);
pub(crate) const LOOK_FOR_FOOD: TupleSpec =
    inborn(Action::LookForFood, Percept::Click, Target::Trainer, Until::Seconds(PROMISE_SECONDS));
pub(crate) const APPROACH: TupleSpec =
    inborn(Action::Approach, Percept::Present(Circumstance::TrainerAway), Target::Trainer, Until::Finished);
pub(crate) const FOLLOW: TupleSpec = inborn(Action::Follow, Percept::Lure, Target::Lure, Until::Gone);
pub(crate) const CHASE: TupleSpec =
    inborn(Action::Chase, Percept::Present(Circumstance::Butterfly), Target::Butterfly, Until::Whenever);
pub(crate) const EXPLORE: TupleSpec = inborn(Action::Explore, Percept::True, Target::Surroundings, Until::Whenever);
pub(crate) const REST: TupleSpec = inborn(Action::Rest, Percept::True, Target::Home, Until::Whenever);
pub(crate) const WAIT: TupleSpec = inborn(Action::Wait, Percept::True, Target::Trainer, Until::Whenever);

/// A learned action tuple: a trick in one context, with its reward statistics.
pub(crate) struct Tuple {
    pub trick: Trick,
    /// The cue on which the trick is done. None for the tuple of the trick done unasked, whose percept is `True`.
    pub cue: Option<CueId>,
    /// Whether the tuple can set off its trick. While this is false, the tuple only gathers statistics on its cue.
    pub specialised: bool,
    pub record: Record,
    /// What else must hold for the tuple to apply.
    pub scope: Scope,
}

impl Tuple {
    pub fn new(trick: Trick, cue: Option<CueId>) -> Self {
        Self { trick, cue, specialised: cue.is_none(), record: Record::default(), scope: Scope::default() }
    }

    pub fn plan(&self) -> TupleSpec {
        inborn(
            Action::Trick(self.trick),
            self.cue.map_or(Percept::True, Percept::Cue),
            Target::Trainer,
            Until::Finished,
        )
    }

    /// The chance of a reward, less the chance of a scolding.
    pub fn reliability(&self) -> f32 {
        self.record.rewards.estimate() - self.record.scolds.estimate()
    }

    /// The expected reward, with any value propagated from later tricks, less the chance of a scolding.
    pub fn value(&self) -> f32 {
        self.record.rewards.estimate() * self.record.worth + self.record.propagated - self.record.scolds.estimate()
    }

    /// The chance that the creature performs the trick when it recognises the tuple's cue in this context.
    pub fn obedience_in(&self, context: Context) -> f32 {
        self.obedience() * if self.scope.covers(context) { 1.0 } else { self.scope.probing_chance() }
    }

    /// The chance that the creature performs the trick when it recognises the tuple's cue, and its conditions hold.
    pub fn obedience(&self) -> f32 {
        if self.cue.is_none() || !self.specialised {
            return 0.0;
        }
        let hope = self.record.rewards.hope() + self.record.propagated;
        let daring = (1.4 - 1.4 * self.record.scolds.estimate()).clamp(MIN_OBEDIENCE_SHARE, 1.0);
        daring * ((hope - OBEDIENCE.start) / (OBEDIENCE.end - OBEDIENCE.start)).clamp(0.0, 1.0)
    }
}

/// The action tuples of all tricks. A cue has one for its own trick, and may have more for chains that begin with that
/// trick.
pub(crate) struct Tuples(pub Vec<Tuple>);

impl Tuples {
    pub fn get(&self, trick: Trick, cue: Option<CueId>) -> Option<&Tuple> {
        self.0.iter().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    pub fn get_mut(&mut self, trick: Trick, cue: Option<CueId>) -> Option<&mut Tuple> {
        self.0.iter_mut().find(|tuple| tuple.trick == trick && tuple.cue == cue)
    }

    /// Returns the action tuple that decides what a cue means: the most reliable of the cue's tuples that the creature
    /// obeys, or if it obeys none, the most reliable of them all.
    pub fn of_cue(&self, cue: CueId) -> Option<&Tuple> {
        let rank = |tuple: &Tuple| {
            let obeyed_bonus = if tuple.obedience() > 0.0 { 3.0 } else { 0.0 };
            obeyed_bonus + tuple.reliability()
        };
        self.0.iter().filter(|tuple| tuple.cue == Some(cue)).max_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    pub fn is_specialised(&self, cue: CueId) -> bool {
        self.0.iter().any(|tuple| tuple.cue == Some(cue) && tuple.specialised)
    }

    pub fn is_obeyed(&self, cue: CueId) -> bool {
        self.0.iter().any(|tuple| tuple.cue == Some(cue) && tuple.obedience() > 0.0)
    }

    /// Whether the creature obeys a cue, and its conditions hold in this context.
    pub fn is_obeyed_in(&self, cue: CueId, context: Context) -> bool {
        self.0.iter().any(|tuple| tuple.cue == Some(cue) && tuple.obedience() > 0.0 && tuple.scope.covers(context))
    }

    pub fn is_on_cue(&self, trick: Trick) -> bool {
        self.0.iter().any(|tuple| tuple.trick == trick && tuple.obedience() > 0.0)
    }
}
