//! The `takes` table. A take is one recorded demonstration of a game, which the person's agent learns from.

use courtyard_world::Take;
use sqlx::SqliteConnection;

/// Loads a person's takes. Returns each row's number, with either the take or the reason that it is unreadable.
pub(super) async fn load(
    database: &mut SqliteConnection,
    person: i64,
) -> sqlx::Result<Vec<(i64, anyhow::Result<(u32, Take)>)>> {
    let rows = sqlx::query_as("SELECT number, game, side, source, runs FROM takes WHERE account_id = ?").bind(person);
    let take = |(number, game, side, source, runs): (i64, String, String, String, String)| {
        let read = || {
            let take = Take::restore([&game, &side, &source], serde_json::from_str(&runs)?);
            Ok((number.try_into()?, take.map_err(anyhow::Error::msg)?))
        };
        (number, read())
    };
    Ok(rows.fetch_all(database).await?.into_iter().map(take).collect())
}

/// Stores a take, or deletes it if `take` is `None`.
pub(super) async fn save(
    database: &mut SqliteConnection,
    person: i64,
    number: u32,
    take: Option<&Take>,
) -> anyhow::Result<()> {
    let query = match take {
        None => sqlx::query("DELETE FROM takes WHERE account_id = ? AND number = ?").bind(person).bind(number),
        Some(take) => {
            let replace = "REPLACE INTO takes (account_id, number, game, side, source, runs) VALUES (?, ?, ?, ?, ?, ?)";
            let replace = sqlx::query(replace).bind(person).bind(number).bind(take.game.name()).bind(take.side_name());
            replace.bind(take.source.name()).bind(serde_json::to_string(take.runs())?)
        }
    };
    query.execute(database).await?;
    Ok(())
}
