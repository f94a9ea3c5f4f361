//! Understanding a message as a person types it.

use super::speech::Speaker;
use super::{Outcome, Party, Refusal, Society, Step};
use crate::read::MOVES;
use crate::rules::Message;
use crate::value::Type;
use crate::{Value, name};

const QUOTES: [(char, char); 4] = [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’')];
pub(super) const COMMAS: [char; 2] = [',', '，'];

/// A message that has been understood, and not yet sent.
#[derive(Clone)]
pub struct Draft {
    message: String,
    arguments: Vec<Value>,
    /// How a refusal shows it.
    shown: String,
    /// How the log shows it, once it is accepted.
    written: String,
    /// Which field is a password, and what was typed for it.
    password: Option<(usize, String)>,
}

impl Draft {
    /// The password that was typed, if the message has such a field. Check it, and call [`Draft::vouch`] if it is right.
    pub fn take_password(&mut self) -> Option<String> {
        self.password.as_mut().map(|(_, password)| std::mem::take(password))
    }

    /// The message's name, and all of it as the log would show it. Until it is accepted, a password may be in the wrong field.
    #[doc(hidden)]
    pub fn wording(&self) -> (&str, &str) {
        (&self.message, &self.written)
    }

    /// Says that the password was the sender's.
    pub fn vouch(&mut self) {
        if let Some((field, _)) = &self.password {
            self.arguments[*field] = Value::Bool(true);
        }
    }
}

impl Society {
    /// Reads `Bid(40)`, in any case and with any spacing. Values that are left out are the suggested ones.
    ///
    /// # Errors
    ///
    /// If the person is in no scene, there is no such message, or its values do not fit it.
    pub fn read(&self, person: &str, typed: &str) -> Result<Draft, Refusal> {
        let typed = typed.trim();
        let (called, inside) =
            typed.split_once(['(', '（']).map_or((typed, None), |(called, rest)| (called, Some(rest)));
        // What follows the name may be a password, whether or not the name is known.
        let first_word: String = called.trim().chars().take_while(|c| name::is_word_char(*c)).take(40).collect();
        self.understand(person, called, &first_word, inside)
            .map_err(|(shown, stop)| stop.refusing(shown.unwrap_or(first_word)))
    }

    /// Sends a message from the person for whom it was [read](Society::read).
    ///
    /// # Errors
    ///
    /// If no arc takes it from this person now, a guard or a norm forbids it, or one of its effects cannot be carried
    /// out.
    pub fn say(&mut self, person: &str, Draft { message, arguments, shown, .. }: Draft) -> Result<(), Refusal> {
        self.take(Step::Say { person: person.into(), message, arguments }).map_err(|stop| stop.refusing(shown))
    }

    fn understand(
        &self,
        person: &str,
        called: &str,
        first_word: &str,
        inside: Option<&str>,
    ) -> Result<Draft, (Option<String>, super::Stop)> {
        if name::find(called, MOVES.into_iter()).is_some() {
            return Err((
                None,
                "walking through a door sends that; walk there, or use: goto PLACE, or Do: before it".into(),
            ));
        }
        let speaker = self.speaker(person).map_err(|stop| (None, stop))?;
        let rules = self.rules(&speaker.scene.institution).map_err(|stop| (None, stop))?;
        let known = rules.messages.iter().filter(|it| !it.is_report).map(|it| it.name.as_str());
        let message = name::find(called, known.clone()).and_then(|name| rules.message(name));
        let message = message.ok_or_else(|| {
            let meant = name::find(first_word, known.clone()).and_then(|name| rules.message(name));
            (None, meant.map_or_else(|| name::unknown("message", first_word, known).into(), misspelt))
        })?;

        let secret = message.fields.iter().position(|(_, kind)| *kind == Type::Password);
        let failed = |stop| (Some(format!("{}(…)", message.name)), stop);
        let typed = split(message, inside.unwrap_or(")")).map_err(failed)?;
        let arguments = self.arguments(&speaker, message, &typed, secret.is_some());
        // Being unable to say it at all matters more than how it was typed.
        let arguments =
            arguments.map_err(|stop| failed(self.arcs_for(rules, &speaker, &message.name).err().unwrap_or(stop)))?;
        // Somebody may have typed their password into the wrong field.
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
    ) -> Outcome<Vec<Value>> {
        let needs_suggestions =
            typed.len() < message.fields.len() || message.fields.iter().any(|(_, kind)| *kind == Type::Person);
        let suggested = needs_suggestions.then(|| self.suggestions(speaker, message)).transpose()?.unwrap_or_default();
        let argument = |(index, (field, kind)): (usize, &(String, Type))| {
            let suggestion = suggested.get(index).cloned().flatten();
            let value = match (kind, typed.get(index)) {
                // With a comma left out, the password would be sent as part of another field.
                (Type::Password, None) => return Err(misspelt(message)),
                (Type::Password, Some(_)) => Ok(Value::Bool(false)),
                (_, None) => return suggestion.ok_or_else(|| misspelt(message)),
                // A form sends back the name that it showed, which may be a script's as well as a person's.
                (Type::Person, Some(typed)) if suggestion.as_ref().is_some_and(|it| it.to_string() == *typed) => {
                    return suggestion.ok_or_else(|| misspelt(message));
                }
                (Type::Person, Some(typed)) => self.person_called(speaker, typed),
                (_, Some(typed)) => kind.read(typed),
            };
            value.map_err(|cause| {
                if has_secret { format!("the {field} is not valid") } else { format!("{field}: {cause}") }.into()
            })
        };
        message.fields.iter().enumerate().map(argument).collect()
    }

    /// Somebody in the scene, or else anybody who has ever joined.
    fn person_called(&self, speaker: &Speaker, typed: &str) -> Result<Value, String> {
        let cast = self.cast(&speaker.scene);
        let here = cast.iter().map(|actor| actor.name);
        let found = name::find(typed, here.clone()).or_else(|| name::find(typed, self.people()));
        Ok(found.ok_or_else(|| name::unknown("person", typed, here))?.into())
    }

    /// Everybody who has ever joined.
    pub fn people(&self) -> impl Iterator<Item = &str> + Clone {
        self.tables
            .credit
            .keys()
            .filter_map(|party| if let Party::Person(name) = party { Some(name.as_str()) } else { None })
    }
}

fn misspelt(message: &Message) -> super::Stop {
    let fields: Vec<&str> = message.fields.iter().map(|(name, _)| name.as_str()).collect();
    let choices = message.fields.iter().filter_map(|(field, kind)| match kind {
        Type::Choice(choice) => Some(format!("; for {field}, {}", name::advice("", choice.options())?)),
        _ => None,
    });
    format!("write it as: {}({}){}", message.name, fields.join(", "), choices.collect::<String>()).into()
}

/// The values in what follows the opening bracket. The last field takes all that is left, commas too.
pub(super) fn split(message: &Message, inside: &str) -> Outcome<Vec<String>> {
    let mut rest = inside.strip_suffix([')', '）']).ok_or_else(|| misspelt(message))?.trim();
    let mut values = Vec::new();
    while !rest.is_empty() {
        let (_, kind) = message.fields.get(values.len()).ok_or_else(|| misspelt(message))?;
        let takes_all =
            values.len() + 1 == message.fields.len() && matches!(kind, Type::Text | Type::Person | Type::Password);
        let (value, after) = quoted(rest).unwrap_or_else(|| {
            let (value, after) = rest.split_once(COMMAS).filter(|_| !takes_all).unwrap_or((rest, ""));
            (value.trim().into(), after)
        });
        values.push(value);
        rest = after.trim();
    }
    Ok(values)
}

/// A value as it could be typed, in quotes if it would otherwise be read as something else.
pub(super) fn written(value: &Value) -> String {
    let text = value.to_string();
    let is_quoted = QUOTES.iter().any(|(open, _)| text.starts_with(*open));
    let needs_quotes = text.is_empty() || is_quoted || text.contains(COMMAS) || text.contains(['(', ')', '"', '\\']);
    if needs_quotes { Value::Text(text).to_toml() } else { text }
}

/// A whole value in quotes, and what follows its comma.
pub(super) fn quoted(text: &str) -> Option<(String, &str)> {
    let (close, inside) = QUOTES.iter().find_map(|&(open, close)| Some((close, text.strip_prefix(open)?)))?;
    let mut value = String::new();
    let mut characters = inside.chars();
    loop {
        match characters.next()? {
            '\\' if characters.as_str().starts_with([close, '\\']) => value.extend(characters.next()),
            c if c == close => break,
            c => value.push(c),
        }
    }
    let after = characters.as_str().trim_start();
    Some((value, if after.is_empty() { after } else { after.strip_prefix(COMMAS)? }))
}
