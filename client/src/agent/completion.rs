//! Completions for a half-typed order to the agent.

use courtyard_call::{CLOSING_BRACKETS, Call};
use courtyard_link::after_do;
use courtyard_protocol::{GoalForm, name_key};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Completion {
    /// The text that the order box holds once this completion is chosen.
    pub text: String,
    pub label: String,
    pub about: String,
    /// Whether the text is a complete order.
    pub is_whole: bool,
}

fn squeezed(text: &str) -> String {
    name_key(text).replace(char::is_whitespace, "")
}

/// For a half-typed order such as `Buy(cod, 4`, returns the form of the goal that it names, and the text after the
/// opening bracket. Returns `None` if no bracket has been typed, or no goal of that name takes values.
pub(super) fn being_filled<'a>(typed: &'a str, goals: &'a [GoalForm]) -> Option<(&'a GoalForm, &'a str)> {
    let call = Call::parse(after_do(typed).unwrap_or(typed));
    let is_it =
        |goal: &&GoalForm| !goal.blanks.is_empty() && squeezed(Call::parse(&goal.text).name) == squeezed(call.name);
    Some((goals.iter().find(is_it)?, call.typed_so_far()?))
}

/// Lists the completions of a half-typed order: goals that begin with the typed text, then goals that contain it, then
/// goals whose description has a word that begins with it. Inside a bracket, it lists the options for the value being
/// typed.
pub(super) fn completions(typed: &str, goals: &[GoalForm]) -> Vec<Completion> {
    if let Some((goal, inside)) = being_filled(typed, goals) {
        if typed.trim_end().ends_with(CLOSING_BRACKETS) {
            return Vec::new();
        }
        let index = inside.matches(',').count();
        let begun = inside.rsplit(',').next().unwrap_or_default().trim_start();
        let before = typed.rsplit_once(begun).map_or(typed, |(before, _)| before);
        let is_whole = index + 1 == goal.blanks.len();
        let options =
            goal.blanks.get(index).into_iter().flatten().filter(|it| squeezed(it).starts_with(&squeezed(begun)));
        let complete = |option: &String| {
            let text = format!("{before}{option}{}", if is_whole { ")" } else { ", " });
            Completion { text, label: option.clone(), about: String::new(), is_whole }
        };
        return options.map(complete).collect();
    }
    let wanted = squeezed(after_do(typed).unwrap_or(typed));
    let rank = |goal: &GoalForm| match squeezed(&goal.text).find(&wanted) {
        Some(at) => Some(at.min(1)),
        None => name_key(&goal.about)
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| word.starts_with(&wanted))
            .then_some(2),
    };
    let mut matches = Vec::from_iter(goals.iter().filter_map(|goal| Some((rank(goal)?, goal))));
    matches.sort_by_key(|(rank, _)| *rank);
    let complete = |(_, goal): (usize, &GoalForm)| {
        let is_whole = goal.blanks.is_empty();

        let text = if is_whole { goal.text.clone() } else { format!("{}(", Call::parse(&goal.text).name) };
        Completion { text, label: goal.text.clone(), about: goal.about.clone(), is_whole }
    };
    matches.into_iter().map(complete).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_is_completed_from_any_part_and_then_its_values() {
        let goal = |text: &str, blanks| GoalForm { text: text.into(), blanks, ..GoalForm::default() };
        let goals = [
            goal("Buy(fish, limit)", vec![vec!["cod".into(), "salmon".into(), "sardine".into()], vec![]]),
            goal("EnterScene(Meeting)", vec![]),
            goal("Meet()", vec![]),
        ];
        let texts = |typed| Vec::from_iter(completions(typed, &goals).into_iter().map(|it| it.text));
        assert_eq!(texts("do: MEET"), ["Meet()", "EnterScene(Meeting)"]);
        assert_eq!(texts("enter scene (m"), ["EnterScene(Meeting)"]);
        assert_eq!(texts("b"), ["Buy("]);
        assert_eq!(texts("Do: buy（sal "), ["Do: buy（salmon, "]);
        assert_eq!(texts("Do: buy(鱈 "), [""; 0]);
        assert_eq!(texts("buy( sa"), ["buy( salmon, ", "buy( sardine, "]);
        assert_eq!(texts("Buy(cod, 4"), [""; 0]);
    }
}
