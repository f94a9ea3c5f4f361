//! The side panel, which shows the dog's mind or the person's agent, and its connection to the client.

use courtyard::Submission;
use courtyard::games::Drawn;
use courtyard::mind::{Findings, Subject};
use courtyard::theme::CREAM;
use courtyard::{agent, mind};
use eframe::egui::{Context, Rect, Ui, UiBuilder};

use crate::shell::{ClientHandle, GraphPoller};

const WIDTH_SHARE: f32 = 0.31;
const WIDTHS: [f32; 2] = [335.0, 460.0];

#[derive(Default)]
pub(super) struct Sidebar {
    mind: mind::Panel,
    agent: agent::Panel,
    open: Option<Open>,
}

enum Open {
    Mind,
    Agent(GraphPoller),
}

impl Sidebar {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn shows_mind(&self) -> bool {
        matches!(self.open, Some(Open::Mind))
    }

    pub fn wants_record(&self) -> bool {
        self.shows_mind() && self.mind.wants_record()
    }

    pub fn shows_agent(&self) -> bool {
        matches!(self.open, Some(Open::Agent(_)))
    }

    pub fn shows_orders(&self) -> bool {
        self.shows_agent() && self.agent.shows_orders()
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    pub fn toggle_mind(&mut self) {
        self.open = (!self.shows_mind()).then_some(Open::Mind);
    }

    /// Opens the agent's panel, ready for an order to be typed. At an arena, it first opens on the page of takes.
    pub fn open_agent(&mut self, is_at_arena: bool) {
        if !self.shows_agent() {
            self.open = Some(Open::Agent(GraphPoller::default()));
            if is_at_arena {
                return self.agent.turn_to_games();
            }
        }
        self.agent.begin_typing();
    }

    /// Returns the ids of the agent's recorded walks to highlight on the ground, or `None` if no recorded walks are to
    /// be drawn at all.
    pub fn drawn_recordings(&self) -> Option<&[u32]> {
        if self.shows_agent() { self.agent.drawn() } else { None }
    }

    pub fn drawn_take(&self) -> Option<Drawn> {
        if self.shows_agent() { self.agent.drawn_take() } else { None }
    }

    /// Offers to import a file that has been dropped on the window.
    pub fn catch_dropped_file(&mut self, context: &Context) {
        let Some(path) = context.input(|input| Some(input.raw.dropped_files.first()?.path().to_owned())) else {
            return;
        };
        if self.agent.offer_import(&path) {
            self.open = Some(Open::Agent(GraphPoller::default()));
        } else {
            self.mind.offer_import(&path);
            self.open = Some(Open::Mind);
        }
    }

    /// Returns the part of the window that the side panel leaves for the view of the world.
    pub fn picture(&self, window: Rect) -> Rect {
        let width = (WIDTH_SHARE * window.width()).clamp(WIDTHS[0], WIDTHS[1]).round();
        if self.is_open() { window.with_max_x(window.right() - width) } else { window }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        client: &ClientHandle,
        findings: &Findings,
        submissions: &mut Vec<Submission>,
    ) {
        let Some(open) = &mut self.open else { return };
        ui.painter().rect_filled(rect, 0, CREAM);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect));
        let is_closed = match open {
            Open::Mind => {
                let subject = Subject::of(client.view());
                let requests = self.mind.show(ui, &subject, findings);
                submissions.extend(requests.commands.into_iter().map(Ok));
                requests.close
            }
            Open::Agent(poller) => {
                poller.poll(client);
                let requests = self.agent.show(ui, client.view());
                submissions.extend(requests.submissions);
                requests.close
            }
        };
        if is_closed {
            self.open = None;
        }
    }
}
