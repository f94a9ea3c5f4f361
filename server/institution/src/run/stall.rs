//! Noticing that a scene cannot go on, because somebody has gone or its staff have failed.

use std::collections::BTreeSet;

use super::speech::Speaker;
use super::stage::Actor;
use super::{Instance, Outcome, Progress, Society, Stop};
use crate::rules::{Arc, Effect, Scene, Target};
use crate::value::Type;
use crate::{Value, name};

/// How long a scene that cannot go on is left before it starts again.
pub(super) const PATIENCE_MS: u64 = 30_000;

impl Scene {
    /// The variables that decide whether a state can end.
    fn awaited(&self, state: &str) -> BTreeSet<&String> {
        let ways_on = self.arcs_from(state).filter(|(_, arc)| arc.to.is_some());
        ways_on.flat_map(|(_, arc)| &arc.guards).flat_map(|guard| &guard.test.reads).collect()
    }

    /// Whether an arc ends a state or brings its end nearer. Small talk must not keep a stalled scene waiting.
    fn is_headway(&self, state: &str, arc: &Arc) -> bool {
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
    /// A scene may be waiting for somebody who has left it.
    pub(super) fn miss(&mut self, instance: &Instance, person: &str) {
        let stalls_at = Some(self.now + PATIENCE_MS);
        let may_wait = |it: &Progress| it.is_under_way || it.variables.values().any(|value| mentions(value, person));
        if self.tables.scenes.get(instance).is_some_and(may_wait) {
            self.tables.scenes.edit(instance, |it| it.stalls_at = stalls_at);
        }
    }

    /// Headway earns more time, but a later state may still need whoever has gone.
    pub(super) fn renew_patience(&mut self, instance: &Instance, arc: &Arc) {
        let Ok((_, scene, progress)) = self.stage(instance) else { return };
        if progress.stalls_at.is_some() && scene.is_headway(&progress.state, arc) {
            let stalls_at = (arc.to.as_deref() != Some(scene.start())).then_some(self.now + PATIENCE_MS);
            self.tables.scenes.edit(instance, |it| it.stalls_at = stalls_at);
        }
    }

    /// Why a scene with no timeout to come must start again, if it must. It is a fault if its staff cannot go on.
    pub(super) fn stall(&self, instance: &Instance) -> Outcome<Option<&'static str>> {
        let (_, scene, progress) = self.stage(instance)?;
        if !progress.is_under_way {
            return Ok(None);
        }
        let is_overdue = |at: u64| at.max(progress.since + PATIENCE_MS) <= self.now;
        if progress.stalls_at.is_some_and(is_overdue) {
            let cast = self.cast(instance);
            if awaits_the_absent(scene, progress, &cast) || !self.can_make_headway(instance, &cast) {
                return Ok(Some("somebody that it was waiting for has gone"));
            }
        }
        let would_have_ended_it = |message: &str| {
            let mut ways_on = scene.arcs_from(&progress.state).filter(|(_, arc)| arc.to.is_some());
            ways_on.any(|(_, arc)| arc.utterance().is_some_and(|it| it.pattern.message == message))
        };
        let mut refused = self.refused_cues.iter().filter(|(cue, _)| cue.is_current(instance, progress));
        if refused.any(|(_, (at, message))| is_overdue(at + PATIENCE_MS) && would_have_ended_it(message)) {
            return Err(Stop::Fault(format!("{}: the staff of {} cannot go on", instance.institution, instance.scene)));
        }
        Ok(None)
    }

    fn can_make_headway(&self, instance: &Instance, cast: &[Actor]) -> bool {
        let Ok((rules, scene, progress)) = self.stage(instance) else { return false };
        let arcs = scene.arcs_from(&progress.state).filter(|(_, arc)| scene.is_headway(&progress.state, arc));
        arcs.filter_map(|(_, arc)| Some((arc, arc.utterance()?))).any(|(arc, utterance)| {
            let has_the_line = |actor: &&Actor| {
                let mut cues = scene.staff.iter().filter(|it| it.name == actor.name).flat_map(|it| &it.cues);
                actor.visit.is_some()
                    || cues.any(|cue| cue.message == utterance.pattern.message && cue.states.contains(&progress.state))
            };
            let is_report = utterance.senders.is_empty();
            cast.iter().filter(has_the_line).any(|actor| {
                let role = (!is_report).then(|| actor.role.into());
                let speaker = Speaker { scene: instance.clone(), name: actor.name.into(), role };
                speaker.may_send(rules, utterance)
                    && self.frame_of(&speaker).is_ok_and(|frame| self.may_pass(&frame, arc, utterance).is_ok())
            })
        })
    }
}

/// Whether the state's end depends on one person, who is not there.
fn awaits_the_absent(scene: &Scene, progress: &Progress, cast: &[Actor]) -> bool {
    let awaited = scene.awaited(&progress.state);
    let people = scene.variables.iter().filter(|it| it.kind == Type::Person && awaited.contains(&it.name));
    let mut names = people.filter_map(|it| progress.variables.get(&it.name)).map(Value::text);
    names.any(|person| !person.is_empty() && !name::is_script(person) && cast.iter().all(|it| it.name != person))
}
