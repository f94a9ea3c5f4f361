//! The world's self-signed TLS certificate. Invitations carry its fingerprint, so that clients can pin it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use courtyard_protocol::trust::fingerprint;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::ServerError;
use crate::store::atomic_file::AtomicFile;
use crate::store::files::{CERTIFICATE, DATABASE};

pub(crate) struct Certificate {
    pub fingerprint: String,
    pub config: Arc<ServerConfig>,
}

impl Certificate {
    /// Loads a world's certificate, creating one if it has none. The caller must hold the folder's lock.
    pub fn open(data: &Path) -> Result<Self, ServerError> {
        let file = data.join(CERTIFICATE);
        let opening = || {
            if !file.try_exists()? {
                make(&file).with_context(|| format!("{CERTIFICATE} cannot be made"))?;
                if data.join(DATABASE).exists() {
                    tracing::warn!("{CERTIFICATE} is new, so an address with an earlier pin is refused; invite anew");
                }
            }
            let remedy = "put it back, or delete it and give everybody a new address";
            Self::read(&file).with_context(|| format!("{CERTIFICATE} cannot be used; {remedy}"))
        };
        opening().map_err(|error| crate::store::failure(data, &error))
    }

    fn read(file: &Path) -> anyhow::Result<Self> {
        let certificate = CertificateDer::from_pem_file(file)?;
        let key = PrivateKeyDer::from_pem_file(file)?;
        let fingerprint = fingerprint(&certificate);
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but builds with a C compiler alone")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.with_no_client_auth().with_single_cert(vec![certificate], key)?;
        Ok(Self { fingerprint, config: config.into() })
    }
}

fn make(file: &Path) -> anyhow::Result<()> {
    let made = rcgen::generate_simple_self_signed(["courtyard".into()])?;
    let mut pending = AtomicFile::create(file)?;
    pending.file.write_all((made.cert.pem() + &made.signing_key.serialize_pem()).as_bytes())?;
    Ok(pending.commit()?)
}
