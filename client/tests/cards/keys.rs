use courtyard::keymap::{Control, Editor, Keymap};
use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use crate::open;

#[test]
fn a_key_is_changed_by_clicking_it_and_pressing_another() {
    let mut screen =
        open((Editor::default(), Keymap::default()), 620.0, |(editor, keymap), ui, _| editor.show(ui, keymap, 900.0));
    for (key, told, expected) in [
        (Key::Escape, "Click a key", [Key::C, Key::Space]),
        (Key::ShiftLeft, "cannot be bound", [Key::C, Key::Space]),
        (Key::Space, "“talk” had that key, and now has C.", [Key::Space, Key::C]),
    ] {
        screen.get_by_label("click").click();
        screen.run_steps(3);
        screen.key_press(key);
        screen.run_steps(3);
        screen.get_by_label_contains(told);
        assert_eq!([Control::Click, Control::Talk].map(|control| screen.state().cards.1.key(control)), expected);
    }
    screen.get_by_label("Use the usual keys").click();
    screen.run_steps(3);
    assert!(screen.state().cards.1.is_usual());
}
