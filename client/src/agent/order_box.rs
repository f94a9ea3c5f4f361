//! The box in which an order is typed, with its completions.

use courtyard_call::{Arguments, Call};
use courtyard_link::{Command, Goal};
use courtyard_protocol::GoalForm;
use eframe::egui::{self, Button, Key, Modifiers, TextEdit, Ui, vec2};

use super::completion::{self, Completion};
use crate::keymap::{self, Control};
use crate::theme::{self, LEAF};
use crate::widgets::{clipped, note, text};
use crate::{Refusal, Submission};

const MAX_SHOWN: usize = 6;
const MAX_CHARS: usize = 400;

#[derive(Default)]
pub(super) struct OrderBox {
    draft: String,
    wants_focus: bool,
    /// Whether the next thing typed replaces the text that was left in the box.
    starts_afresh: bool,
    /// The index of the highlighted completion, which Tab puts into the order box.
    chosen: usize,
    /// Whether the list of completions is shown. It stays when a click takes the keyboard focus from the order box, so
    /// that the click can land on a completion.
    is_listing: bool,
}

impl OrderBox {
    pub fn begin_typing(&mut self) {
        self.wants_focus = true;
        self.starts_afresh = true;
    }

    pub fn show(&mut self, ui: &mut Ui, goals: &[GoalForm], submissions: &mut Vec<Submission>) {
        let id = egui::Id::unique("order");
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let pressed = |key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [tab, enter, up, down] = [Key::Tab, Key::Enter, Key::ArrowUp, Key::ArrowDown].map(pressed);
        let invitation = format!("press {} to type an order", keymap::cap(ui.ctx(), Control::Agent));
        ui.horizontal(|ui| {
            ui.label(text("Do:").color(LEAF));
            let edit =
                TextEdit::singleline(&mut self.draft).id(id).char_limit(MAX_CHARS).lock_focus(true).return_key(None);
            if ui
                .add(
                    edit.hint_text(if has_focus { "a room, or an errand" } else { &invitation })
                        .desired_width(f32::INFINITY)
                        .margin(vec2(8.0, 6.0)),
                )
                .changed()
            {
                self.chosen = 0;
            }
        });
        if has_focus && std::mem::take(&mut self.starts_afresh) {
            crate::widgets::select_all(ui.ctx(), id, &self.draft);
        }
        let is_clicking = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        self.is_listing = if is_clicking { self.is_listing } else { has_focus };
        if !self.is_listing {
            return;
        }

        let completions = completion::completions(&self.draft, goals);
        self.chosen =
            (self.chosen + usize::from(down)).saturating_sub(up.into()).min(completions.len().saturating_sub(1));
        let list = ui.scope(|ui| self.show_list(ui, &completions, goals));
        // Enter sends what is whole already, and otherwise finishes it. It never sends a goal that nothing was typed for.
        let is_closed = self.draft.trim_end().ends_with([')', '）']);
        let is_asked = enter && !is_closed && (!self.draft.trim().is_empty() || self.chosen > 0);
        let taken = list.inner.or((tab || is_asked).then_some(self.chosen)).and_then(|index| completions.get(index));
        if let Some(completion) = taken {
            self.draft = completion.text.clone();
            self.chosen = 0;
            self.wants_focus = true;
            crate::widgets::put_cursor_after(ui.ctx(), id, &self.draft);
        }
        if taken.map_or(enter && !self.draft.trim().is_empty(), |it| it.is_whole && !tab) {
            let draft = std::mem::take(&mut self.draft);
            let closing = if matches!(Call::parse(&draft).arguments, Arguments::Unclosed(_)) { ")" } else { "" };
            submissions.push(Goal::typed(&(draft + closing)).map(Command::Do).map_err(Refusal::from));
            crate::widgets::forget_undo(ui.ctx(), id);
            // The keys go back to walking, so that they can take the avatar back.
            self.wants_focus = false;
            self.is_listing = false;
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }
    }

    /// Draws the completions, and returns the index of one that was clicked.
    fn show_list(&self, ui: &mut Ui, completions: &[Completion], goals: &[GoalForm]) -> Option<usize> {
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut clicked = None;
        let shown = completions.iter().enumerate().skip((self.chosen + 1).saturating_sub(MAX_SHOWN)).take(MAX_SHOWN);
        for (index, completion) in shown {
            let button = Button::selectable(index == self.chosen, clipped(&completion.label)).truncate();
            clicked = clicked.or(ui.add(button).clicked().then_some(index));
        }
        match (completion::being_filled(&self.draft, goals), completions.get(self.chosen)) {
            (Some((goal, _)), _) => {
                note(ui, &format!("{}: {}", goal.text, goal.about));
                if goal.is_errand {
                    note(ui, "You can add quantity = 2, budget = 70 or expiry = 10 min.");
                }
            }
            (None, Some(completion)) => {
                note(ui, &format!("{} Tab completes, and Enter sends.", sentence(&completion.about)))
            }
            (None, None) => {}
        }
        clicked
    }
}

fn sentence(about: &str) -> String {
    if about.is_empty() { String::new() } else { theme::sentence(about) }
}
