use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};
use courtyard_protocol::clean_name;

const EXAMPLES: &str = "\
Examples:
  courtyard                                  your own garden
  courtyard --connect                        choose among the worlds that you have joined
  courtyard --connect 'ADDRESS'              a friend's garden, by the address of their invitation
  courtyard --world mine.toml --data mine    a rule file of yours, in a new world in that folder
  courtyard doctor                           check the microphone, the graphics and the connection

With --connect and --name, a password in COURTYARD_PASSWORD skips the sign-in screen.";

const DOCTOR_EXAMPLES: &str = "\
Examples:
  courtyard doctor                           this computer
  courtyard doctor wss://example.org/class   this computer, and the way to that world

The exit status is 1 if any check failed.";

/// Opens a garden where you clicker-train a puppy with your own voice.
#[derive(Clone, Parser)]
#[command(name = "courtyard", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Option<Task>,
    /// Joins the world at this address, in place of your own
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["listen", "world", "seed"])]
    pub connect: Option<String>,
    /// Who you are [default: the name that you last used, or your user name]
    #[arg(long, value_parser = clean_name)]
    pub name: Option<String>,
    /// The folder for your settings and your world [default: your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Opens your world to invited friends here [default: this machine only, until you invite somebody]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// A shipped garden's name, a garden file, or an institution's rule file
    #[arg(long, value_name = "NAME|FILE", default_value = "garden")]
    world: String,
    /// Seeds every random choice in your world
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Subcommand)]
pub enum Task {
    /// Checks the microphone, the graphics and the connection, and says how to mend what fails
    #[command(after_help = DOCTOR_EXAMPLES)]
    Doctor {
        /// A world to try to reach. Nobody is signed in to it
        url: Option<String>,
    },
}

impl Arguments {
    pub fn server_settings(&self, data: &Path) -> courtyard_server::Settings {
        let mut settings = courtyard_server::Settings::new(data.join("world"));
        settings.listen = self.listen.clone().unwrap_or(settings.listen);
        settings.listen_when_inviting = self.listen.is_none().then(|| "0.0.0.0:7878".into());
        settings.world.clone_from(&self.world);
        settings.seed = self.seed;
        settings
    }
}
