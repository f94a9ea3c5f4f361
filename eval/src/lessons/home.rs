//! Lessons in a real home: three cues are taught one way, and then asked for in many.
//!
//! Each round of tests is given to a new copy of the dog as it was taught, so that no test helps with the next.

use std::ops::{Range, RangeInclusive};

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Summary::Pooled;
use super::chains::put_on_cue;
use super::{Lesson, Materials, Run, teach};
use crate::acoustics::{in_room, phrase, raised, through_telephone, trimmed};
use crate::espeak;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::sound::{active_power, amplified, recording, silence};
use crate::stage::{InProcess, Order, act};
use crate::trainer::{Response, TRICKS, Trainer};
use crate::voices::{Speaker, Take};

const CUES: usize = 3;
/// The takes of each cue that are kept back from teaching. Each is used once in each condition.
const TEST_TAKES: usize = 4;
const WORD_GAP_SECONDS: f32 = 0.07;
/// A long phrase has words added until it is longer than this.
const LONG_PHRASE_SECONDS: f32 = 5.2;
/// How long other talk has been going on when the first cue is given.
const TALK_BEFORE_SECONDS: Range<f64> = 2.0..12.0;
const TALK_WORDS: usize = 60;

pub(super) const LESSONS: &[Lesson] = &[
    Lesson::new("later_days", later_days, &[Pooled("answered", AtLeast(0.95))]),
    Lesson::new(
        "rooms",
        rooms,
        &[
            Pooled("same_room", AtLeast(0.93)),
            Pooled("same_room_promptly", Target::None),
            Pooled("other_room", AtLeast(0.88)),
            Pooled("strangers_taken", AtMost(0.07)),
        ],
    ),
    Lesson::new("hallway", hallway, &[Pooled("answered", Target::None)]),
    Lesson::new(
        "home",
        home,
        &[
            Pooled("plain", Target::None),
            Pooled("in_a_room", AtLeast(0.88)),
            Pooled("in_the_hallway", Target::None),
            Pooled("after_a_word", AtLeast(0.9)),
            Pooled("said_twice", AtLeast(0.9)),
            Pooled("third_of_four", AtLeast(0.85)),
            Pooled("third_of_four_promptly", Target::None),
            Pooled("third_of_four_in_a_room", Target::None),
            Pooled("in_a_long_phrase", Target::None),
            Pooled("talk_20_db_down", AtLeast(0.9)),
            Pooled("talk_10_db_down", AtLeast(0.75)),
            Pooled("remark_10_db_down", AtLeast(0.75)),
            Pooled("higher_pitch", AtLeast(0.9)),
            Pooled("telephone", AtLeast(0.9)),
            Pooled("strangers_taken", AtMost(0.07)),
            Pooled("phrases_taken", AtMost(0.1)),
            Pooled("bystander_taken", AtMost(0.1)),
            Pooled("bystander_taken_beside_a_word", AtMost(0.1)),
        ],
    ),
    Lesson::new(
        "after_name",
        |materials, seed| after_name(materials, seed, WORD_GAP_SECONDS..=WORD_GAP_SECONDS),
        &[
            Pooled("cue_alone", AtLeast(0.85)),
            Pooled("as_taught", Target::None),
            Pooled("name_alone_taken", Target::None),
        ],
    ),
    Lesson::new(
        "after_name_and_pause",
        |materials, seed| after_name(materials, seed, 0.0..=0.35),
        &[
            Pooled("cue_alone", Target::None),
            Pooled("as_taught", Target::None),
            Pooled("name_alone_taken", Target::None),
        ],
    ),
    Lesson::new(
        "in_sentences",
        in_sentences,
        &[Pooled("cue_alone", Target::None), Pooled("strangers_taken", Target::None)],
    ),
    Lesson::new("tones", tones, &[Pooled("answered", AtLeast(0.85))]),
];

/// A dog that has been taught, and the takes that it has not heard.
struct Graduate {
    stage: InProcess,
    trainer: Trainer,
    /// The trick of each of the first words.
    tricks: Vec<&'static str>,
    /// By word. Those after the cues were never taught.
    unheard: Vec<Vec<Take>>,
    run: Run,
}

/// How a test is said: from the take under test, to samples.
type Saying<'a> = &'a dyn Fn(&[f32], &mut ChaCha8Rng) -> Vec<f32>;

/// What a test's take is passed through after it has been said. It may ring on after the speech has ended.
type Channel<'a> = &'a dyn Fn(&[f32]) -> Vec<f32>;

#[derive(Clone, Copy)]
struct Condition<'a> {
    saying: Saying<'a>,
    channel: Channel<'a>,
    talk: Option<&'a [f32]>,
}

const PLAIN: Condition = Condition { saying: &|take, _| take.to_vec(), channel: &<[f32]>::to_vec, talk: None };

impl Condition<'_> {
    fn apply(&self, take: &Take, random: &mut ChaCha8Rng) -> Take {
        let said = (self.saying)(take.sound.samples(), random);
        let heard = (self.channel)(&said);
        let tail_seconds = recording(&heard).seconds() - recording(&said).seconds();
        Take { path: take.path.clone(), sound: recording(&heard).into(), tail_seconds }
    }
}

impl Graduate {
    /// Teaches the trainer's first words with all but the takes that it would have said last.
    fn teach(mut trainer: Trainer, seed: u64, cues: usize, condition: Condition) -> Self {
        let mut tricks = TRICKS.to_vec();
        tricks.shuffle(&mut trainer.random);
        tricks.truncate(cues);
        let mut unheard = trainer.takes.clone();
        for (takes, kept) in trainer.takes.iter_mut().zip(&mut unheard).take(cues) {
            kept.truncate(TEST_TAKES.min(takes.len() / 3));
            *takes = takes[kept.len()..].iter().map(|take| condition.apply(take, &mut trainer.random)).collect();
        }
        let mut stage = InProcess::new(seed, 1, 0);
        let script = async |_, trainer: &mut Trainer, run: &mut Run| {
            trainer.charge().await;
            let mut pairings = 0;
            for (word, trick) in tricks.iter().enumerate() {
                pairings += put_on_cue(trainer, trick, word).await?;
            }
            run.taught = Some((pairings, trainer.now() / 60.0));
            trainer.wait(3.0).await;
            Some(())
        };
        let tester = trainer.without_takes();
        let run = teach(&mut stage, vec![trainer], script).remove(0);
        Self { stage, trainer: tester, tricks, unheard, run }
    }

    /// Says each take to a copy of the dog, and returns what came of each. A take's trick is None if it is no cue.
    fn round(&mut self, takes: Vec<(Take, Option<&str>)>, condition: Condition) -> Vec<Response> {
        let mut trainer = self.trainer.without_takes();
        act(&mut self.stage.restarted(), &mut trainer, async |trainer| {
            if let Some(talk) = condition.talk {
                let mut talk = talk.to_vec();
                let start = trainer.random.random_range(0..talk.len());
                talk.rotate_left(start);
                trainer.order(Order::Ambience(Take::of(&talk)));
                trainer.dawdle(TALK_BEFORE_SECONDS).await;
            }
            let mut responses = Vec::new();
            for (take, trick) in takes {
                let take = condition.apply(&take, &mut trainer.random);
                responses.push(trainer.cue(take, trick).await);
            }
            responses
        })
    }

    /// Gives every unheard take of every cue.
    fn ask(&mut self, condition: Condition) -> Vec<Response> {
        let mut responses = Vec::new();
        for round in 0..self.unheard[0].len() {
            let cues = self.unheard.iter().zip(&self.tricks);
            let mut takes = Vec::from_iter(cues.filter_map(|(takes, it)| Some((takes.get(round)?.clone(), Some(*it)))));
            takes.shuffle(&mut self.trainer.random);
            responses.extend(self.round(takes, condition));
        }
        responses
    }

    fn test(&mut self, name: &'static str, condition: Condition) -> Vec<Response> {
        let responses = self.ask(condition);
        for response in &responses {
            self.run.note(name, response.right);
        }
        responses
    }

    /// Says takes that should bring nothing, and notes whether each was taken for a cue.
    fn tempt(&mut self, name: &'static str, takes: &[Take], condition: Condition) {
        for takes in takes.chunks(CUES) {
            for response in self.round(takes.iter().map(|take| (take.clone(), None)).collect(), condition) {
                self.run.note(name, response.known);
            }
        }
    }

    /// Two takes of each untaught word.
    fn strangers(&self) -> Vec<Take> {
        self.unheard.iter().skip(self.tricks.len()).flat_map(|takes| takes.iter().take(2)).cloned().collect()
    }
}

fn any_of<'a>(takes: &'a [Take], random: &mut ChaCha8Rng) -> &'a [f32] {
    takes.choose(random).map_or(&[], |take| take.sound.samples())
}

/// A phrase of other words, with the take at this place.
fn among(take: &[f32], others: &[Take], (place, words): (usize, usize), random: &mut ChaCha8Rng) -> Vec<f32> {
    phrase((0..words).map(|index| if index == place { take } else { any_of(others, random) }), WORD_GAP_SECONDS)
}

/// Taught on each word's first takes, and tested on its last, which were recorded much later.
fn later_days(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    trainer.takes = materials.speaker(seed).words.clone();
    trainer.takes.shuffle(&mut trainer.random);
    for takes in &mut trainer.takes {
        takes.reverse();
    }
    let mut graduate = Graduate::teach(trainer, seed, CUES, PLAIN);
    graduate.test("answered", PLAIN);
    vec![graduate.run]
}

/// The seed's room, and another. Each pair comes round in turn.
fn two_rooms(materials: &Materials, seed: u64) -> Option<[&[f32]; 2]> {
    let rooms = Vec::from_iter(materials.rooms.iter().filter(|room| !room.is_named("hallway")));
    let first = (seed as usize).checked_rem(rooms.len())?;
    let step = 1 + seed as usize / rooms.len() % (rooms.len() - 1).max(1);
    Some([first, (first + step) % rooms.len()].map(|room| rooms[room].sound.samples()))
}

fn the_hallway(materials: &Materials) -> Option<&[f32]> {
    materials.rooms.iter().find(|room| room.is_named("hallway")).map(|room| room.sound.samples())
}

fn rooms(materials: &Materials, seed: u64) -> Vec<Run> {
    let Some([first, second]) = two_rooms(materials, seed) else { return Vec::new() };
    let in_first = Condition { channel: &|said| in_room(said, first), ..PLAIN };
    let mut graduate = Graduate::teach(materials.trainer(seed), seed, CUES, in_first);
    for response in graduate.test("same_room", in_first) {
        graduate.run.note("same_room_promptly", response.prompt);
    }
    graduate.test("other_room", Condition { channel: &|said| in_room(said, second), ..PLAIN });
    graduate.tempt("strangers_taken", &graduate.strangers(), in_first);
    vec![graduate.run]
}

fn hallway(materials: &Materials, seed: u64) -> Vec<Run> {
    let Some(hallway) = the_hallway(materials) else { return Vec::new() };
    let condition = Condition { channel: &|said| in_room(said, hallway), ..PLAIN };
    let mut graduate = Graduate::teach(materials.trainer(seed), seed, CUES, condition);
    graduate.test("answered", condition);
    vec![graduate.run]
}

/// Somebody else, whose words are brought to a level under the trainer's.
struct Bystander<'a> {
    speaker: &'a Speaker,
    /// From their median take to the trainer's.
    gain_db: f32,
}

impl<'a> Bystander<'a> {
    fn new(materials: &'a Materials, seed: u64) -> Self {
        let speaker = materials.speaker(seed + 1);
        Self { speaker, gain_db: 10.0 * (median_power(materials.speaker(seed)) / median_power(speaker)).log10() }
    }

    fn say(&self, take: &[f32], below_db: f32) -> Vec<f32> {
        amplified(take, self.gain_db - below_db)
    }

    /// Any of their words, the cues too, with short gaps.
    fn talk(&self, words: usize, below_db: f32, random: &mut ChaCha8Rng) -> Vec<f32> {
        let takes = self.speaker.words.concat();
        let word = |_| [trimmed(any_of(&takes, random)), &silence(random.random_range(0.02..0.2))].concat();
        self.say(&Vec::from_iter((0..words).flat_map(word)), below_db)
    }

    /// Their takes of the words that these are takes of.
    fn takes_of(&self, words: &[Vec<Take>]) -> Vec<Take> {
        let is_wanted = |takes: &&Vec<Take>| words.iter().any(|wanted| wanted[0].word() == takes[0].word());
        self.speaker.words.iter().filter(is_wanted).flatten().cloned().collect()
    }
}

fn median_power(speaker: &Speaker) -> f32 {
    let mut powers = Vec::from_iter(speaker.words.iter().flatten().map(|take| active_power(take.sound.samples())));
    powers.sort_by(f32::total_cmp);
    powers[powers.len() / 2]
}

/// Taught with single words and no room.
fn home(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut graduate = Graduate::teach(materials.trainer(seed), seed, CUES, PLAIN);
    let others = graduate.strangers();
    let said = |saying| Condition { saying, ..PLAIN };
    let third_of_four = |take: &[f32], random: &mut _| among(take, &others, (2, 4), random);

    graduate.test("plain", PLAIN);
    if let Some([room, _]) = two_rooms(materials, seed) {
        let condition = Condition { channel: &|said| in_room(said, room), ..PLAIN };
        graduate.test("in_a_room", condition);
        graduate.test("third_of_four_in_a_room", Condition { saying: &third_of_four, ..condition });
    }
    if let Some(hallway) = the_hallway(materials) {
        graduate.test("in_the_hallway", Condition { channel: &|said| in_room(said, hallway), ..PLAIN });
    }
    let after_a_word = |take: &[f32], random: &mut _| among(take, &others, (1, 2), random);
    graduate.test("after_a_word", said(&after_a_word));
    graduate.test("said_twice", said(&|take, _| phrase([take, take], WORD_GAP_SECONDS)));
    for response in graduate.test("third_of_four", said(&third_of_four)) {
        graduate.run.note("third_of_four_promptly", response.prompt);
    }
    let in_a_long_phrase = |take: &[f32], random: &mut ChaCha8Rng| {
        let mut words = vec![take];
        while phrase(words.clone(), WORD_GAP_SECONDS).len() < silence(LONG_PHRASE_SECONDS).len() {
            words.insert(random.random_range(0..=words.len()), any_of(&others, random));
        }
        phrase(words, WORD_GAP_SECONDS)
    };
    graduate.test("in_a_long_phrase", said(&in_a_long_phrase));
    graduate.test("higher_pitch", said(&|take, _| raised(take, 4.0)));
    graduate.test("telephone", Condition { channel: &through_telephone, ..PLAIN });
    graduate.tempt("strangers_taken", &others, PLAIN);
    graduate.tempt("phrases_taken", &others, said(&third_of_four));

    if materials.speakers.len() > 1 {
        in_company(&mut graduate, &Bystander::new(materials, seed));
    }
    vec![graduate.run]
}

fn in_company(graduate: &mut Graduate, bystander: &Bystander) {
    for (name, below_db) in [("talk_20_db_down", 20.0), ("talk_10_db_down", 10.0)] {
        let talk = bystander.talk(TALK_WORDS, below_db, &mut graduate.trainer.random);
        graduate.test(name, Condition { talk: Some(&talk), ..PLAIN });
    }
    let over_a_remark = |take: &[f32], random: &mut _| {
        let padded = [&silence(0.4), take, &silence(0.4)].concat();
        padded.iter().zip(bystander.talk(10, 10.0, random).iter().cycle()).map(|(own, other)| own + other).collect()
    };
    graduate.test("remark_10_db_down", Condition { saying: &over_a_remark, ..PLAIN });

    let their_cues = bystander.takes_of(&graduate.unheard[..CUES]);
    let their_cues = Vec::from_iter(their_cues.sample(&mut graduate.trainer.random, CUES * TEST_TAKES).cloned());
    graduate.tempt("bystander_taken", &their_cues, Condition { saying: &|take, _| bystander.say(take, 10.0), ..PLAIN });
    let others = graduate.strangers();
    let beside_a_word = |take: &[f32], random: &mut _| among(&bystander.say(take, 10.0), &others, (1, 2), random);
    graduate.tempt("bystander_taken_beside_a_word", &their_cues, Condition { saying: &beside_a_word, ..PLAIN });
}

/// One more word, as the dog's name would, comes before every cue that is taught.
fn after_name(materials: &Materials, seed: u64, gap_seconds: RangeInclusive<f32>) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    let Some(names) = trainer.takes.pop() else { return Vec::new() };
    let named = |take: &[f32], random: &mut ChaCha8Rng| {
        phrase([any_of(&names, random), take], random.random_range(gap_seconds.clone()))
    };
    let mut graduate = Graduate::teach(trainer, seed, CUES, Condition { saying: &named, ..PLAIN });
    graduate.test("cue_alone", PLAIN);
    graduate.test("as_taught", Condition { saying: &named, ..PLAIN });
    graduate.tempt("name_alone_taken", &names[..CUES.min(names.len())], PLAIN);
    vec![graduate.run]
}

/// Every cue is taught among two other words, which change each time.
fn in_sentences(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    trainer.clicks_after_word = true;
    let others = trainer.takes.get(CUES..).unwrap_or_default().concat();
    let sentence = |take: &[f32], random: &mut ChaCha8Rng| among(take, &others, (random.random_range(0..3), 3), random);
    let mut graduate = Graduate::teach(trainer, seed, CUES, Condition { saying: &sentence, ..PLAIN });
    graduate.test("cue_alone", PLAIN);
    graduate.tempt("strangers_taken", &graduate.strangers(), PLAIN);
    vec![graduate.run]
}

/// Two cues are one syllable with two tones.
fn tones(_: &Materials, seed: u64) -> Vec<Run> {
    let Ok(speaker) = espeak::tonal_pair(seed) else { return Vec::new() };
    let mut graduate = Graduate::teach(Trainer::new(&speaker, seed), seed, 2, PLAIN);
    graduate.test("answered", PLAIN);
    vec![graduate.run]
}
