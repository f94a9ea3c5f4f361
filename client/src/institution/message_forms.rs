//! The buttons and forms for the institutional messages that the person may send.
//!
//! Whether a message is allowed changes with the scene's state, often every second. So each message's form stays in
//! place with whatever was typed in it, and only its button turns grey.

use std::collections::BTreeMap;

use courtyard_link::{Command, Message, View, message_name};
use courtyard_protocol::{Field, FieldKind, Sayable, TICKS_PER_SECOND};
use eframe::egui::{Id, Key, Label, Popup, Response, Ui, vec2};

use super::{GrowOnlyHeight, field, spaced};
use crate::keymap::{self, Control};
use crate::theme::{self, aside};
use crate::widgets::{clipped, note};
use crate::{Refusal, Submission};

const MAX_FORMS: usize = 24;
const MAX_FIELDS: usize = 24;
/// How long a form stays after its message is no longer allowed, unless the person is using it.
const LINGER_TICKS: u64 = 8 * TICKS_PER_SECOND;
/// How many ticks a form keeps the server's suggested values after its message is no longer allowed, so that a
/// suggested bid does not flicker between two prices.
const STALE_TICKS: u64 = TICKS_PER_SECOND;
/// The longest gap, in ticks, between presses of the quick-message key that count as one burst. A burst that has paid a
/// debt sends no other message, so that hammering the key does not also bid.
const RUN_TICKS: u64 = TICKS_PER_SECOND;
const NAME_WIDTH: f32 = 74.0;
/// The width of a form's only field, if it is a number or a checkbox and so shares the button's row.
const SHORT_WIDTH: f32 = 84.0;

#[derive(Default)]
pub struct MessageForms {
    forms: Vec<Form>,
    /// The place that the person is in, and their role there. When either changes, all the message forms are discarded.
    setting: (u32, Option<String>),
    /// The name of the message, such as a bid, that the quick-message key sends. Its button shows that key.
    quick: Option<String>,
    has_password: bool,
    is_pointed_at: bool,
    tick: u64,
    /// The tick of the latest press of the quick-message key, during a burst of presses that has paid a debt. The rest
    /// of such a burst may not send any other message.
    paying: Option<u64>,
}

#[derive(Default)]
struct Form {
    sayable: Sayable,
    is_offered: bool,
    last_offered: u64,
    /// What has been typed, by the field's name.
    drafts: BTreeMap<String, String>,
    has_focus: bool,
    /// Whether the message discharges an obligation. The obligation's own button is then shown instead.
    is_for_debt: bool,
    /// The field to focus next, because its value stopped the message from being sent.
    wants_focus: Option<String>,
    about: GrowOnlyHeight,
}

impl MessageForms {
    /// Builds the command for the message that the quick-message key sends, such as a bid. It uses the values that were
    /// last drawn, so that nobody bids a price that they have not seen.
    pub fn send_quick(&mut self) -> Submission {
        let form = self.forms.iter_mut().find(|form| Some(&form.sayable.message) == self.quick.as_ref());
        let form = form.ok_or(Refusal::NoQuickMessage)?;
        // Somebody who hammers the key to pay does not mean to buy the next lot.
        let was_paying = self.paying.is_some_and(|last| self.tick < last.saturating_add(RUN_TICKS));
        self.paying = (was_paying || form.is_for_debt).then_some(self.tick);
        if was_paying && !form.is_for_debt {
            return Err(Refusal::StillPaying);
        }
        form.send(self.has_password)
    }

    /// Updates the forms from the view. Call it in every frame, even when they are not shown.
    pub fn follow(&mut self, view: &View) {
        let setting = (view.me.place, view.standing.role.clone());
        if setting != self.setting {
            *self = Self { setting, ..Self::default() };
        }
        self.has_password = view.standing.has_password;
        self.tick = view.tick;
        let is_in_use = self.is_pointed_at || self.forms.iter().any(|form| form.has_focus);
        for form in &mut self.forms {
            form.is_offered = false;
        }
        for sayable in view.sayables.iter().take(MAX_FORMS) {
            let known = self.forms.iter().position(|form| form.sayable.message == sayable.message);
            let index = known.unwrap_or_else(|| {
                // Above the forms that are on their way out, so that their going does not move it.
                let is_gone = |form: &Form| view.sayables.iter().all(|it| it.message != form.sayable.message);
                let gone = if is_in_use { None } else { self.forms.iter().position(is_gone) };
                let index = gone.unwrap_or(self.forms.len());
                self.forms.insert(index, Form::default());
                index
            });
            self.forms[index].offer(sayable, view);
        }
        let is_crowded = self.forms.len() > MAX_FORMS;
        self.forms.retain_mut(|form| {
            let age = view.tick.saturating_sub(form.last_offered);
            if age > STALE_TICKS {
                for field in &mut form.sayable.fields {
                    field.suggestion = None;
                }
            }
            let is_recent = age < LINGER_TICKS;
            let has_draft = form.drafts.values().any(|draft| !draft.is_empty());
            form.is_offered || !is_crowded && (is_in_use || is_recent || has_draft)
        });
        if !is_in_use {
            self.forms.sort_by_key(|form| !form.sayable.is_quick);
        }
        if let Some(quick) = view.sayables.iter().find(|sayable| sayable.is_quick) {
            self.quick = Some(quick.message.clone());
        }
    }

    /// Returns the name of the message, such as a bid, that the quick-message key sends.
    pub fn quick(&self) -> Option<&str> {
        self.quick.as_deref()
    }

    pub fn show(&mut self, ui: &mut Ui, submissions: &mut Vec<Submission>) {
        let shown = ui.vertical(|ui| {
            for form in self.forms.iter_mut().filter(|form| !form.is_for_debt) {
                let has_key = Some(&form.sayable.message) == self.quick.as_ref();
                if form.show(ui, has_key, self.has_password) {
                    submissions.push(form.send(self.has_password));
                }
            }
        });
        // Whatever is under the forms would move too, and an open list of choices takes the pointer from them.
        let below = shown.response.rect.with_max_y(f32::INFINITY);
        self.is_pointed_at = ui.rect_contains_pointer(below) || self.is_pointed_at && Popup::is_any_open(ui.ctx());
    }
}

impl Form {
    fn offer(&mut self, sayable: &Sayable, view: &View) {
        self.sayable.clone_from(sayable);
        self.sayable.fields.truncate(MAX_FIELDS);
        self.drafts.retain(|name, _| sayable.fields.iter().any(|field| field.name == *name));
        self.is_offered = true;
        self.last_offered = view.tick;
        let fixed = view.standing.obligations.iter().filter(|owed| !owed.has_blanks);
        let mut discharges = fixed.map(|owed| message_name(&owed.discharge));
        let is_all_suggested = sayable.fields.iter().all(|field| field.suggestion.is_some());
        self.is_for_debt = is_all_suggested && discharges.any(|name| name == Some(&sayable.message));
    }

    fn values(&self) -> impl Iterator<Item = (&Field, &str)> {
        let draft = |field: &Field| self.drafts.get(&field.name).map_or("", String::as_str);
        self.sayable.fields.iter().map(move |each| (each, field::value(each, draft(each))))
    }

    fn send(&mut self, has_password: bool) -> Submission {
        if !self.is_offered {
            return Err(Refusal::NotSayable { message: self.sayable.message.clone() });
        }
        let fault = self.values().find_map(|(each, value)| {
            let is_missing = value.is_empty() && is_asked(each, has_password);
            let missing = || is_missing.then(|| Refusal::EmptyField { field: spaced(&each.name) });
            Some((each.name.clone(), field::fault(each, value).or_else(missing)?))
        });
        if let Some((name, fault)) = fault {
            self.wants_focus = Some(name);
            return Err(fault);
        }
        let message = Message::of(&self.sayable.message, self.values().map(|(_, value)| value))?;
        self.drafts.clear();
        Ok(Command::Message(message))
    }

    /// Draws the form. Returns whether the person chose to send it.
    fn show(&mut self, ui: &mut Ui, has_key: bool, has_password: bool) -> bool {
        self.has_focus = false;
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.separator();
        if !self.sayable.about.is_empty() {
            self.about.show(ui, |ui| note(ui, &self.sayable.about));
        }
        let asked = Vec::from_iter(self.sayable.fields.iter().filter(|field| is_asked(field, has_password)).cloned());
        if let [only @ Field { kind: FieldKind::Number | FieldKind::Truth, .. }] = &asked[..] {
            let row = ui.horizontal(|ui| {
                let button = vec2(ui.available_width() - SHORT_WIDTH - ui.spacing().item_spacing.x, 32.0);
                let is_clicked = ui.allocate_ui(button, |ui| self.show_button(ui, has_key)).inner;
                self.show_field(ui, only, SHORT_WIDTH).1 || is_clicked
            });
            return row.inner;
        }
        let mut is_entered = false;
        for each in &asked {
            ui.horizontal(|ui| {
                let name = ui.allocate_ui(vec2(NAME_WIDTH, 26.0), |ui| {
                    ui.set_min_width(NAME_WIDTH);
                    // A check box has its name after it.
                    let name = if each.kind == FieldKind::Truth { String::new() } else { spaced(&each.name) };
                    ui.add(Label::new(aside(name)).truncate())
                });
                let (input, is_done) = self.show_field(ui, each, ui.available_width());
                if each.kind != FieldKind::Truth {
                    input.labelled_by(name.inner.id);
                }
                is_entered |= is_done;
            });
        }
        self.show_button(ui, has_key) || is_entered
    }

    /// Draws one field. Returns its response, and whether Enter was pressed in it.
    fn show_field(&mut self, ui: &mut Ui, each: &Field, width: f32) -> (Response, bool) {
        let id = Id::unique(("field", &self.sayable.message, &each.name));
        let input = field::show(ui, id, each, self.drafts.entry(each.name.clone()).or_default(), width);
        if self.wants_focus.take_if(|name| *name == each.name).is_some() {
            input.request_focus();
        }
        self.has_focus |= input.has_focus();
        let is_entered = input.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        (input, is_entered)
    }

    fn show_button(&self, ui: &mut Ui, has_key: bool) -> bool {
        let is_shown = |field: &Field| self.sayable.is_quick && field.kind != FieldKind::Password;
        let values = self.values().filter(|(field, value)| is_shown(field) && !value.is_empty());
        let values = Vec::from_iter(values.map(|(_, value)| value)).join(", ");
        let label = clipped(&format!("{} {values}", spaced(&self.sayable.message)));
        let id = Id::unique(("saying", &self.sayable.message));
        let key = has_key.then(|| keymap::cap(ui.ctx(), Control::Quick));
        theme::wide_button(ui, id, key, label.trim_end(), self.is_offered).clicked()
    }
}

fn is_asked(field: &Field, has_password: bool) -> bool {
    field.kind != FieldKind::Password || has_password
}
