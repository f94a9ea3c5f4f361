//! The life cycle of a scene's instance: who is in it, and when it starts, stops and restarts.

use std::collections::BTreeSet;

use super::context::starting_values;
use super::{Instance, Progress, Reason, Record, RecordKind, Society, StepResult, Visit};
use crate::rules::{Scene, Seat};
use crate::{Rules, Value};

/// Somebody who is in a scene: a person, or a scripted member of staff, who has no visit.
pub(super) struct Actor<'a> {
    pub name: &'a str,
    pub role: &'a str,
    pub visit: Option<&'a Visit>,
}

impl Rules {
    pub(super) fn instances<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Instance> + 'a {
        (1..=scene.instances).map(|number| Instance {
            institution: self.name.clone(),
            scene: scene.name.clone(),
            number,
        })
    }

    pub(super) fn sits_in(&self, scene: &Scene, role: &str, seat: &Seat) -> bool {
        self.seat(scene, role).is_some_and(|own| own.role == seat.role)
    }
}

impl Society {
    /// Returns the time, in milliseconds, at which an instance of a scene entered its current state, or last restarted
    /// that state's timer. Returns `None` if there is no such instance.
    pub fn state_began(&self, instance: &Instance) -> Option<u64> {
        self.tables.scenes.get(instance).map(|progress| progress.since)
    }

    /// Looks up an instance's rules, its scene's definition, and its running state.
    pub(super) fn look_up(&self, instance: &Instance) -> StepResult<(&std::sync::Arc<Rules>, &Scene, &Progress)> {
        let rules = self.rules(&instance.institution)?;
        let found = rules.scene(&instance.scene).zip(self.tables.scenes.get(instance));
        let (scene, progress) = found.ok_or(Reason::NoSceneCalled(&instance.scene))?;
        Ok((rules, scene, progress))
    }

    pub(super) fn visitors<'a>(&'a self, instance: &Instance) -> impl Iterator<Item = (&'a String, &'a Visit)> + Clone {
        self.tables.visits.iter().filter(|(_, visit)| visit.is_in(instance))
    }

    /// Returns everybody in one instance of a scene: people in order of name, and then scripted staff. A scripted
    /// member gives up its seat to a person in its role, and takes the seat back when that person drops out.
    pub(super) fn actors(&self, instance: &Instance) -> Vec<Actor<'_>> {
        let Ok((rules, scene, progress)) = self.look_up(instance) else { return Vec::new() };
        let people =
            self.visitors(instance).filter(|(_, visit)| visit.away_since.is_none() || !rules.is_staff(&visit.role));
        let mut actors: Vec<Actor> =
            people.map(|(name, visit)| Actor { name, role: &visit.role, visit: Some(visit) }).collect();
        let mut stand_ins: Vec<&str> = actors.iter().map(|it| it.role).filter(|role| rules.is_staff(role)).collect();
        for script in &scene.staff {
            let switch =
                script.present.as_ref().and_then(|it| progress.variables.get(it).or_else(|| self.setting(rules, it)));
            let has_room =
                |seat: &Seat| actors.iter().filter(|it| rules.sits_in(scene, it.role, seat)).count() < seat.max;
            if switch == Some(&Value::Bool(false)) {
                continue;
            } else if let Some(person) = stand_ins.iter().position(|role| rules.counts_as(role, &script.role)) {
                stand_ins.remove(person);
            } else if rules.seat(scene, &script.role).is_some_and(has_room) {
                actors.push(Actor { name: &script.name, role: &script.role, visit: None });
            }
        }
        actors
    }

    /// Returns the reason why a scene cannot run, if it has fewer people in some role than the rule file's minimum.
    pub(super) fn shortfall(&self, instance: &Instance) -> Option<Reason<'_>> {
        let (rules, scene, _) = self.look_up(instance).ok()?;
        let actors = self.actors(instance);
        scene.seats.iter().find_map(|seat| {
            let seated = actors.iter().filter(|it| rules.sits_in(scene, it.role, seat)).count();
            (seated < seat.min).then_some(Reason::TooFewPeople {
                scene: &scene.name,
                min: seat.min,
                role: &seat.role,
                seated,
            })
        })
    }

    pub(super) fn enter_state(&mut self, instance: &Instance, state: &str) {
        let now = self.now;
        let is_under_way = self.look_up(instance).is_ok_and(|(_, scene, _)| scene.start() != state);
        self.tables.scenes.edit(instance, |it| {
            it.state = state.into();
            it.is_under_way = is_under_way;
            it.since = now;
            it.said = BTreeSet::new();
        });
    }

    /// Puts an instance back in its first state. If `keeps` is true, variables that are marked `keep` retain their
    /// values.
    pub(super) fn restart(&mut self, instance: &Instance, keeps: bool) {
        let Ok((_, scene, progress)) = self.look_up(instance) else { return };
        let mut variables = starting_values(&scene.variables);
        let kept = scene.variables.iter().filter(|it| keeps && it.is_kept);
        variables.extend(kept.filter_map(|it| Some((it.name.clone(), progress.variables.get(&it.name)?.clone()))));
        let fresh = Progress {
            state: scene.start().into(),
            variables,
            paused_since: progress.paused_since,
            ..Progress::default()
        };
        self.tables.scenes.put(instance.clone(), Some(fresh));
        self.let_lapse(instance);
    }

    pub(super) fn abandon(&mut self, instance: &Instance, reason: &str) -> StepResult {
        let addressees = self.visitors(instance).map(|(name, _)| name.clone()).collect();
        let text = format!("{} starts again: {reason}", instance.scene);
        self.log(Record { text, addressees, ..instance.record(RecordKind::Restart) });
        self.restart(instance, true);
        Ok(())
    }

    /// Starts, stops or restarts scenes to suit who is in them now, and then forms groups from the people who wait in
    /// transitions. Only the scenes that the current change to the books has touched are updated, unless `everywhere`
    /// is true.
    pub(super) fn update_scenes(&mut self, everywhere: bool) {
        let mut scenes: BTreeSet<Instance> = self.tables.scenes.touched().keys().cloned().collect();
        if everywhere {
            scenes.extend(self.tables.scenes.keys().cloned());
        }
        let mut transitions = BTreeSet::new();
        for (person, before) in self.tables.visits.touched().clone() {
            let now = self.tables.visits.get(&person).cloned();
            if let Some(left) =
                before.as_ref().and_then(Visit::scene).filter(|it| !now.as_ref().is_some_and(|now| now.is_in(it)))
            {
                self.start_stall_timer(&left, &person);
            }
            // The rest of the person's group may still be in the transition.
            if let Some(group) = before.as_ref().and_then(|visit| visit.group) {
                let behind = self.tables.visits.values().filter(|it| it.group == Some(group) && it.instance.is_none());
                transitions.extend(behind.map(|it| (it.institution.clone(), it.place.clone())));
            }
            for visit in before.into_iter().chain(now) {
                match visit.scene() {
                    Some(scene) => scenes.insert(scene),
                    None => transitions.insert((visit.institution, visit.place)),
                };
            }
        }
        for instance in &scenes {
            self.update_scene(instance);
        }
        for (institution, transition) in &transitions {
            self.gather(institution, transition);
        }
    }

    fn update_scene(&mut self, instance: &Instance) {
        let Some(progress) = self.tables.scenes.get(instance) else { return };
        if self.visitors(instance).next().is_none() {
            self.restart(instance, true);
            return;
        }
        if let Some(shortfall) = self.shortfall(instance)
            && progress.is_under_way
        {
            let reason = shortfall.to_string();
            self.abandon(instance, &reason).ok();
        }
        let is_attended = self.visitors(instance).any(|(_, visit)| visit.away_since.is_none());
        let may_run = is_attended && self.shortfall(instance).is_none();
        let now = self.now;
        self.tables.scenes.edit(instance, |it| {
            let runs = may_run && it.paused_since.is_none();
            // Restart the timer, so that those who are there get the whole of the state's time.
            if runs && !it.is_running {
                it.since = now;
            }
            it.is_running = runs;
        });
    }
}
