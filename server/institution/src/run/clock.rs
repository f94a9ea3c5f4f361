//! What happens in institutions as time passes: scenes time out, scripted staff speak, deadlines fall due, and people
//! who dropped out lose their seats.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::context::RuleContext;
use super::speech::Speaker;
use super::{END_OF_TIME, Instance, Progress, Reason, Record, RecordKind, Society, Step, StepError, StepResult};
use crate::budget::{Budget, Cost, Rest};
use crate::rules::{Script, ScriptLine, Trigger};
use crate::{Value, name};

/// Returns the key under which the books record that a scripted member of staff has said the line with the index `cue`.
fn line_key(script: &str, cue: usize) -> String {
    format!("{} {}", name::shown(script), cue + 1)
}

/// Turns the refusal of something that the rules did by themselves, such as a timeout, into a `StepError::Fault`, since
/// the rule file is to blame and not a person. `what` describes the action.
fn into_fault(what: &str, error: StepError) -> StepError {
    match error {
        StepError::Fault(_) => error,
        refusal => StepError::Fault(format!("{what} was refused: {}", refusal.cause())),
    }
}

/// Identifies one line of a scripted member of staff, during one stay of a scene in a state, so that a refused line is
/// not retried during that stay.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct LineAttempt {
    scene: Instance,
    state: String,
    since: u64,
    cue: String,
}

impl LineAttempt {
    pub fn is_current(&self, scene: &Instance, progress: &Progress) -> bool {
        self.scene == *scene && self.since == progress.since && self.state == progress.state
    }
}

/// The budget of rule evaluation that one institution's scenes and deadlines share, with each scene's cooldown.
#[derive(Clone, Debug, Default)]
pub(super) struct SceneBudget {
    budget: Budget,
    rests: BTreeMap<Instance, Rest>,
}

impl Society {
    /// Advances the clock to `now`, in milliseconds. Each scene takes at most one timeout, and each scripted member of
    /// staff says at most one line. If an institution's rules have recently been very costly to evaluate, its scenes
    /// take turns, over several calls.
    pub fn advance(&mut self, now: u64) {
        self.now = self.now.max(now.min(END_OF_TIME));
        self.dice.begin(self.now);
        let lapsed =
            self.tables.visits.iter().filter(|(_, visit)| self.is_past_grace(visit) && !self.is_seat_held(visit));
        for person in lapsed.map(|(person, _)| person.clone()).collect::<Vec<_>>() {
            self.run_step(Step::Lapse { person }).ok();
        }
        for pace in self.budgets.values_mut() {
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

    /// Runs one scene's due timeout and scripted staff, if its institution's budget of rule evaluation allows.
    /// `running` is how many scenes share that budget.
    fn take_turn(&mut self, instance: &Instance, running: usize) {
        let Some(SceneBudget { budget, rests }) = self.budgets.get(&instance.institution) else { return };
        let mut rest = rests.get(instance).copied().unwrap_or_default();
        // A fault in another instance may just have paused the whole scene.
        if budget.is_spent() || budget.holds_back(rest) || self.is_paused(&instance.institution, &instance.scene) {
            return;
        }
        let ((), cost) = Cost::of(|| match self.try_timeouts(instance) {
            Ok(()) => self.prompt_staff(instance),
            Err(error) => self.pause_after_fault(instance, error),
        });
        if let Some(SceneBudget { budget, rests }) = self.budgets.get_mut(&instance.institution) {
            budget.charge(cost, &mut rest, running);
            rests.insert(instance.clone(), rest);
        }
    }

    /// Pauses a scene whose timeout failed to run, and records the error for the host. Restarting the scene instead
    /// would repeat the rounds that it has played, and pay for them twice.
    fn pause_after_fault(&mut self, instance: &Instance, error: StepError) {
        self.run_step(Step::Halt { scene: instance.clone() }).ok();
        let scene = &instance.scene;
        let remedy = "mend the rule or its settings, and then open it";
        let fault = format!("{}. {scene} is paused as it stood; {remedy}", error.cause());
        // Forget the fault first, so that it is reported again each time that the host reopens the scene and it fails.
        self.faults.retain(|known| *known != fault);
        self.record_fault(StepError::Fault(fault));
    }

    fn enforce_deadlines(&mut self) {
        let overdue = self.tables.obligations.iter().filter(|(_, debt)| {
            debt.due.is_some_and(|due| due <= self.now) && !self.is_paused(&debt.institution, &debt.scene)
        });
        let overdue = Vec::from_iter(overdue.map(|(number, it)| (*number, it.institution.clone(), it.norm.clone())));
        for (obligation, institution, norm) in overdue {
            if self.budgets.get(&institution).is_some_and(|pace| pace.budget.is_spent()) {
                continue;
            }
            let ((), cost) = Cost::of(|| {
                if let Err(error) = self.run_step(Step::Sanction { obligation, with_effects: true }) {
                    self.blame(format!("the sanction of {norm}"), error);
                    self.run_step(Step::Sanction { obligation, with_effects: false }).ok();
                }
            });
            if let Some(it) = self.budgets.get(&institution) {
                it.budget.charge(cost, &mut Rest::default(), 1);
            }
        }
    }

    fn blame(&mut self, what: String, error: StepError) {
        self.record_fault(into_fault(&what, error));
    }

    fn try_timeouts(&mut self, instance: &Instance) -> StepResult {
        let outcome = match self.due_timeout(instance) {
            Ok(None) => Ok(()),
            Ok(Some(step)) => self.try_step(step),
            Err(error) => Err(error),
        };
        outcome
            .map_err(|error| into_fault(&format!("{}: a timeout of {}", instance.institution, instance.scene), error))
    }

    fn due_timeout(&self, instance: &Instance) -> StepResult<Option<Step>> {
        let (rules, scene, progress) = self.look_up(instance)?;
        let context = RuleContext::new(rules, Some(instance.clone()));
        let mut will_time_out = false;
        for (index, arc) in scene.arcs_from(&progress.state) {
            let Trigger::Timeout(delay) = &arc.trigger else { continue };
            if self.now < progress.since + self.milliseconds(&context, delay)? {
                will_time_out = true;
                continue;
            }
            match self.pass_guards(&context, &arc.guards) {
                Ok(()) => return Ok(Some(Step::Timeout { scene: instance.clone(), arc: index })),
                Err(fault @ StepError::Fault(_)) => return Err(fault),
                Err(_) => {}
            }
        }
        let stall = if will_time_out { None } else { self.stall(instance)? };
        Ok(stall.map(|reason| Step::Restart { scene: instance.clone(), reason: reason.into() }))
    }

    pub(super) fn time_out(&mut self, instance: &Instance, arc: usize) -> StepResult {
        let (rules, _, progress) = self.look_up(instance)?;
        let rules = rules.clone();
        let from = progress.state.clone();
        let arc = rules.scene(&instance.scene).and_then(|scene| scene.arcs.get(arc)).ok_or(Reason::NoSuchArc)?;
        let text = format!("{from} to {}", arc.to.as_deref().unwrap_or(&from));
        self.log(Record { text, ..instance.record(RecordKind::Timeout) });
        self.follow_arc(&RuleContext::new(&rules, Some(instance.clone())), instance, arc)
    }

    fn prompt_staff(&mut self, instance: &Instance) {
        let Ok(rules) = self.rules(&instance.institution).cloned() else { return };
        let scripts = rules.scene(&instance.scene).into_iter().flat_map(|scene| &scene.staff);
        for script in scripts.filter(|script| !script.lines.is_empty()) {
            let context = RuleContext {
                is_script: true,
                ..RuleContext::new(&rules, Some(instance.clone())).for_person(&script.name)
            };
            for (index, cue) in script.lines.iter().enumerate() {
                let Some(progress) = self.tables.scenes.get(instance).filter(|it| it.is_running) else { return };
                if !cue.states.contains(&progress.state) {
                    continue;
                }
                let state = progress.state.clone();
                let line_key = line_key(&script.name, index);
                let tried = LineAttempt { scene: instance.clone(), state, since: progress.since, cue: line_key };
                if progress.said.contains(&tried.cue) || self.refused_cues.contains_key(&tried) {
                    continue;
                }
                match self.try_script_line(&context, instance, script, index, cue) {
                    Ok(false) => {}
                    Ok(true) => break,
                    Err(error) => {
                        self.blame(
                            format!(
                                "{}, line {}: {} from {}",
                                rules.name,
                                cue.line,
                                cue.message,
                                name::shown(&script.name)
                            ),
                            error,
                        );
                        self.refused_cues.insert(tried, (self.now, cue.message.clone()));
                    }
                }
            }
        }
    }

    /// Makes a scripted member of staff say the line `cue`, if its delay has passed and its condition holds. Returns
    /// whether anything was said.
    fn try_script_line(
        &mut self,
        context: &RuleContext,
        instance: &Instance,
        script: &Script,
        index: usize,
        cue: &ScriptLine,
    ) -> StepResult<bool> {
        let is_due = self.now >= self.look_up(instance)?.2.since + self.milliseconds(context, &cue.after)?;
        let is_ready = is_due && self.actors(instance).iter().any(|actor| actor.name == script.name);
        if !is_ready || !cue.test.as_ref().map_or(Ok(true), |test| self.holds(context, test))? {
            return Ok(false);
        }
        let frames = match &cue.each {
            Some(each) => {
                self.items(context, &each.list)?.into_iter().map(|it| context.with([(each.item.clone(), it)])).collect()
            }
            None => vec![context.clone()],
        };
        let mut outcome = Ok(!frames.is_empty());
        for context in frames {
            let arguments = cue.arguments.iter().map(|it| self.evaluate(&context, it)).collect::<StepResult<_>>();
            let scene = instance.clone();
            let script = script.name.clone();
            let message = cue.message.clone();
            let said = arguments
                .and_then(|arguments| self.run_step(Step::Script { scene, script, cue: index, message, arguments }));
            // The remaining items are still tried after a refusal, and the first error is returned.
            if outcome.is_ok()
                && let Err(error) = said
            {
                outcome = Err(error);
            }
        }
        outcome
    }

    pub(super) fn say_script_line(
        &mut self,
        scene: &Instance,
        script: &str,
        cue: usize,
        message: &str,
        arguments: &[Value],
    ) -> StepResult {
        let role = self.actors(scene).iter().find(|actor| actor.name == script).map(|actor| actor.role.to_owned());
        let speaker =
            Speaker { scene: scene.clone(), name: script.into(), role: Some(role.ok_or(Reason::ScriptAbsent)?) };
        self.tables.scenes.edit(scene, |progress| {
            progress.said.insert(line_key(script, cue));
        });
        self.speak(&speaker, message, arguments)
    }
}
