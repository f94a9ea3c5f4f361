//! Client-side prediction: the server's last known state, with the intents that it has yet to apply replayed on top.
//!
//! Each frame says which intent the server applied last, so reconciliation is only a matter of replaying fewer.

use courtyard_protocol::{AgentOrder, GameOrder, Intent, walk};
use glam::Vec2;

use crate::{Link, View};

impl Link {
    /// Client-side prediction: returns where this person will stand once the server has applied their steps.
    pub fn predicted_position(&self) -> Vec2 {
        let View { map, doors, me, .. } = &self.view;
        // Games move bodies by their own rules, which the client does not run.
        if self.view.game_of(self.view.my_id).is_some() || map.floats(me.position) {
            return me.position;
        }
        let mut position = me.position;
        let mut place = me.place;
        for intent in self.unapplied() {
            let Intent::Step { direction, run } = *intent else { continue };
            let next = walk::step(map, |door| doors.is_open(map, door, place), position, direction, run);
            if let Some((_, beyond)) = walk::door_crossed(map, place, position, next) {
                place = beyond;
            }
            position = next;
        }
        position
    }

    /// Returns whether the server is steering this person on a walk, or will be once it has applied their intents.
    pub fn is_moving(&self) -> bool {
        let mut is_moving = self.view.me.moving;
        for intent in self.unapplied() {
            match intent {
                Intent::WalkTo { .. }
                | Intent::GoTo { .. }
                | Intent::Game(GameOrder::Play { .. })
                | Intent::Agent(AgentOrder::Do { .. }) => is_moving = true,
                Intent::Stop | Intent::Step { .. } => is_moving = false,
                _ => {}
            }
        }
        is_moving
    }

    /// Returns whether this person's agent is driving, or will be once the server has applied their intents.
    pub fn is_driven(&self) -> bool {
        let mut is_driven = self.view.bearing_of(self.view.my_id).is_driven_by_agent;
        for intent in self.unapplied() {
            match intent {
                Intent::Agent(AgentOrder::Do { .. }) => is_driven = true,
                Intent::WalkTo { .. } | Intent::GoTo { .. } | Intent::Stop | Intent::Step { .. } | Intent::Jump => {
                    is_driven = false;
                }
                _ => {}
            }
        }
        is_driven
    }
}
