//! Sending a message in a scene: finding the arc of the scene's state machine that accepts it, and following that arc.

use super::context::{RuleContext, first_that_works};
use super::{Instance, Reason, Record, RecordKind, Society, Step, StepResult};
use crate::rules::{Arc, Message, Receiver, Scene, Utterance};
use crate::value::Type;
use crate::{Rules, Value, call, cost, name};

/// The sender of a message: a person, a scripted member of staff, or the surrounding game.
pub(super) struct Speaker {
    pub scene: Instance,
    /// The sender's name. If the surrounding game sends the message, the name of the person whom it is about.
    pub name: String,
    /// The sender's role, or `None` if the surrounding game sends the message.
    pub role: Option<String>,
}

impl Speaker {
    pub fn may_send(&self, rules: &Rules, utterance: &Utterance) -> bool {
        match &self.role {
            Some(role) => utterance.senders.iter().any(|sender| rules.counts_as(role, sender)),
            None => utterance.senders.is_empty(),
        }
    }
}

impl Message {
    /// Formats the message with its arguments as it could be typed, with any password hidden.
    pub(super) fn written(&self, arguments: &[Value]) -> String {
        let argument = |((_, kind), value): (&(String, Type), &Value)| {
            if *kind == Type::Password { "***".into() } else { call::format_value(value) }
        };
        format!("{}({})", self.name, self.fields.iter().zip(arguments).map(argument).collect::<Vec<_>>().join(", "))
    }
}

impl Society {
    /// Sends a message from the surrounding game about a person, as declared in [`Senses`](crate::Senses). Nothing
    /// happens unless the person's scene accepts that message now.
    pub fn report(&mut self, message: &str, person: &str, details: &[&str]) {
        let arguments = [person].iter().chain(details).map(|text| Value::from(*text)).collect();
        self.run_step(Step::Report { message: message.into(), arguments }).ok();
    }

    pub(super) fn hear_report(&mut self, message: &str, arguments: &[Value]) -> StepResult {
        let person = arguments.first().map_or("", Value::text);
        self.speak(&Speaker { role: None, ..self.speaker(person)? }, message, arguments)
    }

    pub(super) fn speaker(&self, person: &str) -> StepResult<Speaker> {
        let visit = self.visit(person).filter(|visit| visit.away_since.is_none());
        let visit = visit.ok_or(Reason::NotInInstitution)?;
        let scene = visit.scene().ok_or(Reason::InTransition)?;
        Ok(Speaker { scene, name: person.into(), role: Some(visit.role.clone()) })
    }

    pub(super) fn context_of(&self, speaker: &Speaker) -> StepResult<RuleContext> {
        let context = RuleContext::new(self.rules(&speaker.scene.institution)?, Some(speaker.scene.clone()))
            .for_person(&speaker.name);
        Ok(context.with([("sender".into(), speaker.name.as_str().into())]))
    }

    /// Returns the arcs that could accept a message from this speaker now, ignoring their guards. Fails if there are
    /// none.
    pub(super) fn arcs_for<'r>(
        &self,
        rules: &'r Rules,
        speaker: &Speaker,
        message: &str,
    ) -> StepResult<Vec<(&'r Arc, &'r Utterance)>> {
        let (_, _, progress) = self.look_up(&speaker.scene)?;
        let scene = rules.scene(&speaker.scene.scene).ok_or(Reason::NoSuchScene)?;
        let mut arcs = with_message(scene, message);
        if arcs.is_empty() {
            let reason = match rules.scenes.iter().find(|other| !with_message(other, message).is_empty()) {
                Some(other) => Reason::WrongScene { message, scene: &scene.name, other: &other.name },
                None => Reason::NotSaidAnywhere { message, scene: &scene.name },
            };
            return Err(reason.into());
        }
        let senders = &arcs[0].1.senders;
        arcs.retain(|(_, utterance)| speaker.may_send(rules, utterance));
        if arcs.is_empty() {
            return Err(Reason::WrongRole { message, roles: senders }.into());
        } else if progress.paused_since.is_some() {
            return Err(Reason::Paused(&scene.name).into());
        } else if speaker.role.is_some() {
            self.check_not_barred(rules, &speaker.name, message)?;
        }
        let (mut arcs, later): (Vec<_>, _) = arcs.into_iter().partition(|(arc, _)| arc.from.contains(&progress.state));
        if arcs.is_empty() {
            let states = later.iter().flat_map(|(arc, _)| &arc.from).map(String::as_str).collect();
            return Err(Reason::WrongState { scene: &scene.name, state: &progress.state, message, states }.into());
        } else if !progress.is_running
            && let Some(shortfall) = self.shortfall(&speaker.scene)
        {
            arcs.retain(|(arc, _)| arc.to.is_none());
            if arcs.is_empty() {
                return Err(shortfall.into());
            }
        }
        Ok(arcs)
    }

    pub(super) fn speak(&mut self, speaker: &Speaker, message: &str, arguments: &[Value]) -> StepResult {
        let spoken = self.context_of(speaker)?;
        let rules = spoken.rules.clone();
        let message =
            rules.message(message).filter(|it| it.fields.len() == arguments.len()).ok_or(Reason::NoSuchMessage)?;
        for ((field, kind), value) in message.fields.iter().zip(arguments) {
            kind.validate(value).map_err(|cause| Reason::BadValue { field, cause })?;
        }
        let attempts = self.arcs_for(&rules, speaker, &message.name)?.into_iter().map(|(arc, utterance)| {
            let context = spoken.with(utterance.pattern.bind(arguments));
            self.pass_guards(&context, &arc.guards).map(|()| (arc, utterance, context))
        });
        let (arc, utterance, context) =
            first_that_works(attempts).unwrap_or_else(|| Err(Reason::NoArcAccepts.into()))?;

        let (receiver, mut addressees) = self.receivers(&context, speaker, &utterance.receiver)?;
        if speaker.role.is_some() && !addressees.contains(&speaker.name) {
            addressees.push(speaker.name.clone());
        }
        let named = message.fields.iter().map(|(field, _)| field.clone()).zip(arguments.iter().cloned());
        self.log(Record {
            by: if speaker.role.is_some() { speaker.name.clone() } else { "world".into() },
            is_scripted: speaker.role.is_none(),
            role: speaker.role.clone().unwrap_or_default(),
            particle: message.particle.clone(),
            message: message.written(arguments),
            text: self.fill(&spoken.with(named), &message.text),
            receiver,
            addressees,
            ..speaker.scene.record(RecordKind::Message)
        });
        self.follow_arc(&context, &speaker.scene, arc)?;
        if speaker.role.is_some() {
            self.discharge(&rules, &speaker.name, message, arguments)?;
        }
        self.create_obligations(&spoken, &speaker.scene, &message.name, arguments)
    }

    pub(super) fn follow_arc(&mut self, context: &RuleContext, scene: &Instance, arc: &Arc) -> StepResult {
        // Charge for the scene's variables, since its whole row is copied and stored again.
        cost::count(self.look_up(scene)?.2.variables.values().map(Value::cost).sum());
        self.apply(context, &arc.effects)?;
        self.renew_stall_timer(scene, arc);
        if let Some(state) = &arc.to {
            self.enter_state(scene, state);
        }
        Ok(())
    }

    /// Returns the audit log's description of a message's receivers, such as `role buyer`, and their names. The names
    /// are only of people in the speaker's instance of the scene.
    fn receivers(
        &self,
        context: &RuleContext,
        speaker: &Speaker,
        receiver: &Receiver,
    ) -> StepResult<(String, Vec<String>)> {
        let mut here: Vec<_> = self.visitors(&speaker.scene).collect();
        let described = match receiver {
            Receiver::All => "all".into(),
            Receiver::Role(role) => {
                here.retain(|(_, visit)| context.rules.counts_as(&visit.role, role));
                format!("role {role}")
            }
            Receiver::People(people) => {
                let people = self.evaluate(context, people)?.people();
                here.retain(|(name, _)| people.contains(name));
                format!("person {}", people.iter().map(|person| name::shown(person)).collect::<Vec<_>>().join(", "))
            }
        };
        Ok((described, here.into_iter().map(|(name, _)| name.clone()).collect()))
    }
}

fn with_message<'r>(scene: &'r Scene, message: &str) -> Vec<(&'r Arc, &'r Utterance)> {
    let spoken = scene.arcs.iter().filter_map(|arc| Some((arc, arc.utterance()?)));
    spoken.filter(|(_, utterance)| utterance.pattern.message == message).collect()
}
