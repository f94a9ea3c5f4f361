/// A treat this soon after a click is taken to be what the click foretold.
pub const PROMISE_SECONDS: f64 = 3.0;
/// Clicks closer together than this are one click.
const BOUNCE_SECONDS: f64 = 0.3;
/// The share of its error that the charge loses at a kept promise, and at a broken one.
const CHARGING: f32 = 0.25;
const FADING: f32 = 0.05;
/// From this charge a click is a reward.
pub const CHARGED: f32 = 0.5;
/// From this one it is as good as the treat.
pub const FULLY_CHARGED: f32 = 0.7;

/// The learned link from the sound of a click to food, by the Rescorla-Wagner rule.
#[derive(Default)]
pub(crate) struct Clicker {
    pub charge: f32,
    /// When the last click came, while no treat has followed it.
    promise: Option<f64>,
}

impl Clicker {
    pub fn with_charge(charge: f32) -> Self {
        Self { charge, promise: None }
    }

    /// Returns what the click is worth as a reward, if anything.
    pub fn click(&mut self, now: f64) -> Option<f32> {
        if self.promise.is_some_and(|clicked| now - clicked > BOUNCE_SECONDS) {
            self.fade();
        }
        self.promise = Some(now);
        self.worth()
    }

    /// Returns whether a charged click had announced the treat, and so has had the credit for it.
    pub fn treat(&mut self) -> bool {
        let announced = self.promise.is_some() && self.worth().is_some();
        if self.promise.take().is_some() {
            self.charge += CHARGING * (1.0 - self.charge);
        }
        announced
    }

    pub fn tick(&mut self, now: f64) {
        if self.promise.take_if(|clicked| now - *clicked > PROMISE_SECONDS).is_some() {
            self.fade();
        }
    }

    fn worth(&self) -> Option<f32> {
        (self.charge >= CHARGED).then_some((self.charge / FULLY_CHARGED).min(1.0))
    }

    fn fade(&mut self) {
        self.charge -= FADING * self.charge;
    }
}
