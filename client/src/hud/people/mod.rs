//! The people card, with pages for inviting friends, moderating people and managing one's own account.

mod account;
mod invitation;
mod roll;

use courtyard::theme::{self, BRICK, LEAF};
use courtyard::widgets::{clipped, heading, note};
use courtyard_link::{Command, CommandError, Response};
use courtyard_protocol::Moderation;
use eframe::egui::{Align, Context, Label, Layout, RichText, ScrollArea, TextEdit, Ui, vec2};

use crate::shell::{ClientHandle, Request};

const WIDTH: f32 = 520.0;
/// The height, in points, that the people card needs besides its scrolling page, including a margin round the card.
const CHROME_HEIGHT: f32 = 170.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Page {
    Invite,
    Everybody,
    Account,
}

impl Page {
    pub fn offered(is_host: bool) -> impl Iterator<Item = (Self, &'static str)> {
        let pages = [(Self::Invite, "Invite friends"), (Self::Everybody, "People"), (Self::Account, "Your account")];
        pages.into_iter().filter(move |(page, _)| is_host || *page == Self::Account)
    }
}

#[derive(Default)]
pub(super) struct People {
    page: Option<Page>,
    account: account::Form,
    roll: roll::Sheet,
    request: Option<Request>,
    /// The server's answer to the last request, or why it failed.
    outcome: Option<Result<String, CommandError>>,
}

impl People {
    pub fn open(&mut self, page: Page, client: &ClientHandle) {
        *self = Self { page: Some(page), ..Self::default() };
        if page == Page::Invite {
            // The roll shows whether an earlier code still admits anybody.
            let has_code = client.state().invitation.is_some();
            let command = if has_code { Command::Moderate(Moderation::List) } else { invitation::for_a_class() };
            self.request = Some(client.request(command));
        }
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn is_open(&self) -> bool {
        self.page.is_some()
    }

    pub fn show(&mut self, context: &Context, client: &ClientHandle) {
        let Some(mut page) = self.page else { return };
        self.collect();
        let window = context.content_rect();
        let is_host = client.view().standing.is_host;
        let modal = theme::modal(context, "people", WIDTH, |ui| {
            let top = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let close = theme::key_button(ui, "Esc", "Close", 26.0, false);
                theme::tabs(ui, &mut page, Page::offered(is_host));
                close
            });
            ui.separator();
            self.show_page(ui, window.height() - CHROME_HEIGHT, client);
            top.inner.clicked()
        });
        if modal.inner || modal.should_close() {
            self.close();
        } else if Some(page) != self.page {
            self.open(page, client);
        }
    }

    fn show_page(&mut self, ui: &mut Ui, height: f32, client: &ClientHandle) {
        let scroll = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
        let asked = scroll.show(ui, |ui| {
            ui.add_enabled_ui(self.request.is_none(), |ui| match self.page? {
                Page::Invite => invitation::show(ui, client),
                Page::Everybody => self.roll.show(ui, client),
                Page::Account => self.account.show(ui, client),
            })
        });
        if let Some(command) = asked.inner.inner {
            self.request = Some(client.request(command));
            self.outcome = None;
        }
        if let Some(outcome) = &self.outcome {
            let (text, colour) = match outcome {
                Ok(sentence) => (sentence.clone(), LEAF),
                Err(error) => (theme::sentence(&error.to_string()), BRICK),
            };
            ui.add(Label::new(RichText::new(clipped(&text)).color(colour)).wrap().selectable(true));
        }
    }

    fn collect(&mut self) {
        let Some(answer) = self.request.as_mut().and_then(Request::take_result) else { return };
        self.request = None;
        self.roll.look_again();
        self.outcome = match answer {
            Ok(Response::Done(sentence)) => Some(Ok(sentence)),
            Ok(_) => None,
            Err(reason) => Some(Err(reason)),
        };
    }
}

fn field<'a>(typed: &'a mut String, hint: &str, width: f32) -> TextEdit<'a> {
    TextEdit::singleline(typed).hint_text(hint).desired_width(width).margin(vec2(8.0, 5.0))
}

/// The command that the person chose on a page of the people card in this frame, if any.
type Asked = Option<Command>;
