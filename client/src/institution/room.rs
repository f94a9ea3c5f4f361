//! The room's card: where the person is, in which role, and the scene's public state.

use courtyard_link::View;
use courtyard_protocol::Board;
use eframe::egui::{Label, Ui};

use super::{GrowOnlyHeight, seconds_until, spaced, timer_bar};
use crate::theme::{self, AMBER, BRICK, LARGE, LEAF, SMALL, aside};
use crate::widgets::{note, rows, text};

const MAX_MEMBERS: usize = 60;

#[derive(Default)]
pub struct Room {
    place: u32,
    headline: GrowOnlyHeight,
}

impl Room {
    /// Draws the room's name, the person's role and the scene's headline, above the message buttons. The headline's
    /// height never shrinks, so that the buttons stay in place.
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        if view.me.place != self.place {
            *self = Self { place: view.me.place, ..Self::default() };
        }
        ui.spacing_mut().item_spacing.y = 3.0;
        let board = view.board.as_ref();
        note(ui, &spaced(view.institution(self.place).unwrap_or_default()));
        ui.horizontal_wrapped(|ui| {
            ui.label(text(&title(view, self.place)).font(LARGE));
            if let Some(role) = &view.standing.role {
                ui.label(text(&format!("as {}", spaced(role))).color(LEAF));
            }
        });
        if let Some(place) = view.map.places.get(self.place as usize).filter(|place| !place.about.is_empty()) {
            note(ui, &place.about);
        }
        self.headline.show(ui, |ui| {
            if let Some(board) = board {
                show_headline(ui, board, view.tick);
            }
        });
        ui.spacing_mut().item_spacing.y = 5.0;
    }
}

/// Returns a place's name for display, followed by the number of its scene's instance if that is not the first.
pub(super) fn title(view: &View, place: u32) -> String {
    let name = spaced(view.place_name(place));
    match view.board.as_ref().filter(|board| board.place == place && board.instance > 1) {
        Some(board) => format!("{name} {}", board.instance),
        None => name,
    }
}

fn show_headline(ui: &mut Ui, board: &Board, now: u64) {
    if board.headline.is_empty() && board.timer.is_none() && board.held.is_none() {
        return;
    }
    let font = if board.headline.chars().count() > 18 { LARGE } else { theme::HEADLINE };
    if !board.headline.is_empty() {
        ui.add(Label::new(text(&board.headline).font(font)).wrap());
    }
    match &board.held {
        Some(why) => drop(ui.add(Label::new(text(&theme::sentence(why)).font(SMALL).color(BRICK)).wrap())),
        None => timer_bar(ui, board.timer, now, 7.0, AMBER),
    }
}

/// Draws the scene's status lines, and who is in it.
pub fn show_details(ui: &mut Ui, board: &Board, now: u64) {
    ui.spacing_mut().item_spacing.y = 2.0;
    for (label, value) in rows(&board.lines) {
        ui.horizontal_wrapped(|ui| {
            ui.label(aside(spaced(label)));
            ui.label(text(value));
        });
    }
    if board.held.is_none()
        && let Some((_, ends)) = board.timer
    {
        note(ui, &format!("{}: {} s left", spaced(&board.state), seconds_until(ends, now)));
    }
    let mut roles: Vec<(&str, Vec<&str>)> = Vec::new();
    for (name, role) in board.members.iter().take(MAX_MEMBERS) {
        match roles.iter_mut().find(|(known, _)| known == role) {
            Some((_, names)) => names.push(name),
            None => roles.push((role, vec![name])),
        }
    }
    for (role, names) in roles {
        note(ui, &format!("{}: {}", spaced(role), names.join(", ")));
    }
    if board.members.len() > MAX_MEMBERS {
        note(ui, &format!("and {} more", board.members.len() - MAX_MEMBERS));
    }
}
