//! The pieces of the games in sight, which move smoothly with whoever holds them.

use std::collections::BTreeMap;

use courtyard::scene::{AvatarFigure, PIECE_COLOURS, PieceFigure, Ring};
use courtyard_link::View;
use courtyard_protocol::walk::{facing, on_ground, turn_between};
use courtyard_protocol::{Id, Piece, PieceKind};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::easing;

/// The farthest that a game's box can move between frames and still be eased there. One that goes farther has been
/// reset, and jumps.
const LEAP_METRES: f32 = 1.5;
const OUT_OF_PLAY: Vec3 = Vec3::splat(0.45);
const MINE: Vec3 = Vec3::new(1.0, 0.98, 0.92);
const GOAL: Vec3 = Vec3::new(1.0, 0.72, 0.1);

#[derive(Clone, Copy)]
struct Prop {
    figure: PieceFigure,
    /// The id of the person who holds the piece, and the position at which that person was drawn.
    holder: Option<(Id, Vec2)>,
}

/// The games' pieces as they were last drawn, keyed by the arena's index and the piece's index in that arena.
#[derive(Default)]
pub struct Props(BTreeMap<(usize, usize), Prop>);

impl Props {
    pub fn follow(&mut self, view: &View, avatars: &BTreeMap<Id, AvatarFigure>, seconds: f32) {
        let games = view.games.iter().enumerate();
        let pieces = games.flat_map(|(arena, game)| (0..).map(move |index| (arena, index)).zip(&game.pieces));
        let props = pieces.map(|(key, piece)| {
            let truly_at = |id| view.avatars.get(&id).map_or(view.me.position, |it| it.footing.position());
            let holder = piece.holder.and_then(|id| Some((avatars.get(&id)?, truly_at(id))));
            (key, Prop::of(piece, holder, self.0.get(&key), seconds))
        });
        self.0 = props.collect();
    }

    pub fn figures(&self) -> Vec<PieceFigure> {
        self.0.values().map(|prop| prop.figure).collect()
    }

    /// Returns the centre of the game box that the avatar `id` is holding, if there is one.
    pub fn load_of(&self, id: Id) -> Option<Vec3> {
        let is_in_hand = |it: &&Prop| it.figure.kind == PieceKind::Box && it.holder.unzip().0 == Some(id);
        self.0.values().find(is_in_hand).map(|prop| prop.figure.place + Vec3::Y * prop.figure.radius)
    }
}

impl Prop {
    /// Works out where to draw a game's piece in this frame. `holder` is the figure of whoever holds it, and their true
    /// position. A holder's figure lags a little behind that position, so the piece is moved to match.
    fn of(piece: &Piece, holder: Option<(&AvatarFigure, Vec2)>, last: Option<&Self>, seconds: f32) -> Self {
        let resting = piece.place.point();
        let (place, heading) = match holder {
            Some((it, _)) if piece.kind == PieceKind::Flag => {
                (on_ground(it.position - 0.2 * facing(it.heading)).with_y(0.5), it.heading + 1.6)
            }
            Some((it, truly_at)) => (resting + on_ground(it.position - truly_at), it.heading),
            // No two rocks look alike.
            None if piece.kind == PieceKind::Rock => (resting, 7.0 * resting.x),
            None => (resting, 0.0),
        };
        let radius = f32::from(piece.radius_centimetres) / 100.0;
        let colour = colour(piece.colour);
        let mut figure = PieceFigure { kind: piece.kind, place, heading, radius, colour };
        let holder = holder.map(|(it, _)| (it.id, it.position));
        if let Some(last) =
            last.filter(|it| piece.kind == PieceKind::Box && it.figure.place.distance(place) < LEAP_METRES)
        {
            let carried = holder.zip(last.holder).map_or(Vec2::ZERO, |((_, now), (_, then))| now - then);
            let step = easing(18.0, seconds);
            figure.place = (last.figure.place + on_ground(carried)).lerp(place, step);
            figure.heading = last.figure.heading + turn_between(last.figure.heading, heading) * step;
        }
        Self { figure, holder }
    }
}

/// Returns the rings on the ground in games: one under each player in their side's colour, or grey if they are out, one
/// more under this person, and two round this person's goal.
pub fn rings(view: &View, avatars: &BTreeMap<Id, AvatarFigure>, clock: f32) -> Vec<Ring> {
    let mut rings = Vec::new();
    for (arena, player) in view.arenas().flat_map(|(arena, game)| game.round.players.iter().map(move |it| (arena, it)))
    {
        let Some(&AvatarFigure { position: centre, is_afloat, .. }) = avatars.get(&player.id) else { continue };
        let radius = if is_afloat { 0.95 } else { 0.5 };
        let side = (arena.sides.len() > 1).then(|| colour(player.side));
        let ring_colour = if player.is_out { Some(OUT_OF_PLAY) } else { side };
        if let Some(colour) = ring_colour {
            rings.push(Ring { centre, radius, colour });
        }
        if player.id == view.my_id {
            rings.push(Ring { centre, radius: radius + 0.16, colour: MINE });
            let pulses = [0.3, 0.75 + 0.1 * (4.0 * clock).sin()];
            let goal = player.goal.into_iter().flat_map(|goal| pulses.map(|radius| (goal.point().xz(), radius)));
            rings.extend(goal.map(|(centre, radius)| Ring { centre, radius, colour: GOAL }));
        }
    }
    rings
}

fn colour(index: u8) -> Vec3 {
    PIECE_COLOURS.get(usize::from(index)).copied().unwrap_or(OUT_OF_PLAY)
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Centimetres;

    use super::*;

    #[test]
    fn a_box_stays_in_the_hands_of_a_walker_who_is_drawn_late() {
        let mut last = None;
        for frame in 0..90_u8 {
            let drawn_at = Vec2::Y * f32::from(frame) / 30.0;
            let truly_at = Vec2::Y * (f32::from(frame / 3) / 10.0 + 0.2);
            let builder = AvatarFigure { id: 7, position: drawn_at, ..AvatarFigure::default() };
            let place = Centimetres::new(on_ground(truly_at) + Vec3::new(0.0, 0.75, 0.5));
            let piece = Piece { kind: PieceKind::Box, place, holder: Some(7), ..Piece::default() };
            last = Some(Prop::of(&piece, Some((&builder, truly_at)), last.as_ref(), 1.0 / 60.0));
            let load = Props(last.map(|prop| ((0, 0), prop)).into_iter().collect()).load_of(7).unwrap();
            assert!(load.distance(on_ground(drawn_at) + Vec3::new(0.0, 0.75, 0.5)) < 0.01, "{load} at {frame}");
        }
    }
}
