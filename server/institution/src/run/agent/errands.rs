//! Running an errand: what to say next, and what to make of what is heard.

use serde::{Deserialize, Serialize};

use super::super::frame::Frame;
use super::super::{Outcome, Progress, Record, RecordKind, Society, Step};
use super::goals::{Aim, Goal};
use crate::Value;
use crate::errand::{Errand, Line, TRIED};

/// Past this many, the oldest that are not wins are dropped.
const MOST_NOTES: usize = 40;
/// A line is tried again so often, until the scene has stood in one state for so long without taking it.
const RETRY_MS: u64 = 2000;
const PATIENCE_MS: u64 = 90_000;
const LONGEST_LIST: usize = 400;

/// How far an errand has got. It is stored as JSON, so a field may be added but never changed.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    won: u32,
    spent: i64,
    /// Whether the agent has spoken, and has yet to hear what came of it.
    tried: bool,
    /// Whether a win has yet to be paid for.
    owes: bool,
    turn: Turn,
    /// Each with whether it tells of a win.
    notes: Vec<(String, bool)>,
}

/// What the agent has done in one stay of the scene in a state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Turn {
    /// When the state began.
    since: u64,
    /// The lines that were accepted, and the one that was last tried.
    said: Vec<usize>,
    trying: usize,
    first_try: Option<u64>,
    next_try: u64,
    /// What stopped the last try.
    obstacle: String,
}

impl Tally {
    /// The line that [`Society::errand_line`] gave was accepted.
    pub fn speak(&mut self) {
        self.turn.said.push(self.turn.trying);
        (self.tried, self.turn.first_try, self.turn.next_try) = (true, None, 0);
    }

    /// It was not, and will be tried again.
    pub fn thwart(&mut self, obstacle: String) {
        self.note(obstacle.clone());
        self.turn.obstacle = obstacle;
    }

    /// Whether something has been begun that stopping now would leave unfinished.
    pub fn is_committed(&self) -> bool {
        self.tried || self.owes
    }

    pub fn is_done(&self, goal: &Goal) -> bool {
        self.won >= goal.quantity && !self.owes
    }

    /// Whether no win that costs anything can follow.
    pub fn is_spent(&self, goal: &Goal) -> bool {
        goal.budget.is_some_and(|budget| self.spent >= budget) && !self.is_committed()
    }

    /// Such as `1 of 2 won, for 35 credit`.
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

    /// Adds an item to the list in the note that begins so, or else starts such a note.
    pub fn note_in_list(&mut self, beginning: &str, item: &str) {
        match self.notes.iter_mut().find(|(note, _)| note.starts_with(beginning)) {
            Some((note, _)) if note.len() > LONGEST_LIST || note.ends_with(&format!(" {item}")) => {}
            Some((note, _)) => *note += &format!(", {item}"),
            None => self.add(format!("{beginning} {item}"), false),
        }
    }

    fn add(&mut self, text: String, is_win: bool) {
        if self.notes.len() >= MOST_NOTES {
            self.notes.remove(self.notes.iter().position(|(_, is_win)| !is_win).unwrap_or(0));
        }
        self.notes.push((text, is_win));
    }
}

impl Society {
    /// What an errand would have its agent say now, within the budget and the person's credit. Tell the tally what came
    /// of saying it. An error is why it can get no further.
    #[doc(hidden)]
    pub fn errand_line(&self, person: &str, goal: &Goal, tally: &mut Tally) -> Result<Option<String>, String> {
        let Some((errand, frame)) = self.on_errand(person, goal, tally) else { return Ok(None) };
        let progress = frame.scene.as_ref().and_then(|scene| self.stage(scene).ok()).map(|(.., progress)| progress);
        let is_wanted = !tally.owes && tally.won < goal.quantity;
        let Some(progress) = progress.filter(|it| is_wanted && it.paused_since.is_none()) else { return Ok(None) };
        let turn = Some(&tally.turn).filter(|turn| turn.since == progress.since).cloned();
        let turn = turn.unwrap_or(Turn { since: progress.since, ..Turn::default() });
        if self.now < turn.next_try {
            return Ok(None);
        }
        let mut unsaid = errand.lines.iter().enumerate().filter(|(index, _)| !turn.said.contains(index));
        let due = unsaid.find_map(|(index, line)| Some((index, self.recited(&frame, progress, line).transpose()?)));
        let Some((index, recited)) = due else { return Ok(None) };

        let first_try = turn.first_try.or(Some(self.now));
        let next_try = self.now + RETRY_MS;
        tally.turn = Turn { first_try, next_try, trying: index, ..turn };
        if first_try.is_some_and(|first| self.now >= first + PATIENCE_MS) {
            return Err(tally.turn.obstacle.clone());
        }
        let (written, cost) = recited.map_err(|stop| stop.refusing(String::new()).reason)?;
        let left = goal.budget.map(|budget| budget - tally.spent);
        let credit = self.credit(person);
        match left.filter(|left| cost > *left) {
            Some(left) => tally.thwart(format!("Held back {written}: only {left} of the budget is left")),
            None if cost > credit => tally.thwart(format!("Held back {written}: you have only {credit} credit")),
            None => return Ok(Some(written)),
        }
        Ok(None)
    }

    /// A line as it would be written, and its cost, if it is due.
    fn recited(&self, frame: &Frame, progress: &Progress, line: &Line) -> Outcome<Option<(String, i64)>> {
        if !line.states.contains(&progress.state)
            || self.now < progress.since + self.milliseconds(frame, &line.after)?
            || !line.test.as_ref().map_or(Ok(true), |test| self.holds(frame, test))?
        {
            return Ok(None);
        }
        let values = line.arguments.iter().map(|it| self.evaluate(frame, it)).collect::<Outcome<Vec<_>>>()?;
        let cost = line.cost.as_ref().map(|cost| self.evaluate(frame, cost)).transpose()?.map_or(0, |cost| cost.int());
        Ok(frame.rules.message(&line.message).map(|message| (message.written(&values), cost)))
    }

    /// Adds a record to the tally, if the person was told of it and it bears on the errand.
    #[doc(hidden)]
    pub fn errand_hears(&self, person: &str, goal: &Goal, tally: &mut Tally, record: &Record) {
        if goal.errand_time().is_none() || !record.addressees.iter().any(|it| it == person) {
            return;
        }
        if matches!(record.kind, RecordKind::Sanction | RecordKind::Expulsion | RecordKind::Restart) {
            tally.tried &= record.kind == RecordKind::Sanction;
            return tally.note(record.text.clone());
        }
        let Some((errand, frame)) = self.on_errand(person, goal, tally) else { return };
        let (message, values) = match record.step.as_deref().and_then(|step| serde_json::from_str(step).ok()) {
            Some(Step::Say { message, arguments, .. } | Step::Script { message, arguments, .. }) => {
                (message, arguments)
            }
            _ if record.kind == RecordKind::Notice && tally.is_committed() => return tally.note(record.text.clone()),
            _ => return,
        };
        // What the person wins by their own bid is not the errand's.
        for outcome in errand.outcomes.iter().filter(|it| it.pattern.message == message && (tally.tried || !it.wins)) {
            let frame = frame.with(outcome.pattern.bind(&values));
            if outcome.test.as_ref().is_none_or(|test| self.holds(&frame, test).unwrap_or(false)) {
                let cost = outcome.cost.as_ref().and_then(|cost| self.evaluate(&frame, cost).ok());
                tally.spent = tally.spent.saturating_add(cost.map_or(0, |cost| cost.int()));
                tally.won = tally.won.saturating_add(outcome.wins.into());
                tally.tried = false;
                tally.owes = tally.owes || outcome.wins;
                if outcome.wins {
                    tally.turn = Turn { since: tally.turn.since, next_try: self.now + RETRY_MS, ..Turn::default() };
                }
                return tally.add(self.fill(&frame, &outcome.text), outcome.wins);
            }
        }
    }

    /// The message that meets what a win has left owing, as a goal, and the time at which that is due.
    #[doc(hidden)]
    pub fn errand_debt(&self, person: &str, goal: &Goal, tally: &mut Tally) -> Option<(Goal, Option<u64>)> {
        let Aim::Errand(name, ..) = &goal.aim else { return None };
        let rules = self.rules(goal.institution.as_ref()?).ok().filter(|_| tally.owes)?;
        let settles = &rules.errand(name)?.settles;
        let debt = self.debts(rules, person).map(|(_, debt)| debt).find(|debt| settles.contains(&debt.norm));
        tally.owes = debt.is_some();
        let (debt, norm) = debt.and_then(|debt| Some((debt, rules.norm(&debt.norm)?)))?;
        let message = rules.message(&norm.discharged_by.message)?;
        let written = debt.discharge(norm, message);
        Some((Goal::new(written.clone(), Some(rules), Aim::Say(message.name.clone(), written)), debt.due))
    }

    /// None unless the person is in the errand's scene.
    fn on_errand(&self, person: &str, goal: &Goal, tally: &Tally) -> Option<(&Errand, Frame)> {
        let Aim::Errand(name, values, _) = &goal.aim else { return None };
        let rules = self.rules(goal.institution.as_ref()?).ok()?;
        let errand = rules.errand(name)?;
        let scene =
            self.visit(person)?.scene().filter(|it| it.institution == rules.name && it.scene == errand.scene)?;
        let bound = values.clone().into_iter().chain([(TRIED.into(), Value::Bool(tally.tried))]);
        Some((errand, Frame::new(rules, Some(scene)).for_person(person).with(bound)))
    }
}
