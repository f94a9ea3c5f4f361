//! The cards of the institutions and the games, joined to the world.

use courtyard::games::{self, Move, Sides};
use courtyard::institution::room::{self, Room};
use courtyard::institution::sayings::Sayings;
use courtyard::institution::talk::Talk;
use courtyard::institution::ways::Ways;
use courtyard::institution::{Order, map, obligations};
use courtyard::theme::card;
use eframe::egui::{Button, Ui};

use crate::visit::Visit;

const TRANSCRIPT_HEIGHTS: [f32; 2] = [54.0, 150.0];
const GARDEN_TRANSCRIPT_HEIGHT: f32 = 100.0;

#[derive(Default)]
pub(super) struct Cards {
    pub sayings: Sayings,
    pub talk: Talk,
    /// What has been asked for in this frame.
    pub orders: Vec<Order>,
    pub is_indoors: bool,
    pub is_playing: bool,
    sides: Sides,
    room: Room,
    ways: Ways,
    pub is_map_open: bool,
}

impl Cards {
    /// Returns whether this person has just gone in or out of doors, or of a game.
    pub fn follow(&mut self, visit: &Visit) -> bool {
        let live = visit.live();
        let view = live.link.view();
        self.sayings.follow(view);
        let is_indoors = view.institution(view.me.place).is_some();
        let has_crossed = std::mem::replace(&mut self.is_indoors, is_indoors) != is_indoors;
        if has_crossed {
            self.talk.close();
        }
        let is_playing = view.game_of(view.my_id).is_some();
        (std::mem::replace(&mut self.is_playing, is_playing) != is_playing) || has_crossed
    }

    /// Whether they are indoors or in a game, where the cards for training keep out of the way.
    pub fn is_busy(&self) -> bool {
        self.is_indoors || self.is_playing
    }

    pub fn make_move(&mut self, chosen: Move, visit: &Visit) {
        self.orders.push(chosen.order(visit.live().link.view(), &self.sides));
    }

    /// The room and what may be said in it, or the game at hand.
    pub fn show_room(&mut self, ui: &mut Ui, width: f32, visit: &Visit) {
        let live = visit.live();
        let view = live.link.view();
        if self.is_indoors {
            card(ui, width, |ui| {
                self.room.show(ui, view);
                self.sayings.show(ui, &mut self.orders);
            });
        } else if view.game_at_hand().is_some() {
            card(ui, width, |ui| games::card::show(ui, view, &mut self.sides, &mut self.orders));
        }
    }

    pub fn show_debts(&mut self, ui: &mut Ui, width: f32, visit: &Visit) {
        let live = visit.live();
        let view = live.link.view();
        if !view.standing.obligations.is_empty() {
            card(ui, width, |ui| obligations::show(ui, view, self.sayings.quick(), &mut self.orders));
        }
    }

    pub fn show_board(&self, ui: &mut Ui, width: f32, visit: &Visit) {
        let live = visit.live();
        let view = live.link.view();
        if let Some(board) = &view.board {
            card(ui, width, |ui| room::show_details(ui, board, view.tick));
        }
    }

    pub fn show_ways(&mut self, ui: &mut Ui, width: f32, visit: &Visit) {
        if self.is_indoors {
            card(ui, width, |ui| self.ways.show(ui, visit.live().link.view(), &mut self.orders));
        }
    }

    pub fn show_map(&mut self, ui: &mut Ui, width: f32, visit: &Visit) {
        let live = visit.live();
        let view = live.link.view();
        if self.is_busy() || view.map.buildings.is_empty() && view.map.arenas.is_empty() {
            return;
        }
        card(ui, width, |ui| {
            let button = Button::new("Walk to…").selected(self.is_map_open);
            self.is_map_open ^= ui.add_sized([ui.available_width(), super::BUTTON_HEIGHT], button).clicked();
            if self.is_map_open {
                let before = self.orders.len();
                map::show_destinations(ui, view, &mut self.orders);
                map::show(ui, view, &mut self.orders);
                // It would hide the dog.
                self.is_map_open = self.orders.len() == before;
            }
        });
    }

    /// Whether the talk card is on show. In a narrow picture it would hide the dog.
    pub fn is_talking(&mut self, visit: &Visit, is_narrow: bool) -> bool {
        self.talk.is_open(&visit.live().news.talk) || self.is_indoors && !is_narrow
    }

    pub fn show_talk(&mut self, ui: &mut Ui, width: f32, room: f32, visit: &Visit) {
        let live = visit.live();
        let most = if self.is_indoors { TRANSCRIPT_HEIGHTS[1] } else { GARDEN_TRANSCRIPT_HEIGHT };
        let height = (room - Talk::TRIMMINGS).clamp(TRANSCRIPT_HEIGHTS[0], most).floor();
        card(ui, width, |ui| self.talk.show(ui, live.link.view(), &live.news.talk, height, &mut self.orders));
    }
}
