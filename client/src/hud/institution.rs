//! Connects the cards of the institutions and the games to the client.

use courtyard::Submission;
use courtyard::games::{self, Move, Sides};
use courtyard::institution::message_forms::MessageForms;
use courtyard::institution::room::{self, Room};
use courtyard::institution::talk::Talk;
use courtyard::institution::ways::Ways;
use courtyard::institution::{map, obligations};
use courtyard::theme::card;
use eframe::egui::{Button, Ui};

use crate::shell::ClientHandle;

const TRANSCRIPT_HEIGHTS: [f32; 2] = [54.0, 150.0];
const GARDEN_TRANSCRIPT_HEIGHT: f32 = 100.0;

/// The state of the cards for rooms, games, talk and the map.
#[derive(Default)]
pub(super) struct Cards {
    pub message_forms: MessageForms,
    pub talk: Talk,
    /// What the person has submitted through any card in this frame.
    pub submissions: Vec<Submission>,
    pub is_indoors: bool,
    pub is_playing: bool,
    sides: Sides,
    room: Room,
    ways: Ways,
    pub is_map_open: bool,
}

impl Cards {
    /// Updates the cards from the client's view of the world. Returns whether the person has just entered or left a
    /// building or a game.
    pub fn follow(&mut self, client: &ClientHandle) -> bool {
        let view = client.view();
        self.message_forms.follow(view);
        let is_indoors = view.institution(view.me.place).is_some();
        let has_crossed = std::mem::replace(&mut self.is_indoors, is_indoors) != is_indoors;
        if has_crossed {
            self.talk.close();
        }
        let is_playing = view.game_of(view.my_id).is_some();
        (std::mem::replace(&mut self.is_playing, is_playing) != is_playing) || has_crossed
    }

    /// Returns whether the person is indoors or in a game, where the cards for dog training keep out of the way.
    pub fn is_busy(&self) -> bool {
        self.is_indoors || self.is_playing
    }

    pub fn make_move(&mut self, chosen: Move, client: &ClientHandle) {
        self.submissions.push(chosen.order(client.view(), &self.sides));
    }

    /// Indoors, draws the card for the room and the messages that can be sent there. Outdoors, draws the card for the
    /// game that the person is playing or standing at, if any.
    pub fn show_room(&mut self, ui: &mut Ui, width: f32, client: &ClientHandle) {
        let view = client.view();
        if self.is_indoors {
            card(ui, width, |ui| {
                self.room.show(ui, view);
                self.message_forms.show(ui, &mut self.submissions);
            });
        } else if view.game_at_hand().is_some() {
            card(ui, width, |ui| games::card::show(ui, view, &mut self.sides, &mut self.submissions));
        }
    }

    pub fn show_debts(&mut self, ui: &mut Ui, width: f32, client: &ClientHandle) {
        let view = client.view();
        if !view.standing.obligations.is_empty() {
            card(ui, width, |ui| obligations::show(ui, view, self.message_forms.quick(), &mut self.submissions));
        }
    }

    pub fn show_board(&self, ui: &mut Ui, width: f32, client: &ClientHandle) {
        let view = client.view();
        if let Some(board) = &view.board {
            card(ui, width, |ui| room::show_details(ui, board, view.tick));
        }
    }

    pub fn show_ways(&mut self, ui: &mut Ui, width: f32, client: &ClientHandle) {
        if self.is_indoors {
            card(ui, width, |ui| self.ways.show(ui, client.view(), &mut self.submissions));
        }
    }

    pub fn show_map(&mut self, ui: &mut Ui, width: f32, client: &ClientHandle) {
        let view = client.view();
        if self.is_busy() || view.map.buildings.is_empty() && view.map.arenas.is_empty() {
            return;
        }
        card(ui, width, |ui| {
            let button = Button::new("Walk to…").selected(self.is_map_open);
            self.is_map_open ^= ui.add_sized([ui.available_width(), super::BUTTON_HEIGHT], button).clicked();
            if self.is_map_open {
                let before = self.submissions.len();
                map::show_destinations(ui, view, &mut self.submissions);
                map::show(ui, view, &mut self.submissions);
                // The map closes once a destination is chosen, since it would hide the dog.
                self.is_map_open = self.submissions.len() == before;
            }
        });
    }

    /// Returns whether to show the card with the transcript and the chat box. It shows once a chat has opened it, and
    /// always indoors unless the view is narrow, where it would hide the dog.
    pub fn is_talking(&mut self, client: &ClientHandle, is_narrow: bool) -> bool {
        self.talk.is_open(&client.state().activity.transcript) || self.is_indoors && !is_narrow
    }

    pub fn show_talk(&mut self, ui: &mut Ui, width: f32, room: f32, client: &ClientHandle) {
        let most = if self.is_indoors { TRANSCRIPT_HEIGHTS[1] } else { GARDEN_TRANSCRIPT_HEIGHT };
        let height = (room - Talk::CHROME_HEIGHT).clamp(TRANSCRIPT_HEIGHTS[0], most).floor();
        card(ui, width, |ui| {
            self.talk.show(ui, client.view(), &client.state().activity.transcript, height, &mut self.submissions)
        });
    }
}
