//! Benchmarks the graphical client on a virtual X screen, with scripted trainers and their dogs in view of its camera.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::{LoadPlan, client, run::run, runtime};
use crate::process::{Process, Server, program};
use crate::report::{Figure, Report, Target};

/// How long the window may take to sign in and build its meshes.
const OPENING: Duration = Duration::from_secs(120);
/// How long the window is given to notice that it is hidden.
const HIDING: Duration = Duration::from_secs(2);
/// How long the hidden window's CPU use is measured.
const HIDDEN: Duration = Duration::from_secs(5);
/// An xdotool script that drags the camera a little and back, to keep it still during the benchmark. Otherwise the
/// camera would circle the player's own dog, and turn away from the trainers.
const STILL_CAMERA: &str = "mousemove 700 200 sleep 0.2 mousedown 1 sleep 0.2 mousemove 712 200 sleep 0.2 \
                            mousemove 700 200 sleep 0.2 mouseup 1";

/// Parses the graphical client's log. Returns, for each second, the frame rate, the sharpness (the scale of the
/// resolution drawn) and the number of dogs in view.
fn logged(log: &Path) -> Vec<[f64; 3]> {
    let field = |line: &str, name: &str| line.split_once(name)?.1.split_whitespace().next()?.parse().ok();
    let line =
        |line| Some([field(line, "frames_per_second=")?, field(line, "sharpness=")?, field(line, "dogs_in_view=")?]);
    std::fs::read_to_string(log).unwrap_or_default().lines().filter_map(line).collect()
}

fn xdotool(display: &str, script: &str) -> anyhow::Result<()> {
    let status = Command::new("xdotool").env("DISPLAY", display).args(script.split(' ')).status();
    ensure!(status.context("cannot start xdotool")?.success(), "xdotool could not do `{script}`");
    Ok(())
}

pub fn measure(plan: &LoadPlan) -> anyhow::Result<Report> {
    let folder = tempfile::tempdir()?;
    let server = Server::courtyard(&folder.path().join("world"), &[])?;
    let log = folder.path().join("window.log");
    let mut screen = Command::new("Xvfb");
    screen.args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]);
    let (_screen, number) = Process::start_and_read_line(screen)?;
    let display = format!(":{number}");

    let mut command = Command::new(program("courtyard")?);
    command.arg("--data").arg(folder.path()).args(["--connect", &server.url, "--name", "watcher"]);
    command.envs([("DISPLAY", &*display), ("COURTYARD_PASSWORD", "secret"), ("COURTYARD_GRAPHICS", "low")]);
    command.env("RUST_LOG", "courtyard=debug").env_remove("WAYLAND_DISPLAY").stderr(std::fs::File::create(&log)?);
    let window = Process::start(&mut command)?;
    let began = Instant::now();
    while logged(&log).is_empty() {
        ensure!(began.elapsed() < OPENING, "the window drew nothing: {}", std::fs::read_to_string(&log)?);
        std::thread::sleep(Duration::from_millis(200));
    }

    xdotool(&display, STILL_CAMERA)?;

    let cores = |time: Duration| {
        let before = window.cpu_seconds();
        std::thread::sleep(time);
        window.cpu_seconds().zip(before).map(|(after, before)| (after - before) / time.as_secs_f64())
    };
    // The trainers run longer, so that they are still active while the window is hidden.
    let watched = Duration::from_secs(plan.seconds);
    let (gathered, await_gathering) = std::sync::mpsc::channel();
    let longer = LoadPlan { seconds: plan.seconds + (HIDING + HIDDEN).as_secs(), ..plan.clone() };
    std::thread::scope(|scope| {
        let trainers = scope.spawn(|| {
            let join = |url, number| client::join(url, number, longer.clone());
            runtime()?.block_on(run(&server, &longer, join, async move { gathered.send(()) })).map(drop)
        });
        let figures = await_gathering.recv().context("the trainers never gathered").and_then(|()| {
            let earlier = logged(&log).len();
            let shown = cores(watched);
            let seconds = logged(&log).split_off(earlier);
            xdotool(&display, "search --name ^Courtyard$ windowunmap")?;
            std::thread::sleep(HIDING);
            let [rates, sharpness, dogs] =
                [0, 1, 2].map(|part| Vec::from_iter(seconds.iter().map(|second| second[part])));
            Ok(vec![
                Figure::mean("frames_per_s", &rates, Target::AtLeast(15.0)),
                Figure::quantile("frames_in_the_worst_second", rates, 0.0, Target::AtLeast(15.0)),
                Figure::mean("sharpness", &sharpness, Target::None),
                Figure::mean("dogs_in_view", &dogs, Target::AtLeast(plan.dogs as f64)),
                Figure::one("window_cpu", shown, Target::None),
                Figure::one("hidden_cpu", cores(HIDDEN), Target::AtMost(0.05)),
            ])
        });
        trainers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(figures).map(Report)
    })
}
