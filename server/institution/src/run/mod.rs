//! The runtime that enforces institutions' rules. Every change is one [`Step`], which is carried out whole or not at
//! all.

mod agent;
mod books;
mod clock;
mod context;
mod doors;
mod drafts;
mod effects;
mod groups;
mod host;
mod norms;
mod presence;
mod record;
mod refusal;
mod reopen;
mod replay;
mod route;
mod scenes;
mod speech;
mod stall;
mod transient_state;
mod views;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

pub use agent::{Deed, Goal, GoalForm, Opening, ReachabilityGraph, Tally};
pub use books::{Books, Changes, Instance, Obligation, Override, Party, Progress, Visit};
pub use doors::Passage;
pub use drafts::Draft;
pub use host::Order;
pub use record::{Record, RecordKind, Transfer};
pub use refusal::Refusal;
pub use reopen::Conflicts;
pub use replay::Checkpoint;
pub use transient_state::TransientState;
pub use views::{Board, Field, FieldKind, Member, Owed, Sayable, Setting};

use crate::budget::Cost;
use crate::{Rules, cost};
use books::Tables;
use clock::{LineAttempt, SceneBudget};
use context::SeededRandom;
use record::Step;
use refusal::{Reason, StepError, StepResult};

/// Number of recent faults (rules that failed to run) that are remembered, so that each is reported only once.
const MAX_FAULTS: usize = 50;
/// The latest possible world time, in milliseconds. The clock stops here, so that adding a delay to it cannot overflow.
const END_OF_TIME: u64 = 1 << 60;

/// The running institutions of one world, with the people, credit and goods that they share.
///
/// It has no clock and no disk: call [`Society::advance`] as time passes, and show people what
/// [`Society::take_changes`] returns. A person is named by a text that holds no invisible character.
#[derive(Clone, Debug)]
pub struct Society {
    institutions: Vec<Arc<Rules>>,
    tables: Tables,
    now: u64,
    dice: SeededRandom,
    /// The audit records of the step (one atomic change to the books) that is being carried out.
    records: Vec<Record>,
    unsaved: Changes,
    /// The lines of scripted staff that have been refused, each with the time of the refusal and its message's name.
    /// None is tried again while its scene stays in the same state.
    refused_cues: BTreeMap<LineAttempt, (u64, String)>,
    /// The budget that limits how much rule evaluation each institution's scenes may do, by the institution's name.
    budgets: BTreeMap<String, SceneBudget>,
    faults: VecDeque<String>,
    unreported_faults: usize,
}

impl Society {
    /// Opens a society from saved books, or a new one from `Books::default()`. The seed decides all that the rules
    /// leave to chance. `now` is in milliseconds, and must continue from the time at which the books were saved.
    ///
    /// Everybody who was inside has dropped out, and takes up their visit again at [`Society::join`].
    ///
    /// # Errors
    ///
    /// If two institutions have one name, or the rules have been edited in a way that the books cannot follow, such as
    /// by taking away a scene that is under way.
    pub fn open(institutions: Vec<Rules>, books: Books, seed: u64, now: u64) -> Result<Self, Conflicts> {
        let is_unchanged = books.match_rules(&institutions);
        let files = (!is_unchanged).then(|| institutions.iter().map(|rules| rules.source.clone()).collect());
        let mut society = Self { now: now.min(END_OF_TIME), ..Self::with(books) };
        society.install(institutions);
        society.conflicts()?;
        society.run_step(Step::Open { seed, files }).map_err(|error| Conflicts(vec![error.cause()]))?;
        Ok(society)
    }

    /// Returns a copy of all the state that must be saved.
    pub fn books(&self) -> Books {
        self.tables.books()
    }

    /// Returns the number of the latest audit record.
    #[doc(hidden)]
    pub fn last_record(&self) -> u64 {
        self.tables.last_record
    }

    /// Returns all that has happened since the last call. Changes accumulate until they are taken.
    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.unsaved)
    }

    /// Brings this copy of a society up to date with changes taken from the original. A copy that is given only saved
    /// changes is safe to show to people, since a crash cannot take back what it shows.
    #[doc(hidden)]
    pub fn follow(&mut self, changes: &Changes) {
        self.tables.follow(changes);
    }

    /// Returns the latest faults, which are rules that failed to run, oldest first.
    #[doc(hidden)]
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().map(String::as_str)
    }

    /// Returns a sentence for the file's author about each rule that has failed to run since the last call, such as by
    /// dividing by zero.
    pub fn take_faults(&mut self) -> Vec<String> {
        let known = self.faults.len().saturating_sub(std::mem::take(&mut self.unreported_faults));
        self.faults.iter().skip(known).cloned().collect()
    }

    fn with(books: Books) -> Self {
        Self {
            institutions: Vec::new(),
            tables: Tables::new(books),
            now: 0,
            dice: SeededRandom::default(),
            records: Vec::new(),
            unsaved: Default::default(),
            refused_cues: Default::default(),
            budgets: Default::default(),
            faults: Default::default(),
            unreported_faults: 0,
        }
    }

    /// Sets the institutions, sorted by name so that the order of the files cannot change a run.
    fn install(&mut self, institutions: Vec<Rules>) {
        self.institutions = institutions.into_iter().map(Arc::new).collect();
        self.institutions.sort_by(|a, b| a.name.cmp(&b.name));
        self.budgets = self.institutions.iter().map(|rules| (rules.name.clone(), SceneBudget::default())).collect();
    }

    fn rules(&self, institution: &str) -> StepResult<&Arc<Rules>> {
        let found = self.institutions.iter().find(|rules| rules.name == institution);
        found.ok_or_else(|| Reason::NoInstitutionCalled(institution).into())
    }

    /// Carries out one atomic change to the books, within the limit on operations of rule evaluation. If a rule fails
    /// to run, that is recorded for the host.
    fn run_step(&mut self, step: Step) -> StepResult {
        let (outcome, _) = Cost::of(|| self.try_step(step));
        outcome.map_err(|error| self.record_fault(error))
    }

    /// Carries out one change to the books, or undoes all of it on an error. The caller must limit the cost of
    /// evaluating its rules, and record any rule that fails to run.
    fn try_step(&mut self, step: Step) -> StepResult {
        let thrown = self.dice.begin(self.now);
        if let Err(error) = self.carry_out(&step) {
            self.tables.undo();
            self.records.clear();
            self.dice.roll_back(thrown);
            return Err(error.revealed_to_actor(&step));
        }
        self.update_scenes(matches!(step, Step::Open { .. } | Step::Host { .. } | Step::Halt { .. }));
        if let Some(first) = self.records.first_mut() {
            first.step = serde_json::to_string(&step).ok();
        }
        self.tables.last_record += self.records.len() as u64;
        self.tables.keep(&mut self.unsaved);
        self.unsaved.records.append(&mut self.records);
        Ok(())
    }

    fn carry_out(&mut self, step: &Step) -> StepResult {
        match step {
            Step::Open { seed, files } => self.reopen(*seed, files.is_some()),
            Step::Join { person, credit } => self.add_person(person, *credit),
            Step::DropOut { person } => self.mark_away(person),
            Step::Lapse { person } => self.expel(person, "away for too long after dropping out"),
            Step::Move { person, institution, place } => self.pass(person, institution, place.as_deref()),
            Step::Say { person, message, arguments } => self.speak(&self.speaker(person)?, message, arguments),
            Step::Script { scene, script, cue, message, arguments } => {
                self.say_script_line(scene, script, *cue, message, arguments)
            }
            Step::Report { message, arguments } => self.hear_report(message, arguments),
            Step::Fact { person, fact, value } => self.learn_fact(person, fact, value),
            Step::Timeout { scene, arc } => self.time_out(scene, *arc),
            Step::Restart { scene, reason } => self.abandon(scene, reason),
            Step::Halt { scene } => self.halt(scene),
            Step::Sanction { obligation, with_effects } => self.sanction(*obligation, *with_effects),
            Step::Use { person, good } => self.consume(person, good),
            Step::Host { by, order } => self.carry_out_order(by, order),
        }
    }

    /// Returns `error` unchanged. If it says that a rule failed to run, and is not among the recent faults, it is first
    /// recorded for the host.
    fn record_fault(&mut self, error: StepError) -> StepError {
        if let StepError::Fault(fault) = &error
            && !self.faults.contains(fault)
        {
            if self.faults.len() == MAX_FAULTS {
                self.faults.pop_front();
            }
            self.faults.push_back(fault.clone());
            self.unreported_faults += 1;
        }
        error
    }

    /// Adds an audit record to the change that is being carried out, and returns the record's number in the log.
    fn log(&mut self, mut record: Record) -> u64 {
        cost::count(cost::RECORD);
        record.number = self.tables.last_record + 1 + self.records.len() as u64;
        record.at = self.now;
        if crate::name::is_script(&record.by) {
            record.is_scripted = true;
        }
        record.by = crate::name::shown(&record.by).into();
        record.addressees.retain(|name| !crate::name::is_script(name));
        let number = record.number;
        self.records.push(record);
        number
    }

    /// Starts an audit record about a person, filled in with their place and role.
    fn about(&self, kind: RecordKind, person: &str) -> Record {
        let Visit { institution, place, instance, role, .. } =
            self.tables.visits.get(person).cloned().unwrap_or_default();
        Record { kind, institution, place, instance, role, by: person.into(), ..Record::default() }
    }

    fn tell(&mut self, person: &str, text: String) {
        self.log(Record { text, addressees: vec![person.into()], ..self.about(RecordKind::Notice, person) });
    }
}

impl Instance {
    fn record(&self, kind: RecordKind) -> Record {
        let institution = self.institution.clone();
        let place = self.scene.clone();
        Record { kind, institution, place, instance: Some(self.number), ..Record::default() }
    }
}
