//! An independent checker of the fish market's rules, run on every tick against what is stored and what clients are
//! shown.

use std::collections::{BTreeMap, BTreeSet};

use courtyard_link::Frame;
use courtyard_protocol::{Event, ToClient};
use sqlx::SqliteConnection;

/// Invariants of the books, each as a description of a breach and a query that finds it.
const BREACHES: [(&str, &str); 4] = [
    ("credit was made or lost", "SELECT sum(amount) FROM credit HAVING sum(amount) != 0"),
    ("goods were made or lost", "SELECT 1 FROM goods GROUP BY good HAVING sum(amount) != 0"),
    ("somebody is overdrawn", "SELECT 1 FROM credit WHERE holder_kind = 'person' AND amount < 0"),
    ("somebody owes twice", "SELECT 1 FROM obligations GROUP BY debtor HAVING count(*) > 1"),
];

#[derive(Default)]
pub(super) struct InvariantChecker {
    last_record: i64,
    messages: BTreeSet<(String, String)>,
    logged_in: BTreeSet<String>,
    debtors: BTreeSet<String>,
    is_lot_sold: bool,
    pub sales: u32,
}

impl InvariantChecker {
    /// Checks the new audit records and the books, and that `shown`, which is what each person was sent in this tick,
    /// agrees with them.
    pub async fn check(&mut self, database: &mut SqliteConnection, shown: Vec<(String, Frame)>) {
        let records = "SELECT number, kind, person, message FROM audit_records WHERE number > ? ORDER BY number";
        let records = sqlx::query_as(records).bind(self.last_record).fetch_all(&mut *database).await.unwrap();
        for record in records {
            self.follow(record);
        }
        for (breach, select) in BREACHES {
            assert!(sqlx::query(select).fetch_optional(&mut *database).await.unwrap().is_none(), "{breach}");
        }
        let debtors = sqlx::query_scalar("SELECT debtor FROM obligations").fetch_all(&mut *database).await.unwrap();
        assert_eq!(BTreeSet::<String>::from_iter(debtors), self.debtors);

        let credit = sqlx::query_as("SELECT holder, amount FROM credit").fetch_all(database).await.unwrap();
        let credit = BTreeMap::<String, i64>::from_iter(credit);
        for (name, frame) in shown {
            let mut latest = None;
            for envelope in frame {
                match envelope.message {
                    ToClient::Standing(standing) => latest = Some((standing.credit, !standing.obligations.is_empty())),
                    ToClient::Event(Event::Accepted { by, message, .. }) => {
                        assert!(
                            self.messages.contains(&(by, message.clone())),
                            "{name} was told of {message} too soon"
                        );
                    }
                    _ => {}
                }
            }
            if let Some(shown) = latest {
                assert_eq!(shown, (credit[&name], self.debtors.contains(&name)), "shown to {name}");
            }
        }
    }

    /// Checks one audit record against the rules, and updates the checker's own state.
    fn follow(&mut self, (number, kind, person, message): (i64, String, String, String)) {
        assert_eq!(number, std::mem::replace(&mut self.last_record, number) + 1, "the log has a gap");
        match (kind.as_str(), message.split('(').next().unwrap()) {
            ("obligation", _) => assert!(self.debtors.insert(person.clone()), "{number}: a second debt"),
            ("discharge" | "sanction", _) => assert!(self.debtors.remove(&person), "{number}: no debt to end"),
            (_, "EnterInstitution") => drop(self.logged_in.remove(&person)),
            (_, "Login") => drop(self.logged_in.insert(person.clone())),
            (_, "EnterScene") if ["EnterScene(Meeting)", "EnterScene(Trade)"].contains(&message.as_str()) => {
                assert!(self.logged_in.contains(&person), "{number}: past the Receptionist with no Login");
            }
            (_, "Bid") => assert!(!self.debtors.contains(&person) && !self.is_lot_sold, "{number}: a bid out of turn"),
            (_, "Offer") => self.is_lot_sold = false,
            (_, "Sold") => {
                assert!(!std::mem::replace(&mut self.is_lot_sold, true), "{number}: a lot was sold twice");
                self.sales += 1;
            }
            _ => {}
        }
        self.messages.insert((person, message));
    }
}
