//! The commands that begin with `account`, and those of `host` that are about people.

use courtyard_protocol::{AccountOrder, Moderation};

use crate::Command;
use crate::words::{first_and_rest, named, unquoted, verb_and_rest};

/// Reads what follows `account`. An error never repeats it, since it may hold a password.
pub(crate) fn parse(text: &str) -> Result<Command, String> {
    let (verb, rest) = verb_and_rest(text);
    Ok(match (verb.as_str(), rest) {
        ("signout", "") => Command::Account(AccountOrder::SignOutElsewhere),
        ("export", folder) if !folder.is_empty() => Command::ExportAccount(unquoted(folder).into()),
        ("delete", password) if !password.is_empty() => {
            Command::Account(AccountOrder::Delete { password: unquoted(password).into() })
        }
        ("password", both) => {
            let misshapen = "write it as: account password OLD NEW, with quotes round one that has a space";
            let is_one = |new: &str| !new.is_empty() && (unquoted(new) != new || !new.contains(char::is_whitespace));
            let (old, new) = first_and_rest(both).filter(|(_, new)| is_one(new)).ok_or(misshapen)?;
            Command::Account(AccountOrder::ChangePassword { old: old.into(), new: unquoted(new).into() })
        }
        _ => return Err(crate::command::one_of("account ")),
    })
}

/// None if the verb is not about people.
pub(crate) fn moderation(verb: &str, rest: &str, form: &str) -> Option<Result<Moderation, String>> {
    let person = named("name", rest);
    let misshapen = || format!("write it as: {form}");
    let invite = |people, days, name| Moderation::Invite { people, days, name };
    Some(match verb {
        "list" => rest.is_empty().then_some(Moderation::List).ok_or_else(misshapen),
        "invite" => match (
            verb_and_rest(rest),
            rest.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>().as_deref(),
        ) {
            ((first, name), _) if first == "for" => {
                named("name", name).map(|it| invite(1, Moderation::USUAL_DAYS, Some(it)))
            }
            (_, Ok([])) => Ok(invite(Moderation::USUAL_PEOPLE, Moderation::USUAL_DAYS, None)),
            (_, Ok(&[people])) => Ok(invite(people, Moderation::USUAL_DAYS, None)),
            (_, Ok(&[people, days])) => Ok(invite(people, days, None)),
            _ => Err(misshapen()),
        },
        "uninvite" if rest.eq_ignore_ascii_case("all") => Ok(Moderation::Uninvite { number: None }),
        "uninvite" => rest.parse().map(|it| Moderation::Uninvite { number: Some(it) }).map_err(|_| misshapen()),
        "kick" | "mute" | "unmute" | "ban" | "unban" | "reset-password" | "revoke" | "announce" if rest.is_empty() => {
            Err(misshapen())
        }
        "kick" => person.map(|person| Moderation::Kick { person }),
        "mute" | "unmute" => person.map(|person| Moderation::Mute { person, is_muted: verb == "mute" }),
        "ban" | "unban" => person.map(|person| Moderation::Ban { person, is_banned: verb == "ban" }),
        "reset-password" => person.map(|person| Moderation::ResetPassword { person }),
        "revoke" => person.map(|person| Moderation::Revoke { person }),
        "announce" => Ok(Moderation::Announce { text: rest.into() }),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_read_whole_and_never_repeated() {
        let change = |old: &str, new: &str| {
            Ok(Command::Account(AccountOrder::ChangePassword { old: old.into(), new: new.into() }))
        };
        assert_eq!("Account  Password a b".parse(), change("a", "b"));
        assert_eq!("account password \"a b\" “c d”".parse(), change("a b", "c d"));
        for line in
            ["account password hunter2", "account password a hunter2 c", "account pasword hunter2 b", "account hunter2"]
        {
            assert!(!line.parse::<Command>().unwrap_err().contains("hunter2"), "{line}");
            assert!(!Command::redact(line, &[]).contains("hunter2"), "{line}");
        }
        assert_eq!(Command::redact("account delete hunter2", &[]), "account delete …");
    }
}
