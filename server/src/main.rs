//! The `courtyard-server` program, which serves a world or runs one of the host's commands.

mod arguments;
mod configuration;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Parser;
use courtyard_protocol::{Invitation, Moderation, Reply};
use courtyard_server::{Audit, Export, Format, Log, Restored, Server, Settings, stop_signal};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::prelude::*;

use arguments::{Arguments, Serve, Task, format_of};
use configuration::LogFormat;

/// How many file descriptors to allow for besides clients' connections: the database, listeners, and sockets being
/// refused.
const OTHER_FILES: usize = 160;
/// The number of `SIGXFSZ`, which is sent when a write passes the limit on a file's size.
#[cfg(unix)]
const FILE_TOO_LARGE_SIGNAL: i32 = 25;

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let log = Log::start();
    let outcome = run(arguments, &log).await;
    if let Err(error) = &outcome {
        (&log).write_all(format!("courtyard-server: {error:#}\n").as_bytes()).ok();
    }
    log.flush_briefly();
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn run(Arguments { task, serve: options }: Arguments, log: &Log) -> anyhow::Result<()> {
    let Some(task) = task else {
        let (settings, format) = options.settings()?;
        start_log(log, format.unwrap_or(if io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json }));
        return serve(settings).await;
    };
    let data = options.data();
    let writes_copy = matches!(task, Task::Backup { .. } | Task::Restore { .. });
    let done = if writes_copy { until_stopped(carry_out(task, options)).await } else { carry_out(task, options).await };
    if let Ok(data) = &data {
        courtyard_server::hand_back(data);
    }
    done
}

/// Runs `work`, a backup or a restore, but cancels it at a stop signal such as Ctrl-C. Cancelling drops the future,
/// which deletes any unfinished copy of the database.
async fn until_stopped(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::select! {
        () = stop_signal().context("cannot watch for signals")? => anyhow::bail!("it was interrupted"),
        done = work => done,
    }
}

async fn carry_out(task: Task, options: Serve) -> anyhow::Result<()> {
    match task {
        Task::Moderate(order) => moderate(options, order.into()).await,
        Task::Backup { file } if file == Path::new("-") => {
            ensure!(!io::stdout().is_terminal(), "a backup is not text, so pipe it somewhere, or give a file's name");
            Ok(courtyard_server::backup_to(&options.data()?, io::stdout()).await?)
        }
        Task::Backup { file } => {
            courtyard_server::backup(&options.data()?, &file).await?;
            Ok(writeln!(Output, "The world is backed up in {}.", file.display())?)
        }
        Task::Restore { file } => {
            let data = options.data()?;
            let Restored { replaced, kept_accounts } = courtyard_server::restore(&data, &file).await?;
            writeln!(Output, "The world in {} is restored from {}.", data.display(), file.display())?;
            if replaced.is_some() && !kept_accounts {
                writeln!(
                    Output,
                    "The one that it replaced is another world, or cannot be read, so accounts and bans are the backup's."
                )?;
            }
            Ok(match replaced {
                Some(kept) => writeln!(Output, "The one that it replaced is in {}.", kept.display()),
                None => writeln!(Output, "That folder held no world before."),
            }?)
        }
        Task::Check { file, diagrams } => check(&file, diagrams.as_deref()),
        Task::Export { what, file, format } => export(&options.data()?, what, format, &file).await,
        Task::Audit => audit(&options.data()?).await,
        Task::Archive { file, days } => archive(&options.data()?, days, &file).await,
    }
}

fn start_log(log: &Log, format: LogFormat) {
    let levels = EnvFilter::try_from_default_env().unwrap_or_else(|_| "info".into());
    // At its finer levels the websocket library prints whole frames, passwords and all.
    let levels = levels.add_directive("tungstenite=info".parse().expect("the directive is well formed"));
    let lines = tracing_subscriber::fmt().with_env_filter(levels).with_writer(log.clone()).log_internal_errors(false);
    match format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).finish().with(log.clone()).init(),
        LogFormat::Json => lines.json().flatten_event(true).finish().with(log.clone()).init(),
    }
}

async fn serve(mut settings: Settings) -> anyhow::Result<()> {
    let wanted = settings.connections.saturating_add(OTHER_FILES) as u64;
    if let Some(files) = rlimit::increase_nofile_limit(wanted).ok().filter(|files| *files < wanted) {
        settings.connections = (files as usize).saturating_sub(OTHER_FILES).max(1);
        tracing::warn!(
            files,
            connections = settings.connections,
            "the system's limit on open files lowers that on connections"
        );
    }
    // Catch this signal, so that passing the limit on a file's size is a failed write and does not kill the process.
    #[cfg(unix)]
    let _ignored = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(FILE_TOO_LARGE_SIGNAL));
    let stop = stop_signal().context("cannot watch for signals")?;
    let server = Server::start(settings.clone()).await?;
    writeln!(io::stdout(), "{}", server.url()).context("cannot write the address")?;
    tracing::info!(address = %server.address(), data = %settings.data.display(), "the world is open");
    if !server.address().ip().is_loopback() && settings.registration.is_none() {
        tracing::info!("a new account needs an invitation, which `courtyard-server invite` makes");
    }
    server.run_until(stop).await?;
    tracing::info!("the world is saved and closed");
    Ok(())
}

async fn moderate(options: Serve, order: Moderation) -> anyhow::Result<()> {
    let data = options.data()?;
    let read_settings = || options.settings().map(|(settings, _)| settings).map_err(|error| format!("{error:#}"));
    Ok(match courtyard_server::moderate(&data, order, read_settings).await? {
        Reply::Roll(roll) => writeln!(Output, "{roll}"),
        Reply::Invitation(Invitation { addresses, terms, reach, .. }) => {
            // Only the address goes to standard output, so that a script can capture it.
            writeln!(Output, "{}", addresses.join("\n"))?;
            writeln!(io::stderr(), "{terms} {reach}").or(Ok(()))
        }
        Reply::Done(sentence) => writeln!(Output, "{sentence}"),
        _ => anyhow::bail!("the server's reply is of an unknown kind"),
    }?)
}

fn check(file: &str, diagrams: Option<&Path>) -> anyhow::Result<()> {
    let checked = courtyard_server::check(file)?;
    if let Some(path) = diagrams {
        // A typing mistake must not overwrite a rule file.
        ensure!(path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")), "give --diagrams a .md file");
        let earlier = if path.is_file() { std::fs::read(path)? } else { Vec::new() };
        let is_diagrams =
            String::from_utf8_lossy(&earlier).lines().nth(2).is_some_and(|it| it.starts_with("## The structure of"));
        ensure!(
            earlier.is_empty() || is_diagrams,
            "{} is there already, and holds no diagrams; choose another name",
            path.display()
        );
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

async fn archive(data: &Path, days: u32, file: &Path) -> anyhow::Result<()> {
    ensure!(matches!(format_of(file), Ok(Format::JsonLines)), "an archive is JSON Lines, so end its name in .jsonl");
    Ok(match courtyard_server::archive(data, days, file).await? {
        Some(moved) => {
            writeln!(Output, "Records {} to {} are moved to {}.", moved.start(), moved.end(), file.display())
        }
        None => writeln!(Output, "No record is more than {days} days old, so nothing is archived. See --days."),
    }?)
}

/// Standard output, wrapped so that a closed pipe, as with `| head`, ends the program quietly and successfully.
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
