//! Works out a client's real address behind any proxies, and what a client from there may do.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::{HeaderMap, Uri, header};

use crate::{Registration, Settings};

const FORWARDED_FOR: &str = "x-forwarded-for";
const PROXY_HEADERS: [&str; 5] = [FORWARDED_FOR, "forwarded", "x-forwarded-proto", "x-real-ip", "via"];

/// Where a client connects from, after trusted proxies are taken into account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClientAddress {
    /// The client's IP address. An IPv6 address is cut to its /64 prefix, since one household has all of that.
    pub ip: IpAddr,
    /// Whether the client is a program on this machine that has not come through a proxy.
    pub is_local: bool,
    /// Whether the client came in by a port that only this machine can reach.
    is_by_loopback: bool,
}

/// Whether an address is that of a trusted proxy. Loopback always is.
pub(super) fn is_proxy(address: IpAddr, settings: &Settings) -> bool {
    let address = address.to_canonical();
    address.is_loopback() || settings.trust_proxies.iter().any(|network| network.contains(&address))
}

impl ClientAddress {
    /// Describes the peer of a socket, without looking behind it for a proxied client.
    pub fn direct(peer: IpAddr, is_by_loopback: bool) -> Self {
        let peer = peer.to_canonical();
        let ip = match peer {
            IpAddr::V6(whole) => Ipv6Addr::from_bits(whole.to_bits() >> 64 << 64).into(),
            v4 => v4,
        };
        Self { ip, is_local: peer.is_loopback(), is_by_loopback }
    }

    /// Finds the client behind any trusted proxies. Each proxy appends the address that it saw to `X-Forwarded-For`, so
    /// the last entry that is not a trusted proxy cannot have been forged.
    pub(super) fn of(peer: IpAddr, is_by_loopback: bool, headers: &HeaderMap, settings: &Settings) -> Self {
        let lists = headers.get_all(FORWARDED_FOR).iter().rev().map(|value| value.to_str().unwrap_or_default());
        let mut hops = lists
            .flat_map(|list| list.rsplit(','))
            .map(str::trim)
            .map_while(|hop| hop.parse().ok().or_else(|| hop.parse().ok().map(|address: SocketAddr| address.ip())));
        let mut address = peer;
        while is_proxy(address, settings)
            && let Some(earlier) = hops.next()
        {
            address = earlier;
        }
        let direct = Self::direct(address, is_by_loopback);
        // A tunnel adds no headers. Assume that there may be one if the host has set a public URL, or demands
        // invitations even from this machine.
        let may_be_relayed = settings.public_url.is_some()
            || settings.registration == Some(Registration::Invited)
            || PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
        Self { is_local: direct.is_local && !may_be_relayed, ..direct }
    }

    /// Whether the client is on this machine, and has come by a port that nobody else can reach.
    fn is_insider(&self) -> bool {
        self.is_local && self.is_by_loopback
    }

    /// Returns whether this client may make an account freely, only by invitation, or not at all.
    pub fn registration(&self, settings: &Settings) -> Registration {
        let usual = if self.is_insider() { Registration::Open } else { Registration::Invited };
        settings.registration.unwrap_or(usual)
    }

    /// Returns the limit on connections from this client's address, if it has one.
    pub(super) fn max_connections(&self, settings: &Settings) -> Option<usize> {
        settings.connections_per_address.or((!self.is_local).then_some(Settings::USUAL_CONNECTIONS_PER_ADDRESS))
    }

    /// Whether the request's `Origin` header is acceptable: it is absent, is in `allow_origins`, or names this server.
    /// Only browsers must send the header, but some other clients fill it with the server's own address.
    pub(super) fn is_origin_allowed(&self, headers: &HeaderMap, settings: &Settings) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let origin = origin.to_str().unwrap_or_default();
        let is_allowed =
            |allowed: &String| allowed == "*" || allowed.trim_end_matches('/').eq_ignore_ascii_case(origin);
        let own = origin.parse::<Uri>().ok().and_then(|uri| uri.into_parts().authority).filter(|authority| {
            headers
                .get(header::HOST)
                .is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(authority.as_str().as_bytes()))
        });
        // Guard against DNS rebinding: any page can point its own name at this machine, and would then count as local.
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
            let client_address =
                ClientAddress::of(peer.parse().unwrap(), true, &headers(&[(FORWARDED_FOR, forwarded)]), &settings);
            assert_eq!((client_address.ip.to_string().as_str(), client_address.is_local), (address, false));
            assert_eq!(client_address.registration(&settings), Registration::Invited);
        }
    }

    #[test]
    fn a_page_needs_leave_even_if_its_name_points_at_this_machine() {
        let mut settings = Settings::new("");
        settings.allow_origins = vec!["https://Class.example/".into()];
        let client_address = ClientAddress::direct([127, 0, 0, 1].into(), true);
        for (origin, host, may) in [
            ("https://class.example", "127.0.0.1:7878", true),
            ("http://127.0.0.1:7878", "127.0.0.1:7878", true),
            ("http://127.0.0.1:8000", "127.0.0.1:7878", false),
            ("https://class.example.other.example", "127.0.0.1:7878", false),
            ("http://other.example:7878", "other.example:7878", false),
            ("null", "127.0.0.1:7878", false),
        ] {
            assert_eq!(
                client_address.is_origin_allowed(&headers(&[("origin", origin), ("host", host)]), &settings),
                may,
                "{origin}"
            );
        }
    }
}
