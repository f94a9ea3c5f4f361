//! The changes that an owner can make by hand: naming, labelling and forgetting.

use super::Brain;
use crate::Action;
use crate::repertoire::Form;
use crate::tuple::WAIT;

/// The reason why an edit to a brain was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// No trick has this name.
    #[error("it has no trick called {0}")]
    NoSuchTrick(String),
    /// No cue has this number.
    #[error("it has no cue {0}")]
    NoSuchCue(u32),
    /// The trick with this name is inborn, and cannot be renamed.
    #[error("{0} is inborn, and only learned tricks can be named")]
    Inborn(String),
    /// Another trick has this name.
    #[error("it already has a trick called {0}")]
    NameTaken(String),
    /// The cue with this number is a typed word, a throw or a bang. Those are shown as they are, and take no label.
    #[error("cue {0} is a typed word, a throw or a sound, and only spoken words and gestures take a label")]
    TakesNoLabel(u32),
    /// The label holds nothing but spaces.
    #[error("the label is empty")]
    EmptyLabel,
    /// The label is already in use by another cue, whose number this is.
    #[error("cue {0} has that label already")]
    LabelTaken(u32),
}

impl Brain {
    /// The name of every trick that the creature has.
    pub fn trick_names(&self) -> impl Iterator<Item = &str> {
        self.knowledge.repertoire.skills.iter().map(|skill| skill.name())
    }

    /// Gives a lured trick or a chain another name.
    ///
    /// # Errors
    ///
    /// If there is no such trick, it is inborn, or another has the name.
    pub fn name_trick(&mut self, trick: &str, name: &str) -> Result<(), EditError> {
        let skills = &mut self.knowledge.repertoire.skills;
        if skills.iter().any(|skill| skill.name() != trick && (skill.name() == name || *skill.key == *name)) {
            return Err(EditError::NameTaken(name.into()));
        }
        let skill =
            skills.iter_mut().find(|skill| skill.name() == trick).ok_or(EditError::NoSuchTrick(trick.into()))?;
        if matches!(skill.form, Form::Inborn(_) | Form::Aimed(..)) {
            return Err(EditError::Inborn(trick.into()));
        }
        skill.name = Some(name.into());
        self.revision += 1;
        Ok(())
    }

    /// The number and the label of every cue that has a label.
    pub fn cue_labels(&self) -> impl Iterator<Item = (u32, &str)> {
        self.knowledge.percepts.cues.iter().filter_map(|(&id, cue)| Some((id, cue.label.as_deref()?)))
    }

    /// Gives a spoken cue or a gesture a label, or with `None` removes its label. [`Brain::inspect`] then shows
    /// `word “sit”` in place of `word 1`. A label is for people to read, and changes nothing that the creature does.
    ///
    /// # Errors
    ///
    /// If there is no such cue, it is a typed word or a throw, or the label is empty or another cue's.
    pub fn label_cue(&mut self, cue: u32, label: Option<&str>) -> Result<(), EditError> {
        let same_word = self.cue_labels().find(|&(other, taken)| other != cue && Some(taken) == label);
        let same_word = same_word.map(|(other, _)| other);
        let labelled = self.knowledge.percepts.cues.get_mut(&cue).ok_or(EditError::NoSuchCue(cue))?;
        if !labelled.model.takes_label() {
            return Err(EditError::TakesNoLabel(cue));
        }
        if label.is_some_and(|label| label.trim().is_empty()) {
            return Err(EditError::EmptyLabel);
        }
        if let Some(other) = same_word {
            return Err(EditError::LabelTaken(other));
        }
        labelled.label = label.map(String::from);
        self.revision += 1;
        Ok(())
    }

    /// Forgets a learned trick, with its cues and the chains that contain it. An inborn trick loses those too, and is
    /// reset to how it was at birth.
    ///
    /// # Errors
    ///
    /// If there is no such trick.
    pub fn forget_trick(&mut self, trick: &str) -> Result<(), EditError> {
        let skill = self.knowledge.repertoire.skills.iter().find(|skill| skill.name() == trick);
        let trick = skill.ok_or(EditError::NoSuchTrick(trick.into()))?.trick;
        self.settle();
        self.knowledge.forget_trick(trick);
        if matches!(self.plan.what, Action::Trick(doing) if self.knowledge.repertoire.get(doing).is_none()) {
            self.start(WAIT, None);
        }
        Ok(())
    }

    /// Forgets a cue, by the number that [`Brain::inspect`] shows.
    ///
    /// # Errors
    ///
    /// If there is no such cue.
    pub fn forget_cue(&mut self, cue: u32) -> Result<(), EditError> {
        self.settle();
        self.knowledge.forget_cue(cue).map(drop).ok_or(EditError::NoSuchCue(cue))
    }

    /// Forgets every example of one trainer's voice, and the cues that only they have said.
    pub fn forget_voice(&mut self, trainer: &str) {
        // Settle first, or a word that still awaits credit assignment could be learned after it was forgotten.
        if *self.trainer == *trainer || self.knowledge.knows_voice(trainer) {
            self.settle();
            self.knowledge.forget_voice(trainer);
        }
    }
}
