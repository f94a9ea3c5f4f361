//! One seeded run: carries out each action, and checks what must hold whatever the rules are.

use courtyard_institution::internal::Checkpoint;
use courtyard_institution::{Books, Changes, Passage, Refusal, Rules, Sayable, Society};

use super::crowd::{Action, Crowd};
use super::oracle::Oracle;
use super::oracle::building::GARDEN;
use super::{Tally, Verdict};
use crate::fixture::{CREDIT, PASSWORD, as_suggested, read, send, senses};

/// Every action is checked by the rows that it changes. This often, all of the books are.
const AUDIT_EVERY: usize = 101;
const REASONS: [&str; 10] = [
    "Trade is full",
    "Ring is full",
    "Hall is full",
    "Gallery is full",
    "Table is full",
    "obligation bars",
    "is incompatible",
    "may leave in",
    "not complete",
    "is paused",
];

pub struct Trial<'a> {
    editions: &'a [Vec<Rules>],
    restarts: usize,
    society: Society,
    /// Has only the changes, as a store does.
    copy: Society,
    steps: Vec<(u64, String)>,
    now: u64,
    oracle: Oracle<'a>,
}

impl<'a> Trial<'a> {
    /// The files as they are, and after an edit that must change nothing.
    pub fn editions(files: &[&str]) -> [Vec<Rules>; 2] {
        [read(files), files.iter().flat_map(|file| read(&[&format!("{file}\n# Edited.")])).collect()]
    }

    pub fn run(editions: &'a [Vec<Rules>], seed: u64, people: usize, actions: usize, tally: &'a mut Tally) -> Verdict {
        let society = Society::open(editions[0].clone(), Books::default(), seed, 0).unwrap();
        let copy = society.clone();
        let oracle = Oracle::new(tally);
        let mut trial = Self { editions, restarts: 0, society, copy, steps: Vec::new(), now: 0, oracle };
        trial.review(&Action::Restart)?;
        let mut crowd = Crowd::new(seed, people);
        for number in 0..actions {
            let (person, action) = crowd.next(&trial.society);
            let verdict = trial.take(&person, &action, number % AUDIT_EVERY == 0);
            verdict.map_err(|complaint| format!("action {number}, {action:?} by {person}: {complaint}"))?;
        }
        ensure!(
            Checkpoint::default().replay(trial.steps, &senses())?.books == trial.society.books(),
            "the log leads to other books"
        );
        Ok(())
    }

    fn take(&mut self, person: &str, action: &Action, is_audited: bool) -> Verdict {
        let before = is_audited.then(|| self.society.books());
        if let Err(refusal) = self.act(person, action, is_audited)? {
            ensure!(self.society.take_changes() == Changes::default(), "a refusal has changes to save");
            ensure!(before.is_none_or(|before| before == self.society.books()), "a refusal changed the books");
            ensure!(!refusal.message.contains(PASSWORD) && !refusal.reason.contains(PASSWORD), "{refusal:?}");
            for it in REASONS.iter().filter(|it| refusal.reason.contains(*it)) {
                self.oracle.tally.note(it);
            }
        } else {
            self.review(action)?;
        }
        let faults = self.society.take_faults();
        ensure!(faults.is_empty(), "a rule failed: {faults:?}");
        if is_audited {
            let books = self.society.books();
            ensure!(self.copy.books() == books, "the copy has other books");
            self.oracle.audit(&books, &self.copy)?;
        }
        Ok(())
    }

    fn review(&mut self, action: &Action) -> Verdict {
        let changes = self.society.take_changes();
        self.copy.follow(&changes);
        self.oracle.witness(action, self.now, &changes, &self.society)?;
        self.steps.extend(changes.records.into_iter().filter_map(|it| Some((it.at, it.step?))));
        Ok(())
    }

    fn act(&mut self, person: &str, action: &Action, is_audited: bool) -> Result<Result<(), Refusal>, String> {
        let society = &mut self.society;
        match action {
            Action::Walk { institution, place } => return self.walk(person, institution, place),
            Action::Say(typed) => {
                let offered = is_audited.then(|| self.copy.sayables(person));
                let outcome = send(society, person, typed);
                let is_offered = |it: &Sayable| typed.to_lowercase().starts_with(&it.message.to_lowercase());
                ensure!(outcome.is_err() || offered.is_none_or(|it| it.iter().any(is_offered)), "it was not offered");
                return Ok(outcome);
            }
            Action::Press(choice) => return self.press(person, *choice),
            Action::Use(good) => return Ok(society.use_up(person, good)),
            Action::Host(order) => return Ok(society.order("host", order.clone())),
            Action::Join => society.join(person, CREDIT),
            Action::DropOut => society.drop_out(person),
            Action::HaveDog(has_one) => society.observe(person, "dog", if *has_one { "Rex" } else { "" }),
            Action::Answer(trick) => society.report("Answered", person, &[trick]),
            Action::Wait(milliseconds) => {
                self.now += milliseconds;
                society.advance(self.now);
            }
            Action::Restart => {
                self.restarts += 1;
                let rules = self.editions[self.restarts / 8 % self.editions.len()].clone();
                *society = Society::open(rules, self.copy.books(), self.now, self.now).map_err(|it| it.to_string())?;
            }
        }
        Ok(Ok(()))
    }

    /// The door is asked of the copy, since that is what people are shown.
    fn walk(&mut self, person: &str, institution: &str, place: &str) -> Result<Result<(), Refusal>, String> {
        let visit = self.copy.visit(person);
        let to = Some(place).filter(|it| *it != GARDEN);
        let door = self.copy.door(person, institution, visit.map(|it| it.place.as_str()), to);
        let outcome = self.society.walk(person, institution, to);
        let agrees = match (&door, &outcome) {
            (_, Err(_)) if !self.oracle.is_present(person) => true,
            (Passage::Open, Ok(())) | (Passage::NoWay, Err(_)) => true,
            (Passage::Shut(reason), Err(refusal)) => *reason == refusal.reason,
            _ => false,
        };
        ensure!(agrees, "the door was {door:?}, and walking gave {outcome:?}");
        Ok(outcome)
    }

    fn press(&mut self, person: &str, choice: usize) -> Result<Result<(), Refusal>, String> {
        let buttons: Vec<String> = self.copy.sayables(person).iter().filter_map(as_suggested).collect();
        let Some(typed) = buttons.get(choice % buttons.len().max(1)) else { return Ok(Ok(())) };
        let outcome = send(&mut self.society, person, typed);
        // A debt is offered for payment even to somebody who cannot cover it.
        let is_excused = |it: &Refusal| it.reason.contains("does not have") && self.oracle.cannot_cover(person);
        ensure!(outcome.as_ref().err().is_none_or(is_excused), "{typed} was offered, and gave {outcome:?}");
        self.oracle.tally.note("button pressed");
        Ok(outcome)
    }
}
