//! The desk's page for opening, pausing, resetting and watching each scene.

use courtyard_link::Command;
use courtyard_protocol::{Desk, HostOrder, SceneDesk};
use eframe::egui::Ui;

use super::short;
use crate::Submission;
use crate::institution::spaced;
use crate::theme::{BLUSH, SAND};
use crate::widgets::{heading, line, note, rows, tile, with_buttons};

#[derive(Default)]
pub(super) struct Scenes {
    /// The scene whose reset waits to be confirmed.
    resetting: Option<String>,
}

impl Scenes {
    pub fn show(&mut self, ui: &mut Ui, desk: &Desk, submissions: &mut Vec<Submission>) {
        for institution in rows(&desk.institutions) {
            heading(ui, &spaced(&institution.name));
            for scene in rows(&institution.scenes) {
                let fill = if scene.is_paused { BLUSH } else { SAND.gamma_multiply(0.45) };
                let order = tile(ui, fill, |ui| self.show_scene(ui, scene));
                submissions.extend(order.map(|order| Ok(Command::Host(order))));
            }
        }
    }

    fn show_scene(&mut self, ui: &mut Ui, scene: &SceneDesk) -> Option<HostOrder> {
        let name = scene.name.clone();
        if self.resetting.as_ref() == Some(&name) {
            let clicked = with_buttons(ui, &["Reset it", "Cancel"], |ui| {
                line(ui, &format!("Reset {}?", short(&scene.name)));
                note(ui, "What is under way there is lost.");
            })?;
            self.resetting = None;
            return (clicked == 0).then_some(HostOrder::Reset { scene: name });
        }
        let buttons = ["Project", if scene.is_paused { "Open" } else { "Pause" }, "Reset"];
        let clicked = with_buttons(ui, &buttons, |ui| {
            line(ui, &format!("{}{}", short(&scene.name), if scene.is_paused { " (paused)" } else { "" }));
            let instances =
                rows(&scene.instances).iter().map(|(state, people)| format!("{people} in it, {}", spaced(state)));
            let instances = Vec::from_iter(instances).join("; ");
            note(ui, if instances.is_empty() { "not running" } else { &instances });
        })?;
        match clicked {
            0 => Some(HostOrder::Watch { scene: Some(name) }),
            1 if scene.is_paused => Some(HostOrder::Open { scene: name }),
            1 => Some(HostOrder::Pause { scene: name }),
            _ => {
                self.resetting = Some(name);
                None
            }
        }
    }
}
