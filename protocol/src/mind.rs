//! Questions and their replies, and what a reply shows of a dog's mind. Times are world seconds unless a field says
//! otherwise.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{HappeningKind, Id, TrialOutcome, TrialPrompt, TrickKind};

/// What a client may ask the server: about its person's current dog or their agent, or for a host, about the
/// institutions. The answer needs no tick to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    Mind,
    Record,
    /// Asks for the dog's file. Only its owner may.
    Export,
    /// Asks for the host's desk, which lists the scenes, settings and people that a host can change. Only a host may.
    Desk,
    Graph,
    GraphFile,
}

/// The answer to a question, or to a request about an account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    /// Why there is no answer.
    Refusal(String),
    Mind(Box<Mind>),
    Record(Record),
    /// The text of a dog file or a graph file.
    Export(String),
    Desk(crate::Desk),
    Graph(crate::LearningGraph),
    /// A sentence on what a request about an account, or a host's order, did.
    Done(String),
    /// One part of a file, to append to what has come under this name. More replies follow under the same ticket.
    File {
        name: String,
        text: String,
    },
    Roll(crate::Roll),
    Invitation(crate::Invitation),
}

/// A dog's mind at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    pub dog: Id,
    pub time: f64,
    /// The names of the people who may train the dog, besides its owner.
    pub trainers: Vec<String>,
    /// A plain sentence on why the dog is doing what it is doing.
    pub why: String,
    /// How strongly a click predicts food, from 0 to 1. From 0.5, a click is a reward.
    pub clicker_charge: f32,
    /// The signals besides the click that have become markers or release cues, or are on the way to it.
    #[serde(default)]
    pub markers: Vec<MarkerLine>,
    /// `hunger`, `curiosity` and `fatigue`, each from 0 to 1.
    pub drives: Vec<Gauge>,
    /// A word for the nature that the dog was born with, such as `bouncy`.
    pub temperament: String,
    /// A word for the dog's mood, which sums up `valence` and `arousal`.
    pub mood: String,
    /// How happy the dog is, from -1 to 1.
    pub valence: f32,
    /// How excited the dog is, from -1 to 1.
    pub arousal: f32,
    /// The percept tree, parents before their children.
    pub percepts: Vec<PerceptLine>,
    pub tuples: Vec<TupleLine>,
    pub tricks: Vec<TrickLine>,
    /// What has happened in about the last minute, oldest first.
    pub timeline: Vec<Happening>,
    pub warnings: Vec<String>,
}

/// A signal that foretells a treat, as the click does, or that releases a stay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MarkerLine {
    /// The signal's number, which [`crate::Intent::ForgetCue`] takes.
    pub cue: u32,
    /// The signal's name, such as `word 7`.
    pub name: String,
    /// How strongly the signal predicts food, from 0 to 1. From 0.5, it is a reward.
    pub charge: f32,
    /// How surely the signal means that a stay is over, from 0 to 1. From 0.5, it is a release cue.
    pub release: f32,
}

/// A named level, from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub name: String,
    pub level: f32,
}

/// One percept: something that the dog can notice, such as a word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PerceptLine {
    pub name: String,
    /// The percept's depth in the dog's tree of percepts, which is 0 for the root.
    pub depth: u8,
    /// Whether the dog noticed this percept within the last second.
    pub active: bool,
    pub novelty: f32,
    /// A description in words of the model by which the dog recognises this percept.
    pub detail: String,
    /// If the percept is a learned cue, its number, which [`crate::Intent::ForgetCue`] takes.
    pub cue: Option<u32>,
}

impl PerceptLine {
    /// Whether this percept is a spoken cue or a gesture, which [`crate::Intent::LabelCue`] can label. Only such cues
    /// have names that begin with `word` or `gesture`.
    pub fn takes_label(&self) -> bool {
        self.cue.is_some() && matches!(self.name.split_once(' '), Some(("word" | "gesture", _)))
    }
}

/// An action tuple: what the dog has learned of doing one trick when one percept is active.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TupleLine {
    pub trick: String,
    /// The name of the percept that must be active for this action tuple to apply.
    pub when: String,
    pub cue: Option<u32>,
    /// What the dog aims the trick at, such as its trainer or the ball.
    pub target: String,
    /// What else must hold for this action tuple to apply, each in words that can follow "only when".
    #[serde(default)]
    pub conditions: Vec<String>,
    /// How long the dog keeps the trick up, such as `until released`. It is empty if that has not been trained.
    #[serde(default)]
    pub duration: String,
    pub value: f32,
    pub reliability: f32,
    pub novelty: f32,
    /// Whether the tuple's cue now prompts the trick. Until it does, the dog only keeps count of how the trick pays
    /// after that cue.
    pub specialised: bool,
    /// Whether the dog is carrying out this action tuple now.
    pub active: bool,
}

/// One trick that the dog can do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrickLine {
    pub name: String,
    /// Its kind: `inborn`, `lured`, `chain` or `aimed`.
    pub kind: String,
    /// If the trick is a chain of several tricks, their names in order.
    pub links: Vec<String>,
    /// Where a lured trick walks, for a dog that starts at the origin with heading 0.
    pub track: Vec<Vec2>,
    /// The aspects of the trick that rewards can shape, such as its size, each with the middle of its present range,
    /// from 0 to 1.
    pub parameters: Vec<Gauge>,
}

/// One entry in a dog's timeline of recent events, such as a word, a trick or a click.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Happening {
    /// Its kind: `word`, `gesture`, `throw`, `trick`, `click`, `marker`, `treat`, `pet` or `scold`.
    pub kind: String,
    /// For a trick, its name. For a word, a gesture or a marker, the cue that the dog took it for. It may be empty.
    pub label: String,
    pub began: f64,
    pub ended: f64,
    /// For a click, marker, treat, pet or scolding: the trick that the dog credited with earning it, and the world time in
    /// seconds at which that trick began.
    pub credited: Option<(String, f64)>,
    /// Whether this is a reward or a scolding that was credited to nothing.
    #[serde(default)]
    pub is_wasted: bool,
}

/// A dog's latest performances, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub dog: Id,
    pub trials: Vec<Trial>,
}

/// One performance of a trick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The trial's number, counted from 1 over the dog's life.
    pub number: u64,
    /// The dog's age at this trial, as the total seconds for which it had been awake.
    pub age: f64,
    pub trick: String,
    /// What prompted the dog to perform the trick: `unasked`, `cued` or `lured`.
    pub prompt: String,
    /// What the performance earned the dog: `rewarded`, `unrewarded` or `scolded`.
    pub outcome: String,
    /// The number of rewards in the dog's life, up to and including this trial.
    pub rewards: u64,
}

impl TrickLine {
    /// Returns its kind, or None if it is one that this version does not know.
    pub fn kind(&self) -> Option<TrickKind> {
        self.kind.parse().ok()
    }
}

impl Happening {
    /// Returns its kind, or None if it is one that this version does not know.
    pub fn kind(&self) -> Option<HappeningKind> {
        self.kind.parse().ok()
    }
}

impl Trial {
    /// Returns its prompt, or None if it is one that this version does not know.
    pub fn prompt(&self) -> Option<TrialPrompt> {
        self.prompt.parse().ok()
    }

    /// Returns its outcome, or None if it is one that this version does not know.
    pub fn outcome(&self) -> Option<TrialOutcome> {
        self.outcome.parse().ok()
    }
}

impl Reply {
    pub(crate) fn is_finite(&self) -> bool {
        let levels = |gauges: &[Gauge]| gauges.iter().all(|gauge| gauge.level.is_finite());
        match self {
            Self::Mind(mind) => {
                let shares = [mind.clicker_charge, mind.valence, mind.arousal].into_iter();
                let shares = shares.chain(mind.percepts.iter().map(|percept| percept.novelty));
                let shares = shares.chain(mind.tuples.iter().flat_map(|it| [it.value, it.reliability, it.novelty]));
                let shares = shares.chain(mind.markers.iter().flat_map(|it| [it.charge, it.release]));
                let credited = |it: &Happening| it.credited.as_ref().map_or(0.0, |(_, began)| *began);
                let times = mind.timeline.iter().flat_map(|it| [it.began, it.ended, credited(it)]);
                shares.map(f64::from).chain(times).chain([mind.time]).all(f64::is_finite)
                    && levels(&mind.drives)
                    && mind.tricks.iter().all(|it| levels(&it.parameters) && it.track.iter().all(|at| at.is_finite()))
            }
            Self::Record(record) => record.trials.iter().all(|trial| trial.age.is_finite()),
            Self::Graph(graph) => graph.is_finite(),
            Self::Refusal(_)
            | Self::Export(_)
            | Self::Desk(_)
            | Self::Done(_)
            | Self::File { .. }
            | Self::Roll(_)
            | Self::Invitation(_) => true,
        }
    }
}
