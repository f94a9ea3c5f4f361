//! The program's command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Args, Parser, Subcommand};
use courtyard_protocol::Moderation;
use courtyard_server::{Export, Format, Settings, user_data_folder};

use crate::configuration::{Configuration, LogFormat};

const EXAMPLES: &str = "\
Examples:
  courtyard-server --listen 0.0.0.0:7878 --host ann    Host a class, with ann in charge
  courtyard-server invite --name ann                   Let ann make her account
  courtyard-server invite --people 30                  One code for the whole class
  courtyard-server backup monday.db                    Copy the world while it runs
  courtyard-server --data class --world mine.toml      Run a rule file, such as a copy of one in examples
  courtyard-server check mine.toml                     Find its faults, and draw it
  courtyard-server export --data class results a.csv   Write each person's results";

/// Runs a Courtyard world. The first line of output holds its ws:// address.
/// The commands work whether or not the world is running.
#[derive(Parser)]
#[command(name = "courtyard-server", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Option<Task>,
    #[command(flatten)]
    pub serve: Serve,
}

/// The flags that say which world to use, and how to run it.
#[derive(Args)]
pub struct Serve {
    /// The folder that holds world.db [default: "server" in your data folder]
    #[arg(long, global = true, value_name = "DIR", env = "COURTYARD_DATA")]
    data: Option<PathBuf>,
    /// A TOML file of settings, which flags and the environment override [default: server.toml in that folder]
    #[arg(long, global = true, value_name = "FILE", env = "COURTYARD_CONFIG")]
    config: Option<PathBuf>,
    #[command(flatten)]
    configuration: Configuration,
    /// Seeds every random choice in the world
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Lets time pass only while every client waits, and then as fast as the machine allows
    #[arg(long)]
    lockstep: bool,
}

/// The subcommands. With none, the program serves the world.
#[derive(Subcommand)]
pub enum Task {
    #[command(flatten)]
    Moderate(Moderate),
    /// Copies the whole world to one file
    Backup {
        /// The file, or - for standard output
        file: PathBuf,
    },
    /// Replaces the world by a backup, and keeps the one that it replaces
    Restore {
        /// The backup, or - for standard input
        file: PathBuf,
    },
    /// Checks a rule file or a garden file, and draws its institutions as Mermaid diagrams
    Check {
        /// The file, or the name of a built-in one: garden, SimpleInstitution or DogShow
        file: String,
        /// Writes the diagrams to this file, and not after the summary
        #[arg(long, value_name = "FILE.md")]
        diagrams: Option<PathBuf>,
    },
    /// Writes the audit log, or each person's results
    Export {
        what: Export,
        /// The file to write, or - for standard output
        file: PathBuf,
        /// [default: by the file's extension, and csv for standard output]
        #[arg(long)]
        format: Option<Format>,
    },
    /// Replays the audit log, and compares the outcome with the stored books
    Audit,
    /// Moves the audit log's old records out of the database, into a new file of JSON Lines
    Archive {
        file: PathBuf,
        /// Keeps the records of so many days
        #[arg(long, value_name = "N", default_value_t = 30)]
        days: u32,
    },
}

/// The subcommands that manage people and invitations.
#[derive(Subcommand)]
pub enum Moderate {
    /// Lists the accounts, who is here, and the open invitations
    List,
    /// Prints an address with a new invitation code
    Invite {
        /// How many accounts it can make
        #[arg(long, value_name = "N", default_value_t = Moderation::USUAL_PEOPLE)]
        people: u32,
        #[arg(long, value_name = "N", default_value_t = Moderation::USUAL_DAYS)]
        days: u32,
        /// Admits only this name. A host's name needs such an invitation
        #[arg(long, conflicts_with = "people")]
        name: Option<String>,
    },
    /// Withdraws an invitation
    Uninvite {
        /// As `list` shows it
        #[arg(required_unless_present = "all")]
        number: Option<u32>,
        #[arg(long, conflicts_with = "number")]
        all: bool,
    },
    /// Sends somebody and their agent out. They may come back
    Kick { name: String },
    /// Stops somebody's chat
    Mute { name: String },
    /// Lets them chat again
    Unmute { name: String },
    /// Sends somebody out, and keeps them out
    Ban { name: String },
    /// Lets them come back
    Unban { name: String },
    /// Prints a new password for somebody, and signs them out everywhere
    ResetPassword { name: String },
    /// Signs somebody out everywhere
    Revoke { name: String },
    /// Tells everybody who is here
    Announce {
        #[arg(required = true)]
        text: Vec<String>,
    },
}

impl From<Moderate> for Moderation {
    fn from(command: Moderate) -> Self {
        match command {
            Moderate::List => Self::List,
            Moderate::Invite { people, days, name } => Self::Invite { people, days, name },
            Moderate::Uninvite { number, .. } => Self::Uninvite { number },
            Moderate::Kick { name } => Self::Kick { person: name },
            Moderate::Mute { name } => Self::Mute { person: name, is_muted: true },
            Moderate::Unmute { name } => Self::Mute { person: name, is_muted: false },
            Moderate::Ban { name } => Self::Ban { person: name, is_banned: true },
            Moderate::Unban { name } => Self::Ban { person: name, is_banned: false },
            Moderate::ResetPassword { name } => Self::ResetPassword { person: name },
            Moderate::Revoke { name } => Self::Revoke { person: name },
            Moderate::Announce { text } => Self::Announce { text: text.join(" ") },
        }
    }
}

impl Serve {
    pub fn data(&self) -> anyhow::Result<PathBuf> {
        let folder = self.data.clone().or_else(|| Some(user_data_folder()?.join("server")));
        folder.context("this user has no data folder, so name one with --data")
    }

    pub fn settings(self) -> anyhow::Result<(Settings, Option<LogFormat>)> {
        let data = self.data()?;
        let (mut settings, log) = self.configuration.settings(data, self.config)?;
        settings.seed = self.seed;
        settings.lockstep = self.lockstep;
        Ok((settings, log))
    }
}

/// Returns the export format that a file's extension implies.
pub fn format_of(file: &Path) -> anyhow::Result<Format> {
    Ok(match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => Format::Csv,
        Some("jsonl" | "ndjson") => Format::JsonLines,
        _ => bail!("{} does not say its format; end it in .csv or .jsonl, or give --format", file.display()),
    })
}
