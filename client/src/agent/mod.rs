//! The agent's panel: the order box, the orders and their reports, the learning graph, its recordings, and games.

mod completion;
mod graph;
mod order_box;
pub mod orders;
mod recordings;

use std::path::Path;

use courtyard_link::View;
use eframe::egui::{ScrollArea, Ui};

use crate::Submission;
use crate::files::{GRAPH_EXTENSION, PEDESTRIANS_EXTENSION};
use crate::games::{self, Drawn};
use crate::prompt::{Ending, Prompt};
use crate::theme;
use crate::widgets::{self, note};
use order_box::OrderBox;

/// What the person asked for through the panel in one frame.
#[derive(Default)]
pub struct Requests {
    pub submissions: Vec<Submission>,
    pub close: bool,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
enum Page {
    #[default]
    Orders,
    Graph,
    Recordings,
    Games,
}

const PAGES: [(Page, &str); 4] =
    [(Page::Orders, "Orders"), (Page::Graph, "Graph"), (Page::Recordings, "Recordings"), (Page::Games, "Games")];

#[derive(Default)]
pub struct Panel {
    page: Page,
    order_box: OrderBox,
    games: games::Page,
    prompt: Option<Prompt>,
    /// The ids of the recorded walks that the pointer picks out: the one whose row it is on, or those that lead to the
    /// learning graph's node that it is on.
    pointed_at: Vec<u32>,
    /// The recording whose deletion has yet to be confirmed.
    deleting: Option<u32>,
}

impl Panel {
    pub fn begin_typing(&mut self) {
        self.order_box.begin_typing();
    }

    /// Offers to import a file, if it is of a kind that an agent learns from. Returns whether it is.
    pub fn offer_import(&mut self, file: &Path) -> bool {
        self.prompt = match file.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            Some(GRAPH_EXTENSION) => Some(Prompt::import_graph(file)),
            Some(PEDESTRIANS_EXTENSION) => Some(Prompt::import_pedestrians(file)),
            _ => return false,
        };
        true
    }

    pub fn turn_to_games(&mut self) {
        self.page = Page::Games;
    }

    pub fn shows_orders(&self) -> bool {
        self.page == Page::Orders
    }

    pub fn drawn_take(&self) -> Option<Drawn> {
        self.games.drawn
    }

    /// Returns the ids of the recorded walks to highlight on the ground, or `None` if the panel's open page does not
    /// draw recorded walks.
    pub fn drawn(&self) -> Option<&[u32]> {
        matches!(self.page, Page::Graph | Page::Recordings).then_some(&self.pointed_at)
    }

    /// Draws the panel over the whole of `ui`.
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Requests {
        let ui = &mut widgets::side_panel(ui, "agent");
        let mut requests = Requests { close: widgets::title(ui, "Your agent", "Esc"), ..Requests::default() };
        self.pointed_at.clear();
        self.games.drawn = None;
        if let Some(prompt) = &mut self.prompt {
            let ending = ScrollArea::vertical().id_salt("prompt").show(ui, |ui| prompt.show(ui)).inner;
            if ending.is_some() {
                self.prompt = None;
            }
            if let Some(Ending::Confirmed(command)) = ending {
                requests.submissions.push(Ok(command));
            }
            return requests;
        }
        self.order_box.show(ui, &view.goals, &mut requests.submissions);
        theme::tabs(ui, &mut self.page, PAGES);
        ScrollArea::vertical().id_salt(self.page).auto_shrink(false).show(ui, |ui| match (self.page, &view.graph) {
            (Page::Orders, _) => orders::show(ui, view, &mut requests.submissions),
            (Page::Games, _) => self.prompt = self.games.show(ui, view, &mut requests.submissions),
            (Page::Graph, Some(graph)) => self.pointed_at = graph::show(ui, graph, &view.agent),
            (Page::Recordings, Some(graph)) => {
                self.prompt = recordings::show(
                    ui,
                    view,
                    graph,
                    &mut self.pointed_at,
                    &mut self.deleting,
                    &mut requests.submissions,
                );
            }
            (_, None) => note(ui, "Asking…"),
        });
        requests
    }
}
