mod arguments;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Parser;
use courtyard_server::{Audit, Export, Format, Server, Settings, stop_signal};
use tracing_subscriber::EnvFilter;

use arguments::{Arguments, Task, format_of};

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let levels = EnvFilter::try_from_default_env().unwrap_or_else(|_| "info".into());
    // At its finer levels the websocket library prints whole frames, passwords and all.
    let levels = levels.add_directive("tungstenite=info".parse().expect("the directive is well formed"));
    tracing_subscriber::fmt()
        .with_env_filter(levels)
        .with_ansi(io::stderr().is_terminal())
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .init();
    match run(arguments).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "courtyard-server: {error:#}").ok();
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> anyhow::Result<()> {
    match arguments.task {
        None => serve(arguments.serve.settings()?).await,
        Some(Task::Check { file, diagrams }) => check(&file, diagrams.as_deref()),
        Some(Task::Export { data, what, file, format }) => export(&data.folder()?, what, format, &file).await,
        Some(Task::Audit { data }) => audit(&data.folder()?).await,
    }
}

async fn serve(settings: Settings) -> anyhow::Result<()> {
    let stop = stop_signal().context("cannot watch for signals")?;
    let server = Server::start(settings.clone()).await?;
    writeln!(io::stdout(), "{}", server.url()).context("cannot write the address")?;
    tracing::info!(address = %server.address(), data = ?settings.data, "the world is open");
    Ok(server.run_until(stop).await?)
}

fn check(file: &str, diagrams: Option<&Path>) -> anyhow::Result<()> {
    let checked = courtyard_server::check(file)?;
    if let Some(path) = diagrams {
        // A slip of the fingers must not replace a rule file.
        ensure!(path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")), "give --diagrams a .md file");
        std::fs::write(path, &checked.diagrams).with_context(|| format!("cannot write {}", path.display()))?;
    }
    for warning in &checked.warnings {
        writeln!(Output, "{warning}\n")?;
    }
    writeln!(Output, "{}", checked.summary.join("\n"))?;
    if diagrams.is_none() && !checked.diagrams.is_empty() {
        write!(Output, "\n{}", checked.diagrams)?;
    }
    Ok(())
}

async fn export(data: &Path, what: Export, format: Option<Format>, file: &Path) -> anyhow::Result<()> {
    if file == Path::new("-") {
        return Ok(courtyard_server::export_to(data, what, format.unwrap_or(Format::Csv), Output).await?);
    }
    Ok(courtyard_server::export(data, what, format.map_or_else(|| format_of(file), Ok)?, file).await?)
}

async fn audit(data: &Path) -> anyhow::Result<()> {
    let Audit { records, differences, .. } = courtyard_server::audit(data).await?;
    ensure!(differences.is_empty(), "the books and the audit log differ:\n{}", differences.join("\n"));
    Ok(writeln!(Output, "The books agree with the audit log, up to its last record, number {records}.")?)
}

/// Standard output, whose reader may stop early, as `head` does. That ends the program, and is no failure.
struct Output;

impl Output {
    fn unless_closed<T>(written: io::Result<T>) -> io::Result<T> {
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::unless_closed(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::unless_closed(io::stdout().flush())
    }
}
