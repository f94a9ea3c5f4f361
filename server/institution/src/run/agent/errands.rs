//! Running an errand: what the agent says next, and how it tallies what it hears.

use serde::{Deserialize, Serialize};

use super::super::context::RuleContext;
use super::super::{Progress, Record, RecordKind, Society, Step, StepError, StepResult};
use super::goals::{Goal, Objective};
use crate::Value;
use crate::errand::{Errand, ErrandLine, TRIED};

/// Maximum number of lines in the report that an agent makes of an errand. Beyond it, the oldest line that does not
/// tell of a win is dropped.
const MAX_NOTES: usize = 40;
/// Time, in milliseconds, that an agent on an errand waits before it repeats a message that was refused.
const RETRY_MS: u64 = 2000;
/// How long, in milliseconds, an agent keeps retrying a refused message in one state of the scene before it gives the
/// errand up.
const PATIENCE_MS: u64 = 90_000;
/// Length in bytes beyond which no more items are appended to a line of an errand's report that lists them.
const MAX_LIST_BYTES: usize = 400;

/// An agent's progress on an errand: how many things it has won (such as lots at an auction), what it has spent, and
/// the lines of its report. It is stored as JSON, so a field may be added but never changed.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    won: u32,
    spent: i64,
    /// Whether the agent has said one of the errand's messages, such as a bid, and has yet to hear the outcome.
    tried: bool,
    /// Whether the agent has won something on its errand, such as a lot at an auction, and has yet to pay for it.
    owes: bool,
    turn: Attempts,
    /// The lines of the agent's report on the errand, each with whether it tells of something won.
    notes: Vec<(String, bool)>,
}

/// What an agent on an errand has tried since the scene entered its current state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Attempts {
    /// The time at which the scene entered its current state, in milliseconds of world time.
    since: u64,
    /// Indices, among the errand's `lines`, of the messages that the agent has had accepted since the scene entered its
    /// current state.
    said: Vec<usize>,
    /// Index, among the errand's `lines`, of the message that the agent last tried to say.
    trying: usize,
    first_try: Option<u64>,
    next_try: u64,
    /// The reason why the agent's last attempt to say one of the errand's messages failed.
    obstacle: String,
}

impl Tally {
    /// Records that the scene accepted the message which [`Society::errand_line`] last gave the agent to say.
    pub fn speak(&mut self) {
        self.turn.said.push(self.turn.trying);
        self.tried = true;
        self.turn.first_try = None;
        self.turn.next_try = 0;
    }

    /// Records why the agent could not say the message that [`Society::errand_line`] last chose, and notes that in the
    /// errand's report. The message will be tried again.
    pub fn thwart(&mut self, obstacle: String) {
        self.note(obstacle.clone());
        self.turn.obstacle = obstacle;
    }

    /// Returns whether stopping the errand now would leave something unfinished: an outcome to hear, or something won
    /// to pay for.
    pub fn is_committed(&self) -> bool {
        self.tried || self.owes
    }

    pub fn is_done(&self, goal: &Goal) -> bool {
        self.won >= goal.quantity && !self.owes
    }

    /// Returns whether the errand has spent all the credit that its order allowed, and has no outcome left to hear and
    /// nothing left to pay for.
    pub fn is_spent(&self, goal: &Goal) -> bool {
        goal.budget.is_some_and(|budget| self.spent >= budget) && !self.is_committed()
    }

    /// Summarises what the errand has won and spent, such as `1 of 2 won, for 35 credit`.
    pub fn score(&self, goal: &Goal) -> String {
        match self.won {
            0 => "nothing won".into(),
            won => format!("{won} of {} won, for {} credit", goal.quantity, self.spent),
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(|(note, _)| note.as_str())
    }

    pub fn note(&mut self, text: String) {
        if self.notes.last().is_none_or(|(last, _)| *last != text) {
            self.add(text, false);
        }
    }

    /// Appends an item to the line of the errand's report that starts with `beginning`, or else adds such a line.
    pub fn note_in_list(&mut self, beginning: &str, item: &str) {
        match self.notes.iter_mut().find(|(note, _)| note.starts_with(beginning)) {
            Some((note, _)) if note.len() > MAX_LIST_BYTES || note.ends_with(&format!(" {item}")) => {}
            Some((note, _)) => *note += &format!(", {item}"),
            None => self.add(format!("{beginning} {item}"), false),
        }
    }

    fn add(&mut self, text: String, is_win: bool) {
        if self.notes.len() >= MAX_NOTES {
            self.notes.remove(self.notes.iter().position(|(_, is_win)| !is_win).unwrap_or(0));
        }
        self.notes.push((text, is_win));
    }
}

impl Society {
    /// Returns the message that an agent on an errand should say now, if the budget and the person's credit allow it.
    /// Tell the tally whether it was accepted. An error says why the errand can get no further.
    #[doc(hidden)]
    pub fn errand_line(&self, person: &str, goal: &Goal, tally: &mut Tally) -> Result<Option<String>, String> {
        let Some((errand, context)) = self.on_errand(person, goal, tally) else { return Ok(None) };
        let progress = context.scene.as_ref().and_then(|scene| self.look_up(scene).ok()).map(|(.., progress)| progress);
        let Some(progress) = progress else { return Ok(None) };
        if tally.owes || tally.won >= goal.quantity || progress.paused_since.is_some() {
            return Ok(None);
        }
        let turn = if tally.turn.since == progress.since {
            tally.turn.clone()
        } else {
            Attempts { since: progress.since, ..Attempts::default() }
        };
        if self.now < turn.next_try {
            return Ok(None);
        }
        let mut unsaid = errand.lines.iter().enumerate().filter(|(index, _)| !turn.said.contains(index));
        let due = unsaid.find_map(|(index, line)| Some((index, self.due_line(&context, progress, line).transpose()?)));
        let Some((index, due_line)) = due else { return Ok(None) };

        let first_try = turn.first_try.or(Some(self.now));
        let next_try = self.now + RETRY_MS;
        tally.turn = Attempts { first_try, next_try, trying: index, ..turn };
        if first_try.is_some_and(|first| self.now >= first + PATIENCE_MS) {
            return Err(tally.turn.obstacle.clone());
        }
        let (written, cost) = due_line.map_err(StepError::public_reason)?;
        let left = goal.budget.map(|budget| budget - tally.spent);
        let credit = self.credit(person);
        match left.filter(|left| cost > *left) {
            Some(left) => tally.thwart(format!("Held back {written}: only {left} of the budget is left")),
            None if cost > credit => tally.thwart(format!("Held back {written}: you have only {credit} credit")),
            None => return Ok(Some(written)),
        }
        Ok(None)
    }

    /// Returns one of an errand's messages as the agent would type it, with its cost in credit. Returns `None` if the
    /// scene's state, the message's delay or its condition rules it out for now.
    fn due_line(
        &self,
        context: &RuleContext,
        progress: &Progress,
        line: &ErrandLine,
    ) -> StepResult<Option<(String, i64)>> {
        if !line.states.contains(&progress.state)
            || self.now < progress.since + self.milliseconds(context, &line.after)?
            || !line.test.as_ref().map_or(Ok(true), |test| self.holds(context, test))?
        {
            return Ok(None);
        }
        let values = line.arguments.iter().map(|it| self.evaluate(context, it)).collect::<StepResult<Vec<_>>>()?;
        let cost =
            line.cost.as_ref().map(|cost| self.evaluate(context, cost)).transpose()?.map_or(0, |cost| cost.int());
        Ok(context.rules.message(&line.message).map(|message| (message.written(&values), cost)))
    }

    /// Updates an errand's wins, spending and report from an audit record, if the person is among the record's
    /// addressees and it concerns the errand.
    #[doc(hidden)]
    pub fn errand_hears(&self, person: &str, goal: &Goal, tally: &mut Tally, record: &Record) {
        if goal.errand_time().is_none() || !record.addressees.iter().any(|it| it == person) {
            return;
        }
        if matches!(record.kind, RecordKind::Sanction | RecordKind::Expulsion | RecordKind::Restart) {
            if record.kind != RecordKind::Sanction {
                tally.tried = false;
            }
            tally.note(record.text.clone());
            return;
        }
        let Some((errand, context)) = self.on_errand(person, goal, tally) else { return };
        let (message, values) = match record.step.as_deref().and_then(|step| serde_json::from_str(step).ok()) {
            Some(Step::Say { message, arguments, .. } | Step::Script { message, arguments, .. }) => {
                (message, arguments)
            }
            _ if record.kind == RecordKind::Notice && tally.is_committed() => return tally.note(record.text.clone()),
            _ => return,
        };
        // A win counts only if the agent has spoken, and not if it came from the person's own bid.
        for outcome in errand.outcomes.iter().filter(|it| it.pattern.message == message && (tally.tried || !it.wins)) {
            let context = context.with(outcome.pattern.bind(&values));
            if outcome.test.as_ref().is_none_or(|test| self.holds(&context, test).unwrap_or(false)) {
                let cost = outcome.cost.as_ref().and_then(|cost| self.evaluate(&context, cost).ok());
                tally.spent = tally.spent.saturating_add(cost.map_or(0, |cost| cost.int()));
                tally.tried = false;
                if outcome.wins {
                    tally.won = tally.won.saturating_add(1);
                    tally.owes = true;
                    tally.turn =
                        Attempts { since: tally.turn.since, next_try: self.now + RETRY_MS, ..Attempts::default() };
                }
                tally.add(self.fill(&context, &outcome.text), outcome.wins);
                return;
            }
        }
    }

    /// Returns the goal of saying the message that pays for what an errand has won, with the payment's deadline if it
    /// has one. Returns `None` if nothing is owed, and marks the tally as paid.
    #[doc(hidden)]
    pub fn errand_debt(&self, person: &str, goal: &Goal, tally: &mut Tally) -> Option<(Goal, Option<u64>)> {
        let Objective::Errand(name, ..) = &goal.aim else { return None };
        if !tally.owes {
            return None;
        }
        let rules = self.rules(goal.institution.as_ref()?).ok()?;
        let settles = &rules.errand(name)?.settles;
        let debt = self.obligations_of(rules, person).map(|(_, debt)| debt).find(|debt| settles.contains(&debt.norm));
        tally.owes = debt.is_some();
        let debt = debt?;
        let norm = rules.norm(&debt.norm)?;
        let message = rules.message(&norm.discharged_by.message)?;
        let written = debt.discharge(norm, message);
        Some((Goal::new(written.clone(), Some(rules), Objective::Say(message.name.clone(), written)), debt.due))
    }

    /// Returns a goal's errand and the context for its expressions, or `None` unless the person is in the errand's
    /// scene.
    fn on_errand(&self, person: &str, goal: &Goal, tally: &Tally) -> Option<(&Errand, RuleContext)> {
        let Objective::Errand(name, values, _) = &goal.aim else { return None };
        let rules = self.rules(goal.institution.as_ref()?).ok()?;
        let errand = rules.errand(name)?;
        let scene =
            self.visit(person)?.scene().filter(|it| it.institution == rules.name && it.scene == errand.scene)?;
        let bound = values.clone().into_iter().chain([(TRIED.into(), Value::Bool(tally.tried))]);
        Some((errand, RuleContext::new(rules, Some(scene)).for_person(person).with(bound)))
    }
}
