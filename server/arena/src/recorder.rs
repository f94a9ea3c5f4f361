//! Recording a take: turning a player's controls into abstract actions.

use courtyard_protocol::TICK_SECONDS;
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::actions::{Action, ActionSpace, RUN_TICKS};
use crate::field::{Control, Field, rounded};
use crate::games::{flag, pyramid};
use crate::take::{RecordedAction, check_boxes};
use crate::{Game, Source, Take, TakeError};

/// The walking speed, in metres a second, that is recorded for stacking a box if the player hardly moved, as when a
/// partner stacked it.
const USUAL_PACE: f32 = 2.0;

/// Records one player's take, tick by tick.
#[derive(Serialize, Deserialize)]
pub(crate) struct TakeRecorder {
    game: Game,
    pub source: Source,
    /// The number of ticks that have been recorded.
    pub ticks: u32,
    runs: Vec<Vec<RecordedAction>>,
    pending: PendingAction,
    /// The pyramid slot and colour of each box that has been stacked since before the recording began. A take that
    /// corrects an agent leaves these boxes out.
    initial_boxes: Vec<(u8, u8)>,
}

/// Running totals of a player's controls, over the ticks of the action that is being recorded.
#[derive(Default, Serialize, Deserialize)]
struct PendingAction {
    ticks: u16,
    /// The sum of the velocities that the player asked for, each rotated so that X is the action's reference direction:
    /// toward the goal for a stride, and otherwise along the player's facing.
    wishes: Vec2,
    metres: f32,
    moving_ticks: u16,
    chasing_ticks: u16,
    start: Option<RunStart>,
}

/// A CaptureTheFlag player's position, score and target base when the action being recorded began. The action ends
/// early if the score or the target base changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct RunStart {
    position: Vec2,
    score: i32,
    base: Vec2,
}

impl TakeRecorder {
    pub fn new(game: Game, source: Source, field: &Field) -> Self {
        let initial_boxes = pyramid::stacked_boxes(field).collect();
        Self { game, source, ticks: 0, runs: vec![Vec::new()], pending: PendingAction::default(), initial_boxes }
    }

    /// Records one tick: what the player observed at its start, and their controls.
    pub fn watch(&mut self, observed: &Field, control: Control) {
        let rules = self.game.rules();
        let me = observed.me();
        let action_space = rules.spec().action_space;
        let wish = control.wish.clamp_length_max(rules.spec().top_speed(me.side));
        self.ticks += 1;
        if me.frozen_seconds > 0.0 && action_space != ActionSpace::Placings {
            self.end_stretch();
            return;
        }
        let pending = &mut self.pending;
        pending.ticks += 1;
        pending.metres += wish.length() * TICK_SECONDS;
        if wish != Vec2::ZERO {
            pending.moving_ticks += 1;
        }
        pending.wishes += (action_space.frame(rules, observed) * Vec2::new(1.0, -1.0)).rotate(wish);
        let mean = rounded(pending.wishes / f32::from(pending.ticks));
        match action_space {
            ActionSpace::Helm { ticks } if pending.ticks == ticks => self.add(Action::Helm(mean), me.position),
            ActionSpace::Strides { ticks } if pending.ticks == ticks => self.add(Action::Stride(mean), me.position),
            ActionSpace::Runs => self.watch_running(observed, wish),
            ActionSpace::Placings => self.watch_building(observed),
            _ => {}
        }
    }

    /// Marks a break in the recording, such as the end of a round, and discards the unfinished action. An agent never
    /// replays actions across a break.
    pub fn end_stretch(&mut self) {
        self.pending = PendingAction::default();
        if self.runs.last().is_some_and(|run| !run.is_empty()) {
            self.runs.push(Vec::new());
        }
    }

    /// Ends the recording and returns the take. Idle actions are trimmed from both ends of each unbroken stretch of
    /// play, except in CaptureTheFlag, where standing still is guarding. A take that corrects an agent is always
    /// trimmed.
    pub fn finish(mut self, side: u8) -> Result<Take, TakeError> {
        let action_space = self.game.spec().action_space;
        let is_correction = self.source == Source::Correction;
        let is_new = |recorded: &&RecordedAction| {
            recorded.action.placing().is_some_and(|fact| !self.initial_boxes.contains(&fact))
        };
        if action_space == ActionSpace::Placings {
            check_boxes(self.runs[0].iter().filter(is_new).count(), self.source)?;
        }
        // Idling teaches nothing, except in a game of runs, where standing still is guarding.
        if action_space != ActionSpace::Runs || is_correction {
            let is_moving = |recorded: &RecordedAction| !recorded.action.is_still();
            for run in &mut self.runs {
                run.truncate(run.iter().rposition(is_moving).map_or(0, |last| last + 1));
                run.drain(..run.iter().position(is_moving).unwrap_or(0));
            }
        }
        Take::new(self.game, self.game.part(side), self.source, self.runs)
    }

    /// Records one tick of CaptureTheFlag. When the current action's time is up, or the score or the target base
    /// changes, the action is classified as a run, a chase or standing guard, and added to the take.
    fn watch_running(&mut self, observed: &Field, wish: Vec2) {
        let me = observed.me();
        let target = flag::target_base(observed, me);
        let pending = &mut self.pending;
        let RunStart { position: from, score, base } =
            *pending.start.get_or_insert(RunStart { position: me.position, score: me.score, base: target });
        let is_after = |intruder| wish.normalize_or_zero().dot(flag::intercepting(me, intruder)) > 0.85;
        if flag::intruder(observed).is_some_and(is_after) {
            pending.chasing_ticks += 1;
        }
        if pending.ticks < RUN_TICKS && score == me.score && base == target {
            return;
        }
        let has_arrived = base != target && me.position.distance(base) < 1.5;
        let to = if has_arrived { base } else { me.position };
        let pace = pending.metres / (f32::from(pending.ticks) * TICK_SECONDS);
        if !has_arrived && (me.score > score || 3 * pending.chasing_ticks > 2 * pending.ticks) {
            self.add(Action::Chase { pace }, to);
        } else if from.distance(to) > 1.0 {
            let [own_from, own_to] = [from, to].map(|point| flag::team_rotation(me.side).rotate(point));
            self.add(Action::Run { from: own_from, to: own_to, pace }, to);
        } else if 2 * pending.moving_ticks < pending.ticks {
            self.add(Action::Hold { at: flag::team_rotation(me.side).rotate(to) }, to);
        } else {
            self.pending = PendingAction::default();
        }
    }

    /// Records each newly stacked box, whoever stacked it. A box that is taken down again is removed from the take.
    fn watch_building(&mut self, observed: &Field) {
        let mut new = Vec::from_iter(pyramid::stacked_boxes(observed));
        self.initial_boxes.retain(|fact| new.contains(fact));
        let fact = |recorded: &RecordedAction| recorded.action.placing();
        self.runs[0].retain(|recorded| fact(recorded).is_some_and(|fact| new.contains(&fact)));
        let is_wanted = |it: &(u8, u8)| self.source != Source::Correction || !self.initial_boxes.contains(it);
        new.retain(|it| is_wanted(it) && self.runs[0].iter().all(|recorded| fact(recorded) != Some(*it)));
        new.sort();
        let moving = f32::from(self.pending.moving_ticks) * TICK_SECONDS;
        let pace = if moving > 1.0 { self.pending.metres / moving } else { USUAL_PACE };
        for (slot, colour) in new {
            self.add(Action::Place { slot, colour, pace }, pyramid::slot_position(slot).xz());
        }
    }

    fn add(&mut self, action: Action, at: Vec2) {
        let recorded = RecordedAction { action, ticks: self.pending.ticks.max(1), end: rounded(at) };
        self.pending = PendingAction::default();
        if let Some(run) = self.runs.last_mut() {
            run.push(recorded);
        }
    }
}
