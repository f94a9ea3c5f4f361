//! Writes many rows with few SQL statements. Each statement is a round trip to SQLite's thread, which costs far more
//! than a row does.

use sqlx::{AssertSqlSafe, SqliteConnection};

/// The numbers of rows that one batched SQL statement may carry. Few sizes mean few distinct statements, so all of them
/// stay in the cache of prepared statements.
const SIZES: [usize; 4] = [64, 16, 4, 1];

/// One SQL value of any type.
pub(super) enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

/// Implements `From` for [`Cell`], for each of the Rust types listed after a variant.
macro_rules! cells_from {
    ($($kind:ident: $($from:ty),*;)*) => {
        $($(impl From<$from> for Cell {
            fn from(value: $from) -> Self {
                Self::$kind(value.into())
            }
        })*)*
    };
}

cells_from! {
    Integer: i64, u32, bool;
    Real: f64, f32;
    Text: String, &String, &str;
    Blob: Vec<u8>;
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Adds a row to a [`Batch`], converting each argument to a [`Cell`].
macro_rules! push {
    ($batch:expr, $($cell:expr),* $(,)?) => {
        $batch.push([$($crate::store::batch::Cell::from($cell)),*])
    };
}
pub(super) use push;

/// An SQL statement, and the rows of `WIDTH` values to run it with. A `VALUES` list replaces `{rows}` in its text.
pub(super) struct Batch<const WIDTH: usize> {
    statement: &'static str,
    rows: Vec<[Cell; WIDTH]>,
}

impl<const WIDTH: usize> Batch<WIDTH> {
    pub fn new(statement: &'static str) -> Self {
        Self { statement, rows: Vec::new() }
    }

    pub fn push(&mut self, row: [Cell; WIDTH]) {
        self.rows.push(row);
    }

    pub async fn write(self, database: &mut SqliteConnection) -> sqlx::Result<()> {
        let mut rows = self.rows.into_iter();
        while let Some(size) = SIZES.into_iter().find(|size| *size <= rows.len()) {
            let row = format!("({})", ["?"; WIDTH].join(", "));
            let text = self.statement.replace("{rows}", &format!("VALUES {}", vec![row; size].join(", ")));
            let mut query = sqlx::query(AssertSqlSafe(text));
            for cell in rows.by_ref().take(size).flatten() {
                query = match cell {
                    Cell::Null => query.bind(None::<i64>),
                    Cell::Integer(number) => query.bind(number),
                    Cell::Real(number) => query.bind(number),
                    Cell::Text(text) => query.bind(text),
                    Cell::Blob(bytes) => query.bind(bytes),
                };
            }
            query.execute(&mut *database).await?;
        }
        Ok(())
    }
}
