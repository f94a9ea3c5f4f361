//! Moving between places: the checks at each door, and the messages that passing it sends.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::context::{self, RuleContext, first_that_works, starting_values};
use super::{Instance, Reason, Record, RecordKind, Refusal, Society, Step, StepError, StepResult, Visit};
use crate::Rules;
use crate::movement::{Direction, Movement, PlaceKind};
use crate::rules::{Guard, Scene, Transition, Way};

/// Whether a door is open to one person, in one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage {
    /// No door leads this way, for anybody.
    NoWay,
    /// The person could pass now.
    Open,
    /// The person could not pass now, for the given reason.
    Shut(String),
}

impl Guard {
    /// Returns whether the guard's test or its `else` text reads any of a scene's variables.
    pub(super) fn reads_variables_of(&self, scene: &Scene) -> bool {
        let reads =
            |name: &String| self.test.reads.contains(name) || self.otherwise.as_ref().is_some_and(|it| it.reads(name));
        scene.variables.iter().any(|variable| reads(&variable.name))
    }
}

impl Rules {
    /// Returns whether a door leads from one place to another. `None` is the garden.
    pub(super) fn has_door(&self, from: Option<&str>, to: Option<&str>) -> bool {
        let has = |ways: &[Way], scene: &str| ways.iter().any(|way| way.scene == scene);
        match (from, to) {
            (None, None) => false,
            (None, Some(scene)) | (Some(scene), None) => scene == self.entrance,
            (Some(from), Some(to)) => match (self.transition(from), self.transition(to)) {
                (Some(out), None) => has(&out.to, to) || (out.allows_turning_back && has(&out.from, to)),
                (None, Some(into)) => has(&into.from, from),
                _ => false,
            },
        }
    }

    /// Returns the text of the message that enters or leaves a place, such as `EnterScene(Meeting)`.
    /// With no place, the message is about the institution as a whole.
    pub(super) fn movement(&self, direction: Direction, place: Option<&str>) -> String {
        let (kind, name) = match place {
            None => (PlaceKind::Institution, self.name.as_str()),
            Some(place) if self.scene(place).is_some() => (PlaceKind::Scene, place),
            Some(place) => (PlaceKind::Transition, place),
        };
        format!("{}({name})", Movement::new(direction, kind))
    }
}

impl Society {
    /// Moves a person through one door, from where they are to a scene or a transition. With no `place`, they leave by
    /// the front door to the garden.
    ///
    /// # Errors
    ///
    /// If no door leads there, or it is shut to this person now. The refusal says why.
    pub fn walk(&mut self, person: &str, institution: &str, place: Option<&str>) -> Result<(), Refusal> {
        let step =
            Step::Move { person: person.into(), institution: institution.into(), place: place.map(String::from) };
        self.run_step(step).map_err(|error| {
            let message = self.rules(institution).map(|rules| match place {
                Some(_) if self.visit(person).is_none() => rules.movement(Direction::Enter, None),
                Some(_) => rules.movement(Direction::Enter, place),
                None => rules.movement(Direction::Exit, None),
            });
            error.into_refusal(message.unwrap_or_default())
        })
    }

    /// Returns whether a door is open to a person now. If they are not beside it, the answer is as if they stood there
    /// in their present role, except that a guard on the variables of another room is taken to hold.
    pub fn door(&self, person: &str, institution: &str, from: Option<&str>, to: Option<&str>) -> Passage {
        let Some(rules) = self.rules(institution).ok().filter(|rules| rules.has_door(from, to)) else {
            return Passage::NoWay;
        };
        let visit = from.map(|place| match self.visit_to(rules, person) {
            visit if visit.place == place => visit,
            visit => Visit {
                place: place.into(),
                instance: rules.scene(place).map(|_| 1),
                came_from: None,
                group: None,
                ..visit
            },
        });
        match self.visit_beyond(rules, person, visit.as_ref(), to) {
            Ok(_) => Passage::Open,
            Err(error) => Passage::Shut(error.public_reason()),
        }
    }

    /// Returns the person's visit to an institution, or the one that they would begin by entering it.
    pub(super) fn visit_to(&self, rules: &Rules, person: &str) -> Visit {
        self.visit(person)
            .filter(|visit| visit.institution == rules.name)
            .cloned()
            .unwrap_or_else(|| self.new_visit(rules, person))
    }

    pub(super) fn new_visit(&self, rules: &Rules, person: &str) -> Visit {
        let role = self.tables.appointments.get(&(person.into(), rules.name.clone())).unwrap_or(&rules.newcomer);
        Visit {
            institution: rules.name.clone(),
            role: role.clone(),
            variables: starting_values(&rules.visitor),
            ..Visit::default()
        }
    }

    pub(super) fn pass(&mut self, person: &str, institution: &str, to: Option<&str>) -> StepResult {
        let rules = self.rules(institution)?.clone();
        let before = self.visit(person).cloned();
        let from = before.as_ref().map(|visit| visit.place.as_str());
        if !self.has_joined(person) || before.as_ref().is_some_and(|it| it.away_since.is_some()) {
            return Err(Reason::NotHere(person).into());
        } else if before.as_ref().is_some_and(|visit| visit.institution != institution) || !rules.has_door(from, to) {
            return Err(Reason::NoWayThrough.into());
        }
        let mut after = self.visit_beyond(&rules, person, before.as_ref(), to)?;
        let [first, second] = Direction::through_door(from, to);
        let sides =
            [(first, from, before.as_ref().or(after.as_ref())), (second, to, after.as_ref().or(before.as_ref()))];
        let mut arrived = 0;
        for (verb, place, visit) in sides {
            arrived = self.log(Record {
                kind: RecordKind::Move,
                institution: institution.into(),
                place: place.unwrap_or_default().into(),
                instance: place.and(visit).and_then(|visit| visit.instance),
                by: person.into(),
                role: visit.map(|visit| visit.role.clone()).unwrap_or_default(),
                message: rules.movement(verb, place),
                addressees: vec![person.into()],
                ..Record::default()
            });
        }
        if let Some(visit) = &mut after {
            visit.arrived = arrived;
        }
        self.tables.visits.put(person.into(), after);
        Ok(())
    }

    /// Checks whether a person may pass a door, and returns their visit as it would be on the other side. The caller
    /// has made sure that the door exists.
    pub(super) fn visit_beyond(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: Option<&Visit>,
        to: Option<&str>,
    ) -> StepResult<Option<Visit>> {
        let Some(visit) = visit else {
            let visit = self.new_visit(rules, person);
            return self.admit(rules, person, &visit, &rules.entrance, &visit.role).map(Some);
        };
        if let Some(instance) = visit.scene() {
            self.check_may_leave(&instance, &visit.role)?;
        }
        let Some(to) = to else { return Ok(None) };
        match (rules.transition(&visit.place), rules.transition(to)) {
            (Some(transition), _) => self.leave_transition(transition, rules, person, visit, to).map(Some),
            (_, Some(transition)) => {
                self.check_not_barred(rules, person, to)?;
                let ways = transition.from.iter().filter(|way| way.scene == visit.place);
                let passed = first_that_works(ways.filter_map(|way| self.through(rules, person, visit, way)));
                passed.unwrap_or_else(|| Err(Reason::ClosedToRole { place: to, role: &visit.role }.into()))?;
                Ok(Some(Visit {
                    place: to.into(),
                    instance: None,
                    came_from: Some(visit.place.clone()),
                    group: None,
                    ..visit.clone()
                }))
            }
            _ => Err(Reason::NoSuchDoor.into()),
        }
    }

    /// Checks that a role may leave a scene in its current state. Anybody may leave a scene that has too few people to
    /// run.
    fn check_may_leave(&self, instance: &Instance, role: &str) -> StepResult {
        let (rules, scene, progress) = self.look_up(instance)?;
        match rules.seat(scene, role) {
            Some(seat) if !seat.leave.contains(&progress.state) && self.shortfall(instance).is_none() => {
                let reason =
                    Reason::CannotLeaveYet { scene: &scene.name, state: &progress.state, role, states: &seat.leave };
                Err(reason.into())
            }
            _ => Ok(()),
        }
    }

    /// Checks the guards on one direction through a door, and returns the role that the person has beyond it. Returns
    /// `None` if `way` is closed to their role.
    fn through<'a>(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: &'a Visit,
        way: &'a Way,
    ) -> Option<StepResult<&'a str>> {
        let role = rules.through(way, &visit.role)?;
        if way.guards.is_empty() {
            return Some(Ok(role));
        }
        let context = RuleContext::new(rules, visit.scene()).with([("me".into(), context::me(rules, person, visit))]);
        // A door that is looked at from elsewhere must reveal nothing about the variables of its room.
        let is_elsewhere = self.visit(person).and_then(Visit::scene) != visit.scene();
        let hidden = if is_elsewhere { rules.scene(&visit.place) } else { None };
        let guards = way.guards.iter().filter(|guard| !hidden.is_some_and(|scene| guard.reads_variables_of(scene)));
        Some(self.pass_guards(&context, guards).map(|()| role))
    }

    /// Checks whether a person may leave a transition for a scene, onward or by turning back, and returns the new
    /// visit.
    fn leave_transition(
        &self,
        transition: &Transition,
        rules: &Arc<Rules>,
        person: &str,
        visit: &Visit,
        scene: &str,
    ) -> StepResult<Visit> {
        let is_return = transition.allows_turning_back && visit.came_from.as_deref() == Some(scene);
        let alone = Visit { group: None, ..visit.clone() };
        let must_wait = visit.group.is_none() && transition.gathers(rules, &visit.role).is_some();
        let visit = if is_return { &alone } else { visit };
        let ways = transition.to.iter().filter(|way| way.scene == scene);
        let onward = ways.filter_map(|way| self.through(rules, person, visit, way)).map(|role| {
            let role = role?;
            if must_wait {
                return Err(self.still_gathering(rules, transition).into());
            }
            self.admit(rules, person, visit, scene, role)
        });
        let onward = first_that_works(onward);
        let is_decided = matches!(onward, Some(Ok(_) | Err(StepError::Fault(_))));
        let back =
            if is_return && !is_decided { Some(self.admit(rules, person, visit, scene, &visit.role)) } else { None };
        first_that_works([onward, back].into_iter().flatten()).unwrap_or_else(|| {
            if transition.to.iter().any(|way| way.scene == scene) {
                Err(Reason::ClosedToRole { place: scene, role: &visit.role }.into())
            } else {
                Err(Reason::DidNotComeFrom(scene).into())
            }
        })
    }

    /// Finds a person a seat in an instance of a scene, keeping their group together, and returns the new visit.
    fn admit(&self, rules: &Rules, person: &str, visit: &Visit, scene: &str, role: &str) -> StepResult<Visit> {
        let scene = rules.scene(scene).ok_or(Reason::NoSuchScene)?;
        rules.seat(scene, role).ok_or(Reason::ClosedToRole { place: &scene.name, role })?;
        if let Some(earlier) = visit.played.iter().find(|earlier| rules.are_incompatible(earlier, role)) {
            return Err(Reason::IncompatibleRole { earlier, role }.into());
        }
        self.check_not_barred(rules, person, &scene.name)?;
        let mut mates: Vec<&Visit> = Vec::new();
        if visit.group.is_some() {
            let in_group = self.tables.visits.iter().filter(|(name, it)| it.group == visit.group && *name != person);
            mates.extend(in_group.map(|(_, mate)| mate));
        }
        let ahead = mates.iter().filter_map(|mate| mate.scene()).find(|it| it.scene == scene.name);
        let behind: Vec<&Visit> = match ahead {
            Some(_) => Vec::new(),
            None => mates.into_iter().filter(|mate| mate.instance.is_none()).collect(),
        };
        let mut instances: Vec<Instance> = ahead.map_or_else(|| rules.instances(scene).collect(), |ahead| vec![ahead]);
        if !behind.is_empty() {
            instances.sort_by_cached_key(|instance| self.visitors(instance).next().is_some());
        }
        let seated = instances.iter().map(|it| self.check_seat(it, person, visit, role, &behind).map(|()| it.number));
        let instance = first_that_works(seated).unwrap_or_else(|| Err(Reason::NoSuchScene.into()))?;
        let played: BTreeSet<String> = visit.played.iter().cloned().chain([role.into()]).collect();
        Ok(Visit {
            place: scene.name.clone(),
            instance: Some(instance),
            role: role.into(),
            played,
            came_from: None,
            ..visit.clone()
        })
    }

    /// Checks that an instance has a seat for a person, and for the members of their group who are still `behind` them.
    fn check_seat(
        &self,
        instance: &Instance,
        person: &str,
        visit: &Visit,
        role: &str,
        behind: &[&Visit],
    ) -> StepResult {
        let (rules, scene, progress) = self.look_up(instance)?;
        let others = self.visitors(instance).filter(|(name, _)| *name != person).map(|(_, other)| other);
        let coming: Vec<&str> =
            behind.iter().filter_map(|mate| role_on_arrival(rules, mate, scene)).chain([role]).collect();
        for seat in coming.iter().filter_map(|role| rules.seat(scene, role)) {
            let roles = others.clone().map(|other| other.role.as_str()).chain(coming.iter().copied());
            if roles.filter(|role| rules.sits_in(scene, role, seat)).count() > seat.max {
                return Err(Reason::SceneFull { scene: &scene.name, max: seat.max, role: &seat.role }.into());
            }
        }
        if let Some(seat) = rules.seat(scene, role).filter(|seat| !seat.enter.contains(&progress.state)) {
            let reason =
                Reason::CannotEnterYet { scene: &scene.name, state: &progress.state, role, states: &seat.enter };
            return Err(reason.into());
        }
        let is_on_its_way =
            |group| self.tables.visits.values().any(|it| it.group == Some(group) && it.instance.is_none());
        if others.filter_map(|other| other.group).any(|group| Some(group) != visit.group && is_on_its_way(group)) {
            return Err(Reason::OtherGroupEntering(&scene.name).into());
        }
        Ok(())
    }
}

fn role_on_arrival<'a>(rules: &'a Rules, visit: &'a Visit, scene: &Scene) -> Option<&'a str> {
    let mut ways = rules.transition(&visit.place)?.to.iter().filter(|way| way.scene == scene.name);
    ways.find_map(|way| rules.through(way, &visit.role))
}
