use anyhow::Context;
use courtyard_world::memory::{Outcome, Prompting, Trial};
use sqlx::SqliteConnection;

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<Trial>> {
    let select = "SELECT number, age, trick, prompt, outcome, rewards FROM trials WHERE dog_id = ? ORDER BY number";
    let trial = |(number, age, trick, prompt, outcome, rewards): (u32, f64, String, String, String, u32)| {
        let prompt = Prompting::ALL.into_iter().find(|known| known.name() == prompt);
        let outcome = Outcome::ALL.into_iter().find(|known| known.name() == outcome);
        let (prompt, outcome) = prompt.zip(outcome).with_context(|| format!("trial {number} is of no known kind"))?;
        Ok(Trial { number, age, trick: trick.into(), prompt, outcome, rewards })
    };
    sqlx::query_as(select).bind(dog).fetch_all(database).await?.into_iter().map(trial).collect()
}

/// Trials never change, so only the newest are written, and the oldest dropped.
pub(super) async fn save(database: &mut SqliteConnection, dog: i64, trials: &[Trial]) -> sqlx::Result<()> {
    let Some(oldest) = trials.first() else { return Ok(()) };
    let delete = sqlx::query("DELETE FROM trials WHERE dog_id = ? AND number < ?");
    delete.bind(dog).bind(oldest.number).execute(&mut *database).await?;
    let newest = sqlx::query_scalar("SELECT max(number) FROM trials WHERE dog_id = ?").bind(dog);
    let newest: Option<u32> = newest.fetch_one(&mut *database).await?;
    for trial in trials.iter().filter(|trial| Some(trial.number) > newest) {
        sqlx::query(
            "INSERT INTO trials (dog_id, number, age, trick, prompt, outcome, rewards) VALUES (?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(dog)
        .bind(trial.number)
        .bind(trial.age)
        .bind(&*trial.trick)
        .bind(trial.prompt.name())
        .bind(trial.outcome.name())
        .bind(trial.rewards)
        .execute(&mut *database)
        .await?;
    }
    Ok(())
}
