//! Running institutions. Every change is one [`Step`], which is carried out whole or not at all.

mod agent;
mod amend;
mod books;
mod clock;
mod doors;
mod effects;
mod frame;
mod groups;
mod host;
mod norms;
mod presence;
mod record;
mod replay;
mod route;
mod speech;
mod stage;
mod stall;
mod transient_state;
mod typed;
mod views;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

pub use agent::{Deed, Goal, GoalForm, Opening, ReachabilityGraph, Tally};
pub use amend::Conflicts;
pub use books::{Books, Changes, Instance, Obligation, Override, Party, Progress, Visit};
pub use doors::Passage;
pub use host::Order;
pub use record::{Record, RecordKind, Transfer};
pub use replay::Checkpoint;
pub use transient_state::TransientState;
pub use typed::Draft;
pub use views::{Board, Field, FieldKind, Member, Owed, Sayable, Setting};

use crate::budget::Cost;
use crate::{Rules, cost};
use books::Tables;
use clock::{Attempt, Pace};
use frame::Dice;
use record::Step;

/// Faults that are remembered, so that each is reported once.
const MOST_FAULTS: usize = 50;
/// The clock stops here, so that adding a delay to it cannot overflow.
const END_OF_TIME: u64 = 1 << 60;

/// Why something was not done. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Refusal {
    /// What was tried, with any secret hidden.
    pub message: String,
    /// Why not, in words for the person who tried.
    pub reason: String,
    /// Whether waiting may be enough.
    pub may_pass: bool,
}

/// Why a step went no further.
#[derive(Debug)]
pub(crate) enum Stop {
    Refused(String),
    NotYet(String),
    /// A room has no seat. A walk ends at its door, and an agent waits there.
    Full(String),
    /// Somebody has too little, or can hold or owe no more. Only they and the host may be told so.
    Means {
        person: String,
        reason: String,
    },
    /// The rule file is at fault.
    Fault(String),
}

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Self::Refused(reason)
    }
}

impl From<&str> for Stop {
    fn from(reason: &str) -> Self {
        Self::Refused(reason.into())
    }
}

impl Stop {
    fn refusing(self, message: String) -> Refusal {
        let may_pass = matches!(self, Self::NotYet(_));
        let reason = match self {
            Self::Means { .. } => "a payment or an obligation that it needs cannot be made".into(),
            // Its cause may quote a variable that nobody is meant to see.
            Self::Fault(_) => "a rule failed, and the host has been told".into(),
            plain => plain.cause(),
        };
        Refusal { message, reason, may_pass }
    }

    /// All that there is to tell, which is for the host.
    fn cause(self) -> String {
        let (Self::Refused(cause)
        | Self::NotYet(cause)
        | Self::Full(cause)
        | Self::Fault(cause)
        | Self::Means { reason: cause, .. }) = self;
        cause
    }

    /// As it may be told to whoever took the step.
    fn seen_after(self, step: &Step) -> Self {
        match (self, step) {
            (Self::Means { person, reason }, Step::Say { person: own, .. } | Step::Use { person: own, .. })
                if person == *own =>
            {
                Self::Refused(reason)
            }
            (Self::Means { reason, .. }, Step::Host { .. }) => Self::Refused(reason),
            (stop, _) => stop,
        }
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// The institutions of one world, and the people, credit and goods that they share.
///
/// It has no clock and no disk: call [`Society::advance`] as time passes, and show people what
/// [`Society::take_changes`] returns. A person is named by a text that holds no invisible character.
#[derive(Clone, Debug)]
pub struct Society {
    institutions: Vec<Arc<Rules>>,
    tables: Tables,
    now: u64,
    dice: Dice,
    /// Those of the step under way.
    records: Vec<Record>,
    unsaved: Changes,
    /// When each was refused, and its message. None is tried twice.
    refused_cues: BTreeMap<Attempt, (u64, String)>,
    /// By institution.
    paces: BTreeMap<String, Pace>,
    faults: VecDeque<String>,
    unreported_faults: usize,
}

impl Society {
    /// Carries on from saved books, or starts from `Books::default()`. The seed decides all that the rules leave to
    /// chance. `now` is in milliseconds, and must go on from the time at which the books were saved.
    ///
    /// Everybody who was inside has dropped out, and takes up their visit again at [`Society::join`].
    ///
    /// # Errors
    ///
    /// If two institutions have one name, or the rules have been edited in a way that the books cannot follow, such as
    /// by taking away a scene that is under way.
    pub fn open(institutions: Vec<Rules>, books: Books, seed: u64, now: u64) -> Result<Self, Conflicts> {
        let is_unchanged = books.are_of(&institutions);
        let files = (!is_unchanged).then(|| institutions.iter().map(|rules| rules.source.clone()).collect());
        let mut society = Self { now: now.min(END_OF_TIME), ..Self::with(books) };
        society.install(institutions);
        society.conflicts()?;
        society.take(Step::Open { seed, files }).map_err(|stop| Conflicts(vec![stop.cause()]))?;
        Ok(society)
    }

    /// A copy of all that must be saved.
    pub fn books(&self) -> Books {
        self.tables.books()
    }

    /// The number of the latest record.
    #[doc(hidden)]
    pub fn last_record(&self) -> u64 {
        self.tables.last_record
    }

    /// All that has happened since the last call. It piles up until it is taken.
    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.unsaved)
    }

    /// Brings a copy up to date. One that follows only what has been saved is safe to show.
    #[doc(hidden)]
    pub fn follow(&mut self, changes: &Changes) {
        self.tables.follow(changes);
    }

    /// The latest rules that failed to run, oldest first.
    #[doc(hidden)]
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().map(String::as_str)
    }

    /// The rules that have failed to run since the last call, as by dividing by zero. Each is a sentence for the file's
    /// author.
    pub fn take_faults(&mut self) -> Vec<String> {
        let known = self.faults.len().saturating_sub(std::mem::take(&mut self.unreported_faults));
        self.faults.iter().skip(known).cloned().collect()
    }

    fn with(books: Books) -> Self {
        Self {
            institutions: Default::default(),
            tables: Tables::new(books),
            now: 0,
            dice: Default::default(),
            records: Default::default(),
            unsaved: Default::default(),
            refused_cues: Default::default(),
            paces: Default::default(),
            faults: Default::default(),
            unreported_faults: 0,
        }
    }

    /// In the order of their names, so that the order of the files cannot change a run.
    fn install(&mut self, institutions: Vec<Rules>) {
        self.institutions = institutions.into_iter().map(Arc::new).collect();
        self.institutions.sort_by(|a, b| a.name.cmp(&b.name));
        self.paces = self.institutions.iter().map(|rules| (rules.name.clone(), Pace::default())).collect();
    }

    fn rules(&self, institution: &str) -> Outcome<&Arc<Rules>> {
        let found = self.institutions.iter().find(|rules| rules.name == institution);
        found.ok_or_else(|| format!("there is no institution called {institution}").into())
    }

    fn take(&mut self, step: Step) -> Outcome {
        Cost::of(|| self.try_step(step)).0.map_err(|stop| self.noting(stop))
    }

    /// Like [`Society::take`], but it is for the caller to limit its cost, and to note a fault.
    fn try_step(&mut self, step: Step) -> Outcome {
        let thrown = self.dice.begin(self.now);
        if let Err(stop) = self.carry_out(&step) {
            self.tables.undo();
            self.records.clear();
            self.dice.take_back(thrown);
            return Err(stop.seen_after(&step));
        }
        self.settle(matches!(step, Step::Open { .. } | Step::Host { .. } | Step::Halt { .. }));
        if let Some(first) = self.records.first_mut() {
            first.step = serde_json::to_string(&step).ok();
        }
        self.tables.last_record += self.records.len() as u64;
        self.tables.keep(&mut self.unsaved);
        self.unsaved.records.append(&mut self.records);
        Ok(())
    }

    fn carry_out(&mut self, step: &Step) -> Outcome {
        match step {
            Step::Open { seed, files } => self.reopen(*seed, files.is_some()),
            Step::Join { person, credit } => self.welcome(person, *credit),
            Step::DropOut { person } => self.mark_away(person),
            Step::Lapse { person } => self.expel(person, "away for too long after dropping out"),
            Step::Move { person, institution, place } => self.pass(person, institution, place.as_deref()),
            Step::Say { person, message, arguments } => self.speak(&self.speaker(person)?, message, arguments),
            Step::Script { scene, script, cue, message, arguments } => {
                self.recite(scene, script, *cue, message, arguments)
            }
            Step::Report { message, arguments } => self.hear_report(message, arguments),
            Step::Fact { person, fact, value } => self.learn_fact(person, fact, value),
            Step::Timeout { scene, arc } => self.time_out(scene, *arc),
            Step::Restart { scene, reason } => self.abandon(scene, reason),
            Step::Halt { scene } => self.halt(scene),
            Step::Sanction { obligation, with_effects } => self.sanction(*obligation, *with_effects),
            Step::Use { person, good } => self.consume(person, good),
            Step::Host { by, order } => self.obey(by, order),
        }
    }

    /// Remembers a fault for the host.
    fn noting(&mut self, stop: Stop) -> Stop {
        if let Stop::Fault(fault) = &stop
            && !self.faults.contains(fault)
        {
            if self.faults.len() == MOST_FAULTS {
                self.faults.pop_front();
            }
            self.faults.push_back(fault.clone());
            self.unreported_faults += 1;
        }
        stop
    }

    /// Adds a record to the step under way, and returns its number.
    fn log(&mut self, mut record: Record) -> u64 {
        cost::count(cost::RECORD);
        record.number = self.tables.last_record + 1 + self.records.len() as u64;
        record.at = self.now;
        record.is_scripted |= crate::name::is_script(&record.by);
        record.by = crate::name::shown(&record.by).into();
        record.addressees.retain(|name| !crate::name::is_script(name));
        let number = record.number;
        self.records.push(record);
        number
    }

    /// A record about a person, with where they are.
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
