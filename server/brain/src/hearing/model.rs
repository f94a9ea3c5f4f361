use std::sync::Arc;

use super::Word;

fn tune(name: &str, default: f32) -> f32 { std::env::var(name).map_or(default, |v| v.parse().unwrap()) }
static T: std::sync::LazyLock<[f32;6]> = std::sync::LazyLock::new(|| [tune("REACH",0.3),tune("USUAL",0.2),tune("SPR",0.35),tune("NEAR",0.6),tune("GROW",0.0), tune("CLAR",0.0)]);

const MOST_EXAMPLES: usize = 10;
/// The first examples stay, so that a run of odd ones can never replace the whole model.
const FOUNDERS: usize = 4;
/// An example with this much less noise, in dB, is as good as one from a silent room.
const CLEAR_DB: f32 = 25.0;
/// An example this many spreads from its fellows is probably some other word.
const OUTLIER_SPREADS: f32 = 1.6;

struct Member {
    id: u32,
    word: Arc<Word>,
    /// To each member in turn, itself included.
    distances: Vec<f32>,
}

/// A bounded set of examples of one word. It is given no label, and no example of any other word.
#[derive(Default)]
pub struct WordModel {
    members: Vec<Member>,
    /// The distance within which a word is a match.
    reach: f32,
}

impl WordModel {
    /// How badly a word fits. Up to 1 is a match.
    pub fn misfit(&self, word: &Word) -> f32 {
        if self.members.is_empty() {
            return f32::INFINITY;
        }
        let distance = near_mean(self.members.iter().map(|member| word.distance(&member.word)).collect());
        // An indistinct sound keeps its order of preference among models, but matches none.
        distance / self.reach + if word.is_distinct() { 0.0 } else { 2.0 }
    }

    /// Takes another example, under an id of the caller's choosing.
    pub fn learn(&mut self, id: u32, word: Arc<Word>) {
        let mut distances: Vec<f32> = self.members.iter().map(|member| word.distance(&member.word)).collect();
        self.members.iter_mut().zip(&distances).for_each(|(member, &distance)| member.distances.push(distance));
        distances.push(0.0);
        self.members.push(Member { id, word, distances });

        if self.members.len() > MOST_EXAMPLES {
            let index = self.least_useful();
            self.members.remove(index);
            self.members.iter_mut().for_each(|member| _ = member.distances.remove(index));
        }
        self.reach = T[0] * (self.spread() / T[1]).clamp(0.5, 2.0).powf(T[2]) * (3.0 / self.members.len() as f32).powf(T[4]);
    }

    pub(crate) fn examples(&self) -> impl Iterator<Item = (u32, &Word)> {
        self.members.iter().map(|member| (member.id, &*member.word))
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
            return T[1];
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

/// The mean of the nearer distances. The far ones may be to mistakes, or to another way of saying it.
fn near_mean(mut distances: Vec<f32>) -> f32 {
    distances.sort_by(f32::total_cmp);
    let count = ((distances.len() as f32 * T[3]).round() as usize).max(3).min(distances.len());
    distances[..count].iter().sum::<f32>() / count as f32
}
