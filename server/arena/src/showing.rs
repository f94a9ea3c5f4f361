//! An arena as people are shown it, in the world's coordinates.

use courtyard_protocol::walk::{heading_of, on_ground};
use courtyard_protocol::{Centimetres, Future, Id, Piece, PieceKind, Player, Round, TICKS_PER_SECOND};
use glam::{Vec2, Vec3};

use crate::actions::Vocabulary;
use crate::games::pyramid;
use crate::{Arena, Source};

/// Of those that were weighed, with the chosen one.
const MOST_FUTURES: usize = 20;

/// One of the house's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extra {
    pub id: Id,
    pub name: &'static str,
    pub position: Vec2,
    pub heading: f32,
}

impl Arena {
    /// Where a seated person is, and their heading.
    pub fn footing_of(&self, id: Id) -> Option<(Vec2, f32)> {
        let body = self.field.bodies[self.index_of(id)?];
        Some((self.centre + body.position, heading_of(body.facing)))
    }

    pub fn extras(&self) -> impl Iterator<Item = Extra> {
        self.field.bodies.iter().zip(&self.seats).filter(|(_, seat)| seat.is_house).map(|(body, _)| Extra {
            id: body.id,
            name: body.side.map_or("Passer-by", |side| self.game.about().sides[usize::from(side)].house),
            position: self.centre + body.position,
            heading: heading_of(body.facing),
        })
    }

    pub fn round(&self, now: u64) -> Round {
        let players = self.field.bodies.iter().zip(&self.seats).filter_map(|(body, seat)| {
            let recording = seat.notes.as_ref();
            Some(Player {
                id: body.id,
                side: body.side?,
                score: body.score,
                par: self.game.about().sides[usize::from(body.side?)].par,
                goal: body.goal.filter(|_| self.is_on).map(|goal| self.shown(on_ground(goal))),
                is_out: self.is_on && (body.is_out || body.spared > 0.0),
                recording: recording.map(|it| (it.ticks / TICKS_PER_SECOND as u32, it.source == Source::Correction)),
            })
        });
        let until = if self.seats.is_empty() { 0 } else { now + u64::from(self.ticks_left) };
        Round { is_on: self.is_on, until, players: players.collect() }
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let pieces = self.field.pieces.iter().map(|piece| Piece {
            kind: piece.kind,
            place: self.shown(on_ground(piece.position).with_y(piece.height)),
            radius_centimetres: (piece.radius * 100.0) as u8,
            colour: piece.colour,
            holder: piece.holder,
        });
        let slots = pyramid::open_slots(&self.field).filter(|_| self.game.about().vocabulary == Vocabulary::Placings);
        let slots = slots.map(|slot| Piece {
            kind: PieceKind::Slot,
            place: self.shown(pyramid::place_of(slot)),
            radius_centimetres: 22,
            ..Piece::default()
        });
        pieces.chain(slots).collect()
    }

    /// It changes when [`Self::futures`] does. None while that person's agent is not playing.
    pub fn choices_of(&self, id: Id) -> Option<u32> {
        self.seats[self.index_of(id)?].pilot().filter(|_| self.is_on).map(|pilot| pilot.choices)
    }

    /// What a person's agent weighed for its latest choice, least fit first.
    pub fn futures(&self, id: Id) -> Vec<Future> {
        let pilot = self.index_of(id).and_then(|index| self.seats[index].pilot()).filter(|_| self.is_on);
        let weighed = pilot.map_or(&[][..], |pilot| pilot.futures());
        let chosen = (0..weighed.len()).max_by(|a, b| weighed[*a].fitness.total_cmp(&weighed[*b].fitness));
        let others = (0..weighed.len()).filter(|index| Some(*index) != chosen).take(MOST_FUTURES - 1);
        let mut shown = Vec::from_iter(others.chain(chosen).map(|index| &weighed[index]));
        shown.sort_by(|a, b| a.fitness.total_cmp(&b.fitness));
        let futures = shown.iter().zip(1..).map(|(future, rank)| Future {
            points: future.state.trail.iter().map(|point| self.shown(on_ground(*point))).collect(),
            merit: (255 * rank / shown.len()) as u8,
        });
        futures.collect()
    }

    fn shown(&self, point: Vec3) -> Centimetres {
        Centimetres::new(point + on_ground(self.centre))
    }
}
