//! Carrying out effects, and the one way in which credit and goods change hands.

use super::frame::Frame;
use super::{Instance, Outcome, Party, RecordKind, Society, Stop, Transfer};
use crate::expression::Expression;
use crate::rules::{Effect, Target};
use crate::value::Type;
use crate::{Value, cost, limits, name};

impl Society {
    pub(super) fn apply(&mut self, frame: &Frame, effects: &[Effect]) -> Outcome {
        effects.iter().try_for_each(|effect| self.apply_one(frame, effect))
    }

    fn apply_one(&mut self, frame: &Frame, effect: &Effect) -> Outcome {
        match effect {
            Effect::Assign { target, kind, value } => self.assign(frame, target, kind, value)?,
            Effect::Transfer { from, to, good, amount } => {
                let from = self.party(frame, from.as_ref())?;
                let to = self.party(frame, to.as_ref())?;
                let good = good.as_ref().map(|good| self.good(frame, good)).transpose()?;
                self.transfer(Transfer { from, to, good, amount: self.amount(frame, amount)?, is_fine: false })?;
            }
            Effect::Fine { person, amount } => {
                let from = self.party(frame, Some(person))?;
                let to = self.party(frame, None)?;
                let amount = self.amount(frame, amount)?.min(self.held(&from, None).max(0));
                self.transfer(Transfer { from, to, good: None, amount, is_fine: true })?;
            }
            Effect::Expel { people, reason } => {
                let reason = self.fill(frame, reason);
                for person in self.evaluate(frame, people)?.people() {
                    if self.visit(&person).is_some_and(|visit| visit.institution == frame.rules.name) {
                        self.expel(&person, &reason)?;
                    }
                }
            }
            Effect::Tell { people, text } => {
                let people = self.evaluate(frame, people)?.people();
                let text = self.fill(frame, text);
                for person in people.iter().filter(|it| !name::is_script(it)) {
                    self.tell(person, text.clone());
                }
            }
            Effect::If { test, then, otherwise } => {
                self.apply(frame, if self.holds(frame, test)? { then } else { otherwise })?
            }
            Effect::Each { each, body } => {
                for item in self.items(frame, &each.list)? {
                    self.apply(&frame.with([(each.item.clone(), item)]), body)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn items(&self, frame: &Frame, list: &Expression) -> Outcome<Vec<Value>> {
        match self.evaluate(frame, list)? {
            Value::List(items) if items.len() <= limits::ITEMS => Ok(items),
            _ => Err(frame.fault(list, &format!("it has more than {} items", limits::ITEMS))),
        }
    }

    fn assign(&mut self, frame: &Frame, target: &Target, kind: &Type, expression: &Expression) -> Outcome {
        let value = self.evaluate(frame, expression)?;
        if let (Target::Entry(map, key), Some(scene)) = (target, &frame.scene) {
            let key = self.evaluate(frame, key)?.text().into();
            let admitted = self.set_entry(scene, map, kind, (key, value));
            return admitted.map_err(|cause| frame.fault(expression, &cause));
        }
        kind.admit(&value).map_err(|cause| frame.fault(expression, &cause))?;
        match (target, &frame.scene, &frame.me) {
            (Target::Mine(name), _, Some(me))
                if self.visit(me).is_some_and(|it| it.institution == frame.rules.name) =>
            {
                self.tables.visits.edit(me, |visit| drop(visit.variables.insert(name.clone(), value)));
            }
            (Target::Variable(name), Some(scene), _) => {
                self.tables.scenes.edit(scene, |progress| drop(progress.variables.insert(name.clone(), value)));
            }
            // A script, or a debtor who has left, has no visit to remember it.
            _ => {}
        }
        Ok(())
    }

    /// Changes the map where it lies, since a loop over a class would otherwise copy it for each person.
    fn set_entry(&mut self, scene: &Instance, map: &str, kind: &Type, entry: (String, Value)) -> Result<(), String> {
        kind.admit(&Value::Map([entry.clone()].into()))?;
        let mut size = 0;
        self.tables.scenes.edit(scene, |progress| {
            if let Some(Value::Map(entries)) = progress.variables.get_mut(map) {
                entries.extend([entry]);
                size = entries.len();
            }
        });
        if size > limits::ITEMS { Err(format!("it has more than {} entries", limits::ITEMS)) } else { Ok(()) }
    }

    fn party(&self, frame: &Frame, person: Option<&Expression>) -> Outcome<Party> {
        let house = Party::House(frame.rules.name.clone());
        let Some(expression) = person else { return Ok(house) };
        match self.evaluate(frame, expression)?.text() {
            script if name::is_script(script) => Ok(house),
            person if self.has_joined(person) => Ok(Party::Person(person.into())),
            _ => Err(frame.fault(expression, "it names nobody")),
        }
    }

    fn good(&self, frame: &Frame, expression: &Expression) -> Outcome<String> {
        let good = self.evaluate(frame, expression)?;
        let known = frame.rules.goods.iter().find(|it| it.name == good.text());
        known.map(|it| it.name.clone()).ok_or_else(|| frame.fault(expression, "it names none of the goods"))
    }

    fn amount(&self, frame: &Frame, expression: &Expression) -> Outcome<i64> {
        let amount = self.evaluate(frame, expression)?.int();
        if !(0..=limits::NUMBER).contains(&amount) {
            let cause = format!("it is {amount}, and an amount must be from 0 to {}", limits::NUMBER);
            return Err(frame.fault(expression, &cause));
        }
        Ok(amount)
    }

    /// How much credit, or how many of a good, a party has.
    pub(super) fn held(&self, party: &Party, good: Option<&str>) -> i64 {
        let held = match good {
            Some(good) => self.tables.goods.get(&(party.clone(), good.into())),
            None => self.tables.credit.get(party),
        };
        held.copied().unwrap_or(0)
    }

    /// It is entered under the record that caused it.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> Outcome {
        if transfer.amount == 0 || transfer.from == transfer.to {
            return Ok(());
        }
        cost::count(cost::RECORD / 4);
        let what = transfer.good.as_deref().unwrap_or("credit");
        for (party, change) in [(&transfer.from, -transfer.amount), (&transfer.to, transfer.amount)] {
            let held = self.held(party, transfer.good.as_deref()).checked_add(change).ok_or("the books are full")?;
            match party {
                Party::Person(person) if held < 0 => {
                    let reason = format!("{person} does not have {} {what}", transfer.amount);
                    return Err(Stop::Means { person: person.clone(), reason });
                }
                Party::Person(person) if held > limits::NUMBER => {
                    return Err(Stop::Means {
                        person: person.clone(),
                        reason: format!("{person} can hold no more {what}"),
                    });
                }
                _ => {}
            }
            match &transfer.good {
                Some(good) => {
                    self.tables.goods.put((party.clone(), good.clone()), Some(held).filter(|held| *held != 0))
                }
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
