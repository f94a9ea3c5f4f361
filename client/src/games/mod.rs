//! Games in the window: the card of the one at hand, and the agent's page of takes.

pub mod card;
mod takes;

use courtyard_link::{Command, Goal, View};
use courtyard_protocol::{Arena, GameOrder, Player};
use eframe::egui::Ui;

use crate::institution::{Order, spaced};
use crate::keymap::{self, Control};
use crate::theme::{self, key_button};
pub use takes::Drawn;
pub(crate) use takes::Page;

const BUTTON_HEIGHT: f32 = 26.0;

/// What one key or button does, which depends on how the game stands.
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

    /// In the game at hand.
    pub fn order(self, view: &View, sides: &Sides) -> Order {
        let (arena, _) = view.game_at_hand().ok_or("there is no game here; the map shows the way to each")?;
        self.offer(view, arena, sides).1
    }

    fn offer(self, view: &View, arena: &Arena, sides: &Sides) -> (&'static str, Order) {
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
                ("Agent plays", Goal::typed(&format!("Play({}{side})", arena.name)).map(Command::Do))
            }
            Self::Use => ("Lift or place", order(GameOrder::Use)),
        }
    }
}

/// The side that was last picked, and in which game.
#[derive(Default)]
pub struct Sides(Option<(String, u8)>);

impl Sides {
    /// None where there is no choice.
    fn chosen(&self, view: &View, arena: &Arena) -> Option<u8> {
        let picked = self.0.as_ref().filter(|(game, _)| *game == arena.name).map_or(0, |(_, side)| *side);
        (arena.sides.len() > 1).then(|| me_in(view, arena).map_or(picked, |me| me.side))
    }

    /// Somebody who is playing changes sides at once.
    fn show(&mut self, ui: &mut Ui, view: &View, arena: &Arena, orders: &mut Vec<Order>) {
        let Some(was) = self.chosen(view, arena) else { return };
        let (mut side, names) = (was, Vec::from_iter(arena.sides.iter().take(4).map(|side| theme::sentence(side))));
        let names = names.iter().map(|name| name.trim_end_matches('.'));
        if theme::tabs(ui, &mut side, (0..).zip(names)) && side != was {
            self.0 = Some((arena.name.clone(), side));
            let side = arena.sides.get(usize::from(side)).cloned();
            let change = Command::Game(GameOrder::Play { game: arena.name.clone(), side, records: false });
            orders.extend(me_in(view, arena).map(|_| Ok(change)));
        }
    }
}

/// Such as "Capture the flag".
pub fn title(arena: &Arena) -> String {
    let name = spaced(&arena.name).replace("Predator Prey", "Predator and prey");
    let mut letters = name.chars();
    letters.next().into_iter().chain(letters.flat_map(char::to_lowercase)).collect()
}

fn me_in<'a>(view: &'a View, arena: &Arena) -> Option<&'a Player> {
    view.game_of(view.my_id).filter(|(it, _)| it.name == arena.name)?.1.player(view.my_id)
}

/// Keys work only on the game at hand, so no other shows them.
fn show_moves(ui: &mut Ui, view: &View, arena: &Arena, sides: &Sides, moves: &[Move], orders: &mut Vec<Order>) {
    let is_at_hand = view.game_at_hand().is_some_and(|(it, _)| it.name == arena.name);
    ui.horizontal_wrapped(|ui| {
        for each in moves {
            let (label, order) = each.offer(view, arena, sides);
            let button = if is_at_hand {
                key_button(ui, keymap::cap(ui.ctx(), each.control()), label, BUTTON_HEIGHT, false)
            } else {
                ui.button(label)
            };
            orders.extend(button.clicked().then_some(order));
        }
    });
}
