//! Connects the guide to the client and the settings.

use std::time::Instant;

use courtyard::Submission;
use courtyard::guide::SkillCard;
use courtyard::mind::Findings;
use courtyard::{guide, keymap, theme};
use courtyard_guide::{Guide, Remark, Sight, Step, VERDICT_SECONDS, Voice, WasteWatch};
use courtyard_link::client::{Act, Tone};
use eframe::egui::{Context, Ui};

use super::institution::Cards;
use crate::audio::{Condition, Mode};
use crate::settings::{Settings, SettingsFile};
use crate::shell::{ClientHandle, Input};

pub(super) struct Guidance {
    guide: Guide,
    /// The card for further skills. While it is open, it takes the place of the guided lesson's.
    skills: SkillCard,
    waste_watch: WasteWatch,
    /// When the person's dog was last seen to get what may have been a reward.
    last_rewarded: Option<Instant>,
}

impl Guidance {
    pub fn new(settings: &Settings) -> Self {
        Self {
            guide: Guide::at(settings.guide),
            skills: SkillCard::Closed,
            waste_watch: WasteWatch::default(),
            last_rewarded: None,
        }
    }

    pub fn restart(&mut self, client: &ClientHandle, cards: &Cards) {
        self.guide = Guide::default();
        self.skills = SkillCard::Closed;
        self.explain_if_hidden(client, cards);
    }

    pub fn offer_skills(&mut self, client: &ClientHandle, cards: &Cards) {
        self.skills = SkillCard::Choosing;
        self.explain_if_hidden(client, cards);
    }

    fn explain_if_hidden(&self, client: &ClientHandle, cards: &Cards) {
        if !self.is_in_sight(client, cards) {
            client.notify(Tone::Good, "the lesson begins when you are standing in the garden");
        }
    }

    /// Returns whether the guide's card is shown. It would hide the doors indoors and the arena in a game, so it is not
    /// shown there, except for the last hint, which belongs indoors too.
    pub fn is_in_sight(&self, client: &ClientHandle, cards: &Cards) -> bool {
        let is_last_hint = self.guide.step() == Step::Order && !self.skills.is_open();
        let has_room = !cards.is_playing && (!cards.is_indoors || is_last_hint);
        let has_card = self.skills.is_open() || self.guide.step() != Step::Done;
        has_card && has_room && client.view().agent.orders.is_empty()
    }

    /// Notes a click by the person, or a feeling of their dog's, which is all that shows of a spoken marker. The dog's
    /// mind is then wanted for a while, to see what had the credit.
    pub fn note_rewards(&mut self, client: &ClientHandle) {
        let view = client.view();
        let activity = &client.state().activity;
        let acted = activity.acts.get(&view.my_id).filter(|(act, _)| matches!(act, Act::Hand(_))).map(|(_, at)| *at);
        let felt = view.me.dog.and_then(|dog| activity.feelings.get(&dog)).map(|(_, at)| *at);
        self.last_rewarded = self.last_rewarded.max(acted).max(felt);
    }

    pub fn wants_mind(&self, client: &ClientHandle, cards: &Cards) -> bool {
        let awaits_verdict = self.last_rewarded.is_some_and(|at| at.elapsed().as_secs_f64() < VERDICT_SECONDS);
        awaits_verdict || (self.guide.wants_mind() || self.skills.is_open()) && self.is_in_sight(client, cards)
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
        let shows_lesson = self.is_in_sight(client, cards) && !self.skills.is_open();
        // The first lesson has its own remarks on clicks, and a marker that is being charged follows no trick.
        let mut minds_waste = !(shows_lesson && self.guide.step().is_lesson());
        if let (SkillCard::Teaching(course), Some(mind)) = (&mut self.skills, mind) {
            minds_waste &= !course.is_charging();
            course.follow(client.view(), mind);
        }
        let on_lesson = self.guide.follow(Sight { view: client.view(), mind, voice }).filter(|_| shows_lesson);
        let on_waste = mind.and_then(|mind| self.waste_watch.remark(mind)).filter(|_| minds_waste);
        if let Some(Remark { text, is_praise }) = on_lesson.or(on_waste) {
            let tone = if is_praise { Tone::Good } else { Tone::Info };
            client.push(Input::Coaching(theme::readable(&keymap::fill(context, &text)), tone));
        }
        settings.set(|settings| &mut settings.guide, &self.guide.step());
    }

    pub fn show(&mut self, ui: &mut Ui, client: &ClientHandle, submissions: &mut Vec<Submission>) {
        if self.skills.is_open() {
            return self.skills.show(ui);
        }
        let voice = voice(client);
        if guide::show(ui, &mut self.guide, Sight { view: client.view(), mind: None, voice }, submissions) {
            self.skills = SkillCard::Choosing;
        }
        if self.guide.step() == Step::Done {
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
