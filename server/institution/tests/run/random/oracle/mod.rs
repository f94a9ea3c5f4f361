//! What the three rule files mean, written out again. It follows the records, and keeps books of its own.

pub mod building;
mod club;
mod ledger;
mod market;
mod show;

use std::collections::{BTreeMap, BTreeSet};

use courtyard_institution::{Books, Changes, Order, Party, Record, RecordKind, Society};

use super::crowd::Action;
use super::{Tally, Verdict};
use crate::fixture::{CREDIT, PASSWORD};
use building::{Visitor, is_staff};
use ledger::{Debt, Ledger, MONEY};

pub struct Oracle<'a> {
    pub tally: &'a mut Tally,
    now: u64,
    last_record: u64,
    visitors: BTreeMap<String, Visitor>,
    /// By person and institution.
    appointments: BTreeMap<(String, String), String>,
    settings: BTreeMap<String, i64>,
    /// Scenes, and since when.
    paused: BTreeMap<String, u64>,
    ledger: Ledger,
    /// The oldest first.
    debts: Vec<Debt>,
    /// Those whom the step under way must put outside.
    to_expel: BTreeSet<String>,
    market: market::Market,
    show: show::Show,
    club: club::Club,
}

/// A message, taken apart.
struct Said<'r> {
    name: &'r str,
    values: Vec<&'r str>,
    record: &'r Record,
}

impl Said<'_> {
    fn number(&self, index: usize) -> i64 {
        self.values[index].parse().unwrap()
    }
}

impl<'a> Oracle<'a> {
    pub fn new(tally: &'a mut Tally) -> Self {
        let settings = [
            ("step", 5),
            ("penalty", 20),
            ("most_collisions", 3),
            ("SimpleInstitution.seconds", 2),
            ("calls", 5),
            ("prize", 100),
            ("stake", 7),
        ];
        let settings = settings.map(|(name, value)| (name.into(), value)).into();
        Self {
            tally,
            now: 0,
            last_record: 0,
            visitors: Default::default(),
            appointments: Default::default(),
            settings,
            paused: Default::default(),
            ledger: Default::default(),
            debts: Default::default(),
            to_expel: Default::default(),
            market: Default::default(),
            show: Default::default(),
            club: Default::default(),
        }
    }

    pub fn is_present(&self, person: &str) -> bool {
        self.ledger.knows(person) && self.visitors.get(person).is_none_or(|it| it.away_since.is_none())
    }

    /// Follows what an action brought about, and compares whatever either side has changed.
    pub fn witness(&mut self, action: &Action, now: u64, changes: &Changes, society: &Society) -> Verdict {
        self.now = now;
        for step in changes.records.chunk_by(|_, next| next.step.is_none()) {
            for record in step {
                self.last_record += 1;
                ensure!((record.number, record.at) == (self.last_record, now), "it is out of order: {record:?}");
                self.follow(action, record, society).map_err(|complaint| format!("{complaint}: {record:?}"))?;
            }
            ensure!(self.to_expel.is_empty(), "{:?} should have been expelled", self.to_expel);
            self.close_empty_rooms();
        }
        if matches!(action, Action::Wait(_)) {
            ensure!(!self.debts.iter().any(|it| self.is_overdue(it)), "an overdue obligation is still open");
            let mut unheld = self.visitors.values().filter(|it| !self.paused.contains_key(it.place));
            ensure!(!unheld.any(|it| it.has_lapsed(now)), "a seat is kept past its grace");
        }
        let holders = changes.credit.keys().chain(changes.goods.keys().map(|(holder, _)| holder));
        let mut people = self.ledger.take_touched();
        people.extend(holders.filter_map(|it| if let Party::Person(name) = it { Some(name.clone()) } else { None }));
        people.iter().try_for_each(|person| self.ledger.compare(person, society))?;
        changes.visits.keys().try_for_each(|person| self.compare_visit(person, society))
    }

    /// Compares everything.
    pub fn audit(&self, books: &Books, society: &Society) -> Verdict {
        ledger::check_balance(books)?;
        for person in society.people() {
            self.ledger.compare(person, society)?;
            self.compare_visit(person, society)?;
            self.compare_debts(person, society)?;
        }
        for (instance, progress) in &books.scenes {
            let state = match instance.scene.as_str() {
                "Trade" => self.market.state,
                "Ring" => self.show.state,
                "Table" if self.club.games.contains(&instance.number) => "playing",
                "Table" => "waiting",
                _ => "open",
            };
            ensure!(progress.state == state, "{instance:?} is in the state {}, and not {state}", progress.state);
        }
        Ok(())
    }

    fn follow(&mut self, action: &Action, record: &Record, society: &Society) -> Verdict {
        match (record.kind, action) {
            (RecordKind::Move, Action::Walk { place, .. }) => self.follow_move(record, place)?,
            (RecordKind::Message, _) => self.hear(record, action)?,
            (RecordKind::Timeout, Action::Wait(_)) => {
                ensure!(!self.paused.contains_key(&record.place), "a paused scene timed out");
                if record.place == "Trade" { self.close_bidding()? } else { self.move_show_on()? }
            }
            (RecordKind::Sanction, Action::Wait(_)) => self.sanction(record)?,
            (RecordKind::Expulsion, _) => self.expel(&record.by)?,
            (RecordKind::Restart, _) => self.abandon(record)?,
            (RecordKind::Host, Action::Host(order)) => self.obey(order, society)?,
            (RecordKind::Presence, Action::Join) => {
                self.ledger.open(&record.by, CREDIT);
                self.visitors.entry(record.by.clone()).and_modify(|it| it.away_since = None);
            }
            (RecordKind::Presence, Action::DropOut) => self.visitor(&record.by)?.away_since = Some(record.at),
            (RecordKind::Fact, Action::HaveDog(has_one)) => self.visitor(&record.by)?.has_dog = *has_one,
            (RecordKind::Use, Action::Use(good)) => {
                self.ledger.add(&record.by, good, -1)?;
                self.tally.note("used good");
            }
            (RecordKind::Opening, Action::Restart) => {
                for it in self.visitors.values_mut() {
                    it.away_since.get_or_insert(record.at);
                }
                for debt in &mut self.debts {
                    let grace = if debt.scene() == "Hall" { 20_000 } else { 60_000 };
                    debt.due = debt.due.map(|due| due.max(record.at + grace));
                }
                self.tally.note(if record.text.contains("new rule") { "restart with an edit" } else { "restart" });
            }
            (RecordKind::Notice, _) if record.text.starts_with("Your group") => self.gather(&record.by)?,
            (RecordKind::Notice | RecordKind::Obligation | RecordKind::Discharge, _) => {
                ensure!(record.addressees.iter().all(|it| *it == record.by), "it is told to others");
            }
            _ => return Err("the action cannot have caused this".into()),
        }
        Ok(())
    }

    fn hear(&mut self, record: &Record, action: &Action) -> Verdict {
        let (name, values) = record.message.trim_end_matches(')').split_once('(').unwrap();
        let said = Said { name, values: values.split(", ").collect(), record };
        ensure!(!self.paused.contains_key(&record.place), "it was said in a paused scene");
        if record.is_scripted {
            let is_taken = |(_, it): (&String, &Visitor)| it.role == record.role && it.away_since.is_none();
            ensure!(
                !is_staff(&record.role) || !self.room(&record.place, record.instance).any(is_taken),
                "a person has the role"
            );
        } else {
            let sender = self.visitors.get(&record.by).filter(|it| it.away_since.is_none());
            let is_there = |it: &Visitor| it.is_in(&record.place, record.instance) && it.role == record.role;
            ensure!(sender.is_some_and(is_there), "the sender is not there in that role");
            self.check_unbarred(&record.by, name)?;
            if is_staff(&record.role) && record.place == "Trade" {
                self.tally.note("person as staff");
            }
        }
        self.check_hearers(&said)?;
        self.tally.note(name);
        match (record.place.as_str(), action) {
            ("Registration", Action::Say(typed)) => {
                ensure!(
                    name == "Login" && said.values[0] == record.by && typed.contains(PASSWORD),
                    "it is a wrong login"
                );
                ensure!(!format!("{record:?}").contains(PASSWORD), "the password is logged");
                self.visitor(&record.by)?.is_logged_in = true;
                Ok(())
            }
            ("Trade", _) => self.hear_in_market(&said),
            ("Ring", _) => self.hear_in_ring(&said),
            _ => self.hear_in_club(&said),
        }
    }

    fn check_hearers(&self, Said { name, values, record }: &Said) -> Verdict {
        let hears = |(person, visitor): &(&String, &Visitor)| match *name {
            _ if **person == record.by => true,
            "Login" => visitor.role == "receptionist",
            "Bid" | "Pay" => visitor.role == "auctioneer",
            "Buy" => visitor.role == "steward",
            "Gift" | "Whisper" => *person == values[0],
            _ => true,
        };
        let hearers: Vec<&String> =
            self.room(&record.place, record.instance).filter(hears).map(|(name, _)| name).collect();
        let mut addressees: Vec<&String> = record.addressees.iter().collect();
        addressees.sort();
        ensure!(addressees == hearers, "it should be heard by {hearers:?}");
        Ok(())
    }

    fn obey(&mut self, order: &Order, society: &Society) -> Verdict {
        match order {
            Order::Pause { scene } => _ = self.paused.insert(scene.clone(), self.now),
            Order::Open { scene } => {
                let waited = self.now - self.paused.remove(scene).ok_or("it was not paused")?;
                let held = self.debts.iter_mut().filter(|it| it.scene() == scene);
                for it in held {
                    it.due = it.due.map(|due| due + waited);
                }
                for held in self.visitors.values_mut().filter(|it| it.place == scene && it.has_lapsed(self.now)) {
                    held.away_since = Some(self.now);
                }
            }
            Order::Reset { scene } => [1, 2].into_iter().for_each(|instance| self.reset(scene, instance)),
            Order::Set { setting, value } => _ = self.settings.insert(setting.clone(), value.parse().unwrap()),
            Order::Credit { people, amount } => {
                self.ledger.add(&people[0], MONEY, amount - self.ledger.credit(&people[0]))?
            }
            Order::Appoint { person, role } => self.appoint(person, role, society)?,
            Order::Dismiss { person } => self.dismiss(person, society)?,
            _ => return Err("it is an unknown order".into()),
        }
        Ok(())
    }

    fn reset(&mut self, scene: &str, instance: u32) {
        match scene {
            "Trade" => self.market = Default::default(),
            "Ring" => self.show = Default::default(),
            "Table" => _ = self.club.games.remove(&instance),
            _ => {}
        }
    }

    /// A scene starts again only for want of people.
    fn abandon(&mut self, record: &Record) -> Verdict {
        let count = |role| self.room(&record.place, record.instance).filter(|(_, it)| it.role == role).count();
        let has_cause = match record.place.as_str() {
            "Trade" => count("buyer") == 0 || self.has_lost_a_bidder(),
            "Ring" => count("handler") == 0,
            _ => count("player") < 2,
        };
        ensure!(has_cause, "it started again for no reason");
        self.reset(&record.place, record.instance.unwrap());
        self.tally.note("scene abandoned");
        Ok(())
    }

    fn close_empty_rooms(&mut self) {
        for (scene, instance) in [("Trade", 1), ("Ring", 1), ("Table", 1), ("Table", 2)] {
            if self.room(scene, Some(instance)).next().is_none() {
                self.reset(scene, instance);
            }
        }
        self.break_up_groups();
    }
}
