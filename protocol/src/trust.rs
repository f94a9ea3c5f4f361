//! How a client and a server know each other with no certificate authority between them.

use std::net::SocketAddr;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

/// The text in a server's address that comes just before the fingerprint of its self-signed certificate.
pub const PIN_QUERY: &str = "/?pin=";
/// The number of hexadecimal digits in a certificate's fingerprint. Half of a SHA-256 is plenty, and keeps an
/// invitation short.
pub const FINGERPRINT_DIGITS: usize = 32;

/// Returns the fingerprint of a certificate in DER form.
pub fn fingerprint(certificate: &[u8]) -> String {
    Sha256::digest(certificate)[..FINGERPRINT_DIGITS / 2].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Where to find the secret key with which the user who runs a server can make a host's account. The key is in a file
/// that only that user can read.
pub struct HostKey {
    pub file: PathBuf,
    /// What the file has before the key. A client sends nothing from a file that lacks it.
    pub prefix: String,
}

impl HostKey {
    /// Returns the key file's path and prefix, for a server on this machine that listens at this address.
    pub fn of(server: SocketAddr) -> Self {
        let name = format!("courtyard-host-{}", server.to_string().replace([':', '[', ']'], "-"));
        Self { file: std::env::temp_dir().join(&name).with_added_extension("key"), prefix: format!("{name} ") }
    }
}
