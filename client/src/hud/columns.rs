//! Which cards stand in the two top corners. In a small picture, those that matter least just now make way.

use courtyard::agent;
use courtyard::theme::{self, GAP, aside, card};
use eframe::egui::{self, Align2, Area, Id, Label, Rect, ScrollArea, Ui, vec2};

use super::menu::Menu;
use super::{Hud, console, desk};
use crate::complain;
use crate::controls::Action;
use crate::settings::SettingsFile;
use crate::visit::Visit;

const COLUMN_WIDTH: f32 = 250.0;
const ROOM_WIDTH: f32 = 290.0;
const MENU_WIDTH: f32 = 278.0;
/// In a narrower picture, the cards indoors would hide the dog unless they made way.
const WIDE_WIDTH: f32 = 1000.0;

impl Hud {
    /// `room` is the part of the picture that is above the bar.
    pub(super) fn show_columns(
        &mut self,
        context: &egui::Context,
        room: Rect,
        visit: &Visit,
        settings: &mut SettingsFile,
        actions: &mut Vec<Action>,
    ) -> [Rect; 2] {
        if self.desk.is_open() && room.width() < desk::WIDTH + 2.0 * (ROOM_WIDTH + GAP) {
            return [Rect::NOTHING; 2];
        }
        let picture = room.expand(GAP);
        let height = room.height();
        let left_width = if self.console.is_open() { console::WIDTH } else { MENU_WIDTH };
        let right_width = if self.cards.is_indoors { ROOM_WIDTH } else { COLUMN_WIDTH };
        let has_two_columns = left_width + right_width + GAP <= room.width();
        let is_narrow = picture.width() < WIDE_WIDTH;
        // The camera moves the dog away from the left column, so the right one is then kept short.
        let is_status_left = !has_two_columns || is_narrow && self.cards.is_indoors;
        // Beside a panel there is then room for the dog or the arena, and little else.
        let is_cramped = !has_two_columns && self.sidebar.is_open() && !self.cards.is_indoors;
        let left = column(context, picture, Align2::LEFT_TOP, height, |ui| {
            let rest = |ui: &Ui| height - ui.min_rect().height() - GAP;
            if !is_cramped {
                card(ui, MENU_WIDTH, |ui| self.show_menu(ui, visit, actions));
            }
            self.show_agent(ui, visit);
            if self.console.is_open() {
                return self.console.show(ui, visit, rest(ui));
            }
            let is_talking = self.cards.is_talking(visit, is_narrow);
            if self.help.is_open {
                return card(ui, MENU_WIDTH, |ui| actions.extend(self.help.show(ui)));
            }
            if self.guidance.is_in_sight(visit, &self.cards)
                && !(is_narrow && self.cards.is_indoors && self.sidebar.is_open())
            {
                card(ui, MENU_WIDTH, |ui| self.guidance.show(ui, visit, &mut self.cards.orders));
            }
            let is_in_panel = is_cramped && self.sidebar.shows_agent();
            if !has_two_columns && !is_in_panel {
                // Under the room's card, a deadline could pass out of sight.
                self.cards.show_debts(ui, MENU_WIDTH, visit);
                self.cards.show_room(ui, MENU_WIDTH, visit);
            }
            self.cards.show_ways(ui, MENU_WIDTH, visit);
            if is_talking {
                self.cards.show_talk(ui, MENU_WIDTH, rest(ui), visit);
            }
            if is_status_left && !is_cramped {
                self.show_status(ui, MENU_WIDTH, visit, settings);
            }
        });
        let status = |ui: &mut Ui| {
            self.cards.show_room(ui, right_width, visit);
            self.cards.show_debts(ui, right_width, visit);
            if !is_status_left {
                self.show_status(ui, right_width, visit, settings);
            }
        };
        let right = has_two_columns.then(|| column(context, picture, Align2::RIGHT_TOP, height, status));
        [left, right.unwrap_or(Rect::NOTHING)]
    }

    fn show_menu(&mut self, ui: &mut Ui, visit: &Visit, actions: &mut Vec<Action>) {
        let shown = [self.help.is_open, self.sidebar.shows_mind(), self.sidebar.shows_agent()];
        let menu = Menu { visit, shown, actions, orders: &mut self.cards.orders };
        if let Some(page) = menu.show(ui) {
            self.people.open(page, visit);
        }
    }

    /// That the agent is driving, and what it has to report. Its panel's first page shows both.
    fn show_agent(&mut self, ui: &mut Ui, visit: &Visit) {
        let live = &mut *visit.live();
        if self.sidebar.shows_orders() {
            // An order that was refused at once is not among the panel's reports.
            live.news.reports.retain(|report| !live.link.view().agent.reports.contains(report));
        } else if !live.link.view().agent.orders.is_empty() && !self.cards.is_playing {
            card(ui, MENU_WIDTH, |ui| agent::orders::show_driving(ui, live.link.view(), &mut self.cards.orders));
        }
        live.news.reports.retain(|report| {
            card(ui, MENU_WIDTH, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                agent::orders::show_report(ui, report);
                !ui.button("OK").clicked()
            })
        });
    }

    fn show_status(&mut self, ui: &mut Ui, width: f32, visit: &Visit, settings: &mut SettingsFile) {
        self.cards.show_board(ui, width, visit);
        if !self.cards.is_playing {
            card(ui, width, |ui| self.voice.show(ui, visit, settings));
        }
        self.show_trouble(ui, width, settings);
        if !self.voice.is_unfolded() && !self.cards.is_indoors && !self.sidebar.shows_agent() {
            self.cards.show_map(ui, width, visit);
        }
    }

    fn show_trouble(&mut self, ui: &mut Ui, width: f32, settings: &mut SettingsFile) {
        self.trouble = settings.take_trouble().inspect(|trouble| complain(trouble)).or(self.trouble.take());
        self.trouble.take_if(|trouble| {
            card(ui, width, |ui| {
                ui.add(Label::new(aside(theme::sentence(trouble)).color(theme::BRICK)).wrap());
                ui.button("OK").clicked()
            })
        });
    }
}

/// A corner's cards, which scroll if they would reach the bar.
fn column(context: &egui::Context, picture: Rect, corner: Align2, height: f32, cards: impl FnOnce(&mut Ui)) -> Rect {
    let area = Area::new(Id::unique(corner)).constrain_to(picture).anchor(corner, -corner.to_sign() * GAP);
    let shown = area.default_size(vec2(COLUMN_WIDTH, height)).show(context, |ui| {
        ui.set_max_height(height);
        ScrollArea::vertical().max_height(height).show(ui, cards);
    });
    shown.response.rect
}
