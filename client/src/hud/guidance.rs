//! The guide, joined to the world and the settings.

use courtyard::institution::Order;
use courtyard::mind::Findings;
use courtyard::{guide, keymap, theme};
use courtyard_guide::{Guide, Sight, Step, Voice};
use eframe::egui::{Context, Ui};

use super::institution::Cards;
use crate::audio::{Condition, Mode};
use crate::settings::{Settings, SettingsFile};
use crate::visit::Visit;

pub(super) struct Guidance(Guide);

impl Guidance {
    pub fn new(settings: &Settings) -> Self {
        Self(Guide::at(settings.guide))
    }

    pub fn restart(&mut self, visit: &Visit, cards: &Cards) {
        self.0 = Guide::default();
        if !self.is_in_sight(visit, cards) {
            visit.live().news.tell("the lesson begins when you are standing in the garden".into());
        }
    }

    /// A lesson would hide the doors indoors, and the arena at a game. The last hint belongs indoors too.
    pub fn is_in_sight(&self, visit: &Visit, cards: &Cards) -> bool {
        let has_room = !cards.is_playing && (!cards.is_indoors || self.0.step() == Step::Order);
        self.0.step() != Step::Done && has_room && visit.live().link.view().agent.orders.is_empty()
    }

    pub fn wants_mind(&self, visit: &Visit, cards: &Cards) -> bool {
        self.0.wants_mind() && self.is_in_sight(visit, cards)
    }

    pub fn follow(
        &mut self,
        context: &Context,
        visit: &Visit,
        findings: &Findings,
        cards: &Cards,
        settings: &mut SettingsFile,
    ) {
        let voice = voice(visit);
        let mind = findings.mind.as_ref().and_then(|mind| mind.as_ref().ok());
        let is_in_sight = self.is_in_sight(visit, cards);
        let mut live = visit.live();
        if let Some(remark) = self.0.follow(Sight { view: live.link.view(), mind, voice }).filter(|_| is_in_sight) {
            live.news.coach(theme::readable(&keymap::fill(context, &remark.text)), remark.is_praise);
        }
        drop(live);
        settings.set(|settings| &mut settings.guide, &self.0.step());
    }

    pub fn show(&mut self, ui: &mut Ui, visit: &Visit, orders: &mut Vec<Order>) {
        let voice = voice(visit);
        guide::show(ui, &mut self.0, Sight { view: visit.live().link.view(), mind: None, voice }, orders);
        if self.0.step() == Step::Done {
            visit.live().news.tell("“Guided lesson”, in the menu, brings the guide back".into());
        }
    }
}

fn voice(visit: &Visit) -> Voice {
    let mode = visit.microphone.controls().mode();
    match (mode, visit.microphone.status().condition) {
        (Mode::Mute, _) | (_, Condition::Failed(_)) => Voice::Typed,
        (Mode::PushToTalk, _) => Voice::PushToTalk,
        (Mode::Open, _) => Voice::Open,
    }
}
