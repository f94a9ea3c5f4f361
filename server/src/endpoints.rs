//! The ports that a world listens on, and the addresses by which others can reach it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use courtyard_protocol::trust::PIN_QUERY;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc};

use crate::{ServerError, Settings};

/// The most network interfaces whose addresses an invitation lists.
const MAX_NETWORKS: usize = 3;
const NOT_RUNNING: &str = "The world is not running, so the address comes from its settings. \
    If it is started with another, change the host and the port in it.";

/// Where a world listens, from which the URLs in invitations are made.
pub(crate) struct Endpoints {
    pub settings: Arc<Settings>,
    /// The fingerprint of the world's TLS certificate.
    fingerprint: String,
    /// The listening address that invitations give: the one opened for guests if there is one, and otherwise the first.
    /// It is `None` if the world is stopped, and its `listen` setting is not a literal IP address and port.
    bound: Mutex<Option<SocketAddr>>,
    /// The channel that hands new listeners to the web server, or `None` if the world is stopped.
    listeners: Option<mpsc::Sender<TcpListener>>,
}

impl Endpoints {
    /// Creates the endpoints of a running world. Also returns the channel of listeners to serve, starting with `first`.
    pub fn new(
        settings: Arc<Settings>,
        fingerprint: String,
        first: TcpListener,
        bound: SocketAddr,
    ) -> (Self, mpsc::Receiver<TcpListener>) {
        let (listeners, to_serve) = mpsc::channel(2);
        listeners.try_send(first).ok();
        (Self { settings, fingerprint, bound: Mutex::new(Some(bound)), listeners: Some(listeners) }, to_serve)
    }

    /// Creates the endpoints of a stopped world, from its settings alone.
    pub fn of_stopped_world(settings: Arc<Settings>, fingerprint: String) -> Self {
        Self { bound: Mutex::new(settings.listen.parse().ok()), settings, fingerprint, listeners: None }
    }

    /// Returns the URLs for an invitation, and a sentence on who can reach them. If the world listens only on loopback,
    /// it first starts to listen on the address in the setting `listen_when_inviting`, if there is one.
    pub async fn share(&self) -> Result<(Vec<String>, &'static str), ServerError> {
        if let Some(url) = &self.settings.public_url {
            return Ok((vec![url.clone()], "This is the world's public address."));
        }
        let mut bound = self.bound.lock().await;
        if let (Some(wider), Some(listeners)) = (&self.settings.listen_when_inviting, &self.listeners)
            && bound.is_some_and(|bound| bound.ip().is_loopback())
        {
            // Try the configured port first, so that friends can come back by an address that they have kept.
            let any_port = wider.rsplit_once(':').map(|(host, _)| format!("{host}:0")).unwrap_or_default();
            let (listener, address) = match listen(wider).await {
                Ok(opened) => opened,
                Err(_) => listen(&any_port).await?,
            };
            listeners.send(listener).await.ok();
            *bound = Some(address);
        }
        let Some(bound) = *bound else {
            return Ok((
                vec![self.url(&self.settings.listen, self.settings.listen.starts_with("localhost:"))],
                NOT_RUNNING,
            ));
        };
        let ips = if bound.ip().is_unspecified() { own_addresses() } else { vec![bound.ip()] };
        let urls = ips.iter().map(|ip| self.url(&SocketAddr::new(*ip, bound.port()).to_string(), ip.is_loopback()));
        Ok((urls.collect(), if self.listeners.is_some() { reach_of(&ips) } else { NOT_RUNNING }))
    }

    fn url(&self, address: &str, is_loopback: bool) -> String {
        if is_loopback { format!("ws://{address}") } else { format!("wss://{address}{PIN_QUERY}{}", self.fingerprint) }
    }
}

/// Returns a sentence that says where the addresses `ips` work: on this machine, on the local network, or perhaps from
/// the internet.
fn reach_of(ips: &[IpAddr]) -> &'static str {
    let is_private = |ip: &IpAddr| match ip {
        // The last test is for 100.64.0.0/10, which carriers and private overlay networks use.
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || ip.to_bits() >> 22 == 0x6440_0000 >> 22,
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    if ips.iter().all(IpAddr::is_loopback) {
        "The address works only on this machine."
    } else if ips.iter().all(is_private) {
        "The address works only on your local network. The hosting guide gives ways in from outside."
    } else {
        "The address may be reachable from the internet."
    }
}

/// Returns this machine's IPv4 addresses on its networks, or loopback if it has none.
fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let outward =
        interfaces.filter(|it| it.is_oper_up() && it.ip().is_ipv4() && !it.is_loopback() && !it.is_link_local());
    let ips = Vec::from_iter(outward.map(|interface| interface.ip()).take(MAX_NETWORKS));
    if ips.is_empty() { vec![Ipv4Addr::LOCALHOST.into()] } else { ips }
}

pub(crate) async fn listen(address: &str) -> Result<(TcpListener, SocketAddr), ServerError> {
    let fail = |error: std::io::Error| {
        let cause = match error.kind() {
            std::io::ErrorKind::AddrInUse => "that port is already in use; choose another with --listen".into(),
            std::io::ErrorKind::InvalidInput => format!("{error}; write it as HOST:PORT, such as 127.0.0.1:7878"),
            _ => error.to_string(),
        };
        ServerError::Listen { address: address.into(), cause }
    };
    let listener = TcpListener::bind(address).await.map_err(fail)?;
    let bound = listener.local_addr().map_err(fail)?;
    Ok((listener, bound))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_says_how_far_its_address_reaches() {
        for (ip, reach) in [
            ("127.0.0.1", "this machine"),
            ("192.168.1.5", "local network"),
            ("100.101.2.3", "local network"),
            ("fd00::1", "local network"),
            ("100.128.0.1", "internet"),
        ] {
            assert!(reach_of(&[ip.parse().unwrap()]).contains(reach), "{ip}");
        }
    }
}
