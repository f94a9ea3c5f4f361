//! The settings that a host can give. A flag overrides the environment, which overrides the configuration file.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use courtyard_server::{Registration, Settings};
use courtyard_world::Garden;
use ipnet::IpNet;
use serde::Deserialize;

/// The configuration file that is read from the data folder, unless `--config` names another.
const DEFAULT_FILE: &str = "server.toml";
/// The largest configuration file that is accepted, in bytes.
const FILE_BYTES: u64 = 1024 * 1024;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    /// One object to a line
    Json,
}

#[derive(Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Configuration {
    /// Where to listen. Use 0.0.0.0:7878 to admit other machines, or port 0 for any free one [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDR", env = "COURTYARD_LISTEN")]
    listen: Option<String>,
    /// A garden file, a rule file, or a shipped one: garden, SimpleInstitution or DogShow [default: garden]
    #[arg(long, value_name = "NAME|FILE", env = "COURTYARD_WORLD")]
    world: Option<String>,
    /// An account that may give a host's orders. Repeat it for more
    #[arg(long = "host", value_name = "NAME", env = "COURTYARD_HOSTS", value_delimiter = ',')]
    hosts: Option<Vec<String>>,
    /// Who may make an account [default: open on loopback, and invited beyond it or through a proxy]
    #[arg(long, value_name = "WHO", env = "COURTYARD_REGISTRATION", ignore_case = true)]
    registration: Option<Registration>,
    /// The address that invitations give, such as wss://example.org/class
    #[arg(long, value_name = "URL", env = "COURTYARD_PUBLIC_URL")]
    public_url: Option<String>,
    /// A web page's origin that may connect, such as https://example.org. Repeat it for more
    #[arg(long = "allow-origin", value_name = "ORIGIN", env = "COURTYARD_ALLOW_ORIGINS", value_delimiter = ',')]
    allow_origins: Option<Vec<String>>,
    /// A proxy or a network of them, whose X-Forwarded-For is believed. Loopback always is
    #[arg(long = "trust-proxy", value_name = "CIDR", env = "COURTYARD_TRUST_PROXIES", value_delimiter = ',')]
    trust_proxies: Option<Vec<String>>,
    /// The most connections in all [default: 2000]
    #[arg(long, value_name = "N", env = "COURTYARD_CONNECTIONS")]
    connections: Option<usize>,
    /// The most from one address [default: 200, and no limit for this machine]
    #[arg(long, value_name = "N", env = "COURTYARD_CONNECTIONS_PER_ADDRESS")]
    connections_per_address: Option<usize>,
    /// How to write the log [default: text on a terminal, and otherwise json]
    #[arg(long, value_name = "FORMAT", env = "COURTYARD_LOG", ignore_case = true)]
    log: Option<LogFormat>,
}

impl Configuration {
    /// Merges these flags over a configuration file, which by default is the data folder's `server.toml`, if it exists.
    pub fn settings(self, data: PathBuf, file: Option<PathBuf>) -> anyhow::Result<(Settings, Option<LogFormat>)> {
        let file = file.or_else(|| Some(data.join(DEFAULT_FILE)).filter(|usual| usual.exists()));
        let read = |file: PathBuf| Self::read(&file).with_context(|| format!("cannot use {}", file.display()));
        let from_file = file.map(read).transpose()?.unwrap_or_default();
        let mut settings = Settings::new(data);
        let given = |from_flags: Option<String>, from_file: Option<String>| {
            [from_flags, from_file].into_iter().flatten().map(trimmed).find(|it| !it.is_empty())
        };
        let list = |from_flags: Option<Vec<String>>, from_file| {
            Vec::from_iter(from_flags.or(from_file).into_iter().flatten().map(trimmed).filter(|item| !item.is_empty()))
        };
        settings.listen = given(self.listen, from_file.listen).unwrap_or("127.0.0.1:7878".into());
        settings.world = given(self.world, from_file.world).unwrap_or(settings.world);
        settings.hosts = list(self.hosts, from_file.hosts);
        settings.registration = self.registration.or(from_file.registration);
        settings.public_url = given(self.public_url, from_file.public_url).map(public_url).transpose()?;
        settings.allow_origins = list(self.allow_origins, from_file.allow_origins);
        settings.trust_proxies =
            list(self.trust_proxies, from_file.trust_proxies).iter().map(|it| network(it)).collect::<Result<_, _>>()?;
        settings.connections = self.connections.or(from_file.connections).unwrap_or(settings.connections);
        settings.connections_per_address = self.connections_per_address.or(from_file.connections_per_address);
        check(&settings)?;
        Ok((settings, self.log.or(from_file.log)))
    }

    fn read(file: &Path) -> anyhow::Result<Self> {
        let metadata = std::fs::metadata(file)?;
        ensure!(metadata.is_file() && metadata.len() <= FILE_BYTES, "it must be a file of at most {FILE_BYTES} bytes");
        let text =
            courtyard_world::decode_text(&std::fs::read(file)?).context("it is not Unicode text; save it as UTF-8")?;
        let mut read: Self = toml::from_str(&text.replace('\u{a0}', " "))?;
        // Resolve a relative path against the file's folder, so that it does not depend on where the server is started.
        let is_shipped = |name: &str| Garden::shipped_rules(name).is_some() || name == "garden";
        if let (Some(world), Some(folder)) = (read.world.as_mut().filter(|it| !is_shipped(it.trim())), file.parent()) {
            *world = folder.join(world.trim()).to_string_lossy().into();
        }
        Ok(read)
    }
}

fn trimmed(text: String) -> String {
    text.trim().into()
}

/// Validates a public URL, and converts `http` and `https` to `ws` and `wss`.
fn public_url(typed: String) -> anyhow::Result<String> {
    match typed.split_once("://").filter(|(_, rest)| !rest.is_empty() && !rest.contains(['#', ' '])) {
        Some(("ws" | "http", rest)) => Ok(format!("ws://{rest}")),
        Some(("wss" | "https", rest)) => Ok(format!("wss://{rest}")),
        _ => bail!("the public URL {typed:?} must be like wss://example.org/class"),
    }
}

/// Parses a network in CIDR notation, or a single address.
fn network(typed: &str) -> anyhow::Result<IpNet> {
    let parsed = typed.parse().ok().or_else(|| typed.parse::<IpAddr>().ok().map(IpNet::from));
    parsed.with_context(|| format!("the proxy {typed:?} must be an address or a network, such as 10.0.0.0/8"))
}

fn check(settings: &Settings) -> anyhow::Result<()> {
    for host in &settings.hosts {
        ensure!(!host.contains(','), "the host {host:?} may be one name or several; give each its own quotes");
        courtyard_protocol::clean_name(host).with_context(|| format!("the host's name {host:?} cannot be used"))?;
    }
    for origin in settings.allow_origins.iter().filter(|origin| *origin != "*") {
        let is_bare = origin.split_once("://").is_some_and(|(_, rest)| !rest.trim_end_matches('/').contains('/'));
        ensure!(is_bare, "the origin {origin:?} must be like https://example.org, with no path, or * for any");
    }
    ensure!(
        settings.connections > 0 && settings.connections_per_address != Some(0),
        "a limit of 0 connections would admit nobody"
    );
    Ok(())
}
