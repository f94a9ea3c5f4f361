//! Explains the creature's latest choice in a plain sentence.

use super::Brain;
use crate::cue::{Cue, CueId, CueModel};
use crate::tuple::{SCAVENGE, Tuple, TupleSpec};
use crate::{Action, Target, Trick};

/// The expected reward below which a trick that was offered unasked is explained as tried out of curiosity.
const MIN_OFFER_VALUE: f32 = 0.1;

/// The reason for the creature's latest choice of action. `Brain::why` has the sentence for each.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Awake,
    Cued { trick: Trick, cue: CueId, reliability: f32 },
    Guessed { chain: Trick, cue: CueId },
    Reminded { chain: Trick, cue: CueId },
    Rewarding { trick: Trick, reliability: f32 },
    LeadsOn(Trick),
    NearMiss(Trick),
    Curious(Trick),
    Tempted(Trick, Target),
    OutOfScope { trick: Trick, cue: CueId },
    Released(CueId),
    AwaitingCue,
    Inborn(Action),
    Begging,
}

impl Reason {
    pub fn offered(tuple: &Tuple, offer_value: f32, is_near_miss: bool) -> Self {
        match tuple.trick {
            trick if is_near_miss => Self::NearMiss(trick),
            trick if offer_value < MIN_OFFER_VALUE => Self::Curious(trick),
            trick if tuple.record.propagated > offer_value / 2.0 => Self::LeadsOn(trick),
            trick => Self::Rewarding { trick, reliability: tuple.reliability() },
        }
    }

    /// Returns the explanation to show for the creature's behaviour once `plan` has started. Waiting and eating keep
    /// the old explanation, or they would replace a trick's before anybody could read it.
    pub fn after_starting(self, plan: TupleSpec, is_in_lesson: bool) -> Self {
        let action = plan.what;
        let was_at_leisure = matches!(self, Self::Inborn(Action::Explore | Action::Chase | Action::Rest));
        match action {
            Action::Approach | Action::Wait if was_at_leisure && !is_in_lesson => Self::Begging,
            Action::Approach | Action::Wait if was_at_leisure => Self::Inborn(Action::Approach),
            Action::Follow | Action::Explore | Action::Chase | Action::Rest | Action::Cower => Self::Inborn(action),
            _ if plan == SCAVENGE => Self::Inborn(action),
            _ => self,
        }
    }
}

impl Brain {
    pub(super) fn why(&self) -> String {
        let name = |trick: Trick| Some(self.trick_name(trick)).filter(|name| !name.is_empty()).unwrap_or("a trick");
        let often = |reliability: f32| format!("about {:.0} times in 10", (10.0 * reliability).clamp(1.0, 9.0));
        match self.reason {
            Reason::Awake => "It has just woken, and is waiting to see what you do.".into(),
            Reason::Cued { trick, cue, reliability } => {
                let trick = name(trick);
                let cue = self.cue_name(cue);
                format!("It took {cue} as the cue for {trick}, which then pays {}.", often(reliability))
            }
            Reason::Guessed { chain, cue } => {
                format!("It tried all of {} on {}, because that chain pays.", name(chain), self.cue_name(cue))
            }
            Reason::Reminded { chain, cue } => {
                format!("It went on with {} because {} asked for the next link.", name(chain), self.cue_name(cue))
            }
            Reason::Rewarding { trick, reliability } => {
                format!("It offered {} unasked, because that has lately paid {}.", name(trick), often(reliability))
            }
            Reason::LeadsOn(trick) => {
                format!("It offered {} because that has lately brought a cue, and then a reward.", name(trick))
            }
            Reason::NearMiss(trick) => format!("It tried {} because your last word was nearly its cue.", name(trick)),
            Reason::Curious(trick) => format!("It tried {} out of curiosity, to see whether that pays.", name(trick)),
            Reason::Tempted(trick, Target::Trainer) => format!("It tried {} because the chance came up.", name(trick)),
            Reason::Tempted(trick, target) => {
                format!("It tried {} because the {} is hard to resist.", name(trick), target.name())
            }
            Reason::OutOfScope { trick, cue } => {
                let conditions = self.knowledge.tuples.get(trick, Some(cue)).map(|tuple| &tuple.scope.conditions);
                let clauses = Vec::from_iter(conditions.into_iter().flatten().map(|condition| condition.clause()));
                format!("It knew {}, but {} pays only when {}.", self.cue_name(cue), name(trick), clauses.join(" and "))
            }
            Reason::Released(cue) => format!("It got up because {} released it.", self.cue_name(cue)),
            Reason::AwaitingCue => {
                "It is waiting for a cue, because only cued tricks have paid lately. Call it to invite offers.".into()
            }
            Reason::Begging => "It came over because it is hungry, and hopes for a lesson.".into(),
            Reason::Inborn(action) => match action {
                Action::Follow => "It followed the lure, to get its nose to the food.",
                Action::Explore => "It went exploring, because it was left alone and is curious.",
                Action::Chase => "It chased the butterfly, because it was left alone and is curious.",
                Action::Rest => "It went home to rest, because it was left alone and is tired.",
                Action::Eat => "It went for the treat on the ground.",
                Action::Cower => "It cowered because it was scolded.",
                _ => "It came over because you asked for its attention.",
            }
            .into(),
        }
    }

    /// What people are shown for the cue with this number, such as `word 1`, or `word “sit”` once it has a label.
    pub fn cue_name(&self, cue: u32) -> String {
        let Some(Cue { model, label, .. }) = self.knowledge.percepts.cues.get(&cue) else {
            return "a forgotten cue".into();
        };
        match (model, label) {
            (CueModel::Spoken(_), Some(label)) => format!("word “{label}”"),
            (CueModel::Spoken(_), None) => format!("word {cue}"),
            (CueModel::Gesture(_), Some(label)) => format!("gesture “{label}”"),
            (CueModel::Gesture(_), None) => format!("gesture {cue}"),
            (CueModel::Typed(word), _) => format!("“{word}”"),
            (CueModel::Throw, _) => "a throw".into(),
            (CueModel::Bang(_), _) => format!("sound {cue}"),
        }
    }

    /// The trick that the cue with this number asks for, or is being learned for. None if there is no such cue, or it is a marker.
    pub fn cue_trick(&self, cue: u32) -> Option<Trick> {
        let made_by = self.knowledge.percepts.cues.get(&cue)?.trick()?;
        Some(self.knowledge.tuples.of_cue(cue).map_or(made_by, |tuple| tuple.trick))
    }
}
