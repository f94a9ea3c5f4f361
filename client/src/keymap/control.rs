//! Everything that a key can be bound to.

use courtyard_link::Command;
use courtyard_protocol::Intent;
use eframe::egui::Key;

/// Lists each control once: its name in the settings, its label, its usual key, and any gamepad button.
/// After `=>` comes the intent that it sends, if that is all that it does.
macro_rules! controls {
    ($($control:ident $name:literal $label:literal $key:ident $($button:literal)? $(=> $intent:expr)?,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Control {
            $($control,)+
        }

        impl Control {
            pub const ALL: &[Self] = &[$(Self::$control,)+];

            pub fn name(self) -> &'static str {
                [$($name,)+][self as usize]
            }

            pub fn label(self) -> &'static str {
                [$($label,)+][self as usize]
            }

            pub(super) fn usual_key(self) -> Key {
                [$(Key::$key,)+][self as usize]
            }

            /// Returns its gamepad button, by the Xbox name.
            pub fn button(self) -> Option<&'static str> {
                [$(None$(.or(Some($button)))?,)+][self as usize]
            }

            /// Returns the command that a press sends, for a control that only sends an intent.
            pub fn command(self) -> Option<Command> {
                match self {
                    $(Self::$control => None$(.or(Some(Command::Intent($intent))))?,)+
                }
            }
        }
    };
}

controls! {
    Click "click" "click" C "RB",
    Treat "treat" "treat" T "A",
    Pet "pet" "pet" P "X",
    Scold "scold" "scold" X "B",
    Lure "lure" "lure" L "Y",
    LureUp "lure_up" "raise the lure" R "Up",
    LureDown "lure_down" "lower the lure" F "Down",
    Gesture "gesture" "gesture" G "LB",
    Ball "ball" "throw the ball" B "RT",
    NextProp "next_prop" "choose a prop" Num6 "LB+Back",
    Put "put" "put the prop" Num7 "LB+RT",
    TakeBack "take_back" "take it back" Num8 "LB+B",
    Target "target" "hand target" Num9 "LB+Y",
    Call "call" "call the dog" Num0 "LB+X",
    Feed "feed" "feed a fish" K "LB+A",
    NextDog "next_dog" "next dog" N "Right",
    Talk "talk" "talk" Space "LT",
    Mute "mute" "mute" M,
    TypeWord "type_word" "type a word" Enter,
    Word1 "word_1" "typed word 1" Num1 "Left",
    Word2 "word_2" "typed word 2" Num2 "LB+Left",
    Word3 "word_3" "typed word 3" Num3 "LB+Up",
    Word4 "word_4" "typed word 4" Num4 "LB+Right",
    Word5 "word_5" "typed word 5" Num5 "LB+Down",
    Forward "forward" "walk forward" W,
    Left "left" "walk left" A,
    Back "back" "walk back" S,
    Right "right" "walk right" D,
    Jump "jump" "jump" J => Intent::Jump,
    ResetView "reset_view" "reset the view" V,
    Quick "quick" "bid or pay" E "Right",
    Chat "chat" "chat" Y,
    Play "play" "play or leave" Z,
    Record "record" "record or keep" Q,
    AgentPlays "agent_plays" "agent plays" I,
    Lift "lift" "lift or place" U "Right",
    Mind "mind" "dog's mind" Tab "Back",
    Agent "agent" "give an order" O,
    Help "help" "help" H,
    Console "console" "console" Slash,
    Desk "desk" "host's desk" F2,
    FullScreen "full_screen" "full screen" F11,
}

impl Control {
    pub const WORDS: [Self; 5] = [Self::Word1, Self::Word2, Self::Word3, Self::Word4, Self::Word5];
    /// The controls that a settings file may be older than, so that it may have given their keys to others.
    pub(super) const RECENT: [Self; 5] = [Self::NextProp, Self::Put, Self::TakeBack, Self::Target, Self::Call];
    pub const WALKS: [Self; 4] = [Self::Forward, Self::Left, Self::Back, Self::Right];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|control| control.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Returns whether its default key is a physical position on the keyboard, whatever letter the layout puts there.
    pub(super) fn goes_by_place(self) -> bool {
        (Key::Num0..=Key::Num9).contains(&self.usual_key()) || Self::WALKS.contains(&self)
    }

    /// Returns a second key that also works for this control, unless that key has been bound to something else.
    pub(super) fn spare_key(self) -> Option<Key> {
        match self {
            Self::Forward => Some(Key::ArrowUp),
            Self::Left => Some(Key::ArrowLeft),
            Self::Back => Some(Key::ArrowDown),
            Self::Right => Some(Key::ArrowRight),
            Self::Help => Some(Key::F1),
            Self::Console => Some(Key::Backtick),
            _ => None,
        }
    }
}
