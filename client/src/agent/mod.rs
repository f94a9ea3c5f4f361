//! The agent's panel: the order box, the orders and their reports, the learning graph, and its recordings.

mod completion;
mod graph;
mod order_box;
pub mod orders;
mod recordings;

use std::path::Path;

use courtyard_link::View;
use eframe::egui::{Key, ScrollArea, Ui};

use crate::institution::Order;
use crate::prompt::{Ending, Prompt};
use crate::theme;
use crate::widgets::{self, note};
use order_box::OrderBox;

pub const AGENT_KEY: Key = Key::O;

/// What was asked for in one frame.
#[derive(Default)]
pub struct Requests {
    pub orders: Vec<Order>,
    pub close: bool,
}

#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
enum Page {
    #[default]
    Orders,
    Graph,
    Recordings,
}

const PAGES: [(Page, &str); 3] = [(Page::Orders, "Orders"), (Page::Graph, "Graph"), (Page::Recordings, "Recordings")];

#[derive(Default)]
pub struct Panel {
    page: Page,
    order_box: OrderBox,
    prompt: Option<Prompt>,
    /// The recordings whose row, or whose node, is under the pointer.
    pointed_at: Vec<u32>,
    /// The recording whose deletion has yet to be confirmed.
    doomed: Option<u32>,
}

impl Panel {
    pub fn begin_typing(&mut self) {
        self.order_box.begin_typing();
    }

    pub fn offer_import(&mut self, file: &Path) {
        self.prompt = Some(Prompt::import_graph(file));
    }

    /// The recordings to pick out on the ground, by id. None if this page draws none.
    pub fn drawn(&self) -> Option<&[u32]> {
        (self.page != Page::Orders).then_some(&self.pointed_at)
    }

    /// Fills `ui`.
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Requests {
        let ui = &mut widgets::side_panel(ui, "agent");
        let mut requests = Requests { close: widgets::title(ui, "Your agent", "Esc"), ..Requests::default() };
        self.pointed_at.clear();
        if let Some(prompt) = &mut self.prompt {
            let ending = ScrollArea::vertical().id_salt("prompt").show(ui, |ui| prompt.show(ui)).inner;
            self.prompt.take_if(|_| ending.is_some());
            if let Some(Ending::Confirmed(command)) = ending {
                requests.orders.push(Ok(command));
            }
            return requests;
        }
        self.order_box.show(ui, &view.goals, &mut requests.orders);
        theme::tabs(ui, &mut self.page, PAGES);
        ScrollArea::vertical().id_salt(self.page).auto_shrink(false).show(ui, |ui| match (self.page, &view.graph) {
            (Page::Orders, _) => orders::show(ui, view, &mut requests.orders),
            (Page::Graph, Some(graph)) => self.pointed_at = graph::show(ui, graph, &view.agent),
            (Page::Recordings, Some(graph)) => {
                self.prompt =
                    recordings::show(ui, view, graph, &mut self.pointed_at, &mut self.doomed, &mut requests.orders);
            }
            (_, None) => note(ui, "Asking…"),
        });
        requests
    }
}
