//! The window's controls for games: the card for the game that the person is playing or standing at, and the page of
//! takes in the agent's panel.

pub mod card;
mod takes;

use courtyard_link::{Command, Goal, View};
use courtyard_protocol::{Arena, GameOrder, Player};
use eframe::egui::Ui;

use crate::institution::spaced;
use crate::keymap::{self, Control};
use crate::theme::{self, key_button};
use crate::{Refusal, Submission};
pub use takes::Drawn;
pub(crate) use takes::Page;

const BUTTON_HEIGHT: f32 = 26.0;

/// What one of the game keys or buttons asks for, such as joining or leaving. The command that it sends depends on the
/// state of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    JoinOrLeave,
    RecordOrKeep,
    HandOverOrBack,
    Use,
}

impl Move {
    pub const ALL: [Self; 4] = [Self::JoinOrLeave, Self::RecordOrKeep, Self::HandOverOrBack, Self::Use];

    pub const fn control(self) -> Control {
        match self {
            Self::JoinOrLeave => Control::Play,
            Self::RecordOrKeep => Control::Record,
            Self::HandOverOrBack => Control::AgentPlays,
            Self::Use => Control::Lift,
        }
    }

    /// Returns this move's command for the game that the person is playing or standing at.
    pub fn order(self, view: &View, sides: &Sides) -> Submission {
        let (arena, _) = view.game_at_hand().ok_or(Refusal::NoGameHere)?;
        self.offer(view, arena, sides).1
    }

    fn offer(self, view: &View, arena: &Arena, sides: &Sides) -> (&'static str, Submission) {
        let me = me_in(view, arena);
        let is_piloted = me.is_some() && view.bearing_of(view.my_id).is_driven_by_agent;
        let side = sides.chosen(view, arena).and_then(|side| arena.sides.get(usize::from(side))).cloned();
        let order = |order| Ok(Command::Game(order));
        let play = |records| order(GameOrder::Play { game: arena.name.clone(), side: side.clone(), records });
        match self {
            Self::JoinOrLeave if me.is_some() => ("Leave", order(GameOrder::Leave)),
            Self::JoinOrLeave => ("Play", play(false)),
            Self::RecordOrKeep if me.is_some_and(|me| me.recording.is_some()) => {
                ("Keep it", order(GameOrder::EndTake { keeps: true }))
            }
            Self::RecordOrKeep => ("Record", play(true)),
            Self::HandOverOrBack if is_piloted => ("Take over", play(false)),
            Self::HandOverOrBack => {
                let side = side.as_ref().map(|side| format!(", {side}")).unwrap_or_default();
                (
                    "Agent plays",
                    Goal::typed(&format!("Play({}{side})", arena.name)).map(Command::Do).map_err(Refusal::from),
                )
            }
            Self::Use => ("Lift or place", order(GameOrder::Use)),
        }
    }
}

/// The name of the game in which the person last picked a side to play on, and the index of that side.
#[derive(Default)]
pub struct Sides(Option<(String, u8)>);

impl Sides {
    /// Returns the side that the person would play in an arena, or `None` if its game offers no choice.
    fn chosen(&self, view: &View, arena: &Arena) -> Option<u8> {
        let picked = self.0.as_ref().filter(|(game, _)| *game == arena.name).map_or(0, |(_, side)| *side);
        (arena.sides.len() > 1).then(|| me_in(view, arena).map_or(picked, |me| me.side))
    }

    /// Draws the choice of sides. For somebody who is playing, a choice takes effect at once.
    fn show(&mut self, ui: &mut Ui, view: &View, arena: &Arena, submissions: &mut Vec<Submission>) {
        let Some(was) = self.chosen(view, arena) else { return };
        let mut side = was;
        let names = Vec::from_iter(arena.sides.iter().take(4).map(|side| theme::sentence(side)));
        let names = names.iter().map(|name| name.trim_end_matches('.'));
        if theme::tabs(ui, &mut side, (0..).zip(names)) && side != was {
            self.0 = Some((arena.name.clone(), side));
            let side = arena.sides.get(usize::from(side)).cloned();
            let change = Command::Game(GameOrder::Play { game: arena.name.clone(), side, records: false });
            submissions.extend(me_in(view, arena).map(|_| Ok(change)));
        }
    }
}

/// Returns a game's name as a heading, such as "Capture the flag".
pub fn title(arena: &Arena) -> String {
    let name = spaced(&arena.name).replace("Predator Prey", "Predator and prey");
    let mut letters = name.chars();
    letters.next().into_iter().chain(letters.flat_map(char::to_lowercase)).collect()
}

fn me_in<'a>(view: &'a View, arena: &Arena) -> Option<&'a Player> {
    view.game_of(view.my_id).filter(|(it, _)| it.name == arena.name)?.1.player(view.my_id)
}

/// Draws a button for each of `moves` in an arena's game. The buttons show their keys only if the person is playing or
/// standing at that game, since the keys work on no other.
fn show_moves(
    ui: &mut Ui,
    view: &View,
    arena: &Arena,
    sides: &Sides,
    moves: &[Move],
    submissions: &mut Vec<Submission>,
) {
    let is_at_hand = view.game_at_hand().is_some_and(|(it, _)| it.name == arena.name);
    ui.horizontal_wrapped(|ui| {
        for each in moves {
            let (label, order) = each.offer(view, arena, sides);
            let button = if is_at_hand {
                key_button(ui, keymap::cap(ui.ctx(), each.control()), label, BUTTON_HEIGHT, false)
            } else {
                ui.button(label)
            };
            if button.clicked() {
                submissions.push(order);
            }
        }
    });
}
