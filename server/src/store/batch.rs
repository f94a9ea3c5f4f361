//! Many rows in few statements. Each statement is a trip to SQLite's thread, which costs far more than a row does.

use sqlx::{AssertSqlSafe, SqliteConnection};

/// Rows go in statements of only these sizes, so that each stays prepared.
const SIZES: [usize; 4] = [64, 16, 4, 1];

pub(super) enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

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

/// Adds a row to a batch.
macro_rules! push {
    ($batch:expr, $($cell:expr),* $(,)?) => {
        $batch.push([$($crate::store::batch::Cell::from($cell)),*])
    };
}
pub(super) use push;

/// Rows for one statement, which has `{rows}` where they go.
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
            let query =
                rows.by_ref().take(size).flatten().fold(sqlx::query(AssertSqlSafe(text)), |query, cell| match cell {
                    Cell::Null => query.bind(None::<i64>),
                    Cell::Integer(number) => query.bind(number),
                    Cell::Real(number) => query.bind(number),
                    Cell::Text(text) => query.bind(text),
                    Cell::Blob(bytes) => query.bind(bytes),
                });
            query.execute(&mut *database).await?;
        }
        Ok(())
    }
}
