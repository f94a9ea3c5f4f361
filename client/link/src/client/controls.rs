//! Turns held controls into intents. The window reports them at its frame rate, and they are sent once a tick.

use courtyard_protocol::limits::HIGHEST_TARGET_HAND;
use courtyard_protocol::{Glance, Intent};
use glam::{Vec2, Vec3};

use crate::Link;

/// The most ticks for which a walk is predicted while no frame comes from the server.
const MAX_TICKS_AHEAD: u64 = 10;
/// The smallest move of the lure that is worth sending.
const MIN_LURE_MOVE_METRES: f32 = 0.004;

/// One tick's worth of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The direction on the ground, at most 1 long.
    pub direction: Vec2,
    pub run: bool,
}

/// What an avatar's right hand holds out, with the point of the world where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    Lure(Vec3),
    /// The empty hand, as it draws a gesture or is held out as a target.
    Signal(Vec3),
}

impl Held {
    /// Whether this is the empty hand, held low for the dog to touch.
    pub fn is_target(self) -> bool {
        matches!(self, Self::Signal(point) if point.y <= HIGHEST_TARGET_HAND)
    }
}

/// The controls that act for as long as they are held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeldControls {
    pub step: Option<Step>,
    pub hand: Option<Held>,
    pub glance: Glance,
}

/// Remembers the held controls, and what the server has been told of them.
#[derive(Default)]
pub(super) struct ControlSender {
    held: HeldControls,
    /// The first step of a walk, until it is sent. A quick tap would otherwise fall between two ticks.
    unsent_step: Option<Step>,
    sent_hand: Option<Held>,
    sent_glance: Glance,
    ticks_since_frame: u64,
}

impl ControlSender {
    pub fn hold(&mut self, controls: HeldControls) {
        if self.held.step.is_none() && self.unsent_step.is_none() {
            self.unsent_step = controls.step;
        }
        self.held = controls;
    }

    pub fn stop_walking(&mut self) {
        self.held.step = None;
        self.unsent_step = None;
    }

    /// Records that a frame has arrived, so the world is running.
    pub fn note_frame(&mut self) {
        self.ticks_since_frame = 0;
    }

    /// Forgets what was sent on a lost connection. It also drops any tap during the outage, which would take over from
    /// an agent that has gone on meanwhile.
    pub fn reconnect(&mut self) {
        *self = Self { held: self.held, ..Self::default() };
    }

    /// Queues one tick's intents. Returns `false`, and queues nothing, if the server has fallen behind.
    pub fn send(&mut self, link: &mut Link, is_on_screen: bool) -> bool {
        let max_ticks_ahead = if link.view().lockstep { 1 } else { MAX_TICKS_AHEAD };
        self.ticks_since_frame += 1;
        if self.ticks_since_frame > max_ticks_ahead {
            return false;
        }
        if let Some(Step { direction, run }) = self.take_step()
            && is_on_screen
        {
            link.intend(Intent::Step { direction, run });
        }
        // A hidden window cannot see a key come up. A gesture needs its key held, but a lure or a target stays out.
        let hand = self.held.hand.filter(|hand| is_on_screen || matches!(hand, Held::Lure(_)) || hand.is_target());
        for intent in self.move_hand(hand) {
            link.intend(intent);
        }
        if link.is_driven() {
            // An agent leaves the avatar looking ahead.
            self.sent_glance = Glance::default();
        } else if self.sent_glance != self.held.glance {
            self.sent_glance = self.held.glance;
            link.intend(Intent::Glance(self.sent_glance));
        }
        true
    }

    fn take_step(&mut self) -> Option<Step> {
        self.held.step.or(self.unsent_step.take())
    }

    /// Returns the intents that bring the server up to date with the hand. A lure or a target is sent only when it
    /// has moved.
    fn move_hand(&mut self, hand: Option<Held>) -> Vec<Intent> {
        let intents = match (self.sent_hand, hand) {
            (None, None) => return Vec::new(),
            (Some(Held::Lure(was)), Some(Held::Lure(point))) if was.distance(point) < MIN_LURE_MOVE_METRES => {
                return Vec::new();
            }
            // Sending a still hand again would keep the dog waiting for the end of a gesture.
            (Some(was), Some(now)) if was == now && now.is_target() => return Vec::new(),
            // The way to or from a target is no part of a gesture.
            (Some(was), Some(now @ Held::Signal(point))) if was.is_target() || now.is_target() => {
                vec![Intent::LowerHand, Intent::Signal { point }]
            }
            (Some(Held::Signal(_)), Some(Held::Lure(point))) => vec![Intent::LowerHand, Intent::Lure { point }],
            (Some(Held::Lure(_)), Some(Held::Signal(point))) => vec![Intent::LowerHand, Intent::Signal { point }],
            (_, Some(Held::Lure(point))) => vec![Intent::Lure { point }],
            (_, Some(Held::Signal(point))) => vec![Intent::Signal { point }],
            (_, None) => vec![Intent::LowerHand],
        };
        self.sent_hand = hand;
        intents
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_ticks_is_one_step_and_a_walk_ends_with_its_key() {
        let mut sender = ControlSender::default();
        let step = Some(Step { direction: Vec2::X, run: false });
        let walking = HeldControls { step, ..HeldControls::default() };
        sender.hold(walking);
        sender.hold(HeldControls::default());
        assert_eq!([sender.take_step(), sender.take_step()], [step, None]);
        sender.hold(walking);
        assert_eq!(sender.take_step(), step);
        sender.hold(walking);
        sender.hold(HeldControls::default());
        assert_eq!(sender.take_step(), None);
    }

    #[test]
    fn a_creeping_lure_is_sent_when_it_has_got_somewhere_and_is_put_away_once() {
        let mut sender = ControlSender::default();
        let at = |millimetres: f32| Vec3::X * millimetres / 1000.0;
        let lure = [0.0, 0.0, 3.0, 6.0].map(|millimetres| Some(Held::Lure(at(millimetres))));
        let ticks = lure.into_iter().chain([None, None]);
        let sent: Vec<Intent> = ticks.flat_map(|hand| sender.move_hand(hand)).collect();
        assert_eq!(sent, [Intent::Lure { point: at(0.0) }, Intent::Lure { point: at(6.0) }, Intent::LowerHand]);
    }

    #[test]
    fn a_target_is_sent_once_and_is_lowered_before_a_gesture() {
        let mut sender = ControlSender::default();
        let [low, high] = [0.6, 1.25].map(|height| Vec3::Y * height);
        let hands = [low, low, low, high].map(|point| Some(Held::Signal(point)));
        let sent: Vec<Intent> = hands.into_iter().flat_map(|hand| sender.move_hand(hand)).collect();
        assert_eq!(sent, [Intent::Signal { point: low }, Intent::LowerHand, Intent::Signal { point: high }]);
    }
}
