//! What the checker has to say about a rule file.

use std::fmt::{self, Display};

use crate::name;

/// The most findings in one report.
const MOST_FINDINGS: usize = 100;
/// How much of a line is quoted.
const QUOTED_CHARS: usize = 160;

/// One thing that is wrong, before it has been given a line.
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

/// One thing that the checker has found in a rule file. It displays as a message for the file's author.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// An error keeps the file from loading. Anything else is a warning.
    pub is_error: bool,
    /// The checker's rule, such as `unreachable-state`.
    pub rule: &'static str,
    /// From 1.
    pub line: usize,
    /// What that line says.
    pub quote: String,
    /// What is wrong.
    pub text: String,
    /// What to do about it.
    pub fix: String,
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { rule, line, quote, text, fix, .. } = self;
        let severity = if self.is_error { "error" } else { "warning" };
        write!(out, "line {line}: {severity}[{rule}]: {text}\n{line:>5} | {quote}\n  fix: {fix}")
    }
}

/// Findings, in the order of their lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(Vec<Finding>);

impl Report {
    /// Errors and warnings alike.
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

    /// Sorts the findings and quotes their lines.
    pub(crate) fn quoting(mut self, source: &str) -> Self {
        self.0.sort_by_key(|finding| finding.line);
        let lines: Vec<&str> = source.lines().collect();
        for finding in &mut self.0 {
            let line = lines.get(finding.line.wrapping_sub(1)).map_or("", |line| line.trim());
            finding.quote = printable(&line.chars().take(QUOTED_CHARS).collect::<String>());
        }
        self
    }

    fn add(&mut self, is_error: bool, line: usize, Flaw { rule, text, fix }: Flaw) {
        let finding =
            Finding { is_error, rule, line, quote: String::new(), text: printable(&text), fix: printable(&fix) };
        // Warnings must not crowd out the error that keeps the file from loading.
        let has_room = self.0.len() < MOST_FINDINGS || (is_error && !self.has_errors());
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
