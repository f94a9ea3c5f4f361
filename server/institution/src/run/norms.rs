//! The life of an obligation, from the message that creates it to its discharge or its sanction.

use std::sync::Arc;

use super::context::RuleContext;
use super::{Instance, Obligation, Reason, Record, RecordKind, Society, StepResult, Visit};
use crate::rules::{Message, Norm};
use crate::{Rules, Value, limits, name};

impl Obligation {
    pub(super) fn context(&self, rules: &Arc<Rules>) -> RuleContext {
        let debtor = ("debtor".to_owned(), self.debtor.as_str().into());
        RuleContext::new(rules, None).for_person(&self.debtor).with(self.terms.clone().into_iter().chain([debtor]))
    }

    /// Returns the value that each field must have in the message that discharges this obligation, or `None` where the
    /// debtor may choose.
    pub(super) fn asks(&self, norm: &Norm) -> Vec<Option<Value>> {
        norm.discharged_by.variables.iter().map(|variable| self.terms.get(variable).cloned()).collect()
    }

    /// Returns the text of the discharging message, with the field's name wherever the debtor may choose the value.
    pub(super) fn discharge(&self, norm: &Norm, message: &Message) -> String {
        let fields = self.asks(norm).into_iter().zip(&message.fields);
        message.written(&fields.map(|(value, (field, _))| value.unwrap_or(field.as_str().into())).collect::<Vec<_>>())
    }
}

impl Rules {
    /// Returns the names of the scenes that have an arc for a message.
    pub(super) fn scenes_taking<'a>(&'a self, message: &'a str) -> impl Iterator<Item = &'a str> {
        let scenes = self.scenes.iter().filter(move |scene| {
            scene.arcs.iter().filter_map(|arc| arc.utterance()).any(|it| it.pattern.message == message)
        });
        scenes.map(|scene| scene.name.as_str())
    }
}

impl Society {
    /// Returns a person's open obligations in one institution, the oldest first.
    pub(super) fn obligations_of<'a>(
        &'a self,
        rules: &Rules,
        person: &str,
    ) -> impl Iterator<Item = (&'a u64, &'a Obligation)> {
        self.tables.obligations.iter().filter(move |(_, it)| it.debtor == person && it.institution == rules.name)
    }

    /// Returns an error if one of the person's open obligations forbids them the message or the place called `name`.
    pub(super) fn check_not_barred(&self, rules: &Rules, person: &str, name: &str) -> StepResult {
        for (_, debt) in self.obligations_of(rules, person) {
            if let Some(norm) = rules.norm(&debt.norm).filter(|norm| norm.bars.iter().any(|barred| barred == name)) {
                let owed = self.fill(&debt.context(self.rules(&rules.name)?), &norm.text);
                let how =
                    rules.message(&norm.discharged_by.message).map(|it| debt.discharge(norm, it)).unwrap_or_default();
                let scenes = rules.scenes_taking(&norm.discharged_by.message).collect();
                return Err(Reason::Barred { name, owed, discharge: how, scenes }.into());
            }
        }
        Ok(())
    }

    pub(super) fn create_obligations(
        &mut self,
        spoken: &RuleContext,
        scene: &Instance,
        message: &str,
        arguments: &[Value],
    ) -> StepResult {
        for norm in spoken.rules.norms.iter().filter(|norm| norm.created_by.message == message) {
            let terms = norm.created_by.bind(arguments);
            let context = spoken.with(terms.clone());
            if !norm.test.as_ref().map_or(Ok(true), |test| self.holds(&context, test))? {
                continue;
            }
            let due =
                norm.deadline.as_ref().map(|it| self.milliseconds(&context, it)).transpose()?.map(|it| self.now + it);
            for debtor in self.evaluate(&context, &norm.debtors)?.people() {
                if !name::is_script(&debtor) && !self.has_joined(&debtor) {
                    return Err(context.fault(&norm.debtors, "it names nobody"));
                } else if self.obligations_of(&spoken.rules, &debtor).count() == limits::OBLIGATIONS {
                    return Err(Reason::TooManyObligations { person: &debtor }.into());
                }
                let institution = scene.institution.clone();
                let scene = scene.scene.clone();
                let debt =
                    Obligation { institution, norm: norm.name.clone(), debtor, terms: terms.clone(), scene, due };
                let text = format!("You are obliged: {}", self.fill(&debt.context(&spoken.rules), &norm.text));
                let number = self.log_debt(RecordKind::Obligation, &debt, text);
                self.tables.obligations.put(number, Some(debt));
            }
        }
        Ok(())
    }

    /// Discharges, for each norm, the sender's oldest obligation that the message meets. Refuses a message that could
    /// discharge an open obligation, but has the wrong values for all of them.
    pub(super) fn discharge(
        &mut self,
        rules: &Arc<Rules>,
        sender: &str,
        message: &Message,
        arguments: &[Value],
    ) -> StepResult {
        let mut has_met_one = false;
        let mut unmet = None;
        for norm in rules.norms.iter().filter(|norm| norm.discharged_by.message == message.name) {
            let open: Vec<_> = self.obligations_of(rules, sender).filter(|(_, debt)| debt.norm == norm.name).collect();
            let meets = |debt: &Obligation| {
                debt.asks(norm).iter().zip(arguments).all(|(asked, given)| asked.as_ref().is_none_or(|it| it == given))
            };
            let Some((number, debt)) =
                open.iter().find(|(_, debt)| meets(debt)).map(|&(number, debt)| (*number, debt.clone()))
            else {
                unmet = unmet.or(open.first().map(|(_, debt)| debt.discharge(norm, message)));
                continue;
            };
            let context = debt.context(rules).with(norm.discharged_by.bind(arguments));
            self.log_debt(RecordKind::Discharge, &debt, format!("Done: {}", self.fill(&context, &norm.text)));
            self.tables.obligations.put(number, None);
            self.apply(&context, &norm.on_discharge)?;
            has_met_one = true;
        }
        match unmet {
            Some(owed) if !has_met_one => Err(Reason::WrongDischarge(owed).into()),
            _ => Ok(()),
        }
    }

    pub(super) fn sanction(&mut self, number: u64, with_effects: bool) -> StepResult {
        let debt = self.tables.obligations.get(&number).cloned().ok_or(Reason::NoSuchObligation)?;
        let rules = self.rules(&debt.institution)?.clone();
        let norm = rules.norm(&debt.norm).ok_or(Reason::NoSuchNorm)?;
        let context = debt.context(&rules);
        let outcome = if with_effects {
            self.fill(&context, &norm.sanction_text)
        } else {
            "Its sanction could not be carried out".into()
        };
        let text = format!("You missed a deadline: {}. {outcome}", self.fill(&context, &norm.text));
        self.log_debt(RecordKind::Sanction, &debt, text);
        self.tables.obligations.put(number, None);
        self.apply(&context, if with_effects { &norm.sanction } else { &[] })
    }

    /// Ends, with no sanction, the obligations that arose in a restarting scene under norms marked `lapses`. Those of
    /// people who are in another instance of the scene remain.
    pub(super) fn let_lapse(&mut self, instance: &Instance) {
        let Ok(rules) = self.rules(&instance.institution).cloned() else { return };
        let is_next_door = |person| {
            self.visit(person).and_then(Visit::scene).is_some_and(|it| it.scene == instance.scene && it != *instance)
        };
        let lapsed = self.tables.obligations.iter().filter_map(|(number, debt)| {
            let is_from_here = debt.institution == instance.institution && debt.scene == instance.scene;
            let norm = rules.norm(&debt.norm)?;
            if !norm.lapses || !is_from_here || is_next_door(&debt.debtor) {
                return None;
            }
            Some((*number, debt.clone(), format!("No longer owed: {}", self.fill(&debt.context(&rules), &norm.text))))
        });
        for (number, debt, text) in lapsed.collect::<Vec<_>>() {
            self.log_debt(RecordKind::Lapse, &debt, text);
            self.tables.obligations.put(number, None);
        }
    }

    fn log_debt(&mut self, kind: RecordKind, debt: &Obligation, text: String) -> u64 {
        let institution = debt.institution.clone();
        let place = debt.scene.clone();
        let by = debt.debtor.clone();
        self.log(Record {
            kind,
            institution,
            place,
            message: debt.norm.clone(),
            text,
            addressees: vec![by.clone()],
            by,
            ..Record::default()
        })
    }
}
