//! The `courtyard` program. Its window only draws and reads the controls. The client core and the embedded server
//! ([`shell`]) and the sound devices ([`audio`]) run beside it, so a slow or hidden window holds none of them up.

// Otherwise Windows opens a console beside the window.
#![windows_subsystem = "windows"]

mod app;
mod arguments;
mod audio;
mod controls;
mod desktop;
mod doctor;
mod hud;
mod logoff;
mod plain_paint;
mod play;
mod settings;
mod shell;
mod sign_in;
mod size;
mod small_file;
mod terminal;
mod visibility;

use std::cell::OnceCell;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Parser;
use courtyard_server::Log;
use eframe::egui;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;

use app::App;
use arguments::{Arguments, Task};
use desktop::Ending;
use settings::SettingsFile;
use shell::EmbeddedServer;
use sign_in::SignInFlow;

/// How long the window is given to close after a stop signal, before the program exits regardless. A hidden window may
/// never wake to close itself.
const CLOSING_TIME: Duration = Duration::from_secs(5);
/// The program gives up if its graphics device is lost twice within this time.
const RELAPSE_TIME: Duration = Duration::from_secs(10);

/// A shared handle to the open window, if there is one, through which a stop signal closes it.
type Window = Arc<Mutex<Option<egui::Context>>>;

static LOG: LazyLock<Log> = LazyLock::new(Log::start);

fn main() -> ExitCode {
    terminal::attach();
    let arguments = Arguments::parse();
    let quiet = || "courtyard=warn".into();
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| quiet()))
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(LOG.clone())
        .log_internal_errors(false)
        .finish()
        // At the finest level, libraries log each key and each frame, and so each password.
        .with(LevelFilter::DEBUG)
        .with(LOG.clone())
        .init();
    ExitCode::from(status_of(run(arguments)))
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let data = arguments.data.clone().or_else(courtyard_server::user_data_folder);
    let data = data.context("this user has no data folder, so name one with --data")?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    if let Some(Task::Doctor { url }) = &arguments.task {
        return doctor::examine(&data, url.as_deref(), &runtime);
    }
    let inside_runtime = runtime.enter();

    let server = EmbeddedServer::new(arguments.server_settings(&data));
    let window = Window::default();
    let signal = courtyard_server::stop_signal().context("cannot watch for signals")?;
    tokio::spawn(close_at(signal, server.clone(), window.clone()));

    let stopped = OnceCell::new();
    let stop = || _ = stopped.get_or_init(|| runtime.block_on(server.stop()));
    let shown = show_window(&arguments, &data, &server, &window, &stop);
    stop();
    drop(inside_runtime);
    // The console may still be reading a long file.
    runtime.shutdown_background();
    shown.and(stopped.into_inner().transpose().map(drop).map_err(Into::into))
}

/// Shows the window until it is closed, and opens it anew if its graphics device is lost. The embedded server keeps
/// running meanwhile, so guests stay connected.
fn show_window(
    arguments: &Arguments,
    data: &Path,
    server: &EmbeddedServer,
    window: &Window,
    at_exit: &dyn Fn(),
) -> anyhow::Result<()> {
    let mut last_loss = None::<Instant>;
    loop {
        let settings = SettingsFile::open(data);
        let sign_in = SignInFlow::new(arguments.clone(), data, settings.get(), server.clone());
        let viewport = egui::ViewportBuilder::default().with_inner_size(size::of_window(settings.get()));
        let ending = desktop::run(viewport.with_min_inner_size(size::MIN_SIZE), |creation| {
            creation.egui_ctx.set_zoom_factor(size::zoom(settings.get()));
            if let Some(state) = &creation.wgpu_render_state {
                plain_paint::install(&creation.egui_ctx, state);
            }
            *lock(window) = Some(creation.egui_ctx.clone());
            if last_loss.is_none() {
                let server = server.clone();
                let runtime = tokio::runtime::Handle::current();
                logoff::watch(move || _ = runtime.block_on(server.stop()));
            }
            App::new(sign_in, settings, at_exit)
        })?;
        if ending == Ending::Closed {
            return Ok(());
        }
        let is_relapse = last_loss.replace(Instant::now()).is_some_and(|loss| loss.elapsed() < RELAPSE_TIME);
        ensure!(!is_relapse, "the graphics device keeps failing; update its driver");
        tracing::warn!("the graphics device was lost, so the window opens again");
    }
}

/// Ends the program when a signal comes. It saves the world first, so that nothing depends on the window answering.
async fn close_at(signal: impl Future<Output = ()>, server: EmbeddedServer, window: Window) {
    signal.await;
    let stopped = server.stop().await;
    let window = lock(&window).clone();
    if let (Ok(()), Some(window)) = (&stopped, window) {
        window.send_viewport_cmd(egui::ViewportCommand::Close);
        tokio::time::sleep(CLOSING_TIME).await;
    }
    std::process::exit(status_of(stopped.map_err(Into::into)).into());
}

/// Reports any error, flushes the log, and returns the program's exit status.
fn status_of(result: anyhow::Result<()>) -> u8 {
    let cause = result.err().map(|error| format!("{error:#}"));
    if let Some(cause) = &cause {
        complain(cause);
    }
    LOG.flush_briefly();
    if let Some(cause) = &cause {
        terminal::alert_if_missing(cause);
    }
    cause.is_some().into()
}

/// Writes an error to standard error, for somebody who started the program from a terminal.
fn complain(cause: &str) {
    (&*LOG).write_all(format!("courtyard: {cause}\n").as_bytes()).ok();
}

/// Locks a mutex, even a poisoned one. The data behind this program's mutexes stays valid after a panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
