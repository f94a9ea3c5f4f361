//! Measurements of agents in the shipped world: the experiment from the paper on virtual institutions, orders among
//! crowds, personal walking style, and the choice between two routes.

pub mod branches;
mod crowds;
pub mod paper;
mod pathfinder;
pub mod persona;
mod styles;
pub mod trace;

use std::path::Path;

use crate::report::{Figure, Report};

/// Runs all the measurements of agents. With a `traces` folder, it also draws unlabelled walks of people and of their
/// agents there.
pub fn measure(orders: usize, seed: u64, traces: Option<&Path>) -> anyhow::Result<Report> {
    let groups = [
        ("paper", paper::measure(seed)),
        ("crowds", crowds::measure(orders, seed)),
        ("styles", styles::measure(seed, traces)?),
        ("branches", branches::measure(seed)),
    ];
    let figures =
        groups.into_iter().flat_map(|(group, figures)| figures.into_iter().map(move |it| Figure { group, ..it }));
    Ok(Report(figures.collect()))
}
