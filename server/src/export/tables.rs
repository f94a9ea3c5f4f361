//! The columns of each export, and the SQL behind each.

use anyhow::Context;
use serde_json::Value;

use super::Export;
use crate::store::Snapshot;

pub(super) const SAVED_UTC: &str = "saved_utc";
/// The prefix of the CSV column for each good, as in `goods.cod`.
pub(super) const GOOD_PREFIX: &str = "goods.";

/// The definition of an export, as the parts of an SQL query.
pub(super) struct Table {
    /// The name and the SQL expression of each column.
    columns: Vec<(&'static str, String)>,
    /// The part of the query that follows `FROM`.
    source: String,
}

pub(super) fn of(what: Export) -> Table {
    match what {
        Export::Log => log(),
        Export::Results => results(),
    }
}

impl Table {
    /// Runs the query, and returns each row as a JSON object.
    pub fn rows(&self, snapshot: &mut Snapshot) -> impl Iterator<Item = anyhow::Result<Value>> {
        let members: Vec<String> = self.columns.iter().map(|(name, sql)| format!("'{name}', {sql}")).collect();
        let select = format!("SELECT json_object({}) FROM {}", members.join(", "), self.source);
        snapshot.rows::<(String,)>(sqlx::AssertSqlSafe(select)).zip(1_u64..).map(|(row, number)| {
            let unreadable = || format!("row {number} of the export cannot be read");
            serde_json::from_str(&row.with_context(unreadable)?.0).with_context(unreadable)
        })
    }

    /// Returns the names of the CSV columns. The nested `goods` object becomes a column for each good.
    pub fn flat_columns(&self, snapshot: &mut Snapshot) -> sqlx::Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, _) in &self.columns {
            if *name == "goods" {
                for good in snapshot.rows::<(String,)>("SELECT DISTINCT good FROM goods ORDER BY good") {
                    names.push(format!("{GOOD_PREFIX}{}", good?.0));
                }
            } else {
                names.push((*name).into());
            }
        }
        Ok(names)
    }
}

/// Defines the export of the audit log, with a row for each record.
fn log() -> Table {
    let stored = |name: &'static str| (name, name.to_owned());
    let truth = |column| format!("json(iif({column}, 'true', 'false'))");
    let transfers = format!(
        "(SELECT json_group_array(json_object('giver_kind', giver_kind, 'giver', giver, 'taker_kind', taker_kind,
                 'taker', taker, 'good', good, 'amount', amount, 'is_fine', {}) ORDER BY rank)
          FROM transfers WHERE record = number)",
        truth("is_fine")
    );
    let credit_change = "(SELECT coalesce(sum(amount * ((taker_kind = 'person' AND taker = person)
                                                      - (giver_kind = 'person' AND giver = person))), 0)
                          FROM transfers WHERE record = number AND good IS NULL AND NOT is_scripted)";
    let mut columns = vec![stored("number"), ("seconds", "at_ms / 1000.0".into())];
    columns.extend([SAVED_UTC, "kind", "institution", "place", "instance", "person"].map(stored));
    columns.push(("is_scripted", truth("is_scripted")));
    columns.extend(["role", "particle", "receiver", "message", "text"].map(stored));
    columns.extend([("credit_change", credit_change.into()), ("transfers", format!("json({transfers})"))]);
    Table { columns, source: "audit_records ORDER BY number".into() }
}

/// Defines the query for an archive: the audit log up to record number `last`, with all that a replay needs. Its first
/// column differs from an export's, so that `export` sees another kind of file and refuses to overwrite it.
pub(super) fn archive(last: u64) -> Table {
    let mut columns = vec![("at_ms", "at_ms".to_owned())];
    columns.extend(log().columns.into_iter().chain([("step", "step".into())]));
    Table { columns, source: format!("audit_records WHERE number <= {last} ORDER BY number") }
}

/// Defines the export of results: each person's totals from the audit log, such as credit paid and obligations met,
/// with their current credit, goods and open obligations.
fn results() -> Table {
    let Table { columns: totals, source } = totals(i64::MAX as u64);
    let (before, after) = totals.split_at(totals.len() - 1);
    let open = "(SELECT count(*) FROM obligations WHERE debtor = me.holder)";
    let goods =
        "json((SELECT json_group_object(good, amount) FROM goods WHERE holder_kind = 'person' AND holder = me.holder))";
    let mut columns = [before, &[("obligations_open", open.into())], after, &[("goods", goods.into())]].concat();
    columns.insert(1, ("credit", "me.amount".into()));
    Table { columns, source }
}

/// Defines the query for each person's totals of credit moved, messages, obligations and expulsions, over the audit log
/// up to record number `last`. Archived records are included.
pub(super) fn totals(last: u64) -> Table {
    let logged = format!("BETWEEN (SELECT coalesce(max(archived), 0) + 1 FROM audit_start) AND {last}");
    let credit = |side: &str, test: &str| {
        format!(
            "(SELECT coalesce(sum(amount), 0) FROM transfers
              WHERE {side}_kind = 'person' AND {side} = me.holder AND good IS NULL AND +record {logged} AND {test})"
        )
    };
    let records = |test: &str| {
        format!(
            "(SELECT count(*) FROM audit_log AS it
              WHERE person = me.holder AND is_scripted = 0 AND +number {logged} AND {test})"
        )
    };
    // Count an expulsion only if the visitor caused it. A lost connection, an edited rule file or a host can too.
    let cause = "(SELECT key FROM json_each((SELECT step FROM audit_log
                  WHERE number <= it.number AND step IS NOT NULL ORDER BY number DESC LIMIT 1)))";
    let totals = [
        (
            "granted",
            format!("{} - {}", credit("taker", "giver_kind = 'world'"), credit("giver", "taker_kind = 'world'")),
        ),
        ("received", credit("taker", "giver_kind != 'world'")),
        ("paid", credit("giver", "taker_kind != 'world' AND NOT is_fine")),
        ("fined", credit("giver", "is_fine")),
        ("messages", records("kind = 'message'")),
        ("obligations_met", records("kind = 'discharge'")),
        ("obligations_missed", records("kind = 'sanction'")),
        ("expulsions", records(&format!("kind = 'expulsion' AND {cause} NOT IN ('lapse', 'open', 'host')"))),
    ];
    let mut columns = vec![("person", "me.holder".to_owned())];
    columns.extend(totals.map(|(name, sql)| (name, format!("{sql} + coalesce(archived.totals ->> '{name}', 0)"))));
    let source = "credit AS me LEFT JOIN archived_results AS archived ON archived.person = me.holder
                  WHERE me.holder_kind = 'person' ORDER BY lower(me.holder), me.holder";
    Table { columns, source: source.into() }
}
