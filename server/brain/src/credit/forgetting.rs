//! Forgetting, on request and to stay within bounds.

use super::{Knowledge, MOST_VOICES};
use crate::Trick;
use crate::cue::{CueId, CueModel};
use crate::repertoire::{Form, MOST_LEARNED, Skill};
use crate::tuple::Tuple;

impl Knowledge {
    pub fn forget_cue(&mut self, cue: CueId) -> Option<CueModel> {
        self.tuples.0.retain(|tuple| tuple.cue != Some(cue));
        self.percepts.forget(cue)
    }

    pub fn knows_voice(&self, trainer: &str) -> bool {
        self.percepts.cues.values().flat_map(|cue| cue.model.voices()).any(|voice| *voice.trainer == *trainer)
    }

    pub fn forget_voice(&mut self, trainer: &str) {
        self.carriers.clear();
        let mut unsaid = Vec::new();
        for (&id, cue) in &mut self.percepts.cues {
            if let CueModel::Spoken(voices) = &mut cue.model {
                voices.retain(|voice| *voice.trainer != *trainer);
                unsaid.extend(voices.is_empty().then_some(id));
            }
        }
        for cue in unsaid {
            _ = self.forget_cue(cue);
        }
    }

    /// A learned trick goes, with its cues and the chains that hold it. An inborn one is as it was at birth.
    pub fn forget_trick(&mut self, trick: Trick) {
        let is_affected = |skill: &&Skill| skill.trick == trick || self.repertoire.links(skill.trick).contains(&trick);
        let affected: Vec<Trick> = self.repertoire.skills.iter().filter(is_affected).map(|it| it.trick).collect();
        let cues = self.percepts.cues.iter().filter(|(_, cue)| affected.contains(&cue.trick));
        for cue in cues.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.forget_cue(cue);
        }
        self.tuples.0.retain(|tuple| !affected.contains(&tuple.trick));
        self.repertoire.skills.retain(|skill| skill.talent().is_some() || !affected.contains(&skill.trick));
        for skill in &mut self.repertoire.skills {
            skill.history.0.retain(|instance| instance.after.is_none_or(|(before, _)| !affected.contains(&before)));
            if skill.trick == trick {
                skill.unlearn();
                self.tuples.0.push(Tuple::new(trick, None));
            }
        }
    }

    /// Forgets the least reliable cue of one kind, and of equals the oldest, if there is no room for another.
    pub(super) fn make_room_for_cue(&mut self, specialised: bool, limit: usize) {
        let peers = self.percepts.cues.keys().filter(|cue| self.tuples.is_specialised(**cue) == specialised);
        if let Some(cue) = self.weakest(peers.clone()).filter(|_| peers.count() >= limit) {
            self.forget_cue(cue);
        }
    }

    pub(super) fn make_room_for_voice(&mut self) {
        let spoken = self.percepts.cues.iter().filter(|(_, cue)| !cue.model.voices().is_empty()).map(|(id, _)| id);
        let watched = self.weakest(spoken.clone().filter(|cue| !self.tuples.is_specialised(**cue)));
        if let Some(cue) = watched.or(self.weakest(spoken)).filter(|_| self.percepts.voices() >= MOST_VOICES) {
            self.forget_cue(cue);
        }
    }

    fn weakest<'a>(&self, cues: impl Iterator<Item = &'a CueId>) -> Option<CueId> {
        let reliability = |cue: &CueId| self.tuples.of_cue(*cue).map_or(0.0, Tuple::reliability);
        cues.copied().min_by(|a, b| reliability(a).total_cmp(&reliability(b)))
    }

    fn learned(&self, chains: bool) -> impl Iterator<Item = &Skill> {
        let is_of_kind = move |it: &&Skill| it.talent().is_none() && matches!(it.form, Form::Chain(_)) == chains;
        self.repertoire.skills.iter().filter(is_of_kind)
    }

    /// The least valued chain or lured trick that has no name, no cue, and no chain that needs it.
    fn spare_trick(&self, chains: bool) -> Option<Trick> {
        let is_needed = |trick: Trick| {
            self.tuples.is_on_cue(trick)
                || self.learned(true).any(|it| self.repertoire.links(it.trick).contains(&trick))
        };
        let spare = self.learned(chains).filter(|skill| skill.name.is_none() && !is_needed(skill.trick));
        let tuples = spare.filter_map(|skill| self.tuples.get(skill.trick, None));
        tuples.min_by(|a, b| a.value().total_cmp(&b.value())).map(|tuple| tuple.trick)
    }

    /// Whether another chain, or another lured trick, cannot be learned until one is forgotten.
    pub fn is_full(&self, chains: bool) -> bool {
        self.learned(chains).count() >= MOST_LEARNED && self.spare_trick(chains).is_none()
    }

    /// Returns whether there is room now.
    pub(super) fn make_room_for_trick(&mut self, chain: bool) -> bool {
        if let Some(spare) = self.spare_trick(chain).filter(|_| self.learned(chain).count() >= MOST_LEARNED) {
            self.forget_trick(spare);
        }
        self.learned(chain).count() < MOST_LEARNED
    }
}
