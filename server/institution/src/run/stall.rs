//! Stall detection: noticing that a scene cannot go on, because somebody has left or its scripted staff have failed.

use std::collections::BTreeSet;

use super::scenes::Actor;
use super::speech::Speaker;
use super::{Instance, Progress, Society, StepError, StepResult};
use crate::rules::{Arc, Effect, Scene, Target};
use crate::value::Type;
use crate::{Value, name};

/// How long, in milliseconds, a scene that cannot go on is left waiting before it is restarted, or paused if its
/// scripted staff have failed.
pub(super) const PATIENCE_MS: u64 = 30_000;

impl Scene {
    /// Returns the names of the variables that decide when the scene can leave `state`: those read by the guards of the
    /// arcs that lead out of it.
    fn awaited(&self, state: &str) -> BTreeSet<&String> {
        let ways_on = self.arcs_from(state).filter(|(_, arc)| arc.to.is_some());
        ways_on.flat_map(|(_, arc)| &arc.guards).flat_map(|guard| &guard.test.reads).collect()
    }

    /// Returns whether an arc leads out of `state`, or sets a variable that is read by the guard of an arc that does.
    /// Other arcs, such as small talk, must not put off the restart of a stalled scene.
    fn makes_progress(&self, state: &str, arc: &Arc) -> bool {
        arc.to.is_some() || sets_any(&arc.effects, &self.awaited(state))
    }
}

fn sets_any(effects: &[Effect], variables: &BTreeSet<&String>) -> bool {
    effects.iter().any(|effect| match effect {
        Effect::Assign { target: Target::Variable(name) | Target::Entry(name, _), .. } => variables.contains(name),
        Effect::If { then, otherwise, .. } => sets_any(then, variables) || sets_any(otherwise, variables),
        Effect::Each { body, .. } => sets_any(body, variables),
        _ => false,
    })
}

fn mentions(value: &Value, person: &str) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| mentions(item, person)),
        Value::Map(entries) => entries.iter().any(|(key, item)| key == person || mentions(item, person)),
        single => single.text() == person,
    }
}

impl Society {
    /// Starts the countdown after which a scene restarts if it cannot go on. It is called when `person` leaves, and
    /// does nothing unless the scene may be waiting for them.
    pub(super) fn start_stall_timer(&mut self, instance: &Instance, person: &str) {
        let stalls_at = Some(self.now + PATIENCE_MS);
        let may_wait = |it: &Progress| it.is_under_way || it.variables.values().any(|value| mentions(value, person));
        if self.tables.scenes.get(instance).is_some_and(may_wait) {
            self.tables.scenes.edit(instance, |it| it.stalls_at = stalls_at);
        }
    }

    /// If a scene is counting down to a restart because somebody has left, starts the countdown afresh when `arc` moves
    /// the scene on. The countdown is cancelled only by a return to the first state, since any later state may still
    /// need whoever has left.
    pub(super) fn renew_stall_timer(&mut self, instance: &Instance, arc: &Arc) {
        let Ok((_, scene, progress)) = self.look_up(instance) else { return };
        if progress.stalls_at.is_some() && scene.makes_progress(&progress.state, arc) {
            let stalls_at = (arc.to.as_deref() != Some(scene.start())).then_some(self.now + PATIENCE_MS);
            self.tables.scenes.edit(instance, |it| it.stalls_at = stalls_at);
        }
    }

    /// Returns the reason why a scene with no pending timeout must restart, if it has waited too long for somebody who
    /// has left. Returns a `StepError::Fault` if it is stuck because a line of its scripted staff was refused.
    pub(super) fn stall(&self, instance: &Instance) -> StepResult<Option<&'static str>> {
        let (_, scene, progress) = self.look_up(instance)?;
        if !progress.is_under_way {
            return Ok(None);
        }
        let is_overdue = |at: u64| at.max(progress.since + PATIENCE_MS) <= self.now;
        if progress.stalls_at.is_some_and(is_overdue) {
            let actors = self.actors(instance);
            if awaits_the_absent(scene, progress, &actors) || !self.can_make_progress(instance, &actors) {
                return Ok(Some("somebody that it was waiting for has gone"));
            }
        }
        let would_have_ended_it = |message: &str| {
            let mut ways_on = scene.arcs_from(&progress.state).filter(|(_, arc)| arc.to.is_some());
            ways_on.any(|(_, arc)| arc.utterance().is_some_and(|it| it.pattern.message == message))
        };
        let mut refused = self.refused_cues.iter().filter(|(cue, _)| cue.is_current(instance, progress));
        if refused.any(|(_, (at, message))| is_overdue(at + PATIENCE_MS) && would_have_ended_it(message)) {
            return Err(StepError::Fault(format!(
                "{}: the staff of {} cannot go on",
                instance.institution, instance.scene
            )));
        }
        Ok(None)
    }

    fn can_make_progress(&self, instance: &Instance, actors: &[Actor]) -> bool {
        let Ok((rules, scene, progress)) = self.look_up(instance) else { return false };
        let arcs = scene.arcs_from(&progress.state).filter(|(_, arc)| scene.makes_progress(&progress.state, arc));
        arcs.filter_map(|(_, arc)| Some((arc, arc.utterance()?))).any(|(arc, utterance)| {
            let has_the_line = |actor: &&Actor| {
                let mut lines = scene.staff.iter().filter(|it| it.name == actor.name).flat_map(|it| &it.lines);
                actor.visit.is_some()
                    || lines.any(|cue| cue.message == utterance.pattern.message && cue.states.contains(&progress.state))
            };
            let is_report = utterance.senders.is_empty();
            actors.iter().filter(has_the_line).any(|actor| {
                let role = (!is_report).then(|| actor.role.into());
                let speaker = Speaker { scene: instance.clone(), name: actor.name.into(), role };
                speaker.may_send(rules, utterance)
                    && self.context_of(&speaker).is_ok_and(|context| self.may_pass(&context, arc, utterance).is_ok())
            })
        })
    }
}

/// Returns whether a guard on leaving the scene's current state reads a variable that names a person who is no longer
/// in the scene.
fn awaits_the_absent(scene: &Scene, progress: &Progress, actors: &[Actor]) -> bool {
    let awaited = scene.awaited(&progress.state);
    let people = scene.variables.iter().filter(|it| it.kind == Type::Person && awaited.contains(&it.name));
    let mut names = people.filter_map(|it| progress.variables.get(&it.name)).map(Value::text);
    names.any(|person| !person.is_empty() && !name::is_script(person) && actors.iter().all(|it| it.name != person))
}
