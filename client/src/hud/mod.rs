//! What is round the picture: a column of cards in each top corner, the trainer's hands along the
//! bottom, and the dog's mind or the agent at the side.

mod bar;
mod console;
mod desk;
mod dogs;
mod guidance;
mod help;
mod institution;
mod interruption;
mod keys;
mod menu;
mod notices;
mod people;
mod projection;
mod quitting;
mod sidebar;
mod voice;
mod words;

use std::time::Duration;

use courtyard::agent;
use courtyard::games::{Drawn, Move};
use courtyard::theme::{self, GAP, aside, card};
use courtyard_link::Command;
use courtyard_protocol::HostOrder;
use eframe::egui::{self, Align2, Area, Id, Label, Rect, ScrollArea, Ui, ViewportCommand, vec2};

use crate::complain;
use crate::controls::Action;
use crate::settings::{Settings, SettingsFile};
use crate::visit::{Study, Visit};
use bar::Bar;
use console::Console;
use desk::Desk;
use dogs::Dogs;
use guidance::Guidance;
use help::Help;
use institution::Cards;
use keys::Keys;
use menu::Menu;
use people::{Page, People};
use projection::Projection;
use quitting::Quitting;
use sidebar::Sidebar;
use voice::Voice;
use words::Words;

const COLUMN_WIDTH: f32 = 250.0;
const ROOM_WIDTH: f32 = 290.0;
const MENU_WIDTH: f32 = 278.0;
const BUTTON_HEIGHT: f32 = 28.0;
/// How long a hand's button stays lit.
const FLASH: Duration = Duration::from_millis(250);
/// In a narrower picture, the cards indoors would hide the dog unless they made way.
const WIDE_WIDTH: f32 = 1000.0;

pub struct Hud {
    cards: Cards,
    console: Console,
    desk: Desk,
    projection: Projection,
    dogs: Dogs,
    help: Help,
    pub quitting: Quitting,
    sidebar: Sidebar,
    voice: Voice,
    words: Words,
    people: People,
    keys: Keys,
    guidance: Guidance,
    study: Study,
    toggles_full_screen: bool,
    /// What is wrong with the settings file, until it has been read.
    trouble: Option<String>,
    /// Where the picture, and the left and right columns, were in the last frame.
    picture: Rect,
    columns: [Rect; 2],
}

impl Hud {
    pub fn new(visit: &Visit, invites: bool, settings: &Settings) -> Self {
        let (console, voice, words) = (Console::new(visit), Voice::new(settings), Words::new(settings));
        let (dogs, help, quitting, sidebar, trouble) = Default::default();
        let (picture, columns) = (Rect::EVERYTHING, [Rect::NOTHING; 2]);
        let (cards, desk, projection, keys, study, toggles_full_screen) = Default::default();
        let mut people = People::default();
        if invites {
            people.open(Page::Invite, visit);
        }
        Self {
            cards,
            desk,
            projection,
            keys,
            guidance: Guidance::new(settings),
            study,
            toggles_full_screen,
            console,
            dogs,
            help,
            quitting,
            sidebar,
            voice,
            words,
            people,
            trouble,
            picture,
            columns,
        }
    }

    pub fn act(&mut self, action: Action, visit: &Visit, settings: &mut SettingsFile) {
        match action {
            Action::FullScreen => self.toggles_full_screen ^= true,
            Action::CloseCards if self.projection.is_on() => {
                visit.order(Command::Host(HostOrder::Watch { scene: None }))
            }
            Action::CloseCards if self.people.is_open() => self.people.close(),
            // No card is there to show what a key did.
            _ if self.projection.is_on() => {}
            Action::QuickOrNextDog if self.cards.is_playing => self.cards.make_move(Move::Use, visit),
            Action::QuickOrNextDog if !self.cards.is_indoors => self.dogs.address_next(visit),
            Action::Quick | Action::QuickOrNextDog => self.cards.orders.push(self.cards.sayings.send_quick()),
            Action::Feed => visit.order(Command::Feed(None)),
            Action::Game(chosen) => self.cards.make_move(chosen, visit),
            Action::Chat => {
                self.console.close();
                self.help.is_open = false;
                self.cards.talk.begin_typing();
            }
            Action::Desk => self.desk.set_open(!self.desk.is_open()),
            Action::RepeatWord(slot) => self.words.repeat(slot, visit),
            Action::TypeWord => self.words.begin_typing(),
            Action::Console => {
                self.help.is_open = false;
                self.console.open();
            }
            Action::Help => {
                self.help.is_open ^= true;
                self.console.close();
                self.cards.talk.close();
            }
            Action::Keys => self.keys.open(),
            Action::Guide => {
                self.guidance.restart();
                self.help.is_open = false;
            }
            Action::Mind => self.sidebar.toggle_mind(),
            Action::Agent => {
                self.console.close();
                self.sidebar.open_agent(visit.live().link.view().game_at_hand().is_some());
            }
            Action::Mute => self.voice.toggle_mute(visit, settings),
            Action::NextDog => self.dogs.address_next(visit),
            Action::CloseCards => {
                self.console.close();
                self.cards.talk.close();
                self.desk.set_open(false);
                if self.sidebar.shows_agent() {
                    self.sidebar.close();
                }
                self.voice.fold();
                (self.help.is_open, self.cards.is_map_open) = (false, false);
            }
            Action::Hand(_)
            | Action::Lure
            | Action::ThrowAtPointer
            | Action::ThrowAhead
            | Action::Jump
            | Action::ResetCamera => {}
        }
    }

    /// The part of the window that shows the world.
    pub fn picture(&self, window: Rect) -> Rect {
        if self.projection.is_on() { window } else { self.sidebar.picture(window) }
    }

    /// Whether key presses are for a card, and must do nothing else.
    pub fn wants_keys(&self) -> bool {
        self.keys.is_open()
    }

    pub fn is_console_open(&self) -> bool {
        self.console.is_open()
    }

    /// The recordings to pick out on the ground. None while none are to be drawn.
    pub fn drawn_recordings(&self) -> Option<&[u32]> {
        self.sidebar.drawn_recordings()
    }

    pub fn drawn_take(&self) -> Option<Drawn> {
        self.sidebar.drawn_take()
    }

    pub fn columns(&self) -> [Rect; 2] {
        self.columns
    }

    /// Returns what was asked for with the mouse.
    pub fn show(&mut self, ui: &mut Ui, picture: Rect, visit: &Visit, settings: &mut SettingsFile) -> Vec<Action> {
        let (context, mut actions) = (&ui.ctx().clone(), Vec::new());
        self.picture = picture;
        if std::mem::take(&mut self.toggles_full_screen) {
            let is_full = context.input(|input| input.viewport().fullscreen.unwrap_or_default());
            context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
        }
        if self.cards.follow(visit) {
            self.help.turn_to(self.cards.is_indoors, self.cards.is_playing);
        }
        if self.guidance.wants_mind() || self.sidebar.shows_mind() {
            self.study.pursue(visit, self.sidebar.wants_record());
        } else {
            self.study = Study::default();
        }
        self.guidance.follow(context, visit, &self.study.findings, settings);
        self.people.show(context, visit);
        self.keys.show(context, settings);
        interruption::show(context, visit);
        self.quitting.show(context, visit);
        self.projection.show(context, picture, visit, &mut actions);
        if self.projection.is_on() {
            self.columns = [Rect::NOTHING; 2];
            return actions;
        }
        self.sidebar.show(
            ui,
            ui.max_rect().with_min_x(picture.right()),
            visit,
            &self.study.findings,
            &mut self.cards.orders,
        );
        self.sidebar.catch_dropped_file(context);

        let area = Area::new(Id::unique("hands")).constrain_to(picture).anchor(Align2::CENTER_BOTTOM, [0.0, -GAP]);
        let bar = Bar { visit, words: &mut self.words };
        let width = picture.width() - 2.0 * GAP;
        let bar = area.show(context, |ui| card(ui, None, |ui| bar.show(ui, width, settings, &mut actions)));
        let room = picture.shrink(GAP).with_max_y(picture.bottom() - bar.response.rect.height() - 2.0 * GAP);

        if self.desk.is_open() && room.width() < desk::WIDTH + 2.0 * (ROOM_WIDTH + GAP) {
            self.columns = [Rect::NOTHING; 2];
        } else {
            self.show_columns(context, room, visit, settings, &mut actions);
        }
        self.desk.show(context, room, visit, &mut self.cards.orders);
        notices::show(context, room, visit);
        for order in self.cards.orders.drain(..) {
            // An earlier report would be taken for this order's.
            if matches!(order, Ok(Command::Do(_))) {
                visit.live().news.reports.clear();
            }
            order.map_or_else(|fault| visit.live().news.notify(fault), |command| visit.order(command));
        }
        actions
    }

    fn show_columns(
        &mut self,
        context: &egui::Context,
        room: Rect,
        visit: &Visit,
        settings: &mut SettingsFile,
        actions: &mut Vec<Action>,
    ) {
        let (picture, height) = (self.picture, room.height());
        let left_width = if self.console.is_open() { console::WIDTH } else { MENU_WIDTH };
        let right_width = if self.cards.is_indoors { ROOM_WIDTH } else { COLUMN_WIDTH };
        let has_two_columns = left_width + right_width + GAP <= room.width();
        let is_narrow = picture.width() < WIDE_WIDTH;
        // The camera moves the dog away from the left column, so the right one is then kept short.
        let is_status_left = !has_two_columns || is_narrow && self.cards.is_indoors;
        let left = column(context, picture, Align2::LEFT_TOP, height, |ui| {
            let rest = |ui: &Ui| height - ui.min_rect().height() - GAP;
            card(ui, MENU_WIDTH, |ui| self.show_menu(ui, visit, actions));
            self.show_agent(ui, visit);
            if self.console.is_open() {
                return self.console.show(ui, visit, rest(ui));
            }
            let is_talking = self.cards.is_talking(visit, is_narrow);
            if self.help.is_open {
                return card(ui, MENU_WIDTH, |ui| actions.extend(self.help.show(ui)));
            }
            // Indoors it would hide the doors, and at a game the arena.
            let is_free = !self.cards.is_busy() && visit.live().link.view().agent.orders.is_empty();
            if self.guidance.is_on() && is_free && (has_two_columns || !self.cards.is_map_open) {
                card(ui, MENU_WIDTH, |ui| self.guidance.show(ui, visit, &mut self.cards.orders));
            }
            if !has_two_columns {
                self.cards.show_room(ui, MENU_WIDTH, visit);
            }
            self.cards.show_ways(ui, MENU_WIDTH, visit);
            if is_talking {
                self.cards.show_talk(ui, MENU_WIDTH, rest(ui), visit);
            }
            if is_status_left {
                self.show_status(ui, MENU_WIDTH, visit, settings);
            }
        });
        let status = |ui: &mut Ui| {
            self.cards.show_room(ui, right_width, visit);
            if !is_status_left {
                self.show_status(ui, right_width, visit, settings);
            }
        };
        let right = has_two_columns.then(|| column(context, picture, Align2::RIGHT_TOP, height, status));
        self.columns = [left, right.unwrap_or(Rect::NOTHING)];
    }

    fn show_menu(&mut self, ui: &mut Ui, visit: &Visit, actions: &mut Vec<Action>) {
        let shown = [self.help.is_open, self.sidebar.shows_mind(), self.sidebar.shows_agent()];
        let menu = Menu { visit, shown, actions, orders: &mut self.cards.orders };
        menu.show(ui).into_iter().for_each(|page| self.people.open(page, visit));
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
        card(ui, width, |ui| self.voice.show(ui, visit, settings));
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
