//! Which certificates a client takes for the oracle's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

/// The certificates that vouch for an oracle.
#[derive(Debug, Clone)]
pub struct Trust(pub(super) Arc<Verifier>);

#[derive(Debug)]
pub(super) struct Verifier {
    rule: Rule,
    /// The file of the rule, which is read again for each connection, so that it can be renewed.
    file: Option<PathBuf>,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
enum Rule {
    Authorities { roots: RootCertStore, listed: Vec<CertificateDer<'static>> },
    Exactly(CertificateDer<'static>),
}

impl Trust {
    /// Only the authorities in a PEM file, which may also hold an oracle's self-signed certificate.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, String> {
        let file = file.as_ref();
        // A pipe can be read only once.
        Ok(Self::new(Rule::read(file)?, file.is_file().then(|| file.to_owned())))
    }

    /// Only this certificate, in DER form, whatever its issuer, names and dates.
    pub fn exactly(certificate: Vec<u8>) -> Self {
        Self::new(Rule::Exactly(certificate.into()), None)
    }

    /// The certificates in a PEM file, of which there is at least one.
    pub fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
        match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(certificates) if !certificates.is_empty() => Ok(certificates),
            Err(pem::Error::Io(error)) => Err(error.to_string()),
            _ => Err("expected certificates in PEM form, each beginning `-----BEGIN CERTIFICATE-----`".to_owned()),
        }
    }

    /// The authorities of this machine.
    pub(super) fn system() -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        Self::new(Rule::Authorities { roots, listed: Vec::new() }, None)
    }

    fn new(rule: Rule, file: Option<PathBuf>) -> Self {
        #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
        let algorithms = crypto::ring::default_provider().signature_verification_algorithms;
        Self(Arc::new(Verifier { rule, file, algorithms }))
    }
}

impl Rule {
    fn read(file: &Path) -> Result<Self, String> {
        let (listed, mut roots) = (Trust::certificates(file)?, RootCertStore::empty());
        match roots.add_parsable_certificates(listed.iter().cloned()) {
            (0, _) => Err("none of its certificates is valid".to_owned()),
            _ => Ok(Self::Authorities { roots, listed }),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let renewed = self.file.as_deref().and_then(|file| Rule::read(file).ok());
        match renewed.as_ref().unwrap_or(&self.rule) {
            Rule::Exactly(known) if known == certificate => {}
            Rule::Exactly(_) => return Err(CertificateError::UnknownIssuer.into()),
            Rule::Authorities { roots, listed } => {
                let parsed = ParsedCertificate::try_from(certificate)?;
                let algorithms = self.algorithms.all;
                match verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms) {
                    // `openssl req -x509` marks what it signs as an authority, which rustls takes from no server.
                    // It has checked the dates by then.
                    Err(Error::InvalidCertificate(CertificateError::Other(_))) if listed.contains(certificate) => {}
                    chained => chained?,
                }
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
