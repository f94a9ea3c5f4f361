//! Carrying out what the brain has decided.

use courtyard_brain::body::PoseGraph;
use courtyard_brain::{Action, Activity, Target, Trick};
use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Id, Thing};
use glam::Vec3;

use super::body::{Haste, MOUTH_REACH};
use super::fetching::Fetching;
use super::leisure::{self, Stroll};
use super::lure_following::LureFollowing;
use super::obedience::Obedience;
use super::path_playback::PathPlayback;
use super::scavenging::Scavenging;
use super::talents::{Exercise, is_fetch};
use super::{Dog, Surroundings, station};
use crate::creatures::props::{MAT_REACH, kind_of};

/// How long a dog that cannot reach its trainer stays where it is.
const RESIGNED_TICKS: u64 = 400;
/// How near a dog stands to a toy for a trick that is aimed at it.
const BESIDE_TOY_METRES: f32 = 0.6;
/// The least extra time, in seconds, for which a dog that is already in a pose keeps it, instead of taking it afresh.
const PROLONGING_SECONDS: f32 = 1.0;
const FACE_HEIGHT: f32 = 1.45;
/// The distance within which a dog watches its trainer's face.
const WATCHING_METRES: f32 = 6.0;
/// The distance within which an idle dog glances at the butterfly.
const GLANCING_METRES: f32 = 1.5;

/// The routine that is moving a dog's body through its present activity, such as playing a trick's clip, following a
/// lure or fetching. Simple activities have none.
#[derive(Default)]
pub(super) enum Program {
    #[default]
    None,
    /// The walk to the prop beside which a trick is to be done.
    GoingTo(Thing, Trick),
    Clip(&'static str),
    LureFollowing(LureFollowing),
    PathPlayback(PathPlayback),
    Fetching(Fetching),
    Obedience(Obedience),
    Scavenging(Scavenging),
    Stroll(Stroll),
}

impl Dog {
    pub(super) fn begin_activity(&mut self, around: &Surroundings) {
        let label = match self.activity.action {
            Action::Follow => Some("follow"),
            Action::Chase => Some("chase"),
            _ => None,
        };
        self.body.begin(label, around.now);
        self.awareness.is_thwarted = false;
        self.program = match self.activity.action {
            Action::Trick(trick) => {
                let name = self.brain.trick_name(trick);
                let finds_its_own_way = is_fetch(name) || Exercise::named(name).is_some();
                match kind_of(self.activity.target) {
                    Some(kind) if !finds_its_own_way => Program::GoingTo(kind, trick),
                    _ => self.begin_trick(trick, around),
                }
            }
            Action::Eat if self.activity.target == Target::Bait => Program::Scavenging(Scavenging::default()),
            Action::Follow => Program::LureFollowing(LureFollowing::default()),
            Action::Explore => Program::Stroll(Stroll::new(self.body.position, around, &mut self.random)),
            _ => Program::None,
        };
    }

    fn begin_trick(&mut self, trick: Trick, around: &Surroundings) -> Program {
        let name = self.brain.trick_name(trick);
        self.body.begin(Some(name), around.now);
        if let Some(path) = self.brain.trick_path(trick) {
            Program::PathPlayback(PathPlayback::new(path, &self.body, around.map))
        } else if let Some(clip) = PoseGraph::puppy().tricks().find(|clip| *clip == name) {
            let Activity { amount, extra_seconds, .. } = self.activity;
            if extra_seconds < PROLONGING_SECONDS || !self.body.prolong(clip, extra_seconds) {
                self.body.play(clip, true, around.now);
                self.body.style(amount, extra_seconds);
            }
            Program::Clip(clip)
        } else if let Some(exercise) = Exercise::named(name) {
            Program::Obedience(Obedience::new(exercise, self.activity.extra_seconds))
        } else {
            let toy = kind_of(self.activity.target).unwrap_or(Thing::Ball);
            Program::Fetching(Fetching::new(toy, self.activity.amount, around.now))
        }
    }

    /// Carries the brain's activity on for one tick, and returns whether it is complete.
    pub(super) fn act(&mut self, id: Id, around: &mut Surroundings, is_new: bool) -> bool {
        let map = around.map;
        let now = around.now;
        let body = &mut self.body;
        match &mut self.program {
            Program::None => return self.act_without_program(id, around, is_new),
            Program::Clip(clip) => return body.play(clip, false, now),
            Program::PathPlayback(path_playback) => return path_playback.step(body, now),
            Program::Fetching(fetching) => return fetching.step(body, around),
            Program::Scavenging(scavenging) => return scavenging.step(body, around, &mut self.awareness),
            Program::Obedience(obedience) => {
                if obedience.is_leaving()
                    && self.activity.cued_at.is_some()
                    && let Some(bait) = around.prop(Thing::Bait)
                {
                    self.awareness.left_bait = Some(bait.since);
                }
                return obedience.step(body, around, &self.awareness);
            }
            Program::LureFollowing(following) => {
                if let Some(lure) = around.lure {
                    following.step(body, map, lure, now);
                }
            }
            Program::Stroll(stroll) => stroll.step(body, around, &mut self.random),
            &mut Program::GoingTo(kind, trick) => {
                let reach = if kind == Thing::Mat { MAT_REACH } else { BESIDE_TOY_METRES };
                if around.prop(kind).is_none_or(|prop| body.go_to(map, prop.spot, reach, Haste::Eager, now)) {
                    self.program = self.begin_trick(trick, around);
                }
            }
        }
        false
    }

    fn act_without_program(&mut self, id: Id, around: &Surroundings, is_new: bool) -> bool {
        let &Surroundings { map, now, trainer, rank, .. } = around;
        match self.activity.action {
            Action::Nuzzle => self.body.play("nuzzle", is_new, now),
            Action::Cower => self.body.play("cower", is_new, now),
            Action::Eat => self.eat(around, is_new),
            Action::Rest => leisure::rest(&mut self.body, around, id),
            Action::Chase => {
                leisure::chase(&mut self.body, around);
                false
            }
            Action::LookForFood => {
                self.body.turn_toward(trainer.position, 0.3);
                self.body.play("look_for_food", is_new, now)
            }
            Action::Approach => {
                let has_ended = self.body.go_to(map, station(map, trainer, rank), 0.25, Haste::Eager, now);
                if self.body.is_stuck() {
                    self.resigned_until = now + RESIGNED_TICKS;
                }
                has_ended
            }
            _ => {
                self.body.watch(trainer.position, now);
                false
            }
        }
    }

    fn eat(&mut self, &Surroundings { map, now, .. }: &Surroundings, is_new: bool) -> bool {
        if self.body.clip() == "eat" && !is_new {
            return self.body.play("eat", false, now);
        }
        let Some(treat) = self.treats.front() else { return true };
        if self.body.go_to(map, treat.spot, MOUTH_REACH, Haste::Eager, now) {
            let has_landed = treat.has_landed(now);
            self.body.play(if has_landed { "eat" } else { "look_for_food" }, has_landed, now);
        }
        false
    }

    /// Returns the point that the dog looks at. Gaze is a reflex that runs beside any activity that leaves the head
    /// free.
    pub(super) fn gaze(&self, around: &Surroundings) -> Option<Vec3> {
        let is_within = |point: Vec3, metres: f32| on_ground(self.body.position).distance(point.with_y(0.0)) < metres;
        let face = on_ground(around.trainer.position) + Vec3::Y * FACE_HEIGHT;
        let flying = around.prop(Thing::Ball).filter(|ball| !ball.has_landed(around.now));
        let is_free = matches!(self.body.clip(), "" | "stand" | "sit" | "down" | "walk" | "run" | "look_for_food");
        let is_idle = matches!(self.activity.action, Action::Wait | Action::Explore) && self.brain.ears() < 0.1;
        match self.activity.target {
            _ if !is_free => None,
            Target::Lure => around.lure,
            Target::Butterfly => Some(around.butterfly),
            Target::Food => self.treats.front().map(|treat| treat.position(around.now)),
            Target::Bait => around.prop(Thing::Bait).map(|bait| bait.position(around.now)),
            _ if flying.is_some() => flying.map(|ball| ball.position(around.now)),
            _ if around.hand.is_some() => around.hand,
            _ if is_idle && is_within(around.butterfly, GLANCING_METRES) => Some(around.butterfly),
            _ if matches!(self.program, Program::PathPlayback(_)) => None,
            Target::Mat if self.body.clip() == "down" => Some(face),
            Target::Trainer => is_within(face, WATCHING_METRES).then_some(face),
            _ => (self.brain.ears() > 0.5).then_some(face),
        }
    }
}
