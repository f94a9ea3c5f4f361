//! The club: dealings between people, and tables for pairs.

use std::collections::BTreeSet;

use super::building::Visitor;
use super::ledger::{Debt, MONEY};
use super::{Oracle, Said, Verdict};

#[derive(Default)]
pub struct Club {
    /// The tables at which a game is on.
    pub games: BTreeSet<u32>,
    /// The first of a pair to be told that it is complete.
    told: Option<String>,
}

impl Oracle<'_> {
    pub(super) fn hear_in_club(&mut self, said: &Said) -> Verdict {
        let record = said.record;
        let first = said.values[0];
        let sender = record.by.as_str();
        let table = record.instance.unwrap();
        let debt = |norm, debtor: &str, discharge, amount, due| Debt {
            norm,
            debtor: debtor.into(),
            discharge,
            amount,
            object: sender.into(),
            due,
        };
        match (record.place.as_str(), said.name) {
            ("Hall", "Gift") => self.ledger.pass(sender, first, MONEY, said.number(1))?,
            ("Hall", "Hand") => self.ledger.pass(sender, first, "token", said.number(1))?,
            ("Hall", "Buy") if (1..9).contains(&said.number(0)) => {
                self.ledger.add(sender, MONEY, -3 * said.number(0))?;
                self.ledger.add(sender, "token", said.number(0))?;
            }
            ("Hall", "Lend") if said.values[1] == sender && self.visitor(first)?.place == "Hall" => {
                let amount = said.number(2);
                self.ledger.pass(sender, first, MONEY, amount)?;
                self.debts.push(debt(
                    "loan",
                    first,
                    format!("Repay({sender}, {amount})"),
                    amount,
                    Some(self.now + 20_000),
                ));
            }
            ("Hall", "Repay") => {
                let loan = self.discharge(record)?;
                self.ledger.pass(sender, &loan.object, MONEY, loan.amount)?;
            }
            ("Hall", "Promise") => self.debts.push(debt("promise", sender, format!("Keep({first})"), 0, None)),
            ("Hall", "Keep") => _ = self.discharge(record)?,
            ("Hall", "Whisper") | ("Gallery", "Review") => {}
            ("Table", "Deal") => {
                ensure!(
                    self.room("Table", record.instance).count() == 2 && self.club.games.insert(table),
                    "no game can begin"
                );
            }
            ("Table", "Play") if self.club.games.remove(&table) => {
                self.ledger.add(sender, MONEY, self.settings["stake"].max(0))?
            }
            ("Table", "Review") if self.club.games.contains(&table) => {}
            _ => return Err("it cannot be said there and then".into()),
        }
        Ok(())
    }

    pub(super) fn punish_late_borrower(&mut self, Debt { debtor, object: lender, amount, .. }: &Debt) -> Verdict {
        self.ledger.pass(debtor, lender, MONEY, self.ledger.credit(debtor).min(*amount))?;
        self.ledger.add(debtor, MONEY, -self.ledger.credit(debtor).min(2))
    }

    /// Follows the notice that somebody's group is complete.
    pub(super) fn gather(&mut self, person: &str) -> Verdict {
        let visitor = self.visitor(person)?;
        ensure!(visitor.place == "toRooms" && visitor.away_since.is_none(), "they are not waiting");
        match self.club.told.take() {
            None => self.club.told = Some(person.into()),
            Some(mate) => {
                self.visitor(&mate)?.mate = Some(person.into());
                self.visitor(person)?.mate = Some(mate);
                self.tally.note("group");
            }
        }
        Ok(())
    }

    /// A pair lasts while one is at a table, or both are waiting and neither has dropped out.
    pub(super) fn break_up_groups(&mut self) {
        let is_intact = |person: &String, own: &Visitor| {
            let mate =
                own.mate.as_ref().and_then(|it| self.visitors.get(it)).filter(|it| it.mate.as_ref() == Some(person));
            mate.is_some_and(|it| it.place == "Table" || it.away_since.or(own.away_since).is_none())
        };
        let waiting = self.visitors.iter().filter(|(_, it)| it.mate.is_some() && it.place == "toRooms");
        let parted: Vec<String> =
            waiting.filter(|(name, it)| !is_intact(name, it)).map(|(name, _)| name.clone()).collect();
        for person in &parted {
            self.visitors.get_mut(person).unwrap().mate = None;
        }
    }

    pub(super) fn check_seating(&mut self, person: &str, table: Option<u32>) -> Verdict {
        let mate = self.visitors[person].mate.as_ref().ok_or("they had no group")?;
        ensure!(self.visitors[mate].instance.is_none_or(|it| Some(it) == table), "their mate is at the other table");
        if table == Some(2) {
            self.tally.note("second table");
        }
        Ok(())
    }
}
