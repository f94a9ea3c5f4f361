//! The part of the mind panel that lists the signals which have become markers or release cues, or are on the way to it.

use courtyard_protocol::{MarkerLine, Mind};
use eframe::egui::{Color32, Sense, Stroke, Ui};

use super::Subject;
use super::percepts::with_cue_buttons;
use crate::prompt::Prompt;
use crate::theme::{AMBER, INK, LEAF};
use crate::widgets::{gauge, heading, line, rows, tile};

const NAME_WIDTH: f32 = 60.0;
/// The strength, from 0 to 1, at which a click or a marker takes effect.
const CHARGED: f32 = 0.5;
const REWARD: &str = "Past the mark, this is a reward, as a click is. Each treat after it charges it.";
const RELEASE: &str = "Past the mark, this ends a stay. Say it at the end of one, and then click.";

pub(super) fn show(ui: &mut Ui, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    if !mind.markers.is_empty() {
        heading(ui, "Markers");
    }
    let mut prompt = None;
    for marker in rows(&mind.markers) {
        let contents = |ui: &mut Ui| show_marker(ui, marker, mind, subject);
        prompt = ui.push_id(marker.cue, |ui| tile(ui, Color32::WHITE, contents)).inner.or(prompt);
    }
    prompt
}

fn show_marker(ui: &mut Ui, marker: &MarkerLine, mind: &Mind, subject: &Subject) -> Option<Prompt> {
    let percept = mind.percepts.iter().find(|percept| percept.cue == Some(marker.cue));
    let prompt = with_cue_buttons(ui, percept, subject, |ui| line(ui, &marker.name));
    for (name, strength, meaning) in [("reward", marker.charge, REWARD), ("release", marker.release, RELEASE)] {
        if strength > 0.0 {
            show_strength(ui, name, strength, meaning);
        }
    }
    prompt
}

/// Draws a gauge of how surely a signal foretells something, with a mark where that takes effect.
pub(super) fn show_strength(ui: &mut Ui, name: &str, strength: f32, meaning: &str) {
    let bar = gauge(ui, name, NAME_WIDTH, strength, if strength >= CHARGED { LEAF } else { AMBER });
    ui.painter().vline(bar.left() + CHARGED * bar.width(), bar.y_range().expand(3.0), Stroke::new(1.0, INK));
    ui.interact(bar.expand(6.0), ui.scope_id().with(name), Sense::hover()).on_hover_text(meaning);
}
