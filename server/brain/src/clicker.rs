//! The clicker as a conditioned reinforcer: a click becomes a reward when treats keep following it.

/// The time within which a treat must follow a click to be paired with it.
pub const PROMISE_SECONDS: f64 = 3.0;
/// The time within which two clicks count as one.
const DEBOUNCE_SECONDS: f64 = 0.3;
/// The share of the way to 1 that the clicker's charge (how surely a click foretells a treat) moves when a treat
/// follows a click.
const ACQUISITION_RATE: f32 = 0.25;
/// The share of its charge (how surely a click foretells a treat) that the clicker loses when no treat follows a click.
const EXTINCTION_RATE: f32 = 0.05;
/// The clicker's charge (how surely a click foretells a treat, from 0 to 1) from which a click counts as a reward.
pub const CHARGED: f32 = 0.5;
/// The clicker's charge (how surely a click foretells a treat, from 0 to 1) from which a click is worth as much as a
/// treat.
pub const FULLY_CHARGED: f32 = 0.7;

/// The learned link from the sound of a click to food, by the Rescorla-Wagner rule.
#[derive(Default)]
pub(crate) struct Clicker {
    pub charge: f32,
    /// The time of the last click, while it still awaits its treat.
    pending_click: Option<f64>,
}

impl Clicker {
    pub fn with_charge(charge: f32) -> Self {
        Self { charge, pending_click: None }
    }

    /// Registers a click. Returns its worth as a reward, where a treat is 1, or None if clicks do not yet foretell
    /// treats surely enough.
    pub fn click(&mut self, now: f64) -> Option<f32> {
        if self.pending_click.is_some_and(|clicked| now - clicked > DEBOUNCE_SECONDS) {
            self.fade();
        }
        self.pending_click = Some(now);
        self.worth()
    }

    /// Registers a treat, which strengthens the clicker if a click came just before. Returns whether that click already
    /// counted as the reward, so that the treat must not count again.
    pub fn treat(&mut self) -> bool {
        let announced = self.pending_click.is_some() && self.worth().is_some();
        if self.pending_click.take().is_some() {
            self.charge += ACQUISITION_RATE * (1.0 - self.charge);
        }
        announced
    }

    pub fn tick(&mut self, now: f64) {
        if self.pending_click.take_if(|clicked| now - *clicked > PROMISE_SECONDS).is_some() {
            self.fade();
        }
    }

    fn worth(&self) -> Option<f32> {
        (self.charge >= CHARGED).then_some((self.charge / FULLY_CHARGED).min(1.0))
    }

    fn fade(&mut self) {
        self.charge -= EXTINCTION_RATE * self.charge;
    }
}
