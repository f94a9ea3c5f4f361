//! The guide's card for further skills: a list to choose from, and then the chosen skill's stages.

use courtyard_guide::{Course, SKILLS};
use eframe::egui::{Button, Color32, Label, Sense, Stroke, Ui, vec2};

use crate::keymap;
use crate::theme::{FADED_INK, INK, LARGE, LEAF, SMALL};
use crate::widgets::{bar, line, note, text, with_buttons};

const LEARNED: &str = "It has learned this. Keep rewarding it now and then.";

/// What the card for further skills is showing.
#[derive(Default)]
pub enum SkillCard {
    #[default]
    Closed,
    Choosing,
    Teaching(Course),
}

impl SkillCard {
    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Closed)
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (title, buttons): (_, &[&str]) = match self {
            Self::Closed => return,
            Self::Choosing => ("Teach a skill", &["Close"]),
            Self::Teaching(course) => (course.name(), &["Other skills", "Close"]),
        };
        let clicked =
            with_buttons(ui, buttons, |ui| _ = ui.add(Label::new(text(title).font(LARGE).color(LEAF)).wrap()));
        match self {
            Self::Teaching(course) => show_stages(ui, course),
            _ => self.show_choices(ui),
        }
        if let Some(index) = clicked {
            *self = if buttons[index] == "Close" { Self::Closed } else { Self::Choosing };
        }
    }

    fn show_choices(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for skill in &SKILLS {
                if ui.add(Button::new(skill.name)).clicked() {
                    *self = Self::Teaching(Course::new(skill));
                }
            }
        });
        note(ui, &keymap::fill(ui.ctx(), "If it only watches you and waits for a cue, press {call} to call it."));
    }
}

fn show_stages(ui: &mut Ui, course: &Course) {
    ui.spacing_mut().item_spacing.y = 4.0;
    ui.spacing_mut().interact_size.y = 18.0;
    for (index, (stage, share)) in course.stages().enumerate() {
        let is_current = course.current() == Some(index);
        ui.horizontal(|ui| {
            tick_box(ui, share >= 1.0);
            ui.label(text(stage.title).color(if is_current { INK } else { FADED_INK }));
        });
        if is_current {
            ui.add(Label::new(text(&keymap::fill(ui.ctx(), stage.how)).font(SMALL)).wrap());
            bar(ui, share, LEAF);
        }
    }
    if course.current().is_none() {
        line(ui, LEARNED);
    }
}

/// Draws a round box, ticked or empty, from shapes, since no font that is sure to be there has a tick.
fn tick_box(ui: &mut Ui, is_ticked: bool) {
    let centre = ui.allocate_exact_size(vec2(15.0, 15.0), Sense::hover()).0.center();
    if is_ticked {
        let tick = [vec2(-3.5, 0.0), vec2(-1.0, 3.0), vec2(3.5, -3.0)].map(|corner| centre + corner);
        ui.painter().circle_filled(centre, 7.5, LEAF);
        ui.painter().line(tick.into(), Stroke::new(1.8, Color32::WHITE));
    } else {
        ui.painter().circle(centre, 7.0, Color32::WHITE, Stroke::new(1.0, FADED_INK));
    }
}
