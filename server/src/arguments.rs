//! The program's command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Args, Parser, Subcommand};
use courtyard_server::{Export, Format, Settings, user_data_folder};

const EXAMPLES: &str = "\
Examples:
  courtyard-server --listen 0.0.0.0:7878 --host ann    Host a class, with ann in charge
  courtyard-server --data class --world market.toml    Run your own institution
  courtyard-server check market.toml                   Find its faults, and draw it
  courtyard-server export --data class results a.csv   Write each person's results
  courtyard-server audit --data class                  Check the books against the log";

/// Runs a Courtyard world. The first line of output holds its ws:// address.
#[derive(Parser)]
#[command(name = "courtyard-server", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Option<Task>,
    #[command(flatten)]
    pub serve: Serve,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    data: Data,
    /// Where to listen. Use 0.0.0.0:7878 to admit other machines, or port 0 for any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878")]
    listen: String,
    /// A garden file, a rule file, or a shipped one: garden, SimpleInstitution or DogShow
    #[arg(long, value_name = "NAME|FILE", default_value = "garden")]
    world: String,
    /// An account that may give a host's orders. Repeat it for more
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<String>,
    /// Seeds every random choice in the world
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Lets time pass only while every client waits, and then as fast as the machine allows
    #[arg(long)]
    lockstep: bool,
}

#[derive(Args)]
pub struct Data {
    /// The folder that holds world.db [default: "server" in your data folder]
    #[arg(long = "data", value_name = "DIR")]
    folder: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Task {
    /// Checks a rule file or a garden file, and draws its institutions as Mermaid diagrams
    Check {
        /// The file, or a shipped name
        file: String,
        /// Writes the diagrams to this file, and not after the summary
        #[arg(long, value_name = "FILE.md")]
        diagrams: Option<PathBuf>,
    },
    /// Writes the audit log, or each person's results. The world may be running
    Export {
        #[command(flatten)]
        data: Data,
        what: Export,
        /// The file to write, or - for standard output
        file: PathBuf,
        /// [default: by the file's extension, and csv for standard output]
        #[arg(long)]
        format: Option<Format>,
    },
    /// Replays the audit log, and compares the outcome with the stored books. The world may be running
    Audit {
        #[command(flatten)]
        data: Data,
    },
}

impl Serve {
    pub fn settings(self) -> anyhow::Result<Settings> {
        let mut settings = Settings::new(self.data.folder()?);
        settings.listen = self.listen;
        settings.world = self.world;
        settings.hosts = self.hosts;
        settings.seed = self.seed;
        settings.lockstep = self.lockstep;
        Ok(settings)
    }
}

impl Data {
    pub fn folder(self) -> anyhow::Result<PathBuf> {
        let folder = self.folder.or_else(|| Some(user_data_folder()?.join("server")));
        folder.context("this user has no data folder, so name one with --data")
    }
}

pub fn format_of(file: &Path) -> anyhow::Result<Format> {
    Ok(match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => Format::Csv,
        Some("jsonl" | "ndjson") => Format::JsonLines,
        _ => bail!("{} does not say its format; end it in .csv or .jsonl, or give --format", file.display()),
    })
}
