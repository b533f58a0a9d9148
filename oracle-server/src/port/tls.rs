//! The oracle's certificate and key.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, ServerConfig};
use tuner_proto::Trust;

use crate::StartError;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// What an oracle needs to speak TLS. It reads the files again while it runs, so that they can be renewed.
#[derive(Debug, Clone)]
pub struct Tls {
    files: [PathBuf; 2],
    current: watch::Sender<Identity>,
}

#[derive(Debug)]
struct Identity {
    config: Arc<ServerConfig>,
    chain: Vec<CertificateDer<'static>>,
}

impl Tls {
    /// Reads two PEM files: the certificate followed by any intermediate ones, and its private key.
    pub fn read(certificates: &Path, key: &Path) -> Result<Self, StartError> {
        let current = watch::Sender::new(Identity::read(certificates, key)?);
        Ok(Self { files: [certificates.to_owned(), key.to_owned()], current })
    }

    pub(super) fn config(&self) -> Arc<ServerConfig> {
        self.current.borrow().config.clone()
    }

    pub(crate) fn certificate(&self) -> CertificateDer<'static> {
        self.current.borrow().chain[0].clone()
    }

    /// Gives new connections what the files hold by then. While the two do not match, the last sound pair stays.
    pub(crate) async fn follow_files(self, publish: impl Fn(&[u8]) -> io::Result<()>) {
        let mut problem = None;
        // A pipe can be read only once.
        while self.files.iter().all(|file| file.is_file() || !file.exists()) {
            tokio::time::sleep(LOOK_EVERY).await;
            let [certificates, key] = self.files.clone();
            match tokio::task::spawn_blocking(move || Identity::read(&certificates, &key)).await {
                Ok(Ok(new)) if new.chain != self.current.borrow().chain => {
                    if let Err(error) = publish(&new.chain[0]) {
                        tracing::warn!(
                            "commands that are given the folder will not trust the new certificate: {error}"
                        );
                    }
                    self.current.send_replace(new);
                    tracing::info!("using the new certificate in {}", self.files[0].display());
                }
                Ok(Err(error)) if problem.replace(error.to_string()) != Some(error.to_string()) => {
                    tracing::warn!("{error}; keeping the certificate from before");
                }
                Ok(Ok(_)) => problem = None,
                _ => {}
            }
        }
    }
}

impl Identity {
    fn read(certificates: &Path, key: &Path) -> Result<Self, StartError> {
        let unusable = |path: &Path, problem: String| StartError::Tls { path: path.to_owned(), problem };
        let chain = Trust::certificates(certificates).map_err(|problem| unusable(certificates, problem))?;
        let secret = PrivateKeyDer::from_pem_file(key).map_err(|error| match error {
            pem::Error::Io(error) => unusable(key, error.to_string()),
            _ => unusable(key, "expected a private key in PEM form, without a passphrase".to_owned()),
        })?;
        #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
        let provider = rustls::crypto::ring::default_provider();
        let mut config = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain.clone(), secret))
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => {
                    unusable(key, format!("it is not the key of the first certificate in {}", certificates.display()))
                }
                rustls::Error::InvalidCertificate(error) => unusable(certificates, error.to_string()),
                error => unusable(key, error.to_string()),
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self { config: Arc::new(config), chain })
    }
}
