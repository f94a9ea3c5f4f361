//! Every way by which the rules could take a person to a goal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::frame::{self, Frame};
use super::super::route::role_beyond;
use super::super::{Outcome, Society, Stop, Visit};
use super::Deed;
use super::goals::{Aim, Goal, nearest};
use crate::Rules;
use crate::rules::Guard;

/// Visits that differ in place, role or what they remember. Any more are not looked at.
const MOST_STATES: usize = 2000;
/// On the way to any one of them. A formality that counts something would otherwise make states without end.
const MOST_FORMALITIES: usize = 3;

/// The deeds that could lead to a goal, between states that are numbered from 0, which is the present.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReachabilityGraph {
    /// The present spot.
    pub spot: String,
    /// There are none if the person is there already.
    pub openings: Vec<Opening>,
}

#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    pub deed: Deed,
    pub from: usize,
    /// None if the deed is the goal.
    pub to: Option<usize>,
    /// The place that it leads to, with what the visit then remembers.
    pub spot: String,
    /// Why it must be waited for, if it must.
    pub shut: Option<String>,
    /// For a formality on the way, all of its message. Any password in it is for the caller to vouch for.
    pub saying: Option<String>,
}

/// What has been found so far. The garden is None.
struct Search<'a> {
    society: &'a Society,
    person: &'a str,
    goal: &'a Goal,
    facts: BTreeMap<String, String>,
    /// Each with how many formalities led to it.
    states: Vec<(Option<Visit>, usize)>,
    numbers: BTreeMap<String, usize>,
    openings: Vec<Opening>,
    /// By institution and place: why it could not be entered, or the goal not be said in it.
    refusals: BTreeMap<(String, Option<String>), String>,
    unsayable: Option<String>,
}

impl Society {
    /// `facts` are what the world would report of the person, and `habit` gives the way that they last wrote a message.
    /// An error says what stands in the way.
    #[doc(hidden)]
    pub fn reachability(
        &self,
        person: &str,
        goal: &Goal,
        facts: &[(&str, &str)],
        habit: impl Fn(&Deed) -> Option<String>,
    ) -> Result<ReachabilityGraph, String> {
        let start = self.visit(person).cloned();
        let spot = spot_of(start.as_ref());
        if goal.is_met_at(start.as_ref()) {
            return Ok(ReachabilityGraph { spot, openings: Vec::new() });
        }
        let facts = facts.iter().map(|&(fact, value)| (fact.into(), value.into())).collect();
        let (states, numbers, openings, refusals, unsayable) = Default::default();
        let mut search = Search { society: self, person, goal, facts, states, numbers, openings, refusals, unsayable };
        search.number(start, 0);
        let mut next = 0;
        while let Some((state, _)) = search.states.get(next).filter(|_| next < MOST_STATES).cloned() {
            search.explore(next, state.as_ref(), &habit);
            next += 1;
        }
        if !leads_to_goal(&search.openings) {
            return Err(search.obstacle());
        }
        Ok(ReachabilityGraph { spot, openings: without_needless_formalities(search.openings) })
    }
}

impl Goal {
    fn is_met_at(&self, visit: Option<&Visit>) -> bool {
        let inside = visit.filter(|visit| self.institution.as_ref().is_none_or(|it| *it == visit.institution));
        match &self.aim {
            Aim::Move("ExitInstitution", _) => inside.is_none(),
            Aim::Move(verb, place) if verb.starts_with("Enter") => {
                inside.is_some_and(|visit| place.as_ref().is_none_or(|place| *place == visit.place))
            }
            _ => false,
        }
    }

    fn is_met_by(&self, deed: &Deed) -> bool {
        let Aim::Move(verb, place) = &self.aim else { return false };
        let is_entering = verb.starts_with("Enter") == place.is_some();
        self.institution.as_ref().is_none_or(|it| *it == deed.institution)
            && *place == *if is_entering { &deed.to } else { &deed.from }
    }
}

impl Search<'_> {
    fn number(&mut self, mut state: Option<Visit>, formalities: usize) -> usize {
        if let Some(visit) = &mut state {
            visit.facts.extend(self.facts.clone());
        }
        let past = state.as_ref().map(|it| (&it.role, &it.played, &it.came_from, it.group));
        let key = format!("{} {past:?}", spot_of(state.as_ref()));
        *self.numbers.entry(key).or_insert_with(|| {
            self.states.push((state, formalities));
            self.states.len() - 1
        })
    }

    fn open(&mut self, from: usize, deed: Deed, after: Option<Visit>, shut: Option<String>, saying: Option<String>) {
        let spot = spot_of(after.as_ref());
        let formalities = self.states[from].1 + usize::from(saying.is_some());
        let to = (saying.is_some() || !self.goal.is_met_by(&deed)).then(|| self.number(after, formalities));
        self.openings.push(Opening { deed, from, to, spot, shut, saying });
    }

    fn explore(&mut self, from: usize, visit: Option<&Visit>, habit: &impl Fn(&Deed) -> Option<String>) {
        let society = self.society;
        let person = self.person;
        let institution = visit.map(|visit| &visit.institution).or(self.goal.institution.as_ref());
        let Some(rules) = institution.and_then(|name| society.rules(name).ok()) else { return };
        let is_goals_own = self.goal.institution.as_ref() == Some(&rules.name);
        let here = visit.map(|visit| visit.place.as_str());
        let outsider = society.new_visit(rules, person);
        for to in rules.beside(here) {
            let deed = rules.passing(&visit.unwrap_or(&outsider).role, here, to);
            // A way never leads out and in again, which would end the visit.
            if to.is_none() && is_goals_own && !self.goal.is_met_by(&deed) {
                continue;
            }
            match society.beyond(rules, person, visit, to) {
                Ok(after) => self.open(from, deed, after, None, None),
                Err(stop) => {
                    let will_pass = matches!(stop, Stop::NotYet(_) | Stop::Full(_))
                        || visit.zip(to).is_some_and(|(visit, to)| society.is_held_by_scene(rules, person, visit, to));
                    let reason = stop.refusing(String::new()).reason;
                    match once_open(rules, visit.unwrap_or(&outsider), to).filter(|_| will_pass) {
                        Some(after) => self.open(from, deed, after, Some(reason), None),
                        None => drop(self.refusals.insert((deed.institution, deed.to), reason)),
                    }
                }
            }
        }
        let Some(visit) = visit.filter(|visit| visit.instance.is_some()) else { return };
        if self.states[from].1 < MOST_FORMALITIES {
            for (deed, written, after) in society.formalities(rules, person, visit, habit) {
                self.open(from, deed, Some(after), None, Some(written));
            }
        }
        let message = match &self.goal.aim {
            Aim::Say(message, _) if is_goals_own => Some(message),
            Aim::Errand(name, ..) if is_goals_own => {
                rules.errand(name).filter(|it| it.scene == visit.place).and_then(|it| Some(&it.lines.first()?.message))
            }
            _ => None,
        };
        match message.and_then(|message| Some((message, society.could_say(rules, person, visit, message)?))) {
            Some((message, Ok(()))) => {
                let deed = visit.saying(message);
                let spot = spot_of(Some(visit));
                self.openings.push(Opening { deed, from, to: None, spot, shut: None, saying: None });
            }
            Some((_, Err(stop))) => self.unsayable = Some(stop.refusing(String::new()).reason),
            None => {}
        }
    }

    /// What stops the person on the plainest way to the goal, and what they could order in its place.
    fn obstacle(self) -> String {
        let society = self.society;
        let person = self.person;
        let inside = society.visit(person).map(|visit| &visit.institution);
        let rules = self.goal.institution.as_ref().and_then(|name| society.rules(name).ok());
        let place = rules.and_then(|rules| match &self.goal.aim {
            Aim::Move("EnterInstitution", _) => Some(rules.entrance.as_str()),
            Aim::Move(_, place) => place.as_deref(),
            Aim::Say(message, _) => rules.scenes_taking(message).next(),
            Aim::Errand(name, ..) => rules.errand(name).map(|errand| errand.scene.as_str()),
        });
        let way_out = inside.filter(|inside| self.goal.institution.as_ref() != Some(inside)).map(|it| (it, None));
        let legs = way_out.into_iter().chain(rules.map(|rules| (&rules.name, place)));
        let way = legs.flat_map(|(institution, goal)| {
            society.route(person, institution, goal).into_iter().flatten().map(|place| (institution.clone(), place))
        });
        let reached =
            BTreeSet::from_iter(self.openings.iter().map(|it| (it.deed.institution.clone(), it.deed.to.clone())));
        let barred =
            way.into_iter().filter(|place| !reached.contains(place)).find_map(|place| self.refusals.get(&place));
        let reason = self.unsayable.as_ref().or(barred).or(self.refusals.values().next());

        let messages = BTreeSet::from_iter(self.openings.iter().flat_map(|it| &it.deed.messages));
        let mut forms = society.goal_forms();
        forms.retain(|form| form.text.starts_with("EnterScene") && messages.contains(&without_prefix(&form.text)));
        format!("{}{}", reason.map_or("no doors lead there from here", |it| it), nearest(&self.goal.text, forms))
    }
}

impl Society {
    /// Whether all that shuts a way out of a scene is the state of that scene, such as a bid that has yet to be counted.
    fn is_held_by_scene(&self, rules: &Arc<Rules>, person: &str, visit: &Visit, to: &str) -> bool {
        let (Some(scene), Some(transition)) = (rules.scene(&visit.place), rules.transition(to)) else { return false };
        let frame = self.frame_as(rules, person, visit);
        let reads_scene = |guard: &Guard| scene.variables.iter().any(|it| guard.test.reads.contains(&it.name));
        let mut ways =
            transition.from.iter().filter(|way| way.scene == scene.name && rules.through(way, &visit.role).is_some());
        self.unbarred(rules, person, to).is_ok()
            && ways.any(|way| self.pass_guards(&frame, way.guards.iter().filter(|it| !reads_scene(it))).is_ok())
    }

    /// Whether a message will do for somebody's role and for the guards that are about them alone.
    /// None if the scene has no arc for it.
    fn could_say(&self, rules: &Arc<Rules>, person: &str, visit: &Visit, message: &str) -> Option<Outcome> {
        let frame = self.frame_as(rules, person, visit);
        let scene = rules.scene(&visit.place)?;
        let is_personal = |guard: &&Guard| {
            let reads = &guard.test.reads;
            !reads.is_empty() && reads.iter().all(|it| it == "me" || it == "sender") && !guard.reads_variables_of(scene)
        };
        let arcs = scene.arcs.iter().filter_map(|arc| Some((arc, arc.utterance()?)));
        frame::first_that_works(arcs.filter(|(_, it)| it.pattern.message == message).map(|(arc, utterance)| {
            if !utterance.senders.iter().any(|sender| rules.counts_as(&visit.role, sender)) {
                return Err(format!("only the role {} may say {message}", utterance.senders.join(" or ")).into());
            }
            self.pass_guards(&frame, arc.guards.iter().filter(is_personal))
        }))
    }

    /// For somebody whose visit were this one.
    pub(super) fn frame_as(&self, rules: &Arc<Rules>, person: &str, visit: &Visit) -> Frame {
        let bound = [("me".into(), frame::me(rules, person, visit)), ("sender".into(), person.into())];
        Frame::new(rules, visit.scene()).for_person(person).with(bound)
    }
}

/// The visit as it would be beyond a door that is for the role. The outer None is for one that is not.
fn once_open(rules: &Rules, visit: &Visit, to: Option<&str>) -> Option<Option<Visit>> {
    let role = role_beyond(rules, visit, to)?;
    Some(to.map(|to| Visit {
        place: to.into(),
        instance: rules.scene(to).map(|_| 1),
        came_from: rules.transition(to).map(|_| visit.place.clone()),
        played: visit.played.iter().cloned().chain([role.into()]).collect(),
        role: role.into(),
        group: None,
        ..visit.clone()
    }))
}

fn spot_of(visit: Option<&Visit>) -> String {
    visit.map(|it| format!("{}.{} {:?}", it.institution, it.place, it.variables)).unwrap_or_default()
}

fn without_prefix(text: &str) -> String {
    text.split_once('(')
        .zip(text.split_once('.'))
        .map_or(text.into(), |((verb, _), (_, rest))| format!("{verb}({rest}"))
}

fn leads_to_goal<'a>(openings: impl IntoIterator<Item = &'a Opening>) -> bool {
    let mut onward: BTreeMap<usize, Vec<Option<usize>>> = BTreeMap::new();
    for it in openings {
        onward.entry(it.from).or_default().push(it.to);
    }
    let mut reached = vec![Some(0)];
    while let Some(state) = reached.pop() {
        let Some(state) = state else { return true };
        reached.extend(onward.remove(&state).into_iter().flatten());
    }
    false
}

/// An agent says nothing unasked that the goal can do without.
fn without_needless_formalities(mut openings: Vec<Opening>) -> Vec<Opening> {
    for saying in BTreeSet::from_iter(openings.iter().filter_map(|it| it.saying.clone())) {
        let is_other = |opening: &Opening| opening.saying.as_ref() != Some(&saying);
        if leads_to_goal(openings.iter().filter(|it| is_other(it))) {
            openings.retain(is_other);
        }
    }
    openings
}
