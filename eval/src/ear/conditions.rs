//! Measures how well three spoken cues are recognised under the conditions of a home, such as echo and background talk.
//! It uses the dog's usual match threshold, and nothing is learned during the tests.

use std::sync::Arc;

use courtyard_brain::internal::{Phrase, WordModel};
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::streams::{in_silence, model_of, word_of, words_in};
use crate::acoustics::{in_room, phrase, raised, through_telephone};
use crate::report::{Figure, Target};
use crate::sound::{active_power, amplified, silence};
use crate::voices::{Speaker, VoiceClip};

const CUES: usize = 3;
const ENROLLED_TAKES: usize = 4;
const TEST_TAKES: usize = 5;
const WORD_GAP_SECONDS: f32 = 0.07;

/// A way in which a test word is said or distorted.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    Plain,
    SameRoom,
    DryThenRoom,
    OtherRoom,
    Hallway,
    AfterAWord,
    SaidTwice,
    ThirdOfFour,
    /// Somebody else talks in the background, this many decibels below the test word.
    Talk(f32),
    HigherPitch,
    Telephone,
    /// Somebody other than the trainer says the test word, 10 dB quieter than the trainer would.
    Bystander,
}

/// Each condition with the names of its two figures: the share of cues that are recognised, and the share of untaught
/// words that are mistaken for one.
const CONDITIONS: [(Condition, &str, &str); 13] = [
    (Condition::Plain, "plain", "plain_strangers"),
    (Condition::SameRoom, "same_room", "same_room_strangers"),
    (Condition::DryThenRoom, "dry_then_room", "dry_then_room_strangers"),
    (Condition::OtherRoom, "other_room", "other_room_strangers"),
    (Condition::Hallway, "hallway", "hallway_strangers"),
    (Condition::AfterAWord, "after_a_word", "after_a_word_strangers"),
    (Condition::SaidTwice, "said_twice", "said_twice_strangers"),
    (Condition::ThirdOfFour, "third_of_four", "third_of_four_strangers"),
    (Condition::Talk(20.0), "talk_20_db_down", "talk_20_db_down_strangers"),
    (Condition::Talk(10.0), "talk_10_db_down", "talk_10_db_down_strangers"),
    (Condition::HigherPitch, "higher_pitch", "higher_pitch_strangers"),
    (Condition::Telephone, "telephone", "telephone_strangers"),
    (Condition::Bystander, "bystander", "bystander_strangers"),
];

/// One test session: a speaker's words in a random order, and the rooms that they are said in. The first three words
/// are taught as cues, and the rest stay untaught.
struct Session<'a> {
    words: Vec<&'a [VoiceClip]>,
    /// A second speaker's clips of each of the session's words, for background talk and bystanders. It is empty if no
    /// other speaker recorded those words.
    others: Vec<&'a [VoiceClip]>,
    /// The impulse responses of two rooms and of the hallway, where available.
    rooms: [Option<&'a [f32]>; 3],
    random: ChaCha8Rng,
}

impl<'a> Session<'a> {
    fn new(speakers: &'a [Speaker], rooms: &'a [VoiceClip], seed: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
        let own = &speakers[seed % speakers.len()];
        let says_the_same =
            |it: &&Speaker| it.words.iter().map(|it| it[0].word()).eq(own.words.iter().map(|it| it[0].word()));
        let others = Vec::from_iter(speakers.iter().filter(says_the_same).filter(|it| !std::ptr::eq(*it, own)));
        let mut order = Vec::from_iter(0..own.words.len());
        order.shuffle(&mut random);
        let in_order = |speaker: &'a Speaker| Vec::from_iter(order.iter().map(|word| &speaker.words[*word][..]));
        let (hallways, mut homes): (Vec<_>, Vec<_>) = rooms.iter().partition(|room| room.is_named("hallway"));
        homes.shuffle(&mut random);
        Self {
            words: in_order(own),
            others: others.choose(&mut random).map_or(Vec::new(), |other| in_order(other)),
            rooms: [homes.first(), homes.get(1), hallways.first()].map(|room| Some(room?.sound.samples())),
            random,
        }
    }

    fn enrol(&self, room: Option<&[f32]>) -> Vec<WordModel> {
        let heard = |take: &VoiceClip| {
            word_of(&room.map_or(take.sound.samples().to_vec(), |it| in_room(take.sound.samples(), it)))
        };
        self.words
            .iter()
            .take(CUES)
            .map(|takes| model_of(takes.iter().take(ENROLLED_TAKES).filter_map(heard)))
            .collect()
    }

    /// Returns a random clip of a word that is not a cue.
    fn any_of(words: &[&'a [VoiceClip]], random: &mut ChaCha8Rng) -> Option<&'a [f32]> {
        Some(words.get(CUES..)?.choose(random)?.choose(random)?.sound.samples())
    }

    /// Returns the samples of a clip of `word` that was not used in training, as altered by `condition`. Returns `None`
    /// if the recordings that the condition needs are missing.
    fn say(&mut self, word: usize, condition: Condition) -> Option<Vec<f32>> {
        let random = &mut self.random;
        let take = self.words[word].get(ENROLLED_TAKES..)?.choose(random)?.sound.samples();
        let mut stranger = || Self::any_of(&self.words, random);
        let below = |other: &[f32], decibels: f32| {
            amplified(other, 10.0 * (active_power(take) / active_power(other)).log10() - decibels)
        };
        Some(match condition {
            Condition::Plain => take.to_vec(),
            Condition::SameRoom | Condition::DryThenRoom => in_room(take, self.rooms[0]?),
            Condition::OtherRoom => in_room(take, self.rooms[1]?),
            Condition::Hallway => in_room(take, self.rooms[2]?),
            Condition::AfterAWord => phrase([stranger()?, take], WORD_GAP_SECONDS),
            Condition::SaidTwice => phrase([take, take], WORD_GAP_SECONDS),
            Condition::ThirdOfFour => phrase([stranger()?, stranger()?, take, stranger()?], WORD_GAP_SECONDS),
            Condition::Talk(decibels) => {
                let words: Option<Vec<&[f32]>> = (0..8).map(|_| Self::any_of(&self.others, random)).collect();
                let talk = below(&phrase(words?, WORD_GAP_SECONDS), decibels);
                let padded = [&silence(random.random_range(0.2..0.6)), take, &silence(0.3)].concat();
                padded.iter().zip(talk.iter().cycle()).map(|(own, other)| own + other).collect()
            }
            Condition::HigherPitch => raised(take, 4.0),
            Condition::Telephone => through_telephone(take),
            Condition::Bystander => below(self.others.get(word)?.choose(random)?.sound.samples(), 10.0),
        })
    }

    /// Tests the session's words under every condition. Returns, for each test, the condition, the index of the word
    /// that was said, and the cue that it was recognised as, if any.
    fn trials(mut self) -> Vec<(Condition, usize, Option<usize>)> {
        let dry = self.enrol(None);
        let in_first_room = self.enrol(self.rooms[0]);
        let mut trials = Vec::new();
        for (condition, ..) in CONDITIONS {
            let is_taught_in_room = matches!(condition, Condition::SameRoom | Condition::OtherRoom);
            let models = if is_taught_in_room { &in_first_room } else { &dry };
            let cues = (0..CUES.min(self.words.len())).cycle().take(CUES * TEST_TAKES);
            for word in cues.chain(CUES..self.words.len()).chain(CUES..self.words.len()) {
                if let Some(said) = self.say(word, condition) {
                    let heard = words_in(&in_silence(&said));
                    trials.push((condition, word, taken_for(models, &heard)));
                }
            }
        }
        trials
    }
}

fn taken_for(models: &[WordModel], heard: &[Arc<Phrase>]) -> Option<usize> {
    let relative_distances = models
        .iter()
        .enumerate()
        .flat_map(|(cue, model)| heard.iter().map(move |it| (cue, model.relative_distance(it))));
    relative_distances
        .filter(|(_, relative_distance)| *relative_distance <= 1.0)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(cue, _)| cue)
}

pub(super) fn measure(speakers: &[Speaker], rooms: &[VoiceClip]) -> Vec<Figure> {
    let sessions = (0..(4 * speakers.len()).max(24)).into_par_iter().map(|seed| Session::new(speakers, rooms, seed));
    let trials: Vec<_> = sessions.flat_map_iter(Session::trials).collect();
    let mut figures = Vec::new();
    for (condition, cues, strangers) in CONDITIONS {
        let of_cues = |is_cue: bool| trials.iter().filter(move |it| it.0 == condition && (it.1 < CUES) == is_cue);
        figures.push(Figure::share(cues, of_cues(true).map(|it| it.2 == Some(it.1)), Target::None));
        figures.push(Figure::share(strangers, of_cues(false).map(|it| it.2.is_some()), Target::None));
    }
    figures
}
