//! Loading and saving an agent's agenda: the orders that its owner has given it, and its reports on finished ones.

use anyhow::Context;
use courtyard_imitation::Recording;
use courtyard_world::{Agenda, SavedOrder, SavedReport};
use sqlx::SqliteConnection;

use super::accounts::AccountRow;

#[derive(Default, sqlx::FromRow)]
struct AgentRow {
    is_paused: bool,
    last_order: u32,
    leg_views: Option<String>,
    leg_samples: Option<Vec<u8>>,
}

impl AgentRow {
    /// Returns the walk that was being recorded when the person left, unless there is none or it is unreadable.
    fn leg(&self) -> Option<Recording> {
        let views = serde_json::from_str(self.leg_views.as_ref()?).ok()?;
        Recording::restore(self.leg_samples.as_ref()?, views, None).ok()
    }
}

#[derive(sqlx::FromRow)]
struct OrderRow {
    number: u32,
    goal: String,
    expires_tick: Option<u64>,
    is_achieved: bool,
    tally: String,
}

#[derive(sqlx::FromRow)]
struct ReportRow {
    number: u32,
    goal: String,
    failure: Option<String>,
    lines: String,
    is_told: bool,
}

/// Returns the active accounts whose agents have an open order, sorted by name.
pub(super) async fn accounts_with_orders(database: &mut SqliteConnection) -> anyhow::Result<Vec<AccountRow>> {
    let busy =
        "SELECT * FROM accounts WHERE standing = 'active' AND id IN (SELECT account_id FROM orders) ORDER BY name";
    Ok(sqlx::query_as(busy).fetch_all(database).await?)
}

pub(super) async fn load(database: &mut SqliteConnection, person: i64) -> anyhow::Result<Agenda> {
    let select = sqlx::query_as("SELECT * FROM agents WHERE account_id = ?").bind(person);
    let agent: AgentRow = select.fetch_optional(&mut *database).await?.unwrap_or_default();
    let mut agenda =
        Agenda { is_paused: agent.is_paused, last_number: agent.last_order, leg: agent.leg(), ..Agenda::default() };

    let select = sqlx::query_as("SELECT * FROM orders WHERE account_id = ? ORDER BY number").bind(person);
    for OrderRow { number, goal, expires_tick, is_achieved, tally } in select.fetch_all(&mut *database).await? {
        let tally = serde_json::from_str(&tally).with_context(|| format!("row {number} of orders"))?;
        agenda.orders.push(SavedOrder { number, text: goal, expires: expires_tick, is_achieved, tally });
    }
    let select = sqlx::query_as("SELECT * FROM order_reports WHERE account_id = ? ORDER BY rank").bind(person);
    for ReportRow { number, goal, failure, lines, is_told } in select.fetch_all(database).await? {
        let lines = serde_json::from_str(&lines).with_context(|| format!("row {number} of order_reports"))?;
        agenda.reports.push(SavedReport { number, order: goal, failure, lines, is_told });
    }
    Ok(agenda)
}

/// Replaces the stored agenda of a person's agent: its open orders, and its reports on finished ones.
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
