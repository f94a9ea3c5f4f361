//! Forgetting cues, voices and tricks, when the owner asks or to keep a brain within its size limits.

use super::{Knowledge, MAX_VOICES, Praise};
use crate::Trick;
use crate::cue::{Cue, CueId, CueModel};
use crate::marker::Marker;
use crate::repertoire::{Form, LearnedKind, MAX_LEARNED, Skill};
use crate::tuple::Tuple;

impl Knowledge {
    pub fn forget_cue(&mut self, cue: CueId) -> Option<CueModel> {
        self.tuples.0.retain(|tuple| tuple.cue != Some(cue));
        let model = self.percepts.forget(cue);
        // With no release cue left, a trick that waited for one would never end.
        if !self.markers().any(|(_, marker)| marker.association.release > 0.0) {
            for tuple in &mut self.tuples.0 {
                tuple.record.duration.release = 0.0;
            }
        }
        model
    }

    pub fn knows_voice(&self, trainer: &str) -> bool {
        self.percepts.cues.values().flat_map(|cue| cue.model.voices()).any(|voice| *voice.trainer == *trainer)
    }

    pub fn forget_voice(&mut self, trainer: &str) {
        self.carriers.clear();
        self.recent_pairs.clear();
        self.praise = Praise::default();
        let mut unsaid = Vec::new();
        for (&id, cue) in &mut self.percepts.cues {
            if let CueModel::Spoken(voices) = &mut cue.model {
                voices.retain(|voice| *voice.trainer != *trainer);
                if voices.is_empty() {
                    unsaid.push(id);
                }
            }
        }
        for cue in unsaid {
            _ = self.forget_cue(cue);
        }
    }

    /// Removes a learned trick, with its cues, its learned targets and the chains that contain it. An inborn trick is reset instead of
    /// removed.
    pub fn forget_trick(&mut self, trick: Trick) {
        let is_it = |link: &Trick| *link == trick || self.repertoire.base(*link) == trick;
        let is_affected = |skill: &&Skill| skill.trick == trick || self.repertoire.links(skill.trick).iter().any(is_it);
        let affected: Vec<Trick> = self.repertoire.skills.iter().filter(is_affected).map(|it| it.trick).collect();
        let cues = self.percepts.cues.iter().filter(|(_, cue)| cue.trick().is_some_and(|it| affected.contains(&it)));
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

    /// Forgets the least reliable cue of one kind, if there are already `limit` of that kind. The kind is the cues that
    /// set off a trick if `specialised` is true, and otherwise the candidates. Of equals, the oldest goes.
    pub(super) fn make_room_for_cue(&mut self, specialised: bool, limit: usize) {
        let cues = self.percepts.cues.iter().filter(|(_, cue)| cue.trick().is_some()).map(|(id, _)| id);
        let peers = cues.filter(|cue| self.tuples.is_specialised(**cue) == specialised);
        if peers.clone().count() >= limit
            && let Some(cue) = self.weakest(peers)
        {
            self.forget_cue(cue);
        }
    }

    /// Forgets the least reliable spoken cue, if the brain has no room for another word model. A candidate cue goes
    /// before any that sets off a trick.
    pub(super) fn make_room_for_voice(&mut self) {
        if self.percepts.voices() < MAX_VOICES {
            return;
        }
        let may_go = |cue: &Cue| !cue.model.voices().is_empty() && !cue.marker().is_some_and(Marker::has_effect);
        let spoken = self.percepts.cues.iter().filter(|(_, cue)| may_go(cue)).map(|(id, _)| id);
        let watched = self.weakest(spoken.clone().filter(|cue| !self.tuples.is_specialised(**cue)));
        if let Some(cue) = watched.or(self.weakest(spoken)) {
            self.forget_cue(cue);
        }
    }

    fn weakest<'a>(&self, cues: impl Iterator<Item = &'a CueId>) -> Option<CueId> {
        let reliability = |cue: &CueId| self.tuples.of_cue(*cue).map_or(0.0, Tuple::reliability);
        cues.copied().min_by(|a, b| reliability(a).total_cmp(&reliability(b)))
    }

    fn learned(&self, kind: LearnedKind) -> impl Iterator<Item = &Skill> {
        let is_of_kind = move |skill: &&Skill| match skill.form {
            Form::Inborn(_) => false,
            Form::Lured(_) => kind == LearnedKind::Lured,
            Form::Chain(_) => kind == LearnedKind::Chain,
            Form::Aimed(..) => kind == LearnedKind::Aimed,
        };
        self.repertoire.skills.iter().filter(is_of_kind)
    }

    /// The least valued learned trick of this kind that has no name, no cue, and no chain that needs it.
    fn spare_trick(&self, kind: LearnedKind) -> Option<Trick> {
        let is_needed = |trick: Trick| {
            self.tuples.is_on_cue(trick)
                || self.learned(LearnedKind::Aimed).any(|it| self.repertoire.base(it.trick) == trick)
                || self.learned(LearnedKind::Chain).any(|it| self.repertoire.links(it.trick).contains(&trick))
        };
        let spare = self.learned(kind).filter(|skill| skill.name.is_none() && !is_needed(skill.trick));
        let tuples = spare.filter_map(|skill| self.tuples.get(skill.trick, None));
        tuples.min_by(|a, b| a.value().total_cmp(&b.value())).map(|tuple| tuple.trick)
    }

    /// Whether another trick of this kind cannot be learned until one is forgotten.
    pub fn is_full(&self, kind: LearnedKind) -> bool {
        self.learned(kind).count() >= MAX_LEARNED && self.spare_trick(kind).is_none()
    }

    /// Forgets an unnamed and unused trick of this kind, if the creature has as many of the kind as it can. Returns
    /// whether there is now room for another.
    pub fn make_room_for_trick(&mut self, kind: LearnedKind) -> bool {
        if self.learned(kind).count() >= MAX_LEARNED
            && let Some(spare) = self.spare_trick(kind)
        {
            self.forget_trick(spare);
        }
        self.learned(kind).count() < MAX_LEARNED
    }
}
