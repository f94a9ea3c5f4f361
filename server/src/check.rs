//! The `check` command: the warnings, summary and diagrams for a garden file or a rule file.

use courtyard_institution::Rules;

use crate::{ServerError, load_garden};

/// The `check` command's report on a garden file or a rule file that has no error.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// A line of summary for each institution.
    pub summary: Vec<String>,
    /// The checker's warnings, each starting with `FILE:LINE`.
    pub warnings: Vec<String>,
    /// The institutions' diagrams as Markdown, each in a `mermaid` fence.
    pub diagrams: String,
}

/// Loads and checks a garden or a rule file, as a server would at its start. `name` is as in
/// [`crate::Settings::world`].
#[doc(hidden)]
pub fn check(name: &str) -> Result<Checked, ServerError> {
    let garden = load_garden(name)?;
    let mut checked = Checked::default();
    for (index, rules) in garden.institutions().iter().enumerate() {
        let source = garden.source_of(index);
        let findings = rules.warnings().findings().iter();
        checked.warnings.extend(findings.map(|it| it.to_string().replacen("line ", &format!("{source}:"), 1)));
        checked.summary.push(format!("{source}: {}", summary(rules)));
    }
    if checked.summary.is_empty() {
        checked.summary.push(format!("{name}: the garden is sound, and has no institution"));
    }
    checked.diagrams = garden.institutions().iter().map(diagrams).collect::<Vec<_>>().join("\n");
    Ok(checked)
}

fn summary(rules: &Rules) -> String {
    let counted = |count: usize, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
    let plan = rules.plan();
    let warnings = counted(rules.warnings().findings().len(), "warning");
    let scenes = counted(plan.scenes.len(), "scene");
    let transitions = counted(plan.transitions.len(), "transition");
    format!("{} can run, with {scenes}, {transitions} and {warnings}", plan.name)
}

fn diagrams(rules: &Rules) -> String {
    let section =
        |(title, source): (String, String)| format!("\n## {title}\n\n```mermaid\n{}\n```\n", source.trim_end());
    format!("# {}\n{}", rules.name(), rules.diagrams().into_iter().map(section).collect::<String>())
}
