//! Storage for the shutdown checkpoint: transient state, such as agents' plans, that is saved at a clean shutdown.
//! It is the only row of the table `interlude`.

use sqlx::SqliteConnection;

pub(super) async fn save(database: &mut SqliteConnection, state: Vec<u8>) -> sqlx::Result<()> {
    sqlx::query("REPLACE INTO interlude (id, state) VALUES (1, ?)").bind(state).execute(database).await?;
    Ok(())
}

/// Returns the transient state that was saved at the last clean shutdown, if any. It is deleted, since it goes stale as
/// soon as the world ticks.
pub(super) async fn take(database: &mut SqliteConnection) -> sqlx::Result<Option<Vec<u8>>> {
    let mut rows = sqlx::query_scalar("DELETE FROM interlude RETURNING state").fetch_all(database).await?;
    Ok(rows.pop())
}
