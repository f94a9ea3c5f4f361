//! The players and passers-by that an arena provides, so that nobody is alone in it.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use rand::RngExt;

use crate::actions::{Action, Vocabulary};
use crate::field::Body;
use crate::script::{Script, Style};
use crate::seat::{Driver, Seat};
use crate::take::Deed;
use crate::trial::Trial;
use crate::{Arena, Game, Repertoire, Take};

/// No account's id is so high.
const FIRST_ID: u64 = 1 << 44;
const SHIPPED_SECONDS: u32 = 90;
/// The house runs a little slower than a person can, so that it can be beaten.
const EASY_PACE: f32 = 0.8;

/// Made by running the scripts, which takes less room than their takes would.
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
        let mirror = |&Deed(action, ticks, at): &Deed| match action {
            Action::Stride(wish) => Deed(Action::Stride(wish.with_y(-wish.y)), ticks, at.with_y(-at.y)),
            _ => Deed(action, ticks, at),
        };
        let mirrored = Vec::from_iter(take.runs.0.iter().map(|run| run.iter().map(mirror).collect()));
        take.runs.0.extend(mirrored);
    }
    for Deed(action, ..) in take.runs.0.iter_mut().flatten() {
        match action {
            Action::Run { pace, .. } | Action::Chase { pace } => *pace *= EASY_PACE,
            Action::Stride(wish) if game == Game::PredatorPrey => *wish *= EASY_PACE,
            _ => {}
        }
    }
    Some(take)
}

impl Take {
    /// The scripted takes from which the house plays.
    pub fn shipped() -> impl Iterator<Item = &'static Self> {
        SHIPPED.iter().map(|(take, _)| take)
    }
}

impl Arena {
    /// Seats or sends away the house's own, as people come and go.
    pub(crate) fn make_up_numbers(&mut self) {
        let about = self.game.about();
        let is_building = about.vocabulary == Vocabulary::Placings;
        // A helper would build the old pyramid into a new take, or undo a correction.
        let is_showing = is_building && self.people().any(|(_, seat)| seat.notes.is_some());
        let own = self.people().find_map(|(_, seat)| seat.repertoire.as_ref()).filter(|_| is_building).cloned();
        let wanted =
            (0..).zip(about.sides).map(|(side, it)| (Some(side), it.fewest.saturating_sub(self.people_on(side))));
        for (side, wanted) in Vec::from_iter(wanted.chain([(None, about.passers_by)])) {
            let repertoire = own.clone().or_else(|| self.shipped(side?));
            let is_outdated =
                |seat: &Seat| seat.pilot().zip(repertoire.as_ref()).is_some_and(|(a, b)| !a.repertoire.is(b));
            let seated =
                (0..self.seats.len()).filter(|it| self.seats[*it].is_house && self.field.bodies[*it].side == side);
            let seated = Vec::from_iter(seated);
            let wanted = if is_showing { 0 } else { wanted };
            for &index in &seated {
                if let Some(repertoire) = repertoire.clone().filter(|_| is_outdated(&self.seats[index])) {
                    self.seats[index].driver = Driver::agent(repertoire);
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

    fn shipped(&self, side: u8) -> Option<Arc<Repertoire>> {
        let is_wanted = |take: &Take| (take.game, take.part) == (self.game, self.game.part(side));
        let shipped = (!self.has_scripted_house).then(|| SHIPPED.iter().find(|(take, _)| is_wanted(take)));
        shipped.flatten().map(|(_, repertoire)| repertoire.clone())
    }

    fn seat_house(&mut self, side: Option<u8>, repertoire: Option<Arc<Repertoire>>) {
        let about = self.game.about();
        let random = &mut self.random;
        let driver = match (side, repertoire) {
            (None, _) => Driver::Script(Script::Straight(random.random_range(0.7..1.4))),
            (_, None) => Driver::Script(Script::demonstrator(Style::Plain, 0, random)),
            (_, Some(repertoire)) => Driver::agent(repertoire),
        };
        let first = self.field.bodies.first().map_or(Vec2::ZERO, |body| body.position);
        let mut position = self.field.spot_away_from(first, 4.0, about.radius - 1.0, random);
        if about.vocabulary == Vocabulary::Runs {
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
