//! A test of the keys for props and the hand target, watched by a second client.

use courtyard_protocol::{Event, Thing};

use crate::desk::Desk;
use crate::onlooker::Onlooker;

const PATIENCE_SECONDS: f32 = 90.0;

#[test]
fn a_prop_is_chosen_put_down_and_taken_back_and_a_hand_target_is_no_gesture() {
    let desk = Desk::bare().with_screen();
    let mut window = desk.start_courtyard(&[]);
    let eyes = &mut Onlooker::join(&window.first_line());
    desk.focus_window();
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 1), "the window never came in");

    for key in ["6", "6", "6", "7"] {
        desk.keyboard("key", key);
    }
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.place_of(Thing::Bone).is_some()), "no bone was put down");
    desk.keyboard("key", "8");
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.place_of(Thing::Bone).is_none()), "the bone stayed");

    desk.keyboard("key", "9");
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.place_of(Thing::Hand).is_some_and(|hand| hand.y < 0.9)));
    eyes.pause(1.0);
    desk.keyboard("keydown", "s");
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.place_of(Thing::Hand).is_none()), "walking left the hand out");
    desk.keyboard("keyup", "s");
    eyes.pause(1.0);
    assert!(!eyes.events.iter().any(|(_, event)| matches!(event, Event::Saw { .. })));
}
