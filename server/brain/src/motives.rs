//! A dog's motivation: how the lesson and the dog's own actions feed its drives.

use crate::kernel::{Drive, Kernel, Temper};
use crate::{Action, Situation, Temperament};

/// The incentive added to hunger during a lesson. It outweighs any other drive, so that none can stall a lesson.
const LESSON_INCENTIVE: f32 = 3.0;
/// The incentive added to hunger outside a lesson. It is negative, so hunger must be strong to bring the dog begging.
const BEGGING_INCENTIVE: f32 = -0.4;
/// How long the dog begs in vain before it gives up.
const BEGGING_SECONDS: f32 = 40.0;
/// How long the dog leaves its trainer alone after it has begged in vain and given up.
const DISCOURAGED_SECONDS: f32 = 240.0;
/// The incentive that a nearby butterfly adds to curiosity.
const BUTTERFLY_INCENTIVE: f32 = 0.2;
/// The share of the dog's hunger that a treat takes away.
const TREAT_FILLS: f32 = 0.03;

pub(crate) struct Motives {
    pub kernel: Kernel,
    pub temperament: Temperament,
    /// The seconds left until the dog takes the lesson to be over.
    hope: f32,
    /// The seconds left until the dog gives up begging.
    begging: f32,
    /// The seconds left until the dog may beg again.
    discouraged: f32,
}

impl Motives {
    pub fn new(temper: Temper, temperament: Temperament) -> Self {
        let kernel = Kernel::new(temper, temperament.traits().disposition);
        let hope = temperament.traits().hope_seconds;
        Self { kernel, temperament, hope, begging: BEGGING_SECONDS, discouraged: 0.0 }
    }

    /// Starts or prolongs a lesson, because the trainer has done something to get the dog's attention.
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
        // What the action adds to curiosity and to fatigue in a minute.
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
            LESSON_INCENTIVE
        } else if self.discouraged > 0.0 {
            -LESSON_INCENTIVE
        } else {
            BEGGING_INCENTIVE
        };
        let butterfly = if situation.butterfly { BUTTERFLY_INCENTIVE } else { 0.0 };
        self.kernel.tick(seconds, [food, butterfly, 0.0]);
    }
}
