//! A word as one person says it: a few examples, and how well a phrase must match them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::counterexamples::{Counterexample, Counterexamples};
use super::matching::{self, HOPELESS, Match, count_within, least, near_mean, relative_distance_to};
use super::{Phrase, Utterance, speaker};
use crate::memory::{Example, Verdict};

/// Some people vary more than others, so the reach follows the spread of the examples to this power, within these
/// multiples of the usual spread.
const SPREAD_POWER: f32 = 0.35;
const USUAL_SPREAD: f32 = 0.34;
const SPREADS: Range<f32> = 0.7..1.3;
/// A synthetic voice hardly varies, and its different words are nearer to each other too. So below these multiples of the
/// usual spread, which people seldom reach, the reach shrinks again.
const MACHINE_SPREADS: Range<f32> = 0.2..0.5;
/// A word this many dB below the examples is quiet.
const QUIET_DB: f32 = 5.0;
/// In flowing speech a word may be this far below the loudest, and still be the same speaker's.
const UNSTRESSED_DB: f32 = 6.0;

const MOST_EXAMPLES: usize = 10;
/// The first examples stay, so that a run of odd ones can never replace the whole model.
const FOUNDERS: usize = 4;
/// A word this far above the noise, in dB, is as good as one from a silent room.
const CLEAR_DB: f32 = 25.0;
/// An example this many spreads from its fellows is probably some other word.
const OUTLIER_SPREADS: f32 = 1.6;

/// Only above this relative distance are counterexamples consulted. A better fit is trusted over them.
const DOUBTFUL: f32 = 0.7;
/// The relative distance of a vetoed word. It is a near miss, so that a reward can still show the veto to be wrong.
const VETOED: f32 = 1.15;
/// A counterexample that fits better than this is taken for the cue itself. Most strangers that match at
/// all barely do, and most true takes fit well.
const INSIDE_IF_SURE: f32 = 0.7;
const INSIDE_IF_UNSURE: f32 = 0.85;
/// How many examples of each model are compared to judge their likeness, and how many frames those after the first
/// may bring them to.
const COMPARED_EXAMPLES: usize = 3;
const COMPARED_FRAMES: usize = 250;
/// Two words have different tones if their contours differ by so many semitones, and so many times as much as the takes
/// of either.
const LEAST_TONE_SEMITONES: f32 = 0.35;
const TONE_SPREADS: f32 = 2.0;

struct Member {
    id: u32,
    sound: Arc<Utterance>,
    /// Its relative distance to each member in turn, itself included.
    relative_distances: Vec<f32>,
}

/// A bounded set of examples of one word. It is given no label. It may also be told of words that
/// it should not have matched.
#[doc(hidden)]
#[derive(Default)]
pub struct WordModel {
    members: Vec<Member>,
    /// Their indices, the most typical first.
    typical: Vec<usize>,
    counterexamples: Counterexamples,
    /// What its reach is multiplied by, for the spread of its examples.
    leeway: f32,
    /// That of its quieter examples, in dB below full scale.
    loudness: f32,
    /// A brain is saved after every trick, and most of its models are then unchanged.
    stored: OnceLock<Arc<[Example]>>,
}

impl WordModel {
    /// Where the word fits a phrase best. None if the model is empty.
    pub(crate) fn find(&self, phrase: &Phrase) -> Option<Match> {
        let mut found = self.find_without_veto(phrase)?;
        if (DOUBTFUL..=1.0).contains(&found.relative_distance)
            && self.counterexamples.veto(phrase, found.nearest_relative_distance)
        {
            found.relative_distance = VETOED;
        }
        Some(found)
    }

    /// How badly a phrase fits. Up to 1 is a match.
    pub fn relative_distance(&self, phrase: &Phrase) -> f32 {
        self.find(phrase).map_or(f32::INFINITY, |found| found.relative_distance)
    }

    /// Whether what it found in a phrase is much quieter than its examples.
    pub(crate) fn is_quiet(&self, phrase: &Phrase, found: &Match) -> bool {
        self.quieter_db(phrase, found) >= QUIET_DB
    }

    fn find_without_veto(&self, phrase: &Phrase) -> Option<Match> {
        let mut found = self.find_by_sound(phrase)?;
        found.relative_distance *= speaker::doubt(found.delivery, self.quieter_db(phrase, &found));
        Some(found)
    }

    fn find_by_sound(&self, phrase: &Phrase) -> Option<Match> {
        matching::find(&Vec::from_iter(self.most_typical().map(|sound| sound.word())), phrase, self.leeway)
    }

    fn quieter_db(&self, phrase: &Phrase, found: &Match) -> f32 {
        let unstressed = UNSTRESSED_DB * phrase.word().flow_round(&found.span);
        self.loudness - phrase.loudness().min(phrase.word().loudness_of(found.span.clone()) + unstressed)
    }

    fn usual_loudness(&self) -> f32 {
        let mut loudnesses = Vec::from_iter(self.members.iter().map(|member| member.sound.word().loudness()));
        loudnesses.sort_by(f32::total_cmp);
        loudnesses[loudnesses.len() / 3]
    }

    /// Takes another example, under an id of the caller's choosing, and drops counterexamples near it.
    pub fn learn(&mut self, id: u32, sound: Arc<Utterance>) {
        let phrase = Phrase::new(sound.clone());
        let mut relative_distances =
            Vec::from_iter(self.members.iter().map(|member| relative_distance_to(member.sound.word(), &phrase)));
        self.stored.take();
        self.counterexamples.clear_near(&phrase, least(&relative_distances));
        for (member, &relative_distance) in self.members.iter_mut().zip(&relative_distances) {
            member.relative_distances.push(relative_distance);
        }
        relative_distances.push(0.0);
        self.members.push(Member { id, sound, relative_distances });

        if self.members.len() > MOST_EXAMPLES {
            let index = self.least_useful();
            self.members.remove(index);
            for member in &mut self.members {
                member.relative_distances.remove(index);
            }
        }
        let isolations = Vec::from_iter((0..self.members.len()).map(|index| self.isolation(index)));
        self.typical = (0..self.members.len()).collect();
        self.typical.sort_by(|&a, &b| isolations[a].total_cmp(&isolations[b]));
        self.leeway = leeway(self.spread() / USUAL_SPREAD);
        self.loudness = self.usual_loudness();
    }

    /// Takes the word that it found in a phrase, and should not have. That is `sure` if the trainer showed so, and not
    /// if the phrase merely went unrewarded. A word that sits well inside the model is refused.
    pub fn learn_against(&mut self, id: u32, phrase: &Phrase, sure: bool) {
        let inside = if sure { INSIDE_IF_SURE } else { INSIDE_IF_UNSURE };
        if let Some(found) = self.find_without_veto(phrase).filter(|found| found.relative_distance > inside) {
            self.restore_against(id, phrase.cut(found.span), sure);
        }
    }

    /// Puts back a stored counterexample, once all the examples have been learned.
    pub(crate) fn restore_against(&mut self, id: u32, sound: Arc<Utterance>, sure: bool) {
        self.stored.take();
        self.counterexamples.add(Counterexample { id, sound, sure });
    }

    /// Each with its id, and whether it is sure.
    pub(crate) fn counterexamples(&self) -> impl Iterator<Item = (u32, &Arc<Utterance>, bool)> {
        self.counterexamples.iter().map(|against| (against.id, &against.sound, against.sure))
    }

    /// The typical relative distance of each one's examples to the other, so less is more alike. A word is not like a phrase that
    /// merely holds it. It is infinite if either model is empty, or if the two have different tones.
    pub(crate) fn likeness(&self, other: &Self) -> f32 {
        let relative_distance =
            |matches: &[Match]| near_mean(matches.iter().map(|found| found.relative_distance).collect());
        let theirs = self.matches_of(other);
        if relative_distance(&theirs) > HOPELESS {
            return relative_distance(&theirs);
        }
        let mine = other.matches_of(self);
        let between = near_mean(theirs.iter().chain(&mine).map(|found| found.delivery.contour).collect());
        let within = self.contour_spread().midpoint(other.contour_spread());
        let differ_in_tone = between > LEAST_TONE_SEMITONES.max(TONE_SPREADS * within);
        if differ_in_tone { f32::INFINITY } else { relative_distance(&theirs).max(relative_distance(&mine)) }
    }

    /// The examples that stand for it beside another model.
    fn compared(&self) -> impl Iterator<Item = &Arc<Utterance>> {
        let affordable = count_within(self.most_typical().map(|sound| sound.word().core.len()), COMPARED_FRAMES);
        self.most_typical().take(affordable.clamp(1, COMPARED_EXAMPLES))
    }

    /// Those of all its examples.
    pub(crate) fn frames(&self) -> usize {
        self.members.iter().map(|member| member.sound.word().core.len()).sum()
    }

    /// How this model matches the other's most typical examples.
    fn matches_of(&self, other: &Self) -> Vec<Match> {
        other.compared().filter_map(|sound| self.find_by_sound(&Phrase::new(sound.clone()))).collect()
    }

    /// How much the contour of the pitch differs among its own most typical examples.
    fn contour_spread(&self) -> f32 {
        let examples = Vec::from_iter(self.compared());
        let mut differences = Vec::new();
        for (index, sound) in examples.iter().enumerate().skip(1) {
            let phrase = Phrase::new((*sound).clone());
            let matches = examples[..index].iter().filter_map(|other| matching::find(&[other.word()], &phrase, 1.0));
            differences.extend(matches.map(|found| found.delivery.contour));
        }
        near_mean(differences)
    }

    pub(crate) fn examples(&self) -> impl ExactSizeIterator<Item = (u32, &Arc<Utterance>)> {
        self.members.iter().map(|member| (member.id, &member.sound))
    }

    /// Its examples, the most typical first.
    pub(super) fn most_typical(&self) -> impl Iterator<Item = &Arc<Utterance>> {
        self.typical.iter().map(|index| &self.members[*index].sound)
    }

    /// Its examples and counterexamples, in order of id. The voice must be the same at each call.
    pub(crate) fn stored(&self, voice: &Arc<str>) -> &Arc<[Example]> {
        self.stored.get_or_init(|| {
            let example = |id, verdict, sound: &Arc<Utterance>| Example {
                id,
                voice: voice.clone(),
                verdict,
                sound: sound.clone(),
            };
            let mut examples = Vec::from_iter(self.examples().map(|(id, sound)| example(id, Verdict::Is, sound)));
            for (id, sound, sure) in self.counterexamples() {
                examples.push(example(id, if sure { Verdict::IsNot } else { Verdict::MayNotBe }, sound));
            }
            examples.sort_by_key(|example| example.id);
            examples.into()
        })
    }

    /// How far an example lies from the others.
    fn isolation(&self, index: usize) -> f32 {
        let mut relative_distances = self.members[index].relative_distances.clone();
        relative_distances.remove(index);
        near_mean(relative_distances)
    }

    /// The typical isolation. A median, so that one wrong example does not change it.
    fn spread(&self) -> f32 {
        if self.members.len() < 3 {
            return USUAL_SPREAD;
        }
        let mut isolations: Vec<f32> = (0..self.members.len()).map(|index| self.isolation(index)).collect();
        isolations.sort_by(f32::total_cmp);
        isolations[isolations.len() / 2]
    }

    /// An outlier that has had time to find company, or else the noisiest, or else the oldest after the founders.
    fn least_useful(&self) -> usize {
        let seasoned = 0..self.members.len() - 3;
        let outlier = seasoned.max_by(|&a, &b| self.isolation(a).total_cmp(&self.isolation(b)));
        let clarity = |index: usize| self.members[index].sound.word().clarity;
        let noisiest = (0..self.members.len()).min_by(|&a, &b| clarity(a).total_cmp(&clarity(b)));
        outlier
            .filter(|&index| self.isolation(index) > OUTLIER_SPREADS * self.spread())
            .or(noisiest.filter(|&index| clarity(index) < CLEAR_DB))
            .unwrap_or(FOUNDERS)
    }
}

/// What the reach is multiplied by, for examples with this multiple of the usual spread.
fn leeway(spread: f32) -> f32 {
    let sameness = spread.clamp(MACHINE_SPREADS.start, MACHINE_SPREADS.end) / MACHINE_SPREADS.end;
    (spread.clamp(SPREADS.start, SPREADS.end) * sameness).powf(SPREAD_POWER)
}
