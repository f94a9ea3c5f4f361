//! Messages: finding the arc that accepts one, and following it.

use super::frame::{Frame, first_that_works};
use super::{Instance, Outcome, Record, RecordKind, Society, Step, Stop, typed};
use crate::rules::{Arc, Message, Receiver, Scene, Utterance};
use crate::value::Type;
use crate::{Rules, Value, cost, name};

pub(super) struct Speaker {
    pub scene: Instance,
    /// For the world, the person that its report is about.
    pub name: String,
    /// None for the world.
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
    /// As it could be typed, with a password hidden.
    pub(super) fn written(&self, arguments: &[Value]) -> String {
        let argument = |((_, kind), value): (&(String, Type), &Value)| {
            if *kind == Type::Password { "***".into() } else { typed::written(value) }
        };
        format!("{}({})", self.name, self.fields.iter().zip(arguments).map(argument).collect::<Vec<_>>().join(", "))
    }
}

impl Society {
    /// Passes on a message from the world, about a person. Nothing happens unless an arc takes it.
    pub fn report(&mut self, message: &str, person: &str, details: &[&str]) {
        let arguments = [person].iter().chain(details).map(|text| Value::from(*text)).collect();
        self.take(Step::Report { message: message.into(), arguments }).ok();
    }

    pub(super) fn hear_report(&mut self, message: &str, arguments: &[Value]) -> Outcome {
        let person = arguments.first().map_or("", Value::text);
        self.speak(&Speaker { role: None, ..self.speaker(person)? }, message, arguments)
    }

    pub(super) fn speaker(&self, person: &str) -> Outcome<Speaker> {
        let visit = self.visit(person).filter(|visit| visit.away_since.is_none());
        let visit = visit.ok_or("you are not in an institution; walk into its building first")?;
        let scene = visit.scene().ok_or("nothing can be said in a corridor; go on into a room")?;
        Ok(Speaker { scene, name: person.into(), role: Some(visit.role.clone()) })
    }

    pub(super) fn frame_of(&self, speaker: &Speaker) -> Outcome<Frame> {
        let frame =
            Frame::new(self.rules(&speaker.scene.institution)?, Some(speaker.scene.clone())).for_person(&speaker.name);
        Ok(frame.with([("sender".into(), speaker.name.as_str().into())]))
    }

    /// The arcs that could take a message from this speaker now, before their guards. There is at least one.
    pub(super) fn arcs_for<'r>(
        &self,
        rules: &'r Rules,
        speaker: &Speaker,
        message: &str,
    ) -> Outcome<Vec<(&'r Arc, &'r Utterance)>> {
        let (_, _, progress) = self.stage(&speaker.scene)?;
        let scene = rules.scene(&speaker.scene.scene).ok_or("there is no such scene")?;
        let mut arcs = with_message(scene, message);
        if arcs.is_empty() {
            let homes = rules.scenes.iter().filter(|scene| !with_message(scene, message).is_empty());
            let homes = homes.map(|scene| format!("; it can in {}", scene.name)).next().unwrap_or_default();
            return Err(format!("{message} cannot be said in {}{homes}", scene.name).into());
        }
        let senders = &arcs[0].1.senders;
        arcs.retain(|(_, utterance)| speaker.may_send(rules, utterance));
        if arcs.is_empty() {
            return Err(format!("only the role {} may say {message}", senders.join(" or ")).into());
        } else if progress.paused_since.is_some() {
            return Err(Stop::NotYet(format!("{} is paused until the host opens it", scene.name)));
        } else if speaker.role.is_some() {
            self.unbarred(rules, &speaker.name, message)?;
        }
        let (mut arcs, later): (Vec<_>, _) = arcs.into_iter().partition(|(arc, _)| arc.from.contains(&progress.state));
        if arcs.is_empty() {
            let states = later.iter().flat_map(|(arc, _)| &arc.from).map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(Stop::NotYet(format!(
                "{} is in the state {}, and {message} can be said in: {states}",
                scene.name, progress.state
            )));
        } else if let Some(shortfall) = (!progress.is_running).then(|| self.shortfall(&speaker.scene)).flatten() {
            arcs.retain(|(arc, _)| arc.to.is_none());
            if arcs.is_empty() {
                return Err(Stop::NotYet(shortfall));
            }
        }
        Ok(arcs)
    }

    pub(super) fn speak(&mut self, speaker: &Speaker, message: &str, arguments: &[Value]) -> Outcome {
        let spoken = self.frame_of(speaker)?;
        let rules = spoken.rules.clone();
        let message =
            rules.message(message).filter(|it| it.fields.len() == arguments.len()).ok_or("there is no such message")?;
        for ((field, kind), value) in message.fields.iter().zip(arguments) {
            kind.admit(value).map_err(|cause| format!("{field}: {cause}"))?;
        }
        let attempts = self.arcs_for(&rules, speaker, &message.name)?.into_iter().map(|(arc, utterance)| {
            let frame = spoken.with(utterance.pattern.bind(arguments));
            self.pass_guards(&frame, &arc.guards).map(|()| (arc, utterance, frame))
        });
        let (arc, utterance, frame) = first_that_works(attempts).unwrap_or_else(|| Err("no rule accepts it".into()))?;

        let (receiver, mut addressees) = self.receivers(&frame, speaker, &utterance.receiver)?;
        addressees
            .extend((speaker.role.is_some() && !addressees.contains(&speaker.name)).then(|| speaker.name.clone()));
        let named = message.fields.iter().map(|(field, _)| field.clone()).zip(arguments.iter().cloned());
        self.log(Record {
            by: speaker.role.as_ref().map_or("world", |_| &speaker.name).into(),
            is_scripted: speaker.role.is_none(),
            role: speaker.role.clone().unwrap_or_default(),
            particle: message.particle.clone(),
            message: message.written(arguments),
            text: self.fill(&spoken.with(named), &message.text),
            receiver,
            addressees,
            ..speaker.scene.record(RecordKind::Message)
        });
        self.follow_arc(&frame, &speaker.scene, arc)?;
        if speaker.role.is_some() {
            self.discharge(&rules, &speaker.name, message, arguments)?;
        }
        self.oblige(&spoken, &speaker.scene, &message.name, arguments)
    }

    pub(super) fn follow_arc(&mut self, frame: &Frame, scene: &Instance, arc: &Arc) -> Outcome {
        // The scene's whole row is copied and stored again.
        cost::count(self.stage(scene)?.2.variables.values().map(Value::cost).sum());
        self.apply(frame, &arc.effects)?;
        self.renew_patience(scene, arc);
        if let Some(state) = &arc.to {
            self.enter_state(scene, state);
        }
        Ok(())
    }

    /// How the log describes them, and who they are. Nobody outside the instance is among them.
    fn receivers(&self, frame: &Frame, speaker: &Speaker, receiver: &Receiver) -> Outcome<(String, Vec<String>)> {
        let mut here: Vec<_> = self.visitors(&speaker.scene).collect();
        let described = match receiver {
            Receiver::All => "all".into(),
            Receiver::Role(role) => {
                here.retain(|(_, visit)| frame.rules.counts_as(&visit.role, role));
                format!("role {role}")
            }
            Receiver::People(people) => {
                let people = self.evaluate(frame, people)?.people();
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
