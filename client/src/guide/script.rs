//! The text that the guided lesson shows at each step. A control's name in braces, such as `{click}`, is replaced by
//! its key.

use courtyard_guide::{Sight, Step, Voice, order_to_try};

use crate::institution::spaced;

pub(super) struct Page {
    pub title: &'static str,
    pub text: String,
    /// Extra advice, shown when the person is making no progress.
    pub help: &'static str,
}

pub(super) fn page(step: Step, Sight { view, voice, .. }: Sight) -> Page {
    let give = match voice {
        Voice::Open => "say your word",
        Voice::PushToTalk => "hold {talk} and say your word",
        Voice::Typed => "press {word_1} for your typed word",
    };
    let (title, text, help) = match (step, voice) {
        (Step::Microphone, Voice::Typed) => (
            "Choose a word",
            "With no microphone, a typed word is the cue. Press {type_word}, type one such as “sit”, and press Enter.".into(),
            "To use your voice, see the card at the top right.",
        ),
        (Step::Microphone, Voice::PushToTalk) => (
            "Check the microphone",
            "Hold {talk} and say hello to your puppy, twice. It hears you only while you hold {talk}.".into(),
            "Press {talk} before you speak. If the bar at the top right stays still, choose another microphone under Sound.",
        ),
        (Step::Microphone, Voice::Open) => (
            "Check the microphone",
            "Say hello to your puppy, twice.".into(),
            "The bar at the top right should move as you speak. If it does not, choose another microphone under Sound.",
        ),
        (Step::Charge, _) => (
            "Charge the clicker",
            "Press {click} to click, then {treat} to toss a treat. Repeat, until it learns that a click means food.".into(),
            "Click, treat, and let it eat. About five times will do.",
        ),
        (Step::Capture, _) => (
            "Capture a sit",
            "It is trying tricks, to see what pays. Whenever you see “sit”, click and treat. Ignore the rest.".into(),
            "It has nine tricks, and a sit comes round in time. Keep a finger on {click}.",
        ),
        (Step::Name, _) => (
            "Name it",
            format!("Each time it starts to sit, {give}, then click and treat."),
            match voice {
                Voice::Typed => "If no word is on that key yet, press {type_word} and type one.",
                _ => "Any short word will do, in any language. Say it the same way each time, and nothing else.",
            },
        ),
        (Step::Ask, _) => (
            "Ask for it",
            format!("While it is not sitting, {give}. When it sits, click and treat."),
            "If it does not answer, give the word with a few more of its own sits.",
        ),
        (Step::Lure, _) => (
            "Lure a new trick",
            "Press {lure} to hold out a treat. Lower it to the ground with {lure_down}, and it lies down. Click and treat."
                .into(),
            "Or lead it along one path three times, and the path becomes a trick. {mind} shows what it has learned.",
        ),
        (Step::Building, _) => {
            let building = view.map.buildings.first();
            let (name, about) = building.map_or(("A building".into(), ""), |it| (spaced(&it.name), it.about.as_str()));
            ("Visit the building", format!("{name} runs by its own rules. {about}"), "")
        }
        _ if view.institution(view.me.place).is_some() => {
            ("Look round", "Go from room to room. When you are back in the garden, your agent can bring you here.".into(), "")
        }
        _ => (
            "Send your agent",
            format!(
                "Your agent has watched you walk. Press {{agent}}, type “{}”, and press Enter. Walk to take over again.",
                order_to_try(view).unwrap_or_default()
            ),
            "",
        ),
    };
    Page { title, text, help }
}
