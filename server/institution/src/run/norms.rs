//! Obligations, from the message that creates one to its discharge or its sanction.

use std::sync::Arc;

use super::frame::Frame;
use super::{Instance, Obligation, Outcome, Record, RecordKind, Society, Stop, Visit};
use crate::rules::{Message, Norm};
use crate::{Rules, Value, limits, name};

impl Obligation {
    pub(super) fn frame(&self, rules: &Arc<Rules>) -> Frame {
        let debtor = ("debtor".to_owned(), self.debtor.as_str().into());
        Frame::new(rules, None).for_person(&self.debtor).with(self.terms.clone().into_iter().chain([debtor]))
    }

    /// What each field of the discharging message must be. None is free.
    pub(super) fn asks(&self, norm: &Norm) -> Vec<Option<Value>> {
        norm.discharged_by.variables.iter().map(|variable| self.terms.get(variable).cloned()).collect()
    }

    /// The discharging message, with the name of each field that is free.
    pub(super) fn discharge(&self, norm: &Norm, message: &Message) -> String {
        let fields = self.asks(norm).into_iter().zip(&message.fields);
        message.written(&fields.map(|(value, (field, _))| value.unwrap_or(field.as_str().into())).collect::<Vec<_>>())
    }
}

impl Rules {
    /// The names of the scenes that have an arc for a message.
    pub(super) fn scenes_taking<'a>(&'a self, message: &'a str) -> impl Iterator<Item = &'a str> {
        let scenes = self.scenes.iter().filter(move |scene| {
            scene.arcs.iter().filter_map(|arc| arc.utterance()).any(|it| it.pattern.message == message)
        });
        scenes.map(|scene| scene.name.as_str())
    }
}

impl Society {
    /// The oldest first.
    pub(super) fn debts<'a>(&'a self, rules: &Rules, person: &str) -> impl Iterator<Item = (&'a u64, &'a Obligation)> {
        self.tables.obligations.iter().filter(move |(_, it)| it.debtor == person && it.institution == rules.name)
    }

    /// Refuses a message or a place that one of the person's obligations bars.
    pub(super) fn unbarred(&self, rules: &Rules, person: &str, name: &str) -> Outcome {
        for (_, debt) in self.debts(rules, person) {
            if let Some(norm) = rules.norm(&debt.norm).filter(|norm| norm.bars.iter().any(|barred| barred == name)) {
                let owed = self.fill(&debt.frame(self.rules(&rules.name)?), &norm.text);
                let how =
                    rules.message(&norm.discharged_by.message).map(|it| debt.discharge(norm, it)).unwrap_or_default();
                let rooms = Vec::from_iter(rules.scenes_taking(&norm.discharged_by.message)).join(" or ");
                return Err(format!("an open obligation bars {name}: {owed}; say {how} in {rooms}").into());
            }
        }
        Ok(())
    }

    pub(super) fn oblige(&mut self, spoken: &Frame, scene: &Instance, message: &str, arguments: &[Value]) -> Outcome {
        for norm in spoken.rules.norms.iter().filter(|norm| norm.created_by.message == message) {
            let terms = norm.created_by.bind(arguments);
            let frame = spoken.with(terms.clone());
            if !norm.test.as_ref().map_or(Ok(true), |test| self.holds(&frame, test))? {
                continue;
            }
            let due =
                norm.deadline.as_ref().map(|it| self.milliseconds(&frame, it)).transpose()?.map(|it| self.now + it);
            for debtor in self.evaluate(&frame, &norm.debtors)?.people() {
                if !name::is_script(&debtor) && !self.has_joined(&debtor) {
                    return Err(frame.fault(&norm.debtors, "it names nobody"));
                } else if self.debts(&spoken.rules, &debtor).count() == limits::OBLIGATIONS {
                    let reason =
                        format!("{} has {} open obligations already", name::shown(&debtor), limits::OBLIGATIONS);
                    return Err(Stop::Means { person: debtor, reason });
                }
                let institution = scene.institution.clone();
                let scene = scene.scene.clone();
                let debt =
                    Obligation { institution, norm: norm.name.clone(), debtor, terms: terms.clone(), scene, due };
                let text = format!("You are obliged: {}", self.fill(&debt.frame(&spoken.rules), &norm.text));
                let number = self.log_debt(RecordKind::Obligation, &debt, text);
                self.tables.obligations.put(number, Some(debt));
            }
        }
        Ok(())
    }

    /// For each norm, the oldest obligation that the message meets. One that meets none of those that are open is refused.
    pub(super) fn discharge(
        &mut self,
        rules: &Arc<Rules>,
        sender: &str,
        message: &Message,
        arguments: &[Value],
    ) -> Outcome {
        let mut has_met_one = false;
        let mut unmet = None;
        for norm in rules.norms.iter().filter(|norm| norm.discharged_by.message == message.name) {
            let open: Vec<_> = self.debts(rules, sender).filter(|(_, debt)| debt.norm == norm.name).collect();
            let meets = |debt: &Obligation| {
                debt.asks(norm).iter().zip(arguments).all(|(asked, given)| asked.as_ref().is_none_or(|it| it == given))
            };
            let Some((number, debt)) =
                open.iter().find(|(_, debt)| meets(debt)).map(|&(number, debt)| (*number, debt.clone()))
            else {
                unmet = unmet.or(open.first().map(|(_, debt)| debt.discharge(norm, message)));
                continue;
            };
            let frame = debt.frame(rules).with(norm.discharged_by.bind(arguments));
            self.log_debt(RecordKind::Discharge, &debt, format!("Done: {}", self.fill(&frame, &norm.text)));
            self.tables.obligations.put(number, None);
            self.apply(&frame, &norm.on_discharge)?;
            has_met_one = true;
        }
        unmet.filter(|_| !has_met_one).map_or(Ok(()), |owed| Err(format!("what you owe is {owed}").into()))
    }

    pub(super) fn sanction(&mut self, number: u64, with_effects: bool) -> Outcome {
        let debt = self.tables.obligations.get(&number).cloned().ok_or("there is no such obligation")?;
        let rules = self.rules(&debt.institution)?.clone();
        let norm = rules.norm(&debt.norm).ok_or("there is no such norm")?;
        let frame = debt.frame(&rules);
        let outcome = if with_effects {
            self.fill(&frame, &norm.sanction_text)
        } else {
            "Its sanction could not be carried out".into()
        };
        let text = format!("You missed a deadline: {}. {outcome}", self.fill(&frame, &norm.text));
        self.log_debt(RecordKind::Sanction, &debt, text);
        self.tables.obligations.put(number, None);
        self.apply(&frame, if with_effects { &norm.sanction } else { &[] })
    }

    /// Ends the obligations that last only until their scene starts again. Those of people in its other instances stand.
    pub(super) fn let_lapse(&mut self, instance: &Instance) {
        let Ok(rules) = self.rules(&instance.institution).cloned() else { return };
        let is_next_door = |person| {
            self.visit(person).and_then(Visit::scene).is_some_and(|it| it.scene == instance.scene && it != *instance)
        };
        let lapsed = self.tables.obligations.iter().filter_map(|(number, debt)| {
            let is_from_here = debt.institution == instance.institution && debt.scene == instance.scene;
            let norm =
                rules.norm(&debt.norm).filter(|norm| norm.lapses && is_from_here && !is_next_door(&debt.debtor))?;
            Some((*number, debt.clone(), format!("No longer owed: {}", self.fill(&debt.frame(&rules), &norm.text))))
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
