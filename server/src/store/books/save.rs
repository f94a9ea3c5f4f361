//! Writes changes to the institutions' books.

use courtyard_institution::internal::{Obligation, Override, Progress};
use courtyard_institution::{Changes, Instance, Party, Visit};
use serde_json::to_string as json;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Sqlite, SqliteConnection, query};

use super::party_columns;

/// A query that replaces or deletes one row.
type Write = sqlx::query::Query<'static, Sqlite, SqliteArguments>;

pub(in crate::store) async fn save(database: &mut SqliteConnection, changes: &Changes) -> anyhow::Result<()> {
    let mut writes = Vec::new();
    writes.extend(changes.rule_files.iter().map(rule_file));
    writes.extend(changes.scenes.iter().map(scene));
    writes.extend(changes.visits.iter().map(visit));
    writes.extend(changes.credit.iter().map(credit));
    writes.extend(changes.goods.iter().map(good));
    writes.extend(changes.obligations.iter().map(obligation));
    writes.extend(changes.appointments.iter().map(appointment));
    writes.extend(changes.settings.iter().map(setting));
    for write in writes {
        write?.execute(&mut *database).await?;
    }
    Ok(())
}

fn rule_file((institution, source): (&String, &Option<String>)) -> serde_json::Result<Write> {
    Ok(match source {
        None => query("DELETE FROM rule_files WHERE institution = ?").bind(institution),
        Some(source) => {
            query("REPLACE INTO rule_files (institution, source) VALUES (?, ?)").bind(institution).bind(source)
        }
    })
}

fn scene((instance, progress): (&Instance, &Option<Progress>)) -> serde_json::Result<Write> {
    let keyed = |sql| query(sql).bind(&instance.institution).bind(&instance.scene).bind(instance.number);
    let Some(progress) = progress else {
        return Ok(keyed("DELETE FROM scenes WHERE institution = ? AND scene = ? AND instance = ?"));
    };
    Ok(keyed(
        "REPLACE INTO scenes (institution, scene, instance, state, is_under_way, since_ms, is_running,
                              paused_since_ms, variables, said, stalls_at_ms)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(&progress.state)
    .bind(progress.is_under_way)
    .bind(progress.since.cast_signed())
    .bind(progress.is_running)
    .bind(progress.paused_since.map(u64::cast_signed))
    .bind(json(&progress.variables)?)
    .bind(json(&progress.said)?)
    .bind(progress.stalls_at.map(u64::cast_signed)))
}

fn visit((person, visit): (&String, &Option<Visit>)) -> serde_json::Result<Write> {
    let Some(visit) = visit else { return Ok(query("DELETE FROM visits WHERE person = ?").bind(person)) };
    Ok(query(
        "REPLACE INTO visits (person, institution, place, instance, role, played, came_from, group_number,
                              arrived_record, away_since_ms, variables, facts)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(person)
    .bind(&visit.institution)
    .bind(&visit.place)
    .bind(visit.instance)
    .bind(&visit.role)
    .bind(json(&visit.played)?)
    .bind(&visit.came_from)
    .bind(visit.group.map(u64::cast_signed))
    .bind(visit.arrived.cast_signed())
    .bind(visit.away_since.map(u64::cast_signed))
    .bind(json(&visit.variables)?)
    .bind(json(&visit.facts)?))
}

fn credit((party, amount): (&Party, &Option<i64>)) -> serde_json::Result<Write> {
    let (kind, name) = party_columns(party);
    let keyed = |sql| query(sql).bind(kind).bind(name);
    Ok(match amount {
        None => keyed("DELETE FROM credit WHERE holder_kind = ? AND holder = ?"),
        Some(amount) => keyed("REPLACE INTO credit (holder_kind, holder, amount) VALUES (?, ?, ?)").bind(amount),
    })
}

fn good(((party, good), amount): (&(Party, String), &Option<i64>)) -> serde_json::Result<Write> {
    let (kind, name) = party_columns(party);
    let keyed = |sql| query(sql).bind(kind).bind(name).bind(good);
    Ok(match amount {
        None => keyed("DELETE FROM goods WHERE holder_kind = ? AND holder = ? AND good = ?"),
        Some(amount) => {
            keyed("REPLACE INTO goods (holder_kind, holder, good, amount) VALUES (?, ?, ?, ?)").bind(amount)
        }
    })
}

fn obligation((record, debt): (&u64, &Option<Obligation>)) -> serde_json::Result<Write> {
    let keyed = |sql| query(sql).bind(record.cast_signed());
    let Some(debt) = debt else { return Ok(keyed("DELETE FROM obligations WHERE record = ?")) };
    Ok(keyed(
        "REPLACE INTO obligations (record, institution, norm, debtor, terms, scene, due_ms)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(&debt.institution)
    .bind(&debt.norm)
    .bind(&debt.debtor)
    .bind(json(&debt.terms)?)
    .bind(&debt.scene)
    .bind(debt.due.map(u64::cast_signed)))
}

fn appointment(((person, institution), role): (&(String, String), &Option<String>)) -> serde_json::Result<Write> {
    let keyed = |sql| query(sql).bind(person).bind(institution);
    Ok(match role {
        None => keyed("DELETE FROM appointments WHERE person = ? AND institution = ?"),
        Some(role) => keyed("REPLACE INTO appointments (person, institution, role) VALUES (?, ?, ?)").bind(role),
    })
}

fn setting(((institution, name), setting): (&(String, String), &Option<Override>)) -> serde_json::Result<Write> {
    let keyed = |sql| query(sql).bind(institution).bind(name);
    Ok(match setting {
        None => keyed("DELETE FROM settings WHERE institution = ? AND setting = ?"),
        Some(Override { value, in_file }) => {
            keyed("REPLACE INTO settings (institution, setting, value, in_file) VALUES (?, ?, ?, ?)")
                .bind(json(value)?)
                .bind(json(in_file)?)
        }
    })
}
