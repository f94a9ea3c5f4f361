//! Lessons under the sound conditions of a home: three spoken cues are taught under one condition, and then tested
//! under others, such as with echo, within a phrase or over background talk.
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
use crate::stage::{InProcess, ScriptCommand, act};
use crate::trainer::{Response, TRICKS, Trainer};
use crate::voices::{Speaker, VoiceClip};

const CUES: usize = 3;
/// The most voice clips of each cue that are held out from teaching, for tests. Each is said once under each test
/// condition.
const TEST_TAKES: usize = 4;
const WORD_GAP_SECONDS: f32 = 0.07;
/// The length that the long test phrase must reach. Random words are added around the cue until it does.
const LONG_PHRASE_SECONDS: f32 = 5.2;
/// The range of how long background talk plays before the first cue of a test round is given.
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

/// A dog that has been taught its cues, with the held-out clips to test it on.
struct TrainedDog {
    stage: InProcess,
    trainer: Trainer,
    /// The trick that each cue asks for. The cues are the trainer's first words.
    tricks: Vec<&'static str>,
    /// The voice clips that the dog has not heard, by word. The cues come first, and the words after them were never
    /// taught.
    unheard: Vec<Vec<VoiceClip>>,
    run: Run,
}

/// A way of saying a test word, such as within a phrase. It maps the samples of one clip of the word to the samples of
/// all that is spoken.
type Saying<'a> = &'a dyn Fn(&[f32], &mut ChaCha8Rng) -> Vec<f32>;

/// A distortion between the mouth and the microphone, such as a room. It may ring on after the speech has ended.
type Channel<'a> = &'a dyn Fn(&[f32]) -> Vec<f32>;

/// The conditions of a test: how the word is said, what it passes through, and any talk in the background.
#[derive(Clone, Copy)]
struct Condition<'a> {
    saying: Saying<'a>,
    channel: Channel<'a>,
    talk: Option<&'a [f32]>,
}

const PLAIN: Condition = Condition { saying: &|take, _| take.to_vec(), channel: &<[f32]>::to_vec, talk: None };

impl Condition<'_> {
    fn apply(&self, take: &VoiceClip, random: &mut ChaCha8Rng) -> VoiceClip {
        let said = (self.saying)(take.sound.samples(), random);
        let heard = (self.channel)(&said);
        let tail_seconds = recording(&heard).seconds() - recording(&said).seconds();
        VoiceClip { path: take.path.clone(), sound: recording(&heard).into(), tail_seconds }
    }
}

impl TrainedDog {
    /// Teaches a new dog the trainer's first `cues` words, spoken under `condition`, as cues for random tricks. The
    /// clips that the trainer would have said last are held out for tests.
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

    /// Plays voice clips to a fresh copy of the trained dog, and returns its responses. Each clip comes with the trick
    /// that it asks for, if it is a cue.
    fn round(&mut self, takes: Vec<(VoiceClip, Option<&str>)>, condition: Condition) -> Vec<Response> {
        let mut trainer = self.trainer.without_takes();
        act(&mut self.stage.restarted(), &mut trainer, async |trainer| {
            if let Some(talk) = condition.talk {
                let mut talk = talk.to_vec();
                let start = trainer.random.random_range(0..talk.len());
                talk.rotate_left(start);
                trainer.command(ScriptCommand::Ambience(VoiceClip::of(&talk)));
                trainer.wait_random(TALK_BEFORE_SECONDS).await;
            }
            let mut responses = Vec::new();
            for (take, trick) in takes {
                let take = condition.apply(&take, &mut trainer.random);
                responses.push(trainer.cue(take, trick).await);
            }
            responses
        })
    }

    /// Plays every held-out clip of every cue to the dog under `condition`, and returns its responses.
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
            self.run.record(name, response.right);
        }
        responses
    }

    /// Plays voice clips that the dog should ignore, and records under `name` whether each was mistaken for a cue.
    fn test_distractors(&mut self, name: &'static str, takes: &[VoiceClip], condition: Condition) {
        for takes in takes.chunks(CUES) {
            for response in self.round(takes.iter().map(|take| (take.clone(), None)).collect(), condition) {
                self.run.record(name, response.known);
            }
        }
    }

    /// Returns two clips of each untaught word.
    fn strangers(&self) -> Vec<VoiceClip> {
        self.unheard.iter().skip(self.tricks.len()).flat_map(|takes| takes.iter().take(2)).cloned().collect()
    }
}

fn any_of<'a>(takes: &'a [VoiceClip], random: &mut ChaCha8Rng) -> &'a [f32] {
    takes.choose(random).map_or(&[], |take| take.sound.samples())
}

/// Builds a phrase that is `words` words long, with the clip `take` at the index `place`, and random clips from
/// `others` everywhere else.
fn among(take: &[f32], others: &[VoiceClip], (place, words): (usize, usize), random: &mut ChaCha8Rng) -> Vec<f32> {
    phrase((0..words).map(|index| if index == place { take } else { any_of(others, random) }), WORD_GAP_SECONDS)
}

/// Teaches cues with each word's earliest clips, and tests on its last clips, which were recorded much later.
fn later_days(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    trainer.takes = materials.speaker(seed).words.clone();
    trainer.takes.shuffle(&mut trainer.random);
    for takes in &mut trainer.takes {
        takes.reverse();
    }
    let mut dog = TrainedDog::teach(trainer, seed, CUES, PLAIN);
    dog.test("answered", PLAIN);
    vec![dog.run]
}

/// Returns two rooms' impulse responses for a seed. Successive seeds go through every pair.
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
    let mut dog = TrainedDog::teach(materials.trainer(seed), seed, CUES, in_first);
    for response in dog.test("same_room", in_first) {
        dog.run.record("same_room_promptly", response.prompt);
    }
    dog.test("other_room", Condition { channel: &|said| in_room(said, second), ..PLAIN });
    dog.test_distractors("strangers_taken", &dog.strangers(), in_first);
    vec![dog.run]
}

fn hallway(materials: &Materials, seed: u64) -> Vec<Run> {
    let Some(hallway) = the_hallway(materials) else { return Vec::new() };
    let condition = Condition { channel: &|said| in_room(said, hallway), ..PLAIN };
    let mut dog = TrainedDog::teach(materials.trainer(seed), seed, CUES, condition);
    dog.test("answered", condition);
    vec![dog.run]
}

/// A second speaker in the room, whose volume is set relative to the trainer's.
struct Bystander<'a> {
    speaker: &'a Speaker,
    /// The gain that makes the bystander's median clip as loud as the trainer's.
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

    /// Returns background talk: random words of the bystander's, including the cues, with short gaps.
    fn talk(&self, words: usize, below_db: f32, random: &mut ChaCha8Rng) -> Vec<f32> {
        let takes = self.speaker.words.concat();
        let word = |_| [trimmed(any_of(&takes, random)), &silence(random.random_range(0.02..0.2))].concat();
        self.say(&Vec::from_iter((0..words).flat_map(word)), below_db)
    }

    /// Returns the bystander's clips of the words that `words` holds in the trainer's voice.
    fn takes_of(&self, words: &[Vec<VoiceClip>]) -> Vec<VoiceClip> {
        let is_wanted = |takes: &&Vec<VoiceClip>| words.iter().any(|wanted| wanted[0].word() == takes[0].word());
        self.speaker.words.iter().filter(is_wanted).flatten().cloned().collect()
    }
}

fn median_power(speaker: &Speaker) -> f32 {
    let mut powers = Vec::from_iter(speaker.words.iter().flatten().map(|take| active_power(take.sound.samples())));
    powers.sort_by(f32::total_cmp);
    powers[powers.len() / 2]
}

/// Teaches cues as single words with no echo, and then tests them with echo, in phrases, at a higher pitch, through a
/// telephone and over other people's talk.
fn home(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut dog = TrainedDog::teach(materials.trainer(seed), seed, CUES, PLAIN);
    let others = dog.strangers();
    let said = |saying| Condition { saying, ..PLAIN };
    let third_of_four = |take: &[f32], random: &mut _| among(take, &others, (2, 4), random);

    dog.test("plain", PLAIN);
    if let Some([room, _]) = two_rooms(materials, seed) {
        let condition = Condition { channel: &|said| in_room(said, room), ..PLAIN };
        dog.test("in_a_room", condition);
        dog.test("third_of_four_in_a_room", Condition { saying: &third_of_four, ..condition });
    }
    if let Some(hallway) = the_hallway(materials) {
        dog.test("in_the_hallway", Condition { channel: &|said| in_room(said, hallway), ..PLAIN });
    }
    let after_a_word = |take: &[f32], random: &mut _| among(take, &others, (1, 2), random);
    dog.test("after_a_word", said(&after_a_word));
    dog.test("said_twice", said(&|take, _| phrase([take, take], WORD_GAP_SECONDS)));
    for response in dog.test("third_of_four", said(&third_of_four)) {
        dog.run.record("third_of_four_promptly", response.prompt);
    }
    let in_a_long_phrase = |take: &[f32], random: &mut ChaCha8Rng| {
        let mut words = vec![take];
        while phrase(words.clone(), WORD_GAP_SECONDS).len() < silence(LONG_PHRASE_SECONDS).len() {
            words.insert(random.random_range(0..=words.len()), any_of(&others, random));
        }
        phrase(words, WORD_GAP_SECONDS)
    };
    dog.test("in_a_long_phrase", said(&in_a_long_phrase));
    dog.test("higher_pitch", said(&|take, _| raised(take, 4.0)));
    dog.test("telephone", Condition { channel: &through_telephone, ..PLAIN });
    dog.test_distractors("strangers_taken", &others, PLAIN);
    dog.test_distractors("phrases_taken", &others, said(&third_of_four));

    if materials.speakers.len() > 1 {
        in_company(&mut dog, &Bystander::new(materials, seed));
    }
    vec![dog.run]
}

fn in_company(dog: &mut TrainedDog, bystander: &Bystander) {
    for (name, below_db) in [("talk_20_db_down", 20.0), ("talk_10_db_down", 10.0)] {
        let talk = bystander.talk(TALK_WORDS, below_db, &mut dog.trainer.random);
        dog.test(name, Condition { talk: Some(&talk), ..PLAIN });
    }
    let over_a_remark = |take: &[f32], random: &mut _| {
        let padded = [&silence(0.4), take, &silence(0.4)].concat();
        padded.iter().zip(bystander.talk(10, 10.0, random).iter().cycle()).map(|(own, other)| own + other).collect()
    };
    dog.test("remark_10_db_down", Condition { saying: &over_a_remark, ..PLAIN });

    let their_cues = bystander.takes_of(&dog.unheard[..CUES]);
    let their_cues = Vec::from_iter(their_cues.sample(&mut dog.trainer.random, CUES * TEST_TAKES).cloned());
    dog.test_distractors(
        "bystander_taken",
        &their_cues,
        Condition { saying: &|take, _| bystander.say(take, 10.0), ..PLAIN },
    );
    let others = dog.strangers();
    let beside_a_word = |take: &[f32], random: &mut _| among(&bystander.say(take, 10.0), &others, (1, 2), random);
    dog.test_distractors("bystander_taken_beside_a_word", &their_cues, Condition { saying: &beside_a_word, ..PLAIN });
}

/// Teaches every cue after the same extra word, as an owner who always says the dog's name would.
fn after_name(materials: &Materials, seed: u64, gap_seconds: RangeInclusive<f32>) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    let Some(names) = trainer.takes.pop() else { return Vec::new() };
    let named = |take: &[f32], random: &mut ChaCha8Rng| {
        phrase([any_of(&names, random), take], random.random_range(gap_seconds.clone()))
    };
    let mut dog = TrainedDog::teach(trainer, seed, CUES, Condition { saying: &named, ..PLAIN });
    dog.test("cue_alone", PLAIN);
    dog.test("as_taught", Condition { saying: &named, ..PLAIN });
    dog.test_distractors("name_alone_taken", &names[..CUES.min(names.len())], PLAIN);
    vec![dog.run]
}

/// Teaches every cue inside a three-word phrase whose other words change each time, and then tests the cue alone.
fn in_sentences(materials: &Materials, seed: u64) -> Vec<Run> {
    let mut trainer = materials.trainer(seed);
    trainer.clicks_after_word = true;
    let others = trainer.takes.get(CUES..).unwrap_or_default().concat();
    let sentence = |take: &[f32], random: &mut ChaCha8Rng| among(take, &others, (random.random_range(0..3), 3), random);
    let mut dog = TrainedDog::teach(trainer, seed, CUES, Condition { saying: &sentence, ..PLAIN });
    dog.test("cue_alone", PLAIN);
    dog.test_distractors("strangers_taken", &dog.strangers(), PLAIN);
    vec![dog.run]
}

/// Teaches two cues that are the same syllable in different tones.
fn tones(_: &Materials, seed: u64) -> Vec<Run> {
    let Ok(speaker) = espeak::tonal_pair(seed) else { return Vec::new() };
    let mut dog = TrainedDog::teach(Trainer::new(&speaker, seed), seed, 2, PLAIN);
    dog.test("answered", PLAIN);
    vec![dog.run]
}
