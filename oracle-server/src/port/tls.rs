//! The oracle's certificate and key.

use std::path::Path;
use std::sync::Arc;

use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, ServerConfig};
use tuner_proto::Trust;

use crate::StartError;

/// What an oracle needs to speak TLS.
#[derive(Debug, Clone)]
pub struct Tls {
    pub(super) config: Arc<ServerConfig>,
    pub(crate) certificate: CertificateDer<'static>,
}

impl Tls {
    /// Reads two PEM files: the certificate followed by any intermediate ones, and its private key.
    pub fn read(certificates: &Path, key: &Path) -> Result<Self, StartError> {
        let unusable = |path: &Path, problem: String| StartError::Tls { path: path.to_owned(), problem };
        let chain = Trust::certificates(certificates).map_err(|problem| unusable(certificates, problem))?;
        let secret = PrivateKeyDer::from_pem_file(key).map_err(|error| match error {
            pem::Error::Io(error) => unusable(key, error.to_string()),
            _ => unusable(key, "expected a private key in PEM form, without a passphrase".to_owned()),
        })?;
        let certificate = chain[0].clone();
        #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
        let provider = rustls::crypto::ring::default_provider();
        let mut config = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret))
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => {
                    unusable(key, format!("it is not the key of the first certificate in {}", certificates.display()))
                }
                rustls::Error::InvalidCertificate(error) => unusable(certificates, error.to_string()),
                error => unusable(key, error.to_string()),
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self { config: Arc::new(config), certificate })
    }
}
