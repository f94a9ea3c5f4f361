//! Writes rows as CSV for a spreadsheet, escaping text that it would take for a number or a formula.

use std::io::{self, Write};

use courtyard_protocol::spreadsheet::{BYTE_ORDER_MARK, as_text};
use serde_json::Value;

use super::tables::{GOOD_PREFIX, SAVED_UTC};

/// A CSV writer that takes each row as a JSON object.
pub(super) struct Sheet<Out: Write> {
    writer: csv::Writer<Out>,
    columns: Vec<String>,
}

impl<Out: Write> Sheet<Out> {
    pub fn new(mut out: Out, columns: Vec<String>) -> io::Result<Self> {
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&columns)?;
        Ok(Self { writer, columns })
    }

    pub fn add(&mut self, row: &Value) -> csv::Result<()> {
        self.writer.write_record(self.columns.iter().map(|column| cell(row, column)))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Returns the text of the CSV cell for one column of an exported row, which is a JSON object.
fn cell(row: &Value, column: &str) -> String {
    if let Some(good) = column.strip_prefix(GOOD_PREFIX) {
        return row["goods"][good].as_i64().unwrap_or(0).to_string();
    }
    match &row[column] {
        Value::Null => String::new(),
        Value::String(time) if column == SAVED_UTC => time.clone(),
        Value::String(text) => as_text(text),
        Value::Array(transfers) => as_text(&transfers.iter().map(transfer).collect::<Vec<_>>().join("; ")),
        other => other.to_string(),
    }
}

/// Describes a transfer in words, such as `ann to SimpleInstitution: 20 credit (fine)`.
fn transfer(transfer: &Value) -> String {
    let text = |key: &str, otherwise| transfer[key].as_str().filter(|text| !text.is_empty()).unwrap_or(otherwise);
    let giver = text("giver", "the world");
    let taker = text("taker", "the world");
    let what = text("good", "credit");
    let fine = if transfer["is_fine"] == true { " (fine)" } else { "" };
    format!("{giver} to {taker}: {} {what}{fine}", transfer["amount"])
}
