//! Formalities: the only messages that an agent sends without being ordered to, such as `Login`.
//!
//! A formality costs nothing, creates no obligation, and changes only the variables of the sender's own visit.

use std::sync::Arc;

use super::super::{Society, Visit, drafts};
use super::Deed;
use crate::call::Call;
use crate::rules::{self, Effect, Message, Target, Utterance};
use crate::value::Type;
use crate::{Rules, Value};

impl Society {
    /// Returns each formality (a harmless message that an agent may send unasked, such as `Login`) that would change
    /// the variables of `visit`. Each comes as its deed, its text, and the visit afterwards.
    pub(super) fn formalities(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: &Visit,
        habit: &impl Fn(&Deed) -> Option<String>,
    ) -> Vec<(Deed, String, Visit)> {
        let spoken =
            rules.scene(&visit.place).into_iter().flat_map(|it| &it.arcs).filter_map(|it| Some((it, it.utterance()?)));
        let spoken =
            Vec::from_iter(spoken.filter(|(_, it)| it.senders.iter().any(|role| rules.counts_as(&visit.role, role))));
        let formalities = rules.messages.iter().filter_map(|message| {
            let arcs = Vec::from_iter(spoken.iter().filter(|(_, it)| it.pattern.message == message.name));
            // Which arc accepts the message is not known until it is said, so all of them must be harmless.
            if !arcs.iter().all(|(arc, _)| is_formality(rules, message, arc)) {
                return None;
            }
            let deed = visit.saying(&message.name);
            let (written, after) = arcs.iter().find_map(|(arc, utterance)| {
                let tries = [habit(&deed), None].into_iter();
                let mut tries = tries.filter_map(|it| self.values(rules, person, visit, message, utterance, it));
                tries.find_map(|values| {
                    let mut after = visit.clone();
                    let bound = utterance.pattern.bind(&values);
                    self.pass_guards(&self.context_as(rules, person, visit).with(bound.clone()), &arc.guards).ok()?;
                    self.foresee(rules, person, &bound, &arc.effects, &mut after)?;
                    Some((message.written(&values), after))
                })
            })?;
            if after.variables == visit.variables || self.check_not_barred(rules, person, &message.name).is_err() {
                return None;
            }
            Some((deed, written, after))
        });
        formalities.collect()
    }

    /// Chooses the arguments of a message that an agent sends unasked, such as `Login`: those in `habit`, which is how
    /// the person last wrote it, or else those that the rules suggest. A password counts as right, since the agent acts
    /// on the person's authority.
    fn values(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        visit: &Visit,
        message: &Message,
        utterance: &Utterance,
        habit: Option<String>,
    ) -> Option<Vec<Value>> {
        let used = habit.and_then(|habit| drafts::split(message, &Call::parse(&habit)).ok()).unwrap_or_default();
        let values = message.fields.iter().zip(&utterance.suggestions).enumerate();
        let values = values.map(|(index, ((_, kind), suggestion))| match (kind, used.get(index), suggestion) {
            (Type::Password, ..) => Some(Value::Bool(true)),
            (_, Some(used), _) => kind.read(used).ok(),
            (.., Some(suggestion)) => self.evaluate(&self.context_as(rules, person, visit), suggestion).ok(),
            // A field beside a password is taken to be the name of its owner.
            _ if message.has_password() => kind.read(person).ok(),
            _ => None,
        });
        values.collect()
    }

    /// Predicts a message's result by applying to `visit`, a scratch copy, those of `effects` that set the visit's own
    /// variables. Returns `None` if an expression fails.
    fn foresee(
        &self,
        rules: &Arc<Rules>,
        person: &str,
        bound: &crate::Values,
        effects: &[Effect],
        visit: &mut Visit,
    ) -> Option<()> {
        for effect in effects {
            let context = self.context_as(rules, person, visit).with(bound.clone());
            match effect {
                Effect::Assign { target: Target::Mine(name), value, .. } => {
                    visit.variables.insert(name.clone(), self.without_drawing(|| self.evaluate(&context, value)).ok()?);
                }
                Effect::If { test, then, otherwise } => {
                    let holds = self.without_drawing(|| self.holds(&context, test)).ok()?;
                    self.foresee(rules, person, bound, if holds { then } else { otherwise }, visit)?;
                }
                _ => {}
            }
        }
        Some(())
    }
}

/// Returns whether an agent may send a message unasked if `arc` accepts it: the message commits the sender to nothing,
/// moves no credit or goods, expels nobody, and changes only the sender's own visit. One with a password, which signs
/// in, may also set the scene's variables and change its state.
fn is_formality(rules: &Rules, message: &Message, arc: &rules::Arc) -> bool {
    fn is_harmless(effects: &[Effect], is_signing_in: bool) -> bool {
        effects.iter().all(|effect| match effect {
            Effect::Assign { target, .. } => is_signing_in || matches!(target, Target::Mine(_)),
            Effect::Tell { .. } => true,
            Effect::If { then, otherwise, .. } => [then, otherwise].iter().all(|it| is_harmless(it, is_signing_in)),
            Effect::Each { body, .. } => is_harmless(body, is_signing_in),
            Effect::Transfer { .. } | Effect::Fine { .. } | Effect::Expel { .. } => false,
        })
    }
    let binds = rules
        .norms
        .iter()
        .any(|norm| [&norm.created_by, &norm.discharged_by].iter().any(|it| it.message == message.name));
    !binds
        && message.particle != "commit"
        && (arc.to.is_none() || message.has_password())
        && is_harmless(&arc.effects, message.has_password())
}
