//! Helpers that keep people's text intact when a CSV file from the client or the server is opened in a spreadsheet.

/// The first character of a CSV file. Without it Excel misreads names that are not ASCII.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Escapes a cell so that a spreadsheet shows it as text. It would otherwise run `=1+1`, and make a date, a number or a
/// truth of `1/2`, `007`, `May 5` or `true`.
pub fn as_text(cell: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let lower = cell.to_lowercase();
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month)) && cell.contains(char::is_numeric);
    let is_plain = cell.starts_with(char::is_alphabetic) && !is_date && !["true", "false"].contains(&lower.as_str());
    if is_plain || cell.is_empty() { cell.into() } else { format!("'{cell}") }
}
