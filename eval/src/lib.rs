//! The measurements behind every figure in the docs, shared by `courtyard-eval` and the tests.

pub mod acoustics;
pub mod agents;
pub mod bystander;
mod classifier;
pub mod decoders;
pub mod ear;
pub mod espeak;
pub mod games;
pub mod lessons;
pub mod market;
mod observation;
pub mod performance;
mod process;
pub mod report;
pub mod siege;
pub mod sound;
pub mod stage;
pub mod trainer;
pub mod views;
pub mod voices;
pub mod walks;

/// Reads a text file in UTF-8 or UTF-16, with any line endings.
fn text_of(path: &std::path::Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).map_err(|error| anyhow::anyhow!("cannot read {}: {error}", path.display()))?;
    courtyard_world::decode_text(&bytes).ok_or_else(|| anyhow::anyhow!("{} is not Unicode text", path.display()))
}
