//! The window. Its frames only draw and read the keys: the connection ([`visit`]), the sound
//! devices ([`audio`]) and the embedded server ([`host`]) run beside them, however slow they are.

mod app;
mod arguments;
mod audio;
mod controls;
mod desktop;
mod doctor;
mod door;
mod host;
mod hud;
mod plain_paint;
mod play;
mod settings;
mod size;
mod small_file;
mod visibility;
mod visit;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use courtyard_server::Log;
use eframe::egui;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;

use app::App;
use arguments::{Arguments, Task};
use door::Door;
use host::Host;
use settings::SettingsFile;

/// How long a window gets to close after a signal. A hidden one may never be woken.
const CLOSING_TIME: Duration = Duration::from_secs(5);

static LOG: LazyLock<Log> = LazyLock::new(Log::start);

fn main() -> ExitCode {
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

    let host = Host::new(arguments.server_settings(&data));
    let window = Arc::new(OnceLock::new());
    let signal = courtyard_server::stop_signal().context("cannot watch for signals")?;
    tokio::spawn(close_at(signal, host.clone(), window.clone()));

    let settings = SettingsFile::open(&data);
    let door = Door::new(arguments, &data, settings.get(), host.clone());
    let shown = show_window(door, settings, &window);
    let stopped = runtime.block_on(host.stop());
    drop(inside_runtime);
    // The console may still be reading a long file.
    runtime.shutdown_background();
    shown.and(stopped.map_err(Into::into))
}

fn show_window(door: Door, settings: SettingsFile, window: &OnceLock<egui::Context>) -> anyhow::Result<()> {
    let viewport = egui::ViewportBuilder::default().with_inner_size(size::of_window(settings.get()));
    desktop::run(viewport.with_min_inner_size(size::LEAST), |creation| {
        creation.egui_ctx.set_zoom_factor(size::zoom(settings.get()));
        creation.wgpu_render_state.iter().for_each(|state| plain_paint::install(&creation.egui_ctx, state));
        window.get_or_init(|| creation.egui_ctx.clone());
        App::new(door, settings)
    })
}

/// Saves the world first, so that nothing depends on the window answering.
async fn close_at(signal: impl Future<Output = ()>, host: Host, window: Arc<OnceLock<egui::Context>>) {
    signal.await;
    let stopped = host.stop().await;
    if let (Ok(()), Some(window)) = (&stopped, window.get()) {
        window.send_viewport_cmd(egui::ViewportCommand::Close);
        tokio::time::sleep(CLOSING_TIME).await;
    }
    std::process::exit(status_of(stopped.map_err(Into::into)).into());
}

/// The last thing that the program does.
fn status_of(result: anyhow::Result<()>) -> u8 {
    let has_failed = result.inspect_err(|error| complain(&format!("{error:#}"))).is_err();
    LOG.flush_briefly();
    has_failed.into()
}

/// Tells whoever started the program from a terminal.
fn complain(cause: &str) {
    (&*LOG).write_all(format!("courtyard: {cause}\n").as_bytes()).ok();
}

/// Locks a mutex. What ours guard stays usable even if a holder has panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
