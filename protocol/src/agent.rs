//! What a person is shown of their agent, and what everybody sees of how an avatar is driven.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where an avatar is looking, and whether its agent is driving it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bearing {
    pub glance: Glance,
    pub is_driven_by_agent: bool,
}

/// The direction in which somebody is looking, relative to straight ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glance {
    pub(crate) yaw: i8,
    pub(crate) pitch: i8,
}

impl Glance {
    /// The most that the upper body turns either way, in radians.
    const MAX_YAW: f32 = 1.5;
    /// The most that the head tilts up or down, in radians.
    const MAX_PITCH: f32 = 0.8;
    const STEPS_PER_RADIAN: f32 = 50.0;

    /// Makes a glance from angles in radians. The yaw is clamped to ±1.5, and the pitch to ±0.8.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        let steps = |radians: f32, most: f32| (radians.clamp(-most, most) * Self::STEPS_PER_RADIAN).round() as i8;
        Self { yaw: steps(yaw, Self::MAX_YAW), pitch: steps(pitch, Self::MAX_PITCH) }
    }

    /// Returns the turn of the upper body, in radians. Positive is to the left.
    pub fn yaw(self) -> f32 {
        (f32::from(self.yaw) / Self::STEPS_PER_RADIAN).clamp(-Self::MAX_YAW, Self::MAX_YAW)
    }

    /// Returns the tilt of the head, in radians. Positive is upward.
    pub fn pitch(self) -> f32 {
        (f32::from(self.pitch) / Self::STEPS_PER_RADIAN).clamp(-Self::MAX_PITCH, Self::MAX_PITCH)
    }
}

/// The state of the receiver's agent, as its panel shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// Whether the agent has been told to stop learning from its person.
    pub is_paused: bool,
    /// A number that changes when the learning graph does.
    pub revision: u32,
    /// The orders that have not ended yet. The first is under way, and the others wait in the queue.
    pub orders: Vec<OpenOrder>,
    /// What the agent is doing, in a few words.
    pub doing: String,
    pub is_improvising: bool,
    /// The institutional messages that the agent means to send, each with the id of its node in the learning graph, if
    /// it has one.
    pub plan: Vec<(String, Option<u32>)>,
    /// The points along which the agent is about to walk, as far as its next door or message.
    pub path: Vec<Vec2>,
    /// The latest orders to have ended, oldest first.
    pub reports: Vec<OrderReport>,
}

/// An order that an agent is carrying out, or that waits in its queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenOrder {
    pub number: u32,
    /// The order's text, such as `Buy(cod, 40)`.
    pub order: String,
    /// Whether the order is an errand: one that a rule file declares, and that may take long.
    pub is_errand: bool,
    /// The tick at which the order fails if it is not done. An order that has yet to begin may have none.
    pub expires: Option<u64>,
    /// The lines of the order's report so far: what was bought, lost or improvised.
    pub lines: Vec<String>,
}

/// How an order ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderReport {
    pub order: String,
    /// Why the order failed, or `None` if it was done.
    pub failure: Option<String>,
    /// The report's lines of text: what the agent bought, lost or improvised while carrying out the order.
    pub lines: Vec<String>,
}

impl OrderReport {
    /// The failure text of an order that ended because the person took control of their avatar.
    #[doc(hidden)]
    pub const TAKEN_OVER: &str = "you took over";
    /// The failure text of an order that ended because the person told their avatar to stop.
    #[doc(hidden)]
    pub const STOPPED: &str = "you stopped it";
    /// The failure text of an order that the person dropped from the queue.
    #[doc(hidden)]
    pub const CANCELLED: &str = "you cancelled it";

    /// Whether the order failed because the person took over, stopped it or cancelled it.
    pub fn was_called_off(&self) -> bool {
        self.failure.as_deref().is_some_and(|it| [Self::TAKEN_OVER, Self::STOPPED, Self::CANCELLED].contains(&it))
    }
}

/// A template for one kind of order that a person can give their agent in this world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoalForm {
    /// The order's form, such as `EnterScene(Meeting)` or `Buy(fish, limit)`.
    pub text: String,
    pub about: String,
    /// Whether the order is an errand, which can take a quantity, a budget and an expiry.
    pub is_errand: bool,
    /// One entry for each value that the person must fill in, with its options if it has any.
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
    /// Stops the agent from learning from its person, or lets it learn again.
    Pause {
        is_paused: bool,
    },
    Forget {
        recording: u32,
    },
    /// Empties the learning graph.
    ForgetAll,
    /// Adds an uploaded graph file's routes to the learning graph. The file is sent first, with
    /// [`crate::Intent::ImportPart`].
    Import,
}

/// All that an agent has learned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearningGraph {
    pub nodes: Vec<GraphNode>,
    /// The arcs, as pairs of node ids. An arc from 0 leads from the start.
    pub arcs: Vec<(u32, u32)>,
    pub recordings: Vec<GraphRecording>,
}

/// One node of a learning graph: a message that was said, or one side of a door that was passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    pub id: u32,
    pub institution: String,
    pub role: String,
    pub message: String,
    /// The name of the place that the node's door leads out of, or an empty string for the garden. For a message, this
    /// and `to` both name the room in which it is said.
    pub from: String,
    pub to: String,
    pub taken: u32,
    pub possible: u32,
}

impl GraphNode {
    /// Returns the share of their opportunities in which the person passed this node's door or said its message.
    pub fn probability(&self) -> f32 {
        self.taken as f32 / self.possible.max(1) as f32
    }
}

/// A recorded walk along one arc of a learning graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphRecording {
    pub id: u32,
    pub arc: (u32, u32),
    pub ticks: u32,
    /// The number of similar walks that this recording stands for.
    pub times: u32,
    pub is_imported: bool,
    /// The names of the avatars and objects that were in view when the walk began, each with its distance in metres.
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
