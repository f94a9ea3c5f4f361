//! What a dog's drives want, and how its doings satisfy them.

use crate::kernel::{Drive, Kernel, Temper};
use crate::{Action, Situation, Temperament};

/// Hope of a treat outweighs any other drive, so that none can stall a lesson.
const HOPE: f32 = 3.0;
/// With no hope, hunger must be strong to bring it begging, and it soon gives up for a while.
const BEGGING: f32 = -0.4;
const BEGGING_SECONDS: f32 = 40.0;
const DISCOURAGED_SECONDS: f32 = 240.0;
const BUTTERFLY: f32 = 0.2;
/// The share of its hunger that a treat takes away.
const TREAT_FILLS: f32 = 0.03;

pub(crate) struct Motives {
    pub kernel: Kernel,
    pub temperament: Temperament,
    /// Seconds left of each.
    hope: f32,
    begging: f32,
    discouraged: f32,
}

impl Motives {
    pub fn new(temper: Temper, temperament: Temperament) -> Self {
        let kernel = Kernel::new(temper, temperament.traits().disposition);
        let hope = temperament.traits().hope_seconds;
        Self { kernel, temperament, hope, begging: BEGGING_SECONDS, discouraged: 0.0 }
    }

    /// The trainer has made a bid for its attention.
    pub fn engage(&mut self) {
        self.hope = self.temperament.traits().hope_seconds;
        self.discouraged = 0.0;
    }

    pub fn is_in_lesson(&self) -> bool {
        self.hope > 0.0
    }

    pub fn eat(&mut self) {
        self.kernel.press(Drive::Hunger, -TREAT_FILLS * self.kernel.temper().drives[Drive::Hunger as usize]);
    }

    pub fn tick(&mut self, seconds: f32, doing: Action, situation: &Situation) {
        // What the doing adds to curiosity and to fatigue in a minute.
        let (curiosity, fatigue) = match doing {
            Action::Explore => (-1.2, 0.4),
            Action::Chase => (-1.5, 1.2),
            Action::Rest if situation.finished => (0.0, -1.2),
            Action::Trick(_) | Action::Follow => (-0.6, 0.0),
            _ => (if situation.butterfly { 0.5 } else { 0.0 }, 0.0),
        };
        self.kernel.press(Drive::Curiosity, curiosity * seconds / 60.0);
        self.kernel.press(Drive::Fatigue, fatigue * seconds / 60.0);
        match doing {
            Action::Chase => self.kernel.feel(0.05 * seconds, 0.2 * seconds),
            Action::Rest => self.kernel.feel(0.0, -0.1 * seconds),
            _ => {}
        }

        self.discouraged = (self.discouraged - seconds).max(0.0);
        if self.is_in_lesson() {
            self.hope -= seconds;
            self.begging = 0.0;
        } else if self.kernel.motive() == Drive::Hunger {
            self.begging -= seconds;
            if self.begging <= 0.0 {
                self.begging = BEGGING_SECONDS;
                self.discouraged = DISCOURAGED_SECONDS;
            }
        }
        let food = if self.is_in_lesson() {
            HOPE
        } else if self.discouraged > 0.0 {
            -HOPE
        } else {
            BEGGING
        };
        self.kernel.tick(seconds, [food, BUTTERFLY * f32::from(situation.butterfly), 0.0]);
    }
}
