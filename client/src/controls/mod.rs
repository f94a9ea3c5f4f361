//! What the person asks for with a keyboard, a pointer or a gamepad.

mod cursor;
mod gamepad;
mod keys;
mod pad;
mod pointer;

use courtyard::games::Move;
use courtyard::keymap::Control;
use courtyard_protocol::Hand;
use glam::Vec2;

use cursor::{Cursor, Pointing};
pub use gamepad::Gamepad;
pub use keys::Keys;
pub use pointer::Pointer;

/// A one-off thing that a key, a button or the gamepad asks the window to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Hand(Hand),
    Lure,
    /// Holds the empty hand out for the dog to touch, or takes it back.
    Target,
    /// Calls the selected dog, which invites it to offer tricks.
    Call,
    /// Opens the tray of props, or chooses the next one in it.
    NextProp,
    /// Puts the chosen prop on the spot under the pointer, if there is one.
    PutAtPointer,
    PutAhead,
    /// Takes the chosen prop back.
    TakeBack,
    /// Puts the lure away. It is done when the person orders a walk or an errand from a card.
    LowerHand,
    /// Throws the ball toward the spot under the pointer, if there is one.
    ThrowAtPointer,
    ThrowAhead,
    /// Sends the fixed [command](Control::command) that this key control stands for.
    Send(Control),
    RepeatWord(usize),
    TypeWord,
    Console,
    Help,
    Mind,
    Agent,
    Mute,
    NextDog,
    ResetCamera,
    CloseCards,
    /// Sends the institutional message that the present scene offers on a single key, such as a bid.
    Quick,
    /// Sends the scene's quick message indoors, lifts or places a box in a game, and otherwise addresses the next dog.
    /// The three share one gamepad button, since there are none to spare.
    QuickOrNextDog,
    Feed,
    Game(Move),
    Chat,
    Desk,
    FullScreen,
    /// Opens the card in which keys are bound.
    Keys,
    /// Begins the guided lesson again.
    Guide,
    /// Opens the guide's list of skills to teach.
    Skills,
}

/// The person's input in one frame. A direction on the screen has X to the right and Y up, and is at most 1 long.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    pub actions: Vec<Action>,
    pub walk: Vec2,
    pub is_running: bool,
    pub look: Vec2,
    /// The camera's zoom input, from -1, which draws the camera back, to 1, which brings it closer.
    pub zoom: f32,
    /// The right stick's input to the trainer's hand: the direction in which to move the lure, or the position at which
    /// to hold the empty hand while drawing a gesture.
    pub hand: Vec2,
    /// The input for the lure's height, from -1, which lowers the lure, to 1, which raises it.
    pub lift: f32,
    pub is_signalling: bool,
    pub is_talking: bool,
    /// The gamepad's movement, scrolling and press for the on-screen pointer, or `None` unless a gamepad is steering
    /// the pointer.
    pub pointing: Option<Pointing>,
}

impl Controls {
    /// Combines the input of two devices.
    pub fn with(self, other: Self) -> Self {
        Self {
            actions: [self.actions, other.actions].concat(),
            walk: (self.walk + other.walk).clamp_length_max(1.0),
            is_running: self.is_running || other.is_running,
            look: self.look + other.look,
            zoom: self.zoom + other.zoom,
            hand: self.hand + other.hand,
            lift: (self.lift + other.lift).clamp(-1.0, 1.0),
            is_signalling: self.is_signalling || other.is_signalling,
            is_talking: self.is_talking || other.is_talking,
            pointing: self.pointing.or(other.pointing),
        }
    }
}
