//! Cues: the learned models of words, gestures and throws at the leaves of the percept tree.

use std::sync::Arc;

use crate::Trick;
use crate::gesture::GestureModel;
use crate::hearing::{BangModel, LONGEST_CUE, Match, Phrase, WordModel};
use crate::marker::Marker;
use crate::percept::{Observation, Percept};

pub(crate) type CueId = u32;

/// Once a trainer has given this many examples of a spoken cue, their speech is matched only against those, and no
/// longer against other trainers' examples.
const ESTABLISHED_EXAMPLES: usize = 3;

/// A signal that a creature has learned to recognise.
pub(crate) struct Cue {
    pub role: Role,
    pub model: CueModel,
    /// The owner's label for the cue. It is only shown: learning and matching never read it.
    pub label: Option<String>,
}

/// What a learned signal is for.
pub(crate) enum Role {
    /// It asks for a trick. This is the trick whose reward created the cue.
    Cue(Trick),
    /// It is two words, which ask for this trick only together.
    Pair(Trick),
    /// It foretells a treat, or releases a held pose.
    Marker(Marker),
}

impl Cue {
    /// The trick whose reward created the cue. None for a marker.
    pub fn trick(&self) -> Option<Trick> {
        match self.role {
            Role::Cue(trick) | Role::Pair(trick) => Some(trick),
            Role::Marker(_) => None,
        }
    }

    pub fn marker(&self) -> Option<&Marker> {
        if let Role::Marker(marker) = &self.role { Some(marker) } else { None }
    }

    /// Whether the cue is saved. Speech is kept only once it is known to be a cue or a marker, and no more than that.
    pub fn is_saved(&self) -> bool {
        self.marker().map_or_else(|| !self.model.is_tentative(), |marker| marker.is_established)
    }
}

pub(crate) enum CueModel {
    /// A spoken word, with a model for each trainer who has said it.
    Spoken(Vec<Voice>),
    Typed(String),
    Gesture(GestureModel),
    Throw,
    Bang(BangModel),
}

/// One trainer's model of a spoken cue.
pub(crate) struct Voice {
    pub trainer: Arc<str>,
    pub model: WordModel,
    /// Whether the model holds a whole phrase, of which it is not yet known which part is the cue. Such a cue is not
    /// saved.
    pub is_tentative: bool,
}

impl Voice {
    pub fn new(trainer: Arc<str>) -> Self {
        Self { trainer, model: WordModel::default(), is_tentative: false }
    }

    /// Adds an example from a rewarded phrase: the stretch where the cue was `found`, or for a new cue the whole
    /// phrase.
    pub fn learn(&mut self, id: u32, phrase: &Phrase, found: Option<Match>) {
        let Some(found) = found else {
            self.model.learn(id, phrase.without_repeats());
            self.is_tentative = phrase.has_several_syllables() || !self.model.is_short_enough();
            return;
        };
        if found.span.len() <= LONGEST_CUE {
            self.model.learn(id, phrase.cut(found.span));
            self.is_tentative &= !self.model.is_short_enough();
        }
    }
}

impl CueModel {
    /// An empty model of the right kind for an observation.
    pub fn of(observation: &Observation) -> Option<Self> {
        Some(match observation {
            Observation::Spoken(..) => Self::Spoken(Vec::new()),
            Observation::Typed(word) => Self::Typed(word.clone()),
            Observation::Gesture(_) => Self::Gesture(GestureModel::default()),
            Observation::Throw => Self::Throw,
            Observation::Bang(_) => Self::Bang(BangModel::default()),
            Observation::Plain(_) => return None,
        })
    }

    /// Whether the cue can be given a label. A typed word or a throw cannot, since it already has a name to show.
    pub fn takes_label(&self) -> bool {
        matches!(self, Self::Spoken(_) | Self::Gesture(_))
    }

    pub fn parent(&self) -> Percept {
        match self {
            Self::Spoken(_) => Percept::Spoken,
            Self::Typed(_) => Percept::Typed,
            Self::Gesture(_) => Percept::Gesture,
            Self::Throw => Percept::Throw,
            Self::Bang(_) => Percept::Bang,
        }
    }

    pub fn voices(&self) -> &[Voice] {
        if let Self::Spoken(voices) = self { voices } else { &[] }
    }

    pub fn voice(&self, trainer: &str) -> Option<&Voice> {
        self.voices().iter().find(|voice| *voice.trainer == *trainer)
    }

    pub fn voice_mut(&mut self, trainer: &str) -> Option<&mut Voice> {
        let Self::Spoken(voices) = self else { return None };
        voices.iter_mut().find(|voice| *voice.trainer == *trainer)
    }

    pub fn is_tentative(&self) -> bool {
        self.voices().iter().any(|voice| voice.is_tentative)
    }

    /// Finds the cue's best match in an observation. None if that is another kind of signal, or a different typed word.
    pub fn find(&self, observation: &Observation) -> Option<Match> {
        match (self, observation) {
            (Self::Spoken(voices), Observation::Spoken(phrase, trainer)) => {
                match self.voice(trainer).filter(|own| own.model.examples().len() >= ESTABLISHED_EXAMPLES) {
                    Some(own) => own.model.find(phrase),
                    None => {
                        let heeded = voices.iter().filter(|voice| !voice.is_tentative || voice.trainer == *trainer);
                        let matches = heeded.filter_map(|voice| voice.model.find(phrase));
                        matches.min_by(|a, b| a.relative_distance.total_cmp(&b.relative_distance))
                    }
                }
            }
            (Self::Typed(cue), Observation::Typed(word)) if cue == word => Some(Match::whole(0.0)),
            (Self::Gesture(model), Observation::Gesture(gesture)) => {
                Some(Match::whole(model.relative_distance(gesture)))
            }
            (Self::Throw, Observation::Throw) => Some(Match::whole(0.0)),
            (Self::Bang(model), Observation::Bang(bang)) => Some(Match::whole(model.relative_distance(bang))),
            _ => None,
        }
    }

    /// Whether a signal may be the first word of the pair that this model holds.
    pub fn may_begin_with(&self, observation: &Observation) -> bool {
        match (self, observation) {
            (Self::Typed(pair), Observation::Typed(word)) => {
                pair.split_once(' ').is_some_and(|(first, _)| first == word)
            }
            (_, Observation::Spoken(phrase, trainer)) => {
                self.voice(trainer).is_some_and(|it| it.model.may_begin_with(phrase))
            }
            _ => false,
        }
    }

    /// The typical distance between two cues' examples, as a multiple of the match threshold. Spoken words are compared
    /// only within one trainer's voice. It is infinite for cues that cannot be compared.
    pub fn model_distance(&self, other: &Self) -> f32 {
        match (self, other) {
            (Self::Spoken(mine), Self::Spoken(theirs)) => {
                let pairs = mine.iter().filter_map(|a| Some((a, theirs.iter().find(|b| b.trainer == a.trainer)?)));
                pairs.map(|(a, b)| a.model.model_distance(&b.model)).fold(f32::INFINITY, f32::min)
            }
            (Self::Gesture(mine), Self::Gesture(theirs)) => {
                theirs.0.iter().map(|(_, gesture)| mine.relative_distance(gesture)).sum::<f32>()
                    / theirs.0.len().max(1) as f32
            }
            (Self::Typed(mine), Self::Typed(theirs)) if mine == theirs => 0.0,
            (Self::Throw, Self::Throw) => 0.0,
            _ => f32::INFINITY,
        }
    }
}
