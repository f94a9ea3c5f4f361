//! The agent's page of recordings, with the switch that pauses recording and the buttons to export and import.

use courtyard_link::{Command, View};
use courtyard_protocol::{AgentOrder, GraphNode, GraphRecording, LearningGraph, seconds};
use eframe::egui::{Button, Color32, Ui};

use crate::Submission;
use crate::files;
use crate::institution::spaced;
use crate::prompt::Prompt;
use crate::theme::BLUSH;
use crate::widgets::{clipped, heading, line, note, rows, tile, with_buttons};

const MAX_IN_VIEW: usize = 8;

pub(super) fn show(
    ui: &mut Ui,
    view: &View,
    graph: &LearningGraph,
    pointed_at: &mut Vec<u32>,
    deleting: &mut Option<u32>,
    submissions: &mut Vec<Submission>,
) -> Option<Prompt> {
    let mut prompt = None;
    let is_paused = view.agent.is_paused;
    ui.horizontal_wrapped(|ui| {
        if ui
            .add(Button::new(if is_paused { "Resume recording" } else { "Pause recording" }).selected(is_paused))
            .clicked()
        {
            submissions.push(Ok(Command::Agent(AgentOrder::Pause { is_paused: !is_paused })));
        }
        if ui.button("Export…").clicked() {
            prompt = Some(Prompt::save_graph(&view.my_name));
        }
        if ui.button("Import…").clicked() {
            prompt = Some(Prompt::import_graph(&files::usual_folder().join("")));
        }
    });
    note(
        ui,
        match (is_paused, graph.recordings.is_empty()) {
            (true, _) => "It is learning nothing from you for now.",
            (false, true) => "Each walk to a door, or to something that you say, will be here.",
            (false, false) => "They are drawn on the ground. Point at one to pick it out.",
        },
    );

    let node = |recording: &GraphRecording| graph.nodes.iter().find(|node| node.id == recording.arc.1);
    let mut recordings = Vec::from_iter(rows(&graph.recordings).iter().filter_map(|it| Some((node(it)?, it))));
    recordings.sort_by_key(|(node, recording)| (node.id, recording.id));
    for leg in recordings.chunk_by(|a, b| a.0.id == b.0.id) {
        heading(ui, &leg_name(leg[0].0));
        for (_, recording) in leg {
            let is_deleting = *deleting == Some(recording.id);
            let buttons: &[&str] = if is_deleting { &["Delete it", "Keep"] } else { &["Delete"] };
            let row = |ui: &mut Ui| with_buttons(ui, buttons, |ui| line(ui, &summary(recording)));
            let shown = ui.scope(|ui| tile(ui, if is_deleting { BLUSH } else { Color32::WHITE }, row));
            if let Some(button) = shown.inner {
                *deleting = (!is_deleting).then_some(recording.id);
                let forget = Command::Agent(AgentOrder::Forget { recording: recording.id });
                if is_deleting && button == 0 {
                    submissions.push(Ok(forget));
                }
            }
            if ui.rect_contains_pointer(shown.response.rect) {
                pointed_at.push(recording.id);
            }
            shown.response.on_hover_text(in_view(recording));
        }
    }
    if !graph.nodes.is_empty() && ui.button("Forget everything…").clicked() {
        prompt = Some(Prompt::forget_graph());
    }
    prompt
}

fn leg_name(node: &GraphNode) -> String {
    let [from, to] = [&node.from, &node.to].map(|place| if place.is_empty() { "the garden" } else { place });
    let leg = if from == to { format!("In {to}, to say {}", node.message) } else { format!("From {from} into {to}") };
    format!("{leg}, as {}", spaced(&node.role))
}

fn summary(recording: &GraphRecording) -> String {
    let metres: f32 = recording.outline.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let times = if recording.times > 1 { format!(", for {} walks", recording.times) } else { String::new() };
    let source = if recording.is_imported { ", imported" } else { "" };
    format!("{metres:.0} m in {:.1} s{times}{source}", seconds(recording.ticks.into()))
}

fn in_view(recording: &GraphRecording) -> String {
    let seen = recording.in_view.iter().take(MAX_IN_VIEW).map(|(name, metres)| format!("\n{name}, {metres:.0} m off"));
    let seen = Some(String::from_iter(seen)).filter(|seen| !seen.is_empty()).unwrap_or(" nothing".into());
    clipped(&format!("In view when it began:{seen}"))
}
