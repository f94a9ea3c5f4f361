use anyhow::Context;
use courtyard_world::memory::{Shaping, Spread, TrickMemory};
use sqlx::SqliteConnection;

#[derive(PartialEq, sqlx::FromRow)]
struct TrickRow {
    key: String,
    rank: u32,
    name: Option<String>,
    path: Option<String>,
    links: String,
    amount: f32,
    amount_width: f32,
    hold: f32,
    hold_width: f32,
    aim: f32,
    history: String,
}

impl TrickRow {
    fn new(rank: u32, trick: &TrickMemory) -> serde_json::Result<Self> {
        let Shaping { amount, hold, aim } = trick.shaping;
        Ok(Self {
            key: trick.key.clone(),
            rank,
            name: trick.name.clone(),
            path: trick.path.as_ref().map(serde_json::to_string).transpose()?,
            links: serde_json::to_string(&trick.links)?,
            amount: amount.middle,
            amount_width: amount.width,
            hold: hold.middle,
            hold_width: hold.width,
            aim,
            history: serde_json::to_string(&trick.history)?,
        })
    }

    fn memory(&self) -> serde_json::Result<TrickMemory> {
        let amount = Spread { middle: self.amount, width: self.amount_width };
        Ok(TrickMemory {
            key: self.key.clone(),
            name: self.name.clone(),
            path: self.path.as_deref().map(serde_json::from_str).transpose()?,
            links: serde_json::from_str(&self.links)?,
            shaping: Shaping { amount, hold: Spread { middle: self.hold, width: self.hold_width }, aim: self.aim },
            history: serde_json::from_str(&self.history)?,
        })
    }
}

async fn rows(database: &mut SqliteConnection, dog: i64) -> sqlx::Result<Vec<TrickRow>> {
    sqlx::query_as("SELECT * FROM tricks WHERE dog_id = ? ORDER BY rank").bind(dog).fetch_all(database).await
}

pub(super) async fn load(database: &mut SqliteConnection, dog: i64) -> anyhow::Result<Vec<TrickMemory>> {
    let memory = |row: &TrickRow| row.memory().with_context(|| format!("its trick {:?}", row.key));
    rows(database, dog).await?.iter().map(memory).collect()
}

pub(super) async fn save(database: &mut SqliteConnection, dog: i64, tricks: &[TrickMemory]) -> anyhow::Result<()> {
    let stored = rows(database, dog).await?;
    for gone in stored.iter().filter(|row| tricks.iter().all(|trick| trick.key != row.key)) {
        let delete = sqlx::query("DELETE FROM tricks WHERE dog_id = ? AND key = ?");
        delete.bind(dog).bind(&gone.key).execute(&mut *database).await?;
    }
    for (rank, trick) in (0..).zip(tricks) {
        let row = TrickRow::new(rank, trick)?;
        if stored.contains(&row) {
            continue;
        }
        let replace = sqlx::query(
            "REPLACE INTO tricks (amount, amount_width, hold, hold_width, aim, dog_id, key, rank, name, path, links, history)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        );
        let shaping = [row.amount, row.amount_width, row.hold, row.hold_width, row.aim];
        let replace = shaping.into_iter().fold(replace, |replace, share| replace.bind(share)).bind(dog).bind(row.key);
        replace
            .bind(row.rank)
            .bind(row.name)
            .bind(row.path)
            .bind(row.links)
            .bind(row.history)
            .execute(&mut *database)
            .await?;
    }
    Ok(())
}
