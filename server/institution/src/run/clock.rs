//! What the passing of time brings: timeouts, the staff's lines, deadlines, and the end of a grace period.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::speech::Speaker;
use super::{END_OF_TIME, Instance, Outcome, Progress, Record, RecordKind, Society, Step, Stop};
use crate::budget::{Budget, Cost, Rest};
use crate::rules::{Cue, Script, Trigger};
use crate::{Value, name};

/// How the books remember that a script has said one of its lines.
fn cue_name(script: &str, cue: usize) -> String {
    format!("{} {}", name::shown(script), cue + 1)
}

/// When the rules' own doing is refused, it is the file that is at fault.
fn blaming(what: &str, stop: Stop) -> Stop {
    match stop {
        Stop::Fault(_) => stop,
        refusal => Stop::Fault(format!("{what} was refused: {}", refusal.cause())),
    }
}

/// One of a script's lines, in one stay of a scene in a state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Attempt {
    scene: Instance,
    state: String,
    since: u64,
    cue: String,
}

impl Attempt {
    pub fn is_current(&self, scene: &Instance, progress: &Progress) -> bool {
        self.scene == *scene && self.since == progress.since && self.state == progress.state
    }
}

/// The budget that an institution's scenes and deadlines share.
#[derive(Clone, Debug, Default)]
pub(super) struct Pace {
    budget: Budget,
    rests: BTreeMap<Instance, Rest>,
}

impl Society {
    /// Moves on to a time in milliseconds. Each scene takes at most one timeout, and each script says at most one of its lines.
    /// The scenes of an institution that has lately been very costly take turns, over several calls.
    pub fn advance(&mut self, now: u64) {
        self.now = self.now.max(now.min(END_OF_TIME));
        self.dice.begin(self.now);
        let lapsed =
            self.tables.visits.iter().filter(|(_, visit)| self.is_past_grace(visit) && !self.is_seat_held(visit));
        for person in lapsed.map(|(person, _)| person.clone()).collect::<Vec<_>>() {
            self.take(Step::Lapse { person }).ok();
        }
        for pace in self.paces.values_mut() {
            pace.budget.tick();
        }
        self.enforce_deadlines();
        let running = self.tables.scenes.iter().filter(|(_, progress)| progress.is_running);
        let running = Vec::from_iter(running.map(|(instance, _)| instance.clone()));
        for scenes in running.chunk_by(|a, b| a.institution == b.institution) {
            for instance in scenes {
                self.take_turn(instance, scenes.len());
            }
        }
        let scenes = &self.tables.scenes;
        self.refused_cues.retain(|cue, _| scenes.get(&cue.scene).is_some_and(|it| cue.is_current(&cue.scene, it)));
    }

    /// Runs one of an institution's `running` scenes, if its budget allows.
    fn take_turn(&mut self, instance: &Instance, running: usize) {
        let Some(Pace { budget, rests }) = self.paces.get(&instance.institution) else { return };
        let mut rest = rests.get(instance).copied().unwrap_or_default();
        // Another instance may just have had the scene paused.
        if budget.is_spent() || budget.holds_back(rest) || self.is_paused(&instance.institution, &instance.scene) {
            return;
        }
        let ((), cost) = Cost::of(|| match self.try_timeouts(instance) {
            Ok(()) => self.prompt_staff(instance),
            Err(stop) => self.break_down(instance, stop),
        });
        if let Some(Pace { budget, rests }) = self.paces.get_mut(&instance.institution) {
            budget.charge(cost, &mut rest, running);
            rests.insert(instance.clone(), rest);
        }
    }

    /// Pauses a scene whose timeout cannot run. To start it again would undo its rounds, and pay them twice.
    fn break_down(&mut self, instance: &Instance, stop: Stop) {
        self.take(Step::Halt { scene: instance.clone() }).ok();
        let scene = &instance.scene;
        let remedy = "mend the rule or its settings, and then open it";
        let fault = format!("{}. {scene} is paused as it stood; {remedy}", stop.cause());
        // It is told again each time that the host opens the scene in vain.
        self.faults.retain(|known| *known != fault);
        self.noting(Stop::Fault(fault));
    }

    fn enforce_deadlines(&mut self) {
        let overdue = self.tables.obligations.iter().filter(|(_, debt)| {
            debt.due.is_some_and(|due| due <= self.now) && !self.is_paused(&debt.institution, &debt.scene)
        });
        let overdue = Vec::from_iter(overdue.map(|(number, it)| (*number, it.institution.clone(), it.norm.clone())));
        for (obligation, institution, norm) in overdue {
            if self.paces.get(&institution).is_some_and(|pace| pace.budget.is_spent()) {
                continue;
            }
            let ((), cost) = Cost::of(|| {
                if let Err(stop) = self.take(Step::Sanction { obligation, with_effects: true }) {
                    self.blame(format!("the sanction of {norm}"), stop);
                    self.take(Step::Sanction { obligation, with_effects: false }).ok();
                }
            });
            if let Some(it) = self.paces.get(&institution) {
                it.budget.charge(cost, &mut Rest::default(), 1);
            }
        }
    }

    fn blame(&mut self, what: String, stop: Stop) {
        self.noting(blaming(&what, stop));
    }

    fn try_timeouts(&mut self, instance: &Instance) -> Outcome {
        match self.due_timeout(instance) {
            Ok(None) => Ok(()),
            Ok(Some(step)) => self.try_step(step),
            Err(stop) => Err(stop),
        }
        .map_err(|stop| blaming(&format!("{}: a timeout of {}", instance.institution, instance.scene), stop))
    }

    fn due_timeout(&self, instance: &Instance) -> Outcome<Option<Step>> {
        let (rules, scene, progress) = self.stage(instance)?;
        let frame = Frame::new(rules, Some(instance.clone()));
        let mut will_time_out = false;
        for (index, arc) in scene.arcs_from(&progress.state) {
            let Trigger::Timeout(delay) = &arc.trigger else { continue };
            if self.now < progress.since + self.milliseconds(&frame, delay)? {
                will_time_out = true;
                continue;
            }
            match self.pass_guards(&frame, &arc.guards) {
                Ok(()) => return Ok(Some(Step::Timeout { scene: instance.clone(), arc: index })),
                Err(fault @ Stop::Fault(_)) => return Err(fault),
                Err(_) => {}
            }
        }
        let stall = if will_time_out { None } else { self.stall(instance)? };
        Ok(stall.map(|reason| Step::Restart { scene: instance.clone(), reason: reason.into() }))
    }

    pub(super) fn time_out(&mut self, instance: &Instance, arc: usize) -> Outcome {
        let (rules, _, progress) = self.stage(instance)?;
        let rules = rules.clone();
        let from = progress.state.clone();
        let arc = rules.scene(&instance.scene).and_then(|scene| scene.arcs.get(arc)).ok_or("there is no such arc")?;
        let text = format!("{from} to {}", arc.to.as_deref().unwrap_or(&from));
        self.log(Record { text, ..instance.record(RecordKind::Timeout) });
        self.follow_arc(&Frame::new(&rules, Some(instance.clone())), instance, arc)
    }

    fn prompt_staff(&mut self, instance: &Instance) {
        let Ok(rules) = self.rules(&instance.institution).cloned() else { return };
        let scripts = rules.scene(&instance.scene).into_iter().flat_map(|scene| &scene.staff);
        for script in scripts.filter(|script| !script.cues.is_empty()) {
            let frame =
                Frame { is_script: true, ..Frame::new(&rules, Some(instance.clone())).for_person(&script.name) };
            for (index, cue) in script.cues.iter().enumerate() {
                let Some(progress) = self.tables.scenes.get(instance).filter(|it| it.is_running) else { return };
                if !cue.states.contains(&progress.state) {
                    continue;
                }
                let state = progress.state.clone();
                let cue_name = cue_name(&script.name, index);
                let tried = Attempt { scene: instance.clone(), state, since: progress.since, cue: cue_name };
                if progress.said.contains(&tried.cue) || self.refused_cues.contains_key(&tried) {
                    continue;
                }
                match self.try_cue(&frame, instance, script, index, cue) {
                    Ok(false) => {}
                    Ok(true) => break,
                    Err(stop) => {
                        self.blame(
                            format!(
                                "{}, line {}: {} from {}",
                                rules.name,
                                cue.line,
                                cue.message,
                                name::shown(&script.name)
                            ),
                            stop,
                        );
                        self.refused_cues.insert(tried, (self.now, cue.message.clone()));
                    }
                }
            }
        }
    }

    /// Returns whether anything was said.
    fn try_cue(
        &mut self,
        frame: &Frame,
        instance: &Instance,
        script: &Script,
        index: usize,
        cue: &Cue,
    ) -> Outcome<bool> {
        let is_due = self.now >= self.stage(instance)?.2.since + self.milliseconds(frame, &cue.after)?;
        let is_ready = is_due && self.cast(instance).iter().any(|actor| actor.name == script.name);
        if !is_ready || !cue.test.as_ref().map_or(Ok(true), |test| self.holds(frame, test))? {
            return Ok(false);
        }
        let frames = match &cue.each {
            Some(each) => {
                self.items(frame, &each.list)?.into_iter().map(|it| frame.with([(each.item.clone(), it)])).collect()
            }
            None => vec![frame.clone()],
        };
        let mut outcome = Ok(!frames.is_empty());
        for frame in frames {
            let arguments = cue.arguments.iter().map(|it| self.evaluate(&frame, it)).collect::<Outcome<_>>();
            let scene = instance.clone();
            let script = script.name.clone();
            let message = cue.message.clone();
            let said = arguments
                .and_then(|arguments| self.take(Step::Script { scene, script, cue: index, message, arguments }));
            outcome = outcome.and_then(|any| said.map(|()| any));
        }
        outcome
    }

    pub(super) fn recite(
        &mut self,
        scene: &Instance,
        script: &str,
        cue: usize,
        message: &str,
        arguments: &[Value],
    ) -> Outcome {
        let role = self.cast(scene).iter().find(|actor| actor.name == script).map(|actor| actor.role.to_owned());
        let speaker =
            Speaker { scene: scene.clone(), name: script.into(), role: Some(role.ok_or("that script is not there")?) };
        self.tables.scenes.edit(scene, |progress| _ = progress.said.insert(cue_name(script, cue)));
        self.speak(&speaker, message, arguments)
    }
}
