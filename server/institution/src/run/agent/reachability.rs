//! Search for every way by which the rules could take a person to a goal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::context::{self, RuleContext};
use super::super::route::role_beyond;
use super::super::{Reason, Society, StepError, StepResult, Visit};
use super::Deed;
use super::goals::{Goal, Objective, nearest};
use crate::Rules;
use crate::call::Call;
use crate::movement::{Direction, Movement};
use crate::rules::Guard;

/// Maximum number of states to expand in the search for ways to an agent's goal. A state is a visit with a distinct
/// place, role and variables.
const MAX_STATES: usize = 2000;
/// Maximum number of formalities (harmless messages that an agent sends unasked, such as `Login`) on one path of the
/// search for a goal. A message that increments a variable would otherwise make new states without end.
const MAX_FORMALITIES: usize = 3;

/// A graph of the deeds that could lead a person to a goal. Each node is a numbered state of their visit (place, role
/// and variables), and state 0 is the one that they are in now.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReachabilityGraph {
    /// A key for where the person is now, made of their place and their visit's variables.
    pub spot: String,
    /// The edges of the graph, each a deed that the person could do. There are none if the person is at the goal
    /// already.
    pub openings: Vec<Opening>,
}

/// An edge of a [`ReachabilityGraph`]: a deed that leads from one state to another.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    pub deed: Deed,
    pub from: usize,
    /// The number of the graph's node that the deed leads to, or `None` if the deed completes the goal.
    pub to: Option<usize>,
    /// A key for where the deed leads, made of the place and the visit's variables afterwards.
    pub spot: String,
    /// The reason why the deed is refused for now, if it must be waited for.
    pub shut: Option<String>,
    /// The full text of the message, if the deed is a harmless one that the agent sends unasked, such as `Login`. If it
    /// has a password field, the caller must confirm that with [`Draft::vouch`](crate::Draft::vouch).
    pub saying: Option<String>,
}

/// The state of a breadth-first search over the visits that a person could have. A visit of `None` is the garden.
struct Search<'a> {
    society: &'a Society,
    person: &'a str,
    goal: &'a Goal,
    facts: BTreeMap<String, String>,
    /// The possible visits that the search has found so far (`None` is the garden), each with the number of unasked
    /// messages, such as `Login`, that the agent would send on the way to it.
    states: Vec<(Option<Visit>, usize)>,
    numbers: BTreeMap<String, usize>,
    openings: Vec<Opening>,
    /// Why each place could not be entered, by institution and place.
    refusals: BTreeMap<(String, Option<String>), String>,
    /// Why the goal's message could not be said, if the search reached a scene that has an arc for it.
    unsayable: Option<String>,
}

impl Society {
    /// Finds the deeds that could lead a person to a goal. `facts` are what the world would report about the person,
    /// and `habit` returns how they last wrote a message. An error says what stands in the way.
    #[doc(hidden)]
    pub fn reachability(
        &self,
        person: &str,
        goal: &Goal,
        facts: &[(&str, &str)],
        habit: impl Fn(&Deed) -> Option<String>,
    ) -> Result<ReachabilityGraph, String> {
        let start = self.visit(person).cloned();
        let spot = spot_key(start.as_ref());
        if goal.is_met_at(start.as_ref()) {
            return Ok(ReachabilityGraph { spot, openings: Vec::new() });
        }
        let facts = facts.iter().map(|&(fact, value)| (fact.into(), value.into())).collect();
        let mut search = Search {
            society: self,
            person,
            goal,
            facts,
            states: Vec::new(),
            numbers: BTreeMap::new(),
            openings: Vec::new(),
            refusals: BTreeMap::new(),
            unsayable: None,
        };
        search.number(start, 0);
        let mut next = 0;
        while next < MAX_STATES
            && let Some((state, _)) = search.states.get(next).cloned()
        {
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
            Objective::Move(Movement::ExitInstitution, _) => inside.is_none(),
            Objective::Move(verb, place) if verb.direction() == Direction::Enter => {
                inside.is_some_and(|visit| place.as_ref().is_none_or(|place| *place == visit.place))
            }
            _ => false,
        }
    }

    fn is_met_by(&self, deed: &Deed) -> bool {
        let Objective::Move(verb, place) = &self.aim else { return false };
        // The institution as a whole is entered by leaving the garden, and left by reaching it.
        let side = match (verb.direction(), place) {
            (Direction::Enter, Some(_)) | (Direction::Exit, None) => &deed.to,
            (Direction::Enter, None) | (Direction::Exit, Some(_)) => &deed.from,
        };
        self.institution.as_ref().is_none_or(|it| *it == deed.institution) && place == side
    }
}

impl Search<'_> {
    fn number(&mut self, mut state: Option<Visit>, formalities: usize) -> usize {
        if let Some(visit) = &mut state {
            visit.facts.extend(self.facts.clone());
        }
        let past = state.as_ref().map(|it| (&it.role, &it.played, &it.came_from, it.group));
        let key = format!("{} {past:?}", spot_key(state.as_ref()));
        *self.numbers.entry(key).or_insert_with(|| {
            self.states.push((state, formalities));
            self.states.len() - 1
        })
    }

    fn open(&mut self, from: usize, deed: Deed, after: Option<Visit>, shut: Option<String>, saying: Option<String>) {
        let spot = spot_key(after.as_ref());
        let formalities = self.states[from].1;
        let to = if saying.is_some() {
            Some(self.number(after, formalities + 1))
        } else if self.goal.is_met_by(&deed) {
            None
        } else {
            Some(self.number(after, formalities))
        };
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
        for to in rules.neighbours(here) {
            let deed = rules.passing(&visit.unwrap_or(&outsider).role, here, to);
            // A route never leaves the goal's institution and comes back in, since that would end the visit.
            if to.is_none() && is_goals_own && !self.goal.is_met_by(&deed) {
                continue;
            }
            match society.visit_beyond(rules, person, visit, to) {
                Ok(after) => self.open(from, deed, after, None, None),
                Err(error) => {
                    let will_pass = matches!(error, StepError::NotYet(_) | StepError::Full(_))
                        || visit.zip(to).is_some_and(|(visit, to)| society.is_held_by_scene(rules, person, visit, to));
                    let reason = error.public_reason();
                    if will_pass && let Some(after) = once_open(rules, visit.unwrap_or(&outsider), to) {
                        self.open(from, deed, after, Some(reason), None);
                    } else {
                        self.refusals.insert((deed.institution, deed.to), reason);
                    }
                }
            }
        }
        let Some(visit) = visit.filter(|visit| visit.instance.is_some()) else { return };
        if self.states[from].1 < MAX_FORMALITIES {
            for (deed, written, after) in society.formalities(rules, person, visit, habit) {
                self.open(from, deed, Some(after), None, Some(written));
            }
        }
        let message = match &self.goal.aim {
            Objective::Say(message, _) if is_goals_own => Some(message),
            Objective::Errand(name, ..) if is_goals_own => {
                rules.errand(name).filter(|it| it.scene == visit.place).and_then(|it| Some(&it.lines.first()?.message))
            }
            _ => None,
        };
        match message.and_then(|message| Some((message, society.could_say(rules, person, visit, message)?))) {
            Some((message, Ok(()))) => {
                let deed = visit.saying(message);
                let spot = spot_key(Some(visit));
                self.openings.push(Opening { deed, from, to: None, spot, shut: None, saying: None });
            }
            Some((_, Err(error))) => self.unsayable = Some(error.public_reason()),
            None => {}
        }
    }

    /// Explains what stops the person on the most direct route to the goal, and suggests other orders.
    fn obstacle(self) -> String {
        let society = self.society;
        let person = self.person;
        let inside = society.visit(person).map(|visit| &visit.institution);
        let rules = self.goal.institution.as_ref().and_then(|name| society.rules(name).ok());
        let place = rules.and_then(|rules| match &self.goal.aim {
            Objective::Move(Movement::EnterInstitution, _) => Some(rules.entrance.as_str()),
            Objective::Move(_, place) => place.as_deref(),
            Objective::Say(message, _) => rules.scenes_taking(message).next(),
            Objective::Errand(name, ..) => rules.errand(name).map(|errand| errand.scene.as_str()),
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
        let enters_scene = |text: &str| Call::parse(text).name == Movement::EnterScene.name();
        forms.retain(|form| enters_scene(&form.text) && messages.contains(&without_prefix(&form.text)));
        format!("{}{}", reason.map_or("no doors lead there from here", |it| it), nearest(&self.goal.text, forms))
    }
}

impl Society {
    /// Returns whether the door from a visitor's scene to the transition `to` would pass its guards if those that read
    /// the scene's variables were ignored. Such a door, shut until a bid is counted for example, is worth waiting at.
    fn is_held_by_scene(&self, rules: &Arc<Rules>, person: &str, visit: &Visit, to: &str) -> bool {
        let (Some(scene), Some(transition)) = (rules.scene(&visit.place), rules.transition(to)) else { return false };
        let context = self.context_as(rules, person, visit);
        let reads_scene = |guard: &Guard| scene.variables.iter().any(|it| guard.test.reads.contains(&it.name));
        let mut ways =
            transition.from.iter().filter(|way| way.scene == scene.name && rules.through(way, &visit.role).is_some());
        self.check_not_barred(rules, person, to).is_ok()
            && ways.any(|way| self.pass_guards(&context, way.guards.iter().filter(|it| !reads_scene(it))).is_ok())
    }

    /// Checks whether a visitor could say a message in their scene, judging only by their role and by the guards that
    /// are solely about the sender. Returns `None` if the scene has no arc for the message.
    fn could_say(&self, rules: &Arc<Rules>, person: &str, visit: &Visit, message: &str) -> Option<StepResult> {
        let context = self.context_as(rules, person, visit);
        let scene = rules.scene(&visit.place)?;
        let is_personal = |guard: &&Guard| {
            let reads = &guard.test.reads;
            !reads.is_empty() && reads.iter().all(|it| it == "me" || it == "sender") && !guard.reads_variables_of(scene)
        };
        let arcs = scene.arcs.iter().filter_map(|arc| Some((arc, arc.utterance()?)));
        context::first_that_works(arcs.filter(|(_, it)| it.pattern.message == message).map(|(arc, utterance)| {
            if !utterance.senders.iter().any(|sender| rules.counts_as(&visit.role, sender)) {
                return Err(Reason::WrongRole { message, roles: &utterance.senders }.into());
            }
            self.pass_guards(&context, arc.guards.iter().filter(is_personal))
        }))
    }

    /// Returns the context in which a person's expressions would run if their visit were the given one.
    pub(super) fn context_as(&self, rules: &Arc<Rules>, person: &str, visit: &Visit) -> RuleContext {
        let bound = [("me".into(), context::me(rules, person, visit)), ("sender".into(), person.into())];
        RuleContext::new(rules, visit.scene()).for_person(person).with(bound)
    }
}

/// Returns the visit as it would be beyond the door to `to`, ignoring guards. `Some(None)` is the garden, and `None`
/// means that the door is closed to the visitor's role.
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

fn spot_key(visit: Option<&Visit>) -> String {
    visit.map(|it| format!("{}.{} {:?}", it.institution, it.place, it.variables)).unwrap_or_default()
}

/// Removes the institution's name from a door message, turning `EnterScene(Market.Trade)` into `EnterScene(Trade)`.
fn without_prefix(text: &str) -> String {
    let call = Call::parse(text);
    match call.inside().and_then(|inside| inside.split_once('.')) {
        Some((_, place)) => format!("{}({place})", call.name),
        None => text.into(),
    }
}

fn leads_to_goal<'a>(openings: impl IntoIterator<Item = &'a Opening>) -> bool {
    let mut onward: BTreeMap<usize, Vec<Option<usize>>> = BTreeMap::new();
    for it in openings {
        onward.entry(it.from).or_default().push(it.to);
    }
    let mut reached = vec![Some(0)];
    while let Some(state) = reached.pop() {
        let Some(state) = state else { return true };
        if let Some(next) = onward.remove(&state) {
            reached.extend(next);
        }
    }
    false
}

/// Removes from a graph's edges each formality (a harmless message such as `Login`) that the goal can be reached
/// without, so that an agent says as little as possible unasked.
fn without_needless_formalities(mut openings: Vec<Opening>) -> Vec<Opening> {
    for saying in BTreeSet::from_iter(openings.iter().filter_map(|it| it.saying.clone())) {
        let is_other = |opening: &Opening| opening.saying.as_ref() != Some(&saying);
        if leads_to_goal(openings.iter().filter(|it| is_other(it))) {
            openings.retain(is_other);
        }
    }
    openings
}
