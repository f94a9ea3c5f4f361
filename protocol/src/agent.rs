//! What a person is shown of their agent, and what everybody sees of how an avatar is driven.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// How an avatar holds itself, and who drives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bearing {
    pub glance: Glance,
    pub is_driven_by_agent: bool,
}

/// Where somebody is looking, from straight ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glance {
    pub(crate) yaw: i8,
    pub(crate) pitch: i8,
}

impl Glance {
    /// How far the upper body turns either way, and how far the head tilts.
    const MOST_YAW: f32 = 1.5;
    const MOST_PITCH: f32 = 0.8;
    const STEPS_PER_RADIAN: f32 = 50.0;

    /// In radians. The yaw is brought to within 1.5 of straight ahead, and the pitch to within 0.8.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        let steps = |radians: f32, most: f32| (radians.clamp(-most, most) * Self::STEPS_PER_RADIAN).round() as i8;
        Self { yaw: steps(yaw, Self::MOST_YAW), pitch: steps(pitch, Self::MOST_PITCH) }
    }

    /// It adds to the heading, so a positive one is to the left.
    pub fn yaw(self) -> f32 {
        (f32::from(self.yaw) / Self::STEPS_PER_RADIAN).clamp(-Self::MOST_YAW, Self::MOST_YAW)
    }

    /// A positive one is upward.
    pub fn pitch(self) -> f32 {
        (f32::from(self.pitch) / Self::STEPS_PER_RADIAN).clamp(-Self::MOST_PITCH, Self::MOST_PITCH)
    }
}

/// What the receiver's agent is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// Whether it has been told not to learn.
    pub is_paused: bool,
    /// It changes when the learning graph does.
    pub revision: u32,
    /// The first is under way.
    pub orders: Vec<OpenOrder>,
    /// What it is doing, in a few words.
    pub doing: String,
    pub is_improvising: bool,
    /// The messages that it means to send, each with its node if the graph has one.
    pub plan: Vec<(String, Option<u32>)>,
    /// The leg that it is walking.
    pub path: Vec<Vec2>,
    /// The latest orders to have ended, oldest first.
    pub reports: Vec<OrderReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenOrder {
    pub number: u32,
    /// Such as `Buy(cod, 40)`.
    pub order: String,
    /// Whether it is declared in a rule file, and may take long.
    pub is_errand: bool,
    /// The tick at which it fails. One that has yet to begin may have none.
    pub expires: Option<u64>,
    /// Its report so far.
    pub lines: Vec<String>,
}

/// How an order ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderReport {
    pub order: String,
    /// Why it failed. None if it was done.
    pub failure: Option<String>,
    /// What was bought, lost or improvised.
    pub lines: Vec<String>,
}

impl OrderReport {
    /// The failures that the person asked for.
    #[doc(hidden)]
    pub const TAKEN_OVER: &str = "you took over";
    #[doc(hidden)]
    pub const STOPPED: &str = "you stopped it";
    #[doc(hidden)]
    pub const CANCELLED: &str = "you cancelled it";

    /// Whether it failed because the person took over, stopped it or cancelled it.
    pub fn was_called_off(&self) -> bool {
        self.failure.as_deref().is_some_and(|it| [Self::TAKEN_OVER, Self::STOPPED, Self::CANCELLED].contains(&it))
    }
}

/// An order that can be given in this world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoalForm {
    /// Such as `EnterScene(Meeting)` or `Buy(fish, limit)`.
    pub text: String,
    pub about: String,
    /// Whether it can take a quantity, a budget and an expiry.
    pub is_errand: bool,
    /// For each name in its brackets that stands for a value to give, the options if it has any.
    pub blanks: Vec<Vec<String>>,
}

/// Something that a person tells their agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AgentOrder {
    /// Queues a goal as a person would type it after `Do:`. It may hold a password, so it must not be kept or shown.
    Do {
        goal: String,
    },
    /// Drops one order from the queue.
    Cancel {
        number: u32,
    },
    /// Stops learning, or starts again.
    Pause {
        is_paused: bool,
    },
    Forget {
        recording: u32,
    },
    /// Empties the learning graph.
    ForgetAll,
    /// Adds the routes of a graph file, whose parts have been sent.
    Import,
}

/// All that an agent has learned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningGraph {
    pub nodes: Vec<GraphNode>,
    /// By the ids of their nodes. One from 0 leads from the start.
    pub arcs: Vec<(u32, u32)>,
    pub recordings: Vec<GraphRecording>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    pub id: u32,
    pub institution: String,
    pub role: String,
    pub message: String,
    /// The places on the two sides of its door, or twice the room in which it is said. The garden is empty.
    pub from: String,
    pub to: String,
    pub taken: u32,
    pub possible: u32,
}

impl GraphNode {
    /// P(node).
    pub fn probability(&self) -> f32 {
        self.taken as f32 / self.possible.max(1) as f32
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphRecording {
    pub id: u32,
    pub arc: (u32, u32),
    pub ticks: u32,
    /// How many walks it stands for.
    pub times: u32,
    pub is_imported: bool,
    /// What was in view when it began, with each distance.
    pub in_view: Vec<(String, f32)>,
    pub outline: Vec<Vec2>,
}

impl LearningGraph {
    pub(crate) fn is_finite(&self) -> bool {
        self.recordings.iter().all(|recording| {
            recording.outline.iter().all(|point| point.is_finite())
                && recording.in_view.iter().all(|(_, distance)| distance.is_finite())
        })
    }
}
