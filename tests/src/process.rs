//! A server in a process of its own, on loopback, and what it costs.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::Context;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// Linux reports processor time in hundredths of a second.
const CLOCK_TICKS: f64 = 100.0;

pub(crate) struct Server {
    child: Child,
    pub url: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// The `courtyard-server` that was built with this program. A test's own program is one folder deeper.
pub(crate) fn server_program() -> anyhow::Result<PathBuf> {
    let (own, name) = (std::env::current_exe()?, format!("courtyard-server{}", std::env::consts::EXE_SUFFIX));
    let found = own.ancestors().skip(1).take(2).map(|folder| folder.join(&name)).find(|it| it.is_file());
    found.with_context(|| {
        format!("there is no {name} beside {}; build both: cargo build --release -p courtyard-server -p courtyard-eval", own.display())
    })
}

impl Server {
    pub fn courtyard(data: &Path, arguments: &[&str]) -> anyhow::Result<Self> {
        let mut command = Command::new(server_program()?);
        command.arg("--data").arg(data).args(["--listen", "127.0.0.1:0"]).args(arguments).env("RUST_LOG", "warn");
        Self::start(command)
    }

    /// It must print its address first.
    pub fn start(mut command: Command) -> anyhow::Result<Self> {
        let program = command.get_program().display().to_string();
        let child = command.stdout(Stdio::piped()).spawn().with_context(|| format!("cannot start {program}"))?;
        let mut server = Self { child, url: String::new() };
        let output = BufReader::new(server.child.stdout.as_mut().context("it has no output")?);
        server.url = output.lines().next().with_context(|| format!("{program} stopped before it gave its address"))??;
        Ok(server)
    }

    /// Like the next two, None where there is no `/proc`.
    pub fn megabytes(&self) -> Option<f64> {
        resident_bytes(self.child.id()).map(|bytes| bytes / 1e6)
    }

    pub fn open_files(&self) -> Option<f64> {
        Some(std::fs::read_dir(format!("/proc/{}/fd", self.child.id())).ok()?.count() as f64)
    }

    pub fn cpu_seconds(&self) -> Option<f64> {
        cpu_seconds(self.child.id())
    }
}

pub(crate) fn resident_bytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}

/// Of all its threads, with the kernel's work for them.
pub(crate) fn cpu_seconds(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let times = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / CLOCK_TICKS)
}

/// The body of the answer to a request such as `GET /metrics`.
pub(crate) async fn http(url: &str, request: &str, json: &str) -> anyhow::Result<String> {
    let (address, mut answer) = (url.trim_start_matches("ws://"), String::new());
    let mut stream = TcpStream::connect(address).await?;
    let head = format!("host: {address}\r\ncontent-type: application/json\r\ncontent-length: {}", json.len());
    stream.write_all(format!("{request} HTTP/1.0\r\n{head}\r\n\r\n{json}").as_bytes()).await?;
    stream.read_to_string(&mut answer).await?;
    Ok(answer.split_once("\r\n\r\n").with_context(|| format!("{request} got no answer"))?.1.into())
}
