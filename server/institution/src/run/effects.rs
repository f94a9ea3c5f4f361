//! Carrying out a rule's effects, such as assignments, payments and expulsions. It includes the one function by which
//! credit and goods change hands.

use super::context::RuleContext;
use super::{Instance, Party, Reason, RecordKind, Society, StepResult, Transfer};
use crate::expression::Expression;
use crate::rules::{Effect, Target};
use crate::value::{Type, ValueError};
use crate::{Value, cost, limits, name};

impl Society {
    pub(super) fn apply(&mut self, context: &RuleContext, effects: &[Effect]) -> StepResult {
        for effect in effects {
            self.apply_one(context, effect)?;
        }
        Ok(())
    }

    fn apply_one(&mut self, context: &RuleContext, effect: &Effect) -> StepResult {
        match effect {
            Effect::Assign { target, kind, value } => self.assign(context, target, kind, value)?,
            Effect::Transfer { from, to, good, amount } => {
                let from = self.party(context, from.as_ref())?;
                let to = self.party(context, to.as_ref())?;
                let good = good.as_ref().map(|good| self.good(context, good)).transpose()?;
                self.transfer(Transfer { from, to, good, amount: self.amount(context, amount)?, is_fine: false })?;
            }
            Effect::Fine { person, amount } => {
                let from = self.party(context, Some(person))?;
                let to = self.party(context, None)?;
                let amount = self.amount(context, amount)?.min(self.held(&from, None).max(0));
                self.transfer(Transfer { from, to, good: None, amount, is_fine: true })?;
            }
            Effect::Expel { people, reason } => {
                let reason = self.fill(context, reason);
                for person in self.evaluate(context, people)?.people() {
                    if self.visit(&person).is_some_and(|visit| visit.institution == context.rules.name) {
                        self.expel(&person, &reason)?;
                    }
                }
            }
            Effect::Tell { people, text } => {
                let people = self.evaluate(context, people)?.people();
                let text = self.fill(context, text);
                for person in people.iter().filter(|it| !name::is_script(it)) {
                    self.tell(person, text.clone());
                }
            }
            Effect::If { test, then, otherwise } => {
                self.apply(context, if self.holds(context, test)? { then } else { otherwise })?
            }
            Effect::Each { each, body } => {
                for item in self.items(context, &each.list)? {
                    self.apply(&context.with([(each.item.clone(), item)]), body)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn items(&self, context: &RuleContext, list: &Expression) -> StepResult<Vec<Value>> {
        match self.evaluate(context, list)? {
            Value::List(items) if items.len() <= limits::ITEMS => Ok(items),
            _ => Err(context.fault(list, ValueError::TooMany { limit: limits::ITEMS, what: "items" })),
        }
    }

    fn assign(&mut self, context: &RuleContext, target: &Target, kind: &Type, expression: &Expression) -> StepResult {
        let value = self.evaluate(context, expression)?;
        if let (Target::Entry(map, key), Some(scene)) = (target, &context.scene) {
            let key = self.evaluate(context, key)?.text().into();
            let admitted = self.set_entry(scene, map, kind, (key, value));
            return admitted.map_err(|cause| context.fault(expression, cause));
        }
        kind.validate(&value).map_err(|cause| context.fault(expression, cause))?;
        match (target, &context.scene, &context.me) {
            (Target::Mine(name), _, Some(me))
                if self.visit(me).is_some_and(|it| it.institution == context.rules.name) =>
            {
                self.tables.visits.edit(me, |visit| {
                    visit.variables.insert(name.clone(), value);
                });
            }
            (Target::Variable(name), Some(scene), _) => {
                self.tables.scenes.edit(scene, |progress| {
                    progress.variables.insert(name.clone(), value);
                });
            }
            // A script, or a debtor who has left, has no visit in which to store the value.
            _ => {}
        }
        Ok(())
    }

    /// Sets one entry of a map variable in place, since a loop over a roomful of people would otherwise copy the map
    /// for each.
    fn set_entry(
        &mut self,
        scene: &Instance,
        map: &str,
        kind: &Type,
        entry: (String, Value),
    ) -> Result<(), ValueError> {
        kind.validate(&Value::Map([entry.clone()].into()))?;
        let mut size = 0;
        self.tables.scenes.edit(scene, |progress| {
            if let Some(Value::Map(entries)) = progress.variables.get_mut(map) {
                entries.extend([entry]);
                size = entries.len();
            }
        });
        if size > limits::ITEMS { Err(ValueError::TooMany { limit: limits::ITEMS, what: "entries" }) } else { Ok(()) }
    }

    fn party(&self, context: &RuleContext, person: Option<&Expression>) -> StepResult<Party> {
        let house = Party::House(context.rules.name.clone());
        let Some(expression) = person else { return Ok(house) };
        match self.evaluate(context, expression)?.text() {
            script if name::is_script(script) => Ok(house),
            person if self.has_joined(person) => Ok(Party::Person(person.into())),
            _ => Err(context.fault(expression, "it names nobody")),
        }
    }

    fn good(&self, context: &RuleContext, expression: &Expression) -> StepResult<String> {
        let good = self.evaluate(context, expression)?;
        let known = context.rules.goods.iter().find(|it| it.name == good.text());
        known.map(|it| it.name.clone()).ok_or_else(|| context.fault(expression, "it names none of the goods"))
    }

    fn amount(&self, context: &RuleContext, expression: &Expression) -> StepResult<i64> {
        let amount = self.evaluate(context, expression)?.int();
        if !(0..=limits::NUMBER).contains(&amount) {
            let cause = format!("it is {amount}, and an amount must be from 0 to {}", limits::NUMBER);
            return Err(context.fault(expression, cause));
        }
        Ok(amount)
    }

    /// Returns how many of a good a party holds, or with no good, its credit.
    pub(super) fn held(&self, party: &Party, good: Option<&str>) -> i64 {
        let held = match good {
            Some(good) => self.tables.goods.get(&(party.clone(), good.into())),
            None => self.tables.credit.get(party),
        };
        held.copied().unwrap_or(0)
    }

    /// Moves credit or goods between two parties, and lists the transfer under the audit record that caused it.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> StepResult {
        if transfer.amount == 0 || transfer.from == transfer.to {
            return Ok(());
        }
        cost::count(cost::RECORD / 4);
        let what = transfer.good.as_deref().unwrap_or("credit");
        for (party, change) in [(&transfer.from, -transfer.amount), (&transfer.to, transfer.amount)] {
            let held = self.held(party, transfer.good.as_deref()).checked_add(change).ok_or(Reason::BooksFull)?;
            match party {
                Party::Person(person) if held < 0 => {
                    return Err(Reason::NotEnough { person, amount: transfer.amount, what }.into());
                }
                Party::Person(person) if held > limits::NUMBER => {
                    return Err(Reason::CannotHoldMore { person, what }.into());
                }
                _ => {}
            }
            match &transfer.good {
                Some(good) => self.tables.goods.put((party.clone(), good.clone()), (held != 0).then_some(held)),
                None => self.tables.credit.put(party.clone(), Some(held)),
            }
        }
        let mut causes =
            self.records.iter_mut().filter(|it| !matches!(it.kind, RecordKind::Notice | RecordKind::Expulsion));
        if let Some(cause) = causes.next_back() {
            cause.transfers.push(transfer.clone());
        }
        Ok(())
    }
}
