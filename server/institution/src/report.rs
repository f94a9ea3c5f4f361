//! The errors and warnings that the checker reports about a rule file.

use std::fmt::{self, Display};

use crate::name;

/// Maximum number of errors and warnings in the report about one rule file.
const MAX_FINDINGS: usize = 100;
/// Maximum number of characters of a rule file's line that an error or a warning quotes.
const QUOTED_CHARS: usize = 160;

/// A problem in a rule file and its fix. It becomes a [`Finding`] once it has a line and a severity.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flaw {
    pub rule: &'static str,
    pub text: String,
    pub fix: String,
}

impl Flaw {
    pub fn new(rule: &'static str, text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { rule, text: text.into(), fix: fix.into() }
    }

    pub fn undefined<'a>(kind: &str, typed: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let fix = name::advice(typed, names).unwrap_or_else(|| format!("define the {kind} first"));
        Self::new("undefined-name", name::unknown(kind, typed, []), fix)
    }

    pub fn limit(what: &str, limit: impl Display) -> Self {
        Self::new("limit", format!("there are more than {limit} {what}"), format!("use at most {limit}"))
    }
}

/// One error or warning about a rule file. It displays as a message for the file's author.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Whether this is an error, which keeps the file from loading, and not just a warning.
    pub is_error: bool,
    /// The name of the check that failed, such as `unreachable-state`.
    pub rule: &'static str,
    /// The number of the line at fault, counted from 1.
    pub line: usize,
    /// The text of the line at fault.
    pub quote: String,
    /// A description of what is wrong.
    pub text: String,
    /// Advice on how to fix the problem.
    pub fix: String,
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { rule, line, quote, text, fix, .. } = self;
        let severity = if self.is_error { "error" } else { "warning" };
        write!(out, "line {line}: {severity}[{rule}]: {text}\n{line:>5} | {quote}\n  fix: {fix}")
    }
}

/// The errors and warnings about one rule file, in the order of their lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(Vec<Finding>);

impl Report {
    /// Returns all the findings, both errors and warnings.
    pub fn findings(&self) -> &[Finding] {
        &self.0
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.0.iter().any(|finding| finding.is_error)
    }

    pub(crate) fn error(&mut self, line: usize, flaw: Flaw) {
        self.add(true, line, flaw);
    }

    pub(crate) fn warning(&mut self, line: usize, flaw: Flaw) {
        self.add(false, line, flaw);
    }

    /// Sorts the findings by line, and fills in the source line that each quotes.
    pub(crate) fn quoting(mut self, source: &str) -> Self {
        self.0.sort_by_key(|finding| finding.line);
        let lines: Vec<&str> = source.lines().collect();
        for finding in &mut self.0 {
            let line = printable(lines.get(finding.line.wrapping_sub(1)).copied().unwrap_or_default());
            finding.quote = line.trim().chars().take(QUOTED_CHARS).collect();
        }
        self
    }

    fn add(&mut self, is_error: bool, line: usize, Flaw { rule, text, fix }: Flaw) {
        let finding =
            Finding { is_error, rule, line, quote: String::new(), text: printable(&text), fix: printable(&fix) };
        // Warnings must not crowd out the error that keeps the file from loading.
        let has_room = self.0.len() < MAX_FINDINGS || (is_error && !self.has_errors());
        if has_room && !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }
}

fn printable(text: &str) -> String {
    text.replace(name::is_invisible, " ")
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Report {}
