//! The house: the non-player characters that an arena provides, so that nobody has to play alone.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use rand::RngExt;

use crate::actions::{Action, ActionSpace};
use crate::field::Body;
use crate::script::{Script, Style};
use crate::seat::{Driver, Seat};
use crate::take::RecordedAction;
use crate::trial::Trial;
use crate::{Arena, Game, Repertoire, Take};

/// The lowest id of an arena's non-player characters, which is above that of any account.
const FIRST_ID: u64 = 1 << 44;
/// Maximum length of each built-in take, from which non-player characters learn to play.
const SHIPPED_SECONDS: u32 = 90;
/// The fraction of the scripted demonstrator's speed at which non-player characters run in PredatorPrey and
/// CaptureTheFlag, so that a person can beat them.
const EASY_PACE: f32 = 0.8;

/// The built-in takes from which non-player characters play, each with what an agent learns from it. They are generated
/// by running scripted players, whose code takes less space than stored takes would.
static SHIPPED: LazyLock<Vec<(Take, Arc<Repertoire>)>> = LazyLock::new(|| {
    let parts = Game::ALL.into_iter().flat_map(|game| game.parts().into_iter().map(move |(side, _)| (game, side)));
    let takes = parts.filter_map(|(game, side)| scripted_take(game, side));
    takes.map(|take| (take.clone(), Repertoire::new(take.game, [&take]).into())).collect()
});

fn scripted_take(game: Game, side: u8) -> Option<Take> {
    let trial = Trial { game, side, seed: 0, blueprint: 0, has_scripted_house: true };
    let style = if game == Game::CaptureTheFlag { Style::Fancy } else { Style::Plain };
    let mut take = trial.demonstrate(style, SHIPPED_SECONDS).ok()?;
    // A house that always curved one way would be easier for those who curve the other.
    if game == Game::PredatorPrey {
        let mirror = |recorded: &RecordedAction| match recorded.action {
            Action::Stride(wish) => RecordedAction {
                action: Action::Stride(wish.with_y(-wish.y)),
                ticks: recorded.ticks,
                end: recorded.end.with_y(-recorded.end.y),
            },
            _ => *recorded,
        };
        let mirrored = Vec::from_iter(take.runs.0.iter().map(|run| run.iter().map(mirror).collect()));
        take.runs.0.extend(mirrored);
    }
    for RecordedAction { action, .. } in take.runs.0.iter_mut().flatten() {
        match action {
            Action::Run { pace, .. } | Action::Chase { pace } => *pace *= EASY_PACE,
            Action::Stride(wish) if game == Game::PredatorPrey => *wish *= EASY_PACE,
            _ => {}
        }
    }
    Some(take)
}

impl Take {
    /// Returns the built-in takes from which an arena's non-player characters learn to play.
    pub fn shipped() -> impl Iterator<Item = &'static Self> {
        SHIPPED.iter().map(|(take, _)| take)
    }
}

impl Arena {
    /// Adds or removes non-player characters as people come and go, so that each side has enough players, and keeps the
    /// repertoires that they play from up to date.
    pub(crate) fn update_house_players(&mut self) {
        let spec = self.game.spec();
        let is_building = spec.action_space == ActionSpace::Placings;
        // A helper would build the old pyramid into a new take, or undo a correction.
        let is_recording = is_building && self.people().any(|(_, seat)| seat.recorder.is_some());
        let own = if is_building { self.people().find_map(|(_, seat)| seat.repertoire.clone()) } else { None };
        let wanted =
            (0..).zip(spec.sides).map(|(side, it)| (Some(side), it.min_players.saturating_sub(self.people_on(side))));
        for (side, wanted) in Vec::from_iter(wanted.chain([(None, spec.passers_by)])) {
            let repertoire = own.clone().or_else(|| self.shipped(side?));
            let seated =
                (0..self.seats.len()).filter(|it| self.seats[*it].is_house && self.field.bodies[*it].side == side);
            let seated = Vec::from_iter(seated);
            let wanted = if is_recording { 0 } else { wanted };
            for &index in &seated {
                if let Some(repertoire) = &repertoire
                    && let Some(pilot) = self.seats[index].pilot()
                    && !pilot.repertoire.is(repertoire)
                {
                    self.seats[index].driver = Driver::agent(repertoire.clone());
                }
            }
            for index in seated.iter().skip(wanted).rev() {
                self.unseat(*index);
            }
            for _ in seated.len()..wanted {
                self.seat_house(side, repertoire.clone());
            }
        }
    }

    /// Returns what non-player characters on a side have learned from the built-in takes, or `None` if they are to
    /// follow scripts.
    fn shipped(&self, side: u8) -> Option<Arc<Repertoire>> {
        if self.has_scripted_house {
            return None;
        }
        let part = self.game.part(side);
        let (_, repertoire) = SHIPPED.iter().find(|(take, _)| take.game == self.game && take.part == part)?;
        Some(repertoire.clone())
    }

    /// Adds a non-player character to a side, or a passer-by if `side` is `None`.
    fn seat_house(&mut self, side: Option<u8>, repertoire: Option<Arc<Repertoire>>) {
        let spec = self.game.spec();
        let random = &mut self.random;
        let driver = match (side, repertoire) {
            (None, _) => Driver::Script(Script::Straight(random.random_range(0.7..1.4))),
            (_, None) => Driver::Script(Script::demonstrator(Style::Plain, 0, random)),
            (_, Some(repertoire)) => Driver::agent(repertoire),
        };
        let first = self.field.bodies.first().map_or(Vec2::ZERO, |body| body.position);
        let mut position = self.field.spot_away_from(first, 4.0, spec.radius - 1.0, random);
        if spec.action_space == ActionSpace::Runs {
            position.x = position.x.copysign(if side == Some(0) { -1.0 } else { 1.0 });
        }
        // An id stays with one side, since a client learns a name only once.
        let ids = FIRST_ID + 256 * self.game as u64 + 64 * u64::from(side.unwrap_or(3))..;
        let id = ids.into_iter().find(|id| self.index_of(*id).is_none()).unwrap_or(FIRST_ID);
        self.field.bodies.push(Body {
            id,
            side,
            position,
            facing: (-position).normalize_or(Vec2::X),
            ..Body::default()
        });
        self.seats.push(Seat::new(driver, true));
    }
}
