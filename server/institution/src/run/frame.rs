//! What an expression sees when it runs.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Instance, Outcome, Party, Society, Stop, Visit};
use crate::expression::{Expression, Query, Surroundings, Template};
use crate::rules::{Delay, Guard, Variable};
use crate::{Rules, Value, Values, cost, limits, name};

/// Random numbers that depend only on the seed, the time, and how many were drawn at that time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Dice {
    pub seed: u64,
    at: u64,
    /// By steps, and by scripts. A replay runs no scripts, so they are counted apart.
    thrown: [AtomicU64; 2],
}

impl Clone for Dice {
    fn clone(&self) -> Self {
        Self { thrown: self.thrown.each_ref().map(|count| count.load(Relaxed).into()), ..*self }
    }
}

impl Dice {
    pub fn new(seed: u64, at: u64) -> Self {
        Self { seed, at, ..Self::default() }
    }

    /// Returns what to take back if the step fails.
    pub fn begin(&mut self, now: u64) -> u64 {
        if self.at != now {
            *self = Self::new(self.seed, now);
        }
        self.thrown[0].load(Relaxed)
    }

    pub fn take_back(&mut self, thrown: u64) {
        self.thrown[0] = thrown.into();
    }

    fn throw(&self, by_script: bool) -> ChaCha8Rng {
        let parts = [self.seed, self.at, self.thrown[usize::from(by_script)].fetch_add(1, Relaxed), by_script.into()];
        ChaCha8Rng::from_seed(std::array::from_fn(|byte| parts[byte / 8].to_le_bytes()[byte % 8]))
    }
}

/// Where a rule is running, for whom, and with what bound.
#[derive(Clone)]
pub(super) struct Frame {
    pub rules: Arc<Rules>,
    pub scene: Option<Instance>,
    pub me: Option<String>,
    pub bound: Values,
    pub is_script: bool,
}

impl Frame {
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

    pub fn fault(&self, expression: &Expression, cause: &str) -> Stop {
        Stop::Fault(format!("{}, line {}: `{}`: {cause}", self.rules.name, expression.line, expression.source))
    }
}

pub(super) fn starting(variables: &[Variable]) -> Values {
    variables.iter().map(|it| (it.name.clone(), it.start.clone())).collect()
}

/// The value of `me`.
pub(super) fn me(rules: &Rules, person: &str, visit: &Visit) -> Value {
    let fact = |fact: &String| (fact.clone(), visit.facts.get(fact).map_or("", String::as_str).into());
    let mut fields: Values = rules.facts.iter().map(fact).chain(visit.variables.clone()).collect();
    fields.extend([("name".into(), person.into()), ("role".into(), visit.role.as_str().into())]);
    Value::Map(fields)
}

struct Context<'a>(&'a Society, &'a Frame);

impl Context<'_> {
    fn visit(&self, person: &str) -> Option<&Visit> {
        self.0.tables.visits.get(person).filter(|visit| visit.institution == self.1.rules.name)
    }

    fn role(&self, person: &str) -> &str {
        let scripts = self.1.rules.scenes.iter().flat_map(|scene| &scene.staff);
        let scripted =
            || scripts.inspect(|_| cost::count(1)).find(|script| script.name == person).map(|script| &script.role);
        self.visit(person).map(|visit| &visit.role).or_else(scripted).map_or("", String::as_str)
    }
}

impl Surroundings for Context<'_> {
    fn variable(&self, name: &str) -> Option<Cow<'_, Value>> {
        let Self(society, frame) = self;
        if let Some(value) = frame.bound.get(name) {
            return Some(Cow::Borrowed(value));
        } else if let ("me", Some(person)) = (name, &frame.me) {
            let outsider = || Visit {
                role: self.role(person).into(),
                variables: starting(&frame.rules.visitor),
                ..Visit::default()
            };
            let visit = self.visit(person).map_or_else(|| Cow::Owned(outsider()), Cow::Borrowed);
            return Some(Cow::Owned(me(&frame.rules, person, &visit)));
        }
        let own = frame.scene.as_ref().and_then(|scene| society.tables.scenes.get(scene)?.variables.get(name));
        own.or_else(|| society.setting(&frame.rules, name)).map(Cow::Borrowed)
    }

    fn answer(&self, query: Query) -> Value {
        let Self(society, frame) = self;
        cost::count(2 * cost::LOOKUP);
        match query {
            // Scripts spend the house's means, which have no end.
            Query::Credit(person) | Query::Holds(person, _) if name::is_script(person) => Value::Int(limits::NUMBER),
            Query::Credit(person) => Value::Int(society.credit(person)),
            Query::Holds(person, good) => Value::Int(society.held(&Party::Person(person.into()), Some(good))),
            Query::Role(person) => self.role(person).into(),
            Query::Owes(person, norm) => {
                cost::count(society.tables.obligations.len() as u64 / 2);
                Value::Bool(society.debts(&frame.rules, person).any(|(_, it)| it.norm == norm))
            }
            Query::Fact(person, fact) => {
                self.visit(person).and_then(|it| it.facts.get(fact)).map_or("", |it| it).into()
            }
            Query::Members { role, with_staff } => {
                cost::count(society.tables.visits.len() as u64);
                let cast = frame.scene.iter().flat_map(|scene| society.cast(scene));
                let fitting =
                    cast.filter(|it| frame.rules.counts_as(it.role, role) && (with_staff || it.visit.is_some()));
                Value::List(fitting.map(|it| it.name.into()).collect())
            }
            Query::Random(low, high, count) => {
                let mut random = society.dice.throw(frame.is_script);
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

    pub(super) fn evaluate(&self, frame: &Frame, expression: &Expression) -> Outcome<Value> {
        expression.evaluate(&Context(self, frame)).map_err(|cause| frame.fault(expression, &cause))
    }

    /// Looking ahead must not use up random numbers, or a replay would draw others.
    pub(super) fn without_drawing<T>(&self, look: impl FnOnce() -> T) -> T {
        let thrown = self.dice.thrown[0].load(Relaxed);
        let seen = look();
        self.dice.thrown[0].store(thrown, Relaxed);
        seen
    }

    pub(super) fn holds(&self, frame: &Frame, test: &Expression) -> Outcome<bool> {
        Ok(self.evaluate(frame, test)? == Value::Bool(true))
    }

    pub(super) fn fill(&self, frame: &Frame, template: &Template) -> String {
        template.fill(&Context(self, frame))
    }

    pub(super) fn milliseconds(&self, frame: &Frame, delay: &Delay) -> Outcome<u64> {
        Ok(match delay {
            Delay::Milliseconds(milliseconds) => *milliseconds,
            Delay::Seconds(seconds) => self.evaluate(frame, seconds)?.int().clamp(0, limits::SECONDS) as u64 * 1000,
        })
    }

    /// Refuses with the reason of the first guard that does not hold.
    pub(super) fn pass_guards<'g>(&self, frame: &Frame, guards: impl IntoIterator<Item = &'g Guard>) -> Outcome {
        for Guard { test, otherwise } in guards {
            if !self.holds(frame, test)? {
                let plain = || format!("the rule `{}` does not hold", test.source);
                return Err(otherwise.as_ref().map_or_else(plain, |reason| self.fill(frame, reason)).into());
            }
        }
        Ok(())
    }
}

/// The first of several options that works. If none does, the first one's reason stands, and a fault ends the search.
pub(super) fn first_that_works<T>(options: impl IntoIterator<Item = Outcome<T>>) -> Option<Outcome<T>> {
    let mut refusal = None;
    for option in options {
        match option {
            Ok(_) | Err(Stop::Fault(_)) => return Some(option),
            Err(_) => refusal = refusal.or(Some(option)),
        }
    }
    refusal
}
