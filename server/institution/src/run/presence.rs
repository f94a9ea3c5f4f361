//! Changes to a person that the surrounding game makes, and not the rules: joining, dropping out, new facts about them,
//! and using up goods.

use super::context::starting_values;
use super::{Party, Reason, Record, RecordKind, Refusal, Society, Step, StepResult, Transfer, Visit};
use crate::{limits, name};

impl Society {
    /// Registers a person, which must come before anything else that they do. A newcomer is given `credit`, and
    /// somebody who had dropped out resumes their visit.
    pub fn join(&mut self, person: &str, credit: i64) {
        if !self.has_joined(person) || self.visit(person).is_some_and(|visit| visit.away_since.is_some()) {
            self.run_step(Step::Join { person: person.into(), credit: credit.clamp(0, limits::NUMBER) }).ok();
        }
    }

    /// Records that a person has gone without leaving, as when a connection is lost. They keep their seat for the
    /// institution's grace period.
    pub fn drop_out(&mut self, person: &str) {
        if self.visit(person).is_some_and(|visit| visit.away_since.is_none()) {
            self.run_step(Step::DropOut { person: person.into() }).ok();
        }
    }

    /// Tells the rules the current value of a fact about a visitor, as declared in [`Senses`](crate::Senses). It is
    /// recorded only if it has changed and the visitor's institution reads it.
    pub fn observe(&mut self, person: &str, fact: &str, value: &str) {
        let is_read = |visit: &Visit| self.rules(&visit.institution).is_ok_and(|rules| rules.facts.contains(fact));
        if self.visit(person).is_some_and(|visit| is_read(visit) && visit.facts.get(fact).map_or("", |it| it) != value)
        {
            self.run_step(Step::Fact { person: person.into(), fact: fact.into(), value: value.into() }).ok();
        }
    }

    /// Takes away one of a person's goods.
    ///
    /// # Errors
    ///
    /// If they have none.
    pub fn use_up(&mut self, person: &str, good: &str) -> Result<(), Refusal> {
        self.run_step(Step::Use { person: person.into(), good: good.into() })
            .map_err(|error| error.into_refusal(good.into()))
    }

    /// Returns a person's place and role in an institution, or `None` if they are outside in the garden.
    pub fn visit(&self, person: &str) -> Option<&Visit> {
        self.tables.visits.get(person)
    }

    /// Returns whether a visitor dropped out longer ago than their institution's grace period.
    pub(super) fn is_past_grace(&self, visit: &Visit) -> bool {
        let has_passed = |since| self.rules(&visit.institution).is_ok_and(|rules| self.now >= since + rules.grace);
        visit.away_since.is_some_and(has_passed)
    }

    /// Returns whether a visitor who drops out keeps their seat for longer than usual, because their scene has been
    /// paused, and is not just waiting to be opened for the first time. Expelling them could restart the scene.
    pub(super) fn is_seat_held(&self, visit: &Visit) -> bool {
        let Some(instance) = visit.scene() else { return false };
        self.look_up(&instance).is_ok_and(|(_, scene, progress)| {
            let is_untouched = !progress.is_under_way && progress.variables == starting_values(&scene.variables);
            progress.paused_since.is_some() && !(scene.starts_paused && is_untouched)
        })
    }

    pub(super) fn has_joined(&self, person: &str) -> bool {
        self.tables.credit.contains_key(&Party::Person(person.into()))
    }

    pub(super) fn add_person(&mut self, person: &str, credit: i64) -> StepResult {
        if person.is_empty() || name::is_script(person) {
            return Err(Reason::UnusableName.into());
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

    pub(super) fn mark_away(&mut self, person: &str) -> StepResult {
        let now = self.now;
        self.log(Record { text: "dropped out".into(), ..self.about(RecordKind::Presence, person) });
        self.tables.visits.edit(&person.into(), |visit| visit.away_since = Some(now));
        Ok(())
    }

    /// Ends a visit by force, whatever the doors allow. The person's obligations remain.
    pub(super) fn expel(&mut self, person: &str, reason: &str) -> StepResult {
        let record = self.about(RecordKind::Expulsion, person);
        self.log(Record {
            text: format!("Expelled from {}: {reason}", record.institution),
            addressees: vec![person.into()],
            ..record
        });
        self.tables.visits.put(person.into(), None);
        Ok(())
    }

    pub(super) fn learn_fact(&mut self, person: &str, fact: &str, value: &str) -> StepResult {
        self.log(Record { message: fact.into(), text: value.into(), ..self.about(RecordKind::Fact, person) });
        self.tables.visits.edit(&person.into(), |visit| {
            visit.facts.insert(fact.into(), value.into());
        });
        Ok(())
    }

    pub(super) fn consume(&mut self, person: &str, good: &str) -> StepResult {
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
