//! The commands that begin with `host`.

use courtyard_protocol::HostOrder;

use crate::words::{dotted, first_and_rest, named, rest_and_last};
use crate::{COMMANDS, Command, account_command};

/// Reads what follows `host`.
pub(crate) fn parse(text: &str) -> Result<Command, String> {
    let (verb, rest) = first_and_rest(text).unwrap_or((text, ""));
    let verb = verb.to_lowercase();
    let mut forms = COMMANDS.iter().map(|(form, _)| *form).filter(|form| form.starts_with("host "));
    let is_its_form = |form: &&str| form.split(' ').nth(1).is_some_and(|verbs| verbs.split('|').any(|it| it == verb));
    let Some(form) = forms.find(is_its_form) else {
        return Err(crate::command::one_of("host "));
    };
    if let Some(order) = account_command::moderation(&verb, rest, form) {
        return order.map(Command::Moderate);
    }
    let misshapen = || format!("write it as: {form}");
    if rest.is_empty() != (verb == "desk") {
        return Err(misshapen());
    }
    let scene = || dotted("scene", rest);
    Ok(Command::Host(match verb.as_str() {
        "open" => HostOrder::Open { scene: scene()? },
        "pause" => HostOrder::Pause { scene: scene()? },
        "reset" => HostOrder::Reset { scene: scene()? },
        "watch" if rest.eq_ignore_ascii_case("off") => HostOrder::Watch { scene: None },
        "watch" => HostOrder::Watch { scene: Some(scene()?) },
        "set" => {
            let (setting, value) = first_and_rest(rest).ok_or_else(misshapen)?;
            HostOrder::Set { setting: dotted("setting", setting)?, value: value.into() }
        }
        "credit" => {
            let (person, amount) = rest_and_last(rest).ok_or_else(misshapen)?;
            let amount = amount.parse().map_err(|_| format!("the amount must be a whole number; {}", misshapen()))?;
            // In quotes, `all` is somebody's name.
            let person = (!person.eq_ignore_ascii_case("all")).then(|| named("name", person)).transpose()?;
            HostOrder::Credit { person, amount }
        }
        "appoint" => {
            let (person, role) = rest_and_last(rest).ok_or_else(misshapen)?;
            HostOrder::Appoint { person: named("name", person)?, role: dotted("role", role)? }
        }
        "dismiss" => HostOrder::Dismiss { person: named("name", rest)? },
        _ => return Ok(Command::Desk),
    }))
}
