//! The guided first lesson, the hints that follow it, and a short course for each further skill. The guide only
//! watches: each step ends when the dog's own mind shows that it has been learned. This crate is internal to the window,
//! and may change in any version.
#![doc(hidden)]

mod coach;
mod course;
mod skills;
mod waste;

use courtyard_brain::internal::{CHARGED, FULLY_CHARGED};
use courtyard_link::View;
use courtyard_protocol::{Happening, HappeningKind, Mind, TupleLine};
use serde::{Deserialize, Serialize};

use coach::Coach;
pub use coach::Remark;
pub use course::Course;
pub use skills::{SKILLS, Skill, Stage};
pub use waste::{VERDICT_SECONDS, WasteWatch};

const TRICK: &str = "sit";
/// The trick name under which the dog's timeline lists following a lure.
const FOLLOW_LABEL: &str = "follow";
/// The value that the dog must put on sitting without a cue for the lesson's capture step to be complete. The dog then
/// chooses a sit for about three in four of the tricks that it offers.
const CAPTURED_VALUE: f32 = 0.4;
/// If the value that the dog puts on sitting without a cue falls below this, it has given up offering sits, and the
/// lesson goes back from naming to capturing.
const EXTINCT_VALUE: f32 = 0.05;
/// Roughly how reliably, from 0 to 1, a sit after a word must be rewarded for the word to become a cue. The naming
/// step's progress is measured against it.
const CUE_RELIABILITY: f32 = 0.8;
const WORDS_TO_HEAR: usize = 2;
const ANSWERS_TO_SEE: usize = 2;
/// The time after a word within which a trick must begin to count as its answer.
const ANSWER_SECONDS: f64 = 1.0;
/// The number of seconds without progress in a step after which the guide's card shows extra advice.
const STUCK_SECONDS: f64 = 25.0;

const FAREWELL: &str = "That was the last hint. The menu has more skills to teach, and {help} has help on the rest.";
const CLICKER_FADED: &str = "Clicks without treats have drained the clicker. Charge it again.";
const SIT_FADED: &str = "Sits have stopped paying, so it has stopped offering them. Capture a few more.";
const CUE_FADED: &str = "It no longer has a word for the sit. Name it again.";

/// A step of the guided lesson, or one of the hints that follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    #[default]
    Microphone,
    Charge,
    Capture,
    Name,
    Ask,
    Lure,
    Building,
    Order,
    Done,
}

impl Step {
    pub const LESSON: [Self; 5] = [Self::Microphone, Self::Charge, Self::Capture, Self::Name, Self::Ask];
    pub const HINTS: [Self; 3] = [Self::Lure, Self::Building, Self::Order];

    pub fn is_lesson(self) -> bool {
        self <= Self::Ask
    }

    pub fn next(self) -> Self {
        Self::LESSON.into_iter().chain(Self::HINTS).find(|step| *step > self).unwrap_or(Self::Done)
    }
}

/// How the trainer gives the dog a word: by an open microphone, by push-to-talk, or by typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Open,
    PushToTalk,
    /// Words are typed, because there is no microphone or it is muted.
    Typed,
}

/// What the guide observes: the world, the dog's mind, and how words can be given.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub view: &'a View,
    pub mind: Option<&'a Mind>,
    pub voice: Voice,
}

/// The state of the guided lesson.
#[derive(Default)]
pub struct Guide {
    step: Step,
    /// The id of the dog whose progress the guide is tracking. If the dog changes, the present step starts afresh.
    dog: Option<u64>,
    /// The end time, on the dog's clock, of each word that has counted toward the present step, such as a word that the
    /// dog answered with a sit.
    counted: Vec<f64>,
    began: f64,
    /// The progress through the lesson's present step, from 0 to 1.
    progress: f32,
    /// When the progress through the present step last rose, in seconds on the dog's clock.
    last_advanced: f64,
    is_stuck: bool,
    has_looked: bool,
    coach: Coach,
}

impl Guide {
    pub fn at(step: Step) -> Self {
        Self { step, ..Self::default() }
    }

    pub fn step(&self) -> Step {
        self.step
    }

    /// The progress through the present step, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.progress
    }

    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    pub fn wants_mind(&self) -> bool {
        self.step <= Step::Lure
    }

    /// Moves to the next step, or back to an earlier one, by what the dog has learned. Returns any remark to show now.
    pub fn follow(&mut self, sight: Sight) -> Option<Remark> {
        let Sight { view, mind, voice } = sight;
        let is_done = match self.step {
            Step::Done => false,
            Step::Building => view.map.buildings.is_empty() || view.institution(view.me.place).is_some(),
            Step::Order => order_to_try(view).is_none() || view.agent.reports.iter().any(|it| it.failure.is_none()),
            _ => {
                // While the mind is not shown, forget the dog, so that what happens meanwhile gets no remark later.
                if mind.is_none() {
                    self.dog = None;
                }
                return self.follow_mind(mind?, voice);
            }
        };
        if is_done {
            *self = Self::at(self.step.next());
        }
        (is_done && self.step == Step::Done).then(|| Remark::praise(FAREWELL))
    }

    fn follow_mind(&mut self, mind: &Mind, voice: Voice) -> Option<Remark> {
        if self.dog != Some(mind.dog) || mind.time < self.began {
            self.begin(self.step, mind);
        }
        let mut remark = self.coach.remark(mind, self.step);
        if let Some(remark) = remark.as_mut().filter(|it| voice == Voice::PushToTalk && it.text == coach::NO_WORD) {
            remark.text += " Hold {talk} as you speak.";
        }
        // Progress that was made before the step began earns no remark.
        let is_news = std::mem::replace(&mut self.has_looked, true);
        let progress = self.measure(mind, voice);
        if progress > self.progress {
            self.last_advanced = mind.time;
        }
        self.progress = progress;
        self.is_stuck = mind.time - self.last_advanced > STUCK_SECONDS;
        if progress >= 1.0 {
            let praise = praise(self.step);
            self.begin(self.step.next(), mind);
            return is_news.then(|| Remark::praise(praise));
        }
        let is_named = sits(mind).any(|tuple| tuple.cue.is_some() && tuple.specialised);
        let (earlier, why) = match self.step {
            Step::Capture | Step::Name if mind.clicker_charge < CHARGED => (Step::Charge, CLICKER_FADED),
            Step::Name if offer_value(mind) < EXTINCT_VALUE => (Step::Capture, SIT_FADED),
            Step::Ask if !is_named => (Step::Name, CUE_FADED),
            _ => return remark,
        };
        self.begin(earlier, mind);
        is_news.then(|| Remark::advice(why))
    }

    fn begin(&mut self, step: Step, mind: &Mind) {
        let dog = Some(mind.dog);
        let now = mind.time;
        *self = Self { dog, began: now, last_advanced: now, coach: Coach::from(now), ..Self::at(step) };
    }

    /// How far the dog has come in this step, from 0 to 1.
    fn measure(&mut self, mind: &Mind, voice: Voice) -> f32 {
        let cued = || sits(mind).filter(|tuple| tuple.cue.is_some());
        let is_named = cued().any(|tuple| tuple.specialised);
        let progress = match self.step {
            Step::Microphone => self.count(mind, if voice == Voice::Typed { 1 } else { WORDS_TO_HEAR }, |_| true),
            Step::Charge => mind.clicker_charge / FULLY_CHARGED,
            Step::Capture | Step::Name if is_named => 1.0,
            Step::Capture => offer_value(mind) / CAPTURED_VALUE,
            Step::Name => {
                cued().map(|tuple| (tuple.reliability / CUE_RELIABILITY).powi(2).min(0.9)).fold(0.0, f32::max)
            }
            Step::Ask => self.count(mind, ANSWERS_TO_SEE, |word| is_answered(word, mind)),
            _ => {
                let is_rewarded_lure =
                    |it: &Happening| it.label == FOLLOW_LABEL && it.began > self.began && is_rewarded(it, mind);
                if events_of_kind(mind, HappeningKind::Trick).any(is_rewarded_lure) { 1.0 } else { 0.0 }
            }
        };
        progress.clamp(0.0, 1.0)
    }

    /// Counts the words that the dog has heard during the present step and that satisfy `counts`. Returns their number
    /// divided by `wanted`.
    fn count(&mut self, mind: &Mind, wanted: usize, counts: impl Fn(&Happening) -> bool) -> f32 {
        let latest = self.counted.last().copied().unwrap_or(self.began);
        self.counted.extend(
            events_of_kind(mind, HappeningKind::Word)
                .filter(|word| word.ended > latest && counts(word))
                .map(|word| word.ended),
        );
        self.counted.len() as f32 / wanted as f32
    }
}

fn praise(step: Step) -> &'static str {
    match step {
        Step::Microphone => "It has noticed your word.",
        Step::Charge => "The clicker is charged. A click is now a reward.",
        Step::Capture => "It has worked out that sitting pays.",
        Step::Name => "It has linked your word to the sit.",
        Step::Ask => "It knows its first cue, and will tomorrow too. Click and treat!",
        _ => "It followed the lure. Lead it into the same pose or path a few times, and it offers that by itself.",
    }
}

/// Returns an `EnterScene` order that the guide can suggest giving to the agent, if the world has one. It prefers a
/// room of the first building, which the guide has already led the person to.
pub fn order_to_try(view: &View) -> Option<&str> {
    let goals = || view.goals.iter().map(|goal| goal.text.as_str());
    let rooms = view.map.places.iter().filter(|place| place.building == Some(0));
    // The farther of the building's first two rooms makes the better walk.
    let near =
        rooms.filter_map(|room| goals().find(|goal| *goal == format!("EnterScene({})", room.name))).take(2).last();
    near.or(goals().find(|goal| goal.starts_with("EnterScene(")))
}

fn sits(mind: &Mind) -> impl Iterator<Item = &TupleLine> {
    mind.tuples.iter().filter(|tuple| tuple.trick == TRICK)
}

/// Returns the value that the dog puts on sitting without a cue, or 0 if it has no such action tuple.
fn offer_value(mind: &Mind) -> f32 {
    sits(mind).find(|tuple| tuple.cue.is_none()).map_or(0.0, |tuple| tuple.value)
}

fn events_of_kind(mind: &Mind, kind: HappeningKind) -> impl DoubleEndedIterator<Item = &Happening> {
    mind.timeline.iter().filter(move |happening| happening.kind() == Some(kind))
}

/// The sits on the timeline, including each lured performance that the dog credited as a sit.
fn performed_sits(mind: &Mind) -> impl DoubleEndedIterator<Item = &Happening> {
    let credited = || mind.timeline.iter().filter_map(|mark| mark.credited.as_ref());
    let is_lured_sit = move |it: &Happening| credited().any(|(trick, began)| trick == TRICK && *began == it.began);
    events_of_kind(mind, HappeningKind::Trick).filter(move |trick| trick.label == TRICK || is_lured_sit(trick))
}

fn is_rewarded(trick: &Happening, mind: &Mind) -> bool {
    let rewards = mind.timeline.iter().filter(|mark| mark.kind() != Some(HappeningKind::Scold));
    rewards.filter_map(|mark| mark.credited.as_ref()).any(|(_, began)| *began == trick.began)
}

fn is_during_sit(word: &Happening, mind: &Mind) -> bool {
    performed_sits(mind).any(|sit| sit.began < word.began && word.began < sit.ended)
}

/// Whether the dog took a word for the cue, and sat because of it.
fn is_answered(word: &Happening, mind: &Mind) -> bool {
    sits(mind).any(|tuple| tuple.cue.is_some() && tuple.when == word.label)
        && !is_during_sit(word, mind)
        && performed_sits(mind).any(|sit| (word.ended..=word.ended + ANSWER_SECONDS).contains(&sit.began))
}
