//! The parts of the window that can be shown with no world behind them, as the gallery does.

pub mod agent;
pub mod files;
pub mod games;
pub mod institution;
pub mod mind;
mod prompt;
pub mod scene;
pub mod theme;
mod widgets;
