//! Tells a trainer when a click or a marker was credited to nothing, which the dog's body does not show.

use courtyard_brain::internal::CHARGED;
use courtyard_protocol::{HappeningKind, Mind};

use crate::Remark;

/// The longest time, in seconds, from a click until the dog's mind shows what it was credited to.
pub const VERDICT_SECONDS: f64 = 5.0;

/// Watches a dog's timeline for wasted clicks and markers, and remarks on each once.
#[derive(Default)]
pub struct WasteWatch {
    /// The time of the last one that had a remark.
    told: Option<f64>,
}

impl WasteWatch {
    pub fn remark(&mut self, mind: &Mind) -> Option<Remark> {
        let mut recent = mind.timeline.iter().filter(|it| mind.time - it.began <= VERDICT_SECONDS);
        let latest = recent.rfind(|it| matches!(it.kind(), Some(HappeningKind::Click | HappeningKind::Marker)))?;
        if !latest.is_wasted || self.told.replace(latest.began) == Some(latest.began) {
            return None;
        }
        let is_uncharged = latest.kind() == Some(HappeningKind::Click) && mind.clicker_charge < CHARGED;
        let advice = if is_uncharged {
            "The clicker is not charged yet, so treat after each click."
        } else {
            "Give it while the dog is doing what you want."
        };
        Some(Remark::advice(format!("That {} was credited to nothing. {advice}", latest.kind)))
    }
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Happening;

    use super::*;

    #[test]
    fn a_fresh_wasted_click_gets_one_remark_and_nothing_else_gets_any() {
        let mut watch = WasteWatch::default();
        let mut remark = |kind: &str, began, is_wasted, clicker_charge| {
            let timeline = vec![Happening { kind: kind.into(), began, is_wasted, ..Happening::default() }];
            watch.remark(&Mind { time: 20.0, timeline, clicker_charge, ..Mind::default() }).map(|remark| remark.text)
        };
        assert_eq!(remark("click", 5.0, true, 1.0), None);
        assert_eq!(remark("treat", 17.0, true, 1.0), None);
        assert_eq!(remark("click", 18.0, false, 1.0), None);
        assert!(remark("click", 18.0, true, 0.2).unwrap().contains("not charged"));
        assert_eq!(remark("click", 18.0, true, 0.2), None);
        assert!(remark("marker", 19.0, true, 0.2).unwrap().starts_with("That marker was credited to nothing. Give"));
    }
}
