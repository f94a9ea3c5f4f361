//! The card for the game that the person is playing or standing at, with its clock, its scores and its buttons.

use courtyard_link::{Command, Game, View};
use courtyard_protocol::{Arena, GameOrder, PieceKind, Player, seconds};
use eframe::egui::{Align, Label, Layout, Ui};

use super::{Move, Sides, me_in, show_moves, title};
use crate::Submission;
use crate::theme::{self, BLUSH, BRICK, HONEY, INK, LAKE, LARGE, SKY};
use crate::widgets::{line, note, text, tile, with_buttons};

const MAX_SCORES: usize = 10;

pub fn show(ui: &mut Ui, view: &View, sides: &mut Sides, submissions: &mut Vec<Submission>) {
    let Some((arena, game)) = view.game_at_hand() else { return };
    let me = me_in(view, arena);
    row(ui, &clock(game, view.tick), |ui| drop(ui.add(Label::new(text(&title(arena)).font(LARGE)).truncate())));
    note(ui, &theme::sentence(&arena.about));
    sides.show(ui, view, arena, submissions);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for player in game.round.players.iter().take(MAX_SCORES) {
            show_score(ui, view, arena, player);
        }
    });
    if let Some((seconds, is_correction)) = me.and_then(|me| me.recording) {
        let words = format!("{}: {seconds} s", if is_correction { "Correcting" } else { "Recording" });
        if tile(ui, BLUSH, |ui| with_buttons(ui, &["Discard"], |ui| line(ui, &words))).is_some() {
            submissions.push(Ok(Command::Game(GameOrder::EndTake { keeps: false })));
        }
    } else if me.is_some() && view.bearing_of(view.my_id).is_driven_by_agent {
        let words = "The lines are the futures that your agent weighs, and the gold one is its choice. \
                     Move, and what you play corrects it.";
        tile(ui, SKY, |ui| note(ui, words));
    }
    let has = |kind| game.pieces.iter().any(|piece| piece.kind == kind);
    if me.is_some_and(|me| me.is_out) && has(PieceKind::Base) {
        tile(ui, HONEY, |ui| line(ui, "You are out until you reach your own base."));
    }
    let has_boxes = me.is_some() && has(PieceKind::Box);
    show_moves(ui, view, arena, sides, &Move::ALL[..3 + usize::from(has_boxes)], submissions);
}

fn clock(game: &Game, now: u64) -> String {
    let left = seconds(game.round.until.saturating_sub(now)).ceil() as u64;
    match (game.round.players.is_empty(), game.round.is_on) {
        (true, _) => String::new(),
        (false, true) => format!("{}:{:02}", left / 60, left % 60),
        (false, false) => format!("in {left}"),
    }
}

fn show_score(ui: &mut Ui, view: &View, arena: &Arena, player: &Player) {
    let name = if player.id == view.my_id { "You" } else { view.person(player.id).unwrap_or("Someone") };
    let ink = if arena.sides.len() > 1 { [BRICK, LAKE][usize::from(player.side % 2)] } else { INK };
    let score = player.par.map_or(player.score.to_string(), |par| format!("{} of {par}", player.score));
    row(ui, &score, |ui| drop(ui.add(Label::new(text(name).color(ink)).truncate())));
}

fn row(ui: &mut Ui, right: &str, left: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        ui.label(text(right));
        ui.vertical(left);
    });
}
