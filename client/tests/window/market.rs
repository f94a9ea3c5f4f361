//! A visit to the fish market, watched by a second buyer.

use courtyard_protocol::{Event, Thing};

use crate::desk::Desk;
use crate::onlooker::Onlooker;

/// Long enough for a walk across the garden, or for a lot, on a busy machine.
const PATIENCE_SECONDS: f32 = 90.0;

#[test]
fn a_fish_is_bought_with_the_bid_key_and_fed_to_the_dog() {
    let desk = Desk::bare().with_screen();
    let mut window = desk.start_courtyard(&[]);
    let eyes = &mut Onlooker::join(&window.first_line());
    desk.focus_window();
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 1), "the window never came in");

    desk.keyboard("key", "slash");
    walk_together(&desk, eyes, "Registration");
    eyes.obey("Login(onlooker, secret)");
    // The owner of the world has no password.
    desk.type_line("Login(ann, none)");
    walk_together(&desk, eyes, "Trade");
    desk.keyboard("key", "Escape");

    let is_sale = |event: &Event| matches!(event, Event::Accepted { message, .. } if message.starts_with("Sold(ann,"));
    assert!(press_until(&desk, eyes, "e", 60, |eyes| eyes.events.iter().any(|(_, event)| is_sale(event))), "no sale");
    // The same key pays. This ends well before the deadline, whose sanction would also hand over the fish.
    let has_fish = |eyes: &Onlooker| eyes.place_of(Thing::Delicacy).is_some();
    let is_fed =
        (0..10).any(|_| press_until(&desk, eyes, "e", 1, has_fish) || press_until(&desk, eyes, "k", 1, has_fish));
    assert!(is_fed, "no fish was thrown");
}

/// Walks both buyers to a room. The window's console must be open.
fn walk_together(desk: &Desk, eyes: &mut Onlooker, room: &str) {
    eyes.pause(1.0);
    desk.type_line(&format!("goto {room}"));
    eyes.obey(&format!("goto {room}"));
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.is_with("ann", room)), "they did not both reach {room}");
}

/// Presses a key once a second until a condition holds. Returns whether it came to hold.
fn press_until(desk: &Desk, eyes: &mut Onlooker, key: &str, most: usize, is_so: impl Fn(&Onlooker) -> bool) -> bool {
    (0..most).any(|_| {
        desk.keyboard("key", key);
        eyes.watch(1.0, &is_so)
    })
}
