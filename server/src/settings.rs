//! The settings with which a server is started.

use std::path::PathBuf;

use ipnet::IpNet;

/// The settings with which a server is started. [`Settings::new`] gives the defaults.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder that holds `world.db`. It is made if need be.
    pub data: PathBuf,
    /// The host and port to listen on. Port 0 takes any free one.
    pub listen: String,
    /// The name of a shipped garden or institution, or the path of a garden file or a rule file.
    pub world: String,
    /// The names of the accounts that may give a host's orders, such as kick and ban. If a graphical client started the
    /// server, its passwordless owner is a host as well.
    pub hosts: Vec<String>,
    /// The seed of the world's random choices, which replaces the stored one. Without it, a new world gets a random
    /// seed.
    pub seed: Option<u64>,
    /// Whether time passes only while every client waits, and then as fast as it can. Tests and scripts use this.
    pub lockstep: bool,
    /// Who may make an account. By default, programs on this machine may if they come by a loopback port, and everybody
    /// else needs an invitation.
    pub registration: Option<Registration>,
    /// The address that invitations give, such as `wss://example.org/class`.
    pub public_url: Option<String>,
    /// A second address that a world on loopback starts to listen on when a host first invites somebody.
    pub listen_when_inviting: Option<String>,
    /// The origins of the web pages that may connect, such as `https://example.org`.
    pub allow_origins: Vec<String>,
    /// The proxies whose `X-Forwarded-For` is believed, besides those on loopback.
    #[doc(hidden)]
    pub trust_proxies: Vec<IpNet>,
    /// The most connections that may be open at once.
    pub connections: usize,
    /// The most connections from one address. By default it is 200, and programs on this machine have no limit.
    pub connections_per_address: Option<usize>,
}

/// Who may make an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Registration {
    /// Anybody who can reach the server
    Open,
    /// Whoever has an invitation's code
    Invited,
    /// Nobody
    Closed,
}

impl Settings {
    pub(crate) const USUAL_CONNECTIONS_PER_ADDRESS: usize = 200;

    /// Returns the default settings for a world in the folder `data`: the shipped garden in real time, on a free
    /// loopback port.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            listen: "127.0.0.1:0".into(),
            world: "garden".into(),
            hosts: Vec::new(),
            seed: None,
            lockstep: false,
            registration: None,
            public_url: None,
            listen_when_inviting: None,
            allow_origins: Vec::new(),
            trust_proxies: Vec::new(),
            connections: 2000,
            connections_per_address: None,
        }
    }

    /// Whether `name` is in the list of hosts, compared as account names are.
    pub(crate) fn names_as_host(&self, name: &str) -> bool {
        let key = courtyard_protocol::name_key;
        self.hosts.iter().any(|host| courtyard_protocol::clean_name(host).is_ok_and(|host| key(&host) == key(name)))
    }
}

/// Returns the folder for this user's worlds and settings, if the system has one.
#[doc(hidden)]
pub fn user_data_folder() -> Option<PathBuf> {
    directories::ProjectDirs::from("", "", "Courtyard").map(|folders| folders.data_dir().to_owned())
}
