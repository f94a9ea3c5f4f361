//! Loading and saving an agent's agenda: the orders that its owner has given it, and its reports on finished ones.

use anyhow::Context;
use courtyard_imitation::Recording;
use courtyard_world::{Agenda, SavedOrder, SavedReport};
use sqlx::SqliteConnection;

use super::accounts::AccountRow;

/// Returns the active accounts whose agents have an open order, sorted by name.
pub(super) async fn accounts_with_orders(database: &mut SqliteConnection) -> anyhow::Result<Vec<AccountRow>> {
    let busy =
        "SELECT * FROM accounts WHERE standing = 'active' AND id IN (SELECT account_id FROM orders) ORDER BY name";
    Ok(sqlx::query_as(busy).fetch_all(database).await?)
}

pub(super) async fn load(database: &mut SqliteConnection, person: i64) -> anyhow::Result<Agenda> {
    let agent = sqlx::query_as("SELECT is_paused, last_order, leg_views, leg_samples FROM agents WHERE account_id = ?");
    let (is_paused, last_number, views, samples): (_, _, Option<String>, Option<Vec<u8>>) =
        agent.bind(person).fetch_optional(&mut *database).await?.unwrap_or_default();
    // The leg is the walk that was being recorded when the person left. If it is unreadable, it is dropped.
    let leg = views
        .zip(samples)
        .and_then(|(views, it)| Recording::restore(&it, serde_json::from_str(&views).ok()?, None).ok());
    let mut agenda = Agenda { is_paused, last_number, leg, ..Agenda::default() };

    let orders =
        "SELECT number, goal, expires_tick, is_achieved, tally FROM orders WHERE account_id = ? ORDER BY number";
    let orders: Vec<(_, _, _, _, String)> = sqlx::query_as(orders).bind(person).fetch_all(&mut *database).await?;
    for (number, text, expires, is_achieved, tally) in orders {
        let tally = serde_json::from_str(&tally).with_context(|| format!("row {number} of orders"))?;
        agenda.orders.push(SavedOrder { number, text, expires, is_achieved, tally });
    }
    let reports = "SELECT number, goal, failure, lines, is_told FROM order_reports WHERE account_id = ? ORDER BY rank";
    let reports: Vec<(_, _, _, String, _)> = sqlx::query_as(reports).bind(person).fetch_all(database).await?;
    for (number, order, failure, lines, is_told) in reports {
        let lines = serde_json::from_str(&lines).with_context(|| format!("row {number} of order_reports"))?;
        agenda.reports.push(SavedReport { number, order, failure, lines, is_told });
    }
    Ok(agenda)
}

/// Replaces a person's stored agenda.
pub(super) async fn save(database: &mut SqliteConnection, person: i64, agenda: &Agenda) -> anyhow::Result<()> {
    let upsert =
        "INSERT INTO agents (account_id, is_paused, last_order, leg_views, leg_samples) VALUES (?1, ?2, ?3, ?4, ?5)
                  ON CONFLICT DO UPDATE SET is_paused = ?2, last_order = ?3, leg_views = ?4, leg_samples = ?5";
    let upsert = sqlx::query(upsert).bind(person).bind(agenda.is_paused).bind(agenda.last_number);
    let views = agenda.leg.as_ref().map(|leg| serde_json::to_string(leg.views())).transpose()?;
    upsert.bind(views).bind(agenda.leg.as_ref().map(Recording::sample_bytes)).execute(&mut *database).await?;
    for clear in ["DELETE FROM orders WHERE account_id = ?", "DELETE FROM order_reports WHERE account_id = ?"] {
        sqlx::query(clear).bind(person).execute(&mut *database).await?;
    }
    for SavedOrder { number, text, expires, is_achieved, tally } in &agenda.orders {
        let insert =
            "INSERT INTO orders (account_id, number, goal, expires_tick, is_achieved, tally) VALUES (?, ?, ?, ?, ?, ?)";
        let insert = sqlx::query(insert).bind(person).bind(number).bind(text).bind(expires.map(u64::cast_signed));
        insert.bind(is_achieved).bind(serde_json::to_string(tally)?).execute(&mut *database).await?;
    }
    for (rank, SavedReport { number, order, failure, lines, is_told }) in (0_u32..).zip(&agenda.reports) {
        let insert = "INSERT INTO order_reports (account_id, rank, number, goal, failure, lines, is_told) VALUES (?, ?, ?, ?, ?, ?, ?)";
        let insert = sqlx::query(insert).bind(person).bind(rank).bind(number).bind(order).bind(failure);
        insert.bind(serde_json::to_string(lines)?).bind(is_told).execute(&mut *database).await?;
    }
    Ok(())
}
