//! Checking the stored books against the log that should have led to them.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;

use anyhow::Context;
use courtyard_institution::{Books, Society};

use crate::ServerError;
use crate::store::Snapshot;

/// Each holding that is not the sum of its holder's transfers.
const UNEXPLAINED_HOLDINGS: &str = "
    SELECT iif(kind = 'world', 'the world', holder), coalesce(good, 'credit'), sum(amount) FROM (
        SELECT holder_kind AS kind, holder, NULL AS good, amount FROM credit
        UNION ALL SELECT holder_kind, holder, good, amount FROM goods
        UNION ALL SELECT giver_kind, giver, good, amount FROM transfers
        UNION ALL SELECT taker_kind, taker, good, -amount FROM transfers
    ) GROUP BY kind, holder, good HAVING sum(amount) != 0 LIMIT 10";

/// What an audit found.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// The length of the log.
    pub records: u64,
    /// A sentence for each. There are none if the books and the log agree.
    pub differences: Vec<String>,
}

/// Replays the audit log of the world in the folder `data`, which may be running, and compares the outcome with its books.
#[doc(hidden)]
pub async fn audit(data: &Path) -> Result<Audit, ServerError> {
    Snapshot::read(data, |snapshot| {
        let stored = snapshot.books()?;
        let mut differences = match replay(snapshot).context("the table audit_log cannot be read")? {
            Ok(replayed) => compare(&stored, &replayed),
            Err(cause) => vec![format!("audit_log: {cause}")],
        };
        let count = snapshot.rows("SELECT count(*) FROM audit_log").next().transpose()?;
        let records = count.map_or(0, |(records,): (u64,)| records);
        if records != stored.last_record {
            differences
                .push(format!("audit_log: it has {records} records, and its last is number {}", stored.last_record));
        }
        for holding in snapshot.rows(UNEXPLAINED_HOLDINGS) {
            let (holder, what, excess): (String, String, i64) = holding?;
            let side = if excess > 0 { "more" } else { "less" };
            differences
                .push(format!("transfers: {holder} has {} {side} {what} than they add up to", excess.unsigned_abs()));
        }
        Ok(Audit { records, differences })
    })
    .await
}

fn replay(snapshot: &mut Snapshot) -> sqlx::Result<Result<Books, String>> {
    let mut read = Ok(());
    let steps = snapshot.rows("SELECT at_ms, step FROM audit_log WHERE step IS NOT NULL ORDER BY number");
    let steps = steps.map_while(|step| step.map_err(|error| read = Err(error)).ok());
    let replayed = Society::replay(steps, &courtyard_world::senses());
    read.map(|()| replayed)
}

fn compare(stored: &Books, replayed: &Books) -> Vec<String> {
    let (last, expected) = (stored.last_record, replayed.last_record);
    let differences = [
        (last != expected).then(|| format!("audit_log: it ends at record {last}, and its steps lead to {expected}")),
        difference("rule_files", &stored.rule_files, &replayed.rule_files),
        difference("scenes", &stored.scenes, &replayed.scenes),
        difference("visits", &stored.visits, &replayed.visits),
        difference("credit", &stored.credit, &replayed.credit),
        difference("goods", &stored.goods, &replayed.goods),
        difference("obligations", &stored.obligations, &replayed.obligations),
        difference("appointments", &stored.appointments, &replayed.appointments),
        difference("settings", &stored.settings, &replayed.settings),
    ];
    differences.into_iter().flatten().collect()
}

/// The first row in which two forms of a table differ.
fn difference<Key: Ord + Debug, Row: PartialEq + Debug>(
    table: &str,
    stored: &BTreeMap<Key, Row>,
    replayed: &BTreeMap<Key, Row>,
) -> Option<String> {
    const SHOWN_CHARS: usize = 600;
    let key = stored.keys().chain(replayed.keys()).find(|key| stored.get(key) != replayed.get(key))?;
    let [stored, replayed] = [stored, replayed].map(|rows| {
        rows.get(key)
            .map_or_else(|| "no row".into(), |row| format!("{row:?}").chars().take(SHOWN_CHARS).collect::<String>())
    });
    Some(format!("{table}: for {key:?} the table has {stored}, and the log leads to {replayed}"))
}
