//! The heads-up display: a column of cards in each top corner, the bar of training buttons along the bottom, and a side
//! panel for the dog's mind or the agent.

mod bar;
mod columns;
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
mod tray;
mod voice;
mod words;

use std::time::Duration;

use courtyard::games::{Drawn, Move};
use courtyard::theme::{GAP, card};
use courtyard_link::Command;
use courtyard_link::client::Tone;
use courtyard_protocol::{HostOrder, Intent};
use eframe::egui::{Align2, Area, Id, Rect, Ui, ViewportCommand};

use crate::controls::Action;
use crate::settings::{Settings, SettingsFile};
use crate::shell::{ClientHandle, MindPoller};
use bar::Bar;
use console::Console;
use desk::Desk;
use dogs::Dogs;
use guidance::Guidance;
use help::Help;
use institution::Cards;
use keys::Keys;
use people::{Page, People};
use projection::Projection;
use quitting::Quitting;
use sidebar::Sidebar;
use tray::Tray;
use voice::Voice;
use words::Words;

const BUTTON_HEIGHT: f32 = 28.0;
/// How long a training button, such as Click or Treat, stays lit after it is used.
const FLASH: Duration = Duration::from_millis(250);

/// The heads-up display: the state of every card and panel that is drawn over the view of the world.
pub struct Hud {
    cards: Cards,
    console: Console,
    desk: Desk,
    projection: Projection,
    dogs: Dogs,
    help: Help,
    pub quitting: Quitting,
    sidebar: Sidebar,
    pub tray: Tray,
    voice: Voice,
    words: Words,
    people: People,
    keys: Keys,
    guidance: Guidance,
    mind_poller: MindPoller,
    toggles_full_screen: bool,
    /// The message about a broken settings file, until the person dismisses it.
    trouble: Option<String>,
    /// The screen areas that the left and right columns of cards covered in the last drawn frame.
    columns: [Rect; 2],
}

impl Hud {
    pub fn new(client: &ClientHandle, invites: bool, settings: &Settings) -> Self {
        let voice = Voice::new(settings);
        let words = Words::new(settings);
        let mut people = People::default();
        if invites {
            people.open(Page::Invite, client);
        }
        Self {
            cards: Default::default(),
            desk: Default::default(),
            projection: Default::default(),
            keys: Default::default(),
            guidance: Guidance::new(settings),
            mind_poller: Default::default(),
            toggles_full_screen: Default::default(),
            console: Default::default(),
            dogs: Default::default(),
            help: Default::default(),
            quitting: Default::default(),
            sidebar: Default::default(),
            tray: Default::default(),
            voice,
            words,
            people,
            trouble: Default::default(),
            columns: [Rect::NOTHING; 2],
        }
    }

    pub fn act(&mut self, action: Action, client: &ClientHandle, settings: &mut SettingsFile) {
        match action {
            Action::FullScreen => self.toggles_full_screen ^= true,
            Action::CloseCards if self.projection.is_on() => {
                client.send(Command::Host(HostOrder::Watch { scene: None }))
            }
            Action::CloseCards if self.people.is_open() => self.people.close(),
            // No card is there to show what a key did.
            _ if self.projection.is_on() => {}
            Action::QuickOrNextDog if self.cards.is_playing => self.cards.make_move(Move::Use, client),
            Action::QuickOrNextDog if !self.cards.is_indoors => self.dogs.address_next(client),
            Action::Quick | Action::QuickOrNextDog => {
                self.cards.submissions.push(self.cards.message_forms.send_quick())
            }
            Action::Feed => client.send(Command::Feed(None)),
            Action::Game(chosen) => self.cards.make_move(chosen, client),
            Action::Chat => {
                self.console.close();
                self.help.is_open = false;
                self.cards.talk.begin_typing();
            }
            Action::Desk => self.desk.set_open(!self.desk.is_open()),
            Action::RepeatWord(slot) => self.words.repeat(slot, client),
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
                self.guidance.restart(client, &self.cards);
                self.help.is_open = false;
            }
            Action::Skills => {
                self.guidance.offer_skills(client, &self.cards);
                self.help.is_open = false;
            }
            Action::Call => Dogs::call(client),
            Action::TakeBack => client.send(self.tray.take_back()),
            Action::Mind => self.sidebar.toggle_mind(),
            Action::Agent => {
                self.console.close();
                self.sidebar.open_agent(client.view().game_at_hand().is_some());
            }
            Action::Mute => self.voice.toggle_mute(client, settings),
            Action::NextDog => self.dogs.address_next(client),
            Action::CloseCards => {
                self.console.close();
                self.cards.talk.close();
                self.desk.set_open(false);
                if self.sidebar.shows_agent() {
                    self.sidebar.close();
                }
                self.voice.fold();
                self.tray.is_open = false;
                self.help.is_open = false;
                self.cards.is_map_open = false;
            }
            Action::Hand(_)
            | Action::Lure
            | Action::Target
            | Action::NextProp
            | Action::PutAtPointer
            | Action::PutAhead
            | Action::LowerHand
            | Action::ThrowAtPointer
            | Action::ThrowAhead
            | Action::Send(_)
            | Action::ResetCamera => {}
        }
    }

    /// The part of the window that shows the world.
    pub fn picture(&self, window: Rect) -> Rect {
        if self.projection.is_on() { window } else { self.sidebar.picture(window) }
    }

    /// Returns whether the key-binding card is open, so that key presses go to it and must not act as controls.
    pub fn wants_keys(&self) -> bool {
        self.keys.is_open()
    }

    pub fn is_console_open(&self) -> bool {
        self.console.is_open()
    }

    /// Returns the ids of the agent's recorded walks to highlight on the ground, or `None` if no recorded walks are to
    /// be drawn at all.
    pub fn drawn_recordings(&self) -> Option<&[u32]> {
        self.sidebar.drawn_recordings()
    }

    pub fn drawn_take(&self) -> Option<Drawn> {
        self.sidebar.drawn_take()
    }

    pub fn columns(&self) -> [Rect; 2] {
        self.columns
    }

    /// Draws the display, and returns the actions that the person chose with the pointer.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: Rect,
        client: &ClientHandle,
        settings: &mut SettingsFile,
    ) -> Vec<Action> {
        let context = &ui.ctx().clone();
        let mut actions = Vec::new();
        if std::mem::take(&mut self.toggles_full_screen) {
            let is_full = context.input(|input| input.viewport().fullscreen.unwrap_or_default());
            context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
        }
        if self.cards.follow(client) {
            self.help.turn_to(self.cards.is_indoors, self.cards.is_playing);
        }
        self.guidance.note_rewards(client);
        if self.guidance.wants_mind(client, &self.cards) || self.sidebar.shows_mind() {
            self.mind_poller.poll(client, self.sidebar.wants_record());
        } else {
            self.mind_poller = MindPoller::default();
        }
        self.guidance.follow(context, client, &self.mind_poller.findings, &self.cards, settings);
        self.people.show(context, client);
        self.keys.show(context, settings);
        interruption::show(context, client);
        self.quitting.show(context, client);
        self.projection.show(context, picture, client, &mut actions);
        if self.projection.is_on() {
            self.columns = [Rect::NOTHING; 2];
            return actions;
        }
        self.sidebar.show(
            ui,
            ui.max_rect().with_min_x(picture.right()),
            client,
            &self.mind_poller.findings,
            &mut self.cards.submissions,
        );
        self.sidebar.catch_dropped_file(context);

        let area = Area::new(Id::unique("hands")).constrain_to(picture).anchor(Align2::CENTER_BOTTOM, [0.0, -GAP]);
        let bar = Bar { client, words: &mut self.words, tray: &mut self.tray };
        let width = picture.width() - 2.0 * GAP;
        let bar = area.show(context, |ui| card(ui, None, |ui| bar.show(ui, width, settings, &mut actions)));
        let room = picture.shrink(GAP).with_max_y(picture.bottom() - bar.response.rect.height() - 2.0 * GAP);

        self.columns = self.show_columns(context, room, client, settings, &mut actions);
        self.desk.show(context, room, client, &mut self.cards.submissions);
        if !self.keys.is_open() && !self.people.is_open() {
            notices::show(context, room, self.columns, client);
        }
        for submission in self.cards.submissions.drain(..) {
            match submission {
                Ok(command) => {
                    if matches!(command, Command::Do(_) | Command::GoTo(_) | Command::Intent(Intent::WalkTo { .. })) {
                        actions.push(Action::LowerHand);
                    }
                    client.send(command);
                }
                Err(refusal) => client.notify(Tone::Error, refusal),
            }
        }
        actions
    }
}
