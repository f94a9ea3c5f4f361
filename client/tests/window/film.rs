//! Records the README's animation. `docs/images/record` runs it.

use std::time::{Duration, Instant};

use courtyard_guide::Step;

use crate::desk::Desk;
use crate::trainer::Trainer;

const SCREEN: [u32; 2] = [896, 504];
const FRAMES_PER_SECOND: u32 = 12;
/// The seconds from the start of the recorder to its first frame.
const RECORDER_LAG: f32 = 0.3;

#[test]
#[ignore = "it needs ffmpeg, and writes into docs"]
fn record_the_first_lesson() {
    let desk = Desk::bare().with_screen_of(SCREEN, 0.8).with_sound();
    desk.write_settings("mode = 'open'\nwindow = [1120, 630]");
    let mut trainer = Trainer::arrive(&desk, 0);
    trainer.eyes.obey("walk -11 9");
    trainer.eyes.pause(9.0);

    let film = desk.path("film.mkv");
    let rate = FRAMES_PER_SECOND.to_string();
    let grab = [
        "-f",
        "x11grab",
        "-draw_mouse",
        "0",
        "-r",
        &rate,
        "-i",
        desk.display(),
        "-preset",
        "ultrafast",
        "-crf",
        "8",
        &film,
    ];
    let mut recorder = desk.start("ffmpeg", &grab);
    let began = Instant::now();
    // The last go of each step, which is the one that ends it.
    let mut scenes = std::collections::BTreeMap::new();
    trainer.follow_the_guide(|step, from| _ = scenes.insert(step, [from, Instant::now()]));
    scenes.remove(&Step::Microphone);

    trainer.await_standing();
    let from = Instant::now();
    desk.keyboard("key", "l");
    trainer.eyes.pause(1.0);
    desk.keyboard("keydown", "f");
    assert!(trainer.eyes.watch(30.0, |eyes| eyes.is_in_posture("down")));
    desk.keyboard("keyup", "f");
    trainer.eyes.pause(0.7);
    scenes.insert(Step::Lure, [from + Duration::from_millis(500), Instant::now()]);
    trainer.eyes.pause(1.0);
    recorder.terminate();
    recorder.status();

    let seconds = |at: Instant| (at - began).as_secs_f32() - RECORDER_LAG;
    let cuts = scenes.values().map(|[from, to]| format!("between(t,{},{})", seconds(*from) - 0.3, seconds(*to)));
    let filters = format!(
        "select='{}',setpts=N/{rate}/TB,split[a][b];[a]palettegen=stats_mode=diff[p];[b][p]paletteuse=dither=none:diff_mode=rectangle",
        Vec::from_iter(cuts).join("+"),
    );
    let animation = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/images/lesson.gif");
    assert!(desk.start("ffmpeg", &["-y", "-i", &film, "-vf", &filters, "-r", &rate, animation]).status().success());
}
