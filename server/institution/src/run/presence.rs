//! What happens to a person apart from the rules: joining, dropping out, facts, and using up goods.

use super::frame::starting;
use super::{Outcome, Party, Record, RecordKind, Refusal, Society, Step, Transfer, Visit};
use crate::{limits, name};

impl Society {
    /// Makes a person known, before they do anything else. A newcomer is given this much credit. Somebody who had
    /// dropped out takes up their visit again.
    pub fn join(&mut self, person: &str, credit: i64) {
        if !self.has_joined(person) || self.visit(person).is_some_and(|visit| visit.away_since.is_some()) {
            self.take(Step::Join { person: person.into(), credit: credit.clamp(0, limits::NUMBER) }).ok();
        }
    }

    /// Says that a person has gone without leaving, as when a connection is lost. They keep their seat for the
    /// institution's grace period.
    pub fn drop_out(&mut self, person: &str) {
        if self.visit(person).is_some_and(|visit| visit.away_since.is_none()) {
            self.take(Step::DropOut { person: person.into() }).ok();
        }
    }

    /// Gives the present value of a fact about a visitor. It is kept only if it is news, and their institution reads it.
    pub fn observe(&mut self, person: &str, fact: &str, value: &str) {
        let is_read = |visit: &Visit| self.rules(&visit.institution).is_ok_and(|rules| rules.facts.contains(fact));
        if self.visit(person).is_some_and(|visit| is_read(visit) && visit.facts.get(fact).map_or("", |it| it) != value)
        {
            self.take(Step::Fact { person: person.into(), fact: fact.into(), value: value.into() }).ok();
        }
    }

    /// Takes away one of a person's goods.
    ///
    /// # Errors
    ///
    /// If they have none.
    pub fn use_up(&mut self, person: &str, good: &str) -> Result<(), Refusal> {
        self.take(Step::Use { person: person.into(), good: good.into() }).map_err(|stop| stop.refusing(good.into()))
    }

    /// Where a person is, and as what. None in the garden.
    pub fn visit(&self, person: &str) -> Option<&Visit> {
        self.tables.visits.get(person)
    }

    /// Whether a visitor dropped out longer ago than their institution's grace period.
    pub(super) fn is_past_grace(&self, visit: &Visit) -> bool {
        let has_passed = |since| self.rules(&visit.institution).is_ok_and(|rules| self.now >= since + rules.grace);
        visit.away_since.is_some_and(has_passed)
    }

    /// Whether a visitor's scene is paused, and is not just waiting to begin. To put them out could start it again.
    pub(super) fn is_seat_held(&self, visit: &Visit) -> bool {
        let Some(instance) = visit.scene() else { return false };
        self.stage(&instance).is_ok_and(|(_, scene, progress)| {
            let is_untouched = !progress.is_under_way && progress.variables == starting(&scene.variables);
            progress.paused_since.is_some() && !(scene.starts_paused && is_untouched)
        })
    }

    pub(super) fn has_joined(&self, person: &str) -> bool {
        self.tables.credit.contains_key(&Party::Person(person.into()))
    }

    pub(super) fn welcome(&mut self, person: &str, credit: i64) -> Outcome {
        if person.is_empty() || name::is_script(person) {
            return Err("no person can have that name".into());
        }
        let is_new = !self.has_joined(person);
        self.log(Record {
            text: if is_new { "joined" } else { "came back" }.into(),
            ..self.about(RecordKind::Presence, person)
        });
        self.tables.visits.edit(&person.into(), |visit| visit.away_since = None);
        if is_new {
            let to = Party::Person(person.into());
            self.tables.credit.put(to.clone(), Some(0));
            self.transfer(Transfer { from: Party::World, to, good: None, amount: credit, is_fine: false })?;
        }
        Ok(())
    }

    pub(super) fn mark_away(&mut self, person: &str) -> Outcome {
        let now = self.now;
        self.log(Record { text: "dropped out".into(), ..self.about(RecordKind::Presence, person) });
        self.tables.visits.edit(&person.into(), |visit| visit.away_since = Some(now));
        Ok(())
    }

    /// Ends a visit, whatever the doors say. Obligations outlast it.
    pub(super) fn expel(&mut self, person: &str, reason: &str) -> Outcome {
        let record = self.about(RecordKind::Expulsion, person);
        self.log(Record {
            text: format!("Expelled from {}: {reason}", record.institution),
            addressees: vec![person.into()],
            ..record
        });
        self.tables.visits.put(person.into(), None);
        Ok(())
    }

    pub(super) fn learn_fact(&mut self, person: &str, fact: &str, value: &str) -> Outcome {
        self.log(Record { message: fact.into(), text: value.into(), ..self.about(RecordKind::Fact, person) });
        self.tables.visits.edit(&person.into(), |visit| drop(visit.facts.insert(fact.into(), value.into())));
        Ok(())
    }

    pub(super) fn consume(&mut self, person: &str, good: &str) -> Outcome {
        self.log(Record { text: format!("used up one {good}"), ..self.about(RecordKind::Use, person) });
        self.transfer(Transfer {
            from: Party::Person(person.into()),
            to: Party::World,
            good: Some(good.into()),
            amount: 1,
            is_fine: false,
        })
    }
}
