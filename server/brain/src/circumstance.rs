//! Circumstances: the percepts that last, such as a thing in view or the creature's own posture.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Something that is true of a creature or its surroundings for a while. Any of them can become a condition of a trick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Circumstance {
    /// The trainer is too far off for a lesson.
    TrainerAway,
    /// The trainer is walking.
    TrainerWalking,
    /// The trainer is walking close by.
    TrainerPassing,
    /// A butterfly is near.
    Butterfly,
    /// The ball is in view.
    Ball,
    /// The toy bone is in view.
    Bone,
    /// The rope toy is in view.
    Rope,
    /// The frisbee is in view.
    Frisbee,
    /// The mat is in view.
    Mat,
    /// The trainer's hand is held out, still and within the creature's reach.
    Hand,
    /// Food lies on the ground that was not given as a reward.
    Bait,
    /// The creature has tried for food that lies on the ground, and cannot get it.
    BaitGuarded,
    /// The creature is sitting.
    Sitting,
    /// The creature is lying down.
    Lying,
    /// The creature is on the mat.
    OnMat,
    /// The creature is keeping beside a trainer who walks.
    AtHeel,
    /// The creature is coming to its trainer from a distance.
    Coming,
}

impl Circumstance {
    /// Every circumstance, in order.
    pub(crate) const ALL: [Self; 17] = [
        Self::TrainerAway,
        Self::TrainerWalking,
        Self::TrainerPassing,
        Self::Butterfly,
        Self::Ball,
        Self::Bone,
        Self::Rope,
        Self::Frisbee,
        Self::Mat,
        Self::Hand,
        Self::Bait,
        Self::BaitGuarded,
        Self::Sitting,
        Self::Lying,
        Self::OnMat,
        Self::AtHeel,
        Self::Coming,
    ];

    /// Whether this is about the creature's own body. The others are things that it sees.
    pub(crate) fn is_bodily(self) -> bool {
        self >= Self::Sitting
    }

    /// Whether this is something that a trainer puts down or holds out, which draws the creature into a lesson.
    pub(crate) fn is_trainers_thing(self) -> bool {
        (Self::Ball..=Self::Bait).contains(&self)
    }

    /// Its name in the percept tree.
    pub(crate) fn name(self) -> &'static str {
        self.wording()[0]
    }

    /// Says that this circumstance holds, or that it does not, in words that can follow "only when".
    pub(crate) fn clause(self, holds: bool) -> &'static str {
        self.wording()[if holds { 1 } else { 2 }]
    }

    fn wording(self) -> [&'static str; 3] {
        match self {
            Self::TrainerAway => ["trainer far off", "you are far off", "you are close by"],
            Self::TrainerWalking => ["trainer walking", "you are walking", "you are standing still"],
            Self::TrainerPassing => ["trainer passing", "you are walking by", "you are not walking by"],
            Self::Butterfly => ["butterfly", "the butterfly is near", "the butterfly is away"],
            Self::Ball => ["ball", "the ball is out", "the ball is away"],
            Self::Bone => ["bone", "the bone is out", "the bone is away"],
            Self::Rope => ["rope", "the rope is out", "the rope is away"],
            Self::Frisbee => ["frisbee", "the frisbee is out", "the frisbee is away"],
            Self::Mat => ["mat", "the mat is out", "the mat is away"],
            Self::Hand => ["hand held out", "your hand is held out", "your hand is not held out"],
            Self::Bait => ["treat on the ground", "a treat lies on the ground", "no treat lies on the ground"],
            Self::BaitGuarded => ["guarded treat", "a treat is guarded", "no treat is guarded"],
            Self::Sitting => ["sitting", "it is sitting", "it is not sitting"],
            Self::Lying => ["lying down", "it is lying down", "it is not lying down"],
            Self::OnMat => ["on the mat", "it is on the mat", "it is off the mat"],
            Self::AtHeel => ["at heel", "it is at heel", "it is not at heel"],
            Self::Coming => ["coming", "it is coming to you", "it is not coming to you"],
        }
    }
}

/// A set of circumstances. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Circumstances(u32);

impl Circumstances {
    /// Puts a circumstance into the set if it `holds`, and otherwise takes it out.
    pub fn set(&mut self, circumstance: Circumstance, holds: bool) {
        let bit = 1 << circumstance as u32;
        self.0 = if holds { self.0 | bit } else { self.0 & !bit };
    }

    /// Whether a circumstance is in the set.
    pub fn contains(self, circumstance: Circumstance) -> bool {
        self.0 >> circumstance as u32 & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Circumstance> {
        let used = (u32::BITS - self.0.leading_zeros()) as usize;
        Circumstance::ALL[..used].iter().copied().filter(move |circumstance| self.contains(*circumstance))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A creature's circumstances and position at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub present: Circumstances,
    pub position: Vec2,
}
