//! A test of an order typed in the window's own box, watched by a second client.

use crate::desk::Desk;
use crate::onlooker::Onlooker;

const PATIENCE_SECONDS: f32 = 90.0;

#[test]
fn an_order_is_given_in_the_box_and_a_movement_key_takes_over() {
    let desk = Desk::bare().with_screen();
    let mut window = desk.start_courtyard(&[]);
    let eyes = &mut Onlooker::join(&window.first_line());
    desk.focus_window();
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 1), "the window never came in");

    desk.keyboard("key", "o");
    eyes.pause(2.0);
    desk.type_line("Buy(cod, 1)");
    assert!(eyes.watch(PATIENCE_SECONDS, Onlooker::sees_an_agent_drive), "the agent never drove");
    desk.keyboard("key", "s");
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| !eyes.sees_an_agent_drive()), "the agent drove on");
}
