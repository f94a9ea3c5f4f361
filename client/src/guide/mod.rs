//! Draws the guide's cards: the guided lesson's present step with its progress, and the further skills.

mod script;
mod skills;

use courtyard_guide::{Guide, Sight, Step};
use courtyard_link::Command;
use eframe::egui::{Align, Button, Label, Layout, Ui, vec2};

use crate::Submission;
use crate::keymap;
use crate::theme::{HONEY, LARGE, LEAF, SMALL, aside};
use crate::widgets::{bar, line, note, text};
pub use skills::SkillCard;

/// Draws the present step. Returns whether the person asked for the list of further skills.
pub fn show(ui: &mut Ui, guide: &mut Guide, sight: Sight, submissions: &mut Vec<Submission>) -> bool {
    let step = guide.step();
    let page = script::page(guide.step(), sight);
    let steps = if step.is_lesson() { &Step::LESSON[..] } else { &Step::HINTS };
    let index = steps.iter().position(|each| *each == step).unwrap_or_default();
    ui.horizontal(|ui| {
        let (series, leave) = if step.is_lesson() { ("First lesson", "Skip all") } else { ("Next", "No more hints") };
        ui.label(aside(format!("{series}: {} of {}", index + 1, steps.len())));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = vec2(6.0, 2.0);
            // A step that the next one builds on would only come back.
            let may_pass = !step.is_lesson() || matches!(step, Step::Microphone | Step::Ask);
            for (label, next) in [(leave, Step::Done)].into_iter().chain(may_pass.then_some(("Skip", step.next()))) {
                if ui.add(Button::new(text(label).font(SMALL))).clicked() {
                    *guide = Guide::at(next);
                }
            }
        });
    });
    ui.add(Label::new(text(page.title).font(LARGE).color(LEAF)).wrap());
    line(ui, keymap::fill(ui.ctx(), &page.text).trim_end());
    if step.is_lesson() {
        let share = ui.ctx().animate_value_with_time(ui.scope_id().with("progress"), guide.progress(), 0.4);
        bar(ui, share, LEAF);
    }
    if guide.is_stuck() && !page.help.is_empty() {
        note(ui, &keymap::fill(ui.ctx(), page.help));
    }
    if step == Step::Building
        && let Some(building) = sight.view.map.buildings.first()
        && ui.add(Button::new("Walk there").fill(HONEY)).clicked()
    {
        submissions.push(Ok(Command::GoTo(building.name.clone())));
    }
    !step.is_lesson() && ui.button("Teach come, stay and more").clicked()
}
