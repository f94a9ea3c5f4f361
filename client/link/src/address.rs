//! A world's address, as people type and paste it.

use std::fmt;
use std::str::FromStr;

use courtyard_protocol::trust::{FINGERPRINT_DIGITS, PIN_QUERY};
use http::Uri;

/// A `ws://` or `wss://` URL, and the invitation code that followed its `#`.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    url: String,
    code: Option<String>,
}

/// Why typed text is not a world's address.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("the address must begin with ws:// or wss://")]
    UnknownScheme,
    #[error("its pin is cut short or mistyped; copy the whole address")]
    BadPin,
    #[error("that is not an address; write it like ws://192.168.1.5:7878")]
    Malformed,
}

impl Address {
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// The fingerprint of the only certificate that its server may have, if it gives one.
    pub fn pin(&self) -> Option<&str> {
        self.url.split_once(PIN_QUERY).map(|(_, pin)| pin)
    }

    /// Returns the host, port and path, without the scheme or the fingerprint.
    pub fn place(&self) -> &str {
        let rest = self.url.split_once("://").map_or("", |(_, rest)| rest);
        rest.split_once(PIN_QUERY).map_or(rest, |(place, _)| place)
    }
}

/// Writes the URL without its invitation code.
impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.url)
    }
}

impl FromStr for Address {
    type Err = AddressError;

    /// Parses a typed address. With no scheme it is `ws://`, and with a pin it is always `wss://`. A browser's
    /// `https://` stands for `wss://`.
    fn from_str(typed: &str) -> Result<Self, AddressError> {
        let typed = crate::command::words::unquoted(typed.trim());
        let (url, code) = typed.split_once('#').unwrap_or((typed, ""));
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("ws", url.trim()));
        let scheme = match scheme.to_ascii_lowercase().as_str() {
            "ws" | "http" => "ws",
            "wss" | "https" => "wss",
            _ => return Err(AddressError::UnknownScheme),
        };
        let url = match rest.split_once(PIN_QUERY.trim_start_matches('/')) {
            None => format!("{scheme}://{}", rest.trim_end_matches('/')),
            Some((place, pin)) if pin.len() == FINGERPRINT_DIGITS && pin.bytes().all(|it| it.is_ascii_hexdigit()) => {
                format!("wss://{}{PIN_QUERY}{}", place.trim_end_matches('/'), pin.to_ascii_lowercase())
            }
            Some(_) => return Err(AddressError::BadPin),
        };
        if !url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(|host| !host.is_empty())) {
            return Err(AddressError::Malformed);
        }
        let code = code.trim();
        Ok(Self { url, code: if code.is_empty() { None } else { Some(code.into()) } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_paste_them() {
        for (typed, url, code) in [
            (" 192.168.1.5:7878 \n", "ws://192.168.1.5:7878", None),
            ("\"WSS://example.org/class/#K7QM-2XPA\"", "wss://example.org/class", Some("K7QM-2XPA")),
            ("https://example.org # k7qm 2xpa", "wss://example.org", Some("k7qm 2xpa")),
            (
                "a:1?pin=0123456789ABCDEF0123456789ABCDEF#K",
                "wss://a:1/?pin=0123456789abcdef0123456789abcdef",
                Some("K"),
            ),
            ("ws://[::1]:7878#", "ws://[::1]:7878", None),
        ] {
            let address: Address = typed.parse().unwrap();
            assert_eq!((address.to_string().as_str(), address.code()), (url, code));
        }
        assert!(
            ["", "ftp://example.org", "my world", "#K7QM", "wss://a/?pin=0123"]
                .iter()
                .all(|typed| typed.parse::<Address>().is_err())
        );
    }
}
