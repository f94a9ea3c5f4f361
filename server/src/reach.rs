//! The ports that a world listens on, and the addresses by which others can reach it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use courtyard_protocol::trust::PIN_QUERY;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc};

use crate::{ServerError, Settings};

const MOST_NETWORKS: usize = 3;
const AT_REST: &str = "The world is not running, so the address comes from its settings. \
    If it is started with another, change the host and the port in it.";

pub(crate) struct Reach {
    pub settings: Arc<Settings>,
    /// That of the world's own certificate.
    fingerprint: String,
    /// The widest that is bound. None if the world is not running, and its settings give no plain address.
    bound: Mutex<Option<SocketAddr>>,
    listeners: Option<mpsc::Sender<TcpListener>>,
}

impl Reach {
    /// With the listeners to serve.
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

    pub fn at_rest(settings: Arc<Settings>, fingerprint: String) -> Self {
        Self { bound: Mutex::new(settings.listen.parse().ok()), settings, fingerprint, listeners: None }
    }

    /// Opens the wider port if that is due. Returns the addresses to give out, and a sentence on who can reach them.
    pub async fn share(&self) -> Result<(Vec<String>, &'static str), ServerError> {
        if let Some(url) = &self.settings.public_url {
            return Ok((vec![url.clone()], "This is the world's public address."));
        }
        let mut bound = self.bound.lock().await;
        if let (Some(wider), Some(listeners)) = (&self.settings.listen_when_inviting, &self.listeners)
            && bound.is_some_and(|bound| bound.ip().is_loopback())
        {
            // The usual port lets friends come back by an address that they have kept.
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
                AT_REST,
            ));
        };
        let ips = if bound.ip().is_unspecified() { own_addresses() } else { vec![bound.ip()] };
        let urls = ips.iter().map(|ip| self.url(&SocketAddr::new(*ip, bound.port()).to_string(), ip.is_loopback()));
        Ok((urls.collect(), if self.listeners.is_some() { reach_of(&ips) } else { AT_REST }))
    }

    fn url(&self, address: &str, is_loopback: bool) -> String {
        if is_loopback { format!("ws://{address}") } else { format!("wss://{address}{PIN_QUERY}{}", self.fingerprint) }
    }
}

fn reach_of(ips: &[IpAddr]) -> &'static str {
    let is_private = |ip: &IpAddr| match ip {
        // The last is the range of carriers and of private overlay networks.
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

fn own_addresses() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let outward =
        interfaces.filter(|it| it.is_oper_up() && it.ip().is_ipv4() && !it.is_loopback() && !it.is_link_local());
    let ips = Vec::from_iter(outward.map(|interface| interface.ip()).take(MOST_NETWORKS));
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
