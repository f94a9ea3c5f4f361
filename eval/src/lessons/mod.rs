//! Measures how well dogs learn. Each lesson is a script for a trainer who makes human mistakes, and is run with many
//! random seeds.

mod chains;
mod clicker;
mod company;
mod conditions;
mod cues;
mod guided;
mod home;
mod keeping;
mod life;
mod luring;
mod markers;
mod obedience;
mod schedules;
mod shaping;
mod show;
mod signals;
mod unlearning;

use anyhow::ensure;
use rayon::prelude::*;

use crate::acoustics::in_room;
use crate::report::{Figure, Report, Target};
use crate::stage::{Script, Stage, perform};
use crate::trainer::Trainer;
use crate::voices::{Speaker, VoiceClip};
pub use keeping::{show_one_of_each, teach_one_of_each};

/// How many voice clips of each word the longest lesson can use up. Speakers who have this many are preferred.
const AMPLE_TAKES: usize = 25;

/// The recordings that lessons draw on.
pub struct Materials {
    pub speakers: Vec<Speaker>,
    /// Continuous background noises.
    pub noises: Vec<VoiceClip>,
    /// Short sounds, such as claps, that must not be taken for cues.
    pub sounds: Vec<VoiceClip>,
    /// The impulse responses of rooms.
    pub rooms: Vec<VoiceClip>,
}

impl Materials {
    /// Returns the speaker for a seed. Seeds cycle through the speakers who have enough clips, or through all if none
    /// has.
    fn speaker(&self, seed: u64) -> &Speaker {
        let is_ample = |speaker: &&Speaker| speaker.words.iter().all(|takes| takes.len() >= AMPLE_TAKES);
        let ample: Vec<&Speaker> = self.speakers.iter().filter(is_ample).collect();
        let speakers = if ample.is_empty() { self.speakers.iter().collect() } else { ample };
        speakers[seed as usize % speakers.len()]
    }

    /// Returns a seed's clicking sound. Seeds cycle through the short recorded sounds and a synthetic click, first as they
    /// are and then in a room.
    fn click(&self, seed: u64) -> VoiceClip {
        let short = self.sounds.iter().filter(|it| {
            it.sound.seconds() < 1.0 && !it.word().is_some_and(|kind| kind == "whistle" || kind == "other")
        });
        let clicks = Vec::from_iter(short.cloned().chain([VoiceClip::of(&crate::sound::click())]));
        let click = &clicks[seed as usize % clicks.len()];
        let round = seed as usize / clicks.len();
        match self.rooms.get(round / 2).filter(|_| !round.is_multiple_of(2)) {
            Some(room) => VoiceClip::of(&in_room(click.sound.samples(), room.sound.samples())),
            None => click.clone(),
        }
    }

    /// Whether a seed's speaker has this many words. A lesson that needs more is not run, and has no data.
    fn has_words(&self, seed: u64, count: usize) -> bool {
        self.speaker(seed).words.len() >= count
    }

    fn trainer(&self, seed: u64) -> Trainer {
        Trainer::new(self.speaker(seed), seed)
    }
}

/// The results of one trainer's run of a lesson.
#[derive(Default)]
struct Run {
    /// The number of rewards and the minutes of world time that the teaching took, or `None` if the trainer did not
    /// finish it.
    taught: Option<(usize, f64)>,
    /// Whether the trainer abandoned the lesson's script, in the teaching or in the tests after it, by running out of
    /// patience or of voice clips.
    gave_up: bool,
    /// The values that the lesson recorded, each with its name: 0 or 1 for a trial's outcome, or a measured amount. A
    /// name may repeat.
    notes: Vec<(&'static str, f64)>,
}

impl Run {
    fn record(&mut self, name: &'static str, outcome: bool) {
        self.notes.push((name, f64::from(u8::from(outcome))));
    }

    fn measure(&mut self, name: &'static str, amount: impl Into<f64>) {
        self.notes.push((name, amount.into()));
    }
}

/// How all the values that a lesson's runs recorded under one name are combined into a reported figure.
enum Summary {
    /// The share of the outcomes recorded under this name that are true, over all runs.
    Pooled(&'static str, Target),
    Median(&'static str, Target),
    Mean(&'static str, Target),
    /// The largest value recorded in any run. The first string names the figure, and the second names the recorded
    /// values.
    Worst(&'static str, &'static str),
}

/// A lesson's script, with the targets for its figures.
struct Lesson {
    name: &'static str,
    run: fn(&Materials, u64) -> Vec<Run>,
    rewards: Target,
    minutes: Target,
    summaries: &'static [Summary],
}

impl Lesson {
    /// Defines a lesson with no target for how many rewards or minutes the teaching takes.
    const fn new(name: &'static str, run: fn(&Materials, u64) -> Vec<Run>, summaries: &'static [Summary]) -> Self {
        Self { name, run, rewards: Target::None, minutes: Target::None, summaries }
    }
}

/// Runs `script` for all the trainers side by side, each of whom first adopts a puppy. Returns each one's results,
/// which keep whatever was recorded before a script gave up.
fn teach(
    stage: &mut dyn Stage,
    trainers: Vec<Trainer>,
    script: impl AsyncFn(usize, &mut Trainer, &mut Run) -> Option<()>,
) -> Vec<Run> {
    let script = &script;
    let part = |(index, mut trainer): (usize, Trainer)| {
        let mailbox = trainer.mailbox.clone();
        let script: Script<Run> = Box::pin(async move {
            let mut run = Run::default();
            trainer.adopt().await;
            run.gave_up = script(index, &mut trainer, &mut run).await.is_none();
            run
        });
        (mailbox, script)
    };
    perform(stage, trainers.into_iter().enumerate().map(part).collect())
}

/// Runs each lesson named in `only` with `seeds` different seeds, and reports its figures. If `only` is empty, it runs
/// every lesson but the one that lasts a day.
pub fn measure(materials: &Materials, seeds: u64, only: &[String]) -> anyhow::Result<Report> {
    let first = [clicker::LESSONS, cues::LESSONS, guided::LESSONS, luring::LESSONS, shaping::LESSONS, chains::LESSONS];
    let further =
        [company::LESSONS, unlearning::LESSONS, signals::LESSONS, life::LESSONS, keeping::LESSONS, home::LESSONS];
    let advanced = [obedience::LESSONS, conditions::LESSONS, markers::LESSONS, schedules::LESSONS, show::LESSONS];
    let lessons = || first.into_iter().chain(further).chain(advanced).flatten();
    let names: Vec<&str> = lessons().map(|lesson| lesson.name).collect();
    for name in only {
        ensure!(names.contains(&name.as_str()), "no lesson is called {name:?}; there are: {}", names.join(", "));
    }
    let chosen = lessons().filter(|lesson| {
        (only.is_empty() && lesson.name != keeping::DAY) || only.iter().any(|name| name == lesson.name)
    });
    Ok(Report(chosen.flat_map(|lesson| figures(lesson, materials, seeds)).collect()))
}

fn figures(lesson: &Lesson, materials: &Materials, seeds: u64) -> Vec<Figure> {
    let runs: Vec<Run> = (0..seeds).into_par_iter().flat_map_iter(|seed| (lesson.run)(materials, seed)).collect();
    let taught = || runs.iter().filter_map(|run| run.taught);
    let notes = |name: &str| -> Vec<f64> {
        runs.iter().flat_map(|run| &run.notes).filter(|(noted, _)| *noted == name).map(|(_, value)| *value).collect()
    };
    let mut figures = vec![
        Figure::share("success", runs.iter().map(|run| run.taught.is_some() && !run.gave_up), Target::AtLeast(0.9)),
        Figure::quantile("rewards", taught().map(|(rewards, _)| rewards as f64).collect(), 0.5, lesson.rewards),
        Figure::quantile("minutes", taught().map(|(_, minutes)| minutes).collect(), 0.5, lesson.minutes),
    ];
    figures.extend(lesson.summaries.iter().map(|summary| match *summary {
        Summary::Pooled(name, target) => Figure::share(name, notes(name).into_iter().map(|note| note > 0.0), target),
        Summary::Median(name, target) => Figure::quantile(name, notes(name), 0.5, target),
        Summary::Mean(name, target) => Figure::mean(name, &notes(name), target),
        Summary::Worst(name, of) => Figure::quantile(name, notes(of), 1.0, Target::None),
    }));
    figures.into_iter().map(|figure| Figure { group: lesson.name, ..figure }).collect()
}
