//! Joining somebody else's world by the join screen.

use courtyard_protocol::Moderation;
use courtyard_server::{Server, Settings};

use crate::desk::{Desk, eventually};
use crate::onlooker::Onlooker;

const PATIENCE_SECONDS: f32 = 90.0;

#[test]
fn a_guest_types_a_password_once_and_keeps_a_copy_of_their_dog() {
    let desk = Desk::bare().with_screen();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.block_on(Server::start(Settings::new(desk.path("world")))).unwrap();
    let url = server.url();
    let data = desk.path("guest");
    let eyes = &mut Onlooker::join(&url);
    let flags = ["--data", &data, "--connect", &url, "--name", "bo"];

    let mut window = desk.start_courtyard(&flags);
    desk.focus_window();
    eyes.pause(3.0);
    // Stay signed in, which comes after the password.
    for key in &["Tab", "space", "shift+Tab"] {
        desk.keyboard("key", key);
        eyes.pause(1.0);
    }
    desk.type_line("secret");
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 1), "the guest never came in");
    let first_in = |folder: std::path::PathBuf| Some(folder.read_dir().ok()?.next()?.ok()?.path());
    eventually("a copy of the dog", || {
        eyes.pause(0.1);
        first_in(first_in(first_in(desk.path("guest/dogs").into())?)?)
    });
    window.terminate();
    assert!(window.status().success());
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 0), "the guest never left");

    let _window = desk.start_courtyard(&flags);
    assert!(eyes.watch(PATIENCE_SECONDS, |eyes| eyes.dogs().count() == 1), "the sign-in was not remembered");
    assert!(!std::fs::read_to_string(desk.path("guest/sign-ins.json")).unwrap().contains("secret"));

    let token = || {
        let kept: serde_json::Value =
            serde_json::from_slice(&std::fs::read(desk.path("guest/sign-ins.json")).unwrap()).unwrap();
        kept[0]["token"].clone()
    };
    assert!(token().is_string());
    let world = desk.path("world");
    let revoke = Moderation::Revoke { person: "bo".into() };
    runtime.block_on(courtyard_server::moderate(world.as_ref(), revoke, || Err("it has stopped".into()))).unwrap();
    eventually("the ended sign-in is forgotten", || token().is_null().then_some(()));
}
