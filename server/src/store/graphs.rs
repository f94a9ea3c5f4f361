//! Loading and saving each person's learning graph, from which their agent imitates them.

use courtyard_imitation::{Act, Graph, Kept, Memory, Node, Recording, Revisions};
use sqlx::SqliteConnection;

#[derive(sqlx::FromRow)]
struct NodeRow {
    id: u32,
    institution: String,
    role: String,
    message: String,
    from_place: String,
    to_place: String,
    taken: u32,
    possible: u32,
    said: String,
}

#[derive(sqlx::FromRow)]
struct RecordingRow {
    id: u32,
    from_node: u32,
    to_node: u32,
    times: u32,
    is_imported: bool,
    partner_x: Option<f32>,
    partner_z: Option<f32>,
    views: String,
    samples: Vec<u8>,
}

impl RecordingRow {
    fn kept(&self) -> anyhow::Result<Kept> {
        let partner = self.partner_x.zip(self.partner_z).map(Into::into);
        let recording = Recording::restore(&self.samples, serde_json::from_str(&self.views)?, partner);
        let recording = recording.map_err(anyhow::Error::msg)?.into();
        Ok(Kept::new((self.from_node, self.to_node), self.times, self.is_imported, recording))
    }
}

/// Loads a person's learning graph. Also returns the id of each recorded walk that is unreadable, with the cause.
pub(super) async fn load(
    database: &mut SqliteConnection,
    person: i64,
) -> anyhow::Result<(Memory, Vec<(u32, anyhow::Error)>)> {
    let mut memory = Memory::default();
    let mut damaged = Vec::new();
    let nodes = sqlx::query_as("SELECT * FROM graph_nodes WHERE account_id = ?").bind(person);
    for NodeRow { id, institution, role, message, from_place, to_place, taken, possible, said } in
        nodes.fetch_all(&mut *database).await?
    {
        let act = Act::new(message, from_place, to_place).within(institution, role);
        memory.nodes.insert(id, Node::new(act, taken, possible, said));
    }
    let arcs =
        sqlx::query_as::<_, (u32, u32)>("SELECT from_node, to_node FROM graph_arcs WHERE account_id = ?").bind(person);
    memory.arcs.extend(arcs.fetch_all(&mut *database).await?);
    let recordings =
        sqlx::query_as::<_, RecordingRow>("SELECT * FROM graph_recordings WHERE account_id = ?").bind(person);
    for row in recordings.fetch_all(&mut *database).await? {
        match row.kept() {
            Ok(kept) => {
                memory.recordings.insert(row.id, kept);
            }
            Err(error) => damaged.push((row.id, error)),
        }
    }
    let at = sqlx::query_scalar("SELECT at_node FROM agents WHERE account_id = ?").bind(person);
    memory.at = at.fetch_optional(database).await?.unwrap_or_default();
    // Build the graph once, only to check that the rows are consistent.
    Graph::restore(memory.clone())?;
    Ok((memory, damaged))
}

pub(super) async fn save(database: &mut SqliteConnection, person: i64, revisions: &Revisions) -> anyhow::Result<()> {
    if revisions.is_cleared {
        for clear in [
            "DELETE FROM graph_nodes WHERE account_id = ?",
            "DELETE FROM graph_arcs WHERE account_id = ?",
            "DELETE FROM graph_recordings WHERE account_id = ?",
        ] {
            sqlx::query(clear).bind(person).execute(&mut *database).await?;
        }
    }
    for (id, Node { act, taken, possible, said, .. }) in &revisions.nodes {
        let replace = sqlx::query(
            "REPLACE INTO graph_nodes (account_id, id, taken, possible, institution, role, message, from_place, to_place, said)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        );
        replace
            .bind(person)
            .bind(id)
            .bind(taken)
            .bind(possible)
            .bind(&act.institution)
            .bind(&act.role)
            .bind(&act.message)
            .bind(&act.from)
            .bind(&act.to)
            .bind(said)
            .execute(&mut *database)
            .await?;
    }
    for (from, to) in &revisions.arcs {
        let replace = sqlx::query("REPLACE INTO graph_arcs (account_id, from_node, to_node) VALUES (?, ?, ?)");
        replace.bind(person).bind(from).bind(to).execute(&mut *database).await?;
    }
    for (id, kept) in &revisions.recordings {
        let Some(Kept { arc: (from, to), times, is_imported, recording, .. }) = kept else {
            let delete = sqlx::query("DELETE FROM graph_recordings WHERE account_id = ? AND id = ?");
            delete.bind(person).bind(id).execute(&mut *database).await?;
            continue;
        };
        let replace = sqlx::query(
            "REPLACE INTO graph_recordings (account_id, id, from_node, to_node, times, is_imported, partner_x, partner_z, views, samples)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        );
        let (x, z) = recording.partner().map(|partner| (partner.x, partner.y)).unzip();
        let replace = replace.bind(person).bind(id).bind(from).bind(to).bind(times).bind(is_imported).bind(x).bind(z);
        replace
            .bind(serde_json::to_string(recording.views())?)
            .bind(recording.sample_bytes())
            .execute(&mut *database)
            .await?;
    }
    if let Some(at) = revisions.at {
        let upsert = "INSERT INTO agents (account_id, at_node) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at_node = ?2";
        sqlx::query(upsert).bind(person).bind(at).execute(database).await?;
    }
    Ok(())
}
