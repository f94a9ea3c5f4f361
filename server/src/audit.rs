//! The `audit` command: replays the audit log, and checks that it leads to the institutions' stored state (their
//! books).

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;

use anyhow::Context;
use courtyard_institution::internal::Checkpoint;
use courtyard_institution::{Books, Party};

use crate::ServerError;
use crate::store::{Snapshot, books};

/// SQL that sums the audit log's transfers into the net gain of credit, and of each good, for each holder (a person, an
/// institution or the world). Archived transfers are left out.
const NET_TRANSFERS: &str = "
    WITH logged AS (SELECT * FROM transfers WHERE record > (SELECT coalesce(max(archived), 0) FROM audit_start))
    SELECT kind, holder, good, sum(amount) FROM (
        SELECT taker_kind AS kind, taker AS holder, good, amount FROM logged
        UNION ALL SELECT giver_kind, giver, good, -amount FROM logged
    ) GROUP BY kind, holder, good";
/// The most balances of credit or goods that an audit lists as disagreeing with the logged transfers.
const MAX_HOLDINGS_NAMED: usize = 10;

/// What an audit found.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// The number of the audit log's last record.
    pub records: u64,
    /// A sentence for each disagreement between the books and the log. It is empty if they agree.
    pub differences: Vec<String>,
}

/// Replays the audit log of the world in the folder `data`, which may be running, and compares the outcome with its
/// books.
#[doc(hidden)]
pub async fn audit(data: &Path) -> Result<Audit, ServerError> {
    Snapshot::read(data, |snapshot| {
        let stored = snapshot.books()?;
        let start = start(snapshot)?;
        let unexplained = unexplained_holdings(snapshot, &start.books, &stored)?;
        let count = snapshot.rows("SELECT count(*) FROM audit_records").next().transpose()?;
        let records = start.books.last_record + count.map_or(0, |(records,): (u64,)| records);
        let mut differences = match replay(snapshot, start, stored.last_record)? {
            Ok(replayed) => compare(&stored, &replayed.books),
            Err(cause) => vec![format!("audit_log: {cause}")],
        };
        if records != stored.last_record {
            differences
                .push(format!("audit_log: it has {records} records, and its last is number {}", stored.last_record));
        }
        differences.extend(unexplained);
        Ok(Audit { records, differences })
    })
    .await
}

/// Returns the institutions' state from which a replay of the audit log starts: the state after the last archived
/// record, or an empty one if nothing is archived.
pub(crate) fn start(snapshot: &mut Snapshot) -> anyhow::Result<Checkpoint> {
    let mut read = || match snapshot.rows::<(String,)>("SELECT checkpoint FROM audit_start").next() {
        Some(row) => anyhow::Ok(serde_json::from_str(&row?.0)?),
        None => Ok(Checkpoint::default()),
    };
    read().context("the table audit_start cannot be read")
}

/// Replays the audit log from the state `start` up to record number `last`, and returns the institutions' resulting
/// state. The outer error is a failure to read, and the inner one says why a logged action could not be replayed.
pub(crate) fn replay(
    snapshot: &mut Snapshot,
    start: Checkpoint,
    last: u64,
) -> anyhow::Result<Result<Checkpoint, String>> {
    let mut read = Ok(());
    let select =
        format!("SELECT at_ms, step FROM audit_records WHERE step IS NOT NULL AND number <= {last} ORDER BY number");
    let steps =
        snapshot.rows(sqlx::AssertSqlSafe(select)).map_while(|step| step.map_err(|error| read = Err(error)).ok());
    let replayed = start.replay(steps, &courtyard_world::senses());
    read.map(|()| replayed).context("the table audit_log cannot be read")
}

/// Returns a sentence for each balance that differs from its starting value plus its logged transfers.
fn unexplained_holdings(snapshot: &mut Snapshot, start: &Books, stored: &Books) -> anyhow::Result<Vec<String>> {
    let mut excesses = BTreeMap::<(Party, Option<String>), i128>::new();
    for (books, sign) in [(stored, 1), (start, -1)] {
        let credit = books.credit.iter().map(|(holder, amount)| ((holder.clone(), None), amount));
        let goods = books.goods.iter().map(|((holder, good), amount)| ((holder.clone(), Some(good.clone())), amount));
        for (holding, amount) in credit.chain(goods) {
            *excesses.entry(holding).or_default() += sign * i128::from(*amount);
        }
    }
    for net in snapshot.rows(NET_TRANSFERS) {
        let (kind, holder, good, amount): (String, String, Option<String>, i64) = net?;
        *excesses.entry((books::party(&kind, holder)?, good)).or_default() -= i128::from(amount);
    }
    let unexplained = excesses.iter().filter(|(_, excess)| **excess != 0).take(MAX_HOLDINGS_NAMED);
    let sentences = unexplained.map(|((holder, good), excess)| {
        let holder = if let Party::Person(name) | Party::House(name) = holder { name } else { "the world" };
        let side = if *excess > 0 { "more" } else { "less" };
        let what = good.as_deref().unwrap_or("credit");
        format!("transfers: {holder} has {} {side} {what} than they add up to", excess.abs())
    });
    Ok(sentences.collect())
}

/// Returns a sentence for each table in which the stored and the replayed books differ.
fn compare(stored: &Books, replayed: &Books) -> Vec<String> {
    let last = stored.last_record;
    let expected = replayed.last_record;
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

/// Describes the first row in which the stored and the replayed versions of a table differ, if any does.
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
