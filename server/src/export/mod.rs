//! The `export` command: the audit log or people's results, as CSV or JSON Lines.

mod archive;
mod destination;
mod sheet;
mod tables;

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Context;

use crate::ServerError;
use crate::store::Snapshot;
pub use archive::archive;
use destination::Destination;
use sheet::Sheet;
use tables::Table;

/// What to export.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Export {
    /// A row for each record of the audit log, with its transfers
    Log,
    /// A row for each person
    Results,
}

/// The file format of an export.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a spreadsheet
    Csv,
    /// One JSON object to a line
    #[value(name = "jsonl")]
    JsonLines,
}

/// Writes an export of the world in the folder `data`, which may be running. An existing `file` survives any failure.
#[doc(hidden)]
pub async fn export(data: &Path, what: Export, format: Format, file: &Path) -> Result<(), ServerError> {
    let folder = data.to_owned();
    let file = file.to_owned();
    Snapshot::read(data, move |snapshot| {
        let unwritable = || format!("its export cannot be written to {}", file.display());
        let mut destination = Destination::new(&file, &folder).with_context(unwritable)?;
        write(snapshot, &tables::of(what), format, destination.file())?;
        destination.finish().with_context(unwritable)
    })
    .await
}

/// Like [`export`], but writes to a stream.
#[doc(hidden)]
pub async fn export_to(
    data: &Path,
    what: Export,
    format: Format,
    out: impl Write + Send + 'static,
) -> Result<(), ServerError> {
    Snapshot::read(data, move |snapshot| write(snapshot, &tables::of(what), format, out)).await
}

fn write(snapshot: &mut Snapshot, table: &Table, format: Format, out: impl Write) -> anyhow::Result<()> {
    const UNWRITABLE: &str = "its export cannot be written";
    let mut out = BufWriter::new(out);
    match format {
        Format::JsonLines => {
            for row in table.rows(snapshot) {
                writeln!(out, "{}", row?).context(UNWRITABLE)?;
            }
            out.flush().context(UNWRITABLE)
        }
        Format::Csv => {
            let mut sheet = Sheet::new(out, table.flat_columns(snapshot)?).context(UNWRITABLE)?;
            for row in table.rows(snapshot) {
                sheet.add(&row?).context(UNWRITABLE)?;
            }
            sheet.finish().context(UNWRITABLE)
        }
    }
}
