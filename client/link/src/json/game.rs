//! The parts of an answer that tell of games.

use courtyard_protocol::{Arena, Piece, PieceKind, Player, TakeLine, seconds};
use serde_json::{Value, json};

use super::{flat, point, rounded};
use crate::View;

pub(super) fn arena(arena: &Arena) -> Value {
    json!({"game": arena.name, "about": arena.about, "sides": arena.sides, "centre": flat(arena.centre),
           "radius": rounded(arena.radius), "gate": flat(arena.gate)})
}

/// Returns the JSON for the game that this person is playing or standing at.
pub(super) fn game(view: &View) -> Option<Value> {
    let (arena, game) = view.game_at_hand()?;
    let player = |it: &Player| {
        let recording = it.recording.map(|(seconds, corrects)| json!({"seconds": seconds, "correction": corrects}));
        json!({"name": view.person(it.id), "side": arena.sides.get(usize::from(it.side)), "score": it.score, "par": it.par,
               "goal": it.goal.map(|goal| point(goal.point())), "out": it.is_out, "recording": recording})
    };
    let piece = |it: &Piece| {
        let kind = match it.kind {
            PieceKind::Rock => "rock",
            PieceKind::Flag => "flag",
            PieceKind::Base => "base",
            PieceKind::Box => "box",
            PieceKind::Slot => "slot",
            _ => return None,
        };
        let has_colour = !matches!(it.kind, PieceKind::Rock | PieceKind::Slot);
        let colour = if has_colour { Piece::COLOURS.get(usize::from(it.colour)) } else { None };
        Some(json!({"kind": kind, "pos": point(it.place.point()), "radius": f64::from(it.radius_centimetres) / 100.0,
                    "colour": colour, "holder": it.holder.and_then(|id| view.person(id))}))
    };
    let futures = view.futures.iter().map(|it| {
        json!({"merit": rounded(f32::from(it.merit) / 255.0),
               "points": Value::from_iter(it.points.iter().map(|at| json!(point(at.point()))))})
    });
    Some(json!({
        "name": arena.name,
        "me": game.player(view.my_id).map(player),
        "on": game.round.is_on,
        "until": (!game.round.players.is_empty()).then(|| seconds(game.round.until)),
        "players": Value::from_iter(game.round.players.iter().map(player)),
        "pieces": Value::from_iter(game.pieces.iter().filter_map(piece)),
        "futures": Value::from_iter(futures),
    }))
}

pub(super) fn take(take: &TakeLine) -> Value {
    json!({"number": (take.number > 0).then_some(take.number), "game": take.game,
           "side": (!take.side.is_empty()).then_some(&take.side), "source": take.source,
           "seconds": seconds(take.ticks.into())})
}
