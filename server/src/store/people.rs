//! All that is one person's.

use std::collections::BTreeMap;
use std::ops::Range;

use courtyard_protocol::Id;
use courtyard_world::{SavedAvatar, SavedPerson};
use serde_json::Value;
use sqlx::SqliteConnection;

use super::batch::{Batch, push};
use super::set_aside::{self, Part};
use super::{agendas, describe, dogs, graphs, takes};

/// Nothing that is damaged keeps its owner out.
pub(super) async fn load(database: &mut SqliteConnection, person: Id) -> anyhow::Result<SavedPerson> {
    let id = person as i64;
    let mut saved = SavedPerson::default();
    let avatar = sqlx::query_as("SELECT x, z, heading, addressed_dog_id, wears FROM avatars WHERE account_id = ?");
    saved.avatar = avatar.bind(id).fetch_optional(&mut *database).await?.map(
        |(x, z, heading, dog, wears): (_, _, _, Option<i64>, String)| SavedAvatar {
            position: [x, z].into(),
            heading,
            dog: dog.map(i64::cast_unsigned),
            wears: SavedAvatar::called(&wears),
        },
    );
    match graphs::load(database, id).await {
        Ok((graph, damaged)) => {
            saved.agent.graph = graph;
            for (number, error) in damaged {
                set_aside::take_out(database, id, Part::Recording(number), error).await?;
            }
        }
        Err(error) => set_aside::take_out(database, id, Part::Graph, error).await?,
    }
    match agendas::load(database, id).await {
        Ok(agenda) => saved.agent.agenda = agenda,
        Err(error) => set_aside::take_out(database, id, Part::Orders, error).await?,
    }
    for (number, take) in takes::load(database, id).await? {
        match take {
            Ok((number, take)) => drop(saved.takes.insert(number, take)),
            Err(error) => set_aside::take_out(database, id, Part::Take(number), error).await?,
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

/// Their credit, their goods and their obligations. An obligation's terms are left out, since they may come from a
/// message that its debtor never saw. Its record has what they were told.
pub(crate) async fn in_the_books(database: &mut SqliteConnection, name: &str) -> anyhow::Result<Value> {
    let select = "SELECT json_object(
        'credit', (SELECT amount FROM credit WHERE holder_kind = 'person' AND holder = ?1),
        'goods', json((SELECT json_group_object(good, amount) FROM goods WHERE holder_kind = 'person' AND holder = ?1)),
        'obligations', json((SELECT json_group_array(json_object('institution', institution, 'norm', norm, 'record', record))
                             FROM obligations WHERE debtor = ?1)))";
    let text: String = sqlx::query_scalar(select).bind(name).fetch_one(database).await?;
    Ok(serde_json::from_str(&text)?)
}

/// Their lines among these records of the audit log, each as a JSON object.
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
