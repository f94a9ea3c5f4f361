//! The parts of the window that can be shown with no world behind them, as the gallery does.

mod files;
pub mod institution;
pub mod mind;
pub mod scene;
pub mod theme;
mod widgets;
