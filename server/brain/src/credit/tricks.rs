//! Action space discovery: new tricks from lured paths, from pairs of old ones, and from old ones with a new target.

use rand::rngs::ChaCha8Rng;

use super::{Knowledge, is_reliable};
use crate::Trick;
use crate::chain::{History, Instance};
use crate::ledger::Performance;
use crate::memory::{Rate, Record};
use crate::motion::Path;
use crate::repertoire::{CandidatePath, Form, LearnedKind, MAX_LINKS, MAX_WATCHED_PATHS};
use crate::tuple::Tuple;

/// The greatest distance, as a multiple of the match threshold, at which a lured path counts as a known one during
/// credit assignment. It is above 1, because a reward is itself evidence.
const RELATIVE_DISTANCE_IN_CONTEXT: f32 = 1.25;
/// The number of rewarded trials that a new chain's record starts with.
const FOUNDING_PAIRS: usize = 5;

/// Returns the statistics of an action tuple that has been rewarded `rewards` times in a row.
fn rewarded_record(rewards: usize) -> Record {
    Record { rewards: Rate::new(&vec![1; rewards], 0), worth: 1.0, practice: rewards as u32, ..Record::default() }
}

impl Knowledge {
    /// Credits a lured performance to the trick that its path resembles, or else to a candidate path. Returns a trick
    /// only if this created it.
    pub(super) fn learn_path(&mut self, performance: &mut Performance) -> Option<Trick> {
        let path = &performance.taken.as_ref()?.path;
        let rewarded = performance.is_rewarded();
        let known = self
            .repertoire
            .nearest_trick(path)
            .filter(|(_, relative_distance)| *relative_distance <= RELATIVE_DISTANCE_IN_CONTEXT);
        let relative_distances =
            self.repertoire.watched.iter().map(|watched| watched.path.relative_distance(path)).enumerate();
        let watched = relative_distances
            .filter(|(_, relative_distance)| *relative_distance <= RELATIVE_DISTANCE_IN_CONTEXT)
            .min_by(|a, b| a.1.total_cmp(&b.1));

        if let Some((trick, _)) =
            known.filter(|known| watched.is_none_or(|watched| known.1 <= 1.0 || known.1 <= watched.1))
        {
            if let Form::Lured(model) = &mut self.repertoire.get_mut(trick)?.form
                && rewarded
            {
                model.refine(path);
            }
            performance.trick = Some(trick);
        } else if let Some((index, _)) = watched {
            let CandidatePath { path: model, rewards } = &mut self.repertoire.watched[index];
            rewards.count(rewarded);
            if rewarded {
                model.refine(path);
                let trick = self.promote_path(index)?;
                performance.trick = Some(trick);
                return Some(trick);
            }
        } else if rewarded {
            self.add_candidate_path(path.clone());
        }
        None
    }

    /// Keeps a newly rewarded path as a candidate trick, dropping the least reliable candidate if there is no room.
    fn add_candidate_path(&mut self, path: Path) {
        let watched = &mut self.repertoire.watched;
        if watched.len() >= MAX_WATCHED_PATHS {
            let reliability = |index: &usize| watched[*index].rewards.estimate();
            let weakest = (0..watched.len()).min_by(|a, b| reliability(a).total_cmp(&reliability(b)));
            watched.remove(weakest.unwrap_or(0));
        }
        watched.push(CandidatePath { path, rewards: Rate::new(&[1], 0) });
    }

    /// Makes a trick of a candidate path, if it has been rewarded reliably and there is room.
    fn promote_path(&mut self, index: usize) -> Option<Trick> {
        let rewards = &self.repertoire.watched[index].rewards;
        let count = rewards.trials().len();
        if !is_reliable(count, rewards.estimate()) || !self.make_room_for_trick(LearnedKind::Lured) {
            return None;
        }
        let path = self.repertoire.watched.remove(index).path;
        self.repertoire.watched.retain(|other| path.relative_distance(&other.path) > RELATIVE_DISTANCE_IN_CONTEXT);
        let trick = self.repertoire.learn(Form::Lured(path));
        // The reward that made the trick is counted by the caller.
        self.tuples.0.push(Tuple { record: rewarded_record(count - 1), ..Tuple::new(trick, None) });
        Some(trick)
    }

    /// Credits a trick that was done to something other than its own target to the trick with that target. A reward
    /// creates that trick if need be.
    pub(super) fn learn_target(&mut self, performance: &mut Performance) {
        let (Some(base), Some(target)) = (performance.trick, performance.other_target) else { return };
        if let Some(aimed) = self.repertoire.aimed(base, target) {
            performance.trick = Some(aimed);
        } else if performance.is_rewarded() && self.make_room_for_trick(LearnedKind::Aimed) {
            let aimed = self.repertoire.learn_aimed(base, target);
            self.tuples.0.push(Tuple::new(aimed, None));
            performance.trick = Some(aimed);
        }
    }

    /// Adds a performance to its trick's history. Returns any chain that this brings to light.
    pub(super) fn learn_chain(
        &mut self,
        trick: Trick,
        performance: &Performance,
        random: &mut ChaCha8Rng,
    ) -> Option<Trick> {
        let before = performance.after.filter(|before| self.repertoire.get(before.trick).is_some());
        let instance = Instance {
            after: before.map(|before| (before.trick, before.gap)),
            cued: performance.prompt.is_some() || performance.is_lured(),
            rewarded: performance.is_rewarded(),
        };
        let first = self.repertoire.get_mut(trick)?.history.add(instance, random)?;
        let links = [self.repertoire.links(first), self.repertoire.links(trick)].concat();
        // A trick follows itself whenever it is in favour, and so would seem to explain its own rewards.
        if first == trick || links.len() > MAX_LINKS || self.repertoire.chain_of(first, trick).is_some() {
            return None;
        }
        self.repertoire.get_mut(trick)?.history = History::default();
        if !self.make_room_for_trick(LearnedKind::Chain) {
            return None;
        }

        let chain = self.repertoire.learn(Form::Chain(links));
        // A cue that has been starting the pair now starts the chain.
        let cue = before?.cue.filter(|cue| self.tuples.is_specialised(*cue));
        for cue in [None].into_iter().chain(cue.map(Some)) {
            self.tuples.0.push(Tuple {
                specialised: true,
                record: rewarded_record(FOUNDING_PAIRS),
                ..Tuple::new(chain, cue)
            });
            if let Some(alone) = self.tuples.get_mut(first, cue) {
                alone.record.propagated = 0.0;
            }
        }
        Some(chain)
    }
}
