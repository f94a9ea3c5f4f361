//! The context in which a rule's expressions run: their variables, their queries and their random numbers.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::scenes::Actor;
use super::{Instance, Party, Reason, Society, StepError, StepResult, Visit};
use crate::expression::{Environment, Expression, Query, Template};
use crate::rules::{Delay, Guard, Variable};
use crate::{Rules, Value, Values, cost, limits, name};

/// A source of random numbers that depend only on the seed, the time, and how many draws were made at that time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct SeededRandom {
    pub seed: u64,
    at: u64,
    /// Number of random draws made at the current time: first by logged steps, and second by scripted staff as they
    /// choose what to say. A replay repeats only the steps, so the two are counted apart.
    thrown: [AtomicU64; 2],
}

impl Clone for SeededRandom {
    fn clone(&self) -> Self {
        Self { thrown: self.thrown.each_ref().map(|count| count.load(Relaxed).into()), ..*self }
    }
}

impl SeededRandom {
    pub fn new(seed: u64, at: u64) -> Self {
        Self { seed, at, ..Self::default() }
    }

    /// Prepares for a change to the books at the time `now`, and restarts the count of random draws if the time has
    /// moved on. Returns that count, to give to `roll_back` if the change fails.
    pub fn begin(&mut self, now: u64) -> u64 {
        if self.at != now {
            *self = Self::new(self.seed, now);
        }
        self.thrown[0].load(Relaxed)
    }

    pub fn roll_back(&mut self, thrown: u64) {
        self.thrown[0] = thrown.into();
    }

    fn next_generator(&self, by_script: bool) -> ChaCha8Rng {
        let parts = [self.seed, self.at, self.thrown[usize::from(by_script)].fetch_add(1, Relaxed), by_script.into()];
        ChaCha8Rng::from_seed(std::array::from_fn(|byte| parts[byte / 8].to_le_bytes()[byte % 8]))
    }
}

/// The context of a running rule: its institution and scene, the person who is `me`, and the bound variables.
#[derive(Clone)]
pub(super) struct RuleContext {
    pub rules: Arc<Rules>,
    pub scene: Option<Instance>,
    pub me: Option<String>,
    pub bound: Values,
    pub is_script: bool,
}

impl RuleContext {
    pub fn new(rules: &Arc<Rules>, scene: Option<Instance>) -> Self {
        Self { rules: rules.clone(), scene, me: None, bound: Values::new(), is_script: false }
    }

    pub fn for_person(self, me: &str) -> Self {
        Self { me: Some(me.into()), ..self }
    }

    pub fn with(&self, bound: impl IntoIterator<Item = (String, Value)>) -> Self {
        cost::count(cost::LOOKUP + self.bound.values().map(Value::cost).sum::<u64>());
        let mut wider = self.clone();
        wider.bound.extend(bound);
        wider
    }

    pub fn fault(&self, expression: &Expression, cause: impl Display) -> StepError {
        StepError::Fault(format!("{}, line {}: `{}`: {cause}", self.rules.name, expression.line, expression.source))
    }
}

pub(super) fn starting_values(variables: &[Variable]) -> Values {
    variables.iter().map(|it| (it.name.clone(), it.start.clone())).collect()
}

/// Builds the value of the variable `me` in a rule's expressions: a map of the person's name, role, facts and visit
/// variables.
pub(super) fn me(rules: &Rules, person: &str, visit: &Visit) -> Value {
    let fact = |fact: &String| (fact.clone(), visit.facts.get(fact).map_or("", String::as_str).into());
    let mut fields: Values = rules.facts.iter().map(fact).chain(visit.variables.clone()).collect();
    fields.extend([("name".into(), person.into()), ("role".into(), visit.role.as_str().into())]);
    Value::Map(fields)
}

/// The environment that the interpreter is given: a society, seen from one rule's context.
struct SocietyEnvironment<'a> {
    society: &'a Society,
    context: &'a RuleContext,
}

impl SocietyEnvironment<'_> {
    fn visit(&self, person: &str) -> Option<&Visit> {
        self.society.tables.visits.get(person).filter(|visit| visit.institution == self.context.rules.name)
    }

    fn role(&self, person: &str) -> &str {
        if let Some(visit) = self.visit(person) {
            return &visit.role;
        }
        for script in self.context.rules.scenes.iter().flat_map(|scene| &scene.staff) {
            cost::count(1);
            if script.name == person {
                return &script.role;
            }
        }
        ""
    }
}

impl Environment for SocietyEnvironment<'_> {
    fn variable(&self, name: &str) -> Option<Cow<'_, Value>> {
        let Self { society, context } = self;
        if let Some(value) = context.bound.get(name) {
            return Some(Cow::Borrowed(value));
        } else if let ("me", Some(person)) = (name, &context.me) {
            let outsider = || Visit {
                role: self.role(person).into(),
                variables: starting_values(&context.rules.visitor),
                ..Visit::default()
            };
            let visit = self.visit(person).map_or_else(|| Cow::Owned(outsider()), Cow::Borrowed);
            return Some(Cow::Owned(me(&context.rules, person, &visit)));
        }
        let own = context.scene.as_ref().and_then(|scene| society.tables.scenes.get(scene)?.variables.get(name));
        own.or_else(|| society.setting(&context.rules, name)).map(Cow::Borrowed)
    }

    fn answer(&self, query: Query) -> Value {
        let Self { society, context } = self;
        cost::count(2 * cost::LOOKUP);
        match query {
            // Scripts spend the institution's credit and goods, which never run out.
            Query::Credit(person) | Query::Holds(person, _) if name::is_script(person) => Value::Int(limits::NUMBER),
            Query::Credit(person) => Value::Int(society.credit(person)),
            Query::Holds(person, good) => Value::Int(society.held(&Party::Person(person.into()), Some(good))),
            Query::Role(person) => self.role(person).into(),
            Query::Owes(person, norm) => {
                cost::count(society.tables.obligations.len() as u64 / 2);
                Value::Bool(society.obligations_of(&context.rules, person).any(|(_, it)| it.norm == norm))
            }
            Query::Fact(person, fact) => {
                self.visit(person).and_then(|it| it.facts.get(fact)).map_or("", |it| it).into()
            }
            Query::Members { role, with_staff, with_away } => {
                cost::count(society.tables.visits.len() as u64);
                let actors = context.scene.iter().flat_map(|scene| society.actors(scene));
                let is_listed = |actor: &Actor| match actor.visit {
                    Some(visit) => with_away || visit.away_since.is_none(),
                    None => with_staff,
                };
                let fitting = actors.filter(|it| context.rules.counts_as(it.role, role) && is_listed(it));
                Value::List(fitting.map(|it| it.name.into()).collect())
            }
            Query::Random(low, high, count) => {
                let mut random = society.dice.next_generator(context.is_script);
                Value::List((0..count).map(|_| Value::Int(random.random_range(low..=high))).collect())
            }
        }
    }
}

impl Society {
    pub(super) fn setting<'a>(&'a self, rules: &'a Rules, name: &str) -> Option<&'a Value> {
        let in_file = rules.settings.iter().find(|it| it.name == name)?;
        Some(self.tables.settings.get(&(rules.name.clone(), name.into())).map_or(&in_file.start, |it| &it.value))
    }

    pub(super) fn evaluate(&self, context: &RuleContext, expression: &Expression) -> StepResult<Value> {
        expression
            .evaluate(&SocietyEnvironment { society: self, context })
            .map_err(|cause| context.fault(expression, cause))
    }

    /// Runs `look`, which evaluates rules only to predict their result, and then restores the count of random draws. A
    /// replay makes no predictions, and would otherwise draw different numbers.
    pub(super) fn without_drawing<T>(&self, look: impl FnOnce() -> T) -> T {
        let thrown = self.dice.thrown[0].load(Relaxed);
        let seen = look();
        self.dice.thrown[0].store(thrown, Relaxed);
        seen
    }

    pub(super) fn holds(&self, context: &RuleContext, test: &Expression) -> StepResult<bool> {
        Ok(self.evaluate(context, test)? == Value::Bool(true))
    }

    pub(super) fn fill(&self, context: &RuleContext, template: &Template) -> String {
        template.fill(&SocietyEnvironment { society: self, context })
    }

    pub(super) fn milliseconds(&self, context: &RuleContext, delay: &Delay) -> StepResult<u64> {
        Ok(match delay {
            Delay::Milliseconds(milliseconds) => *milliseconds,
            Delay::Seconds(seconds) => self.evaluate(context, seconds)?.int().clamp(0, limits::SECONDS) as u64 * 1000,
        })
    }

    /// Evaluates guards in order, and refuses with the reason of the first that does not hold.
    pub(super) fn pass_guards<'g>(
        &self,
        context: &RuleContext,
        guards: impl IntoIterator<Item = &'g Guard>,
    ) -> StepResult {
        for Guard { test, otherwise } in guards {
            if !self.holds(context, test)? {
                let reason = match otherwise {
                    Some(text) => Reason::GuardText(self.fill(context, text)),
                    None => Reason::GuardFailed(&test.source),
                };
                return Err(reason.into());
            }
        }
        Ok(())
    }
}

/// Returns the first option that succeeds, or else the first refusal, or `None` if there are no options. A
/// `StepError::Fault` (a rule that failed to run) ends the search at once, and is returned.
pub(super) fn first_that_works<T>(options: impl IntoIterator<Item = StepResult<T>>) -> Option<StepResult<T>> {
    let mut refusal = None;
    for option in options {
        match option {
            Ok(_) | Err(StepError::Fault(_)) => return Some(option),
            Err(_) => refusal = refusal.or(Some(option)),
        }
    }
    refusal
}
