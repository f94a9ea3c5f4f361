//! Following a plan: stepping along the leg to its next deed, and then passing the door or saying the message.

use courtyard_imitation::Step;
use courtyard_institution::Passage;
use courtyard_institution::internal::Opening;
use courtyard_protocol::walk::{RUN_SPEED, WALK_SPEED, facing};
use courtyard_protocol::{Glance, Intent, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;

use super::{Driver, Pending, Progress, STUCK_TICKS};
use crate::agents::{Action, Failure, is_spoken, legs, place_name};
use crate::refusal::Refused;
use crate::space::building;

/// How long an agent waits before it repeats a message that was refused for a temporary reason.
const RETRY_TICKS: u64 = 5;
/// The least and the greatest distance from a shut door at which an agent waits. The person's name picks a distance
/// between them.
const WAITING_METRES: [f32; 2] = [1.2, 2.6];
/// The longest that an agent walks on into a room, after passing the door that completed its order.
const MAX_SETTLING_TICKS: u64 = 6 * TICKS_PER_SECOND;
/// If an agent's walk ends within this distance of a door's threshold, it repeats its last step to get through.
const SILL_METRES: f32 = 0.3;
/// The length of a step's direction vector that turns the avatar almost without moving it, as the lightest touch of a
/// joystick does.
const TURNING: f32 = 0.001;

impl Driver<'_> {
    /// Works on the plan's next deed for one tick: walks toward it, waits if it is a shut door, or says it if it is a
    /// message.
    pub(super) fn follow_plan(&mut self) -> Progress {
        self.drive.deeds_done.clear();
        let Some(Opening { deed, .. }) = self.drive.plan.steps.first() else {
            self.order.tally.note("You were there already".into());
            return Progress::Done;
        };
        if is_spoken(deed) {
            return match self.next_step() {
                Some(step) => Progress::Act(step, Pending::Step),
                None => self.speak_or_wait(),
            };
        }
        let name = self.view.name();
        let [near, far] = WAITING_METRES;
        let waiting_metres = near + (far - near) * (building::scatter(name).y + 1.0) / 2.0;
        if self.drive.leg.as_ref().is_some_and(|leg| leg.walk.ends_within(waiting_metres))
            && let Passage::Shut(reason) =
                self.view.society().door(name, &deed.institution, deed.from.as_deref(), deed.to.as_deref())
        {
            self.describe(format!("waiting at the door: {reason}"));
            return Progress::Going;
        }
        self.describe(format!("walking to {}", place_name(&deed.to)));
        self.walk_on(Pending::Step)
    }

    /// Ends the turn, unless the step has brought the avatar to where it is to say the next deed.
    pub(super) fn after_step(&mut self) -> Progress {
        if let Some(Opening { deed, .. }) = self.drive.plan.steps.first()
            && is_spoken(deed)
        {
            if self.drive.leg.as_ref().is_none_or(|leg| leg.walk.is_over()) {
                return self.speak_or_wait();
            }
            self.describe(format!("walking across {}", place_name(&deed.to)));
        }
        self.finish_turn()
    }

    /// Says the message that is the plan's next deed. On an errand with nothing to say yet, the agent waits and looks
    /// about instead.
    fn speak_or_wait(&mut self) -> Progress {
        let now = self.view.now();
        let drive = &mut *self.drive;
        let Some(next) = drive.plan.steps.first() else { return Progress::Going };
        let Some(text) = next.saying.as_deref().or(drive.goal.saying()).map(String::from) else {
            let score = self.order.tally.score(&self.order.goal);
            let doing = format!("waiting in {} for its chance, with {score}", place_name(&next.deed.to));
            drive.is_waiting_for_chance = true;
            let glance = drive.idling.glance(self.graph, now, &mut drive.random);
            self.describe(doing);
            return Progress::Act(Action::Intents(vec![Intent::Glance(glance)]), Pending::Glance);
        };
        if now < drive.speak_at {
            return self.finish_turn();
        }
        drive.speak_at = now + RETRY_TICKS;
        Progress::Act(Action::Intents(vec![Intent::Say { text }]), Pending::Message)
    }

    pub(super) fn after_message(&mut self, result: Result<(), Refused>) -> Result<Progress, Failure> {
        if let Err(refused) = result {
            if !refused.reason.is_temporary() {
                return Err(Failure::MessageRefused(refused));
            }
            self.describe(format!("waiting to speak: {}", refused.reason));
        }
        Ok(self.finish_turn())
    }

    /// Moves the plan on, if its next deed has been done in this turn.
    pub(super) fn finish_turn(&mut self) -> Progress {
        let drive = &mut *self.drive;
        if !drive.plan.steps.first().is_some_and(|next| drive.deeds_done.contains(&next.deed)) {
            return Progress::Going;
        }
        let done = drive.plan.steps.remove(0);
        drive.drop_leg();
        let has_more_to_do = self.order.goal.errand_time().is_some() || self.order.play.is_some();
        self.order.is_achieved = done.to.is_none() && !has_more_to_do;
        if self.order.is_achieved && !is_spoken(&done.deed) {
            drive.leg = legs::into_room(self.view, self.graph, &mut drive.random);
            drive.settle_until = self.view.now() + MAX_SETTLING_TICKS;
            self.describe(format!("stepping into {}", place_name(&done.deed.to)));
        }
        Progress::Going
    }

    /// Asks for the next step of the present leg. If the leg has run out before reaching its goal, the agent counts as
    /// stuck.
    pub(super) fn walk_on(&mut self, pending: Pending) -> Progress {
        let Some(step) = self.next_step() else {
            self.drive.stuck_steps += STUCK_TICKS;
            return Progress::Going;
        };
        Progress::Act(step, pending)
    }

    /// Returns the action for this tick's step of the leg, or `None` if the leg is over. While the agent waits for
    /// somebody to pass, the action has no intents.
    pub(super) fn next_step(&mut self) -> Option<Action> {
        let drive = &mut *self.drive;
        let leg = drive.leg.as_mut()?;
        let here = self.view.avatar().position();
        if !leg.walk.is_over() && !drive.local_avoidance.make_way(self.view, &leg.floor, &mut leg.walk) {
            return Some(Action::Intents(Vec::new()));
        }
        // A walk can end just short of the sill, and the last step is then taken again.
        let is_on_sill = leg.floor.threshold(here).is_some_and(|sill| sill.distance(here) < SILL_METRES);
        let last_step = drive.last_step.take();
        let step = leg.walk.step(here).or(if is_on_sill { last_step } else { None })?;
        if step.offset != Vec2::ZERO && !step.jumps {
            drive.last_step = Some(step);
        }
        drive.step_asked = Some((here, step.offset.length()));
        Some(Action::Intents(intents_of(step)))
    }
}

/// Returns the intents that a client would send for a step.
fn intents_of(step: Step) -> Vec<Intent> {
    let run = step.offset.length() / TICK_SECONDS > WALK_SPEED * 1.01;
    let direction = step.offset / (TICK_SECONDS * if run { RUN_SPEED } else { WALK_SPEED });
    let mut intents = Vec::new();
    if direction != Vec2::ZERO {
        intents.push(Intent::Step { direction, run });
    } else if let Some(heading) = step.turn {
        intents.push(Intent::Step { direction: facing(heading) * TURNING, run });
    }
    intents.push(Intent::Glance(Glance::new(step.yaw, step.pitch)));
    if step.jumps {
        intents.push(Intent::Jump);
    }
    intents
}
