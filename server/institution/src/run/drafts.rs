//! Reading a message that a person has typed into a [`Draft`], and sending it.

use super::speech::Speaker;
use super::{Party, Reason, Refusal, Society, Step, StepError, StepResult};
use crate::call::{self, Call};
use crate::movement::Movement;
use crate::rules::Message;
use crate::value::{Type, ValueError};
use crate::{Rules, Value, name};

/// A typed message that has been parsed and not yet sent. Get one from [`Society::read`], and give it to
/// [`Society::say`].
#[derive(Clone)]
pub struct Draft {
    message: String,
    arguments: Vec<Value>,
    /// The message as a refusal shows it, with every value hidden if one is a password.
    shown: String,
    /// The message as the audit log will show it, once it is accepted.
    written: String,
    /// The index of the password field, and the text that was typed for it.
    password: Option<(usize, String)>,
}

impl Draft {
    /// Takes out the password that was typed, if the message has such a field. The caller must check the password, and
    /// call [`Draft::vouch`] if it is right.
    pub fn take_password(&mut self) -> Option<String> {
        self.password.as_mut().map(|(_, password)| std::mem::take(password))
    }

    /// Returns the message's name, and its full text as the log would show it. Until the message is accepted, that text
    /// may hold a password that was typed into the wrong field.
    #[doc(hidden)]
    pub fn wording(&self) -> (&str, &str) {
        (&self.message, &self.written)
    }

    /// Confirms that the password which was typed is the sender's.
    pub fn vouch(&mut self) {
        if let Some((field, _)) = &self.password {
            self.arguments[*field] = Value::Bool(true);
        }
    }
}

impl Society {
    /// Parses a message such as `Bid(40)`, in any case and with any spacing. A field that is left out takes the value
    /// that the rules suggest for it.
    ///
    /// # Errors
    ///
    /// If the person is in no scene, there is no such message, or its values do not fit it.
    pub fn read(&self, person: &str, typed: &str) -> Result<Draft, Refusal> {
        let call = Call::parse(typed);
        let message = self.message_named(person, &call);
        let (speaker, rules, message) = message.map_err(|error| error.into_refusal(call::first_word(&call)))?;
        self.draft(&speaker, rules, message, &call).map_err(|error| error.into_refusal(format!("{}(…)", message.name)))
    }

    /// Sends a message from the person for whom it was [read](Society::read).
    ///
    /// # Errors
    ///
    /// If no arc takes it from this person now, a guard or a norm forbids it, or one of its effects cannot be carried
    /// out.
    pub fn say(&mut self, person: &str, Draft { message, arguments, shown, .. }: Draft) -> Result<(), Refusal> {
        self.run_step(Step::Say { person: person.into(), message, arguments })
            .map_err(|error| error.into_refusal(shown))
    }

    /// Finds the message that a call names, in the institution that the person is in.
    fn message_named(&self, person: &str, call: &Call) -> StepResult<(Speaker, &Rules, &Message)> {
        if Movement::named(call.name).is_some() {
            return Err(Reason::TypedMovement.into());
        }
        let speaker = self.speaker(person)?;
        let rules: &Rules = self.rules(&speaker.scene.institution)?;
        let known = rules.messages.iter().filter(|it| !it.is_report).map(|it| it.name.as_str());
        let find = |typed: &str| name::find(typed, known.clone()).and_then(|name| rules.message(name));
        if let Some(message) = find(call.name) {
            return Ok((speaker, rules, message));
        }
        let first_word = call::first_word(call);
        match find(&first_word) {
            Some(meant) => Err(misspelt(meant)),
            None => Err(Reason::UnknownName(name::unknown("message", &first_word, known)).into()),
        }
    }

    /// Reads a call's arguments as the values of a message's fields.
    fn draft(&self, speaker: &Speaker, rules: &Rules, message: &Message, call: &Call) -> StepResult<Draft> {
        let secret = message.fields.iter().position(|(_, kind)| *kind == Type::Password);
        let typed = split(message, call)?;
        let arguments = self.arguments(speaker, message, &typed, secret.is_some());
        // If the message cannot be said here at all, report that in preference to how it was typed.
        let arguments =
            arguments.map_err(|error| self.arcs_for(rules, speaker, &message.name).err().unwrap_or(error))?;
        // A refusal hides every value, since somebody may have typed their password into the wrong field.
        let written = message.written(&arguments);
        let shown = if secret.is_some() { format!("{}(***)", message.name) } else { written.clone() };
        let password = secret.map(|field| (field, typed.get(field).cloned().unwrap_or_default()));
        Ok(Draft { message: message.name.clone(), arguments, shown, written, password })
    }

    fn arguments(
        &self,
        speaker: &Speaker,
        message: &Message,
        typed: &[String],
        has_secret: bool,
    ) -> StepResult<Vec<Value>> {
        let needs_suggestions =
            typed.len() < message.fields.len() || message.fields.iter().any(|(_, kind)| *kind == Type::Person);
        let suggested = if needs_suggestions { self.suggestions(speaker, message)? } else { Vec::new() };
        let argument = |(index, (field, kind)): (usize, &(String, Type))| {
            let suggestion = suggested.get(index).cloned().flatten();
            let value = match (kind, typed.get(index)) {
                // Refuse, because with a comma left out the password would be sent as part of another field.
                (Type::Password, None) => return Err(misspelt(message)),
                (Type::Password, Some(_)) => Ok(Value::Bool(false)),
                (_, None) => return suggestion.ok_or_else(|| misspelt(message)),
                // A form sends back the name that it suggested, which may be a script's as well as a person's.
                (Type::Person, Some(typed)) if suggestion.as_ref().is_some_and(|it| it.to_string() == *typed) => {
                    return suggestion.ok_or_else(|| misspelt(message));
                }
                (Type::Person, Some(typed)) => self.person_called(speaker, typed),
                (_, Some(typed)) => kind.read(typed),
            };
            value.map_err(|cause| {
                let reason =
                    if has_secret { Reason::BadValueBesidePassword(field) } else { Reason::BadValue { field, cause } };
                StepError::from(reason)
            })
        };
        message.fields.iter().enumerate().map(argument).collect()
    }

    /// Finds a person by a typed name: somebody in the speaker's scene, or else anybody who has ever joined.
    fn person_called(&self, speaker: &Speaker, typed: &str) -> Result<Value, ValueError> {
        let actors = self.actors(&speaker.scene);
        let here = actors.iter().map(|actor| actor.name);
        let found = name::find(typed, here.clone()).or_else(|| name::find(typed, self.people()));
        Ok(found.ok_or_else(|| ValueError::UnknownName(name::unknown("person", typed, here)))?.into())
    }

    /// Returns the name of everybody who has ever joined.
    pub fn people(&self) -> impl Iterator<Item = &str> + Clone {
        self.tables
            .credit
            .keys()
            .filter_map(|party| if let Party::Person(name) = party { Some(name.as_str()) } else { None })
    }
}

/// Returns the refusal that shows how a message should be written.
fn misspelt(message: &Message) -> StepError {
    let fields: Vec<&str> = message.fields.iter().map(|(name, _)| name.as_str()).collect();
    let choices = message.fields.iter().filter_map(|(field, kind)| match kind {
        Type::Choice(choice) => Some(format!("; for {field}, {}", name::advice("", choice.options())?)),
        _ => None,
    });
    Reason::MessageUsage { message: &message.name, fields, choices: choices.collect() }.into()
}

/// Splits a call's arguments into one text for each field given. A last field that holds text takes all the rest,
/// commas included.
pub(super) fn split(message: &Message, call: &Call) -> StepResult<Vec<String>> {
    let mut rest = call.inside().ok_or_else(|| misspelt(message))?.trim();
    let mut values = Vec::new();
    while !rest.is_empty() {
        let (_, kind) = message.fields.get(values.len()).ok_or_else(|| misspelt(message))?;
        let takes_all =
            values.len() + 1 == message.fields.len() && matches!(kind, Type::Text | Type::Person | Type::Password);
        let (value, after) = if takes_all { call::last_value(rest) } else { call::next_value(rest) };
        values.push(value);
        rest = after.trim();
    }
    Ok(values)
}
