//! Moves unreadable rows to the table `set_aside`, so that their owner can still sign in and nothing is lost.

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::describe;

/// A part of a person's data that can be moved to the table `set_aside` if it is unreadable, leaving the rest in use.
pub(super) enum Part {
    Graph,
    Recording(u32),
    Orders,
    Take(i64),
}

/// Moves a part of a person's data, whose loading failed with `error`, to the table `set_aside`, and leaves them a
/// notice. If the database itself failed and the rows are not to blame, the error is returned instead.
pub(super) async fn move_part(
    database: &mut SqliteConnection,
    person: i64,
    part: Part,
    error: anyhow::Error,
) -> anyhow::Result<()> {
    if !is_damage(&error) {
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
    let cause = describe(&error);
    let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
    for table in tables {
        move_rows(&mut transaction, person, &cause, table, &format!("account_id = {person} {filter}")).await?;
    }
    if matches!(part, Part::Graph) {
        sqlx::query("UPDATE agents SET at_node = 0 WHERE account_id = ?")
            .bind(person)
            .execute(&mut *transaction)
            .await?;
    }
    let notice = format!("{what} is damaged, and is set aside where the host can find it. The cause: {cause}");
    sqlx::query("INSERT INTO notices (account_id, text) VALUES (?, ?)")
        .bind(person)
        .bind(&notice)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    tracing::error!(account = person, notice, "something is set aside");
    Ok(())
}

/// Returns and deletes the stored notices that tell a person about damage to their data, so that each is shown once.
pub(super) async fn take_notices(database: &mut SqliteConnection, person: i64) -> sqlx::Result<Vec<String>> {
    let select = sqlx::query_scalar("SELECT text FROM notices WHERE account_id = ? ORDER BY rowid");
    let notices = select.bind(person).fetch_all(&mut *database).await?;
    if !notices.is_empty() {
        sqlx::query("DELETE FROM notices WHERE account_id = ?").bind(person).execute(database).await?;
    }
    Ok(notices)
}

/// Whether an error comes from the contents of some rows, and not from the database itself.
pub(super) fn is_damage(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_none_or(|it| matches!(it, sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_)))
}

/// Moves all the rows of a dog's learning to the table `set_aside`, where damaged data is kept, so that they can be
/// written afresh.
pub(super) async fn move_learning(database: &mut SqliteConnection, dog: i64, cause: &str) -> sqlx::Result<()> {
    let owner =
        sqlx::query_scalar("SELECT owner_id FROM dogs WHERE id = ?").bind(dog).fetch_one(&mut *database).await?;
    for table in ["tuples", "examples", "cues", "tricks", "trials"] {
        move_rows(database, owner, cause, table, &format!("dog_id = {dog}")).await?;
    }
    Ok(())
}

/// Moves the rows of `table` that match `filter` into `set_aside`, each as a list of SQL literals.
async fn move_rows(
    database: &mut SqliteConnection,
    owner: i64,
    cause: &str,
    table: &str,
    filter: &str,
) -> sqlx::Result<()> {
    let quoted =
        "SELECT group_concat('quote(' || name || ')', ' || '', '' || ' ORDER BY cid) FROM pragma_table_info(?)";
    let quoted: String = sqlx::query_scalar(quoted).bind(table).fetch_one(&mut *database).await?;
    let rows = format!("FROM {table} WHERE {filter}");
    let keep = format!(
        "INSERT INTO set_aside (account_id, set_aside_at, cause, source, row)
         SELECT ?, unixepoch(), ?, '{table}', {quoted} {rows}"
    );
    sqlx::query(AssertSqlSafe(keep)).bind(owner).bind(cause).execute(&mut *database).await?;
    sqlx::query(AssertSqlSafe(format!("DELETE {rows}"))).execute(database).await.map(drop)
}
