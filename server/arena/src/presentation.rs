//! Converting an arena's state into what clients are shown, in world coordinates.

use courtyard_protocol::walk::{heading_of, on_ground};
use courtyard_protocol::{Centimetres, Future, Id, Piece, PieceKind, Player, Round, TICKS_PER_SECOND};
use glam::{Vec2, Vec3};

use crate::actions::ActionSpace;
use crate::games::pyramid;
use crate::pilot::Pilot;
use crate::{Arena, Source};

/// Maximum number of an agent's simulated plans that are drawn for one of its decisions, including the plan that it
/// chose.
const MAX_FUTURES: usize = 20;

/// A non-player character in an arena: an opponent, a helper or a passer-by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Npc {
    pub id: Id,
    pub name: &'static str,
    pub position: Vec2,
    pub heading: f32,
}

impl Arena {
    /// Returns a seated person's position and heading.
    pub fn pose_of(&self, id: Id) -> Option<(Vec2, f32)> {
        let body = self.field.bodies[self.index_of(id)?];
        Some((self.centre + body.position, heading_of(body.facing)))
    }

    /// Returns the arena's non-player characters: opponents, helpers and passers-by.
    pub fn npcs(&self) -> impl Iterator<Item = Npc> {
        self.field.bodies.iter().zip(&self.seats).filter(|(_, seat)| seat.is_house).map(|(body, _)| Npc {
            id: body.id,
            name: body.side.map_or("Passer-by", |side| self.game.spec().sides[usize::from(side)].house_name),
            position: self.centre + body.position,
            heading: heading_of(body.facing),
        })
    }

    /// Returns the state of the round and of each player. `now` is the world's tick.
    pub fn round(&self, now: u64) -> Round {
        let players = self.field.bodies.iter().zip(&self.seats).filter_map(|(body, seat)| {
            let recording = seat.recorder.as_ref();
            Some(Player {
                id: body.id,
                side: body.side?,
                score: body.score,
                par: self.game.spec().sides[usize::from(body.side?)].par,
                goal: if self.is_on { body.goal.map(|goal| self.to_world(on_ground(goal))) } else { None },
                is_out: self.is_on && (body.is_out || body.immune_seconds > 0.0),
                recording: recording.map(|it| (it.ticks / TICKS_PER_SECOND as u32, it.source == Source::Correction)),
            })
        });
        let until = if self.seats.is_empty() { 0 } else { now + u64::from(self.ticks_left) };
        Round { is_on: self.is_on, until, players: players.collect() }
    }

    /// Returns the game's objects to draw, such as rocks, flags and boxes, with a marker wherever a box can be stacked
    /// next.
    pub fn pieces(&self) -> Vec<Piece> {
        let pieces = self.field.pieces.iter().map(|piece| Piece {
            kind: piece.kind,
            place: self.to_world(on_ground(piece.position).with_y(piece.height)),
            radius_centimetres: (piece.radius * 100.0) as u8,
            colour: piece.colour,
            holder: piece.holder,
        });
        let mut pieces = Vec::from_iter(pieces);
        if self.game.spec().action_space == ActionSpace::Placings {
            pieces.extend(pyramid::open_slots(&self.field).map(|slot| Piece {
                kind: PieceKind::Slot,
                place: self.to_world(pyramid::slot_position(slot)),
                radius_centimetres: 22,
                ..Piece::default()
            }));
        }
        pieces
    }

    /// Returns how many times a person's agent has chosen a plan, so that a caller can tell when [`Self::futures`] has
    /// changed. Returns `None` if the agent is not playing.
    pub fn choices_of(&self, id: Id) -> Option<u32> {
        self.active_pilot(id).map(|pilot| pilot.choices)
    }

    /// Returns the rollouts that a person's agent compared for its latest choice, least fit first.
    pub fn futures(&self, id: Id) -> Vec<Future> {
        let pilot = self.active_pilot(id);
        let rollouts = pilot.map_or(&[][..], |pilot| pilot.futures());
        let chosen = (0..rollouts.len()).max_by(|a, b| rollouts[*a].fitness.total_cmp(&rollouts[*b].fitness));
        let others = (0..rollouts.len()).filter(|index| Some(*index) != chosen).take(MAX_FUTURES - 1);
        let mut shown = Vec::from_iter(others.chain(chosen).map(|index| &rollouts[index]));
        shown.sort_by(|a, b| a.fitness.total_cmp(&b.fitness));
        let futures = shown.iter().zip(1..).map(|(future, rank)| Future {
            points: future.state.trail.iter().map(|point| self.to_world(on_ground(*point))).collect(),
            merit: (255 * rank / shown.len()) as u8,
        });
        futures.collect()
    }

    /// Returns a person's agent, if it is in control and a round is being played.
    fn active_pilot(&self, id: Id) -> Option<&Pilot> {
        if self.is_on { self.seats[self.index_of(id)?].pilot() } else { None }
    }

    fn to_world(&self, point: Vec3) -> Centimetres {
        Centimetres::new(point + on_ground(self.centre))
    }
}
