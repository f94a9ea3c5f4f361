//! The walk that the keys ask for. Frames set it, and the connection's beat, which may be slower, sends it.

use glam::Vec2;

/// A way on the ground, and whether at a run.
type Step = (Vec2, bool);

#[derive(Default)]
pub struct Stride {
    held: Option<Step>,
    /// The start of a walk, until a beat has come. A quick tap would otherwise fall between two.
    unsent: Option<Step>,
}

impl Stride {
    pub fn set(&mut self, step: Option<Step>) {
        self.unsent = self.unsent.or(step.filter(|_| self.held.is_none()));
        self.held = step;
    }

    pub fn held(&self) -> Option<Step> {
        self.held
    }

    pub(super) fn forget_tap(&mut self) {
        self.unsent = None;
    }

    pub(super) fn take_step(&mut self) -> Option<Step> {
        self.held.or(self.unsent.take())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_beats_is_one_step_and_a_walk_ends_with_its_key() {
        let mut stride = Stride::default();
        let step = Some((Vec2::X, false));
        for step in [step, None] {
            stride.set(step);
        }
        assert_eq!([stride.take_step(), stride.take_step()], [step, None]);
        stride.set(step);
        assert_eq!(stride.take_step(), step);
        for step in [step, None] {
            stride.set(step);
        }
        assert_eq!(stride.take_step(), None);
    }
}
