//! Follows a person's progress through the stages of one skill, by watching the dog's mind.

use std::collections::BTreeSet;

use courtyard_brain::internal::{CHARGED, FULLY_CHARGED};
use courtyard_link::View;
use courtyard_protocol::{Happening, HappeningKind, MarkerLine, Mind, TupleLine};

use crate::skills::{Goal, Skill, Stage, Tricks};
use crate::{ANSWER_SECONDS, CUE_RELIABILITY, events_of_kind};

/// How many rewards a stage asks for, if it counts them.
const REPETITIONS: usize = 3;

/// The teaching of one skill to one dog. A stage that is complete stays so.
pub struct Course {
    skill: &'static Skill,
    /// The id of the dog, and the time on its clock at which the course began. Another dog starts afresh.
    pupil: Option<(u64, f64)>,
    /// The progress through each of the skill's stages.
    tallies: Vec<Tally>,
}

#[derive(Clone, Default)]
struct Tally {
    /// How much of the stage is done, from 0 to 1.
    share: f32,
    /// The start times of the performances that have counted. They outlast the dog's timeline, which is short.
    counted: Vec<f64>,
}

/// A reward that the dog credited to a performance.
struct Reward<'a> {
    mark: &'a Happening,
    trick: &'a str,
    /// When the performance began.
    began: f64,
}

impl Course {
    pub fn new(skill: &'static Skill) -> Self {
        Self { skill, pupil: None, tallies: vec![Tally::default(); skill.stages.len()] }
    }

    pub fn name(&self) -> &'static str {
        self.skill.name
    }

    /// Each stage, with how much of it is done, from 0 to 1.
    pub fn stages(&self) -> impl Iterator<Item = (&'static Stage, f32)> {
        self.skill.stages.iter().zip(self.tallies.iter().map(|tally| tally.share))
    }

    /// The index of the first stage that is not complete, or `None` once the skill is learned.
    pub fn current(&self) -> Option<usize> {
        self.tallies.iter().position(|tally| tally.share < 1.0)
    }

    /// Whether the person is being asked to pair a marker with treats, so that it is meant to follow no trick.
    pub fn is_charging(&self) -> bool {
        self.current().is_some_and(|index| matches!(self.skill.stages[index].goal, Goal::MarkerCharged))
    }

    /// Brings the stages up to date. Each is measured only once those before it are complete.
    pub fn follow(&mut self, view: &View, mind: &Mind) {
        let since = match self.pupil {
            Some((dog, since)) if dog == mind.dog && since <= mind.time => since,
            _ => {
                *self = Self::new(self.skill);
                mind.time
            }
        };
        self.pupil = Some((mind.dog, since));
        while let Some(index) = self.current() {
            let tally = &mut self.tallies[index];
            tally.share = tally.measure(self.skill.stages[index].goal, view, mind, since).clamp(0.0, 1.0);
            if tally.share != 1.0 {
                break;
            }
        }
    }
}

impl Tally {
    /// How near a goal is, where 1 is reached. Only performances that began after `since` count.
    fn measure(&mut self, goal: Goal, view: &View, mind: &Mind, since: f64) -> f32 {
        let rewards = rewards(mind).filter(|reward| reward.began >= since);
        let strongest = |strength: fn(&MarkerLine) -> f32| mind.markers.iter().map(strength).fold(0.0, f32::max);
        match goal {
            Goal::Out(things) => f32::from(things.iter().any(|thing| view.things.contains_key(&(*thing, view.my_id)))),
            Goal::Rewarded(tricks) if cued(mind, tricks).any(|tuple| tuple.specialised) => 1.0,
            Goal::Rewarded(tricks) => self.count(rewards.filter(|reward| is_among(reward.trick, tricks))),
            Goal::OnCue(tricks, wanted) => tricks_on_cue(mind, tricks) / wanted as f32,
            Goal::Answered(tricks) => self.count(rewards.filter(|reward| is_answer(reward, tricks, mind))),
            Goal::Held(tricks, seconds) => {
                let held = rewards.filter(|reward| is_among(reward.trick, tricks));
                held.map(|reward| ((reward.mark.began - reward.began) / seconds) as f32).fold(self.share, f32::max)
            }
            Goal::MarkerCharged => strongest(|marker| marker.charge) / FULLY_CHARGED,
            Goal::MarkerUsed => self.count(rewards.filter(|reward| reward.mark.kind() == Some(HappeningKind::Marker))),
            Goal::ReleaseCue => strongest(|marker| marker.release) / CHARGED,
        }
    }

    /// Counts each rewarded performance once, and returns the count as a share of [`REPETITIONS`].
    fn count<'a>(&mut self, rewards: impl Iterator<Item = Reward<'a>>) -> f32 {
        for reward in rewards {
            if !self.counted.contains(&reward.began) {
                self.counted.push(reward.began);
            }
        }
        self.counted.len() as f32 / REPETITIONS as f32
    }
}

fn rewards(mind: &Mind) -> impl Iterator<Item = Reward<'_>> {
    let marks = mind.timeline.iter().filter(|mark| mark.kind() != Some(HappeningKind::Scold));
    marks.filter_map(|mark| mark.credited.as_ref().map(|(trick, began)| Reward { mark, trick, began: *began }))
}

fn is_among(trick: &str, tricks: Tricks) -> bool {
    trick.split(' ').next().is_some_and(|base| tricks.contains(&base))
}

/// The action tuples that link a cue to one of the tricks, including those that are only watched so far.
fn cued(mind: &Mind, tricks: Tricks) -> impl Iterator<Item = &TupleLine> {
    mind.tuples.iter().filter(move |tuple| tuple.cue.is_some() && is_among(&tuple.trick, tricks))
}

/// How many of the tricks have a cue, plus a fraction for the one that is nearest to getting one.
fn tricks_on_cue(mind: &Mind, tricks: Tricks) -> f32 {
    let named = BTreeSet::from_iter(cued(mind, tricks).filter(|tuple| tuple.specialised).map(|tuple| &tuple.trick));
    let unnamed = cued(mind, tricks).filter(|tuple| !named.contains(&tuple.trick));
    let nearest = unnamed.map(|tuple| (tuple.reliability / CUE_RELIABILITY).clamp(0.0, 0.95).powi(2));
    named.len() as f32 + nearest.fold(0.0, f32::max)
}

/// Whether a reward was for one of the tricks, begun just after a cue for it.
fn is_answer(reward: &Reward, tricks: Tricks, mind: &Mind) -> bool {
    let is_its_cue = |signal: &Happening| {
        cued(mind, tricks).any(|tuple| tuple.specialised && tuple.trick == reward.trick && tuple.when == signal.label)
    };
    let mut signals = events_of_kind(mind, HappeningKind::Word).chain(events_of_kind(mind, HappeningKind::Gesture));
    signals.any(|signal| (signal.ended..=signal.ended + ANSWER_SECONDS).contains(&reward.began) && is_its_cue(signal))
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Thing;

    use super::*;
    use crate::SKILLS;

    /// Returns a course that began at time 0, and the mind of its untrained dog a minute later.
    fn begin(name: &str) -> (Course, Mind) {
        let mut course = Course::new(SKILLS.iter().find(|skill| skill.name == name).unwrap());
        course.follow(&View::default(), &Mind::default());
        (course, Mind { time: 60.0, ..Mind::default() })
    }

    fn mark(kind: &str, trick: &str, began: f64, after: f64) -> Happening {
        Happening {
            kind: kind.into(),
            began: began + after,
            credited: Some((trick.into(), began)),
            ..Happening::default()
        }
    }

    fn on_cue(trick: &str) -> TupleLine {
        TupleLine {
            trick: trick.into(),
            when: "word 1".into(),
            cue: Some(1),
            specialised: true,
            ..TupleLine::default()
        }
    }

    #[test]
    fn the_mat_is_ticked_off_only_by_what_the_dog_has_really_done() {
        let (mut course, mut mind) = begin("Mat");
        let mut view = View::default();
        view.things.insert((Thing::Mat, view.my_id), Default::default());
        let mut stage = |mind: &Mind| {
            course.follow(&view, mind);
            course.current()
        };
        mind.timeline = vec![mark("click", "go_to", 1.0, 2.0), mark("treat", "go_to", 1.0, 3.0)];
        mind.timeline.extend([mark("scold", "go_to", 5.0, 1.0), mark("click", "sit", 8.0, 1.0)]);
        assert_eq!([stage(&mind), stage(&mind), stage(&mind)], [Some(1); 3]);
        mind.timeline = Vec::from([10.0, 20.0].map(|began| mark("click", "go_to", began, 2.0)));
        assert_eq!(stage(&mind), Some(2));

        mind.tuples.push(on_cue("go_to"));
        mind.timeline.push(mark("click", "go_to", 30.0, 2.0));
        assert_eq!(stage(&mind), Some(3), "it went unasked");
        let word = |ended| Happening { kind: "word".into(), label: "word 1".into(), ended, ..Happening::default() };
        mind.timeline.extend([9.8, 19.8, 29.8].map(word));
        assert_eq!(stage(&mind), None);
        assert_eq!(stage(&Mind { dog: 2, ..Mind::default() }), Some(1), "another dog starts afresh");
    }

    #[test]
    fn a_stay_needs_its_time_and_its_release_cue() {
        let (mut course, mut mind) = begin("Stay");
        mind.tuples.push(on_cue("sit"));
        mind.timeline.push(mark("click", "sit", 1.0, 3.0));
        mind.markers.push(MarkerLine { release: 0.6, ..MarkerLine::default() });
        let mut shares = |mind: &Mind| {
            course.follow(&View::default(), mind);
            Vec::from_iter(course.stages().map(|(_, share)| share))
        };
        assert_eq!(shares(&mind), [1.0, 0.5, 0.0, 0.0]);
        mind.timeline = vec![mark("marker", "sit at mat", 10.0, 10.0)];
        assert_eq!(shares(&mind), [1.0, 1.0, 1.0, 0.5]);
    }

    #[test]
    fn two_words_for_one_toy_are_not_two_toys() {
        let mut mind = Mind { tuples: vec![on_cue("fetch rope"), on_cue("fetch rope")], ..Mind::default() };
        assert_eq!(tricks_on_cue(&mind, &["fetch"]), 1.0);
        mind.tuples.push(on_cue("fetch bone"));
        assert_eq!(tricks_on_cue(&mind, &["fetch"]), 2.0);
    }
}
