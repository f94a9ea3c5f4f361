use anyhow::Context;
use courtyard_protocol::{AVATARS, Id};
use courtyard_world::{SavedAgent, SavedAvatar, SavedPerson};
use sqlx::SqliteConnection;

pub(super) async fn load(database: &mut SqliteConnection, person: Id) -> anyhow::Result<SavedPerson> {
    let avatar = sqlx::query_as("SELECT x, z, heading, addressed_dog_id, wears FROM avatars WHERE account_id = ?")
        .bind(person as i64)
        .fetch_optional(&mut *database)
        .await?
        .map(|(x, z, heading, dog, wears): (_, _, _, _, String)| {
            let wears = AVATARS.into_iter().find(|known| *known == wears).unwrap_or(AVATARS[0]);
            SavedAvatar { position: [x, z].into(), heading, dog, wears }
        });
    let graph = super::graphs::load(database, person as i64).await.context("your learning graph cannot be read")?;
    let agenda = super::agendas::load(database, person as i64).await.context("your orders cannot be read")?;
    let takes = super::takes::load(database, person as i64).await.context("your takes cannot be read")?;
    let dogs = super::dogs::load(database, person).await?;
    Ok(SavedPerson { avatar, dogs, agent: SavedAgent { graph, agenda }, takes, ..SavedPerson::default() })
}

pub(super) async fn save_avatar(database: &mut SqliteConnection, person: Id, avatar: &SavedAvatar) -> sqlx::Result<()> {
    sqlx::query("REPLACE INTO avatars (account_id, x, z, heading, addressed_dog_id, wears) VALUES (?, ?, ?, ?, ?, ?)")
        .bind(person as i64)
        .bind(avatar.position.x)
        .bind(avatar.position.y)
        .bind(avatar.heading)
        .bind(avatar.dog.map(u64::cast_signed))
        .bind(avatar.wears)
        .execute(database)
        .await?;
    Ok(())
}
