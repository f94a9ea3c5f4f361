//! Loading everything that belongs to one person, and saving avatars.

use std::collections::BTreeMap;
use std::ops::Range;

use courtyard_protocol::Id;
use courtyard_world::{SavedAvatar, SavedPerson};
use serde_json::Value;
use sqlx::SqliteConnection;

use super::batch::{Batch, push};
use super::set_aside::{self, Part};
use super::{agendas, describe, dogs, graphs, takes};

#[derive(sqlx::FromRow)]
struct AvatarRow {
    x: f32,
    z: f32,
    heading: f32,
    addressed_dog_id: Option<i64>,
    wears: String,
}

/// Loads a person's avatar, agent, takes and dogs. Unreadable rows are moved to the table `set_aside`, or reported in
/// the case of a dog, so that damage never keeps the person from signing in.
pub(super) async fn load(database: &mut SqliteConnection, person: Id) -> anyhow::Result<SavedPerson> {
    let id = person as i64;
    let mut saved = SavedPerson::default();
    let avatar = sqlx::query_as("SELECT * FROM avatars WHERE account_id = ?");
    let avatar: Option<AvatarRow> = avatar.bind(id).fetch_optional(&mut *database).await?;
    if let Some(AvatarRow { x, z, heading, addressed_dog_id, wears }) = avatar {
        saved.avatar = Some(SavedAvatar {
            position: [x, z].into(),
            heading,
            dog: addressed_dog_id.map(i64::cast_unsigned),
            wears: SavedAvatar::called(&wears),
        });
    }
    match graphs::load(database, id).await {
        Ok((graph, damaged)) => {
            saved.agent.graph = graph;
            for (number, error) in damaged {
                set_aside::move_part(database, id, Part::Recording(number), error).await?;
            }
        }
        Err(error) => set_aside::move_part(database, id, Part::Graph, error).await?,
    }
    match agendas::load(database, id).await {
        Ok(agenda) => saved.agent.agenda = agenda,
        Err(error) => set_aside::move_part(database, id, Part::Orders, error).await?,
    }
    for (number, take) in takes::load(database, id).await? {
        match take {
            Ok((number, take)) => {
                saved.takes.insert(number, take);
            }
            Err(error) => set_aside::move_part(database, id, Part::Take(number), error).await?,
        }
    }
    for (name, dog) in dogs::load(database, person).await? {
        match dog {
            Ok(dog) => saved.dogs.push(dog),
            Err(error) => saved.damaged_dogs.push((name, describe(&error))),
        }
    }
    Ok(saved)
}

/// Returns a person's credit, goods and obligations as JSON, for their data export. An obligation's terms are left out,
/// since they may come from a message that the debtor never saw. Its audit record has what they were told.
pub(crate) async fn holdings(database: &mut SqliteConnection, name: &str) -> anyhow::Result<Value> {
    let select = "SELECT json_object(
        'credit', (SELECT amount FROM credit WHERE holder_kind = 'person' AND holder = ?1),
        'goods', json((SELECT json_group_object(good, amount) FROM goods WHERE holder_kind = 'person' AND holder = ?1)),
        'obligations', json((SELECT json_group_array(json_object('institution', institution, 'norm', norm, 'record', record))
                             FROM obligations WHERE debtor = ?1)))";
    let text: String = sqlx::query_scalar(select).bind(name).fetch_one(database).await?;
    Ok(serde_json::from_str(&text)?)
}

/// Returns a person's own records within a range of the audit log, each as a JSON object.
pub(crate) async fn log_lines(
    database: &mut SqliteConnection,
    name: &str,
    records: Range<u64>,
) -> sqlx::Result<Vec<String>> {
    let select =
        "SELECT json_object('number', number, 'saved_utc', saved_utc, 'kind', kind, 'institution', institution,
                                     'place', place, 'message', message, 'text', text)
                  FROM audit_log NOT INDEXED
                  WHERE number >= ? AND number < ? AND person = ? AND is_scripted = 0 ORDER BY number";
    sqlx::query_scalar(select).bind(records.start as i64).bind(records.end as i64).bind(name).fetch_all(database).await
}

pub(super) async fn save_avatars(
    database: &mut SqliteConnection,
    avatars: &BTreeMap<Id, SavedAvatar>,
) -> sqlx::Result<()> {
    let mut rows = Batch::new("REPLACE INTO avatars (account_id, x, z, heading, addressed_dog_id, wears) {rows}");
    for (&person, &SavedAvatar { position, heading, dog, wears }) in avatars {
        push!(rows, person as i64, position.x, position.y, heading, dog.map(u64::cast_signed), wears);
    }
    rows.write(database).await
}
