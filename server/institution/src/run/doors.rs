//! Going from place to place: what each door asks, and the messages that passing it sends.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::frame::{self, Frame, first_that_works, starting};
use super::{Instance, Outcome, Record, RecordKind, Refusal, Society, Step, Stop, Visit};
use crate::Rules;
use crate::rules::{Guard, Scene, Transition, Way};

/// How a door stands for one person, in one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage {
    /// Nobody ever passes this way.
    NoWay,
    /// The person could pass now.
    Open,
    /// They could not, for this reason.
    Shut(String),
}

impl Guard {
    /// In its test, or in its reason.
    pub(super) fn reads_variables_of(&self, scene: &Scene) -> bool {
        let reads =
            |name: &String| self.test.reads.contains(name) || self.otherwise.as_ref().is_some_and(|it| it.reads(name));
        scene.variables.iter().any(|variable| reads(&variable.name))
    }
}

impl Rules {
    /// Whether a door leads this way. The garden is None.
    pub(super) fn leads(&self, from: Option<&str>, to: Option<&str>) -> bool {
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

    pub(super) fn movement(&self, verb: &str, place: Option<&str>) -> String {
        match place {
            None => format!("{verb}Institution({})", self.name),
            Some(place) if self.scene(place).is_some() => format!("{verb}Scene({place})"),
            Some(place) => format!("{verb}Transition({place})"),
        }
    }
}

impl Society {
    /// Takes a person through one door, from where they are to a scene or a transition. With no place, it is the front
    /// door, to the garden.
    ///
    /// # Errors
    ///
    /// If no door leads there, or it is shut to this person now. The refusal says why.
    pub fn walk(&mut self, person: &str, institution: &str, place: Option<&str>) -> Result<(), Refusal> {
        let step =
            Step::Move { person: person.into(), institution: institution.into(), place: place.map(String::from) };
        self.take(step).map_err(|stop| {
            let message = self.rules(institution).map(|rules| match place {
                Some(_) if self.visit(person).is_none() => rules.movement("Enter", None),
                Some(_) => rules.movement("Enter", place),
                None => rules.movement("Exit", None),
            });
            stop.refusing(message.unwrap_or_default())
        })
    }

    /// How a door stands now. For one that the person is not beside, it is as if they stood there as they are,
    /// except that a guard on the variables of another room is taken to hold.
    pub fn door(&self, person: &str, institution: &str, from: Option<&str>, to: Option<&str>) -> Passage {
        let Some(rules) = self.rules(institution).ok().filter(|rules| rules.leads(from, to)) else {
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
        match self.beyond(rules, person, visit.as_ref(), to) {
            Ok(_) => Passage::Open,
            Err(stop) => Passage::Shut(stop.refusing(String::new()).reason),
        }
    }

    /// The person's visit, or the one that they would begin.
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
            variables: starting(&rules.visitor),
            ..Visit::default()
        }
    }

    pub(super) fn pass(&mut self, person: &str, institution: &str, to: Option<&str>) -> Outcome {
        let rules = self.rules(institution)?.clone();
        let before = self.visit(person).cloned();
        let from = before.as_ref().map(|visit| visit.place.as_str());
        if !self.has_joined(person) || before.as_ref().is_some_and(|it| it.away_since.is_some()) {
            return Err(format!("{person} is not here").into());
        } else if before.as_ref().is_some_and(|visit| visit.institution != institution) || !rules.leads(from, to) {
            return Err("there is no way through from this side".into());
        }
        let mut after = self.beyond(&rules, person, before.as_ref(), to)?;
        let [first, second] = [from.map_or("Enter", |_| "Exit"), to.map_or("Exit", |_| "Enter")];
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

    /// The visit as it would be on the other side of a door that leads this way.
    pub(super) fn beyond(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: Option<&Visit>,
        to: Option<&str>,
    ) -> Outcome<Option<Visit>> {
        let Some(visit) = visit else {
            let visit = self.new_visit(rules, person);
            return self.admit(rules, person, &visit, &rules.entrance, &visit.role).map(Some);
        };
        if let Some(instance) = visit.scene() {
            self.let_out(&instance, &visit.role)?;
        }
        let Some(to) = to else { return Ok(None) };
        match (rules.transition(&visit.place), rules.transition(to)) {
            (Some(transition), _) => self.out_of(transition, rules, person, visit, to).map(Some),
            (_, Some(transition)) => {
                self.unbarred(rules, person, to)?;
                let ways = transition.from.iter().filter(|way| way.scene == visit.place);
                let passed = first_that_works(ways.filter_map(|way| self.through(rules, person, visit, way)));
                passed.unwrap_or_else(|| Err(not_for(to, &visit.role)))?;
                Ok(Some(Visit {
                    place: to.into(),
                    instance: None,
                    came_from: Some(visit.place.clone()),
                    group: None,
                    ..visit.clone()
                }))
            }
            _ => Err("there is no such door".into()),
        }
    }

    /// Nobody is held in a scene that has not got the people to start.
    fn let_out(&self, instance: &Instance, role: &str) -> Outcome {
        let (rules, scene, progress) = self.stage(instance)?;
        match rules.seat(scene, role) {
            Some(seat) if !seat.leave.contains(&progress.state) && self.shortfall(instance).is_none() => {
                Err(Stop::NotYet(format!(
                    "{} is in the state {}, and the role {role} may leave in: {}",
                    scene.name,
                    progress.state,
                    seat.leave.join(", ")
                )))
            }
            _ => Ok(()),
        }
    }

    /// The role in which somebody comes out of a way. None if it is not for their role.
    fn through<'a>(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: &'a Visit,
        way: &'a Way,
    ) -> Option<Outcome<&'a str>> {
        let role = rules.through(way, &visit.role)?;
        if way.guards.is_empty() {
            return Some(Ok(role));
        }
        let frame = Frame::new(rules, visit.scene()).with([("me".into(), frame::me(rules, person, visit))]);
        // A door that is only looked at from elsewhere must tell nothing of what goes on in its room.
        let is_elsewhere = self.visit(person).and_then(Visit::scene) != visit.scene();
        let hidden = rules.scene(&visit.place).filter(|_| is_elsewhere);
        let guards = way.guards.iter().filter(|guard| !hidden.is_some_and(|scene| guard.reads_variables_of(scene)));
        Some(self.pass_guards(&frame, guards).map(|()| role))
    }

    fn out_of(
        &self,
        transition: &Transition,
        rules: &Arc<Rules>,
        person: &str,
        visit: &Visit,
        scene: &str,
    ) -> Outcome<Visit> {
        let is_return = transition.allows_turning_back && visit.came_from.as_deref() == Some(scene);
        let alone = Visit { group: None, ..visit.clone() };
        let must_wait = visit.group.is_none() && transition.gathers(rules, &visit.role).is_some();
        let visit = if is_return { &alone } else { visit };
        let ways = transition.to.iter().filter(|way| way.scene == scene);
        let onward = ways.filter_map(|way| self.through(rules, person, visit, way)).map(|role| {
            let role = role?;
            if must_wait {
                return Err(Stop::NotYet(self.still_gathering(rules, transition)));
            }
            self.admit(rules, person, visit, scene, role)
        });
        let back = is_return.then_some(()).into_iter().map(|()| self.admit(rules, person, visit, scene, &visit.role));
        first_that_works(onward.chain(back)).unwrap_or_else(|| {
            match transition.to.iter().any(|way| way.scene == scene) {
                true => Err(not_for(scene, &visit.role)),
                false => Err(format!("only those who came from {scene} may go back to it").into()),
            }
        })
    }

    fn admit(&self, rules: &Rules, person: &str, visit: &Visit, scene: &str, role: &str) -> Outcome<Visit> {
        let scene = rules.scene(scene).ok_or("there is no such scene")?;
        rules.seat(scene, role).ok_or_else(|| not_for(&scene.name, role))?;
        if let Some(earlier) = visit.played.iter().find(|earlier| rules.are_incompatible(earlier, role)) {
            return Err(format!("you have played {earlier} in this visit, which is incompatible with {role}").into());
        }
        self.unbarred(rules, person, &scene.name)?;
        let mates = || {
            let visits = visit.group.iter().flat_map(|_| self.tables.visits.iter());
            visits.filter(|(name, it)| it.group == visit.group && *name != person)
        };
        let ahead = mates().filter_map(|(_, mate)| mate.scene()).find(|it| it.scene == scene.name);
        let behind: Vec<&Visit> =
            mates().map(|(_, mate)| mate).filter(|mate| ahead.is_none() && mate.instance.is_none()).collect();
        let mut instances: Vec<Instance> = ahead.map_or_else(|| rules.instances(scene).collect(), |ahead| vec![ahead]);
        if !behind.is_empty() {
            instances.sort_by_cached_key(|instance| self.visitors(instance).next().is_some());
        }
        let seated = instances.iter().map(|it| self.seat_in(it, person, visit, role, &behind).map(|()| it.number));
        let instance = first_that_works(seated).unwrap_or_else(|| Err("there is no such scene".into()))?;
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

    /// Whether an instance has a seat for somebody, and for those of their group who are `behind` them.
    fn seat_in(&self, instance: &Instance, person: &str, visit: &Visit, role: &str, behind: &[&Visit]) -> Outcome {
        let (rules, scene, progress) = self.stage(instance)?;
        let others = self.visitors(instance).filter(|(name, _)| *name != person).map(|(_, other)| other);
        let coming: Vec<&str> =
            behind.iter().filter_map(|mate| role_on_arrival(rules, mate, scene)).chain([role]).collect();
        for seat in coming.iter().filter_map(|role| rules.seat(scene, role)) {
            let roles = others.clone().map(|other| other.role.as_str()).chain(coming.iter().copied());
            if roles.filter(|role| rules.sits_in(scene, role, seat)).count() > seat.max {
                return Err(Stop::Full(format!(
                    "{} is full: it seats {} in the role {}",
                    scene.name, seat.max, seat.role
                )));
            }
        }
        if let Some(seat) = rules.seat(scene, role).filter(|seat| !seat.enter.contains(&progress.state)) {
            let state = &progress.state;
            let open = seat.enter.join(", ");
            return Err(Stop::NotYet(format!(
                "{} is in the state {state}, and the role {role} may enter in: {open}",
                scene.name
            )));
        }
        let is_on_its_way =
            |group| self.tables.visits.values().any(|it| it.group == Some(group) && it.instance.is_none());
        if others.filter_map(|other| other.group).any(|group| Some(group) != visit.group && is_on_its_way(group)) {
            return Err(Stop::NotYet(format!("another group is going into {}", scene.name)));
        }
        Ok(())
    }
}

fn role_on_arrival<'a>(rules: &'a Rules, visit: &'a Visit, scene: &Scene) -> Option<&'a str> {
    let ways = rules.transition(&visit.place)?.to.iter().filter(|way| way.scene == scene.name);
    ways.into_iter().find_map(|way| rules.through(way, &visit.role))
}

fn not_for(place: &str, role: &str) -> Stop {
    format!("{place} is not open to the role {role}").into()
}
