use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use courtyard_server::{Server, Settings, stop_signal, user_data_folder};
use tracing_subscriber::EnvFilter;

/// Runs a Courtyard world. The first line of output holds its ws:// address.
#[derive(Parser)]
#[command(name = "courtyard-server", version)]
struct Arguments {
    /// The folder that holds world.db [default: "server" in your data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to listen. Use 0.0.0.0:7878 to admit other machines, or port 0 for any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,
    /// A shipped garden's name, or a garden file
    #[arg(long, value_name = "NAME|FILE", default_value = "garden")]
    world: String,
    /// Seeds every random choice in the world
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Lets time pass only while every client waits, and then as fast as the machine allows
    #[arg(long)]
    lockstep: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| "info".into()))
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
    match serve(arguments).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("courtyard-server: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(arguments: Arguments) -> anyhow::Result<()> {
    let data = arguments.data.or_else(|| Some(user_data_folder()?.join("server")));
    let mut settings = Settings::new(data.context("this user has no data folder, so name one with --data")?);
    settings.listen = arguments.listen;
    settings.world = arguments.world;
    settings.seed = arguments.seed;
    settings.lockstep = arguments.lockstep;

    let stop = stop_signal().context("cannot watch for signals")?;
    let server = Server::start(settings.clone()).await?;
    writeln!(std::io::stdout(), "{}", server.url()).context("cannot write the address")?;
    tracing::info!(address = %server.address(), data = ?settings.data, "the world is open");
    Ok(server.run_until(stop).await?)
}
