//! Where a connection really comes from.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::{HeaderMap, Uri, header};

use crate::{Registration, Settings};

const FORWARDED_FOR: &str = "x-forwarded-for";
const PROXY_HEADERS: [&str; 5] = [FORWARDED_FOR, "forwarded", "x-forwarded-proto", "x-real-ip", "via"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Visitor {
    /// One household has a whole IPv6 /64, so only that much is kept.
    pub address: IpAddr,
    /// Whether it is a program on this machine, and no proxy.
    pub is_local: bool,
    is_by_loopback: bool,
}

pub(super) fn is_proxy(address: IpAddr, settings: &Settings) -> bool {
    let address = address.to_canonical();
    address.is_loopback() || settings.trust_proxies.iter().any(|network| network.contains(&address))
}

impl Visitor {
    pub fn direct(peer: IpAddr, is_by_loopback: bool) -> Self {
        let peer = peer.to_canonical();
        let address = match peer {
            IpAddr::V6(whole) => Ipv6Addr::from_bits(whole.to_bits() >> 64 << 64).into(),
            v4 => v4,
        };
        Self { address, is_local: peer.is_loopback(), is_by_loopback }
    }

    /// Each proxy adds the address that it saw, so the last one that is no proxy's cannot have been made up.
    pub(super) fn of(peer: IpAddr, is_by_loopback: bool, headers: &HeaderMap, settings: &Settings) -> Self {
        let lists = headers.get_all(FORWARDED_FOR).iter().rev().map(|value| value.to_str().unwrap_or_default());
        let mut hops = lists
            .flat_map(|list| list.rsplit(','))
            .map(str::trim)
            .map_while(|hop| hop.parse().ok().or_else(|| hop.parse().ok().map(|address: SocketAddr| address.ip())));
        let mut address = peer;
        while let Some(earlier) = is_proxy(address, settings).then(|| hops.next()).flatten() {
            address = earlier;
        }
        let direct = Self::direct(address, is_by_loopback);
        // A host who gives a public address, or asks even this machine for invitations, may have a tunnel. That leaves
        // no sign.
        let may_be_relayed = settings.public_url.is_some()
            || settings.registration == Some(Registration::Invited)
            || PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
        Self { is_local: direct.is_local && !may_be_relayed, ..direct }
    }

    /// Whether it is on this machine, and has come by a port that nobody else can reach.
    fn is_insider(&self) -> bool {
        self.is_local && self.is_by_loopback
    }

    pub fn registration(&self, settings: &Settings) -> Registration {
        let usual = if self.is_insider() { Registration::Open } else { Registration::Invited };
        settings.registration.unwrap_or(usual)
    }

    pub(super) fn most_connections(&self, settings: &Settings) -> Option<usize> {
        settings.connections_per_address.or((!self.is_local).then_some(Settings::USUAL_CONNECTIONS_PER_ADDRESS))
    }

    /// Only a browser must send an origin. Some other clients send the server's own.
    pub(super) fn may_come_from(&self, headers: &HeaderMap, settings: &Settings) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let origin = origin.to_str().unwrap_or_default();
        let is_allowed =
            |allowed: &String| allowed == "*" || allowed.trim_end_matches('/').eq_ignore_ascii_case(origin);
        let own = origin.parse::<Uri>().ok().and_then(|uri| uri.into_parts().authority).filter(|authority| {
            headers
                .get(header::HOST)
                .is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(authority.as_str().as_bytes()))
        });
        // Any page can point a name of its own at this machine, and would then pass for a program on it.
        let is_sure = |host: &str| host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        settings.allow_origins.iter().any(is_allowed) || own.is_some_and(|own| !self.is_local || is_sure(own.host()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &'static str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn only_a_trusted_proxy_can_say_where_somebody_is_from() {
        let mut settings = Settings::new("");
        settings.trust_proxies = vec!["10.0.0.0/8".parse().unwrap()];
        for (peer, forwarded, address) in [
            ("192.0.2.1", "127.0.0.1", "192.0.2.1"),
            ("127.0.0.1", "127.0.0.1, 192.0.2.7", "192.0.2.7"),
            ("::ffff:10.1.1.1", "192.0.2.9, 192.0.2.7:4000, 10.2.2.2", "192.0.2.7"),
            ("::1", "2001:db8:1:2:3::4", "2001:db8:1:2::"),
            ("127.0.0.1", "192.0.2.7, nonsense", "127.0.0.1"),
        ] {
            let visitor = Visitor::of(peer.parse().unwrap(), true, &headers(&[(FORWARDED_FOR, forwarded)]), &settings);
            assert_eq!((visitor.address.to_string().as_str(), visitor.is_local), (address, false));
            assert_eq!(visitor.registration(&settings), Registration::Invited);
        }
    }

    #[test]
    fn a_page_needs_leave_even_if_its_name_points_at_this_machine() {
        let mut settings = Settings::new("");
        settings.allow_origins = vec!["https://Class.example/".into()];
        let visitor = Visitor::direct([127, 0, 0, 1].into(), true);
        for (origin, host, may) in [
            ("https://class.example", "127.0.0.1:7878", true),
            ("http://127.0.0.1:7878", "127.0.0.1:7878", true),
            ("http://127.0.0.1:8000", "127.0.0.1:7878", false),
            ("https://class.example.other.example", "127.0.0.1:7878", false),
            ("http://other.example:7878", "other.example:7878", false),
            ("null", "127.0.0.1:7878", false),
        ] {
            assert_eq!(
                visitor.may_come_from(&headers(&[("origin", origin), ("host", host)]), &settings),
                may,
                "{origin}"
            );
        }
    }
}
