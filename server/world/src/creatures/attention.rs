//! A dog attends to one trainer at a time.

use courtyard_protocol::Id;

/// How long a trainer keeps the dog after their last sign: from another's voice or hand, and from another's clicker.
const EXCHANGE_TICKS: u64 = 30;
const LESSON_TICKS: u64 = 400;

/// How somebody asks for a dog's attention.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AttentionClaim {
    /// By choosing the dog, which always works.
    Call,
    Signal,
    /// A click or a scolding says nothing of whom it is from.
    Mark,
}

pub(crate) struct Attention {
    pub trainer: Id,
    last_sign: Option<u64>,
}

impl Attention {
    pub fn new(trainer: Id) -> Self {
        Self { trainer, last_sign: None }
    }

    /// Returns whether the dog now attends to this trainer.
    pub fn claim(&mut self, trainer: Id, claim: AttentionClaim, now: u64) -> bool {
        let kept = match claim {
            AttentionClaim::Call => 0,
            AttentionClaim::Signal => EXCHANGE_TICKS,
            AttentionClaim::Mark => LESSON_TICKS,
        };
        let wins = trainer == self.trainer || self.last_sign.is_none_or(|last| now >= last + kept);
        if wins {
            *self = Self { trainer, last_sign: Some(now) };
        }
        wins
    }
}
