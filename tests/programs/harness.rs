//! Helpers that run the real server and bot as child processes.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use courtyard_eval::stage::{Observation, ScriptCommand, Stage};
use serde_json::Value;

/// Returns a command for one of the workspace's programs, from the folder in `COURTYARD_PROGRAMS`, or else the one that
/// this test was built in.
pub fn program(name: &str) -> Command {
    let test = std::env::current_exe().unwrap();
    let folder = std::env::var_os("COURTYARD_PROGRAMS").map_or(test.ancestors().nth(2).unwrap().into(), PathBuf::from);
    let path = folder.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{name} is not built; use tests/run");
    Command::new(path)
}

/// A child process that is killed on drop, as by `kill -9`.
pub struct Running(pub Child);

impl Running {
    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The exit code and the output of a program that has ended.
#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

/// Runs `courtyard-server` in a folder until it ends. `arguments` is split at spaces.
pub fn run_server_in(folder: &Path, arguments: &str) -> Ended {
    let ended = program("courtyard-server").current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let [output, errors] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { code: ended.status.code(), output, errors }
}

/// A running `courtyard-server`. Dropping it simulates a crash.
pub struct Server {
    pub url: String,
    process: Running,
}

pub fn server_command(data: &Path) -> Command {
    let mut command = program("courtyard-server");
    command.arg("--data").arg(data).env("RUST_LOG", "warn");
    command
}

impl Server {
    pub fn lockstep(data: &Path, seed: u64) -> Self {
        Self::start(data, &["--lockstep", "--seed", &seed.to_string()])
    }

    pub fn start(data: &Path, flags: &[&str]) -> Self {
        Self::spawn(server_command(data).args(flags).current_dir(std::env::temp_dir()))
    }

    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_at(command, "127.0.0.1:0")
    }

    pub fn spawn_at(command: &mut Command, address: &str) -> Self {
        let mut process = Running(command.args(["--listen", address]).stdout(Stdio::piped()).spawn().unwrap());
        let url = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url, process }
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("ws://")
    }

    #[cfg(target_os = "linux")]
    pub fn id(&self) -> u32 {
        self.process.0.id()
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    /// Sends SIGTERM, and returns the exit code.
    pub fn stop(mut self) -> Option<i32> {
        self.signal("TERM");
        self.process.0.wait().unwrap().code()
    }

    pub fn join(&self, name: &str) -> Bot {
        self.join_with(name, &[])
    }

    pub fn join_with(&self, name: &str, flags: &[&str]) -> Bot {
        let mut bot = Bot::start(&self.url, name, "secret", flags);
        let joined = bot.read();
        assert_eq!(joined["ok"], true, "{joined}");
        bot
    }
}

/// A running `courtyard-bot`, which takes a command on each line and answers with a line of JSON.
pub struct Bot {
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    process: Running,
}

impl Bot {
    pub fn start(url: &str, name: &str, password: &str, flags: &[&str]) -> Self {
        let mut command = program("courtyard-bot");
        // Most tests that kill a server want its bots to end at once.
        let reconnect: &[&str] = if flags.contains(&"--reconnect") { &[] } else { &["--reconnect", "0"] };
        Self::spawn(command.args([url, "--name", name]).args(flags).args(reconnect).env("COURTYARD_PASSWORD", password))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self {
            input: child.stdin.take(),
            output: BufReader::new(child.stdout.take().unwrap()),
            process: Running(child),
        }
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn read(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line:?}"))
    }

    pub fn ask(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.send(line);
        self.read()
    }

    /// Like [`Bot::ask`], but returns `None` if the bot has ended.
    pub fn try_ask(&mut self, line: &str) -> Option<Value> {
        writeln!(self.input.as_mut()?, "{line}").ok()?;
        serde_json::from_str(&(&mut self.output).lines().next()?.ok()?).ok()
    }

    /// Runs commands that must all succeed, and returns the last answer.
    pub fn run(&mut self, lines: &[&str]) -> Value {
        let mut answer = Value::Null;
        for line in lines {
            answer = self.ask(line);
            assert_eq!(answer["ok"], true, "{answer}");
        }
        answer
    }

    pub fn give(&mut self, commands: Vec<ScriptCommand>) {
        for command in commands {
            self.run(&[&match command {
                ScriptCommand::Line(line) => line,
                ScriptCommand::Say(take) => format!("say {}", take.path.display()),
                ScriptCommand::Ambience(take) => format!("ambience {}", take.path.display()),
            }]);
        }
    }

    /// Closes the bot's input, and returns the answers that have not been read.
    pub fn last_answers(mut self) -> Vec<Value> {
        self.input = None;
        self.output.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    /// Closes the bot's input, waits for it to end, and returns its exit code.
    pub fn finish(mut self) -> Option<i32> {
        self.input = None;
        self.process.0.wait().unwrap().code()
    }
}

/// Lets a scripted trainer drive one real bot on a lockstep server.
impl Stage for Bot {
    fn tick(&mut self, commands: Vec<Vec<ScriptCommand>>) -> Vec<Observation> {
        self.give(commands.concat());
        vec![Observation::of(&self.run(&["wait 0.05"]))]
    }
}
