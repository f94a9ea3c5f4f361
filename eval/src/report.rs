//! Measured figures and their targets, printed as a table or as JSON.

use std::fmt;

use serde_json::{Value, json};

/// The bound that a figure should meet, if it has one.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

/// One measured number, with its target.
pub struct Figure {
    /// The lesson or part of a measurement that the figure belongs to. It may be empty.
    pub group: &'static str,
    pub name: &'static str,
    /// The measured number, or `None` if there was nothing to measure, as when the recordings that it needs were not
    /// given.
    pub value: Option<f64>,
    /// How many trials or runs the figure's value was computed from.
    pub count: usize,
    pub target: Target,
}

impl Figure {
    pub fn one(name: &'static str, value: Option<f64>, target: Target) -> Self {
        Self { group: "", name, value, count: 1, target }
    }

    /// Returns the figure with `count` as the number of trials that it was computed from.
    pub fn of(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Makes a figure of the share of `outcomes` that are true.
    pub fn share(name: &'static str, outcomes: impl IntoIterator<Item = bool>, target: Target) -> Self {
        let mut hits = 0_usize;
        let mut count = 0;
        for is_hit in outcomes {
            count += 1;
            if is_hit {
                hits += 1;
            }
        }
        Self { group: "", name, value: (count > 0).then(|| hits as f64 / count as f64), count, target }
    }

    pub fn mean(name: &'static str, values: &[f64], target: Target) -> Self {
        let sum: f64 = values.iter().sum();
        let count = values.len();
        Self { group: "", name, value: (count > 0).then(|| sum / count as f64), count, target }
    }

    pub fn quantile(name: &'static str, mut values: Vec<f64>, share: f64, target: Target) -> Self {
        values.sort_by(f64::total_cmp);
        let place = share * values.len().saturating_sub(1) as f64;
        let between = values.get(place.floor() as usize).zip(values.get(place.ceil() as usize));
        let value = between.map(|(&low, &high)| if low == high { low } else { low + (high - low) * place.fract() });
        Self { group: "", name, value, count: values.len(), target }
    }

    /// Whether the figure misses its target. Having no data, or not being a number, counts as a miss.
    fn is_miss(&self) -> bool {
        match self.target {
            Target::AtLeast(least) => !self.value.is_some_and(|value| value >= least),
            Target::AtMost(most) => !self.value.is_some_and(|value| value <= most),
            Target::None => false,
        }
    }

    fn title(&self) -> String {
        if self.group.is_empty() { self.name.into() } else { format!("{}.{}", self.group, self.name) }
    }
}

pub struct Report(pub Vec<Figure>);

impl Report {
    /// Looks up a figure's value by its title in the table, such as `group.name`.
    pub fn value(&self, title: &str) -> Option<f64> {
        self.0.iter().find(|figure| figure.title() == title)?.value
    }

    pub fn misses(&self) -> Vec<String> {
        self.0.iter().filter(|figure| figure.is_miss()).map(Figure::title).collect()
    }

    /// Whether any figure has a target.
    pub fn can_be_checked(&self) -> bool {
        self.0.iter().any(|figure| !matches!(figure.target, Target::None))
    }

    pub fn to_json(&self) -> Value {
        let mut object = json!({});
        for figure in &self.0 {
            let parent = if figure.group.is_empty() { &mut object } else { &mut object[figure.group] };
            parent[figure.name] = json!(figure.value.map(|value| (value * 1e4).round() / 1e4));
        }
        object
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:<42}{:>12}{:>8}  target", "figure", "value", "of")?;
        for figure in &self.0 {
            let value = figure.value.map_or("no data".into(), |value| format!("{value:.3}"));
            let target = match figure.target {
                Target::AtLeast(least) => format!("  ≥ {least}"),
                Target::AtMost(most) => format!("  ≤ {most}"),
                Target::None => String::new(),
            };
            let verdict = if figure.is_miss() { "  MISSED" } else { "" };
            write!(out, "\n{:<42}{value:>12}{:>8}{target}{verdict}", figure.title(), figure.count)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_on_the_wrong_side_of_its_target_is_a_miss() {
        let report = Report(vec![
            Figure::share("low", [true, false], Target::AtLeast(0.9)),
            Figure::share("fine", [true, false], Target::AtLeast(0.5)),
            Figure { group: "lesson", ..Figure::quantile("high", vec![9.0, 1.0, 4.0, 2.0], 0.5, Target::AtMost(2.0)) },
        ]);
        assert_eq!(report.misses(), ["low", "lesson.high"]);
        assert_eq!(report.to_json(), json!({"low": 0.5, "fine": 0.5, "lesson": {"high": 3.0}}));
        assert!(report.can_be_checked());
    }

    #[test]
    fn a_figure_with_no_data_or_no_number_misses_its_target() {
        let report = Report(vec![
            Figure::one("none", None, Target::AtMost(1.0)),
            Figure::one("low", Some(f64::NAN), Target::AtLeast(1.0)),
            Figure::one("high", Some(f64::NAN), Target::AtMost(1.0)),
            Figure::one("free", None, Target::None),
        ]);
        assert_eq!(report.misses(), ["none", "low", "high"]);
    }
}
