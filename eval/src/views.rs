//! Measures whether an agent, given a view (its distances to nearby things), picks the same recorded walk to imitate as
//! the classifier in the paper on virtual institutions did, according to that paper's tables.

use std::path::Path;

use anyhow::{Context, ensure};
use courtyard_imitation::{SeenAvatar, View};

use crate::report::{Figure, Report, Target};

/// Reads a CSV table of views (distances to nearby things), each labelled with a recorded walk. Reports the share of
/// test rows whose nearest training row, by the agent's classifier, has the same label.
///
/// The table has the columns `row`, `use` (`train` or `test`) and `sequence`, and one for each thing's distance. A
/// thing is an avatar if there is also a column with its name and `_role`.
pub fn measure(path: &Path) -> anyhow::Result<Report> {
    let text = crate::text_of(path)?;
    let mut table = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let header = table.headers()?.clone();
    let mut trained = Vec::new();
    let mut tested = Vec::new();
    for row in table.records() {
        let row = row?;
        let cell = |name: &str| header.iter().position(|it| it == name).and_then(|column| row.get(column));
        if row.iter().all(str::is_empty) {
            continue;
        }
        let mut view = View::default();
        let is_thing = |name: &str| !["row", "use", "sequence"].contains(&name) && !name.ends_with("_role");
        for (name, distance) in header.iter().zip(&row).filter(|(name, cell)| is_thing(name) && !cell.is_empty()) {
            let distance = distance.parse().with_context(|| format!("{distance:?} is not a distance to {name}"))?;
            match cell(&format!("{name}_role")) {
                Some(role) => view.avatars.push(SeenAvatar::new(name, role, distance)),
                None => view.objects.push((name.into(), distance)),
            }
        }
        let sequence = cell("sequence").context("the table has no column called sequence")?.to_owned();
        if cell("use") == Some("train") {
            trained.push((view, sequence));
        } else {
            tested.push((view, sequence));
        }
    }
    ensure!(!trained.is_empty() && !tested.is_empty(), "the table needs rows whose use is train, and others");
    let views = Vec::from_iter(trained.iter().map(|(view, _)| view));
    let agrees = tested.iter().map(|(view, published)| {
        let nearest = view.differences(&views).into_iter().zip(&trained).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(_, (_, sequence))| sequence == published)
    });
    Ok(Report(vec![Figure::share("agreement", agrees, Target::AtLeast(0.9))]))
}
