//! What each person holds and owes, by the effects that the files state.

use std::collections::{BTreeMap, BTreeSet};

use courtyard_institution::{Books, Party, Record, Society};

use super::{Oracle, Verdict};

/// Credit, among the goods.
pub const MONEY: &str = "";

pub fn is_house_buyer(name: &str) -> bool {
    name.starts_with("House buyer")
}

#[derive(Default)]
pub struct Ledger {
    holdings: BTreeMap<String, BTreeMap<String, i64>>,
    touched: BTreeSet<String>,
}

impl Ledger {
    pub fn knows(&self, person: &str) -> bool {
        self.holdings.contains_key(person)
    }

    pub fn open(&mut self, person: &str, credit: i64) {
        self.holdings.entry(person.into()).or_insert_with(|| [(MONEY.into(), credit)].into());
    }

    /// A script has the means of the house.
    pub fn credit(&self, person: &str) -> i64 {
        self.holdings.get(person).map_or(i64::MAX, |held| held[MONEY])
    }

    pub fn add(&mut self, person: &str, good: &str, amount: i64) -> Verdict {
        let Some(holdings) = self.holdings.get_mut(person) else { return Ok(()) };
        let held = holdings.entry(good.into()).or_default();
        *held += amount;
        ensure!(*held >= 0, "{person} is overdrawn");
        self.touched.insert(person.into());
        Ok(())
    }

    pub fn pass(&mut self, from: &str, to: &str, good: &str, amount: i64) -> Verdict {
        ensure!(amount >= 0, "the amount is below zero");
        self.add(to, good, amount)?;
        self.add(from, good, -amount)
    }

    pub fn take_touched(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.touched)
    }

    pub fn compare(&self, person: &str, society: &Society) -> Verdict {
        let theirs = [(MONEY, society.credit(person))].into_iter().chain(society.goods(person));
        let theirs: Vec<_> = theirs.filter(|(_, count)| *count != 0).collect();
        let mine = self.holdings.get(person).into_iter().flatten().map(|(good, count)| (good.as_str(), *count));
        let mine: Vec<_> = mine.filter(|(_, count)| *count != 0).collect();
        ensure!(theirs == mine, "{person} holds {theirs:?}, and should hold {mine:?}");
        Ok(())
    }
}

/// What people have, the houses and the world lack.
pub fn check_balance(books: &Books) -> Verdict {
    let credit = books.credit.iter().map(|(holder, amount)| (holder, MONEY, amount));
    let mut sums = BTreeMap::<&str, i64>::new();
    for (holder, good, amount) in
        credit.chain(books.goods.iter().map(|((holder, good), count)| (holder, &**good, count)))
    {
        ensure!(*amount >= 0 || !matches!(holder, Party::Person(_)), "{holder:?} is overdrawn");
        *sums.entry(good).or_default() += amount;
    }
    ensure!(sums.values().all(|sum| *sum == 0), "the books do not balance: {sums:?}");
    Ok(())
}

pub struct Debt {
    pub norm: &'static str,
    pub debtor: String,
    /// The message that discharges it.
    pub discharge: String,
    pub amount: i64,
    /// The fish, or the lender.
    pub object: String,
    pub due: Option<u64>,
}

impl Debt {
    pub fn scene(&self) -> &'static str {
        if self.norm == "payment" { "Trade" } else { "Hall" }
    }

    fn bars(&self) -> [&'static str; 2] {
        match self.norm {
            "payment" => ["Bid", "Meeting"],
            "loan" => ["Gift", "toRooms"],
            _ => ["Promise", "Gallery"],
        }
    }
}

impl Oracle<'_> {
    pub fn cannot_cover(&self, person: &str) -> bool {
        self.debts.iter().any(|it| it.debtor == person && it.amount > self.ledger.credit(person))
    }

    pub(super) fn is_overdue(&self, debt: &Debt) -> bool {
        debt.due.is_some_and(|due| due <= self.now) && !self.paused.contains_key(debt.scene())
    }

    pub(super) fn check_unbarred(&self, person: &str, name: &str) -> Verdict {
        ensure!(!self.debts.iter().any(|it| it.debtor == person && it.bars().contains(&name)), "{name} is barred");
        Ok(())
    }

    /// The oldest that a message meets.
    pub(super) fn discharge(&mut self, record: &Record) -> Result<Debt, String> {
        let met = self.debts.iter().position(|it| it.debtor == record.by && it.discharge == record.message);
        Ok(self.debts.remove(met.ok_or("no such thing is owed")?))
    }

    pub(super) fn sanction(&mut self, record: &Record) -> Verdict {
        let missed =
            self.debts.iter().position(|it| it.debtor == record.by && it.norm == record.message && self.is_overdue(it));
        let debt = self.debts.remove(missed.ok_or("no deadline was missed")?);
        self.tally.note(&format!("sanction of {}", debt.norm));
        if debt.norm == "payment" { self.punish_late_buyer(&debt) } else { self.punish_late_borrower(&debt) }
    }

    pub(super) fn compare_debts(&self, person: &str, society: &Society) -> Verdict {
        let theirs: BTreeSet<String> = society.obligations(person).into_iter().map(|it| it.discharge).collect();
        let mine = self.debts.iter().filter(|it| it.debtor == person).map(|it| it.discharge.clone()).collect();
        ensure!(theirs == mine, "{person} owes {theirs:?}, and should owe {mine:?}");
        Ok(())
    }
}
