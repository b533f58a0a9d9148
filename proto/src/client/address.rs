//! Where an oracle is, and how it is reached.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use tokio_rustls::rustls::pki_types::ServerName;
use tonic::transport::{ClientTlsConfig, Endpoint, Uri};

use super::{Token, Trust};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// An oracle's address: `http://host:port`, `https://host:port`, or plain `host:port`.
#[derive(Debug, Clone)]
pub struct Address {
    uri: Uri,
    /// It was written without a scheme.
    is_plain: bool,
    pub(super) token: Option<Token>,
    trust: Option<Trust>,
}

impl Address {
    /// The same oracle, called with its token.
    pub fn with_token(self, token: Option<Token>) -> Self {
        Self { token, ..self }
    }

    /// The same oracle, with what vouches for its certificate. That makes a plain `host:port` mean TLS.
    pub fn with_trust(mut self, trust: Option<Trust>) -> Self {
        if self.is_plain && trust.is_some() {
            self.uri = self.uri.to_string().replacen("http", "https", 1).parse().unwrap_or(self.uri);
            self.is_plain = false;
        }
        Self { trust, ..self }
    }

    /// Takes a user's `--token-file` and `--tls-ca`, and warns if the network would see the token.
    pub fn with_options(self, token: Option<Token>, trust: Option<Trust>) -> Self {
        let address = self.with_token(token).with_trust(trust);
        let host = address.host();
        let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback());
        if address.trust.is_some() && !address.is_tls() {
            tracing::warn!("`--tls-ca` has no effect on {address}; use `https://`");
        }
        if address.token.is_some() && !address.is_tls() && !is_local {
            tracing::warn!("the token goes to {address} unencrypted; give the oracle `--tls-cert`, and use `https://`");
        }
        address
    }

    #[doc(hidden)]
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// A name, or an IP address without brackets.
    #[doc(hidden)]
    pub fn host(&self) -> &str {
        host(&self.uri)
    }

    fn is_tls(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    pub(super) fn endpoint(&self) -> Endpoint {
        let endpoint = Endpoint::from(self.uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        if !self.is_tls() {
            return endpoint;
        }
        let Trust(verifier) = self.trust.clone().unwrap_or_else(Trust::system);
        let tls = ClientTlsConfig::new().timeout(HANDSHAKE_TIMEOUT);
        // Only a bad host name fails here, which parsing rules out. Without TLS, the endpoint would refuse to connect.
        endpoint.clone().tls_config_with_verifier(tls, verifier).unwrap_or(endpoint)
    }
}

fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.contains('@') {
            return Err("an address holds no credentials; pass the token with `--token-file`".to_owned());
        }
        let is_plain = !text.contains("://");
        let url = if is_plain { format!("http://{text}") } else { text.to_owned() };
        let is_sound = |uri: &Uri| match uri.scheme_str() {
            _ if uri.path() != "/" || uri.query().is_some() => false,
            Some("http") => uri.port().is_some(),
            Some("https") => ServerName::try_from(host(uri)).is_ok(),
            _ => false,
        };
        match url.parse().ok().filter(is_sound) {
            Some(uri) => Ok(Self { uri, is_plain, token: None, trust: None }),
            None => Err(format!("expected `host:port`, `http://host:port` or `https://host:port`, found `{text}`")),
        }
    }
}

impl TryFrom<SocketAddr> for Address {
    type Error = String;

    fn try_from(address: SocketAddr) -> Result<Self, String> {
        address.to_string().parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.uri.to_string().trim_end_matches('/'))
    }
}
