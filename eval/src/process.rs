//! Starting child processes, and reading their CPU time and memory. Servers listen on loopback.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::Context;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// How many clock ticks, the unit of CPU time in `/proc`, make one second.
const CLOCK_TICKS: f64 = 100.0;

/// A child process that is killed on drop.
pub(crate) struct Process(Child);

/// A server in a child process, and its `ws://` URL.
pub(crate) struct Server {
    pub process: Process,
    pub url: String,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Finds one of Courtyard's executables in the running executable's folder, or in the folder above, since Cargo puts
/// test executables one folder down.
pub(crate) fn program(name: &str) -> anyhow::Result<PathBuf> {
    let own = std::env::current_exe()?;
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let found = own.ancestors().skip(1).take(2).map(|folder| folder.join(&file)).find(|it| it.is_file());
    found.with_context(|| {
        format!("there is no {file} beside {}; build it: cargo build --release -p {name}", own.display())
    })
}

impl Server {
    pub fn courtyard(data: &Path, arguments: &[&str]) -> anyhow::Result<Self> {
        let mut command = Command::new(program("courtyard-server")?);
        command.arg("--data").arg(data).args(["--listen", "127.0.0.1:0"]).args(arguments).env("RUST_LOG", "warn");
        Self::start(command)
    }

    /// Starts a server that prints its URL as its first line of output.
    pub fn start(command: Command) -> anyhow::Result<Self> {
        Process::start_and_read_line(command).map(|(process, url)| Self { process, url })
    }
}

impl Process {
    pub fn start(command: &mut Command) -> anyhow::Result<Self> {
        command.spawn().map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }

    /// Starts a process, and returns it with the first line that it prints.
    pub fn start_and_read_line(mut command: Command) -> anyhow::Result<(Self, String)> {
        let mut process = Self::start(command.stdout(Stdio::piped()))?;
        let line = BufReader::new(process.0.stdout.as_mut().context("it has no output")?).lines().next();
        Ok((process, line.with_context(|| format!("{} stopped at once", command.get_program().display()))??))
    }

    /// Returns the process's resident memory, or `None` where there is no `/proc`.
    pub fn megabytes(&self) -> Option<f64> {
        resident_bytes(self.0.id()).map(|bytes| bytes / 1e6)
    }

    pub fn open_files(&self) -> Option<f64> {
        Some(std::fs::read_dir(format!("/proc/{}/fd", self.0.id())).ok()?.count() as f64)
    }

    pub fn cpu_seconds(&self) -> Option<f64> {
        cpu_seconds(self.0.id())
    }
}

pub(crate) fn resident_bytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}

/// Returns a process's CPU time so far, user and system, over all its threads.
pub(crate) fn cpu_seconds(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let times = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / CLOCK_TICKS)
}

/// Sends an HTTP request such as `GET /metrics` to a server, and returns the body of the response.
pub(crate) async fn http(url: &str, request: &str, json: &str) -> anyhow::Result<String> {
    let address = url.trim_start_matches("ws://");
    let mut answer = String::new();
    let mut stream = TcpStream::connect(address).await?;
    let head = format!("host: {address}\r\ncontent-type: application/json\r\ncontent-length: {}", json.len());
    stream.write_all(format!("{request} HTTP/1.0\r\n{head}\r\n\r\n{json}").as_bytes()).await?;
    stream.read_to_string(&mut answer).await?;
    Ok(answer.split_once("\r\n\r\n").with_context(|| format!("{request} got no answer"))?.1.into())
}
