//! The mind panel, which shows what the server last reported of a dog, and returns the owner's commands.

mod actions;
mod curves;
mod markers;
mod now;
mod owner;
mod percepts;
mod plots;
mod timeline;
mod tricks;

use std::path::Path;

use courtyard_link::{Command, CommandError, View};
use courtyard_protocol::{Id, Mind};
use eframe::egui::{Frame, Label, ScrollArea, Ui};

use crate::keymap::{self, Control};
use crate::prompt::{Ending, Prompt};
use crate::theme::{self, BLUSH, BRICK, INK, aside};
use crate::widgets::{self, rows, text};
pub use curves::Curves;
use plots::Plots;

/// The least height, in points, of the box that explains why the dog is acting as it is, so that the page under the box
/// does not jump as the text changes.
const WHY_HEIGHT: f32 = 56.0;
/// The greatest share of the mind panel's height that the warnings about the dog may take. Beyond that, they scroll.
const WARNINGS_SHARE: f32 = 0.15;

/// The dog whose mind is shown, and its relation to the viewer.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub dog: Option<Id>,
    pub name: String,
    pub owner: String,
    pub is_mine: bool,
    /// The other people in view.
    pub people: Vec<String>,
}

/// The server's latest replies about a dog, or why they failed. Each is `None` until the first has come.
#[derive(Default)]
pub struct Findings {
    pub mind: Option<Result<Mind, CommandError>>,
    pub curves: Option<Result<Curves, CommandError>>,
}

/// What the person asked for through the panel in one frame.
#[derive(Default)]
pub struct Requests {
    pub commands: Vec<Command>,
    pub close: bool,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
enum Page {
    #[default]
    Now,
    Percepts,
    Actions,
    Tricks,
    Curves,
    Owner,
}

const PAGES: [(Page, &str); 6] = [
    (Page::Now, "Now"),
    (Page::Percepts, "Percepts"),
    (Page::Actions, "Actions"),
    (Page::Tricks, "Tricks"),
    (Page::Curves, "Curves"),
    (Page::Owner, "Owner"),
];

#[derive(Default)]
pub struct Panel {
    page: Page,
    dog: Option<Id>,
    prompt: Option<Prompt>,
    plots: Plots,
}

impl Subject {
    pub fn of(view: &View) -> Self {
        let (name, owner) = view.my_dog().map(|dog| (dog.name.clone(), dog.owner.clone())).unwrap_or_default();
        let people =
            view.avatars.values().filter(|avatar| !avatar.scripted).map(|avatar| avatar.name.clone()).collect();
        Self { dog: view.me.dog, is_mine: owner == view.my_name, name, owner, people }
    }
}

impl Panel {
    /// Returns whether the open page needs the dog's record of past tricks and rewards, from which the learning curves
    /// are drawn.
    pub fn wants_record(&self) -> bool {
        self.page == Page::Curves
    }

    pub fn offer_import(&mut self, file: &Path) {
        self.prompt = Some(Prompt::import(file));
    }

    /// Draws the panel over the whole of `ui`.
    pub fn show(&mut self, ui: &mut Ui, subject: &Subject, findings: &Findings) -> Requests {
        if std::mem::replace(&mut self.dog, subject.dog) != subject.dog {
            // A question about one dog must not be answered for another.
            self.prompt.take_if(|prompt| prompt.is_about_the_dog());
            self.plots = Plots::default();
        }
        let ui = &mut widgets::side_panel(ui, "mind");
        let title = if subject.name.is_empty() { "No dog".into() } else { format!("{}'s mind", subject.name) };
        let mut requests =
            Requests { close: widgets::title(ui, &title, keymap::cap(ui.ctx(), Control::Mind)), ..Requests::default() };
        let mind = findings.mind.as_ref().and_then(|mind| mind.as_ref().ok());
        if let Some(prompt) = &mut self.prompt {
            let ending = ScrollArea::vertical().id_salt("prompt").show(ui, |ui| prompt.show(ui)).inner;
            if ending.is_some() {
                self.prompt = None;
            }
            if let Some(Ending::Confirmed(command)) = ending {
                requests.commands.push(command);
            }
            return requests;
        }

        show_why(ui, findings);
        if let Some(mind) = mind {
            show_warnings(ui, &mind.warnings);
        }
        theme::tabs(ui, &mut self.page, PAGES);
        if self.page == Page::Actions && mind.is_some() {
            actions::show_legend(ui);
        }
        ScrollArea::vertical().id_salt(self.page).auto_shrink(false).show(ui, |ui| {
            ui.add_space(2.0);
            self.prompt = match (self.page, mind) {
                (Page::Owner, _) => owner::show(ui, subject, mind, &mut requests.commands),
                (Page::Percepts, Some(mind)) => percepts::show(ui, mind, subject),
                (Page::Tricks, Some(mind)) => tricks::show(ui, mind, subject),
                (Page::Curves, Some(_)) => self.plots.show(ui, findings.curves.as_ref(), subject),
                (Page::Now, Some(mind)) => {
                    now::show(ui, mind);
                    let prompt = markers::show(ui, mind, subject);
                    timeline::show(ui, mind);
                    prompt
                }
                (Page::Actions, Some(mind)) => {
                    actions::show(ui, mind);
                    None
                }
                (_, None) => None,
            };
        });
        requests
    }
}

fn show_why(ui: &mut Ui, findings: &Findings) {
    let why = match &findings.mind {
        None => aside("Asking…"),
        Some(Ok(mind)) => text(&theme::readable(&mind.why)),
        Some(Err(reason)) => text(&theme::sentence(&reason.to_string())).color(BRICK),
    };
    widgets::tile(ui, theme::MINT.lerp_to_gamma(theme::CREAM, 0.35), |ui| {
        ui.set_min_height(WHY_HEIGHT);
        let room = ScrollArea::vertical().id_salt("why").min_scrolled_height(WHY_HEIGHT).max_height(1.7 * WHY_HEIGHT);
        room.show(ui, |ui| ui.add(Label::new(why).wrap()));
    });
}

fn show_warnings(ui: &mut Ui, warnings: &[String]) {
    if warnings.is_empty() {
        return;
    }
    let height = WARNINGS_SHARE * ui.max_rect().height();
    Frame::new().fill(BLUSH).stroke((1.0, BRICK)).corner_radius(8).inner_margin(7).show(ui, |ui| {
        ScrollArea::vertical().id_salt("warnings").max_height(height).auto_shrink([false, true]).show(ui, |ui| {
            for warning in rows(warnings) {
                ui.horizontal_top(|ui| {
                    widgets::warning_sign(ui);
                    ui.add(Label::new(text(warning).font(theme::SMALL).color(INK)).wrap());
                });
            }
        });
    });
}
