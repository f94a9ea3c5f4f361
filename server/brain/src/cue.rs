//! The models at the leaves of the percept tree.

use std::sync::Arc;

use crate::Trick;
use crate::gesture::GestureModel;
use crate::hearing::WordModel;
use crate::percept::{Observation, Percept};

pub(crate) type CueId = u32;

/// A voice with fewer examples than this leans on the cue's other voices.
const ESTABLISHED_EXAMPLES: usize = 3;

pub(crate) struct Cue {
    /// The trick whose reward made it.
    pub trick: Trick,
    pub model: CueModel,
    /// What its owner calls it. It is only shown: learning and matching never read it.
    pub label: Option<String>,
}

pub(crate) enum CueModel {
    /// One word, as each trainer says it.
    Spoken(Vec<Voice>),
    Typed(String),
    Gesture(GestureModel),
    Throw,
}

pub(crate) struct Voice {
    pub trainer: Arc<str>,
    pub model: WordModel,
}

impl CueModel {
    /// An empty model of the right kind for an observation.
    pub fn of(observation: &Observation) -> Option<Self> {
        Some(match observation {
            Observation::Spoken(..) => Self::Spoken(Vec::new()),
            Observation::Typed(word) => Self::Typed(word.clone()),
            Observation::Gesture(_) => Self::Gesture(GestureModel::default()),
            Observation::Throw => Self::Throw,
            _ => return None,
        })
    }

    /// Whether it has no name of its own to show, as a typed word and a throw have.
    pub fn takes_label(&self) -> bool {
        matches!(self, Self::Spoken(_) | Self::Gesture(_))
    }

    pub fn parent(&self) -> Percept {
        match self {
            Self::Spoken(_) => Percept::Spoken,
            Self::Typed(_) => Percept::Typed,
            Self::Gesture(_) => Percept::Gesture,
            Self::Throw => Percept::Throw,
        }
    }

    pub fn voices(&self) -> &[Voice] {
        if let Self::Spoken(voices) = self { voices } else { &[] }
    }

    pub fn voice_mut(&mut self, trainer: &str) -> Option<&mut WordModel> {
        let Self::Spoken(voices) = self else { return None };
        voices.iter_mut().find(|voice| *voice.trainer == *trainer).map(|voice| &mut voice.model)
    }

    /// How badly the observation fits. Up to 1 is a match.
    pub fn misfit(&self, observation: &Observation) -> f32 {
        match (self, observation) {
            (Self::Spoken(voices), Observation::Spoken(word, trainer)) => {
                let is_established = |voice: &&Voice| {
                    voice.trainer == *trainer && voice.model.examples().count() >= ESTABLISHED_EXAMPLES
                };
                match voices.iter().find(is_established) {
                    Some(own) => own.model.misfit(word),
                    None => voices.iter().map(|voice| voice.model.misfit(word)).fold(f32::INFINITY, f32::min),
                }
            }
            (Self::Typed(cue), Observation::Typed(word)) if cue == word => 0.0,
            (Self::Gesture(model), Observation::Gesture(gesture)) => model.misfit(gesture),
            (Self::Throw, Observation::Throw) => 0.0,
            _ => f32::INFINITY,
        }
    }

    /// The typical misfit of the other's examples to this model. Words are compared within one voice.
    pub fn likeness(&self, other: &Self) -> f32 {
        match (self, other) {
            (Self::Spoken(mine), Self::Spoken(theirs)) => {
                let pairs = mine.iter().filter_map(|a| Some((a, theirs.iter().find(|b| b.trainer == a.trainer)?)));
                pairs.map(|(a, b)| a.model.likeness(&b.model)).fold(f32::INFINITY, f32::min)
            }
            (Self::Gesture(mine), Self::Gesture(theirs)) => {
                theirs.0.iter().map(|(_, gesture)| mine.misfit(gesture)).sum::<f32>() / theirs.0.len().max(1) as f32
            }
            (Self::Typed(mine), Self::Typed(theirs)) if mine == theirs => 0.0,
            (Self::Throw, Self::Throw) => 0.0,
            _ => f32::INFINITY,
        }
    }
}
