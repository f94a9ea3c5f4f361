use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use super::Word;
use super::counterexamples::{Counterexample, Counterexamples};
use crate::cache::prefetch;
use crate::memory::{Example, Verdict};

/// The distance within which a word matches three examples of the usual spread.
const REACH: f32 = 0.252;
const USUAL_SPREAD: f32 = 0.155;
/// The reach follows the model's own spread to this power, within these multiples of the usual.
const SPREAD_POWER: f32 = 0.4;
const SPREAD_LIMITS: (f32, f32) = (0.75, 1.6);
/// More examples bring every word nearer, strangers too, so the reach shrinks by this power of their number.
const CROWDING_POWER: f32 = 0.06;
/// The share of the examples, nearest first, that a word is judged by.
const NEAR_SHARE: f32 = 0.6;
/// How much farther the reach goes at the worst of the noise that a word can be heard through.
const NOISE_ALLOWANCE: f32 = 0.17;
/// A misfit follows the rivals' usual misfit over their actual one, to this power.
const USUAL_RIVAL_MISFIT: f32 = 1.48;
const RIVAL_POWER: f32 = 0.4;
/// Each model is one more chance for a stranger to match, so misfits grow by this power of their number.
const VOCABULARY_POWER: f32 = 0.034;

const MOST_EXAMPLES: usize = 10;
/// The first examples stay, so that a run of odd ones can never replace the whole model.
const FOUNDERS: usize = 4;
/// A word this far above the noise, in dB, is as good as one from a silent room.
const CLEAR_DB: f32 = 25.0;
/// An example this many spreads from its fellows is probably some other word.
const OUTLIER_SPREADS: f32 = 1.6;

/// Only at these misfits are counterexamples consulted. A better fit is trusted over them, and no
/// rivals can bring a worse one down to a match.
const DOUBTFUL: RangeInclusive<f32> = 0.8..=1.05;
/// The misfit of a vetoed word. It is a near miss, so that a reward can still show the veto to be wrong.
const VETOED: f32 = 1.15;
/// A counterexample that fits better than this is taken for the cue itself. Most strangers that match at
/// all barely do, and most true takes fit well.
const INSIDE_IF_SURE: f32 = 0.85;
const INSIDE_IF_UNSURE: f32 = 0.9;
/// How many examples of each model are compared to judge their likeness.
const COMPARED_EXAMPLES: usize = 3;
/// A word is first compared with so many of the most typical examples. If it fits even the nearer of them worse than
/// this, it can only be a rival's word or a stranger, and that misfit is taken for the whole model's.
const FIRST_COMPARED: usize = 2;
const HOPELESS: f32 = 1.3;

struct Member {
    id: u32,
    word: Arc<Word>,
    /// To each member in turn, itself included.
    distances: Vec<f32>,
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
    /// The distance within which a word is a match.
    reach: f32,
    /// The serial of the last word that was compared with every member, and its distances, for when that is rewarded.
    last_heard: Mutex<(u64, Vec<f32>)>,
    /// A brain is saved after every trick, and most of its models are then unchanged.
    stored: OnceLock<Arc<[Example]>>,
}

impl WordModel {
    /// How badly a word fits. Up to 1 is a match.
    pub fn misfit(&self, word: &Word) -> f32 {
        self.members.iter().for_each(|member| prefetch(&*member.word));
        let prefetch = |indices: &[usize]| indices.iter().for_each(|index| self.members[*index].word.prefetch());
        let (first, rest) = self.typical.split_at(FIRST_COMPARED.min(self.typical.len()));
        prefetch(first);
        let mut each = self.typical.iter().map(|index| word.distance(&self.members[*index].word));
        let mut distances = Vec::with_capacity(self.members.len());
        distances.extend(each.by_ref().take(FIRST_COMPARED));
        let rough = self.misfit_at(least(&distances), word);
        // A young model has no typical example yet.
        if rough > HOPELESS && self.members.len() > 2 * FIRST_COMPARED {
            return rough;
        }
        prefetch(rest);
        distances.extend(each);
        if let Ok((serial, heard)) = self.last_heard.lock().as_deref_mut() {
            *serial = word.serial();
            heard.clone_from(&distances);
            self.typical.iter().zip(&distances).for_each(|(index, distance)| heard[*index] = *distance);
        }
        let nearest = least(&distances);
        let misfit = self.misfit_at(near_mean(distances), word);
        if DOUBTFUL.contains(&misfit) && self.counterexamples.veto(word, nearest) { VETOED } else { misfit }
    }

    /// The misfit of a word that lies at this distance from the examples, whatever the counterexamples say.
    fn misfit_at(&self, distance: f32, word: &Word) -> f32 {
        // The allowance is withdrawn again from sounds so faint that they may be the noise itself.
        let noisiness = ((CLEAR_DB - word.clarity()) / 10.0).min((word.clarity() - 9.0) / 3.0).clamp(0.0, 1.0);
        // An indistinct sound keeps its order of preference among models, but matches none.
        distance / (self.reach * (1.0 + NOISE_ALLOWANCE * noisiness)) + if word.is_distinct() { 0.0 } else { 2.0 }
    }

    /// Takes another example, under an id of the caller's choosing, and drops counterexamples near it.
    pub fn learn(&mut self, id: u32, word: Arc<Word>) {
        let mut distances = self.distances(&word);
        (self.last_heard, self.stored) = Default::default();
        self.counterexamples.clear_near(&word, least(&distances));
        self.members.iter_mut().zip(&distances).for_each(|(member, &distance)| member.distances.push(distance));
        distances.push(0.0);
        self.members.push(Member { id, word, distances });

        if self.members.len() > MOST_EXAMPLES {
            let index = self.least_useful();
            self.members.remove(index);
            self.members.iter_mut().for_each(|member| _ = member.distances.remove(index));
        }
        let isolations = Vec::from_iter((0..self.members.len()).map(|index| self.isolation(index)));
        self.typical = (0..self.members.len()).collect();
        self.typical.sort_by(|&a, &b| isolations[a].total_cmp(&isolations[b]));
        let spread = (self.spread() / USUAL_SPREAD).clamp(SPREAD_LIMITS.0, SPREAD_LIMITS.1);
        let crowding = self.members.len().max(3) as f32 / 3.0;
        self.reach = REACH * spread.powf(SPREAD_POWER) / crowding.powf(CROWDING_POWER);
    }

    /// Takes a word that matched and should not have. It is `sure` if the trainer showed so, and not
    /// if the word merely went unrewarded. One that sits well inside the model is refused.
    pub fn learn_against(&mut self, id: u32, word: Arc<Word>, sure: bool) {
        let misfit = self.misfit_at(near_mean(self.distances(&word)), &word);
        let inside = if sure { INSIDE_IF_SURE } else { INSIDE_IF_UNSURE };
        if misfit > inside && misfit.is_finite() && word.is_distinct() {
            self.restore_against(id, word, sure);
        }
    }

    /// Puts back a stored counterexample, once all the examples have been learned.
    pub(crate) fn restore_against(&mut self, id: u32, word: Arc<Word>, sure: bool) {
        self.stored.take();
        self.counterexamples.add(Counterexample { id, word, sure });
    }

    /// Each with its id, and whether it is sure.
    pub(crate) fn counterexamples(&self) -> impl Iterator<Item = (u32, &Word, bool)> {
        self.counterexamples.iter().map(|against| (against.id, &*against.word, against.sure))
    }

    /// The typical misfit of the other's examples to this model, so less is more alike. It ignores
    /// counterexamples, and is infinite if either model is empty.
    pub(crate) fn likeness(&self, other: &Self) -> f32 {
        let mine = self.most_typical();
        let misfit =
            |word: &&Word| self.misfit_at(near_mean(mine.iter().map(|mine| word.distance(mine)).collect()), word);
        near_mean(other.most_typical().iter().map(misfit).collect())
    }

    pub(crate) fn examples(&self) -> impl Iterator<Item = (u32, &Word)> {
        self.members.iter().map(|member| (member.id, &*member.word))
    }

    /// Its examples and counterexamples, in order of id. The voice must be the same at each call.
    pub(crate) fn stored(&self, voice: &Arc<str>) -> &Arc<[Example]> {
        self.stored.get_or_init(|| {
            let against = |(id, word, sure)| (id, word, if sure { Verdict::IsNot } else { Verdict::MayNotBe });
            let all =
                self.examples().map(|(id, word)| (id, word, Verdict::Is)).chain(self.counterexamples().map(against));
            let all = all.map(|(id, word, verdict)| Example {
                id,
                voice: voice.clone(),
                verdict,
                sound: word.sound().clone(),
            });
            let mut examples = Vec::from_iter(all);
            examples.sort_by_key(|example| example.id);
            examples.into()
        })
    }

    fn distances(&self, word: &Word) -> Vec<f32> {
        match self.last_heard.lock().as_deref() {
            Ok((serial, distances)) if *serial == word.serial() => distances.clone(),
            _ => self.members.iter().map(|member| word.distance(&member.word)).collect(),
        }
    }

    fn most_typical(&self) -> Vec<&Word> {
        self.typical.iter().take(COMPARED_EXAMPLES).map(|index| &*self.members[*index].word).collect()
    }

    /// How far an example lies from the others.
    fn isolation(&self, index: usize) -> f32 {
        let mut distances = self.members[index].distances.clone();
        distances.remove(index);
        near_mean(distances)
    }

    /// The typical isolation. A median, so that one wrong example does not widen the model.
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
        let clarity = |index: usize| self.members[index].word.clarity();
        let noisiest = (0..self.members.len()).min_by(|&a, &b| clarity(a).total_cmp(&clarity(b)));
        outlier
            .filter(|&index| self.isolation(index) > OUTLIER_SPREADS * self.spread())
            .or(noisiest.filter(|&index| clarity(index) < CLEAR_DB))
            .unwrap_or(FOUNDERS)
    }
}

/// A word's misfit to one model, adjusted by its misfits to the models of other words. A stranger
/// is about as far from all of them, and noise or a new microphone moves a cue away from all alike.
#[doc(hidden)]
pub fn among_rivals(misfit: f32, rivals: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        rivals.into_iter().fold((0.0, 0.0), |(sum, count), rival| (sum + rival.clamp(1.0, 2.0), count + 1.0));
    // One imagined rival keeps a lone real one from counting for too much.
    let (sum, count): (f32, f32) = (sum + USUAL_RIVAL_MISFIT, count + 1.0);
    misfit * (USUAL_RIVAL_MISFIT * count / sum).powf(RIVAL_POWER) * count.powf(VOCABULARY_POWER)
}

fn least(distances: &[f32]) -> f32 {
    distances.iter().copied().fold(f32::INFINITY, f32::min)
}

/// The mean of the nearer distances. The far ones may be to mistakes, or to another way of saying it.
fn near_mean(mut distances: Vec<f32>) -> f32 {
    if distances.is_empty() {
        return f32::INFINITY;
    }
    distances.sort_by(f32::total_cmp);
    let count = ((distances.len() as f32 * NEAR_SHARE).round() as usize).max(3).min(distances.len());
    distances[..count].iter().sum::<f32>() / count as f32
}
