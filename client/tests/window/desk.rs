//! A person's desk, with no hardware: a screen, a keyboard, a pointer, and speakers that play straight into
//! the microphone.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use courtyard_ear::Recording;
use courtyard_eval::acoustics::in_room;
use courtyard_eval::sound::{amplified, wav_file};
use courtyard_guide::Step;
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(90);

/// A child that is ended when it goes out of scope, even if the test fails.
pub struct Process {
    child: Child,
    output: PathBuf,
    errors: PathBuf,
}

impl Process {
    /// The first line of its standard output.
    pub fn first_line(&mut self) -> String {
        eventually("a first line of output", || {
            assert_eq!(self.child.try_wait().unwrap(), None, "it ended early: {}", self.errors());
            Some(self.output().split_once('\n')?.0.into())
        })
    }

    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap_or_default()
    }

    pub fn errors(&self) -> String {
        fs::read_to_string(&self.errors).unwrap_or_default()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn status(&mut self) -> ExitStatus {
        eventually("a process to end", || self.child.try_wait().unwrap())
    }

    pub fn terminate(&mut self) {
        if !self.has_ended() {
            Command::new("sh").args(["-c", "kill $0", &self.child.id().to_string()]).status().ok();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}: {}", self.errors.display(), self.errors());
        }
        // Asked first, so that a server removes its socket.
        self.terminate();
        let began = Instant::now();
        while !self.has_ended() && began.elapsed() < Duration::from_secs(5) {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Desk {
    /// The helper processes. This field comes before the folder, so that they end before it is deleted.
    servers: Vec<Process>,
    display: Option<String>,
    pixels_per_point: f32,
    room: Option<Vec<f32>>,
    folder: TempDir,
}

impl Desk {
    pub fn bare() -> Self {
        Self {
            servers: Vec::new(),
            display: None,
            pixels_per_point: 1.0,
            room: None,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Adds a virtual screen. It is small, since a small picture is quick to draw in software.
    pub fn with_screen(self) -> Self {
        self.with_screen_of([640, 360], 0.5)
    }

    pub fn with_screen_of(mut self, [width, height]: [u32; 2], pixels_per_point: f32) -> Self {
        self.pixels_per_point = pixels_per_point;
        let arguments =
            ["-displayfd", "1", "-screen", "0", &format!("{width}x{height}x24"), "-nolisten", "tcp", "-noreset"];
        let mut screen = self.start("Xvfb", &arguments);
        self.display = Some(format!(":{}", screen.first_line()));
        self.servers.push(screen);
        self
    }

    pub fn with_sound(self) -> Self {
        let desk = self.with_speakers();
        desk.plug_in_microphone("microphone", "s16le");
        desk
    }

    /// Adds a sound server with no microphone, whose default source is therefore the speakers' monitor.
    pub fn with_speakers(mut self) -> Self {
        let socket = format!("module-native-protocol-unix auth-anonymous=1 socket={}", self.path("pulse.socket"));
        // Without `norewinds`, the start of a sound can be lost.
        let room = "module-null-sink sink_name=room norewinds=1";
        let arguments = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", &socket, "-L", room];
        self.servers.push(self.start("pulseaudio", &arguments));
        eventually("the sound server", || self.try_run("pactl", &["set-default-sink", "room"]));
        self
    }

    /// Adds a virtual microphone that hears the speakers, with samples in this format, and makes it the default.
    /// Returns its module's number.
    pub fn plug_in_microphone(&self, name: &str, format: &str) -> String {
        let source = format!("source_name={name} master=room.monitor format={format}");
        let module = self.pactl(&["load-module", "module-remap-source", &source]);
        self.pactl(&["set-default-source", name]);
        module.trim().into()
    }

    pub fn pactl(&self, arguments: &[&str]) -> String {
        self.try_run("pactl", arguments).unwrap_or_else(|| panic!("pactl {arguments:?} failed"))
    }

    /// The name of the source that the window is recording, if it is.
    pub fn recorded_source(&self) -> Option<String> {
        let outputs = self.pactl(&["list", "source-outputs"]);
        let own =
            outputs.split("Source Output #").find(|output| output.contains("application.name = \"Courtyard\""))?;
        let index = own.lines().find_map(|line| line.trim().strip_prefix("Source: "))?;
        let sources = self.pactl(&["list", "short", "sources"]);
        let mut columns = sources.lines().map(|line| Vec::from_iter(line.split('\t')));
        Some(columns.find(|source| source[0] == index)?[1].into())
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    pub fn display(&self) -> &str {
        self.display.as_deref().expect("it has a screen")
    }

    /// Writes the settings file of a window that is started with `--data data`.
    pub fn write_settings(&self, text: &str) {
        fs::create_dir_all(self.path("data")).unwrap();
        fs::write(self.path("data/settings.toml"), text).unwrap();
    }

    /// Returns the guide's present step, which the window saves in its settings whenever it changes.
    pub fn guide_step(&self) -> Step {
        let settings: toml::Table = fs::read_to_string(self.path("data/settings.toml")).unwrap().parse().unwrap();
        settings["guide"].clone().try_into().unwrap()
    }

    /// Starts the window, from the folder in `COURTYARD_PROGRAMS`, or else as cargo has built it.
    pub fn start_courtyard(&self, arguments: &[&str]) -> Process {
        let installed = std::env::var("COURTYARD_PROGRAMS").map(|folder| format!("{folder}/courtyard"));
        self.start(installed.as_deref().unwrap_or(env!("CARGO_BIN_EXE_courtyard")), arguments)
    }

    /// Gives the window the keyboard focus. With no window manager, nothing else would.
    pub fn focus_window(&self) {
        let search = ["search", "--onlyvisible", "--name", "^Courtyard$", "windowfocus"];
        eventually("the window", || self.try_run("xdotool", &search));
    }

    /// Sends a key through xdotool. `action` is `key`, `keydown` or `keyup`.
    pub fn keyboard(&self, action: &str, key: &str) {
        self.try_run("xdotool", &[action, key]).expect("the key is sent");
    }

    pub fn type_line(&self, line: &str) {
        self.try_run("xdotool", &["type", line]).expect("the line is typed");
        self.keyboard("key", "Return");
    }

    pub fn move_pointer(&self, right: i32, down: i32) {
        let arguments = ["mousemove_relative", "--", &right.to_string(), &down.to_string()];
        self.try_run("xdotool", &arguments).expect("the pointer is moved");
    }

    pub fn is_microphone_open(&self) -> bool {
        self.recorded_source().is_some()
    }

    /// Makes every later recording sound as if in a room with this impulse response.
    pub fn in_room(self, response: Vec<f32>) -> Self {
        Self { room: Some(response), ..self }
    }

    /// Makes a recording of a word. No two takes have the same pitch and speed.
    pub fn record(&self, word: &str, take: u32) -> String {
        let file = self.path(&format!("{word}-{take}.wav"));
        let pitch = (40 + take * 7 % 23).to_string();
        let speed = (140 + take * 11 % 37).to_string();
        self.try_run("espeak-ng", &["-p", &pitch, "-s", &speed, "-w", &file, word]).expect("the word is made");
        if let Some(room) = &self.room {
            let dry = Recording::read(file.as_ref()).unwrap();
            fs::write(&file, wav_file(&amplified(&in_room(dry.samples(), room), -6.0))).unwrap();
        }
        file
    }

    pub fn play(&self, file: &str) -> Process {
        self.start("paplay", &["--latency-msec=200", file])
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH"));
        command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.folder.path())));
        command.env("PULSE_SERVER", format!("unix:{}", self.path("pulse.socket"))).env("USER", "ann");
        command.env("WINIT_X11_SCALE_FACTOR", self.pixels_per_point.to_string());
        command.envs(self.display.as_ref().map(|display| ("DISPLAY", display)));
        command
    }

    pub fn start(&self, program: &str, arguments: &[&str]) -> Process {
        let name = program.rsplit('/').next().unwrap();
        let log = || tempfile::Builder::new().prefix(name).tempfile_in(&self.folder).unwrap().keep().unwrap();
        let ((out, output), (err, errors)): ((File, _), _) = (log(), log());
        let child = self.command(program, arguments).stdout(out).stderr(err).spawn();
        Process { child: child.unwrap_or_else(|error| missing(program, &error)), output, errors }
    }

    /// Runs a program, and returns its output if it succeeds.
    fn try_run(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let output = self.command(program, arguments).output().unwrap_or_else(|error| missing(program, &error));
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
    }
}

fn missing(program: &str, error: &std::io::Error) -> ! {
    panic!("cannot start {program}: {error}; tests/run installs what these tests need")
}

pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
