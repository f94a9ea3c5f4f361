//! Moving rows that cannot be read out of their owner's way, with nothing lost.

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::describe;

pub(super) enum Part {
    Graph,
    Recording(u32),
    Orders,
    Take(i64),
}

/// Returns what to tell their owner. An error that is the database's own, and no fault of the rows, is passed on.
pub(super) async fn take_out(
    database: &mut SqliteConnection,
    person: i64,
    part: Part,
    error: anyhow::Error,
) -> anyhow::Result<String> {
    if error.downcast_ref().is_some_and(|it| !matches!(it, sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_))) {
        return Err(error);
    }
    let (what, tables, filter): (_, &[&str], _) = match part {
        Part::Graph => {
            ("Your learning graph".into(), &["graph_nodes", "graph_arcs", "graph_recordings"], String::new())
        }
        Part::Recording(id) => (format!("Your recording {id}"), &["graph_recordings"], format!("AND id = {id}")),
        Part::Orders => ("Your list of orders".into(), &["orders", "order_reports"], String::new()),
        Part::Take(number) => (format!("Your take {number}"), &["takes"], format!("AND number = {number}")),
    };
    let (cause, mut transaction) = (describe(&error), database.begin_with("BEGIN IMMEDIATE").await?);
    for table in tables {
        let quoted =
            "SELECT group_concat('quote(' || name || ')', ' || '', '' || ' ORDER BY cid) FROM pragma_table_info(?)";
        let quoted: String = sqlx::query_scalar(quoted).bind(table).fetch_one(&mut *transaction).await?;
        let rows = format!("FROM {table} WHERE account_id = ?1 {filter}");
        let keep = format!("INSERT INTO set_aside SELECT ?1, unixepoch(), ?2, '{table}', {quoted} {rows}");
        sqlx::query(AssertSqlSafe(keep)).bind(person).bind(&cause).execute(&mut *transaction).await?;
        sqlx::query(AssertSqlSafe(format!("DELETE {rows}"))).bind(person).execute(&mut *transaction).await?;
    }
    if matches!(part, Part::Graph) {
        sqlx::query("UPDATE agents SET at_node = 0 WHERE account_id = ?")
            .bind(person)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await?;
    Ok(format!("{what} is damaged, and is set aside where the host can find it. The cause: {cause}"))
}
