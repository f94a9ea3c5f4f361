//! Measures what a word model gains from correct counterexamples, and what it loses from mistaken ones.

use std::sync::Arc;

use courtyard_brain::internal::{Phrase, WordModel};
use rayon::prelude::*;

use super::ENROLLED_TAKES;
use super::streams::{model_of, word_of};
use crate::report::{Figure, Target};
use crate::voices::{Speaker, VoiceClip};

/// The clips of one word, split into those that train its model, those that may become counterexamples, and those kept
/// for tests.
struct Takes {
    enrolled: Vec<Arc<Phrase>>,
    offered: Vec<Arc<Phrase>>,
    tests: Vec<Arc<Phrase>>,
}

impl Takes {
    fn new(takes: &[VoiceClip]) -> Self {
        let mut enrolled: Vec<_> = takes.par_iter().filter_map(|take| word_of(take.sound.samples())).collect();
        let mut offered = enrolled.split_off(ENROLLED_TAKES.min(enrolled.len()));
        let tests = offered.split_off(offered.len().div_ceil(2));
        Self { enrolled, offered, tests }
    }

    fn model(&self) -> WordModel {
        model_of(self.enrolled.iter().cloned())
    }

    /// Trains a model of this word, and then gives it as a counterexample each of `words` that it matches. `sure` marks
    /// them as mistakes that the trainer pointed out, and not as merely unrewarded.
    fn model_against<'a>(&self, words: impl IntoIterator<Item = &'a Arc<Phrase>>, sure: bool) -> WordModel {
        let mut model = self.model();
        for (id, word) in (ENROLLED_TAKES as u32..).zip(words) {
            if model.relative_distance(word) <= 1.0 {
                model.learn_against(id, word, sure);
            }
        }
        model
    }

    fn accepted_by(&self, model: &WordModel) -> Vec<bool> {
        self.tests.iter().map(|word| model.relative_distance(word) <= 1.0).collect()
    }
}

/// Returns each pair of a cue and another word by the same speaker that the cue's model wrongly accepts.
fn confusable(words: &[Takes]) -> Vec<(&Takes, &Takes)> {
    let of_cue = |(index, cue)| {
        let model = Takes::model(cue);
        let sets_it_off = move |other: &&Takes| other.offered.iter().any(|word| model.relative_distance(word) <= 1.0);
        words[..index].iter().chain(&words[index + 1..]).filter(sets_it_off).map(move |other| (cue, other))
    };
    words.iter().enumerate().flat_map(of_cue).collect()
}

pub(super) fn measure(speakers: &[Speaker]) -> Vec<Figure> {
    let words: Vec<Vec<Takes>> =
        speakers.iter().map(|speaker| speaker.words.iter().map(|takes| Takes::new(takes)).collect()).collect();
    let pairs: Vec<_> = words.par_iter().flat_map(|words| confusable(words)).collect();
    let cues = || words.iter().flatten();
    let strangers =
        |sure| pairs.iter().flat_map(move |(cue, other)| other.accepted_by(&cue.model_against(&other.offered, sure)));
    let wronged = |sure| cues().flat_map(move |cue| cue.accepted_by(&cue.model_against(&cue.offered, sure)));
    let wronged_once = cues().flat_map(|cue| cue.accepted_by(&cue.model_against(cue.offered.last(), true)));
    let strangers_before = pairs.iter().flat_map(|(cue, other)| other.accepted_by(&cue.model()));
    vec![
        Figure::share("strangers_before", strangers_before, Target::None),
        Figure::share("strangers_after_sure", strangers(true), Target::AtMost(0.2)),
        Figure::share("strangers_after_unsure", strangers(false), Target::None),
        Figure::share("cues_before", cues().flat_map(|cue| cue.accepted_by(&cue.model())), Target::None),
        Figure::share("cues_after_one_wrong_sure", wronged_once, Target::None),
        Figure::share("cues_after_wrong_unsure", wronged(false), Target::AtLeast(0.85)),
        Figure::share("cues_after_wrong_sure", wronged(true), Target::None),
    ]
}
