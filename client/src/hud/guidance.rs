//! Connects the guided lesson to the client and the settings.

use courtyard::Submission;
use courtyard::mind::Findings;
use courtyard::{guide, keymap, theme};
use courtyard_guide::{Guide, Sight, Step, Voice};
use courtyard_link::client::Tone;
use eframe::egui::{Context, Ui};

use super::institution::Cards;
use crate::audio::{Condition, Mode};
use crate::settings::{Settings, SettingsFile};
use crate::shell::{ClientHandle, Input};

pub(super) struct Guidance(Guide);

impl Guidance {
    pub fn new(settings: &Settings) -> Self {
        Self(Guide::at(settings.guide))
    }

    pub fn restart(&mut self, client: &ClientHandle, cards: &Cards) {
        self.0 = Guide::default();
        if !self.is_in_sight(client, cards) {
            client.notify(Tone::Good, "the lesson begins when you are standing in the garden");
        }
    }

    /// Returns whether the guide's card is shown. It would hide the doors indoors and the arena in a game, so it is not
    /// shown there, except for the last hint, which belongs indoors too.
    pub fn is_in_sight(&self, client: &ClientHandle, cards: &Cards) -> bool {
        let has_room = !cards.is_playing && (!cards.is_indoors || self.0.step() == Step::Order);
        self.0.step() != Step::Done && has_room && client.view().agent.orders.is_empty()
    }

    pub fn wants_mind(&self, client: &ClientHandle, cards: &Cards) -> bool {
        self.0.wants_mind() && self.is_in_sight(client, cards)
    }

    pub fn follow(
        &mut self,
        context: &Context,
        client: &ClientHandle,
        findings: &Findings,
        cards: &Cards,
        settings: &mut SettingsFile,
    ) {
        let voice = voice(client);
        let mind = findings.mind.as_ref().and_then(|mind| mind.as_ref().ok());
        let is_in_sight = self.is_in_sight(client, cards);
        let remark = self.0.follow(Sight { view: client.view(), mind, voice });
        if is_in_sight && let Some(remark) = remark {
            let tone = if remark.is_praise { Tone::Good } else { Tone::Info };
            client.push(Input::Coaching(theme::readable(&keymap::fill(context, &remark.text)), tone));
        }
        settings.set(|settings| &mut settings.guide, &self.0.step());
    }

    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle, submissions: &mut Vec<Submission>) {
        let voice = voice(client);
        guide::show(ui, &mut self.0, Sight { view: client.view(), mind: None, voice }, submissions);
        if self.0.step() == Step::Done {
            client.notify(Tone::Good, "“Guided lesson”, in the menu, brings the guide back");
        }
    }
}

fn voice(client: &ClientHandle) -> Voice {
    let mode = client.microphone.controls().mode();
    match (mode, client.microphone.status().condition) {
        (Mode::Mute, _) | (_, Condition::Failed(_)) => Voice::Typed,
        (Mode::PushToTalk, _) => Voice::PushToTalk,
        (Mode::Open, _) => Voice::Open,
    }
}
