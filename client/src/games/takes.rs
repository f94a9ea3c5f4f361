//! The agent's page of games, on which takes are made, tried, trimmed and deleted.

use courtyard_link::{Command, View};
use courtyard_protocol::{GameOrder, TICKS_PER_SECOND, TakeLine, seconds};
use eframe::egui::{Button, Color32, Slider, Ui};

use super::{Move, Sides, show_moves, title};
use crate::Submission;
use crate::files;
use crate::prompt::Prompt;
use crate::theme::{self, BLUSH, MINT, SAND, SMALL};
use crate::widgets::{heading, line, note, rows, text, tile, with_buttons};

/// A take to draw in its arena, and the range of its ticks to highlight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drawn {
    pub take: u32,
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Copy)]
enum Edit {
    Trim(Drawn),
    Delete(u32),
}

#[derive(Default)]
pub(crate) struct Page {
    game: usize,
    /// The index of the arena that the person was playing in or standing at in the last drawn frame. When they reach
    /// another arena, the page turns to its game.
    at_hand: Option<usize>,
    sides: Sides,
    /// The trim or deletion of a take that the person has begun, and has yet to confirm.
    edit: Option<Edit>,
    pub drawn: Option<Drawn>,
}

impl Page {
    pub fn show(&mut self, ui: &mut Ui, view: &View, submissions: &mut Vec<Submission>) -> Option<Prompt> {
        self.choose_game(ui, view);
        let Some(arena) = view.map.arenas.get(self.game) else {
            note(ui, "This world has no games.");
            return None;
        };
        note(ui, &theme::sentence(&arena.about));
        self.sides.show(ui, view, arena, submissions);
        show_moves(ui, view, arena, &self.sides, &Move::ALL[..3], submissions);

        let takes = rows(&view.takes).iter().filter(|take| take.game == arena.name);
        let (shipped, own): (Vec<_>, Vec<_>) = takes.partition(|take| take.number == 0);
        heading(ui, "Your takes");
        note(
            ui,
            match own.is_empty() {
                true => "Record a few minutes of your play, and your agent will play as you do.",
                false => "Point at one to see it in the arena.",
            },
        );
        for take in own {
            self.show_take(ui, take, submissions);
        }
        let imports = arena.is_called("Crowd") && ui.button("Import pedestrians…").clicked();
        heading(ui, "The house plays from");
        for take in shipped {
            tile(ui, SAND, |ui| line(ui, &summary(take)));
        }
        imports.then(|| Prompt::import_pedestrians(&files::usual_folder().join("")))
    }

    fn choose_game(&mut self, ui: &mut Ui, view: &View) {
        let at_hand = view.game_at_hand().and_then(|(it, _)| view.map.arenas.iter().position(|each| each == it));
        if std::mem::replace(&mut self.at_hand, at_hand) != at_hand {
            self.game = at_hand.unwrap_or(self.game);
        }
        ui.horizontal_wrapped(|ui| {
            for (index, arena) in rows(&view.map.arenas).iter().enumerate() {
                if ui.add(Button::new(text(&title(arena)).font(SMALL)).selected(index == self.game)).clicked() {
                    self.game = index;
                }
            }
        });
    }

    fn show_take(&mut self, ui: &mut Ui, take: &TakeLine, submissions: &mut Vec<Submission>) {
        let whole = Drawn { take: take.number, from: 0, to: take.ticks };
        let row = |ui: &mut Ui, buttons: [&str; 2]| with_buttons(ui, &buttons, |ui| line(ui, &summary(take)));
        let (clicked, order) = match &mut self.edit {
            Some(Edit::Trim(kept)) if kept.take == take.number => {
                let clicked = tile(ui, MINT, |ui| {
                    let clicked = row(ui, ["Trim it", "Cancel"]);
                    show_ends(ui, kept, take.ticks);
                    clicked
                });
                self.drawn = Some(*kept);
                (clicked, GameOrder::Trim { take: kept.take, from: kept.from, to: kept.to })
            }
            Some(Edit::Delete(number)) if *number == take.number => {
                self.drawn = Some(whole);
                (tile(ui, BLUSH, |ui| row(ui, ["Delete it", "Keep"])), GameOrder::Delete { take: take.number })
            }
            _ => {
                let shown = ui.scope(|ui| tile(ui, Color32::WHITE, |ui| row(ui, ["Trim", "Delete"])));
                self.drawn = ui.rect_contains_pointer(shown.response.rect).then_some(whole).or(self.drawn);
                let edit = shown.inner.map(|button| [Edit::Trim(whole), Edit::Delete(take.number)][button]);
                return self.edit = edit.or(self.edit);
            }
        };
        if clicked.is_some() {
            self.edit = None;
        }
        if clicked == Some(0) {
            submissions.push(Ok(Command::Game(order)));
        }
    }
}

fn show_ends(ui: &mut Ui, kept: &mut Drawn, ticks: u32) {
    ui.spacing_mut().slider_width = ui.available_width() - 120.0;
    let mut slider = |tick: &mut u32, name: &str| {
        let slider = Slider::new(tick, 0..=ticks).text(name).suffix(" s").drag_value_speed(2.0);
        let slider = slider.custom_formatter(|tick, _| format!("{:.1}", tick / TICKS_PER_SECOND as f64));
        ui.add(slider.custom_parser(|typed| Some(typed.trim().parse::<f64>().ok()? * TICKS_PER_SECOND as f64)))
            .changed()
    };
    if slider(&mut kept.from, "from") {
        kept.to = kept.to.max(kept.from);
    }
    if slider(&mut kept.to, "to") {
        kept.from = kept.from.min(kept.to);
    }
}

fn summary(take: &TakeLine) -> String {
    let number = if take.number > 0 { format!("Take {}: ", take.number) } else { String::new() };
    let side = if take.side.is_empty() { String::new() } else { format!(" as {}", take.side) };
    format!("{number}{:.0} s{side}, {}", seconds(take.ticks.into()), take.source)
}
